//! The abstraction loop alone, with no inferred invariants and no IC3.

use gimlet_kernel::{Engine, Method, Model, NoIncludes, Outcome, Predicates, Reason, Refinement, Verdict};
use gimlet_tests::compile_source;

use crate::{asking, assert_z3_accepts, decide, example, fts, fts_source};

fn textbook(model: &Model, property: &str, predicates: Predicates, refine: Refinement) -> Outcome {
    let mut options = asking(property, Engine::Auto);
    (options.predicates, options.refine, options.abstractions) = (Some(predicates), Some(refine), true);
    decide(model, &options)
}

#[test]
fn it_proves_bakery() {
    let model = fts(&example("bakery.fts"));
    for refine in [Refinement::Wp, Refinement::Interpolate] {
        for predicates in [Predicates::Given, Predicates::Auto] {
            let outcome = textbook(&model, "mutex", predicates, refine);
            let reasoning = outcome.reasoning.unwrap();
            assert_eq!((outcome.verdict, reasoning.method), (Verdict::Holds, Some(Method::Abstraction)));
            assert!(reasoning.inferred.is_empty());
            assert_eq!(reasoning.rounds[0].predicates.is_empty(), predicates == Predicates::Given);
            assert_eq!(reasoning.rounds.len() > 1, predicates == Predicates::Given);
            assert_z3_accepts(outcome.certificate.unwrap().smtlib());
        }
    }
}

const STAIRS: &str = "Transition System
    local step : int where step = 0
    local phase : {climbing, resting} where phase = climbing
    Transition climb: enable phase = climbing assign step := step + 1, phase := resting
    Transition descend: enable phase = resting assign step := step - 1, phase := climbing
    Predicate step >= 0
    Invariant above_ground: step >= 0";

#[test]
fn one_new_predicate_removes_a_spurious_path() {
    for refine in [Refinement::Wp, Refinement::Interpolate] {
        let outcome = textbook(&fts(STAIRS), "above_ground", Predicates::Given, refine);
        assert_eq!(outcome.verdict, Verdict::Holds);
        let [first, second] = &outcome.reasoning.unwrap().rounds[..] else { panic!("{refine:?}") };
        assert_eq!((first.path.clone().unwrap(), first.spurious), (vec!["climb".into(), "descend".into()], true));
        assert_eq!(first.added, ["step <= 0"]);
        assert_eq!((second.predicates.len(), second.states, &second.path), (2, Some(3), &None));
    }
}

#[test]
fn the_graph_has_the_spurious_path_on_it() {
    let outcome = textbook(&fts(STAIRS), "above_ground", Predicates::Given, Refinement::None);
    assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Incomplete));
    let graph = outcome.reasoning.unwrap().rounds.remove(0).graph.unwrap();
    let [start, middle, end] = [0, 1, 2].map(|step| &graph.states[graph.path[step]]);
    assert!(start.initial && !middle.bad && end.bad);
    assert_eq!(end.facts, ["phase = climbing", "step < 0"]);
    for (pair, name) in graph.path.windows(2).zip(["climb", "descend"]) {
        assert!(graph.edges.iter().any(|edge| [edge.from, edge.to] == pair && edge.transition == name));
    }
}

#[test]
fn a_predicate_that_the_user_adds_completes_the_proof() {
    let source = fts_source(&example("driver_lock.fts"));
    let verdict = |source| {
        textbook(&compile_source(&source, &mut NoIncludes), "discipline", Predicates::Given, Refinement::None).verdict
    };
    assert_eq!(verdict(source.clone()), Verdict::Inconclusive(Reason::Incomplete));
    assert_eq!(verdict(source.predicate("served = seen")), Verdict::Holds);
}

#[test]
fn sign_and_parity_need_no_refinement() {
    let sign = textbook(&fts(&example("sign.fts")), "rising", Predicates::Given, Refinement::None);
    let parity = textbook(&fts(&example("parity.fts")), "last_is_white", Predicates::Given, Refinement::None);
    assert_eq!(
        [(sign.verdict, sign.states), (parity.verdict, parity.states)],
        [(Verdict::Holds, 4), (Verdict::Holds, 1)]
    );
}
