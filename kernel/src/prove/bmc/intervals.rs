//! Bounds on what a variable can be after so many steps.
//!
//! A counter that starts at a constant has a finite range at every depth, which spares the solver its arithmetic.

use crate::logic::{Domain, Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, List};
use crate::prove::problem::Problem;

/// The least and the greatest value, where known.
type Interval = [Option<Number>; 2];

fn of_domain(domain: Option<&Domain>) -> Interval {
    match domain {
        Some(Domain::AtLeast(low)) => [Some(low.clone()), None],
        Some(Domain::Range(low, high)) => [Some(low.clone()), Some(high.clone())],
        _ => [None, None],
    }
}

fn hull([a, b]: Interval, [c, d]: Interval) -> Interval {
    [a.zip(c).map(|(a, c)| a.min(c)), b.zip(d).map(|(b, d)| b.max(d))]
}

/// An interval that holds all these integers.
fn around(terms: &Terms, values: &[Term]) -> Fallible<Interval> {
    let (budget, parts) = (terms.budget(), terms.subterms(values)?);
    let mut known: List<Interval> = List::new(budget);
    let of = |known: &[Interval], term: Term| parts.binary_search(&term).map_or([None, None], |at| known[at].clone());
    for &part in &parts {
        let interval = match (terms.op(part), terms.operands(part)) {
            _ if terms.sort(part) != Sort::Int => [None, None],
            (Op::Number(_), _) => [(); 2].map(|()| terms.number_of(part).cloned()),
            (Op::IfThenElse, &[_, then, otherwise]) => hull(of(&known, then), of(&known, otherwise)),
            (Op::Mod, &[_, by]) => [Some(Number::ZERO), Some(terms.constant(by)?.minus(&Number::ONE, budget)?)],
            (Op::Div, &[dividend, by]) => {
                let mut ends = of(&known, dividend);
                for end in ends.iter_mut().flatten() {
                    *end = end.over(terms.constant(by)?, budget)?.floor(budget)?;
                }
                ends
            }
            (Op::Sum, [constant, pairs @ ..]) => {
                let mut ends = of(&known, *constant);
                for pair in pairs.chunks(2) {
                    let (factor, mut own) = (terms.constant(pair[0])?, of(&known, pair[1]));
                    own.rotate_left(factor.sign().is_lt().into());
                    for (end, own) in ends.iter_mut().zip(own) {
                        *end = end
                            .take()
                            .zip(own)
                            .map(|(end, own)| end.plus(&own.times(factor, budget)?, budget))
                            .transpose()?;
                    }
                }
                ends
            }
            _ => of_domain(terms.domain(part)),
        };
        known.push(interval)?;
    }
    Ok(values.iter().map(|&value| of(&known, value)).reduce(hull).unwrap_or_default())
}

/// A new symbol for a variable that has one of these values, with as small a domain as that allows.
pub(super) fn narrowed(terms: &mut Terms, variable: Term, values: &[Term]) -> Fallible<Term> {
    let ([low, high], [least, most]) = (around(terms, values)?, of_domain(terms.domain(variable)));
    match (low.max(least), high.into_iter().chain(most).min()) {
        _ if terms.sort(variable) != Sort::Int => terms.twin(variable),
        (Some(low), Some(high)) if low >= high => terms.number(&low),
        (Some(low), Some(high)) => terms.symbol(Domain::Range(low, high)),
        (Some(low), None) => terms.symbol(Domain::AtLeast(low)),
        _ => terms.twin(variable),
    }
}

/// The variables, with a constant for each that the initial condition sets to one within its domain.
pub(super) fn first_state(terms: &mut Terms, problem: &Problem) -> Fallible<List<Term>> {
    let (mut state, facts) = (problem.variables.copy()?, terms.conjuncts(problem.initial)?);
    for &fact in &facts {
        let (symbol, value) = match (terms.op(fact), terms.operands(fact)) {
            (Op::Symbol(_), _) => (fact.atom(), Term::from(!fact.is_negated())),
            (Op::Equal, &[symbol, value]) if !fact.is_negated() && terms.is_value(value) => (symbol, value),
            _ => continue,
        };
        let fits = match (terms.domain(symbol), terms.number_of(value)) {
            (Some(Domain::Words(width)), _) => terms.word_of(value).is_some_and(|word| width.narrow(word) == word),
            (domain, Some(value)) => {
                let [low, high] = of_domain(domain);
                low.is_none_or(|low| low <= *value) && high.is_none_or(|high| *value <= high)
            }
            _ => true,
        };
        terms.budget().burn(state.len() / 8);
        if let Some(slot) = state.iter_mut().find(|slot| **slot == symbol && fits) {
            *slot = value;
        }
    }
    Ok(state)
}
