//! Bit-blasting: atoms over words and ranged integers become formulas over fresh Boolean symbols.
//!
//! The conditions of choices inside an atom are left as they are, so the caller meets their atoms in the result and
//! treats each as it sees fit. A result means what the atom does wherever [`Blaster::constraint`] holds of every symbol.

mod circuits;
mod numbers;
#[cfg(test)]
mod tests;

use self::circuits::Bits;
use self::numbers::Grid;
use crate::logic::{Domain, Number, Op, Sort, Term, TermMap, Terms, Width, WordOp};
use crate::memory::{Budget, Fallible, GiveUp, List, Map};

/// A word, or a number as its place on a grid.
#[derive(Debug)]
struct Vector {
    grid: Grid,
    bits: Bits,
}

/// Remembers the bits of all that it has met, so it serves one [`Terms`].
#[derive(Debug)]
pub(crate) struct Blaster {
    atoms: TermMap,
    /// For a term, its place in `vectors`.
    places: Map,
    vectors: List<Vector>,
    /// For a term, 1 if it has finitely many values by its form, and otherwise 0.
    finite: Map,
    symbols: List<Term>,
    /// A range with more values does not count as finite.
    most_values: Option<Number>,
}

/// The operands that are not conditions.
fn values(terms: &Terms, term: Term) -> &[Term] {
    &terms.operands(term)[usize::from(terms.op(term) == Op::IfThenElse)..]
}

impl Blaster {
    pub fn new(budget: &Budget) -> Self {
        Self {
            atoms: TermMap::new(budget),
            places: Map::new(budget),
            vectors: List::new(budget),
            finite: Map::new(budget),
            symbols: List::new(budget),
            most_values: None,
        }
    }

    /// Leaves alone the atoms that have a symbol with a wider range.
    pub fn with_most_values(self, most: i32) -> Self {
        Self { most_values: Some(most.into()), ..self }
    }

    /// Whether the formula compares two words, or two numbers that are made of ranged symbols and constants.
    pub fn can_blast(&mut self, terms: &Terms, atom: Term) -> Fallible<bool> {
        match (terms.op(atom), terms.operands(atom)) {
            (Op::Equal | Op::WordLess, &[word, _]) if terms.sort(word) == Sort::Word => Ok(true),
            (Op::Equal | Op::AtMost | Op::Below, &[form, _]) if terms.is_numeric(form) => self.is_finite(terms, form),
            _ => Ok(false),
        }
    }

    fn is_finite(&mut self, terms: &Terms, root: Term) -> Fallible<bool> {
        let mut pending = List::of(terms.budget(), &[root])?;
        while let Some(&term) = pending.last() {
            let (waiting, known) = (pending.len(), |part: &Term| self.finite.get(part.0));
            let is_finite = match terms.op(term) {
                _ if known(&term).is_some() => known(&term) == Some(1),
                Op::Sum | Op::Div | Op::Mod | Op::IfThenElse => {
                    pending.extend(values(terms, term).iter().copied().filter(|part| known(part).is_none()))?;
                    values(terms, term).iter().all(|part| known(part) == Some(1))
                }
                _ => match (terms.domain(term), &self.most_values) {
                    (Some(Domain::Range(low, high)), Some(most)) => high.minus(low, terms.budget())? < *most,
                    (domain, _) => terms.is_value(term) || matches!(domain, Some(Domain::Range(..))),
                },
            };
            terms.budget().burn(4);
            if pending.len() == waiting {
                self.finite.insert(term.0, is_finite.into())?;
                pending.pop();
            }
        }
        Ok(self.finite.get(root.0) == Some(1))
    }

    /// The atom, which may be negated, over bits and conditions. [`GiveUp::Undecided`] if it cannot be blasted.
    pub fn blast(&mut self, terms: &mut Terms, atom: Term) -> Fallible<Term> {
        if let Some(known) = self.atoms.get(atom) {
            return Ok(known);
        }
        if !self.can_blast(terms, atom)? {
            return Err(GiveUp::Undecided);
        }
        let (relation, [a, b]) = (terms.op(atom), terms.parts(atom));
        let formula = if terms.sort(a) == Sort::Word {
            self.translate(terms, &[a, b])?;
            let compare = if relation == Op::Equal { circuits::equal } else { circuits::less };
            compare(terms, &self.vector(a)?.bits, &self.vector(b)?.bits)?
        } else {
            self.compare(terms, relation, a, b)?
        };
        self.atoms.insert(atom.atom(), formula).map(|()| formula.negated_if(atom.is_negated()))
    }

    /// The symbols that have been given bits, oldest first.
    pub fn symbols(&self) -> &[Term] {
        &self.symbols
    }

    /// The Boolean symbols that stand for a word or a ranged symbol, least first. Those of a range count from its
    /// lower end. [`GiveUp::Undecided`] for any other term.
    pub fn bits(&mut self, terms: &mut Terms, symbol: Term) -> Fallible<&[Term]> {
        terms.domain(symbol).ok_or(GiveUp::Undecided)?;
        self.translate(terms, &[symbol])?;
        let bits = &self.vector(symbol)?.bits;
        Ok(bits.strip_suffix(circuits::ZERO).unwrap_or(bits))
    }

