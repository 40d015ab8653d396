//! How many bits of each word to keep.
//!
//! Most words hold small values, and a relation over all their bits would be far larger than one over those in use.
//! The widths are only a guess: the search looks for values that do not fit, and then starts again with more bits.

use super::cases::Case;
use crate::logic::{Domain, Op, Term, Terms, Width};
use crate::memory::{Fallible, List, Map};
use crate::prove::problem::Problem;

/// For each variable that is a word, its width.
pub(super) struct Widths(pub List<Option<Width>>);

/// The bits beside the sign.
fn size(width: Width) -> u8 {
    width.bits - u8::from(width.is_signed)
}

fn of_size(size: u8, is_signed: bool) -> Width {
    Width::new(size + u8::from(is_signed), is_signed)
}

fn of_value(value: i32) -> Width {
    of_size(32 - (value ^ (value >> 31)).leading_zeros() as u8, value < 0)
}

fn join(a: Width, b: Width) -> Width {
    of_size(size(a).max(size(b)), a.is_signed || b.is_signed)
}

/// The width of a word after it is cut to `most`.
fn cut(width: Width, most: Width) -> Width {
    if join(width, most) == most { width } else { most }
}

fn declared(terms: &Terms, symbol: Term) -> Option<Width> {
    if let Some(&Domain::Words(width)) = terms.domain(symbol) { Some(width) } else { None }
}

/// Says that the word fits.
pub(super) fn fits(terms: &mut Terms, word: Term, width: Width) -> Fallible<Term> {
    terms.narrow(word, width).and_then(|narrowed| terms.equal(word, narrowed))
}

impl Widths {
    /// Widths that `formula` implies, since it has a conjunct that fixes the value or says that it [`fits`].
    pub fn implied_by(terms: &Terms, problem: &Problem, formula: Term) -> Fallible<Self> {
        let (mut reasons, mut widths) = (Map::new(terms.budget()), List::new(terms.budget()));
        for &part in terms.conjuncts(formula)?.iter().filter(|part| !part.is_negated()) {
            if let (Op::Equal, &[word, other]) = (terms.op(part), terms.operands(part))
                && (terms.is_value(other) || terms.operands(other) == [word])
            {
                reasons.insert(word.0, other.0)?;
            }
        }
        for &symbol in &problem.variables {
            widths.push(declared(terms, symbol).map(
                |most| match reasons.get(symbol.0).map(|it| terms.op(Term(it))) {
                    Some(Op::Word(value)) => cut(of_value(value), most),
                    Some(Op::Narrow(width)) => cut(width, most),
                    _ => most,
                },
            ))?;
        }
        Ok(Self(widths))
    }

    pub fn joined(mut self, other: &Self) -> Self {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own = own.zip(*other).map(|(a, b)| join(a, b));
        }
        self
    }

    /// Makes room for a value that did not fit, and for some beyond it.
    pub fn admit(&mut self, terms: &Terms, problem: &Problem, variable: u32, value: i32) {
        if let (Some(width), Some(most)) =
            (&mut self.0[variable as usize], declared(terms, problem.variables[variable as usize]))
        {
            let needed = join(*width, of_value(value));
            let roomy = match size(needed) {
                exact @ 0..=4 => exact,
                5..=6 => 6,
                7..=8 => 8,
                9..=12 => 12,
                13..=16 => 16,
                _ => 31,
            };
            *width = cut(of_size(roomy, needed.is_signed), most);
        }
    }

    /// Widens each variable for the constants and the other variables that are copied to it.
    pub async fn spread(&mut self, terms: &Terms, problem: &Problem, cases: &[Case]) -> Fallible<()> {
        let budget = terms.budget();
        let updates = List::collect(budget, cases.iter().flat_map(|case| case.updates.iter().copied()))?;
        let parts = terms.subterms(&List::collect(budget, updates.iter().map(|update| update.1))?)?;
        let mut known = List::filled(budget, terms.len(), of_value(0))?;
        let mut has_grown = true;
        while core::mem::take(&mut has_grown) {
            for (symbol, width) in problem.variables.iter().zip(&self.0) {
                known[symbol.index()] = width.unwrap_or(of_value(0));
            }
            for &part in &parts {
                known[part.index()] = match (terms.op(part), terms.operands(part)) {
                    (Op::Word(value), _) => of_value(value),
                    (Op::IfThenElse, &[_, a, b]) => join(known[a.index()], known[b.index()]),
                    (Op::Narrow(most), &[word]) => cut(known[word.index()], most),
                    _ => continue,
                };
            }
            for &(variable, value) in &updates {
                let most = declared(terms, problem.variables[variable as usize]);
                if let (Some(width), Some(most)) = (&mut self.0[variable as usize], most) {
                    let wider = cut(join(*width, known[value.index()]), most);
                    has_grown |= core::mem::replace(width, wider) != wider;
                }
            }
            budget.burn(parts.len() + updates.len());
            budget.pause().await;
        }
        Ok(())
    }
}
