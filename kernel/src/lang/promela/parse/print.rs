//! `printf` and `printm`.

use alloc::{string::String, vec, vec::Vec};
use core::{iter::Peekable, str::Chars};

use super::Parser;
use super::expressions::{Form, Term};
use crate::lang::promela::lexer::unescape;
use crate::lang::promela::problem::Fallible;
use crate::lang::promela::token::Kind;
use crate::model::ir::{Effect, Format, Padding, Piece, Style, Type};

impl Parser<'_> {
    /// What stands between the parentheses of `printf`.
    pub(super) fn printf(&mut self) -> Fallible<Vec<Effect>> {
        if self.token().kind != Kind::String {
            return Err(self.expected("a string"));
        }
        let template = self.peek();
        self.take();
        let mut values = if self.eat(",") { self.list(Self::expression)? } else { Vec::new() }.into_iter();
        let mut effects = vec![Effect::Print(pieces(&template[1..template.len() - 1], &mut values))];
        effects.extend(values.map(|unused| Effect::Discard(unused.id)));
        Ok(effects)
    }

    /// What stands between the parentheses of `printm`.
    pub(super) fn printm(&mut self) -> Fallible<Vec<Effect>> {
        Ok(vec![Effect::Print(pieces("%e", &mut core::iter::once(self.expression()?)))])
    }
}

/// A conversion that is unknown, or has no value, is printed as it stands.
fn pieces(template: &str, values: &mut dyn Iterator<Item = Term>) -> Vec<Piece> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    let mut rest = template.chars().peekable();
    while let Some(character) = rest.next() {
        let mut ahead = rest.clone();
        if character == '\\' {
            text.extend(rest.next().map(unescape));
        } else if character != '%' || rest.next_if_eq(&'%').is_some() {
            text.push(character);
        } else if let Some(mut format) = conversion(&mut ahead)
            && let Some(value) = values.next()
        {
            if let (Style::Name(_), Form::Literal(Some(names)) | Form::Variable(Type::Enumeration(names))) =
                (format.style, value.form)
            {
                format.style = Style::Name(names);
            }
            pieces.extend((!text.is_empty()).then(|| Piece::Text(core::mem::take(&mut text))));
            pieces.push(Piece::Value(value.id, format));
            rest = ahead;
        } else {
            text.push('%');
        }
    }
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    pieces
}

/// Reads what follows a `%`.
fn conversion(rest: &mut Peekable<Chars>) -> Option<Format> {
    let padding = match rest.next_if(|&flag| flag == '-' || flag == '0') {
        Some('-') => Padding::SpacesAfter,
        Some(_) => Padding::ZerosBefore,
        None => Padding::SpacesBefore,
    };
    let mut width = 0u8;
    while let Some(digit) = rest.next_if(char::is_ascii_digit) {
        width = width.saturating_mul(10).saturating_add(digit as u8 - b'0');
    }
    rest.next_if_eq(&'l');
    let style = match rest.next()? {
        'd' | 'i' => Style::Decimal,
        'u' => Style::Unsigned,
        'o' => Style::Octal,
        'x' | 'X' => Style::Hexadecimal,
        'c' => Style::Character,
        'e' => Style::Name(0),
        _ => return None,
    };
    Some(Format { style, width, padding })
}
