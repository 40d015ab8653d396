//! Promela under the symbolic engines.

use gimlet_kernel::{Engine, Reason, Verdict, Violation};
use gimlet_tests::compile;

use crate::{asking, assert_z3_accepts, decide, example};

const SYMBOLIC: [Engine; 3] = [Engine::Cegar, Engine::Bmc, Engine::Bdd];

#[test]
fn free_running_counters_are_proved() {
    for engine in [Engine::Cegar, Engine::Auto] {
        let outcome = decide(&compile(&example("counters.pml")), &asking("safety", engine));
        assert_eq!((outcome.verdict, outcome.engine), (Verdict::Holds, Engine::Cegar));
        assert_z3_accepts(outcome.certificate.unwrap().smtlib());
    }
}

#[test]
fn counters_wrap_round() {
    let text = |check| {
        format!("int a = 2147483645, b = 2147483645; active proctype p() {{ do :: a++; assert({check}); b++ od }}")
    };
    for engine in [Engine::Cegar, Engine::Bmc] {
        assert_eq!(decide(&compile(&text("a - b == 1")), &asking("safety", engine)).verdict, Verdict::Holds);
        let outcome = decide(&compile(&text("a > b")), &asking("safety", engine));
        assert_eq!(outcome.verdict, Verdict::Violated(Violation::Assertion));
        assert_eq!(outcome.counterexample.unwrap().steps(), 8);
    }
}

#[test]
fn every_kind_of_violation_is_found_in_as_few_steps_as_by_search() {
    let cases = [
        ("byte n; active [2] proctype p() { n++; n < 2; n-- }", "safety"),
        ("byte i, a[3]; active proctype p() { do :: a[i] = 1; i++ od }", "safety"),
        (
            "chan c = [0] of { byte }; active proctype s() { c!1; c!0 } active proctype r() { byte v; do :: c?v; v = 6 / v od }",
            "safety",
        ),
        ("chan c = [2] of { byte }; init { byte v; c!1; c!2; c?v; assert(v == 2) }", "safety"),
        ("byte n; active [2] proctype p() { atomic { n++; n-- }; n++ } ltl low { [] (n < 2) }", "low"),
    ];
    for (text, property) in cases {
        let mut explicit = asking(property, Engine::Bfs);
        explicit.reduce = false;
        let (model, summary) =
            (compile(text), |it: gimlet_kernel::Outcome| (it.verdict, it.counterexample.map(|found| found.steps())));
        let expected = summary(decide(&model, &explicit));
        assert!(expected.1.is_some(), "{text}");
        for engine in SYMBOLIC {
            assert_eq!(summary(decide(&model, &asking(property, engine))), expected, "{engine:?}: {text}");
        }
    }
}

#[test]
fn what_they_cannot_take_is_named_with_its_line() {
    let spawning = compile("proctype p() { skip }\ninit {\n do\n :: run p()\n od }");
    let live = compile("bit b; active proctype p() { b = 1 } ltl set { <> b }");
    let labelled = compile("bit b; active proctype p() { accept: do :: b = 1 :: b == 0 -> progress: skip od }");
    for engine in SYMBOLIC {
        for name in ["accept", "progress"] {
            assert_eq!(decide(&labelled, &asking(name, engine)).verdict, Verdict::Inconclusive(Reason::Unsupported));
        }
        let outcome = decide(&spawning, &asking("safety", engine));
        assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Unsupported));
        assert!(
            outcome.message.as_ref().is_some_and(|it| it.contains("run") && it.contains("line 4")),
            "{:?}",
            outcome.message
        );
        assert_eq!(decide(&live, &asking("set", engine)).verdict, Verdict::Inconclusive(Reason::Unsupported));
    }
}

#[test]
fn an_invariant_is_known_in_every_spelling_and_nothing_else_is_taken_for_one() {
    let model =
        |formula: &str| compile(&format!("byte n; active proctype p() {{ n = 1; n = 2 }} ltl f {{ {formula} }}"));
    let verdict = |formula: &str, engine| decide(&model(formula), &asking("f", engine)).verdict;
    let invariants = [
        "!<> (n == N)",
        "!<> <> (n == N)",
        "[] [] !(n == N)",
        "[] ((n == 9 <-> n < 9) || (n == N -> n == 9))",
        "!<> ![] (n != N)",
        "[] (n < 9) && [] (n != N)",
        "!(<> (n == 9) || <> (n == N))",
    ];
    for formula in invariants {
        assert_eq!(verdict(&formula.replace('N', "3"), Engine::Bdd), Verdict::Holds, "{formula}");
        assert!(matches!(verdict(&formula.replace('N', "2"), Engine::Bdd), Verdict::Violated(_)), "{formula}");
    }
    for formula in ["[] (n < 2) || [] (n > 0)", "!(<> (n == 1) && <> (n == 2))", "<> [] (n == 1)", "![] (n < 3)"] {
        assert_eq!(verdict(formula, Engine::Bdd), Verdict::Inconclusive(Reason::Unsupported), "{formula}");
    }
}

#[test]
fn an_endless_atomic_run_is_no_proof_of_a_formula() {
    let model = compile("int g; active proctype p() { atomic { g = 1; do :: g = 1 od } } ltl zero { [] (g == 0) }");
    for engine in SYMBOLIC.into_iter().chain([Engine::Auto]) {
        assert_eq!(decide(&model, &asking("zero", engine)).verdict, Verdict::Inconclusive(Reason::Incomplete));
    }
}

#[test]
fn a_run_time_error_neither_breaks_a_formula_nor_lets_it_hold() {
    let model = compile("byte i, a[2]; active proctype p() { do :: a[i] = 1; i++ od } ltl low { [] (i < 9) }");
    for engine in SYMBOLIC {
        let outcome = decide(&model, &asking("low", engine));
        assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Incomplete), "{engine:?}");
    }
}
