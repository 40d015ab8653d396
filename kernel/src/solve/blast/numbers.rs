//! Exact linear arithmetic on numbers that have finitely many values.

use super::circuits::{self, Bits, ZERO};
use super::{Blaster, Vector};
use crate::logic::{Domain, Linear, Number, Op, Term, Terms};
use crate::memory::{Budget, Fallible, GiveUp, List};

/// The numbers from `low` to `high`, `step` apart. A number is kept as its place among them, from 0.
#[derive(Debug)]
pub(super) struct Grid {
    pub low: Number,
    high: Number,
    step: Number,
}

impl Grid {
    pub fn point(value: Number) -> Self {
        Self { low: value.clone(), high: value, step: Number::ZERO }
    }

    fn integers(low: Number, high: Number) -> Self {
        Self { low, high, step: Number::ONE }
    }

    /// Where a value is, counted in steps.
    fn place(&self, value: &Number, budget: &Budget) -> Fallible<Number> {
        value.minus(&self.low, budget)?.over(&self.step, budget)
    }

    /// The place of `high`.
    pub fn last(&self, budget: &Budget) -> Fallible<Bits> {
        circuits::constant(&self.place(&self.high, budget)?, budget)
    }
}

/// `sum + factor * bits`.
fn accumulate(terms: &mut Terms, sum: &[Term], bits: &[Term], factor: &Number) -> Fallible<Bits> {
    let size = circuits::constant(&factor.abs(terms.budget())?, terms.budget())?;
    let product = circuits::multiply(terms, bits, &size, usize::MAX)?;
    circuits::add(terms, sum, &product, factor.sign().is_lt().into(), usize::MAX)
}

impl Vector {
    /// The same number's place on a grid that has all of its own.
    fn on(&self, terms: &mut Terms, grid: &Grid) -> Fallible<Bits> {
        let budget = &terms.budget().clone();
        let offset = circuits::constant(&grid.place(&self.grid.low, budget)?, budget)?;
        accumulate(terms, &offset, &self.bits, &self.grid.step.over(&grid.step, budget)?)
    }
}

impl Blaster {
    /// The vector of a number whose operands have theirs.
    pub(super) fn number(&mut self, terms: &mut Terms, term: Term) -> Fallible<Vector> {
        let budget = &terms.budget().clone();
        let (grid, bits) = match (terms.op(term), terms.domain(term)) {
            (Op::Number(_), _) => {
                return Ok(Vector { grid: Grid::point(terms.constant(term)?.clone()), bits: List::of(budget, ZERO)? });
            }
            (_, Some(Domain::Range(low, high))) => {
                let grid = Grid::integers(low.clone(), high.clone());
                return Ok(Vector { bits: self.fresh(terms, term, grid.last(budget)?.len() - 1, false)?, grid });
            }
            (Op::IfThenElse, _) => {
                let [condition, then, otherwise] = terms.parts(term);
                let (then, otherwise) = (self.vector(then)?, self.vector(otherwise)?);
                let (a, b) = (&then.grid, &otherwise.grid);
                let step = a.low.minus(&b.low, budget)?.gcd(&a.step, budget)?.gcd(&b.step, budget)?;
                let grid = Grid { low: (&a.low).min(&b.low).clone(), high: (&a.high).max(&b.high).clone(), step };
                let (then, otherwise) = (then.on(terms, &grid)?, otherwise.on(terms, &grid)?);
                (grid, circuits::choose(terms, condition, &then, &otherwise)?)
            }
            (Op::Sum, _) => {
                let sum = terms.linear(term)?;
                let (grid, origin) = self.grid(&sum)?;
                let [gains, losses] = self.sides(terms, &sum, &grid, &origin)?;
                (grid, circuits::add(terms, &gains, &losses, Term::TRUE, usize::MAX)?)
            }
            (Op::Div | Op::Mod, _) => self.divide(terms, term)?,
            _ => return Err(GiveUp::Undecided),
        };
        Ok(Vector { bits: circuits::truncate(terms, &bits, grid.last(budget)?.len() - 1, false)?, grid })
    }

