//! Division of 64-bit numbers, whose library routine takes 1 KB of a microcontroller's flash.

/// Like `dividend / divisor`, for a divisor from 1 to 2^63.
#[inline]
pub(super) fn divide(dividend: u64, divisor: u64) -> u64 {
    if cfg!(target_os = "none") { long_division(dividend, divisor) } else { dividend / divisor }
}

#[inline(never)]
fn long_division(mut bits: u64, divisor: u64) -> u64 {
    let mut rest = 0;
    for _ in 0..u64::BITS {
        (rest, bits) = (rest << 1 | bits >> 63, bits << 1);
        if rest >= divisor {
            (rest, bits) = (rest - divisor, bits | 1);
        }
    }
    bits
}

#[test]
fn long_division_is_division() {
    let numbers = [1, 2, 3, 24, 1000, (1 << 32) - 1, 1 << 32, 0x1234_5678_9ABC_DEF1, 1 << 63];
    for dividend in numbers.into_iter().chain([0, u64::MAX]) {
        assert_eq!(numbers.map(|divisor| long_division(dividend, divisor)), numbers.map(|divisor| dividend / divisor));
    }
}
