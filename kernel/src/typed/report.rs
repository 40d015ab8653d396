//! A whole check in one call, with results that own their traces.

use alloc::{vec, vec::Vec};
use core::fmt::{self, Debug, Display};
use core::ops::Index;

use super::replay::Lines;
use super::{Checker, Error, Machine, Outcome, Progress, Replay};
use crate::memory::DEFAULT_MEMORY;
use crate::system::Verdict;

/// A run of a machine with states `S` and actions `A`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace<S, A> {
    /// The state in which it starts.
    pub initial: S,
    /// Each action, with the state after it.
    pub steps: Vec<(A, S)>,
    /// See [`Replay::cycle_start`].
    pub cycle_start: Option<usize>,
    /// Whether it is known that no such run has fewer steps.
    pub is_shortest: bool,
}

impl<S, A> Trace<S, A> {
    /// The state after the last step.
    pub fn last_state(&self) -> &S {
        self.steps.last().map_or(&self.initial, |step| &step.1)
    }
}

impl<M: Machine> From<Replay<'_, M>> for Trace<M::State, M::Action> {
    fn from(replay: Replay<M>) -> Self {
        let (cycle_start, is_shortest) = (replay.cycle_start(), replay.is_shortest());
        Self { initial: replay.initial(), steps: replay.steps().collect(), cycle_start, is_shortest }
    }
}

impl<S: Debug, A: Debug> Display for Trace<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Lines::start(f, &self.initial, self.cycle_start)?;
        self.steps.iter().try_for_each(|(action, state)| lines.step(action, state))?;
        lines.finish()
    }
}

/// The results of a check. Index it by a property's name, which panics if there is no such property.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Report<S, A> {
    /// That of `deadlock`, if it was checked, and then one for each property in order.
    pub results: Vec<Outcome<Trace<S, A>>>,
}

impl<S, A> Report<S, A> {
    /// Whether every property is proved.
    pub fn holds(&self) -> bool {
        self.results.iter().all(|outcome| outcome.verdict == Verdict::Holds)
    }
}

impl<S, A> Index<&str> for Report<S, A> {
    type Output = Outcome<Trace<S, A>>;

    #[track_caller]
    fn index(&self, name: &str) -> &Self::Output {
        match self.results.iter().find(|outcome| outcome.property == name) {
            Some(outcome) => outcome,
            None => panic!("there is no property `{name}`"),
        }
    }
}

impl<S: Debug, A: Debug> Display for Report<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.results.iter().try_for_each(|outcome| writeln!(f, "{outcome}"))
    }
}

impl<M: Machine> Checker<'_, M> {
    /// Decides every property, with a budget of 256 MiB.
    ///
    /// # Errors
    ///
    /// As for [`Self::start`].
    pub fn check(self) -> Result<Report<M::State, M::Action>, Error> {
        self.check_in(vec![0; DEFAULT_MEMORY])
    }

    /// Decides every property, with `memory` as the budget.
    ///
    /// # Errors
    ///
    /// As for [`Self::start`].
    pub fn check_in(self, memory: impl AsMut<[u8]>) -> Result<Report<M::State, M::Action>, Error> {
        let (mut run, mut results) = (self.start(memory)?, Vec::new());
        loop {
            match run.run(u64::MAX) {
                Progress::Searching => {}
                Progress::Decided(Outcome { property, verdict, statistics, trace, flaw, place }) => {
                    results.push(Outcome { property, verdict, statistics, trace: trace.map(Trace::from), flaw, place });
                }
                Progress::Finished => break,
            }
        }
        results.sort_by_key(|outcome| outcome.place);
        Ok(Report { results })
    }

    /// For a test: checks with a budget of 256 MiB.
    ///
    /// # Panics
    ///
    /// At the first property that is not proved, with its counterexample, and on any error of [`Self::start`].
    #[track_caller]
    pub fn assert_holds(self)
    where
        M: Machine<State: Debug, Action: Debug>,
    {
        let mut run = match self.start(vec![0; DEFAULT_MEMORY]) {
            Ok(run) => run,
            Err(error) => panic!("{error}"),
        };
        loop {
            match run.run(u64::MAX) {
                Progress::Decided(outcome) => assert!(outcome.verdict == Verdict::Holds, "{outcome}"),
                Progress::Searching => {}
                Progress::Finished => return,
            }
        }
    }
}
