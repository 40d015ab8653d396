//! Craig interpolants, built from pairs of cubes so that the solver need not record proofs.

use super::constraint::{Constraint, add_domain};
use super::{Smt, farkas, implicant, project};
use crate::logic::{Linear, Number, Op, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};

/// With more pairs than this, the interpolant would be of no use.
const MAX_PAIRS: usize = 512;

/// How to tell two cubes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separation {
    /// By the literals of the second that matter: a part of its weakest precondition.
    Precondition,
    /// By a weighted sum of the first, where Farkas' lemma gives one.
    Sum,
}

/// A formula over the `shared` symbols, which are in order, that follows from `before` and contradicts `after`.
pub(crate) async fn interpolate(
    terms: &mut Terms,
    [before, after]: [Term; 2],
    shared: &[Term],
    separation: Separation,
) -> Fallible<Term> {
    let budget = &terms.budget().clone();
    let mut hidden = terms.symbols(&[after])?;
    hidden.retain(|symbol| shared.binary_search(symbol).is_err());
    let (mut left, mut right) = (Smt::new(budget), Smt::new(budget));
    left.assert(terms, before)?;
    right.assert(terms, after)?;
    let (mut disjuncts, mut pairs) = (List::new(budget), 0);
    while left.check(terms, &[]).await? {
        let mut valuation = left.model(terms)?;
        let cube = implicant(terms, &mut valuation, &[before])?;
        let mut conjuncts = List::new(budget);
        while right.check(terms, &conjuncts).await? {
            pairs += 1;
            if pairs > MAX_PAIRS {
                return Err(GiveUp::Undecided);
            }
            let mut valuation = right.model(terms)?;
            let other = project(terms, &mut valuation, &[after], &hidden)?;
            conjuncts.push(separate(terms, &cube, &other, shared, separation).await?)?;
        }
        let disjunct = terms.all(right.core())?;
        disjuncts.push(disjunct)?;
        left.assert(terms, !disjunct)?;
    }
    terms.any(&disjuncts)
}

async fn separate(
    terms: &mut Terms,
    cube: &[Term],
    other: &[Term],
    shared: &[Term],
    separation: Separation,
) -> Fallible<Term> {
    let budget = &terms.budget().clone();
    let mut solver = Smt::new(budget);
    cube.iter().try_for_each(|&literal| solver.assert(terms, literal))?;
    let needed = minimal_core(terms, &mut solver, other).await?.ok_or(GiveUp::Undecided)?;
    if separation == Separation::Sum {
        let [mut mine, mut theirs] = [List::new(budget), List::new(budget)];
        for (literals, kept) in [(cube, &mut mine), (&needed, &mut theirs)] {
            for &literal in literals {
                kept.extend(Constraint::of(terms, literal)?.map(|_| literal))?;
            }
        }
        for &symbol in &terms.symbols(&mine)? {
            add_domain(terms, symbol, &mut mine)?;
        }
        for &symbol in &terms.symbols(&theirs)? {
            add_domain(terms, symbol, &mut theirs)?;
        }
        let own = mine.len();
        mine.append(&theirs)?;
        if let Some(weights) = farkas(terms, &mine).await? {
            let mut sum = Constraint { difference: Linear::constant(budget, Number::ZERO), relation: Op::AtMost };
            for (&literal, weight) in mine[..own].iter().zip(&weights) {
                sum.add(&Constraint::of(terms, literal)?.ok_or(GiveUp::Undecided)?, weight)?;
            }
            let sum = sum.literal(terms)?;
            if terms.symbols(&[sum])?.iter().all(|symbol| shared.binary_search(symbol).is_ok()) {
                return Ok(sum);
            }
        }
    }
    terms.all(&needed).map(|cube| !cube)
}

/// Some of the assumptions that the solver refutes, of which none can be left out; `None` if it accepts them all.
pub(crate) async fn minimal_core(
    terms: &mut Terms,
    solver: &mut Smt,
    assumptions: &[Term],
) -> Fallible<Option<List<Term>>> {
    if solver.check(terms, assumptions).await? {
        return Ok(None);
    }
    let mut core = List::of(terms.budget(), assumptions)?;
    core.retain(|assumption| solver.core().contains(assumption));
    for candidate in core.copy()?.iter().rev() {
        let mut fewer = core.copy()?;
        fewer.retain(|assumption| assumption != candidate);
        if fewer.len() < core.len() && !solver.check(terms, &fewer).await? {
            core.retain(|assumption| solver.core().contains(assumption));
        }
    }
    Ok(Some(core))
}
