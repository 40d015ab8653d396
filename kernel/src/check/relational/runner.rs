//! Steps a relation exactly, and puts what happens into the words of the source.

use alloc::{format, string::String, vec, vec::Vec};

use super::sampled;
use crate::check::{Model, Statement, Step, Value, describe};
use crate::lang::Position;
use crate::model::relation::exact::Exact;
use crate::model::relation::notes::Mishap;
use crate::model::relation::stepper::{Attempt, ExactStepper, Functions};
use crate::model::rules::Watch;
use crate::system::TransitionSystem;

#[derive(Clone, Debug)]
pub(in crate::check) struct Runner {
    pub model: Model,
    pub stepper: ExactStepper,
    /// What went wrong in the last step, which then left the state as it was.
    pub fault: Option<(String, Position)>,
    /// The machine's, once it is needed.
    scratch: Vec<u8>,
}

/// A step that was tried.
#[derive(Clone, Debug)]
pub(in crate::check) struct Taken {
    pub rule: u32,
    /// The next value of each cell of the `modvar` variables.
    pub picked: Vec<Exact>,
    /// Only the variables whose values differ.
    changes: Vec<(u32, Exact)>,
    pub fault: Option<(String, Position)>,
    /// False if it faults before it comes to choosing.
    has_chosen: bool,
}

/// The values of a rule's choices, from those of all the variables that it modifies.
pub(super) fn choices_among(model: &Model, rule: u32, picked: &[Exact]) -> Option<Vec<Exact>> {
    let chosen = &model.ir().notes.rules.get(rule as usize)?.chosen;
    chosen.iter().map(|&place| picked.get(place as usize).cloned()).collect()
}

impl Runner {
    /// `None` unless the values are a state. It need not be an initial one.
    pub fn new(model: &Model, state: Vec<Exact>, functions: Functions) -> Option<Self> {
        let stepper = ExactStepper::at(model.ir().relation.as_ref()?, state, functions)?;
        Some(Self { model: model.clone(), stepper, fault: None, scratch: Vec::new() })
    }

    /// Starts in a state of the machine.
    pub fn in_state(model: &Model, state: &[u8]) -> Option<Self> {
        let code = model.0.rules.as_ref()?;
        let mut values = code.layout.unpack(state, &ExactStepper::budget())?;
        let hidden = values.split_off(model.ir().relation.as_ref()?.variables.len());
        Self::new(model, values, sampled(code, hidden))
    }

    /// The machine's state for this one, if its numbers fit.
    pub fn packed(&self) -> Option<Vec<u8>> {
        let hidden = self.stepper.functions.sampled.iter().flat_map(|sampled| &sampled.1);
        self.model.0.rules.as_ref()?.layout.pack(self.stepper.state().iter().chain(hidden), &self.stepper.budget)
    }

    /// What the step would do; `None` if it cannot be taken.
    pub fn preview(&mut self, rule: u32, choices: &[Exact]) -> Option<Taken> {
        let attempt = self.stepper.attempt(rule, choices).ok().filter(|_| self.fault.is_none())?;
        let mut taken = Taken { rule, picked: Vec::new(), changes: Vec::new(), fault: None, has_chosen: true };
        match attempt {
            Attempt::Refused => return None,
            Attempt::Faults => self.blame(&mut taken)?,
            Attempt::Leads(updates) => taken.changes = updates,
        }
        taken.changes.retain(|(variable, value)| self.stepper.state()[*variable as usize] != *value);
        for &(_, term) in &self.model.ir().notes.rules[rule as usize].modified {
            taken.picked.push(self.stepper.value(term).ok()?);
        }
        Some(taken)
    }

    pub fn complete(&mut self, taken: &Taken) {
        self.fault.clone_from(&taken.fault);
        self.stepper.update(taken.changes.clone());
    }

    pub fn take(&mut self, rule: u32, choices: &[Exact]) -> Option<Taken> {
        self.preview(rule, choices).inspect(|taken| self.complete(taken))
    }

