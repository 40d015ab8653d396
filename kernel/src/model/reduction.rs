//! What a reduced search knows of a model beyond its code: which steps need no interleaving, and which variables are
//! dead. The tables are made for one property, and the interpreter only borrows them.
//!
//! A step is *safe* when it commutes with every step that the other processes can take before it, and the property
//! cannot see it. `docs/reductions.md` has the argument.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::bytecode::Width;
use super::program::Span;

/// Only a host makes these tables, so firmware leaves out the code that reads them.
pub(crate) const CAN_REDUCE: bool = cfg!(feature = "alloc");

/// With no places, nothing is reduced.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reduction<'a> {
    /// For each location.
    pub places: &'a [Place],
    /// For each transition.
    pub safeties: &'a [Safety],
    pub conditions: &'a [Condition],
    pub clears: &'a [Clear],
    pub uses: &'a [Use],
    pub hints: &'a [Hint],
    pub sources: &'a [Source],
    pub channel_tables: &'a [[u8; 256]],
    /// A bit for each channel, modulo 64, that the property does not look at.
    pub usable_channels: u64,
    /// Whether any step is safe.
    pub reorders: bool,
}

#[derive(Clone, Copy, Debug, Default, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Place {
    /// Together they ensure that no other process can enable or disable an option.
    pub conditions: Span,
    /// The dead variables that a process may arrive with.
    pub clears: Span,
    /// All that the process, and those it starts, may yet do to channels.
    pub uses: Span,
    pub hints: Span,
    pub has_safe_option: bool,
    /// Whether at most one option is ever enabled.
    pub is_deterministic: bool,
    /// Whether the process can die, and its channels with it.
    pub is_mortal: bool,
    pub padding: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Safety {
    Unsafe,
    /// Safe, but the others must get their turn here, or a cycle of safe steps could put them off for ever.
    Sticky,
    Safe,
}

/// An end of a channel. Tables of two are indexed by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Direction {
    Send,
    Receive,
}

/// The process must have one end of a buffered channel to itself, with room or with messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Condition {
    /// The condition is waived while the quick test of this transition fails, unless this is `NONE`.
    pub transition: u32,
    /// `NONE` for a condition that is never met.
    pub source: u32,
    pub direction: Direction,
    /// How many slots or messages.
    pub amount: u8,
    /// The send lies on a cycle, so it is sticky if the message may go to a process that is no younger.
    pub is_repeated: bool,
    pub padding: u8,
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Clear {
    pub offset: u32,
    pub len: u32,
    /// A mask for the base of the frame, as in an instruction.
    pub local: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Use {
    /// A bit for each channel that it may concern, modulo 64.
    pub channels: u64,
    /// Names the one channel that it concerns all through the life of the process, unless it is `NONE`.
    pub source: u32,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Role {
    /// Whether it depends on the sends, and on the receives, of another process.
    pub hinders_sends: bool,
    pub hinders_receives: bool,
    /// A hint may deny it, since the interpreter will notice if it happens after all.
    pub is_audited: bool,
    /// It belongs to a process that is yet to start.
    pub is_unborn: bool,
}

impl Role {
    #[inline(always)]
    pub fn hinders(self) -> [bool; 2] {
        [self.hinders_sends, self.hinders_receives]
    }
}

/// The author says that no other process uses this end of the channel.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Hint {
    pub source: u32,
    /// Its index among the model's hints.
    pub number: u16,
    pub direction: Direction,
    pub padding: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Input {
    Nothing,
    OwnProcess,
    Cell,
}

/// An expression for a channel, as a function of at most one small number.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Source {
    /// One of [`Reduction::channel_tables`], in which 0 is no channel. With no input, the channel itself.
    pub table: u32,
    pub offset: u32,
    pub input: Input,
    pub width: Width,
    pub local: i8,
    pub padding: u8,
}

#[inline(always)]
pub(crate) fn bit(channel: u8) -> u64 {
    1 << (channel % 64)
}
