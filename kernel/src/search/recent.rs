//! The states that a breadth-first search generated lately, kept whole or as packed keys in a table that fits the
//! processor's cache.
//!
//! Two independent steps lead to one state in either order, and the search meets both orders close together. The second
//! is dropped here, before it costs a compression or a lookup in the store. Bytes decide equality.

use super::codes;
use super::tree::{Key, NODE_LEN, hash_node, read_node, read_start};
use crate::memory::{bytes, scan};

/// A microcontroller has no cache for it to fit, and no flash to spare.
const IS_BUILT: bool = !cfg!(target_os = "none");
const MAX_LEN: usize = 1 << 19;
const TAG_LEN: usize = size_of::<u32>();
/// The slots for packed keys, which a large table has at its end.
const KEYS: usize = 1 << 11;
const KEYS_LEN: usize = KEYS * size_of::<Key>();
/// The edges between reviews of whether it pays.
const PERIOD: u32 = 1 << 15;
/// It pays if it drops one edge in so many. Otherwise it rests for so many periods.
const WORTHWHILE: u32 = 6;
const REST: u32 = 16;

/// The part that outlives a step. The table itself is a tag for each slot, and then the slots.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recent {
    /// None while it rests, as it does at first: a small search never touches the table.
    slots: u32,
    slot_len: u32,
    edges: u32,
    dropped: u32,
    resting: u32,
    /// Whether the slots for keys have been cleared. They cost too little to need a rest.
    has_keys: bool,
}

impl Recent {
    pub fn table_len(budget: usize) -> usize {
        if !IS_BUILT || budget < 1 << 22 { 0 } else { (budget / 64).min(MAX_LEN) }
    }

    /// Call it after each batch, with its edges and the length of its longest state.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn review(&mut self, table: &mut [u8], edges: usize, state_len: impl FnOnce() -> Option<u32>) {
        if !IS_BUILT {
            return;
        }
        self.edges += edges as u32;
        if self.edges >= PERIOD {
            self.adjust(table, state_len().unwrap_or(0) as usize);
        }
    }

    #[cold]
    fn adjust(&mut self, table: &mut [u8], state_len: usize) {
        let (table, keys) = table.split_at_mut(if codes::IS_BUILT && table.len() == MAX_LEN {
            MAX_LEN - KEYS_LEN
        } else {
            table.len()
        });
        if !self.has_keys && !keys.is_empty() {
            keys.fill(0);
            self.has_keys = true;
        }
        let slot_len = (state_len + 1).next_multiple_of(NODE_LEN);
        let has_paid = self.dropped * WORTHWHILE >= self.edges;
        (self.edges, self.dropped, self.resting) = (0, 0, self.resting.saturating_sub(1));
        if self.resting == 0 && (self.slots == 0 || slot_len > self.slot_len as usize) {
            (self.slots, self.slot_len) = ((table.len() / (slot_len + TAG_LEN)).min(1 << 12) as u32, slot_len as u32);
            table[..self.slots as usize * TAG_LEN].fill(0);
        } else if self.resting == 0 && !has_paid {
            (self.slots, self.resting) = (0, REST);
        }
    }

    #[inline(always)]
    pub fn has_keys(&self) -> bool {
        codes::IS_BUILT && self.has_keys
    }

    /// Whether the packed key was in a table that [has keys](Self::has_keys). From now on it is.
    #[inline(always)]
    pub fn repeats_key(table: &mut [u8], key: Key, hash: u64) -> bool {
        let Some(keys) = table.last_chunk_mut::<KEYS_LEN>() else { return false };
        let slot = &mut keys.as_chunks_mut::<{ size_of::<Key>() }>().0[(hash >> (u64::BITS - KEYS.ilog2())) as usize];
        bytemuck::cast::<_, Key>(core::mem::replace(slot, bytemuck::cast(key))) == key
    }

    /// Whether the state in `buffer[..len]`, which is padded by a node, was here. From now on it is.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn repeats(&mut self, table: &mut [u8], buffer: &[u8], len: usize) -> bool {
        if !IS_BUILT || self.slots == 0 || len >= self.slot_len as usize {
            return false;
        }
        let (whole, rest) = buffer[..len].as_chunks::<NODE_LEN>();
        let last = read_start(buffer, len - rest.len(), rest.len());
        let mut lanes = last;
        for chunk in whole {
            let node = read_node(chunk, 0);
            (0..4).for_each(|lane| lanes[lane] = lanes[lane].rotate_left(13).wrapping_mul(9).wrapping_add(node[lane]));
        }
        let hash = hash_node(lanes);
        // A slot is shorter than the table, so the tag holds the length exactly.
        let tag = (hash as u32 & !0xF_FFFF) | (len as u32 + 1);
        let slot = (((hash >> 32) * u64::from(self.slots)) >> 32) as usize;
        let (tags, slots) = table.split_at_mut(self.slots as usize * TAG_LEN);
        let (known, slot) = (&mut tags[slot * TAG_LEN..][..TAG_LEN], &mut slots[slot * self.slot_len as usize..]);
        let chunks = || (0..whole.len() + 1).map(|index| index * NODE_LEN);
        let differs =
            |at| len > at && scan::differ(&bytes::read(buffer, at), &bytes::read(slot, at), NODE_LEN.min(len - at));
        if *known == tag.to_ne_bytes() && !chunks().any(differs) {
            self.dropped += 1;
            return true;
        }
        known.copy_from_slice(&tag.to_ne_bytes());
        slot[..NODE_LEN].copy_from_slice(&buffer[..NODE_LEN]);
        if !whole.is_empty() {
            bytes::copy(&mut slot[..len], &buffer[..len]);
        }
        false
    }
}
