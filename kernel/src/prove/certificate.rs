//! Checks an inductive invariant from scratch.
//!
//! It shares no encoding with the engines: each rule is substituted into the invariant, and a fresh solver is asked.

use super::problem::Problem;
use crate::logic::{Term, Terms};
use crate::memory::Fallible;
use crate::solve::Smt;

/// Whether the formula is over the variables, holds initially, is kept by every rule, and excludes every target.
pub(super) async fn is_certificate(terms: &mut Terms, problem: &Problem, invariant: Term) -> Fallible<bool> {
    let mut variables = problem.variables.copy()?;
    variables.sort_unstable();
    let mut solver = Smt::new(terms.budget());
    if terms.symbols(&[invariant])?.iter().any(|symbol| variables.binary_search(symbol).is_err())
        || solver.check(terms, &[problem.initial, !invariant]).await?
    {
        return Ok(false);
    }
    solver = Smt::new(terms.budget());
    solver.assert(terms, invariant)?;
    let parts = terms.conjuncts(invariant)?;
    for rule in &problem.rules {
        let mut effect = problem.effect(rule)?;
        for &part in &parts {
            terms.budget().pause().await;
            let after = effect.apply(terms, part)?;
            if after != part && solver.check(terms, &[rule.guard, !after]).await? {
                return Ok(false);
            }
        }
    }
    for target in &problem.targets {
        if solver.check(terms, &[target.condition]).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::{Domain, Sort};
    use crate::memory::{Budget, Job, List};
    use crate::prove::problem::{Rule, Target};

    /// `x` starts at 0 and rises by any step from 2 up, and must never be 1.
    #[test]
    fn each_obligation_can_fail() -> Fallible<()> {
        let budget = &Budget::new(1 << 24);
        let terms = &mut Terms::new(budget)?;
        let [x, step] = [terms.symbol(Domain::Any(Sort::Int))?, terms.symbol(Domain::Any(Sort::Int))?];
        let [zero, one, two] = [terms.integer(0)?, terms.integer(1)?, terms.integer(2)?];
        let (choices, updates) = (List::of(budget, &[step])?, List::of(budget, &[(0, terms.add(x, step)?)])?);
        let (is_zero, is_one, is_large) = (terms.equal(x, zero)?, terms.equal(x, one)?, terms.at_most(two, x)?);
        let problem = Problem {
            variables: List::of(budget, &[x])?,
            initial: is_zero,
            rules: List::collect(budget, [Rule { choices, guard: terms.at_most(two, step)?, updates, steps: 1 }])?,
            targets: List::of(budget, &[Target { condition: is_one, rule: None }])?,
        };
        let (right, too_weak) = (terms.or(is_zero, is_large)?, terms.at_most(zero, x)?);
        let is_short = terms.less(step, two)?;
        let speaks_of_choice = terms.or(right, is_short).and_then(|wider| terms.and(right, wider))?;
        let cases = [(right, true), (is_large, false), (!is_one, false), (too_weak, false), (speaks_of_choice, false)];
        for (invariant, is_valid) in cases {
            assert_eq!(Job::new(budget, is_certificate(terms, &problem, invariant))?.finish()?, is_valid);
        }
        Ok(())
    }
}
