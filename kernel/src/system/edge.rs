//! Edges, and how a system hands them out.

use bytemuck::{Pod, Zeroable};

use super::Violation;

/// One transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// Tells it from the other edges of its state, and is below 2^63. Shortening works best when the same choice
    /// means the same move in every state.
    pub choice: u64,
    /// What is done, without regard to who does it.
    pub action: u32,
    /// Who does it.
    pub actor: u16,
    /// The fairness conditions that it takes.
    pub takes: [Option<u16>; 2],
    /// Its length in steps.
    pub cost: u32,
    /// The fuel that computing it took, beyond the one unit of an ordinary edge.
    pub effort: u32,
    /// What goes wrong on it.
    pub fault: Option<Fault>,
    /// In a product, the state that the claim moves to.
    pub(crate) claim: u32,
}

impl Edge {
    /// One step of actor 0 that takes no fairness condition. Change the other fields as needed.
    pub fn new(choice: u64, action: u32) -> Self {
        Self { choice, action, actor: 0, takes: [None; 2], cost: 1, effort: 0, fault: None, claim: 0 }
    }

    /// What it costs in fuel: copying and comparing a long target is work too.
    #[inline(always)]
    pub(crate) fn fuel(&self, target_len: usize) -> u64 {
        1 + u64::from(self.effort) + target_len as u64 / 128
    }

    pub(crate) fn conditions(&self) -> impl Iterator<Item = u16> {
        self.takes.into_iter().flatten()
    }

    pub(crate) fn label(&self) -> Label {
        Label { choice: self.choice, claim: self.claim, actor: self.actor.into() }
    }
}

/// What a path keeps of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Label {
    pub choice: u64,
    pub claim: u32,
    pub actor: u32,
}

impl Label {
    /// The choice by which a run that has ended repeats its last state.
    pub const STUTTER: u64 = u64::MAX;
    /// The choice of an edge on which only a claim moves.
    pub const CLAIM_ALONE: u64 = u64::MAX - 1;

    pub fn moves_system(self) -> bool {
        self.choice < Self::CLAIM_ALONE
    }
}

/// A violation that happens on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What kind it is.
    pub violation: Violation,
    /// The action at fault, which may come later in the edge than its first.
    pub action: u32,
}

impl Fault {
    /// The action of a fault that is none of the system's, but says that the search must start again.
    pub(crate) const OF_SEARCH: u32 = u32::MAX - 1;

    /// A violation at an action.
    pub fn new(violation: Violation, action: u32) -> Self {
        Self { violation, action }
    }
}

/// A position among the edges of one state. The default is the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cursor {
    /// The system's own record of where it paused; 0 at the start.
    pub position: u64,
    /// The caller will ignore edges with any other choice, so the system may skip them.
    pub wanted: Option<u64>,
    /// The caller will ignore the edges of these actors, unless the state is transient.
    pub(crate) idle: Actors,
    /// In a product, the claim's move that `position` belongs to.
    pub(crate) claim_move: u32,
    /// In a product, whether the system has had an edge.
    pub(crate) moved: bool,
    /// In a product, why edges were lost before the pause.
    pub(crate) cut: Option<Cut>,
    /// The fuel that the system has burnt without coming to an edge.
    pub(crate) wasted: u32,
}

impl Cursor {
    pub(crate) fn wanting(choice: u64) -> Self {
        Self { wanted: Some(choice), ..Self::default() }
    }

    /// Whether the system may leave out some edges.
    pub(crate) fn is_selective(&self) -> bool {
        self.wanted.is_some() || self.idle != Actors::default()
    }
}

/// A set of actors. Those whose numbers share their low byte go together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Actors([u32; 8]);

impl Actors {
    pub const ALL: Self = Self([u32::MAX; 8]);

    #[inline(always)]
    pub fn contains(&self, actor: u8) -> bool {
        self.0[usize::from(actor / 32)] & (1 << (actor % 32)) != 0
    }

    pub fn set(&mut self, actor: u8, member: bool) {
        let word = &mut self.0[usize::from(actor / 32)];
        *word = *word & !(1 << (actor % 32)) | u32::from(member) << (actor % 32);
    }
}

/// How a call that lists edges ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Enumeration {
    /// The visitor asked for a pause. The cursor stands after the last edge visited.
    Paused,
    /// There are no more edges.
    Complete,
    /// There are edges that cannot be listed. The property cannot then hold, and the state is no deadlock.
    Truncated(Cut),
}

/// Why a search did not cover every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cut {
    /// A path reached the bound on its steps.
    Depth,
    /// A state outgrew the room for it.
    StateSize,
    /// A run ends in an edge that cannot be completed, so a temporal property has no truth on it.
    Fault,
    /// A proposition or claim cannot be evaluated.
    Proposition,
    /// Only some of the edges were tried.
    Sampled,
    /// States were told apart by their hashes alone.
    Hashed,
    /// A step or an initial state may have more values than can be listed, so only some were.
    Unlisted,
    /// A number or an array outgrew what a state can hold.
    Overflow,
    /// A step went on for longer, or nested more deeply, than it can be followed exactly.
    LongStep,
}
