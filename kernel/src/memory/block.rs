//! A run of bytes that grows and shrinks by pages, which need not be neighbours.

use super::bytes;
use super::{Full, Workspace};

const ENTRY: usize = size_of::<u32>();

/// Holds addresses, not borrows. Dropping it leaks its pages: call [`Block::release`].
#[derive(Debug, Default)]
pub(crate) struct Block {
    /// The address of the page that lists the others, while there are any.
    table: usize,
    pages: usize,
}

impl Block {
    #[inline(always)]
    pub fn capacity(&self, workspace: &Workspace) -> usize {
        self.pages << workspace.page_shift()
    }

    /// Where the byte at `offset` is. The bytes after it are contiguous up to the end of its page.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn address(&self, workspace: &Workspace, offset: usize) -> usize {
        debug_assert!(offset < self.capacity(workspace));
        self.address_by(workspace.page_shift(), offset, |entry| workspace.read(entry))
    }

    #[inline(always)]
    pub(super) fn address_by(&self, page_shift: u32, offset: usize, read: impl FnOnce(usize) -> u32) -> usize {
        let page = read(self.table + (offset >> page_shift) * ENTRY);
        ((page as usize) << page_shift) | (offset & ((1 << page_shift) - 1))
    }

    /// Makes room for `len` bytes in all. New bytes are arbitrary. On failure nothing changes.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn reserve(&mut self, workspace: &mut Workspace, len: usize) -> Result<(), Full> {
        if len <= self.capacity(workspace) { Ok(()) } else { self.grow(workspace, len) }
    }

    #[cold]
    fn grow(&mut self, workspace: &mut Workspace, len: usize) -> Result<(), Full> {
        let pages = len.div_ceil(workspace.page_len());
        if pages - self.pages + usize::from(self.pages == 0) > workspace.free() >> workspace.page_shift() {
            return Err(Full);
        }
        if self.pages == 0 {
            self.table = (workspace.lend()? as usize) << workspace.page_shift();
        }
        while self.pages < pages {
            let page = workspace.lend()?;
            workspace.write(self.table + self.pages * ENTRY, page);
            self.pages += 1;
        }
        Ok(())
    }

    /// Returns the pages that the first `len` bytes do not need.
    pub fn shrink(&mut self, workspace: &mut Workspace, len: usize) {
        while self.pages > len.div_ceil(workspace.page_len()) {
            self.pages -= 1;
            workspace.reclaim(workspace.read(self.table + self.pages * ENTRY));
            if self.pages == 0 {
                workspace.reclaim((self.table >> workspace.page_shift()) as u32);
            }
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.shrink(workspace, 0);
    }

    /// The address and length of the longest contiguous start of the `len` bytes at `offset`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn piece(&self, workspace: &Workspace, offset: usize, len: usize) -> (usize, usize) {
        let room = workspace.page_len() - (offset & (workspace.page_len() - 1));
        (self.address(workspace, offset), len.min(room))
    }

    #[inline]
    pub fn copy_in(&self, workspace: &mut Workspace, mut offset: usize, mut from: &[u8]) {
        while !from.is_empty() {
            let (address, len) = self.piece(workspace, offset, from.len());
            bytes::copy(workspace.bytes_mut(address, len), &from[..len]);
            (offset, from) = (offset + len, &from[len..]);
        }
    }

    #[inline]
    pub fn copy_out(&self, workspace: &Workspace, mut offset: usize, mut into: &mut [u8]) {
        while !into.is_empty() {
            let (address, len) = self.piece(workspace, offset, into.len());
            bytes::copy(&mut into[..len], workspace.bytes(address, len));
            (offset, into) = (offset + len, &mut into[len..]);
        }
    }

    #[inline]
    pub fn equals(&self, workspace: &Workspace, mut offset: usize, mut other: &[u8]) -> bool {
        while !other.is_empty() {
            let (address, len) = self.piece(workspace, offset, other.len());
            if workspace.bytes(address, len) != &other[..len] {
                return false;
            }
            (offset, other) = (offset + len, &other[len..]);
        }
        true
    }

    pub fn zero(&self, workspace: &mut Workspace, mut offset: usize, mut remaining: usize) {
        while remaining > 0 {
            let (address, len) = self.piece(workspace, offset, remaining);
            workspace.bytes_mut(address, len).fill(0);
            (offset, remaining) = (offset + len, remaining - len);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::memory::Ledger;

    #[test]
    fn one_block_can_take_every_page_but_its_table() {
        for budget in [0, 127, 256, 4096, 4097, 48 << 10, 1 << 20] {
            let (mut bytes, mut ledger) = (vec![0xAA; budget], Ledger::new(budget));
            let mut workspace = Workspace::new(&mut bytes, &mut ledger);
            let most = workspace.capacity().saturating_sub(workspace.page_len());
            let mut block = Block::default();
            assert_eq!(block.reserve(&mut workspace, most + 1), Err(Full));
            assert_eq!(workspace.used(), 0);
            block.reserve(&mut workspace, most).unwrap();

            let pattern: Vec<u8> = (0..most).map(|i| (i % 251) as u8).collect();
            block.copy_in(&mut workspace, 0, &pattern);
            assert!(block.equals(&workspace, 0, &pattern));
            block.release(&mut workspace);
            assert_eq!(workspace.used(), 0);
        }
    }

    #[test]
    fn blocks_that_grow_in_turn_keep_their_bytes_and_reuse_returned_pages() {
        let (mut bytes, mut ledger) = (vec![0; 1 << 16], Ledger::new(1 << 16));
        let mut workspace = Workspace::new(&mut bytes, &mut ledger);
        let (mut first, mut second) = (Block::default(), Block::default());
        for round in 0..20 {
            for (block, byte) in [(&mut first, round), (&mut second, !round)] {
                block.reserve(&mut workspace, (usize::from(round) + 1) * 700).unwrap();
                block.copy_in(&mut workspace, usize::from(round) * 700, &[byte; 700]);
            }
        }
        let peak = workspace.used();
        first.release(&mut workspace);
        second.reserve(&mut workspace, 40 * 700).unwrap();
        second.zero(&mut workspace, 20 * 700, 20 * 700);

        let mut seen = [0; 700];
        second.copy_out(&workspace, 19 * 700, &mut seen);
        assert_eq!(seen, [!19; 700]);
        assert!(!second.equals(&workspace, 19 * 700 + 1, &seen));
        assert_eq!(ledger.peak(), peak);
    }
}
