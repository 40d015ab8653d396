//! Copying and comparing states. On WebAssembly the library's copy calls out of the module and its comparison goes
//! byte by byte, so there these work in words.

use bytemuck::Pod;

const WORD: usize = 8;
/// Above this, a call out of the module is worth its price.
const MAX_INLINE_COPY: usize = 256;

/// The offsets of words that cover `len` bytes, at least one word's worth. The last may overlap the one before, which
/// also keeps the optimiser from turning a loop over them back into the library's call.
#[inline(always)]
fn words(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(WORD)).map(move |index| (index * WORD).min(len - WORD))
}

/// The value at `at`. Slicing would test both ends of it, and searches do little else.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[allow(unsafe_code)]
pub(crate) fn read<T: Pod>(bytes: &[u8], at: usize) -> T {
    assert!(at < (bytes.len() + 1).saturating_sub(size_of::<T>()));
    // SAFETY: `at + size_of::<T>()` is at most the length, and any bytes are a `Pod`.
    unsafe { bytes.as_ptr().add(at).cast::<T>().read_unaligned() }
}

/// Like `bytes.copy_within(from, to)`, whose library routine takes 1.6 KB of a microcontroller's flash.
#[inline(always)]
pub(crate) fn shift(bytes: &mut [u8], from: core::ops::Range<usize>, to: usize) {
    if !cfg!(target_os = "none") {
        return bytes.copy_within(from, to);
    }
    for step in 0..from.len() {
        let index = if to < from.start { step } else { from.len() - 1 - step };
        bytes[to + index] = bytes[from.start + index];
    }
}

/// Like `to.copy_from_slice(from)`.
#[inline(always)]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    if cfg!(target_arch = "wasm32") && to.len() == from.len() && (WORD..=MAX_INLINE_COPY).contains(&from.len()) {
        words(from.len()).for_each(|at| to[at..][..WORD].copy_from_slice(&from[at..][..WORD]));
    } else {
        to.copy_from_slice(from);
    }
}

#[inline(always)]
pub(crate) fn equal(left: &[u8], right: &[u8]) -> bool {
    if cfg!(target_arch = "wasm32") && left.len() == right.len() && left.len() >= WORD {
        let word = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[at..][..WORD]);
        words(left.len()).all(|at| word(left, at) == word(right, at))
    } else {
        left == right
    }
}
