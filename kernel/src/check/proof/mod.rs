//! The symbolic engines at work on one property, and what they add to its outcome.

mod certificate;
mod options;
mod question;
mod schedule;
pub(super) mod targets;

use alloc::{format, sync::Arc, vec::Vec};

pub use self::certificate::Certificate;
pub use self::options::{Predicates, Refinement};
pub(super) use self::question::Refusal;
use self::question::{Finding, Found, Question};
pub(super) use self::schedule::{Prover, Schedule};
use super::property::Property;
use super::{Counterexample, Model, Options, Outcome, Progress};
use crate::memory::{Budget, Job};
use crate::prove::{Method, Reasoning, Strategy};
use crate::system::{Engine, Reason, Verdict};

/// The fuel for finding a shorter counterexample than the prover's.
const SHORTENING_FUEL: u64 = 4_000_000;

/// A symbolic engine that can be paused and resumed.
struct Proof {
    question: Question,
    budget: Budget,
    job: Option<Job<'static, Result<Found, Refusal>>>,
    /// The fuel of the jobs that have ended.
    earlier: u64,
    /// While a job runs, this is a counterexample that it tries to better.
    found: Option<Result<Found, Refusal>>,
}

impl Proof {
    /// With a counterexample that is `known` already, it only looks for a shorter one.
    pub fn new(
        model: &Model,
        property: Property,
        options: &Options,
        bytes: usize,
        known: Option<Counterexample>,
    ) -> Self {
        let question = Question { model: model.clone(), property, options: options.clone(), log: Arc::default() };
        let found =
            known.map(|known| Ok(Found { finding: Finding::Violated(known), method: Method::Unrolling, states: 0 }));
        let mut proof = Self { question, budget: Budget::new(bytes), job: None, earlier: 0, found };
        if proof.found.is_some() {
            proof.start_shortening()
        } else {
            proof.start(options.strategy())
        }
        proof
    }

    fn start(&mut self, strategy: Strategy) {
        let (question, budget) = (self.question.clone(), self.budget.clone());
        match Job::new(&self.budget, async move { Ok(question.answer(&budget, strategy).await) }) {
            Ok(job) => self.job = Some(job),
            Err(reason) => _ = self.found.get_or_insert(Err(reason.into())),
        }
    }

    pub fn spent(&self) -> u64 {
        self.earlier + self.job.as_ref().map_or(0, Job::spent)
    }

    pub fn is_done(&self) -> bool {
        self.job.is_none()
    }

    pub fn has_verdict(&self) -> bool {
        matches!(self.found, Some(Ok(_)))
    }

    fn counterexample(&self) -> Option<&Counterexample> {
        if let Some(Ok(Found { finding: Finding::Violated(found), .. })) = &self.found { Some(found) } else { None }
    }

    pub fn run(&mut self, fuel: u64) {
        let Some(job) = &mut self.job else { return };
        let left = if self.found.is_some() { SHORTENING_FUEL.saturating_sub(job.spent()) } else { u64::MAX };
        let result = job.run(fuel.min(left)).map(|result| result?);
        if result.is_none() && (self.found.is_none() || job.spent() < SHORTENING_FUEL) {
            return;
        }
        (self.earlier, self.job) = (self.spent(), None);
        let cleared = u64::from(self.question.log.unrolling.cleared());
        match (&mut self.found, result) {
            (None, result) => {
                self.found = result;
                self.start_shortening();
            }
            (Some(Ok(best)), Some(Ok(Found { finding: shorter @ Finding::Violated(_), .. }))) => best.finding = shorter,
            (Some(Ok(Found { finding: Finding::Violated(best), .. })), _) => best.is_shortest = cleared >= best.steps(),
            _ => {}
        }
    }

    fn start_shortening(&mut self) {
        let longer = self.counterexample().filter(|found| self.question.options.shorten && !found.is_shortest);
        if let Some(depth) = longer.and_then(|found| u32::try_from(found.steps()).ok()) {
            self.start(Strategy::Bmc { depth, inducts: false });
        }
    }

    fn engine(&self) -> Engine {
        match (self.question.options.strategy(), &self.found) {
            (Strategy::Bdd, _) => Engine::Bdd,
            (Strategy::Bmc { .. }, _) | (_, Some(Ok(Found { method: Method::Unrolling, .. }))) => Engine::Bmc,
            _ => Engine::Cegar,
        }
    }

