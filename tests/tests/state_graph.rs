//! The state graph: its nodes against a check's count, its edges through atomic runs, and its limits.

use gimlet_kernel::{Exploration, GraphOptions, Reason, StateGraph, Violation};
use gimlet_tests::{compile, safety, states};

const COUNTERS: &str = "byte a, b; active proctype p() { do :: a = (a + 1) % 20 :: b = (b + 1) % 20 od }";

fn start(text: &str, change: impl FnOnce(&mut GraphOptions)) -> Exploration {
    let mut options = GraphOptions::default();
    change(&mut options);
    Exploration::new(&compile(text), &options).unwrap()
}

fn graph(text: &str) -> StateGraph {
    let graph = start(text, |_| {}).finish();
    assert_eq!(graph.incomplete(), None);
    graph
}

fn labels_from_the_start(graph: &StateGraph) -> Vec<String> {
    graph.edges().filter(|edge| edge.from == 0).map(|edge| edge.label).collect()
}

#[test]
fn the_nodes_are_the_states_that_a_check_counts() {
    for text in [
        include_str!("../../examples/alternating_bit.pml"),
        include_str!("../../examples/peterson.pml"),
        include_str!("../../examples/philosophers.pml"),
        "byte x; active [2] proctype p() { atomic { x++; if :: x++ :: x == 1 fi; x > 1; assert(x < 3); x = 0 } }",
        "int i; active proctype p() { d_step { do :: i < 20000 -> i++ :: else -> break od; i = 1 }; i = 2 }",
    ] {
        assert_eq!(graph(text).nodes().len() as u64, states(text), "{text}");
    }
}

#[test]
fn each_branch_of_an_atomic_run_is_an_edge() {
    let graph = graph("byte x; active proctype p() { atomic { x = 1; if :: x = 2 :: x = 3 fi; x++ } }");
    assert_eq!(labels_from_the_start(&graph), ["p:0 x = 1; x = 2; fi; x++", "p:0 x = 1; x = 3; fi; x++"]);
    assert_eq!([1, 2].map(|node| graph.state(node).unwrap().values[0].value.clone()), ["3", "4"]);
    assert_eq!(graph.state(99), None);
}

#[test]
fn branches_that_meet_again_do_not_multiply() {
    let text =
        "active proctype p() { byte i; atomic { do :: i < 99 -> if :: skip :: true fi; i++ :: else -> break od } }";
    let edges: Vec<_> = graph(text).edges().filter(|edge| edge.from == 0).collect();
    assert_eq!((edges.len(), edges[0].moves.len()), (1, 32));
    assert!(edges[0].steps > 297 && edges[0].label.ends_with(&format!("... ({} steps)", edges[0].steps)));
}

#[test]
fn a_rendezvous_is_one_edge_of_two_processes() {
    let graph = graph("chan c = [0] of { bit }; active proctype s() { c!1 } active proctype r() { c?1 }");
    assert_eq!(labels_from_the_start(&graph), ["s:0 c!1; r:1 c?1"]);
}

#[test]
fn deadlocks_and_valid_ends_are_told_apart() {
    let graph = graph("bit b; active proctype p() { if :: b = 1; false :: b = 0; end: false fi }");
    let marks: Vec<_> = graph.nodes().map(|node| (node.initial, node.deadlock, node.valid_end)).collect();
    assert_eq!(marks, [(true, false, false), (false, true, false), (false, false, true)]);
}

#[test]
fn faults_and_endless_runs_are_edges_and_no_deadlocks() {
    let graph = graph(
        "byte x; active proctype p() { do
         :: atomic { skip; if :: assert(x) :: skip fi; x = 0 }
         :: x = 1 / x
         :: atomic { x = 1; do :: x++ od }
         od }",
    );
    let edges: Vec<_> = graph.edges().map(|edge| (edge.to, edge.endless, edge.fault.map(|it| it.kind))).collect();
    let (assertion, runtime) = (Some(Violation::Assertion), Some(Violation::Runtime));
    assert_eq!(
        edges,
        [(Some(0), false, assertion), (Some(0), false, None), (None, false, runtime), (None, true, None)]
    );
    assert!(graph.nodes().all(|node| !node.deadlock));
}

#[test]
fn a_model_without_an_initial_state_is_refused() {
    let model = compile("byte zero; active proctype p() { byte x = 1 / zero; skip }");
    let error = Exploration::new(&model, &GraphOptions::default()).unwrap_err();
    assert!(error.to_string().contains("no initial state: division by zero"), "{error}");
}

#[test]
fn a_limit_on_states_keeps_the_nearest_and_says_so() {
    assert_eq!(start(COUNTERS, |it| it.max_states = 400).finish().incomplete(), None);
    for max_states in [0, 1, 399] {
        let graph = start(COUNTERS, |it| it.max_states = max_states).finish();
        assert_eq!((graph.incomplete(), graph.nodes().len() as u32), (Some(Reason::Incomplete), max_states));
        for node in graph.nodes() {
            assert_eq!(node.partial, graph.edges().filter(|edge| edge.from == node.id).count() < 2);
            assert!(!node.deadlock);
        }
    }
}

#[test]
fn a_limit_on_bytes_is_never_passed() {
    for max_bytes in (0..20_000).step_by(331) {
        let mut exploration = start(COUNTERS, |it| it.max_bytes = max_bytes);
        assert!(!exploration.run(u64::MAX) && exploration.bytes() <= max_bytes);
        let graph = exploration.finish();
        assert_eq!(graph.incomplete(), Some(Reason::Memory));
        assert!(graph.nodes().all(|node| !node.deadlock));
        assert!(graph.edges().all(|edge| graph.state(edge.to.unwrap()).is_some()));
    }
}

#[test]
fn the_slices_of_fuel_make_no_difference() {
    let text = include_str!("../../examples/alternating_bit.pml");
    let mut exploration = start(text, |_| {});
    while exploration.run(1) {}
    let sliced = exploration.stop(Reason::Time);
    assert!(sliced.incomplete().is_none() && sliced.edges().eq(graph(text).edges()));

    let mut exploration = start(text, |_| {});
    assert!(exploration.run(10));
    assert_eq!(exploration.stop(Reason::Time).incomplete(), Some(Reason::Time));
}

#[test]
fn a_counterexample_is_a_path_of_the_graph() {
    for (text, ends_at_a_node) in [
        (include_str!("../../examples/philosophers.pml"), true),
        ("byte x; active proctype p() { x++; atomic { x++; if :: x = 5 :: x = 7 fi; assert(x == 5); x++ } }", false),
        ("byte x; active proctype p() { x++; x = 1 / (x - 1) }", false),
    ] {
        let (graph, found) = (graph(text), safety(text).counterexample.unwrap());
        let (visits, edges): (_, Vec<_>) = (graph.follow(&found).unwrap(), graph.edges().collect());
        for pair in visits.windows(2) {
            let edge = &edges[pair[1].edge.unwrap() as usize];
            assert_eq!(Some(edge.from), pair[0].node);
            match pair[1].node {
                Some(_) => assert_eq!((edge.to, u64::from(edge.steps)), (pair[1].node, pair[1].steps - pair[0].steps)),
                None => assert_eq!(edge.fault.as_ref().unwrap().message, found.message()),
            }
        }
        let last = visits.last().unwrap();
        assert_eq!((last.steps, last.node.is_some()), (found.steps(), ends_at_a_node));
        assert_eq!(self::graph(COUNTERS).follow(&found), None);
    }
}
