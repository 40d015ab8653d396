//! One run of a model, chosen by the caller or by chance.

use alloc::{string::String, vec::Vec};

use rand_core::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::stepper::Stepper;
use super::{Model, Process, Step, Value, describe};
use crate::lang::Position;
use crate::model::machine::Choice;
use crate::system::Violation;

/// One run of a model, a move at a time. It ends at the first violation of safety, or when nothing can move.
#[derive(Clone, Debug)]
pub struct Simulation {
    stepper: Stepper,
    /// Oldest process first, which is how people count them.
    choices: Vec<Choice>,
    random: Xoshiro256PlusPlus,
    steps: u64,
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

impl Simulation {
    /// Starts in the initial state.
    pub fn new(model: &Model, seed: u64) -> Self {
        Self::resume(Stepper::new(model), 0, seed)
    }

    pub(super) fn resume(stepper: Stepper, steps: u64, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut simulation = Self { stepper, choices: Vec::new(), random, steps };
        simulation.list_choices();
        simulation
    }

    fn list_choices(&mut self) {
        self.choices = if self.stepper.record.failure.is_some() { Vec::new() } else { self.stepper.choices() };
        self.choices.sort_by_key(|choice| choice.mover().pid);
    }

    /// The moves that are possible now, each as its steps: one, or two for a rendezvous. Empty once the run has ended.
    pub fn moves(&mut self) -> Vec<Vec<Step>> {
        let (mut preview, start) = (self.stepper.clone(), &self.stepper);
        let preview_move = |&choice| {
            preview.state.clone_from(&start.state);
            preview.record = Default::default();
            preview.take(choice);
            describe::steps(&preview, choice)
        };
        self.choices.iter().map(preview_move).collect()
    }

    /// Takes the move with this index in [`Self::moves`]; `None` if there is none.
    pub fn take(&mut self, index: usize) -> Option<Vec<Step>> {
        let choice = *self.choices.get(index)?;
        self.stepper.take(choice);
        let steps = describe::steps(&self.stepper, choice);
        self.steps += steps.len() as u64;
        self.list_choices();
        Some(steps)
    }

    /// Takes a random move; `None` once the run has ended.
    pub fn take_random(&mut self) -> Option<Vec<Step>> {
        let index = (u64::from(self.random.next_u32()) * self.choices.len() as u64) >> 32;
        self.take(index as usize)
    }

    /// The number of steps since the initial state.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How the run ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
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

    /// Where the processes are.
    pub fn processes(&self) -> Vec<Process> {
        describe::processes(&self.stepper.model, &self.stepper.state)
    }

    /// The global variables and channels.
    pub fn values(&self) -> Vec<Value> {
        describe::globals(&self.stepper.model, &self.stepper.state)
    }

    /// The variables and channels that belong to processes.
    pub fn locals(&self) -> Vec<Value> {
        describe::locals(&self.stepper.model, &self.stepper.state)
    }
}
