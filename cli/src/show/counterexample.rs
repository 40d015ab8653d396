//! A counterexample: what goes wrong, the steps that lead there, and the state that they end in.

use std::io::{self, Write};
use std::ops::Range;

use gimlet_kernel::{Counterexample, Position, Verdict, Violation};

use super::screen::{PLAIN, Screen};
use super::units::{Count, Counted};

/// A trace of up to this many steps is shown whole.
const SHORT: u64 = 100;
/// How many steps of a longer one are shown at its start, on each side of the start of its cycle, and at its end.
const HEAD: u64 = 20;
const AROUND_CYCLE: u64 = 10;
const TAIL: u64 = 40;

impl Screen {
    /// All that `gimlet replay` prints.
    pub fn replay(&mut self, property: &str, counterexample: &Counterexample) -> io::Result<()> {
        self.verdict(property, Verdict::Violated(counterexample.kind()), "the trail reproduces it")?;
        self.counterexample(counterexample, true)?;
        self.out.flush()
    }

    pub(super) fn counterexample(&mut self, counterexample: &Counterexample, full: bool) -> io::Result<()> {
        self.fault(counterexample.message(), counterexample.culprit())?;
        self.values("Initial state:", counterexample.initial(), full)?;
        let (steps, stem) = (counterexample.steps(), counterexample.cycle_start());
        self.heading(&summary(steps, stem, counterexample.is_shortest()))?;
        let (mut trace, mut read) = (counterexample.trace(), 0);
        let shown = windows(steps, stem, full).into_iter().flatten().filter_map(move |index| {
            // Windows may overlap.
            let step = trace.nth(index.checked_sub(read)? as usize)?;
            read = index + 1;
            Some((read, step))
        });
        self.steps(shown, steps, stem)?;

        let stuck = match stem {
            Some(stem) if stem < steps => "These never move in the cycle:",
            _ if counterexample.kind() == Violation::Deadlock => "Where each process is stuck:",
            _ => "Where each process stays:",
        };
        self.processes(stuck, counterexample.stuck())?;
        if steps == 0 && !counterexample.initial().is_empty() {
            return Ok(());
        }
        self.values("Values at the end:", counterexample.values(), full)
    }

    /// What goes wrong, and where in a form that editors can follow.
    pub(super) fn fault(&mut self, message: &str, culprit: Option<&Position>) -> io::Result<()> {
        self.paragraph(PLAIN, message)?;
        match culprit {
            Some(Position { file, line, column, .. }) => self.paragraph(PLAIN, &format!("at {file}:{line}:{column}")),
            None => Ok(()),
        }
    }
}

pub(super) fn summary(steps: u64, stem: Option<u64>, is_shortest: bool) -> String {
    let length = match stem {
        None if steps == 0 => return "This is so in the initial state, before any step.".into(),
        Some(_) if steps == 0 => return "The run stays in the initial state for ever.".into(),
        None => Counted(steps, "step").to_string(),
        Some(0) => format!("a cycle of {}", Counted(steps, "step")),
        Some(stem) if stem == steps => format!("{}, whose last state lasts for ever", Counted(steps, "step")),
        Some(stem) => format!("{}, then a cycle of {}", Counted(stem, "step"), Count(steps - stem)),
    };
    let rank = if is_shortest { "none is shorter" } else { "a shorter one may exist" };
    format!("Counterexample: {length} ({rank})")
}

/// The steps to show, counted from 0.
pub(super) fn windows(steps: u64, stem: Option<u64>, full: bool) -> [Range<u64>; 3] {
    if full || steps <= SHORT {
        return [0..steps, 0..0, 0..0];
    }
    let cycle = stem.map_or(0..0, |stem| stem.saturating_sub(AROUND_CYCLE)..stem + AROUND_CYCLE);
    let mut windows = [0..HEAD, cycle, steps - TAIL..steps];
    windows.sort_by_key(|window| window.start);
    windows
}
