//! How near a state seems to a violation, for the engines that steer.

use crate::system::{Actors, Aim, Edge, Enumeration, TransitionSystem};

/// Which of the system's distances to follow. Nobody knows in advance what kind of violation there is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Heuristic {
    Both,
    Fault,
    Deadlock,
}

impl Heuristic {
    /// The one for a search that has already failed so many times.
    pub fn nth(attempt: u32) -> Self {
        [Self::Both, Self::Fault, Self::Deadlock][attempt as usize % 3]
    }

    pub fn estimate(
        self,
        system: &dyn TransitionSystem,
        state: &[u8],
        enabled_actors: u32,
        scratch: &mut [u8],
        spent: &mut u64,
    ) -> u32 {
        *spent += 1 + state.len() as u64 / 128;
        let mut distance = |aim, ignorer| if self == ignorer { 0 } else { system.distance(state, aim, scratch) };
        distance(Aim::Deadlock { enabled_actors }, Self::Fault).saturating_add(distance(Aim::Fault, Self::Deadlock))
    }
}

/// Visits the choices of a state, pays for them, and counts the actors that have one.
#[inline]
pub(super) fn survey(
    system: &dyn TransitionSystem,
    state: Option<&[u8]>,
    scratch: &mut [u8],
    spent: &mut u64,
    mut visit: impl FnMut(&Edge),
) -> (Enumeration, u32) {
    let (mut enabled, mut actors, mut choices) = (Actors::default(), 0, 0);
    let end = system.choices(state, scratch, &mut |edge| {
        actors += u32::from(!enabled.contains(edge.actor as u8));
        enabled.set(edge.actor as u8, true);
        choices += 1;
        *spent += u64::from(edge.effort);
        visit(edge);
    });
    // The guards that failed are not seen, but a longer state has more of them.
    *spent += 2 + choices / 2 + state.map_or(0, |state| state.len().min(2048) as u64 / 32);
    (end, actors)
}
