//! A store that several threads add to at once, with no lock.
//!
//! A thread takes a number, writes its row, and publishes it by swapping it into an empty slot of the index. A slot never
//! changes again, so whoever loses that race meets the winner's row on looking again. Room is reserved beforehand.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicU32, Ordering};

use crate::memory::{Block, Full, Shared};
use crate::search::codes::{Legend, Packed};
use crate::search::dictionary::same;
use crate::search::index::{Bucket, Index, SLOT, WAYS};
use crate::search::path::Origins;
use crate::search::store::{StateId, Store, Tables};
use crate::search::tree::{Key, NODE_LEN, Node, Unfolded, hash_node};

/// Hands out numbers below a limit. It has a cache line to itself.
#[repr(align(128))]
pub(super) struct Counter {
    next: AtomicU32,
    limit: u32,
}

impl Counter {
    pub fn new(numbers: Range<u32>) -> Self {
        Self { next: numbers.start.into(), limit: numbers.end.max(numbers.start) }
    }

    /// As many as `count` asks for, given how many are left, or else all of those.
    pub fn take(&self, count: impl Fn(u32) -> u32) -> Option<Range<u32>> {
        let after = |next: u32| next + count(self.limit - next).min(self.limit - next);
        let first =
            self.next.try_update(Ordering::Relaxed, Ordering::Relaxed, |next| (next < self.limit).then(|| after(next)));
        first.ok().map(|first| first..after(first))
    }

    pub fn position(&self) -> u32 {
        self.next.load(Ordering::Relaxed)
    }
}

/// Numbers that one thread has taken from a [`Counter`], and not yet published.
///
/// It takes more at once as it goes on, so that threads seldom write to one cache line, and leave few numbers unused.
#[derive(Default)]
struct Stock {
    numbers: Range<u32>,
    refills: u32,
}

impl Stock {
    /// The next number, which stays in stock. They come in multiples of `unit`.
    #[inline(always)]
    fn next(&mut self, counter: &Counter, unit: u32) -> Option<u32> {
        if self.numbers.is_empty() {
            self.numbers = counter.take(|_| (1 + self.refills / 16).min(16) * unit)?;
            self.refills += 1;
        }
        Some(self.numbers.start)
    }
}

/// The store as it was when the threads set out, and its memory.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub memory: Shared<'a>,
    pub store: &'a Store,
}

impl View<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn key(&self, number: u32) -> Key {
        let (memory, records) = (self.memory, &self.store.records);
        match records.plain_offset(number) {
            Some(offset) => Key(u64::from_le(memory.words::<1>(memory.address(&records.block, offset))[0]), 0),
            None => records.read_key(number, |offset| memory.half(memory.address(&records.block, offset))),
        }
    }

    #[inline(always)]
    pub fn set_key(&self, number: u32, key: Key) {
        let (memory, records) = (self.memory, &self.store.records);
        match records.plain_offset(number) {
            Some(offset) => memory.set_words(memory.address(&records.block, offset), &[key.0.to_le()]),
            // Only the ends of a run can share a word with another thread's record.
            None if (1..Origins::RUN - 1).contains(&(number % Origins::RUN)) => {
                let write = |offset, word| memory.set_own_half(memory.address(&records.block, offset), word);
                records.write_key(number, key, write);
            }
            None => records.write_key(number, key, |offset, word| self.set_half(&records.block, offset, word)),
        }
    }

    fn set_half(&self, block: &Block, offset: usize, word: u32) {
        self.memory.replace_half(self.memory.address(block, offset), |_| true, word);
    }

    #[inline(always)]
    fn node_address(&self, number: u32) -> usize {
        self.memory.address(&self.store.dictionary.nodes, number as usize * NODE_LEN)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn node(&self, number: u32) -> Node {
        self.memory.words(self.node_address(number))
    }

    /// It must stay in registers, so [`Self::slot`] reads a slot of it again: a vector that is loaded from words just
    /// stored waits for them to reach the cache.
    #[inline(always)]
    fn bucket(&self, address: usize) -> Bucket {
        bytemuck::cast(self.memory.words::<{ WAYS / 2 }>(address))
    }

    /// The slot of the first candidate.
    #[inline(always)]
    fn slot(&self, bucket: usize, candidates: u32) -> u32 {
        self.memory.half(bucket + candidates.trailing_zeros() as usize % WAYS * SLOT)
    }

    /// The row under `hash` that `matches`, or else the one that `write` makes, and whether it is that one.
    #[inline(always)]
    pub fn enter(
        &self,
        index: &Index,
        hash: u64,
        matches: impl Fn(u32) -> bool,
        mut write: impl FnMut() -> Option<u32>,
    ) -> Option<(u32, bool)> {
        let mut offset = index.home(hash);
        loop {
            let address = self.memory.address(&index.block, offset);
            let bucket = self.bucket(address);
            let (mut candidates, filled) = (index.candidates(&bucket, hash), Index::filled(&bucket));
            while candidates != 0 {
                match index.row(self.slot(address, candidates)) {
                    Some(row) if matches(row) => return Some((row, false)),
                    _ => candidates &= candidates - 1,
                }
            }
            match filled {
                WAYS => offset = index.after(offset),
                filled => {
                    let row = write()?;
                    if self.memory.replace_half(address + filled * SLOT, |old| old == 0, index.slot(hash, row)) {
                        return Some((row, true));
                    }
                }
            }
        }
    }
}

