//! Symbolic reachability of a finite problem, with decision diagrams.
//!
//! Two searches take turns. Saturation finds all reachable states soonest, and a breadth-first search finds a shortest
//! run to a target, even where the states are too many for the other.

mod cases;
mod compile;
mod formula;
mod order;
mod rings;
mod space;
mod sweep;
mod system;
#[cfg(test)]
mod tests;
mod widths;

use self::cases::Case;
use self::rings::{Progress, Rings};
use self::space::Space;
use self::sweep::{Aim, Sweep};
use self::system::{Meaning, Move, System};
use self::widths::Widths;
use super::problem::{Answer, Problem};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::Bdd;

/// Saturation does this many steps for each of the breadth-first search.
const SATURATION_SHARE: u64 = 3;
/// Once a target is known to be reachable, a shortest run is worth this many times the work so far, and some more.
const SHORTENING_FACTOR: u64 = 8;
const SHORTENING_STEPS: u64 = 60_000_000;

pub(crate) struct Reached {
    pub answer: Answer,
    /// How many states it had reached when it answered.
    pub states: f64,
}

/// Decides a problem whose variables and choices are all truths, ranges or words. The invariant is the set of
/// reachable states.
pub(crate) async fn reach(terms: &mut Terms, problem: &Problem) -> Fallible<Reached> {
    let cases = cases::split(terms, problem).await?;
    let widths = Widths::implied_by(terms, problem, problem.initial)?;
    let mut search = Search { problem, cases, widths, states: 0.0, spent: 0, deadline: None, run: None };
    let answer = loop {
        match search.attempt(terms).await {
            Ok(None) => {}
            Ok(Some(answer)) => break answer,
            Err(reason) => break search.run.ok_or(reason)?,
        }
    };
    Ok(Reached { answer, states: search.states })
}

/// Whether a formula holds initially, is kept by every rule and excludes every target. It starts afresh and takes one
/// rule at a time, so it suits the large invariants of [`reach`], and trusts none of its searches.
pub(crate) async fn confirm(terms: &mut Terms, problem: &Problem, invariant: Term) -> Fallible<bool> {
    let cases = cases::split(terms, problem).await?;
    let (widths, at_first) =
        (Widths::implied_by(terms, problem, invariant)?, Widths::implied_by(terms, problem, problem.initial)?);
    let widths = widths.joined(&at_first);
    let mut space = Space::new(terms, problem, &cases, &widths).await?;
    let states = space.within_domains(&problem.variables, invariant)?;
    let states = space.compile(states).await?;
    let system = System::new(&mut space, problem, &cases, &widths).await?;
    let (space, outside) = (&mut space, !&states);
    for next in &system.moves {
        let image = next.image(space, &states).await?;
        if space.bdds.meet(&image, &outside).await? {
            return Ok(false);
        }
    }
    Ok(!space.bdds.meet(&system.initial, &outside).await?
        && !system.overflows.meets(space, &states).await?
        && !system.targets.meets(space, &states).await?)
}

struct Search<'a> {
    problem: &'a Problem,
    cases: List<Case>,
    widths: Widths,
    states: f64,
    /// The work of earlier attempts.
    spent: u64,
    /// Once a target is known to be reachable, the total work at which to stop looking for a shortest run.
    deadline: Option<u64>,
    /// A run that may not be a shortest.
    run: Option<Answer>,
}

enum Outcome {
    /// No other state can be reached within the widths, and none of these is a target.
    Closed(Bdd),
    Found(Rings),
    /// Some of these states lead beyond the widths.
    Cramped(Bdd),
}

