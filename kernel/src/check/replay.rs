//! Executes a trail and confirms its violation, by another route than the search took.
//!
//! Atomic runs are taken a step at a time, and a lasso is judged by evaluating the formula on it, with no automaton.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::HashMap;

use super::claim::OwnedClaim;
use super::property::Property;
use super::stepper::{Stepper, stepwise};
use super::{Counterexample, Model, Trail, TrailError, describe};
use crate::lang::ltl::holds_on_lasso;
use crate::model::digraph::Digraph;
use crate::model::ir::PropertyKind;
use crate::system::{ClaimMove, Endings, Marks, TransitionSystem, Violation};

pub(super) fn replay(model: &Model, trail: Trail) -> Result<Counterexample, TrailError> {
    replay_with(model, trail, None)
}

/// What a run shows to a temporal property.
#[derive(Default)]
struct Observed {
    /// The states that it sees. For a lasso, the last comes before the cycle's first.
    states: Vec<Vec<u8>>,
    /// The index of the cycle's first such state, the state in which it starts, and the steps before it.
    cycle_start: Option<(usize, Vec<u8>, u64)>,
    marks: Marks,
    moves_in_cycle: Vec<u8>,
    steps: u64,
}

/// `claim` is the property's, if the caller has it at hand.
pub(super) fn replay_with(
    model: &Model,
    trail: Trail,
    claim: Option<&OwnedClaim>,
) -> Result<Counterexample, TrailError> {
    let body = &trail.0;
    let property = property_of(model, &trail)?;
    let is_temporal = matches!(body.kind, Violation::Claim | Violation::Cycle);
    require(is_temporal == (property != Property::Safety), "its violation is not one of its property")?;

    let mut stepper = Stepper::new(model);
    let mut observed = execute(&mut stepper, &trail, property)?;
    let record = stepper.record.clone();
    let mut found = Counterexample::new(model, trail, observed.steps);
    let kind = found.kind();
    let has_ended = matches!(kind, Violation::Deadlock | Violation::Claim | Violation::Cycle)
        && stepper.choices().is_empty()
        && stepper.record.error.is_none();
    match kind {
        Violation::Assertion => {
            let (failure, statement) =
                record.failure.ok_or(TrailError::NoViolation("no assertion fails in its last step"))?;
            found.blame(describe::failure(model, failure, statement), statement);
        }
        Violation::Runtime => {
            let (error, statement) =
                record.error.ok_or(TrailError::NoViolation("its last step is no run-time error"))?;
            require(!error.cuts_search(), "its last step is beyond the checker's limits")?;
            found.blame(describe::error(model, error, statement), statement);
        }
        Violation::Deadlock => {
            require(has_ended && !model.machine().rests_validly(&stepper.state), "it does not end in a deadlock")?;
            (found.message, found.place) =
                (describe::deadlock(model, &stepper.state), model.machine().place(&stepper.state));
            found.stuck = describe::processes(model, &stepper.state);
        }
        Violation::Claim | Violation::Cycle => {
            require(stepper.record.error.is_none(), "it ends in a run-time error")?;
            judge_temporal(&mut found, property, claim, &mut stepper, &mut observed, has_ended)?;
        }
        Violation::Invariant => return Err(TrailError::NoViolation("the model has no invariant")),
        Violation::Unreachable => return Err(TrailError::NoViolation("no run shows that a state is unreachable")),
    }
    found.values = describe::globals(model, &stepper.state);
    Ok(found)
}

/// The property that the trail is about, if it is this model's.
pub(super) fn property_of(model: &Model, Trail(body): &Trail) -> Result<Property, TrailError> {
    if body.fingerprint != model.0.fingerprint {
        return Err(TrailError::OtherModel(body.model_name.clone()));
    }
    let property = Property::named(model, &body.property).ok().and_then(|named| named.first().copied());
    property.ok_or_else(|| TrailError::NoSuchProperty(body.property.clone()))
}

pub(super) fn require(condition: bool, otherwise: &'static str) -> Result<(), TrailError> {
    if condition { Ok(()) } else { Err(TrailError::NoViolation(otherwise)) }
}

