//! Errors and warnings about a model, with all that a host needs to show them.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::Serialize;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the check.
    pub severity: Severity,
    /// Where it is.
    #[serde(flatten)]
    pub position: Position,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Related places: the macros, inlines and includes that lead here, innermost first, or an earlier definition.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input may not mean what its author thinks.
    Warning,
}

/// A second place that explains a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// Where it is.
    #[serde(flatten)]
    pub position: Position,
    /// How it is related.
    pub message: String,
}

/// A stretch of one source line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The file's name, as the host gave it.
    pub file: String,
    /// From 1; 0 when the whole file is meant.
    pub line: u32,
    /// From 1, in characters; 0 when the whole file is meant.
    pub column: u32,
    /// The source line, cut to the part around the column when it is very long.
    #[serde(skip)]
    pub excerpt: String,
    /// The bytes of `excerpt` to underline.
    #[serde(skip)]
    pub highlight: core::ops::Range<usize>,
}

impl Diagnostic {
    /// An error about a whole file, such as one that the host cannot read.
    pub fn error(file: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, Position { file: file.into(), ..Position::default() }, message.into())
    }

    /// A warning about a whole file.
    pub fn warning(file: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, message) }
    }

    pub(crate) fn new(severity: Severity, position: Position, message: String) -> Self {
        Self { severity, position, message, help: None, notes: Vec::new() }
    }

    /// Adds advice.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { file, line, column, .. } = &self.position;
        match line {
            0 => write!(f, "{file}: {}", self.message),
            _ => write!(f, "{file}:{line}:{column}: {}", self.message),
        }
    }
}

impl core::error::Error for Diagnostic {}
