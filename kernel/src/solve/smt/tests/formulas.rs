//! Random formulas.

use alloc::vec::Vec;

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::logic::{Domain, Function, Number, Scalar, Sort, Term, Terms, Width, WordOp};
use crate::memory::{Budget, Fallible};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Integers,
    Rationals,
    /// Coefficients up to 20, and few connectives.
    Dense,
    Huge,
    Division,
    Ranges,
    Functions,
    Arrays,
    Words,
}

pub struct Formulas {
    pub terms: Terms,
    random: Random,
    features: &'static [Feature],
    symbols: Vec<Term>,
    functions: Vec<Function>,
}

impl Formulas {
    pub fn new(budget: &Budget, seed: u64, features: &'static [Feature]) -> Fallible<Self> {
        let (mut terms, mut domains) = (Terms::new(budget)?, Vec::from([const { Domain::Any(Sort::Bool) }; 2]));
        let range = |low: i32, high: i32| Domain::Range(low.into(), high.into());
        for feature in features {
            match feature {
                Feature::Integers => {
                    domains.extend((0..2 + seed % 3).map(|_| Domain::Any(Sort::Int)));
                    domains.push(Domain::AtLeast(1.into()));
                }
                Feature::Rationals => domains.extend([const { Domain::Any(Sort::Real) }; 3]),
                Feature::Ranges => domains.extend([range(0, 2), range(-3, 6), range(4, 4), range(1, 5), range(-9, 99)]),
                Feature::Words => {
                    domains.extend([(3, false), (4, true), (32, true)].map(|it| Domain::Words(Width::new(it.0, it.1))));
                }
                Feature::Arrays => {
                    let cells = [Scalar::Int, Scalar::Int, Scalar::Int, Scalar::Bool, Scalar::Bool, Scalar::Real];
                    domains.extend(cells.map(|cell| Domain::Any(Sort::Array(cell))));
                }
                _ => {}
            }
        }
        let symbols = domains.into_iter().map(|domain| terms.symbol(domain)).collect::<Fallible<_>>()?;
        let functions = Vec::from([
            terms.function(&[Scalar::Int], Scalar::Int)?,
            terms.function(&[Scalar::Real, Scalar::Bool], Scalar::Real)?,
            terms.function(&[Scalar::Int, Scalar::Int], Scalar::Bool)?,
        ]);
        Ok(Self { terms, random: Random::seed_from_u64(seed), features, symbols, functions })
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    /// Whether to use a feature here: never if it is off, and otherwise one time in `odds`.
    fn uses(&mut self, feature: Feature, odds: usize) -> bool {
        self.features.contains(&feature) && self.below(odds) == 0
    }

    fn constant(&mut self, sort: Sort) -> Fallible<Number> {
        let size = if self.uses(Feature::Dense, 1) { 20 } else { 3 };
        let mut value = self.below(2 * size + 1) as i128 - size as i128;
        if self.uses(Feature::Huge, 4) {
            value = (value << [31, 62, 63, 100][self.below(4)]) + self.below(3) as i128 - 1;
        }
        let divisor = if sort == Sort::Real && self.uses(Feature::Rationals, 3) { 2 + self.below(2) as i32 } else { 1 };
        Number::integer(value, self.terms.budget())?.over(&divisor.into(), self.terms.budget())
    }

    fn leaf(&mut self, sort: Sort) -> Fallible<Term> {
        let fits = |own| own == sort || (own, sort) == (Sort::Int, Sort::Real);
        let symbols: Vec<_> = self.symbols.iter().copied().filter(|&it| fits(self.terms.sort(it))).collect();
        match sort {
            Sort::Int | Sort::Real if symbols.is_empty() || self.below(5) == 0 => {
                self.constant(sort).and_then(|constant| self.terms.number(&constant))
            }
            Sort::Word if self.below(3) == 0 => {
                let value = [0, 1, -1, 5, i32::MAX, i32::MIN][self.below(6)];
                self.terms.word(value)
            }
            _ => Ok(symbols[self.below(symbols.len())]),
        }
    }

    fn terms<const N: usize>(&mut self, sorts: [Sort; N], depth: usize) -> Fallible<[Term; N]> {
        let mut terms = [Term::TRUE; N];
        for (term, sort) in terms.iter_mut().zip(sorts) {
            *term = self.term(sort, depth.saturating_sub(1))?;
        }
        Ok(terms)
    }

    fn term(&mut self, sort: Sort, depth: usize) -> Fallible<Term> {
        let (kind, scalar) = match sort {
            Sort::Bool => (2, Some(Scalar::Bool)),
            Sort::Int => (0, Some(Scalar::Int)),
            Sort::Real => (1, Some(Scalar::Real)),
            _ => (0, None),
        };
        if depth == 0 || self.below(8) == 0 {
            self.leaf(sort)
        } else if self.below(10) == 0 {
            let [condition, then, otherwise] = self.terms([Sort::Bool, sort, sort], depth)?;
            self.terms.if_then_else(condition, then, otherwise)
        } else if scalar.is_some() && self.uses(Feature::Functions, 2 + kind) {
            let sorts = self.terms.signature(self.functions[kind]).0.to_vec();
            let arguments = sorts.iter().map(|&it| self.term(it.into(), depth - 1)).collect::<Fallible<Vec<_>>>()?;
            self.terms.apply(self.functions[kind], &arguments)
        } else if let Some(cell) = scalar.filter(|_| self.uses(Feature::Arrays, 2 + kind)) {
            let [array, index] = [self.term(Sort::Array(cell), depth)?, self.term(Sort::Int, depth / 2)?];
            self.terms.select(array, index)
        } else {
            self.compound(sort, depth)
        }
    }

    fn compound(&mut self, sort: Sort, depth: usize) -> Fallible<Term> {
        match sort {
            Sort::Bool => self.formula(depth - 1),
            Sort::Array(cell) if self.below(5) == 0 => {
                let [value] = self.terms([cell.into()], depth)?;
                self.terms.filled(cell, value)
            }
            Sort::Array(cell) => {
                let [array, index, value] = self.terms([sort, Sort::Int, cell.into()], depth)?;
                self.terms.store(array, index, value)
            }
            Sort::Word => {
                use WordOp::{Add, And, Or, ShiftLeft, ShiftRight, Subtract, Xor};
                let op = [Add, Subtract, And, Or, Xor, ShiftLeft, ShiftRight][self.below(7)];
                self.terms([sort; 2], depth).and_then(|[a, b]| self.terms.words(op, a, b))
            }
            _ if self.uses(Feature::Division, 2) => {
                let ([dividend], divisor) = (self.terms([Sort::Int], depth)?, 2 + self.below(6) as i64);
                let divisor = self.terms.integer(divisor)?;
                if self.below(2) == 0 {
                    self.terms.div(dividend, divisor)
                } else {
                    self.terms.modulo(dividend, divisor)
                }
            }
            _ => {
                let ([a, b], factor) = (self.terms([sort; 2], depth)?, self.constant(sort)?);
                self.terms.scale(b, &factor).and_then(|multiple| self.terms.add(a, multiple))
            }
        }
    }

    /// A comparison of two terms, or its negation.
    pub fn literal(&mut self, depth: usize) -> Fallible<Term> {
        let sort = match self.below(3) {
            _ if self.uses(Feature::Words, 2) => Sort::Word,
            cell if self.uses(Feature::Arrays, 2) => Sort::Array([Scalar::Int, Scalar::Bool, Scalar::Real][cell]),
            _ if self.uses(Feature::Rationals, 1) && self.below(4) > 0 => Sort::Real,
            _ => Sort::Int,
        };
        let [a, b] = self.terms([sort; 2], depth + 1)?;
        if matches!(sort, Sort::Array(_)) || self.below(5) < 2 {
            Ok(self.terms.equal(a, b)?.negated_if(self.below(4) == 0))
        } else {
            Ok(self.terms.less(a, b)?.negated_if(self.below(2) == 0))
        }
    }

    pub fn formula(&mut self, depth: usize) -> Fallible<Term> {
        if depth == 0 || self.below(3) == 0 || (self.uses(Feature::Dense, 1) && self.below(4) > 0) {
            let depth = self.below(depth + 1).max(usize::from(self.uses(Feature::Dense, 1)));
            return self.literal(depth);
        }
        let parts = [self.formula(depth - 1)?, self.formula(depth - 1)?, self.term(Sort::Bool, depth)?];
        let formula = match self.below(5) {
            0 => self.terms.equal(parts[0], parts[2])?,
            1 => self.terms.all(&parts)?,
            _ => self.terms.all(&parts[..2])?,
        };
        Ok(formula.negated_if(self.below(2) == 0))
    }

    /// Fewer than `bound` formulas.
    pub fn some(&mut self, bound: usize) -> Fallible<Vec<Term>> {
        (0..self.below(bound)).map(|_| self.formula(2)).collect()
    }
}
