//! What an abstraction keeps of a state: its control variables exactly, and the truth of some predicates.

use super::problem::Problem;
use crate::logic::{Domain, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};

/// Control has at most so many bits. A wider variable is more likely a counter, which is better abstracted.
const CONTROL_BITS: u8 = 8;

pub(super) fn is_control(terms: &Terms, symbol: Term) -> bool {
    match terms.domain(symbol) {
        Some(Domain::Any(sort)) => *sort == Sort::Bool,
        Some(Domain::Words(width)) => width.bits <= CONTROL_BITS,
        Some(Domain::Range(low, high)) => {
            low.to_i64().zip(high.to_i64()).is_some_and(|(low, high)| high.abs_diff(low) < 1 << CONTROL_BITS)
        }
        _ => false,
    }
}

/// The symbols of a formula that are not control, and [`Term::TRUE`] for all its functions together.
pub(super) fn data_of(terms: &Terms, formula: Term) -> Fallible<List<Term>> {
    let parts = terms.subterms(&[formula])?;
    let data = parts.iter().filter_map(|&part| match terms.op(part) {
        Op::Apply(_) => Some(Term::TRUE),
        Op::Symbol(_) if !is_control(terms, part) => Some(part),
        _ => None,
    });
    List::collect(terms.budget(), data)
}

/// The comparisons and other atoms in the formulas that speak of variables alone.
pub(super) fn atoms(terms: &Terms, problem: &Problem, formulas: &[Term]) -> Fallible<List<Term>> {
    let mut variables = problem.variables.copy()?;
    variables.sort_unstable();
    let mut found = List::new(terms.budget());
    for &part in &terms.subterms(formulas)? {
        if terms.sort(part) == Sort::Bool
            && !terms.is_connective(part)
            && terms.symbols(&[part])?.iter().all(|symbol| variables.binary_search(symbol).is_ok())
        {
            found.push(part)?;
        }
    }
    Ok(found)
}

/// Adds the candidates that are new and say something about data, and returns how many those are.
pub(super) fn adopt(terms: &Terms, predicates: &mut List<Term>, candidates: &[Term]) -> Fallible<usize> {
    let before = predicates.len();
    for &candidate in candidates {
        terms.budget().burn(predicates.len() / 8);
        if predicates.iter().all(|known| known.atom() != candidate.atom()) && !data_of(terms, candidate)?.is_empty() {
            predicates.push(candidate)?;
        }
    }
    Ok(predicates.len() - before)
}
