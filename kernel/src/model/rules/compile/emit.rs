//! Turns terms into code. Within one block of code, each term is computed once.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::MAX_INSTRUCTIONS;
use super::layout::{Field, Slot, machine_number, words_of};
use crate::logic::{Number, Op, Sort, Term, Terms};
use crate::memory::{Fallible, GiveUp};
use crate::model::program::Span;
use crate::model::rules::tables::{Instruction, op};

#[derive(Default)]
pub(super) struct Emitter {
    pub code: Vec<Instruction>,
    /// Where each symbol's value is.
    pub slots: HashMap<Term, Slot>,
    /// The first register that code may compute in, and one more than the last that any has used.
    pub temporaries: u32,
    pub registers: u32,
    next: u32,
    block_start: u32,
    /// By the term without its negation.
    known: HashMap<Term, u32>,
}

fn small(number: &Number) -> Option<i32> {
    number.to_i64().and_then(|value| i32::try_from(value).ok())
}

fn is_beyond_registers(integer: &Number, terms: &Terms) -> bool {
    // The lowest that a register holds is one below the lowest that `to_i64` gives.
    integer.to_i64().is_none() && integer.plus(&Number::ONE, terms.budget()).is_ok_and(|next| next.to_i64().is_none())
}

impl Emitter {
    /// Ends the code since the last block.
    pub fn block(&mut self) -> Fallible<Span> {
        self.known = HashMap::new();
        (self.registers, self.next) = (self.registers.max(self.temporaries + self.next), 0);
        let end = self.code.len() as u32;
        let span = Span { start: core::mem::replace(&mut self.block_start, end), end };
        if end as usize > MAX_INSTRUCTIONS { Err(GiveUp::Memory) } else { Ok(span) }
    }

    fn fresh(&mut self, words: usize) -> u32 {
        self.next = self.next.saturating_add(words as u32).min(1 << 30);
        self.temporaries + self.next - words as u32
    }

    fn write(&mut self, op: u8, to: u32, a: u32, b: u32, [shift, size]: [u8; 2]) -> u32 {
        self.code.push(Instruction { op, shift, size, fails_on: 0, to, a, b });
        to
    }

    fn compute(&mut self, op: u8, a: u32, b: u32) -> u32 {
        let to = self.fresh(1);
        self.write(op, to, a, b, [0, 1])
    }

    fn constant(&mut self, value: Option<i64>) -> u32 {
        let bits = value.unwrap_or(0);
        self.compute(if value.is_some() { op::CONSTANT } else { op::OVERFLOW }, (bits >> 32) as u32, bits as u32)
    }

    /// Makes the block fail unless the formula holds.
    pub fn require(&mut self, terms: &Terms, formula: Term) -> Fallible<()> {
        for &conjunct in &terms.conjuncts(formula)? {
            let (before, register) = (self.code.len(), self.prepared(terms, conjunct)?);
            if self.code[before..].last().is_none_or(|last| last.to != register) {
                self.compute(op::COPY, register, 0);
            }
            let last = self.code.len() - 1;
            self.code[last].fails_on = 1 + u8::from(conjunct.is_negated());
        }
        Ok(())
    }

    /// Stores the term's value. A real in the slot of an integer is rounded down.
    pub fn assign(&mut self, terms: &Terms, slot: Slot, term: Term) -> Fallible<()> {
        let mut value = self.value(terms, term, slot.sort)?;
        if (terms.sort(term), slot.sort) == (Sort::Real, Sort::Int) {
            value = self.compute(op::FLOOR, value, 0);
        }
        match slot.field {
            Some(Field { shift, bits, low }) => self.write(op::PUT, slot.word, value, low as u32, [shift, bits]),
            None => self.write(op::COPY, slot.word, value, 0, [0, words_of(slot.sort) as u8]),
        };
        Ok(())
    }

    /// The register of the term's value, as a real if `sort` asks for one.
    pub fn value(&mut self, terms: &Terms, term: Term, sort: Sort) -> Fallible<u32> {
        if terms.number_of(term).is_none() {
            self.prepared(terms, term)?;
        }
        Ok(self.operand(terms, term, sort))
    }

    /// Computes the term without its negation, after all that it is made of but numbers.
    fn prepared(&mut self, terms: &Terms, root: Term) -> Fallible<u32> {
        let mut pending = vec![root.atom()];
        while let Some(&term) = pending.last() {
            let waiting = pending.len();
            if !self.known.contains_key(&term) {
                let operands = terms.operands(term).iter().rev().map(|operand| operand.atom());
                pending.extend(operands.filter(|it| terms.number_of(*it).is_none() && !self.known.contains_key(it)));
                if pending.len() > waiting {
                    continue;
                }
                let register = self.node(terms, term)?;
                self.known.insert(term, register);
            }
            pending.pop();
        }
        Ok(self.known[&root.atom()])
    }

    /// The register of a number, or of a term that is computed already.
    fn operand(&mut self, terms: &Terms, term: Term, sort: Sort) -> u32 {
        match terms.number_of(term) {
            Some(number) => {
                self.constant(machine_number(number, sort == Sort::Real || !number.is_integer(), terms.budget()))
            }
            None if term.is_negated() => self.compute(op::IS, self.known[&term.atom()], 0),
            None if (terms.sort(term), sort) == (Sort::Int, Sort::Real) => {
                self.compute(op::TO_REAL, self.known[&term], 0)
            }
            None => self.known[&term],
        }
    }

