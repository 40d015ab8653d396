//! How a command ends: with a status that scripts rely on, or with a failure to explain.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use gimlet_kernel::{CompileError, Diagnostic, Severity};

/// The exit statuses. Their numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    Violated = 1,
    Failed = 2,
    Inconclusive = 3,
}

impl Status {
    pub fn of<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        if diagnostics.into_iter().any(|it| it.severity == Severity::Error) { Self::Failed } else { Self::Success }
    }

    /// An error outranks a violation, and that outranks doubt.
    pub fn worst(statuses: impl Iterator<Item = Self>) -> Self {
        let order = [Self::Success, Self::Inconclusive, Self::Violated, Self::Failed];
        statuses.max_by_key(|status| order.iter().position(|it| it == status)).unwrap_or(Self::Success)
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Why a command could not do its job.
#[derive(Debug)]
pub enum Failure {
    /// The arguments, a file or the machine will not do. There is at least one error.
    Refused(Vec<Diagnostic>),
    /// Standard output cannot be written.
    Output(io::Error),
}

impl Failure {
    /// A failure that concerns no file.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::error("", message).with_help(help).into()
    }

    /// A failure that concerns a whole file.
    pub fn about(path: &Path, message: impl Into<String>) -> Self {
        Diagnostic::error(path.to_string_lossy(), message).into()
    }

    /// The first paragraph of clap's message, on one line.
    pub fn usage(error: &clap::Error) -> Self {
        let text = error.render().to_string();
        let lines: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        Self::new(lines.join(" ").trim_start_matches("error: "), "`gimlet check --help` lists the options")
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        match self {
            Self::Refused(diagnostics) => diagnostics,
            Self::Output(error) => vec![Diagnostic::error("", format!("cannot write the output: {}", cause(&error)))],
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Refused(vec![diagnostic])
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Self::Refused(error.diagnostics)
    }
}

/// The system's words for an error, fit to end a sentence: no capital and no error number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    let mut words = text.split_once(" (os error").map_or(&*text, |(words, _)| words).to_owned();
    if let Some(initial) = words.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    words
}
