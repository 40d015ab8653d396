//! The front end for labelled graphs in the Aldebaran format. It reads a file in one pass, and keeps none of its text
//! but the labels.

mod builder;
mod syntax;

use alloc::{format, vec, vec::Vec};

use self::builder::Builder;
use self::syntax::{HEADER_FORM, Header, Line, Number, Place, Problem};
use super::Compiled;
use super::{Diagnostic, Position, Severity, Source, SourceFile, SourceMap};
use crate::model::ir::Origin;
use crate::model::machine::Move;

/// As many as a choice can number.
const MAX_TRANSITIONS: u32 = (1 << Move::TRANSITION_BITS) - 1;
const MAX_BYTES: usize = 512 << 20;

/// Stops at the first error.
pub(crate) fn compile(source: &Source) -> Result<Compiled, Vec<Diagnostic>> {
    let SourceFile { name, text } = &source.main;
    if !(source.claims.is_empty() && source.formulas.is_empty()) {
        let error = Diagnostic::error(name, "a labelled graph has no variables for a formula or a claim to be about");
        return Err(vec![error.with_help("it can be checked for deadlocks only")]);
    }
    if text.len() > MAX_BYTES {
        return Err(vec![Diagnostic::error(name, format!("the graph is larger than {} MiB", MAX_BYTES >> 20))]);
    }
    let (builder, warning) = read(text).map_err(|problem| vec![render(name, Severity::Error, problem)])?;
    Ok(Compiled {
        fingerprint: builder.fingerprint,
        model: builder.finish(name),
        warnings: warning.map(|problem| render(name, Severity::Warning, problem)).into_iter().collect(),
        sources: SourceMap::default(),
    })
}

/// The graph, and perhaps a warning.
fn read(text: &str) -> Result<(Builder<'_>, Option<Problem<'_>>), Problem<'_>> {
    let mut lines = syntax::lines(text);
    let start = Place { line: Line { number: 1, text: "" }, at: 0 };
    let first = lines.next().ok_or_else(|| start.problem("the file is empty").with_help(HEADER_FORM))?;
    let Header { initial, transitions, states } = syntax::header(first)?;
    if transitions.value > MAX_TRANSITIONS {
        return Err(transitions.place.problem(format!("too many transitions: the limit is {MAX_TRANSITIONS}")));
    }
    require_state(initial, states)?;

    let mut builder = Builder::new(initial.value);
    for line in lines {
        let arrow = syntax::arrow(line)?;
        if builder.transitions() == transitions.value {
            let message = format!("this transition is one more than the {} of the header", transitions.value);
            return Err(Place { line, at: line.text.len() - line.text.trim_start().len() }.problem(message));
        }
        require_state(arrow.from, states)?;
        require_state(arrow.to, states)?;
        builder.add(&arrow)?;
    }
    if builder.transitions() < transitions.value {
        let (promised, found) = (transitions.value, builder.transitions());
        let message = format!("the header counts {promised} transitions, but the file has {found}");
        return Err(transitions.place.problem(message).with_help("the file may have been cut short"));
    }
    let warning = (builder.states() < states.value).then(|| {
        let message = format!("the header counts {} states, but the file mentions {}", states.value, builder.states());
        states.place.problem(message).with_help("no run reaches the others")
    });
    Ok((builder, warning))
}

fn require_state<'a>(state: Number<'a>, states: Number) -> Result<(), Problem<'a>> {
    if state.value < states.value {
        return Ok(());
    }
    let message = format!("state {} is out of range: the header counts {} states", state.value, states.value);
    Err(state.place.problem(message).with_help("states are numbered from 0"))
}

fn render(file: &str, severity: Severity, Problem { place, message, help }: Problem) -> Diagnostic {
    let mut excerpt = SourceMap::default();
    excerpt.add(file, place.line.text);
    let position = excerpt.position(Origin { file: 0, line: 1, column: place.column() });
    let diagnostic = Diagnostic::new(severity, Position { line: place.line.number, ..position }, message);
    Diagnostic { help: help.map(Into::into), ..diagnostic }
}
