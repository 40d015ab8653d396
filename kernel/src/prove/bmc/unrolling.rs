//! The runs of a problem up to some length, in one incremental solver.

use super::intervals::{first_state, narrowed};
use crate::logic::{Substitution, Term, Terms};
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;
use crate::prove::step::{Step, flag};
use crate::solve::Smt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Anywhere,
    Initially,
    /// With a frame for each step of a trace, so two for a rendezvous, and with narrowed domains.
    InitiallyByCost,
}

pub(super) struct Frame {
    pub state: List<Term>,
    /// Turns the problem's variables and choices into this frame's.
    pub at: Substitution,
    /// The run gets this far.
    pub is_reached: Term,
    /// The frame only pays for the second step of the rule before it.
    pub is_filler: Term,
    /// The rule that led here; empty in the first frame.
    pub selectors: List<Term>,
}

pub(super) struct Unrolling {
    pub solver: Smt,
    pub frames: List<Frame>,
    start: Start,
    choices: List<Term>,
}

impl Unrolling {
    pub fn new(terms: &mut Terms, problem: &Problem, start: Start) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let mut choices = List::collect(budget, problem.rules.iter().flat_map(|rule| rule.choices.iter().copied()))?;
        choices.sort_unstable();
        choices.dedup();
        let mut unrolling = Self { solver: Smt::new(budget), frames: List::new(budget), start, choices };
        let state =
            if start == Start::InitiallyByCost { first_state(terms, problem) } else { problem.variables.copy() };
        unrolling.push(terms, problem, state?, [Term::TRUE, Term::FALSE], List::new(budget))?;
        if start != Start::Anywhere {
            let initial = unrolling.frames[0].at.apply(terms, problem.initial)?;
            unrolling.solver.assert(terms, initial)?;
        }
        Ok(unrolling)
    }

    fn push(
        &mut self,
        terms: &mut Terms,
        problem: &Problem,
        state: List<Term>,
        [is_reached, is_filler]: [Term; 2],
        selectors: List<Term>,
    ) -> Fallible<()> {
        let mut at = Substitution::of(terms.budget(), &problem.variables, &state)?;
        self.choices.iter().try_for_each(|&choice| at.bind(choice, terms.twin(choice)?))?;
        self.frames.push(Frame { state, at, is_reached, is_filler, selectors })
    }

    pub async fn extend(&mut self, terms: &mut Terms, problem: &Problem) -> Fallible<()> {
        let (by_cost, last) = (self.start == Start::InitiallyByCost, self.frames.len() - 1);
        let (solver, last) = (&mut self.solver, &mut self.frames[last]);
        let successor = |terms: &mut Terms, variable, values: &[Term]| {
            if by_cost { narrowed(terms, variable, values) } else { terms.twin(variable) }
        };
        let Step { selectors, moves, next } = Step::encode(terms, solver, problem, &mut last.at, &successor).await?;
        let is_reached = flag(terms)?;
        solver.assert_any(terms, &[!is_reached, last.is_reached])?;
        solver.assert_any(terms, &[!is_reached, last.is_filler, moves])?;
        solver.assert_any(terms, &[!last.is_filler, !moves])?;
        let long = selectors.iter().zip(&problem.rules).filter(|(_, rule)| by_cost && rule.steps > 1);
        let is_filler = terms.any(&List::collect(terms.budget(), long.map(|(&selector, _)| selector))?)?;
        self.push(terms, problem, next, [is_reached, is_filler], selectors)
    }

    /// Whether the assumptions allow a run through all frames that repeats no state. Repeats are ruled out as they
    /// turn up, as Eén and Sörensson advise.
    pub async fn has_simple_run(&mut self, terms: &mut Terms, assumptions: &[Term]) -> Fallible<bool> {
        while self.solver.check(terms, assumptions).await? {
            let (mut valuation, mut seen) = (self.solver.model(terms)?, List::<List<Term>>::new(terms.budget()));
            let mut repeats = false;
            for frame in &self.frames {
                let values = valuation.values(terms, &frame.state)?;
                if let Some(earlier) = seen.iter().position(|other| **other == *values) {
                    let same = terms.all_equal(&self.frames[earlier].state, &frame.state)?;
                    self.solver.assert_any(terms, &[!frame.is_reached, !same])?;
                    repeats = true;
                }
                seen.push(values)?;
            }
            if !repeats {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
