//! Signed 32-bit integers that wrap.

use super::{Domain, Op, Sort, Term, Terms};
use crate::memory::Fallible;

/// How many bits of a word are kept, and how the others are filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Width {
    pub(crate) bits: u8,
    pub(crate) is_signed: bool,
}

impl Width {
    /// A whole word.
    pub const FULL: Self = Self { bits: 32, is_signed: true };

    /// `bits` is brought within 1 to 32.
    pub fn new(bits: u8, is_signed: bool) -> Self {
        Self { bits: bits.clamp(1, 32), is_signed: is_signed || bits >= 32 }
    }

    pub(crate) fn narrow(self, value: i32) -> i32 {
        let spare = 32 - self.bits;
        if self.is_signed { value << spare >> spare } else { ((value as u32) << spare >> spare) as i32 }
    }

    fn is_within(self, other: Self) -> bool {
        if self.is_signed == other.is_signed {
            self.bits <= other.bits
        } else {
            other.is_signed && self.bits < other.bits
        }
    }
}

/// An operation on two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WordOp {
    /// Wrapping addition.
    Add,
    /// Wrapping subtraction.
    Subtract,
    /// Wrapping multiplication.
    Multiply,
    /// Wrapping division toward zero; 0 if the divisor is.
    Divide,
    /// What division leaves, with the sign of the dividend; 0 if the divisor is.
    Remainder,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// A shift by the low five bits of the count.
    ShiftLeft,
    /// A shift by the low five bits of the count, which keeps the sign.
    ShiftRight,
}

impl WordOp {
    fn evaluate(self, a: i32, b: i32) -> i32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => 0,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
        }
    }
}

impl Terms {
    /// A constant word.
    pub fn word(&mut self, value: i32) -> Fallible<Term> {
        self.intern(Op::Word(value), Sort::Word, &[])
    }

    /// An operation on two words.
    pub fn words(&mut self, op: WordOp, a: Term, b: Term) -> Fallible<Term> {
        use WordOp::{Add, And, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
        self.expect(a, Sort::Word).and(self.expect(b, Sort::Word))?;
        let swaps = matches!(op, Add | Multiply | And | Or | Xor) && (self.is_value(a), a) > (self.is_value(b), b);
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        match (op, self.word_of(a), self.word_of(b)) {
            (_, Some(a), Some(b)) => self.word(op.evaluate(a, b)),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _, Some(0)) | (Multiply, _, Some(1)) => Ok(a),
            (Multiply | And, _, Some(0)) => Ok(b),
            (Add | Subtract, _, Some(step)) => {
                let (base, offset) = self.offset(a);
                let offset = self.word(op.evaluate(offset, step))?;
                if self.word_of(offset) == Some(0) {
                    Ok(base)
                } else {
                    self.intern(Op::Words(Add), Sort::Word, &[base, offset])
                }
            }
            _ => self.intern(Op::Words(op), Sort::Word, &[a, b]),
        }
    }

    /// A word as another plus a constant.
    fn offset(&self, word: Term) -> (Term, i32) {
        match (self.op(word), self.operands(word)) {
            (Op::Words(WordOp::Add), &[base, step]) => self.word_of(step).map_or((word, 0), |step| (base, step)),
            _ => (word, 0),
        }
    }

    /// What a variable of the width holds after the word is stored in it.
    pub fn narrow(&mut self, word: Term, width: Width) -> Fallible<Term> {
        self.expect(word, Sort::Word)?;
        let own = match (self.op(word), self.domain(word)) {
            (Op::Word(value), _) => return self.word(width.narrow(value)),
            (Op::Narrow(own), _) | (_, Some(&Domain::Words(own))) => own,
            _ => Width::FULL,
        };
        if own.is_within(width) { Ok(word) } else { self.intern(Op::Narrow(width), Sort::Word, &[word]) }
    }

    /// `relation` is [`Op::Equal`] or [`Op::WordLess`].
    pub(super) fn compare_words(&mut self, relation: Op, mut pair: [Term; 2]) -> Fallible<Term> {
        pair.iter().try_for_each(|&word| self.expect(word, Sort::Word))?;
        let holds = |a: i32, b: i32| Term::from(if relation == Op::Equal { a == b } else { a < b });
        // Each side as a condition and its two constants. Truth values pass through words in this way.
        let cases = pair.map(|word| match (self.op(word), self.operands(word)) {
            (Op::Word(value), _) => Some((Term::TRUE, value, value)),
            (Op::IfThenElse, &[condition, yes, no]) => Some((condition, self.word_of(yes)?, self.word_of(no)?)),
            _ => None,
        });
        if let [Some((first, a, b)), Some((second, c, d))] = cases {
            let then = self.if_then_else(second, holds(a, c), holds(a, d))?;
            let otherwise = self.if_then_else(second, holds(b, c), holds(b, d))?;
            return self.if_then_else(first, then, otherwise);
        }
        if relation == Op::Equal {
            // Adding a constant is one to one, so all of them can move to the right.
            let mut sides = pair.map(|word| self.offset(word));
            sides.sort_unstable_by_key(|side| (self.is_value(side.0), side.0));
            let [(left, left_offset), (right, right_offset)] = sides;
            if left == right {
                return Ok(holds(left_offset, right_offset));
            }
            let offset = self.word(right_offset.wrapping_sub(left_offset))?;
            pair = [left, self.words(WordOp::Add, right, offset)?];
        }
        if pair[0] == pair[1] { Ok(holds(0, 0)) } else { self.intern(relation, Sort::Bool, &pair) }
    }
}