    fn blame(&mut self, taken: &mut Taken) -> Option<()> {
        let Self { model, stepper, .. } = self;
        let notes = &model.ir().notes.rules[taken.rule as usize];
        let index = notes.hazards.iter().position(|hazard| stepper.holds(hazard.condition) == Ok(true))?;
        let name = stepper.relation.rules[taken.rule as usize].name.clone();
        let mut spelled = |term| stepper.value(term).ok().map(|value| value.spell(&[]));
        let what = match &notes.hazards[index].mishap {
            Mishap::Index { value, low, high } => {
                format!("uses index {} of an array with indices {low} to {high}", spelled(*value)?)
            }
            Mishap::InMacro => "indexes outside an array, within a macro".into(),
            Mishap::Store { value, high: None, .. } => format!("stores {} in a nat", spelled(*value)?),
            Mishap::Store { value, low, high: Some(high) } => {
                format!("stores {}, which is outside the range {low} to {high}", spelled(*value)?)
            }
        };
        taken.has_chosen = index >= notes.enable_hazards;
        taken.fault = Some((format!("`{name}` {what}"), model.position(notes.hazards[index].origin)));
        Some(())
    }

    /// Whether the rule has a step that does not fault; `None` if that cannot be told. For a rule that chooses values
    /// only the machine can tell, by listing them.
    pub fn is_enabled(&mut self, rule: u32) -> Option<bool> {
        let known = &self.stepper.relation.rules[rule as usize];
        if known.choices.is_empty() {
            return self.stepper.holds(known.guard).ok();
        }
        let (state, machine) = (self.packed()?, self.model.rule_machine(Watch::Nothing)?);
        self.scratch.resize(machine.scratch_len(), 0);
        machine.is_enabled(rule, &state, &mut self.scratch)
    }

    /// Whether it is known that the state stutters.
    pub fn has_ended(&mut self) -> bool {
        (0..self.stepper.relation.rules.len() as u32).all(|rule| self.is_enabled(rule) == Some(false))
    }

    pub fn proposition(&mut self, index: u32) -> Option<bool> {
        self.stepper.holds(self.stepper.relation.propositions[index as usize].holds).ok()
    }

    fn value(&self, variable: u32, value: &Exact) -> Value {
        let relation = &self.stepper.relation;
        let variable = &relation.variables[variable as usize];
        Value { name: variable.name.clone(), pid: None, value: value.spell(relation.names(variable.enumeration)) }
    }

    pub fn values(&self) -> Vec<Value> {
        (0..).zip(self.stepper.state()).map(|(variable, value)| self.value(variable, value)).collect()
    }

    /// The functions, wherever they have been applied.
    pub fn points(&self) -> Vec<Value> {
        let mut points = Vec::new();
        for (name, function) in &self.stepper.relation.functions {
            for (_, arguments, result) in self.stepper.functions.points.iter().filter(|point| point.0 == *function) {
                let arguments: Vec<String> = arguments.iter().map(|argument| argument.spell(&[])).collect();
                points.push(Value {
                    name: format!("{name}({})", arguments.join(", ")),
                    pid: None,
                    value: result.spell(&[]),
                });
            }
        }
        points
    }

    pub fn step(&self, taken: &Taken) -> Step {
        let rule = &self.stepper.relation.rules[taken.rule as usize];
        let mut statement = describe::statement(&self.model, rule.statement.0);
        if let Some((name, text)) = statement.text.split_once(':') {
            statement = Statement { process: name.into(), text: text.trim_start().into(), ..statement.clone() };
        }
        let modified = self.model.ir().notes.rules[taken.rule as usize].modified.iter().zip(&taken.picked);
        let chosen = modified.filter(|((_, term), _)| taken.has_chosen && rule.choices.binary_search(term).is_ok());
        Step {
            pid: rule.statement.0,
            statement,
            transition: Some(rule.name.clone()),
            chosen: chosen.map(|(&(variable, _), value)| self.value(variable, value)).collect(),
            changes: taken.changes.iter().map(|(variable, value)| self.value(*variable, value)).collect(),
            messages: Vec::new(),
            output: String::new(),
            notes: taken.fault.as_ref().map_or(Vec::new(), |fault| vec![fault.0.clone()]),
        }
    }
}
