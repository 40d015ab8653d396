//! A hash index over numbered rows: buckets of one cache line, which overflow into the next.
//!
//! A slot is 32 bits: one more than a row's number, and in the bits that this leaves, part of its hash. The index grows
//! in place, by clearing itself and reading the rows again, so there is never an old table beside the new.

use super::divide::divide;
use crate::memory::{Block, Full, Workspace, scan};

/// Its slots fill from the first.
pub(super) type Bucket = [u32; WAYS];

pub(super) const WAYS: usize = 16;
pub(super) const SLOT: usize = size_of::<u32>();
const EMPTY: u32 = 0;
/// The slots of a new index, and those that one step of growth clears.
const CHUNK: usize = 2048;
/// The rows that one step of growth enters, and how many of their slots it fetches at once.
const ROWS: u32 = 256;
pub(super) const AHEAD: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Index {
    pub block: Block,
    pub slots: usize,
    /// The bits of a slot that hold the number.
    mask: u32,
    /// The load at which to try growing next.
    crowded_at: usize,
    /// While it is rebuilt, the slots still to clear and then the rows still to enter, last first.
    pub uncleared: usize,
    pub unentered: u32,
}

/// The address of an empty slot.
pub(super) struct Vacancy(usize);

impl Index {
    pub fn bytes(&self) -> usize {
        self.slots * SLOT
    }

