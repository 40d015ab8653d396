//! The hash index of a store: open addressing with linear probing.
//!
//! A slot holds a state's 32-bit tag and its number. The home of a tag rises with the tag, so a larger index is filled
//! from a smaller one in a single sequential pass that reads no state.

use crate::memory::{Block, Full, Workspace};

const SLOT: usize = size_of::<u64>();
const EMPTY: u64 = 0;
/// The slots of a new index, and the slots that one step of growth handles.
const CHUNK: usize = 1024;

#[derive(Debug, Default)]
struct Table {
    block: Block,
    slots: usize,
}

impl Table {
    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots as u64) >> 32) as usize
    }

    /// The first number under `tag` that `matches`, or else the address of the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, workspace: &Workspace, tag: u32, mut matches: impl FnMut(u32) -> bool) -> Result<u32, usize> {
        let mut position = self.home(tag);
        loop {
            let (address, len) = self.block.piece(workspace, position * SLOT, (self.slots - position) * SLOT);
            for (index, &slot) in workspace.bytes(address, len).as_chunks().0.iter().enumerate() {
                let slot = u64::from_ne_bytes(slot);
                if slot == EMPTY {
                    return Err(address + index * SLOT);
                }
                if (slot >> 32) as u32 == tag && matches(slot as u32 - 1) {
                    return Ok(slot as u32 - 1);
                }
            }
            position = (position + len / SLOT) % self.slots;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    table: Table,
    len: usize,
    /// The length at which to try growing next.
    crowded_at: usize,
    /// The larger table being built, and how many slots were first cleared in it and then moved from the old one.
    growth: Option<(Table, usize)>,
}

impl Index {
    pub fn bytes(&self) -> usize {
        self.table.slots * SLOT
    }

    /// Whether to call [`Self::grow`] before inserting `coming` more.
    #[inline(always)]
    pub fn is_crowded(&self, coming: usize) -> bool {
        self.len + coming > self.crowded_at
    }

    /// One bounded step of growth. When memory is short the index stays as it is, and fills further.
    pub fn grow(&mut self, workspace: &mut Workspace) {
        let Some((table, done)) = &mut self.growth else { return self.start_growth(workspace) };
        if *done < table.slots {
            let count = CHUNK.min(table.slots - *done);
            table.block.zero(workspace, *done * SLOT, count * SLOT);
            *done += count;
            return;
        }
        let moved = *done - table.slots;
        for position in moved..self.table.slots.min(moved + CHUNK) {
            let slot: u64 = workspace.read(self.table.block.address(workspace, position * SLOT));
            if slot != EMPTY
                && let Err(address) = table.probe(workspace, (slot >> 32) as u32, |_| false)
            {
                workspace.write(address, slot);
            }
        }
        *done += CHUNK;
        if moved + CHUNK >= self.table.slots {
            core::mem::swap(&mut self.table, table);
            table.block.release(workspace);
            self.growth = None;
            self.crowded_at = self.table.slots / 4 * 3;
        }
    }

    fn start_growth(&mut self, workspace: &mut Workspace) {
        let wanted = (self.table.slots * 2).max(CHUNK.min(workspace.page_len() / SLOT));
        // The states that the new slots will point to need room too.
        let slots = wanted.min(workspace.free() / SLOT / 3 * 2).min(u32::MAX as usize);
        let mut table = Table { block: Block::default(), slots };
        if slots > self.table.slots / 4 * 5 && table.block.reserve(workspace, slots * SLOT).is_ok() {
            self.growth = Some((table, 0));
        } else {
            self.crowded_at = usize::MAX;
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, workspace: &Workspace, tag: u32) {
        if self.table.slots > 0 {
            workspace.prefetch(self.table.block.address(workspace, self.table.home(tag) * SLOT));
        }
    }

    /// The first number under `tag` that `matches`, or else where [`Self::fill`] can put one.
    #[inline(always)]
    pub fn find(&self, workspace: &Workspace, tag: u32, matches: impl FnMut(u32) -> bool) -> Result<u32, Vacancy> {
        if self.table.slots == 0 {
            return Err(Vacancy(0));
        }
        self.table.probe(workspace, tag, matches).map_err(Vacancy)
    }

    /// Some slots always stay empty, or probing would not end.
    #[inline(always)]
    pub fn fill(&mut self, workspace: &mut Workspace, vacancy: Vacancy, tag: u32, number: u32) -> Result<(), Full> {
        if self.len >= self.table.slots / 16 * 15 {
            return Err(Full);
        }
        workspace.write(vacancy.0, u64::from(tag) << 32 | u64::from(number + 1));
        self.len += 1;
        Ok(())
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.table.block.release(workspace);
        if let Some((table, _)) = &mut self.growth {
            table.block.release(workspace);
        }
        *self = Self::default();
    }
}

/// The address of an empty slot.
pub(super) struct Vacancy(usize);
