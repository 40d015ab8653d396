use alloc::{format, string::ToString};

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::memory::{Budget, Fallible, GiveUp};

/// Digits are often all zeros or all ones, where carries and quotient guesses go wrong.
fn random_number(random: &mut Xoshiro256PlusPlus, budget: &Budget) -> Number {
    let mut part = || {
        (0..1 + random.next_u32() % 5).fold(Number::ZERO, |high, _| {
            let digit = [0, 1, u32::MAX, 1 << 31, random.next_u32(), random.next_u32()][random.next_u32() as usize % 6];
            let [base, digit] = [1 << 32, digit.into()].map(|value| Number::integer(value, budget).unwrap());
            high.times(&base, budget).unwrap().plus(&digit, budget).unwrap()
        })
    };
    let (top, bottom) = (part(), part());
    let size = top.over(&bottom, budget).ok().filter(|_| !random.next_u32().is_multiple_of(3)).unwrap_or(top);
    if random.next_u32().is_multiple_of(2) { size } else { size.negated(budget).unwrap() }
}

#[test]
fn numbers_obey_the_laws_of_an_ordered_field() -> Fallible<()> {
    let (random, budget) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), &Budget::new(1 << 20));
    for _ in 0..3000 {
        let [a, b, c] = [(); 3].map(|()| random_number(random, budget));
        let sum = a.plus(&b, budget)?;
        assert_eq!(sum.minus(&b, budget)?, a);
        assert_eq!(sum.times(&c, budget)?, a.times(&c, budget)?.plus(&b.times(&c, budget)?, budget)?);
        assert_eq!(a.cmp(&b), a.minus(&b, budget)?.sign());
        let floor = a.floor(budget)?;
        assert!(floor.is_integer() && floor <= a && a < floor.plus(&Number::ONE, budget)?);
        assert_eq!(Number::parse(&a.to_string(), budget)?, a);
        if !b.is_zero() {
            assert_eq!(a.over(&b, budget)?.times(&b, budget)?, a);
            assert!(a.over(&a.gcd(&b, budget)?, budget)?.is_integer());
        }
    }
    assert_eq!(budget.used(), 0);
    Ok(())
}

#[test]
fn numbers_are_read_exactly_or_refused() -> Fallible<()> {
    let budget = &Budget::new(1 << 20);
    let read = |text: &str| Number::parse(text, budget).map(|number| number.to_string());
    assert_eq!(read("-1.250")?, "-5/4");
    assert_eq!(Number::integer(i128::MIN, budget)?.to_string(), i128::MIN.to_string());
    assert_eq!(read(&format!("1{}", "0".repeat(5000))), Err(GiveUp::Overflow));
    for text in ["", "-", "1/0", "1.", "1e3", "1/2/3"] {
        assert_eq!(read(text), Err(GiveUp::Undecided), "{text}");
    }
    assert_eq!(Number::parse(&"9".repeat(30), &Budget::new(0)), Err(GiveUp::Memory));
    Ok(())
}

#[test]
fn comparisons_keep_their_meaning_in_normal_form() -> Fallible<()> {
    let (random, budget) = (&mut Xoshiro256PlusPlus::seed_from_u64(2), &Budget::new(1 << 24));
    let terms = &mut Terms::new(budget)?;
    let symbols = [Sort::Int, Sort::Int, Sort::Real].map(|sort| terms.symbol(Domain::Any(sort)).unwrap());
    let mut small =
        |halves: bool| Number::from(random.next_u32() as i32 % 4).over(&(1 + i32::from(halves)).into(), budget);
    for round in 0..3000 {
        let (mut valuation, mut value) = (Valuation::new(budget), small(true)?);
        let mut sum = terms.number(&value)?;
        for &symbol in &symbols[..2 + round % 2] {
            let (coefficient, own) = (small(true)?, small(terms.sort(symbol) == Sort::Real)?);
            let (own_term, product) = (terms.number(&own)?, terms.scale(symbol, &coefficient)?);
            valuation.bind(terms, symbol, own_term)?;
            sum = terms.add(sum, product)?;
            value = value.plus(&own.times(&coefficient, budget)?, budget)?;
        }
        let zero = terms.integer(0)?;
        let formulas = [terms.less(sum, zero)?, terms.at_most(sum, zero)?, terms.equal(sum, zero)?];
        let truths = formulas.map(|formula| valuation.holds(terms, formula).unwrap());
        assert_eq!(truths, [value.sign().is_lt(), value.sign().is_le(), value.is_zero()]);
    }
    Ok(())
}

#[test]
fn smtlib_is_well_sorted_and_names_what_is_shared() -> Fallible<()> {
    let terms = &mut Terms::new(&Budget::new(1 << 20))?;
    let (whole, real) = (terms.symbol(Domain::Range((-1).into(), 5.into()))?, terms.symbol(Domain::Any(Sort::Real))?);
    let (function, two) = (terms.function(&[Scalar::Real], Scalar::Int)?, terms.integer(2)?);
    let half = terms.div(whole, two)?;
    let (image, sum) = (terms.apply(function, &[half])?, terms.add(half, real)?);
    let formula = terms.less(sum, image)?;
    let wish = |unknown| Some(if unknown == Unknown::Symbol(whole) { "div" } else { "a|b" }.into());
    let mut script = Script::new(terms, &wish);
    script.declare(&[formula])?;
    script.assert(!formula)?;
    let expected = "(declare-fun |div!0| () Int)\n(assert (<= (- 1) |div!0| 5))\n(declare-fun |a_b| () Real)\n\
        (declare-fun |a_b!2| (Real) Int)\n(assert (let ((?0 (div |div!0| 2))) \
        (>= (+ |a_b| (to_real ?0) (- (to_real (|a_b!2| (to_real ?0))))) 0.0)))\n";
    assert_eq!(script.text, expected);
    Ok(())
}

#[test]
fn smtlib_is_linear_in_a_deep_graph() -> Fallible<()> {
    let terms = &mut Terms::new(&Budget::new(1 << 26))?;
    let start = terms.symbol(Domain::Any(Sort::Word))?;
    for op in [WordOp::Multiply, WordOp::Divide] {
        let end = (0..50_000).try_fold(start, |word, _| terms.words(op, word, word))?;
        let formula = terms.less(start, end)?;
        assert!(terms.to_smtlib(&[formula])?.len() < 100 * 50_000);
    }
    Ok(())
}
