mod formulas;
mod oracle;

use alloc::{string::String, vec::Vec};

use self::formulas::{Feature::*, Formulas};
use super::*;
use crate::logic::{Domain, Scalar};
use crate::memory::Job;
use crate::solve::farkas;

fn run<T>(budget: &Budget, work: impl Future<Output = Fallible<T>> + Send) -> Fallible<T> {
    Job::new(budget, work)?.finish()
}

fn integers(terms: &mut Terms, count: usize) -> Fallible<Vec<Term>> {
    (0..count).map(|_| terms.symbol(Domain::Any(Sort::Int))).collect()
}

/// Says that a combination of the symbols is between two numbers.
fn between(terms: &mut Terms, symbols: &[Term], factors: &[i32], [low, high]: [i64; 2]) -> Fallible<Term> {
    let mut sum = terms.integer(0)?;
    for (&symbol, &factor) in symbols.iter().zip(factors) {
        sum = terms.scale(symbol, &factor.into()).and_then(|multiple| terms.add(sum, multiple))?;
    }
    let [low, high] = [terms.integer(low)?, terms.integer(high)?];
    let bounds = [terms.at_most(low, sum)?, terms.at_most(sum, high)?];
    terms.all(&bounds)
}

/// A counter that gains 2 or loses 4 at each step, and whether it is odd at the end.
fn walk(terms: &mut Terms, smt: &mut Smt, steps: usize) -> Fallible<Term> {
    let counters = integers(terms, steps + 1)?;
    let start = between(terms, &counters, &[1], [0, 0])?;
    smt.assert(terms, start)?;
    for pair in counters.windows(2) {
        let moves = [between(terms, pair, &[-1, 1], [2, 2])?, between(terms, pair, &[-1, 1], [-4, -4])?];
        smt.assert_any(terms, &moves)?;
    }
    let two = terms.integer(2)?;
    let parity = terms.modulo(counters[steps], two)?;
    between(terms, &[parity], &[1], [1, 1])
}

#[test]
fn unbounded_problems_with_no_whole_point_are_refuted() -> Fallible<()> {
    const FAR: i64 = 1 << 40;
    let problems: [&[(&[i32], [i64; 2])]; 4] = [
        &[(&[1, -2], [0, 0]), (&[1, 0, -2], [1, 1])],
        &[(&[1, -6, -10], [0, 0]), (&[1, 0, 0, -4], [1, 1]), (&[1], [0, FAR])],
        &[(&[1, -3], [0, 0]), (&[1, 0, -3], [1, 2])],
        // Pugh's parallelogram, drawn out along a third axis.
        &[(&[11, 13, -24], [27, 45]), (&[7, -9, 2], [-10, 4])],
    ];
    for problem in problems {
        let budget = &Budget::new(1 << 22);
        let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
        let symbols = integers(terms, 4)?;
        let rows: Vec<_> = problem.iter().map(|row| between(terms, &symbols, row.0, row.1)).collect::<Fallible<_>>()?;
        assert!(!run(budget, smt.check(terms, &rows))?, "{problem:?}");
        assert!(run(budget, smt.check(terms, &rows[1..]))?, "{problem:?}");
    }
    Ok(())
}

#[test]
fn a_direction_that_only_several_inequalities_bound_is_found() -> Fallible<()> {
    let budget = &Budget::new(1 << 22);
    let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
    let symbols = integers(terms, 3)?;
    // A triangle between the whole points, drawn out into an endless prism.
    for (factors, most) in [([-4, 1, 3], -1), ([1, -4, 3], -1), ([3, 2, -5], 3)] {
        let both = between(terms, &symbols, &factors, [-99, most])?;
        let upper = terms.operands(both)[1];
        smt.assert(terms, upper)?;
    }
    assert!(!run(budget, smt.check(terms, &[]))?);
    Ok(())
}

