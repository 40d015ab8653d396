//! The names that the source gave to statements and variables.
//!
//! Nothing but text rests on these tables, so they are checked as they are read.

use super::Image;
use super::format::{Sections, StatementRow, Tag, VariableRow};
use crate::model::program::Span;

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    text: &'a str,
    statements: &'a [StatementRow],
    variables: &'a [VariableRow],
    dimensions: &'a [u32],
}

/// A statement of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement<'a> {
    /// The name of the process type that contains it, or of a transition with its arguments.
    pub process: &'a str,
    /// The file's name.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// As the author wrote it, on one line.
    pub text: &'a str,
}

impl<'a> Image<'a> {
    /// The statement with the number that a [`Move`](super::Move) gives. `None` if the image keeps no names.
    pub fn statement(&self, number: u32) -> Option<Statement<'a>> {
        let &StatementRow { process, file, text, line, column } = self.names.statements.get(number as usize)?;
        let [process, file, text] = [process, file, text].map(|span| self.names.text(span));
        Some(Statement { process, file, line, column, text })
    }
}

impl<'a> Names<'a> {
    pub fn read(sections: &Sections<'a>) -> Option<Self> {
        Some(Self {
            text: crate::memory::bytes::text(sections.bytes(Tag::Text))?,
            statements: sections.rows(Tag::Statements)?,
            variables: sections.rows(Tag::Variables)?,
            dimensions: sections.rows(Tag::Dimensions)?,
        })
    }

    #[inline(never)]
    pub fn text(&self, span: Span) -> &'a str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The number of the variable with just this name.
    pub fn position(&self, name: &str) -> Option<u32> {
        self.variables.iter().position(|variable| self.text(variable.name) == name).map(|position| position as u32)
    }

    /// The value of a cell, such as `flash[1].word[0]`, among the bytes of its owner.
    pub fn read_cell(&self, owner: u32, name: &str, bytes: &[u8]) -> Option<i64> {
        let mut variables = self.variables.iter().filter(|variable| variable.owner == owner);
        let (variable, element) = variables.find_map(|variable| Some((variable, self.element(variable, name)?)))?;
        if !variable.is_stored {
            return Some(i64::from(variable.offset) + i64::from(element));
        }
        let start = element.checked_mul(variable.width.len() as u32)?.checked_add(variable.offset)?;
        let value = variable.width.read(bytes.get(start as usize..)?.get(..variable.width.len())?, 0);
        Some(if variable.is_unsigned { (value as u32).into() } else { value.into() })
    }

    /// The place of the named cell in row-major order, if it is one of this variable's.
    fn element(&self, variable: &VariableRow, name: &str) -> Option<u32> {
        let mut dimensions = self.dimensions.get(variable.dimensions.range())?.iter();
        let (mut rest, mut element) = (name.as_bytes(), 0u32);
        for letter in self.text(variable.name).bytes() {
            rest = rest.strip_prefix(&[letter])?;
            if letter == b'[' {
                let mut index = None;
                while let [digit @ b'0'..=b'9', more @ ..] = rest {
                    index = Some(index.unwrap_or(0u32).checked_mul(10)?.checked_add((digit - b'0').into())?);
                    rest = more;
                }
                let len = *dimensions.next()?;
                element = element.checked_mul(len)?.checked_add(index.filter(|&index| index < len)?)?;
            }
        }
        rest.is_empty().then_some(element)
    }
}
