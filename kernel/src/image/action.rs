//! A step as a trail names it, and the one way in which an image is stepped outside a search.

use core::ops::ControlFlow;

use crate::model::machine::{self, Choice};
use crate::model::program::Program;
use crate::system::{Cursor, Edge, TransitionSystem};

/// One step, or the two of a rendezvous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// Who moves, and how. In a rendezvous, the sender.
    pub mover: Move,
    /// The other side of a rendezvous.
    pub receiver: Option<Move>,
    pub(super) choice: u64,
}

/// What one process does in an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The number of the process.
    pub pid: u8,
    /// Which of the options where it stands, from 0 in source order.
    pub option: u32,
    /// For [`Image::statement`](super::Image::statement).
    pub statement: u32,
}

impl Action {
    /// The choice must be that of an edge out of the state.
    pub(super) fn new(program: &Program, state: &[u8], choice: u64) -> Self {
        let describe = |machine::Move { pid, transition }| {
            let location = program.frames(state).nth(pid.into()).map(|(_, at)| &program.locations[at as usize]);
            let option = transition - location.map_or(0, |location| location.transitions.start);
            Move { pid, option, statement: program.transitions[transition as usize].statement }
        };
        Self { mover: describe(Choice(choice).mover()), receiver: Choice(choice).partner().map(describe), choice }
    }
}

/// A state, and the room to step from it.
pub(super) struct Position<'a> {
    pub scratch: &'a mut [u8],
    pub buffer: &'a mut [u8],
    pub spare: &'a mut [u8],
    /// `None` before the initial state.
    pub len: Option<usize>,
}

impl Position<'_> {
    pub fn state(&self) -> &[u8] {
        &self.buffer[..self.len.unwrap_or(0)]
    }

    /// The edge with this choice, or else the first, and the length of the target that it leaves in `spare`.
    pub fn peek(&mut self, system: &dyn TransitionSystem, choice: Option<u64>) -> Option<(Edge, Option<usize>)> {
        let (mut found, Self { scratch, buffer, spare, len }) = (None, self);
        let mut cursor = choice.map_or_else(Cursor::default, Cursor::wanting);
        system.edges(len.map(|len| &buffer[..len]), &mut cursor, scratch, &mut |edge, target| {
            if choice.is_some_and(|choice| choice != edge.choice) {
                return ControlFlow::Continue(());
            }
            found = Some((*edge, target.inspect(|it| spare[..it.len()].copy_from_slice(it)).map(<[u8]>::len)));
            ControlFlow::Break(())
        });
        found
    }

    /// Moves to the target of the last [`Self::peek`].
    pub fn advance(&mut self, len: usize) {
        core::mem::swap(&mut self.buffer, &mut self.spare);
        self.len = Some(len);
    }
}
