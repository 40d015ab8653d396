//! Exact arithmetic on integers in two's complement, whose bits are formulas.
//!
//! The least bit comes first, and the last stands for all higher ones. Results drop the bits that repeat it, so a
//! circuit is only as wide as its values need.

use crate::logic::{Number, Term, Terms};
use crate::memory::{Budget, Fallible, List};

pub(super) type Bits = List<Term>;

pub(super) const ZERO: &[Term] = &[Term::FALSE];

fn bit(bits: &[Term], place: usize) -> Term {
    bits[place.min(bits.len() - 1)]
}

fn sign(bits: &[Term]) -> Term {
    bit(bits, usize::MAX)
}

fn build(terms: &mut Terms, width: usize, at: &mut dyn FnMut(&mut Terms, usize) -> Fallible<Term>) -> Fallible<Bits> {
    let mut bits = List::new(terms.budget());
    terms.budget().burn(width);
    for place in 0..width {
        bits.push(at(terms, place)?)?;
    }
    while matches!(*bits, [.., lower, last] if lower == last) {
        bits.pop();
    }
    Ok(bits)
}

/// `value` is whole.
pub(super) fn constant(value: &Number, budget: &Budget) -> Fallible<Bits> {
    let (mut bits, mut rest, two) = (List::new(budget), value.clone(), &2.into());
    loop {
        if let Some(small) = rest.to_i64() {
            let width = 65 - (small ^ (small >> 63)).leading_zeros();
            return bits.extend((0..width).map(|place| Term::from(small >> place & 1 != 0))).map(|()| bits);
        }
        bits.push((!rest.modulo(two, budget)?.is_zero()).into())?;
        rest = rest.over(two, budget)?.floor(budget)?;
    }
}

/// The low `width` bits, read with or without a sign.
pub(super) fn truncate(terms: &mut Terms, a: &[Term], width: usize, is_signed: bool) -> Fallible<Bits> {
    let at = &mut |_: &mut Terms, place| Ok(if place < width { bit(a, place) } else { Term::FALSE });
    build(terms, width + usize::from(!is_signed), at)
}

pub(super) fn xor(terms: &mut Terms, a: Term, b: Term) -> Fallible<Term> {
    terms.equal(a, b).map(|same| !same)
}

pub(super) fn bitwise(
    terms: &mut Terms,
    gate: fn(&mut Terms, Term, Term) -> Fallible<Term>,
    a: &[Term],
    b: &[Term],
) -> Fallible<Bits> {
    build(terms, a.len().max(b.len()), &mut |terms, place| gate(terms, bit(a, place), bit(b, place)))
}

pub(super) fn choose(terms: &mut Terms, condition: Term, then: &[Term], otherwise: &[Term]) -> Fallible<Bits> {
    build(terms, then.len().max(otherwise.len()), &mut |terms, place| {
        terms.if_then_else(condition, bit(then, place), bit(otherwise, place))
    })
}

/// `a + b`, or `a - b` where `subtracts` holds. It wraps at `most` bits.
pub(super) fn add(terms: &mut Terms, a: &[Term], b: &[Term], subtracts: Term, most: usize) -> Fallible<Bits> {
    let mut carry = subtracts;
    build(terms, most.min(a.len().max(b.len()) + 1), &mut |terms, place| {
        let (a, b) = (bit(a, place), xor(terms, bit(b, place), subtracts)?);
        let differ = xor(terms, a, b)?;
        let sum = xor(terms, differ, carry)?;
        carry = terms.if_then_else(differ, carry, if terms.is_value(a) { a } else { b })?;
        Ok(sum)
    })
}

/// It wraps at `most` bits, and is smallest when `b` is the constant.
pub(super) fn multiply(terms: &mut Terms, a: &[Term], b: &[Term], most: usize) -> Fallible<Bits> {
    let mut product = List::of(terms.budget(), ZERO)?;
    for (shift, &digit) in b.iter().enumerate().filter(|entry| *entry.1 != Term::FALSE) {
        let row = build(terms, most.min(a.len() + shift), &mut |terms, place| {
            place.checked_sub(shift).map_or(Ok(Term::FALSE), |place| terms.and(bit(a, place), digit))
        })?;
        // The sign has a negative weight.
        product = add(terms, &product, &row, (shift + 1 == b.len()).into(), most)?;
    }
    Ok(product)
}

/// The quotient and the remainder of two numbers that are not negative, by long division. `b` is not zero.
pub(super) fn divide(terms: &mut Terms, a: &[Term], b: &[Term]) -> Fallible<[Bits; 2]> {
    if let [low @ .., Term::TRUE, Term::FALSE] = b
        && low.iter().all(|&digit| digit == Term::FALSE)
    {
        let quotient = build(terms, a.len(), &mut |_, place| Ok(bit(a, place + low.len())))?;
        return Ok([quotient, truncate(terms, a, low.len(), false)?]);
    }
    let (mut quotient, mut rest) =
        (List::filled(terms.budget(), a.len(), Term::FALSE)?, List::of(terms.budget(), ZERO)?);
    for place in (0..a.len() - 1).rev() {
        rest.insert(0, a[place])?;
        quotient[place] = !less(terms, &rest, b)?;
        let reduced = add(terms, &rest, b, Term::TRUE, b.len())?;
        let next = choose(terms, quotient[place], &reduced, &rest)?;
        rest = truncate(terms, &next, (rest.len() - 1).min(b.len() - 1), false)?;
    }
    Ok([quotient, rest])
}

/// Division toward zero, which leaves the sign of the dividend. Both results are 0 if the divisor is.
pub(super) fn divide_signed(terms: &mut Terms, a: &[Term], b: &[Term], wants_remainder: bool) -> Fallible<Bits> {
    let mut size = |bits: &[Term]| {
        let size = add(terms, ZERO, bits, sign(bits), usize::MAX)?;
        truncate(terms, &size, bits.len(), false)
    };
    let (dividend, divisor) = (size(a)?, size(b)?);
    let [quotient, rest] = divide(terms, &dividend, &divisor)?;
    let (size, is_negative) = if wants_remainder { (rest, sign(a)) } else { (quotient, xor(terms, sign(a), sign(b))?) };
    let (result, by_zero) = (add(terms, ZERO, &size, is_negative, 32)?, equal(terms, b, ZERO)?);
    choose(terms, by_zero, ZERO, &result)
}

/// Shifts a word by the low five bits of `count`.
pub(super) fn shift(terms: &mut Terms, a: &[Term], count: &[Term], is_left: bool) -> Fallible<Bits> {
    let mut word = List::of(terms.budget(), a)?;
    for stage in 0..5 {
        let moved = build(terms, 32, &mut |_, place| {
            let from = if is_left { place.checked_sub(1 << stage) } else { Some(place + (1 << stage)) };
            Ok(from.map_or(Term::FALSE, |from| bit(&word, from)))
        })?;
        word = choose(terms, bit(count, stage), &moved, &word)?;
    }
    Ok(word)
}

pub(super) fn equal(terms: &mut Terms, a: &[Term], b: &[Term]) -> Fallible<Term> {
    let agreements = bitwise(terms, Terms::equal, a, b)?;
    terms.all(&agreements)
}

pub(super) fn less(terms: &mut Terms, a: &[Term], b: &[Term]) -> Fallible<Term> {
    let width = a.len().max(b.len());
    (0..width).try_fold(Term::FALSE, |below, place| {
        let [a, b] = [a, b].map(|bits| bit(bits, place).negated_if(place + 1 == width));
        let same = terms.equal(a, b)?;
        terms.if_then_else(same, below, if terms.is_value(a) { !a } else { b })
    })
}
