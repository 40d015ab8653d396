//! The expression of an `#if`, in signed 64-bit arithmetic.

use alloc::format;

use super::Preprocessor;
use crate::lang::promela::lexer::character_value;
use crate::lang::promela::limits::NESTING;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Kind, Token};

/// The binary operators, loosest first.
const LEVELS: [&[&str]; 11] = [
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` after a division by zero, which is an error only if the result depends on it.
type Value = Option<i64>;

struct Evaluator<'a, 'b> {
    preprocessor: &'a Preprocessor<'b>,
    directive: Token,
    rest: &'a [Token],
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, directive: Token, operands: &[Token]) -> Fallible<bool> {
        let tokens = self.expand_all(operands)?;
        let mut evaluator = Evaluator { preprocessor: self, directive, rest: &tokens };
        let value = evaluator.expression(0, 0)?;
        evaluator.expect("")?;
        Ok(value.ok_or_else(|| Problem::new(directive, "this condition divides by zero"))? != 0)
    }
}

impl<'a> Evaluator<'a, '_> {
    fn peek(&self) -> &'a str {
        self.rest.first().map_or("", |&token| self.preprocessor.text(token))
    }

    fn take(&mut self) -> Token {
        *self.rest.split_off_first().unwrap_or(&Token { kind: Kind::End, ..self.directive })
    }

    fn unexpected<T>(&self, token: Token) -> Fallible<T> {
        Err(match token.kind {
            Kind::End => Problem::new(token, "this condition is incomplete"),
            _ => Problem::new(token, format!("unexpected `{}` in a condition", self.preprocessor.text(token))),
        })
    }

    fn expect(&mut self, wanted: &str) -> Fallible<()> {
        let (text, token) = (self.peek(), self.take());
        if text == wanted { Ok(()) } else { self.unexpected(token) }
    }

    fn expression(&mut self, loosest: usize, depth: usize) -> Fallible<Value> {
        NESTING.check(depth, self.directive)?;
        let mut left = self.operand(depth)?;
        loop {
            let operator = self.peek();
            let level = LEVELS.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= loosest) else { return Ok(left) };
            self.take();
            left = if operator == "?" {
                let then = self.expression(0, depth + 1)?;
                self.expect(":")?;
                let otherwise = self.expression(0, depth + 1)?;
                left.and_then(|condition| if condition != 0 { then } else { otherwise })
            } else {
                apply(operator, left, self.expression(level + 1, depth + 1)?)
            };
        }
    }

    fn operand(&mut self, depth: usize) -> Fallible<Value> {
        let (text, token) = (self.peek(), self.take());
        let mut prefix = |operator: fn(i64) -> i64| Ok(self.expression(LEVELS.len(), depth + 1)?.map(operator));
        match (text, token.kind) {
            ("!", _) => prefix(|value| (value == 0).into()),
            ("!!", _) => prefix(|value| (value != 0).into()),
            ("-", _) => prefix(i64::wrapping_neg),
            ("+", _) => prefix(|value| value),
            ("~", _) => prefix(|value| !value),
            ("(", _) => {
                let value = self.expression(0, depth + 1)?;
                self.expect(")").map(|()| value)
            }
            ("defined", _) => self.defined(),
            (_, Kind::Word) => Ok(Some(self.preprocessor.platform.get(&token.symbol).copied().unwrap_or(0))),
            (_, Kind::Character) => Ok(Some(character_value(token, text)?.into())),
            (_, Kind::Number) => number(text).map_or_else(|| self.unexpected(token), |value| Ok(Some(value))),
            _ => self.unexpected(token),
        }
    }

    fn defined(&mut self) -> Fallible<Value> {
        let parenthesised = self.peek() == "(";
        if parenthesised {
            self.take();
        }
        let name = self.take();
        if name.kind != Kind::Word {
            return self.unexpected(name);
        }
        if parenthesised {
            self.expect(")")?;
        }
        Ok(Some(self.preprocessor.is_defined(name).into()))
    }
}

fn number(text: &str) -> Option<i64> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let left = left?;
    Some(match operator {
        "||" => (left != 0 || right? != 0).into(),
        "&&" => (left != 0 && right? != 0).into(),
        "|" => left | right?,
        "^" => left ^ right?,
        "&" => left & right?,
        "==" => (left == right?).into(),
        "!=" => (left != right?).into(),
        "<" => (left < right?).into(),
        "<=" => (left <= right?).into(),
        ">" => (left > right?).into(),
        ">=" => (left >= right?).into(),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}
