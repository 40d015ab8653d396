//! What a script reads: the JSON report, the exit status, and the effect of each option on them.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

fn verdicts(run: &Run) -> Value {
    let report = run.json();
    report["results"].as_array().unwrap().iter().map(|result| json!([result["property"], result["verdict"]])).collect()
}

#[test]
fn a_proof_has_its_figures() {
    let report = Sandbox::new().run("check dial.pml --json --engine bfs --reduce none --threads 4").exits(0).json();
    assert_eq!((&report["schema"], &report["diagnostics"]), (&json!(1), &json!([])));
    let result = &report["results"][0];
    assert_eq!((&result["verdict"], &result["engine"]), (&json!("holds"), &json!("bfs")));
    assert_eq!((&result["states"], &result["transitions"]), (&json!(8), &json!(8)));
    assert!(result["peak_bytes"].is_u64() && result["seconds"].is_f64());
}

#[test]
fn a_violation_has_an_entry_for_each_step() {
    let mut result = Sandbox::new().run("check climb.pml -DTOP=1 --json").exits(1).first_result();
    for figure in ["engine", "states", "transitions", "peak_bytes", "seconds"] {
        result.as_object_mut().unwrap().remove(figure).unwrap();
    }
    insta::assert_snapshot!(serde_json::to_string_pretty(&result).unwrap());
}

#[test]
fn each_limit_gives_its_reason() {
    for (limit, reason) in [("--memory 256K", "memory"), ("--time 20ms", "time"), ("--depth 5", "incomplete")] {
        let result = Sandbox::new().run(&format!("check vast.pml --json {limit}")).exits(3).first_result();
        assert_eq!((&result["verdict"], &result["reason"]), (&json!("inconclusive"), &json!(reason)));
        assert!(result["message"].is_string());
    }
}

#[test]
fn properties_are_chosen_and_added() {
    let sandbox = Sandbox::new();
    let all = sandbox.run("check starve.pml --json").exits(1);
    assert_eq!(verdicts(&all), json!([["safety", "holds"], ["finishes", "violated"], ["bounded", "holds"]]));
    let added = sandbox.run("check starve.pml --json --property ltl:bounded --ltl []!done").exits(1);
    assert_eq!(verdicts(&added), json!([["bounded", "holds"], ["ltl_0", "violated"]]));
    sandbox.write("claims.ltl", "ltl starts { <> (started || done) }");
    let claimed = sandbox.run("check starve.pml --json --claim claims.ltl --property starts").exits(0);
    assert_eq!(verdicts(&claimed), json!([["starts", "holds"]]));
}

#[test]
fn errors_of_one_kind_can_be_ignored() {
    let sandbox = Sandbox::new();
    sandbox.run("check race.pml --ignore assertion").exits(0);
    sandbox.run("check race.pml --ignore deadlock").exits(1);
    sandbox.run("check embrace.pml --ignore deadlock,assertion").exits(0);
}

#[test]
fn the_last_of_a_repeated_option_wins() {
    let run = Sandbox::new().run("check dial.pml --json --engine bfs --engine dfs --json");
    assert_eq!(run.exits(0).first_result()["engine"], "dfs");
}

#[test]
fn every_failure_is_one_report_with_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.pml", "init {\n  missing++\n}").write("graph.aut", "des (0, 0, 0)");
    for (arguments, words) in [
        ("", "<MODEL>"),
        ("dial.pml --no-such-option", "--no-such-option"),
        ("dial.pml --engine guess", "bfs"),
        ("dial.pml --memory lots", "512M"),
        ("dial.pml --memory 0", "above zero"),
        ("dial.pml --memory 9000000T", "cannot have"),
        ("dial.pml --time 30", "30s"),
        ("dial.pml --threads 0", "--threads"),
        ("dial.pml --max-errors 0", "--max-errors"),
        ("dial.pml --property absent", "absent"),
        ("dial.pml --ltl <>absent", "absent"),
        ("dial.pml --claim absent.ltl", "cannot read the claim"),
        ("dial.pml --trail absent/bug.trail", "cannot save"),
        ("absent.pml", "cannot read the model"),
        ("graph.aut", "out of range"),
        ("broken.pml", "missing"),
    ] {
        let report = sandbox.run(&format!("check --json {arguments}")).exits(2).json();
        assert_eq!(report["results"], json!([]), "{arguments}");
        let error = &report["diagnostics"][0];
        assert_eq!(error["severity"], "error", "{arguments}");
        assert!(error["message"].as_str().unwrap().contains(words), "{arguments}: {error}");
        sandbox.run(&format!("check {arguments}")).refuses(words);
    }
}
