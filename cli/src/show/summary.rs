//! What frames the results of several models: a heading for each, and a line for each at the end.

use std::io::{self, Write};

use gimlet_kernel::{Outcome, Severity, Verdict};

use super::screen::{BAD, GOOD, STRONG, Screen, UNSURE};
use super::text::{printable, spaces, wrapped};
use super::units::{Count, Counted};
use crate::commands::check::{Findings, ModelFindings};
use crate::exit::Status;
use crate::expect::Expected;

const MARGIN: usize = "  inconclusive  ".len();

impl Screen {
    pub fn model_heading(&mut self, is_first: bool) -> io::Result<()> {
        writeln!(self.out, "{}{STRONG}==> {}{STRONG:#}", if is_first { "" } else { "\n" }, printable(&self.model))?;
        self.out.flush()
    }

    pub fn summary(&mut self, findings: &Findings) -> io::Result<()> {
        writeln!(self.out, "\n{STRONG}Summary:{STRONG:#}")?;
        for model in &findings.models {
            let (style, word) = match model.status() {
                Status::Success => (GOOD, "passed"),
                Status::Violated => (BAD, "failed"),
                Status::Failed => (BAD, "error"),
                Status::Inconclusive => (UNSURE, "inconclusive"),
            };
            let text =
                wrapped(&printable(&remarks(model)), self.width - MARGIN, "").join(&format!("\n{}", spaces(MARGIN)));
            writeln!(self.out, "  {style}{word}{style:#}{}{text}", spaces(MARGIN - 2 - word.len()))?;
        }
        let passed = findings.models.iter().filter(|model| model.status() == Status::Success).count();
        let style = if findings.status() == Status::Success { GOOD } else { BAD };
        let total = Counted(findings.models.len() as u64, "model");
        writeln!(self.out, "{style}{} of {total} passed.{style:#}", Count(passed as u64))?;
        self.out.flush()
    }
}

/// The model's name, and all about it that is not a property that holds as it should.
fn remarks(model: &ModelFindings) -> String {
    let errors = model.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let results = model.results().filter_map(|(outcome, expected)| remark(outcome, expected));
    let remarks = Vec::from_iter(errors.take(1).map(|error| error.message.clone()).chain(results));
    if remarks.is_empty() { model.name.clone() } else { format!("{}: {}", model.name, remarks.join("; ")) }
}

fn remark(outcome: &Outcome, expected: Option<Expected>) -> Option<String> {
    let words = match outcome.verdict {
        Verdict::Holds if expected != Some(Expected::Violated) => return None,
        Verdict::Holds => "holds",
        Verdict::Violated(_) => "is violated",
        Verdict::Inconclusive(_) => "is inconclusive",
    };
    Some(format!("{} {words}{}", outcome.property, against(expected, outcome.verdict)))
}

/// What follows a verdict.
pub(super) fn against(expected: Option<Expected>, verdict: Verdict) -> &'static str {
    match (expected, verdict) {
        (Some(Expected::Violated), Verdict::Violated(_)) => ", as expected",
        (Some(Expected::Violated), _) => ", but a violation was expected",
        _ => "",
    }
}
