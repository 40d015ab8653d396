//! Several models in one run, and what is expected of them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const BROKEN: &str = "init { missing++ }";
/// Its search never ends, and takes next to no memory.
const ENDLESS: &str = "int x; init { do :: d_step { x++; do :: x % 1000 -> x++ :: else -> break od; x++ } od }";

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_bad_model_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.pml", BROKEN);
    let arguments = "check broken.pml dial.pml embrace.pml race.pml --expect race.pml:safety=violated";
    assert_snapshot!(sandbox.run(arguments).exits(2).transcript());
}

#[test]
fn the_status_is_the_worst_in_any_order() {
    let sandbox = Sandbox::new();
    for (models, status) in [
        (["dial.pml", "starve.pml"], 0),
        (["dial.pml", "vast.pml"], 3),
        (["vast.pml", "race.pml"], 1),
        (["race.pml", "absent.pml"], 2),
    ] {
        for [first, second] in [models, [models[1], models[0]]] {
            sandbox
                .run(&format!("check {first} --fair --engine bfs --property safety {second} --memory 256K"))
                .exits(status);
        }
    }
}

#[test]
fn json_names_the_models_only_if_there_are_several() {
    let sandbox = Sandbox::new();
    sandbox.write("outer.pml", "#include \"inner.h\"").write("inner.h", BROKEN);
    let report = sandbox.run("check race.pml outer.pml dial.pml ./race.pml --json").exits(2).json();
    assert_eq!(column(&report["models"], "model"), json!(["race.pml", "outer.pml", "dial.pml"]));
    assert_eq!(column(&report["models"], "status"), json!([1, 2, 0]));
    assert_eq!(column(&report["results"], "model"), json!(["race.pml", "dial.pml"]));
    let error = &report["diagnostics"][0];
    assert_eq!((&error["model"], &error["file"]), (&json!("outer.pml"), &json!("inner.h")));

    let mut alone = sandbox.run("check race.pml --json").exits(1).json();
    assert_eq!((alone.get("models"), alone["results"][0].get("model")), (None, None));
    alone["results"][0]["model"] = json!("race.pml");
    alone["results"][0]["seconds"] = report["results"][0]["seconds"].clone();
    assert_eq!(alone["results"][0], report["results"][0]);
}

#[test]
fn a_model_that_uses_up_the_time_leaves_the_others_theirs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pml", ENDLESS).write("b.pml", ENDLESS);
    let report = sandbox.run("check a.pml b.pml dial.pml --time 400ms --engine dfs --json").exits(3).json();
    assert_eq!(column(&report["results"], "reason"), json!(["time", "time", null]));
    assert_eq!(report["results"][2]["verdict"], "holds");
}

#[test]
fn namesakes_get_files_of_their_own() {
    let sandbox = Sandbox::new();
    let system = |most| format!("Transition System m local n : int where n = 0 Invariant low: n < {most}");
    sandbox.write("old/m.pml", sandbox.read("race.pml")).write("new/m.pml", sandbox.read("embrace.pml"));
    sandbox.write("old/m.fts", system(5)).write("new/m.fts", system(7));
    sandbox.run("check old/m.pml new/m.pml climb.pml --trail-dir out --trail out/first.trail").exits(1);
    assert_eq!(sandbox.list("out").len(), 6);
    for (model, label) in [("old/m.pml", "old-m-pml"), ("new/m.pml", "new-m-pml"), ("climb.pml", "climb")] {
        sandbox.run(&format!("replay {model} out/{label}.safety.trail")).exits(1);
        sandbox.run(&format!("replay {model} out/first.{label}.trail")).exits(1);
    }
    for (several, model) in [("proof.old-m-fts.smt2", "old/m.fts"), ("proof.new-m-fts.smt2", "new/m.fts")] {
        sandbox.run("check old/m.fts new/m.fts --engine cegar --certificate proof.smt2").exits(0);
        sandbox.run(&format!("check {model} --engine cegar --certificate alone.smt2")).exits(0);
        assert_eq!(sandbox.read(several), sandbox.read("alone.smt2"));
    }
}

#[test]
fn an_expected_violation_must_be_found() {
    let sandbox = Sandbox::new();
    let expect = |model: &str| sandbox.run(&format!("check {model} --expect safety=violated --memory 256K"));
    expect("race.pml").exits(0).says("safety: violated, as expected").says("1 of 1 model passed");
    expect("dial.pml").exits(1).says("safety: holds, but a violation was expected");
    expect("vast.pml").exits(3).says("safety: inconclusive, but a violation was expected");
    expect("race.pml --ltl <>false").exits(1).says("ltl_0 is violated");
    let result = expect("race.pml --json --trail bug.trail").exits(0).first_result();
    assert_eq!((&result["verdict"], &result["expected"]), (&json!("violated"), &json!("violated")));
    sandbox.run("replay race.pml bug.trail").exits(1);
}

#[test]
fn an_expectation_may_be_for_one_model() {
    let sandbox = Sandbox::new();
    sandbox.write("a:b=c/m.pml", "bool b; init { skip } ltl accept { <> b }");
    for (arguments, status) in [
        ("race.pml dial.pml --expect safety=violated", 1),
        ("race.pml dial.pml --expect ./race.pml:safety=violated", 0),
        ("race.pml embrace.pml --expect race.pml:safety=violated", 1),
        ("race.pml embrace.pml dial.pml --expect dial.pml:safety=holds --expect safety=violated", 0),
        ("a:b=c/m.pml dial.pml --expect ltl:accept=violated", 0),
        ("a:b=c/m.pml dial.pml --expect a:b=c/m.pml:ltl:accept=violated", 0),
    ] {
        sandbox.run(&format!("check {arguments}")).exits(status);
    }
}

#[test]
fn an_expectation_that_cannot_apply_is_refused_before_any_search() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/m.pml", "init { skip } ltl fine { true }");
    for (expectation, words) in [
        ("safty=violated", "the properties are fine, safety"),
        ("fine=violated --property safety", "matches no property"),
        ("vast.pml:fine=violated", "matches no property"),
        ("vast.pml=violated", "vast.pml:safety=violated"),
        ("m.pml:fine=violated", "did you mean `sub/m.pml`?"),
        ("safety=violated --expect safety=holds", "contradicts"),
        ("safety=inconclusive", "expected PROPERTY=violated"),
        ("safety", "expected PROPERTY=violated"),
    ] {
        sandbox.run(&format!("check vast.pml sub/m.pml --expect {expectation}")).refuses(words);
    }
}

#[test]
#[cfg(unix)]
fn the_recipe_of_the_manual_passes_and_repeats_itself() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let manual = std::fs::read_to_string(format!("{root}/docs/ci.md")).unwrap();
    let recipe = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let run = || {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(format!("{root}/examples"), sandbox.path("examples")).unwrap();
        let script = format!("set -e; gimlet() {{ \"$0\" \"$@\"; }}\n{recipe}");
        Run::of(sandbox.program("sh").args(["-c", &script, crate::sandbox::GIMLET])).exits(0);
        let trails = Vec::from_iter(sandbox.list("out").into_iter().filter(|name| name.ends_with(".trail")));
        let trails = Vec::from_iter(trails.iter().map(|name| sandbox.read(&format!("out/{name}"))));
        (crate::junit::outline(&sandbox, "out/gimlet.xml"), trails)
    };
    let (cases, trails) = run();
    assert!(cases.len() > 3 && !trails.is_empty());
    assert_eq!((cases, trails), run());
}
