//! Schoolbook arithmetic on natural numbers, as 32-bit digits with the least first and no leading zero.

use core::cmp::Ordering;

use crate::memory::{Budget, Fallible, List};

pub(super) type Digits = List<u32>;

fn trimmed(mut digits: Digits) -> Digits {
    digits.truncate(digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1));
    digits
}

pub(super) fn from(value: u128, budget: &Budget) -> Fallible<Digits> {
    List::of(budget, &[0, 32, 64, 96].map(|shift| (value >> shift) as u32)).map(trimmed)
}

fn digit(digits: &[u32], place: usize) -> u64 {
    digits.get(place).map_or(0, |&digit| digit.into())
}

pub(super) fn to_u64(digits: &[u32]) -> Option<u64> {
    (digits.len() <= 2).then(|| digit(digits, 0) | digit(digits, 1) << 32)
}

pub(super) fn compare(a: &[u32], b: &[u32]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// Compares `a * b` with `c * d` a column at a time, so that ordering numbers needs no memory.
pub(super) fn compare_products([a, b, c, d]: [&[u32]; 4]) -> Ordering {
    let column = |x: &[u32], y: &[u32], place: usize| -> i128 {
        (0..x.len().min(place + 1)).map(|index| i128::from(digit(x, index) * digit(y, place - index))).sum()
    };
    let (mut carry, mut differs) = (0, false);
    for place in 0..(a.len() + b.len()).max(c.len() + d.len()) {
        carry += column(a, b, place) - column(c, d, place);
        differs |= carry as u32 != 0;
        carry >>= 32;
    }
    carry.cmp(&0).then(differs.cmp(&false))
}

/// `a + b`, or `a - b` when that is not negative.
pub(super) fn add(a: &[u32], b: &[u32], subtracts: bool, budget: &Budget) -> Fallible<Digits> {
    let mut sum = List::filled(budget, a.len().max(b.len()) + 1, 0)?;
    let mut carry = 0;
    for (place, slot) in sum.iter_mut().enumerate() {
        carry += digit(a, place) as i64 + if subtracts { -1 } else { 1 } * digit(b, place) as i64;
        (*slot, carry) = (carry as u32, carry >> 32);
    }
    Ok(trimmed(sum))
}

pub(super) fn multiply(a: &[u32], b: &[u32], budget: &Budget) -> Fallible<Digits> {
    budget.burn(8 + a.len() * b.len() / 8);
    let mut product = List::filled(budget, a.len() + b.len(), 0)?;
    for (shift, &factor) in a.iter().enumerate() {
        let mut carry = 0;
        for (place, slot) in product[shift..=shift + b.len()].iter_mut().enumerate() {
            carry += u64::from(*slot) + u64::from(factor) * digit(b, place);
            (*slot, carry) = (carry as u32, carry >> 32);
        }
    }
    Ok(trimmed(product))
}

/// The quotient and the remainder, by Knuth's algorithm D. `b` is not zero.
pub(super) fn divide(a: &[u32], b: &[u32], budget: &Budget) -> Fallible<(Digits, Digits)> {
    let mut quotient = List::filled(budget, (a.len() + 1).saturating_sub(b.len()), 0)?;
    let mut rest = List::filled(budget, a.len() + 1, 0)?;
    rest[..a.len()].copy_from_slice(a);
    budget.burn(8 + quotient.len() * b.len() / 4);
    // Two leading digits of the divisor give a guess that is at most a little too high.
    let lead = |digits: &[u32]| {
        digits[b.len().saturating_sub(2)..].iter().rev().fold(0, |high, &low| high << 32 | u128::from(low))
    };
    for place in (0..quotient.len()).rev() {
        let window = &mut rest[place..=place + b.len()];
        let mut guess = (lead(window) / lead(b)).min(u32::MAX.into()) as i128;
        let mut add_multiple = |factor: i128| {
            window.iter_mut().enumerate().fold(0, |carry, (index, slot)| {
                let sum = carry + i128::from(*slot) + factor * i128::from(digit(b, index));
                *slot = sum as u32;
                sum >> 32
            })
        };
        let mut borrow = add_multiple(-guess);
        while borrow < 0 {
            borrow += add_multiple(1);
            guess -= 1;
        }
        quotient[place] = guess as u32;
    }
    Ok((trimmed(quotient), trimmed(rest)))
}

pub(super) fn gcd(a: &[u32], b: &[u32], budget: &Budget) -> Fallible<Digits> {
    let (mut a, mut b) = (List::of(budget, a)?, List::of(budget, b)?);
    while !b.is_empty() {
        if let (Some(a), Some(b)) = (to_u64(&a), to_u64(&b)) {
            return from(small_gcd(a, b).into(), budget);
        }
        let (_, rest) = divide(&a, &b, budget)?;
        (a, b) = (b, rest);
    }
    Ok(a)
}

pub(super) fn small_gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
