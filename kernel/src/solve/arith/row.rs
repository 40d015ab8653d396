//! The numbers and the sparse vectors that the simplex method computes with.

use core::cmp::Ordering;
use core::ops::Deref;

use crate::logic::Number;
use crate::memory::{Budget, Fallible, List};

/// A rational plus a multiple of a positive infinitesimal, by which strict bounds become weak ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value {
    pub rational: Number,
    pub infinitesimal: Number,
}

impl Value {
    pub const ZERO: Self = Self::exact(Number::ZERO);

    pub const fn exact(rational: Number) -> Self {
        Self { rational, infinitesimal: Number::ZERO }
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        self.rational.is_integer() && self.infinitesimal.is_zero()
    }

    #[inline]
    pub fn compare(&self, number: &Number) -> Ordering {
        self.rational.cmp(number).then(self.infinitesimal.sign())
    }

    /// Adds `factor` times another.
    #[inline]
    pub fn add(&mut self, other: &Self, factor: &Number, budget: &Budget) -> Fallible<()> {
        self.rational = self.rational.plus(&other.rational.times(factor, budget)?, budget)?;
        if !other.infinitesimal.is_zero() {
            self.infinitesimal = self.infinitesimal.plus(&other.infinitesimal.times(factor, budget)?, budget)?;
        }
        Ok(())
    }

    pub fn minus(&self, other: &Self, budget: &Budget) -> Fallible<Self> {
        let rational = self.rational.minus(&other.rational, budget)?;
        Ok(Self { rational, infinitesimal: self.infinitesimal.minus(&other.infinitesimal, budget)? })
    }

    pub fn floor(&self, budget: &Budget) -> Fallible<Number> {
        let floor = self.rational.floor(budget)?;
        if self.compare(&floor).is_lt() { floor.minus(&Number::ONE, budget) } else { Ok(floor) }
    }
}

/// Variables in order, each with a coefficient that is not zero.
#[derive(Debug)]
pub(crate) struct Row(pub(super) List<(u32, Number)>);

impl Deref for Row {
    type Target = [(u32, Number)];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Row {
    pub fn new(budget: &Budget) -> Self {
        Self(List::new(budget))
    }

    pub(super) fn unit(budget: &Budget, variable: u32) -> Fallible<Self> {
        List::of(budget, &[(variable, Number::ONE)]).map(Self)
    }

    #[inline]
    pub(super) fn place(&self, variable: u32) -> Result<usize, usize> {
        self.binary_search_by_key(&variable, |entry| entry.0)
    }

    #[inline]
    pub(super) fn coefficient(&self, variable: u32) -> Option<&Number> {
        self.place(variable).ok().map(|place| &self[place].1)
    }

    /// Adds a multiple, which is not zero, of one variable.
    pub fn add_entry(&mut self, variable: u32, coefficient: Number) -> Fallible<()> {
        match self.place(variable) {
            Err(place) => self.0.insert(place, (variable, coefficient))?,
            Ok(place) => {
                self.0[place].1 = self[place].1.plus(&coefficient, self.0.budget())?;
                if self[place].1.is_zero() {
                    self.0.remove(place);
                }
            }
        }
        Ok(())
    }

    /// Adds `factor` times another.
    pub(super) fn add(&mut self, other: &Self, factor: &Number) -> Fallible<()> {
        let budget = other.0.budget();
        budget.burn(2 * other.len());
        other.iter().try_for_each(|(variable, own)| self.add_entry(*variable, own.times(factor, budget)?))
    }

    pub(super) fn evaluate<'a>(&self, value_of: &dyn Fn(usize) -> &'a Value) -> Fallible<Value> {
        let (mut sum, budget) = (Value::ZERO, self.0.budget());
        budget.burn(1 + self.len());
        self.iter().try_for_each(|(variable, factor)| sum.add(value_of(*variable as usize), factor, budget))?;
        Ok(sum)
    }
}
