//! Proofs of infinite-state systems, with no hints, and the invariants that they hand over.

use gimlet_kernel::{Engine, Method, Verdict, Violation};

use crate::{asking, assert_z3_accepts, decide, example, fts, z3};

#[test]
fn auto_proves_the_examples_and_z3_accepts_the_proofs() {
    let proved = [
        ("bakery.fts", "mutex"),
        ("peterson.fts", "mutex"),
        ("driver_lock.fts", "discipline"),
        ("robot.fts", "no_crash"),
        ("sign.fts", "rising"),
        ("parity.fts", "last_is_white"),
        ("parity.fts", "runtime"),
    ];
    for (file, property) in proved {
        let mut options = asking(property, Engine::Auto);
        options.certify = true;
        let outcome = decide(&fts(&example(file)), &options);
        assert_eq!(outcome.verdict, Verdict::Holds, "{file}");
        let certificate = outcome.certificate.unwrap();
        assert!(certificate.clauses().len() <= 10, "{file}: {:?}", certificate.clauses());
        assert_z3_accepts(certificate.smtlib());
        // As a property of the model, the text must hold in its turn.
        let extended = format!("{}Invariant again: {}", example(file), certificate.fts().unwrap());
        assert_eq!(decide(&fts(&extended), &asking("again", Engine::Bmc)).verdict, Verdict::Holds, "{file}");
    }
}

#[test]
fn a_script_with_a_wrong_invariant_is_refuted() {
    let outcome = decide(&fts(&example("bakery.fts")), &asking("mutex", Engine::Cegar));
    let script = outcome.certificate.unwrap().smtlib().to_owned();
    let (head, rest) = script.split_once(") Bool\n").unwrap();
    let (_, tail) = rest.split_once('\n').unwrap();
    let mutex = "(not (and (= |ann| 2) (= |bob| 2)))";
    for wrong in ["true", "false", mutex] {
        assert!(z3(&format!("{head}) Bool {wrong})\n{tail}")).contains(&"sat".into()), "{wrong}");
    }
}

#[test]
fn a_real_counterexample_is_shortest_and_replays_with_its_values() {
    let model = fts(&example("robot.fts"));
    for engine in [Engine::Cegar, Engine::Bmc] {
        let outcome = decide(&model, &asking("clearance", engine));
        assert_eq!(outcome.verdict, Verdict::Violated(Violation::Invariant));
        let found = outcome.counterexample.unwrap();
        assert_eq!((found.steps(), found.is_shortest()), (3, true));
        assert_eq!(model.replay(found.trail()).unwrap().steps(), 3);
    }
}

/// Each needs another kind of invariant, and would unroll for ever on preconditions alone.
#[test]
fn counting_loops_are_proved_by_inference() {
    let loops = [
        (
            "Transition t: assign x := x + 2, y := y + 5 Transition u: assign x := x - 4, y := y - 10",
            "x = 2000 --> y = 5000",
        ),
        ("Transition t: assign x := x + 15 Transition u: assign x := x - 6", "x != 1000"),
        (
            "Transition t: enable x < 90000 assign x := x + 1, y := y + 2 Transition u: enable x < 90000 assign x := x + 1, y := y + 7",
            "y <= 630000",
        ),
        (
            "Transition t: enable x < 4000 assign x := x + 1, y := if x < 2000 then y + 1 else y - 1",
            "x = 4000 --> y = 0",
        ),
    ];
    for (transitions, invariant) in loops {
        let text =
            format!("Transition System local x, y : int where x = 0, y = 0 {transitions} Invariant safe: {invariant}");
        let outcome = decide(&fts(&text), &asking("safe", Engine::Cegar));
        assert_eq!(
            (outcome.verdict, outcome.reasoning.unwrap().method),
            (Verdict::Holds, Some(Method::Inference)),
            "{text}"
        );
        assert_z3_accepts(outcome.certificate.unwrap().smtlib());
    }
}

#[test]
fn arrays_and_functions_are_proved_about_any_cell() {
    let text = "Transition System
        value f : int --> int
        in n, k : int
        local from, to : array [int] of int
        local i : int where i = 0
        Transition step: enable i < n assign to[i] := f(from[i]), i := i + 1
        Invariant mapped: i >= n /\\ 0 <= k /\\ k < n --> to[k] = f(from[k])
        Invariant copied: i >= n /\\ 0 <= k /\\ k < n --> to[k] = from[k]";
    let model = fts(text);
    assert_z3_accepts(decide(&model, &asking("mapped", Engine::Auto)).certificate.unwrap().smtlib());
    assert_eq!(decide(&model, &asking("copied", Engine::Cegar)).counterexample.unwrap().steps(), 1);
}

#[test]
fn numbers_are_mathematical() {
    let text = "Transition System local x : int where x = 1
        Transition double: assign x := 1000000000000 * x
        Invariant positive: x > 0
        Invariant small: x < 1000000000000000000000000000000000000000";
    assert_eq!(decide(&fts(text), &asking("positive", Engine::Auto)).verdict, Verdict::Holds);
    assert_eq!(decide(&fts(text), &asking("small", Engine::Auto)).counterexample.unwrap().steps(), 4);
}

#[test]
fn a_property_that_says_always_is_an_invariant() {
    let text =
        example("bakery.fts") + "Property apart: ann = served ==> bob != served Property low: [] (ann_ticket < 3)";
    assert_eq!(decide(&fts(&text), &asking("apart", Engine::Cegar)).verdict, Verdict::Holds);
    assert_eq!(decide(&fts(&text), &asking("low", Engine::Cegar)).verdict, Verdict::Violated(Violation::Claim));
}
