//! A check's memory. It comes straight from `memory.grow`, as the allocator would clear it, and so make the system
//! commit all of a budget that a small model hardly touches.

use std::arch::wasm32::memory_grow;
use std::cell::RefCell;

const PAGE: usize = 1 << 16;

thread_local! {
    /// WebAssembly cannot give memory back, so that of finished checks waits here for the next.
    static SPARE: RefCell<Vec<&'static mut [u8]>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct Budget {
    pages: &'static mut [u8],
    len: usize,
}

impl Budget {
    /// `None` if the host will not grant so much.
    pub fn reserve(len: usize) -> Option<Self> {
        if len == 0 {
            return Some(Self::default());
        }
        let spare = SPARE.with_borrow_mut(|spare| spare.extract_if(.., |pages| pages.len() >= len).next());
        Some(Self { pages: spare.or_else(|| grow(len))?, len })
    }
}

#[allow(unsafe_code)]
fn grow(len: usize) -> Option<&'static mut [u8]> {
    let len = len.checked_next_multiple_of(PAGE).filter(|&len| isize::try_from(len).is_ok())?;
    // A failure is `usize::MAX`, which overflows here.
    let start = memory_grow::<0>(len / PAGE).checked_mul(PAGE)?;
    start.checked_add(len)?;
    // SAFETY: the pages are new, so they are zeroed and known to nobody else; the allocator uses only those that it
    // asked for itself. Memory never shrinks, does not start empty, and the range fits in an `isize` without wrapping.
    Some(unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(start), len) })
}

impl AsMut<[u8]> for Budget {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.pages[..self.len]
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        if self.len > 0 {
            SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.pages)));
        }
    }
}
