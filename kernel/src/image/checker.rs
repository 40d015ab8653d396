//! The check of one property of an image.

use core::fmt;

use super::format::ClaimKind;
use super::subject::Subject;
use super::{Counterexample, Property};
use crate::search::{Search, Settings, Statistics};
use crate::system::{Engine, Reason, Verdict};

/// The settings of a [`Checker`]. Start from the default and change fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Consider only the runs that are weakly fair to every process.
    pub fair: bool,
    /// Do not report deadlocks.
    pub ignore_deadlocks: bool,
    /// Go on past failed assertions.
    pub ignore_assertions: bool,
    /// The engine, the seed and so on. The property sets the goal.
    pub search: Settings,
}

/// The figures of a search that found no violation, while another makes sure that it saw every run.
#[derive(Clone, Copy)]
struct Decided {
    engine: Engine,
    states: u64,
    transitions: u64,
    fuel: u64,
    peak_bytes: u64,
}

/// A running check of one property. The workspace is its whole budget, and need not be zeroed.
///
/// The verdict, the figures and the counterexample depend on the image, the options and the length of the workspace.
/// They do not depend on the processor, or on how the fuel is sliced.
pub struct Checker<'a> {
    subject: Subject<'a>,
    search: Search<&'a mut [u8]>,
    decided: Option<Decided>,
    verdict: Option<Verdict>,
}

impl<'a> Checker<'a> {
    /// With too small a workspace, the verdict is inconclusive.
    #[inline]
    pub fn new(property: Property<'a>, options: &CheckOptions, workspace: &'a mut [u8]) -> Self {
        let verdict = match property.row.kind {
            ClaimKind::TooLarge => Some(Verdict::Inconclusive(Reason::Memory)),
            ClaimKind::Interferes => Some(Verdict::Inconclusive(Reason::Unsupported)),
            _ => None,
        };
        let settings = Settings { goal: property.goal(), ..options.search };
        let subject = Subject::new(property, options, workspace.len());
        let search = subject.with_system(|system| Search::new(system, settings, workspace));
        Self { subject, search, decided: None, verdict }
    }

    /// Works until there is a verdict or `fuel` is burnt. A unit is about one transition; `docs/firmware.md` states
    /// the most that it can be.
    pub fn run(&mut self, fuel: u64) -> Option<Verdict> {
        if self.verdict.is_none() {
            let found = self.subject.with_system(|system| self.search.run(system, fuel))?;
            self.conclude(found);
        }
        self.verdict
    }

    /// Ends now: inconclusive for `reason`, unless there is a verdict or a counterexample.
    pub fn stop(&mut self, reason: Reason) -> Verdict {
        loop {
            if let Some(verdict) = self.verdict {
                return verdict;
            }
            let found = self.subject.with_system(|system| self.search.stop(system, reason));
            self.conclude(found);
        }
    }

    /// A temporal property sees nothing of an atomic run that never ends, so it holds only if there is none.
    #[inline(never)]
    fn conclude(&mut self, found: Verdict) {
        let Property { image, row } = self.subject.property;
        match found {
            Verdict::Violated(_) if self.decided.is_some() => {
                self.verdict = Some(Verdict::Inconclusive(Reason::Incomplete));
            }
            Verdict::Holds
                if self.decided.is_none()
                    && image.rules().is_none()
                    && row.kind != ClaimKind::Safety
                    && self.subject.machine.met_divergence(self.search.scratch()) =>
            {
                let Some(row) = image.claims.divergence() else {
                    return self.verdict = Some(Verdict::Inconclusive(Reason::Internal));
                };
                let Statistics { engine, states, transitions, fuel, peak_bytes, .. } = self.search.statistics();
                self.decided = Some(Decided { engine, states, transitions, fuel, peak_bytes });
                self.subject = Subject::new(Property { image, row }, &CheckOptions::default(), self.subject.budget);
                let settings = self.search.settings().for_remark(self.subject.property.goal());
                self.subject.with_system(|system| self.search.restart(system, settings));
            }
            _ => self.verdict = Some(found),
        }
    }

    /// The verdict, once there is one.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    /// Whether the verdict is inconclusive because an atomic sequence can run for ever.
    pub fn found_endless_atomic_run(&self) -> bool {
        self.verdict.is_some() && self.decided.is_some() && self.search.witness().is_some()
    }

    /// The figures so far.
    pub fn statistics(&self) -> Statistics {
        let now = self.search.statistics();
        let Some(Decided { engine, states, transitions, fuel, peak_bytes }) = self.decided else { return now };
        let (fuel, peak_bytes) = (fuel + now.fuel, peak_bytes.max(now.peak_bytes));
        Statistics { engine, states, transitions, fuel, peak_bytes, best_steps: None, generation: None, ..now }
    }

    /// The run that violates the property, once that is the verdict. This call and those of the result take the
    /// run's steps again, and are not metered by fuel.
    pub fn counterexample(&mut self) -> Option<Counterexample<'_>> {
        let Some(Verdict::Violated(kind)) = self.verdict else { return None };
        Counterexample::new(&self.subject, kind, self.search.witness()?, self.search.remains()?)
    }

    /// Gives the workspace back.
    pub fn into_workspace(self) -> &'a mut [u8] {
        self.search.into_memory()
    }
}

impl fmt::Debug for Checker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker").field("verdict", &self.verdict).finish_non_exhaustive()
    }
}
