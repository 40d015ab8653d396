//! Which methods run, and in what shares. Each has a lane and a copy of the terms; the first answer wins.

use super::bmc::{Bmc, Horizon};
use super::cegar::{Refiner, cegar};
use super::ic3::ic3;
use super::infer::Inference;
use super::journal::{Journal, Method};
use super::predicates::{adopt, atoms};
use super::problem::{Answer, Problem};
use super::reach::reach;
use crate::logic::{Domain, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::Separation;

/// Abstraction gives the clearest account of a proof, so it has the first so many ticks to itself.
const HEAD_START: u64 = 4_000_000;
/// Beyond these, an abstraction is better searched by IC3 than built.
const MOST_SOLUTIONS: usize = 256;
const ABSTRACTION_TICKS: u64 = 60_000_000;
/// The work that may go into turning a proof by k-induction into an invariant.
const STRENGTHENING_TICKS: u64 = 100_000_000;

/// The abstraction loop alone, as in the textbooks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Textbook {
    /// Start from the author's predicates only.
    pub is_given: bool,
    pub separation: Option<Separation>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Strategy {
    Bmc {
        depth: u32,
        inducts: bool,
    },
    Bdd,
    Textbook(Textbook),
    Cegar,
    /// [`Self::Cegar`] beside [`Self::Bmc`].
    All,
}

pub(super) enum Claim {
    Answer(Answer),
    Horizon(Horizon),
}

pub(super) struct Finding {
    pub terms: Terms,
    pub claim: Claim,
    pub method: Method,
    pub states: f64,
}

impl Finding {
    fn new(terms: Terms, answer: Answer, method: Method) -> Self {
        Self { terms, claim: Claim::Answer(answer), method, states: 0.0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    pub problem: &'a Problem,
    pub journal: &'a Journal<'a>,
}

impl<'a> Prover<'a> {
    pub async fn find(self, mut terms: Terms, strategy: Strategy) -> Fallible<Finding> {
        let budget = &terms.budget().clone();
        let mut lanes = List::new(budget);
        match strategy {
            Strategy::Bdd => {
                let reached = reach(&mut terms, self.problem).await?;
                return Ok(Finding {
                    states: reached.states,
                    ..Finding::new(terms, reached.answer, Method::Reachability)
                });
            }
            Strategy::Textbook(textbook) => {
                let mut refiner = self.refiner(&terms, textbook)?;
                let answer = cegar(&mut terms, &mut refiner, &[], usize::MAX).await?;
                return Ok(Finding::new(terms, answer, Method::Abstraction));
            }
            Strategy::Bmc { depth, inducts } => {
                for (from_initial, share) in [(false, 2), (true, 1)].into_iter().filter(|_| inducts) {
                    lanes.push(budget.lane(self.induct(&terms, depth, from_initial))?.with_share(share))?;
                }
                if inducts && depth == u32::MAX && self.problem.variables.iter().all(|&it| is_finite(&terms, it)) {
                    lanes.push(budget.lane(self.induct_with_lemmas(&terms))?.with_share(2).after(HEAD_START / 8))?;
                }
                lanes.push(budget.lane(self.unroll(&terms, depth))?.with_share(12))?;
            }
            Strategy::Cegar | Strategy::All => {
                lanes.push(budget.lane(self.infer_and_prove(&terms))?.with_share(8))?;
                // In case inference is slow.
                lanes.push(budget.lane(self.by_preconditions(&terms, &[]))?.after(HEAD_START))?;
                if matches!(strategy, Strategy::All) {
                    lanes.push(budget.lane(self.unroll(&terms, u32::MAX))?.with_share(2))?;
                }
            }
        }
        lanes.race().await
    }

    pub fn refiner(self, terms: &Terms, Textbook { is_given, separation }: Textbook) -> Fallible<Refiner<'a>> {
        let mut predicates = List::new(terms.budget());
        adopt(terms, &mut predicates, &self.journal.relation.hints)?;
        if !is_given {
            adopt(terms, &mut predicates, &atoms(terms, self.problem, &self.problem.roots()?)?)?;
        }
        Ok(Refiner { problem: self.problem, predicates, separation, journal: self.journal })
    }

    fn bmc(self, depth: u32) -> Bmc<'a> {
        Bmc { problem: self.problem, depth, progress: &self.journal.log.unrolling }
    }

    async fn unroll(self, terms: &Terms, depth: u32) -> Fallible<Finding> {
        let mut terms = terms.copy(terms.budget())?;
        let answer = self.bmc(depth).search(&mut terms).await?;
        Ok(Finding::new(terms, answer, Method::Unrolling))
    }

    async fn induct(self, terms: &Terms, depth: u32, from_initial: bool) -> Fallible<Finding> {
        let mut terms = terms.copy(terms.budget())?;
        let horizon = self.bmc(depth).induct(&mut terms, from_initial).await?;
        Ok(Finding { terms, claim: Claim::Horizon(horizon), method: Method::Induction, states: 0.0 })
    }

    /// Long unreachable paths defeat k-induction even on a small finite model, so it gets IC3's lemmas there. The
    /// counterexamples are left to the unrolling, whose are shortest.
    async fn induct_with_lemmas(self, terms: &Terms) -> Fallible<Finding> {
        let finding = self.by_preconditions(terms, &[]).await?;
        if matches!(finding.claim, Claim::Answer(Answer::Invariant(_))) { Ok(finding) } else { Err(GiveUp::Undecided) }
    }

    /// An inductive invariant for a property that is known to hold, if one is soon found.
    pub async fn strengthen(self, terms: &mut Terms) -> Fallible<Option<Term>> {
        let budget = &terms.budget().clone();
        let answer = budget.lane(ic3(terms, self.problem, &[], None))?.within(STRENGTHENING_TICKS).await?;
        Ok(if let Some(Answer::Invariant(invariant)) = answer { Some(invariant) } else { None })
    }

    async fn infer_and_prove(self, terms: &Terms) -> Fallible<Finding> {
        let (budget, relation, mut terms) = (terms.budget(), self.journal.relation, terms.copy(terms.budget())?);
        let mut inference = Inference::new(&mut terms, self.problem, relation, &[])?;
        inference.globally(&mut terms, &relation.hints).await?;
        let invariants = &*inference.invariants;
        self.journal.inferred(&terms, invariants);
        if inference.suffices {
            return inferred(terms, invariants);
        }
        let lanes = [
            budget.lane(self.abstract_and_refine(&terms, invariants))?,
            budget.lane(self.by_preconditions(&terms, invariants))?.with_share(2).after(HEAD_START),
            budget.lane(self.infer_by_cases(&terms, invariants))?.after(2 * HEAD_START),
        ];
        List::collect(budget, lanes)?.race().await
    }

    async fn abstract_and_refine(self, terms: &Terms, invariants: &[Term]) -> Fallible<Finding> {
        let (budget, mut terms) = (terms.budget(), terms.copy(terms.budget())?);
        let mut refiner = self.refiner(&terms, Textbook { is_given: false, separation: Some(Separation::Sum) })?;
        let work = cegar(&mut terms, &mut refiner, invariants, MOST_SOLUTIONS);
        let answer = budget.lane(work)?.within(ABSTRACTION_TICKS).await?;
        if let Some(answer) = answer {
            return Ok(Finding::new(terms, answer, Method::Abstraction));
        }
        let answer = ic3(&mut terms, self.problem, invariants, Some(&mut refiner)).await?;
        Ok(Finding::new(terms, answer, Method::Ic3))
    }

    async fn by_preconditions(self, terms: &Terms, invariants: &[Term]) -> Fallible<Finding> {
        let mut terms = terms.copy(terms.budget())?;
        let answer = ic3(&mut terms, self.problem, invariants, None).await?;
        Ok(Finding::new(terms, answer, Method::Ic3))
    }

    async fn infer_by_cases(self, terms: &Terms, known: &[Term]) -> Fallible<Finding> {
        let mut terms = terms.copy(terms.budget())?;
        let mut inference = Inference::new(&mut terms, self.problem, self.journal.relation, known)?;
        if !inference.by_cases(&mut terms).await? {
            return Err(GiveUp::Undecided);
        }
        if inference.suffices {
            self.journal.inferred(&terms, &inference.invariants);
            return inferred(terms, &inference.invariants);
        }
        self.by_preconditions(&terms, &inference.invariants).await
    }
}

fn is_finite(terms: &Terms, symbol: Term) -> bool {
    matches!(terms.domain(symbol), Some(Domain::Any(Sort::Bool) | Domain::Range(..) | Domain::Words(_)))
}

fn inferred(mut terms: Terms, invariants: &[Term]) -> Fallible<Finding> {
    let invariant = terms.all(invariants)?;
    Ok(Finding::new(terms, Answer::Invariant(invariant), Method::Inference))
}
