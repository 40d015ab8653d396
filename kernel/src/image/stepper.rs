//! Steps an image by hand.

use core::fmt;
use core::ops::ControlFlow;

use super::action::Position;
use super::{Action, Image};
use crate::model::machine::Machine;
use crate::model::program::NONE;
use crate::system::{Cursor, Edge, Violation};

/// After this many suspensions of 1,024 laps each, a sequence counts as one that cannot be finished.
const MAX_SUSPENSIONS: u32 = 1 << 12;
const MAX_LISTED: u32 = 1 << 12;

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
    /// The model has no such initial state.
    #[error("there is no such initial state")]
    NoInitialState,
}

/// One run of a model, a statement or a transition at a time. Inside an atomic sequence, only its process has actions.
pub struct Stepper<'a> {
    position: Position<'a>,
    /// What went wrong in the last step, and whether that step had no end.
    fault: Option<Violation>,
    has_stopped: bool,
}

/// The bytes of a buffer for a state, and of all the memory.
fn lengths(image: &Image, capacity: usize) -> (usize, usize) {
    let mut lengths = (0, 0);
    image.with_steps(capacity, &mut |it| lengths = (it.max_state_len(), it.scratch_len() + 2 * it.max_state_len()));
    lengths
}

impl<'a> Stepper<'a> {
    /// The memory that is enough for every state. Less will do for a model that starts few of the processes it could.
    pub fn memory_len(image: &Image) -> usize {
        lengths(image, image.max_state_len()).1
    }

    /// Stands in the initial state, or the first of them.
    ///
    /// # Errors
    /// If the memory cannot hold that state, or there is none.
    pub fn new(image: &'a Image<'a>, memory: &'a mut [u8]) -> Result<Self, StepError> {
        let [fixed, first] = [0, 1].map(|capacity| lengths(image, capacity).1);
        let room = memory.len().checked_sub(fixed).ok_or(StepError::Memory)?;
        let capacity = room.checked_div(first - fixed).unwrap_or(usize::MAX).min(image.max_state_len());
        if capacity < image.state_len() {
            return Err(StepError::Memory);
        }
        let (buffer, rest) = memory.split_at_mut(lengths(image, capacity).0);
        let (spare, scratch) = rest.split_at_mut(buffer.len());
        let position = Position { image, capacity, scratch, buffer, spare, len: None };
        let mut stepper = Self { position, fault: None, has_stopped: false };
        stepper.restart(0)?;
        Ok(stepper)
    }

    /// Goes to the initial state with this index. Only a fair transition system has more than one.
    ///
    /// # Errors
    /// If there are not so many. No action follows.
    pub fn restart(&mut self, index: usize) -> Result<(), StepError> {
        self.start(None, index)
    }

    pub(super) fn start(&mut self, choice: Option<u64>, skipped: usize) -> Result<(), StepError> {
        (self.position.len, self.fault, self.has_stopped) = (None, None, true);
        self.follow(choice, skipped).map_err(|_| StepError::NoInitialState)
    }

    /// Visits the enabled actions, in the order in which a search tries them. A transition may pick among very many
    /// values, so of a fair transition system it visits at most 4,096.
    pub fn for_each_action(&mut self, visit: &mut dyn FnMut(Action)) {
        let Position { image, capacity, scratch, buffer, len, .. } = &mut self.position;
        let (Some(len), false) = (*len, self.has_stopped) else { return };
        let (state, mut left) = (&buffer[..len], MAX_LISTED);
        let mut visit = |edge: &Edge| visit(image.action(state, edge.choice));
        image.with_steps(*capacity, &mut |system| {
            if image.rules().is_none() {
                // Unlike the edges, these include a step whose state would be too large.
                system.choices(Some(state), scratch, &mut visit);
                return;
            }
            system.edges(Some(state), &mut Cursor::default(), scratch, &mut |edge, _| {
                visit(edge);
                left -= 1;
                if left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        });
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

    /// The enabled action with this [`Action::choice`].
    pub fn action_with(&mut self, choice: u64) -> Option<Action> {
        let (image, mut found) = (self.position.image, None);
        if image.rules().is_none() {
            self.for_each_action(&mut |action| found = found.or(Some(action).filter(|it| it.choice == choice)));
        } else if !self.has_stopped {
            found = self.position.peek(Some(choice), 0).map(|_| image.action(self.position.state(), choice));
        }
        found
    }

    /// Takes an action. [`Self::violation`] then tells whether something went wrong in the model.
    ///
    /// # Errors
    /// If the action cannot be taken. The state is then unchanged, except after [`StepError::TooLong`].
    pub fn take(&mut self, action: Action) -> Result<(), StepError> {
        let is_enabled = self.action_with(action.choice) == Some(action);
        if is_enabled { self.follow(Some(action.choice), 0) } else { Err(StepError::NotEnabled) }
    }

    fn follow(&mut self, mut choice: Option<u64>, skipped: usize) -> Result<(), StepError> {
        let (image, mut fault) = (self.position.image, None);
        for _ in 0..MAX_SUSPENSIONS {
            let (edge, target) = self.position.peek(choice.take(), skipped).ok_or(StepError::Memory)?;
            fault = fault.or(edge.fault.map(|fault| fault.violation));
            (self.fault, self.has_stopped) = (fault, true);
            let Some(len) = target else { return Ok(()) };
            self.position.advance(len);
            if image.rules().is_some() || !self.asks(Machine::is_suspended) {
                self.has_stopped = false;
                return Ok(());
            }
        }
        Err(StepError::TooLong)
    }

    /// Apart, so that the machine is off the stack while the next one runs.
    #[inline(never)]
    fn asks(&self, question: fn(&Machine<'a>, &[u8]) -> bool) -> bool {
        question(&self.position.image.machine(), self.position.state())
    }

    /// A failed assertion or a run-time error in the last step, or a deadlock of processes in this state. A run goes
    /// on past an assertion, but has no action after an error.
    pub fn violation(&mut self) -> Option<Violation> {
        let may_be_stuck = !self.has_stopped && self.position.image.rules().is_none();
        let is_deadlock = may_be_stuck && self.action(0).is_none() && !self.asks(Machine::rests_validly);
        self.fault.or(is_deadlock.then_some(Violation::Deadlock))
    }

    /// The value of a global variable, such as `turn` or `queue[1].length`. An `mtype`, a `chan`, a truth or a value
    /// of an enumeration reads as its number. `None` if there is no such cell, if it is a `real` or in an unbounded
    /// array, or if the image keeps no names.
    pub fn global(&self, name: &str) -> Option<i64> {
        let (image, state) = (self.position.image, self.position.len.map(|_| self.position.state())?);
        match image.rules() {
            Some(rules) => rules.value(image.names.position(name)?, state),
            None => image.names.read_cell(NONE, name, state),
        }
    }

    /// Likewise, a variable of the process with this number.
    pub fn local(&self, pid: u8, name: &str) -> Option<i64> {
        let (image, state) = (self.position.image, self.position.len.map(|_| self.position.state())?);
        let program = image.rules().is_none().then_some(&image.processes.program)?;
        let (base, location) = program.frames(state).nth(pid.into())?;
        image.names.read_cell(program.locations[location as usize].template, name, &state[base..])
    }
}

impl fmt::Debug for Stepper<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper").field("state", &self.position.state()).finish_non_exhaustive()
    }
}
