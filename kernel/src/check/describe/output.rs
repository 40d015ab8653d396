//! What a print statement prints.

use alloc::{format, string::String};

use super::snapshot::enumerator;
use crate::model::ir::{Format, Model, Padding, Piece, Style};

pub(super) fn print(model: &Model, pieces: &[Piece], values: &[i32], output: &mut String) {
    let mut values = values.iter();
    for piece in pieces {
        match piece {
            Piece::Text(text) => *output += text,
            Piece::Value(_, format) => *output += &number(model, values.next().copied().unwrap_or(0), *format),
        }
    }
}

fn number(model: &Model, value: i32, Format { style, width, padding }: Format) -> String {
    let width = usize::from(width);
    let text = match (style, padding) {
        // The sign goes before the zeros.
        (Style::Decimal, Padding::ZerosBefore) => format!("{value:0width$}"),
        (Style::Decimal, _) => format!("{value}"),
        (Style::Unsigned, _) => format!("{}", value as u32),
        (Style::Octal, _) => format!("{value:o}"),
        (Style::Hexadecimal, _) => format!("{value:x}"),
        (Style::Character, _) => char::from(value as u8).into(),
        (Style::Name(enumeration), _) => enumerator(model, enumeration, value),
    };
    match padding {
        Padding::SpacesBefore => format!("{text:>width$}"),
        Padding::ZerosBefore => format!("{text:0>width$}"),
        Padding::SpacesAfter => format!("{text:<width$}"),
    }
}
