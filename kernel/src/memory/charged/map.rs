//! Hash tables whose growth is charged, and may fail. They cannot be iterated, so no result depends on a hash.

use core::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Budget, Fallible, GiveUp};

/// Pairs of 32-bit words. One type of entry serves every table, which keeps the code small.
#[derive(Debug)]
struct Pairs {
    table: HashTable<(u32, u32)>,
    budget: Budget,
}

fn spread(key: u32) -> u64 {
    let product = u64::from(key).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 32)
}

impl Pairs {
    fn new(budget: &Budget) -> Self {
        Self { table: HashTable::new(), budget: budget.clone() }
    }

    fn add(&mut self, key: u32, value: u32) -> Fallible<()> {
        let rehash = |entry: &(u32, u32)| spread(entry.0);
        if self.table.len() == self.table.capacity() {
            let old = self.table.allocation_size();
            let most = old.saturating_mul(2).max(512);
            self.budget.charge(most)?;
            let grown = self.table.try_reserve(self.table.len().max(14), rehash);
            self.budget.refund(most);
            self.budget.refund(old);
            self.budget.charge(self.table.allocation_size())?;
            grown.map_err(|_| GiveUp::Memory)?;
        }
        self.table.insert_unique(spread(key), (key, value), rehash);
        Ok(())
    }
}

impl Drop for Pairs {
    fn drop(&mut self) {
        self.budget.refund(self.table.allocation_size());
    }
}

/// A map from one word to another.
#[derive(Debug)]
pub(crate) struct Map(Pairs);

impl Map {
    pub fn new(budget: &Budget) -> Self {
        Self(Pairs::new(budget))
    }

    pub fn get(&self, key: u32) -> Option<u32> {
        self.0.table.find(spread(key), |entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Returns the value that the key had.
    pub fn insert(&mut self, key: u32, value: u32) -> Fallible<Option<u32>> {
        match self.0.table.find_mut(spread(key), |entry| entry.0 == key) {
            Some(entry) => Ok(Some(core::mem::replace(&mut entry.1, value))),
            None => self.0.add(key, value).map(|()| None),
        }
    }

    pub fn clear(&mut self) {
        self.0.table.clear();
    }
}

/// Finds items that are kept elsewhere, by their contents.
#[derive(Debug)]
pub(crate) struct Index {
    pairs: Pairs,
    hasher: DefaultHashBuilder,
}

impl Index {
    pub fn new(budget: &Budget) -> Self {
        Self { pairs: Pairs::new(budget), hasher: DefaultHashBuilder::default() }
    }

    pub fn hash(&self, contents: impl Hash) -> u32 {
        self.hasher.hash_one(contents) as u32
    }

    pub fn find(&self, hash: u32, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        self.pairs.table.find(spread(hash), |entry| entry.0 == hash && is_it(entry.1)).map(|entry| entry.1)
    }

    /// Adds an item that [`Self::find`] did not find.
    pub fn add(&mut self, hash: u32, item: u32) -> Fallible<()> {
        self.pairs.add(hash, item)
    }

    pub fn copy(&self, budget: &Budget) -> Fallible<Self> {
        budget.charge(self.pairs.table.allocation_size())?;
        let pairs = Pairs { table: self.pairs.table.clone(), budget: budget.clone() };
        Ok(Self { pairs, hasher: self.hasher.clone() })
    }
}
