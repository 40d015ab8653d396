//! Which reductions a search may use, and what to do when one turns out to be unfit.

use alloc::{format, sync::Arc, vec, vec::Vec};

use serde::Serialize;

use super::property::Property;
use super::query::Query;
use super::stepper::observe_edge;
use super::{Model, Options};
use crate::lang::{Diagnostic, Severity};
use crate::model::formula::Node;
use crate::model::ir::PropertyKind;
use crate::model::machine::{Error, Event, Machine};
use crate::model::reduce::{Demands, Tables};
use crate::model::reduction::Direction;
use crate::system::{Cursor, Engine, Label, TransitionSystem};

/// A way to store fewer states that changes no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reduction {
    /// Of the orders in which independent steps can happen, only one is searched.
    PartialOrder,
    /// A step that no other process can affect or notice is taken together with the one before.
    StatementMerging,
    /// A variable is zeroed once its value can no longer be read.
    DeadVariables,
}

/// The reduction of the searches for one property.
#[derive(Debug)]
pub(super) struct Reducer {
    /// `None` when there is to be none.
    demands: Option<Demands>,
    /// The last tables that were made, and what for.
    made: Option<(Demands, Option<Arc<Tables>>)>,
}

impl Reducer {
    pub fn new(model: &Model, options: &Options, property: Property) -> Self {
        // A sampler stores no states, and a bound on steps is about the runs as they are.
        let is_wanted =
            options.reduce && options.depth.is_none() && !matches!(options.engine, Engine::Eda | Engine::Random);
        Self { demands: is_wanted.then(|| demands(model, property)).flatten(), made: None }
    }

    pub fn equip(&mut self, model: &Model, query: Query) -> Query {
        let reduction = self.demands.as_ref().and_then(|demands| {
            // A run-time error that is passed over ends a run, and the steps that were put off are never taken.
            let keeps_order = demands.keeps_order || !query.reported.errors.is_empty();
            let demands = Demands { is_fair: query.is_fair, keeps_order, ..demands.clone() };
            if self.made.as_ref().is_none_or(|(known, _)| *known != demands) {
                let tables = Tables::new(model.ir(), &model.0.bytecode, &demands).map(Arc::new);
                self.made = Some((demands, tables));
            }
            self.made.as_ref()?.1.clone()
        });
        Query { reduction, ..query }
    }

    /// Gives up reordering steps.
    pub fn keep_order(&mut self) {
        self.demands.iter_mut().for_each(|demands| demands.keeps_order = true);
    }

    pub fn give_up(&mut self) {
        self.demands = None;
    }

    /// If the choices of a reduced search end where a hint proves false, drops it and returns the warning.
    pub fn drop_false_hint(&mut self, model: &Model, machine: Machine, choices: &[u64]) -> Option<Diagnostic> {
        let number = false_hint(machine, choices)?;
        self.demands.as_mut()?.false_hints.push(number);
        let hint = &model.ir().hints[usize::from(number)];
        let deed = if hint.direction == Direction::Send { "send to" } else { "receive from" };
        let message = format!("`{}` is false: another process can {deed} this channel", hint.text);
        let warning = Diagnostic::new(Severity::Warning, model.position(hint.origin), message);
        Some(warning.with_help("the hint is ignored, and the verdict does not depend on it"))
    }
}

pub(super) fn reductions(query: &Query) -> Vec<Reduction> {
    let mut used = Vec::new();
    if let Some(tables) = &query.reduction {
        if tables.reduction().reorders {
            used.extend([Reduction::PartialOrder, Reduction::StatementMerging]);
        }
        used.extend(tables.resets().then_some(Reduction::DeadVariables));
    }
    used
}

fn demands(model: &Model, property: Property) -> Option<Demands> {
    let mut demands = Demands {
        sees_acceptance: property == Property::Accept,
        sees_progress: property == Property::Progress,
        is_temporal: property != Property::Safety,
        ..Demands::default()
    };
    match property.kind(model).filter(|_| model.ir().relation.is_none()) {
        Some(PropertyKind::Ltl { formula, .. }) => {
            for node in &formula.nodes {
                match *node {
                    Node::Proposition(index) => demands.propositions.push(model.ir().propositions[index as usize]),
                    Node::Next(_) => demands.keeps_order = true,
                    _ => {}
                }
            }
        }
        // A claim may count steps.
        Some(&PropertyKind::Claim(template)) => (demands.claim, demands.keeps_order) = (Some(template), true),
        None if model.ir().relation.is_none() => {}
        _ => return None,
    }
    Some(demands)
}

fn false_hint(machine: Machine, choices: &[u64]) -> Option<u16> {
    let (mut state, mut scratch, mut found): (Option<Vec<u8>>, _, _) = (None, vec![0; machine.scratch_len()], None);
    for &choice in choices.iter().filter(|&&choice| choice < Label::CLAIM_ALONE && !machine.reduction.hints.is_empty())
    {
        let observer = &mut |event: Event| {
            if let Event::Faulted(Error::FalseHint(number), _) = event {
                found = Some(number);
            }
        };
        let from = state.take();
        observe_edge(&machine, from.as_deref(), &mut Cursor::wanting(choice), &mut scratch, observer, &mut |_, to| {
            state = to.map(<[u8]>::to_vec);
        });
    }
    found
}
