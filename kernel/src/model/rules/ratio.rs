//! A rational in one register: a signed numerator in the high half, and the denominator less one in the low.
//!
//! It is in lowest terms, so equal numbers are equal words. A result that does not fit is `None`.

pub(crate) fn parts(ratio: i64) -> (i64, i64) {
    (ratio >> 32, i64::from(ratio as u32) + 1)
}

/// `denominator` is positive.
pub(crate) fn new(numerator: i64, denominator: i64) -> Option<i64> {
    let (mut common, mut rest) = (denominator, numerator.checked_rem_euclid(denominator)?);
    while rest != 0 {
        (common, rest) = (rest, common % rest);
    }
    let (top, bottom) = (i32::try_from(numerator / common).ok()?, i32::try_from(denominator / common).ok()?);
    Some(i64::from(top) << 32 | i64::from(bottom - 1))
}

pub(super) fn add(left: i64, right: i64) -> Option<i64> {
    let ((a, b), (c, d)) = (parts(left), parts(right));
    new((a * d).checked_add(c * b)?, b.checked_mul(d)?)
}

pub(super) fn multiply(left: i64, right: i64) -> Option<i64> {
    let ((a, b), (c, d)) = (parts(left), parts(right));
    new(a * c, b.checked_mul(d)?)
}

pub(super) fn is_less(left: i64, right: i64) -> bool {
    let ((a, b), (c, d)) = (parts(left), parts(right));
    a * d < c * b
}

pub(super) fn floor(ratio: i64) -> i64 {
    let (top, bottom) = parts(ratio);
    top.div_euclid(bottom)
}
