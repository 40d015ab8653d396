//! What to check, and how.

use alloc::{string::String, vec::Vec};

use super::{Learned, Predicates, Refinement, export};
use crate::prove::Exporter;
use crate::search::{EdaSettings, Goal, Settings};
use crate::system::Engine;

/// The settings of a [`Check`](super::Check). Start from the default and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The properties to check: `safety`, `never`, `accept`, `progress`, a name, or `ltl:NAME`. Empty means
    /// safety and every property that the model has.
    pub properties: Vec<String>,
    /// Consider only the runs that are weakly fair to every process.
    pub fair: bool,
    /// Do not report deadlocks.
    pub ignore_deadlocks: bool,
    /// Go on past failed assertions.
    pub ignore_assertions: bool,
    /// The way to search.
    pub engine: Engine,
    /// Allow the [reductions](super::Reduction) that cannot change the verdict.
    pub reduce: bool,
    /// The most steps on a path. A search that this cuts is inconclusive.
    pub depth: Option<u32>,
    /// The source of every random choice.
    pub seed: u64,
    /// How many violations of safety to look for, each at a place of its own.
    pub max_errors: usize,
    /// Look for a shorter counterexample after finding one.
    pub shorten: bool,
    /// What [`Engine::AStar`] multiplies its estimate by: 0 goes by steps alone, and infinity by the estimate alone.
    pub weight: f32,
    /// How [`Engine::Eda`] and [`Engine::Random`] sample, alone or within [`Engine::Auto`].
    pub eda: EdaSettings,
    /// What [`Engine::Eda`] samples its first generation from. Its length of context replaces that in `eda`.
    pub learned: Option<Learned>,
    /// The host will stop the check in time, so sampling need not give up for having taken long.
    pub persist: bool,
    /// Setting this or [`Self::refine`] runs the abstraction loop alone, with no inferred invariants and no IC3.
    /// It concerns [`Engine::Auto`] and [`Engine::Cegar`].
    pub predicates: Option<Predicates>,
    /// See [`Self::predicates`].
    pub refine: Option<Refinement>,
    /// Have [`Engine::Auto`] go on to a certificate, even when a search has shown that the property holds.
    pub certify: bool,
    /// Keep the graph of each small abstraction in the outcome's reasoning.
    pub abstractions: bool,
    pub(super) exporter: Option<Exporter>,
}

impl Options {
    /// Keep the last abstraction as text, in [`Reasoning::smv`](crate::Reasoning::smv). A program that never calls
    /// this does not link the writer.
    pub fn export_abstraction(&mut self) {
        self.exporter = Some(export::abstraction);
    }

    pub(super) fn settings(&self, goal: Goal) -> Settings {
        let Self { engine, depth, shorten, seed, weight, mut eda, persist, .. } = *self;
        eda.context = self.learned.as_ref().map_or(eda.context, Learned::context);
        Settings { goal, engine, depth, shorten, seed, weight, eda, persist }
    }
}

impl Default for Options {
    fn default() -> Self {
        let Settings { weight, eda, .. } = Settings::default();
        Self {
            properties: Vec::new(),
            fair: false,
            ignore_deadlocks: false,
            ignore_assertions: false,
            engine: Engine::Auto,
            reduce: true,
            depth: None,
            seed: 0,
            max_errors: 1,
            shorten: true,
            weight,
            eda,
            learned: None,
            persist: false,
            predicates: None,
            refine: None,
            certify: false,
            abstractions: false,
            exporter: None,
        }
    }
}
