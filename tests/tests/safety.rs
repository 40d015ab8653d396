//! Safety of Promela models: each kind of violation, long and endless steps, and the limits of a check.

use gimlet_kernel::{Check, Engine, Options, Outcome, Reason, Simulation, Verdict, Violation};
use gimlet_tests::{MEMORY, check, check_model, compile, options, property, safety, states};

fn steps(outcome: &Outcome) -> u64 {
    outcome.counterexample.as_ref().expect("a counterexample").steps()
}

#[test]
fn every_run_time_error_says_what_it_is() {
    let cases = [
        ("byte a[2], k = 2; init { a[k] = 1 }", "index 2 is outside `a`"),
        ("typedef T { byte f[3] }; T t[2]; int k = -1; init { t[1].f[k] > 0 }", "index -1 is outside `t[].f`"),
        ("byte z; init { z = 1 % z }", "division by zero"),
        ("byte z; byte y = 1; proctype p() { byte l = y / z; skip } init { run p() }", "division by zero"),
        ("chan c, other = [1] of { bit }; init { c!1 }", "never initialised"),
        (
            "chan c; proctype p() { chan own = [1] of { bit }; c = own } init { run p(); _nr_pr == 1; c!1 }",
            "ended with its process",
        ),
        ("chan c = [1] of { bit, bit }; chan d; init { d = c; d!1 }", "2 fields, not 1"),
        ("chan c = [0] of { bit }; init { c?[1] }", "poll"),
        ("chan c = [0] of { bit }; init { d_step { skip; c!1 } }", "rendezvous"),
        ("bit x; init { d_step { x = 1; x == 0 } }", "blocks"),
        ("byte x; init { d_step { do :: x++ od } }", "for ever"),
        ("int x; init { d_step { do :: x = (x + 1) % 10007 od } }", "for ever"),
        ("proctype p() { end: false } init { do :: run p() od }", "255 processes"),
        ("proctype p() { chan c[100] = [1] of { bit }; end: false } init { do :: run p() od }", "255 channels"),
    ];
    for (model, expected) in cases {
        let outcome = safety(model);
        assert_eq!(outcome.verdict, Verdict::Violated(Violation::Runtime), "{model}");
        assert!(outcome.message.as_ref().unwrap().contains(expected), "{model}: {:?}", outcome.message);
    }
}

#[test]
fn a_trace_must_be_complete_only_while_some_process_lives() {
    let verdict =
        |rest| safety(&format!("chan c = [2] of {{ bit }}; init {{ c!1; {rest} }} trace {{ c!1; c!0 }}")).verdict;
    assert_eq!([verdict("skip"), verdict("end: false")], [Verdict::Holds, Verdict::Violated(Violation::Deadlock)]);
}

#[test]
fn a_long_d_step_is_one_step_and_one_state() {
    let model = "int i, sum; init { d_step { do :: i < 100000 -> i++; sum = sum + 2 :: else -> break od; skip }; assert(sum != 200000) }";
    assert_eq!((steps(&safety(model)), states(model)), (2, 4));
    let fails_inside = "int i; init { d_step { do :: i < 9000 -> i++; assert(i != 5000) :: else -> break od; skip } }";
    let outcome = safety(fails_inside);
    assert_eq!((outcome.verdict, steps(&outcome)), (Verdict::Violated(Violation::Assertion), 1));
}

#[test]
fn a_long_atomic_run_counts_its_steps_but_not_its_states() {
    let model = "int i; init { atomic { do :: i < 10000 -> i++ :: else -> break od; i = 0 }; assert(i) }";
    assert_eq!((steps(&safety(model)), states(model)), (20_004, 4));
}

#[test]
fn shortest_is_by_steps_and_not_by_atomic_runs() {
    let model =
        "byte x; init { if :: atomic { x = 1; x = 2; x = 3; x = 4; x = 9 } :: x = 5; x = 6; x = 9 fi; assert(x != 9) }";
    for engine in [Engine::Auto, Engine::Bfs, Engine::Dfs] {
        let outcome = property(model, "safety", |options| options.engine = engine);
        assert_eq!(steps(&outcome), 4);
        assert!(outcome.counterexample.unwrap().is_shortest());
    }
}

#[test]
fn a_deep_bug_is_found_where_breadth_first_search_runs_out_of_memory() {
    let model = compile(
        "active [12] proctype idle() { byte n; end: do :: n < 200 -> n++ od }
        active proctype deep() { short n; do :: n < 300 -> n++ :: n == 300 -> assert(false) od }",
    );
    let result = |engine| {
        check_model(&model, &options(|it| (it.engine, it.reduce) = (engine, false)), 2 << 20).results.remove(0)
    };
    assert_eq!(result(Engine::Bfs).verdict, Verdict::Inconclusive(Reason::Memory));
    let found = result(Engine::Auto);
    assert_eq!((found.verdict, steps(&found)), (Verdict::Violated(Violation::Assertion), 602));
}

