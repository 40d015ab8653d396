//! A property of a model, put to a symbolic engine, and its answer certified or replayed.

use alloc::{format, string::String, sync::Arc};

use super::{Certificate, targets};
use crate::check::property::Property;
use crate::check::symbolic::Symbolic;
use crate::check::trail::Run;
use crate::check::{Counterexample, Model, Options, Trail, advice, relational, replay};
use crate::logic::{Term, Terms};
use crate::memory::{Budget, GiveUp};
use crate::model::relation::Witness;
use crate::prove::{Concluded, Conclusion, Journal, Log, Method, Problem, Strategy, Target, prove};
use crate::system::{Cut, Reason, TransitionSystem, Violation};

/// Why there is no verdict, and what to try.
#[derive(Clone, Debug)]
pub(in crate::check) struct Refusal(pub Reason, pub String);

impl From<GiveUp> for Refusal {
    fn from(reason: GiveUp) -> Self {
        let (reason, cause, remedy) = match reason {
            GiveUp::Memory => (Reason::Memory, "the memory budget is spent", "Raise --memory"),
            GiveUp::Overflow => (Reason::Incomplete, "a number outgrew the solver's limit", "Try another --engine"),
            GiveUp::Undecided => (Reason::Incomplete, "the engine cannot go on", "Try another --engine"),
        };
        Self::undecided(reason, cause, remedy)
    }
}

impl Refusal {
    pub fn undecided(reason: Reason, cause: &str, remedy: &str) -> Self {
        Self(reason, format!("{cause}, with neither a proof nor a counterexample. {remedy}, or make the model simpler"))
    }
}

#[allow(clippy::large_enum_variant, reason = "there is one for each property")]
pub(super) enum Finding {
    Holds(Option<Certificate>),
    Violated(Counterexample),
}

pub(super) struct Found {
    pub finding: Finding,
    pub method: Method,
    pub states: u64,
}

#[derive(Clone)]
pub(super) struct Question {
    pub model: Model,
    pub property: Property,
    pub options: Options,
    pub log: Arc<Log>,
}

impl Question {
    pub async fn pose(&self, budget: &Budget) -> Result<(Symbolic, Terms, Problem), Refusal> {
        let advice = "this engine checks only safety, invariants and `[] p`. Try --engine auto";
        let unsupported = Refusal(Reason::Unsupported, advice.into());
        if !targets::may_have_targets(&self.model, self.property) {
            return Err(unsupported);
        }
        let symbolic = Symbolic::of(&self.model, self.property, budget).await?;
        let mut terms = symbolic.relation.terms.copy(budget)?;
        let targets = targets::targets(&mut terms, (&self.model, &symbolic.relation), self.property, &self.options)?;
        let problem = Problem::new(&terms, &symbolic.relation, targets.ok_or(unsupported)?)?;
        Ok((symbolic, terms, problem))
    }

    pub fn journal<'a>(&'a self, symbolic: &'a Symbolic) -> Journal<'a> {
        let (relation, notation) = (&*symbolic.relation, symbolic.notation());
        let Options { abstractions: draws, exporter, .. } = self.options;
        Journal { relation, notation, draws, exporter, log: &self.log }
    }

    pub async fn answer(&self, budget: &Budget, strategy: Strategy) -> Result<Found, Refusal> {
        let (symbolic, terms, problem) = self.pose(budget).await?;
        if let (Strategy::Bdd, Some((name, origin))) = (strategy, &self.model.ir().notes.infinite) {
            let cause = format!("`{name}`, on line {}, has infinitely many values", origin.line);
            return Err(Refusal(Reason::Unsupported, format!("{cause}. Give it a range, or try --engine cegar")));
        }
        let journal = &self.journal(&symbolic);
        let Concluded { mut terms, conclusion, method, states } =
            prove(terms, &problem, strategy, journal, self.options.certify).await?;
        let finding = match conclusion {
            Conclusion::Proved(_) if self.may_hide_a_run() => {
                let message = "no violation was found, but an atomic sequence has a loop, and a temporal property would see \
                    nothing of a run that never left it. Only a search can rule that out: try --engine dfs";
                return Err(Refusal(Reason::Incomplete, message.into()));
            }
            Conclusion::Proved(clauses) => Finding::Holds(
                clauses.map(|clauses| Certificate::new(&mut terms, &problem, &clauses, journal)).transpose()?,
            ),
            Conclusion::Run { witness, target, is_shortest } => {
                let mut found = self.replay(&symbolic, &terms, &witness, problem.targets[target as usize])?;
                found.is_shortest = is_shortest
                    && found.steps()
                        == witness.rules.iter().map(|&rule| u64::from(problem.rules[rule as usize].steps)).sum::<u64>();
                Finding::Violated(found)
            }
            Conclusion::Flawed => {
                let message =
                    "a proof did not pass its check, which is a bug in Gimlet. Please report it with the model";
                return Err(Refusal(Reason::Internal, message.into()));
            }
        };
        Ok(Found { finding, method, states: states as u64 })
    }

    fn may_hide_a_run(&self) -> bool {
        self.property != Property::Safety && self.model.ir().relation.is_none() && self.model.machine().can_diverge()
    }

    fn replay(
        &self,
        symbolic: &Symbolic,
        terms: &Terms,
        witness: &Witness,
        target: Target,
    ) -> Result<Counterexample, Refusal> {
        let (model, property) = (&self.model, self.property);
        let refusal = |reason, cut| Refusal(reason, advice::cut_short(reason, cut).into());
        let Some(turns) = symbolic.turns(&witness.rules) else {
            return relational::from_witness(model, property, terms, witness)
                .ok_or_else(|| refusal(Reason::Internal, None));
        };
        let kinds: &[Violation] = match target.rule {
            Some(_) if property != Property::Safety => return Err(refusal(Reason::Incomplete, Some(Cut::Fault))),
            Some(_) if self.options.ignore_assertions => &[Violation::Runtime],
            Some(_) => &[Violation::Assertion, Violation::Runtime],
            None if property == Property::Safety => &[Violation::Deadlock],
            None => &[Violation::Claim],
        };
        let run = Run { turns, cycle_start: None };
        let replayed = kinds.iter().find_map(|&kind| {
            replay::replay(model, Trail::new(model, property.name(model), kind, self.options.fair, run.clone())).ok()
        });
        let may_be_undefined = symbolic.relation.propositions.iter().any(|it| it.undefined != Term::FALSE);
        replayed.ok_or_else(|| match may_be_undefined && property != Property::Safety {
            true => refusal(Reason::Incomplete, Some(Cut::Proposition)),
            false => refusal(Reason::Internal, None),
        })
    }
}
