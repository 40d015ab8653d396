//! Connectives, choice and equality.

use super::{Op, Sort, Term, Terms};
use crate::memory::{Fallible, List, Map};

impl Terms {
    /// The conjunction.
    pub fn all(&mut self, formulas: &[Term]) -> Fallible<Term> {
        self.conjoin(formulas, false)
    }

    /// The disjunction.
    pub fn any(&mut self, formulas: &[Term]) -> Fallible<Term> {
        self.conjoin(formulas, true).map(|none| !none)
    }

    fn conjoin(&mut self, formulas: &[Term], negates: bool) -> Fallible<Term> {
        if let &[a, b] = formulas {
            return self.and(a.negated_if(negates), b.negated_if(negates));
        }
        formulas.iter().try_for_each(|&formula| self.expect(formula, Sort::Bool))?;
        let mut parts = List::collect(self.budget(), formulas.iter().map(|formula| formula.negated_if(negates)))?;
        parts.retain(|&part| part != Term::TRUE);
        parts.sort_unstable();
        parts.dedup();
        match *parts {
            [] => Ok(Term::TRUE),
            [only] | [only @ Term::FALSE, ..] => Ok(only),
            _ if parts.windows(2).any(|pair| pair[0] == !pair[1]) => Ok(Term::FALSE),
            _ => self.intern(Op::And, Sort::Bool, &parts),
        }
    }

    pub(crate) fn and(&mut self, a: Term, b: Term) -> Fallible<Term> {
        self.expect(a, Sort::Bool).and(self.expect(b, Sort::Bool))?;
        match [a.min(b), a.max(b)] {
            [Term::TRUE, other] => Ok(other),
            [Term::FALSE, _] => Ok(Term::FALSE),
            _ if a == b => Ok(a),
            _ if a == !b => Ok(Term::FALSE),
            ordered => self.intern(Op::And, Sort::Bool, &ordered),
        }
    }

    pub(crate) fn or(&mut self, a: Term, b: Term) -> Fallible<Term> {
        self.and(!a, !b).map(|neither| !neither)
    }

    pub(crate) fn implies(&mut self, premise: Term, conclusion: Term) -> Fallible<Term> {
        self.or(!premise, conclusion)
    }

    /// The sort that both terms have, or can be promoted to.
    fn common_sort(&self, a: Term, b: Term) -> Fallible<Sort> {
        let sort = if self.sort(a) == Sort::Int { self.sort(b) } else { self.sort(a) };
        self.expect(a, sort).and(self.expect(b, sort)).map(|()| sort)
    }

    /// One of two terms of any one sort.
    pub fn if_then_else(&mut self, condition: Term, then: Term, otherwise: Term) -> Fallible<Term> {
        self.expect(condition, Sort::Bool)?;
        let sort = self.common_sort(then, otherwise)?;
        let (then, otherwise) = if condition.is_negated() { (otherwise, then) } else { (then, otherwise) };
        let condition = condition.atom();
        let decided = |branch: Term, truth: bool| match self.operands(branch) {
            _ if branch.atom() == condition => Term::from(truth != branch.is_negated()),
            &[inner, yes, no] if inner == condition && self.op(branch) == Op::IfThenElse => {
                if truth { yes } else { no }.negated_if(branch.is_negated())
            }
            _ => branch,
        };
        match (decided(then, true), decided(otherwise, false)) {
            _ if condition == Term::TRUE => Ok(then),
            (then, otherwise) if then == otherwise => Ok(then),
            (Term::TRUE, otherwise) => self.or(condition, otherwise),
            (Term::FALSE, otherwise) => self.and(!condition, otherwise),
            (then, Term::TRUE) => self.or(!condition, then),
            (then, Term::FALSE) => self.and(condition, then),
            (then, otherwise) if then == !otherwise => self.equal(condition, then),
            (then, otherwise) => {
                let negates = then.is_negated();
                let sort = if sort == Sort::Real { self.common_sort(then, otherwise)? } else { sort };
                let choice =
                    self.intern(Op::IfThenElse, sort, &[condition, then.atom(), otherwise.negated_if(negates)]);
                Ok(choice?.negated_if(negates))
            }
        }
    }

    /// Whether two terms of any one sort are equal: for arrays, in every cell.
    pub fn equal(&mut self, a: Term, b: Term) -> Fallible<Term> {
        let sort = self.common_sort(a, b)?;
        let (negates, ordered) = (a.is_negated() != b.is_negated(), [a.min(b).atom(), a.max(b).atom()]);
        let equal = match sort {
            _ if a.atom() == b.atom() => Term::TRUE,
            Sort::Bool if ordered[0] == Term::TRUE => ordered[1],
            Sort::Int | Sort::Real => self.compare(Op::Equal, a, b)?,
            Sort::Word => self.compare_words(Op::Equal, ordered)?,
            Sort::Array(_) if self.is_value(a) && self.is_value(b) => self.are_same_array(a, b)?.into(),
            _ => self.intern(Op::Equal, Sort::Bool, &ordered)?,
        };
        Ok(equal.negated_if(negates))
    }

    /// The formulas whose conjunction this is, none of them a conjunction. Of a negation, the negated disjuncts.
    pub(crate) fn conjuncts(&self, formula: Term) -> Fallible<List<Term>> {
        let (mut found, mut seen) = (List::new(self.budget()), Map::new(self.budget()));
        let mut pending = List::of(self.budget(), &[formula])?;
        while let Some(next) = pending.pop() {
            match self.op(next) {
                _ if next == Term::TRUE || seen.insert(next.0, 0)?.is_some() => {}
                Op::And if !next.is_negated() => pending.extend(self.operands(next).iter().rev().copied())?,
                _ => found.push(next)?,
            }
        }
        Ok(found)
    }

    /// Whether the formula is made of other formulas alone.
    pub(crate) fn is_connective(&self, formula: Term) -> bool {
        match self.op(formula) {
            Op::And => true,
            Op::IfThenElse | Op::Equal => self.sort(self.operands(formula)[1]) == Sort::Bool,
            _ => false,
        }
    }
}
