//! Reports as plain text, for a test's failure or a log.

use core::fmt::{Display, Formatter, Result};

use crate::{Counterexample, Outcome, Report, Severity, Statement, Step, Value};

/// The steps that are shown at each end of a long trace.
const END_STEPS: u64 = 100;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for diagnostic in &self.diagnostics {
            writeln!(f, "{}: {diagnostic}", if diagnostic.severity == Severity::Error { "error" } else { "warning" })?;
        }
        self.results.iter().try_for_each(|outcome| outcome.fmt(f).and_then(|()| f.write_str("\n")))
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}: {}", self.property, self.verdict)?;
        match (&self.counterexample, &self.message) {
            (Some(counterexample), _) => f.write_str(": ").and_then(|()| counterexample.fmt(f))?,
            (None, Some(message)) => write!(f, ": {message}")?,
            (None, None) => {}
        }
        self.others.iter().try_for_each(|other| write!(f, "\nalso: {other}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}

/// The middle of a trace of more than 200 steps is left out, except by `{:#}`.
impl Display for Counterexample {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.message())?;
        if let Some(at) = self.culprit() {
            write!(f, ", at {}:{}:{}", at.file, at.line, at.column)?;
        }
        list(f, "\n      at the start: ", self.initial())?;
        let (mut trace, mut shown) = (self.trace(), 0);
        let left_out = if f.alternate() { 0 } else { self.steps().saturating_sub(2 * END_STEPS) };
        loop {
            let skipped = if shown == END_STEPS { left_out } else { 0 };
            let Some(step) = trace.nth(skipped as usize) else { break };
            if skipped > 0 {
                write!(f, "\n      ({skipped} steps are left out)")?;
            }
            if let Some(start) = self.cycle_start().filter(|start| (shown..=shown + skipped).contains(start)) {
                write!(f, "\n      from step {}, for ever:", start + 1)?;
            }
            shown += skipped + 1;
            write!(f, "\n{shown:4}. {step}")?;
        }
        if self.cycle_start() == Some(self.steps()) {
            f.write_str("\n      the run ends, and so stays in this state")?;
        }
        for process in self.stuck() {
            process.next.iter().try_for_each(|next| write!(f, "\n      process {} waits at {next}", process.pid))?;
        }
        list(f, "\n      at the end: ", self.values())
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}({}) {}", self.statement.process, self.pid, self.statement)?;
        list(f, "  => ", &self.changes)
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}:{} `{}`", self.file, self.line, self.text)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

fn list(f: &mut Formatter<'_>, lead: &str, values: &[Value]) -> Result {
    values
        .iter()
        .enumerate()
        .try_for_each(|(index, value)| write!(f, "{}{value}", if index == 0 { lead } else { ", " }))
}
