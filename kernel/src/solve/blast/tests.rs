use alloc::vec::Vec;

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::logic::Valuation;
use crate::model::operators::BinaryOp;

fn pick<T: Clone>(random: &mut Random, items: &[T]) -> T {
    items[random.next_u32() as usize % items.len()].clone()
}

/// Random bits within the constraints, and the values that they stand for, in one valuation.
fn sample(random: &mut Random, terms: &mut Terms, blaster: &mut Blaster, symbols: &[Term]) -> Fallible<Valuation> {
    let mut valuation = Valuation::new(terms.budget());
    for &symbol in symbols {
        let (bits, constraint) = (blaster.bits(terms, symbol)?.to_vec(), blaster.constraint(terms, symbol)?);
        let mut own = loop {
            // Runs of equal bits give 0, -1 and the ends of a range.
            let (mut own, mut truth, odds) = (Valuation::new(terms.budget()), false, pick(random, &[2, 5, 40]));
            for (place, &bit) in bits.iter().enumerate() {
                truth ^= random.next_u32().is_multiple_of(if place == 0 || place == 31 { 2 } else { odds });
                own.bind(terms, bit, truth.into())?;
            }
            if own.holds(terms, constraint)? {
                break own;
            }
        };
        let ones: Vec<Term> = bits.iter().copied().filter(|&bit| own.holds(terms, bit).unwrap()).collect();
        ones.iter().try_for_each(|&bit| valuation.bind(terms, bit, Term::TRUE))?;
        let value = blaster.decode(terms, symbol, &mut |bit| ones.contains(&bit))?;
        if let Some(Domain::Range(low, high)) = terms.domain(symbol) {
            assert!((low..=high).contains(&terms.constant(value)?));
        }
        valuation.bind(terms, symbol, value)?;
    }
    Ok(valuation)
}

const OPERATORS: [(WordOp, BinaryOp); 10] = [
    (WordOp::Add, BinaryOp::Add),
    (WordOp::Subtract, BinaryOp::Subtract),
    (WordOp::Multiply, BinaryOp::Multiply),
    (WordOp::Divide, BinaryOp::Divide),
    (WordOp::Remainder, BinaryOp::Remainder),
    (WordOp::And, BinaryOp::BitAnd),
    (WordOp::Or, BinaryOp::BitOr),
    (WordOp::Xor, BinaryOp::BitXor),
    (WordOp::ShiftLeft, BinaryOp::ShiftLeft),
    (WordOp::ShiftRight, BinaryOp::ShiftRight),
];

fn random_width(random: &mut Random) -> Width {
    Width::new(pick(random, &[1, 2, 3, 8, 16, 31, 32, 32]), pick(random, &[false, true]))
}

#[test]
fn words_agree_with_the_interpreter() -> Fallible<()> {
    let random = &mut Random::seed_from_u64(1);
    for round in 0..400 {
        let budget = &Budget::new(1 << 26);
        let (terms, blaster) = (&mut Terms::new(budget)?, &mut Blaster::new(budget));
        let symbols = [(); 2].map(|()| terms.symbol(Domain::Words(random_width(random))).unwrap());
        let constant = terms.word(pick(random, &[0, 1, -1, 2, 5, -7, 8, 33, i32::MIN, i32::MAX]))?;
        let (a, b) = pick(random, &[(symbols[0], symbols[1]), (symbols[0], constant), (constant, symbols[1])]);
        let (op, reference) = OPERATORS[round % OPERATORS.len()];
        let result = terms.words(op, a, b)?;
        for _ in 0..12 {
            let mut valuation = sample(random, terms, blaster, &symbols)?;
            let [x, y] = [a, b].map(|word| valuation.value(terms, word).map(|value| terms.word_of(value)));
            let (x, y) = (x?.unwrap(), y?.unwrap());
            let expected = terms.word(reference.apply(x, y).unwrap_or(0))?;
            for (atom, truth) in [(terms.equal(result, expected)?, true), (terms.less(a, b)?, x < y)] {
                let formula = if terms.is_value(atom) { atom } else { blaster.blast(terms, atom)? };
                assert_eq!(valuation.holds(terms, formula)?, truth, "{x} {op:?} {y}");
            }
        }
    }
    Ok(())
}

