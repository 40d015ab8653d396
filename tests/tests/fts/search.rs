//! What explicit search can list, and what it says where it cannot.

use gimlet_kernel::{Check, Engine, Reason, Verdict, Violation};
use gimlet_tests::{check_model, options};

use crate::{bfs, compile, holds, search, states, violation};

#[test]
fn unbounded_types_are_finite_where_the_formulas_bound_them() {
    for (text, count) in [
        ("local x : int where -2 <= x, 3 * x < 10", 6),
        ("local x : int where x = 0 \\/ x = 1000000000000 \\/ x = -5", 3),
        ("local x, y, z : int where 0 <= x, x < y, y < z, z <= 4", 10),
        ("local x, y : nat where 2 * x + 3 * y <= 6", 7),
        ("local x : int where (if x < 0 then -x else x) <= 3, x mod 2 = 1", 4),
        ("local x : int local r : real where r = 0.5 \\/ r = 2.5, 0 <= x, x < r", 4),
        ("local r : real where r >= 1.5, r <= 1.5", 1),
        ("local x : [0..100000] where x mod 25000 = 0", 5),
        ("local x, y : int where x = y + 1 /\\ y = 2 \\/ y = x /\\ x = 7", 2),
        ("type P = [1..50] local pc : array [P] of {idle, busy} Initially Forall i : P . pc[i] = idle", 1),
        ("type P = [1..50] local pc : array [P] of [0..9] Initially Forall i : P . pc[i] < 1 \\/ pc[i] < i - 47", 6),
        ("type P = [1..40] local t : array [P] of bool Initially Exists i : P . Forall j : P . t[j] <--> i = j", 40),
        ("local x : int where x = 0 Transition t: enable x < 9 modvar x modrel x < x' /\\ x' <= x + 3", 12),
        (
            "local x, y : nat where x + y = 0 Transition t: enable x + y < 3 modvar x, y modrel x' = x + 1 /\\ y' = y \\/ x' = x /\\ y' = y + 1",
            10,
        ),
        (
            "local m : array [int] of bool where m = array [int] of false Transition t[i : [1..3]]: assign m[9 * i] := !m[9 * i]",
            8,
        ),
    ] {
        assert_eq!(states(text), count, "{text}");
    }
}

#[test]
fn no_engine_says_holds_of_what_it_could_not_cover() {
    for text in [
        "local x : int where x > 5 Invariant it: x != 123456",
        "local x : int where x > 100000000000000000000 Invariant it: false",
        "local x : [0..100000000000] Invariant it: x != 123456",
        "local r : real where 0 < r, r < 1 Invariant it: r != 0.123",
        "local x : nat where x mod 1000 = 777 Invariant it: false",
        "local x : int where x = 0 Transition t: enable x = 0 modvar x modrel x' > 0 Invariant it: x != 123456",
        "local x : int where x = 1 Transition t: assign x := 2 * x Invariant it: x < 100000000000000000000000",
        "local r : real where r = 1 Transition t: assign r := r / 3 Invariant it: 1000000 * r > 0",
        "local x : int where x = 4611686018427387904 local y : int where y = x Invariant it: 3 * x + 2 * y < 0",
        "local m : array [int] of int Invariant it: m[77] != 123456",
        "value f : int --> int local x : int where x = 0 Invariant it: f(x) != 123456",
        "local i : int where i = 0 local m : array [int] of int where m = array [int] of 0
         Transition t: enable i < 99 assign m[i] := 1, i := i + 1 Invariant it: i < 99",
    ] {
        for engine in [Engine::Bfs, Engine::Dfs, Engine::AStar] {
            assert_eq!(
                search(&compile(text), "it", engine).verdict,
                Verdict::Inconclusive(Reason::Incomplete),
                "{text}"
            );
        }
    }
}

#[test]
fn a_state_whose_steps_were_not_all_listed_neither_stutters_nor_excuses_unfairness() {
    let rare = "local x : nat where x = 0 Transition t Just: modvar x modrel x' mod 1000 = 777";
    let overflowing = "local x : int where x = 4611686018427387904 Transition t Just: assign x := 2 * x";
    for model in [rare, overflowing] {
        for idle in ["", "Transition idle:"] {
            let outcome = bfs(&format!("{model} {idle} Property it: <>(x != 0 /\\ x != 4611686018427387904)"), "it");
            assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Incomplete), "{model} {idle}");
        }
    }
}

