//! A claim that is written as a process template.

use super::Machine;
use super::execute::{Exit, Process};
use super::runner::Runner;
use crate::system::{Acceptance, Claim, ClaimMove, TransitionSystem};

/// Its states are the template's locations.
#[derive(Clone, Copy)]
pub(crate) struct WrittenClaim<'a> {
    /// The system's machine, but with assertions checked.
    pub machine: Machine<'a>,
    pub entry: u32,
    /// For each location; `None` where the claim accepts whatever follows.
    pub acceptance: &'a [Option<Acceptance>],
}

impl Claim for WrittenClaim<'_> {
    fn initial(&self) -> u32 {
        self.entry
    }

    fn acceptance(&self, at: u32) -> Acceptance {
        self.acceptance[at as usize].unwrap_or(Acceptance::Never)
    }

    fn distance(&self, _: &dyn TransitionSystem, at: u32, state: &[u8], scratch: &mut [u8]) -> u32 {
        self.machine.distance_to_acceptance(at, state, scratch)
    }

    fn next_move(
        &self,
        _: &dyn TransitionSystem,
        at: u32,
        from: u32,
        state: &mut [u8],
        scratch: &mut [u8],
    ) -> Option<(u32, ClaimMove)> {
        let location = &self.machine.program.locations[at as usize];
        if self.acceptance[at as usize].is_none() {
            return (from == 0).then_some((0, ClaimMove::Violation));
        }
        if from as usize >= location.transitions.range().len() {
            return None;
        }
        let mut runner = Runner::new(&self.machine, scratch);
        runner.load(state);
        let mut choice = runner.next_choice_at(Process::NOBODY, location, None)?;
        while choice.mover().transition < location.transitions.start + from {
            choice = runner.next_choice_at(Process::NOBODY, location, Some(choice))?;
        }
        let transition = choice.mover().transition;
        let effect = self.machine.program.transitions[transition as usize].effect;
        let exit = if choice.is_faulty() { Exit::Faulted } else { runner.run(effect, Process::NOBODY) };
        let claim_move = match exit {
            _ if runner.failed.is_some() => ClaimMove::Violation,
            Exit::Released(to) | Exit::Held(to) if self.acceptance[to as usize].is_none() => ClaimMove::Violation,
            Exit::Released(to) => ClaimMove::InStep(to),
            Exit::Held(to) => ClaimMove::Alone(to),
            _ => ClaimMove::Undefined,
        };
        let globals = self.machine.program.header.globals_len as usize;
        state[..globals].copy_from_slice(&runner.state[..globals]);
        Some((transition - location.transitions.start, claim_move))
    }
}
