//! The automata and the written claims of the properties.

use super::{Checked, Verifier, require};
use crate::image::format::{ClaimKind, PropertyRow, Role};
use crate::image::property::Claims;
use crate::model::machine::{INSIDE_ATOMIC_RUN, PackedStanding, Standing};
use crate::model::program::Kind;
use crate::system::{Automaton, AutomatonMove, Test};

impl Verifier<'_> {
    pub(super) fn claims(&self, claims: &Claims, has_rules: bool) -> Checked {
        // A check of no property at all would pass.
        require(!claims.properties.is_empty())?;
        // The interpreter of rules looks its propositions up with care.
        let propositions = if has_rules { usize::MAX } else { self.program.propositions.len() };
        claims.properties.iter().try_for_each(|row| match row.kind {
            ClaimKind::Automaton => self.automaton(claims.automaton(row)?, propositions),
            ClaimKind::Written if has_rules => None,
            ClaimKind::Invariant => require(has_rules),
            ClaimKind::Written => self.written(row, claims.standings.get(row.states.range())?),
            ClaimKind::Safety | ClaimKind::TooLarge | ClaimKind::Interferes => Some(()),
        })
    }

    fn automaton(&self, Automaton { states, moves, tests }: Automaton, propositions: usize) -> Checked {
        self.spend(states.len() + moves.len() + tests.len())?;
        require(!states.is_empty())?;
        for state in states {
            moves.get(state.first_move as usize..)?.get(..state.move_count as usize)?;
        }
        let is_below = |next: u32, end: usize| (next as usize) < end || next == Test::PASS || next == Test::FAIL;
        for &AutomatonMove { target, guard } in moves {
            let has_target = (target as usize) < states.len() || target == AutomatonMove::ACCEPT_ALL;
            require(has_target && is_below(guard, tests.len()))?;
        }
        for (index, &Test { proposition, if_true, if_false }) in tests.iter().enumerate() {
            let exists = (proposition as usize) < propositions || proposition >= INSIDE_ATOMIC_RUN;
            require(exists && is_below(if_true, index) && is_below(if_false, index))?;
        }
        Some(())
    }

    fn written(&self, row: &PropertyRow, standings: &[PackedStanding]) -> Checked {
        let program = self.program;
        self.spend(program.locations.len())?;
        require(self.role_at(row.entry)? == Role::Claim && standings.len() == 2 * program.locations.len())?;
        let template = program.locations[row.entry as usize].template;
        for (location, pair) in program.locations.iter().zip(standings.as_chunks::<2>().0) {
            if location.template == template && pair.iter().any(|standing| standing.unpack() != Standing::Final) {
                // An exit has no code, so the claim must have ended before it would be taken.
                let transitions = &program.transitions[location.transitions.range()];
                self.spend(transitions.len())?;
                require(transitions.iter().all(|transition| transition.kind != Kind::Exit))?;
            }
        }
        Some(())
    }
}
