//! Proofs and their certificates.

use crate::sandbox::Sandbox;

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["bakery.fts", "peterson.fts", "driver_lock.fts", "robot.fts", "counters.pml"] {
        let text = std::fs::read(format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        sandbox.write(format!("examples/{name}"), text);
    }
    sandbox
}

#[test]
fn the_report_has_the_rounds_and_the_invariant() {
    let arguments = "check examples/driver_lock.fts --property discipline --predicates given";
    with_examples().run(arguments).exits(0).says("spurious    take, find_nothing, repeat, take").says("Round 2");
    let result = with_examples().run(&format!("{arguments} --json")).first_result();
    assert_eq!((&result["engine"], &result["reasoning"]["method"]), (&"cegar".into(), &"abstraction".into()));
    assert_eq!(result["reasoning"]["rounds"][0]["spurious"], true);
    assert!(result["invariant"].as_array().unwrap().contains(&"!misused".into()));
}

#[test]
fn one_certificate_covers_what_was_proved_and_names_the_rest() {
    let sandbox = with_examples();
    let run = sandbox.run("check examples/peterson.fts --certificate proof.inv").exits(0);
    assert!(run.stderr.contains("`served` holds, but has no certificate"), "{}", run.stderr);
    let invariant = String::from_utf8(sandbox.read("proof.inv")).unwrap();
    sandbox.write("more.fts", format!("Invariant again: {invariant}"));
    sandbox.run("check examples/peterson.fts --claim more.fts --property again --engine bfs").exits(0);

    sandbox.run("check examples/robot.fts --property clearance --certificate proof.inv").exits(1);
    assert_eq!(sandbox.read("proof.inv"), invariant.as_bytes());
    sandbox.run("check examples/counters.pml --certificate proof.txt").exits(0);
    assert!(sandbox.read("proof.txt").ends_with(b"(check-sat)\n(pop 1)\n"));
}

#[test]
fn options_that_cannot_work_are_refused() {
    let refuses = |options, words| with_examples().run(&format!("check examples/bakery.fts {options}")).refuses(words);
    refuses("--engine bfs --certificate proof.inv", "only a symbolic proof");
    refuses("--engine bmc --refine wp", "abstraction loop");
    refuses("--certificate examples/bakery.fts", "cannot save a certificate");
    refuses("--predicate nobody=0", "nobody");
}

#[test]
fn an_abstraction_is_exported_with_the_meaning_of_each_predicate() {
    let sandbox = with_examples();
    let smv = sandbox.run("export examples/bakery.fts --to smv --abstract").exits(0).says("INVARSPEC").stdout;
    let predicates =
        Vec::from_iter(smv.lines().filter(|line| line.trim().starts_with('p') && line.contains("boolean")));
    assert_eq!(predicates.len(), 3, "{smv}");
    assert!(predicates[2].contains("ann_ticket <= bob_ticket"), "{smv}");
    sandbox.run("export examples/bakery.fts --to chc --abstract").refuses("--to smv");
}

#[test]
fn a_formula_that_cannot_be_encoded_is_refused_alone_and_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pml", "byte x; init { x++ }\nltl low { [] (x < 2) }\nltl busy { [] (x || enabled(0)) }");
    for engine in ["cegar", "bdd"] {
        let report = sandbox.run(&format!("check m.pml --engine {engine} --ltl []!enabled(0) --json")).exits(3).json();
        let results = &report["results"];
        assert_eq!((&results[0]["verdict"], &results[1]["verdict"]), (&"holds".into(), &"holds".into()));
        assert!(results[2]["message"].as_str().unwrap().contains("`enabled`, on line 3"), "{results}");
        assert!(results[3]["message"].as_str().unwrap().contains("`enabled`, at <"), "{results}");
    }
    sandbox.run("check m.pml --property busy").exits(0);
    for format in ["chc", "smv"] {
        sandbox.run(&format!("export m.pml --to {format}")).exits(0).says("The property busy is left out");
        sandbox.run(&format!("export m.pml --to {format} --property busy")).refuses("m.pml:3:1");
    }
}

#[test]
fn only_a_transition_system_takes_a_predicate() {
    with_examples().run("check examples/counters.pml --predicate x>0").refuses("--predicate");
}
