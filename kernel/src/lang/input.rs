//! What a host hands to a front end.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

/// Text with the name that messages call it by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl SourceFile {
    /// The text may start with a byte-order mark and end its lines with LF, CRLF or CR.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// Trails store these by position: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Language {
    Promela,
    Aldebaran,
    Fts,
}

/// A model's text, and all else that decides what it means.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) language: Language,
    pub(crate) main: SourceFile,
    pub(crate) defines: Vec<String>,
    pub(crate) claims: Vec<SourceFile>,
    pub(crate) formulas: Vec<String>,
    pub(crate) predicates: Vec<String>,
}

impl Source {
    /// A Promela model.
    pub fn promela(main: SourceFile) -> Self {
        let [defines, formulas, predicates] = [const { Vec::new() }; 3];
        Self { language: Language::Promela, main, defines, claims: Vec::new(), formulas, predicates }
    }

    /// A fair transition system (`.fts`). A define replaces the macro of its name, a file of claims holds more
    /// `Invariant` and `Property` items, and formulas are written as in a `Property`.
    pub fn fts(main: SourceFile) -> Self {
        Self { language: Language::Fts, ..Self::promela(main) }
    }

    /// A labelled graph in the Aldebaran format (`.aut`), of about four million transitions at most. A state with
    /// no transition is a deadlock. Defines have no effect on it, and claims and formulas are errors.
    pub fn aldebaran(main: SourceFile) -> Self {
        Self { language: Language::Aldebaran, ..Self::promela(main) }
    }

    /// Defines a macro before the model is read: `NAME`, which stands for 1, or `NAME=VALUE`.
    #[must_use]
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.defines.push(definition.into());
        self
    }

    /// Adds a file of never claims or `ltl` blocks, read after the model and with its macros.
    #[must_use]
    pub fn claims(mut self, file: SourceFile) -> Self {
        self.claims.push(file);
        self
    }

    /// Adds an LTL formula, which may use the model's macros. It is named like an `ltl` block without a name.
    #[must_use]
    pub fn ltl(mut self, formula: impl Into<String>) -> Self {
        self.formulas.push(formula.into());
        self
    }

    /// Offers a formula as a predicate for abstraction, like a `Predicate` item of a fair transition system. It is
    /// only a hint: trails fit the model with or without it, and other languages ignore it.
    #[must_use]
    pub fn predicate(mut self, formula: impl Into<String>) -> Self {
        self.predicates.push(formula.into());
        self
    }
}

/// Finds the files that `#include` names. The kernel never opens one itself.
pub trait Includes {
    /// The file that `path` means when the file named `from` includes it.
    ///
    /// # Errors
    /// Why it cannot be read, in words for the user.
    fn include(&mut self, from: &str, path: &str) -> Result<SourceFile, String>;
}

/// Refuses every `#include`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn include(&mut self, _from: &str, _path: &str) -> Result<SourceFile, String> {
        Err("this program gives models no other files".into())
    }
}
