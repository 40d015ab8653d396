//! A trace that lies in a check's memory as choices, and is told again in the machine's own types.

use core::cell::RefCell;
use core::fmt::{self, Debug, Display};

use super::{Machine, choice};
use crate::search::{Search, Witness};
use crate::system::Label;

/// The choices of a search's witness.
pub(super) trait Choices {
    fn get(&self, index: usize) -> Option<u64>;
}

impl<B: AsMut<[u8]>> Choices for RefCell<Search<B>> {
    fn get(&self, index: usize) -> Option<u64> {
        self.borrow_mut().choice(index)
    }
}

/// A run of a machine, whose states are computed as they are asked for. It needs no allocator.
pub struct Replay<'a, M: Machine> {
    machine: &'a M,
    choices: &'a dyn Choices,
    witness: Witness,
}

fn is_action(choice: u64) -> bool {
    choice < Label::CLAIM_ALONE && choice::property(choice).is_none()
}

impl<'a, M: Machine> Replay<'a, M> {
    pub(super) fn new(machine: &'a M, choices: &'a dyn Choices, witness: Witness) -> Self {
        Self { machine, choices, witness }
    }

    /// The state in which it starts.
    ///
    /// # Panics
    ///
    /// If the machine no longer has the initial states that it had during the search.
    pub fn initial(&self) -> M::State {
        let number = self.choices.get(0).unwrap_or_default() >> 8;
        self.machine.initial_states().into_iter().nth(number as usize).expect("initial states do not change")
    }

    /// Each action, with the state after it.
    pub fn steps(&self) -> impl Iterator<Item = (M::Action, M::State)> + use<'a, M> {
        let (machine, choices, mut state) = (self.machine, self.choices, self.initial());
        (1..).map_while(|index| choices.get(index)).filter(|&it| is_action(it)).map_while(move |wanted| {
            let mut found = None;
            machine.actions(&state, &mut |action| {
                if found.is_none() && choice::of_action(&action) == choice::without_copy(wanted) {
                    found = Some(action);
                }
            });
            let action = found?;
            machine.apply(&mut state, &action);
            Some((action, state.clone()))
        })
    }

    /// For an infinite run, the index of the first step of those that repeat for ever. If that is the number of steps,
    /// the run has ended and stays in its last state.
    pub fn cycle_start(&self) -> Option<usize> {
        let stem = 1..self.witness.cycle_start?;
        Some(stem.filter(|&index| self.choices.get(index).is_some_and(is_action)).count())
    }

    /// Whether it is known that no such run has fewer steps.
    pub fn is_shortest(&self) -> bool {
        self.witness.is_shortest
    }
}

impl<M: Machine<State: Debug, Action: Debug>> Display for Replay<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Lines::start(f, &self.initial(), self.cycle_start())?;
        self.steps().try_for_each(|(action, state)| lines.step(&action, &state))?;
        lines.finish()
    }
}

/// Writes a trace, a step to a line.
pub(super) struct Lines<'a, 'f> {
    f: &'a mut fmt::Formatter<'f>,
    cycle_start: Option<usize>,
    steps: usize,
}

impl<'a, 'f> Lines<'a, 'f> {
    pub fn start(
        f: &'a mut fmt::Formatter<'f>,
        initial: &dyn Debug,
        cycle_start: Option<usize>,
    ) -> Result<Self, fmt::Error> {
        write!(f, "   0. {initial:?}")?;
        Ok(Self { f, cycle_start, steps: 0 })
    }

    pub fn step(&mut self, action: &dyn Debug, state: &dyn Debug) -> fmt::Result {
        if self.cycle_start == Some(self.steps) {
            self.f.write_str("\n      then, for ever:")?;
        }
        self.steps += 1;
        write!(self.f, "\n{:4}. {action:?} -> {state:?}", self.steps)
    }

    pub fn finish(self) -> fmt::Result {
        let has_ended = self.cycle_start == Some(self.steps);
        self.f.write_str(if has_ended { "\n      the run ends, and so stays in this state" } else { "" })
    }
}
