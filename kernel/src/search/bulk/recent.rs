//! What a breadth-first search met lately, in tables that fit the processor's cache.
//!
//! Two independent steps lead to one state in either order, and the search meets both orders close together. Likewise a
//! step of one process makes the same nodes from many neighbouring states. Such repeats cost no lookup in the store.

use bytemuck::{Pod, Zeroable};

use crate::search::dictionary::same;
use crate::search::store::Tables;
use crate::search::tree::{Key, Node, hash_node};

const KEYS: usize = if cfg!(fuzzing) { 16 } else { 1 << 12 };
const NODES: usize = if cfg!(fuzzing) { 16 } else { 1 << 11 };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct RecentKeys([[u8; size_of::<Key>()]; KEYS]);

impl RecentKeys {
    pub fn clear(&mut self) {
        self.0.fill(bytemuck::cast(Key::NONE));
    }

    /// Whether the key, which must be that of a state, was here. From now on it is.
    #[inline(always)]
    pub fn repeats(&mut self, key: Key, hash: u64) -> bool {
        let slot = &mut self.0[(hash >> (u64::BITS - KEYS.ilog2())) as usize];
        bytemuck::cast::<_, Key>(core::mem::replace(slot, bytemuck::cast(key))) == key
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Numbered {
    node: Node,
    number: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct RecentNodes([Numbered; NODES]);

impl RecentNodes {
    /// Any bytes may be a node, so an empty slot holds one that belongs in another slot.
    pub fn clear(&mut self) {
        debug_assert!(slot_of([0; 4]) != slot_of([1; 4]));
        for (index, slot) in self.0.iter_mut().enumerate() {
            *slot = Numbered { node: [u64::from(index == slot_of([0; 4])); 4], number: 0 };
        }
    }

    /// See [`Tables::number`].
    #[inline(always)]
    pub fn number(&mut self, tables: &mut impl Tables, node: Node) -> Option<u32> {
        let slot = &mut self.0[slot_of(node)];
        if same(slot.node, node) { Some(slot.number) } else { look_up(slot, tables, node) }
    }
}

#[inline(always)]
fn slot_of(node: Node) -> usize {
    (hash_node(node) >> (u64::BITS - NODES.ilog2())) as usize
}

#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn look_up(slot: &mut Numbered, tables: &mut impl Tables, node: Node) -> Option<u32> {
    *slot = Numbered { node, number: tables.number(node)? };
    Some(slot.number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleared_tables_know_nothing() {
        let (mut keys, mut nodes) = (RecentKeys::zeroed(), RecentNodes::zeroed());
        keys.clear();
        nodes.clear();
        assert!((0..).zip(&nodes.0).all(|(index, slot)| slot_of(slot.node) != index));
        let empty_state = Key(0, 0);
        assert_eq!([(); 2].map(|()| keys.repeats(empty_state, empty_state.hash())), [false, true]);
    }
}
