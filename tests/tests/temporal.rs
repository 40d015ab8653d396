//! Temporal properties of Promela models: verdicts, the shape of their evidence, and the remarks beside them.

use gimlet_kernel::{Engine, NoIncludes, Options, Outcome, Reason, Verdict, Violation};
use gimlet_tests::{MEMORY, check, check_model, compile, compile_source, options, property, source};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

const CYCLE: Verdict = Verdict::Violated(Violation::Cycle);
const CLAIM: Verdict = Verdict::Violated(Violation::Claim);
const INCOMPLETE: Verdict = Verdict::Inconclusive(Reason::Incomplete);

fn ltl(model: &str, formula: &str, fair: bool) -> Outcome {
    property(&format!("{model}\nltl it {{ {formula} }}"), "it", |options| options.fair = fair)
}

/// The steps before the cycle, if there is one, and in all.
fn shape(outcome: &Outcome) -> (Option<u64>, u64) {
    let counterexample = outcome.counterexample.as_ref().expect("a counterexample");
    assert_eq!(counterexample.trace().count() as u64, counterexample.steps());
    (counterexample.cycle_start(), counterexample.steps())
}

const COUNTER: &str = "byte n; active proctype count() { do :: n = (n + 1) % 4 od }";
const STARVER: &str =
    "bit tick, done; active proctype clock() { do :: tick = !tick od } active proctype job() { done = 1 }";

#[test]
fn one_check_covers_safety_formulas_claims_and_labels() {
    let report = check(
        "bit x; active proctype p() { do :: x = 1; accept: x = 0; progress: skip od }
         ltl safety { []<> x } ltl { [] x } never { do :: x == 2 -> break :: else od }",
    );
    let results: Vec<_> = report.results.iter().map(|result| (result.property.as_str(), result.verdict)).collect();
    let holds = Verdict::Holds;
    let expected = [
        ("safety", holds),
        ("ltl:safety", holds),
        ("ltl_0", CLAIM),
        ("never", holds),
        ("accept", CYCLE),
        ("progress", holds),
    ];
    assert_eq!(results, expected);
}

#[test]
fn a_finite_witness_is_a_shortest_finite_trace_even_beside_a_cycle() {
    for formula in ["[] (n != 3)", "[] (n != 3) && <> (n == 9)", "(n < 3) U (n == 9)", "[] (n == 2 -> X (n == 2))"] {
        let outcome = ltl(COUNTER, formula, false);
        assert_eq!((outcome.verdict, shape(&outcome)), (CLAIM, (None, 3)), "{formula}");
    }
    let idler = "byte n; active proctype p() { do :: skip :: n < 9 -> n++ od }";
    let outcome = ltl(idler, "[] (n < 9) && <> (n == 20)", false);
    assert_eq!((outcome.verdict, shape(&outcome)), (CLAIM, (None, 18)));
}

#[test]
fn a_lasso_goes_round_once_and_starts_as_early_as_it_can() {
    let formula = "!([]<> (n == 3) && []<> (n == 2) && []<> (n == 1) && []<> (n == 0))";
    assert_eq!(shape(&ltl(COUNTER, formula, false)), (Some(0), 4));
    let wanderer = "byte n; active proctype p() { do :: n < 50 -> n++ :: n == 3 -> n = 2 :: n == 50 -> n = 0 od }";
    assert_eq!(shape(&ltl(wanderer, "<> (n == 99)", false)), (Some(4), 8));
}

#[test]
fn a_run_that_ends_repeats_its_last_state_but_makes_no_idle_cycle() {
    let model = "bit x; active proctype p() { progress: x = 1 }";
    for fair in [false, true] {
        let outcome = ltl(model, "[]<> !x", fair);
        assert_eq!((outcome.verdict, shape(&outcome)), (CYCLE, (Some(2), 2)));
        assert_eq!(ltl(model, "<>[] x", fair).verdict, Verdict::Holds);
        assert_eq!(ltl(model, "X X X X !x", fair).verdict, CLAIM);
        assert_eq!(property(model, "progress", |options| options.fair = fair).verdict, Verdict::Holds);
    }
    assert_eq!(property("active proctype p() { accept: false }", "accept", |_| {}).verdict, CYCLE);
}

