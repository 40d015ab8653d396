//! Büchi automata with accepting states: what the translator hands out.

use alloc::vec::Vec;

/// State 0 is initial and always exists. Every other state can reach an accepting cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Buchi {
    pub states: Vec<BuchiState>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BuchiState {
    /// False on no cycle, and true throughout a component whose cycles all accept.
    pub accepting: bool,
    /// Marks the one state, if any, that accepts every continuation. Its only edge is a `true` self-loop.
    pub universal: bool,
    /// Those nearest acceptance come first.
    pub edges: Vec<BuchiEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BuchiEdge {
    /// A conjunction that is read on the current letter. Empty is true.
    pub guard: Vec<Literal>,
    pub target: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal {
    pub proposition: u32,
    pub positive: bool,
}
