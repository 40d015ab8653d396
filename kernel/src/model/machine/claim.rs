//! A claim that is written as a process template.

use bytemuck::{Pod, Zeroable};

use super::Machine;
use super::choices::{Choice, Move};
use super::execute::{Exit, Process};
use super::runner::Runner;
use crate::system::{Acceptance, Claim, ClaimMove, PackedAcceptance, TransitionSystem};

/// A state of a written claim.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClaimState {
    pub location: u32,
    /// Whether the claim is inside an atomic run, where its labels do not count.
    pub is_held: bool,
}

impl ClaimState {
    pub fn number(self) -> u32 {
        2 * self.location + u32::from(self.is_held)
    }

    pub fn numbered(number: u32) -> Self {
        Self { location: number / 2, is_held: number % 2 == 1 }
    }
}

/// What it means for a claim to be in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Open(Acceptance),
    /// It accepts whatever follows.
    Final,
    /// It could pass an accept label for ever without letting the system move, which says nothing of any run.
    Undefined,
}

/// A [`Standing`] as plain data.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PackedStanding(u8);

impl Standing {
    pub fn pack(self) -> PackedStanding {
        PackedStanding(match self {
            Self::Open(acceptance) => acceptance.pack().0,
            Self::Final => 0xFF,
            Self::Undefined => 0xFE,
        })
    }
}

impl PackedStanding {
    pub fn unpack(self) -> Standing {
        match self.0 {
            0xFF => Standing::Final,
            0xFE => Standing::Undefined,
            open => Standing::Open(PackedAcceptance(open).unpack()),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct WrittenClaim<'a> {
    /// The system's machine, but with assertions checked.
    pub machine: Machine<'a>,
    pub entry: u32,
    /// By [`ClaimState::number`].
    pub standings: &'a [PackedStanding],
}

impl WrittenClaim<'_> {
    fn move_to(&self, to: ClaimState) -> ClaimMove {
        match self.standings[to.number() as usize].unpack() {
            Standing::Open(_) if to.is_held => ClaimMove::Alone(to.number()),
            Standing::Open(_) => ClaimMove::InStep(to.number()),
            Standing::Final => ClaimMove::Violation,
            Standing::Undefined => ClaimMove::Undefined,
        }
    }
}

impl Claim for WrittenClaim<'_> {
    fn initial(&self) -> u32 {
        ClaimState { location: self.entry, is_held: false }.number()
    }

    fn acceptance(&self, at: u32) -> Acceptance {
        if let Standing::Open(acceptance) = self.standings[at as usize].unpack() {
            acceptance
        } else {
            Acceptance::Never
        }
    }

    fn distance(&self, _: &dyn TransitionSystem, at: u32, state: &[u8], scratch: &mut [u8]) -> u32 {
        self.machine.distance_to_acceptance(ClaimState::numbered(at).location, state, scratch)
    }

    fn next_move(
        &self,
        _: &dyn TransitionSystem,
        at: u32,
        from: u32,
        state: &mut [u8],
        scratch: &mut [u8],
    ) -> Option<(u32, ClaimMove)> {
        let location = &self.machine.program.locations[ClaimState::numbered(at).location as usize];
        if self.standings[at as usize].unpack() == Standing::Final {
            return (from == 0).then_some((0, ClaimMove::Violation));
        }
        // Moves have even numbers, so `from` tells of an option that is enabled, and no earlier guard is tried again.
        let (option, is_past) = (from / 2, from % 2 == 1);
        if (option + u32::from(is_past)) as usize >= location.transitions.range().len() {
            return None;
        }
        let known = Choice::new(Move { pid: 0, transition: location.transitions.start + option }, None);
        let mut runner = Runner::new(&self.machine, scratch);
        runner.load(state);
        let choice = match from > 0 && !is_past {
            true => known,
            false => runner.next_choice_at(Process::NOBODY, location, is_past.then_some(known))?,
        };
        let transition = choice.mover().transition;
        let effect = self.machine.program.transitions[transition as usize].effect;
        let exit = if choice.is_faulty() { Exit::Faulted } else { runner.run(effect, Process::NOBODY) };
        let claim_move = match exit {
            _ if runner.failed.is_some() => ClaimMove::Violation,
            Exit::Released(location) => self.move_to(ClaimState { location, is_held: false }),
            Exit::Held(location) => self.move_to(ClaimState { location, is_held: true }),
            _ => ClaimMove::Undefined,
        };
        let globals = self.machine.program.header.globals_len as usize;
        state[..globals].copy_from_slice(&runner.state[..globals]);
        Some((2 * (transition - location.transitions.start), claim_move))
    }
}
