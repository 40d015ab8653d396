//! Partial-order reduction and statement merging, as one rule: a process whose enabled options are all safe moves
//! alone. Where it has just one, the step joins the edge that came before, and its state is never stored.
//!
//! All is a function of the state, so the reduced graph is the same for every engine and thread.

use core::ops::Range;

use super::choices::Choice;
use super::event::Event;
use super::runner::Runner;
use super::step::MAX_RUN;
use crate::model::program::{NONE, WORK_PER_FUEL};
use crate::model::reduction::Safety;
use crate::system::Edge;

/// The sticky steps that an edge may pass if it leaves a state in which every process had its turn.
const STICKY_STEPS: u32 = 16;

impl Runner<'_, '_> {
    /// Narrows the processes that may move in the loaded state to one that may move alone. True if all still may.
    #[inline(always)]
    pub fn reduce(&mut self, pids: &mut Range<u8>) -> bool {
        if !self.machine.reduction.uses.is_empty() {
            self.take_census();
        }
        if !self.machine.reduction.reorders || self.holder().is_some() {
            return false;
        }
        let found = pids.clone().rev().find(|&pid| self.safe_choice(pid, false, 0).is_some());
        self.timeout = found.map(|_| false);
        found.inspect(|&pid| *pids = pid..pid + 1).is_none()
    }

    /// Readies the merging for an edge. `is_full` when all processes may move in the state that it leaves.
    #[inline(always)]
    pub fn start_merging(&mut self, is_full: bool) {
        self.sticky_steps = if is_full { STICKY_STEPS } else { 0 };
        // An edge has room for the fairness conditions of two processes, and no more.
        self.merges_bystanders = (!is_full || self.census.has_exclusive_end) && !self.machine.is_fair;
    }

    /// The safe step with which an edge goes on, after `last` has given up control.
    #[inline(always)]
    pub fn merged_step(&mut self, last: u8, edge: &mut Edge) -> Option<Choice> {
        if self.failed.is_some() || edge.effort >= MAX_RUN {
            return None;
        }
        let (count, movers) = (self.process_count() as u8, [edge.actor, edge.takes[1].unwrap_or(edge.actor)]);
        let is_mover = |pid: u8| movers.contains(&pid.into());
        let mut attempt = |pid: u8| {
            let credit = if is_mover(pid) { self.sticky_steps } else { 0 };
            if pid < count { self.safe_choice(pid, true, credit) } else { None }
        };
        let mut found = attempt(last);
        for mover in movers.map(|mover| mover as u8) {
            if found.is_none() && mover != last {
                found = attempt(mover);
            }
        }
        if found.is_none() && self.merges_bystanders {
            let mut bystanders = (0..count).rev().filter(|&pid| pid != last && !is_mover(pid));
            found = bystanders.find_map(|pid| self.safe_choice(pid, true, 0));
        }
        let choice = found?;
        edge.effort += self.location_at(self.base(choice.mover().pid)).work / WORK_PER_FUEL;
        if self.observer.is_some() {
            self.notify(Event::Merged { after: edge.cost, choice });
        }
        Some(choice)
    }

    /// The first choice of a process, if it has any and all are safe. With `credit`, a sticky one will do.
    #[inline(always)]
    fn safe_choice(&mut self, pid: u8, must_be_only: bool, credit: u32) -> Option<Choice> {
        if self.place(self.base(pid)).has_safe_option { self.examine(pid, must_be_only, credit) } else { None }
    }

    #[inline(never)]
    fn examine(&mut self, pid: u8, must_be_only: bool, credit: u32) -> Option<Choice> {
        let (reduction, process) = (&self.machine.reduction, self.named(pid));
        let place = self.place(process.base);
        let (least, mut safety) = (if credit > 0 { Safety::Sticky } else { Safety::Safe }, Safety::Safe);
        for condition in &reduction.conditions[place.conditions.range()] {
            let is_waived = condition.transition != NONE
                && !self.passes_quick_test(&self.program.transitions[condition.transition as usize], process);
            if !is_waived {
                safety = safety.min(self.meets(condition, process));
                if safety < least {
                    return None;
                }
            }
        }
        self.timeout = Some(false);
        let (mut first, mut after) = (None, None);
        while let Some(choice) = self.next_choice(pid, after) {
            safety = safety.min(reduction.safeties[choice.mover().transition as usize]);
            if safety < least || (must_be_only && first.is_some()) {
                return None;
            }
            (first, after) = (first.or(Some(choice)), Some(choice));
            if place.is_deterministic {
                break;
            }
        }
        self.sticky_steps -= u32::from(first.is_some() && safety == Safety::Sticky);
        first
    }

    /// Zeroes what is dead at the location that a process has come to.
    #[inline(always)]
    pub fn reset_dead_variables(&mut self, base: usize, location: u32) {
        let reduction = &self.machine.reduction;
        let Some(place) = reduction.places.get(location as usize).filter(|it| it.clears.start != it.clears.end) else {
            return;
        };
        for clear in &reduction.clears[place.clears.range()] {
            let start = clear.offset as usize + (base & clear.local as usize);
            match clear.len {
                1 => self.state[start] = 0,
                len => self.state[start..start + len as usize].fill(0),
            }
        }
    }
}
