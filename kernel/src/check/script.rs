//! The one run that a trail describes, as a system of its own.
//!
//! A reduced search has other edges than the model, and its claim makes fewer moves. Searching this system finds the
//! same counterexample in the edges of the unreduced one, where it can be shortened.

use core::ops::ControlFlow;

use super::stepper::choice_in;
use super::trail::Run;
use crate::model::machine::Machine;
use crate::system::{Conditions, Cursor, Cut, Enumeration, Fairness, TransitionSystem, Visitor, has_ended};

/// A state is the machine's, followed by the number of the next turn.
pub(super) struct Scripted<'a> {
    pub machine: Machine<'a>,
    pub run: &'a Run,
}

const TURN_LEN: usize = size_of::<u32>();

fn split(state: &[u8]) -> (&[u8], usize) {
    state.split_last_chunk().map_or((state, 0), |(state, turn)| (state, u32::from_le_bytes(*turn) as usize))
}

impl Scripted<'_> {
    /// The turn that comes `steps` after this one starts.
    fn advance(&self, mut turn: usize, mut steps: u64) -> usize {
        while let Some(taken) = self.run.turns.get(turn).filter(|_| steps > 0) {
            (turn, steps) = (turn + 1, steps.saturating_sub(taken.steps()));
            if turn == self.run.turns.len() {
                turn = self.run.cycle_start.map_or(turn, |start| start as usize);
            }
        }
        turn
    }
}

impl TransitionSystem for Scripted<'_> {
    fn max_state_len(&self) -> usize {
        self.machine.max_state_len() + TURN_LEN
    }

    fn scratch_len(&self) -> usize {
        self.machine.scratch_len() + self.max_state_len()
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, scratch: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let (scratch, buffer) = scratch.split_at_mut(self.machine.scratch_len());
        let (state, turn) = (state.map(|state| split(state).0), state.map_or(0, |state| split(state).1));
        let mut own = *cursor;
        if let Some(state) = state.filter(|state| !self.machine.is_suspended(state)) {
            match self.run.turns.get(turn).and_then(|&turn| choice_in(self.machine.program, state, turn)) {
                Some(choice) => own.wanted = Some(choice.0),
                None if has_ended(&self.machine, state, scratch) => return Enumeration::Complete,
                None => return Enumeration::Truncated(Cut::Sampled),
            }
        }
        let end = self.machine.edges(state, &mut own, scratch, &mut |edge, target| -> ControlFlow<()> {
            let Some(target) = target else { return visit(edge, None) };
            let next = self.advance(turn, edge.cost.into()) as u32;
            buffer[..target.len()].copy_from_slice(target);
            buffer[target.len()..][..TURN_LEN].copy_from_slice(&next.to_le_bytes());
            visit(edge, Some(&buffer[..target.len() + TURN_LEN]))
        });
        cursor.position = own.position;
        end
    }

    fn is_valid_end(&self, state: &[u8], scratch: &mut [u8]) -> bool {
        self.machine.is_valid_end(split(state).0, scratch)
    }

    fn proposition(&self, state: &[u8], index: u32, scratch: &mut [u8]) -> Option<bool> {
        self.machine.proposition(split(state).0, index, scratch)
    }

    fn is_transient(&self, state: &[u8]) -> bool {
        self.machine.is_transient(state)
    }

    fn can_diverge(&self) -> bool {
        self.machine.can_diverge()
    }

    fn fairness(&self) -> Fairness {
        self.machine.fairness()
    }

    fn enabled_conditions(&self, state: &[u8], scratch: &mut [u8], enabled: &mut Conditions) {
        self.machine.enabled_conditions(split(state).0, scratch, enabled);
    }
}
