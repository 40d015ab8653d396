//! What is demanded of errors and warnings: words, and a place that exists.

use gimlet_kernel::{Diagnostic, Position, Severity};

/// The names and texts of the files that a reader was given.
pub type Files<'a> = [(&'a str, &'a str)];

pub fn demand_refusal(diagnostics: &[Diagnostic], files: &Files) {
    assert!(diagnostics.iter().any(|it| it.severity == Severity::Error), "a refusal has no error: {diagnostics:?}");
    diagnostics.iter().for_each(|diagnostic| demand_sense(diagnostic, files));
}

pub fn demand_warnings(diagnostics: &[Diagnostic], files: &Files) {
    assert!(diagnostics.iter().all(|it| it.severity == Severity::Warning), "an error is let pass: {diagnostics:?}");
    diagnostics.iter().for_each(|diagnostic| demand_sense(diagnostic, files));
}

fn demand_sense(diagnostic: &Diagnostic, files: &Files) {
    assert!(!diagnostic.message.is_empty(), "{diagnostic:?}");
    for position in diagnostic.notes.iter().map(|note| &note.position).chain([&diagnostic.position]) {
        assert!(exists(position, files), "there is no such place as {position:?}, in {diagnostic:?}");
    }
}

fn exists(position: &Position, files: &Files) -> bool {
    let Position { file, line, column, excerpt, highlight, .. } = position;
    if excerpt.get(highlight.clone()).is_none() || (*line == 0) != (*column == 0) {
        return false;
    }
    let Some((_, text)) = files.iter().find(|(name, _)| name == file) else {
        // A define or a formula, which the kernel names.
        return file.starts_with('<');
    };
    let text = text.replace("\r\n", "\n");
    let fits = |text: &str| text.contains(excerpt.as_str()) && *column as usize <= text.chars().count() + 1;
    *line == 0 || text.split(['\n', '\r']).nth(*line as usize - 1).is_some_and(fits)
}
