//! A Büchi automaton over a system's propositions, in flat tables.

use bytemuck::{Pod, Zeroable};

use super::{Acceptance, Aim, Claim, ClaimMove, TransitionSystem};

/// State 0 is initial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Automaton<'a> {
    pub states: &'a [AutomatonState],
    pub moves: &'a [AutomatonMove],
    pub tests: &'a [Test],
}

/// An [`Acceptance`] as plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PackedAcceptance(pub u8);

impl Acceptance {
    pub(crate) fn pack(self) -> PackedAcceptance {
        PackedAcceptance(match self {
            Self::Never => 0,
            Self::Sometimes { accepting } => 2 + u8::from(accepting),
            Self::Always { accepting } => 4 + u8::from(accepting),
        })
    }
}

impl PackedAcceptance {
    pub fn unpack(self) -> Acceptance {
        let accepting = self.0 % 2 == 1;
        match self.0 / 2 {
            1 => Acceptance::Sometimes { accepting },
            2 => Acceptance::Always { accepting },
            _ => Acceptance::Never,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AutomatonState {
    pub acceptance: PackedAcceptance,
    pub padding: [u8; 3],
    /// The fewest moves to a state that accepts.
    pub moves_to_accept: u32,
    pub first_move: u32,
    pub move_count: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AutomatonMove {
    /// A state, or [`AutomatonMove::ACCEPT_ALL`].
    pub target: u32,
    /// Where its guard starts: a test, or an outcome.
    pub guard: u32,
}

impl AutomatonMove {
    /// The target after which every run is accepted.
    pub const ACCEPT_ALL: u32 = u32::MAX;
}

/// A node of a branching program. It leads to an earlier test, or to [`Test::PASS`] or [`Test::FAIL`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Test {
    pub proposition: u32,
    pub if_true: u32,
    pub if_false: u32,
}

impl Test {
    pub const PASS: u32 = u32::MAX;
    pub const FAIL: u32 = u32::MAX - 1;
}

/// The tests of a guard that its distance looks at. Both outcomes of each are followed, so there must be few.
const TESTS_MEASURED: u32 = 5;
/// What each move that a claim has yet to make adds to its distance, so that making one outweighs the next guard.
const MOVE_DISTANCE: u32 = 64;

impl Automaton<'_> {
    /// How far the state is from passing the guard; `None` if no state can.
    fn guard_distance(&self, guard: u32, depth: u32, distance: &mut dyn FnMut(Aim) -> u32) -> Option<u32> {
        let Some(test) = self.tests.get(guard as usize).filter(|_| depth > 0) else {
            return (guard != Test::FAIL).then_some(0);
        };
        let by_outcome = [(test.if_true, true), (test.if_false, false)].map(|(next, truth)| {
            let rest = self.guard_distance(next, depth - 1, distance)?;
            Some(rest.saturating_add(distance(Aim::Proposition { index: test.proposition, truth })))
        });
        by_outcome.into_iter().flatten().min()
    }
}

impl Claim for Automaton<'_> {
    fn initial(&self) -> u32 {
        0
    }

    fn acceptance(&self, at: u32) -> Acceptance {
        self.states[at as usize].acceptance.unpack()
    }

    fn distance(&self, system: &dyn TransitionSystem, at: u32, state: &[u8], scratch: &mut [u8]) -> u32 {
        let AutomatonState { moves_to_accept, first_move, move_count, .. } = self.states[at as usize];
        let is_nearer = |it: &&AutomatonMove| {
            self.states.get(it.target as usize).map_or(0, |target| target.moves_to_accept) < moves_to_accept
        };
        let moves = self.moves[first_move as usize..][..move_count as usize].iter().filter(is_nearer);
        let mut distance = |aim| system.distance(state, aim, scratch);
        let nearest = moves.filter_map(|it| self.guard_distance(it.guard, TESTS_MEASURED, &mut distance)).min();
        moves_to_accept.saturating_mul(MOVE_DISTANCE).saturating_add(nearest.unwrap_or(0))
    }

    fn next_move(
        &self,
        system: &dyn TransitionSystem,
        at: u32,
        from: u32,
        state: &mut [u8],
        scratch: &mut [u8],
    ) -> Option<(u32, ClaimMove)> {
        // Guards of one state share most of their propositions, so the first 64 are evaluated once.
        let (mut known, mut truth) = (0u64, 0u64);
        let AutomatonState { first_move, move_count, .. } = self.states[at as usize];
        for index in from..move_count {
            let AutomatonMove { target, mut guard } = self.moves[(first_move + index) as usize];
            while let Some(test) = self.tests.get(guard as usize) {
                let bit = 1u64.checked_shl(test.proposition).unwrap_or(0);
                let value = match known & bit {
                    0 => system.proposition(state, test.proposition, scratch),
                    _ => Some(truth & bit != 0),
                };
                let Some(value) = value else { return Some((index, ClaimMove::Undefined)) };
                known |= bit;
                truth |= if value { bit } else { 0 };
                guard = if value { test.if_true } else { test.if_false };
            }
            if guard == Test::PASS {
                let accepts_all = target == AutomatonMove::ACCEPT_ALL;
                return Some((index, if accepts_all { ClaimMove::Violation } else { ClaimMove::InStep(target) }));
            }
        }
        None
    }
}
