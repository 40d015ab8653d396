//! What a step does beyond changing the state, for those who show it.

use super::choices::Choice;
use super::runner::Word;

/// Why a step cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    Index {
        index: i32,
        len: u32,
    },
    DivisionByZero,
    NoSuchChannel,
    FieldCount {
        given: u32,
        expected: u32,
    },
    PollOfRendezvous,
    RendezvousInSequence,
    BlockedSequence,
    EndlessSequence,
    TooManyProcesses,
    TooManyChannels,
    PriorityOutOfRange(i32),
    /// A process asks whether it is itself enabled.
    AsksOfItself,
    AmbiguousMonitor,
    /// The code does what the compiler's never would, in a way that loading an image cannot foresee.
    Malformed,
    /// The reduction relied on the hint with this number, which the step contradicts.
    FalseHint(u16),
    /// These four are limits of the checker, not faults of the model.
    LongSequence,
    StateTooLarge,
    /// A sequence that was suspended asks where processes are, and would see its own suspension.
    LookAfterSuspension,
    NestedTooDeeply,
}

impl Error {
    /// Whether the search goes on without the step, and so is incomplete.
    #[inline(always)]
    pub fn cuts_search(self) -> bool {
        matches!(self, Self::StateTooLarge | Self::LookAfterSuspension | Self::NestedTooDeeply)
    }
}

/// Why a step fails an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Assertion,
    UnexpectedEvent,
    ForbiddenEvents,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'a> {
    Printed {
        print: u32,
        values: &'a [Word],
    },
    Truncated {
        value: i32,
        stored: i32,
    },
    /// A message passed through a rendezvous channel.
    Handed {
        channel: u8,
        values: &'a [Word],
    },
    /// A message entered a buffered channel, to stand at `slot`.
    Queued {
        channel: u8,
        slot: u32,
        values: &'a [Word],
    },
    /// The message at `slot` of a buffered channel was received, and removed unless it is `kept`.
    Fetched {
        channel: u8,
        slot: u32,
        kept: bool,
        values: &'a [Word],
    },
    Started {
        pid: u8,
    },
    /// A reduction adds this choice to the edge, after so many steps.
    Merged {
        after: u32,
        choice: Choice,
    },
    /// These two come with the statement to blame.
    Failed(Failure, u32),
    Faulted(Error, u32),
}

/// Only a host shows steps, so firmware leaves out the code that reports events.
pub(super) const CAN_OBSERVE: bool = cfg!(feature = "alloc");

pub(crate) type Observer<'a> = dyn FnMut(Event) + 'a;
