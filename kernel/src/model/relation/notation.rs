//! Terms as the model's author would write them.

use alloc::{format, string::String, vec, vec::Vec};

use super::Relation;
use crate::logic::{Domain, Number, Op, Scalar, Sort, Term, Terms, WordOp};

/// In FTS, what is written can be read again. Promela's is for people only, since locations have no syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Fts,
    Promela,
}

/// How tightly an operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Open,
    Implication,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Primary,
}

enum Piece {
    Text(String),
    /// In parentheses if it binds less tightly than this.
    Term(Term, Level),
}

fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

/// The pieces of one term, and how tightly they hold together.
type Phrase = (Vec<Piece>, Level);

fn infix(operands: &[Term], operator: &str, inner: Level) -> Vec<Piece> {
    operands.iter().flat_map(|&operand| [text(operator), Piece::Term(operand, inner)]).skip(1).collect()
}

impl Notation {
    /// `None` if it would take more than `most` bytes, or has a part that the language cannot say.
    pub fn write(self, relation: &Relation, terms: &Terms, term: Term, most: usize) -> Option<String> {
        self.write_within(relation, terms, Piece::Term(term, Level::Open), most)
    }

    /// Likewise, as one operand of a conjunction.
    pub fn write_conjunct(self, relation: &Relation, terms: &Terms, term: Term, most: usize) -> Option<String> {
        self.write_within(relation, terms, Piece::Term(term, Level::And), most)
    }

    fn write_within(self, relation: &Relation, terms: &Terms, root: Piece, most: usize) -> Option<String> {
        let (writer, mut written, mut pending) =
            (Writer { notation: self, relation, terms }, String::new(), vec![root]);
        while let Some(piece) = pending.pop() {
            match piece {
                _ if written.len() + pending.len() > most => return None,
                Piece::Text(text) => written += &text,
                Piece::Term(term, needed) => {
                    let (pieces, level) = writer.phrase(term)?;
                    pending.extend((level < needed).then(|| text(")")));
                    pending.extend(pieces.into_iter().rev());
                    pending.extend((level < needed).then(|| text("(")));
                }
            }
        }
        Some(written)
    }
}

struct Writer<'a> {
    notation: Notation,
    relation: &'a Relation,
    terms: &'a Terms,
}

