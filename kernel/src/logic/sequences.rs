//! The same operation on each of several terms, such as those of a state.

use super::{Substitution, Term, Terms, Valuation};
use crate::memory::{Fallible, List};

impl Terms {
    pub(crate) fn map(
        &mut self,
        items: &[Term],
        change: &mut dyn FnMut(&mut Self, Term) -> Fallible<Term>,
    ) -> Fallible<List<Term>> {
        let mut changed = List::of(self.budget(), items)?;
        for item in changed.iter_mut() {
            *item = change(self, *item)?;
        }
        Ok(changed)
    }

    /// Whether each term equals its fellow.
    pub(crate) fn all_equal(&mut self, left: &[Term], right: &[Term]) -> Fallible<Term> {
        let mut fellows = right.iter();
        let equations = self.map(left, &mut |terms, term| terms.equal(term, *fellows.next().unwrap_or(&term)))?;
        self.all(&equations)
    }
}

impl Substitution {
    pub fn apply_to_all(&mut self, terms: &mut Terms, items: &[Term]) -> Fallible<List<Term>> {
        terms.map(items, &mut |terms, item| self.apply(terms, item))
    }
}

impl Valuation {
    pub(crate) fn values(&mut self, terms: &mut Terms, items: &[Term]) -> Fallible<List<Term>> {
        terms.map(items, &mut |terms, item| self.value(terms, item))
    }
}
