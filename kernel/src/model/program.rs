//! A model in the form that the interpreter runs: flat tables that it only borrows.
//!
//! A state is a header, the globals with their channels, and a frame for each process, oldest first. A frame is a
//! location, a priority if the model uses them, and the locals with their channels. A buffered channel is its length
//! and its slots, of which the unused are zero; a rendezvous channel has no bytes.
//!
//! An image stores the rows of these tables byte for byte, so their layout is part of its format.

use core::ops::Range;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::bytecode::{Instruction, Width};

/// The header's byte that counts the processes.
pub(crate) const PROCESS_COUNT: usize = 0;
/// The header's byte that is 0, or in a transient state one more than the process that holds control.
pub(crate) const HOLDER: usize = 1;
/// Stands for no code, no offset and no location.
pub(crate) const NONE: u32 = u32::MAX;
/// How deeply code may run other code: `enabled` runs guards, `run` runs initialisers, a channel runs the monitor.
pub(crate) const MAX_NESTING: usize = 6;
/// The instructions that burn one more unit of fuel. Ordinary steps are far below it.
pub(crate) const WORK_PER_FUEL: u32 = 1024;
/// Small enough to be summed over all processes.
pub(crate) const MAX_WORK: u32 = 1 << 24;

/// A range of another table.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Header {
    /// The bytes before the first frame.
    pub globals_len: u32,
    /// The length of the initial state.
    pub initial_len: u32,
    /// The length of the longest state, before any sequence's tail.
    pub max_len: u32,
    /// The offset of the byte that names the last process to move, or [`NONE`].
    pub last: u32,
    /// The variables that are dead between steps, and so are cleared.
    pub dead: Span,
    /// The first entries of [`Program::channels`].
    pub global_channels: u32,
    pub setup: u32,
    pub monitor: Monitor,
    pub max_processes: u32,
    /// In words, for one level of nesting.
    pub stack_len: u32,
    pub message_len: u32,
    pub statements: u32,
    pub location_width: Width,
    pub has_local_channels: bool,
    pub has_monitor: bool,
    pub prioritised: bool,
    /// Whether a priority or a `provided` clause can keep a process from moving.
    pub constrained: bool,
    pub has_looping_sequences: bool,
    pub can_diverge: bool,
    pub padding: u8,
}

