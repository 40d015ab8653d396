//! Successors that wait to be looked up.
//!
//! A lookup misses the cache twice, on the slot and on the record. Generating many successors before looking any up
//! lets those misses overlap.

use bytemuck::{Pod, Zeroable};

use super::store::{StateId, Store};
use crate::memory::{PREFETCH_WAITS, Workspace, bytes};
use crate::system::{Edge, Label, Violation};

/// An edge with what engines need of it. It is packed because scratch memory has no alignment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Entry {
    pub label: Label,
    pub parent: StateId,
    pub tag: u32,
    guess: StateId,
    pub cost: u32,
    pub takes: Takes,
    start: u32,
    len: u32,
    fault: u8,
    has_target: u8,
}

const FAULTS: [Violation; 5] =
    [Violation::Assertion, Violation::Deadlock, Violation::Runtime, Violation::Claim, Violation::Cycle];

impl Entry {
    /// What [`Store::insert_guessed`] needs.
    #[inline(always)]
    pub fn key(&self) -> (u32, StateId) {
        (self.tag, self.guess)
    }

    #[inline(always)]
    pub fn fault(&self) -> Option<Violation> {
        FAULTS.get(usize::from(self.fault)).copied()
    }
}

/// The fairness conditions of an edge, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Takes(pub u32);

impl Takes {
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn of(edge: &Edge) -> Self {
        let [first, second] = edge.takes.map(|condition| u32::from(condition.unwrap_or(u16::MAX)));
        Self(first | second << 16)
    }

    /// A missing condition reads as a number beyond every system's count.
    pub fn conditions(self) -> [u16; 2] {
        [self.0 as u16, (self.0 >> 16) as u16]
    }
}

pub(super) struct Batch<'a> {
    entries: &'a mut [Entry],
    bytes: &'a mut [u8],
    len: usize,
    used: usize,
    /// There is room for another state as long as `used` is at most this.
    slack: usize,
}

impl<'a> Batch<'a> {
    /// The entries, and the bytes of states beyond one of the longest, in a workspace of this size.
    fn shape(budget: usize) -> (usize, usize) {
        let entries = (budget >> 13).clamp(1, 64);
        (entries, (entries - 1) * 256)
    }

    pub fn scratch_len(budget: usize, max_state_len: usize) -> usize {
        let (entries, slack) = Self::shape(budget);
        entries * size_of::<Entry>() + slack + max_state_len
    }

    pub fn new(budget: usize, scratch: &'a mut [u8]) -> Self {
        let (entries, slack) = Self::shape(budget);
        let (entries, bytes) = scratch.split_at_mut(entries * size_of::<Entry>());
        Self { entries: bytemuck::cast_slice_mut(entries), bytes, len: 0, used: 0, slack }
    }

    pub fn capacity(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.len, self.used) = (0, 0);
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.len < self.entries.len() && self.used <= self.slack
    }

    #[inline(always)]
    pub fn push(&mut self, parent: StateId, edge: &Edge, target: Option<&[u8]>, tag: u32) {
        let state = target.unwrap_or_default();
        bytes::copy(&mut self.bytes[self.used..self.used + state.len()], state);
        self.entries[self.len] = Entry {
            label: edge.label(),
            parent,
            tag,
            guess: StateId::ROOT,
            cost: if parent == StateId::ROOT { 0 } else { edge.cost },
            takes: Takes::of(edge),
            start: self.used as u32,
            len: state.len() as u32,
            fault: edge.fault.map_or(u8::MAX, |fault| fault.violation as u8),
            has_target: target.is_some().into(),
        };
        self.len += 1;
        self.used += state.len();
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> (&Entry, Option<&[u8]>) {
        let entry = &self.entries[index];
        let start = entry.start as usize;
        (entry, (entry.has_target != 0).then(|| &self.bytes[start..start + entry.len as usize]))
    }

    #[inline]
    pub fn prefetch_records(&mut self, store: &Store, workspace: &Workspace) {
        if PREFETCH_WAITS {
            self.entries[..self.len].iter().for_each(|entry| store.prefetch_slot(workspace, entry.tag));
        }
        for entry in &mut self.entries[..self.len] {
            entry.guess = store.prefetch_record(workspace, entry.tag, entry.len as usize).unwrap_or(StateId::ROOT);
        }
    }

    /// Room for one state, for code that uses no batch.
    pub fn spare(&mut self) -> &mut [u8] {
        self.clear();
        self.bytes
    }
}