    /// The most rows. Some slots always stay empty, or probing would not end.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn limit(&self) -> usize {
        self.slots / 16 * 15
    }

    /// The most rows before it should grow, if it can.
    #[cfg(feature = "threads")]
    pub fn comfortable_limit(&self) -> usize {
        self.limit().min(self.crowded_at)
    }

    /// Whether to call [`Self::grow`] before it has this load.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_crowded(&self, load: usize) -> bool {
        load > self.crowded_at
    }

    /// Nothing can be found or added meanwhile.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_rebuilding(&self) -> bool {
        self.uncleared > 0 || self.unentered > 0
    }

    /// One bounded step of growth. When memory is short the index stays as it is, and fills further.
    #[cfg_attr(built_small, optimize(speed))]
    pub fn grow(&mut self, workspace: &mut Workspace, rows: u32, row_len: usize, hash: impl RowHash) {
        if self.uncleared > 0 {
            let count = CHUNK.min(self.uncleared);
            self.uncleared -= count;
            self.block.zero(workspace, self.uncleared * SLOT, count * SLOT);
        } else if self.unentered > 0 {
            let until = self.unentered.saturating_sub(ROWS);
            while self.unentered > until {
                self.enter_some(workspace, &hash);
            }
        } else {
            self.enlarge(workspace, rows, row_len);
        }
    }

    fn enlarge(&mut self, workspace: &mut Workspace, rows: u32, row_len: usize) {
        let wanted = match self.slots {
            0 => CHUNK.min(workspace.page_len() / SLOT),
            slots => slots.saturating_mul(2),
        };
        // The rows that the slots will point to need room too.
        let bytes = workspace.free() as u64 + u64::from(rows) * row_len as u64 + self.bytes() as u64;
        let affordable = divide(bytes, (row_len * 7 / 8 + SLOT) as u64).min(u32::MAX.into()) as usize;
        let slots = wanted.min(affordable) / WAYS * WAYS;
        if slots > self.slots + self.slots / 16 && self.block.reserve(workspace, slots * SLOT).is_ok() {
            (self.slots, self.mask) = (slots, u32::MAX >> (slots as u32).leading_zeros());
            (self.crowded_at, self.uncleared, self.unentered) = (slots / 16 * 13, slots, rows);
        } else {
            self.crowded_at = usize::MAX;
        }
    }

    /// No slot keeps the lowest bit of a hash, so here it says that there is one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn enter_some(&mut self, workspace: &mut Workspace, hash: impl RowHash) {
        let (first, mut hashes) = (self.unentered.saturating_sub(AHEAD as u32), [0; AHEAD]);
        for (row, known) in (first..self.unentered).zip(&mut hashes) {
            *known = hash(workspace, row).inspect(|&hash| self.prefetch(workspace, hash)).map_or(0, |hash| hash | 1);
        }
        for (row, &hash) in (first..self.unentered).zip(&hashes).filter(|(_, hash)| **hash != 0) {
            let Vacancy(address) = self.vacancy(workspace, hash);
            workspace.write(address, self.slot(hash, row));
        }
        self.unentered = first;
    }

    /// The offset of the bucket where the probe for this hash starts.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots as u64) >> 32) as usize / WAYS * size_of::<Bucket>()
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn after(&self, bucket: usize) -> usize {
        Some(bucket + size_of::<Bucket>()).filter(|&next| next < self.bytes()).unwrap_or(0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn slot(&self, hash: u64, row: u32) -> u32 {
        hash as u32 & !self.mask | (row + 1)
    }

    /// A bit for each slot that may be of this hash. An empty one may be among them.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn candidates(&self, bucket: &Bucket, hash: u64) -> u32 {
        scan::matches(bucket, !self.mask, hash as u32 & !self.mask)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn row(&self, slot: u32) -> Option<u32> {
        (slot & self.mask).checked_sub(1)
    }

    /// The first empty slot, or [`WAYS`].
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn filled(bucket: &Bucket) -> usize {
        (scan::matches(bucket, u32::MAX, EMPTY) | 1 << WAYS).trailing_zeros() as usize
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn prefetch(&self, workspace: &Workspace, hash: u64) {
        if self.slots > 0 {
            workspace.prefetch(self.block.address(workspace, self.home(hash)));
        }
    }

    /// A row that is likely to have this hash if any has. It takes no branch that depends on the bucket.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn guess(&self, workspace: &Workspace, hash: u64) -> Option<u32> {
        if self.slots == 0 {
            return None;
        }
        let address = self.block.address(workspace, self.home(hash));
        let candidates = self.candidates(&workspace.read(address), hash);
        let slot: u32 = workspace.read(address + candidates.trailing_zeros() as usize % WAYS * SLOT);
        self.row(core::hint::select_unpredictable(candidates == 0, EMPTY, slot))
    }

    /// The first row under `hash` that `matches`, or else where [`Self::fill`] can put one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find(&self, workspace: &Workspace, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Result<u32, Vacancy> {
        if self.slots == 0 {
            return Err(Vacancy(0));
        }
        let mut offset = self.home(hash);
        loop {
            let address = self.block.address(workspace, offset);
            let mut candidates = self.candidates(&workspace.read(address), hash);
            while candidates != 0 {
                match self.row(workspace.read(address + candidates.trailing_zeros() as usize * SLOT)) {
                    Some(row) if matches(row) => return Ok(row),
                    _ => candidates &= candidates - 1,
                }
            }
            match Self::filled(&workspace.read(address)) {
                WAYS => offset = self.after(offset),
                filled => return Err(Vacancy(address + filled * SLOT)),
            }
        }
    }

    /// Where a row that is not in the index belongs. There must be slots.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn vacancy(&self, workspace: &Workspace, hash: u64) -> Vacancy {
        let mut offset = self.home(hash);
        loop {
            let address = self.block.address(workspace, offset);
            match Self::filled(&workspace.read(address)) {
                WAYS => offset = self.after(offset),
                filled => return Vacancy(address + filled * SLOT),
            }
        }
    }

    /// Rows are numbered in order, so `row` also counts them.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn fill(&self, workspace: &mut Workspace, vacancy: Vacancy, hash: u64, row: u32) -> Result<(), Full> {
        if row as usize >= self.limit() {
            return Err(Full);
        }
        workspace.write(vacancy.0, self.slot(hash, row));
        Ok(())
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.block.release(workspace);
        *self = Self::default();
    }
}

/// The hash of a row, unless it is to stay out of the index.
pub(super) trait RowHash: Fn(&Workspace, u32) -> Option<u64> {}

impl<F: Fn(&Workspace, u32) -> Option<u64>> RowHash for F {}
