//! The keys that a breadth-first search generated lately, in a table that fits the processor's cache.
//!
//! Two independent steps lead to one state in either order, and the search meets both orders close together. The second
//! is dropped here, before it costs a lookup in the store.

use bytemuck::{Pod, Zeroable};

use super::tree::Key;

const SLOTS: usize = 1 << 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Recent([[u8; size_of::<Key>()]; SLOTS]);

impl Recent {
    pub fn clear(&mut self) {
        self.0.fill(bytemuck::cast(Key::NONE));
    }

    /// Whether the key, which must be that of a state, was here. From now on it is.
    #[inline(always)]
    pub fn repeats(&mut self, key: Key, hash: u64) -> bool {
        let slot = &mut self.0[(hash >> (u64::BITS - SLOTS.ilog2())) as usize];
        bytemuck::cast::<_, Key>(core::mem::replace(slot, bytemuck::cast(key))) == key
    }
}
