//! Solves the equalities that define unknowns, so that only what is really open is left to choose.

use alloc::vec::Vec;

use crate::logic::{Domain, Number, Op, Sort, Substitution, Term, Terms};
use crate::memory::{Fallible, Map};

/// A round solves all the definitions that do not mention each other. What more rounds would solve stays a constraint.
const ROUNDS: usize = 32;

pub(crate) struct Solved {
    /// What is left of the formula. It includes that each solution lies in the domain of its unknown.
    pub rest: Term,
    rounds: Vec<Substitution>,
}

impl Solved {
    /// The term with each solved unknown replaced by its solution.
    pub fn apply(&mut self, terms: &mut Terms, term: Term) -> Fallible<Term> {
        self.rounds.iter_mut().try_fold(term, |term, round| round.apply(terms, term))
    }
}

/// Removes from `unknowns`, which are symbols in order, those that a conjunct of the formula defines.
pub(crate) fn solve(terms: &mut Terms, formula: Term, unknowns: &mut Vec<Term>) -> Fallible<Solved> {
    const SOLVED: u32 = 0;
    const MENTIONED: u32 = 1;
    let budget = &terms.budget().clone();
    let mut solved = Solved { rest: formula, rounds: Vec::new() };
    while solved.rounds.len() < ROUNDS && !unknowns.is_empty() {
        let (mut round, mut roles, mut rest) = (Substitution::new(budget), Map::new(budget), Vec::new());
        for &conjunct in &terms.conjuncts(solved.rest)? {
            let is_open = |term: Term| unknowns.binary_search(&term).is_ok() && roles.get(term.0).is_none();
            let Some((unknown, solution)) = definition(terms, conjunct, &is_open)? else {
                rest.push(conjunct);
                continue;
            };
            let mentioned = terms.symbols(&[solution])?;
            if mentioned.iter().any(|&symbol| symbol == unknown || roles.get(symbol.0) == Some(SOLVED)) {
                rest.push(conjunct);
                continue;
            }
            mentioned.iter().try_for_each(|symbol| roles.insert(symbol.0, MENTIONED).map(drop))?;
            roles.insert(unknown.0, SOLVED)?;
            round.bind(unknown, solution)?;
            rest.push(in_domain(terms, solution, unknown)?);
        }
        let before = unknowns.len();
        unknowns.retain(|unknown| roles.get(unknown.0) != Some(SOLVED));
        if unknowns.len() == before {
            break;
        }
        solved.rest = terms.all(&rest).and_then(|rest| round.apply(terms, rest))?;
        solved.rounds.push(round);
    }
    Ok(solved)
}

/// An unknown and a term of its sort, which may mention it, such that the formula says that they are equal.
fn definition(terms: &mut Terms, formula: Term, is_open: &dyn Fn(Term) -> bool) -> Fallible<Option<(Term, Term)>> {
    if is_open(formula.atom()) {
        return Ok(Some((formula.atom(), Term::from(!formula.is_negated()))));
    }
    let (Op::Equal, &[a, b]) = (terms.op(formula), terms.operands(formula)) else { return Ok(None) };
    if formula.is_negated() && terms.sort(a) != Sort::Bool {
        return Ok(None);
    }
    if !terms.is_numeric(a) {
        let sides = [(b, a), (a, b)].into_iter().find(|side| is_open(side.0));
        return Ok(sides.map(|(unknown, other)| (unknown, other.negated_if(formula.is_negated()))));
    }
    let (mut difference, budget) = (terms.combine(a, b, &Number::MINUS_ONE)?, &terms.budget().clone());
    let is_whole = terms.is_over_integers(&difference);
    let is_solvable = |(summand, coefficient): &&(Term, Number)| {
        let is_unit = is_whole && matches!(coefficient.to_i64(), Some(1 | -1));
        is_open(*summand) && (is_unit || terms.sort(*summand) == Sort::Real)
    };
    let Some((unknown, coefficient)) = difference.summands.iter().rfind(is_solvable).cloned() else { return Ok(None) };
    difference.scale(&Number::MINUS_ONE.over(&coefficient, budget)?)?;
    difference.add_summand(unknown, &Number::ONE)?;
    Ok(Some((unknown, terms.sum(&difference)?)))
}

/// Whether a term of the symbol's sort lies in its domain.
pub(crate) fn in_domain(terms: &mut Terms, term: Term, symbol: Term) -> Fallible<Term> {
    let (low, high) = match terms.domain(symbol).cloned() {
        same if same.as_ref() == terms.domain(term) => return Ok(Term::TRUE),
        Some(Domain::AtLeast(low)) => (low, None),
        Some(Domain::Range(low, high)) => (low, Some(high)),
        _ => return Ok(Term::TRUE),
    };
    between(terms, term, &low, high.as_ref())
}

pub(crate) fn between(terms: &mut Terms, term: Term, low: &Number, high: Option<&Number>) -> Fallible<Term> {
    let above = terms.number(low).and_then(|low| terms.at_most(low, term))?;
    let below = high.map_or(Ok(Term::TRUE), |high| terms.number(high).and_then(|high| terms.at_most(term, high)))?;
    terms.and(above, below)
}
