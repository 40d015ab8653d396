//! The set of states seen: an append-only run of records under a hash index.
//!
//! A record is a few words that belong to the engine, and the state's [`Key`]. Equality is always decided by keys, which
//! lose nothing. Records are numbered in the order of insertion, so a breadth-first frontier is a range of numbers.

use bytemuck::{Pod, Zeroable};

use super::codes::{Codes, Legend, Packed};
use super::dictionary::Dictionary;
use super::index::Index;
use super::tree::{Key, Node, Unfolded};
use crate::memory::{Block, Full, Workspace};

pub(super) const WORD: usize = size_of::<u32>();

/// Names a stored state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct StateId(pub u32);

impl StateId {
    pub const FIRST: Self = Self(0);
    /// The parent of the initial states.
    pub const ROOT: Self = Self(u32::MAX);

    /// The state inserted after this one. [`Self::ROOT`] comes before all.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// Keys take two words until one needs three or four, and then all later ones do.
#[derive(Debug, Default)]
pub(super) struct Records {
    pub block: Block,
    pub len: u32,
    /// The engine's part of a record, in bytes.
    header_len: usize,
    /// The first records whose keys have a third and a fourth word.
    wider_from: [u32; 2],
}

impl Records {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn offset(&self, number: u32) -> usize {
        let wider = |word: usize| number.saturating_sub(self.wider_from[word]) as usize;
        number as usize * (self.header_len + 2 * WORD) + (wider(0) + wider(1)) * WORD
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn key_words(&self, number: u32) -> usize {
        2 + usize::from(number >= self.wider_from[0]) + usize::from(number >= self.wider_from[1])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn key_offset(&self, number: u32) -> usize {
        self.plain_offset(number).unwrap_or_else(|| self.offset(number) + self.header_len)
    }

    /// Reads a key through `word`, which takes an offset.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn read_key(&self, number: u32, word: impl Fn(usize) -> u32) -> Key {
        let (offset, words) = (self.key_offset(number), self.key_words(number));
        let word = |index: usize| if index < words { u64::from(u32::from_le(word(offset + index * WORD))) } else { 0 };
        Key(word(0) | word(1) << 32, word(2) | word(3) << 32)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn write_key(&self, number: u32, key: Key, mut write: impl FnMut(usize, u32)) {
        let (offset, key) = (self.key_offset(number), [key.0, key.1]);
        for index in 0..self.key_words(number) {
            write(offset + index * WORD, ((key[index / 2 % 2] >> (index % 2 * 32)) as u32).to_le());
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn key(&self, workspace: &Workspace, number: u32) -> Key {
        if let Some(offset) = self.plain_offset(number) {
            return Key(u64::from_le(workspace.read(self.block.address(workspace, offset))), 0);
        }
        self.wide_key(workspace, number)
    }

    /// Where the key is, if it is one aligned `u64`, as in most breadth-first searches.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn plain_offset(&self, number: u32) -> Option<usize> {
        (number < self.wider_from[0] && self.header_len == 0).then_some(number as usize * size_of::<u64>())
    }

    #[cfg_attr(any(target_os = "none", built_small), inline(never))]
    #[cfg_attr(not(any(target_os = "none", built_small)), inline(always))]
    fn wide_key(&self, workspace: &Workspace, number: u32) -> Key {
        let (address, contiguous) = self.block.piece(workspace, self.key_offset(number), size_of::<Key>());
        if !cfg!(target_os = "none") && contiguous == size_of::<Key>() {
            let [low, high]: [u64; 2] = workspace.read(address);
            let mask =
                |word: usize| u64::from(u32::from(number >= self.wider_from[word]).wrapping_neg()) << (32 * word);
            return Key(u64::from_le(low), u64::from_le(high) & (mask(0) | mask(1)));
        }
        self.scattered_key(workspace, number)
    }

    #[cfg_attr(not(target_os = "none"), cold, inline(never))]
    fn scattered_key(&self, workspace: &Workspace, number: u32) -> Key {
        self.read_key(number, |offset| workspace.read(self.block.address(workspace, offset)))
    }

    /// Makes the records still to come wide enough for this key.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn widen_for(&mut self, key: Key) {
        if key.words() > 2 {
            self.wider_from[..key.words() - 2].iter_mut().for_each(|from| *from = self.len.min(*from));
        }
    }

    /// Writes the record after the last, with a header of zeros.
    #[cfg_attr(not(target_os = "none"), inline(never))]
    #[cfg_attr(built_small, optimize(speed))]
    fn write_row(&mut self, workspace: &mut Workspace, key: Key) -> Result<(), Full> {
        self.widen_for(key);
        let start = self.offset(self.len);
        self.block.reserve(workspace, start + self.row_len())?;
        let mut write = |offset, word: u32| workspace.write(self.block.address(workspace, offset), word);
        (0..self.header_len / WORD).for_each(|word| write(start + word * WORD, 0));
        let (address, contiguous) = self.block.piece(workspace, start + self.header_len, size_of::<Key>());
        if !cfg!(target_os = "none") && contiguous == size_of::<Key>() {
            // What lies beyond a shorter key is no record's yet.
            workspace.write(address, [key.0.to_le(), key.1.to_le()]);
        } else {
            self.write_key(self.len, key, |offset, word| workspace.write(self.block.address(workspace, offset), word));
        }
        Ok(())
    }

    fn row_len(&self) -> usize {
        self.header_len + self.key_words(self.len) * WORD
    }
}

#[derive(Debug, Default)]
pub(super) struct Store {
    pub records: Records,
    pub index: Index,
    pub dictionary: Dictionary,
    pub codes: Codes,
}

impl Store {
    /// Each record gets `words` words for the engine, which start as zero.
    pub fn new(words: usize) -> Self {
        let records = Records { header_len: words * WORD, wider_from: [u32::MAX; 2], ..Records::default() };
        Self { records, ..Self::default() }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn len(&self) -> usize {
        self.records.len as usize
    }

    /// The number that the next new state gets.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn end(&self) -> StateId {
        StateId(self.records.len)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn word_address(&self, workspace: &Workspace, id: StateId, word: usize) -> usize {
        self.records.block.address(workspace, self.records.offset(id.0) + word * WORD)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word(&self, workspace: &Workspace, id: StateId, word: usize) -> u32 {
        workspace.read(self.word_address(workspace, id, word))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn set_word(&self, workspace: &mut Workspace, id: StateId, word: usize, value: u32) {
        workspace.write(self.word_address(workspace, id, word), value);
    }

    /// Threads reserve numbers in runs, and those that they leave unused name no state.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_gap(&self, workspace: &Workspace, id: StateId) -> bool {
        cfg!(feature = "threads") && id != StateId::ROOT && self.records.key(workspace, id.0) == Key::NONE
    }

    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn unfold<'b>(&self, workspace: &Workspace, id: StateId, buffer: &'b mut [u8]) -> Unfolded<'b> {
        let node = |number| self.dictionary.get(workspace, number);
        Unfolded::new(self.records.key(workspace, id.0), buffer, node, self.codes.legend(workspace))
    }

