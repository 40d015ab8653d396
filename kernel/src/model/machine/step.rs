//! Taking a choice: the one definition of a step, and the fusing of an atomic run into one edge.
//!
//! A run stays in one edge while its process has exactly one choice. Where it branches, fails an assertion or has gone
//! on for long, the edge ends in a transient state, so the store finds repeats and every edge is bounded work.

use super::choices::{Choice, Move};
use super::event::{CAN_OBSERVE, Error, Event};
use super::execute::{Exit, Process};
use super::runner::{Runner, value, word};
use crate::model::bytecode::Op;
use crate::model::program::{HOLDER, Kind, Location, NONE, PROCESS_COUNT, Transition, WORK_PER_FUEL};
use crate::model::reduction::{CAN_REDUCE, Direction};
use crate::system::Edge;

/// The steps and laps after which an atomic run is cut.
pub(super) const MAX_RUN: u32 = 4096;
/// The bytes of a suspended sequence's tail before its milestone: the number of suspensions, and `timeout`.
pub(super) const TAIL_HEADER: usize = 5;

/// Who moves next.
enum Control<'a> {
    /// This process has given up control.
    Anyone(Process),
    Holder(Process, &'a Location),
    Suspended(u8),
}

/// The step cannot be completed: see [`Runner::blame`].
pub(super) struct Faulted;

