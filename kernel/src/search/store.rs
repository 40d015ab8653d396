//! The set of states seen: an append-only run of records under a hash index.
//!
//! A record is a few words that belong to the engine, the state's length, and its bytes. Equality is always decided
//! by the bytes. Records are numbered in the order of insertion, so a breadth-first frontier is a range of numbers.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::index::Index;
use crate::memory::{Block, Full, Workspace, bytes};

const WORD: usize = size_of::<u32>();

/// Names a stored state. Numbers rise with insertion but are not consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct StateId(pub u32);

impl StateId {
    pub const FIRST: Self = Self(0);
    /// The parent of the initial states.
    pub const ROOT: Self = Self(u32::MAX);
}

/// The hash of a state, the same on every platform.
#[inline(always)]
pub(super) fn tag(state: &[u8]) -> u32 {
    // XXH3's path for longer input pays off only with wide vector instructions.
    const SHORT: usize = 128;
    let hash = match state.len() {
        ..=SHORT => xxh3_64(state),
        _ => state.chunks(SHORT).fold(0u64, |hash, chunk| hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ xxh3_64(chunk)),
    };
    (hash >> 32) as u32
}

#[derive(Debug, Default)]
pub(super) struct Store {
    records: Block,
    /// The offset of the next record.
    end: usize,
    header_len: usize,
    /// Records start at multiples of 2 to this power, so that 32 bits can number them in any budget.
    granule_shift: u32,
    index: Index,
}

impl Store {
    /// Each record gets `words` words for the engine, which start as zero.
    pub fn new(workspace: &Workspace, words: usize) -> Self {
        let granule_shift = u64::BITS - ((workspace.capacity() as u64) >> 32).leading_zeros();
        Self { header_len: (words + 1) * WORD, granule_shift, ..Self::default() }
    }

    #[inline(always)]
    fn offset(&self, id: StateId) -> usize {
        (id.0 as usize) << self.granule_shift
    }

    #[inline(always)]
    fn header(&self, workspace: &Workspace, id: StateId) -> usize {
        self.records.address(workspace, self.offset(id))
    }

    #[inline(always)]
    pub fn len_of(&self, workspace: &Workspace, id: StateId) -> usize {
        workspace.read::<u32>(self.header(workspace, id) + self.header_len - WORD) as usize
    }

    /// Where the record after one with this offset and state length starts. A header never straddles two pages.
    #[inline(always)]
    fn after(&self, workspace: &Workspace, offset: usize, len: usize) -> usize {
        let granule = (1 << self.granule_shift) - 1;
        let next = (offset + self.header_len + len + granule) & !granule;
        let room = workspace.page_len() - (next & (workspace.page_len() - 1));
        if room < self.header_len { next + room } else { next }
    }

    /// The state inserted after this one, or [`Self::end`].
    #[inline(always)]
    pub fn next(&self, workspace: &Workspace, id: StateId) -> StateId {
        StateId((self.after(workspace, self.offset(id), self.len_of(workspace, id)) >> self.granule_shift) as u32)
    }

    /// The number that the next new state gets.
    #[inline(always)]
    pub fn end(&self) -> StateId {
        StateId((self.end >> self.granule_shift) as u32)
    }

    #[inline(always)]
    pub fn word(&self, workspace: &Workspace, id: StateId, word: usize) -> u32 {
        workspace.read(self.header(workspace, id) + word * WORD)
    }

    #[inline(always)]
    pub fn set_word(&self, workspace: &mut Workspace, id: StateId, word: usize, value: u32) {
        workspace.write(self.header(workspace, id) + word * WORD, value);
    }

