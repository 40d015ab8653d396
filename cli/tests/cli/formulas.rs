//! `export --to chc` and `--to smv`. Horn clauses go to z3.

use crate::sandbox::{Run, Sandbox};

const COUNTER: &str = "Transition System counter
    type Phase = {up, down}
    local phase : Phase where phase = up
    local x : [-3..4] where x = 0
    local next : array [0..1] of bool where !next[0]
    Transition rise Just: enable phase = up modvar x modrel x' > x assign next[x' div 3] := true
    Transition turn Compassionate: enable x mod 4 = 0 assign phase := down, x := -x
    Invariant low: x <= 4
    Invariant high: x != 2
    Property ends: phase = up Awaits [](phase = down)";

const UNBOUNDED: &str = "Transition System
    value f : int * bool --> real
    in step : nat where step > 0
    local x : real where x = f(step, true)
    local and : int where and = 0
    local seen : array [int] of bool where seen = array [int] of false
    Transition t: enable and < 4 assign x := x + step / 2, and := and + 2, seen[and] := true
    Invariant grows: x >= f(step, true)
    Invariant slowly: x <= f(step, true) + 7
    Invariant positive: and >= 0
    Invariant unseen: !seen[2]
    Property moves: <>(and > 0)";

const HANDOVER: &str = "chan link = [0] of { short }; byte got;
    active proctype giver() { link!-2 }
    active proctype taker() { atomic { link?got; got = got >> LOSS }; assert(got / 5 == 25) }
    ltl small { [] (got < 200) }
    ltl arrives { <> (got > 0) }";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("counter.fts", COUNTER).write("unbounded.fts", UNBOUNDED).write("handover.pml", HANDOVER);
    sandbox
}

#[test]
fn z3_satisfies_the_horn_clauses_exactly_when_the_properties_hold() {
    let sandbox = sandbox();
    for (arguments, holds) in [
        ("counter.fts --property low", true),
        ("counter.fts --property high", false),
        ("counter.fts --property safety", false),
        ("unbounded.fts --property grows", true),
        ("unbounded.fts --property slowly", false),
        ("unbounded.fts --property positive", true),
        ("unbounded.fts --property unseen", false),
        ("unbounded.fts", false),
        ("handover.pml -D LOSS=1", true),
        ("handover.pml -D LOSS=2", false),
        ("handover.pml -D LOSS=2 --ignore assertion", true),
        ("handover.pml -D LOSS=0 --property small", false),
        ("embrace.pml", false),
        ("embrace.pml --ignore deadlock", true),
    ] {
        sandbox.run(&format!("export {arguments} --to chc -o model.smt2")).exits(0);
        let answer = Run::of(sandbox.program("z3").args(["-T:120", "model.smt2"]));
        assert_eq!(answer.stdout.trim(), if holds { "sat" } else { "unsat" }, "{arguments}");
    }
}

/// NuSMV gave Gimlet's verdicts on these texts. After a change, ask it again with `scripts/check-smv`.
#[test]
fn smv_has_invariants_formulas_and_fairness() {
    let sandbox = sandbox();
    let texts = ["counter.fts", "handover.pml -D LOSS=1 --fair"]
        .map(|arguments| sandbox.run(&format!("export {arguments} --to smv")).exits(0).stdout);
    insta::assert_snapshot!(texts.join("\n"));
}

#[test]
fn what_a_format_cannot_say_is_refused_and_nothing_is_written() {
    let sandbox = sandbox();
    sandbox.write("many.pml", "proctype p() { false }\ninit { do :: run p() od }");
    sandbox.run("export unbounded.fts --to smv -o out").refuses("`step` has infinitely many values");
    sandbox.run("export unbounded.fts --to chc --property moves -o out").refuses("`moves` cannot be exported");
    sandbox.run("export unbounded.fts --to chc --property grow -o out").refuses("grows");
    sandbox.run("export many.pml --to chc -o out").refuses("no bound on the number");
    let cramped = sandbox.run("export handover.pml -D LOSS=1 --to smv --memory 2K -o out").exits(3);
    assert!(cramped.stderr.contains("raise --memory"), "{cramped:?}");
    sandbox.run("export handover.pml -D LOSS=1 --to aut --fair -o out").refuses("no properties");
    assert!(!sandbox.path("out").exists());
    assert!(sandbox.run("export unbounded.fts --to chc").exits(0).stdout.contains("The property moves is left out"));
}
