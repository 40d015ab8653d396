//! What a person reads, as it appears in a pipe.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

#[test]
fn a_proof_lists_what_was_never_reached() {
    assert_snapshot!(Sandbox::new().run("check dial.pml").exits(0).transcript());
}

#[test]
fn many_unreached_statements_are_listed_by_line() {
    let sandbox = Sandbox::new();
    sandbox
        .write("idle.pml", format!("byte x;\nproctype idle() {{\n{}\nx--\n}}\ninit {{ skip }}", "x++;\n".repeat(12)));
    assert_snapshot!(sandbox.run("check idle.pml").exits(0).transcript());
    assert_eq!(sandbox.run("check idle.pml --full-trace").stdout.matches("x++").count(), 12);
}

#[test]
fn a_failed_assertion_shows_steps_changes_and_output() {
    assert_snapshot!(Sandbox::new().run("check race.pml --engine bfs").exits(1).transcript());
}

#[test]
fn a_deadlock_shows_what_each_process_waits_for() {
    assert_snapshot!(Sandbox::new().run("check embrace.pml").exits(1).transcript());
}

#[test]
fn a_cycle_shows_where_it_starts_and_who_never_moves() {
    assert_snapshot!(Sandbox::new().run("check starve.pml").exits(1).transcript());
}

#[test]
fn fairness_changes_the_answer() {
    Sandbox::new().run("check starve.pml --fair").exits(0).says("All 3 properties hold.");
}

#[test]
fn a_long_trace_loses_its_middle_unless_asked_for_whole() {
    let sandbox = Sandbox::new();
    let short = sandbox.run("check climb.pml").exits(1).says("142 steps left out").says("assert(false)");
    assert_eq!(short.stdout.matches("climber:0").count(), 60);
    let whole = sandbox.run("check climb.pml --full-trace").exits(1);
    assert_eq!(whole.stdout.matches("climber:0").count(), 202);
}

#[test]
fn the_start_of_a_cycle_is_never_left_out() {
    let model = "byte x; active proctype p() { do :: x < 100 -> x++ :: else -> break od; accept: x++; goto accept }";
    let run = Sandbox::new().run_with_input("check - --property accept", model.as_bytes());
    assert_eq!(run.exits(1).says("the cycle starts here").stdout.matches("left out").count(), 2);
}

#[test]
fn a_spent_budget_is_inconclusive() {
    Sandbox::new().run("check vast.pml --memory 1M").exits(3).says("safety: inconclusive").says("--memory");
}

#[test]
fn an_error_shows_its_source_and_the_macro_that_led_there() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.pml", "byte total;\n#define BUMP totl++\ninit {\n\t/* 温度 */ BUMP\n}\n");
    assert_snapshot!(sandbox.run("check typo.pml").exits(2).transcript());
}

#[test]
fn control_characters_are_escaped() {
    let sandbox = Sandbox::new();
    sandbox.write("prints.pml", "init { printf(\"\x1b[2J \u{9b} \u{202e} %c\\n\", 7); assert(false) }");
    sandbox.write("broken.pml", "init { /* \x1b[2J \u{9b} \u{202e} \x07 */ missing++ }");
    for arguments in ["check prints.pml", "simulate prints.pml", "check broken.pml"] {
        let text = sandbox.run(arguments).transcript();
        assert!(text.contains(r"\u{1b}[2J"), "{text}");
        assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}

#[test]
fn the_help_lists_every_option() {
    assert_snapshot!(Sandbox::new().run("check --help").exits(0).stdout);
}

#[test]
fn a_transition_system_is_spoken_of_in_its_own_terms() {
    let sandbox = Sandbox::new();
    let transitions = "Transition add[i : [1..2]]: enable n < 99999 assign n := n + i\nTransition rest: assign b := b";
    sandbox
        .write("m.fts", format!("Transition System m local n : nat where n = 0 local b : bool where b\n{transitions}"));
    assert_snapshot!(sandbox.run("check m.fts --engine bfs --ltl [](n<4) --memory 256K").exits(1).transcript());
}