fn execute(stepper: &mut Stepper, trail: &Trail, property: Property) -> Result<Observed, TrailError> {
    let (model, run) = (stepper.model.clone(), &trail.0.run);
    let machine = stepwise(&model);
    let mut observed = Observed::default();
    for (index, turn) in (0..).zip(run.turns.iter().map(Some).chain([None])) {
        if run.cycle_start == Some(index) {
            observed.cycle_start = Some((observed.states.len(), stepper.state.clone(), observed.steps));
        }
        // The last state of a cycle is its first again, unless the cycle has no step.
        let closes_cycle = turn.is_none() && run.cycle_start.is_some_and(|start| start < index);
        let is_seen = || property.sees_atomic_runs() || !machine.is_transient(&stepper.state);
        if property != Property::Safety && !closes_cycle && stepper.record.error.is_none() && is_seen() {
            observed.states.push(stepper.state.clone());
            if observed.cycle_start.is_some() {
                observed.marks.merge(&Marks::of_state(&machine, &stepper.state, &mut stepper.scratch));
            }
        }
        let Some(&turn) = turn else { break };
        stepper.take_turn(turn).ok_or(TrailError::ImpossibleStep(observed.steps + 1))?;
        if trail.0.kind != Violation::Assertion {
            stepper.finish_turn();
        }
        observed.steps += turn.steps();
        if observed.cycle_start.is_some() {
            for pid in [Some(turn.mover), turn.receiver].into_iter().flatten().map(|pick| pick.pid) {
                observed.marks.take([pid.into()], machine.fairness());
                observed.moves_in_cycle.extend((!observed.moves_in_cycle.contains(&pid)).then_some(pid));
            }
        }
    }
    Ok(observed)
}

fn judge_temporal(
    found: &mut Counterexample,
    property: Property,
    claim: Option<&OwnedClaim>,
    stepper: &mut Stepper,
    observed: &mut Observed,
    has_ended: bool,
) -> Result<(), TrailError> {
    let model = stepper.model.clone();
    let machine = stepwise(&model);
    let repeats_last = has_ended && property.endings() == Endings::Stutter;
    let mut loops_to = observed.states.len().checked_sub(1).filter(|_| repeats_last);
    if found.kind() == Violation::Cycle {
        let (first, state, steps) = observed.cycle_start.take().ok_or(TrailError::NoViolation("it has no cycle"))?;
        require(state == stepper.state && (steps < observed.steps || repeats_last), "its cycle does not close")?;
        require(first < observed.states.len(), "its cycle lies inside an atomic sequence")?;
        found.is_unfair = !observed.marks.neglected(machine.fairness()).is_empty();
        require(!(found.is_unfair && found.trail().0.is_fair), "its cycle is unfair")?;
        (loops_to, found.cycle_start) = (Some(first), Some(steps));
        found.stuck = describe::processes(&model, &stepper.state);
        found.stuck.retain(|process| !observed.moves_in_cycle.contains(&(process.pid as u8)));
    }

    let states = &observed.states;
    let is_violated = match (found.kind(), property.negation(&model), loops_to) {
        (Violation::Cycle, Some(negation), Some(start)) => {
            let scratch = core::cell::RefCell::new(&mut stepper.scratch);
            holds_on_lasso(&negation, states.len(), start, |position, proposition| {
                machine.proposition(&states[position], proposition, &mut scratch.borrow_mut()) == Some(true)
            })
        }
        (kind, _, _) => {
            let built = if claim.is_none() { OwnedClaim::of(&model, property).ok().flatten() } else { None };
            let claim = claim.or(built.as_ref());
            claim.is_some_and(|claim| accepts(claim, stepper, states, loops_to, kind == Violation::Cycle))
        }
    };
    require(is_violated, "its run satisfies the property")?;
    found.message = message(&model, property, found.kind(), has_ended);
    Ok(())
}

/// Whether the claim has a run over the states that ends in its violation, or, with `by_cycle`, accepts for ever.
fn accepts(
    claim: &OwnedClaim,
    stepper: &mut Stepper,
    states: &[Vec<u8>],
    loops_to: Option<usize>,
    by_cycle: bool,
) -> bool {
    let machine = stepwise(&stepper.model);
    let private =
        |state: &[u8]| claim.private.iter().flat_map(|bytes| &state[bytes.clone()]).copied().collect::<Vec<u8>>();
    let Some(first) = states.first() else { return false };
    claim.with(machine, |automaton| {
        // A node is a position in the run, the claim's state, and its private variables.
        let mut nodes = vec![(0, automaton.initial(), private(first))];
        let mut numbers = HashMap::<_, u32>::from([(nodes[0].clone(), 0)]);
        let mut graph = Digraph(Vec::new());
        while let Some((position, at, variables)) = nodes.get(graph.0.len()).cloned() {
            let (mut targets, mut from) = (Vec::new(), 0);
            loop {
                let mut state = states[position].clone();
                claim.private.iter().cloned().flatten().zip(&variables).for_each(|(at, &byte)| state[at] = byte);
                let Some((number, claim_move)) =
                    automaton.next_move(&machine, at, from, &mut state, &mut stepper.scratch)
                else {
                    break;
                };
                from = number + 1;
                let next = match claim_move {
                    ClaimMove::Violation => return true,
                    ClaimMove::InStep(to) if position + 1 < states.len() => Some((position + 1, to)),
                    ClaimMove::InStep(to) => loops_to.map(|start| (start, to)),
                    ClaimMove::Alone(to) => Some((position, to)),
                    ClaimMove::Undefined => None,
                };
                targets.extend(next.map(|(position, to)| {
                    *numbers.entry((position, to, private(&state))).or_insert_with_key(|node| {
                        nodes.push(node.clone());
                        nodes.len() as u32 - 1
                    })
                }));
            }
            graph.0.push(targets);
        }
        let is_accepting = |(is_cyclic, node): (bool, &(usize, u32, Vec<u8>))| {
            is_cyclic && automaton.acceptance(node.1).is_accepting()
        };
        by_cycle && graph.cyclic_nodes().into_iter().zip(&nodes).any(is_accepting)
    })
}

