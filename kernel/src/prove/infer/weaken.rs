//! Weakens conjectures until they are inductive together: Houdini, with shapes that bend before they break.

use super::conjecture::Conjecture;
use crate::logic::{Term, Terms, Valuation};
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;
use crate::solve::Smt;

/// Refuted claims slow a solver down, so it is replaced after so many refutations.
const REFUTATIONS_PER_SOLVER: u32 = 12;

fn claims_of(terms: &Terms, conjectures: &[Conjecture]) -> Fallible<List<Term>> {
    let mut claims = List::collect(terms.budget(), conjectures.iter().flat_map(|it| it.formulas.iter().copied()))?;
    claims.retain(|&claim| claim != Term::TRUE);
    Ok(claims)
}

/// The claims that are left. They are inductive together with those `known`.
pub(super) async fn weaken(
    terms: &mut Terms,
    problem: &Problem,
    known: &[Term],
    mut conjectures: List<Conjecture>,
) -> Fallible<List<Term>> {
    let budget = &terms.budget().clone();
    let mut effects = List::new(budget);
    problem.rules.iter().try_for_each(|rule| effects.push(problem.effect(rule)?))?;
    let (mut solver, mut refutations) = (Smt::new(budget), 0);
    let (mut claims, mut known_here) = (claims_of(terms, &conjectures)?, known);
    // The initial condition comes first, and then each rule in turn until all of them in a row have passed.
    let (mut rule, mut passed) = (None::<usize>, 0);
    while rule.is_none() || passed < problem.rules.len() {
        budget.pause().await;
        core::mem::take(&mut known_here).iter().try_for_each(|&invariant| solver.assert(terms, invariant))?;
        let (mut premises, mut breaches) = (List::new(budget), List::new(budget));
        match rule {
            None => premises.push(problem.initial).and(breaches.extend(claims.iter().map(|&claim| !claim)))?,
            Some(rule) => {
                premises.push(problem.rules[rule].guard).and(premises.append(&claims))?;
                for &claim in &claims {
                    let after = effects[rule].apply(terms, claim)?;
                    breaches.extend((after != claim && after != Term::TRUE).then_some(!after))?;
                }
            }
        }
        if breaches.is_empty() || !solver.check_with(terms, &premises, &breaches).await? {
            passed += usize::from(rule.is_some());
            rule = Some(rule.map_or(0, |rule| (rule + 1) % problem.rules.len()));
            continue;
        }
        let (mut before, mut state) = (solver.model(terms)?, Valuation::new(budget));
        let values = match rule {
            Some(rule) => effects[rule].apply_to_all(terms, &problem.variables)?,
            None => problem.variables.copy()?,
        };
        let values = before.values(terms, &values)?;
        let bindings = problem.variables.iter().copied().zip(values.iter().copied());
        bindings
            .chain(before.points().iter().copied())
            .try_for_each(|(unknown, value)| state.bind(terms, unknown, value))?;
        conjectures.iter_mut().try_for_each(|conjecture| conjecture.admit(terms, &mut state))?;
        (claims, passed, refutations) = (claims_of(terms, &conjectures)?, 0, refutations + 1);
        if refutations % REFUTATIONS_PER_SOLVER == 0 {
            (solver, known_here) = (Smt::new(budget), known);
        }
    }
    Ok(claims)
}
