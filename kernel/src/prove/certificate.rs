//! Checks an inductive invariant from scratch.
//!
//! It takes nothing from the engine that found it: each rule is substituted into the invariant, and a fresh solver is asked.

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