fn random_operation(random: &mut Random, terms: &mut Terms, pool: &[Term]) -> Fallible<Term> {
    let [a, b, c] = [(); 3].map(|()| pick(random, pool));
    let constant =
        Number::parse(pick(random, &["-1", "3", "-6", "1/2", "-2/3", "36893488147419103232"]), terms.budget());
    let divisor = terms.integer(pick(random, &[2, 3, 4, 7, 100]))?;
    match (terms.sort(a), random.next_u32() % 6) {
        (_, 0) => terms.less(b, c).and_then(|condition| terms.if_then_else(condition, a, b)),
        (Sort::Word, 1) => terms.narrow(a, random_width(random)),
        (Sort::Word, _) => terms.words(pick(random, &OPERATORS).0, a, b),
        (Sort::Int, 1) => terms.div(a, divisor),
        (Sort::Int, 2) => terms.modulo(a, divisor),
        (_, 3) => terms.scale(a, &constant?),
        (_, 4) => terms.subtract(a, b),
        _ => terms.add(a, b),
    }
}

#[test]
fn nested_terms_agree_with_evaluation() -> Fallible<()> {
    let (random, mut blasted) = (&mut Random::seed_from_u64(2), 0);
    for round in 0..600 {
        let budget = &Budget::new(1 << 26);
        let (terms, blaster) = (&mut Terms::new(budget)?, &mut Blaster::new(budget));
        let symbols = [(); 3].map(|()| {
            let (low, size) = (pick(random, &[0, 0, 1, -3, -100]), pick(random, &[0, 1, 2, 4, 7, 200]));
            let range = Domain::Range(low.into(), (low + size).into());
            terms.symbol(if round % 6 == 0 { Domain::Words(random_width(random)) } else { range }).unwrap()
        });
        let mut pool = symbols.to_vec();
        pool.push(if round % 6 == 0 { terms.word(3)? } else { terms.integer(3)? });
        for _ in 0..8 {
            pool.push(random_operation(random, terms, &pool)?);
        }
        for _ in 0..6 {
            let mut valuation = sample(random, terms, blaster, &symbols)?;
            let (a, other) = (pick(random, &pool[6..]), pick(random, &pool));
            let b = pick(random, &[other, valuation.value(terms, a)?]);
            for atom in [terms.equal(a, b)?, terms.less(a, b)?, terms.at_most(a, b)?] {
                if blaster.can_blast(terms, atom)? {
                    let formula = blaster.blast(terms, atom)?;
                    assert_eq!(valuation.holds(terms, formula)?, valuation.holds(terms, atom)?, "round {round}");
                    blasted += 1;
                }
            }
        }
    }
    assert!(blasted > 8000, "{blasted}");
    Ok(())
}

#[test]
fn enumerations_compare_bit_with_bit_and_unbounded_numbers_are_refused() -> Fallible<()> {
    let budget = &Budget::new(1 << 20);
    let (terms, blaster) = (&mut Terms::new(budget)?, &mut Blaster::new(budget));
    let [x, y] = [(); 2].map(|()| terms.symbol(Domain::Range(1.into(), 6.into())).unwrap());
    let (three, free) = (terms.integer(3)?, terms.symbol(Domain::AtLeast(Number::ZERO))?);
    for (other, size) in [(three, 3 + 1), (y, 6 + 3 + 1)] {
        let formula = terms.equal(x, other).and_then(|atom| blaster.blast(terms, atom))?;
        assert_eq!(terms.subterms(&[formula])?.len(), size);
    }
    let mixed = terms.less(x, free)?;
    assert_eq!(blaster.blast(terms, mixed), Err(GiveUp::Undecided));
    Ok(())
}