pub(super) fn message(model: &Model, property: Property, kind: Violation, has_ended: bool) -> String {
    let run = match kind {
        Violation::Cycle if has_ended => "this run, which ends and so stays in its last state",
        Violation::Cycle => "this run, which repeats its cycle for ever",
        _ => "this run, whatever follows",
    };
    match (property, property.kind(model)) {
        (_, Some(PropertyKind::Ltl { text, .. })) => format!("`{text}` is false on {run}"),
        (Property::Accept, _) => format!("an accept label is passed for ever on {run}"),
        (Property::Progress, _) => "no progress label is passed in the cycle of this run".into(),
        _ => format!("the never claim matches {run}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::trail::{Pick, Run, Turn};
    use crate::lang::{NoIncludes, Source, SourceFile};

    const MODEL: &str = "bit tick, done;
        active proctype clock() { do :: tick = !tick :: atomic { skip; do :: tick = !tick od } od }
        active proctype job() { done = 1; assert(!tick) }
        ltl finishes { <> done } ltl ticks { []<> tick } ltl waits { [] !done }
        never { accept: do :: !done od }";

    /// Replays turns, given as a process and an option, that claim to violate a property.
    fn forged(property: &str, kind: Violation, is_fair: bool, turns: &[(u8, u32)], cycle_start: Option<u64>) -> String {
        let model = Model::compile(&Source::promela(SourceFile::new("m", MODEL)), &mut NoIncludes).unwrap();
        let turns = turns.iter().map(|&(pid, option)| Turn { mover: Pick { pid, option }, receiver: None }).collect();
        let trail = Trail::new(&model, property.into(), kind, is_fair, Run { turns, cycle_start });
        match model.replay(&trail) {
            Ok(_) => "accepted".into(),
            Err(TrailError::NoViolation(why)) => why.into(),
            Err(error) => format!("{error}"),
        }
    }

    const TICK: (u8, u32) = (0, 0);
    const JOB: (u8, u32) = (1, 0);

    #[test]
    fn a_lasso_must_close_accept_and_be_fair() {
        let lasso = |property, is_fair, turns: &[_], start| forged(property, Violation::Cycle, is_fair, turns, start);
        for property in ["finishes", "never"] {
            assert_eq!(lasso(property, false, &[TICK, TICK], Some(0)), "accepted");
            assert_eq!(lasso(property, true, &[TICK, TICK], Some(0)), "its cycle is unfair");
            assert_eq!(lasso(property, false, &[TICK], Some(0)), "its cycle does not close");
            assert_eq!(lasso(property, false, &[TICK], Some(1)), "its cycle does not close");
            assert_eq!(lasso(property, false, &[TICK], Some(7)), "it has no cycle");
            assert_eq!(lasso(property, false, &[JOB, TICK, TICK], Some(1)), "its run satisfies the property");
            assert_eq!(
                lasso(property, false, &[(0, 1), TICK, TICK], Some(1)),
                "its cycle lies inside an atomic sequence"
            );
        }
        assert_eq!(lasso("ticks", false, &[TICK, TICK], Some(0)), "its run satisfies the property");
    }

    #[test]
    fn a_finite_trail_must_end_in_the_violation_that_it_names() {
        let finite = |property, kind, turns: &[_]| forged(property, kind, false, turns, None);
        assert_eq!(finite("safety", Violation::Assertion, &[TICK, JOB, JOB]), "accepted");
        assert_eq!(finite("safety", Violation::Assertion, &[JOB, JOB]), "no assertion fails in its last step");
        assert_eq!(finite("safety", Violation::Runtime, &[TICK, JOB, JOB]), "its last step is no run-time error");
        assert_eq!(finite("safety", Violation::Deadlock, &[TICK]), "it does not end in a deadlock");
        assert_eq!(finite("waits", Violation::Claim, &[JOB]), "accepted");
        assert_eq!(finite("waits", Violation::Claim, &[TICK]), "its run satisfies the property");
        assert_eq!(
            finite("waits", Violation::Assertion, &[TICK, JOB, JOB]),
            "its violation is not one of its property"
        );
    }

    #[test]
    fn a_step_that_does_not_exist_or_is_not_enabled_is_refused() {
        for turns in [[TICK, (9, 0)], [TICK, (0, 2)], [TICK, (0, u32::MAX)], [(0, 1), JOB]] {
            assert_eq!(
                forged("safety", Violation::Deadlock, false, &turns, None),
                "step 2 of the trail cannot be taken"
            );
        }
    }
}
