//! Replacing symbols by terms, and so evaluating.

use super::{Domain, Number, Op, Scalar, Sort, Term, Terms};
use crate::memory::{Budget, Fallible, List, Map};

/// A map between terms that respects negation.
#[derive(Debug)]
pub(crate) struct TermMap(Map);

impl TermMap {
    pub fn new(budget: &Budget) -> Self {
        Self(Map::new(budget))
    }

    #[inline]
    pub fn get(&self, key: Term) -> Option<Term> {
        self.0.get(key.atom().0).map(|value| Term(value).negated_if(key.is_negated()))
    }

    pub fn insert(&mut self, key: Term, value: Term) -> Fallible<()> {
        self.0.insert(key.atom().0, value.negated_if(key.is_negated()).0).map(drop)
    }
}

/// Replaces some terms by others, all at once. It remembers what it has done, so bind everything before applying it.
#[derive(Debug)]
pub(crate) struct Substitution {
    known: TermMap,
    pending: List<Term>,
    operands: List<Term>,
    /// Whether what is unbound becomes a default value.
    is_total: bool,
}

impl Substitution {
    pub fn new(budget: &Budget) -> Self {
        Self { known: TermMap::new(budget), pending: List::new(budget), operands: List::new(budget), is_total: false }
    }

    /// Replaces each of `from` by its fellow in `to`.
    pub fn of(budget: &Budget, from: &[Term], to: &[Term]) -> Fallible<Self> {
        let mut substitution = Self::new(budget);
        from.iter().zip(to).try_for_each(|(&from, &to)| substitution.bind(from, to)).map(|()| substitution)
    }

    pub fn bind(&mut self, from: Term, to: Term) -> Fallible<()> {
        self.known.insert(from, to)
    }

    fn lookup(&self, terms: &Terms, term: Term) -> Option<Term> {
        if terms.is_value(term) { Some(term) } else { self.known.get(term) }
    }

    pub fn apply(&mut self, terms: &mut Terms, root: Term) -> Fallible<Term> {
        self.pending.clear();
        loop {
            let term = self.pending.last().copied().unwrap_or(root);
            if let Some(done) = self.lookup(terms, term) {
                if self.pending.pop().is_none() {
                    return Ok(done);
                }
                continue;
            }
            self.operands.clear();
            let mut is_ready = true;
            for &operand in terms.operands(term) {
                match self.lookup(terms, operand) {
                    Some(done) => self.operands.push(done)?,
                    None => is_ready = self.pending.push(operand).map(|()| false)?,
                }
            }
            terms.budget().burn(4 + self.operands.len());
            if is_ready {
                let mut done = terms.rebuild(term, &self.operands)?;
                if self.is_total && matches!(terms.op(term), Op::Symbol(_) | Op::Apply(_)) {
                    done = self.known.get(done).map_or_else(|| default_value(terms, done), Ok)?;
                }
                self.known.insert(term.atom(), done)?;
            }
        }
    }
}

/// The value nearest to zero that the symbol or application can have.
fn default_value(terms: &mut Terms, unknown: Term) -> Fallible<Term> {
    match (terms.domain(unknown), terms.sort(unknown)) {
        (Some(Domain::AtLeast(low)), _) => terms.number(&low.max(&Number::ZERO).clone()),
        (Some(Domain::Range(low, high)), _) => terms.number(&Number::ZERO.clamp(low.clone(), high.clone())),
        (_, Sort::Bool) => Ok(Term::FALSE),
        (_, Sort::Int | Sort::Real) => terms.integer(0),
        (_, Sort::Word) => terms.word(0),
        (_, Sort::Array(Scalar::Bool)) => terms.filled(Scalar::Bool, Term::FALSE),
        (_, Sort::Array(cell)) => terms.integer(0).and_then(|zero| terms.filled(cell, zero)),
    }
}

/// A value for every symbol and function. Values are constant terms; what is not bound is false, or nearest to zero.
#[derive(Debug)]
pub struct Valuation {
    values: Substitution,
    points: List<(Term, Term)>,
}

impl Valuation {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { values: Substitution { is_total: true, ..Substitution::new(budget) }, points: List::new(budget) }
    }

    /// Gives a value to a symbol, or to a function applied to values. Bind everything before evaluating.
    pub(crate) fn bind(&mut self, terms: &Terms, unknown: Term, value: Term) -> Fallible<()> {
        if matches!(terms.op(unknown), Op::Apply(_)) && self.values.known.get(unknown).is_none() {
            self.points.push((unknown, value))?;
        }
        self.values.bind(unknown, value)
    }

    /// The applications that were bound, each with its value.
    pub(crate) fn points(&self) -> &[(Term, Term)] {
        &self.points
    }

    /// The term's value, as a constant.
    ///
    /// # Errors
    /// If the budget is spent, or a number overflows.
    pub fn value(&mut self, terms: &mut Terms, term: Term) -> Fallible<Term> {
        self.values.apply(terms, term)
    }

    pub(crate) fn holds(&mut self, terms: &mut Terms, formula: Term) -> Fallible<bool> {
        Ok(self.value(terms, formula)? == Term::TRUE)
    }

    pub(crate) fn number(&mut self, terms: &mut Terms, term: Term) -> Fallible<Number> {
        let value = self.value(terms, term)?;
        terms.constant(value).cloned()
    }
}
