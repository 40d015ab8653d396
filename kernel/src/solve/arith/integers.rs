//! From a rational solution to an integer one, by branching, cuts and rounding.
//!
//! Branching on unknowns need not end when they are unbounded. So most branches are on the coordinates of a
//! [`Lattice`] in which the solutions are bounded, as in Bromberger's "A Reduction from Unbounded Linear Mixed
//! Arithmetic Problems into Bounded Problems". Once those are whole, the solutions widen without end in all other
//! directions, and far enough out any point can be rounded.

use super::lattice::Lattice;
use super::{Arithmetic, Bound, Literal, Row, Side, Simplex, Value};
use crate::logic::Number;
use crate::memory::{Fallible, GiveUp, List};

/// The first rounds of a call branch on an unknown, which costs least and mostly does.
const PLAIN_ROUNDS: usize = 2;
/// One round in so many looks at the bounds that the values have reached, as in Dillig, Dillig and Aiken's "Cuts from
/// Proofs". That finds the way out of a thin wedge, along which other branches creep.
const CORNER_PERIOD: usize = 5;
/// One round in so many tries a cut.
const CUT_PERIOD: usize = 8;
/// A cut with a larger coefficient would slow every later pivot.
const MAX_CUT_COEFFICIENT: i32 = 100;
/// A lattice is built in fewer rounds for every so many variables.
const VARIABLES_PER_PLAIN_ROUND: usize = 400;

/// How to be rid of a fractional solution. Combinations are of unknowns.
pub(crate) enum Advice {
    /// Nothing: it has been replaced by a whole one.
    Rounded,
    /// Decide whether the combination is at most the number.
    Branch(Row, Number),
    /// The combination is at most the number, unless one of the literals is true.
    Cut(Row, Number, List<Literal>),
    /// Learn this false clause: its equalities have no whole solution.
    Conflict(List<Literal>),
}

enum Finding {
    Point(List<Value>),
    Advice(Advice),
}

impl Arithmetic {
    fn fractional(&self) -> impl Iterator<Item = u32> {
        self.simplex.budget.burn(self.simplex.moved.len() / 2);
        self.simplex.moved.iter().copied().filter(|&index| {
            let variable = &self.simplex.variables[index as usize];
            variable.is_integer && !variable.value.is_integer() && self.forms[index as usize].definition.is_empty()
        })
    }

    pub fn is_whole(&self) -> bool {
        self.fractional().next().is_none()
    }

    /// `round` counts the advice taken in this call. Only a lack of memory does harm to the solver.
    pub async fn advise(&mut self, round: usize) -> Fallible<Advice> {
        if round % CUT_PERIOD == CUT_PERIOD - 1 {
            for variable in self.fractional() {
                if let Some(cut) = self.cut(variable)? {
                    return Ok(cut);
                }
            }
        }
        if round < PLAIN_ROUNDS || !round.is_multiple_of(1 + self.forms.len() / VARIABLES_PER_PLAIN_ROUND) {
            return self.branch();
        }
        match self.explore(round % CORNER_PERIOD == CORNER_PERIOD - 1).await? {
            Finding::Advice(advice) => Ok(advice),
            Finding::Point(point) => {
                for (index, value) in (0..).zip(&point) {
                    self.simplex.variables[index as usize].value = value.clone();
                    self.simplex.note_change(index)?;
                }
                Ok(Advice::Rounded)
            }
        }
    }

    fn branch(&self) -> Fallible<Advice> {
        let (variable, budget) = (self.fractional().min().ok_or(GiveUp::Undecided)?, &self.simplex.budget);
        let floor = self.simplex.variables[variable as usize].value.floor(budget)?;
        Ok(Advice::Branch(Row::unit(budget, variable)?, floor))
    }

    fn in_unknowns(&self, variable: u32) -> Fallible<Row> {
        let definition = &self.forms[variable as usize].definition;
        if definition.is_empty() { Row::unit(&self.simplex.budget, variable) } else { definition.0.copy().map(Row) }
    }

