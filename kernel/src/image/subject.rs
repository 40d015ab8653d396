//! The system whose violations are those of a property.
//!
//! It is built once and kept in the checker, so that it takes no room on the stack while a search runs.

use super::format::ClaimKind;
use super::{CheckOptions, Property};
use crate::model::machine::{Ignored, Machine, WrittenClaim};
use crate::model::rules::{RuleMachine, Watch};
use crate::search::Goal;
use crate::system::{Automaton, Claim, Endings, Product, TransitionSystem};

#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Watcher<'a> {
    Automaton(Automaton<'a>),
    Written(WrittenClaim<'a>),
}

pub(super) struct Subject<'a> {
    pub property: Property<'a>,
    pub machine: Machine<'a>,
    rules: Option<RuleMachine<'a>>,
    watcher: Option<Watcher<'a>>,
    pub budget: usize,
    /// As it was asked for, which a trail records.
    pub fair: bool,
}

impl<'a> Subject<'a> {
    #[inline(never)]
    pub fn new(property: Property<'a>, options: &CheckOptions, budget: usize) -> Self {
        let Property { image, row } = property;
        let mut machine = image.machine().within(budget);
        // Every finite run goes on to a fair one, so only cycles care.
        machine.is_fair = options.fair && property.goal() != Goal::Faults;
        machine.shows_atomic_runs = row.sees_atomic_runs;
        let watcher = match row.kind {
            ClaimKind::Automaton => image.claims.automaton(row).map(Watcher::Automaton),
            ClaimKind::Written => {
                let standings = &image.claims.standings[row.states.range()];
                Some(Watcher::Written(WrittenClaim { machine, entry: row.entry, standings }))
            }
            _ => None,
        };
        let assertions = options.ignore_assertions || watcher.is_some();
        machine.ignored = Ignored { deadlocks: options.ignore_deadlocks, assertions, ..Ignored::default() };
        let watch = match row.kind {
            ClaimKind::Safety => Watch::Runtime,
            ClaimKind::Invariant => Watch::Invariant(row.entry),
            _ => Watch::Nothing,
        };
        // Rules bring their own fairness, whatever the options say.
        let rules =
            image.rules().map(|it| RuleMachine { is_fair: property.goal() != Goal::Faults, ..it.machine(watch) });
        Self { property, machine, rules, watcher, budget, fair: options.fair }
    }

    /// Without the claim.
    pub fn system(&self) -> &dyn TransitionSystem {
        match &self.rules {
            Some(rules) if cfg!(feature = "fts") => rules,
            _ => &self.machine,
        }
    }

    pub fn with_system<T>(&self, use_system: impl FnOnce(&dyn TransitionSystem) -> T) -> T {
        let endings = if self.property.row.stutters { Endings::Stutter } else { Endings::Stop };
        let product = self.watcher.as_ref().map(|watcher| {
            let claim: &dyn Claim = match watcher {
                Watcher::Automaton(claim) => claim,
                Watcher::Written(claim) => claim,
            };
            Product { system: self.system(), claim, endings }
        });
        use_system(product.as_ref().map_or(self.system(), |product| product))
    }
}
