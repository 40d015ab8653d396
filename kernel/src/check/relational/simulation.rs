//! One run of a relation, in exact values. The machine only proposes values to choose.

use alloc::{vec, vec::Vec};

use super::replay::broken_invariant;
use super::runner::{Runner, Taken};
use super::{Move, chosen};
use crate::check::property::Property;
use crate::check::{Ending, Model, Step, Value};
use crate::model::rules::Watch;
use crate::system::{Enumeration, TransitionSystem, Violation};

#[derive(Clone, Debug)]
pub(in crate::check) struct Rules {
    /// `None` if no initial state was found.
    runner: Option<Runner>,
    moves: Vec<Taken>,
    broken: Option<Property>,
    /// Whether it is known that no move, or no initial state, is left out.
    is_complete: bool,
}

impl Rules {
    /// Starts in the initial state that `pick` selects, given how many there are to select from.
    pub fn new(model: &Model, pick: &mut dyn FnMut(usize) -> usize) -> Option<Self> {
        let machine = model.rule_machine(Watch::Nothing)?;
        let (mut scratch, mut choices) = (vec![0; machine.scratch_len()], Vec::new());
        let is_complete =
            machine.choices(None, &mut scratch, &mut |edge| choices.push(edge.choice)) == Enumeration::Complete;
        let first = pick(choices.len());
        choices.rotate_left(first);
        let runner = choices.iter().find_map(|&it| Runner::in_state(model, machine.outcome(None, it, &mut scratch)?.1));
        Some(runner.map_or(Self { runner: None, moves: Vec::new(), broken: None, is_complete }, Self::resume))
    }

    pub fn resume(runner: Runner) -> Self {
        let mut rules = Self { runner: Some(runner), moves: Vec::new(), broken: None, is_complete: true };
        rules.list_moves();
        rules
    }

    fn list_moves(&mut self) {
        let Some(runner) = &mut self.runner else { return };
        let (model, relation) = (runner.model.clone(), runner.stepper.relation.clone());
        self.moves.clear();
        self.broken = (0..model.ir().properties.len()).map(Property::Declared).find(|property| {
            matches!(property.watch(&model), Watch::Invariant(index) if runner.proposition(index) == Some(false))
        });
        if self.broken.is_some() || runner.fault.is_some() {
            return;
        }
        let proposed =
            if relation.rules.iter().any(|rule| !rule.choices.is_empty()) { propose(runner) } else { Vec::new() };
        for (index, rule) in (0..).zip(&relation.rules) {
            let own = proposed.iter().filter(|it| it.0 == index && !it.1.is_empty()).map(|it| &it.1[..]);
            for choices in own.chain(rule.choices.is_empty().then_some(&[][..])) {
                self.moves.extend(runner.preview(index, choices));
            }
        }
        self.is_complete = !self.moves.is_empty() || runner.has_ended();
    }

    pub fn move_count(&self) -> usize {
        self.moves.len()
    }

    pub fn moves(&self) -> Vec<Vec<Step>> {
        self.runner.iter().flat_map(|runner| self.moves.iter().map(|taken| vec![runner.step(taken)])).collect()
    }

    pub fn take(&mut self, index: usize) -> Option<Vec<Step>> {
        let (runner, taken) = (self.runner.as_mut()?, self.moves.get(index)?);
        runner.complete(taken);
        let step = runner.step(taken);
        self.list_moves();
        Some(vec![step])
    }

    pub fn ending(&self) -> Option<Ending> {
        let harmless = |message: &str| Ending { violation: None, message: message.into(), culprit: None };
        let Some(runner) = &self.runner else {
            return Some(harmless(if self.is_complete {
                "the model has no initial state"
            } else {
                "no initial state was found among the values tried"
            }));
        };
        Some(match (runner.fault.clone(), self.broken) {
            _ if !self.moves.is_empty() => return None,
            (Some((message, at)), _) => Ending { violation: Some(Violation::Runtime), message, culprit: Some(at) },
            (None, Some(property)) => {
                let (message, culprit) = broken_invariant(&runner.model, property);
                Ending { violation: Some(Violation::Invariant), message, culprit }
            }
            _ if self.is_complete => harmless("no transition is enabled, so this state lasts for ever"),
            _ => harmless("no step was found among the values tried, though there may be one"),
        })
    }

    pub fn values(&self) -> Vec<Value> {
        self.runner.iter().flat_map(|runner| [runner.values(), runner.points()]).flatten().collect()
    }
}

/// The machine's moves, if the state fits it.
fn propose(runner: &Runner) -> Vec<Move> {
    let (Some(machine), Some(state)) = (runner.model.rule_machine(Watch::Runtime), runner.packed()) else {
        return Vec::new();
    };
    let (mut scratch, mut choices, mut moves) = (vec![0; machine.scratch_len()], Vec::new(), Vec::new());
    machine.choices(Some(&state), &mut scratch, &mut |edge| choices.push(edge.choice));
    let mut seen = hashbrown::HashMap::new();
    for proposed in choices.into_iter().filter_map(|choice| chosen(&runner.model, &state, choice, &mut scratch)) {
        moves.extend(seen.insert(proposed.clone(), 0usize).is_none().then_some(proposed));
    }
    moves
}
