//! Exact compression of a state into a short key, after Laarman, van de Pol and Weber's tree compression.
//!
//! A state is cut into three parts, and each part into leaves of up to 32 bytes. A dictionary numbers the distinct
//! leaves. The numbers of a part's leaves are a shorter string, which is cut and numbered in turn until one top node
//! holds it, and the key is the numbers of the three tops. So states are equal exactly when their keys are.
//!
//! A successor differs from its parent in few leaves. Both are laid out alike in buffers, each state followed by its
//! strings of numbers, and only the nodes that differ are looked up.

use bytemuck::{Pod, Zeroable};

use super::codes::{self, Legend};
use crate::memory::{bytes, scan};

pub(super) const PARTS: usize = 3;
pub(super) const NODE_LEN: usize = 32;
const NUMBER_LEN: usize = size_of::<u32>();
/// A top node ends with the length of the whole state.
const TOP_LEN: usize = NODE_LEN - size_of::<u32>();
/// More than a top can hold the numbers of.
#[cfg(feature = "alloc")]
const MAX_LEAVES: usize = NODE_LEN / NUMBER_LEN;
/// The most nodes that keys can name.
pub(super) const MAX_NODES: u32 = 1 << 31;

pub(super) type Node = [u64; 4];

/// Stands for a state. Its words are stored up to the last that is not zero.
///
/// With the lowest bit set, the low 21 bits of each top follow, and their high 10 bits, which few searches need, are in
/// the second word. With only the next bit set it is [packed](super::codes). With neither, the first byte is four times
/// the state's length and the rest are the state.
#[derive(Clone, Copy, Debug, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key(pub u64, pub u64);

/// In registers. A comparison of vectors would load words that were just stored, and wait for them to reach the cache.
impl PartialEq for Key {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn eq(&self, other: &Self) -> bool {
        (self.0 ^ other.0) | (self.1 ^ other.1) == 0
    }
}

impl Key {
    /// Of no state. A state gets it when the dictionary lacks one of its nodes and cannot add it.
    pub const NONE: Self = Self(0xFC, 0);
    pub const PACKED: u64 = 2;

    #[inline(always)]
    pub fn is_packed(self) -> bool {
        self.0 & 3 == Self::PACKED
    }

    /// The longest state that is its own key. Where states can be long, a few short ones must not widen every key.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn max_whole_len(max_state_len: usize) -> usize {
        if max_state_len < size_of::<Self>() { max_state_len } else { size_of::<u64>() - 1 }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of_tops(tops: [u32; PARTS]) -> Self {
        let [a, b, c] = [u64::from(tops[0]), u64::from(tops[1]), u64::from(tops[2])];
        let low = |top: u64| top & 0x1F_FFFF;
        Self(1 | low(a) << 1 | low(b) << 22 | low(c) << 43, a >> 21 | b >> 21 << 10 | c >> 21 << 20)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn tops(self) -> Option<[u32; PARTS]> {
        let Self(low, high) = self;
        let top = |part: usize| (low >> (1 + 21 * part) & 0x1F_FFFF | (high >> (10 * part) & 0x3FF) << 21) as u32;
        (low & 1 != 0).then(|| [top(0), top(1), top(2)])
    }

    /// The key of the short state in `buffer[..len]`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn whole(buffer: &[u8], len: usize) -> Self {
        let [low, high, ..] = read_start(buffer, 0, len);
        Self(low << 8 | (len as u64) << 2, high << 8 | low >> 56)
    }

    /// How many of its 32-bit words must be stored.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn words(self) -> usize {
        2 + usize::from(self.1 != 0) + usize::from(self.1 >> 32 != 0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn hash(self) -> u64 {
        hash_node([self.0, self.1, 0, 0])
    }
}

/// Products of 64 bits, since wider ones are slow on WebAssembly and microcontrollers.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn hash_node([a, b, c, d]: Node) -> u64 {
    let sum = a.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ b.wrapping_mul(0xC2B2_AE3D_27D4_EB4F).rotate_left(32)
        ^ c.wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(16)
        ^ d.wrapping_mul(0x94D0_49BB_1331_11EB).rotate_left(48);
    (sum ^ sum >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// How a state of some length is cut, and laid out in a buffer.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    len: usize,
    /// The parts are of one length, so they may share a byte.
    part_len: usize,
    leaf_len: usize,
    /// Of one part. None if the top holds the part itself.
    leaves: usize,
    /// The strings of numbers of one part, and the bytes that they take when each is padded to whole nodes.
    levels: u32,
    numbers_len: usize,
    /// The bytes that a top holds.
    top_len: usize,
}

impl Shape {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn of(len: usize) -> Self {
        let part_len = len.div_ceil(PARTS);
        let mut shape = Self { len, part_len, top_len: part_len, ..Self::default() };
        if part_len > TOP_LEN {
            shape.leaves = part_len.div_ceil(NODE_LEN);
            shape.leaf_len = (part_len as u32).div_ceil(shape.leaves as u32) as usize;
            while shape.top_len > TOP_LEN {
                shape.top_len = shape.string_len(shape.levels);
                shape.levels += 1;
                shape.numbers_len += shape.top_len.next_multiple_of(NODE_LEN);
            }
        }
        shape
    }