    async fn explore(&self, at_corner: bool) -> Fallible<Finding> {
        let (mut lattice, budget) = (Lattice::new(&self.simplex)?, &self.simplex.budget);
        let (mut bounded, mut ray) = (self.enclosed(at_corner)?, List::new(budget));
        for knows_all in [false, true] {
            if knows_all {
                (bounded, ray) = self.recession().await?;
            }
            for &variable in &bounded {
                if let Some(coordinate) = lattice.pin(variable, self.in_unknowns(variable)?)? {
                    return self.object(&lattice, coordinate);
                }
                budget.pause().await;
            }
            if let Some(point) = self.rounded(&lattice, &[], &Number::ZERO)? {
                return Ok(point);
            }
            if at_corner {
                return self.branch().map(Finding::Advice);
            }
        }
        let mut distance = Number::ONE;
        loop {
            if let Some(point) = self.rounded(&lattice, &ray, &distance)? {
                return Ok(point);
            }
            distance = distance.plus(&distance, budget)?;
            budget.pause().await;
        }
    }

    fn object(&self, lattice: &Lattice, fractional: u32) -> Fallible<Finding> {
        let mut clause = List::new(&self.simplex.budget);
        for &cause in &lattice.causes(fractional)? {
            let variable = &self.simplex.variables[cause as usize];
            let (Some(lower), Some(upper)) = (variable.stop(Side::Lower), variable.stop(Side::Upper)) else {
                let split =
                    || lattice.split(fractional).map(|(row, floor)| Finding::Advice(Advice::Branch(row, floor)));
                return self.rounded(lattice, &[], &Number::ZERO)?.map_or_else(split, Ok);
            };
            clause.append(&[!Literal(lower.reason), !Literal(upper.reason)])?;
        }
        Ok(Finding::Advice(Advice::Conflict(clause)))
    }

    /// The variables with two bounds, those with least room first; or `at_corner`, the fixed and then the stopped.
    fn enclosed(&self, at_corner: bool) -> Fallible<List<u32>> {
        let budget = &self.simplex.budget;
        let mut keys = List::new(budget);
        for (index, variable) in (0..).zip(&self.simplex.variables) {
            if at_corner {
                let stops = [Side::Lower, Side::Upper].map(|side| u64::from(variable.stop(side).is_some()));
                keys.extend((stops != [0, 0]).then_some((stops[0] ^ stops[1]) << 32 | index))?;
            } else if let [Some(lower), Some(upper)] = &variable.bounds {
                let room = upper.limit.rational.minus(&lower.limit.rational, budget)?.ceiling(budget)?;
                keys.push(room.to_i64().map_or(u64::MAX, |room| room as u64).min(u32::MAX.into()) << 32 | index)?;
            }
        }
        keys.sort_unstable();
        List::collect(budget, keys.iter().map(|&key| key as u32))
    }

    /// The variables with one bound that the others bound on the far side, and a direction that leaves those and the
    /// enclosed ones alone while it moves all the rest away from their bounds.
    async fn recession(&self) -> Fallible<(List<u32>, List<Value>)> {
        let budget = &self.simplex.budget;
        let (mut cone, mut bounded, none) = (Simplex::new(budget), List::new(budget), Row::new(budget));
        let hold = |cone: &mut Simplex, reason: u32| {
            let bound = Bound { limit: Value::ZERO, reason };
            cone.set_bound(reason, Side::Lower, bound.clone())?;
            cone.set_bound(reason, Side::Upper, bound).map(drop)
        };
        for (form, variable) in self.forms.iter().zip(&self.simplex.variables) {
            let is_free = variable.bounds.iter().all(Option::is_none);
            let reason = cone.add_variable(if is_free { &none } else { &form.definition }, false)?;
            let away = |limit| Bound { limit: Value::exact(limit), reason };
            match variable.bounds {
                [Some(_), Some(_)] => hold(&mut cone, reason)?,
                [Some(_), None] => drop(cone.set_bound(reason, Side::Lower, away(Number::ONE))?),
                [None, Some(_)] => drop(cone.set_bound(reason, Side::Upper, away(Number::MINUS_ONE))?),
                [None, None] => {}
            }
            budget.pause().await;
        }
        while !cone.is_feasible().await? {
            while let Some((index, _)) = cone.conflict.pop() {
                if cone.variables[index as usize].bounds.iter().any(Option::is_none) {
                    bounded.push(index)?;
                    hold(&mut cone, index)?;
                }
            }
        }
        bounded.sort_unstable();
        Ok((bounded, List::collect(budget, cone.variables.iter().map(|variable| variable.value.clone()))?))
    }