    /// Copies the state into `buffer`, which is of [`buffer_len`](super::tree::buffer_len). [`StateId::ROOT`] has none.
    #[inline]
    pub fn load<'b>(&self, workspace: &Workspace, id: StateId, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        (id != StateId::ROOT).then(|| self.unfold(workspace, id, buffer).state())
    }

    /// Like [`Self::insert`], with no probe if the state is the `guess` that a batch made.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn insert_guessed(
        &mut self,
        workspace: &mut Workspace,
        (key, guess): (Key, StateId),
    ) -> Result<(StateId, bool), Full> {
        if guess != StateId::ROOT && self.records.key(workspace, guess.0) == key {
            return Ok((guess, false));
        }
        self.insert(workspace, key)
    }

    pub fn find(&self, workspace: &Workspace, key: Key) -> Option<StateId> {
        self.index.find(workspace, key.hash(), |number| self.records.key(workspace, number) == key).ok().map(StateId)
    }

    /// The state's number, and whether it is new.
    #[cfg_attr(built_small, optimize(speed))]
    pub fn insert(&mut self, workspace: &mut Workspace, key: Key) -> Result<(StateId, bool), Full> {
        self.insert_inline(workspace, key)
    }

    #[inline(always)]
    pub fn insert_inline(&mut self, workspace: &mut Workspace, key: Key) -> Result<(StateId, bool), Full> {
        let (hash, records) = (key.hash(), &mut self.records);
        let vacancy = match self.index.find(workspace, hash, |number| records.key(workspace, number) == key) {
            Ok(number) => return Ok((StateId(number), false)),
            Err(_) if key == Key::NONE => return Err(Full),
            Err(vacancy) => vacancy,
        };
        let number = records.len;
        match records.plain_offset(number).filter(|_| key.1 == 0) {
            Some(offset) => {
                records.block.reserve(workspace, offset + size_of::<u64>())?;
                workspace.write(records.block.address(workspace, offset), key.0.to_le());
            }
            None => records.write_row(workspace, key)?,
        }
        self.index.fill(workspace, vacancy, hash, number)?;
        records.len += 1;
        Ok((StateId(number), true))
    }

