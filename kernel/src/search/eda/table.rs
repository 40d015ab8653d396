//! A map from 64-bit hashes to numbers, which is emptied in constant time.
//!
//! Keys stand for what was hashed, so a collision merges two things. That can only mislead a sampler: replay has the
//! last word on what it finds.

use bytemuck::{Pod, Zeroable};

use crate::memory::{Block, Full, Workspace};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: u64,
    value: u32,
    /// The slot is in use when this is one more than the table's.
    epoch: u32,
}

const SLOT: usize = size_of::<Slot>();

/// Scrambles two numbers into one.
#[inline(always)]
pub(super) fn mix(seed: u64, value: u64) -> u64 {
    let mixed = (seed ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32).wrapping_add(seed)
}

#[derive(Debug, Default)]
pub(super) struct Table {
    block: Block,
    /// Zero or a power of two.
    slots: u32,
    len: u32,
    epoch: u32,
}

impl Table {
    /// The most memory for an entry: just after doubling, with the old slots still held.
    pub const ENTRY_BYTES: usize = 4 * SLOT;

    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The address of the key's slot, with its value if it has one. There must be slots.
    #[inline]
    fn probe(&self, workspace: &Workspace, key: u64) -> (usize, Option<u32>) {
        let mut position = key as u32;
        loop {
            let address = self.block.address(workspace, (position & (self.slots - 1)) as usize * SLOT);
            let slot: Slot = workspace.read(address);
            if slot.epoch != self.epoch + 1 || slot.key == key {
                return (address, (slot.epoch == self.epoch + 1).then_some(slot.value));
            }
            position = position.wrapping_add(1);
        }
    }

    #[inline]
    pub fn get(&self, workspace: &Workspace, key: u64) -> Option<u32> {
        if self.len == 0 { None } else { self.probe(workspace, key).1 }
    }

    pub fn set(&mut self, workspace: &mut Workspace, key: u64, value: u32) -> Result<(), Full> {
        if self.len >= self.slots / 4 * 3 {
            self.grow(workspace)?;
        }
        let (address, old) = self.probe(workspace, key);
        workspace.write(address, Slot { key, value, epoch: self.epoch + 1 });
        self.len += u32::from(old.is_none());
        Ok(())
    }

    #[cold]
    fn grow(&mut self, workspace: &mut Workspace) -> Result<(), Full> {
        let mut larger = Self { slots: self.slots.checked_mul(2).ok_or(Full)?.max(16), ..Self::default() };
        let bytes = (larger.slots as usize).checked_mul(SLOT).ok_or(Full)?;
        larger.block.reserve(workspace, bytes)?;
        larger.block.zero(workspace, 0, bytes);
        for position in 0..self.slots as usize {
            let slot: Slot = workspace.read(self.block.address(workspace, position * SLOT));
            if slot.epoch == self.epoch + 1 {
                larger.set(workspace, slot.key, slot.value)?;
            }
        }
        core::mem::replace(self, larger).release(workspace);
        Ok(())
    }

    pub fn clear(&mut self, workspace: &mut Workspace) {
        (self.len, self.epoch) = (0, self.epoch + 1);
        if self.epoch == u32::MAX {
            self.release(workspace);
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.block.release(workspace);
        *self = Self::default();
    }
}