    fn binary(&mut self, terms: &Terms, op: u8, [a, b]: [Term; 2], sort: Sort) -> u32 {
        let (a, b) = (self.operand(terms, a, sort), self.operand(terms, b, sort));
        self.compute(op, a, b)
    }

    fn copied(&mut self, terms: &Terms, term: Term, sort: Sort) -> u32 {
        let (from, to) = (self.operand(terms, term, sort), self.fresh(words_of(sort)));
        self.write(op::COPY, to, from, 0, [0, words_of(sort) as u8])
    }

    fn node(&mut self, terms: &Terms, term: Term) -> Fallible<u32> {
        let sort = terms.sort(term);
        let cell = if let Sort::Array(cell) = sort { cell.into() } else { sort };
        Ok(match (terms.op(term), terms.operands(term)) {
            (Op::True, _) => self.constant(Some(1)),
            (Op::Symbol(_), _) => match *self.slots.get(&term).ok_or(GiveUp::Undecided)? {
                Slot { word, field: Some(Field { shift, bits, low }), .. } => {
                    let to = self.fresh(1);
                    self.write(op::LOAD, to, word, low as u32, [shift, bits])
                }
                slot => slot.word,
            },
            (Op::And, [first, rest @ ..]) => {
                let (to, mut from, mut negated) =
                    (self.fresh(1), self.known[&first.atom()], u8::from(first.is_negated()));
                for next in rest {
                    let negations = core::mem::take(&mut negated) | u8::from(next.is_negated()) << 1;
                    from = self.write(op::AND, to, from, self.known[&next.atom()], [negations, 1]);
                }
                to
            }
            (Op::IfThenElse, &[condition, then, otherwise]) => {
                let (then, to) = (self.operand(terms, then, sort), self.copied(terms, otherwise, sort));
                self.write(op::COPY_IF, to, then, self.known[&condition], [0, words_of(sort) as u8])
            }
            (relation @ (Op::Equal | Op::AtMost | Op::Below), &[a, b]) => self.comparison(terms, relation, a, b),
            (Op::Sum, [constant, pairs @ ..]) => self.sum(terms, *constant, pairs, sort),
            (Op::Div, &[a, b]) => self.binary(terms, op::DIVIDE, [a, b], sort),
            (Op::Mod, &[a, b]) => self.binary(terms, op::MODULO, [a, b], sort),
            (Op::Select, &[array, index]) => self.binary(terms, op::SELECT, [array, index], Sort::Int),
            (Op::Store, &[array, index, value]) => {
                let (index, value) = (self.operand(terms, index, Sort::Int), self.operand(terms, value, cell));
                let to = self.copied(terms, array, sort);
                self.write(op::STORE, to, index, value, [0, 1])
            }
            (Op::Filled(_), &[value]) => {
                let (value, to) = (self.operand(terms, value, cell), self.fresh(words_of(sort)));
                self.write(op::FILL, to, value, 0, [0, 1])
            }
            _ => return Err(GiveUp::Undecided),
        })
    }

    fn comparison(&mut self, terms: &Terms, relation: Op, a: Term, b: Term) -> u32 {
        let sort = if terms.sort(b) == Sort::Real { Sort::Real } else { terms.sort(a) };
        let bound = terms.number_of(b).filter(|_| sort == Sort::Int && relation != Op::Below);
        let less = if sort == Sort::Real { op::REAL_LESS } else { op::LESS };
        match (relation, bound.map(|bound| (small(bound), bound))) {
            (Op::Equal, Some((Some(bound), _))) => self.compute(op::IS, self.known[&a], bound as u32),
            (_, Some((Some(bound), _))) => self.compute(op::IS_AT_MOST, self.known[&a], bound as u32),
            // What fits a register is nearer to zero than such a bound.
            (_, Some((_, bound))) if is_beyond_registers(bound, terms) => {
                self.constant(Some((relation == Op::AtMost && bound.sign().is_gt()).into()))
            }
            (Op::Equal, _) => {
                self.binary(terms, if words_of(sort) > 1 { op::SAME_ARRAY } else { op::EQUAL }, [a, b], sort)
            }
            (Op::Below, _) => self.binary(terms, less, [a, b], sort),
            _ => {
                let is_above = self.binary(terms, less, [b, a], sort);
                self.compute(op::IS, is_above, 0)
            }
        }
    }

    fn sum(&mut self, terms: &Terms, constant: Term, pairs: &[Term], sort: Sort) -> u32 {
        let is_real = sort == Sort::Real;
        let (add, multiply) = if is_real { (op::REAL_ADD, op::REAL_MULTIPLY) } else { (op::ADD, op::MULTIPLY) };
        let mut total = None;
        for &[coefficient, summand] in pairs.as_chunks().0 {
            let (op, part) = match terms.number_of(coefficient).and_then(small) {
                Some(1) => (add, self.operand(terms, summand, sort)),
                Some(-1) if total.is_some() && !is_real => (op::SUBTRACT, self.operand(terms, summand, sort)),
                _ => (add, self.binary(terms, multiply, [coefficient, summand], sort)),
            };
            total = Some(total.map_or(part, |total| self.compute(op, total, part)));
        }
        let total = total.unwrap_or(0);
        match terms.number_of(constant).and_then(small) {
            Some(0) => total,
            Some(constant) if !is_real => self.compute(op::PLUS, total, constant as u32),
            _ => {
                let constant = self.operand(terms, constant, sort);
                self.compute(add, total, constant)
            }
        }
    }
}
