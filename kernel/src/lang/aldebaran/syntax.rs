//! The lines of an Aldebaran file: `des (initial, transitions, states)`, and then `(from, label, to)`.
//!
//! A label is all that lies between the first comma of its line and the last, so it needs no escapes.

use alloc::{format, string::String};

/// A line that is not blank.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    /// From 1.
    pub number: u32,
    pub text: &'a str,
}

/// A byte of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place<'a> {
    pub line: Line<'a>,
    pub at: usize,
}

pub(super) struct Problem<'a> {
    pub place: Place<'a>,
    pub message: String,
    pub help: Option<&'static str>,
}

impl<'a> Place<'a> {
    /// From 1, in characters.
    pub fn column(self) -> u32 {
        self.line.text[..self.at].chars().count() as u32 + 1
    }

    pub fn problem(self, message: impl Into<String>) -> Problem<'a> {
        Problem { place: self, message: message.into(), help: None }
    }
}

impl Problem<'_> {
    pub fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    pub value: u32,
    pub place: Place<'a>,
}

pub(super) struct Header<'a> {
    pub initial: Number<'a>,
    pub transitions: Number<'a>,
    pub states: Number<'a>,
}

pub(super) struct Arrow<'a> {
    pub from: Number<'a>,
    /// Without its quotes.
    pub label: &'a str,
    pub label_place: Place<'a>,
    pub to: Number<'a>,
}

pub(super) const HEADER_FORM: &str = "an Aldebaran file starts with `des (INITIAL STATE, TRANSITIONS, STATES)`";
const ARROW_FORM: &str = "each line after the header is one transition: `(FROM, \"LABEL\", TO)`";

/// Lines end with LF, CRLF or CR. A byte-order mark and a final Ctrl-Z are no part of them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let text = text.trim_start_matches('\u{feff}').trim_end().trim_end_matches('\u{1a}');
    let texts = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(texts).map(|(number, text)| Line { number, text: text.trim_end() }).filter(|line| !line.text.is_empty())
}

/// What is left of a line. It never starts with a space.
struct Scanner<'a>(Place<'a>);

impl<'a> Scanner<'a> {
    fn new(line: Line<'a>) -> Self {
        let mut scanner = Self(Place { line, at: 0 });
        scanner.skip(0);
        scanner
    }

    fn rest(&self) -> &'a str {
        &self.0.line.text[self.0.at..]
    }

    fn skip(&mut self, bytes: usize) {
        self.0.at = self.0.line.text.len() - self.rest()[bytes..].trim_start().len();
    }

    fn expect(&mut self, word: &str) -> Result<(), Problem<'a>> {
        if !self.rest().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)) {
            return Err(self.0.problem(format!("expected `{word}`")));
        }
        self.skip(word.len());
        Ok(())
    }

    fn number(&mut self, what: &str) -> Result<Number<'a>, Problem<'a>> {
        let (place, digits) = (self.0, self.rest().bytes().take_while(u8::is_ascii_digit).count());
        let value = self.rest()[..digits].parse().map_err(|_| match digits {
            0 => place.problem(format!("expected {what}")),
            _ => place.problem(format!("{what} is too large: the limit is {}", u32::MAX)),
        })?;
        self.skip(digits);
        Ok(Number { value, place })
    }

    fn label(&mut self) -> Result<&'a str, Problem<'a>> {
        let rest = self.rest();
        let end = rest.rfind(',').ok_or_else(|| self.0.problem("expected a label, a comma and the target state"))?;
        let label = match rest[..end].trim_end() {
            "" => return Err(self.0.problem("expected a label")),
            written => match written.strip_prefix('"') {
                Some(open) => open.strip_suffix('"').ok_or_else(|| {
                    self.0.problem("this label does not end with a quote before the last comma of its line")
                })?,
                None => written,
            },
        };
        self.skip(end + 1);
        Ok(label)
    }

    fn close(mut self) -> Result<(), Problem<'a>> {
        self.expect(")")?;
        if self.rest().is_empty() { Ok(()) } else { Err(self.0.problem("expected the end of the line")) }
    }

    fn header(mut self) -> Result<Header<'a>, Problem<'a>> {
        self.expect("des")?;
        self.expect("(")?;
        let initial = self.number("the initial state")?;
        self.expect(",")?;
        let transitions = self.number("the number of transitions")?;
        self.expect(",")?;
        let states = self.number("the number of states")?;
        self.close().map(|()| Header { initial, transitions, states })
    }

    fn arrow(mut self) -> Result<Arrow<'a>, Problem<'a>> {
        self.expect("(")?;
        let from = self.number("the source state")?;
        self.expect(",")?;
        let (label_place, label) = (self.0, self.label()?);
        let to = self.number("the target state")?;
        self.close().map(|()| Arrow { from, label, label_place, to })
    }
}

pub(super) fn header(line: Line<'_>) -> Result<Header<'_>, Problem<'_>> {
    Scanner::new(line).header().map_err(|problem| problem.with_help(HEADER_FORM))
}

pub(super) fn arrow(line: Line<'_>) -> Result<Arrow<'_>, Problem<'_>> {
    Scanner::new(line).arrow().map_err(|problem| problem.with_help(ARROW_FORM))
}