impl Header {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn monitor(&self) -> Option<Monitor> {
        self.has_monitor.then_some(self.monitor)
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Monitor {
    /// Where its location is kept.
    pub offset: u32,
    pub entry: u32,
    /// Where it is once it has retired; [`NONE`] for a monitor that never does.
    pub retired: u32,
    /// Guards that pass when it watches the sends, and the receives, on the channel on offer.
    pub watches: [u32; 2],
}

#[derive(Clone, Copy, Debug, Default, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Location {
    pub transitions: Span,
    pub frame_len: u32,
    pub template: u32,
    /// A bit for each channel, modulo 64, on which it may accept a rendezvous.
    pub listens: u64,
    pub number: u32,
    /// About how many instructions it takes to try its transitions and take one; at most [`MAX_WORK`].
    pub work: u32,
    pub valid_end: bool,
    pub accepting: bool,
    pub progress: bool,
    /// An endless atomic run could pass through it.
    pub may_diverge: bool,
    /// A process is here only in the middle of a step, while its sequence is suspended.
    pub is_inside_sequence: bool,
    /// It is known that a process here has no choice of its own, and at most accepts a rendezvous.
    pub is_passive: bool,
    pub padding: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Kind {
    /// Enabled when the quick test passes.
    Quick,
    /// Enabled when the guard passes too.
    Guarded,
    Else,
    Exit,
    /// A send on a channel that is known to be a rendezvous.
    Offer,
    /// A receive on such a channel, which is never enabled alone.
    Accept,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Transition {
    /// The quick test: a byte at this offset, less `low` and wrapped, is at most `span`.
    pub offset: u32,
    pub local: i8,
    pub low: u8,
    pub span: u8,
    pub kind: Kind,
    /// It begins with a receive, so it may accept a rendezvous.
    pub receives: bool,
    /// For an offer or an acceptance, the channel; or 0 if that will not serve to skip it.
    pub channel: u8,
    /// Its effect begins by doing all that its guard does, and blocks with nothing changed where that would.
    pub tests_itself: bool,
    pub padding: u8,
    pub escape: u32,
    pub guard: u32,
    pub effect: u32,
    pub statement: u32,
}

impl Transition {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn passes_quick_test(&self, state: &[u8], base: usize) -> bool {
        state[self.offset as usize + (base & self.local as usize)].wrapping_sub(self.low) <= self.span
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Template {
    pub entry: u32,
    pub setup: u32,
    pub provided: u32,
    /// Of [`Program::cells`].
    pub parameters: Span,
    pub channels: Span,
}

/// A parameter within its frame, or a field within its message.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Cell {
    pub offset: u32,
    pub mask: i32,
    pub width: Width,
    pub padding: [u8; 3],
}

/// A channel, with offsets from the start of the state or of its owner's frame.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Channel {
    /// The byte that is set to its number, or [`NONE`] when the code has that number as a constant.
    pub variable: u32,
    pub offset: u32,
    pub capacity: u32,
    pub message_len: u32,
    pub length_width: Width,
    pub padding: [u8; 3],
    /// Of [`Program::cells`].
    pub fields: Span,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Pattern {
    pub tests: Span,
    /// How many of its tests take their value from the stack.
    pub popped: u32,
    pub fields: u32,
    pub anywhere: bool,
    /// It leaves the message, which a rendezvous cannot.
    pub keeps: bool,
    pub padding: [u8; 2],
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct FieldTest {
    pub field: u32,
    /// The value to match, or its place among the popped values.
    pub value: i32,
    pub is_popped: bool,
    pub padding: [u8; 3],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Program<'a> {
    pub header: &'a Header,
    pub code: &'a [Instruction],
    pub locations: &'a [Location],
    pub transitions: &'a [Transition],
    pub templates: &'a [Template],
    pub channels: &'a [Channel],
    pub cells: &'a [Cell],
    pub patterns: &'a [Pattern],
    pub field_tests: &'a [FieldTest],
    /// The guard of each proposition.
    pub propositions: &'a [u32],
    /// Pairs of an address and the statement whose code starts there, in order of address.
    pub blame: &'a [[u32; 2]],
}

impl Program<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn location_at(&self, state: &[u8], base: usize) -> u32 {
        // Spelled out, since tests that always go one way beat a jump table.
        match self.header.location_width {
            Width::Byte => state[base].into(),
            width => {
                if width == Width::Short {
                    Width::Short.read(state, base) as u32
                } else {
                    Width::Word.read(state, base) as u32
                }
            }
        }
    }

    /// For a base that may be no frame's.
    #[inline(always)]
    pub fn location_if_any(&self, state: &[u8], base: usize) -> Option<&Location> {
        let at = match (self.header.location_width, state.get(base..)?) {
            (Width::Byte, &[at, ..]) => at.into(),
            (Width::Short, &[low, high, ..]) => u16::from_le_bytes([low, high]).into(),
            _ => return None,
        };
        self.locations.get::<usize>(at)
    }

    /// The base and the location of each process, oldest first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn frames(&self, state: &[u8]) -> impl Iterator<Item = (usize, u32)> {
        let mut next = self.header.globals_len as usize;
        (0..state[PROCESS_COUNT]).map(move |_| {
            let (base, location) = (next, self.location_at(state, next));
            next += self.locations[location as usize].frame_len as usize;
            (base, location)
        })
    }

    /// Whether no process is at a progress location: `np_`, and what the search for non-progress cycles reads.
    pub fn is_without_progress(&self, state: &[u8]) -> bool {
        !self.frames(state).any(|(_, location)| self.locations[location as usize].progress)
    }

    /// The statement that the instruction at this address belongs to.
    pub fn statement_at(&self, address: usize) -> u32 {
        let after = self.blame.partition_point(|&[start, _]| start as usize <= address);
        after.checked_sub(1).map_or(NONE, |index| self.blame[index][1])
    }
}