#[test]
fn the_solver_is_usable_after_it_gives_up_or_is_interrupted() -> Fallible<()> {
    let budget = &Budget::new(1 << 26);
    let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
    let is_odd = walk(terms, &mut smt, 40)?;
    for fuel in [1, 1, 1, 1, 2000, 5000] {
        assert_eq!(Job::new(budget, smt.check(terms, &[is_odd]))?.run(fuel), None);
        assert_eq!(smt.model(terms).err(), Some(GiveUp::Undecided));
    }
    let number = terms.integer(1)?;
    assert_eq!(smt.assert(terms, number), Err(GiveUp::Undecided));
    assert_eq!(run(budget, smt.check(terms, &[number])), Err(GiveUp::Undecided));
    // Each of the 2^40 paths has a reason of its own to end on an even number.
    assert_eq!(run(budget, smt.check(terms, &[is_odd])), Err(GiveUp::Undecided));
    assert!(run(budget, smt.check(terms, &[!is_odd]))?);
    assert!(!smt.model(terms)?.holds(terms, is_odd)?);
    Ok(())
}

#[test]
fn slicing_the_fuel_changes_nothing() -> Fallible<()> {
    let outcomes = [1, 900, u64::MAX].map(|fuel| {
        let budget = &Budget::new(1 << 24);
        let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
        let is_odd = [walk(terms, &mut smt, 7)?];
        let mut job = Job::new(budget, smt.check(terms, &is_odd))?;
        let slices = (1..).find(|_| job.run(fuel).inspect(|answer| assert_eq!(*answer, Ok(false))).is_some());
        assert_eq!(slices == Some(1), fuel == u64::MAX);
        Ok::<_, GiveUp>((job.spent(), budget.peak()))
    });
    assert_eq!(outcomes, [Ok(outcomes[0]?); 3]);
    Ok(())
}

#[test]
fn no_budget_gives_a_wrong_answer_or_leaks() -> Fallible<()> {
    for seed in 0..6 {
        let source =
            &mut Formulas::new(&Budget::new(1 << 24), seed, &[Integers, Huge, Division, Ranges, Functions, Arrays])?;
        let formulas = (0..4).map(|_| source.formula(2)).collect::<Fallible<Vec<_>>>()?;
        let attempt = |bytes: usize| {
            let budget = &Budget::new(bytes);
            let answer = source.terms.copy(budget).and_then(|mut terms| {
                let mut smt = Smt::new(budget);
                smt.assert(&mut terms, formulas[0])?;
                let [first, second] = [(); 2].map(|()| run(budget, smt.check(&mut terms, &formulas[1..])));
                assert!(first == second || second == Err(GiveUp::Memory));
                first
            });
            assert!(budget.used() == 0 && budget.peak() <= bytes);
            (answer, budget.peak())
        };
        let (expected, peak) = attempt(1 << 24);
        assert!(expected.is_ok() && attempt(0).0 == Err(GiveUp::Memory));
        for bytes in (0..peak).step_by(peak / 150) {
            assert!([expected, Err(GiveUp::Memory)].contains(&attempt(bytes).0), "seed {seed}, {bytes} bytes");
        }
    }
    Ok(())
}

#[test]
fn deep_terms_need_no_stack() -> Fallible<()> {
    let budget = &Budget::new(1 << 28);
    let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
    let (mut formula, mut array) = (Term::TRUE, terms.symbol(Domain::Any(Sort::Array(Scalar::Bool)))?);
    for _ in 0..30_000 {
        let [flag, choice] = [(); 2].map(|()| terms.symbol(Domain::Any(Sort::Bool)).unwrap());
        formula = !terms.and(formula, flag)?;
        array = terms.twin(array).and_then(|other| terms.if_then_else(choice, array, other))?;
    }
    let index = terms.integer(0)?;
    let assumptions = [formula, terms.select(array, index)?];
    assert!(run(budget, smt.check(terms, &assumptions))?);
    let mut model = smt.model(terms)?;
    assert!(model.holds(terms, assumptions[0])? && model.holds(terms, assumptions[1])?);
    Ok(())
}

