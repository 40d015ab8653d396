//! Executes a trail in exact values and confirms its violation. A lasso is judged by the formula itself.

use alloc::{format, string::String, sync::Arc, vec, vec::Vec};

use super::runner::{Runner, Taken, choices_among};
use super::values::{RunValues, exact};
use crate::check::claim::OwnedClaim;
use crate::check::property::Property;
use crate::check::replay::{message, property_of, require};
use crate::check::{Counterexample, Model, Step, Trail, TrailError, describe};
use crate::lang::Position;
use crate::lang::ltl::holds_on_lasso;
use crate::model::formula::{Formula, Node};
use crate::model::relation::Fairness;
use crate::model::relation::stepper::{ExactStepper, Functions};
use crate::model::rules::Watch;
use crate::system::{ClaimMove, Cursor, Enumeration, TransitionSystem, Violation, Visitor};

const TOO_LARGE: TrailError = TrailError::NoViolation("its numbers are too large to compute with");

/// A trail's steps, taken one by one.
pub(in crate::check) struct Trace<'a> {
    pub runner: Runner,
    trail: &'a Trail,
    values: &'a RunValues,
    steps: usize,
    picked: usize,
}

impl<'a> Trace<'a> {
    /// `None` unless the trail starts in an initial state. `functions` replace its own.
    pub fn new(model: &Model, trail: &'a Trail, functions: Option<Functions>) -> Option<Self> {
        let (values, relation, budget) =
            (trail.0.values.as_deref()?, model.ir().relation.as_ref()?, ExactStepper::budget());
        let functions = functions.or_else(|| values.functions(relation, &budget))?;
        let mut runner = Runner::new(model, exact(&values.initial, &budget)?, functions)?;
        runner.stepper.holds(relation.initial).ok()?.then_some(Self { runner, trail, values, steps: 0, picked: 0 })
    }

    /// `None` at the end, or if the step cannot be taken.
    pub fn advance(&mut self) -> Option<Taken> {
        let (rule, model) = (self.trail.0.run.turns.get(self.steps)?.mover.option, &self.runner.model);
        let count = model.ir().notes.rules.get(rule as usize)?.modified.len();
        let picked = exact(self.values.picked.get(self.picked..self.picked + count)?, &self.runner.stepper.budget)?;
        let choices = choices_among(model, rule, &picked)?;
        (self.steps, self.picked) = (self.steps + 1, self.picked + count);
        // Of a step that faults, a device knows only the values that are chosen, not those that are defined.
        self.runner.take(rule, &choices).filter(|taken| taken.picked == picked || taken.fault.is_some())
    }
}

impl Iterator for Trace<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Step> {
        (0..skipped).try_for_each(|_| self.advance().map(drop))?;
        self.advance().map(|taken| self.runner.step(&taken))
    }
}

pub(in crate::check) fn replay(model: &Model, trail: Trail) -> Result<Counterexample, TrailError> {
    replay_with(model, trail, None, None)
}

/// `claim` is the property's, if the caller has it at hand. Given `functions`, the trail keeps the points it needs.
pub(super) fn replay_with(
    model: &Model,
    mut trail: Trail,
    claim: Option<&OwnedClaim>,
    functions: Option<Functions>,
) -> Result<Counterexample, TrailError> {
    let (property, kind, keeps_points) = (property_of(model, &trail)?, trail.0.kind, functions.is_some());
    let negation = property.negation(model);
    let is_lasso = kind == Violation::Cycle && negation.is_some();
    require(is_lasso || kind == property.finite_violation(model), "its violation is not one of its property")?;
    let trace = Trace::new(model, &trail, functions);
    let mut trace = trace.ok_or(TrailError::NoViolation("it does not start in an initial state"))?;
    let (mut initial, steps) = (trace.runner.values(), trail.0.run.turns.len());
    let cycle_start = trail.0.run.cycle_start.filter(|&start| is_lasso && start <= steps as u64);
    require(cycle_start.is_some() == is_lasso, "it has no cycle")?;
    let word = execute(&mut trace, negation.as_ref(), cycle_start.map(|start| start as usize))?;

    let mut runner = trace.runner;
    let (message, culprit) = match (property.watch(model), runner.fault.take(), &negation) {
        (Watch::Runtime, fault, _) => {
            let (message, culprit) = fault.ok_or(TrailError::NoViolation("its last step is no run-time error"))?;
            (message, Some(culprit))
        }
        (_, Some(_), _) => return Err(TrailError::NoViolation("it ends in a run-time error")),
        (Watch::Invariant(proposition), ..) => {
            require(!runner.proposition(proposition).ok_or(TOO_LARGE)?, "the invariant holds in its last state")?;
            broken_invariant(model, property)
        }
        (_, _, negation) => {
            let has_ended = cycle_start.is_none_or(|start| start == steps as u64) && runner.has_ended();
            let is_violated = match (cycle_start, negation) {
                (Some(start), Some(negation)) => {
                    require(start < steps as u64 || has_ended, "its cycle does not close")?;
                    let length = if has_ended { steps + 1 } else { steps };
                    holds_on_lasso(negation, length, start as usize, |position, index| word.truth(position, index))
                }
                _ => {
                    let built = if claim.is_none() { OwnedClaim::of(model, property).ok().flatten() } else { None };
                    claim.or(built.as_ref()).is_some_and(|claim| word.is_doomed(model, claim, steps + 1, has_ended))
                }
            };
            require(is_violated, "its run satisfies the property")?;
            (message(model, property, kind, has_ended), None)
        }
    };
    let (relation, last) = (&runner.stepper.relation, trail.0.run.turns.last().copied());
    if let Some(values) = trail.0.values.as_mut().filter(|_| keeps_points) {
        Arc::make_mut(values).set_points(relation, &runner.stepper.functions.points);
    }
    initial.extend(runner.points());
    let mut found = Counterexample::new(model, trail, steps as u64);
    (found.message, found.culprit, found.cycle_start) = (message, culprit, cycle_start);
    found.place = last.map_or(0, |last| relation.rules[last.mover.option as usize].statement.0.into());
    (found.initial, found.values) = (initial, runner.values());
    Ok(found)
}