    /// The whole point nearest to one that is some way along a ray from the present values, if it is a solution.
    fn rounded(&self, lattice: &Lattice, ray: &[Value], distance: &Number) -> Fallible<Option<Finding>> {
        let (variables, budget) = (&self.simplex.variables, &self.simplex.budget);
        budget.burn(4 * variables.len());
        let mut point = List::collect(budget, variables.iter().map(|variable| variable.value.clone()))?;
        point.iter_mut().zip(ray).try_for_each(|(value, direction)| value.add(direction, distance, budget))?;
        lattice.round(&mut point)?;
        for (index, form) in self.forms.iter().enumerate() {
            if !form.definition.is_empty() {
                point[index] = form.definition.evaluate(&|unknown| &point[unknown])?;
            }
            if variables[index].broken_by(&point[index]).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(Finding::Point(point)))
    }

    /// Gomory's mixed-integer cut from the row of a fractional variable, if it has one and the cut is small.
    fn cut(&self, basic: u32) -> Fallible<Option<Advice>> {
        let (Simplex { variables, rows, budget, .. }, one) = (&self.simplex, &Number::ONE);
        let Some(row) = variables[basic as usize].row else { return Ok(None) };
        let down = variables[basic as usize].value.rational.modulo(one, budget)?;
        let up = one.minus(&down, budget)?;
        // The weighted distances of the nonbasic variables from their bounds sum to 1 or more.
        let (mut sum, mut most, mut unless) = (Row::new(budget), Number::MINUS_ONE, List::new(budget));
        for (index, coefficient) in rows[row as usize].1.iter() {
            let variable = &variables[*index as usize];
            if variable.is_integer && variable.value.is_integer() && coefficient.is_integer() {
                continue;
            }
            let stop = [Side::Lower, Side::Upper].into_iter().find_map(|side| Some((side, variable.stop(side)?)));
            let Some((side, bound)) = stop.filter(|_| variable.value.infinitesimal.is_zero() && !down.is_zero()) else {
                return Ok(None);
            };
            let outward = if side == Side::Upper { Number::ONE } else { Number::MINUS_ONE };
            // How fast the basic variable falls as this one leaves its bound.
            let fall = coefficient.times(&outward, budget)?;
            let weight = if variable.is_integer {
                let part = fall.modulo(one, budget)?;
                part.over(&down, budget)?.min(one.minus(&part, budget)?.over(&up, budget)?)
            } else {
                fall.over(if fall.sign().is_gt() { &down } else { &up }, budget)?.abs(budget)?
            };
            let factor = weight.times(&outward, budget)?;
            sum.add(&self.in_unknowns(*index)?, &factor)?;
            most = most.plus(&bound.limit.rational.times(&factor, budget)?, budget)?;
            unless.push(!Literal(bound.reason))?;
        }
        let unit = sum.iter().try_fold(Number::ZERO, |common, entry| common.gcd(&entry.1, budget))?;
        let largest = unit.times(&MAX_CUT_COEFFICIENT.into(), budget)?;
        let is_small = sum.iter().all(|entry| entry.1.abs(budget).is_ok_and(|size| size <= largest));
        Ok(is_small.then_some(Advice::Cut(sum, most, unless)))
    }
}