    /// The bytes of the numbers at a level, where level 0 numbers the leaves.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn string_len(&self, level: u32) -> usize {
        (((self.leaves - 1) >> (3 * level)) + 1) * NUMBER_LEN
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn part_start(&self, part: usize) -> usize {
        (self.len - self.part_len) * part / 2
    }

    /// Nodes are read and written whole, so a node's worth of padding follows the state.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn numbers_start(&self, part: usize) -> usize {
        self.len + NODE_LEN + part * self.numbers_len
    }
}

/// The length of a buffer in which any state up to this long can be folded or unfolded.
pub(super) fn buffer_len(max_state_len: usize) -> usize {
    Shape::of(max_state_len).numbers_start(PARTS)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn little_endian([a, b, c, d]: Node) -> Node {
    [a.to_le(), b.to_le(), c.to_le(), d.to_le()]
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn read_node(bytes: &[u8], at: usize) -> Node {
    little_endian(bytes::read(bytes, at))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn write_node(bytes: &mut [u8], at: usize, node: Node) {
    bytes[at..at + NODE_LEN].copy_from_slice(bytemuck::bytes_of(&little_endian(node)));
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn read_number(bytes: &[u8], at: usize) -> u32 {
    u32::from_le(bytes::read(bytes, at))
}

/// A node of the first `len` bytes at `at`, and then zeros.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn read_start(bytes: &[u8], at: usize, len: usize) -> Node {
    static WINDOW: [[u8; NODE_LEN]; 2] = [[0xFF; NODE_LEN], [0; NODE_LEN]];
    let ([a, b, c, d], mask) = (read_node(bytes, at), read_node(WINDOW.as_flattened(), NODE_LEN - len));
    [a & mask[0], b & mask[1], c & mask[2], d & mask[3]]
}

/// The top that holds `len` bytes from `at`, in a state of `state_len`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn read_top(bytes: &[u8], at: usize, len: usize, state_len: u32) -> Node {
    let [a, b, c, d] = read_start(bytes, at, len);
    [a, b, c, d | u64::from(state_len) << 32]
}

/// A state whose nodes are numbered but for its tops. Those are many, so a batch looks them up together.
pub(super) struct Folded {
    /// Where each top's bytes are, and whether it still needs its number.
    pub parts: [(usize, bool); PARTS],
    pub top_len: usize,
    /// How much of the buffer must be kept until then.
    pub end: usize,
}

/// A state in a buffer, with the numbers of all its nodes. The default is no state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unfolded<'a> {
    pub buffer: &'a [u8],
    len: usize,
    /// The default if it is no tree.
    shape: Shape,
    pub tops: [u32; PARTS],
}

impl<'a> Unfolded<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(key: Key, buffer: &'a mut [u8], node: impl Fn(u32) -> Node, legend: Option<&Legend>) -> Self {
        let Some(tops) = key.tops() else {
            let Key(low, high) = key;
            if let Some(legend) = legend.filter(|_| key.is_packed()) {
                return Self { len: codes::unpack(key, buffer, legend), buffer, ..Self::default() };
            }
            write_node(buffer, 0, [low >> 8 | high << 56, high >> 8, 0, 0]);
            return Self { buffer, len: usize::from(low as u8 >> 2), ..Self::default() };
        };
        let shape = Shape::of((node(tops[0])[3] >> 32) as usize);
        for (part, &top) in tops.iter().enumerate() {
            if shape.levels == 0 {
                write_node(buffer, shape.part_start(part), node(top));
                continue;
            }
            let (mut level, mut end) = (shape.levels, shape.numbers_start(part + 1));
            let mut start = |level: u32| match level.checked_sub(1) {
                Some(below) => {
                    end -= shape.string_len(below).next_multiple_of(NODE_LEN);
                    (end, NODE_LEN)
                }
                None => (shape.part_start(part), shape.leaf_len),
            };
            let (mut from, _) = start(level);
            write_node(buffer, from, node(top));
            while level > 0 {
                level -= 1;
                let (to, stride) = start(level);
                for index in 0..shape.string_len(level) / NUMBER_LEN {
                    write_node(buffer, to + index * stride, node(read_number(buffer, from + index * NUMBER_LEN)));
                }
                from = to;
            }
        }
        Self { buffer, len: shape.len, shape, tops }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn state(&self) -> &'a [u8] {
        &self.buffer[..self.len]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn differs(&self, buffer: &[u8], at: usize, len: usize) -> bool {
        scan::differ(&bytes::read(buffer, at), &bytes::read(self.buffer, at), len)
    }

