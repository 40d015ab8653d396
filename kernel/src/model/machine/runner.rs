//! The interpreter's working copy of a state, with the tables that say where its processes and channels are.

use super::event::{CAN_OBSERVE, Error, Event, Failure, Observer};
use super::exclusive::Census;
use super::{Machine, direct};
use crate::memory::bytes;
use crate::model::program::{HOLDER, Location, PROCESS_COUNT, Program};
use crate::model::reduction::bit;

/// An `i32` in scratch memory, which has no alignment.
pub(crate) type Word = [u8; 4];

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn value(word: Word) -> i32 {
    i32::from_ne_bytes(word)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn word(value: i32) -> Word {
    value.to_ne_bytes()
}

/// An error and the statement to blame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blame {
    pub error: Error,
    pub statement: u32,
}

pub(super) struct Runner<'a, 'o> {
    pub program: &'a Program<'a>,
    pub machine: &'a Machine<'a>,
    /// A byte for each statement, set once it has run, and then the flag of [`Machine::met_divergence`].
    pub coverage: &'a mut [u8],
    pub state: &'a mut [u8],
    pub len: usize,
    /// Whether each edge leaves its target where it is, and the next is built in the bytes after it.
    pub leaves_targets: bool,
    pub stack: &'a mut [Word],
    /// The first word of the stack that nested code may use, and how deeply code is nested.
    pub stack_base: usize,
    pub nesting: usize,
    /// The message that was last offered, sent or taken.
    pub message: &'a mut [Word],
    /// The base of each process's frame.
    pub frames: &'a mut [Word],
    /// For each local channel, its owner's base and its index in [`Program::channels`].
    pub local_channels: &'a mut [[Word; 2]],
    pub channel_count: usize,
    /// The union of [`Location::listens`] over the processes, the channels in several of them, and perhaps more.
    pub listening: u64,
    pub crowded: u64,
    /// The sum of [`Location::work`] over the processes of the state that was loaded.
    pub work: u32,
    /// `None` until someone asks.
    pub timeout: Option<bool>,
    /// The rendezvous channel on which `message` is offered, or 0.
    pub offer: u8,
    /// Whether a send is being run only to find its receivers, so that no process may start or move.
    pub is_probing: bool,
    /// The last fault of a guard or an effect.
    pub blame: Blame,
    /// The statement of the first assertion that failed on this edge.
    pub failed: Option<u32>,
    /// The laps of the running sequence, and the earlier state of it that a repeat would equal.
    pub laps: u32,
    pub milestone: &'a [u8],
    pub census: Census,
    /// How many sticky steps the edge may yet pass.
    pub sticky_steps: u32,
    /// A bit, modulo 64, for each process that may have a safe step, and for each channel that has changed since.
    pub restless: u64,
    pub touched: u64,
    pub observer: Option<&'a mut Observer<'o>>,
}

