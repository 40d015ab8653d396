//! A model as formulas: what the symbolic engines and the exports see, whatever the language.
//!
//! A state gives each [`Variable`] a value in its symbol's domain. Records and finite arrays are spelled out as
//! variables, an enumeration is a range from 0, and uninterpreted functions keep one meaning throughout a run.

pub(crate) mod definitions;
pub(crate) mod encode;
pub(crate) mod exact;
mod notation;
pub(crate) mod notes;
pub(crate) mod stepper;

use alloc::{string::String, vec::Vec};

pub(crate) use self::notation::Notation;
use super::ir::StatementId;
use crate::logic::{Function, Term, Terms};
use crate::memory::List;
use crate::system::Violation;

#[derive(Debug)]
pub(crate) struct Relation {
    pub terms: Terms,
    pub variables: Vec<Variable>,
    /// The names of the values of each enumeration, from 0.
    pub enumerations: Vec<Vec<String>>,
    pub functions: Vec<(String, Function)>,
    pub initial: Term,
    pub rules: Vec<Rule>,
    /// The model's propositions, by number.
    pub propositions: Vec<Proposition>,
    /// The states that properties look at: those outside atomic runs.
    pub observable: Term,
    /// The states in which nothing can move and that is an error.
    pub deadlock: Term,
    /// The predicates that the author offers for abstraction.
    pub hints: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// As the model's language would write it, such as `bank[left].balance`.
    pub name: String,
    pub symbol: Term,
    /// An index into [`Relation::enumerations`].
    pub enumeration: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Proposition {
    pub holds: Term,
    /// Where it has no truth, so that a property of it is neither kept nor broken.
    pub undefined: Term,
}

/// A guarded, parallel update. Its terms are over the variables and its own choices.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Such as `enter[1]`.
    pub name: String,
    pub statement: StatementId,
    /// Symbols for the values that a step picks.
    pub choices: Vec<Term>,
    /// The step can be taken with these choices, and has a successor.
    pub guard: Term,
    /// The variables that may change, by index and in order, each with its next value. Under the guard, that value is
    /// in the variable's domain.
    pub updates: Vec<(u32, Term)>,
    pub faults: Vec<Fault>,
    /// Its length in a trace: 1, or 2 for a rendezvous.
    pub steps: u32,
    pub fairness: Fairness,
}

/// A way in which trying a rule goes wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    /// When it does, whatever the guard says. Only a failed assertion leaves the guard true.
    pub condition: Term,
    pub violation: Violation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fairness {
    None,
    Weak,
    Strong,
}

/// A finite run, with all its values as constants of some copy of [`Relation::terms`].
#[derive(Debug)]
pub(crate) struct Witness {
    /// A value for each variable.
    pub initial: List<Term>,
    /// Functions applied to values, each with its result. Elsewhere they are false or 0.
    pub points: List<(Term, Term)>,
    /// The index of each rule taken. The last may be one that faults.
    pub rules: List<u32>,
    /// The values of the choices of all those rules, one after another.
    pub choices: List<Term>,
}
