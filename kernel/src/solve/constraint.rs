//! An arithmetic literal, as a linear combination that is compared with zero.

use crate::logic::{Domain, Linear, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};

#[derive(Debug)]
pub(crate) struct Constraint {
    pub difference: Linear,
    /// [`Op::Equal`], [`Op::AtMost`] or [`Op::Below`].
    pub relation: Op,
}

impl Constraint {
    /// `None` for a disequality, and for what is not arithmetic.
    pub fn of(terms: &Terms, literal: Term) -> Fallible<Option<Self>> {
        let (relation, &[form, bound]) = (terms.op(literal), terms.operands(literal)) else { return Ok(None) };
        let (relation, slack) = match (relation, literal.is_negated()) {
            (Op::Equal | Op::AtMost | Op::Below, false) if terms.is_numeric(form) => (relation, 0),
            (Op::AtMost, true) if terms.sort(form) == Sort::Int => (Op::AtMost, 1),
            (Op::AtMost, true) => (Op::Below, 0),
            (Op::Below, true) => (Op::AtMost, 0),
            _ => return Ok(None),
        };
        let (left, right) = if literal.is_negated() { (bound, form) } else { (form, bound) };
        let mut difference = terms.combine(left, right, &Number::MINUS_ONE)?;
        difference.add_constant(&slack.into())?;
        Ok(Some(Self { difference, relation }))
    }

    /// Adds a multiple of another, which is positive unless that is an equality.
    pub fn add(&mut self, other: &Self, factor: &Number) -> Fallible<()> {
        if !factor.is_zero() && self.relation != Op::Below && other.relation != Op::Equal {
            self.relation = other.relation;
        }
        self.difference.add(&other.difference, factor)
    }

    pub fn literal(self, terms: &mut Terms) -> Fallible<Term> {
        terms.compare_with_zero(self.relation, self.difference)
    }
}

/// Adds the literals that a symbol's domain stands for.
pub(crate) fn add_domain(terms: &mut Terms, symbol: Term, literals: &mut List<Term>) -> Fallible<()> {
    let (low, high) = match terms.domain(symbol).cloned() {
        Some(Domain::AtLeast(low)) => (low, None),
        Some(Domain::Range(low, high)) => (low, Some(high)),
        _ => return Ok(()),
    };
    let low = terms.number(&low)?;
    literals.push(terms.at_most(low, symbol)?)?;
    let Some(high) = high else { return Ok(()) };
    let high = terms.number(&high)?;
    literals.push(terms.at_most(symbol, high)?)
}
