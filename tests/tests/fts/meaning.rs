//! What the language means, a rule at a time.

use gimlet_kernel::{Engine, NoIncludes, SourceFile, Verdict, Violation};
use gimlet_tests::{check_model, compile_source, options};

use crate::{bfs, compile, holds, search, source, states, violation};

/// Each formula is true of the model's states, and its negation is not.
#[track_caller]
fn assert_true(model: &str, formulas: &[&str]) {
    for formula in formulas {
        assert!(holds(model, "Invariant", formula), "{formula}");
        assert!(!holds(model, "Invariant", &format!("!({formula})")), "{formula}");
    }
}

#[test]
fn keywords_have_any_case_and_operators_have_synonyms() {
    let model = "LOCAL sign, parity, Sign : Rat WHERE sign == 1, parity = 2, Sign = 3 % a comment
        (* another /* *) /* and (* */ // the last
        Local t : int * (* *) {a : bool * int} where t = (1, {a := (TRUE, 5)})";
    assert_true(model, &["sign < parity && ~(Sign<-1) || false", "FALSE -> false <-> True", "t.2.a.2 = 5", "t.1=1.0"]);
    assert_eq!(states("local x : [0..1]\r\n\u{a0}\u{200b}local y : [0..2]\r\u{1a}"), 6);
}

#[test]
fn operators_bind_and_group_as_the_table_says() {
    assert_true(
        "local x : int where x = 4 local p, q : bool where p, !q",
        &[
            "!x = 1",
            "-x mod 3 = 2",
            "x - 1 - 1 = 2 /\\ x div 2 * 2 + 1 = 5 /\\ 2 + x * 3 = 14 /\\ x / 2 / 2 = 1",
            "q --> p --> q",
            "p \\/ q /\\ q",
            "!(q --> q <--> q)",
            "(1 + if q then 1 else 2 + 3) = 6",
            "(if q then 1 else if p then 2 else 3) = 2",
            "!(q /\\ Forall i : bool . i \\/ p) /\\ Exists i, j : [1..3], k : bool . i + j = 6 /\\ k",
            "(array [bool] of -x)[p] = -4",
        ],
    );
    let counter = "local n : [0..2] where n = 0 Transition up Just: enable n < 2 assign n := n + 1";
    assert!(holds(counter, "Property", "[]n = 0 --> false"));
    assert!(holds(counter, "Property", "n = 0 Until n = 1 Until n = 2 /\\ n = 0"));
    assert!(!holds(counter, "Property", "n < 3 ==> n = 0 <--> true"));
}

#[test]
fn arithmetic_is_exact_and_rounds_down() {
    assert_true(
        "local x : int where x = -7 local r : real where r = 0.1 macro K = 2 * 3 - 4",
        &[
            "x div K = -4 /\\ x mod K = 1 /\\ K * x = x * K /\\ x / K = -3.5",
            "r + 0.2 = 0.3 /\\ 3 * (r / 3) = r /\\ r / 0.5 = 0.2 /\\ x < r",
            "100000000000000000000000000001 mod 10 = 1 /\\ x < 100000000000000000000000000000",
            "Forall i : [1..3] . (i * x) div i = x",
        ],
    );
}

#[test]
fn whole_values_are_compared_chosen_and_assigned() {
    let model = "type Side = {left, right} type Account = {balance : real, open : bool}
        local bank : array [Side] of Account where bank = array [Side] of {balance := 0, open := true}
        local side : Side where side = left
        local memory : array [int] of int where memory = array [int] of 7
        Transition go: enable side = left
          assign bank[side] := if bank[right].open then {balance := 1 / 2, open := false} else bank[side],
            side := right, memory[-5] := 1, memory[9] := 7";
    assert_eq!(states(model), 2);
    assert_true(
        model,
        &["(bank[left] != bank[right]) = (side = right)", "(memory = array [int] of 7) = (side = left)"],
    );
    assert_true(model, &["side = right --> bank[left].balance = 0.5 /\\ memory[-5] + memory[0] = 8"]);
}

#[test]
fn what_the_initial_condition_leaves_open_is_arbitrary_and_parameters_stay() {
    assert_eq!(states("in n : [1..3] out x : [0..3] where x <= n local b : bool Initially x > 0"), 12);
    let outcome = bfs("local x : [0..3] where x > 5 Invariant never: false", "never");
    assert_eq!((outcome.verdict, outcome.notes.len()), (Verdict::Holds, 1));
    assert!(holds("local x : nat where x < 0", "Property", "false"));
    assert_eq!(states(""), 1);
}

#[test]
fn assignment_is_parallel_and_the_later_target_wins() {
    let model =
        "local x, y, i : [0..2] where x = 1, y = 2, i = 0 local a : array [0..2] of [0..2] where a = array [0..2] of 0
        Transition t: enable i = 0 assign (x, y) := (y, x), i := 1, a[i] := 1, a[0] := 2, a[2] := a[0] + 1";
    assert_true(model, &["i = 1 --> x = 2 /\\ y = 1 /\\ a[0] = 2 /\\ a[1] = 0 /\\ a[2] = 1", "i = 0 \\/ a[0] = 2"]);
    assert_eq!(states(model), 2);
}

#[test]
fn modrel_picks_next_values_within_their_types_and_may_disable() {
    assert_eq!(states("local x : [0..3] where x = 0 Transition t: modvar x modrel x' = x + 1"), 4);
    assert_eq!(states("local x : nat where x = 2 Transition t: modrel x' = x - 1 modvar x"), 3);
    assert_eq!(states("local x, y : [0..2] where x = 0, y = 0 Transition t: modvar x assign y := x'"), 3);
    let blocked = "local x : [0..3] where x = 3 Transition t Just: modvar x modrel x' > x";
    assert!(!holds(blocked, "Property", "<>(x = 0)"));
}

#[test]
fn a_step_faults_only_where_evaluation_gets_to_the_fault() {
    let model = |fields: &str| {
        format!(
            "local a : array [0..1] of bool local i : int where i = 2 local n : nat where n = 0 macro here = a[i] Transition t: {fields}"
        )
    };
    for fields in [
        "enable i < 2 /\\ a[i]",
        "enable i = 2 \\/ here",
        "enable i < 2 --> a[i]",
        "enable if i = 2 then true else a[i]",
        "enable Exists k : [0..2] . a[k] \\/ k = 1",
        "enable false assign n := n - 1",
        "modvar n modrel a[i] assign a[i] := true",
    ] {
        assert_eq!(bfs(&model(fields), "runtime").verdict, Verdict::Holds, "{fields}");
    }
    for (fields, message) in [
        ("enable a[i] /\\ i < 2", "`t` uses index 2 of an array with indices 0 to 1"),
        ("enable (i = 2) <--> here modvar n modrel false", "`t` indexes outside an array, within a macro"),
        ("enable Forall k : [-1..0] . k < 0 /\\ a[k]", "`t` uses index -1 of an array with indices 0 to 1"),
        ("assign a[i + 1] := true", "`t` uses index 3 of an array with indices 0 to 1"),
        ("assign n := n - 1", "`t` stores -1 in a nat"),
        (
            "modvar i modrel 0 <= i' /\\ i' <= 3 /\\ i' != 2 assign a[i'] := true",
            "`t` uses index 3 of an array with indices 0 to 1",
        ),
    ] {
        let found = violation(&model(fields), "safety");
        assert_eq!((found.kind(), found.steps(), found.message()), (Violation::Runtime, 1, message), "{fields}");
    }
    let overwritten =
        violation("local a : array [0..1] of [0..1]\nTransition t: assign a[0] := 2, a[0] := 1", "runtime");
    assert_eq!(overwritten.culprit().map(|at| (at.line, at.column)), Some((3, 30)));
}

#[test]
fn a_faulting_step_does_not_exist_for_properties_fairness_or_stuttering() {
    let model = "local n : [0..1] where n = 0 Transition up Compassionate: assign n := n + 1";
    assert_eq!(violation(model, "runtime").steps(), 2);
    assert!(holds(model, "Invariant", "n <= 1") && holds(model, "Property", "<>[](n = 1)"));
    assert!(!holds(model, "Property", "[]<>(n = 0)"));
    assert!(!holds(&format!("{model} Transition idle:"), "Property", "[]<>(n = 0)"));
}

#[test]
fn a_bad_index_elsewhere_makes_the_whole_formula_false() {
    let model = "local a : array [0..1] of bool local i : [0..2] where i = 2";
    assert!(!holds(model, "Invariant", "a[i] \\/ true") && holds(model, "Invariant", "true \\/ a[i]"));
    assert_eq!(states(&format!("{model}, a[i] \\/ !a[i]")), 0);
    assert!(!holds(model, "Property", "[]!(a[i] /\\ false)") && holds(model, "Property", "![](a[i] \\/ true)"));
    assert!(
        !holds(model, "Property", "a[i] \\/ true \\/ <>false") && holds(model, "Property", "<>false \\/ a[i] \\/ true")
    );
    assert!(!holds(model, "Property", "a[i] ==> true") && holds(model, "Property", "a[i] ==> <>false"));
}

#[test]
fn only_a_state_with_no_enabled_transition_stutters() {
    let model = "local n : [0..2] where n = 0 Transition up: enable n < 2 assign n := n + 1";
    for formula in [
        "()(n = 1)",
        "<>[](n = 2)",
        "n = 2 ==> ()(n = 2)",
        "n < 3 Awaits false",
        "Exists k : [0..2] . Eventually Always n = k",
    ] {
        assert!(holds(model, "Property", formula), "{formula}");
    }
    assert!(!holds(model, "Property", "n < 3 Until false") && !holds(model, "Property", "()()()(n = 0)"));
}

#[test]
fn each_instance_has_its_own_fairness() {
    let model = |fairness: &str, enable: &str| {
        format!(
            "local tick : bool local seen : array [0..1] of bool where !seen[0], !seen[1]
             Transition clock Just: assign tick := !tick
             Transition see[i : [0..1]] {fairness}: enable {enable} assign seen[i] := true"
        )
    };
    let all_seen = |fairness, enable| holds(&model(fairness, enable), "Property", "Forall i : [0..1] . <> seen[i]");
    assert_eq!([all_seen("", "true"), all_seen("NoFairness", "true"), all_seen("Just", "true")], [false, false, true]);
    assert_eq!([all_seen("Just", "tick"), all_seen("Compassionate", "tick")], [false, true]);
    // A step takes only the transition that made it, even if another would have made the same.
    let twins = "local x : [0..1] where x = 0 Transition stay: Transition move Just: modvar x";
    assert!(!holds(twins, "Property", "<>(x = 1)"));
}

#[test]
fn properties_are_judged_on_their_own_and_have_any_name_but_runtime() {
    let model = compile(
        "local n : [0..3] where n = 0 Transition up: enable n < 3 assign n := n + 1
         Invariant safety: n > 0 Invariant progress: n < 3 Property accept: true Predicate n = 1 Abstract n by parity",
    );
    let report = check_model(&model, &options(|options| options.engine = Engine::Bfs), 1 << 20);
    let steps = |outcome: &gimlet_kernel::Outcome| outcome.counterexample.as_ref().map(|found| found.steps());
    let results: Vec<_> = report.results.iter().map(|outcome| (outcome.property.as_str(), steps(outcome))).collect();
    assert_eq!(results, [("runtime", None), ("safety", Some(0)), ("progress", Some(3)), ("accept", None)]);
    assert_eq!(search(&model, "safety", Engine::Bfs).verdict, Verdict::Violated(Violation::Invariant));
}

#[test]
fn defines_formulas_and_further_items_come_from_outside() {
    let text = "macro N = 2 local x : [LOW..N] Property ltl_0: true";
    let given = source(text).define("N=9").define("LOW").define("N=LOW + 3").define("M=1").ltl("[](x < N)");
    let model = compile_source(&given.claims(SourceFile::new("more", "Invariant low: x >= LOW")), &mut NoIncludes);
    let report = check_model(&model, &options(|options| options.engine = Engine::Bfs), 1 << 20);
    let results: Vec<_> =
        report.results.iter().map(|it| (it.property.as_str(), it.verdict == Verdict::Holds)).collect();
    assert_eq!(results, [("runtime", true), ("ltl_0", true), ("low", true), ("ltl_1", false)]);
    assert_eq!((report.results[0].states, report.diagnostics[0].message.as_str()), (4, "the model has no macro `M`"));
}

#[test]
fn a_premise_that_is_never_true_and_a_transition_that_is_never_taken_are_pointed_out() {
    let model = compile(
        "local a : array [0..1] of bool where !a[0], !a[1] Transition set: assign a[1] := true Transition dead: enable a[0]
         Property some: Forall i, j : [0..1] . i != j --> [](a[i] --> <>true) Property none: a[0] ==> false",
    );
    let report = check_model(&model, &options(|options| options.engine = Engine::Bfs), 1 << 20);
    let messages: Vec<_> = report.diagnostics.iter().map(|warning| warning.message.as_str()).collect();
    assert_eq!(messages, ["`none` holds vacuously: `a[0]` is never true"]);
    assert_eq!(
        report.results[0].unreached.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(),
        ["dead: enable a[0]"]
    );
}
