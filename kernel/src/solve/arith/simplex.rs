//! The simplex method of Dutertre and de Moura, "A Fast Linear-Arithmetic Solver for DPLL(T)".
//!
//! Each row gives a basic variable as a combination of nonbasic ones. The values always satisfy the rows, and those of
//! nonbasic variables their bounds. So bounds can be taken back without touching anything else.

use super::{Row, Value};
use crate::logic::Number;
use crate::memory::{Budget, Fallible, List};
use crate::solve::sat::Consistency;

/// After so many pivots for one answer, Bland's rule takes over. It is slow, but cannot cycle.
const FREE_PIVOTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

impl Side {
    #[inline]
    pub fn flipped_if(self, condition: bool) -> Self {
        if (self == Self::Upper) != condition { Self::Upper } else { Self::Lower }
    }

    /// Whether `value` is on the wrong side of a bound at `limit`.
    #[inline]
    pub fn excludes(self, limit: &Value, value: &Value) -> bool {
        if self == Self::Upper { value > limit } else { value < limit }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub limit: Value,
    /// The caller's name for it.
    pub reason: u32,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub value: Value,
    pub bounds: [Option<Bound>; 2],
    pub is_integer: bool,
    /// Its row, if it is basic.
    pub row: Option<u32>,
    /// The rows that it is in, if it is not.
    column: List<u32>,
    is_suspect: bool,
    is_moved: bool,
}

impl Variable {
    #[inline]
    pub fn bound(&self, side: Side) -> Option<&Bound> {
        self.bounds[side as usize].as_ref()
    }

    /// The bound that it would break with this value.
    #[inline]
    pub fn broken_by(&self, value: &Value) -> Option<(Side, &Bound)> {
        let broken = |side: Side| Some((side, self.bound(side).filter(|bound| side.excludes(&bound.limit, value))?));
        broken(Side::Lower).or_else(|| broken(Side::Upper))
    }

