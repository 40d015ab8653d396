//! Linear combinations, in a form that can be computed with.

use super::{Number, Term};
use crate::memory::{Budget, Fallible, List};

/// `constant` plus each coefficient times its summand.
#[derive(Debug)]
pub(crate) struct Linear {
    pub constant: Number,
    /// In order of summand. No coefficient is zero, and no summand is a sum or a constant.
    pub summands: List<(Term, Number)>,
}

impl Linear {
    pub fn constant(budget: &Budget, constant: Number) -> Self {
        Self { constant, summands: List::new(budget) }
    }

    pub fn copy(&self) -> Fallible<Self> {
        Ok(Self { constant: self.constant.clone(), summands: self.summands.copy()? })
    }

    pub fn coefficient(&self, summand: Term) -> Option<&Number> {
        self.summands.binary_search_by_key(&summand, |entry| entry.0).ok().map(|found| &self.summands[found].1)
    }

    pub fn add_summand(&mut self, summand: Term, coefficient: &Number) -> Fallible<()> {
        match self.summands.binary_search_by_key(&summand, |entry| entry.0) {
            _ if coefficient.is_zero() => {}
            Err(place) => self.summands.insert(place, (summand, coefficient.clone()))?,
            Ok(place) => {
                self.summands[place].1 = self.summands[place].1.plus(coefficient, self.summands.budget())?;
                if self.summands[place].1.is_zero() {
                    self.summands.remove(place);
                }
            }
        }
        Ok(())
    }

    pub fn add_constant(&mut self, constant: &Number) -> Fallible<()> {
        self.constant = self.constant.plus(constant, self.summands.budget())?;
        Ok(())
    }

    /// Adds `factor` times another.
    pub fn add(&mut self, other: &Self, factor: &Number) -> Fallible<()> {
        let budget = other.summands.budget();
        budget.burn(2 * other.summands.len());
        for (summand, coefficient) in &other.summands {
            self.add_summand(*summand, &coefficient.times(factor, budget)?)?;
        }
        self.add_constant(&other.constant.times(factor, budget)?)
    }

    pub fn scale(&mut self, factor: &Number) -> Fallible<()> {
        let budget = &self.summands.budget().clone();
        if factor.is_zero() {
            self.summands.clear();
        }
        for number in self.summands.iter_mut().map(|entry| &mut entry.1).chain([&mut self.constant]) {
            *number = number.times(factor, budget)?;
        }
        Ok(())
    }

    /// The positive number by which to divide so that the coefficients are coprime integers; 0 if there are none.
    pub fn content(&self) -> Fallible<Number> {
        self.summands.iter().try_fold(Number::ZERO, |common, entry| common.gcd(&entry.1, self.summands.budget()))
    }
}
