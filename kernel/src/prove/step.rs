//! One step of a problem, as clauses between two states: at most one rule is selected, and what it does not update
//! stays as it is.

use super::problem::Problem;
use crate::logic::{Domain, Sort, Substitution, Term, Terms};
use crate::memory::{Fallible, List};
use crate::solve::Smt;

#[derive(Debug)]
pub(super) struct Step {
    /// Whether each rule is taken.
    pub selectors: List<Term>,
    /// Whether any is.
    pub moves: Term,
    pub next: List<Term>,
}

/// Makes a term for a variable's next value, given its symbol and all that the value could be.
pub(super) type Successor<'a> = &'a (dyn Fn(&mut Terms, Term, &[Term]) -> Fallible<Term> + Sync);

pub(super) fn flag(terms: &mut Terms) -> Fallible<Term> {
    terms.symbol(Domain::Any(Sort::Bool))
}

impl Step {
    /// `at` turns the problem's variables and choices into those of this step.
    pub async fn encode(
        terms: &mut Terms,
        solver: &mut Smt,
        problem: &Problem,
        at: &mut Substitution,
        successor: Successor<'_>,
    ) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let (mut selectors, mut moves) = (List::new(budget), Term::FALSE);
        // For each variable, the selectors of the rules that change it, and the values that they give.
        let mut changes = List::collect(budget, problem.variables.iter().map(|_| [(); 2].map(|()| List::new(budget))))?;
        let mut next = at.apply_to_all(terms, &problem.variables)?;
        for rule in &problem.rules {
            budget.pause().await;
            let guard = at.apply(terms, rule.guard)?;
            let selector = if guard == Term::FALSE { guard } else { flag(terms)? };
            selectors.push(selector)?;
            if selector == Term::FALSE {
                continue;
            }
            for &condition in &terms.conjuncts(guard)? {
                solver.assert_any(terms, &[!selector, condition])?;
            }
            let so_far = flag(terms)?;
            for clause in
                [&[!selector, !moves][..], &[!selector, so_far], &[!moves, so_far], &[!so_far, moves, selector]]
            {
                solver.assert_any(terms, clause)?;
            }
            moves = so_far;
            for &(variable, value) in &rule.updates {
                let (value, [changers, values]) = (at.apply(terms, value)?, &mut changes[variable as usize]);
                if value != next[variable as usize] {
                    changers.push(selector).and(values.push(value))?;
                }
            }
        }
        for (variable, [changers, values]) in changes.iter_mut().enumerate().filter(|(_, change)| !change[0].is_empty())
        {
            budget.pause().await;
            let old = next[variable];
            values.push(old)?;
            next[variable] = successor(terms, problem.variables[variable], values)?;
            for (&selector, &value) in changers.iter().zip(&*values) {
                let takes = terms.equal(next[variable], value)?;
                solver.assert_any(terms, &[!selector, takes])?;
            }
            changers.push(terms.equal(next[variable], old)?)?;
            solver.assert_any(terms, changers)?;
        }
        Ok(Self { selectors, moves, next })
    }
}
