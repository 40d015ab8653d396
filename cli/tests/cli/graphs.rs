//! Exporting state graphs, and reading Aldebaran files.

use std::collections::BTreeSet;

use serde_json::json;

use crate::sandbox::Sandbox;

const VENDING_MACHINE: &str = include_str!("../../../examples/vending_machine.aut");

#[test]
fn an_export_has_the_states_of_a_check_and_deadlocks_where_one_has_no_successor() {
    let sandbox = Sandbox::new();
    sandbox.write("abp.pml", include_str!("../../../examples/alternating_bit.pml"));
    sandbox.write("atomic.pml", "byte x; active [2] proctype p() { atomic { x++; if :: x++ :: skip fi; x != 2 } }");
    let mut verdicts = BTreeSet::new();
    for model in ["abp.pml", "atomic.pml", "dial.pml", "embrace.pml", "race.pml", "climb.pml -DTOP=300"] {
        let count = |model: &str| {
            let arguments = format!("check {model} --json --reduce none --property safety --ignore deadlock,assertion");
            sandbox.run(&arguments).exits(0).first_result()["states"].as_u64().unwrap()
        };
        sandbox.run(&format!("export {model} --to aut -o graph.aut")).exits(0);
        let (text, states) = (String::from_utf8(sandbox.read("graph.aut")).unwrap(), count(model));
        assert!(text.starts_with(&format!("des (0, {}, {states})\n", text.lines().count() - 1)), "{model}");
        assert_eq!(count("graph.aut"), states, "{model}");
        assert_eq!(sandbox.run("export graph.aut --to aut").exits(0).stdout, text, "{model}");

        let sources: BTreeSet<u64> =
            text.lines().skip(1).map(|line| line[1..line.find(',').unwrap()].parse().unwrap()).collect();
        let dead_ends: BTreeSet<u64> = (0..states).filter(|state| !sources.contains(state)).collect();
        let result = sandbox.run("check graph.aut --json --max-errors 1000").first_result();
        let found = [&result].into_iter().chain(result["others"].as_array().into_iter().flatten());
        let deadlocks = found.filter_map(|found| found["values"][0]["value"].as_str()?.parse().ok());
        assert_eq!(deadlocks.collect::<BTreeSet<u64>>(), dead_ends, "{model}");
        verdicts.insert(result["verdict"].to_string());
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn both_formats_escape_labels_and_mark_faults() {
    let sandbox = Sandbox::new();
    let model = r#"byte x, lt; active proctype p() {
        if :: printf("a\n") :: x = 1 / x :: assert(x&lt) :: atomic { x = 1; do :: skip od } :: x = 2; false fi
    }"#;
    sandbox.write("m.pml", model);
    let outputs = ["aut", "dot", "dot --values"].map(|to| sandbox.run(&format!("export m.pml --to {to}")).exits(0));
    insta::assert_snapshot!(outputs.map(|run| run.stdout).join("\n"));
}

#[test]
fn a_graph_that_does_not_fit_is_not_exported() {
    let sandbox = Sandbox::new();
    sandbox.write("out/graph.aut", "older");
    for output in ["", "-o out/graph.aut"] {
        let run = sandbox.run(&format!("export vast.pml --to aut --memory 256K {output}")).exits(3);
        assert!(run.stdout.is_empty() && run.stderr.contains("outgrows 256 KiB"), "{run:?}");
    }
    assert_eq!((sandbox.list("out"), sandbox.read("out/graph.aut")), (vec!["graph.aut".into()], b"older".into()));
}

#[test]
fn an_export_replaces_no_source() {
    let sandbox = Sandbox::new();
    sandbox.write("v.aut", VENDING_MACHINE);
    for arguments in ["v.aut --to aut -o ./v.aut", "dial.pml --to dot -o v.aut", "dial.pml --to aut -o race.pml"] {
        sandbox.run(&format!("export {arguments}")).refuses("overwrite a source file");
    }
    sandbox.run("export vast.pml --to dot -o absent/graph.dot").refuses("its folder does not exist");
    sandbox.run("export dial.pml --to aut --values").refuses("--values needs");
}

#[test]
fn a_graph_is_checked_replayed_and_simulated() {
    let sandbox = Sandbox::new();
    sandbox.write("v.AUT", VENDING_MACHINE);
    insta::assert_snapshot!(sandbox.run("check v.AUT --trail v.trail").exits(1).transcript());
    sandbox.run("replay v.AUT v.trail").exits(1).says("no transition leaves state 7");
    sandbox.run("replay dial.pml v.trail").refuses("another model");
    sandbox.run("simulate v.AUT --steps 10000").exits(1).says("out of beans");
    let piped = sandbox.run_with_input("check - --lang aut --json", VENDING_MACHINE.as_bytes());
    assert_eq!(piped.exits(1).first_result()["trace"][3]["changes"], json!([{"name": "state", "value": "7"}]));
    sandbox.run("check v.AUT --ltl <>true").refuses("deadlocks only");
}

#[test]
fn a_graph_that_cannot_be_listed_is_not_exported() {
    let sandbox = Sandbox::new();
    sandbox.write("open", "Transition System local x : nat");
    let run = sandbox.run("export open --lang fts --to dot").exits(3);
    assert!(run.stdout.is_empty() && run.stderr.contains("give the variables ranges"));
}
