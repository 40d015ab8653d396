//! What to check of a machine, and how.

use super::{Error, Fair, Machine, Pack, Property, Run};
use crate::search::Settings;
use crate::system::Engine;

/// For a type whose size has no bound.
const DEFAULT_STATE_BYTES: usize = 1024;

/// The settings of a check. Unless told otherwise it also looks for deadlocks, as a property named `deadlock`.
///
/// One search decides all invariants, `sometimes` properties and deadlock, and starts again without any that it finds
/// violated. Each temporal property has a search of its own.
#[must_use]
pub struct Checker<'a, M: Machine> {
    pub(super) machine: &'a M,
    pub(super) properties: &'a [Property<'a, M>],
    pub(super) fairness: &'a [Fair<M>],
    pub(super) heuristic: Option<fn(&M, &M::State) -> u32>,
    pub(super) settings: Settings,
    pub(super) seeks_deadlock: bool,
    pub(super) seeks_examples: bool,
    pub(super) state_limit: usize,
}

impl<'a, M: Machine> Checker<'a, M> {
    /// With the default engine, and no fairness.
    pub fn new(machine: &'a M, properties: &'a [Property<'a, M>]) -> Self {
        Self {
            machine,
            properties,
            fairness: &[],
            heuristic: None,
            settings: Settings::default(),
            seeks_deadlock: true,
            seeks_examples: false,
            state_limit: match M::State::MAX_BITS {
                usize::MAX => DEFAULT_STATE_BYTES,
                bits => bits.div_ceil(8),
            },
        }
    }

    /// What temporal properties may assume.
    pub fn fairness(self, fairness: &'a [Fair<M>]) -> Self {
        Self { fairness, ..self }
    }

    /// Whether to report a state that has no action and is not [final](Machine::is_final).
    pub fn deadlocks(self, seeks_deadlock: bool) -> Self {
        Self { seeks_deadlock, ..self }
    }

    /// Whether a `sometimes` property that holds comes with a trace. Each costs a search of its own.
    pub fn examples(self, seeks_examples: bool) -> Self {
        Self { seeks_examples, ..self }
    }

    /// A guess at the steps from a state to a violation, which steers [`Engine::AStar`] and [`Engine::Eda`]. It may be
    /// wrong. Without one, they head for the states with the fewest actions when deadlocks are sought.
    pub fn heuristic(self, distance: fn(&M, &M::State) -> u32) -> Self {
        Self { heuristic: Some(distance), ..self }
    }

    /// The way to search.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = engine;
        self
    }

    /// The source of every random choice.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Changes any other setting of the searches, such as their depth. The goal is ignored.
    pub fn tune(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// The room for one packed state. The default is what its type can need, or 1,024 if that has no bound. A longer
    /// state is not searched, so that nothing is proved.
    pub fn max_state_bytes(self, state_limit: usize) -> Self {
        Self { state_limit, ..self }
    }

    /// Starts a check that advances by fuel. `memory` is its whole budget, and need not be zeroed.
    ///
    /// # Errors
    ///
    /// If a formula cannot be used, there are too many fairness groups, or the machine has no initial state.
    pub fn start<B: AsMut<[u8]>>(self, memory: B) -> Result<Run<'a, M, B>, Error> {
        Run::new(self, memory)
    }
}

impl<M: Machine> Clone for Checker<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Machine> Copy for Checker<'_, M> {}
