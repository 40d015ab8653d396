//! k-induction over simple paths, after Sheeran, Singh and Stålmarck.

use super::unrolling::{Start, Unrolling};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::prove::problem::Problem;

/// A shortest counterexample takes fewer than `rules` rules before its target, if there is one at all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    pub rules: u32,
    /// No run from an initial state is so long without a repeat. Otherwise, none that ends at its first target is.
    start: Start,
}

impl Horizon {
    #[cfg(test)]
    pub fn forged(rules: u32) -> [Self; 2] {
        [Start::Anywhere, Start::Initially].map(|start| Self { rules, start })
    }

    /// Tries each length from `self.rules` up to `most`.
    async fn extend(mut self, terms: &mut Terms, problem: &Problem, most: u32) -> Fallible<Self> {
        let bad = if self.start == Start::Anywhere { Some(problem.bad(terms)?) } else { None };
        let mut unrolling = Unrolling::new(terms, problem, self.start)?;
        for length in 0..=most {
            let last = &mut unrolling.frames[length as usize];
            let ends = bad.map_or(Ok(Term::TRUE), |bad| last.at.apply(terms, bad))?;
            let assumptions = [last.is_reached, ends];
            if length >= self.rules && !unrolling.has_simple_run(terms, &assumptions).await? {
                self.rules = length;
                return Ok(self);
            }
            if bad.is_some() {
                unrolling.solver.assert(terms, !ends)?;
            }
            unrolling.extend(terms, problem).await?;
        }
        Err(GiveUp::Undecided)
    }

    pub(super) async fn find(terms: &mut Terms, problem: &Problem, start: Start, most: u32) -> Fallible<Self> {
        Self { rules: 0, start }.extend(terms, problem, most).await
    }

    /// Checks both halves of the proof with fresh solvers, and without the shortcuts of the search.
    pub async fn confirm(self, terms: &mut Terms, problem: &Problem) -> Fallible<bool> {
        self.extend(terms, problem, self.rules).await?;
        let (bad, mut cases) = (problem.bad(terms)?, List::new(terms.budget()));
        let mut unrolling = Unrolling::new(terms, problem, Start::Initially)?;
        for length in 0..self.rules as usize {
            let ends = unrolling.frames[length].at.apply(terms, bad)?;
            cases.push(terms.and(unrolling.frames[length].is_reached, ends)?)?;
            unrolling.extend(terms, problem).await?;
        }
        unrolling.solver.assert_any(terms, &cases)?;
        Ok(!unrolling.solver.check(terms, &[]).await?)
    }
}
