//! Searches that keep what they had reached at each stage, so that a run can be traced back.

use super::space::Space;
use super::sweep::{Aim, Sweep};
use super::system::{Meaning, Move, System};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::model::relation::Witness;
use crate::prove::problem::{Answer, Problem};
use crate::solve::{Bdd, Bdds};

/// A goal among the targets that some ring meets.
#[derive(Clone, Copy, Debug)]
struct Hit {
    ring: usize,
    goal: usize,
    target: u32,
    /// The steps of the ring, and of the rule that goes wrong.
    length: usize,
}

pub(super) struct Rings {
    /// Each includes those before it. In a breadth-first search, each has the states within so many steps.
    sets: List<Bdd>,
    /// In a chained search, the move that made each ring after the first.
    makers: Option<List<usize>>,
    /// What is known to be one, two and more steps beyond the last ring.
    ahead: List<Bdd>,
    hit: Option<Hit>,
    /// Whether a step was left out since its values did not fit, so that later rings may lack states.
    pub has_overflowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Open,
    /// No state is left to find, and none is a target.
    Closed,
    Found,
}

impl Rings {
    pub fn new(bdds: &Bdds, system: &System) -> Fallible<Self> {
        let (budget, longest) = (bdds.budget(), system.moves.iter().map(|it| it.steps).max().unwrap_or(1));
        let mut ahead = List::filled(budget, longest as usize, Bdd::FALSE)?;
        ahead[0] = system.initial.clone();
        Ok(Self { sets: List::new(budget), makers: None, ahead, hit: None, has_overflowed: false })
    }

    pub fn reached(&self) -> Bdd {
        self.sets.last().cloned().unwrap_or(Bdd::FALSE)
    }

    /// Records the best hit in `set`, which is part of the last ring.
    async fn look(&mut self, space: &mut Space, problem: &Problem, system: &System, set: &Bdd) -> Fallible<()> {
        if !system.targets.meets(space, set).await? {
            return Ok(());
        }
        let ring = self.sets.len() - 1;
        for (goal, (meaning, condition)) in system.targets.goals.iter().enumerate() {
            let &Meaning::Target(target) = meaning else { continue };
            let last = problem.targets[target as usize].rule.map_or(0, |rule| problem.rules[rule as usize].steps);
            let length = ring + last as usize;
            if self.hit.is_none_or(|best| length < best.length) && condition.meets(space, set).await? {
                self.hit = Some(Hit { ring, goal, target, length });
            }
        }
        Ok(())
    }

    /// Adds the next ring of a breadth-first search.
    pub async fn widen(
        &mut self,
        space: &mut Space,
        problem: &Problem,
        system: &System,
        clusters: &[Move],
    ) -> Fallible<Progress> {
        let (before, candidates) = (self.reached(), self.ahead.remove(0));
        let frontier = space.bdds.and(&candidates, &!&before).await?;
        self.sets.push(space.bdds.or(&before, &frontier).await?)?;
        self.ahead.push(Bdd::FALSE)?;
        self.look(space, problem, system, &frontier).await?;
        if self.hit.is_some_and(|hit| hit.length <= self.sets.len()) {
            return Ok(Progress::Found);
        }
        self.has_overflowed = self.has_overflowed || system.overflows.meets(space, &frontier).await?;
        for (steps, known) in (1..).zip(self.ahead.iter_mut()) {
            let successors = Sweep::new(&space.bdds, Aim::Successors(steps), &frontier).finish(space, clusters).await?;
            *known = space.bdds.or(known, &successors).await?;
        }
        let is_closed = self.hit.is_none() && self.ahead.iter().all(Bdd::is_false);
        Ok(if is_closed { Progress::Closed } else { Progress::Open })
    }

