//! A short cut to the same edges as [`listing`](super::listing) gives, for the states that searches mostly meet.
//!
//! Most edges are one step of one process, after which anyone may move. Those are visited here, with none of the
//! bookkeeping for pauses, priorities, partners and atomic runs. Any other is handed over as soon as it shows itself.

use core::ops::ControlFlow;

use super::Machine;
use super::choices::{Choice, Move};
use super::execute::{Exit, Process};
use super::listing::{Origin, deliver, edge_of, ending};
use super::runner::Runner;
use crate::memory::bytes;
use crate::model::program::{HOLDER, Kind, Location, NONE, WORK_PER_FUEL};
use crate::system::{Cursor, Edge, Enumeration, Visitor};
#[cfg(feature = "alloc")]
use crate::system::{Successors, Target, TargetList, successors_from_edges};

/// Firmware has no flash to spare for it.
pub(super) const IS_BUILT: bool = cfg!(feature = "alloc");

/// Where the edges go.
trait Outlet {
    /// Takes an edge with no fault, whose target is the runner's state and is not transient.
    fn take(&mut self, edge: &Edge, runner: &mut Runner) -> ControlFlow<()>;

    /// Lets the long way deliver edges.
    fn lend(&mut self, list: impl FnOnce(&mut Cursor, &mut Visitor) -> ControlFlow<()>) -> ControlFlow<()>;
}

impl Outlet for (&mut Cursor, &mut Visitor<'_>) {
    #[inline(always)]
    fn take(&mut self, edge: &Edge, runner: &mut Runner) -> ControlFlow<()> {
        deliver(edge, Some(&runner.state[..runner.len]), self.0, self.1)
    }

    #[inline(always)]
    fn lend(&mut self, list: impl FnOnce(&mut Cursor, &mut Visitor) -> ControlFlow<()>) -> ControlFlow<()> {
        list(self.0, self.1)
    }
}

