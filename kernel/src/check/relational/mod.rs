//! Counterexamples, simulations and graphs of a model whose behaviour is a relation.
//!
//! Engines search it in machine numbers or as formulas. Whatever they find is taken again here in exact values.

mod replay;
mod runner;
mod simulation;
#[cfg(test)]
mod tests;
mod values;

use alloc::{sync::Arc, vec, vec::Vec};

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

pub(super) use self::replay::{Trace, replay};
pub(super) use self::runner::Runner;
pub(super) use self::simulation::Rules;
pub(super) use self::values::RunValues;
use super::claim::OwnedClaim;
use super::property::Property;
use super::trail::{Pick, Run, Turn};
use super::transcribe::tighten;
use super::{Counterexample, Model, Statement, Trail, describe};
use crate::logic::{Op, Terms};
use crate::memory::GiveUp;
use crate::model::ir::PropertyKind;
use crate::model::relation::Witness;
use crate::model::relation::exact::{Exact, Values};
use crate::model::relation::stepper::{ExactStepper, Functions};
use crate::model::rules::compile::RuleCode;
use crate::model::rules::{RuleMachine, Watch};
use crate::system::{Label, TransitionSystem, Violation};

/// A rule, and the values for its choices.
type Move = (u32, Vec<Exact>);

impl Model {
    /// `None` for a model of processes.
    pub(super) fn rule_machine(&self, watch: Watch) -> Option<RuleMachine<'_>> {
        self.0.rules.as_ref().map(|code| RuleMachine::new(code.tables(), watch))
    }
}

impl Property {
    pub(super) fn watch(self, model: &Model) -> Watch {
        match (self, self.kind(model)) {
            (Self::Safety, _) => Watch::Runtime,
            (_, Some(&PropertyKind::Invariant(proposition))) => Watch::Invariant(proposition),
            _ => Watch::Nothing,
        }
    }

    /// How a finite run violates it.
    fn finite_violation(self, model: &Model) -> Violation {
        match self.watch(model) {
            Watch::Runtime => Violation::Runtime,
            Watch::Invariant(_) => Violation::Invariant,
            Watch::Nothing => Violation::Claim,
        }
    }
}

/// In a trail, the position of a rule stands where that of a process's option would.
fn turn(rule: u32) -> Turn {
    Turn { mover: Pick { pid: 0, option: rule }, receiver: None }
}

/// The transitions that a complete search never took. `marks` has a byte for each.
pub(super) fn unreached(model: &Model, marks: &[u8]) -> Vec<Statement> {
    let statements = (0..).zip(marks).zip(&model.ir().statements);
    let missed = statements.filter(|&((_, &mark), statement)| mark == 0 && statement.written);
    missed.map(|((index, _), _)| describe::statement(model, index)).collect()
}

/// The rule of one of the machine's edges, and the values that it chose.
pub(super) fn chosen(model: &Model, state: &[u8], choice: u64, scratch: &mut [u8]) -> Option<Move> {
    let (machine, code) = (model.rule_machine(Watch::Runtime)?, model.0.rules.as_ref()?);
    let (rule, outcome) = machine.outcome(Some(state), choice, scratch)?;
    if model.ir().relation.as_ref()?.rules[rule as usize].choices.is_empty() {
        return Some((rule, Vec::new()));
    }
    let next = code.layout.unpack(outcome, &ExactStepper::budget())?;
    let modified = &model.ir().notes.rules[rule as usize].modified;
    let picked: Vec<Exact> = modified.iter().map(|&(variable, _)| next[variable as usize].clone()).collect();
    Some((rule, runner::choices_among(model, rule, &picked)?))
}

