//! Listing the edges of a state, from wherever a cursor has paused.

use core::ops::{ControlFlow, Range};

use super::choices::Choice;
use super::event::{Error, Event, Observer};
use super::execute::{Exit, Process};
use super::runner::{Blame, Runner};
use super::step::{Faulted, TAIL_HEADER};
use super::{Machine, direct};
use crate::memory::bytes;
use crate::model::program::{Location, WORK_PER_FUEL};
use crate::system::{Cursor, Cut, Edge, Enumeration, Fault, Violation, Visitor};

/// Bits of a cursor's position above the choice at which it paused.
const PAUSED: u64 = 1 << 63;
const LARGE_STATE: u64 = 1 << 62;
const LONG_STEP: u64 = 1 << 61;
const TRUNCATED: u64 = LARGE_STATE | LONG_STEP;

/// The state whose edges are listed, and what the runner is put back to after each.
pub(super) struct Origin<'s> {
    pub state: &'s [u8],
    tail: &'s [u8],
    channel_count: usize,
    listening: u64,
    crowded: u64,
    /// Whether a reduction has let all processes move.
    pub is_full: bool,
}

impl<'s> Origin<'s> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of(runner: &Runner, state: &'s [u8], is_full: bool) -> Self {
        let (Runner { channel_count, listening, crowded, .. }, (state, tail)) = (runner, state.split_at(runner.len));
        Self { state, tail, channel_count: *channel_count, listening: *listening, crowded: *crowded, is_full }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn edge_of(choice: Choice, statement: u32) -> Edge {
    let actor = choice.mover().pid.into();
    Edge { actor, takes: [Some(actor), None], ..Edge::new(choice.bits(), statement) }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn deliver(edge: &Edge, target: Option<&[u8]>, cursor: &mut Cursor, visit: &mut Visitor) -> ControlFlow<()> {
    let flow = visit(edge, target);
    if flow.is_break() {
        cursor.position = cursor.position & TRUNCATED | PAUSED | edge.choice;
    }
    flow
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn ending(flow: ControlFlow<()>, cursor: &Cursor) -> Enumeration {
    match flow {
        ControlFlow::Break(()) => Enumeration::Paused,
        _ if cursor.position & LARGE_STATE != 0 => Enumeration::Truncated(Cut::StateSize),
        _ if cursor.position & LONG_STEP != 0 => Enumeration::Truncated(Cut::LongStep),
        _ => Enumeration::Complete,
    }
}

impl Machine<'_> {
    /// [`TransitionSystem::edges`](crate::system::TransitionSystem::edges), telling the observer what happens on each before it is visited.
    #[cfg_attr(built_small, optimize(speed))]
    pub fn observed_edges(
        &self,
        state: Option<&[u8]>,
        cursor: &mut Cursor,
        scratch: &mut [u8],
        observer: Option<&mut Observer>,
        visit: &mut Visitor,
    ) -> Enumeration {
        let mut runner = Runner::new(self, scratch);
        runner.observer = observer;
        let flow = match state {
            Some(state) => self.all_edges(&mut runner, state, cursor, visit),
            None if cursor.position & PAUSED != 0 => ControlFlow::Continue(()),
            None => {
                let done = runner.initialise();
                self.emit(&mut runner, Edge { cost: 0, ..Edge::new(0, u32::MAX) }, done, cursor, visit)
            }
        };
        ending(flow, cursor)
    }

    /// Loads a state, and returns the processes that may move, as the least priority and a range.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn schedule(&self, runner: &mut Runner, state: &[u8]) -> (u8, Range<u8>) {
        runner.load(state);
        if let Some(pid) = runner.holder() {
            runner.timeout = Some(state.get(runner.len + TAIL_HEADER - 1) == Some(&1));
            return (0, pid..pid + 1);
        }
        let floor = if self.program.header.prioritised { runner.priority_floor() } else { 0 };
        (floor, 0..runner.process_count() as u8)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn all_edges<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        state: &'r [u8],
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        let (floor, mut pids) = self.schedule(runner, state);
        let is_full = runner.reduce(&mut pids);
        let origin = Origin::of(runner, state, is_full);
        let is_selective = cursor.is_selective() && runner.holder().is_none();
        let mut after = (cursor.position & PAUSED != 0).then_some(Choice(cursor.position & !(PAUSED | TRUNCATED)));
        if let Some(after) = after {
            pids.end = after.mover().pid + 1;
            runner.work = 0;
        }
        if let Some(wanted) = cursor.wanted.map(|wanted| Choice(wanted).mover().pid) {
            pids = pids.start.max(wanted)..pids.end.min(wanted.saturating_add(1));
        }
        for pid in pids.rev() {
            let after = after.take();
            let process = runner.named(pid);
            let location = runner.location_at(process.base);
            if location.is_passive
                || (floor > 0 && runner.priority(pid) < floor)
                || (is_selective && cursor.idle.contains(pid))
            {
                continue;
            }
            self.edges_of(runner, &origin, (process, location), after, cursor, visit)?;
        }
        ControlFlow::Continue(())
    }

    /// The edges of one process that follow `after`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn edges_of<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        origin: &Origin<'r>,
        (process, location): (Process, &Location),
        mut after: Option<Choice>,
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        while let Some(choice) = runner.next_choice_from(process, location, after) {
            after = Some(choice);
            if cursor.wanted.is_some_and(|wanted| wanted != choice.bits()) {
                continue;
            }
            runner.ready(origin.is_full, origin.tail);
            self.take(runner, origin, (choice, None), cursor, visit)?;
            if choice.is_last_of(location) {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits the edge of a choice, for which the runner is [ready](Runner::ready). Its effect may have run already.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    #[cfg_attr(built_small, optimize(speed))]
    pub(super) fn take<'r>(
        &self,
        runner: &mut Runner<'r, '_>,
        origin: &Origin<'r>,
        (choice, exit): (Choice, Option<Exit>),
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        let mut edge = edge_of(choice, self.program.transitions[choice.mover().transition as usize].statement);
        let timeout = runner.timeout;
        let done = runner.traverse(choice, exit, origin.tail, &mut edge);
        // The first edge pays for trying every option, enabled or not.
        edge.effort += core::mem::take(&mut runner.work) / WORK_PER_FUEL;
        self.emit(runner, edge, done, cursor, visit)?;
        let len = origin.state.len();
        if direct::IS_BUILT && runner.leaves_targets && cursor.position == 0 {
            runner.leave_target();
        }
        bytes::copy(&mut runner.state[..len], origin.state);
        (runner.len, runner.channel_count, runner.timeout, runner.offer) = (len, origin.channel_count, timeout, 0);
        (runner.listening, runner.crowded) = (origin.listening, origin.crowded);
        ControlFlow::Continue(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn emit(
        &self,
        runner: &mut Runner,
        mut edge: Edge,
        done: Result<(), Faulted>,
        cursor: &mut Cursor,
        visit: &mut Visitor,
    ) -> ControlFlow<()> {
        edge.fault = runner.failed.take().map(|statement| Fault::new(Violation::Assertion, statement));
        if done.is_err() {
            let Blame { error, statement } = runner.blame;
            runner.notify(Event::Faulted(error, statement));
            if error.cuts_search() && edge.fault.is_none() {
                cursor.position |= if error == Error::StateTooLarge { LARGE_STATE } else { LONG_STEP };
                return ControlFlow::Continue(());
            }
            if matches!(error, Error::FalseHint(_)) {
                edge.fault = Some(Fault::new(Violation::Runtime, Fault::OF_SEARCH));
            }
            let is_reported = !self.ignored.errors_at.contains(&statement);
            edge.fault = edge.fault.or(is_reported.then(|| Fault::new(Violation::Runtime, statement)));
        }
        deliver(&edge, done.is_ok().then(|| &runner.state[..runner.len]), cursor, visit)
    }
}