impl Search<'_> {
    /// `None` if the widths were too small, and have been raised.
    async fn attempt(&mut self, terms: &mut Terms) -> Fallible<Option<Answer>> {
        let problem = self.problem;
        self.widths.spread(terms, problem, &self.cases).await?;
        let mut space = Space::new(terms, problem, &self.cases, &self.widths).await?;
        let system = System::new(&mut space, problem, &self.cases, &self.widths).await?;
        let clusters = system.clusters(&mut space).await?;
        let reached = match self.race(&mut space, &system, &clusters).await? {
            Outcome::Closed(reached) if !system.overflows.meets(&mut space, &reached).await? => {
                self.count(&space, &reached).await?;
                let (decisions, slots) = (space.bdds.flatten(&reached).await?, space.slots.take());
                drop((space, system, clusters));
                let invariant = formula::formula(terms, &slots[..problem.variables.len()], &self.widths, decisions);
                return Ok(Some(Answer::Invariant(invariant.await?)));
            }
            Outcome::Found(rings) => {
                self.run = Some(rings.trace(terms, &mut space, problem, &system).await?);
                self.count(&space, &rings.reached()).await?;
                if !rings.has_overflowed {
                    return Ok(self.run.take());
                }
                self.set_deadline(&space);
                rings.reached()
            }
            Outcome::Closed(reached) | Outcome::Cramped(reached) => reached,
        };
        for (meaning, condition) in &system.overflows.goals {
            if let &Meaning::Overflow(variable, value) = meaning
                && condition.meets(&mut space, &reached).await?
            {
                let examples = condition.within(&mut space, &reached).await?;
                let value = space.evaluate(terms, value, &space.pick(&examples)?)?;
                self.widths.admit(terms, problem, variable, terms.word_of(value).ok_or(GiveUp::Undecided)?);
            }
        }
        self.spent += space.bdds.work();
        Ok(None)
    }

    fn set_deadline(&mut self, space: &Space) {
        self.deadline.get_or_insert(SHORTENING_FACTOR * (self.spent + space.bdds.work()) + SHORTENING_STEPS);
    }

    async fn count(&mut self, space: &Space, set: &Bdd) -> Fallible<()> {
        let slots = &space.slots[..self.problem.variables.len()];
        let mut levels = List::collect(space.bdds.budget(), slots.iter().flat_map(|slot| slot.levels.iter().copied()))?;
        levels.sort_unstable();
        space.bdds.count(set, &levels).await.map(|count| self.states = count)
    }

    /// Runs both searches. When memory runs out, the one that asked for it gives way.
    async fn race(&mut self, space: &mut Space, system: &System, clusters: &[Move]) -> Fallible<Outcome> {
        let saturation = |space: &Space| Sweep::new(&space.bdds, Aim::Closure, &system.initial);
        let mut rings = Some(Rings::new(&space.bdds, system)?);
        let mut sweep = self.deadline.is_none().then(|| saturation(space));
        // To start again costs about as much as all before, so overflows are collected for that long.
        let (patience, mut lead) = (self.spent + 4 * space.bdds.work(), 0);
        loop {
            let before = space.bdds.work();
            let is_late = self.deadline.is_some_and(|deadline| self.spent + before > deadline);
            match (&mut rings, &mut sweep) {
                (Some(own), _) if own.has_overflowed && before > patience && self.deadline.is_none() => {
                    return Ok(Outcome::Cramped(own.reached()));
                }
                (Some(own), other) if !is_late && (other.is_none() || lead <= 0) => {
                    match own.widen(space, self.problem, system, clusters).await {
                        Ok(Progress::Open) => lead += (SATURATION_SHARE * (space.bdds.work() - before)) as i64,
                        Ok(Progress::Closed) => return Ok(Outcome::Closed(own.reached())),
                        Ok(Progress::Found) => return rings.map(Outcome::Found).ok_or(GiveUp::Undecided),
                        Err(_) => rings = None,
                    }
                }
                (_, Some(own)) => match own.advance(space, clusters).await {
                    Ok(None) => lead -= 1 + (space.bdds.work() - before) as i64,
                    Ok(Some(all)) if !system.targets.meets(space, &all).await? => {
                        return Ok(Outcome::Closed(all));
                    }
                    Ok(Some(_)) => {
                        sweep = None;
                        self.set_deadline(space);
                    }
                    Err(reason) if rings.is_none() => return Err(reason),
                    Err(_) => sweep = None,
                },
                _ if self.deadline.is_none() => sweep = Some(saturation(space)),
                _ if self.run.is_some() => return Err(GiveUp::Undecided),
                _ => {
                    drop(rings);
                    return Rings::chain(space, self.problem, system).await.map(Outcome::Found);
                }
            }
        }
    }
}