impl<'a> Runner<'a, '_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(machine: &'a Machine<'a>, scratch: &'a mut [u8]) -> Self {
        let header = machine.program.header;
        let (coverage, rest) = scratch.split_at_mut(header.statements as usize + 1);
        let (state, rest) = rest.split_at_mut(machine.buffer_len());
        let (message, rest) = rest.as_chunks_mut().0.split_at_mut(header.message_len as usize);
        let (frames, rest) = rest.split_at_mut(header.max_processes as usize);
        let (local_channels, stack) = rest.split_at_mut(machine.local_channel_words());
        Self {
            program: &machine.program,
            machine,
            coverage,
            state,
            len: 0,
            leaves_targets: false,
            stack,
            stack_base: 0,
            nesting: 0,
            message,
            frames,
            local_channels: local_channels.as_chunks_mut().0,
            channel_count: header.global_channels as usize,
            listening: 0,
            crowded: 0,
            work: 0,
            timeout: None,
            offer: 0,
            is_probing: false,
            blame: Blame { error: Error::BlockedSequence, statement: 0 },
            failed: None,
            laps: 0,
            milestone: &[],
            census: Census::default(),
            sticky_steps: 0,
            restless: 0,
            touched: 0,
            observer: None,
        }
    }

    /// Copies in a state, less any tail.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn load(&mut self, state: &[u8]) {
        let program = self.program;
        if !(direct::IS_BUILT && self.survey::<true>(state)) {
            self.survey::<false>(state);
        }
        bytes::copy(&mut self.state[..self.len], &state[..self.len]);
        if program.header.has_local_channels {
            for pid in 0..state[PROCESS_COUNT] {
                self.register_channels(self.base(pid), self.location_at(self.base(pid)).template);
            }
        }
    }

    /// Finds the frames, and sums up where their processes are.
    ///
    /// Each frame's place follows from the last one's location, a chain of loads that the processor must wait for. A
    /// `GUESS` takes the places that the scratch has from an earlier state, and returns whether they were right.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn survey<const GUESS: bool>(&mut self, state: &[u8]) -> bool {
        let (program, mut wrong) = (self.program, 0);
        let (mut end, mut listening, mut crowded, mut work) = (program.header.globals_len as usize, 0, 0, 0);
        for frame in &mut self.frames[..state[PROCESS_COUNT].into()] {
            if !GUESS {
                *frame = word(end as i32);
            }
            let base = if GUESS { value(*frame) as u32 as usize } else { end };
            let location = if GUESS {
                let Some(location) = program.location_if_any(state, base) else { return false };
                location
            } else {
                &program.locations[program.location_at(state, base) as usize]
            };
            wrong |= base ^ end;
            crowded |= listening & location.listens;
            listening |= location.listens;
            work += location.work;
            end = base + location.frame_len as usize;
        }
        (self.len, self.listening, self.crowded, self.work) = (end, listening, crowded, work);
        wrong == 0
    }

    #[inline(always)]
    pub fn leave_target(&mut self) {
        self.state = &mut core::mem::take(&mut self.state)[self.len..];
    }

    /// Notes that a process has come to the location.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn note_arrival(&mut self, pid: u8, location: &Location) {
        self.crowded |= self.listening & location.listens;
        self.listening |= location.listens;
        self.restless |= bit(pid);
    }

    /// Numbers the channels of a new youngest process. The caller has made sure that they fit.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn register_channels(&mut self, base: usize, template: u32) {
        for index in self.program.templates[template as usize].channels.range() {
            let slot = self.channel_count - self.program.header.global_channels as usize;
            self.local_channels[slot] = [word(base as i32), word(index as i32)];
            self.channel_count += 1;
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn process_count(&self) -> usize {
        self.state[PROCESS_COUNT].into()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn holder(&self) -> Option<u8> {
        self.state[HOLDER].checked_sub(1)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn base(&self, pid: u8) -> usize {
        value(self.frames[usize::from(pid)]) as usize
    }

    /// The process with this number, if it exists.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn process(&self, number: i32) -> Option<u8> {
        u8::try_from(number).ok().filter(|&pid| usize::from(pid) < self.process_count())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn location_at(&self, base: usize) -> &'a Location {
        &self.program.locations[self.program.location_at(self.state, base) as usize]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set_location(&mut self, base: usize, location: u32) {
        self.program.header.location_width.write(self.state, base, location as i32);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn priority_offset(&self, pid: u8) -> usize {
        self.base(pid) + self.program.header.location_width.len()
    }

    pub fn priority(&self, pid: u8) -> u8 {
        if self.program.header.prioritised { self.state[self.priority_offset(pid)] } else { 1 }
    }

    #[cold]
    pub fn notify(&mut self, event: Event) {
        if CAN_OBSERVE && let Some(observer) = &mut self.observer {
            observer(event);
        }
    }

    #[cold]
    pub fn fail(&mut self, failure: Failure, statement: u32) {
        if self.failed.is_none() && self.machine.checks_assertion(statement) {
            self.failed = Some(statement);
            self.notify(Event::Failed(failure, statement));
        }
    }
}
