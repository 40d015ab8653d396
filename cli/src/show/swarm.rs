//! The merged result of a swarm.

use std::io::{self, Write};
use std::path::Path;

use gimlet_kernel::Verdict;

use super::screen::{PLAIN, Screen};
use super::text::printable;
use super::units::Counted;
use crate::swarm::{Finding, Merged};

impl Screen {
    pub fn swarm(&mut self, merged: &Merged, trail: Option<&Path>, full: bool) -> io::Result<()> {
        for finding in &merged.results {
            self.verdict(&finding.property, finding.verdict(), &source(finding))?;
            match (&finding.counterexample, &finding.message) {
                (Some(counterexample), _) => self.counterexample(counterexample, full)?,
                (None, Some(message)) => self.paragraph(PLAIN, message)?,
                (None, None) => {}
            }
            writeln!(self.out)?;
        }
        writeln!(self.out, "{} of {} finished.", merged.jobs.finished, Counted(merged.jobs.planned as u64, "job"))?;
        if let Some(path) = trail {
            writeln!(self.out, "Saved {}, for `gimlet replay`.", printable(&path.to_string_lossy()))?;
        }
        self.out.flush()
    }
}

fn source(finding: &Finding) -> String {
    let Some(job) = finding.job else { return "no job has finished".into() };
    let job =
        finding.engine.as_ref().map_or(format!("job {job}"), |engine| format!("job {job}, {}", printable(engine)));
    match finding.verdict() {
        Verdict::Violated(_) => {
            format!("found by {}; the shortest is from {job}", Counted(finding.found_by as u64, "job"))
        }
        _ => format!("{}, {job}", Counted(finding.states, "state")),
    }
}
