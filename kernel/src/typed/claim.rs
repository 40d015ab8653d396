//! Büchi automata for the runs that violate a property: the ready-made ones, and those loaded from bytes.

use bytemuck::{Pod, Zeroable};

use crate::cube::Cube;
use crate::envelope::Envelope;
use crate::search::Goal;
use crate::sections::{Format, FormulaError, Names, records};
use crate::system::{Acceptance, Aim, Claim, ClaimMove, TransitionSystem};

pub(super) const FORMAT: Format = Format(Envelope { signature: b"GimletLt", version: 1 });
/// What each move that a claim has yet to make adds to its distance.
const MOVE_DISTANCE: u32 = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct State {
    /// An index into [`CLASSES`].
    class: u8,
    moves_to_accept: u8,
    /// Its moves start where those of the state before it end.
    moves_end: [u8; 4],
}

const CLASSES: [Acceptance; 4] = [
    Acceptance::Never,
    Acceptance::Sometimes { accepting: false },
    Acceptance::Sometimes { accepting: true },
    Acceptance::Always { accepting: true },
];

impl State {
    pub const NEVER: u8 = 0;
    /// It shares a component with accepting states.
    pub const BESIDE: u8 = 1;
    pub const ACCEPTING: u8 = 2;
    /// Its whole component accepts.
    pub const ALWAYS: u8 = 3;

    pub const fn new(class: u8, moves_to_accept: u8, moves_end: u32) -> Self {
        Self { class, moves_to_accept, moves_end: moves_end.to_le_bytes() }
    }

    fn moves_end(&self) -> usize {
        u32::from_le_bytes(self.moves_end) as usize
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Move {
    known: [u8; 8],
    values: [u8; 8],
    target: [u8; 4],
}

impl Move {
    /// The target after which every run is accepted.
    pub const VIOLATION: u32 = u32::MAX;

    pub const fn new(guard: Cube, target: u32) -> Self {
        Self { known: guard.known.to_le_bytes(), values: guard.values.to_le_bytes(), target: target.to_le_bytes() }
    }

    fn target(&self) -> u32 {
        u32::from_le_bytes(self.target)
    }

    /// The propositions that keep it from being taken.
    fn unmet(&self, values: u64) -> u64 {
        u64::from_le_bytes(self.known) & (u64::from_le_bytes(self.values) ^ values)
    }
}

/// State 0 is initial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Automaton<'a> {
    states: &'a [State],
    moves: &'a [Move],
}

const ANY: Cube = Cube::TRUE;
const P: Cube = ANY.with(0, true);
const NOT_P: Cube = ANY.with(0, false);
const P_NOT_Q: Cube = P.with(1, false);

pub(super) static EVENTUALLY: Automaton =
    Automaton { states: &[State::new(State::ALWAYS, 0, 1)], moves: &[Move::new(NOT_P, 0)] };
pub(super) static INFINITELY_OFTEN: Automaton = Automaton {
    states: &[State::new(State::NEVER, 1, 2), State::new(State::ALWAYS, 0, 3)],
    moves: &[Move::new(NOT_P, 1), Move::new(ANY, 0), Move::new(NOT_P, 1)],
};
pub(super) static EVENTUALLY_ALWAYS: Automaton = Automaton {
    states: &[State::new(State::BESIDE, 1, 2), State::new(State::ACCEPTING, 0, 4)],
    moves: &[Move::new(NOT_P, 1), Move::new(P, 0), Move::new(NOT_P, 1), Move::new(P, 0)],
};
pub(super) static LEADS_TO: Automaton = Automaton {
    states: &[State::new(State::NEVER, 1, 2), State::new(State::ALWAYS, 0, 3)],
    moves: &[Move::new(P_NOT_Q, 1), Move::new(ANY, 0), Move::new(ANY.with(1, false), 1)],
};
pub(super) static UNTIL: Automaton = Automaton {
    states: &[State::new(State::ALWAYS, 0, 2)],
    moves: &[Move::new(NOT_P.with(1, false), Move::VIOLATION), Move::new(P_NOT_Q, 0)],
};

impl<'a> Automaton<'a> {
    /// With the names of its propositions. The last section, the formula's text, is only for people to read.
    pub fn load(bytes: &'a [u8]) -> Result<(Self, Names<'a>), FormulaError> {
        let [names, states, moves, _] = FORMAT.open(bytes)?;
        let (automaton, names) = (Self { states: records(states)?, moves: records(moves)? }, Names::new(names)?);
        if automaton.is_valid(names.count()) { Ok((automaton, names)) } else { Err(FormulaError::Damaged) }
    }

