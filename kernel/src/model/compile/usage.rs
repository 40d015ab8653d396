//! How variables are used: which are never changed, and which transient ones are really dead between steps.

use alloc::{vec, vec::Vec};

use crate::model::access::{Access, Accesses};
use crate::model::ir::{Action, Control, Location, Model, Role, VariableId};

pub(crate) struct Usage {
    /// For each variable, whether anything but the model's set-up writes it.
    pub is_changed: Vec<bool>,
    /// For each variable, whether it is transient and every read follows a write that nothing can come between.
    pub is_dead: Vec<bool>,
}

/// What a transition does first to a transient variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstUse {
    Read,
    Overwrite,
}

/// The transient variables that the analysis follows. Each costs a pass over the model; any more are stored.
const MAX_FOLLOWED: usize = 256;

impl Usage {
    pub fn of(model: &Model) -> Self {
        let mut is_changed = vec![false; model.variables.len()];
        let mut is_dead: Vec<bool> = model.variables.iter().map(|it| it.transient && it.owner.is_none()).collect();
        let mut outside = Accesses::new(model);
        outside.list = Accesses::of_declarations(model);
        model.propositions.iter().for_each(|&proposition| outside.expression(proposition));
        for access in outside.list {
            match access {
                Access::Read(cell) => is_dead[cell.variable.index()] = false,
                Access::Write { variable, .. } => is_changed[variable.index()] = true,
                Access::Interfere => {}
            }
        }

        let mut first_uses: Vec<Vec<Vec<(VariableId, FirstUse)>>> = Vec::new();
        let has_candidates = is_dead.contains(&true);
        for location in &model.locations {
            let mut of_location = Vec::new();
            for transition in &location.transitions {
                let mut uses: Vec<(VariableId, FirstUse)> = Vec::new();
                for access in Accesses::of_transition(model, transition) {
                    let (variable, first_use) = match access {
                        Access::Read(cell) => (cell.variable, Some(FirstUse::Read)),
                        Access::Write { variable, whole } => {
                            is_changed[variable.index()] = true;
                            (variable, whole.then_some(FirstUse::Overwrite))
                        }
                        Access::Interfere => continue,
                    };
                    // A claim or monitor looks between the steps of others, and what it writes must last.
                    is_dead[variable.index()] &= model.templates[location.template.index()].role == Role::Process;
                    if is_dead[variable.index()] && uses.iter().all(|&(used, _)| used != variable) {
                        uses.extend(first_use.map(|first_use| (variable, first_use)));
                    }
                }
                of_location.extend(has_candidates.then_some(uses));
            }
            first_uses.extend(has_candidates.then_some(of_location));
        }

        let candidates: Vec<usize> = (0..is_dead.len()).filter(|&variable| is_dead[variable]).collect();
        let interruptible = if candidates.is_empty() { Vec::new() } else { interruptible_locations(model) };
        for (count, variable) in candidates.into_iter().enumerate() {
            let first_use = |location: usize, option: usize| {
                let uses: &Vec<(VariableId, FirstUse)> = &first_uses[location][option];
                uses.iter().find(|(used, _)| used.index() == variable).map(|&(_, first_use)| first_use)
            };
            is_dead[variable] = count < MAX_FOLLOWED && !reaches_read(model, &interruptible, &first_use);
        }
        Self { is_changed, is_dead }
    }
}

/// The locations at which a state may be stored, and another process may move.
fn interruptible_locations(model: &Model) -> Vec<usize> {
    let is_constrained = model.prioritised || model.templates.iter().any(|template| template.provided.is_some());
    let has_free_option = |location: &Location| {
        location.transitions.iter().any(|transition| matches!(transition.action, Action::Always | Action::Else))
    };
    let never_blocks = |location: &Location| {
        has_free_option(location)
            || location.transitions.iter().any(|transition| {
                matches!(transition.action, Action::Sequence(entry) if has_free_option(&model.locations[entry.index()]))
            })
    };
    let may_block: Vec<bool> =
        model.locations.iter().map(|location| is_constrained || !never_blocks(location)).collect();
    let mut found: Vec<usize> = model.templates.iter().map(|template| template.entry.index()).collect();
    for transition in model.locations.iter().flat_map(|location| &location.transitions) {
        let is_interruptible = match (&transition.action, transition.then) {
            (Action::Exit | Action::Sequence(_), _) | (_, Control::Continue) => false,
            // A rendezvous hands control to the receiver.
            (Action::Send { .. }, _) | (_, Control::Release) => true,
            (_, Control::Hold) => may_block[transition.target.index()],
        };
        found.extend(is_interruptible.then_some(transition.target.index()));
    }
    found
}

/// Whether some path from one of the `starts` reads the variable before it overwrites it.
fn reaches_read(model: &Model, starts: &[usize], first_use: &dyn Fn(usize, usize) -> Option<FirstUse>) -> bool {
    let (mut open, mut seen) = (starts.to_vec(), vec![false; model.locations.len()]);
    while let Some(location) = open.pop() {
        if core::mem::replace(&mut seen[location], true) {
            continue;
        }
        for (option, transition) in model.locations[location].transitions.iter().enumerate() {
            match (first_use(location, option), &transition.action) {
                (Some(FirstUse::Read), _) => return true,
                (Some(FirstUse::Overwrite), _) | (None, Action::Exit) => {}
                (None, Action::Sequence(entry)) => open.push(entry.index()),
                (None, _) => open.push(transition.target.index()),
            }
        }
    }
    false
}
