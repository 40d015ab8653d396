//! One run of a model, chosen by the caller or by chance.

use alloc::{string::String, vec::Vec};

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::relational::Rules;
use super::stepper::Stepper;
use super::{Model, Process, Step, Value, describe};
use crate::lang::Position;
use crate::memory::sort_by_key;
use crate::model::machine::Choice;
use crate::system::Violation;

/// One run of a model, a move at a time. It ends at the first violation of safety or of an invariant, or when nothing
/// can move.
#[derive(Clone, Debug)]
pub struct Simulation {
    course: Course,
    random: Xoshiro256PlusPlus,
    steps: u64,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there are few simulations")]
enum Course {
    Processes(Processes),
    Rules(Rules),
}

#[derive(Clone, Debug)]
struct Processes {
    stepper: Stepper,
    /// Oldest process first, which is how people count them.
    choices: Vec<Choice>,
}

/// How a run ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// `None` at a valid end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
    /// One sentence.
    pub message: String,
    /// The statement at fault, for an assertion or a run-time error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Position>,
}

fn below(random: &mut Xoshiro256PlusPlus, count: usize) -> usize {
    ((u64::from(random.next_u32()) * count as u64) >> 32) as usize
}

impl Simulation {
    /// Starts in the initial state. Where there are several, the seed picks one.
    pub fn new(model: &Model, seed: u64) -> Self {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(!seed);
        match Rules::new(model, &mut |count| below(random, count)) {
            Some(rules) => Self::resume_rules(rules, 0, seed),
            None => Self::resume(Stepper::new(model), 0, seed),
        }
    }

    pub(super) fn resume(stepper: Stepper, steps: u64, seed: u64) -> Self {
        let mut processes = Processes { stepper, choices: Vec::new() };
        processes.list_choices();
        Self { course: Course::Processes(processes), random: Xoshiro256PlusPlus::seed_from_u64(seed), steps }
    }

    pub(super) fn resume_rules(rules: Rules, steps: u64, seed: u64) -> Self {
        Self { course: Course::Rules(rules), random: Xoshiro256PlusPlus::seed_from_u64(seed), steps }
    }

    /// The moves that are possible now, each as its steps: one, or two for a rendezvous. Empty once the run has ended.
    /// Of a transition that may choose among very many values, only some are offered.
    pub fn moves(&mut self) -> Vec<Vec<Step>> {
        match &self.course {
            Course::Processes(processes) => processes.moves(),
            Course::Rules(rules) => rules.moves(),
        }
    }

    /// Takes the move with this index in [`Self::moves`]; `None` if there is none.
    pub fn take(&mut self, index: usize) -> Option<Vec<Step>> {
        let steps = match &mut self.course {
            Course::Processes(processes) => processes.take(index),
            Course::Rules(rules) => rules.take(index),
        };
        steps.inspect(|steps| self.steps += steps.len() as u64)
    }

    /// Takes a random move; `None` once the run has ended.
    pub fn take_random(&mut self) -> Option<Vec<Step>> {
        let count = match &self.course {
            Course::Processes(processes) => processes.choices.len(),
            Course::Rules(rules) => rules.move_count(),
        };
        let index = below(&mut self.random, count);
        self.take(index)
    }

    /// The number of steps since the initial state.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How the run ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        match &self.course {
            Course::Processes(processes) => processes.ending(),
            Course::Rules(rules) => rules.ending(),
        }
    }

    fn describe<T>(&self, part: fn(&Model, &[u8]) -> Vec<T>) -> Vec<T> {
        let Course::Processes(Processes { stepper, .. }) = &self.course else { return Vec::new() };
        part(&stepper.model, &stepper.state)
    }

    /// Where the processes are.
    pub fn processes(&self) -> Vec<Process> {
        self.describe(describe::processes)
    }

    /// The global variables and channels.
    pub fn values(&self) -> Vec<Value> {
        if let Course::Rules(rules) = &self.course { rules.values() } else { self.describe(describe::globals) }
    }

    /// The variables and channels that belong to processes.
    pub fn locals(&self) -> Vec<Value> {
        self.describe(describe::locals)
    }
}

impl Processes {
    fn list_choices(&mut self) {
        self.choices = if self.stepper.record.failure.is_some() { Vec::new() } else { self.stepper.choices() };
        sort_by_key(&mut self.choices, |choice| choice.mover().pid);
    }

    fn moves(&self) -> Vec<Vec<Step>> {
        let (mut preview, start) = (self.stepper.clone(), &self.stepper);
        let preview_move = |&choice| {
            preview.state.clone_from(&start.state);
            preview.record = Default::default();
            preview.take(choice);
            describe::steps(&preview, choice)
        };
        self.choices.iter().map(preview_move).collect()
    }

    fn take(&mut self, index: usize) -> Option<Vec<Step>> {
        let choice = *self.choices.get(index)?;
        self.stepper.take(choice);
        let steps = describe::steps(&self.stepper, choice);
        self.list_choices();
        Some(steps)
    }

    fn ending(&self) -> Option<Ending> {
        let Stepper { model, state, record, .. } = &self.stepper;
        let (violation, message, statement) = match (record.failure, record.error) {
            _ if !self.choices.is_empty() => return None,
            (Some((failure, at)), _) => (Some(Violation::Assertion), describe::failure(model, failure, at), Some(at)),
            (None, Some((error, at))) => (Some(Violation::Runtime), describe::error(model, error, at), Some(at)),
            _ if model.machine().rests_validly(state) => {
                (None, "every process has ended or rests at a valid end".into(), None)
            }
            _ => (Some(Violation::Deadlock), describe::deadlock(model, state), None),
        };
        Some(Ending {
            violation,
            message,
            culprit: statement.and_then(|statement| describe::culprit(model, statement)),
        })
    }
}