    fn divide(&self, terms: &mut Terms, term: Term) -> Fallible<(Grid, Bits)> {
        let (budget, [dividend, divisor]) = (&terms.budget().clone(), terms.parts(term));
        let (dividend, by) = (self.vector(dividend)?, &terms.constant(divisor)?.clone());
        let round = |bound: &Number| bound.over(by, budget)?.floor(budget);
        let quotients = Grid::integers(round(&dividend.grid.low)?, round(&dividend.grid.high)?);
        // Counted from a multiple of the divisor, the dividend is not negative.
        let shifted = Grid::integers(quotients.low.times(by, budget)?, dividend.grid.high.clone());
        let dividend = dividend.on(terms, &shifted)?;
        let dividend = circuits::truncate(terms, &dividend, shifted.last(budget)?.len() - 1, false)?;
        let [quotient, rest] = circuits::divide(terms, &dividend, &circuits::constant(by, budget)?)?;
        Ok(match terms.op(term) {
            Op::Div => (quotients, quotient),
            _ => (Grid::integers(Number::ZERO, by.minus(&Number::ONE, budget)?), rest),
        })
    }

    /// The grid of a sum, and the sum's place on it when every summand is at its lowest.
    fn grid(&self, sum: &Linear) -> Fallible<(Grid, Number)> {
        let budget = sum.summands.budget();
        let (mut grid, mut origin) = (Grid::point(sum.constant.clone()), sum.constant.clone());
        for (summand, factor) in &sum.summands {
            let own = &self.vector(*summand)?.grid;
            let (first, last) = (own.low.times(factor, budget)?, own.high.times(factor, budget)?);
            origin = origin.plus(&first, budget)?;
            grid.low = grid.low.plus((&first).min(&last), budget)?;
            grid.high = grid.high.plus((&first).max(&last), budget)?;
            grid.step = grid.step.gcd(&own.step.times(factor, budget)?, budget)?;
        }
        grid.place(&origin, budget).map(|origin| (grid, origin))
    }

    /// `offset` plus the steps that the summands add, as what is positive and what is negative.
    fn sides(&self, terms: &mut Terms, sum: &Linear, grid: &Grid, offset: &Number) -> Fallible<[Bits; 2]> {
        let budget = sum.summands.budget();
        let mut sides = [List::of(budget, ZERO)?, List::of(budget, ZERO)?];
        sides[usize::from(offset.sign().is_lt())] = circuits::constant(&offset.abs(budget)?, budget)?;
        for (summand, factor) in &sum.summands {
            let (own, side) = (self.vector(*summand)?, &mut sides[usize::from(factor.sign().is_lt())]);
            let weight = own.grid.step.times(&factor.abs(budget)?, budget)?.over(&grid.step, budget)?;
            *side = accumulate(terms, side, &own.bits, &weight)?;
        }
        Ok(sides)
    }

    /// Nothing is subtracted, so `x = y` and `x = 3` compare bit with bit.
    pub(super) fn compare(&mut self, terms: &mut Terms, relation: Op, form: Term, bound: Term) -> Fallible<Term> {
        let (budget, sum) = (&terms.budget().clone(), terms.linear(form)?);
        self.translate(terms, &List::collect(budget, sum.summands.iter().map(|entry| entry.0))?)?;
        let (grid, origin) = self.grid(&sum)?;
        let place = grid.place(terms.constant(bound)?, budget)?;
        let place = match relation {
            Op::Equal if !place.is_integer() => return Ok(Term::FALSE),
            Op::Below => place.ceiling(budget)?.minus(&Number::ONE, budget)?,
            _ => place.floor(budget)?,
        };
        let to_last = place.cmp(&grid.place(&grid.high, budget)?);
        if place.sign().is_lt() || to_last.is_gt() || (to_last.is_eq() && relation != Op::Equal) {
            return Ok((relation != Op::Equal && to_last.is_ge()).into());
        }
        let [left, right] = self.sides(terms, &sum, &grid, &origin.minus(&place, budget)?)?;
        match relation {
            Op::Equal => circuits::equal(terms, &left, &right),
            _ => circuits::less(terms, &right, &left).map(|above| !above),
        }
    }
}
