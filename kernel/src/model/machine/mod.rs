//! The interpreter, as a [`TransitionSystem`]. Search, replay and simulation all step a model through it.
//!
//! Processes are tried youngest first and their options in source order, as in Spin.

mod ample;
mod channels;
mod choices;
mod claim;
mod direct;
mod distance;
mod event;
mod exclusive;
mod execute;
mod listing;
mod runner;
mod step;

pub(crate) use self::channels::Queue;
pub(crate) use self::choices::{Choice, Move};
pub(crate) use self::claim::{ClaimState, PackedStanding, Standing, WrittenClaim};
pub(crate) use self::event::{Error, Event, Failure, Observer};
use self::execute::Process;
use self::runner::Runner;
pub(crate) use self::runner::{Word, value};
use self::step::TAIL_HEADER;
use super::guide::Guide;
use super::program::{HOLDER, MAX_NESTING, PROCESS_COUNT, Program};
use super::reduction::Reduction;
use crate::system::{
    Aim, Conditions, Cursor, Edge, Enumeration, Fairness, TransitionSystem, Visitor, choices_from_edges,
};

/// Propositions that every model has, beside its own.
pub(crate) const SOME_PROCESS_ACCEPTS: u32 = u32::MAX;
pub(crate) const NO_PROGRESS: u32 = u32::MAX - 1;
pub(crate) const INSIDE_ATOMIC_RUN: u32 = u32::MAX - 2;

/// The violations to pass over, since they are not asked for or were already reported.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ignored<'a> {
    pub deadlocks: bool,
    pub assertions: bool,
    /// Statements whose assertions, and whose run-time errors, to pass over.
    pub failures_at: &'a [u32],
    pub errors_at: &'a [u32],
    /// Values of [`Machine::place`].
    pub deadlocks_at: &'a [u64],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine<'a> {
    pub program: Program<'a>,
    pub guide: Guide<'a>,
    pub reduction: Reduction<'a>,
    /// The longest state, before any tail. A step that needs more truncates the search.
    pub capacity: usize,
    pub ignored: Ignored<'a>,
    /// Whether an atomic run is one edge where it can be. Otherwise every step is an edge.
    pub fuses: bool,
    /// Whether each process is a weak fairness condition.
    pub is_fair: bool,
    /// Lets claims see the states at which atomic runs are cut, and cuts them at accept labels too.
    pub shows_atomic_runs: bool,
}

impl<'a> Machine<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let (capacity, ignored) = (program.header.max_len as usize, Ignored::default());
        Self {
            program,
            guide: Guide::default(),
            reduction: Reduction::default(),
            capacity,
            ignored,
            fuses: true,
            is_fair: false,
            shows_atomic_runs: false,
        }
    }

    /// Limits the states, so that the buffers for the longest leave most of a small budget to the search.
    pub fn within(self, budget: usize) -> Self {
        let initial_len = self.program.header.initial_len as usize;
        Self { capacity: self.capacity.min((budget / 32).max(initial_len)), ..self }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn buffer_len(&self) -> usize {
        if self.program.header.has_looping_sequences { 2 * self.capacity + TAIL_HEADER } else { self.capacity }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn local_channel_words(&self) -> usize {
        let header = self.program.header;
        if header.has_local_channels { 2 * (usize::from(u8::MAX) - header.global_channels as usize) } else { 0 }
    }

    fn checks_assertion(&self, statement: u32) -> bool {
        !self.ignored.assertions && !self.ignored.failures_at.contains(&statement)
    }

    /// For each statement, whether a search that used this scratch executed it. Inside a sequence only the options of
    /// a choice are marked.
    pub fn coverage<'s>(&self, scratch: &'s [u8]) -> &'s [u8] {
        &scratch[..self.program.header.statements as usize]
    }

    /// Whether a search that used this scratch stored a state from which an atomic run might never end.
    pub fn met_divergence(&self, scratch: &[u8]) -> bool {
        scratch[self.program.header.statements as usize] != 0
    }

    /// A hash of where the processes are, which tells one deadlock from another.
    pub fn place(&self, state: &[u8]) -> u64 {
        let mix =
            |hash, (_, location): (usize, u32)| xxhash_rust::xxh3::xxh3_64_with_seed(&location.to_le_bytes(), hash);
        self.program.frames(state).fold(0, mix)
    }

    /// Whether the state lies in the middle of a sequence, which its one edge resumes.
    pub fn is_suspended(&self, state: &[u8]) -> bool {
        let end = |(base, location): (usize, u32)| base + self.program.locations[location as usize].frame_len as usize;
        state[HOLDER] != 0 && self.program.frames(state).last().is_some_and(|youngest| end(youngest) < state.len())
    }

    pub fn rests_validly(&self, state: &[u8]) -> bool {
        let Program { header, locations, .. } = self.program;
        // As in Spin, a run in which every process has ended is complete wherever the monitor is.
        let monitor = header.monitor().filter(|_| state[PROCESS_COUNT] > 0);
        let monitor = monitor.map(|monitor| self.program.location_at(state, monitor.offset as usize));
        self.program
            .frames(state)
            .map(|(_, location)| location)
            .chain(monitor)
            .all(|at| locations[at as usize].valid_end)
    }
}