#[test]
fn several_errors_are_each_at_a_place_of_their_own() {
    let model = "byte a[1], x; active [2] proctype p() { if :: assert(x == 1) :: a[x + 1] = 0 :: x = 2; false fi }";
    let found = |most| {
        let outcome = property(model, "safety", |options| options.max_errors = most);
        outcome.counterexample.iter().chain(&outcome.others).map(|it| it.kind()).collect::<Vec<_>>()
    };
    assert_eq!(found(1).len(), 1);
    assert_eq!(found(2), [Violation::Assertion, Violation::Runtime]);
    assert_eq!(found(99)[2..], [Violation::Deadlock; 3]);
}

#[test]
fn unreached_statements_are_listed_inside_sequences_too() {
    let outcome = safety(
        "byte x;
         inline bump() { x++ }
         proctype never_run() { x = 7 }
         init { bump(); d_step { x++; if :: x == 2 -> x = 3 :: x == 5 -> x = 4; bump() fi; x-- }; if :: x :: else -> x = 9 fi }",
    );
    let texts: Vec<_> = outcome.unreached.iter().map(|statement| statement.text.as_str()).collect();
    assert_eq!(texts, ["x = 7", "x == 5", "x = 4", "else", "x = 9"]);
}

#[test]
fn a_hidden_variable_is_dropped_only_where_it_is_dead() {
    let dead = "hidden byte t; byte a = 1, b; init { do :: d_step { t = a; a = b; b = t } :: atomic { t = 7; a = a + t - 7 } od }";
    assert_eq!((states(dead), check(dead).diagnostics.len()), (2, 0));
    let report = check("hidden byte n; init { do :: n++ :: assert(n < 3) od }");
    assert_eq!(report.results[0].verdict, Verdict::Violated(Violation::Assertion));
    assert!(report.diagnostics[0].message.contains("`n` is hidden"));
    let blocks_between =
        "hidden byte t; bit go; active proctype p() { atomic { t = 1; go; assert(t == 1) } } init { go = 1 }";
    assert_eq!(safety(blocks_between).verdict, Verdict::Holds);
}

#[test]
fn a_state_that_outgrows_the_budget_is_inconclusive() {
    let model = compile(
        "proctype p() { int a[500]; end: false } init { byte n; do :: n < 50 -> run p(); n++ :: else -> break od }",
    );
    let verdict = |memory| check_model(&model, &Options::default(), memory).results[0].verdict;
    assert_eq!([verdict(1 << 20), verdict(MEMORY)], [Verdict::Inconclusive(Reason::Memory), Verdict::Holds]);
}

const MIXED: &str = "chan c = [2] of { byte }; byte sum;
    active [2] proctype give() { do :: atomic { c!_pid; if :: sum = 0 :: skip fi } od }
    active proctype take() { byte got; do :: c?got; sum = (sum + got) % 5; assert(sum != 4) od }
    ltl small { [] (sum < 9) } ltl grows { []<> (sum == 3) }";

#[test]
fn any_budget_gives_the_right_verdict_or_none() {
    let model = compile(MIXED);
    for fair in [false, true] {
        let options = options(|options| options.fair = fair);
        let expected = check_model(&model, &options, MEMORY).results;
        let mut decided = 0;
        for memory in (0..100).map(|step| step * step * 23) {
            for (result, expected) in check_model(&model, &options, memory).results.iter().zip(&expected) {
                assert!(
                    [expected.verdict, Verdict::Inconclusive(Reason::Memory)].contains(&result.verdict),
                    "{memory}"
                );
                assert!(result.peak_bytes <= memory as u64);
                decided += usize::from(result.verdict == expected.verdict);
            }
        }
        assert!((150..290).contains(&decided), "{decided}");
    }
}

#[test]
fn a_check_gives_the_same_report_however_its_fuel_is_sliced() {
    let report = |fuel| {
        let mut check = Check::new(&compile(MIXED), &Options::default(), vec![0xFF; 1 << 20]).unwrap();
        while check.run(fuel).is_some() {}
        format!("{:?}", check.finish())
    };
    assert_eq!(report(1), report(u64::MAX));
    assert_eq!(report(97), report(u64::MAX));
}

