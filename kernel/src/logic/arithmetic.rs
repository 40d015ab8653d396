//! Linear arithmetic over integers and rationals.

use super::{Linear, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};

impl Terms {
    /// A numeric term, taken apart.
    pub(crate) fn linear(&self, term: Term) -> Fallible<Linear> {
        let mut linear = Linear::constant(self.budget(), Number::ZERO);
        self.accumulate(&mut linear, term, &Number::ONE).map(|()| linear)
    }

    /// Adds `factor` times a numeric term.
    pub(crate) fn accumulate(&self, sum: &mut Linear, term: Term, factor: &Number) -> Fallible<()> {
        self.expect(term, Sort::Real)?;
        let scaled = |constant| self.constant(constant)?.times(factor, self.budget());
        match (self.op(term), self.operands(term)) {
            (Op::Number(_), _) => sum.add_constant(&scaled(term)?),
            (Op::Sum, [constant, pairs @ ..]) => {
                pairs.chunks(2).try_for_each(|pair| sum.add_summand(pair[1], &scaled(pair[0])?))?;
                sum.add_constant(&scaled(*constant)?)
            }
            _ => sum.add_summand(term, factor),
        }
    }

    pub(crate) fn constant(&self, term: Term) -> Fallible<&Number> {
        self.number_of(term).ok_or(GiveUp::Undecided)
    }

    /// Whether every summand is an integer, whatever the coefficients are.
    pub(crate) fn is_over_integers(&self, linear: &Linear) -> bool {
        linear.summands.iter().all(|entry| self.sort(entry.0) == Sort::Int)
    }

    pub(crate) fn sum(&mut self, linear: &Linear) -> Fallible<Term> {
        match *linear.summands {
            [] => return self.number(&linear.constant),
            [(only, ref coefficient)] if *coefficient == Number::ONE && linear.constant.is_zero() => return Ok(only),
            _ => {}
        }
        let mut operands = List::new(self.budget());
        operands.push(self.number(&linear.constant)?)?;
        for (summand, coefficient) in &linear.summands {
            operands.append(&[self.number(coefficient)?, *summand])?;
        }
        let is_whole = operands.iter().all(|&operand| self.sort(operand) == Sort::Int);
        self.intern(Op::Sum, if is_whole { Sort::Int } else { Sort::Real }, &operands)
    }

    pub(super) fn rebuild_sum(&mut self, operands: &[Term]) -> Fallible<Term> {
        let mut sum = self.linear(operands[0])?;
        for pair in operands[1..].chunks(2) {
            self.accumulate(&mut sum, pair[1], self.constant(pair[0])?)?;
        }
        self.sum(&sum)
    }

    /// `a + factor * b`, taken apart.
    pub(crate) fn combine(&self, a: Term, b: Term, factor: &Number) -> Fallible<Linear> {
        let mut sum = self.linear(a)?;
        self.accumulate(&mut sum, b, factor).map(|()| sum)
    }

    /// The sum of two numbers.
    pub fn add(&mut self, a: Term, b: Term) -> Fallible<Term> {
        self.sum(&self.combine(a, b, &Number::ONE)?)
    }

    /// The difference of two numbers.
    pub fn subtract(&mut self, a: Term, b: Term) -> Fallible<Term> {
        self.sum(&self.combine(a, b, &Number::MINUS_ONE)?)
    }

    /// A multiple of a number.
    pub fn scale(&mut self, term: Term, factor: &Number) -> Fallible<Term> {
        let mut product = self.linear(term)?;
        product.scale(factor)?;
        self.sum(&product)
    }

    fn divisor(&self, dividend: Term, divisor: Term) -> Fallible<Number> {
        self.expect(dividend, Sort::Int).and(self.expect(divisor, Sort::Int))?;
        self.number_of(divisor).filter(|divisor| divisor.sign().is_gt()).cloned().ok_or(GiveUp::Undecided)
    }

