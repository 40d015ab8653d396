//! Successors that wait to be looked up.
//!
//! A lookup misses the cache on the bucket and the node of each top that changed, and then on the bucket and the record
//! of the key. Taking many successors through each of these stages together lets the misses overlap.

use bytemuck::{Pod, Zeroable};

#[cfg(feature = "alloc")]
use super::bulk::{self, Loan, desk_len};
use super::codes::{self, Codes, Parent};
use super::dictionary::same;
use super::store::{StateId, Tables};
use super::tree::{self, Folded, Key, NODE_LEN, PARTS, Unfolded, hash_node, read_top};
use crate::memory::bytes;
use crate::system::{Edge, Label, Violation};
#[cfg(feature = "alloc")]
use crate::system::{Successors, TargetList};

/// An edge with what engines need of it. It is packed because scratch memory has no alignment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Entry {
    pub label: Label,
    pub parent: StateId,
    /// Known once the batch is [resolved](Batch::resolve).
    pub key: Key,
    guess: StateId,
    /// The numbers of the target's tops, or [`NO_NODE`].
    tops: [u32; PARTS],
    pub cost: u32,
    pub takes: Takes,
    start: u32,
    len: u32,
    fault: u8,
    has_target: u8,
}

const FAULTS: [Violation; 7] = {
    use Violation::*;
    [Assertion, Deadlock, Runtime, Claim, Cycle, Unreachable, Invariant]
};

impl Entry {
    /// What [`Store::insert_guessed`](super::store::Store::insert_guessed) needs.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn guessed(&self) -> (Key, StateId) {
        (self.key, self.guess)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of(edge: &Edge) -> Self {
        let [first, second] = edge.takes.map(|condition| u32::from(condition.unwrap_or(u16::MAX)));
        Self(first | second << 16)
    }

    /// A missing condition reads as a number beyond every system's count.
    pub fn conditions(self) -> [u16; 2] {
        [self.0 as u16, (self.0 >> 16) as u16]
    }
}

const NO_NODE: u32 = u32::MAX;

/// A top that differs from its parent's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Top {
    hash: u64,
    at: u32,
    state_len: u32,
    guess: u32,
    len: u16,
    entry: u8,
    part: u8,
}

impl Top {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(&self, bytes: &[u8]) -> tree::Node {
        read_top(bytes, self.at as usize, usize::from(self.len) % NODE_LEN, self.state_len)
    }
}

pub(super) struct Batch<'a> {
    entries: &'a mut [Entry],
    tops: &'a mut [Top],
    tops_len: usize,
    bytes: &'a mut [u8],
    #[cfg(feature = "alloc")]
    desk: &'a mut [u8],
    /// Kept by the one store that packs its states.
    pub code_table: &'a mut [u8],
    /// Whether each edge after an initial one was a single step.
    pub is_stepwise: bool,
    len: usize,
    used: usize,
    /// There is room for another state as long as `used` is at most this.
    slack: usize,
    max_whole_len: usize,
}

impl<'a> Batch<'a> {
    /// The entries, and the bytes of states beyond one of the longest, in a workspace of this size.
    fn shape(budget: usize) -> (usize, usize) {
        let entries = (budget >> 13).clamp(1, 64);
        (entries, (entries - 1) * 256)
    }

    pub fn scratch_len(budget: usize, max_state_len: usize) -> usize {
        let (entries, slack) = Self::shape(budget);
        entries * (size_of::<Entry>() + PARTS * size_of::<Top>())
            + desk_len(budget)
            + Codes::table_len(budget)
            + slack
            + tree::buffer_len(max_state_len)
    }