impl<'a> Runner<'a, '_> {
    /// Leaves the initial state in the working copy.
    pub fn initialise(&mut self) -> Result<(), Faulted> {
        let header = self.program.header;
        self.len = header.globals_len as usize;
        self.state[..self.len].fill(0);
        self.timeout = Some(false);
        self.name_channels(0, 0..header.global_channels as usize, 0);
        if let Some(monitor) = header.monitor() {
            self.set_location(monitor.offset as usize, monitor.entry);
        }
        if self.run(header.setup, Process::NOBODY) == Exit::Faulted {
            return Err(Faulted);
        }
        self.release();
        Ok(())
    }

    /// Stores the numbers of new channels, which follow `before`, in the variables that declare them.
    fn name_channels(&mut self, base: usize, channels: core::ops::Range<usize>, before: usize) {
        for (index, channel) in self.program.channels[channels].iter().enumerate() {
            if channel.variable != NONE {
                self.state[base + channel.variable as usize] = (before + index + 1) as u8;
            }
        }
    }

    /// Starts a process whose arguments are on the stack from `top`.
    pub fn spawn(&mut self, template_id: u32, priority: u8, top: usize) -> Result<(), Error> {
        let template = &self.program.templates[template_id as usize];
        let entry = &self.program.locations[template.entry as usize];
        let (pid, base) = (self.process_count(), self.len);
        if self.is_probing {
            return Err(Error::Malformed);
        }
        if pid == self.frames.len() {
            return Err(Error::TooManyProcesses);
        }
        if self.channel_count + template.channels.range().len() > usize::from(u8::MAX) {
            return Err(Error::TooManyChannels);
        }
        if base + entry.frame_len as usize > self.machine.capacity {
            return Err(Error::StateTooLarge);
        }
        self.len += entry.frame_len as usize;
        self.state[base..self.len].fill(0);
        self.state[PROCESS_COUNT] += 1;
        self.frames[pid] = word(base as i32);
        self.note_arrival(pid as u8, entry);
        self.set_location(base, template.entry);
        let pid = pid as u8;
        if self.program.header.prioritised {
            self.state[self.priority_offset(pid)] = priority;
        }
        for (index, cell) in self.program.cells[template.parameters.range()].iter().enumerate() {
            self.store(cell.width, base + cell.offset as usize, value(self.stack[top + index]), cell.mask);
        }
        self.name_channels(base, template.channels.range(), self.channel_count);
        self.register_channels(base, template_id);
        if self.observer.is_some() {
            self.notify(Event::Started { pid });
        }
        self.nested(top, |runner| runner.passes(template.setup, Process { pid, base }))?.map(drop)
    }

    /// Comes before each edge. `is_full` is for [`Self::start_merging`], and `tail` is that of the state it leaves.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn ready(&mut self, is_full: bool, tail: &'a [u8]) {
        // A choice that was enabled without asking for `timeout` shows that it is false.
        self.timeout.get_or_insert(false);
        (self.laps, self.milestone) = (0, tail.get(TAIL_HEADER..).unwrap_or_default());
        self.start_merging(is_full);
    }

    /// Takes a choice and whatever is fused to it, adding them to the edge. `begun` is how its effect ended, if the
    /// caller has run that.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn traverse(
        &mut self,
        mut choice: Choice,
        mut begun: Option<Exit>,
        tail: &[u8],
        edge: &mut Edge,
    ) -> Result<(), Faulted> {
        edge.cost = 0;
        let mut is_resuming = !tail.is_empty();
        let holder = loop {
            edge.cost += u32::from(!is_resuming);
            if let Some(partner) = choice.partner() {
                edge.cost += 1;
                edge.takes[1] = Some(partner.pid.into());
            }
            let control = self.perform(choice, begun.take());
            edge.effort += 2 * core::mem::take(&mut self.laps) + 1;
            let (process, location) = match control? {
                Control::Holder(process, location) => (process, Some(location)),
                Control::Anyone(process) => (process, None),
                Control::Suspended(pid) => return self.suspend(pid, if is_resuming { tail } else { &[] }),
            };
            (self.timeout, self.milestone, is_resuming) = (Some(false), &[], false);
            if let Some(location) = location {
                edge.effort += location.work / WORK_PER_FUEL;
                if let Some(next) = self.continuation(process, location) {
                    // An edge has room for the fairness conditions of two processes.
                    let must_cut = !self.machine.fuses
                        || self.failed.is_some()
                        || edge.effort >= MAX_RUN
                        || (next.partner().is_some() && edge.takes[1].is_some())
                        || (location.accepting && self.machine.shows_atomic_runs);
                    if must_cut
                        || (!next.is_last_of(location)
                            && self.next_choice_from(process, location, Some(next)).is_some())
                    {
                        break Some(process.pid);
                    }
                    choice = next;
                    continue;
                }
            }
            if !CAN_REDUCE || !self.machine.reduction.reorders {
                break None;
            }
            let Some(merged) = self.merged_step(process.pid, edge) else { break None };
            choice = merged;
        };
        edge.effort -= 1;
        match holder {
            Some(pid) => self.hold(pid),
            None => self.release(),
        }
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn continuation(&mut self, process: Process, location: &Location) -> Option<Choice> {
        if self.program.header.prioritised && self.priority(process.pid) < self.priority_floor() {
            return None;
        }
        self.next_choice_from(process, location, None)
    }

    fn hold(&mut self, pid: u8) {
        self.state[HOLDER] = pid + 1;
        if self.location_at(self.base(pid)).may_diverge {
            self.note_divergence();
        }
    }

    fn note_divergence(&mut self) {
        self.coverage[self.program.header.statements as usize] = 1;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn release(&mut self) {
        self.state[HOLDER] = 0;
        let dead = self.program.header.dead.range();
        if !dead.is_empty() {
            self.state[dead].fill(0);
        }
    }

    /// Appends the tail by which Brent's method finds an endless sequence: the state at the last suspension whose
    /// number was a power of two.
    #[cold]
    fn suspend(&mut self, pid: u8, tail: &[u8]) -> Result<(), Faulted> {
        self.state[HOLDER] = pid + 1;
        // An endless atomic run round a long sequence may be cut nowhere else.
        if self.program.header.can_diverge {
            self.note_divergence();
        }
        let count = tail.first_chunk().map_or(0, |count| u32::from_le_bytes(*count)).wrapping_add(1);
        let (state, rest) = self.state.split_at_mut(self.len);
        let keeps_milestone = !count.is_power_of_two() && tail.len() == TAIL_HEADER + state.len();
        rest[..4].copy_from_slice(&count.to_le_bytes());
        rest[4] = u8::from(self.timeout == Some(true));
        rest[TAIL_HEADER..][..state.len()].copy_from_slice(if keeps_milestone { &tail[TAIL_HEADER..] } else { state });
        self.len = 2 * self.len + TAIL_HEADER;
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn perform(&mut self, choice: Choice, begun: Option<Exit>) -> Result<Control<'a>, Faulted> {
        let mover = choice.mover();
        let transition = &self.program.transitions[mover.transition as usize];
        self.coverage[transition.statement as usize] = 1;
        if choice.is_faulty() {
            return Err(Faulted);
        }
        let process = self.named(mover.pid);
        if transition.kind == Kind::Exit {
            let template = &self.program.templates[self.location_at(process.base).template as usize];
            self.channel_count -= template.channels.range().len();
            self.state[PROCESS_COUNT] -= 1;
            self.len = process.base;
            self.note_last(mover.pid);
            return Ok(Control::Anyone(process));
        }
        let exit = match begun {
            Some(exit) => exit,
            None => self.run_effect(transition, process),
        };
        match (exit, choice.partner()) {
            (Exit::Offered(rest), Some(partner)) => self.shake_hands(process, rest, partner),
            (exit, _) => self.arrive(process, exit),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn run_effect(&mut self, transition: &Transition, process: Process) -> Exit {
        // Most conditions have no effect, and entering the instruction loop costs more than they do.
        let first = &self.program.code[transition.effect as usize];
        if first.op == Op::Finish { Exit::of_finish(first) } else { self.run(transition.effect, process) }
    }

    #[cfg_attr(built_small, optimize(speed))]
    fn shake_hands(&mut self, sender: Process, rest: u32, partner: Move) -> Result<Control<'a>, Faulted> {
        let transition = &self.program.transitions[partner.transition as usize];
        self.coverage[transition.statement as usize] = 1;
        let channel = self.offer;
        if CAN_OBSERVE
            && self.observer.is_some()
            && let Ok(queue) = self.channel(channel.into())
            && let Some(observer) = &mut self.observer
        {
            observer(Event::Handed { channel, values: &self.message[..queue.shape.fields.range().len()] });
        }
        if let Err(error) = self.watch(Direction::Send, channel, 0, rest as usize) {
            self.fault(error, self.program.statement_at(rest as usize - 1));
            return Err(Faulted);
        }
        // The receiver goes first, so that it sees the state in which its guard passed.
        let receiver = self.named(partner.pid);
        self.timeout = Some(false);
        let received = self.run(transition.effect, receiver);
        let control = self.arrive(receiver, received)?;
        let last = self.state.get(self.program.header.last as usize).copied();
        let sent = self.run(rest, sender);
        self.arrive(sender, sent)?;
        // A receiver that is suspended has not yet moved.
        self.note_last(last.unwrap_or(0));
        Ok(control)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn arrive(&mut self, process: Process, exit: Exit) -> Result<Control<'a>, Faulted> {
        let (Exit::Released(at) | Exit::Held(at) | Exit::Suspended(at)) = exit else { return Err(Faulted) };
        let location = &self.program.locations[at as usize];
        self.set_location(process.base, at);
        self.reset_dead_variables(process.base, at);
        self.note_arrival(process.pid, location);
        if let Exit::Suspended(_) = exit {
            return Ok(Control::Suspended(process.pid));
        }
        self.note_last(process.pid);
        Ok(if let Exit::Held(_) = exit { Control::Holder(process, location) } else { Control::Anyone(process) })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn note_last(&mut self, pid: u8) {
        if self.program.header.last != NONE {
            self.state[self.program.header.last as usize] = pid;
        }
    }
}
