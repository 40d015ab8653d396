//! Errors and warnings about a token, and their rendering with the macros, inlines and includes that led to it.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use super::limits::WARNINGS;
use super::token::{Token, Transcript};
use crate::lang::{Diagnostic, Note, Severity};
use crate::memory::sort_by_key;

/// The most notes of each kind on one diagnostic.
const NOTES: usize = 8;

pub(super) type Fallible<T> = Result<T, Box<Problem>>;

#[derive(Debug)]
pub(super) struct Problem {
    at: Token,
    message: String,
    help: Option<String>,
    related: Option<(Token, &'static str)>,
}

impl Problem {
    pub fn new(at: Token, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, message: message.into(), help: None, related: None })
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    /// Gives help unless there is some already.
    pub fn suggest(mut self: Box<Self>, help: Option<String>) -> Box<Self> {
        self.help = self.help.or(help);
        self
    }

    pub fn related(mut self: Box<Self>, at: Token, message: &'static str) -> Box<Self> {
        self.related = Some((at, message));
        self
    }
}

/// What outlives a front end that fails.
#[derive(Default)]
pub(super) struct Findings {
    warnings: Vec<Problem>,
    /// The name in each call of an inline.
    pub calls: Vec<Token>,
}

impl Findings {
    /// Keeps one warning for each place, however often its text is expanded.
    #[expect(clippy::boxed_local, reason = "problems are made in boxes, to keep results small")]
    pub fn warn(&mut self, warning: Box<Problem>) {
        if self.warnings.len() < WARNINGS && self.warnings.iter().all(|known| known.at.offset != warning.at.offset) {
            self.warnings.push(*warning);
        }
    }

    /// The warnings in source order.
    pub fn warnings(&mut self, transcript: &Transcript) -> Vec<Diagnostic> {
        sort_by_key(&mut self.warnings, |warning| warning.at.offset);
        self.warnings.iter().map(|warning| self.render(warning, Severity::Warning, transcript)).collect()
    }

    pub fn render(&self, problem: &Problem, severity: Severity, transcript: &Transcript) -> Diagnostic {
        let sources = &transcript.sources;
        let position = |offset| sources.position(sources.origin(offset));
        let mut notes = Vec::new();
        let mut note = |offset, message| notes.push(Note { position: position(offset), message });
        if let Some((at, message)) = problem.related {
            note(at.offset, message.into());
        }
        let expansion = |number: u32| transcript.expansions.get((number as usize).wrapping_sub(1));
        for used in core::iter::successors(expansion(problem.at.expansion), |used| expansion(used.outer)).take(NOTES) {
            note(used.definition, format!("in the macro `{}`, defined here", transcript.spellings.text(used.name)));
        }
        let call = |number: u32| self.calls.get((number as usize).wrapping_sub(1));
        for name in core::iter::successors(call(problem.at.call), |name| call(name.call)).take(NOTES) {
            note(name.offset, format!("in the inline `{}`, called here", transcript.text(*name)));
        }
        let includer = |offset| transcript.included_at[sources.origin(offset).file as usize];
        for offset in core::iter::successors(includer(problem.at.offset), |&offset| includer(offset)).take(NOTES) {
            note(offset, "in the file included here".into());
        }
        let diagnostic = Diagnostic::new(severity, position(problem.at.offset), problem.message.clone());
        Diagnostic { help: problem.help.clone(), notes, ..diagnostic }
    }
}
