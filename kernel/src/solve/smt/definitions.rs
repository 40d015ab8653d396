//! Numbers that are not sums. Each is an unknown of the arithmetic, and formulas say what it is.

use super::{Row, Smt, Task};
use crate::logic::{Domain, Number, Op, Term, Terms};
use crate::memory::Fallible;

impl Smt {
    pub(super) fn add_unknown(&mut self, terms: &mut Terms, term: Term) -> Fallible<u32> {
        // Formulas about the term itself could be simplified away or blasted, so they are about a stand-in.
        let is_plain = matches!(terms.domain(term), Some(Domain::Any(_) | Domain::AtLeast(_)));
        let name = if is_plain { term } else { terms.symbol(Domain::Any(terms.sort(term)))? };
        match terms.op(term) {
            Op::IfThenElse => self.define_choice(terms, name, terms.parts(term))?,
            Op::Div | Op::Mod => self.define_division(terms, name, term)?,
            _ => self.note_unknown(terms, term)?,
        }
        match terms.domain(term).cloned() {
            Some(Domain::AtLeast(low)) => self.confine(terms, name, &low, None)?,
            Some(Domain::Range(low, high)) => {
                self.confine(terms, name, &low, Some(&high))?;
                self.link(terms, name, term, low, &high)?;
            }
            _ => {}
        }
        self.add_variable(terms, name, Row::new(&self.budget))
    }

    /// Records a symbol, an application or a cell, for the model or the theory that gives it its value.
    pub(super) fn note_unknown(&mut self, terms: &Terms, term: Term) -> Fallible<()> {
        self.tasks.extend(terms.operands(term).iter().map(|&operand| Task::Declare(operand)))?;
        match terms.op(term) {
            Op::Symbol(_) => return self.symbols.push(term),
            Op::Select => self.arrays.selects.push(term)?,
            _ => self.applications.push(term)?,
        }
        self.tasks.push(Task::Declare(term))
    }

    fn confine(&mut self, terms: &mut Terms, term: Term, low: &Number, high: Option<&Number>) -> Fallible<()> {
        let low = terms.number(low)?;
        self.demand(terms.at_most(low, term)?)?;
        let Some(high) = high else { return Ok(()) };
        let high = terms.number(high)?;
        self.demand(terms.at_most(term, high)?)
    }

    /// Makes the bits of a symbol with a small range agree with its stand-in.
    fn link(&mut self, terms: &mut Terms, name: Term, symbol: Term, mut low: Number, high: &Number) -> Fallible<()> {
        if high.minus(&low, &self.budget)? >= self.most_values.unwrap_or(0).into() {
            return Ok(());
        }
        while low < *high {
            let value = terms.number(&low)?;
            let (by_arithmetic, by_bits) = (terms.at_most(name, value)?, terms.at_most(symbol, value)?);
            self.tasks.append(&[Task::Either(by_arithmetic, !by_bits), Task::Either(!by_arithmetic, by_bits)])?;
            low = low.plus(&Number::ONE, &self.budget)?;
        }
        Ok(())
    }

    fn define_choice(
        &mut self,
        terms: &mut Terms,
        name: Term,
        [condition, then, otherwise]: [Term; 3],
    ) -> Fallible<()> {
        self.tasks.push(Task::Either(!condition, terms.equal(name, then)?))?;
        self.tasks.push(Task::Either(condition, terms.equal(name, otherwise)?))?;
        match [then, otherwise].map(|value| terms.number_of(value).cloned()) {
            [Some(a), Some(b)] => self.confine(terms, name, (&a).min(&b), Some((&a).max(&b))),
            _ => Ok(()),
        }
    }

    fn define_division(&mut self, terms: &mut Terms, name: Term, term: Term) -> Fallible<()> {
        let ([dividend, divisor], is_quotient) = (terms.parts(term), terms.op(term) == Op::Div);
        let quotient = if is_quotient { name } else { terms.div(dividend, divisor)? };
        let divisor = terms.constant(divisor)?.clone();
        let mut remainder = terms.sum(&terms.combine(dividend, quotient, &divisor.negated(&self.budget)?)?)?;
        if !is_quotient {
            self.demand(terms.equal(name, remainder)?)?;
            remainder = name;
        }
        self.confine(terms, remainder, &Number::ZERO, Some(&divisor.minus(&Number::ONE, &self.budget)?))
    }
}
