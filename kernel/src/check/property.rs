//! The properties of a model, and the names that select them.

use alloc::{format, string::String, vec, vec::Vec};

use super::{CompileError, Model};
use crate::lang::{Diagnostic, did_you_mean};
use crate::model::formula::{Formula, Node};
use crate::model::ir::{self, Premise, PropertyKind, Role};
use crate::model::machine::{NO_PROGRESS, SOME_PROCESS_ACCEPTS};
use crate::system::Endings;

pub(super) const WORDS: [&str; 4] = ["safety", "never", "accept", "progress"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Safety,
    /// An index into the model's properties.
    Declared(usize),
    /// No run passes accept labels for ever.
    Accept,
    /// Every infinite run passes progress labels for ever.
    Progress,
}

/// `<>[] proposition`, or `[]<> proposition`.
pub(super) fn in_the_limit(proposition: u32, always: bool) -> Formula {
    let operators =
        if always { [Node::Always(0), Node::Eventually(1)] } else { [Node::Eventually(0), Node::Always(1)] };
    Formula { nodes: [Node::Proposition(proposition)].into_iter().chain(operators).collect() }
}

fn claims(model: &ir::Model) -> impl Iterator<Item = usize> {
    (0..model.properties.len()).filter(|&index| matches!(model.properties[index].kind, PropertyKind::Claim(_)))
}

impl Property {
    /// All that the model has.
    pub fn all(model: &Model) -> Vec<Self> {
        let declared = (0..model.ir().properties.len()).map(Self::Declared);
        let labelled = [Self::Accept, Self::Progress].into_iter().filter(|property| property.has_labels(model));
        [Self::Safety].into_iter().chain(declared).chain(labelled).collect()
    }

    /// False for a property about labels that the model does not have.
    pub fn has_labels(self, model: &Model) -> bool {
        let ir = model.ir();
        let mut locations = ir.locations.iter().filter(|at| ir.templates[at.template.index()].role == Role::Process);
        match self {
            Self::Accept => locations.any(|location| location.accepting),
            Self::Progress => locations.any(|location| location.progress),
            Self::Safety | Self::Declared(_) => true,
        }
    }

    /// The properties that the names select, and the formulas given beside the model.
    pub fn select(model: &Model, names: &[String]) -> Result<Vec<Self>, CompileError> {
        if names.is_empty() {
            return Ok(Self::all(model));
        }
        let declared = model.ir().properties.len();
        let mut chosen = Vec::new();
        for name in names {
            chosen.extend(Self::named(model, name)?);
        }
        chosen.extend((declared - model.0.inputs.formulas.len()..declared).map(Self::Declared));
        let mut distinct = Vec::new();
        for property in chosen {
            distinct.extend((!distinct.contains(&property)).then_some(property));
        }
        Ok(distinct)
    }

    /// `never` is every claim; any other name is one property.
    pub fn named(model: &Model, name: &str) -> Result<Vec<Self>, CompileError> {
        let ir = model.ir();
        let is_declared = || ir.properties.iter().any(|property| property.name == name);
        // A fair transition system has no labels or claims, so their words are free for its own names.
        let word = match name {
            _ if ir.relation.is_none() => name,
            "runtime" | "safety" if !is_declared() => "safety",
            _ => "",
        };
        let found = match word {
            "safety" => vec![Self::Safety],
            "accept" => vec![Self::Accept],
            "progress" => vec![Self::Progress],
            "never" => claims(ir).map(Self::Declared).collect(),
            _ => {
                let name = name.strip_prefix("ltl:").unwrap_or(name);
                ir.properties
                    .iter()
                    .position(|property| property.name == name)
                    .map(Self::Declared)
                    .into_iter()
                    .collect()
            }
        };
        if !found.is_empty() {
            return Ok(found);
        }
        let known: Vec<String> = Self::all(model).into_iter().map(|property| property.name(model)).collect();
        let help = did_you_mean(name.strip_prefix("ltl:").unwrap_or(name), known.iter().map(String::as_str));
        let help = help.unwrap_or_else(|| format!("it has {}", known.join(", ")));
        Err(Diagnostic::error(&model.0.name, format!("the model has no property `{name}`")).with_help(help).into())
    }

    /// A name that selects it.
    pub fn name(self, model: &Model) -> String {
        let ir = model.ir();
        match self {
            Self::Safety if ir.relation.is_some() => "runtime".into(),
            Self::Declared(index) if ir.relation.is_some() => ir.properties[index].name.clone(),
            Self::Safety => "safety".into(),
            Self::Accept => "accept".into(),
            Self::Progress => "progress".into(),
            Self::Declared(index) => match ir.properties[index].name.as_str() {
                "never_0" if claims(ir).eq([index]) => "never".into(),
                name if WORDS.contains(&name) => format!("ltl:{name}"),
                name => name.into(),
            },
        }
    }

    pub fn kind(self, model: &Model) -> Option<&PropertyKind> {
        if let Self::Declared(index) = self { Some(&model.ir().properties[index].kind) } else { None }
    }

    /// What a run that violates it satisfies, unless it is safety or a written claim.
    pub fn negation(self, model: &Model) -> Option<Formula> {
        match (self, self.kind(model)) {
            (Self::Accept, _) => Some(in_the_limit(SOME_PROCESS_ACCEPTS, false)),
            (Self::Progress, _) => Some(in_the_limit(NO_PROGRESS, true)),
            (_, Some(PropertyKind::Ltl { formula, .. })) => {
                let mut negation = formula.clone();
                negation.push(Node::Not(formula.root()));
                Some(negation)
            }
            _ => None,
        }
    }

    pub fn endings(self) -> Endings {
        if self == Self::Progress { Endings::Stop } else { Endings::Stutter }
    }

    /// Claims do not look inside an atomic run, but an accept label there is passed all the same.
    pub fn sees_atomic_runs(self) -> bool {
        self == Self::Accept
    }

    pub fn premises(self, model: &Model) -> &[Premise] {
        if let Some(PropertyKind::Ltl { premises, .. }) = self.kind(model) { premises } else { &[] }
    }
}