impl Writer<'_> {
    fn spell(&self, fts: &'static str, promela: &'static str) -> &'static str {
        if self.notation == Notation::Fts { fts } else { promela }
    }

    /// A variable's name, and the names of its values if it is an enumeration.
    fn variable(&self, symbol: Term) -> Option<(&str, Option<&[String]>)> {
        self.terms.domain(symbol)?;
        let variable = self.relation.variables.iter().find(|variable| variable.symbol == symbol)?;
        Some((&variable.name, variable.enumeration.map(|index| &*self.relation.enumerations[index as usize])))
    }

    fn phrase(&self, term: Term) -> Option<Phrase> {
        use Level::{Comparison, Open, Primary, Product};
        let (terms, negated) = (self.terms, term.is_negated());
        let operands = terms.operands(term);
        let any = |operand| Piece::Term(operand, Open);
        Some(match (terms.op(term), operands) {
            (Op::True, _) => (vec![text(if negated { "false" } else { "true" })], Primary),
            (Op::And, _) if negated => self.clause(operands),
            (Op::And, _) => (infix(operands, self.spell(" /\\ ", " && "), Level::And), Level::And),
            (Op::Equal, &[a, b]) if terms.sort(a) == Sort::Bool => {
                (infix(&[a, b.negated_if(negated)], self.spell(" <--> ", " <-> "), Level::Or), Open)
            }
            (Op::Equal | Op::AtMost | Op::Below, &[form, bound]) if terms.is_numeric(form) => {
                (self.comparison(term, form, terms.number_of(bound)?)?, Comparison)
            }
            (Op::Equal, _) => (infix(operands, self.equals(negated), Level::Sum), Comparison),
            (Op::WordLess, _) => (infix(operands, if negated { " >= " } else { " < " }, Level::Sum), Comparison),
            _ if negated => (vec![text("!"), Piece::Term(!term, Primary)], Comparison),
            (Op::Symbol(_), _) => self.symbol(term)?,
            (Op::Number(_), _) => {
                let number = terms.number_of(term)?;
                (
                    vec![text(format!("{number}"))],
                    if number.is_integer() && number.sign().is_ge() { Primary } else { Product },
                )
            }
            (Op::Word(value), _) => (vec![text(format!("{value}"))], Primary),
            (Op::IfThenElse, &[condition, then, otherwise]) => {
                let words = [self.spell("if ", ""), self.spell(" then ", " -> "), self.spell(" else ", " : ")];
                let parts = words.into_iter().zip([condition, then, otherwise]);
                (parts.flat_map(|(word, part)| [text(word), Piece::Term(part, Level::Or)]).collect(), Open)
            }
            (Op::Sum, [constant, pairs @ ..]) => (self.sum(pairs, None, terms.number_of(*constant)?)?, Level::Sum),
            (Op::Div, _) => (infix(operands, " div ", Primary), Product),
            (Op::Mod, _) => (infix(operands, " mod ", Primary), Product),
            (Op::Apply(function), _) => {
                let (name, _) = self.relation.functions.iter().find(|known| known.1 == function)?;
                let arguments = infix(operands, ", ", Open);
                ([text(format!("{name}("))].into_iter().chain(arguments).chain([text(")")]).collect(), Primary)
            }
            (Op::Select, &[array, index]) => match (terms.op(array), terms.operands(array)) {
                (Op::Store, _) => return None,
                _ => (vec![Piece::Term(array, Primary), text("["), any(index), text("]")], Primary),
            },
            (Op::Filled(cell), &[value]) => {
                // A whole array of integers is not promoted, so its cells must be.
                let promotion = if cell == Scalar::Real { " / 1)" } else { ")" };
                (vec![text("array [int] of ("), Piece::Term(value, Primary), text(promotion)], Product)
            }
            (Op::Words(op), &[left, right]) => self.word_operation(op, left, right),
            (Op::Narrow(width), &[word]) => {
                let kind = if width.is_signed { "signed" } else { "unsigned" };
                (vec![text(format!("{kind}{}(", width.bits)), any(word), text(")")], Primary)
            }
            _ => return None,
        })
    }

    fn equals(&self, negated: bool) -> &'static str {
        if negated { " != " } else { self.spell(" = ", " == ") }
    }

    /// An enumeration is no number in FTS, so where one is needed it is spelled out.
    fn symbol(&self, symbol: Term) -> Option<Phrase> {
        Some(match self.variable(symbol)? {
            (name, Some([first @ .., _])) if self.notation == Notation::Fts => {
                let cases = first
                    .iter()
                    .enumerate()
                    .map(|(index, value)| text(format!("if {name} = {value} then {index} else ")));
                (cases.chain([text(format!("{}", first.len()))]).collect(), Level::Open)
            }
            (name, _) => (vec![text(name)], Level::Primary),
        })
    }

    /// "Not all of these", with the facts about control as premises and the comparisons as conclusions.
    fn clause(&self, denied: &[Term]) -> Phrase {
        let is_premise = |part: &Term| match (self.terms.op(*part), self.terms.operands(*part)) {
            (Op::AtMost | Op::Below | Op::WordLess, _) => false,
            (Op::Equal, &[left, _]) if !matches!(self.terms.domain(left), Some(Domain::Range(..))) => false,
            _ => !part.is_negated(),
        };
        let premises: Vec<Term> = denied.iter().copied().filter(is_premise).collect();
        let conclusions: Vec<Term> = denied.iter().filter(|part| !is_premise(part)).map(|&part| !part).collect();
        let mut pieces = infix(&premises, self.spell(" /\\ ", " && "), Level::And);
        if conclusions.is_empty() {
            pieces.insert(0, text("!("));
            pieces.push(text(")"));
            return (pieces, Level::Comparison);
        }
        pieces.extend((!premises.is_empty()).then(|| text(self.spell(" --> ", " -> "))));
        pieces.extend(infix(&conclusions, self.spell(" \\/ ", " || "), Level::Or));
        (pieces, if premises.is_empty() { Level::Or } else { Level::Implication })
    }

    /// With what is subtracted moved to the right, and the constant as near zero as integers allow.
    fn comparison(&self, literal: Term, form: Term, bound: &Number) -> Option<Vec<Piece>> {
        let (terms, negated, relation) = (self.terms, literal.is_negated(), self.terms.op(literal));
        if let (Op::Equal, Some((name, Some(values)))) = (relation, self.variable(form))
            && let Some(value) = bound.to_i64().and_then(|index| values.get(usize::try_from(index).ok()?))
        {
            return Some(vec![text(format!("{name}{}{value}", self.equals(negated)))]);
        }
        let is_tighter_strict = relation == Op::AtMost && terms.sort(form) == Sort::Int && bound.sign().is_lt();
        let bound = if is_tighter_strict { bound.plus(&Number::ONE, terms.budget()).ok()? } else { bound.clone() };
        let operator = match (relation == Op::Below || is_tighter_strict, negated) {
            _ if relation == Op::Equal => self.equals(negated),
            (true, false) => " < ",
            (true, true) => " >= ",
            (false, false) => " <= ",
            (false, true) => " > ",
        };
        let pairs = if terms.op(form) == Op::Sum { &terms.operands(form)[1..] } else { &[] };
        let mut pieces = if pairs.is_empty() {
            vec![Piece::Term(form, Level::Sum)]
        } else {
            self.sum(pairs, Some(false), &Number::ZERO)?
        };
        pieces.push(text(operator));
        pieces.extend(self.sum(pairs, Some(true), &bound)?);
        Some(pieces)
    }

    /// With `side`, only the summands whose coefficients are negative, or only the others, and without their signs.
    fn sum(&self, pairs: &[Term], side: Option<bool>, constant: &Number) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut add = |number: &Number, is_negative: bool, summand: Option<Term>| {
            let size = number.abs(self.terms.budget()).ok()?;
            pieces.push(text([["", "-"], [" + ", " - "]][usize::from(!pieces.is_empty())][usize::from(is_negative)]));
            match summand {
                None => pieces.push(text(format!("{size}"))),
                Some(summand) if size == Number::ONE && !is_negative => {
                    pieces.push(Piece::Term(summand, Level::Product))
                }
                Some(summand) if size == Number::ONE => pieces.push(Piece::Term(summand, Level::Primary)),
                Some(summand) => pieces.extend([text(format!("{size} * ")), Piece::Term(summand, Level::Primary)]),
            }
            Some(())
        };
        let mut is_empty = true;
        for pair in pairs.chunks(2) {
            let coefficient = self.terms.number_of(pair[0])?;
            if side.is_none_or(|side| side == coefficient.sign().is_lt()) {
                add(coefficient, side.is_none() && coefficient.sign().is_lt(), Some(pair[1]))?;
                is_empty = false;
            }
        }
        if is_empty || !constant.is_zero() {
            add(constant, constant.sign().is_lt(), None)?;
        }
        Some(pieces)
    }

    fn word_operation(&self, op: WordOp, left: Term, right: Term) -> Phrase {
        let (operator, level) = match (op, self.terms.word_of(right)) {
            (WordOp::Add, Some(step @ -0x7FFF_FFFF..0)) => {
                return (vec![Piece::Term(left, Level::Sum), text(format!(" - {}", -step))], Level::Sum);
            }
            (WordOp::Add, _) => (" + ", Level::Sum),
            (WordOp::Subtract, _) => (" - ", Level::Sum),
            (WordOp::Multiply, _) => (" * ", Level::Product),
            (WordOp::Divide, _) => (" / ", Level::Product),
            (WordOp::Remainder, _) => (" % ", Level::Product),
            (WordOp::And, _) => (" & ", Level::Open),
            (WordOp::Or, _) => (" | ", Level::Open),
            (WordOp::Xor, _) => (" ^ ", Level::Open),
            (WordOp::ShiftLeft, _) => (" << ", Level::Open),
            (WordOp::ShiftRight, _) => (" >> ", Level::Open),
        };
        let inner = if level == Level::Sum { [Level::Sum, Level::Product] } else { [Level::Primary; 2] };
        (vec![Piece::Term(left, inner[0]), text(operator), Piece::Term(right, inner[1])], level)
    }
}