#[test]
fn finite_problems_become_clauses_alone() -> Fallible<()> {
    let budget = &Budget::new(1 << 22);
    let (terms, mut smt, mut text) = (&mut Terms::new(budget)?, Smt::new(budget), String::new());
    let symbols = [(); 2].map(|()| terms.symbol(Domain::Range(1.into(), 6.into())).unwrap());
    let formula = between(terms, &symbols, &[1, 2], [17, 17])?;
    smt.assert(terms, formula)?;
    assert!(run(budget, smt.check(terms, &[]))? && smt.names.is_empty());
    assert_eq!(smt.model(terms)?.number(terms, symbols[0])?, 5.into());
    smt.write_dimacs(&mut text).unwrap();
    assert!(text.starts_with("p cnf ") && text.lines().count() > 10);
    Ok(())
}

#[test]
fn a_wide_range_is_blasted_only_beside_words() -> Fallible<()> {
    for (other, is_blasted) in [(Sort::Bool, false), (Sort::Word, true)] {
        let budget = &Budget::new(1 << 22);
        let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
        let counter = terms.symbol(Domain::Any(other)).and(terms.symbol(Domain::Range(0.into(), 300.into())))?;
        let is_last = between(terms, &[counter], &[1], [300, 999])?;
        assert!(run(budget, smt.check(terms, &[is_last]))?);
        assert_eq!(smt.model(terms)?.number(terms, counter)?, 300.into());
        assert_eq!(smt.names.is_empty(), is_blasted);
    }
    Ok(())
}

#[test]
fn values_return_to_zero_when_nothing_holds_them() -> Fallible<()> {
    let budget = &Budget::new(1 << 22);
    let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
    let symbols = integers(terms, 2)?;
    let (near, far) = (between(terms, &symbols, &[1, -1], [1, 5])?, between(terms, &symbols, &[1], [900, 999])?);
    smt.assert(terms, near)?;
    assert!(run(budget, smt.check(terms, &[far]))? && run(budget, smt.check(terms, &[]))?);
    assert!(smt.model(terms)?.number(terms, symbols[0])?.abs(budget)? <= 1.into());
    Ok(())
}

#[test]
fn multipliers_sum_to_an_absurdity_just_when_there_is_no_solution() -> Fallible<()> {
    let mut refuted = 0;
    for seed in 0..1000 {
        let (budget, is_rational) = (&Budget::new(1 << 22), seed % 2 == 0);
        let source = &mut Formulas::new(budget, seed, if is_rational { &[Rationals] } else { &[Integers, Rationals] })?;
        let mut literals = (0..10).map(|_| source.literal(1)).collect::<Fallible<Vec<_>>>()?;
        let terms = &mut source.terms;
        literals.retain(|&it| match terms.op(it) {
            Op::Equal => !it.is_negated() && terms.is_numeric(terms.operands(it)[0]),
            op => matches!(op, Op::AtMost | Op::Below),
        });
        let Some(multipliers) = run(budget, farkas(terms, &literals))? else {
            let is_opaque = terms.subterms(&literals)?.iter().any(|&it| terms.op(it) == Op::IfThenElse);
            assert!(!is_rational || is_opaque || run(budget, Smt::new(budget).check(terms, &literals))?, "seed {seed}");
            continue;
        };
        let (mut sum, mut is_strict) = (Linear::constant(budget, Number::ZERO), false);
        for (&literal, multiplier) in literals.iter().zip(&multipliers) {
            let ([form, bound], op) = (terms.parts(literal), terms.op(literal));
            let mut difference = terms.combine(form, bound, &Number::MINUS_ONE)?;
            let is_rounded = literal.is_negated() && terms.sort(form) == Sort::Int;
            difference.scale(&if literal.is_negated() { -1 } else { 1 }.into())?;
            difference.add_constant(&i32::from(is_rounded).into())?;
            assert!(op == Op::Equal || multiplier.sign().is_ge(), "seed {seed}");
            is_strict |= !multiplier.is_zero() && !is_rounded && (op == Op::Below) != literal.is_negated();
            sum.add(&difference, multiplier)?;
        }
        assert!(sum.summands.is_empty(), "seed {seed}");
        assert!(sum.constant.sign().is_gt() || (sum.constant.is_zero() && is_strict), "seed {seed}");
        refuted += 1;
    }
    assert!((200..800).contains(&refuted), "{refuted}");
    Ok(())
}
