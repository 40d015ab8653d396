//! Changes of coordinates that keep the integer points, by Euclid's algorithm on one constraint after another.
//!
//! After each constraint, one more coordinate is *pinned*: it is a combination of the constraints so far, and they
//! depend on pinned coordinates alone. For equalities this is their elimination over the integers, and a pinned
//! coordinate with a fractional value is a failed GCD test.

use super::{Row, Simplex, Value};
use crate::logic::Number;
use crate::memory::{Budget, Fallible, List};

pub(super) struct Lattice<'a> {
    simplex: &'a Simplex,
    /// In order, each adds a combination of other coordinates to one. At first the coordinates are the unknowns.
    steps: List<(u32, Row)>,
    /// For a pinned coordinate: the variable that pinned it, and that variable in terms of pinned coordinates.
    pins: List<Option<(u32, Row)>>,
    /// The simplex's values, in the present coordinates.
    point: List<Value>,
}

fn nearest_integer(number: &Number, budget: &Budget) -> Fallible<Number> {
    number.plus(&Number::ONE.over(&2.into(), budget)?, budget)?.floor(budget)
}

fn take_step(point: &mut [Value], (coordinate, added): &(u32, Row), sign: &Number) -> Fallible<()> {
    let amount = added.evaluate(&|other| &point[other])?;
    point[*coordinate as usize].add(&amount, sign, added.0.budget())
}

/// Restates a combination in the coordinates after a step, or with a positive sign in those before it.
fn restate(row: &mut Row, (coordinate, added): &(u32, Row), sign: &Number) -> Fallible<()> {
    match row.coefficient(*coordinate) {
        Some(factor) => row.add(added, &factor.times(sign, added.0.budget())?),
        None => Ok(()),
    }
}

impl<'a> Lattice<'a> {
    pub fn new(simplex: &'a Simplex) -> Fallible<Self> {
        let budget = &simplex.budget;
        Ok(Self {
            simplex,
            steps: List::new(budget),
            pins: List::collect(budget, simplex.variables.iter().map(|_| None))?,
            point: List::collect(budget, simplex.variables.iter().map(|variable| variable.value.clone()))?,
        })
    }

    fn is_integer(&self, coordinate: u32) -> bool {
        self.simplex.variables[coordinate as usize].is_integer
    }

    /// Takes in a variable, as a combination of unknowns. Returns the coordinate that it pins, if that should be whole
    /// and is not.
    pub fn pin(&mut self, variable: u32, mut row: Row) -> Fallible<Option<u32>> {
        let budget = &self.simplex.budget;
        budget.burn(4 + self.steps.len() / 2);
        self.steps.iter().try_for_each(|step| restate(&mut row, step, &Number::MINUS_ONE))?;
        let is_pinned = |entry: &(u32, Number)| self.pins[entry.0 as usize].is_some();
        let mut pinned_part = Row(List::collect(budget, row.iter().filter(|entry| is_pinned(entry)).cloned())?);
        row.0.retain(|entry| !is_pinned(entry));
        while row.len() > 1 {
            // A rational coordinate absorbs all others at once. Otherwise the least coefficient leaves remainders.
            let mut least = (true, row[0].1.abs(budget)?, 0);
            for (place, (coordinate, coefficient)) in row.iter().enumerate() {
                least = least.min((self.is_integer(*coordinate), coefficient.abs(budget)?, place));
            }
            let ((coordinate, divisor), mut added) = (&row[least.2], Row::new(budget));
            for (other, coefficient) in row.iter().filter(|entry| entry.0 != *coordinate) {
                let ratio = coefficient.over(divisor, budget)?;
                added.add_entry(*other, if least.0 { nearest_integer(&ratio, budget)? } else { ratio })?;
            }
            let step = (*coordinate, added);
            restate(&mut row, &step, &Number::MINUS_ONE)?;
            take_step(&mut self.point, &step, &Number::ONE)?;
            self.steps.push(step)?;
        }
        let Some(&(pinned, _)) = row.first() else { return Ok(None) };
        pinned_part.add(&row, &Number::ONE)?;
        self.pins[pinned as usize] = Some((variable, pinned_part));
        Ok((self.is_integer(pinned) && !self.point[pinned as usize].is_integer()).then_some(pinned))
    }

    /// The variables whose values alone make a pinned coordinate fractional.
    pub fn causes(&self, fractional: u32) -> Fallible<List<u32>> {
        let budget = &self.simplex.budget;
        let (mut causes, mut pending) = (List::new(budget), List::of(budget, &[fractional])?);
        let mut is_seen = List::filled(budget, self.pins.len(), false)?;
        while let Some(coordinate) = pending.pop() {
            let Some((variable, row)) = &self.pins[coordinate as usize] else { continue };
            causes.push(*variable)?;
            let own = row.coefficient(fractional).filter(|_| coordinate == fractional);
            for (other, coefficient) in row.iter().filter(|entry| entry.0 != coordinate) {
                // Whatever the value of a whole multiple is, it leaves the fraction as it is.
                let is_multiple =
                    own.map(|own| coefficient.over(own, budget)).transpose()?.is_some_and(|it| it.is_integer());
                if !(is_multiple && self.is_integer(*other) || core::mem::replace(&mut is_seen[*other as usize], true))
                {
                    pending.push(*other)?;
                }
            }
        }
        Ok(causes)
    }

    /// A coordinate as a combination of unknowns, and its value rounded down.
    pub fn split(&self, coordinate: u32) -> Fallible<(Row, Number)> {
        let mut row = Row::unit(&self.simplex.budget, coordinate)?;
        self.steps.iter().rev().try_for_each(|step| restate(&mut row, step, &Number::ONE))?;
        Ok((row, self.point[coordinate as usize].floor(&self.simplex.budget)?))
    }

    /// Moves values of the unknowns to the nearest point whose integer coordinates are whole.
    pub fn round(&self, point: &mut [Value]) -> Fallible<()> {
        self.steps.iter().try_for_each(|step| take_step(point, step, &Number::ONE))?;
        for (value, variable) in point.iter_mut().zip(&self.simplex.variables) {
            if variable.is_integer && !value.is_integer() {
                *value = Value::exact(nearest_integer(&value.rational, &self.simplex.budget)?);
            }
        }
        self.steps.iter().rev().try_for_each(|step| take_step(point, step, &Number::MINUS_ONE))
    }
}
