//! What a check says of a state space that it cannot exhaust.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_spent_budget_names_what_takes_the_most_values() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pml", "int n; bit b; active proctype p() { do :: n++ :: b = !b; assert(n + b != -5) od }");
    let command = "check m.pml --memory 200K --engine bfs";
    sandbox.run(command).exits(3).says("The most distinct values").says("variable  n\n").says("2  variable  b\n");
    let first =
        sandbox.run(&format!("{command} --json")).exits(3).first_result()["explosion"]["contributors"][0].take();
    assert_eq!((&first["kind"], &first["name"]), (&json!("variable"), &json!("n")));
}

#[test]
fn bitstate_estimates_its_coverage_and_does_not_prove() {
    let command = "check dial.pml --property safety --engine bitstate";
    Sandbox::new().run(command).exits(3).says("proves nothing").says("Estimated coverage: 99.9% of the states");
    let result = Sandbox::new().run(&format!("{command} --json")).exits(3).first_result();
    assert_eq!((&result["reason"], &result["coverage"]["finished"]), (&json!("incomplete"), &json!(true)));
}