    /// From now on states are only looked up, so those that are not stored cost no memory.
    pub fn seal(&mut self) {
        self.dictionary.is_sealed = true;
    }

    /// Whether [`Self::grow`] must be called, perhaps many times, before `coming` more lookups or insertions.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_crowded(&self, coming: usize) -> bool {
        let is_short = self.index.is_crowded(self.len() + coming) || self.dictionary.is_crowded(0);
        (is_short && !self.dictionary.is_sealed) || self.index.is_rebuilding() || self.dictionary.index.is_rebuilding()
    }

    pub fn grow(&mut self, workspace: &mut Workspace) {
        let Self { records, index, dictionary, .. } = self;
        if dictionary.index.is_rebuilding() || (dictionary.is_crowded(0) && !index.is_rebuilding()) {
            return dictionary.grow(workspace);
        }
        let hash = |workspace: &Workspace, number| {
            Some(records.key(workspace, number)).filter(|&key| key != Key::NONE).map(Key::hash)
        };
        index.grow(workspace, records.len, records.row_len(), hash);
    }

    /// The memory that [`Self::release_index`] would free.
    pub fn index_bytes(&self) -> usize {
        self.index.bytes() + self.dictionary.index.bytes()
    }

    /// States can still be loaded afterwards, but not found or inserted.
    pub fn release_index(&mut self, workspace: &mut Workspace) {
        self.index.release(workspace);
        self.dictionary.index.release(workspace);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.index.release(workspace);
        self.dictionary.release(workspace);
        self.codes.release(workspace);
        self.records.block.release(workspace);
        self.records.len = 0;
    }
}

/// What a batch needs of a store, whether one thread owns it or several share it.
pub(super) trait Tables {
    fn store(&self) -> &Store;
    fn key(&self, id: StateId) -> Key;
    fn is_gap(&self, id: StateId) -> bool;
    fn unfold<'b>(&self, id: StateId, buffer: &'b mut [u8]) -> Unfolded<'b>;
    fn node(&self, number: u32) -> Node;
    /// The node's number, unless it is new and cannot be added.
    fn number(&mut self, node: Node) -> Option<u32>;
    /// `None` if the state is never packed, and [`Key::NONE`] if it cannot be now. `table` is the batch's.
    fn pack(&mut self, table: &mut [u8], state: &[u8]) -> Option<Key>;
    /// The table that packs this store's states, given the batch's.
    fn code_table<'t>(&'t self, table: &'t [u8]) -> &'t [u8];
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    fn legend(&self) -> Option<&Legend>;
    /// See [`Index::guess`].
    fn guess(&self, index: &Index, hash: u64) -> Option<u32>;
    fn prefetch(&self, block: &Block, offset: usize);

    /// Says that a state with this hash is likely to be added soon.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn expect_state(&self, _hash: u64) {}

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn prefetch_bucket(&self, index: &Index, hash: u64) {
        if index.slots > 0 {
            self.prefetch(&index.block, index.home(hash));
        }
    }
}

