//! Weighted sums of counters that no rule increases, found by linear programming as for the places of a Petri net.

use crate::logic::{Domain, Linear, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};
use crate::prove::problem::{Problem, Rule};
use crate::solve::{Constraint, Smt};

struct Counter {
    variable: Term,
    /// The most that it starts with.
    start: Number,
    /// The unknown of the linear program.
    weight: Term,
}

/// The tightest lower and upper bound that the facts, or its domain, state of one quantity alone.
fn bounds(terms: &Terms, facts: &[Constraint], quantity: Term) -> Fallible<[Option<Number>; 2]> {
    let [mut low, mut high] = match terms.domain(quantity) {
        Some(Domain::AtLeast(low) | Domain::Range(low, _)) => [Some(low.clone()), None],
        _ => [None, None],
    };
    for Constraint { difference, relation } in facts {
        if let [(only, coefficient)] = &*difference.summands
            && *only == quantity
        {
            let limit = difference.constant.negated(terms.budget())?.over(coefficient, terms.budget())?;
            if coefficient.sign().is_lt() || *relation == Op::Equal {
                low = low.max(Some(limit.clone()));
            }
            if coefficient.sign().is_gt() {
                high = high.into_iter().chain([limit]).min();
            }
        }
    }
    Ok([low, high])
}

fn facts_of(terms: &Terms, formula: Term) -> Fallible<List<Constraint>> {
    let mut facts = List::new(terms.budget());
    terms.conjuncts(formula)?.iter().try_for_each(|&literal| facts.extend(Constraint::of(terms, literal)?))?;
    Ok(facts)
}

/// Asserts that the sum's change under the rule is greatest, and not positive, where its guard barely holds.
fn forbid_growth(
    terms: &mut Terms,
    solver: &mut Smt,
    problem: &Problem,
    counters: &[Counter],
    rule: &Rule,
) -> Fallible<()> {
    let budget = &terms.budget().clone();
    // The change is `least`, and for each quantity its slope times how far it is above its lower bound.
    let (mut least, mut slopes) = (Linear::constant(budget, Number::ZERO), List::<(Term, Linear)>::new(budget));
    for &(variable, value) in &rule.updates {
        let Some(counter) = counters.iter().find(|it| it.variable == problem.variables[variable as usize]) else {
            continue;
        };
        let change = terms.combine(value, counter.variable, &Number::MINUS_ONE)?;
        least.add_summand(counter.weight, &change.constant)?;
        for (quantity, coefficient) in &change.summands {
            let place = slopes.iter().position(|slope| slope.0 == *quantity).unwrap_or(slopes.len());
            slopes.extend((place == slopes.len()).then(|| (*quantity, Linear::constant(budget, Number::ZERO))))?;
            slopes[place].1.add_summand(counter.weight, coefficient)?;
        }
    }
    let guard = facts_of(terms, rule.guard)?;
    while let Some((quantity, slope)) = slopes.pop() {
        let [low, high] = bounds(terms, &guard, quantity)?;
        least.add(&slope, low.as_ref().unwrap_or(&Number::ZERO))?;
        if low.is_none() || low != high {
            let condition = terms.compare_with_zero(if low.is_some() { Op::AtMost } else { Op::Equal }, slope)?;
            solver.assert(terms, condition)?;
        }
    }
    let condition = terms.compare_with_zero(Op::AtMost, least)?;
    solver.assert(terms, condition)
}

/// Bounds on sums: one that excludes each bad marking, and one that has each counter in it, where there are such.
pub(super) async fn token_sums(terms: &mut Terms, problem: &Problem) -> Fallible<List<Term>> {
    let budget = &terms.budget().clone();
    let (initial, zero, one) = (facts_of(terms, problem.initial)?, terms.integer(0)?, terms.integer(1)?);
    let (mut solver, mut counters, mut sums) = (Smt::new(budget), List::new(budget), List::new(budget));
    for &variable in &problem.variables {
        budget.pause().await;
        budget.burn(initial.len());
        if let (Some(Domain::AtLeast(_)), [_, Some(start)]) =
            (terms.domain(variable), bounds(terms, &initial, variable)?)
        {
            let weight = terms.symbol(Domain::Any(Sort::Real))?;
            let is_natural = terms.at_most(zero, weight)?;
            solver.assert(terms, is_natural)?;
            counters.push(Counter { variable, start, weight })?;
        }
    }
    if counters.len() < 2 {
        return Ok(sums);
    }
    for rule in &problem.rules {
        budget.pause().await;
        forbid_growth(terms, &mut solver, problem, &counters, rule)?;
    }
    let (bad, mut goals) = (problem.bad(terms)?, List::new(budget));
    for &good in &terms.conjuncts(!bad)? {
        let (marking, mut shortfall) = (facts_of(terms, !good)?, Linear::constant(budget, Number::ONE));
        for counter in &counters {
            let [low, _] = bounds(terms, &marking, counter.variable)?;
            shortfall.add_summand(counter.weight, &counter.start.minus(&low.unwrap_or(Number::ZERO), budget)?)?;
        }
        goals.push((terms.compare_with_zero(Op::AtMost, shortfall)?, None))?;
    }
    counters
        .iter()
        .try_for_each(|counter| goals.push((terms.at_most(one, counter.weight)?, Some(counter.variable))))?;
    for &(goal, variable) in &goals {
        let covered = terms.symbols(&sums)?;
        if variable.is_some_and(|variable| covered.contains(&variable)) || !solver.check(terms, &[goal]).await? {
            continue;
        }
        let (mut weights, mut excess) = (solver.model(terms)?, Linear::constant(budget, Number::ZERO));
        for counter in &counters {
            let weight = weights.number(terms, counter.weight)?;
            excess.add_summand(counter.variable, &weight)?;
            excess.add_constant(&weight.times(&counter.start, budget)?.negated(budget)?)?;
        }
        sums.push(terms.compare_with_zero(Op::AtMost, excess)?)?;
    }
    Ok(sums)
}