#[test]
fn samples_find_bugs_near_zero_and_near_bounds() {
    for (text, steps) in [
        ("local x, y : int Invariant it: x + y != -3 \\/ x > y", 0),
        ("in n : nat local x : int where x = 0 Transition t: modvar x modrel x' > n + 1000 Invariant it: x != 1004", 1),
        ("local x : [0..100000000000] Invariant it: x != 99999999999", 0),
        ("local r : real where r = 0 Transition t: modvar r modrel r < r' /\\ r' < 1 Invariant it: r < 0.9", 2),
        ("local m : array [int] of int where m[5] = 2 Invariant it: m[5] <= m[6]", 0),
        ("value f : int --> int where f(0) = 5, f(1) = 3 local x : int where x = f(1) Invariant it: f(x) = x", 0),
    ] {
        let found = violation(text, "it");
        assert_eq!((found.kind(), found.steps()), (Violation::Invariant, steps), "{text}");
    }
}

#[test]
fn a_function_keeps_one_meaning_through_a_run() {
    let model = "value f : int * bool --> bool local first, later : bool where first = f(n0, true), later = first";
    let text = format!(
        "in n0 : [0..3] {model} Transition t: assign later := f(n0, first \\/ !first) Invariant it: first = later"
    );
    assert_eq!(bfs(&text, "it").verdict, Verdict::Inconclusive(Reason::Incomplete));
    assert!(holds("value f : int --> int local b : bool where b Predicate f(0) = 0", "Invariant", "b"));
}

#[test]
fn samplers_find_a_bug_among_more_initial_states_than_could_be_listed() {
    let model = compile(
        "local a : array [1..40] of bool local n : nat where n = 0 Transition t: assign n := n + 1 Invariant it: n < 5",
    );
    for engine in [Engine::Random, Engine::Eda] {
        let options = options(|it| (it.properties, it.engine, it.shorten) = (vec!["it".into()], engine, false));
        let outcome = check_model(&model, &options, 4 << 20).results.remove(0);
        assert_eq!(outcome.counterexample.map(|found| found.steps()), Some(5), "{engine:?}");
    }
}

#[test]
fn distances_steer_to_a_deep_bug() {
    let model = compile(
        "type P = [1..12] local n : array [P] of [0..9] Initially Forall i : P . n[i] = 0
         Transition up[i : P]: enable n[i] < 9 assign n[i] := n[i] + 1
         Transition reset[i : P]: assign n[i] := 0
         Invariant it: Exists i : P . n[i] < 9",
    );
    let options = options(|it| (it.properties, it.engine, it.shorten) = (vec!["it".into()], Engine::AStar, false));
    let outcome = check_model(&model, &options, 4 << 20).results.remove(0);
    assert!(outcome.states < 5000 && outcome.counterexample.is_some_and(|found| found.steps() >= 108));
}

#[test]
fn a_relation_that_is_hard_to_solve_burns_fuel() {
    let model = compile(
        "local n : [0..999] local x : [0..99999] where x = 0 Transition t: modvar x modrel (2 * x' + 2 * n) mod 4 = 1",
    );
    let mut check = Check::new(&model, &options(|options| options.engine = Engine::Bfs), vec![0; 1 << 20]).unwrap();
    // Listing and expanding the states would take a tenth of this, if trying values in vain were free.
    assert!(check.run(20_000).is_some() && check.run(1).is_some());
}

#[test]
fn that_no_sample_fits_proves_nothing() {
    let choosing = "local a : array [int] of int where a = array [int] of 0
        Transition t Just: modvar a modrel Forall i : [0..9] . a'[i] = i";
    let cases = [
        "value f : int --> int local x : int where x = 0, f(x) = 100 Invariant p: x = 1".into(),
        "local a : array [int] of int Initially Forall i : [0..9] . a[i] = i Invariant p: a[0] = 1".into(),
        format!("{choosing} Invariant p: a[1] = 0"),
        format!("{choosing} Property p: () (a[1] = 0)"),
        // This one holds, and only a false stutter would break it.
        format!("{choosing} Property p: <> (a[1] = 1)"),
    ];
    for text in cases {
        assert!(matches!(bfs(&text, "p").verdict, Verdict::Inconclusive(_)), "{text}");
    }
}
