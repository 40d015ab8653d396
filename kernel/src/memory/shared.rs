//! The workspace as several threads see it at once.
//!
//! Every access is to a whole aligned 64-bit word, since atomics of different sizes must not overlap. No page is lent or
//! returned while the view lives, so the tables of blocks stand still.

use core::sync::atomic::{AtomicU64, Ordering};

use super::Block;

const WORD: usize = size_of::<u64>();

#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    words: &'a [AtomicU64],
    page_shift: u32,
}

impl<'a> Shared<'a> {
    /// `None` if the memory is not aligned for atomics.
    #[allow(unsafe_code)]
    pub(super) fn new(bytes: &'a mut [u8], page_shift: u32) -> Option<Self> {
        // SAFETY: any eight aligned bytes are an `AtomicU64`, and the exclusive borrow rules out every other access.
        let (unaligned, words, _) = unsafe { bytes.align_to_mut::<AtomicU64>() };
        (unaligned.is_empty() && !words.is_empty()).then_some(Self { words, page_shift })
    }

    #[inline(always)]
    pub fn address(&self, block: &Block, offset: usize) -> usize {
        block.address_by(self.page_shift, offset, |entry| self.half(entry))
    }

    /// Sees all that the thread which wrote them with [`Self::replace_half`] had written before.
    #[inline(always)]
    pub fn words<const N: usize>(&self, address: usize) -> [u64; N] {
        let mut words = [0; N];
        for (word, shared) in words.iter_mut().zip(&self.words[address / WORD..][..N]) {
            *word = shared.load(Ordering::Acquire);
        }
        words
    }

    #[inline(always)]
    pub fn set_words(&self, address: usize, words: &[u64]) {
        for (&word, shared) in words.iter().zip(&self.words[address / WORD..][..words.len()]) {
            shared.store(word, Ordering::Relaxed);
        }
    }

    #[inline(always)]
    pub fn half(&self, address: usize) -> u32 {
        let [word] = self.words(address);
        let is_first = address.is_multiple_of(WORD) == cfg!(target_endian = "little");
        (word >> if is_first { 0 } else { 32 }) as u32
    }

    /// Writes 32 bits, if the old ones are `acceptable`.
    #[inline(always)]
    pub fn replace_half(&self, address: usize, acceptable: impl Fn(u32) -> bool, new: u32) -> bool {
        let replace = |word| {
            let mut halves: [u32; 2] = bytemuck::cast(word);
            let old = core::mem::replace(&mut halves[address % WORD / 4], new);
            acceptable(old).then(|| bytemuck::cast(halves))
        };
        self.words[address / WORD].try_update(Ordering::Release, Ordering::Relaxed, replace).is_ok()
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        super::prefetch::hint(self.words.as_ptr().cast::<u8>().wrapping_add(address));
    }
}
