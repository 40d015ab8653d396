//! One search of a model: the system to search, and how.

use alloc::{sync::Arc, vec::Vec};

use super::Model;
use super::claim::OwnedClaim;
use super::script::Scripted;
use super::trail::Run;
use crate::model::machine::{Ignored, Machine};
use crate::model::reduce::Tables;
use crate::model::rules::{RuleMachine, Watch};
use crate::search::{Goal, Settings};
use crate::system::{Endings, Engine, Label, Product, TransitionSystem};

/// The places of the violations that are already reported.
#[derive(Clone, Debug, Default)]
pub(super) struct Reported {
    pub failures: Vec<u32>,
    pub errors: Vec<u32>,
    pub deadlocks: Vec<u64>,
}

/// What a search is given of a counterexample that a reduced one has found.
#[derive(Debug)]
pub(super) enum Lead {
    /// It is to follow this run alone.
    Run(Run),
    /// It is to shorten this path, which took that engine so much fuel to find.
    Path { labels: Vec<Label>, cycle_start: Option<usize>, engine: Engine, fuel: u64 },
}

#[derive(Clone, Debug)]
pub(super) struct Query {
    pub reduction: Option<Arc<Tables>>,
    pub lead: Option<Arc<Lead>>,
    pub claim: Option<Arc<OwnedClaim>>,
    /// What counts as a fault, in a model whose behaviour is a relation.
    pub watch: Watch,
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
        let reduction = self.reduction.as_deref().map(Tables::reduction).unwrap_or_default();
        Machine { reduction, ignored, is_fair, shows_atomic_runs, ..model.machine().within(self.budget) }
    }

    /// `None` for a model of processes. A relation brings its own fairness, whatever the options say.
    pub fn rule_machine<'a>(&'a self, model: &'a Model) -> Option<RuleMachine<'a>> {
        let (is_fair, ignored) = (self.settings.goal != Goal::Faults, &self.reported.errors[..]);
        model.rule_machine(self.watch).map(|machine| RuleMachine { is_fair, ignored, ..machine })
    }

    pub fn with_system<T>(&self, model: &Model, use_system: impl FnOnce(&dyn TransitionSystem) -> T) -> T {
        let (machine, rules) = (self.machine(model), self.rule_machine(model));
        let system: &dyn TransitionSystem = match self.lead.as_deref() {
            _ if let Some(rules) = &rules => rules,
            Some(Lead::Run(run)) => &Scripted { machine, run },
            _ => &machine,
        };
        match &self.claim {
            None => use_system(system),
            Some(claim) => claim.with(machine, |claim| use_system(&Product { system, claim, endings: self.endings })),
        }
    }
}
