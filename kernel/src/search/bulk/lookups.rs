//! Nodes that wait for their numbers, so that the dictionary's cache misses overlap.

use bytemuck::{Pod, Zeroable};

use super::CAPACITY;
use crate::memory::Full;
use crate::search::dictionary::same;
use crate::search::store::Tables;
use crate::search::tree::{NODE_LEN, Node, PARTS, hash_node};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Lookup {
    node: Node,
    hash: u64,
    guess: u32,
    /// Who wants the number, and in which of its places.
    owner: u16,
    place: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Lookups {
    len: u32,
    lookups: [Lookup; CAPACITY * PARTS],
}

impl Lookups {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.lookups.len() - self.len as usize
    }

    /// It takes no branch, which would be mispredicted, so there must be room either way.
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, node: Node, (owner, place): (u32, usize)) {
        let lookup = &mut self.lookups[self.len as usize];
        (lookup.node, lookup.owner, lookup.place) = (node, owner as u16, place as u16);
        self.len += u32::from(is_wanted);
    }

    /// Changes one of the numbers that a waiting node is made of.
    #[inline(always)]
    pub fn set_number(&mut self, index: usize, place: usize, number: u32) {
        let words: &mut [[u8; 4]; 12] = bytemuck::cast_mut(&mut self.lookups[index]);
        words[place ^ usize::from(cfg!(target_endian = "big"))] = number.to_ne_bytes();
    }

    /// Tells each owner its number, and forgets them. Fails if a node is new and cannot be added.
    #[inline(always)]
    pub fn answer(&mut self, tables: &mut impl Tables, mut tell: impl FnMut((usize, usize), u32)) -> Result<(), Full> {
        let lookups = &mut self.lookups[..self.len as usize];
        self.len = 0;
        let can_guess = tables.store().dictionary.len > 0;
        if can_guess {
            guess(lookups, tables);
        }
        for &mut Lookup { node, guess, owner, place, .. } in lookups {
            let is_guessed = can_guess && same(tables.node(guess), node);
            tell((owner.into(), place.into()), if is_guessed { guess } else { number(tables, node).ok_or(Full)? });
        }
        Ok(())
    }
}

#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn guess(lookups: &mut [Lookup], tables: &impl Tables) {
    let dictionary = &tables.store().dictionary;
    for lookup in lookups.iter_mut() {
        lookup.hash = hash_node(lookup.node);
        tables.prefetch_bucket(&dictionary.index, lookup.hash);
    }
    for lookup in lookups {
        lookup.guess = tables.guess(&dictionary.index, lookup.hash).unwrap_or(0);
        tables.prefetch(&dictionary.nodes, lookup.guess as usize * NODE_LEN);
    }
}

#[inline(never)]
fn number(tables: &mut impl Tables, node: Node) -> Option<u32> {
    tables.number(node)
}
