//! The pool of pages.
//!
//! Returned pages are lent again before fresh ones, and fresh ones from the lowest address, so the memory that the
//! host has to back is the most that was ever in use, not the budget.

use bytemuck::Pod;

use super::bytes;

/// The budget cannot cover a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Full;

const NO_PAGE: u32 = u32::MAX;
const MIN_PAGE_SHIFT: u32 = 7;

/// Which pages are lent. It holds no reference, so it can be kept beside the memory that it describes.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    page_shift: u32,
    pages: u32,
    /// Pages from here on were not lent since none was.
    fresh: u32,
    /// The head of the list of returned pages, each of which starts with the number of the next.
    returned: u32,
    lent: u32,
    peak: u32,
}

impl Ledger {
    pub fn new(bytes: usize) -> Self {
        // One page can list all pages, so a block needs a single level of table.
        let bits = u64::BITS - (bytes as u64).saturating_sub(1).leading_zeros();
        let page_shift = (bits + 2).div_ceil(2).max(MIN_PAGE_SHIFT);
        Self { page_shift, pages: (bytes >> page_shift) as u32, fresh: 0, returned: NO_PAGE, lent: 0, peak: 0 }
    }

    pub fn capacity(&self) -> usize {
        (self.pages as usize) << self.page_shift
    }

    /// Gives up at least `len` bytes at its end, if they are fresh, and says how many.
    #[cfg(feature = "threads")]
    pub fn set_aside(&mut self, len: usize) -> Option<usize> {
        let pages = u32::try_from(len.div_ceil(1 << self.page_shift)).ok()?;
        self.pages = self.pages.checked_sub(pages).filter(|&left| left >= self.fresh)?;
        Some((pages as usize) << self.page_shift)
    }

    /// Undoes the last calls of [`Self::set_aside`].
    #[cfg(feature = "threads")]
    pub fn take_back(&mut self, len: usize) {
        self.pages += (len >> self.page_shift) as u32;
    }

    pub fn used(&self) -> usize {
        (self.lent as usize) << self.page_shift
    }

    pub fn peak(&self) -> usize {
        (self.peak as usize) << self.page_shift
    }
}

/// Memory and its [`Ledger`], joined for the length of one call.
pub(crate) struct Workspace<'a> {
    bytes: &'a mut [u8],
    ledger: &'a mut Ledger,
    page_shift: u32,
}

impl<'a> Workspace<'a> {
    pub fn new(bytes: &'a mut [u8], ledger: &'a mut Ledger) -> Self {
        Self { bytes, page_shift: ledger.page_shift, ledger }
    }

    #[inline(always)]
    pub(super) fn page_shift(&self) -> u32 {
        self.page_shift
    }

    #[inline(always)]
    pub fn page_len(&self) -> usize {
        1 << self.page_shift
    }

    pub fn capacity(&self) -> usize {
        self.ledger.capacity()
    }

    pub fn used(&self) -> usize {
        self.ledger.used()
    }

    pub fn free(&self) -> usize {
        self.capacity() - self.used()
    }

    /// A page with arbitrary contents.
    pub(super) fn lend(&mut self) -> Result<u32, Full> {
        let mut page = self.ledger.returned;
        if page != NO_PAGE {
            self.ledger.returned = self.read((page as usize) << self.page_shift);
        } else if self.ledger.fresh < self.ledger.pages {
            page = self.ledger.fresh;
            self.ledger.fresh += 1;
        } else {
            return Err(Full);
        }
        self.ledger.lent += 1;
        self.ledger.peak = self.ledger.peak.max(self.ledger.lent);
        Ok(page)
    }

    pub(super) fn reclaim(&mut self, page: u32) {
        self.write((page as usize) << self.page_shift, self.ledger.returned);
        self.ledger.returned = page;
        self.ledger.lent -= 1;
        if self.ledger.lent == 0 {
            (self.ledger.fresh, self.ledger.returned) = (0, NO_PAGE);
        }
    }

    /// `None` if the memory is not aligned for that.
    #[cfg(feature = "threads")]
    pub fn share(&mut self) -> Option<super::Shared<'_>> {
        super::Shared::new(self.bytes, self.page_shift)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn bytes(&self, address: usize, len: usize) -> &[u8] {
        &self.bytes[address..address + len]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn bytes_mut(&mut self, address: usize, len: usize) -> &mut [u8] {
        &mut self.bytes[address..address + len]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn read<T: Pod>(&self, address: usize) -> T {
        bytes::read(self.bytes, address)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn write<T: Pod>(&mut self, address: usize, value: T) {
        self.bytes_mut(address, size_of::<T>()).copy_from_slice(bytemuck::bytes_of(&value));
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        super::prefetch::prefetch(self.bytes, address);
    }
}
