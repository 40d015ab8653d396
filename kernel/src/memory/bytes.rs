//! Copying and comparing states. On WebAssembly the library's copy calls out of the module and its comparison goes
//! byte by byte, so there these work in words.

use bytemuck::Pod;

const WORD: usize = 8;
const HAS_VECTORS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"));
/// Above this, a call out of the module is worth its price.
const MAX_INLINE_COPY: usize = 512;

/// The offsets of pieces of `N` bytes that cover `len`, which is no less. The last may overlap the one before, which
/// also keeps the optimiser from turning a loop over them back into the library's call.
#[inline(always)]
fn pieces<const N: usize>(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(N)).map(move |index| (index * N).min(len - N))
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
    if HAS_VECTORS && to.len() == from.len() && (16..=64).contains(&from.len()) {
        // A call costs more than these few moves, chiefly in the registers that it takes from its caller.
        if from.len() <= 32 { copy_ends::<16>(to, from) } else { copy_ends::<32>(to, from) }
    } else if cfg!(target_arch = "wasm32") && to.len() == from.len() && (WORD..=MAX_INLINE_COPY).contains(&from.len()) {
        copy_in_module(to, from);
    } else {
        to.copy_from_slice(from);
    }
}

#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn copy_in_module(to: &mut [u8], from: &[u8]) {
    if from.len() <= 2 * WORD {
        return copy_ends::<WORD>(to, from);
    }
    pieces::<16>(from.len()).for_each(|at| to[at..][..16].copy_from_slice(&read::<[u8; 16]>(from, at)));
}

#[inline(always)]
fn copy_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
    let last = from.len() - N;
    to[..N].copy_from_slice(&from[..N]);
    to[last..][..N].copy_from_slice(&from[last..]);
}

#[inline(always)]
pub(crate) fn equal(left: &[u8], right: &[u8]) -> bool {
    if cfg!(target_arch = "wasm32") && left.len() == right.len() && left.len() >= WORD {
        let word = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[at..][..WORD]);
        pieces::<WORD>(left.len()).all(|at| word(left, at) == word(right, at))
    } else {
        left == right
    }
}

/// Like `str::from_utf8`, whose fast paths and table take 600 bytes of a microcontroller's flash.
#[allow(unsafe_code)]
pub(crate) fn text(bytes: &[u8]) -> Option<&str> {
    let mut rest = bytes.iter();
    while let Some(&first) = rest.next() {
        let more = first.leading_ones().saturating_sub(1);
        let mut code = u32::from(first) & (0x7F >> more);
        for _ in 0..more {
            code = code << 6 | u32::from(rest.next().filter(|&&next| next >> 6 == 2)? & 0x3F);
        }
        if first >> 6 == 2 || char::from_u32(code)?.len_utf8() != more as usize + 1 {
            return None;
        }
    }
    // SAFETY: the bytes are a sequence of scalar values, each in the one encoding of its length.
    Some(unsafe { str::from_utf8_unchecked(bytes) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_agrees_with_the_library() {
        let edges = [
            0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5,
            0xF8, 0xFF,
        ];
        for number in 0..edges.len().pow(4) {
            let bytes = [0, 1, 2, 3].map(|place| edges[number / edges.len().pow(place) % edges.len()]);
            for len in 0..=4 {
                assert_eq!(super::text(&bytes[..len]), str::from_utf8(&bytes[..len]).ok());
            }
        }
    }
}
