//! The answer for one property.

use core::fmt::{self, Display};

use super::adapter::Flaw;
use crate::search::Statistics;
use crate::system::{Reason, Verdict, Violation};

/// The result for one property. Displayed, it is a line and then its trace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// The property's name.
    pub property: &'static str,
    /// The answer. A broken invariant is a [`Violation::Assertion`], and a `sometimes` property that no state
    /// satisfies is [`Violation::Unreachable`].
    pub verdict: Verdict,
    /// The figures of the search that decided it. For a temporal property, a state is one of the machine's together
    /// with one of the property's.
    pub statistics: Statistics,
    /// The counterexample, or the [example](super::Checker::examples) of a `sometimes` property.
    pub trace: Option<T>,
    pub(super) flaw: Option<Flaw>,
    /// Its index among the properties, which deadlock has not.
    #[cfg(feature = "alloc")]
    pub(super) place: Option<usize>,
}

impl<T> Outcome<T> {
    /// What goes wrong or, if the verdict is inconclusive, why.
    pub fn message(&self) -> Option<&'static str> {
        Some(match (self.verdict, self.flaw) {
            (Verdict::Holds, _) => return None,
            (Verdict::Violated(Violation::Deadlock), _) => "no action is enabled, and the state is not final",
            (Verdict::Violated(Violation::Unreachable), _) => "no reachable state satisfies it",
            (Verdict::Violated(Violation::Claim), _) => "this run breaks it, whatever follows",
            (Verdict::Violated(Violation::Cycle), _) => "this infinite run breaks it",
            (Verdict::Violated(_), _) => "it is false in the last state",
            (_, Some(Flaw::Oversized)) => "a state is longer than `max_state_bytes`",
            (_, Some(Flaw::Lossy)) => "a state changed when it was packed and unpacked: check each `impl Pack`",
            (_, Some(Flaw::Erratic)) => "`actions` gave another list for the same state",
            (Verdict::Inconclusive(Reason::Memory), _) => "the memory budget is spent",
            (Verdict::Inconclusive(Reason::Time | Reason::Interrupted), _) => "the check was stopped",
            (Verdict::Inconclusive(Reason::Incomplete), _) => "the search did not cover every run",
            (Verdict::Inconclusive(Reason::Unsupported), _) => "the engine cannot check it",
            (Verdict::Inconclusive(_), _) => "a trace did not replay: is the machine deterministic?",
        })
    }
}

impl<T: Display> Display for Outcome<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.property, self.verdict)?;
        self.message().map_or(Ok(()), |message| write!(f, ": {message}"))?;
        self.trace.as_ref().map_or(Ok(()), |trace| write!(f, "\n{trace}"))
    }
}
