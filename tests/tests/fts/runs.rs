//! Traces, trails, simulations and graphs.

use gimlet_kernel::{
    Engine, Exploration, GraphOptions, NoIncludes, Reason, Simulation, SourceFile, Trail, TrailError, Value, Violation,
};
use gimlet_tests::{check_model, compile_source, options};

use crate::{compile, search, source, violation};

const LEDGER: &str = include_str!("../../fixtures/ledger.fts");

fn listed(values: &[Value]) -> String {
    values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_trace_has_its_initial_state_and_each_transition_with_its_values() {
    let found = violation(
        "type Side = {left, right} local sum : array [Side] of real where sum = array [Side] of 0 local n : nat where n = 0
         Transition pay[to : Side, twice : bool]:
           enable twice modvar n modrel 0 < n' /\\ n' <= 3 assign sum[to] := sum[to] + n' / 2
         Invariant it: sum[right] != 1.5",
        "it",
    );
    let step = found.trace().next().unwrap();
    assert_eq!(listed(found.initial()), "sum[left] = 0, sum[right] = 0, n = 0");
    assert_eq!((step.transition.as_deref(), step.statement.line), (Some("pay[right, true]"), 3));
    assert_eq!([listed(&step.chosen), listed(&step.changes)], ["n = 3", "sum[right] = 3/2, n = 3"]);
    assert_eq!((found.steps(), found.is_shortest(), found.culprit().map(|at| at.line)), (1, true, Some(5)));
}

#[test]
fn a_saved_trail_still_opens_and_fits_only_its_model() {
    let trail = Trail::from_bytes(include_bytes!("../../fixtures/ledger.v2.trail")).unwrap();
    let replay = |text: &str| compile_source(&trail.source(SourceFile::new("m", text)), &mut NoIncludes).replay(&trail);
    let found = replay(&format!("% Layout does not count.\n{}", LEDGER.replace("/\\", "&&"))).unwrap();
    assert_eq!((found.kind(), found.steps()), (Violation::Invariant, 2));
    assert!(["fee(", "book = [", "/"].iter().all(|part| listed(found.initial()).contains(part)));
    assert!(matches!(replay(&LEDGER.replace("slot + 1", "slot + 2")), Err(TrailError::OtherModel(_))));
}

#[test]
fn each_transition_that_faults_is_an_error_of_its_own() {
    let model = compile(
        "local n : [0..2] where n = 1 Transition up: assign n := n + 1 Transition down[k : [2..3]]: assign n := n - k",
    );
    let options = options(|options| (options.max_errors, options.engine) = (5, Engine::Bfs));
    let outcome = check_model(&model, &options, 1 << 20).results.remove(0);
    let messages: Vec<_> = outcome.counterexample.iter().chain(&outcome.others).map(|found| found.message()).collect();
    assert_eq!(
        messages,
        ["`down[2]` stores -1, which is outside the range 0 to 2", "`up` stores 3, which is outside the range 0 to 2"]
    );
}

#[test]
fn what_the_eda_learns_fits_another_size() {
    let text = "local n : nat where n = 0 Transition up: assign n := n + 1 Transition reset: assign n := 0 Invariant it: n < N";
    let [small, large] = ["N=12", "N=40"].map(|size| compile_source(&source(text).define(size), &mut NoIncludes));
    let first = search(&small, "it", Engine::Eda);
    assert!(first.ngrams[0].statements.iter().all(|statement| statement.text == "up: assign n := n + 1"));
    let taught = options(|it| (it.properties, it.engine, it.learned) = (vec!["it".into()], Engine::Eda, first.learned));
    let second = check_model(&large, &taught, 4 << 20).results.remove(0);
    assert!(second.notes.is_empty() && second.counterexample.is_some_and(|found| found.steps() == 40));
}

#[test]
fn a_simulation_offers_the_choices_and_computes_exactly() {
    let model = compile(
        "local x : int where x = 1 local d : [0..2] where d = 0
         Transition grow: assign x := 1000000 * x Transition pick: enable x = 1 modvar d modrel d' > d
         Transition jam: enable d = 1 assign d := 3 Invariant it: d != 2",
    );
    let mut run = Simulation::new(&model, 0);
    assert_eq!(run.moves().iter().map(|steps| listed(&steps[0].chosen)).collect::<Vec<_>>(), ["", "d = 1", "d = 2"]);
    let ending = |moves: &[usize]| {
        let mut run = run.clone();
        moves.iter().for_each(|&index| drop(run.take(index).unwrap()));
        run.ending().and_then(|ending| ending.violation)
    };
    assert_eq!(
        [ending(&[1]), ending(&[2]), ending(&[1, 2])],
        [None, Some(Violation::Invariant), Some(Violation::Runtime)]
    );
    (0..5).for_each(|_| drop(run.take(0)));
    assert_eq!(run.values()[0].value, format!("1{}", "0".repeat(30)));
}

#[test]
fn the_seed_picks_the_initial_state_if_there_is_one() {
    let model = compile("local a : array [1..30] of bool");
    assert!((0..20).any(|seed| Simulation::new(&model, seed).values()[0].value == "true"));
    let ending = Simulation::new(&compile("local x : nat where x < 0"), 0).ending().unwrap();
    assert_eq!((ending.violation, ending.message.as_str()), (None, "the model has no initial state"));
}

#[test]
fn a_graph_has_every_initial_state_and_marks_faults() {
    let model = compile("local n : [0..2] where n < 2 Transition up[k : [1..1]]: assign n := n + k");
    let graph = Exploration::new(&model, &GraphOptions::default()).unwrap().finish();
    assert_eq!(graph.nodes().map(|node| node.initial).collect::<Vec<_>>(), [true, true, false]);
    let edges: Vec<_> = graph.edges().map(|edge| (edge.label, edge.to, edge.fault.is_some())).collect();
    assert_eq!(
        edges,
        [(Some(1), false), (Some(2), false), (None, true)].map(|(to, faults)| ("up[1]".to_string(), to, faults))
    );
    let visits = graph.follow(&search(&model, "runtime", Engine::Bfs).counterexample.unwrap()).unwrap();
    assert_eq!(
        visits.iter().map(|it| (it.edge, it.node)).collect::<Vec<_>>(),
        [(None, Some(1)), (Some(1), Some(2)), (Some(2), None)]
    );
    let endless = Exploration::new(&compile("local n : nat"), &GraphOptions::default()).unwrap().finish();
    assert_eq!(endless.incomplete(), Some(Reason::Unsupported));
}

#[test]
fn a_fault_replays_when_another_variable_copies_a_choice() {
    for text in [
        "local x : real where x = 0.5 local z, n : [0..1] where z = 0, n = 0
         Transition t: modvar x, z modrel x' = z' assign n := n - 1",
        "local a : array [0..1] of bool local x : real where x = 0.5 local z : int where z = 2
         Transition t: enable a[z] modvar x, z modrel x' = z'",
    ] {
        let outcome = search(&compile(text), "runtime", Engine::Bfs);
        assert_eq!(outcome.counterexample.map(|found| found.kind()), Some(Violation::Runtime), "{text}");
    }
}
