//! A Büchi automaton over a system's propositions, in flat tables.

use super::{Acceptance, Claim, ClaimMove, TransitionSystem};

/// State 0 is initial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Automaton<'a> {
    pub states: &'a [AutomatonState],
    pub moves: &'a [AutomatonMove],
    pub tests: &'a [Test],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AutomatonState {
    pub acceptance: Acceptance,
    pub first_move: u32,
    pub move_count: u32,
}

#[derive(Clone, Copy, Debug)]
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

/// A node of a branching program. It leads to a later test, or to [`Test::PASS`] or [`Test::FAIL`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub proposition: u32,
    pub if_true: u32,
    pub if_false: u32,
}

impl Test {
    pub const PASS: u32 = u32::MAX;
    pub const FAIL: u32 = u32::MAX - 1;
}

impl Claim for Automaton<'_> {
    fn initial(&self) -> u32 {
        0
    }

    fn acceptance(&self, at: u32) -> Acceptance {
        self.states[at as usize].acceptance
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
