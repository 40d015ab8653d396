//! Linear arithmetic, and the bounds that an integer expression keeps to.

use alloc::format;

use super::evaluate::Value;
use super::syntax::Node;
use super::types::{Bounds, INT, Type};
use super::{At, Fallible, Problem, Reader};
use crate::logic::{Linear, Number, Term};

impl Reader<'_> {
    pub(super) fn literal(&mut self, number: Number, is_real: bool) -> Fallible<Value> {
        let term = self.terms().number(&number)?;
        Ok(Value { is_constant: true, ..Value::scalar(if is_real { Type::Real } else { Type::exactly(number) }, term) })
    }

    pub(super) fn constant(&self, value: &Value) -> Option<Number> {
        self.relation.terms.number_of(value.term()).filter(|_| value.is_constant).cloned()
    }

    pub(super) fn not_constant(&self, node: &Node, message: &str) -> Problem {
        self.error(node.span.start, message).help("a constant is made of numbers, arithmetic and macros of such")
    }

    /// Accounts for taking the terms apart, as a macro can name a long sum.
    pub(super) fn weigh(&mut self, terms: &[Term], at: At) -> Fallible<()> {
        self.work(terms.iter().map(|&term| 1 + self.relation.terms.operands(term).len()).sum(), at)
    }

    pub(super) fn number(&mut self, node: &Node) -> Fallible<Value> {
        let value = self.value(node)?;
        if !Type::Real.accepts(&value.ty) {
            return Err(self.mismatch(node, &INT, &value.ty));
        }
        self.weigh(&value.cells, node.at).map(|()| value)
    }

    /// The type of `factor` times a value of type `ty`, where the factor is whole.
    fn scaled(&self, ty: &Type, factor: &Number) -> Type {
        let Type::Int(bounds) = ty else { return Type::Real };
        let mut bounds = map_bounds(bounds, &|_, bound| bound.times(factor, &self.budget).ok());
        if factor.sign().is_lt() {
            bounds.reverse();
        }
        Type::Int(bounds)
    }

    /// Sums and differences, or the negative of one operand.
    pub(super) fn sum(&mut self, node: &Node) -> Fallible<Value> {
        let mut sum = Linear::constant(&self.budget, Number::ZERO);
        let (mut ty, mut is_constant) = (Type::exactly(Number::ZERO), true);
        for operand in &node.operands {
            let subtracts = operand.span.start > node.at && self.operator_before(operand) == "-";
            let (value, factor) = (self.number(operand)?, if subtracts { Number::MINUS_ONE } else { Number::ONE });
            self.work(sum.summands.len() / 64, operand.at)?;
            self.relation.terms.accumulate(&mut sum, value.term(), &factor)?;
            is_constant &= value.is_constant;
            ty = match (&ty, self.scaled(&value.ty, &factor)) {
                (Type::Int(bounds), Type::Int(more)) => {
                    Type::Int(map_bounds(bounds, &|side, bound| bound.plus(more[side].as_ref()?, &self.budget).ok()))
                }
                _ => Type::Real,
            };
        }
        Ok(Value { is_constant, ..Value::scalar(ty, self.terms().sum(&sum)?) })
    }

    pub(super) fn product(&mut self, node: &Node) -> Fallible<Value> {
        let mut left = self.number(&node.operands[0])?;
        for operand in &node.operands[1..] {
            let (right, at) = (self.number(operand)?, operand.span.start - 1);
            self.weigh(&left.cells, at)?;
            let result = match self.tokens[at].kind {
                "*" => self.multiply(&left, &right, at)?,
                _ => self.divide(&left, &right, operand)?,
            };
            left = Value { is_constant: left.is_constant && right.is_constant, ..result };
        }
        Ok(left)
    }

    fn multiply(&mut self, left: &Value, right: &Value, at: At) -> Fallible<Value> {
        let (constant, other) = if left.is_constant { (left, right) } else { (right, left) };
        let factor = self.constant(constant).ok_or_else(|| {
            self.error(at, "one factor of a product must be a constant").help("only linear arithmetic is supported")
        })?;
        let ty = if constant.ty == Type::Real { Type::Real } else { self.scaled(&other.ty, &factor) };
        Ok(Value::scalar(ty, self.terms().scale(other.term(), &factor)?))
    }

    fn divide(&mut self, left: &Value, right: &Value, divisor: &Node) -> Fallible<Value> {
        let (at, budget) = (divisor.span.start - 1, &self.budget.clone());
        let by = self.constant(right).ok_or_else(|| self.not_constant(divisor, "a divisor must be a constant"))?;
        if by.sign().is_le() {
            return Err(self.error(at + 1, format!("a divisor must be positive, but this one is {by}")));
        }
        Ok(match (self.tokens[at].kind, &left.ty, &right.ty) {
            ("/", ..) => Value::scalar(Type::Real, self.terms().scale(left.term(), &Number::ONE.over(&by, budget)?)?),
            ("div", Type::Int(bounds), Type::Int(_)) => {
                let bounds = map_bounds(bounds, &|_, bound| bound.over(&by, budget).ok()?.floor(budget).ok());
                Value::scalar(Type::Int(bounds), self.terms().div(left.term(), right.term())?)
            }
            (_, Type::Int(_), Type::Int(_)) => {
                let bounds = [Some(Number::ZERO), Some(by.minus(&Number::ONE, budget)?)];
                Value::scalar(Type::Int(bounds), self.terms().modulo(left.term(), right.term())?)
            }
            _ => return Err(self.error(at, format!("`{}` takes ints, not reals", self.text(at)))),
        })
    }

    /// When a cell of type `source` lies outside the bounds of `target`.
    pub(super) fn is_outside(&mut self, cell: Term, source: &Type, target: &Type) -> Fallible<Term> {
        let (Type::Int([least, most]), Type::Int([low, high])) = (source, target) else { return Ok(Term::FALSE) };
        let (terms, mut ways) = (self.terms(), [Term::FALSE; 2]);
        if let Some(low) = low.as_ref().filter(|&low| least.as_ref().is_none_or(|least| least < low)) {
            ways[0] = terms.number(low).and_then(|low| terms.less(cell, low))?;
        }
        if let Some(high) = high.as_ref().filter(|&high| most.as_ref().is_none_or(|most| most > high)) {
            ways[1] = terms.number(high).and_then(|high| terms.less(high, cell))?;
        }
        Ok(terms.any(&ways)?)
    }
}

/// A bound that cannot be computed is dropped.
fn map_bounds(bounds: &Bounds, change: &dyn Fn(usize, &Number) -> Option<Number>) -> Bounds {
    [0, 1].map(|side| change(side, bounds[side].as_ref()?))
}
