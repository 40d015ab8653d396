//! What to check, and how.

use alloc::{string::String, vec::Vec};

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
    /// The most steps on a path. A search that this cuts is inconclusive.
    pub depth: Option<u32>,
    /// The source of every random choice.
    pub seed: u64,
    /// How many violations of safety to look for, each at a place of its own.
    pub max_errors: usize,
    /// Look for a shorter counterexample after finding one.
    pub shorten: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            properties: Vec::new(),
            fair: false,
            ignore_deadlocks: false,
            ignore_assertions: false,
            engine: Engine::Auto,
            depth: None,
            seed: 0,
            max_errors: 1,
            shorten: true,
        }
    }
}
