//! Reading a solution.

use super::{Literal, Smt};
use crate::logic::{Op, Sort, Term, Terms, Valuation};
use crate::memory::{Fallible, GiveUp};

impl Smt {
    /// After a check said `true`: values under which its assertions and assumptions hold.
    ///
    /// # Errors
    /// If the budget is spent, or with [`GiveUp::Undecided`] if the last check did not say `true`.
    pub fn model(&mut self, terms: &mut Terms) -> Fallible<Valuation> {
        if !self.has_model {
            return Err(GiveUp::Undecided);
        }
        let mut valuation = Valuation::new(&self.budget);
        for &symbol in &self.symbols {
            let value = self.value(terms, symbol)?;
            valuation.bind(terms, symbol, value)?;
        }
        for place in 0..self.blaster.symbols().len() {
            let symbol = self.blaster.symbols()[place];
            let truth = &mut |bit| self.codes.literal(bit).is_ok_and(|literal| self.sat.value(literal));
            let value = self.blaster.decode(terms, symbol, truth)?;
            valuation.bind(terms, symbol, value)?;
        }
        for &application in &self.applications {
            let (point, value) = (self.point(terms, application)?, self.value(terms, application)?);
            valuation.bind(terms, point, value)?;
        }
        self.bind_arrays(terms, &mut valuation).map(|()| valuation)
    }

    /// Whether the search has made the literal true and seen to it that it holds.
    pub(super) fn is_upheld(&self, literal: Literal) -> bool {
        self.sat.trail().is_true(literal) && self.sat.trail().is_relevant(literal)
    }

    /// The constant that the candidate model gives to a symbol, or to a declared formula or number.
    pub(super) fn value(&self, terms: &mut Terms, term: Term) -> Fallible<Term> {
        self.budget.burn(4);
        if terms.sort(term) == Sort::Bool {
            return Ok(self.sat.value(self.codes.literal(term)?).into());
        }
        let mut value = match terms.number_of(term) {
            Some(_) => return Ok(term),
            None if terms.op(term) == Op::Sum => terms.constant(terms.operands(term)[0])?.clone(),
            None => return terms.number(self.arithmetic.value(self.codes.code(term)?)),
        };
        for pair in terms.operands(term)[1..].chunks(2) {
            let summand = self.arithmetic.value(self.codes.code(pair[1])?);
            value = value.plus(&summand.times(terms.constant(pair[0])?, &self.budget)?, &self.budget)?;
        }
        terms.number(&value)
    }
}
