//! Linear forms that no step increases, and that stand between the initial states and some bad ones.
//!
//! By Farkas' lemma such a form is a weighted sum of the constraints on those bad states. A linear program proposes
//! weights, and each initial state or step that refutes them becomes a constraint of that program.

use crate::logic::{Domain, Linear, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;
use crate::solve::{Constraint, Smt, add_domain, project};

const MAX_BARRIERS: usize = 8;
const MAX_PROPOSALS: usize = 64;

/// Inequalities that are each inductive, given those `known`.
pub(super) async fn barriers(terms: &mut Terms, problem: &Problem, known: &[Term]) -> Fallible<List<Term>> {
    let (budget, bad) = (&terms.budget().clone(), problem.bad(terms)?);
    let mut choices = terms.symbols(&[bad])?;
    choices.retain(|symbol| !problem.variables.contains(symbol));
    let (mut solver, mut found, mut dealt_with) = (Smt::new(budget), List::new(budget), List::of(budget, &[bad])?);
    known.iter().try_for_each(|&invariant| solver.assert(terms, invariant))?;
    while dealt_with.len() <= MAX_BARRIERS && solver.check(terms, &dealt_with).await? {
        let mut valuation = solver.model(terms)?;
        let mut literals = project(terms, &mut valuation, &[bad], &choices)?;
        let cube = terms.all(&literals)?;
        literals.append(known)?;
        problem.variables.iter().try_for_each(|&variable| add_domain(terms, variable, &mut literals))?;
        let barrier = separate(terms, problem, &mut solver, &literals).await?;
        found.extend(barrier)?;
        dealt_with.push(barrier.unwrap_or(!cube))?;
    }
    Ok(found)
}

async fn separate(terms: &mut Terms, problem: &Problem, system: &mut Smt, literals: &[Term]) -> Fallible<Option<Term>> {
    let (budget, zero) = (&terms.budget().clone(), terms.integer(0)?);
    // Each is a quantity that is at most 0 in the bad states, with its unknown weight.
    let (mut program, mut parts) = (Smt::new(budget), List::new(budget));
    for &literal in literals {
        if let Some(Constraint { difference, relation }) = Constraint::of(terms, literal)? {
            let weight = terms.symbol(Domain::Any(Sort::Real))?;
            let is_valid = if relation == Op::Equal { Term::TRUE } else { terms.at_most(zero, weight)? };
            program.assert(terms, is_valid)?;
            parts.push((terms.sum(&difference)?, weight))?;
        }
    }
    // The weighted sum is to start at 1 or more, and never to fall.
    for _ in 0..MAX_PROPOSALS {
        if !program.check(terms, &[]).await? {
            break;
        }
        let (mut weights, mut sum) = (program.model(terms)?, Linear::constant(budget, Number::ZERO));
        for &(quantity, weight) in &parts {
            let weight = weights.number(terms, weight)?;
            terms.accumulate(&mut sum, quantity, &weight)?;
        }
        let sum = terms.sum(&sum)?;
        let barrier = terms.less(zero, sum)?;
        let mut refuter = system.check(terms, &[problem.initial, !barrier]).await?.then_some(None);
        for rule in &problem.rules {
            if refuter.is_some() {
                break;
            }
            let mut effect = problem.effect(rule)?;
            let after = effect.apply(terms, sum)?;
            let falls = terms.less(after, sum)?;
            refuter =
                (falls != Term::FALSE && system.check(terms, &[rule.guard, falls]).await?).then_some(Some(effect));
        }
        let Some(mut effect) = refuter else { return Ok(Some(barrier)) };
        let (mut example, mut shortfall) =
            (system.model(terms)?, Linear::constant(budget, i32::from(effect.is_none()).into()));
        for &(quantity, weight) in &parts {
            let after = effect.as_mut().map(|effect| effect.apply(terms, quantity)).transpose()?;
            let loss = after.map_or((zero, quantity), |after| (quantity, after));
            let loss = terms.subtract(loss.0, loss.1)?;
            shortfall.add_summand(weight, &example.number(terms, loss)?)?;
        }
        let lesson = terms.compare_with_zero(Op::AtMost, shortfall)?;
        program.assert(terms, lesson)?;
    }
    Ok(None)
}
