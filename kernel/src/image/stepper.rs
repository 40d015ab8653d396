//! Steps an image by hand.

use core::fmt;

use super::action::Position;
use super::{Action, Image};
use crate::model::machine::Machine;
use crate::model::program::NONE;
use crate::system::{TransitionSystem, Violation};

/// After this many suspensions of 1,024 laps each, a sequence counts as one that cannot be finished.
const MAX_SUSPENSIONS: u32 = 1 << 12;

/// Why a [`Stepper`] cannot do as asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// Its memory cannot hold the next state. [`Stepper::memory_len`] always can.
    #[error("the state does not fit in the stepper's memory")]
    Memory,
    /// The action is not one of this state's.
    #[error("the action is not enabled")]
    NotEnabled,
    /// A `d_step` went round about four million times without ending. No action follows.
    #[error("a d_step goes on for too long")]
    TooLong,
}

/// One run of a model, a statement at a time. Inside an atomic sequence, only its process has actions.
pub struct Stepper<'a> {
    image: &'a Image<'a>,
    capacity: usize,
    position: Position<'a>,
    /// What went wrong in the last step, and whether that step had no end.
    fault: Option<Violation>,
    has_stopped: bool,
}

fn stepwise<'a>(image: &Image<'a>, capacity: usize) -> Machine<'a> {
    Machine { fuses: false, capacity, ..image.machine() }
}

fn memory_for(machine: &Machine) -> usize {
    machine.scratch_len() + 2 * machine.max_state_len()
}

impl<'a> Stepper<'a> {
    /// The memory that is enough for every state. Less will do for a model that starts few of the processes it could.
    pub fn memory_len(image: &Image) -> usize {
        memory_for(&image.machine())
    }

    /// Stands in the initial state.
    ///
    /// # Errors
    /// If the memory cannot hold that state.
    pub fn new(image: &'a Image<'a>, memory: &'a mut [u8]) -> Result<Self, StepError> {
        let [fixed, first] = [0, 1].map(|capacity| memory_for(&stepwise(image, capacity)));
        let capacity = (memory.len().saturating_sub(fixed) / (first - fixed)).min(image.max_state_len());
        if capacity < image.state_len() {
            return Err(StepError::Memory);
        }
        let machine = stepwise(image, capacity);
        let (buffer, rest) = memory.split_at_mut(machine.max_state_len());
        let (spare, scratch) = rest.split_at_mut(machine.max_state_len());
        let position = Position { scratch, buffer, spare, len: None };
        let mut stepper = Self { image, capacity, position, fault: None, has_stopped: false };
        stepper.follow(None)?;
        Ok(stepper)
    }

    /// Visits the enabled actions, in the order in which a search tries them.
    pub fn for_each_action(&mut self, visit: &mut dyn FnMut(Action)) {
        let (machine, Position { scratch, buffer, len, .. }) =
            (stepwise(self.image, self.capacity), &mut self.position);
        if let (Some(len), false) = (*len, self.has_stopped) {
            let state = &buffer[..len];
            machine.choices(Some(state), scratch, &mut |edge| visit(Action::new(&machine.program, state, edge.choice)));
        }
    }

    /// The enabled action at this place in that order, from 0.
    pub fn action(&mut self, index: usize) -> Option<Action> {
        let (mut place, mut found) = (0, None);
        self.for_each_action(&mut |action| {
            if place == index {
                found = Some(action);
            }
            place += 1;
        });
        found
    }

    /// Takes an action. [`Self::violation`] then tells whether something went wrong in the model.
    ///
    /// # Errors
    /// If the action cannot be taken. The state is then unchanged, except after [`StepError::TooLong`].
    pub fn take(&mut self, action: Action) -> Result<(), StepError> {
        let mut is_enabled = false;
        self.for_each_action(&mut |enabled| is_enabled |= enabled == action);
        if is_enabled { self.follow(Some(action.choice)) } else { Err(StepError::NotEnabled) }
    }

    fn follow(&mut self, mut choice: Option<u64>) -> Result<(), StepError> {
        let (machine, mut fault) = (stepwise(self.image, self.capacity), None);
        for _ in 0..MAX_SUSPENSIONS {
            let (edge, target) = self.position.peek(&machine, choice.take()).ok_or(StepError::Memory)?;
            fault = fault.or(edge.fault.map(|fault| fault.violation));
            (self.fault, self.has_stopped) = (fault, true);
            let Some(len) = target else { return Ok(()) };
            self.position.advance(len);
            if !machine.is_suspended(self.position.state()) {
                self.has_stopped = false;
                return Ok(());
            }
        }
        Err(StepError::TooLong)
    }

    /// A failed assertion or a run-time error in the last step, or a deadlock in this state. A run goes on past an
    /// assertion, but has no action after an error.
    pub fn violation(&mut self) -> Option<Violation> {
        let is_deadlock =
            !self.has_stopped && self.action(0).is_none() && !self.image.machine().rests_validly(self.position.state());
        self.fault.or(is_deadlock.then_some(Violation::Deadlock))
    }

    /// The value of a global variable, such as `turn` or `queue[1].length`. An `mtype` or a `chan` reads as its
    /// number. `None` if there is no such cell, or the image keeps no names.
    pub fn global(&self, name: &str) -> Option<i64> {
        self.image.names.read_cell(NONE, name, self.position.state())
    }

    /// Likewise, a variable of the process with this number.
    pub fn local(&self, pid: u8, name: &str) -> Option<i64> {
        let (program, state) = (&self.image.processes.program, self.position.state());
        let (base, location) = program.frames(self.position.len.map(|_| state)?).nth(pid.into())?;
        self.image.names.read_cell(program.locations[location as usize].template, name, &state[base..])
    }
}

impl fmt::Debug for Stepper<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper").field("state", &self.position.state()).finish_non_exhaustive()
    }
}
