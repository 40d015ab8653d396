//! Errors and warnings, each with the source that it is about.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use gimlet_kernel::{Diagnostic, Position, Severity};
use terminal_size::{Width, terminal_size_of};

use super::text::printable;

/// Prints to standard error.
pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        let width = terminal_size_of(io::stderr()).map(|(Width(columns), _)| columns.into());
        // There is nowhere left to report that standard error is closed.
        let _ = writeln!(anstream::stderr(), "{}", rendered(diagnostic, width));
    }
}

/// With colours.
pub(super) fn rendered(diagnostic: &Diagnostic, width: Option<usize>) -> String {
    let rendered = width.into_iter().fold(Renderer::styled(), Renderer::term_width).render(&groups(diagnostic));
    // An excerpt under a place of its own gets a second, empty heading.
    let lines = rendered.lines().filter(|line| strip_str(line).to_string().trim() != ":::");
    Vec::from_iter(lines.chain((diagnostic.position.line > 0).then_some(""))).join("\n")
}

fn groups(diagnostic: &Diagnostic) -> Vec<Group<'_>> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut main = group(level, &diagnostic.message, &diagnostic.position);
    if let Some(help) = &diagnostic.help {
        main = main.element(Level::HELP.message(printable(help)));
    }
    let notes = diagnostic.notes.iter().map(|note| group(Level::NOTE, &note.message, &note.position));
    [main].into_iter().chain(notes).collect()
}

fn group<'a>(level: Level<'a>, message: &'a str, position: &'a Position) -> Group<'a> {
    let Position { file, line, column, excerpt, highlight, .. } = position;
    let (file, message) = (printable(file), printable(message));
    if *line == 0 {
        let title = if file.is_empty() { message } else { format!("{file}: {message}").into() };
        return Group::with_title(level.primary_title(title));
    }
    // An excerpt may be cut or escaped, so the column cannot be left to be counted from it.
    let origin = Origin::path(file).line(*line as usize).char_column(*column as usize);
    let printable_length = |end: usize| printable(&excerpt[..excerpt.floor_char_boundary(end)]).len();
    let underline = AnnotationKind::Primary.span(printable_length(highlight.start)..printable_length(highlight.end));
    let snippet = Snippet::source(printable(excerpt)).line_start(*line as usize).annotation(underline);
    level.primary_title(message).element(origin).element(snippet)
}
