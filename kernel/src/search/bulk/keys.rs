//! The keys of a state's targets, each made from that of the state and the bytes in which the two differ.

use bytemuck::{Pod, Zeroable};

use super::CAPACITY;
use super::recent::RecentNodes;
use crate::memory::Full;
use crate::search::codes::{self, Parent};
use crate::search::store::{StateId, Tables};
use crate::search::tree::{Key, Unfolded, fold_whole};
use crate::system::{Successors, Target};

/// A target that may be new. It is packed because the desk has no alignment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Candidate {
    pub key: Key,
    pub parent: StateId,
    pub is_transient: u32,
}

/// Where the targets of one state after another are written out, and become candidates.
pub(super) struct Bench<'a> {
    pub successors: Successors<'a>,
    pub code_table: &'a mut [u8],
    pub max_whole_len: usize,
    pub nodes: &'a mut RecentNodes,
    pub candidates: &'a mut [Candidate; CAPACITY],
    pub len: usize,
}

impl Bench<'_> {
    /// Adds the targets of a packed state. Like [`Self::add_unfolded`], it fails if the store cannot give one a key.
    #[inline(always)]
    pub fn add_packed(&mut self, id: StateId, parent: Option<Parent>, tables: &mut impl Tables) -> Result<(), Full> {
        let (Successors { bytes, list }, first) = (&self.successors, self.len);
        let (table, mut rest, mut easy) = (tables.code_table(self.code_table), &**bytes, 0);
        for (&Target { len, is_transient }, candidate) in list.targets().iter().zip(&mut self.candidates[first..]) {
            let (state, later) = rest.split_at(len as usize);
            let Some(key) = parent.and_then(|parent| parent.key_of(table, state)) else { break };
            *candidate = Candidate { key, parent: id, is_transient: is_transient.into() };
            (rest, easy) = (later, easy + 1);
        }
        if easy < list.targets().len() {
            return self.add_unfolded(id, &Unfolded::default(), tables);
        }
        self.len += easy;
        Ok(())
    }

    /// Adds the targets of any state, which are likely to resemble `like`.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn add_unfolded(&mut self, parent: StateId, like: &Unfolded, tables: &mut impl Tables) -> Result<(), Full> {
        let (Successors { bytes, list }, nodes, mut at) = (&mut self.successors, &mut *self.nodes, 0);
        for &Target { len, is_transient } in list.targets() {
            let (start, len) = (at, len as usize);
            at += len;
            let key = if len <= codes::MAX_LEN
                && let Some(key) = pack(tables, self.code_table, &bytes[start..at])
            {
                Some(key).filter(|&key| key != Key::NONE)
            } else if len <= self.max_whole_len {
                Some(Key::whole(&bytes[start..], len))
            } else if like.is_shallow_and_of(len) {
                like.key_like(
                    &bytes[start..],
                    #[inline(always)]
                    |node| nodes.number(tables, node),
                )
            } else {
                bytes.copy_within(start..at, list.used());
                fold(&mut bytes[list.used()..], len, like, (nodes, tables))
            };
            self.candidates[self.len] = Candidate { key: key.ok_or(Full)?, parent, is_transient: is_transient.into() };
            self.len += 1;
        }
        Ok(())
    }
}

/// These two are apart, so that the loop above keeps its registers.
#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn pack(tables: &mut impl Tables, table: &mut [u8], state: &[u8]) -> Option<Key> {
    tables.pack(table, state)
}

#[inline(never)]
fn fold(
    buffer: &mut [u8],
    len: usize,
    like: &Unfolded,
    (nodes, tables): (&mut RecentNodes, &mut impl Tables),
) -> Option<Key> {
    fold_whole(buffer, len, like, |node| nodes.number(tables, node))
}