/// A search's path, replayed exactly. A claim's own moves are dropped.
pub(super) fn from_path(
    model: &Model,
    (property, claim): (Property, Option<&OwnedClaim>),
    kind: Violation,
    choices: &[u64],
    cycle_start: Option<usize>,
) -> Option<Counterexample> {
    let machine = model.rule_machine(Watch::Runtime)?;
    let mut scratch = vec![0; machine.scratch_len()];
    let mut state = machine.outcome(None, *choices.first()?, &mut scratch)?.1.to_vec();
    let runner = Runner::in_state(model, &state)?;
    // Until the lasso is tightened, a turn stands for a choice.
    let (mut run, mut numbers, mut moves) = (Run::default(), HashMap::new(), Vec::new());
    let mut hashes = vec![xxh3_64(&state)];
    for (position, &choice) in choices.iter().enumerate().skip(1) {
        if cycle_start == Some(position) {
            run.cycle_start = Some(run.turns.len() as u64);
        }
        if choice < Label::CLAIM_ALONE {
            let taken = chosen(model, &state, choice, &mut scratch)?;
            let number = *numbers.entry(taken.clone()).or_insert(moves.len());
            moves.extend((number == moves.len()).then_some(taken));
            run.turns.push(turn(number as u32));
            state = machine.outcome(Some(&state), choice, &mut scratch)?.1.to_vec();
            hashes.push(xxh3_64(&state));
        }
    }
    tighten(&mut run, &hashes);
    let mut moves = run.turns.iter().map(|turn| moves[turn.mover.option as usize].clone());
    confirm(runner, (property, claim), kind, &mut moves, run.cycle_start)
}

/// A symbolic engine's finite run, replayed exactly. Its constants belong to `terms`.
pub(super) fn from_witness(
    model: &Model,
    property: Property,
    terms: &Terms,
    witness: &Witness,
) -> Option<Counterexample> {
    let (relation, budget) = (model.ir().relation.as_ref()?, ExactStepper::budget());
    let exact = |constants: &[_]| {
        let value = |&term| Values::default().of(terms, term, &budget, &mut |_, _| Err(GiveUp::Undecided)).ok();
        constants.iter().map(value).collect::<Option<Vec<Exact>>>()
    };
    let mut functions = Functions::default();
    for &(application, result) in &witness.points {
        let Op::Apply(function) = terms.op(application) else { return None };
        let result = exact(&[result.negated_if(application.is_negated())])?.pop()?;
        // An engine may have functions of its own.
        if relation.functions.iter().any(|known| known.1 == function) {
            functions.add((function, exact(terms.operands(application))?, result));
        }
    }
    let (mut moves, mut rest) = (Vec::new(), &witness.choices[..]);
    for &rule in &witness.rules {
        moves.push((rule, exact(rest.split_off(..relation.rules.get(rule as usize)?.choices.len())?)?));
    }
    let runner = Runner::new(model, exact(&witness.initial)?, functions)?;
    confirm(runner, (property, None), property.finite_violation(model), &mut moves.into_iter(), None)
}

/// Writes the run as a trail, and replays that.
fn confirm(
    mut runner: Runner,
    (property, claim): (Property, Option<&OwnedClaim>),
    kind: Violation,
    moves: &mut dyn Iterator<Item = Move>,
    cycle_start: Option<u64>,
) -> Option<Counterexample> {
    let model = runner.model.clone();
    let (mut values, mut run) = (RunValues::starting(runner.stepper.state()), Run { turns: Vec::new(), cycle_start });
    for (rule, choices) in moves {
        values.add_picked(&runner.take(rule, &choices)?.picked);
        run.turns.push(turn(rule));
    }
    let mut trail = Trail::new(&model, property.name(&model), kind, false, run);
    trail.0.values = Some(Arc::new(values));
    replay::replay_with(&model, trail, claim, Some(runner.stepper.functions)).ok()
}

/// The functions that a state of the machine stands for, given the values of its hidden variables.
fn sampled(code: &Arc<RuleCode>, hidden: Vec<Exact>) -> Functions {
    let mut functions = Functions::default();
    functions.sampled = code.samples.is_some().then(|| (code.clone(), hidden));
    functions
}
