//! Numbers distinct values in order of arrival. The table is never iterated, so its hashes cannot affect a result.

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashMap;

pub(super) struct Interner<T> {
    numbers: HashMap<T, u32>,
    values: Vec<T>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn new() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }

    pub fn intern(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }

    /// Indexed by number.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}
