//! What each variable of the SAT solver stands for.
//!
//! A literal is defined, and handed to the search, only once something depends on its being true (Plaisted and
//! Greenbaum). So a true literal that is relevant holds in the model, and any other may not.

use super::{Arithmetic, Literal, Smt, Span};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, List};
use crate::solve::arith::{Atom, Relation};
use crate::solve::sat::{Consistency, Theory, Trail};

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// A symbol, an application or a cell.
    Input,
    /// A range of [`Smt::conjuncts`].
    All([u32; 2]),
    /// If, then, else.
    Choice([Literal; 3]),
    /// An atom of the arithmetic.
    Comparison,
    SameArrays(Term),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    pub kind: Kind,
    /// For the variable and for its negation: whether the clauses say what follows from it.
    is_defined: [bool; 2],
}

pub(super) struct Meanings<'a> {
    pub arithmetic: &'a mut Arithmetic,
    pub gates: &'a [Gate],
}

impl Theory for Meanings<'_> {
    fn propagate(&mut self, trail: &mut Trail, is_thorough: bool, clause: &mut List<Literal>) -> Fallible<Consistency> {
        self.arithmetic.propagate(trail, is_thorough, clause)
    }

    fn preference(&self, trail: &Trail, literal: Literal) -> Option<bool> {
        match self.gates[literal.variable()].kind {
            // A decision that agrees with the present values costs no pivot.
            Kind::Comparison => self.arithmetic.truth(literal),
            Kind::Input if !trail.is_relevant(literal) => Some(false),
            _ => None,
        }
    }
}

impl Smt {
    pub(super) fn add_gate(&mut self, kind: Kind) -> Fallible<Literal> {
        self.gates.push(Gate { kind, is_defined: [false; 2] })?;
        self.sat.variable()
    }

    pub(super) fn add_atom(&mut self, atom: Atom) -> Fallible<Literal> {
        if let Some(known) = self.arithmetic.literal_of(&atom) {
            return Ok(known);
        }
        let literal = self.add_gate(Kind::Comparison)?;
        self.arithmetic.add_atom(atom, literal).map(|()| literal)
    }

    /// Makes a literal relevant, and asks the same for those that it rests on.
    pub(super) fn want(&mut self, terms: &mut Terms, literal: Literal, span: Span) -> Fallible<()> {
        if !self.sat.make_relevant(literal, span)? {
            return Ok(());
        }
        let (gate, is_negated) = (&mut self.gates[literal.variable()], literal.is_negated());
        let is_new = !core::mem::replace(&mut gate.is_defined[usize::from(is_negated)], true);
        let imply = |smt: &mut Self, any: &mut dyn Iterator<Item = Literal>| {
            smt.literals.clear();
            smt.literals.extend(any)?;
            smt.conclude(literal, span, is_new)
        };
        match gate.kind {
            Kind::All([start, end]) if is_negated => {
                self.literals.clear();
                self.literals.extend(self.conjuncts[start as usize..end as usize].iter().map(|&part| !part))?;
                self.conclude(literal, span, is_new)
            }
            Kind::All([start, end]) => (start..end).try_for_each(|place| {
                let part = self.conjuncts[place as usize];
                imply(self, &mut [part].into_iter())
            }),
            Kind::Choice([condition, then, otherwise]) => {
                imply(self, &mut [!condition, then.negated_if(is_negated)].into_iter())?;
                imply(self, &mut [condition, otherwise.negated_if(is_negated)].into_iter())
            }
            Kind::Comparison if is_negated => match self.arithmetic.atom(literal).cloned() {
                Some(atom) if atom.relation == Relation::Equal => {
                    let below = self.add_atom(self.arithmetic.below(&atom)?)?;
                    let above = !self.add_atom(Atom { relation: Relation::AtMost, ..atom })?;
                    imply(self, &mut [below, above].into_iter())
                }
                _ => Ok(()),
            },
            Kind::SameArrays(equality) if is_negated && is_new => self.add_witness(terms, equality),
            _ => Ok(()),
        }
    }

    /// Wants the literals at hand, and if that `is_new`, says that the premise implies one of them.
    fn conclude(&mut self, premise: Literal, span: Span, is_new: bool) -> Fallible<()> {
        self.wanted.extend(self.literals.iter().map(|&literal| (literal, span)))?;
        self.literals.push(!premise)?;
        if is_new { self.sat.insert(&self.literals, false) } else { Ok(()) }
    }
}