    pub fn new(budget: usize, max_state_len: usize, scratch: &'a mut [u8]) -> Self {
        let (entries, slack) = Self::shape(budget);
        #[cfg(feature = "alloc")]
        let (scratch, desk) = scratch.split_at_mut(scratch.len() - desk_len(budget));
        let (scratch, code_table) = scratch.split_at_mut(scratch.len() - Codes::table_len(budget));
        let (tops, scratch) = scratch.split_at_mut(entries * PARTS * size_of::<Top>());
        let (entries, bytes) = scratch.split_at_mut(entries * size_of::<Entry>());
        let (entries, tops) = (bytemuck::cast_slice_mut(entries), bytemuck::cast_slice_mut(tops));
        let max_whole_len = Key::max_whole_len(max_state_len);
        Self {
            entries,
            tops,
            tops_len: 0,
            bytes,
            #[cfg(feature = "alloc")]
            desk,
            code_table,
            is_stepwise: true,
            len: 0,
            used: 0,
            slack,
            max_whole_len,
        }
    }

    pub fn capacity(&self) -> usize {
        self.entries.len()
    }

    /// The most states that one step of an engine adds.
    pub fn most_new_states(&self) -> usize {
        #[cfg(feature = "alloc")]
        if self.has_desk() {
            return bulk::CAPACITY;
        }
        self.capacity()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn len(&self) -> usize {
        self.len
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn clear(&mut self) {
        (self.len, self.tops_len, self.used, self.is_stepwise) = (0, 0, 0, true);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn has_room(&self) -> bool {
        self.len < self.entries.len() && self.used <= self.slack
    }

    /// Adds an edge whose target is likely to resemble `like`.
    #[cfg_attr(not(built_small), inline(always))]
    #[cfg_attr(built_small, inline(never), optimize(speed))]
    pub fn push(&mut self, tables: &mut impl Tables, like: (StateId, &Unfolded), edge: &Edge, target: Option<&[u8]>) {
        let ((parent, like), state) = (like, target.unwrap_or_default());
        self.is_stepwise &= edge.cost == 1 || edge.fault.is_some() || parent == StateId::ROOT;
        let (packed, buffer) = (tables.pack(self.code_table, state), &mut self.bytes[self.used..]);
        bytes::copy(&mut buffer[..state.len()], state);
        let (mut key, mut tops, mut kept) = (Key::NONE, [NO_NODE; PARTS], state.len());
        if let Some(packed) = packed {
            key = packed;
            tables.prefetch_bucket(&tables.store().index, key.hash());
        } else if state.len() <= self.max_whole_len {
            key = if target.is_some() { Key::whole(buffer, state.len()) } else { Key::NONE };
        } else if let Some(Folded { parts, top_len, end }) = like.fold(buffer, state.len(), |node| tables.number(node))
        {
            let (entry, state_len, len) = (self.len as u8, state.len() as u32, top_len as u16);
            for (part, (at, has_changed)) in (0..).zip(parts) {
                let at = (self.used + at) as u32;
                self.tops[self.tops_len] = Top { hash: 0, at, state_len, guess: 0, len, entry, part };
                self.tops_len += usize::from(has_changed);
            }
            (tops, kept) = (like.tops, end);
        }
        self.write(parent, edge, target.map(<[u8]>::len), (key, tops));
        (self.len, self.used) = (self.len + 1, self.used + kept);
    }

    /// [`Self::push`] for an edge with no fault from a packed state. It does nothing, and says so, unless that is easy.
    #[inline(always)]
    pub fn push_packed(
        &mut self,
        tables: &impl Tables,
        (id, parent): (StateId, &Parent),
        edge: &Edge,
        target: &[u8],
    ) -> bool {
        let buffer = &mut self.bytes[self.used..];
        bytes::copy(&mut buffer[..target.len()], target);
        let Some(key) = parent.key_of(tables.code_table(self.code_table), buffer, target.len()) else { return false };
        self.is_stepwise &= edge.cost == 1;
        tables.prefetch_bucket(&tables.store().index, key.hash());
        self.write(id, edge, Some(target.len()), (key, [NO_NODE; PARTS]));
        (self.len, self.used) = (self.len + 1, self.used + target.len());
        true
    }

    /// Records an edge whose target, of this length, is at the start of the unused bytes.
    #[inline(always)]
    fn write(&mut self, parent: StateId, edge: &Edge, len: Option<usize>, (key, tops): (Key, [u32; PARTS])) {
        self.entries[self.len] = Entry {
            label: edge.label(),
            parent,
            key,
            guess: StateId::ROOT,
            tops,
            cost: if parent == StateId::ROOT { 0 } else { edge.cost },
            takes: Takes::of(edge),
            start: self.used as u32,
            len: len.unwrap_or(0) as u32,
            fault: edge.fault.map_or(u8::MAX, |fault| fault.violation as u8),
            has_target: len.is_some().into(),
        };
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get(&self, index: usize) -> (&Entry, Option<&[u8]>) {
        let entry = &self.entries[index];
        let start = entry.start as usize;
        (entry, (entry.has_target != 0).then(|| &self.bytes[start..start + entry.len as usize]))
    }

    /// Gives each entry its key, and starts to fetch the record that is likely to hold it.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn resolve(&mut self, tables: &mut impl Tables) {
        self.number_tops(tables);
        guess_records(&mut self.entries[..self.len], tables);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn number_tops(&mut self, tables: &mut impl Tables) {
        let (tops, dictionary) = (&mut self.tops[..self.tops_len], &tables.store().dictionary);
        let can_guess = dictionary.len > 0;
        if can_guess {
            for top in tops.iter_mut() {
                top.hash = hash_node(top.node(self.bytes));
                tables.prefetch_bucket(&dictionary.index, top.hash);
            }
            for top in tops.iter_mut() {
                top.guess = tables.guess(&dictionary.index, top.hash).unwrap_or(0);
                tables.prefetch(&dictionary.nodes, top.guess as usize * NODE_LEN);
            }
        }
        for top in tops {
            let node = top.node(self.bytes);
            let is_guessed = can_guess && same(tables.node(top.guess), node);
            let number = if is_guessed { top.guess } else { tables.number(node).unwrap_or(NO_NODE) };
            self.entries[usize::from(top.entry)].tops[usize::from(top.part)] = number;
        }
    }

    /// Room for one state, for code that uses no batch.
    pub fn spare(&mut self) -> &mut [u8] {
        self.clear();
        self.bytes
    }
}

#[cfg(not(feature = "alloc"))]
fn desk_len(_budget: usize) -> usize {
    0
}

#[cfg(feature = "alloc")]
impl Batch<'_> {
    #[inline(always)]
    pub fn has_desk(&self) -> bool {
        !self.desk.is_empty()
    }

    #[inline(always)]
    pub fn lend(&mut self) -> Loan<'_> {
        let successors = Successors { bytes: self.bytes, list: TargetList::new(self.slack) };
        Loan { desk: self.desk, successors, code_table: self.code_table, max_whole_len: self.max_whole_len }
    }
}

/// A function of its own, so that the compiler knows that writing an entry changes nothing in the tables.
#[cfg_attr(not(target_os = "none"), inline(never))]
#[cfg_attr(built_small, optimize(speed))]
fn guess_records(entries: &mut [Entry], tables: &impl Tables) {
    let store = tables.store();
    for entry in entries.iter_mut().filter(|entry| !(codes::IS_BUILT && { entry.key }.is_packed())) {
        let tops = entry.tops;
        if (tops[0] | tops[1] | tops[2]) != NO_NODE {
            entry.key = Key::of_tops(tops);
        }
        tables.prefetch_bucket(&store.index, { entry.key }.hash());
    }
    if store.len() > 0 {
        for entry in entries {
            let guess = tables.guess(&store.index, { entry.key }.hash());
            entry.guess = guess.map_or(StateId::ROOT, StateId);
            tables.prefetch(&store.records.block, store.records.key_offset(guess.unwrap_or(0)));
        }
    }
}
