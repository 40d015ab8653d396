//! A step as a trail names it, and the one way in which an image is stepped outside a search.

use core::ops::ControlFlow;

use super::Image;
use crate::model::machine::{self, Choice, Machine};
use crate::model::rules::Watch;
use crate::system::{Cursor, Edge, TransitionSystem};

/// One step, or the two of a rendezvous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// Who moves, and how. In a rendezvous, the sender.
    pub mover: Move,
    /// The other side of a rendezvous.
    pub receiver: Option<Move>,
    /// Tells it from the other actions of its state, such as those that differ in the values that they pick.
    pub choice: u64,
}

/// What one process does in an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The number of the process. A fair transition system has only 0.
    pub pid: u8,
    /// Which of the options where it stands, or which transition with which arguments, from 0 in source order.
    pub option: u32,
    /// For [`Image::statement`].
    pub statement: u32,
}

impl Image<'_> {
    /// The choice must be that of an edge out of the state.
    pub(super) fn action(&self, state: &[u8], choice: u64) -> Action {
        if let Some(rules) = self.rules() {
            let moves = rules.machine(Watch::Runtime).tables.moves;
            let rule = moves[(choice % moves.len() as u64) as usize].rule;
            return Action { mover: Move { pid: 0, option: rule, statement: rule }, receiver: None, choice };
        }
        let program = &self.processes.program;
        let describe = |machine::Move { pid, transition }| {
            let location = program.frames(state).nth(pid.into()).map(|(_, at)| &program.locations[at as usize]);
            let option = transition - location.map_or(0, |location| location.transitions.start);
            Move { pid, option, statement: program.transitions[transition as usize].statement }
        };
        Action { mover: describe(Choice(choice).mover()), receiver: Choice(choice).partner().map(describe), choice }
    }

    /// Lends the system whose every edge is one action, or resumes one.
    #[inline(never)]
    pub(super) fn with_steps(&self, capacity: usize, use_system: &mut dyn FnMut(&dyn TransitionSystem)) {
        match self.rules() {
            Some(rules) => use_system(&rules.machine(Watch::Runtime)),
            None => use_system(&Machine { fuses: false, capacity, ..self.machine() }),
        }
    }
}

/// A state, and the room to step from it.
pub(super) struct Position<'a> {
    pub image: &'a Image<'a>,
    /// That of the machine.
    pub capacity: usize,
    pub scratch: &'a mut [u8],
    pub buffer: &'a mut [u8],
    pub spare: &'a mut [u8],
    /// `None` before the initial state.
    pub len: Option<usize>,
}

/// An edge, and the length of the target that it has left in [`Position::spare`].
pub(super) type Peeked = Option<(Edge, Option<usize>)>;

impl Position<'_> {
    pub fn state(&self) -> &[u8] {
        &self.buffer[..self.len.unwrap_or(0)]
    }

    /// Looks at the step with this choice, or else at the first after so many.
    pub fn peek(&mut self, choice: Option<u64>, skipped: usize) -> Peeked {
        let (image, mut found) = (self.image, None);
        image.with_steps(self.capacity, &mut |system| found = self.peek_in(system, choice, skipped));
        found
    }

    pub fn peek_in(&mut self, system: &dyn TransitionSystem, choice: Option<u64>, mut skipped: usize) -> Peeked {
        let (mut found, Self { scratch, buffer, spare, len, .. }) = (None, self);
        let mut cursor = choice.map_or_else(Cursor::default, Cursor::wanting);
        system.edges(len.map(|len| &buffer[..len]), &mut cursor, scratch, &mut |edge, target| {
            if choice.is_some_and(|choice| choice != edge.choice) || skipped > 0 {
                skipped = skipped.saturating_sub(1);
                return ControlFlow::Continue(());
            }
            found = Some((*edge, target.inspect(|it| spare[..it.len()].copy_from_slice(it)).map(<[u8]>::len)));
            ControlFlow::Break(())
        });
        found
    }

    /// Moves to the target of the last edge looked at.
    pub fn advance(&mut self, len: usize) {
        core::mem::swap(&mut self.buffer, &mut self.spare);
        self.len = Some(len);
    }
}