    fn is_valid(&self, propositions: usize) -> bool {
        let Self { states, moves } = *self;
        propositions <= 64
            && states.last().is_some_and(|last| last.moves_end() == moves.len())
            && states.is_sorted_by_key(State::moves_end)
            && states.iter().all(|state| state.class <= State::ALWAYS)
            && moves.iter().all(|it| {
                (it.target() == Move::VIOLATION || (it.target() as usize) < states.len())
                    && u64::from_le_bytes(it.known).checked_shr(propositions as u32).unwrap_or(0) == 0
            })
    }

    pub fn goal(&self) -> Goal {
        let can_finish = self.moves.iter().any(|it| it.target() == Move::VIOLATION);
        match self.states.iter().all(|state| state.class == State::NEVER) {
            true => Goal::Faults,
            false if can_finish => Goal::FaultsAndCycles,
            false => Goal::Cycles,
        }
    }

    fn moves_of(&self, at: u32) -> &[Move] {
        let start = at.checked_sub(1).map_or(0, |before| self.states[before as usize].moves_end());
        &self.moves[start..self.states[at as usize].moves_end()]
    }
}

/// An automaton with the means to read a state.
pub(super) struct Reading<'a> {
    pub automaton: Automaton<'a>,
    /// The truth of every proposition.
    pub values: &'a dyn Fn(&[u8]) -> u64,
}

impl Claim for Reading<'_> {
    fn initial(&self) -> u32 {
        0
    }

    fn acceptance(&self, at: u32) -> Acceptance {
        CLASSES[usize::from(self.automaton.states[at as usize].class)]
    }

    fn next_move(
        &self,
        _: &dyn TransitionSystem,
        at: u32,
        from: u32,
        state: &mut [u8],
        _: &mut [u8],
    ) -> Option<(u32, ClaimMove)> {
        let moves = self.automaton.moves_of(at);
        let rest = moves.get(from as usize..).filter(|rest| !rest.is_empty())?;
        let values = (self.values)(state);
        let index = from as usize + rest.iter().position(|it| it.unmet(values) == 0)?;
        // Moves with one target stand together, and one is enough, so only the last that is allowed counts.
        let target = moves[index].target();
        let same = moves[index..].iter().take_while(|it| it.target() == target).zip(index as u32..);
        let (_, number) = same.filter(|(it, _)| it.unmet(values) == 0).last()?;
        Some((number, if target == Move::VIOLATION { ClaimMove::Violation } else { ClaimMove::InStep(target) }))
    }

    fn distance(&self, system: &dyn TransitionSystem, at: u32, state: &[u8], scratch: &mut [u8]) -> u32 {
        let to_accept = |at: u32| self.automaton.states.get(at as usize).map_or(0, |it| u32::from(it.moves_to_accept));
        let values = (self.values)(state);
        let nearer = self.automaton.moves_of(at).iter().filter(|it| to_accept(it.target()) < to_accept(at));
        let unmet = nearer.map(|it| it.unmet(values).count_ones()).min().unwrap_or(0);
        (to_accept(at) * MOVE_DISTANCE + unmet).saturating_add(system.distance(state, Aim::Fault, scratch))
    }
}