    pub fn progress(&self, property: usize) -> Progress {
        let log = &self.question.log;
        let round = if self.engine() == Engine::Bmc { log.unrolling.cleared() } else { log.round() };
        Progress {
            bytes: self.budget.used() as u64,
            steps: self.counterexample().map(Counterexample::steps),
            round: (self.engine() != Engine::Bdd).then_some(round),
            ..Progress::idle(property, self.engine())
        }
    }

    fn is_unsupported(&self) -> bool {
        matches!(self.found, Some(Err(Refusal(Reason::Unsupported, _))))
    }

    /// Ends it, for `reason` if it has no answer yet. A search's verdict stands, but for a shorter counterexample, or
    /// a disagreement, which is a bug.
    pub fn conclude(self, outcome: &mut Outcome, reason: Reason) {
        let (engine, mut reasoning) = (self.engine(), self.question.log.read());
        outcome.peak_bytes += self.budget.peak() as u64;
        let found = self.found.unwrap_or_else(|| Err(unfinished(reason)));
        reasoning.method = found.as_ref().ok().map(|found| found.method);
        let states = found.as_ref().map_or(0, |found| found.states);
        let (verdict, message) = match (found.map(|found| found.finding), outcome.verdict) {
            // A search that met a counterexample which would not replay is reason to doubt a proof.
            (Ok(Finding::Holds(_)) | Err(_), Verdict::Inconclusive(Reason::Internal)) => return,
            (Ok(Finding::Holds(certificate)), Verdict::Holds | Verdict::Inconclusive(_)) => {
                outcome.certificate = certificate;
                (Verdict::Holds, None)
            }
            (Ok(Finding::Violated(found)), Verdict::Inconclusive(_)) => {
                let found = outcome.counterexample.insert(found);
                (Verdict::Violated(found.kind()), Some(found.message().into()))
            }
            (Ok(Finding::Violated(found)), Verdict::Violated(_)) => {
                if outcome.counterexample.as_ref().is_some_and(|known| found.steps() <= known.steps()) {
                    (outcome.verdict, outcome.message) =
                        (Verdict::Violated(found.kind()), Some(found.message().into()));
                    outcome.counterexample = Some(found);
                }
                return;
            }
            (Ok(Finding::Violated(_)), Verdict::Holds) => {
                let message = "two engines disagree, which is a bug in Gimlet. Please report it with the model";
                (Verdict::Inconclusive(Reason::Internal), Some(message.into()))
            }
            (Err(refusal), Verdict::Inconclusive(_)) => {
                let Refusal(reason, message) = explained(refusal, &self.question.options, &reasoning);
                (Verdict::Inconclusive(reason), Some(message))
            }
            _ => return,
        };
        if outcome.verdict != Verdict::Holds {
            let abstract_states = reasoning.rounds.last().and_then(|round| round.states);
            let counted = abstract_states.filter(|_| reasoning.method == Some(Method::Abstraction)).unwrap_or(states);
            (outcome.engine, outcome.states, outcome.transitions) = (engine, counted, 0);
            (outcome.reductions, outcome.generation) = (Vec::new(), None);
            outcome.explosion.take_if(|_| reasoning.method.is_some());
        }
        (outcome.verdict, outcome.message, outcome.reasoning) = (verdict, message, Some(reasoning));
    }
}

fn unfinished(reason: Reason) -> Refusal {
    let (cause, remedy) = match reason {
        Reason::Time => ("time ran out", "Raise --time"),
        Reason::Interrupted => ("interrupted", "Let it run longer"),
        _ => ("the prover gave up", "Give it a --time to keep trying"),
    };
    Refusal::undecided(reason, cause, remedy)
}

/// Says more of an engine that stopped where it was told to.
fn explained(refusal: Refusal, options: &Options, reasoning: &Reasoning) -> Refusal {
    let is_spurious = reasoning.rounds.last().is_some_and(|round| round.spurious);
    let message = match options.depth {
        _ if refusal.0 != Reason::Incomplete => refusal.1,
        Some(depth) if reasoning.cleared > depth => {
            format!(
                "there is no counterexample up to depth {depth}, which proves nothing of longer runs. Raise --depth, \
                 or leave it out"
            )
        }
        _ if is_spurious && options.refine == Some(Refinement::None) => {
            "the abstraction has a counterexample that the model cannot take. Add a predicate that rules it out, or \
             use --refine interpolate"
                .into()
        }
        _ => refusal.1,
    };
    Refusal(refusal.0, message)
}
