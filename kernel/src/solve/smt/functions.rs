//! Uninterpreted functions, by Ackermann's lemmas for those pairs of applications that a candidate model gets wrong.

use super::{Smt, Task};
use crate::logic::{Term, TermMap, Terms};
use crate::memory::{Fallible, List};

impl Smt {
    /// The application with its arguments replaced by their values.
    pub(super) fn point(&self, terms: &mut Terms, application: Term) -> Fallible<Term> {
        let mut arguments = List::of(&self.budget, terms.operands(application))?;
        for argument in arguments.iter_mut() {
            *argument = self.value(terms, *argument)?;
        }
        terms.rebuild(application, &arguments)
    }

    pub(super) fn check_functions(&mut self, terms: &mut Terms) -> Fallible<()> {
        if self.applications.is_empty() {
            return Ok(());
        }
        let mut first_at = TermMap::new(&self.budget);
        for &application in &self.applications {
            let point = self.point(terms, application)?;
            let Some(first) = first_at.get(point) else {
                first_at.insert(point, application)?;
                continue;
            };
            if self.value(terms, first)? != self.value(terms, application)? {
                let mut clause = List::of(&self.budget, &[terms.equal(first, application)?])?;
                for place in 0..terms.operands(first).len() {
                    clause.push(!terms.equal(terms.operands(first)[place], terms.operands(application)[place])?)?;
                }
                self.tasks.push(Task::Lemma(terms.any(&clause)?))?;
            }
        }
        Ok(())
    }
}
