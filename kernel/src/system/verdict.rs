//! What a check can conclude.

/// The answer for one property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A complete search found no violation, or a proof was found and checked again.
    Holds,
    /// A counterexample was found and replayed.
    Violated(Violation),
    /// Neither was established.
    Inconclusive(Reason),
}

impl core::fmt::Display for Verdict {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Violated(_) => "violated",
            Self::Inconclusive(_) => "inconclusive",
        })
    }
}

/// How a property fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "alloc", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Violation {
    // Trails store these by position: add new ones at the end.
    /// An assertion is false.
    Assertion,
    /// Nothing can move, and the state is not a valid end.
    Deadlock,
    /// A step cannot be carried out: a bad index, a division by zero and the like.
    Runtime,
    /// A finite run breaks a temporal property, whatever follows it.
    Claim,
    /// An infinite run, a stem and then a cycle, breaks a temporal property.
    Cycle,
    /// No reachable state is as a `sometimes` property asks. A complete search shows that, so there is no trace.
    Unreachable,
    /// An invariant is false in a reachable state.
    Invariant,
}

/// Why a check ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "alloc", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Reason {
    /// The memory budget is spent.
    Memory,
    /// The host's time limit passed.
    Time,
    /// The user stopped it.
    Interrupted,
    /// The search found nothing, but did not cover every run.
    Incomplete,
    /// The engine cannot check this property.
    Unsupported,
    /// A counterexample did not replay, or a proof failed its check. This is a bug in Gimlet, or in a transition system
    /// that is not deterministic.
    Internal,
}

/// A way to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "alloc", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Engine {
    /// Shares time and memory among the others. A result names the one that decided.
    #[default]
    Auto,
    /// Breadth-first search, which finds a shortest counterexample.
    Bfs,
    /// Depth-first search, which reaches deep bugs sooner.
    Dfs,
    /// Directed search, which expands first the states that seem nearest a violation.
    AStar,
    /// Samples paths uniformly. It cannot prove a property.
    Random,
    /// Samples paths from an n-gram model that it learns from the best of them. It cannot prove a property.
    Eda,
    /// Depth-first search that remembers a state by three bits, for what does not fit. It cannot prove a property.
    Bitstate,
    /// Predicate abstraction with refinement, helped by inferred invariants and IC3. It proves infinite-state models.
    Cegar,
    /// Bounded model checking, which finds a shortest counterexample, with k-induction.
    Bmc,
    /// The reachable states of a finite model, as a binary decision diagram.
    Bdd,
}

impl Engine {
    /// Whether it works on a model's formulas, and so cannot take any other transition system.
    pub fn is_symbolic(self) -> bool {
        matches!(self, Self::Cegar | Self::Bmc | Self::Bdd)
    }
}
