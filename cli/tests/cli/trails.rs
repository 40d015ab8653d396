//! Saving counterexamples and replaying them.

use crate::sandbox::Sandbox;

#[test]
fn a_trail_replays_every_step_with_the_defines_of_its_check() {
    let sandbox = Sandbox::new();
    sandbox.run("check climb.pml -DTOP=70 --trail bug.trail").exits(1).says("Saved bug.trail");
    let replay = sandbox.run("replay climb.pml bug.trail").exits(1).says("safety: violated");
    assert_eq!(replay.stdout.matches("climber:0").count(), 142);
    sandbox.run("replay climb.pml bug.trail -DTOP=70").exits(1);
    sandbox.run("replay climb.pml bug.trail -DTOP=71").refuses("bug.trail");
}

#[test]
fn a_trail_carries_its_formulas_and_claims() {
    let sandbox = Sandbox::new();
    sandbox.write("claim.ltl", "ltl settles { <> [] (dial == 0) }");
    sandbox.run("check dial.pml --claim claim.ltl --ltl [](dial<2) --trail-dir out/trails").exits(1);
    std::fs::remove_file(sandbox.path("claim.ltl")).unwrap();
    let trails = sandbox.list("out/trails");
    assert_eq!(trails, ["dial.ltl_0.trail", "dial.settles.trail"]);
    for trail in trails {
        sandbox.run(&format!("replay dial.pml out/trails/{trail}")).exits(1);
        sandbox.run(&format!("replay race.pml out/trails/{trail}")).refuses("another model");
    }
}

#[test]
fn each_of_several_errors_gets_a_trail() {
    let sandbox = Sandbox::new();
    sandbox.write("two.pml", "init {\n if\n :: assert(1 == 2)\n :: skip; assert(3 == 4)\n fi\n}");
    sandbox.run("check two.pml --max-errors 5 --trail-dir out").exits(1).says("error 2 of 2");
    sandbox.run("replay two.pml out/two.safety.trail").exits(1).says("1 == 2");
    sandbox.run("replay two.pml out/two.safety.2.trail").exits(1).says("3 == 4");
}

#[test]
fn a_trail_that_is_empty_damaged_or_foreign_refuses() {
    let sandbox = Sandbox::new();
    sandbox.run("check race.pml --trail race.trail").exits(1);
    let trail = sandbox.read("race.trail");
    let mut flipped = trail.clone();
    flipped[trail.len() / 2] ^= 1;
    sandbox.write("empty.trail", "").write("cut.trail", &trail[..trail.len() - 1]).write("flipped.trail", flipped);
    for trail in ["empty.trail", "cut.trail", "flipped.trail", "absent.trail", "race.pml"] {
        sandbox.run(&format!("replay race.pml {trail}")).refuses(trail);
    }
    sandbox.run("replay embrace.pml race.trail").refuses("model");
}

#[test]
fn an_unusable_path_is_found_before_a_search_that_would_not_end() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/vast.safety.trail/file", "");
    for (option, words) in [
        ("--trail absent/bug.trail", "folder does not exist"),
        ("--trail absent/", "names a folder"),
        ("--trail folder", "directory"),
        ("--trail-dir dial.pml", "cannot make a folder"),
        ("--trail-dir folder", "directory"),
    ] {
        sandbox.run(&format!("check vast.pml {option}")).refuses(words);
    }
}

#[test]
fn only_a_new_counterexample_replaces_a_trail() {
    let sandbox = Sandbox::new();
    sandbox.write("out/bug.trail", "older");
    sandbox.run("check dial.pml --trail out/bug.trail").exits(0);
    assert_eq!(sandbox.read("out/bug.trail"), b"older");
    sandbox.run("check race.pml --trail out/bug.trail").exits(1);
    sandbox.run("replay race.pml out/bug.trail").exits(1);
    assert_eq!(sandbox.list("out"), ["bug.trail"]);
}

const PURSE: &str = "Transition System purse
macro FULL = 2
local coins : [0..FULL] where coins > 0
local open : bool where !open
Transition unzip: enable !open assign open := true
Transition spend[fee : [0..1]]: enable open modvar coins modrel coins' < coins - fee
Transition find: enable coins = 0 assign coins := coins + 3
Invariant solvent: coins > 0
";

#[test]
fn a_transition_system_is_checked_replayed_simulated_and_exported() {
    let sandbox = Sandbox::new();
    sandbox.write("purse.fts", PURSE);
    let result =
        sandbox.run("check purse.fts --engine bfs --property solvent --json --trail t").exits(1).first_result();
    assert_eq!((&result["kind"], &result["steps"]), (&"invariant".into(), &2.into()));
    assert_eq!((&result["initial"][0]["value"], &result["trace"][1]["transition"]), (&"1".into(), &"spend[0]".into()));
    sandbox.run("check purse.fts --engine bfs --property runtime -DFULL=3").exits(0);
    let replayed = sandbox.run("replay purse.fts t").exits(1).stdout;
    assert!(["coins = 1, open = false", "spend[0]", "(chooses coins = 0)"].iter().all(|it| replayed.contains(it)));
    assert!(sandbox.run("simulate purse.fts --seed 1").exits(1).stdout.contains("invariant `solvent` is false"));
    // Five states, and one more that leads to the two initial ones.
    assert!(sandbox.run("export purse.fts --to aut").exits(0).stdout.starts_with("des (5, 9, 6)\n"));
}
