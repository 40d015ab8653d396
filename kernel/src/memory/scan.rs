//! Comparisons of many bytes or words at once, each answered with a bit.

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
pub(crate) use self::portable::*;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(crate) use self::simd128::*;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use self::sse2::*;

#[cfg(any(
    test,
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "wasm32", target_feature = "simd128")
    ))
))]
mod portable {
    /// Whether the first `len` bytes differ, of 1 to 32.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn differ(left: &[u8; 32], right: &[u8; 32], len: usize) -> bool {
        let word = |bytes: &[u8; 32], index: usize| u64::from_le_bytes(bytes.as_chunks().0[index % 4]);
        let (last, changes) = ((len - 1) / 8, |index| word(left, index) ^ word(right, index));
        (0..last).fold(changes(last) << (len.wrapping_neg() % 8 * 8), |all, index| all | changes(index)) != 0
    }

    /// A bit for each byte that differs.
    #[inline(always)]
    pub(crate) fn changes(left: &[u8; 16], right: &[u8; 16]) -> u32 {
        let half = |index: usize| {
            let word = |bytes: &[u8; 16]| u64::from_le_bytes(bytes.as_chunks().0[index]);
            let (changes, low) = (word(left) ^ word(right), 0x7F7F_7F7F_7F7F_7F7F);
            // The product gathers the top bit of each byte.
            (((((changes & low) + low) | changes) & !low).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
        };
        half(0) | half(1) << 8
    }

    /// A bit for each word that is `wanted` under the mask.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn matches(words: &[u32; 16], mask: u32, wanted: u32) -> u32 {
        words.iter().rev().fold(0, |bits, word| bits << 1 | u32::from(word & mask == wanted))
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod sse2 {
    use core::arch::x86_64::*;

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn differ(left: &[u8; 32], right: &[u8; 32], len: usize) -> bool {
        let ([a, b], [c, d]): ([__m128i; 2], [__m128i; 2]) = (bytemuck::cast(*left), bytemuck::cast(*right));
        // SAFETY: SSE2 is enabled, and these work on registers alone.
        let equal = unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(a, c)) | _mm_movemask_epi8(_mm_cmpeq_epi8(b, d)) << 16 };
        (equal.trailing_ones() as usize) < len
    }

    #[inline(always)]
    pub(crate) fn changes(left: &[u8; 16], right: &[u8; 16]) -> u32 {
        // SAFETY: SSE2 is enabled, and these work on registers alone.
        0xFFFF ^ unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(bytemuck::cast(*left), bytemuck::cast(*right))) } as u32
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn matches(words: &[u32; 16], mask: u32, wanted: u32) -> u32 {
        let [a, b, c, d]: [__m128i; 4] = bytemuck::cast(*words);
        // SAFETY: SSE2 is enabled, and these work on registers alone.
        unsafe {
            let (mask, wanted) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(wanted as i32));
            let test = |words| _mm_cmpeq_epi32(_mm_and_si128(words, mask), wanted);
            let halves = (_mm_packs_epi32(test(a), test(b)), _mm_packs_epi32(test(c), test(d)));
            _mm_movemask_epi8(_mm_packs_epi16(halves.0, halves.1)) as u32
        }
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128 {
    use core::arch::wasm32::*;

    #[inline(always)]
    pub(crate) fn differ(left: &[u8; 32], right: &[u8; 32], len: usize) -> bool {
        let (left, right) = (left.as_chunks().0, right.as_chunks().0);
        ((changes(&left[0], &right[0]) | changes(&left[1], &right[1]) << 16).trailing_zeros() as usize) < len
    }

    #[inline(always)]
    pub(crate) fn changes(left: &[u8; 16], right: &[u8; 16]) -> u32 {
        (!u8x16_bitmask(u8x16_eq(bytemuck::cast(*left), bytemuck::cast(*right)))).into()
    }

    #[inline(always)]
    pub(crate) fn matches(words: &[u32; 16], mask: u32, wanted: u32) -> u32 {
        let [a, b, c, d]: [v128; 4] = bytemuck::cast(*words);
        let test = |words| u32x4_eq(v128_and(words, u32x4_splat(mask)), u32x4_splat(wanted));
        let halves = (i16x8_narrow_i32x4(test(a), test(b)), i16x8_narrow_i32x4(test(c), test(d)));
        i8x16_bitmask(i8x16_narrow_i16x8(halves.0, halves.1)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_see_each_byte_and_word() {
        for (at, len) in (0..32).flat_map(|at| (1..=32).map(move |len| (at, len))) {
            let mut other = [9; 32];
            other[at] = 0x89;
            assert_eq!([differ(&[9; 32], &other, len), portable::differ(&[9; 32], &other, len)], [at < len; 2]);
        }
        for (at, bit) in (0..16).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            let mut other = [0xA5; 16];
            (other[at], other[15 - at]) = (0xA5 ^ 1 << bit, 0x5A);
            let found = [changes, portable::changes].map(|changes| changes(&[0xA5; 16], &other));
            assert_eq!(found, [1 << at | 1 << (15 - at); 2]);
        }
        for at in 0..16 {
            let mut words = [0x8000_0017; 16];
            (words[at], words[15 - at]) = (0x9000_0001, 0x9FFF_FFFF);
            let found = [matches, portable::matches].map(|matches| matches(&words, 0xF000_0000, 0x9000_0000));
            assert_eq!(found, [1 << at | 1 << (15 - at); 2]);
        }
    }
}
