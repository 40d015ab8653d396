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
        (word >> shift_of_half(address)) as u32
    }

    /// Writes 32 bits, if the old ones are `acceptable`.
    #[inline(always)]
    pub fn replace_half(&self, address: usize, acceptable: impl Fn(u32) -> bool, new: u32) -> bool {
        let shift = shift_of_half(address);
        let replace = |word: u64| acceptable((word >> shift) as u32).then(|| with_half(word, shift, new));
        self.words[address / WORD].try_update(Ordering::Release, Ordering::Relaxed, replace).is_ok()
    }

    /// Writes 32 bits of a word that no other thread is writing, or else one of the writes may be lost.
    #[inline(always)]
    pub fn set_own_half(&self, address: usize, new: u32) {
        let word = &self.words[address / WORD];
        word.store(with_half(word.load(Ordering::Relaxed), shift_of_half(address), new), Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        super::prefetch::hint(self.words.as_ptr().cast::<u8>().wrapping_add(address));
    }

    #[inline(always)]
    pub fn prefetch_to_write(&self, address: usize) {
        super::prefetch::hint_to_write(self.words.as_ptr().cast::<u8>().wrapping_add(address));
    }
}

#[inline(always)]
fn shift_of_half(address: usize) -> u32 {
    if address.is_multiple_of(WORD) == cfg!(target_endian = "little") { 0 } else { 32 }
}

/// By shifts: to index the halves would pass the word through memory, where its load waits for the narrower store.
#[inline(always)]
fn with_half(word: u64, shift: u32, half: u32) -> u64 {
    word & !(u64::from(u32::MAX) << shift) | u64::from(half) << shift
}
