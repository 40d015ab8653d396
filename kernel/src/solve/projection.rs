//! Model-based projection, after Komuravelli, Gurfinkel and Chaki: of the cases that eliminating a quantifier would
//! give, the one that a valuation is in.

use super::constraint::{Constraint, add_domain};
use super::implicant;
use crate::logic::{Linear, Number, Op, Sort, Substitution, Term, Terms, Valuation};
use crate::memory::{Fallible, List};

/// Literals without the `hidden` symbols that hold under the valuation, and imply that some values of those symbols
/// satisfy all the formulas.
pub(crate) fn project(
    terms: &mut Terms,
    valuation: &mut Valuation,
    formulas: &[Term],
    hidden: &[Term],
) -> Fallible<List<Term>> {
    let mut literals = implicant(terms, valuation, formulas)?;
    let mut hidden = List::of(terms.budget(), hidden)?;
    hidden.sort_unstable();
    loop {
        let mut left = terms.symbols(&literals)?;
        left.retain(|symbol| hidden.binary_search(symbol).is_ok());
        // A symbol that an equality defines goes without loss, so those go first.
        let is_defined = |&&symbol: &&Term| literals.iter().any(|&literal| is_equation_in(terms, literal, symbol));
        let Some(&symbol) = left.iter().find(is_defined).or(left.first()) else { return Ok(literals) };
        let (mut touched, mut rest) = (List::new(terms.budget()), List::new(terms.budget()));
        for &literal in &literals {
            if mentions(terms, literal, symbol)? { &mut touched } else { &mut rest }.push(literal)?;
        }
        add_domain(terms, symbol, &mut touched)?;
        rest.append(&Elimination { terms, valuation, symbol, literals: touched }.run()?)?;
        literals = implicant(terms, valuation, &rest)?;
    }
}

fn mentions(terms: &Terms, term: Term, symbol: Term) -> Fallible<bool> {
    Ok(terms.subterms(&[term])?.contains(&symbol))
}

fn is_equation_in(terms: &Terms, literal: Term, symbol: Term) -> bool {
    let has = |&side: &Term| side == symbol || (terms.op(side) == Op::Sum && terms.operands(side).contains(&symbol));
    terms.op(literal) == Op::Equal && !literal.is_negated() && terms.operands(literal).iter().any(has)
}

/// A constraint, solved for the symbol.
struct Bound {
    /// What the symbol is compared with.
    limit: Linear,
    value: Number,
    relation: Op,
    is_lower: bool,
}

struct Elimination<'a> {
    terms: &'a mut Terms,
    valuation: &'a mut Valuation,
    symbol: Term,
    /// Those that mention the symbol.
    literals: List<Term>,
}

impl Elimination<'_> {
    fn run(&mut self) -> Fallible<List<Term>> {
        let (mut bounds, mut is_linear) = (List::new(self.terms.budget()), true);
        for index in 0..self.literals.len() {
            let bound = self.bound(self.literals[index])?;
            is_linear &= bound.is_some();
            bounds.extend(bound)?;
        }
        let equation = bounds.iter().find(|bound| bound.relation == Op::Equal);
        let lower = bounds.iter().filter(|bound| bound.is_lower).max_by_key(|it| (&it.value, it.relation == Op::Below));
        let upper = bounds.iter().filter(|bound| !bound.is_lower).min_by_key(|bound| &bound.value);
        match (equation, lower, upper) {
            (None, None, _) | (None, _, None) if is_linear => return Ok(List::new(self.terms.budget())),
            (None, Some(lower), _) if is_linear && self.terms.sort(self.symbol) == Sort::Real => {
                return self.resolve(lower, &bounds);
            }
            _ => {}
        }
        // Any term will do in the symbol's place, so long as the literals still hold. Its value always does.
        for bound in [equation, lower, upper].into_iter().flatten() {
            if let Some(candidate) = self.nearest(bound)? {
                let literals = self.substitute(candidate)?;
                let all = self.terms.all(&literals)?;
                if self.valuation.holds(self.terms, all)? {
                    return Ok(literals);
                }
            }
        }
        let value = self.valuation.value(self.terms, self.symbol)?;
        self.substitute(value)
    }

    /// `None` unless the symbol is a summand, and occurs in no other.
    fn bound(&mut self, literal: Term) -> Fallible<Option<Bound>> {
        let Some(Constraint { difference: mut limit, relation }) = Constraint::of(self.terms, literal)? else {
            return Ok(None);
        };
        let Some(coefficient) = limit.coefficient(self.symbol).cloned() else { return Ok(None) };
        limit.scale(&Number::MINUS_ONE.over(&coefficient, self.terms.budget())?)?;
        limit.add_summand(self.symbol, &Number::ONE)?;
        let term = self.terms.sum(&limit)?;
        if mentions(self.terms, term, self.symbol)? {
            return Ok(None);
        }
        let value = self.valuation.number(self.terms, term)?;
        Ok(Some(Bound { limit, value, relation, is_lower: coefficient.sign().is_lt() }))
    }

    /// Over the rationals: the greatest lower bound is above the others, and below every upper one.
    fn resolve(&mut self, greatest: &Bound, bounds: &[Bound]) -> Fallible<List<Term>> {
        let mut literals = List::new(self.terms.budget());
        for bound in bounds {
            let (low, high) = if bound.is_lower { (bound, greatest) } else { (greatest, bound) };
            let [low_is_open, high_is_open] = [low, high].map(|bound| bound.relation == Op::Below);
            let is_strict = if bound.is_lower { low_is_open && !high_is_open } else { low_is_open || high_is_open };
            let mut difference = low.limit.copy()?;
            difference.add(&high.limit, &Number::MINUS_ONE)?;
            literals.push(self.terms.compare_with_zero(if is_strict { Op::Below } else { Op::AtMost }, difference)?)?;
        }
        Ok(literals)
    }

    /// The value nearest the bound that has the symbol's residue for every modulus in the literals, as a term.
    fn nearest(&mut self, bound: &Bound) -> Fallible<Option<Term>> {
        let (terms, budget) = (&mut *self.terms, &self.literals.budget().clone());
        let mut limit = bound.limit.copy()?;
        if terms.sort(self.symbol) == Sort::Real {
            return terms.sum(&limit).map(Some);
        } else if !terms.is_over_integers(&limit) {
            return Ok(None);
        }
        let divisor = limit.content()?.gcd(&limit.constant, budget)?.denominator(budget)?;
        limit.scale(&divisor)?;
        if bound.is_lower {
            limit.add_constant(&divisor.minus(&Number::ONE, budget)?)?;
        }
        let (dividend, divisor) = (terms.sum(&limit)?, terms.number(&divisor)?);
        let rounded = terms.div(dividend, divisor)?;
        let mut period = Number::ONE;
        for &part in terms.subterms(&self.literals)?.iter().filter(|&&part| terms.op(part) == Op::Mod) {
            let modulus = terms.constant(terms.operands(part)[1])?;
            period = period.times(&modulus.over(&period.gcd(modulus, budget)?, budget)?, budget)?;
        }
        let period = if bound.is_lower { period } else { period.negated(budget)? };
        let distance =
            self.valuation.number(terms, self.symbol)?.minus(&self.valuation.number(terms, rounded)?, budget)?;
        let offset = terms.number(&distance.modulo(&period, budget)?)?;
        terms.add(rounded, offset).map(Some)
    }

    fn substitute(&mut self, replacement: Term) -> Fallible<List<Term>> {
        let mut substitution = Substitution::of(self.terms.budget(), &[self.symbol], &[replacement])?;
        substitution.apply_to_all(self.terms, &self.literals)
    }
}