/// What to say of an invariant that is false, and where it is written.
pub(super) fn broken_invariant(model: &Model, property: Property) -> (String, Option<Position>) {
    let Property::Declared(index) = property else { return Default::default() };
    let (ir, statement) = (model.ir(), model.ir().notes.properties[index]);
    let message =
        format!("the invariant `{}` is false: {}", ir.properties[index].name, ir.statements[statement.index()].text);
    (message, describe::culprit(model, statement.0))
}

/// The truths of a formula's propositions along a run.
#[derive(Default)]
struct Word {
    /// In order.
    propositions: Vec<u32>,
    truths: Vec<bool>,
}

/// Takes all steps. Of a lasso it requires that the cycle closes and is fair.
fn execute(trace: &mut Trace, formula: Option<&Formula>, cycle_start: Option<usize>) -> Result<Word, TrailError> {
    let (relation, turns) = (trace.runner.stepper.relation.clone(), &trace.trail.0.run.turns);
    let mut is_used = vec![false; relation.propositions.len()];
    for node in formula.iter().flat_map(|formula| &formula.nodes) {
        if let &Node::Proposition(index) = node {
            is_used[index as usize] = true;
        }
    }
    let mut word = Word::default();
    word.propositions.extend((0..).zip(is_used).filter_map(|(index, is_used)| is_used.then_some(index)));
    // A fair rule that the cycle never takes must be disabled: a strong one all through it, and a weak one somewhere.
    let mut neglected: Vec<Fairness> = relation.rules.iter().map(|rule| rule.fairness).collect();
    for turn in &turns[cycle_start.unwrap_or(turns.len())..] {
        neglected.get_mut(turn.mover.option as usize).into_iter().for_each(|fairness| *fairness = Fairness::None);
    }
    let mut anchor = None;
    for position in 0..=turns.len() {
        for &index in &word.propositions {
            word.truths.push(trace.runner.proposition(index).ok_or(TOO_LARGE)?);
        }
        if cycle_start == Some(position) {
            anchor = Some(trace.runner.stepper.state().to_vec());
        }
        for (rule, fairness) in (0..).zip(&mut neglected).filter(|it| anchor.is_some() && *it.1 != Fairness::None) {
            let is_disabled = trace.runner.is_enabled(rule) == Some(false);
            require(is_disabled || *fairness == Fairness::Weak, "its cycle is unfair")?;
            if is_disabled && *fairness == Fairness::Weak {
                *fairness = Fairness::None;
            }
        }
        if position < turns.len() {
            trace.advance().ok_or(TrailError::ImpossibleStep(position as u64 + 1))?;
        }
    }
    if let Some(anchor) = anchor {
        require(anchor == trace.runner.stepper.state(), "its cycle does not close")?;
        require(!neglected.contains(&Fairness::Weak), "its cycle is unfair")?;
    }
    Ok(word)
}

impl Word {
    fn truth(&self, position: usize, proposition: u32) -> bool {
        let found = self.propositions.binary_search(&proposition);
        found.is_ok_and(|index| self.truths[position * self.propositions.len() + index])
    }

    /// Whether the claim comes to its violation on the first `length` positions, of which the last may repeat.
    fn is_doomed(&self, model: &Model, claim: &OwnedClaim, length: usize, repeats: bool) -> bool {
        claim.with(model.machine(), |automaton| {
            let mut reached = vec![automaton.initial()];
            for position in 0..length {
                let (stays, mut next, mut done) = (repeats && position + 1 == length, Vec::new(), 0);
                while let Some(&at) = reached.get(done) {
                    let (mut from, state) = (0, &mut position.to_le_bytes());
                    while let Some((number, claim_move)) = automaton.next_move(self, at, from, state, &mut []) {
                        let into = if stays { &mut reached } else { &mut next };
                        match claim_move {
                            ClaimMove::Violation => return true,
                            ClaimMove::InStep(to) if !into.contains(&to) => into.push(to),
                            _ => {}
                        }
                        from = number + 1;
                    }
                    done += 1;
                }
                reached = next;
            }
            false
        })
    }
}

/// A claim reads it through states that are positions.
impl TransitionSystem for Word {
    fn max_state_len(&self) -> usize {
        size_of::<usize>()
    }

    fn edges(&self, _: Option<&[u8]>, _: &mut Cursor, _: &mut [u8], _: &mut Visitor) -> Enumeration {
        Enumeration::Complete
    }

    fn proposition(&self, state: &[u8], index: u32, _: &mut [u8]) -> Option<bool> {
        Some(self.truth(usize::from_le_bytes(state.try_into().ok()?), index))
    }
}
