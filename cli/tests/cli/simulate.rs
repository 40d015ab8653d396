//! Random and guided runs.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

#[test]
fn a_run_stops_at_the_step_limit() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run("simulate dial.pml --steps 4").exits(0).transcript());
    sandbox.run("simulate dial.pml").exits(0).says("Stopped after 1,000 steps");
}

#[test]
fn the_seed_decides_the_run() {
    let sandbox = Sandbox::new();
    let run = |seed: u32| sandbox.run(&format!("simulate vast.pml --steps 50 --seed {seed}")).exits(0).stdout;
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn the_status_tells_a_failure_from_a_proper_end() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate climb.pml -DTOP=2").exits(1).says("The run fails after 6 steps.");
    sandbox.run("simulate embrace.pml").exits(1).says("Where each process is stuck:");
    sandbox.run_with_input("simulate -", b"init { skip }").exits(0).says("The run ends");
}

#[test]
fn the_user_steers_into_the_bug() {
    let answers = b"1\n7\n2\ns\n1\n1\n1\n";
    assert_snapshot!(Sandbox::new().run_with_input("simulate race.pml --interactive", answers).exits(1).transcript());
}

#[test]
fn the_end_of_the_answers_ends_a_run_with_no_choices() {
    Sandbox::new().run("simulate dial.pml --interactive").exits(0).says("Stopped after 20 steps.");
}

#[test]
fn the_model_and_the_answers_cannot_share_standard_input() {
    Sandbox::new().run("simulate - --interactive").refuses("standard input");
}
