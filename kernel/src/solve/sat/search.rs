//! The loop of deciding, propagating and learning, and what a theory adds to it.

use super::{Literal, Reason, Sat, Trail};
use crate::memory::{Fallible, List};

/// The conflicts between restarts are this many times a term of Luby's sequence.
const RESTART_UNIT: u64 = if cfg!(fuzzing) { 3 } else { 100 };
/// The conflicts before the first deletion of clauses, and how many more before each later one.
const FIRST_DELETION: u64 = if cfg!(fuzzing) { 10 } else { 4000 };
const DELETION_STEP: u64 = if cfg!(fuzzing) { 5 } else { 600 };
/// New facts are swept out of the clauses once the search has cost this many sweeps.
const WORK_PER_SWEEP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Consistency {
    Consistent,
    Conflict,
    /// A pause is due. Ask again.
    Unfinished,
}

/// A meaning for some variables.
pub(crate) trait Theory {
    /// Takes in the news from [`Trail::tell`], and may assign what follows. Unless it `is_thorough`, it may miss a
    /// conflict. It reports one as a valid clause whose literals are all false.
    fn propagate(&mut self, trail: &mut Trail, is_thorough: bool, clause: &mut List<Literal>) -> Fallible<Consistency>;

    /// The value that the theory would like an open literal to have.
    fn preference(&self, trail: &Trail, literal: Literal) -> Option<bool>;
}

impl Theory for () {
    fn propagate(&mut self, _: &mut Trail, _: bool, _: &mut List<Literal>) -> Fallible<Consistency> {
        Ok(Consistency::Consistent)
    }

    fn preference(&self, _: &Trail, _: Literal) -> Option<bool> {
        None
    }
}

/// When to restart, and when to tidy the clauses.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    restarts: u64,
    conflicts_since_restart: u64,
    pub deletions: u64,
    conflicts_since_deletion: u64,
    facts_at_sweep: usize,
    work_since_sweep: usize,
}

/// 1, 1, 2, 1, 1, 2, 4, and so on, from position 1.
fn luby(mut position: u64) -> u64 {
    while !(position + 1).is_power_of_two() {
        position -= (1 << position.ilog2()) - 1;
    }
    position.div_ceil(2)
}

impl Sat {
    pub(crate) fn backtrack(&mut self, level: usize) -> Fallible<()> {
        let trail = &mut self.trail;
        let Some(start) = trail.starts.get(level).map(|&start| start as usize) else { return Ok(()) };
        self.budget.burn(trail.literals.len() - start);
        for &literal in trail.literals[start..].iter().rev() {
            trail.values[literal.index()] = 0;
            trail.values[(!literal).index()] = 0;
            self.order.save_phase(literal);
            self.order.insert(literal.variable())?;
        }
        trail.literals.truncate(start);
        trail.starts.truncate(level);
        (trail.propagated, trail.told) = (trail.propagated.min(start), trail.told.min(start));
        Ok(())
    }

    /// Starts a call. One literal of the `constraint` is assumed too, and nothing that is learnt depends on that.
    pub(crate) fn assume(&mut self, assumptions: &[Literal], constraint: Option<&[Literal]>) -> Fallible<()> {
        self.backtrack(self.assumptions.iter().zip(assumptions).take_while(|(old, new)| old == new).count())?;
        (self.schedule.restarts, self.schedule.conflicts_since_restart) = (0, 0);
        self.is_constrained = constraint.is_some();
        self.core.clear();
        self.assumptions.clear();
        self.constraint.clear();
        self.assumptions.append(assumptions)?;
        self.constraint.append(constraint.unwrap_or(&[]))
    }

