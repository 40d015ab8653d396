//! Lists and sets that charge their growth to a limit on bytes, and report a refusal instead of aborting.

use alloc::vec::Vec;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

/// The limit is reached, or the allocator has no more.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spent;

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub limit: usize,
    pub used: usize,
}

impl Budget {
    fn left(&self) -> usize {
        self.limit.saturating_sub(self.used)
    }

    /// Makes room for `more` items. Near the limit a list grows in smaller steps, to leave some for the others.
    pub fn reserve<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<(), Spent> {
        let (needed, before) = (list.len() + more, list.capacity());
        if needed <= before {
            return Ok(());
        }
        let affordable = self.left() / size_of::<T>();
        let capacity = needed.max(before + before.min(affordable / 4));
        // Items are numbered in 32 bits.
        if capacity - before > affordable || capacity >= u32::MAX as usize {
            return Err(Spent);
        }
        list.try_reserve_exact(capacity - list.len()).map_err(|_| Spent)?;
        self.used += (list.capacity() - before) * size_of::<T>();
        Ok(())
    }

    pub fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<(), Spent> {
        self.reserve(list, 1).map(|()| list.push(item))
    }
}

/// A set of byte strings, numbered in the order of insertion.
#[derive(Clone, Debug, Default)]
pub(super) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    index: HashTable<u32>,
}

fn key<'a>(bytes: &'a [u8], ends: &[u32], number: u32) -> &'a [u8] {
    let start = number.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &bytes[start as usize..ends[number as usize] as usize]
}

impl Keys {
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn get(&self, number: u32) -> &[u8] {
        key(&self.bytes, &self.ends, number)
    }

    pub fn find(&self, wanted: &[u8]) -> Option<u32> {
        self.index.find(xxh3_64(wanted), |&number| self.get(number) == wanted).copied()
    }

    /// Adds a key that is not in the set.
    pub fn add(&mut self, new: &[u8], budget: &mut Budget) -> Result<u32, Spent> {
        let Self { bytes, ends, index } = self;
        budget.reserve(bytes, new.len())?;
        budget.reserve(ends, 1)?;
        if index.len() == index.capacity() {
            let before = index.allocation_size();
            // The old table lives until the new one, of twice its size, is filled.
            if before.saturating_mul(2).max(64) > budget.left() {
                return Err(Spent);
            }
            index.try_reserve(1, |&number| xxh3_64(key(bytes, ends, number))).map_err(|_| Spent)?;
            budget.used += index.allocation_size() - before;
        }
        let number = ends.len() as u32;
        bytes.extend_from_slice(new);
        ends.push(bytes.len() as u32);
        index.insert_unique(xxh3_64(new), number, |&number| xxh3_64(key(bytes, ends, number)));
        Ok(number)
    }

    pub fn intern(&mut self, key: &[u8], budget: &mut Budget) -> Result<u32, Spent> {
        self.find(key).map_or_else(|| self.add(key, budget), Ok)
    }

    /// Takes time in proportion to the keys, however many there once were.
    pub fn clear(&mut self, budget: &mut Budget) {
        if self.index.capacity() > 64 * self.ends.len().max(4) {
            budget.used -= core::mem::take(&mut self.index).allocation_size();
        }
        self.bytes.clear();
        self.ends.clear();
        self.index.clear();
    }
}