#[test]
fn an_unfair_cycle_names_who_waits_and_whether_fairness_would_help() {
    let outcome = ltl(STARVER, "<> done", false);
    let idle: Vec<_> = outcome.counterexample.as_ref().unwrap().stuck().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(idle, ["job"]);
    assert!(outcome.notes[0].contains("--fair would change the answer"), "{:?}", outcome.notes);
    assert_eq!(ltl(STARVER, "<> done", true).verdict, Verdict::Holds);

    let outcome = ltl(STARVER, "<>[] tick", false);
    assert!(outcome.notes[0].contains("on a fair run too"), "{:?}", outcome.notes);
    let outcome = ltl(STARVER, "<>[] tick", true);
    assert_eq!((outcome.verdict, outcome.notes.len()), (CYCLE, 0));
}

#[test]
fn weak_fairness_is_owed_to_both_sides_of_a_rendezvous() {
    let model = "chan c = [0] of { bit }; bit got;
        active proctype sender() { do :: c!1 od }
        active proctype greedy() { do :: c?_ od }
        active proctype patient() { c?got }";
    assert_eq!(ltl(model, "<> got", false).verdict, CYCLE);
    assert_eq!(ltl(model, "<> got", true).verdict, Verdict::Holds);
    // Between its sends the sender is elsewhere, so the receiver is not enabled all along.
    assert_eq!(ltl(&model.replace("c!1", "c!1; skip"), "<> got", true).verdict, CYCLE);
}

#[test]
fn a_process_is_not_disabled_by_the_atomic_run_of_another() {
    let model = "byte x; bit done;
        active proctype busy() { do :: atomic { skip; if :: x = 1 :: x = 2 fi; x = 0 } od }
        active proctype job() { done = 1 }";
    assert_eq!(ltl(model, "<> done", true).verdict, Verdict::Holds);
    assert_eq!(ltl(model, "[] (x == 0)", false).verdict, Verdict::Holds);
    assert_eq!(ltl(model, "<> x", true).verdict, CYCLE);
}

#[test]
fn an_accept_label_counts_inside_an_atomic_run_but_not_inside_a_d_step() {
    let verdict = |model: &str, fair| property(model, "accept", |options| options.fair = fair).verdict;
    let model = "bit x, stop; active proctype p() { do :: atomic { !stop; x = 1; accept: x = 0 } od }";
    assert_eq!([verdict(model, false), verdict(model, true)], [CYCLE; 2]);
    let with_stopper = format!("{model} active proctype q() {{ stop = 1 }}");
    assert_eq!([verdict(&with_stopper, false), verdict(&with_stopper, true)], [CYCLE, Verdict::Holds]);
    assert_eq!(verdict(&model.replace("atomic", "d_step"), false), Verdict::Holds);
}

#[test]
fn an_endless_atomic_run_is_no_deadlock_and_forbids_a_temporal_proof() {
    let own_loop = "bit x, y; active proctype p() { atomic { do :: x = !x :: y = 0 od } }";
    let ping_pong = "bit y; chan c = [0] of { bit }; chan d = [0] of { bit };
        active proctype p() { atomic { do :: c!1; d?_ od } } active proctype q() { atomic { do :: c?_; d!1 od } }";
    let long_steps = "int i; bit y;
        init { atomic { skip; do :: d_step { i = 0; do :: i < 1500 -> i++ :: else -> break od; skip } od } }";
    for model in [own_loop, ping_pong, long_steps] {
        assert_eq!(property(model, "safety", |_| {}).verdict, Verdict::Holds);
        assert_eq!(ltl(model, "[] !y", false).verdict, INCOMPLETE);
        assert_eq!(ltl(model, "<> y", false).verdict, INCOMPLETE);
        assert_eq!(ltl(model, "[] y", false).verdict, CLAIM);
    }
    let may_leave = "bit x, y; active proctype p() { do :: atomic { x = 1; do :: x = !x :: break od; x = 0 } od }";
    assert_eq!(ltl(may_leave, "<> y", false).verdict, CYCLE);
    let bounded =
        "byte i; bit y; init { atomic { do :: i < 9 -> i++ :: i < 9 -> i = i + 2 :: else -> break od }; y = 1 }";
    assert_eq!(ltl(bounded, "<> y", false).verdict, Verdict::Holds);
}

