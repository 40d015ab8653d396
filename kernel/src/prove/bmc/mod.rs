//! Bounded model checking: is there a counterexample of no steps, of one, of two?

#[cfg(test)]
mod dimacs;
mod induction;
mod intervals;
mod unrolling;

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

pub(crate) use self::induction::Horizon;
use self::unrolling::{Start, Unrolling};
use super::path::Path;
use super::problem::{Answer, Problem};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, GiveUp, List};

/// Ordering independent rules takes a clause of this length for each, in every frame.
const MAX_ORDERED_RULES: usize = 256;

/// A search, and the proofs that may end it.
#[derive(Debug)]
pub(super) struct Bmc<'a> {
    pub problem: &'a Problem,
    /// The most steps to try.
    pub depth: u32,
    pub progress: &'a Progress,
}

#[derive(Debug, Default)]
pub(crate) struct Progress {
    cleared: AtomicU32,
    has_ended: AtomicBool,
}

impl Progress {
    /// No counterexample has fewer steps than this.
    pub fn cleared(&self) -> u32 {
        self.cleared.load(Relaxed)
    }
}

impl Bmc<'_> {
    /// A shortest counterexample.
    pub async fn search(&self, terms: &mut Terms) -> Fallible<Answer> {
        let answer = self.deepen(terms).await;
        self.progress.has_ended.store(true, Relaxed);
        answer
    }

    async fn deepen(&self, terms: &mut Terms) -> Fallible<Answer> {
        let mut search = Search::new(terms, self.problem)?;
        for depth in 0..=self.depth {
            let cases = search.deepen(terms, depth as usize).await?;
            let any = terms.any(&cases)?;
            if search.unrolling.solver.check(terms, &[any]).await? {
                return search.answer(terms, depth as usize, &cases);
            }
            search.unrolling.solver.assert(terms, !any)?;
            self.progress.cleared.store(depth.saturating_add(1), Relaxed);
        }
        Err(GiveUp::Undecided)
    }

    /// Finds a depth beyond which there is nothing new, and waits for [`Self::search`] to pass it.
    pub async fn induct(&self, terms: &mut Terms, from_initial: bool) -> Fallible<Horizon> {
        let start = if from_initial { Start::Initially } else { Start::Anywhere };
        let longest = self.problem.rules.iter().map(|rule| rule.steps).max().unwrap_or(1);
        let horizon = Horizon::find(terms, self.problem, start, self.depth / longest).await?;
        while self.progress.cleared() <= horizon.rules * longest {
            if self.progress.has_ended.load(Relaxed) {
                return Err(GiveUp::Undecided);
            }
            terms.budget().burn(1 << 13);
            terms.budget().pause().await;
        }
        Ok(horizon)
    }
}

struct Search<'a> {
    problem: &'a Problem,
    unrolling: Unrolling,
    /// For each rule, the later ones that it commutes with. Of two such neighbours, only one order need be tried.
    commuting: List<List<u32>>,
}

impl<'a> Search<'a> {
    fn new(terms: &mut Terms, problem: &'a Problem) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let (mut reads, mut commuting) = (List::new(budget), List::new(budget));
        let rules = if problem.rules.len() <= MAX_ORDERED_RULES { &*problem.rules } else { &[] };
        for rule in rules {
            let mut parts = List::of(budget, &[rule.guard])?;
            parts.extend(
                rule.updates.iter().flat_map(|&(variable, value)| [problem.variables[variable as usize], value]),
            )?;
            reads.push(terms.symbols(&parts)?)?;
        }
        let disturbs = |writer: usize, reader: usize| {
            let mut written = rules[writer].updates.iter().map(|update| &problem.variables[update.0 as usize]);
            written.any(|variable| reads[reader].binary_search(variable).is_ok())
        };
        for first in 0..rules.len() {
            let later = (first + 1..rules.len()).filter(|&second| !disturbs(first, second) && !disturbs(second, first));
            commuting.push(List::collect(budget, later.map(|second| second as u32))?)?;
        }
        Ok(Self { problem, unrolling: Unrolling::new(terms, problem, Start::InitiallyByCost)?, commuting })
    }

    /// The frame in which a target is met by a counterexample of `depth` steps.
    fn frame_of(&self, target: usize, depth: usize) -> Option<usize> {
        let rule = self.problem.targets[target].rule;
        depth.checked_sub(rule.map_or(0, |rule| self.problem.rules[rule as usize].steps as usize))
    }

    /// For each target, whether a run of exactly so many steps meets it.
    async fn deepen(&mut self, terms: &mut Terms, depth: usize) -> Fallible<List<Term>> {
        if depth > 0 {
            self.unrolling.extend(terms, self.problem).await?;
        }
        let Unrolling { solver, frames, .. } = &mut self.unrolling;
        if let [.., settled, before, last] = &**frames {
            solver.assert(terms, settled.is_reached)?;
            for (later, &selector) in self.commuting.iter().zip(&last.selectors) {
                let swapped = List::collect(terms.budget(), later.iter().map(|&rule| before.selectors[rule as usize]))?;
                let swapped = terms.any(&swapped)?;
                solver.assert_any(terms, &[!selector, !swapped])?;
            }
        }
        let mut cases = List::filled(terms.budget(), self.problem.targets.len(), Term::FALSE)?;
        for (index, target) in self.problem.targets.iter().enumerate() {
            terms.budget().pause().await;
            if let Some(frame) = self.frame_of(index, depth) {
                let frame = &mut self.unrolling.frames[frame];
                let is_met = frame.at.apply(terms, target.condition)?;
                cases[index] = terms.all(&[frame.is_reached, !frame.is_filler, is_met])?;
            }
        }
        Ok(cases)
    }

    fn answer(&mut self, terms: &mut Terms, depth: usize, cases: &[Term]) -> Fallible<Answer> {
        let (problem, valuation) = (self.problem, &mut self.unrolling.solver.model(terms)?);
        let mut first_true = |terms: &mut Terms, formulas: &[Term]| {
            valuation.values(terms, formulas).map(|truths| truths.iter().position(|&truth| truth == Term::TRUE))
        };
        let target = first_true(terms, cases)?.ok_or(GiveUp::Undecided)?;
        let end = self.frame_of(target, depth).ok_or(GiveUp::Undecided)?;
        let mut path = Path { rules: List::new(terms.budget()), target: target as u32 };
        let (mut choices, frames) = (List::new(terms.budget()), &mut self.unrolling.frames);
        for frame in 0..end {
            if let Some(rule) = first_true(terms, &frames[frame + 1].selectors)? {
                path.rules.push(rule as u32)?;
                choices.append(&frames[frame].at.apply_to_all(terms, &problem.rules[rule].choices)?)?;
            }
        }
        choices.append(&frames[end].at.apply_to_all(terms, problem.choices_of(problem.targets[target]))?)?;
        path.answer(terms, problem, valuation, [&frames[0].state, &choices], true)
    }
}
