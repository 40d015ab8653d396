//! What the engines search: any graph of states that can list the successors of one.

// Products need no allocator, and are built without one to keep it so, but only the front ends make claims.
#![cfg_attr(not(feature = "alloc"), allow(dead_code, unused_imports))]

mod automaton;
mod edge;
mod fairness;
mod product;
#[cfg(feature = "alloc")]
mod successors;
mod verdict;

use core::ops::ControlFlow;

pub(crate) use automaton::{Automaton, AutomatonMove, AutomatonState, PackedAcceptance, Test};
pub(crate) use edge::{Actors, Label};
pub use edge::{Cursor, Cut, Edge, Enumeration, Fault};
pub(crate) use fairness::Marks;
pub use fairness::{Conditions, Fairness};
pub(crate) use product::{Claim, ClaimMove, Endings, Product};
#[cfg(feature = "alloc")]
pub(crate) use successors::{Successors, Target, TargetList, successors_from_edges};
pub use verdict::{Engine, Reason, Verdict, Violation};

/// Receives an edge and the state that it leads to. Only an edge that cannot be completed has none.
///
/// After `Break`, the system records its position in the cursor and returns [`Enumeration::Paused`].
pub type Visitor<'a> = dyn FnMut(&Edge, Option<&[u8]>) -> ControlFlow<()> + 'a;

/// A graph of states, explored on demand.
///
/// States are bytes, and two states are the same exactly when their bytes are. Every method must give the same
/// answer each time it is asked. `scratch` is [`Self::scratch_len`] bytes for the system's own use, zero when a search
/// starts and otherwise as the last call left it.
pub trait TransitionSystem {
    /// No state is longer.
    fn max_state_len(&self) -> usize;

    /// The bytes of scratch that the other methods need.
    fn scratch_len(&self) -> usize {
        0
    }

    /// Each thread has scratch of its own. If the host reads something from the scratch after a search, this must add
    /// what `other` says of it to `scratch`. It may be given the same facts again.
    fn merge_scratch(&self, _scratch: &mut [u8], _other: &[u8]) {}

    /// Visits the edges out of `state`, or with `None` one edge into each initial state, in a fixed order and from
    /// where `cursor` stands. An initial edge counts as no step, whatever its cost.
    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Enumeration;

    /// Writes out the targets of the same edges. False if they do not fit, or if an edge has a fault, lacks a target or
    /// cannot be listed.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    fn successors(&self, state: &[u8], scratch: &mut [u8], successors: &mut Successors) -> bool {
        successors_from_edges(self, state, scratch, successors)
    }

    /// Visits the same edges as [`Self::edges`], of which only `choice`, `action` and `actor` need be filled in.
    /// Samplers take one edge of many, so override it if it saves building the others' targets.
    fn choices(&self, state: Option<&[u8]>, scratch: &mut [u8], visit: &mut dyn FnMut(&Edge)) -> Enumeration {
        choices_from_edges(self, state, scratch, visit)
    }

    /// A guess at the steps from the state to what is aimed at. It only steers a search, so it may be wrong.
    fn distance(&self, state: &[u8], aim: Aim, scratch: &mut [u8]) -> u32 {
        match aim {
            Aim::Deadlock { enabled_actors } => enabled_actors,
            Aim::Fault => 0,
            Aim::Proposition { index, truth } => (self.proposition(state, index, scratch) != Some(truth)).into(),
        }
    }

    /// Whether a run may end here. A state with no edge is otherwise a deadlock.
    fn is_valid_end(&self, _state: &[u8], _scratch: &mut [u8]) -> bool {
        false
    }

    /// The truth of a numbered proposition of a temporal property; `None` if it cannot be evaluated.
    fn proposition(&self, _state: &[u8], _index: u32, _scratch: &mut [u8]) -> Option<bool> {
        None
    }

    /// Whether the state lies inside an indivisible run. Such states are not counted, and neither properties nor
    /// fairness see them. Each has at least one edge.
    fn is_transient(&self, _state: &[u8]) -> bool {
        false
    }

    /// Must be true if there can be a cycle of transient states.
    fn can_diverge(&self) -> bool {
        false
    }

    /// What a search for cycles makes of the state.
    fn acceptance(&self, _state: &[u8]) -> Acceptance {
        Acceptance::Never
    }

    /// The conditions that a cycle must be fair to.
    fn fairness(&self) -> Fairness {
        Fairness::default()
    }

    /// Adds the conditions that some edge out of the state takes. Override it if there is a cheaper way to know.
    fn enabled_conditions(&self, state: &[u8], scratch: &mut [u8], enabled: &mut Conditions) {
        self.edges(Some(state), &mut Cursor::default(), scratch, &mut |edge, target| {
            if target.is_some() {
                edge.conditions().for_each(|condition| enabled.insert(condition));
            }
            ControlFlow::Continue(())
        });
    }
}

/// What a [`TransitionSystem::distance`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// A deadlock.
    Deadlock {
        /// How many actors have an edge in this state.
        enabled_actors: u32,
    },
    /// Any other violation: a fault, or an accepting state.
    Fault,
    /// A state in which a proposition has some truth.
    Proposition {
        /// Its number.
        index: u32,
        /// The truth wanted.
        truth: bool,
    },
}

pub(crate) fn choices_from_edges(
    system: &(impl TransitionSystem + ?Sized),
    state: Option<&[u8]>,
    scratch: &mut [u8],
    visit: &mut dyn FnMut(&Edge),
) -> Enumeration {
    system.edges(state, &mut Cursor::default(), scratch, &mut |edge, _| {
        visit(edge);
        ControlFlow::Continue(())
    })
}

/// Whether the state is known to have no edge.
pub(crate) fn has_ended(system: &dyn TransitionSystem, state: &[u8], scratch: &mut [u8]) -> bool {
    let mut any = false;
    let end = system.edges(Some(state), &mut Cursor::default(), scratch, &mut |_, _| {
        any = true;
        ControlFlow::Break(())
    });
    !any && end == Enumeration::Complete
}

/// How a state bears on accepting cycles: those through an accepting state.
///
/// [`Self::Sometimes`] is never wrong. The others let a search skip work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// No accepting cycle passes through it.
    Never,
    /// Some cycles of its strongly connected component may be accepting.
    Sometimes {
        /// Whether the state itself is accepting.
        accepting: bool,
    },
    /// Every cycle of its strongly connected component is accepting, and all states there say so.
    Always {
        /// Whether the state itself is accepting.
        accepting: bool,
    },
}

impl Acceptance {
    pub(crate) fn is_accepting(self) -> bool {
        matches!(self, Self::Sometimes { accepting: true } | Self::Always { accepting: true })
    }
}
