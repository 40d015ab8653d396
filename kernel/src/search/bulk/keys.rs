//! The keys of many targets, each made from that of its source and the bytes in which the two differ.

use bytemuck::{Pod, Zeroable};

use super::lookups::Lookups;
use super::{Bench, CAPACITY};
use crate::memory::Full;
use crate::search::codes::{self, Parent, Unpacker};
use crate::search::store::{StateId, Tables};
use crate::search::tree::{Folded, Key, MAX_LEAVES, PARTS, Unfolded, read_top};
use crate::system::{Successors, Target};

/// A state that is being expanded.
pub(super) struct Source<'a> {
    id: StateId,
    key: Key,
    unfolded: Unfolded<'a>,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn load(
        (id, key): (StateId, Key),
        tables: &impl Tables,
        unpacker: &'a mut Unpacker,
        buffer: &'a mut [u8],
    ) -> Self {
        let unfolded = match tables.legend().filter(|_| key.is_packed()) {
            Some(legend) => Unfolded::flat(unpacker.unpack(key, &tables.store().codes, legend)),
            None => tables.unfold(id, buffer),
        };
        Self { id, key, unfolded }
    }

    #[inline(always)]
    pub fn state(&self) -> &'a [u8] {
        self.unfolded.state()
    }
}

/// A target that may be new. It is packed because the desk has no alignment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Candidate {
    pub key: Key,
    pub parent: StateId,
    pub is_transient: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Candidates {
    len: u32,
    candidates: [Candidate; CAPACITY],
    /// The nodes whose numbers the candidates' keys still lack, and those whose numbers these lack in turn.
    tops: Lookups,
    leaves: Lookups,
}

impl Candidates {
    pub fn clear(&mut self) {
        self.len = 0;
        self.tops.clear();
        self.leaves.clear();
    }

    #[inline(always)]
    pub fn all(&self) -> &[Candidate] {
        &self.candidates[..self.len as usize]
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> &Candidate {
        &self.candidates[index as usize]
    }

    /// Adds the targets of a source. Fails if the store cannot give one a key.
    #[inline(always)]
    pub fn add(&mut self, source: &Source, bench: &mut Bench, tables: &mut impl Tables) -> Result<(), Full> {
        let Bench { successors: Successors { bytes, list }, code_table, max_whole_len } = bench;
        let (packed, mut at) = (Parent::new(source.key, source.state()), 0);
        for &Target { len, is_transient } in list.targets() {
            let target = at..at + len as usize;
            at = target.end;
            let state = &bytes[target.clone()];
            let key = if let Some(key) = packed.and_then(|packed| packed.key_of(tables.code_table(code_table), state)) {
                key
            } else if let Some(key) = pack(tables, code_table, state) {
                Some(key).filter(|&key| key != Key::NONE).ok_or(Full)?
            } else if state.len() <= *max_whole_len {
                Key::whole(&bytes[target.start..], state.len())
            } else if source.unfolded.is_shallow_and_of(state.len()) {
                self.await_changes(&source.unfolded, &bytes[target.start..], tables)?;
                source.key
            } else {
                bytes.copy_within(target, list.used());
                self.fold(&source.unfolded, (&mut bytes[list.used()..], len as usize), tables)?
            };
            self.candidates[self.len as usize] =
                Candidate { key, parent: source.id, is_transient: is_transient.into() };
            self.len += 1;
        }
        Ok(())
    }

    /// Lists the nodes in which the next candidate, at the start of `buffer`, differs from its source.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn await_changes(&mut self, source: &Unfolded, buffer: &[u8], tables: &mut impl Tables) -> Result<(), Full> {
        let (mut changes, mut tops) = (source.changed_leaves(buffer), [0; PARTS]);
        for (part, top) in tops.iter_mut().enumerate() {
            *top = self.tops.len();
            let has_changed = (changes >> (part * MAX_LEAVES)) as u8 != 0;
            self.tops.push_if(has_changed, source.top_like(buffer, part), (self.len, part));
        }
        if source.has_leaves() {
            if self.leaves.room() <= PARTS * MAX_LEAVES {
                self.number_leaves(tables)?;
            }
            while changes != 0 {
                let bit = changes.trailing_zeros() as usize;
                let (part, leaf) = (bit / MAX_LEAVES, bit % MAX_LEAVES);
                self.leaves.push_if(true, source.leaf_like(buffer, part, leaf), (tops[part], leaf));
                changes &= changes - 1;
            }
        }
        Ok(())
    }

    /// The key of the next candidate, less the tops that it lists.
    #[inline(never)]
    fn fold(
        &mut self,
        source: &Unfolded,
        (buffer, len): (&mut [u8], usize),
        tables: &mut impl Tables,
    ) -> Result<Key, Full> {
        let Folded { parts, top_len, .. } = source.fold(buffer, len, |node| tables.number(node)).ok_or(Full)?;
        for (part, (at, _)) in parts.into_iter().enumerate().filter(|(_, (_, has_changed))| *has_changed) {
            self.tops.push_if(true, read_top(buffer, at, top_len, len as u32), (self.len, part));
        }
        Ok(Key::of_tops(source.tops))
    }

    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn number_leaves(&mut self, tables: &mut impl Tables) -> Result<(), Full> {
        let Self { leaves, tops, .. } = self;
        leaves.answer(tables, |(top, leaf), number| tops.set_number(top, leaf, number))
    }

    /// Gives the keys all that they lack.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn complete(&mut self, tables: &mut impl Tables) -> Result<(), Full> {
        self.number_leaves(tables)?;
        let Self { tops, candidates, .. } = self;
        tops.answer(tables, |(candidate, part), number| {
            let candidate = &mut candidates[candidate];
            candidate.key = { candidate.key }.with_top(part, number);
        })
    }
}

/// [`Tables::pack`], kept out of the loop over the targets.
#[inline(always)]
fn pack(tables: &mut impl Tables, table: &mut [u8], state: &[u8]) -> Option<Key> {
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn apart(tables: &mut impl Tables, table: &mut [u8], state: &[u8]) -> Option<Key> {
        tables.pack(table, state)
    }
    if state.len() > codes::MAX_LEN { None } else { apart(tables, table, state) }
}
