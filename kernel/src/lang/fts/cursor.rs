//! Moving over tokens, and saying what is wrong with them.

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::ops::Range;

use super::lexer::{END, KEYWORDS, NAME, NUMBER};
use super::limits::{NESTING, TERM_BYTES};
use super::{At, Fallible, Problem, Reader};
use crate::lang::{Diagnostic, Note, Position, Severity, did_you_mean};
use crate::logic::Number;
use crate::memory::GiveUp;
use crate::model::ir::Origin;

const ORDER: &str = "declarations come first, then one `Initially`, then transitions, then invariants and properties";

impl Problem {
    pub fn help(self, help: impl Into<String>) -> Self {
        self.suggest(Some(help.into()))
    }

    /// Replaces the help, if there is a suggestion.
    pub fn suggest(mut self, help: Option<String>) -> Self {
        if let (Self::Stated(diagnostic), Some(_)) = (&mut self, &help) {
            diagnostic.help = help;
        }
        self
    }
}

impl<'a> Reader<'a> {
    pub(super) fn peek(&self) -> &'static str {
        self.tokens[self.position].kind
    }

    /// The kind of the token after the next.
    pub(super) fn peek_second(&self) -> &'static str {
        if self.peek() == END { END } else { self.tokens[self.position + 1].kind }
    }

    pub(super) fn text(&self, at: At) -> &'a str {
        self.tokens[at].text
    }

    pub(super) fn advance(&mut self) -> At {
        self.position += 1;
        self.position - 1
    }

    pub(super) fn eat(&mut self, kind: &str) -> bool {
        let is_next = self.peek() == kind;
        self.position += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, kind: &str) -> Fallible<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("`{kind}`"))) }
    }

    pub(super) fn name(&mut self) -> Fallible<At> {
        if self.peek() == NAME {
            return Ok(self.advance());
        }
        let text = self.text(self.position);
        let is_keyword = text.starts_with(|first: char| first.is_ascii_alphabetic());
        Err(self.expected("a name").suggest(is_keyword.then(|| format!("`{text}` is a keyword, whatever its case"))))
    }

    /// One or more items, with a separator between them.
    pub(super) fn several<T>(&mut self, separator: &str, item: fn(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Goes a level deeper. The caller comes back up.
    pub(super) fn descend(&mut self) -> Fallible<()> {
        self.depth += 1;
        self.within(NESTING, self.depth, self.position)
    }

    pub(super) fn expect_end(&self) -> Fallible<()> {
        let at = self.position;
        match self.peek() {
            END => Ok(()),
            "type" | "macro" | "in" | "local" | "out" | "value" | "initially" | "transition" => {
                Err(self.error(at, format!("`{}` is out of place here", self.text(at))).help(ORDER))
            }
            _ => Err(self.error(at, format!("unexpected `{}`", self.quote(at..at + 1, 40))).suggest(self.habit())),
        }
    }

    pub(super) fn expected(&self, what: &str) -> Problem {
        let at = self.position;
        let found = if self.peek() == END { "the end".into() } else { format!("`{}`", self.quote(at..at + 1, 40)) };
        self.error(at, format!("expected {what}, found {found}")).suggest(self.habit())
    }

    /// Advice on an unexpected token that other languages have, or that is nearly a keyword.
    fn habit(&self) -> Option<String> {
        let text = self.text(self.position);
        let meant = match text {
            "U" => "Until",
            "W" | "Unless" | "Waitfor" => "Awaits",
            "and" | "AND" => "/\\",
            "or" | "OR" => "\\/",
            "implies" => "-->",
            "var" => "local",
            "const" => "macro",
            _ if self.peek() != NAME || self.names.contains_key(text) => return None,
            _ => return did_you_mean(text, KEYWORDS.split(' ')),
        };
        Some(format!("did you mean `{meant}`?"))
    }

    pub(super) fn origin(&self, at: At) -> Origin {
        self.sources.origin(self.tokens[at].offset)
    }

    fn locate(&self, at: At) -> Position {
        let mut position = self.sources.position(self.origin(at));
        if self.tokens[at].kind != END {
            let end = position.highlight.start + self.text(at).len();
            position.highlight.end = end.min(position.excerpt.len());
        }
        position
    }

    pub(super) fn error(&self, at: At, message: impl Into<String>) -> Problem {
        Problem::Stated(Box::new(Diagnostic::new(Severity::Error, self.locate(at), message.into())))
    }

    /// An error about something that may be there only once.
    pub(super) fn repeated(&self, at: At, message: String, earlier: At) -> Problem {
        let notes = vec![Note { position: self.locate(earlier), message: "the first is here".into() }];
        Problem::Stated(Box::new(Diagnostic { notes, ..Diagnostic::new(Severity::Error, self.locate(at), message) }))
    }

    pub(super) fn warn(&mut self, at: At, message: String, help: Option<String>) {
        self.warnings.push(Diagnostic { help, ..Diagnostic::new(Severity::Warning, self.locate(at), message) });
    }

    pub(super) fn diagnose(&self, problem: Problem) -> Diagnostic {
        let message = match problem {
            Problem::Stated(diagnostic) => return *diagnostic,
            Problem::Refused(GiveUp::Memory) => TERM_BYTES.message(),
            Problem::Refused(GiveUp::Overflow) => {
                format!("too many bits in a number: the limit is {}", Number::MAX_BITS)
            }
            Problem::Refused(why) => format!("{why}"),
        };
        Diagnostic::new(Severity::Error, self.locate(self.working_at), message)
    }

    /// The tokens as written, on one line, and cut after about `most` bytes.
    pub(super) fn quote(&self, tokens: Range<At>, most: usize) -> String {
        let mut text = String::new();
        for token in &self.tokens[tokens] {
            if token.is_spaced && !text.is_empty() {
                text.push(' ');
            }
            if text.len() >= most || (token.kind == NUMBER && token.text.len() > most) {
                return text + "...";
            }
            text.push_str(token.text);
        }
        text
    }
}