/// One thread's way into the store.
pub(super) struct Access<'a> {
    view: View<'a>,
    origins: &'a Origins,
    states: &'a Counter,
    nodes: &'a Counter,
    spare_states: Stock,
    spare_nodes: Stock,
    code_table: &'a [u8],
    legend: Option<&'a Legend>,
    pub need: Option<Need>,
}

/// A change to the store that has to wait until one thread has it.
#[derive(Debug)]
pub(super) enum Need {
    WiderRecords(Key),
    CodesFor(Vec<u8>),
}

impl<'a> Access<'a> {
    /// Both indexes must have slots, and `states` must start and end at multiples of [`Origins::RUN`].
    pub fn new(
        view: View<'a>,
        origins: &'a Origins,
        states: &'a Counter,
        nodes: &'a Counter,
        (code_table, legend): (&'a [u8], Option<&'a Legend>),
    ) -> Self {
        let (spare_states, spare_nodes) = Default::default();
        Self { view, origins, states, nodes, spare_states, spare_nodes, code_table, legend, need: None }
    }

    /// Whether the state is new. The parents of successive calls must not fall.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn insert(&mut self, key: Key, parent: StateId) -> Result<bool, Full> {
        let view = self.view;
        let write = || self.write_record(key, parent);
        let (_, is_new) = view.enter(&view.store.index, key.hash(), |row| view.key(row) == key, write).ok_or(Full)?;
        self.spare_states.numbers.start += u32::from(is_new);
        Ok(is_new)
    }

    #[inline(always)]
    fn write_record(&mut self, key: Key, parent: StateId) -> Option<u32> {
        let number = self.spare_states.next(self.states, Origins::RUN)?;
        if number.is_multiple_of(Origins::RUN) {
            let offset = (number / Origins::RUN) as usize * size_of::<StateId>();
            self.view.set_half(self.origins.0.block(), offset, parent.0);
        }
        if key.words() > self.view.store.records.key_words(number) {
            self.need = Some(Need::WiderRecords(key));
            return None;
        }
        self.view.set_key(number, key);
        (key != Key::NONE).then_some(number)
    }

    /// Disposes of the numbers that it has not used.
    pub fn close(&mut self) {
        self.spare_states.numbers.clone().for_each(|number| self.view.set_key(number, Key::NONE));
        // Any bytes may be a node, so none can mark a gap. It gets a node that no other number has.
        let mut attempt = 0;
        while let Some(number) = self.spare_nodes.numbers.clone().next() {
            self.number([u64::MAX, number.into(), attempt, u64::MAX]);
            attempt += 1;
        }
    }
}

impl Tables for Access<'_> {
    #[inline(always)]
    fn store(&self) -> &Store {
        self.view.store
    }

    #[inline(always)]
    fn key(&self, id: StateId) -> Key {
        self.view.key(id.0)
    }

    #[inline(always)]
    fn code_table<'t>(&'t self, _: &'t [u8]) -> &'t [u8] {
        self.code_table
    }

    #[inline(always)]
    fn legend(&self) -> Option<&Legend> {
        self.legend
    }

    #[inline(always)]
    fn is_gap(&self, id: StateId) -> bool {
        self.view.key(id.0) == Key::NONE
    }

    #[inline(never)]
    fn unfold<'b>(&self, id: StateId, buffer: &'b mut [u8]) -> Unfolded<'b> {
        Unfolded::new(
            self.view.key(id.0),
            buffer,
            #[inline(always)]
            |number| self.view.node(number),
            self.legend,
        )
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(&self, number: u32) -> Node {
        self.view.node(number)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn number(&mut self, node: Node) -> Option<u32> {
        let view = self.view;
        let write = || {
            let number = self.spare_nodes.next(self.nodes, 1)?;
            view.memory.set_words(view.node_address(number), &node);
            Some(number)
        };
        let (number, is_new) = view.enter(
            &view.store.dictionary.index,
            hash_node(node),
            #[inline(always)]
            |row| same(view.node(row), node),
            write,
        )?;
        self.spare_nodes.numbers.start += u32::from(is_new);
        Some(number)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn pack(&mut self, _: &mut [u8], state: &[u8]) -> Option<Key> {
        match self.view.store.codes.pack(self.code_table, state) {
            Packed::Key(key) => Some(key),
            Packed::Never => None,
            Packed::Unknown => {
                self.need.get_or_insert_with(|| Need::CodesFor(state.into()));
                Some(Key::NONE)
            }
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn guess(&self, index: &Index, hash: u64) -> Option<u32> {
        let address = self.view.memory.address(&index.block, index.home(hash));
        let candidates = index.candidates(&self.view.bucket(address), hash);
        index.row(core::hint::select_unpredictable(candidates == 0, 0, self.view.slot(address, candidates)))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn prefetch(&self, block: &Block, offset: usize) {
        self.view.memory.prefetch(self.view.memory.address(block, offset));
    }

    #[inline(always)]
    fn expect_state(&self, hash: u64) {
        let index = &self.view.store.index;
        self.view.memory.prefetch_to_write(self.view.memory.address(&index.block, index.home(hash)));
    }
}