    /// Copies the state into `buffer`. [`StateId::ROOT`] has none.
    #[inline(always)]
    pub fn load<'b>(&self, workspace: &Workspace, id: StateId, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        if id == StateId::ROOT {
            return None;
        }
        let state = &mut buffer[..self.len_of(workspace, id)];
        self.records.copy_out(workspace, self.offset(id) + self.header_len, state);
        Some(state)
    }

    #[inline(always)]
    pub fn holds_at(&self, workspace: &Workspace, id: StateId, state: &[u8]) -> bool {
        let (address, contiguous) = self.records.piece(workspace, self.offset(id), self.header_len + state.len());
        let (header, bytes) = workspace.bytes(address, contiguous).split_at(self.header_len);
        header.last_chunk() == Some(&(state.len() as u32).to_ne_bytes())
            && match bytes.len() == state.len() {
                true => bytes::equal(bytes, state),
                false => self.records.equals(workspace, self.offset(id) + self.header_len, state),
            }
    }

    #[inline(always)]
    pub fn prefetch_slot(&self, workspace: &Workspace, tag: u32) {
        self.index.prefetch(workspace, tag);
    }

    /// Starts to fetch the first record with this tag, which is most likely the state, and returns it.
    #[inline(always)]
    pub fn prefetch_record(&self, workspace: &Workspace, tag: u32, len: usize) -> Option<StateId> {
        let id = StateId(self.index.find(workspace, tag, |_| true).ok()?);
        let address = self.header(workspace, id);
        workspace.prefetch(address);
        workspace.prefetch(address + self.header_len + len - 1);
        let mut line = 64;
        while line < len.min(512) {
            workspace.prefetch(address + line);
            line += 64;
        }
        Some(id)
    }

    /// Like [`Self::insert`], with no probe if the state is the `guess` that [`Self::prefetch_record`] made.
    #[inline(always)]
    pub fn insert_guessed(
        &mut self,
        workspace: &mut Workspace,
        (tag, guess): (u32, StateId),
        state: &[u8],
    ) -> Result<(StateId, bool), Full> {
        if guess != StateId::ROOT && self.holds_at(workspace, guess, state) {
            return Ok((guess, false));
        }
        self.insert(workspace, tag, state)
    }

    #[inline]
    pub fn find(&self, workspace: &Workspace, tag: u32, state: &[u8]) -> Option<StateId> {
        self.index.find(workspace, tag, |number| self.holds_at(workspace, StateId(number), state)).ok().map(StateId)
    }

    /// The state's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, workspace: &mut Workspace, tag: u32, state: &[u8]) -> Result<(StateId, bool), Full> {
        let vacancy = match self.index.find(workspace, tag, |number| self.holds_at(workspace, StateId(number), state)) {
            Ok(number) => return Ok((StateId(number), false)),
            Err(vacancy) => vacancy,
        };
        let id = self.end();
        self.records.reserve(workspace, self.end + self.header_len + state.len())?;
        self.index.fill(workspace, vacancy, tag, id.0)?;
        let header = self.header(workspace, id);
        for word in (0..self.header_len - WORD).step_by(WORD) {
            workspace.write(header + word, 0u32);
        }
        workspace.write(header + self.header_len - WORD, state.len() as u32);
        self.records.copy_in(workspace, self.end + self.header_len, state);
        self.end = self.after(workspace, self.end, state.len());
        Ok((id, true))
    }

    /// Whether [`Self::grow`] must be called, perhaps many times, before `coming` more insertions.
    #[inline(always)]
    pub fn is_crowded(&self, coming: usize) -> bool {
        self.index.is_crowded(coming)
    }

    pub fn grow(&mut self, workspace: &mut Workspace) {
        self.index.grow(workspace);
    }

    /// The memory that [`Self::release_index`] would free.
    pub fn index_bytes(&self) -> usize {
        self.index.bytes()
    }

    /// States can still be loaded afterwards, but not found or inserted.
    pub fn release_index(&mut self, workspace: &mut Workspace) {
        self.index.release(workspace);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.index.release(workspace);
        self.records.release(workspace);
        self.end = 0;
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::memory::Ledger;

    fn state(number: usize) -> Vec<u8> {
        let mut state = vec![7; number % 5 * 150];
        state.extend((number as u32).to_le_bytes());
        state
    }

    /// Inserts states until the budget is spent, then reads them all back.
    fn fill(budget: usize, tag: fn(&[u8]) -> u32) -> usize {
        let (mut bytes, mut ledger) = (vec![0xFF; budget], Ledger::new(budget));
        let workspace = &mut Workspace::new(&mut bytes, &mut ledger);
        let mut store = Store::new(workspace, 1);
        let mut ids = Vec::new();
        loop {
            while store.is_crowded(1) {
                store.grow(workspace);
            }
            let state = state(ids.len());
            let Ok((id, new)) = store.insert(workspace, tag(&state), &state) else { break };
            assert!(new);
            assert_eq!(store.word(workspace, id, 0), 0);
            store.set_word(workspace, id, 0, ids.len() as u32);
            ids.push(id);
        }
        let mut expected_id = StateId::FIRST;
        for (number, &id) in ids.iter().enumerate() {
            let state = state(number);
            assert_eq!(id, expected_id);
            assert_eq!(store.insert(workspace, tag(&state), &state), Ok((id, false)));
            assert_eq!(store.load(workspace, id, &mut [0; 700]), Some(&state[..]));
            assert_eq!(store.word(workspace, id, 0), number as u32);
            expected_id = store.next(workspace, id);
        }
        assert_eq!(expected_id, store.end());
        store.release(workspace);
        assert_eq!(workspace.used(), 0);
        ids.len()
    }

    #[test]
    fn a_full_store_keeps_what_it_has_and_wastes_little() {
        for budget in [0, 300, 2000] {
            assert!(fill(budget, tag) < 7);
        }
        for budget in [48 << 10, 1 << 20, 3_000_000] {
            assert!(fill(budget, tag) * 304 > budget / 4 * 3);
        }
    }

    #[test]
    fn equal_tags_do_not_make_states_equal() {
        assert_eq!(fill(1 << 17, |_| u32::MAX), fill(1 << 17, tag));
    }
}