    /// Folds the state in `buffer[..len]`, which is likely to resemble this one. `None` if a node gets no number.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn fold(&self, buffer: &mut [u8], len: usize, number: impl FnMut(Node) -> Option<u32>) -> Option<Folded> {
        if len != self.shape.len || self.shape.levels > 0 {
            return self.fold_levels(buffer, len, number);
        }
        let top_len = self.shape.top_len;
        let part = |at| (at, self.differs(buffer, at, top_len));
        Some(Folded { parts: [part(0), part(self.shape.part_start(1)), part(len - top_len)], top_len, end: len })
    }

    #[inline(never)]
    fn fold_levels(
        &self,
        buffer: &mut [u8],
        len: usize,
        mut number: impl FnMut(Node) -> Option<u32>,
    ) -> Option<Folded> {
        let is_alike = len == self.shape.len;
        let shape = if is_alike { self.shape } else { Shape::of(len) };
        let mut parts = [(0, true); PARTS];
        for (part, (from, has_changed)) in parts.iter_mut().enumerate() {
            let (mut to, mut stride, mut string_len) = (shape.numbers_start(part), shape.leaf_len, shape.part_len);
            *from = shape.part_start(part);
            while *has_changed && string_len > TOP_LEN {
                let (mut at, end, string) = (*from, *from + string_len, to);
                *has_changed = false;
                while at < end {
                    let node_len = stride.min(end - at);
                    let found = if is_alike && !self.differs(buffer, at, node_len) {
                        read_number(self.buffer, to)
                    } else {
                        *has_changed = true;
                        number(read_start(buffer, at, node_len))?
                    };
                    buffer[to..to + NUMBER_LEN].copy_from_slice(&found.to_le_bytes());
                    (at, to) = (at + stride, to + NUMBER_LEN);
                }
                (*from, string_len, stride) = (string, to - string, NODE_LEN);
                to = string + string_len.next_multiple_of(NODE_LEN);
            }
        }
        Some(Folded { parts, top_len: shape.top_len, end: shape.numbers_start(PARTS) })
    }
}

/// By masks: to index the node would pass it through memory, where its load waits for the narrower store.
#[cfg(feature = "alloc")]
#[inline(always)]
fn with_number(node: Node, index: usize, number: u32) -> Node {
    static WINDOW: [[[u8; NUMBER_LEN]; MAX_LEAVES]; 2] = {
        let mut window = [[[0; _]; _]; _];
        window[1][0] = [0xFF; _];
        window
    };
    let mask = read_node(WINDOW.as_flattened().as_flattened(), NODE_LEN - index * NUMBER_LEN);
    let twice = u64::from(number) * (1 << 32 | 1);
    core::array::from_fn(|word| node[word] & !mask[word] | twice & mask[word])
}

/// Most trees are shallow: a top holds its part, or the numbers of the part's leaves.
#[cfg(feature = "alloc")]
impl Unfolded<'_> {
    #[inline(always)]
    pub fn is_shallow_and_of(&self, len: usize) -> bool {
        len > 0 && len == self.shape.len && self.shape.levels <= 1
    }

    /// The key of the state at the start of `buffer`, which is as long as this shallow tree. It needs no room to fold.
    #[inline(always)]
    pub fn key_like(&self, buffer: &[u8], mut number: impl FnMut(Node) -> Option<u32>) -> Option<Key> {
        let Shape { len, part_len, leaf_len, levels, top_len, .. } = self.shape;
        let (mut changes, mut tops) = (self.changed_leaves(buffer), self.tops);
        while changes != 0 {
            let part = changes.trailing_zeros() as usize / MAX_LEAVES;
            let start = self.shape.part_start(part);
            let mut leaves = (changes >> (part * MAX_LEAVES)) as u8;
            changes ^= u32::from(leaves) << (part * MAX_LEAVES);
            let (bytes, at) = if levels == 0 { (buffer, start) } else { (self.buffer, self.shape.numbers_start(part)) };
            let mut top = read_top(bytes, at, top_len, len as u32);
            while levels > 0 && leaves != 0 {
                let leaf = leaves.trailing_zeros() as usize;
                let found =
                    number(read_start(buffer, start + leaf * leaf_len, leaf_len.min(part_len - leaf * leaf_len)))?;
                top = with_number(top, leaf, found);
                leaves &= leaves - 1;
            }
            tops[part] = number(top)?;
        }
        Some(Key::of_tops(tops))
    }

    /// For each part [`MAX_LEAVES`] bits, which tell the leaves that differ. A part with none counts as one.
    #[inline(always)]
    fn changed_leaves(&self, buffer: &[u8]) -> u32 {
        let Shape { part_len, leaf_len, leaves, .. } = self.shape;
        let starts = [0, 1, 2].map(|part| self.shape.part_start(part));
        let changes = |at: usize, len: usize| {
            let part = |part: usize| u32::from(self.differs(buffer, starts[part] + at, len)) << (part * MAX_LEAVES);
            part(0) | part(1) | part(2)
        };
        let whole = leaves.saturating_sub(1);
        let last = changes(whole * leaf_len, part_len - whole * leaf_len);
        (0..whole).rfold(last, |later, leaf| later << 1 | changes(leaf * leaf_len, leaf_len))
    }
}

