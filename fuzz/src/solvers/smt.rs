//! Formulas over truths, numbers, words, an array and a function, against trying every point of a grid.
//!
//! Where the unknowns are kept to the grid that decides the question. Otherwise it can still refute "unsatisfiable",
//! and a solution is evaluated wherever it lies.

use gimlet_kernel::solve::{Domain, Fallible, GiveUp, Scalar, Smt, Sort, Term, Terms, Width};
use gimlet_tests::Dice;

use super::expression::{Expression, Kind, Value, Vocabulary, is_true, whole};
use super::{Bench, count};
use crate::tally;

/// The values of each unknown.
const SIDE: i64 = 4;

struct Problem {
    vocabulary: Vocabulary,
    /// For each unknown, the least value on the grid.
    lows: Vec<i64>,
    /// With the bounds that keep unknowns to the grid.
    asserted: Vec<Expression>,
}

impl Problem {
    fn draw(terms: &mut Terms, dice: &mut Dice) -> Fallible<Self> {
        let (count, cells, has_huge_numbers) = (2 + dice.below(2), dice.below(6), dice.percent(20));
        let array = (cells == 0).then(|| terms.symbol(Domain::Any(Sort::Array(Scalar::Int)))).transpose()?;
        let function = (cells == 1).then(|| terms.function(&[Scalar::Int], Scalar::Int)).transpose()?;
        let (mut unknowns, mut lows, mut asserted) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..count {
            let (index, low) = (terms.integer(number as i64)?, dice.below(6) as i32 - 3);
            let (kind, term, low) = match (array, function, dice.below(10)) {
                (Some(array), ..) if number < 2 => (Kind::Integer, terms.select(array, index)?, low),
                (_, Some(function), _) if number < 2 => (Kind::Integer, terms.apply(function, &[index])?, low),
                (.., 0) => (Kind::Truth, terms.symbol(Domain::Any(Sort::Bool))?, 0),
                (.., 1) => (Kind::Word, terms.symbol(Domain::Words(Width::new(2, low < 0)))?, -2 * i32::from(low < 0)),
                (.., 2) => (Kind::Integer, terms.symbol(Domain::Range(low.into(), (low + 3).into()))?, low),
                (.., 3 | 4) => (Kind::Rational, terms.symbol(Domain::Any(Sort::Real))?, low),
                _ => (Kind::Integer, terms.symbol(Domain::Any(Sort::Int))?, low),
            };
            if matches!(kind, Kind::Integer | Kind::Rational) && dice.percent(70) {
                let [below, above] = [-1, SIDE].map(|it| Expression::Constant(kind, whole(i64::from(low) + it)));
                let bounds = [[below, Expression::Unknown(number)], [Expression::Unknown(number), above]];
                asserted.extend(bounds.map(|pair| Expression::Less(pair.into())));
            }
            unknowns.push((kind, term));
            lows.push(low.into());
        }
        Ok(Self { vocabulary: Vocabulary { unknowns, array, function, has_huge_numbers }, lows, asserted })
    }

    fn grid(&self) -> Vec<Vec<Value>> {
        let mut points = vec![Vec::new()];
        for (&low, &(kind, _)) in self.lows.iter().zip(&self.vocabulary.unknowns) {
            let values = low..low + if kind == Kind::Truth { 2 } else { SIDE };
            let extended = |value| points.iter().map(move |point| [&point[..], &[whole(value)]].concat());
            points = values.flat_map(extended).collect();
        }
        points
    }

    /// The solver's values of the unknowns.
    fn solution(&self, smt: &mut Smt, terms: &mut Terms) -> Fallible<Vec<Value>> {
        let mut model = smt.model(terms)?;
        let value = |(&(kind, unknown), &low): (&(Kind, Term), &i64)| {
            let constant = model.value(terms, unknown)?;
            let value: Value = match kind {
                Kind::Truth => whole((constant == Term::TRUE).into()),
                Kind::Word => whole(terms.word_of(constant).unwrap().into()),
                _ => terms.number_of(constant).unwrap().to_string().parse().unwrap(),
            };
            assert!(kind == Kind::Rational || value.is_integer(), "{value} is no integer");
            assert!(kind != Kind::Word || (whole(low)..whole(low + SIDE)).contains(&value), "{value} is too wide");
            Ok(value)
        };
        self.vocabulary.unknowns.iter().zip(&self.lows).map(value).collect()
    }
}

fn satisfies<'a>(point: &[Value], formulas: impl IntoIterator<Item = &'a Expression>) -> bool {
    formulas.into_iter().all(|formula| is_true(&formula.value(point)))
}

pub fn session(bench: &Bench, dice: &mut Dice) -> Fallible<()> {
    let budget = &bench.budget;
    let (terms, mut smt) = (&mut Terms::new(budget)?, Smt::new(budget));
    let mut problem = Problem::draw(terms, dice)?;
    let (mut points, mut told) = (problem.grid(), 0);
    for _ in 0..4 {
        let mut some = |most: usize| {
            let count = dice.below(most + 1);
            Vec::from_iter((0..count).map(|_| problem.vocabulary.draw(Kind::Truth, 1 + dice.below(3), dice)))
        };
        let (asserted, assumed) = (some(1), some(3));
        problem.asserted.extend(asserted);
        for formula in &problem.asserted[std::mem::replace(&mut told, problem.asserted.len())..] {
            let term = problem.vocabulary.term(formula, terms, budget)?;
            smt.assert(terms, term)?;
            points.retain(|point| satisfies(point, [formula]));
        }
        let assumptions: Vec<Term> =
            assumed.iter().map(|it| problem.vocabulary.term(it, terms, budget)).collect::<Fallible<_>>()?;
        let context = || format!("{:?} assuming {assumed:?}", problem.asserted);
        match bench.finish(smt.check(terms, &assumptions)) {
            Err(GiveUp::Undecided) => tally::note("undecided"),
            Err(why) => return Err(why),
            Ok(true) => {
                count(true);
                let point = problem.solution(&mut smt, terms)?;
                assert!(satisfies(&point, problem.asserted.iter().chain(&assumed)), "{point:?} fails {}", context());
            }
            Ok(false) => {
                count(false);
                assert!(smt.core().iter().all(|it| assumptions.contains(it)), "the core is not of assumptions");
                let core = assumed.iter().zip(&assumptions).filter(|it| smt.core().contains(it.1)).map(|it| it.0);
                let witness = points.iter().find(|point| satisfies(point, core.clone()));
                assert!(witness.is_none(), "{witness:?} satisfies the core of {}", context());
            }
        }
    }
    Ok(())
}
