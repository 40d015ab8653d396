//! Partial-order reduction and statement merging, as one rule: a process whose enabled options are all safe moves
//! alone. Where it has just one, the step joins the edge that came before, and its state is never stored.
//!
//! All is a function of the state, so the reduced graph is the same for every engine and thread.

use core::ops::Range;

use super::choices::Choice;
use super::event::Event;
use super::execute::Process;
use super::runner::Runner;
use super::step::MAX_RUN;
use crate::model::program::{NONE, WORK_PER_FUEL};
use crate::model::reduction::{CAN_REDUCE, Safety, bit};
use crate::system::Edge;

/// The sticky steps that an edge may pass if it leaves a state in which every process had its turn.
const STICKY_STEPS: u32 = 16;

impl Runner<'_, '_> {
    /// Narrows the processes that may move in the loaded state to one that may move alone. True if all still may.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn reduce(&mut self, pids: &mut Range<u8>) -> bool {
        if CAN_REDUCE && !self.machine.reduction.uses.is_empty() {
            self.take_census();
        }
        if !CAN_REDUCE || !self.machine.reduction.reorders || self.holder().is_some() {
            return false;
        }
        for pid in pids.clone().rev() {
            if self.safe_choice(pid, false, 0).is_some() {
                *pids = pid..pid + 1;
                return false;
            }
        }
        self.timeout = None;
        true
    }

    /// Readies the merging for an edge. `is_full` when all processes may move in the state that it leaves.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn start_merging(&mut self, is_full: bool) {
        self.sticky_steps = if is_full { STICKY_STEPS } else { 0 };
        // In a full state no process had a safe step, and none gets one unless it moves or its channels change.
        (self.restless, self.touched) = (if is_full { 0 } else { u64::MAX }, 0);
    }

    /// Whether it is plain that [`Self::merged_step`] has none, once the only process to move has come to `location`.
    #[inline(always)]
    pub fn rests_at(&self, location: u32) -> bool {
        let reduction = &self.machine.reduction;
        !reduction.reorders
            || (self.restless | self.touched == 0
                && self.process_count() <= u64::BITS as usize
                && !reduction.places[location as usize].has_safe_option)
    }

    /// The safe step with which an edge goes on, after `last` has given up control.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn merged_step(&mut self, last: u8, edge: &mut Edge) -> Option<Choice> {
        let count = self.process_count();
        if !CAN_REDUCE || self.failed.is_some() || edge.effort >= MAX_RUN {
            return None;
        }
        let mut pid = usize::from(last);
        let choice = loop {
            if pid < count
                && let Some(choice) = self.safe_choice(pid as u8, true, self.sticky_steps)
            {
                break choice;
            }
            // An edge has no room for the fairness conditions of further processes.
            pid = self.next_restless(pid, count).filter(|_| !self.machine.is_fair)?;
        };
        edge.effort += self.location_at(self.base(pid as u8)).work / WORK_PER_FUEL;
        if self.observer.is_some() {
            self.notify(Event::Merged { after: edge.cost, choice: Choice(choice.bits()) });
        }
        Some(choice)
    }

    /// The process to look at once `settled` has no safe step. Those whose numbers are 64 apart share a bit, and one
    /// that is missed for that only costs a stored state.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn next_restless(&mut self, settled: usize, count: usize) -> Option<usize> {
        if settled + 64 < count {
            return Some(settled + 64);
        }
        if self.touched != 0 {
            self.restless |= self.census.users_of(core::mem::take(&mut self.touched));
        }
        self.restless &= !bit(settled as u8) & !u64::MAX.unbounded_shl(count as u32);
        (self.restless != 0).then(|| self.restless.trailing_zeros() as usize)
    }

    /// The first choice of a process, if it has any and all are safe. With `credit`, a sticky one will do.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn safe_choice(&mut self, pid: u8, must_be_only: bool, credit: u32) -> Option<Choice> {
        let process = self.named(pid);
        let at = self.program.location_at(self.state, process.base) as usize;
        if self.machine.reduction.places[at].has_safe_option {
            self.examine(process, at, must_be_only, credit)
        } else {
            None
        }
    }

    #[inline(never)]
    fn examine(&mut self, process: Process, at: usize, must_be_only: bool, credit: u32) -> Option<Choice> {
        let reduction = &self.machine.reduction;
        let (place, location) = (&reduction.places[at], &self.program.locations[at]);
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
        while let Some(choice) = self.next_choice_from(process, location, after) {
            safety = safety.min(reduction.safeties[choice.mover().transition as usize]);
            if safety < least || (must_be_only && first.is_some()) {
                return None;
            }
            (first, after) = (first.or(Some(choice)), Some(choice));
            if place.is_deterministic || choice.is_last_of(location) {
                break;
            }
        }
        self.sticky_steps -= u32::from(first.is_some() && safety == Safety::Sticky);
        first
    }

    /// Zeroes what is dead at the location that a process has come to.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn reset_dead_variables(&mut self, base: usize, location: u32) {
        let reduction = &self.machine.reduction;
        let Some(place) =
            reduction.places.get(location as usize).filter(|it| CAN_REDUCE && it.clears.start != it.clears.end)
        else {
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