/// The key of the state in `buffer[..len]`, with no batch. It is folded there, against a state that is `like` it.
#[cfg(feature = "alloc")]
pub(super) fn fold_whole(
    buffer: &mut [u8],
    len: usize,
    like: &Unfolded,
    mut number: impl FnMut(Node) -> Option<u32>,
) -> Option<Key> {
    let (Folded { parts, top_len, .. }, mut tops) = (like.fold(buffer, len, &mut number)?, like.tops);
    for (top, (at, _)) in tops.iter_mut().zip(parts).filter(|(_, (_, has_changed))| *has_changed) {
        *top = number(read_top(buffer, at, top_len, len as u32))?;
    }
    Some(Key::of_tops(tops))
}

#[cfg(test)]
pub(super) fn key_of(state: &[u8], like: &Unfolded, number: impl FnMut(Node) -> Option<u32>) -> Option<Key> {
    let mut buffer = std::vec![0xEE; buffer_len(state.len())];
    buffer[..state.len()].copy_from_slice(state);
    if state.len() <= Key::max_whole_len(15) {
        return Some(Key::whole(&buffer, state.len()));
    }
    fold_whole(&mut buffer, state.len(), like, number)
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;

    fn fold(base: &Unfolded, state: &[u8], nodes: &mut Vec<Node>, lookups: &mut usize) -> Key {
        let key = key_of(state, base, |node| {
            *lookups += 1;
            let number = nodes.iter().position(|known| *known == node).unwrap_or(nodes.len());
            nodes.extend((number == nodes.len()).then_some(node));
            Some(number as u32)
        });
        key.unwrap()
    }

    #[test]
    fn a_state_has_one_key_whatever_it_is_folded_against() {
        for len in (0..800).chain([5375, 5376, 5377, 6200, 50_000]) {
            let (nodes, mut buffer) = (&mut Vec::new(), vec![0x55; buffer_len(len)]);
            let state: Vec<u8> = (0..len).map(|at| (at * at % 251) as u8).collect();
            let key = fold(&Unfolded::default(), &state, nodes, &mut 0);
            let parent = Unfolded::new(key, &mut buffer, |number| nodes[number as usize], None);
            assert_eq!(parent.state(), state);
            assert_eq!(fold(&parent, &state, nodes, &mut 0), key);
            for at in (0..len).step_by(1 + len / 40).chain(len.checked_sub(1)) {
                let (mut successor, mut lookups) = (state.clone(), 0);
                successor[at] ^= 0x80;
                let changed = fold(&parent, &successor, nodes, &mut lookups);
                assert!(changed != key && lookups <= 2 * (parent.shape.levels as usize + 1));
                assert_eq!(changed, fold(&Unfolded::default(), &successor, nodes, &mut 0));
                if len > 15 && parent.is_shallow_and_of(len) {
                    let padded = [&successor[..], &[0xEE; NODE_LEN]].concat();
                    let known = |node| nodes.iter().position(|known| *known == node).map(|number| number as u32);
                    assert_eq!(parent.key_like(&padded, known), Some(changed));
                }
                let mut buffer = vec![0; buffer_len(len)];
                assert_eq!(
                    Unfolded::new(changed, &mut buffer, |number| nodes[number as usize], None).state(),
                    successor
                );
            }
            assert!(buffer_len(len) < buffer_len(len + 1));
        }
    }

    #[test]
    fn zeros_of_different_lengths_differ() {
        let nodes = &mut Vec::new();
        let mut keys: Vec<_> = (0..300).map(|len| fold(&Unfolded::default(), &vec![0; len], nodes, &mut 0).0).collect();
        keys.sort_unstable();
        keys.dedup();
        assert_eq!(keys.len(), 300);
    }

    #[test]
    fn a_key_keeps_the_largest_numbers_and_is_short_for_small_ones() {
        for tops in [[0; 3], [MAX_NODES - 1, 0, 1 << 21], [5, MAX_NODES - 1, 0x1F_FFFF], [MAX_NODES - 1; 3]] {
            assert_eq!(Key::of_tops(tops).tops(), Some(tops));
        }
        assert_eq!(Key::of_tops([0x1F_FFFF; 3]).1, 0);
    }
}