    /// Finds some run to a target that is known to be reachable, by letting each move work on the results of the last.
    pub async fn chain(space: &mut Space, problem: &Problem, system: &System) -> Fallible<Self> {
        let (mut rings, mut reached) = (Self::new(&space.bdds, system)?, system.initial.clone());
        let mut makers = List::new(space.bdds.budget());
        rings.sets.push(reached.clone())?;
        loop {
            rings.look(space, problem, system, &reached).await?;
            if rings.hit.is_some() {
                return Ok(Self { makers: Some(makers), ..rings });
            }
            let before = rings.sets.len();
            for (maker, next) in system.moves.iter().enumerate() {
                let image = next.image(space, &reached).await?;
                if space.bdds.meet(&image, &!&reached).await? {
                    reached = space.bdds.or(&reached, &image).await?;
                    rings.sets.push(reached.clone()).and(makers.push(maker))?;
                }
            }
            if rings.sets.len() == before {
                return Err(GiveUp::Undecided);
            }
        }
    }

    /// The run to the hit. Its values are constants of `terms`.
    pub async fn trace(
        &self,
        terms: &mut Terms,
        space: &mut Space,
        problem: &Problem,
        system: &System,
    ) -> Fallible<Answer> {
        let (budget, Hit { ring, goal, target, .. }) = (&terms.budget().clone(), self.hit.ok_or(GiveUp::Undecided)?);
        let (mut rules, mut choices) = (List::new(budget), List::<Term>::new(budget));
        let end = system.targets.goals[goal].1.within(space, &self.sets[ring]).await?;
        let (mut truths, mut rule) = (space.pick(&end)?, problem.targets[target as usize].rule);
        loop {
            if let Some(rule) = rule {
                rules.push(rule)?;
                for &choice in problem.rules[rule as usize].choices.iter().rev() {
                    choices.push(space.decode(terms, choice, &truths)?)?;
                }
            }
            let ring = self.sets.partition_point(|set| !space.bdds.evaluate(set, &|level| truths[level as usize]));
            if ring == 0 {
                break;
            }
            let (taken, before) = self.step_back(space, problem, system, ring, &truths).await?;
            (rule, truths) = (Some(taken), before);
        }
        rules.reverse();
        choices.reverse();
        let mut initial = List::new(budget);
        problem.variables.iter().try_for_each(|&symbol| initial.push(space.decode(terms, symbol, &truths)?))?;
        let witness = Witness { initial, points: List::new(budget), rules, choices };
        Ok(Answer::Run { witness, target, is_shortest: self.makers.is_none() && !self.has_overflowed })
    }

    /// A rule that leads to a state which is first in `ring`, and the earlier state with the rule's choices.
    async fn step_back(
        &self,
        space: &mut Space,
        problem: &Problem,
        system: &System,
        ring: usize,
        truths: &[bool],
    ) -> Fallible<(u32, List<bool>)> {
        let maker = self.makers.as_ref().map(|makers| makers[ring - 1]);
        for candidate in maker.map_or(&*system.moves, |maker| &system.moves[maker..=maker]) {
            let Some(earlier) = ring.checked_sub(maker.map_or(candidate.steps as usize, |_| 1)) else { continue };
            let literals = |space: &Space, variables: &mut dyn Iterator<Item = u32>, offset: u32| {
                let levels = variables.flat_map(|variable| space.slots[variable as usize].levels.iter());
                let literal = |&level: &u32| 2 * (level + offset) + u32::from(truths[level as usize]);
                List::collect(space.bdds.budget(), levels.map(literal))
            };
            // What it writes rules out most moves, at little cost.
            let written = literals(space, &mut candidate.written.iter().copied(), 1)?;
            let written = space.cube(written).await?;
            if !candidate.relation.may_meet(space, &written).await? {
                continue;
            }
            let is_kept = |variable: &u32| candidate.written.binary_search(variable).is_err();
            let kept = literals(space, &mut (0..problem.variables.len() as u32).filter(is_kept), 0)?;
            let kept = space.cube(kept).await?;
            let after = space.bdds.and(&kept, &written).await?;
            let sources = space.bdds.and(&after, &self.sets[earlier]).await?;
            let sources = candidate.relation.within(space, &sources).await?;
            if !sources.is_false() {
                return Ok((candidate.rule, space.pick(&sources)?));
            }
        }
        Err(GiveUp::Undecided)
    }
}