    /// Searches until there is an answer or a pause is due. With `true`, all relevant variables have values, and the
    /// theory has no objection. The search can go on from there when more is added.
    pub(crate) fn search(&mut self, theory: &mut dyn Theory) -> Fallible<Option<bool>> {
        while !self.is_refuted {
            if self.budget.is_due() {
                return Ok(None);
            }
            self.clause.clear();
            let ticks = self.clauses.propagate(&mut self.trail, &mut self.clause)?;
            self.budget.burn(ticks + 2);
            self.schedule.work_since_sweep = self.schedule.work_since_sweep.saturating_add(ticks);
            let is_thorough = self.trail.level() >= self.assumptions.len();
            let consistency = match self.clause.is_empty() {
                true => theory.propagate(&mut self.trail, is_thorough, &mut self.clause)?,
                false => Consistency::Conflict,
            };
            if consistency == Consistency::Conflict {
                self.schedule.conflicts_since_restart += 1;
                self.schedule.conflicts_since_deletion += 1;
                self.learn()?;
                self.restart_if_due()?;
            } else if consistency == Consistency::Consistent
                && self.trail.propagated == self.trail.literals.len()
                && !self.tidy_if_due()?
                && let Some(answer) = self.decide(theory)?
            {
                return Ok(Some(answer));
            }
        }
        Ok(Some(false))
    }

    fn restart_if_due(&mut self) -> Fallible<()> {
        let schedule = &mut self.schedule;
        if schedule.conflicts_since_restart < RESTART_UNIT * luby(schedule.restarts + 1) {
            return Ok(());
        }
        (schedule.restarts, schedule.conflicts_since_restart) = (schedule.restarts + 1, 0);
        self.backtrack(self.assumptions.len())
    }

    /// Returns whether it went back to level 0 for that.
    fn tidy_if_due(&mut self) -> Fallible<bool> {
        let (schedule, trail) = (&mut self.schedule, &self.trail);
        let forgets = schedule.conflicts_since_deletion >= FIRST_DELETION + DELETION_STEP * schedule.deletions;
        let sweeps = trail.level() == 0
            && trail.literals.len() > schedule.facts_at_sweep
            && schedule.work_since_sweep / WORK_PER_SWEEP > self.clauses.size();
        if forgets {
            (schedule.deletions, schedule.conflicts_since_deletion) = (schedule.deletions + 1, 0);
        } else if !sweeps {
            return Ok(false);
        }
        self.backtrack(0)?;
        (self.schedule.facts_at_sweep, self.schedule.work_since_sweep) = (self.trail.literals.len(), 0);
        self.clauses.compact(&self.trail, forgets).map(|()| true)
    }

    /// Opens a level, unless there is an answer.
    fn decide(&mut self, theory: &dyn Theory) -> Fallible<Option<bool>> {
        let (trail, level) = (&self.trail, self.trail.level());
        let decision = if let Some(&assumption) = self.assumptions.get(level) {
            if trail.is_false(assumption) {
                self.core.push(assumption)?;
                self.clause.push(assumption)?;
                return self.blame_assumptions().map(|()| Some(false));
            }
            assumption
        } else if self.is_constrained && level == self.assumptions.len() {
            let merit = |&literal: &Literal| (trail.is_true(literal), theory.preference(trail, literal) != Some(false));
            match self.constraint.iter().copied().filter(|&literal| !trail.is_false(literal)).max_by_key(merit) {
                Some(best) => best,
                None => {
                    self.clause.append(&self.constraint)?;
                    return self.blame_assumptions().map(|()| Some(false));
                }
            }
        } else {
            loop {
                let is_total = trail.literals.len() == trail.origins.len();
                let Some(saved) = (if is_total { None } else { self.order.pop() }) else { return Ok(Some(true)) };
                self.budget.burn(2);
                if trail.value(saved).is_none() && trail.needs_value(saved) {
                    break saved.negated_if(theory.preference(trail, saved) == Some(false));
                }
            }
        };
        self.trail.open_level()?;
        if !self.trail.is_true(decision) {
            self.trail.assign(decision, Reason::Decision)?;
        }
        Ok(None)
    }
}