#[test]
fn a_run_time_error_forbids_a_proof_but_a_failed_assertion_does_not() {
    assert_eq!(ltl("byte a[2], i = 2; init { a[i] = 1 }", "[] (i == 2)", false).verdict, INCOMPLETE);
    assert_eq!(ltl("byte a[2], i; init { i = 2 }", "[] (a[i] == 0)", false).verdict, INCOMPLETE);
    assert_eq!(ltl("byte a[2], i; init { i = 2 }", "[] (i < 2 -> a[i] == 0)", false).verdict, Verdict::Holds);
    assert_eq!(ltl("bit x; init { assert(false); x = 1 }", "<> x", false).verdict, Verdict::Holds);
    assert_eq!(ltl("bit x; init { assert(false); x = 1 }", "[] !x", false).verdict, CLAIM);
}

#[test]
fn a_premise_that_is_never_true_gets_a_warning() {
    let warnings = |formula: &str| -> Vec<String> {
        check(&format!("{COUNTER}\nltl it {{ {formula} }}")).diagnostics.into_iter().map(|it| it.message).collect()
    };
    assert_eq!(warnings("[] (n == 7 -> <> (n == 9))"), ["`it` holds vacuously: `n == 7` is never true"]);
    assert_eq!(warnings("[] (n == 1 -> X (n == 3 -> false))"), [""; 0]);
    assert_eq!(warnings("[] (n == 1 -> <> (n == 0))"), [""; 0]);
    assert_eq!(warnings("(<>[] (n == 1)) -> [] false").len(), 1);
    assert_eq!(warnings("[] (n == 7 -> n == 9) && [] false"), [""; 0]);
}

#[test]
fn claims_may_be_atomic_assert_and_count_but_not_interfere() {
    let verdict =
        |claim: &str| property(&format!("{COUNTER}\nbyte laps;\nnever {{ {claim} }}"), "never", |_| {}).verdict;
    assert_eq!(verdict("do :: assert(n < 3) od"), CLAIM);
    assert_eq!(verdict("do :: atomic { n == 3 -> assert(n != 3) } :: true od"), CLAIM);
    assert_eq!(verdict("do :: atomic { n == 3 -> assert(n == 3) } :: true od"), Verdict::Holds);
    assert_eq!(verdict("do :: n == 2 -> break :: else od; accept: do :: true od"), CLAIM);
    assert_eq!(verdict("accept: do :: n < 4 od"), CYCLE);
    assert_eq!(verdict("accept: do :: n < 3 od"), Verdict::Holds);
    assert_eq!(verdict("do :: atomic { n == 3 -> laps++ } :: n != 3 :: laps == 3 -> break od"), CLAIM);
    assert_eq!(verdict("do :: n = 0 od"), Verdict::Inconclusive(Reason::Unsupported));
}

#[test]
fn never_selects_every_claim_and_a_name_selects_one() {
    let model = compile(&format!("{COUNTER} never low {{ n == 0 }} never high {{ n == 1 }}"));
    let verdicts = |name: &str| -> Vec<Verdict> {
        let options = options(|options| options.properties = vec![name.into()]);
        check_model(&model, &options, MEMORY).results.iter().map(|result| result.verdict).collect()
    };
    assert_eq!(verdicts("never"), [CLAIM, Verdict::Holds]);
    assert_eq!(verdicts("high"), [Verdict::Holds]);
}

