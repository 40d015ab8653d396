//! Models as text, from a test.

use gimlet_kernel::{Options, Simulation, Source, SourceFile};
use gimlet_tests::{compile, source};

fn printed(text: &str) -> String {
    compile(text).check(&Options::default()).unwrap().to_string()
}

#[test]
#[should_panic(expected = "   1. init(0) model.pml:1 `n = 3`  => n = 3\n   2. init(0) model.pml:1 `assert(n < 3)`\n")]
fn a_failed_assertion_prints_the_counterexample() {
    source("byte n; init { n = 3; assert(n < 3) }").assert_holds();
}

#[test]
#[should_panic(expected = "model.pml:1:8: ")]
fn a_bad_model_fails_the_assertion_with_its_error() {
    source("init { n = 3 }").assert_holds();
}

#[test]
fn a_report_shows_cycles_and_who_waits() {
    let text = printed("bit b; init { b = 1; do :: b = 1 od } active proctype p() { b == 2 } ltl low { [] <> !b }");
    assert!(text.starts_with("safety: holds\nlow: violated: "), "{text}");
    assert!(text.contains(", for ever:\n") && text.contains("process 1 waits at model.pml:1 `b == 2`"), "{text}");
}

#[test]
fn the_middle_of_a_long_trace_is_left_out_unless_asked_for() {
    let model = compile("short n; init { do :: n++; assert(n < 500) od }");
    let report = model.check(&Options::default()).unwrap();
    let text = report.to_string();
    assert!(text.contains("\n      (800 steps are left out)\n 901. init(0) model.pml:1 `n++`  => n = 451\n"), "{text}");
    assert_eq!(format!("{report:#}").lines().count(), 1002);
}

#[test]
fn variables_are_read_by_name() {
    let text = "mtype = { ping }; typedef Job { short owner }; Job jobs[2]; mtype last; chan c = [1] of { mtype };
                init { bool done; atomic { jobs[1].owner = -7; last = ping; c!ping; done = true }; false }";
    let mut run = Simulation::new(&compile(text), 0);
    while run.take(0).is_some() {}
    assert_eq!(run.number("jobs[1].owner"), Some(-7));
    assert_eq!((run.value("last").unwrap().value.as_str(), run.number("last")), ("ping", None));
    assert_eq!(run.value("c").unwrap().to_string(), "c = [ping]");
    assert_eq!((run.local(0, "done").unwrap().number(), run.value("done")), (Some(1), None));
}

#[test]
fn a_fair_transition_system_is_checked_and_stepped_alike() {
    let text = "Transition System climb
                local n : [0..5] where n = 0
                local odd : bool where odd = false
                Transition up: enable n < 5 assign n := n + 1, odd := !odd
                Invariant low: n < 3";
    let model = Source::fts(SourceFile::new("climb.fts", text)).compile().unwrap();
    let report = model.check(&Options::default()).unwrap();
    let printed = report["low"].to_string();
    assert!(printed.contains("at the start: n = 0") && printed.contains("\n   3. up"), "{printed}");
    let run = report["low"].counterexample.as_ref().unwrap().simulation(3, 0);
    assert_eq!((run.number("n"), run.number("odd")), (Some(3), Some(1)));
}