    /// An integer divided by a positive constant, rounded down.
    pub fn div(&mut self, dividend: Term, divisor: Term) -> Fallible<Term> {
        let by = self.divisor(dividend, divisor)?;
        match self.number_of(dividend) {
            _ if by == Number::ONE => Ok(dividend),
            Some(value) => self.number(&value.over(&by, self.budget())?.floor(self.budget())?),
            None => self.intern(Op::Div, Sort::Int, &[dividend, divisor]),
        }
    }

    /// What [`Self::div`] leaves over, which is never negative.
    pub fn modulo(&mut self, dividend: Term, divisor: Term) -> Fallible<Term> {
        let (by, whole, budget) = (self.divisor(dividend, divisor)?, self.linear(dividend)?, self.budget());
        let mut rest = Linear::constant(budget, whole.constant.modulo(&by, budget)?);
        for (summand, coefficient) in &whole.summands {
            // The residue of least size reads best: `x - y`, and not `x + 3 * y`.
            let positive = coefficient.modulo(&by, budget)?;
            let negative = positive.minus(&by, budget)?;
            rest.add_summand(*summand, if negative.abs(budget)? < positive { &negative } else { &positive })?;
        }
        let reduced = self.sum(&rest)?;
        if rest.summands.is_empty() { Ok(reduced) } else { self.intern(Op::Mod, Sort::Int, &[reduced, divisor]) }
    }

    /// `a <= b`, for two numbers or two words.
    pub fn at_most(&mut self, a: Term, b: Term) -> Fallible<Term> {
        self.less(b, a).map(|above| !above)
    }

    /// `a < b`, for two numbers or two words.
    pub fn less(&mut self, a: Term, b: Term) -> Fallible<Term> {
        if self.sort(a) == Sort::Word {
            self.compare_words(Op::WordLess, [a, b])
        } else {
            self.compare(Op::Below, a, b)
        }
    }

    pub(super) fn compare(&mut self, relation: Op, a: Term, b: Term) -> Fallible<Term> {
        self.compare_with_zero(relation, self.combine(a, b, &Number::MINUS_ONE)?)
    }

    /// `relation` is [`Op::Equal`], [`Op::AtMost`] or [`Op::Below`].
    pub(crate) fn compare_with_zero(&mut self, mut relation: Op, mut difference: Linear) -> Fallible<Term> {
        let Some((_, leading)) = difference.summands.first() else {
            return Ok(holds(relation, &difference.constant, &Number::ZERO).into());
        };
        let budget = &self.budget().clone();
        let flips = leading.sign().is_lt();
        difference.scale(&if flips { Number::MINUS_ONE } else { Number::ONE }.over(&difference.content()?, budget)?)?;
        let negates = flips && relation != Op::Equal;
        if negates {
            relation = if relation == Op::AtMost { Op::Below } else { Op::AtMost };
        }
        let mut bound = core::mem::replace(&mut difference.constant, Number::ZERO).negated(budget)?;
        if self.is_over_integers(&difference) {
            (relation, bound) = match relation {
                Op::Equal if !bound.is_integer() => return Ok(Term::FALSE),
                Op::Below => (Op::AtMost, bound.ceiling(budget)?.minus(&Number::ONE, budget)?),
                _ => (relation, bound.floor(budget)?),
            };
        }
        let form = self.sum(&difference)?;
        // Enumerations and counts are often a choice of two constants.
        if let (Op::IfThenElse, &[condition, then, otherwise]) = (self.op(form), self.operands(form))
            && let (Some(then), Some(otherwise)) = (self.number_of(then), self.number_of(otherwise))
        {
            let [then, otherwise] =
                [then, otherwise].map(|value| Term::from(holds(relation, value, &bound) != negates));
            return self.if_then_else(condition, then, otherwise);
        }
        let bound = self.number(&bound)?;
        Ok(self.intern(relation, Sort::Bool, &[form, bound])?.negated_if(negates))
    }
}

fn holds(relation: Op, value: &Number, bound: &Number) -> bool {
    match relation {
        Op::Equal => value == bound,
        Op::AtMost => value <= bound,
        _ => value < bound,
    }
}