/// For a runner that [leaves its targets](Runner::leaves_targets) in the bytes of the list.
#[cfg(feature = "alloc")]
impl Outlet for TargetList {
    #[inline(always)]
    fn take(&mut self, edge: &Edge, runner: &mut Runner) -> ControlFlow<()> {
        self.note(edge, Some(Target { len: runner.len as u32, is_transient: false }))?;
        runner.leave_target();
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn lend(&mut self, list: impl FnOnce(&mut Cursor, &mut Visitor) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut cursor = Cursor::default();
        list(&mut cursor, &mut |edge, target| {
            self.note(edge, target.map(|target| Target { len: target.len() as u32, is_transient: target[HOLDER] != 0 }))
        })?;
        // The cursor remembers an edge that was cut.
        if cursor.position == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn is_direct(&self, state: &[u8]) -> bool {
        let header = self.program.header;
        IS_BUILT && state[HOLDER] == 0 && !(header.constrained || header.prioritised || header.last != NONE)
    }

    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub(super) fn direct_edges(
        &self,
        state: &[u8],
        cursor: &mut Cursor,
        scratch: &mut [u8],
        visit: &mut Visitor,
    ) -> Enumeration {
        let flow = self.list_directly(&mut Runner::new(self, scratch), state, &mut (&mut *cursor, visit));
        ending(flow, cursor)
    }

    /// Builds each target in its place, which saves copying it there.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn direct_successors(&self, state: &[u8], scratch: &mut [u8], successors: &mut Successors) -> bool {
        #[inline(never)]
        fn from_edges(machine: &Machine, state: &[u8], scratch: &mut [u8], successors: &mut Successors) -> bool {
            successors_from_edges(machine, state, scratch, successors)
        }
        if !self.is_direct(state) || self.shows_atomic_runs {
            return from_edges(self, state, scratch, successors);
        }
        let runner = &mut Runner::new(self, scratch);
        (runner.state, runner.leaves_targets) = (&mut *successors.bytes, true);
        self.list_directly(runner, state, &mut successors.list).is_continue()
    }

    #[inline(always)]
    fn list_directly<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        state: &'r [u8],
        outlet: &mut impl Outlet,
    ) -> ControlFlow<()> {
        runner.load(state);
        let mut pids = 0..runner.process_count() as u8;
        let is_full = runner.reduce(&mut pids);
        let origin = Origin::of(runner, state, is_full);
        runner.start_merging(is_full);
        let is_bare = self.reduction.places.is_empty() && self.program.header.dead.range().is_empty();
        for pid in pids.rev() {
            let process = runner.named(pid);
            let location = &self.program.locations[self.program.location_at(state, process.base) as usize];
            if !location.is_passive {
                self.direct_edges_of(runner, (&origin, is_bare), (process, location), outlet)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// `is_bare` when nothing is merged into a step or cleared after it.
    #[inline(always)]
    fn direct_edges_of<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        (origin, is_bare): (&Origin<'r>, bool),
        (process, location): (Process, &Location),
        outlet: &mut impl Outlet,
    ) -> ControlFlow<()> {
        let (state, mut taken) = (origin.state, None);
        let options = &self.program.transitions[location.transitions.range()];
        for (transition, index) in options.iter().zip(location.transitions.start..) {
            if !transition.passes_quick_test(state, process.base) {
                continue;
            }
            let mover = Move { pid: process.pid, transition: index };
            // Tests that mostly go one way beat a jump table.
            let is_alone = if transition.kind as u8 > Kind::Guarded as u8 {
                match transition.kind {
                    Kind::Else if taken.is_none() => true,
                    Kind::Offer if !runner.may_be_heard(transition) => continue,
                    Kind::Offer if transition.channel != 0 && transition.escape == 0 => {
                        outlet.lend(|cursor, visit| {
                            self.offer(runner, origin, (process, mover), &mut taken, cursor, visit)
                        })?;
                        continue;
                    }
                    Kind::Offer => false,
                    Kind::Exit if runner.is_youngest(process) => false,
                    _ => continue,
                }
            } else if (transition.kind == Kind::Quick) | transition.tests_itself {
                true
            } else {
                match runner.run(transition.guard, process) {
                    Exit::Blocked => continue,
                    exit => exit == Exit::Passed,
                }
            };
            if !is_alone || transition.escape != 0 {
                return outlet
                    .lend(|cursor, visit| self.hand_over(runner, origin, (process, location), taken, cursor, visit));
            }

            let timeout = runner.timeout;
            runner.timeout.get_or_insert(false);
            let (choice, exit) = (Choice::new(mover, None), runner.run_effect(transition, process));
            if exit == Exit::Blocked && transition.tests_itself {
                runner.timeout = timeout;
                continue;
            }
            taken = Some(choice);
            match exit {
                Exit::Released(at)
                    if runner.failed.is_none() && runner.len == state.len() && (is_bare || runner.rests_at(at)) =>
                {
                    runner.coverage[transition.statement as usize] = 1;
                    runner.set_location(process.base, at);
                    if !is_bare {
                        runner.reset_dead_variables(process.base, at);
                        runner.release();
                    }
                    let effort =
                        2 * core::mem::take(&mut runner.laps) + core::mem::take(&mut runner.work) / WORK_PER_FUEL;
                    outlet.take(&Edge { effort, ..edge_of(choice, transition.statement) }, runner)?;
                    bytes::copy(&mut runner.state[..state.len()], state);
                }
                exit => {
                    outlet.lend(|cursor, visit| self.take(runner, origin, (choice, Some(exit)), cursor, visit))?;
                    runner.start_merging(origin.is_full);
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// The edges of a send whose values cannot fault. Finding a receiver leaves its message on offer for the edge.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn offer<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        origin: &Origin<'r>,
        (sender, mover): (Process, Move),
        taken: &mut Option<Choice>,
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        let mut after = None;
        while let Some((choice, offered)) = runner.open_handshake(sender, mover, after) {
            *taken = Some(choice);
            runner.timeout.get_or_insert(false);
            self.take(runner, origin, (choice, Some(offered)), cursor, visit)?;
            runner.start_merging(origin.is_full);
            after = choice.partner().filter(|&partner| runner.may_have_rival(partner));
            if after.is_none() {
                break;
            }
        }
        runner.offer = 0;
        ControlFlow::Continue(())
    }

    /// Apart, so that the loop above keeps its registers.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn hand_over<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        origin: &Origin<'r>,
        place: (Process, &Location),
        after: Option<Choice>,
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        self.edges_of(runner, origin, place, after, cursor, visit)?;
        runner.start_merging(origin.is_full);
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests;