pub(super) struct Owned<'a, 'w>(pub &'a mut Store, pub &'a mut Workspace<'w>);

impl Tables for Owned<'_, '_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn store(&self) -> &Store {
        self.0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn key(&self, id: StateId) -> Key {
        self.0.records.key(self.1, id.0)
    }

    #[inline(always)]
    fn code_table<'t>(&'t self, table: &'t [u8]) -> &'t [u8] {
        table
    }

    #[inline(always)]
    fn legend(&self) -> Option<&Legend> {
        self.0.codes.legend(self.1)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn is_gap(&self, id: StateId) -> bool {
        self.0.is_gap(self.1, id)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn unfold<'b>(&self, id: StateId, buffer: &'b mut [u8]) -> Unfolded<'b> {
        self.0.unfold(self.1, id, buffer)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn node(&self, number: u32) -> Node {
        self.0.dictionary.get(self.1, number)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn number(&mut self, node: Node) -> Option<u32> {
        self.0.dictionary.number(self.1, node)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn pack(&mut self, table: &mut [u8], state: &[u8]) -> Option<Key> {
        let Self(Store { codes, dictionary, .. }, workspace) = self;
        loop {
            match codes.pack(table, state) {
                Packed::Key(key) => return Some(key),
                Packed::Never => return None,
                Packed::Unknown if dictionary.is_sealed || codes.learn(table, workspace, state).is_err() => {
                    return Some(Key::NONE);
                }
                Packed::Unknown => {}
            }
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn guess(&self, index: &Index, hash: u64) -> Option<u32> {
        index.guess(self.1, hash)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn prefetch(&self, block: &Block, offset: usize) {
        self.1.prefetch(block.address(self.1, offset));
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::memory::Ledger;
    use crate::search::tree::{buffer_len, key_of};

    const MAX_LEN: usize = 700;

    fn key(store: &mut Store, workspace: &mut Workspace, state: &[u8]) -> Key {
        key_of(state, &Unfolded::default(), |node| store.dictionary.number(workspace, node)).unwrap_or(Key::NONE)
    }

    /// Inserts states until the budget is spent, then reads them all back.
    fn fill(budget: usize, state: fn(usize) -> Vec<u8>) -> usize {
        let (mut bytes, mut ledger) = (vec![0xFF; budget], Ledger::new(budget));
        let (workspace, store) = (&mut Workspace::new(&mut bytes, &mut ledger), &mut Store::new(1));
        loop {
            while store.is_crowded(1) {
                store.grow(workspace);
            }
            let key = key(store, workspace, &state(store.len()));
            let Ok((id, new)) = store.insert(workspace, key) else { break };
            assert!(new && id.next() == store.end());
            assert_eq!(store.word(workspace, id, 0), 0);
            store.set_word(workspace, id, 0, !id.0);
        }
        let (len, mut buffer) = (store.len(), vec![0; buffer_len(MAX_LEN)]);
        for id in (0..len as u32).map(StateId) {
            let state = state(id.0 as usize);
            let key = key(store, workspace, &state);
            assert_eq!(store.insert(workspace, key), Ok((id, false)));
            assert_eq!(store.load(workspace, id, &mut buffer), Some(&state[..]));
            assert_eq!(store.word(workspace, id, 0), !id.0);
        }
        store.release(workspace);
        assert_eq!(workspace.used(), 0);
        len
    }

    /// Three counters far apart, as of three processes.
    fn regular(number: usize) -> Vec<u8> {
        let mut state = vec![7; 300];
        (state[5], state[150], state[290]) = ((number % 61) as u8, (number / 61 % 67) as u8, (number / 4087) as u8);
        state
    }

    /// Every state brings nodes of its own.
    fn irregular(number: usize) -> Vec<u8> {
        (number as u32).to_le_bytes().repeat(1 + number % 5 * 40)
    }

    #[test]
    fn a_full_store_keeps_what_it_has_and_wastes_little() {
        for budget in [0, 300, 2000, 48 << 10, 1 << 20] {
            assert!(fill(budget, irregular) >= budget / 2048);
        }
        for budget in [1 << 20, 3_000_000] {
            assert!(fill(budget, regular) > budget / 20);
        }
    }

    #[test]
    fn keys_stay_apart_as_they_grow_wider() {
        let widening = |number: usize| {
            let mut state = (number as u32).to_le_bytes().to_vec();
            state.resize([4, 11, 4, 15, 9][number / 333 % 5], 0xC1);
            state
        };
        assert!(fill(1 << 17, widening) > 4000);
    }

    #[test]
    fn equal_hashes_do_not_make_states_equal() {
        let (mut bytes, mut ledger) = (vec![0; 1 << 16], Ledger::new(1 << 16));
        let (workspace, store) = (&mut Workspace::new(&mut bytes, &mut ledger), &mut Store::new(0));
        // The hash begins by multiplying each word by an odd number, which can be undone.
        let factor = 0x9E37_79B9_7F4A_7C15u64;
        let inverse = (0..6).fold(factor, |x, _| x.wrapping_mul(2u64.wrapping_sub(factor.wrapping_mul(x))));
        let cancel = |high: u64| high.wrapping_mul(0xC2B2_AE3D_27D4_EB4F).rotate_left(32).wrapping_mul(inverse);
        for high in 1..50 {
            while store.is_crowded(1) {
                store.grow(workspace);
            }
            let key = Key(cancel(high), high);
            assert_eq!(key.hash(), 0);
            assert_eq!(store.insert(workspace, key), Ok((StateId(high as u32 - 1), true)));
            assert_eq!(store.dictionary.number(workspace, [key.0, high, 0, 0]), Some(high as u32 - 1));
        }
    }
}
