//! How the prover came to its answer, in the model's own words. A host can read it while the prover is paused.

use alloc::{string::String, vec::Vec};

use serde::Serialize;
use try_lock::TryLock;

use super::bmc::Progress;
use super::problem::Problem;
use crate::logic::{Term, Terms};
use crate::model::relation::{Notation, Relation};

/// A loop that diverges keeps only its latest round after these.
const MAX_ROUNDS: usize = 32;
/// A longer predicate is of no use to a reader.
const MAX_TEXT: usize = 400;
const MAX_LISTED: usize = 256;

/// What a symbolic engine did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reasoning {
    /// The way in which it reached its verdict, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The invariants that it inferred before abstracting.
    pub inferred: Vec<String>,
    /// The rounds of predicate abstraction: the first 31, and the last.
    pub rounds: Vec<Round>,
    /// Bounded model checking showed that no counterexample has fewer steps than this.
    pub cleared: u32,
    /// The last abstraction that was built, in NuSMV's language, after
    /// [`Options::export_abstraction`](crate::Options::export_abstraction).
    #[serde(skip)]
    pub smv: Option<String>,
}

/// A way to a symbolic verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The inferred invariants were enough.
    Inference,
    /// Predicate abstraction, explored with BDDs.
    Abstraction,
    /// IC3, over the predicates or over preconditions.
    Ic3,
    /// Bounded model checking.
    Unrolling,
    /// k-induction.
    Induction,
    /// The reachable states, as a BDD.
    Reachability,
}

/// One abstraction, and what came of it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// Counts from 1.
    pub number: usize,
    /// The predicates, in the model's syntax.
    pub predicates: Vec<String>,
    /// The abstract states that were reached; `None` if IC3 searched them, or the round was not finished.
    pub states: Option<u64>,
    /// The transitions of the abstract counterexample, if there was one.
    pub path: Option<Vec<String>>,
    /// Whether the model cannot take that path.
    pub spurious: bool,
    /// The predicates that rule it out.
    pub added: Vec<String>,
    /// The abstract states, if they were asked for and are few.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<AbstractGraph>,
}

/// The reachable part of an abstraction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AbstractGraph {
    /// Edges and the path name these by index.
    pub states: Vec<AbstractState>,
    /// The abstract steps.
    pub edges: Vec<AbstractEdge>,
    /// The states along [`Round::path`].
    pub path: Vec<usize>,
}

/// The values of the control variables, and the truth of each predicate.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AbstractState {
    /// What holds here.
    pub facts: Vec<String>,
    /// Whether it has an initial state in it.
    pub initial: bool,
    /// Whether it has a state in it that breaks the property.
    pub bad: bool,
}

/// Some state of one abstract state can step to some state of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AbstractEdge {
    /// The state that it leaves.
    pub from: usize,
    /// The state that it enters.
    pub to: usize,
    /// The transition's name.
    pub transition: String,
}

/// Like a trace, it is part of the report, and so outside the budget. Its size is bounded.
#[derive(Default)]
pub(crate) struct Log {
    pub unrolling: Progress,
    reasoning: TryLock<Reasoning>,
}

impl Log {
    pub fn read(&self) -> Reasoning {
        let reasoning = self.reasoning.try_lock().map(|reasoning| reasoning.clone());
        Reasoning { cleared: self.unrolling.cleared(), ..reasoning.unwrap_or_default() }
    }

    /// The number of the round that is under way.
    pub fn round(&self) -> u32 {
        self.reasoning.try_lock().and_then(|reasoning| Some(reasoning.rounds.last()?.number as u32)).unwrap_or(0)
    }
}

/// Writes an abstract problem as text, given what its variables stand for.
pub(crate) type Exporter = fn(&Journal, &mut Terms, &Problem, &[Term]) -> Option<String>;

/// Writes to a log.
pub(crate) struct Journal<'a> {
    pub relation: &'a Relation,
    pub notation: Notation,
    /// Whether the graphs of small abstractions are kept.
    pub draws: bool,
    /// If there is one, the last abstraction is kept as its text.
    pub exporter: Option<Exporter>,
    pub log: &'a Log,
}

impl Journal<'_> {
    /// Lanes run one at a time and never pause in here, so the lock is always free.
    fn write(&self, change: impl FnOnce(&mut Reasoning)) {
        if let Some(mut reasoning) = self.log.reasoning.try_lock() {
            change(&mut reasoning);
        }
    }

    fn write_round(&self, change: impl FnOnce(&mut Round)) {
        self.write(|reasoning| _ = reasoning.rounds.last_mut().map(change));
    }

    pub fn texts(&self, terms: &Terms, formulas: &[Term]) -> Vec<String> {
        let text =
            |&formula| self.notation.write(self.relation, terms, formula, MAX_TEXT).unwrap_or_else(|| "…".into());
        formulas.iter().take(MAX_LISTED).map(text).collect()
    }

    pub(super) fn rule_name(&self, rule: u32) -> String {
        self.relation.rules[rule as usize].name.clone()
    }

    pub(super) fn inferred(&self, terms: &Terms, invariants: &[Term]) {
        self.write(|reasoning| reasoning.inferred = self.texts(terms, invariants));
    }

    pub(super) fn start_round(&self, terms: &Terms, predicates: &[Term]) {
        self.write(|Reasoning { rounds, .. }| {
            let number = rounds.last().map_or(0, |round| round.number) + 1;
            rounds.truncate(MAX_ROUNDS - 1);
            rounds.push(Round { number, predicates: self.texts(terms, predicates), ..Round::default() });
        });
    }

    pub(super) fn abstracted(&self, terms: &mut Terms, problem: &Problem, meanings: &[Term]) {
        let smv = self.exporter.and_then(|export| export(self, terms, problem, meanings));
        self.write(|reasoning| reasoning.smv = smv);
    }

    pub(super) fn searched(&self, states: f64, graph: Option<AbstractGraph>) {
        self.write_round(|round| (round.states, round.graph) = (Some(states as u64), graph));
    }

    pub(super) fn found_path(&self, rules: &[u32], last: Option<u32>, is_spurious: bool) {
        let names = rules.iter().chain(&last).take(MAX_LISTED).map(|&rule| self.rule_name(rule)).collect();
        self.write_round(|round| (round.path, round.spurious) = (Some(names), is_spurious));
    }

    pub(super) fn added(&self, terms: &Terms, predicates: &[Term]) {
        self.write_round(|round| round.added = self.texts(terms, predicates));
    }
}
