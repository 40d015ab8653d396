//! Images of fair transition systems.

use gimlet_kernel::image::{self, CheckOptions, Checker, Keep, OwnedImage, Stepper};
use gimlet_kernel::{Engine, NoIncludes, Source, SourceFile, Trail, Verdict, Violation};
use gimlet_tests::compile_source;

use crate::agreement::agree;
use crate::{finish, read, trail_of};

fn fts(text: &str) -> Source {
    Source::fts(SourceFile::new("model.fts", text))
}

pub fn tank() -> OwnedImage {
    image::compile(&fts(&read("tests/fixtures/tank.fts")), &mut NoIncludes, Keep::Names).unwrap()
}

#[test]
fn verdicts_and_trails_are_those_of_the_host() {
    let (finite, seats) = (read("tests/fixtures/tank.fts"), read("examples/hygienic_forks.fts"));
    // Of a step that faults, only the host records the values that `modrel` defines.
    let finite = finite
        .replace("modvar level\n  modrel level' = level + rate * 3/4\n  assign", "assign level := level + rate * 3/4,");
    let verdicts = agree(&fts(&finite.replace("log[count - 5] := count, ", "")), Engine::Bfs, false);
    assert_eq!(
        verdicts[..3],
        [Verdict::Violated(Violation::Runtime), Verdict::Violated(Violation::Invariant), Verdict::Holds]
    );
    assert_eq!(verdicts[4], Verdict::Violated(Violation::Cycle));
    for engine in [Engine::Dfs, Engine::Eda] {
        agree(&fts(&finite), engine, true);
    }
    assert!(agree(&fts(&seats).define("N=2"), Engine::Dfs, false).contains(&Verdict::Holds));
}

#[test]
fn a_counterexample_is_replayed_by_the_host_and_taken_by_hand() {
    let (owned, model) = (tank(), compile_source(&fts(&read("tests/fixtures/tank.fts")), &mut NoIncludes));
    let (image, mut workspace) = (owned.load().unwrap(), vec![0; 1 << 18]);
    let mut memory = vec![0; Stepper::memory_len(&image)];
    let mut stepper = Stepper::new(&image, &mut memory).unwrap();
    assert!(stepper.restart(3).is_ok() && stepper.restart(4).is_err() && stepper.action(0).is_none());
    for (name, violation) in [("runtime", Some(Violation::Runtime)), ("low", None)] {
        let mut checker = Checker::new(image.property(name).unwrap(), &CheckOptions::default(), &mut workspace);
        finish(&mut checker, 1000);
        let replayed = model.replay(&Trail::from_bytes(&trail_of(&mut checker).unwrap()).unwrap()).unwrap();
        let (mut found, mut last) = (checker.counterexample().unwrap(), None);
        found.rewind(&mut stepper).unwrap();
        found.for_each(&mut |action| last = stepper.take(action).map(|()| action.mover.statement).ok());
        assert!(image.statement(last.unwrap()).unwrap().process.starts_with("fill["));
        assert_eq!(stepper.violation(), violation);
        for name in ["size", "count", "spare"] {
            let expected = replayed.values().iter().find(|value| value.name == name).unwrap();
            assert_eq!(stepper.global(name).unwrap().to_string(), expected.value);
        }
        assert_eq!([stepper.global("level"), stepper.global("log"), stepper.local(0, "count")], [None; 3]);
    }
}

#[test]
fn a_function_is_refused() {
    let source = fts("Transition System value f : int --> int local x : int where x = f(0)");
    let error = image::compile(&source, &mut NoIncludes, Keep::Nothing).unwrap_err();
    assert!(error.to_string().contains("uninterpreted"), "{error}");
}
