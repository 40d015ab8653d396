//! What a check found. Serialised, these types are the command line's JSON.

use alloc::{string::String, vec::Vec};

use serde::{Serialize, Serializer};

use super::image::Outline;
use super::{Certificate, Counterexample, Explosion, Learned, Ngram, Reduction, Statement};
use crate::lang::Diagnostic;
use crate::prove::Reasoning;
use crate::search::{Coverage, Generation, Statistics};
use crate::system::{Engine, Reason, Verdict, Violation};

const SCHEMA: u32 = 1;

/// The results of a check, or the errors that prevented it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    schema: u32,
    /// One for each property.
    pub results: Vec<Outcome>,
    /// The errors and warnings about the model, and the warnings that the check added.
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// A report with no results.
    pub fn from_diagnostics(diagnostics: Vec<Diagnostic>) -> Self {
        Self { schema: SCHEMA, results: Vec::new(), diagnostics }
    }
}

/// The result for one property.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The property's name.
    pub property: String,
    /// The answer.
    #[serde(flatten, serialize_with = "verdict_fields")]
    pub verdict: Verdict,
    /// When violated, what goes wrong. When inconclusive, why, and what to try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The engine that gave the verdict.
    pub engine: Engine,
    /// The reductions that it used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reductions: Vec<Reduction>,
    /// The distinct states that this engine stored. For [`Engine::Bdd`] those that it reached, and for
    /// [`Engine::Cegar`] those of the abstraction that decided.
    pub states: u64,
    /// The transitions that this engine followed.
    pub transitions: u64,
    /// The most of the memory budget that was in use at once.
    pub peak_bytes: u64,
    /// The time that this property took. The kernel has no clock, so it is for the host to fill in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Present exactly when the property is violated, unless `outline` is.
    #[serde(flatten)]
    pub counterexample: Option<Counterexample>,
    /// In place of the counterexample, for an image that keeps no source.
    #[serde(flatten)]
    pub outline: Option<Outline>,
    /// Violations at other places, when [`Options::max_errors`](super::Options::max_errors) asks for them.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "described")]
    pub others: Vec<Counterexample>,
    /// What else the user should know, such as that fairness would change the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// After a complete search for safety, the statements that no run executes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreached: Vec<Statement>,
    /// After a symbolic proof, its inductive invariant.
    #[serde(rename = "invariant", skip_serializing_if = "Option::is_none")]
    pub certificate: Option<Certificate>,
    /// What the symbolic engines did, if the answer is theirs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// When inconclusive for want of memory or time, the parts of the model that make its state space large.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explosion: Option<Explosion>,
    /// If bit-state hashing found no violation, how much it saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// If the engine is the EDA, its last generation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<Generation>,
    /// If the EDA found the violation, the strongest n-grams of its model, which say how to bring it about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ngrams: Vec<Ngram>,
    /// If the engine is the EDA, its model, for [`Options::learned`](super::Options::learned).
    #[serde(skip)]
    pub learned: Option<Learned>,
}

impl Outcome {
    pub(super) fn undecided(property: String, engine: Engine) -> Self {
        Self {
            property,
            verdict: Verdict::Inconclusive(Reason::Incomplete),
            message: None,
            engine,
            reductions: Vec::new(),
            states: 0,
            transitions: 0,
            peak_bytes: 0,
            seconds: None,
            counterexample: None,
            outline: None,
            others: Vec::new(),
            notes: Vec::new(),
            unreached: Vec::new(),
            certificate: None,
            reasoning: None,
            explosion: None,
            coverage: None,
            generation: None,
            ngrams: Vec::new(),
            learned: None,
        }
    }
}

fn verdict_fields<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(tag = "verdict", rename_all = "lowercase")]
    enum Fields {
        Holds,
        Violated { kind: Violation },
        Inconclusive { reason: Reason },
    }
    match *verdict {
        Verdict::Holds => Fields::Holds,
        Verdict::Violated(kind) => Fields::Violated { kind },
        Verdict::Inconclusive(reason) => Fields::Inconclusive { reason },
    }
    .serialize(serializer)
}

fn described<S: Serializer>(others: &[Counterexample], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Described<'a> {
        kind: Violation,
        message: &'a str,
        #[serde(flatten)]
        counterexample: &'a Counterexample,
    }
    serializer.collect_seq(others.iter().map(|counterexample| Described {
        kind: counterexample.kind(),
        message: counterexample.message(),
        counterexample,
    }))
}

/// How far a running check has come.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The property being checked, as an index into [`Check::properties`](super::Check::properties).
    pub property: usize,
    /// The engine whose figures these are.
    pub engine: Engine,
    /// The distinct states stored so far.
    pub states: u64,
    /// The transitions followed so far.
    pub transitions: u64,
    /// The part of the memory budget in use.
    pub bytes: u64,
    /// The length of the best counterexample so far, while a shorter one is sought.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// If the engine is the EDA, its last whole generation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<Generation>,
    /// The round of abstraction that [`Engine::Cegar`] is in, or the depth that [`Engine::Bmc`] is at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
}

impl Progress {
    pub(super) fn idle(property: usize, engine: Engine) -> Self {
        Self { property, engine, states: 0, transitions: 0, bytes: 0, steps: None, generation: None, round: None }
    }

    pub(super) fn of(property: usize, statistics: &Statistics) -> Self {
        let Statistics { engine, states, transitions, bytes, best_steps: steps, generation, .. } = *statistics;
        Self { property, engine, states, transitions, bytes, steps, generation, round: None }
    }
}
