//! What traces and trails need to know of a relation's source, and engines do not.

use alloc::{string::String, vec::Vec};

use super::Relation;
use crate::logic::{Number, Term};
use crate::model::ir::{Origin, StatementId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    /// For each rule.
    pub rules: Vec<RuleNotes>,
    /// For each of the model's properties, its place and text.
    pub properties: Vec<StatementId>,
    /// The first variable or function that has infinitely many values.
    pub infinite: Option<(String, Origin)>,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleNotes {
    /// The variables whose next values the author leaves to a relation, each with that value.
    pub modified: Vec<(u32, Term)>,
    /// For each of the rule's choices, which of those it stands for. Others may have the same value.
    pub chosen: Vec<u32>,
    /// In the order of evaluation, so the first that strikes in a step that faults is to blame.
    pub hazards: Vec<Hazard>,
    /// How many of them are in the enabling condition.
    pub enable_hazards: usize,
}

/// A place in the source at which a step may fault.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    pub condition: Term,
    pub mishap: Mishap,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Mishap {
    Index {
        value: Term,
        low: Number,
        high: Number,
    },
    /// A bad index in the macro that is named here.
    InMacro,
    Store {
        value: Term,
        low: Number,
        high: Option<Number>,
    },
}

impl Hazard {
    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let value = match &mut self.mishap {
            Mishap::Index { value, .. } | Mishap::Store { value, .. } => Some(value),
            Mishap::InMacro => None,
        };
        [&mut self.condition].into_iter().chain(value)
    }
}

impl Relation {
    /// The names of an enumeration's values; none for any other type.
    pub fn names(&self, enumeration: Option<u32>) -> &[String] {
        enumeration.map_or(&[], |id| &self.enumerations[id as usize])
    }
}