    /// Says that the symbol's bits stand for a value of its domain.
    pub fn constraint(&mut self, terms: &mut Terms, symbol: Term) -> Fallible<Term> {
        self.bits(terms, symbol)?;
        let Vector { grid, bits } = self.vector(symbol)?;
        if terms.sort(symbol) == Sort::Word {
            return Ok(Term::TRUE);
        }
        let last = grid.last(terms.budget())?;
        circuits::less(terms, &last, bits).map(|beyond| !beyond)
    }

    /// The constant that a symbol's bits stand for, given the truth of each.
    pub fn decode(&mut self, terms: &mut Terms, symbol: Term, truth: &mut dyn FnMut(Term) -> bool) -> Fallible<Term> {
        self.bits(terms, symbol)?;
        let (Vector { grid, bits }, budget) = (self.vector(symbol)?, &terms.budget().clone());
        let mut place = Number::ZERO;
        for (&bit, weight) in bits.iter().rev().zip([-1].into_iter().chain(core::iter::repeat(1))) {
            let digit = if bit != Term::FALSE && truth(bit) { weight } else { 0 };
            place = place.plus(&place, budget)?.plus(&digit.into(), budget)?;
        }
        match (terms.sort(symbol), place.to_i64()) {
            (Sort::Word, Some(word)) => terms.word(word as i32),
            _ => terms.number(&place.plus(&grid.low, budget)?),
        }
    }

    /// Gives a word that has no bits yet only those of a width, as if its domain were no larger.
    pub fn restrict(&mut self, terms: &mut Terms, word: Term, width: Width) -> Fallible<()> {
        let bits = self.fresh(terms, word, width.bits.into(), width.is_signed)?;
        self.record(word, Vector { grid: Grid::point(Number::ZERO), bits })
    }

    fn record(&mut self, term: Term, vector: Vector) -> Fallible<()> {
        self.vectors.push(vector)?;
        self.places.insert(term.0, self.vectors.len() as u32 - 1).map(drop)
    }

    fn vector(&self, term: Term) -> Fallible<&Vector> {
        self.places.get(term.0).map(|place| &self.vectors[place as usize]).ok_or(GiveUp::Undecided)
    }

    /// Gives a vector to each of the roots.
    fn translate(&mut self, terms: &mut Terms, roots: &[Term]) -> Fallible<()> {
        let mut pending = List::of(terms.budget(), roots)?;
        while let Some(&term) = pending.last() {
            let (waiting, is_new) = (pending.len(), |part: &Term| self.places.get(part.0).is_none());
            if is_new(&term) {
                pending.extend(values(terms, term).iter().copied().filter(is_new))?;
                if pending.len() > waiting {
                    continue;
                }
                let vector = match terms.sort(term) {
                    Sort::Word => Vector { grid: Grid::point(Number::ZERO), bits: self.word(terms, term)? },
                    _ => self.number(terms, term)?,
                };
                self.record(term, vector)?;
            }
            pending.pop();
        }
        Ok(())
    }

    fn fresh(&mut self, terms: &mut Terms, symbol: Term, width: usize, is_signed: bool) -> Fallible<Bits> {
        let mut bits = List::filled(terms.budget(), width + usize::from(!is_signed), Term::FALSE)?;
        for bit in &mut bits[..width] {
            *bit = terms.symbol(Domain::Any(Sort::Bool))?;
        }
        self.symbols.push(symbol).map(|()| bits)
    }

    fn word(&mut self, terms: &mut Terms, term: Term) -> Fallible<Bits> {
        if let Some(&Domain::Words(width)) = terms.domain(term) {
            return self.fresh(terms, term, width.bits.into(), width.is_signed);
        }
        let (a, b) = match (terms.op(term), values(terms, term)) {
            (Op::Word(value), _) => return circuits::constant(&value.into(), terms.budget()),
            (_, &[a @ b] | &[a, b]) => (&self.vector(a)?.bits, &self.vector(b)?.bits),
            _ => return Err(GiveUp::Undecided),
        };
        match terms.op(term) {
            Op::Narrow(width) => circuits::truncate(terms, a, width.bits.into(), width.is_signed),
            Op::Words(op) => match op {
                WordOp::Add | WordOp::Subtract => circuits::add(terms, a, b, (op == WordOp::Subtract).into(), 32),
                WordOp::Multiply => circuits::multiply(terms, a, b, 32),
                WordOp::Divide | WordOp::Remainder => circuits::divide_signed(terms, a, b, op == WordOp::Remainder),
                WordOp::And => circuits::bitwise(terms, Terms::and, a, b),
                WordOp::Or => circuits::bitwise(terms, Terms::or, a, b),
                WordOp::Xor => circuits::bitwise(terms, circuits::xor, a, b),
                WordOp::ShiftLeft | WordOp::ShiftRight => circuits::shift(terms, a, b, op == WordOp::ShiftLeft),
            },
            _ => circuits::choose(terms, terms.operands(term)[0], a, b),
        }
    }
}