#[test]
fn a_dozen_fairness_conjuncts_are_checked_and_a_hopeless_formula_is_inconclusive() {
    let model = "byte n; active proctype p() { do :: n = (n + 1) % 12 :: n = 0 od }";
    let conjuncts = |each: &dyn Fn(usize) -> String, count| (0..count).map(each).collect::<Vec<_>>().join(" && ");
    let assumed = conjuncts(&|i| format!("[]<> (n == {i})"), 12);
    assert_eq!(ltl(model, &format!("({assumed}) -> []<> (n > 10)"), false).verdict, Verdict::Holds);
    assert_eq!(ltl(model, &format!("({assumed}) -> <> (n > 11)"), false).verdict, CYCLE);
    let hopeless = conjuncts(&|i| format!("<> (n == {i})"), 40);
    assert_eq!(ltl(model, &format!("!({hopeless})"), false).verdict, Verdict::Inconclusive(Reason::Memory));
}

fn random_formula(random: &mut Xoshiro256PlusPlus, depth: u32) -> String {
    let pick = random.next_u32() as usize % if depth == 0 { 3 } else { 14 };
    let mut operand = || random_formula(random, depth - 1);
    match pick {
        0..3 => format!("(n & {})", 1 << pick),
        3..7 => format!("({} {})", ["!", "[]", "<>", "X"][pick - 3], operand()),
        _ => format!("({} {} {})", operand(), ["U", "W", "V", "&&", "||", "->", "<->"][pick - 7], operand()),
    }
}

/// A violation is confirmed by evaluating the formula directly, so this pins the proofs as well.
#[test]
fn on_a_model_with_one_run_exactly_one_of_a_formula_and_its_negation_holds() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..1500 {
        let mut steps = |most: u32| {
            let count = 1 + random.next_u32() % most;
            (0..count)
                .map(|_| format!("atomic {{ n = 7; n = {} }}", random.next_u32() % 8))
                .collect::<Vec<_>>()
                .join("; ")
        };
        let (stem, cycle) = (steps(3), steps(4));
        let text = match round % 4 {
            0 => format!("byte n; init {{ {stem} }}"),
            _ => format!("byte n; init {{ {stem}; do :: {cycle} od }}"),
        };
        let formula = random_formula(&mut random, 4);
        let model = compile_source(&source(&text).ltl(&formula).ltl(format!("!{formula}")), &mut NoIncludes);
        let options: Options = options(|options| (options.fair, options.engine) = (round % 3 == 0, Engine::Dfs));
        let results = check_model(&model, &options, 1 << 18).results;
        let verdicts = [results[1].verdict, results[2].verdict];
        let is_split =
            matches!(verdicts, [Verdict::Holds, Verdict::Violated(_)] | [Verdict::Violated(_), Verdict::Holds]);
        assert!(is_split, "{verdicts:?} for {formula} on {text}");
    }
}

#[test]
fn an_accept_label_inside_an_atomic_run_of_a_claim_does_not_count() {
    let verdict = |claim: &str| property(&format!("{COUNTER}\nnever {{ {claim} }}"), "never", |_| {}).verdict;
    assert_eq!(verdict("accept: do :: atomic { n < 9; n < 8 } od"), CYCLE);
    assert_eq!(verdict("do :: atomic { n < 9; accept: n < 8; n < 7 } od"), Verdict::Holds);
    assert_eq!(verdict("atomic { n == 0; accept: do :: n == 0 od }"), INCOMPLETE);
}

#[test]
fn a_search_may_pause_between_any_two_partners_escapes_or_claim_moves() {
    let model = compile(
        "chan c = [0] of { bit }; bit x;
         active proctype s() { end: do :: { c!0; x = 0 } unless { if :: x -> c!1 :: x -> x = 0 fi } od }
         active [2] proctype r() { end: do :: c?0 :: c?x :: d_step { if :: c?1 :: !x -> x = 1 fi } od }
         never { do :: !x :: x && timeout -> break :: true :: atomic { x; x } :: else -> break od }",
    );
    let figures = |memory| -> Vec<_> {
        let options = options(|options| (options.engine, options.ignore_deadlocks) = (Engine::Bfs, true));
        check_model(&model, &options, memory).results.iter().map(|it| (it.verdict, it.states, it.transitions)).collect()
    };
    // The smaller budget has room for one edge at a time.
    assert_eq!(figures(12 << 10), figures(MEMORY));
    assert!(figures(MEMORY).iter().all(|it| it.0 == Verdict::Holds));
}