#[test]
fn a_check_that_is_stopped_at_once_proves_nothing() {
    let report = Check::new(&compile(MIXED), &Options::default(), vec![0; 1 << 20]).unwrap().stop(Reason::Interrupted);
    assert_eq!(report.results.len(), 3);
    assert!(
        report
            .results
            .iter()
            .all(|it| it.verdict == Verdict::Inconclusive(Reason::Interrupted) && it.message.is_some())
    );
}

#[test]
fn provided_is_not_asked_again_in_the_middle_of_a_long_d_step() {
    let model = "int i; bit x;
        active proctype p() provided (i == 0) { d_step { do :: i < 3000 -> i++ :: else -> break od; i = 0; x = 1 } }
        ltl { [] !x }";
    let verdicts: Vec<_> = check(model).results.iter().map(|it| it.verdict).collect();
    assert_eq!(verdicts, [Verdict::Holds, Verdict::Violated(Violation::Claim)]);
}

#[test]
fn a_long_d_step_goes_on_past_an_assertion_that_is_ignored() {
    let model = |last: &str| {
        format!(
            "int i; bit x;
             init {{ d_step {{ assert(false); do :: i < 300000 -> i++ :: else -> break od; {last} }}; x = 0 }}
             ltl it {{ [] !x }}"
        )
    };
    let outcome = property(&model("x = 1 / x"), "safety", |options| options.ignore_assertions = true);
    assert_eq!(outcome.verdict, Verdict::Violated(Violation::Runtime));
    assert_eq!(property(&model("x = 1"), "it", |_| {}).verdict, Verdict::Violated(Violation::Claim));
}

#[test]
fn the_output_of_one_step_is_bounded() {
    let model = r#"int i; init { d_step { do :: i < 70000 -> i++; printf(".") :: else -> break od; assert(false) } }"#;
    let step = safety(model).counterexample.unwrap().trace().next().unwrap();
    assert_eq!(step.output.len(), 1 << 16);
    assert!(step.notes[0].contains("too many to show"), "{:?}", step.notes);
}

#[test]
fn a_simulation_that_outgrows_its_state_is_no_deadlock() {
    let model = compile("proctype p() { int a[100000]; end: false } init { do :: run p() od }");
    let mut simulation = Simulation::new(&model, 0);
    while simulation.take_random().is_some() {}
    assert!(simulation.ending().unwrap().message.contains("outgrows"));
}

#[test]
fn a_receiver_may_look_at_other_channels_and_processes_during_a_rendezvous() {
    let others = "chan c = [0] of { byte }; chan d = [0] of { byte }; chan b = [1] of { bit };
        active proctype sender() { b!1; end: c!1 } active proctype unheard() { end: d!2 }
        active proctype deaf() { end: d?3 }";
    for receiver in ["provided (b?[1]) { end: c?1", "{ end: c?eval(b?[1])", "provided (!enabled(1)) { end: c?1"] {
        let outcome = safety(&format!("{others} active proctype receiver() {receiver}; assert(false) }}"));
        assert_eq!(outcome.verdict, Verdict::Violated(Violation::Assertion), "{receiver}");
    }
    let copies = "{ byte x; end: d_step { if :: b?<x> :: c?7 fi } }";
    let model = format!("{others} active proctype receiver() {copies} ltl it {{ [] (sender@end -> [] sender@end) }}");
    assert_eq!(property(&model, "it", |_| {}).verdict, Verdict::Holds);
}

#[test]
fn enabled_does_not_ask_provided() {
    assert_eq!(states("byte n; active [8] proctype p() provided (!enabled(_pid + 1)) { n++ }"), 17);
    let model = "active proctype p() provided (false) { end: skip } init { assert(enabled(0)) }";
    assert_eq!(safety(model).verdict, Verdict::Holds);
}

#[test]
fn long_code_burns_fuel_in_proportion() {
    let calls = |body: &str| {
        let model = compile(&format!("int i, j; init {{ {body} }}"));
        let mut check = Check::new(&model, &Options::default(), vec![0; 1 << 20]).unwrap();
        std::iter::from_fn(|| check.run(500)).count()
    };
    let (options, statements) = (":: j == 1 ".repeat(5000), "j++; ".repeat(5000));
    let shapes = [
        "do OPTIONS :: i < 1000 -> i++ :: else -> break od",
        "atomic { do OPTIONS :: i < 3000 -> i++ :: else -> break od }",
        "do :: d_step { i < 1000 -> STATEMENTS i++ } :: else -> break od",
        "d_step { do :: i < 3000 -> STATEMENTS i++ :: else -> break od; skip }",
    ];
    for shape in shapes {
        let calls_with =
            |options, statements| calls(&shape.replace("OPTIONS", options).replace("STATEMENTS", statements));
        assert!(calls_with(&options, &statements) > 2 * calls_with("", ""), "{shape}");
    }
}