impl TransitionSystem for Machine<'_> {
    fn max_state_len(&self) -> usize {
        self.buffer_len()
    }

    fn scratch_len(&self) -> usize {
        let header = self.program.header;
        let words = (header.message_len + header.max_processes) as usize + header.stack_len as usize * MAX_NESTING;
        header.statements as usize + 1 + self.buffer_len() + (words + self.local_channel_words()) * size_of::<Word>()
    }

    /// The marks of coverage, and that of divergence.
    fn merge_scratch(&self, scratch: &mut [u8], other: &[u8]) {
        let marks = &mut scratch[..=self.program.header.statements as usize];
        marks.iter_mut().zip(other).for_each(|(mark, other)| *mark |= other);
    }

    #[cfg_attr(built_small, optimize(speed))]
    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Enumeration {
        match state {
            Some(state) if self.is_direct(state) && cursor.position == 0 && !cursor.is_selective() => {
                self.direct_edges(state, cursor, scratch, visit)
            }
            _ => self.observed_edges(state, cursor, scratch, None, visit),
        }
    }

    #[cfg(feature = "alloc")]
    #[cfg_attr(built_small, optimize(speed))]
    fn successors(&self, state: &[u8], scratch: &mut [u8], successors: &mut crate::system::Successors) -> bool {
        self.direct_successors(state, scratch, successors)
    }

    fn choices(&self, state: Option<&[u8]>, scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) -> Enumeration {
        let Some(state) = state else { return choices_from_edges(self, None, scratch, visit) };
        self.list_choices(state, scratch, visit);
        Enumeration::Complete
    }

    fn distance(&self, state: &[u8], aim: Aim, scratch: &mut [u8]) -> u32 {
        self.estimate(state, aim, scratch)
    }

    fn is_valid_end(&self, state: &[u8], _: &mut [u8]) -> bool {
        self.ignored.deadlocks
            || self.rests_validly(state)
            || (cfg!(feature = "alloc") && self.ignored.deadlocks_at.contains(&self.place(state)))
    }

    fn proposition(&self, state: &[u8], index: u32, scratch: &mut [u8]) -> Option<bool> {
        let mut locations = self.program.frames(state).map(|(_, at)| &self.program.locations[at as usize]);
        match index {
            SOME_PROCESS_ACCEPTS => Some(locations.any(|location| location.accepting)),
            NO_PROGRESS => Some(self.program.is_without_progress(state)),
            INSIDE_ATOMIC_RUN => Some(state[HOLDER] != 0),
            _ => {
                let mut runner = Runner::new(self, scratch);
                runner.load(state);
                runner.passes(self.program.propositions[index as usize], Process::NOBODY).ok()
            }
        }
    }

    fn is_transient(&self, state: &[u8]) -> bool {
        state[HOLDER] != 0 && !self.shows_atomic_runs
    }

    fn can_diverge(&self) -> bool {
        self.program.header.can_diverge && !self.shows_atomic_runs
    }

    fn fairness(&self) -> Fairness {
        Fairness { weak: if self.is_fair { self.program.header.max_processes as u16 } else { 0 }, strong: 0 }
    }

    fn enabled_conditions(&self, state: &[u8], scratch: &mut [u8], enabled: &mut Conditions) {
        if state[HOLDER] != 0 {
            // Waiting for the atomic run of another is not being disabled.
            return (0..self.fairness().weak).for_each(|pid| enabled.insert(pid));
        }
        let mut runner = Runner::new(self, scratch);
        let (floor, pids) = self.schedule(&mut runner, state);
        for pid in pids {
            let mut after = None;
            while runner.priority(pid) >= floor
                && let Some(choice) = runner.next_choice(pid, after)
            {
                enabled.insert(pid.into());
                choice.partner().inspect(|partner| enabled.insert(partner.pid.into()));
                // Further choices can only add receivers.
                if runner.listening == 0 {
                    break;
                }
                after = Some(choice);
            }
        }
    }
}
