//! A guess at an invariant. It starts as false, and is weakened just enough for each state that refutes it.

use crate::logic::{Linear, Number, Op, Sort, Term, Terms, Valuation, WordOp};
use crate::memory::{Fallible, List};

pub(super) enum Shape {
    /// A formula that stands or falls whole.
    Formula(Term),
    /// The affine hull of the states, over these quantities (Karr).
    Affine { quantities: List<Term>, equations: List<Linear> },
    /// The quantity keeps one residue (Granger). A modulus of 0 means one value.
    Congruence { quantity: Term, residue: Number, modulus: Number },
    /// The quantity is at most, or at least, its first value, or failing that the nearest threshold.
    Bound { quantity: Term, is_upper: bool, thresholds: List<Number> },
}

pub(super) struct Conjecture {
    /// It speaks only of the states that satisfy this.
    scope: Term,
    shape: Shape,
    has_seen_state: bool,
    /// What it claims now.
    pub formulas: List<Term>,
}

/// The value of a number or a word.
pub(super) fn constant_of(terms: &Terms, value: Term) -> Option<Number> {
    terms.word_of(value).map(Number::from).or_else(|| terms.number_of(value).cloned())
}

fn measure(terms: &mut Terms, state: &mut Valuation, quantity: Term) -> Fallible<Number> {
    let value = state.value(terms, quantity)?;
    Ok(constant_of(terms, value).unwrap_or(Number::ZERO))
}

/// A constant that can be compared with the quantity.
fn constant_for(terms: &mut Terms, quantity: Term, value: &Number) -> Fallible<Term> {
    if terms.sort(quantity) == Sort::Word {
        terms.word(value.to_i64().unwrap_or(0) as i32)
    } else {
        terms.number(value)
    }
}

impl Conjecture {
    pub fn new(terms: &mut Terms, scope: Term, shape: Shape) -> Fallible<Self> {
        let claim = if let Shape::Formula(formula) = shape { formula } else { Term::FALSE };
        let formulas = List::of(&terms.budget().clone(), &[terms.implies(scope, claim)?])?;
        Ok(Self { scope, shape, has_seen_state: false, formulas })
    }

    pub fn admit(&mut self, terms: &mut Terms, state: &mut Valuation) -> Fallible<()> {
        if state.values(terms, &self.formulas)?.iter().all(|&truth| truth == Term::TRUE) {
            return Ok(());
        }
        let (budget, is_first) = (&terms.budget().clone(), !core::mem::replace(&mut self.has_seen_state, true));
        let mut claims = List::new(budget);
        match &mut self.shape {
            Shape::Formula(_) => {}
            Shape::Affine { quantities, equations } => {
                for &quantity in quantities.iter().filter(|_| is_first) {
                    let mut equation = Linear::constant(budget, measure(terms, state, quantity)?.negated(budget)?);
                    equation.add_summand(quantity, &Number::ONE)?;
                    equations.push(equation)?;
                }
                extend_hull(terms, state, equations)?;
                for equation in &*equations {
                    claims.push(is_zero(terms, equation)?)?;
                }
            }
            Shape::Congruence { quantity, residue, modulus } => {
                let value = measure(terms, state, *quantity)?;
                if is_first {
                    *residue = value.clone();
                }
                *modulus = modulus.gcd(&value.minus(residue, budget)?, budget)?;
                let rest = remainder(terms, *quantity, modulus)?;
                let value = state.value(terms, rest)?;
                claims.push(terms.equal(rest, value)?)?;
            }
            Shape::Bound { quantity, is_upper, thresholds } => {
                let value = measure(terms, state, *quantity)?;
                let beyond = thresholds.iter().filter(|&it| if *is_upper { *it >= value } else { *it <= value });
                let next = if *is_upper { beyond.min() } else { beyond.max() };
                if let Some(next) = if is_first { Some(&value) } else { next } {
                    let limit = constant_for(terms, *quantity, next)?;
                    claims.push(if *is_upper {
                        terms.at_most(*quantity, limit)
                    } else {
                        terms.at_most(limit, *quantity)
                    }?)?;
                }
            }
        }
        self.formulas = terms.map(&claims, &mut |terms, claim| terms.implies(self.scope, claim))?;
        Ok(())
    }
}

/// Wrapping keeps only the residues by powers of two.
fn remainder(terms: &mut Terms, quantity: Term, modulus: &Number) -> Fallible<Term> {
    match modulus.to_i64() {
        Some(0) => Ok(quantity),
        Some(modulus) if terms.sort(quantity) == Sort::Word => {
            let mask = terms.word(((modulus & -modulus) - 1) as i32)?;
            terms.words(WordOp::And, quantity, mask)
        }
        _ => terms.number(modulus).and_then(|modulus| terms.modulo(quantity, modulus)),
    }
}

fn has_words(terms: &Terms, equation: &Linear) -> bool {
    equation.summands.iter().any(|entry| terms.sort(entry.0) == Sort::Word)
}

/// Spends the shortest equation that the state breaks on mending the others.
fn extend_hull(terms: &mut Terms, state: &mut Valuation, equations: &mut List<Linear>) -> Fallible<()> {
    let (budget, mut errors) = (&terms.budget().clone(), List::new(terms.budget()));
    for equation in &*equations {
        let mut error = equation.constant.clone();
        for (quantity, coefficient) in &equation.summands {
            error = error.plus(&measure(terms, state, *quantity)?.times(coefficient, budget)?, budget)?;
        }
        let wrapped = error.to_i64().filter(|_| has_words(terms, equation)).map(|error| Number::from(error as i32));
        errors.push(wrapped.unwrap_or(error))?;
    }
    let broken = (0..equations.len()).filter(|&index| !errors[index].is_zero());
    let Some(pivot) = broken.min_by_key(|&index| equations[index].summands.len()) else { return Ok(()) };
    let (pivot, pivot_error) = (equations.remove(pivot), errors.remove(pivot).negated(budget)?);
    for (equation, error) in equations.iter_mut().zip(&errors).filter(|(_, error)| !error.is_zero()) {
        equation.add(&pivot, &error.over(&pivot_error, budget)?)?;
        equation.scale(&Number::ONE.over(&equation.content()?.gcd(&equation.constant, budget)?, budget)?)?;
    }
    Ok(())
}

/// With words in it, an equation is taken modulo 2^32.
fn is_zero(terms: &mut Terms, equation: &Linear) -> Fallible<Term> {
    if !has_words(terms, equation) {
        return terms.compare_with_zero(Op::Equal, equation.copy()?);
    }
    let Some(constant) = equation.constant.to_i64() else { return Ok(Term::TRUE) };
    let zero = terms.word(0)?;
    let mut sides = [zero; 2];
    for (quantity, coefficient) in &equation.summands {
        let Some(coefficient) = coefficient.to_i64() else { return Ok(Term::TRUE) };
        let size = terms.word(coefficient.abs() as i32)?;
        let product = match (terms.sort(*quantity), terms.op(*quantity)) {
            (Sort::Word, _) => terms.words(WordOp::Multiply, *quantity, size)?,
            (_, Op::IfThenElse) => {
                let one = terms.integer(1)?;
                let is_one = terms.equal(*quantity, one)?;
                terms.if_then_else(is_one, size, zero)?
            }
            _ => return Ok(Term::TRUE),
        };
        let side = &mut sides[usize::from(coefficient < 0)];
        *side = terms.words(WordOp::Add, *side, product)?;
    }
    let constant = terms.word(constant as i32)?;
    let left = terms.words(WordOp::Add, sides[0], constant)?;
    terms.equal(left, sides[1])
}