    /// Its bound on that side, if its value has reached it.
    #[inline]
    pub fn stop(&self, side: Side) -> Option<&Bound> {
        self.bound(side).filter(|bound| bound.limit == self.value)
    }
}

#[derive(Debug)]
pub(super) struct Simplex {
    pub budget: Budget,
    pub variables: List<Variable>,
    /// Each with its basic variable.
    pub rows: List<(u32, Row)>,
    /// After a conflict: the reasons of bounds, and weights by which they sum to an absurdity. That of an upper bound
    /// is positive, and that of a lower one negative.
    pub conflict: List<(u32, Number)>,
    /// Includes every variable that is out of bounds.
    suspects: List<u32>,
    /// Includes every variable that is not zero.
    pub moved: List<u32>,
    pivots: usize,
    spare_row: Row,
    spare_column: List<u32>,
}

impl Simplex {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            variables: List::new(budget),
            rows: List::new(budget),
            conflict: List::new(budget),
            suspects: List::new(budget),
            moved: List::new(budget),
            pivots: 0,
            spare_row: Row::new(budget),
            spare_column: List::new(budget),
        }
    }

    /// A variable with no bounds. It equals its definition, unless that is empty.
    pub fn add_variable(&mut self, definition: &Row, is_integer: bool) -> Fallible<u32> {
        let (new, place) = (self.variables.len() as u32, self.rows.len() as u32);
        self.variables.push(Variable {
            value: definition.evaluate(&|variable| &self.variables[variable].value)?,
            bounds: [None, None],
            is_integer,
            row: (!definition.is_empty()).then_some(place),
            column: List::new(&self.budget),
            is_suspect: false,
            is_moved: false,
        })?;
        if !definition.is_empty() {
            let mut row = Row::new(&self.budget);
            for (variable, coefficient) in definition.iter() {
                match self.variables[*variable as usize].row {
                    Some(own) => row.add(&self.rows[own as usize].1, coefficient)?,
                    None => row.add_entry(*variable, coefficient.clone())?,
                }
            }
            row.iter().try_for_each(|entry| self.variables[entry.0 as usize].column.push(place))?;
            self.rows.push((new, row))?;
        }
        self.note_change(new).map(|()| new)
    }

    #[inline]
    pub fn note_change(&mut self, index: u32) -> Fallible<()> {
        let variable = &mut self.variables[index as usize];
        if !core::mem::replace(&mut variable.is_moved, true) {
            self.moved.push(index)?;
        }
        if variable.row.is_some() && !core::mem::replace(&mut variable.is_suspect, true) {
            self.suspects.push(index)?;
        }
        Ok(())
    }

    /// Sets a bound that does not cross the opposite one, and returns the one it replaces.
    #[inline]
    pub fn set_bound(&mut self, index: u32, side: Side, bound: Bound) -> Fallible<Option<Bound>> {
        let variable = &self.variables[index as usize];
        if side.excludes(&bound.limit, &variable.value) {
            match variable.row {
                Some(_) => self.note_change(index)?,
                None => self.shift(index, &bound.limit.minus(&variable.value, &self.budget)?)?,
            }
        }
        Ok(self.variables[index as usize].bounds[side as usize].replace(bound))
    }

    /// Adds to the value of a nonbasic variable.
    fn shift(&mut self, index: u32, step: &Value) -> Fallible<()> {
        let len = self.variables[index as usize].column.len();
        self.budget.burn(2 + 2 * len);
        for place in 0..len {
            let (basic, ref row) = self.rows[self.variables[index as usize].column[place] as usize];
            if let Some(coefficient) = row.coefficient(index) {
                self.variables[basic as usize].value.add(step, coefficient, &self.budget)?;
            }
            self.note_change(basic)?;
        }
        self.variables[index as usize].value.add(step, &Number::ONE, &self.budget)?;
        self.note_change(index)
    }

    /// Brings nonbasic variables as near to zero as their bounds allow, so that values do not drift from call to call.
    pub fn recentre(&mut self) -> Fallible<()> {
        let (mut place, zero) = (0, &Value::ZERO);
        while let Some(&index) = self.moved.get(place) {
            let variable = &self.variables[index as usize];
            let target = variable.broken_by(zero).map_or(zero, |(_, bound)| &bound.limit);
            if variable.row.is_none() && variable.value != *target {
                self.shift(index, &target.minus(&variable.value, &self.budget)?)?;
            }
            place += 1;
        }
        self.budget.burn(place);
        self.moved.retain(|&index| {
            let variable = &mut self.variables[index as usize];
            variable.is_moved = variable.value != Value::ZERO;
            variable.is_moved
        });
        Ok(())
    }

    /// Looks for values within all bounds.
    #[inline]
    pub fn solve(&mut self) -> Fallible<Consistency> {
        if self.suspects.is_empty() { Ok(Consistency::Consistent) } else { self.repair() }
    }

    fn repair(&mut self) -> Fallible<Consistency> {
        loop {
            let is_careful = self.pivots > FREE_PIVOTS + self.rows.len();
            let Some(place) = self.broken_row(is_careful) else {
                self.pivots = 0;
                return Ok(Consistency::Consistent);
            };
            let (basic, ref row) = self.rows[place as usize];
            let leaving = &self.variables[basic as usize];
            let Some((side, bound)) = leaving.broken_by(&leaving.value) else { continue };
            self.budget.burn(row.len());
            // Each variable helps by moving toward this side.
            let toward = |coefficient: &Number| side.flipped_if(coefficient.sign().is_gt());
            let cost = |(index, coefficient): &&(u32, Number)| {
                let variable = &self.variables[*index as usize];
                let makes_fractions = variable.is_integer && !matches!(coefficient.to_i64(), Some(1 | -1));
                let is_bounded = variable.bound(toward(coefficient)).is_some();
                if is_careful { (false, 0, false) } else { (makes_fractions, variable.column.len(), is_bounded) }
            };
            let movable = row.iter().filter(|entry| self.variables[entry.0 as usize].stop(toward(&entry.1)).is_none());
            let Some((entering, coefficient)) = movable.min_by_key(cost) else {
                let sign = if side == Side::Upper { Number::ONE } else { Number::MINUS_ONE };
                self.conflict.clear();
                for (index, coefficient) in row.iter() {
                    let weight = coefficient.times(&sign, &self.budget)?.negated(&self.budget)?;
                    let stop = self.variables[*index as usize].bound(toward(coefficient));
                    self.conflict.extend(stop.map(|stop| (stop.reason, weight)))?;
                }
                self.pivots = 0;
                return self.conflict.push((bound.reason, sign)).map(|()| Consistency::Conflict);
            };
            let (entering, inverse, mut step) = (*entering, Number::ONE.over(coefficient, &self.budget)?, Value::ZERO);
            step.add(&bound.limit.minus(&leaving.value, &self.budget)?, &inverse, &self.budget)?;
            self.shift(entering, &step)?;
            self.pivot(place, entering, inverse)?;
            self.pivots += 1;
            if self.budget.is_due() {
                return Ok(Consistency::Unfinished);
            }
        }
    }

    /// The shortest row whose variable is out of bounds, or by Bland's rule the one with the first such variable.
    fn broken_row(&mut self, is_careful: bool) -> Option<u32> {
        self.budget.burn(self.suspects.len());
        let mut best = None;
        self.suspects.retain(|&index| {
            let variable = &mut self.variables[index as usize];
            variable.is_suspect = variable.broken_by(&variable.value).is_some();
            if let Some(row) = variable.row.filter(|_| variable.is_suspect) {
                let key = (if is_careful { 0 } else { self.rows[row as usize].1.len() }, index, row);
                best = Some(best.map_or(key, |best| key.min(best)));
            }
            variable.is_suspect
        });
        best.map(|best| best.2)
    }

    /// Makes `entering` the basic variable of a row, where its coefficient is one over `inverse`.
    fn pivot(&mut self, place: u32, entering: u32, inverse: Number) -> Fallible<()> {
        let (basic, row) = &mut self.rows[place as usize];
        let leaving = core::mem::replace(basic, entering);
        let factor = inverse.negated(&self.budget)?;
        row.0.retain(|entry| entry.0 != entering);
        if factor != Number::ONE {
            for entry in row.0.iter_mut() {
                entry.1 = entry.1.times(&factor, &self.budget)?;
            }
        }
        row.add_entry(leaving, inverse)?;
        self.variables[leaving as usize].row = None;
        self.variables[leaving as usize].column.push(place)?;
        self.variables[entering as usize].row = Some(place);
        core::mem::swap(&mut self.variables[entering as usize].column, &mut self.spare_column);
        while let Some(other) = self.spare_column.pop() {
            if other != place {
                self.substitute(other, place)?;
            }
        }
        self.note_change(entering)
    }

    /// Replaces the basic variable of row `source` in row `target`.
    fn substitute(&mut self, target: u32, source: u32) -> Fallible<()> {
        let Self { budget, variables, rows, spare_row: Row(merged), .. } = self;
        let ((replaced, added), old) = (&rows[source as usize], &rows[target as usize].1);
        let Some(factor) = old.coefficient(*replaced) else { return Ok(()) };
        budget.burn(4 + old.len() / 2 + added.len());
        merged.clear();
        merged.reserve(old.len() + added.len())?;
        let mut old = old.iter().filter(|entry| entry.0 != *replaced).peekable();
        for (index, coefficient) in added.iter() {
            while let Some(entry) = old.next_if(|entry| entry.0 < *index) {
                merged.push(entry.clone())?;
            }
            let (mut sum, column) = (coefficient.times(factor, budget)?, &mut variables[*index as usize].column);
            match old.next_if(|entry| entry.0 == *index) {
                Some(entry) => sum = sum.plus(&entry.1, budget)?,
                None => column.push(target)?,
            }
            if !sum.is_zero() {
                merged.push((*index, sum))?;
            } else if let Some(place) = column.iter().rposition(|&row| row == target) {
                column.swap_remove(place);
            }
        }
        old.try_for_each(|entry| merged.push(entry.clone()))?;
        core::mem::swap(&mut rows[target as usize].1.0, merged);
        Ok(())
    }

    /// Gives the infinitesimal a size at which all bounds still hold.
    pub fn make_rational(&mut self) -> Fallible<()> {
        let (mut size, budget) = (Number::ONE, &self.budget);
        budget.burn(2 * self.moved.len());
        for variable in self.moved.iter().map(|&index| &self.variables[index as usize]) {
            for bound in variable.bounds.iter().flatten() {
                let gap = variable.value.minus(&bound.limit, budget)?;
                if !gap.rational.is_zero() && gap.infinitesimal.sign() == gap.rational.sign().reverse() {
                    let most = gap.rational.over(&gap.infinitesimal, budget)?.abs(budget)?;
                    while size >= most {
                        size = size.over(&2.into(), budget)?;
                    }
                }
            }
        }
        for &index in &self.moved {
            let value = &mut self.variables[index as usize].value;
            *value = Value::exact(value.rational.plus(&value.infinitesimal.times(&size, budget)?, budget)?);
        }
        Ok(())
    }

    /// Works until [`Self::solve`] has an answer, and says whether that is a solution.
    pub async fn is_feasible(&mut self) -> Fallible<bool> {
        loop {
            self.budget.pause().await;
            match self.solve()? {
                Consistency::Unfinished => {}
                answer => return Ok(answer == Consistency::Consistent),
            }
        }
    }
}
