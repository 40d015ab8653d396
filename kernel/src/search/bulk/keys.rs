//! The keys of a state's targets, each made from that of the state and the bytes in which the two differ.

use core::ops::Range;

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
            let Some(key) = parent.and_then(|parent| parent.key_of(table, rest, len as usize)) else { break };
            *candidate = Candidate { key, parent: id, is_transient: is_transient.into() };
            (rest, easy) = (&rest[len as usize..], easy + 1);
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
            let key = if len > codes::MAX_LEN && like.is_shallow_and_of(len) {
                like.key_like(
                    &bytes[start..],
                    #[inline(always)]
                    |node| nodes.number(tables, node),
                )
                .ok_or(Full)?
            } else {
                any_key((bytes, start..at, list.used()), like, (self.code_table, self.max_whole_len, nodes), tables)
            };
            if key == Key::NONE {
                return Err(Full);
            }
            self.candidates[self.len] = Candidate { key, parent, is_transient: is_transient.into() };
            self.len += 1;
        }
        Ok(())
    }
}

/// The key of the `target` among the bytes, which are free from `end` on; or [`Key::NONE`].
#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn any_key(
    (bytes, target, end): (&mut [u8], Range<usize>, usize),
    like: &Unfolded,
    (code_table, max_whole_len, nodes): (&mut [u8], usize, &mut RecentNodes),
    tables: &mut impl Tables,
) -> Key {
    let len = target.len();
    if let Some(key) = tables.pack(code_table, &bytes[target.clone()]) {
        key
    } else if len <= max_whole_len {
        Key::whole(&bytes[target.start..], len)
    } else {
        bytes.copy_within(target, end);
        fold_whole(&mut bytes[end..], len, like, |node| nodes.number(tables, node)).unwrap_or(Key::NONE)
    }
}
