//! One search of a model: the system to search, and how.

use alloc::{sync::Arc, vec::Vec};

use super::Model;
use super::claim::OwnedClaim;
use crate::model::machine::{Ignored, Machine};
use crate::search::Settings;
use crate::system::{Endings, Product, TransitionSystem};

/// The places of the violations that are already reported.
#[derive(Clone, Debug, Default)]
pub(super) struct Reported {
    pub failures: Vec<u32>,
    pub errors: Vec<u32>,
    pub deadlocks: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Query {
    pub claim: Option<Arc<OwnedClaim>>,
    pub endings: Endings,
    pub is_fair: bool,
    pub shows_atomic_runs: bool,
    pub ignores_deadlocks: bool,
    pub ignores_assertions: bool,
    pub reported: Reported,
    pub settings: Settings,
    /// The fuel after which to give up, unless a counterexample has been found.
    pub allowance: u64,
    pub budget: usize,
}

impl Query {
    pub fn machine<'a>(&'a self, model: &'a Model) -> Machine<'a> {
        let ignored = Ignored {
            deadlocks: self.ignores_deadlocks,
            assertions: self.ignores_assertions || self.claim.is_some(),
            failures_at: &self.reported.failures,
            errors_at: &self.reported.errors,
            deadlocks_at: &self.reported.deadlocks,
        };
        let (is_fair, shows_atomic_runs) = (self.is_fair, self.shows_atomic_runs);
        Machine { ignored, is_fair, shows_atomic_runs, ..model.machine().within(self.budget) }
    }

    pub fn with_system<T>(&self, model: &Model, use_system: impl FnOnce(&dyn TransitionSystem) -> T) -> T {
        let system = self.machine(model);
        match &self.claim {
            None => use_system(&system),
            Some(claim) => {
                claim.with(system, |claim| use_system(&Product { system: &system, claim, endings: self.endings }))
            }
        }
    }
}
