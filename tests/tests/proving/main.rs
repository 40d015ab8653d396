//! The symbolic engines: their verdicts, their certificates and their reasoning.

mod agreement;
mod certificates;
mod limits;
mod promela;
mod textbook;

use std::io::Write;
use std::process::{Command, Stdio};

use gimlet_kernel::{Check, Engine, Model, NoIncludes, Options, Outcome, Reason, Source, SourceFile};
use gimlet_tests::{MEMORY, compile_source, options};

/// Ten seconds or so, after which a check that has no verdict is stopped.
const PATIENCE: u64 = 40_000_000;

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fts_source(text: &str) -> Source {
    Source::fts(SourceFile::new("model.fts", text))
}

#[track_caller]
fn fts(text: &str) -> Model {
    compile_source(&fts_source(text), &mut NoIncludes)
}

fn asking(property: &str, engine: Engine) -> Options {
    options(|it| (it.properties, it.engine) = (vec![property.into()], engine))
}

/// Runs in slices of fuel, until there is a verdict or all of it is burnt.
fn decide_within(model: &Model, options: &Options, memory: usize, fuel: u64, slice: u64) -> Outcome {
    let mut check = Check::new(model, options, vec![0; memory]).unwrap();
    (0..fuel / slice).all(|_| check.run(slice).is_some());
    check.stop(Reason::Time).results.remove(0)
}

fn decide(model: &Model, options: &Options) -> Outcome {
    decide_within(model, options, MEMORY, PATIENCE, 20_000)
}

/// z3's answer to each `check-sat` of a script.
fn z3(script: &str) -> Vec<String> {
    let mut command = Command::new("z3");
    command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("z3 should be on the PATH: scripts/test installs it");
    let mut input = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(script.as_bytes()).unwrap());
        child.wait_with_output().unwrap()
    });
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[track_caller]
fn assert_z3_accepts(script: &str) {
    assert_eq!(z3(script), vec!["unsat"; script.matches("(check-sat)").count().max(1)], "{script}");
}
