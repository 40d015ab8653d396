//! What the tests in `tests/` share: short ways to compile a Promela string and check it through the kernel's API.
//!
//! Each panics, with the kernel's message, where a test would have to. Tests of the binary are in `cli/tests/`.

mod dice;
pub mod ltl_oracle;
mod random_fts;
pub mod random_graph;
mod random_promela;

use gimlet_kernel::{Check, Diagnostic, Includes, Model, NoIncludes, Options, Outcome, Report, Source, SourceFile};

pub use crate::dice::Dice;
pub use crate::random_fts::random_fts;
pub use crate::random_promela::{Palette, promela_with, random_promela};

/// The name that messages give a model's text.
pub const FILE: &str = "model.pml";
/// The memory budget of a check, unless the test gives its own.
pub const MEMORY: usize = 64 << 20;

/// Files for `#include`, as pairs of a name and a text.
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn include(&mut self, _from: &str, path: &str) -> Result<SourceFile, String> {
        let (name, text) = self.0.iter().find(|(name, _)| *name == path).ok_or("there is no such file")?;
        Ok(SourceFile::new(*name, *text))
    }
}

/// `text` as a source, to which defines, claims and formulas can be added.
pub fn source(text: &str) -> Source {
    Source::promela(SourceFile::new(FILE, text))
}

/// A model that must be valid.
#[track_caller]
pub fn compile(text: &str) -> Model {
    compile_source(&source(text), &mut NoIncludes)
}

/// A model that must be valid, with more to it than one text.
#[track_caller]
pub fn compile_source(source: &Source, includes: &mut dyn Includes) -> Model {
    match Model::compile(source, includes) {
        Ok(model) => model,
        Err(error) => panic!("the model is refused:\n{}", listed(&error.diagnostics)),
    }
}

/// The diagnostics of a model that must be refused.
#[track_caller]
pub fn refusal(text: &str) -> Vec<Diagnostic> {
    match Model::compile(&source(text), &mut NoIncludes) {
        Ok(_) => panic!("the model is accepted:\n{text}"),
        Err(error) => error.diagnostics,
    }
}

/// The default options, after `change`.
pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

/// Runs a check to its end in `memory` bytes.
#[track_caller]
pub fn check_model(model: &Model, options: &Options, memory: usize) -> Report {
    match Check::new(model, options, vec![0_u8; memory]) {
        Ok(check) => check.finish(),
        Err(error) => panic!("the options are refused:\n{}", listed(&error.diagnostics)),
    }
}

/// Checks safety and every property that the model has.
#[track_caller]
pub fn check(text: &str) -> Report {
    check_model(&compile(text), &Options::default(), MEMORY)
}

/// Checks one property, with the default options after `change`.
#[track_caller]
pub fn property(text: &str, name: &str, change: impl FnOnce(&mut Options)) -> Outcome {
    let mut options = options(change);
    options.properties = vec![name.into()];
    let mut results = check_model(&compile(text), &options, MEMORY).results;
    assert_eq!(results.len(), 1, "`{name}` should select one property");
    results.remove(0)
}

/// Checks for failed assertions, deadlocks and run-time errors.
#[track_caller]
pub fn safety(text: &str) -> Outcome {
    property(text, "safety", |_| {})
}

/// The number of reachable states, unreduced and going on past deadlocks and failed assertions.
#[track_caller]
pub fn states(text: &str) -> u64 {
    let outcome = property(text, "safety", |options| {
        options.reduce = false;
        options.ignore_deadlocks = true;
        options.ignore_assertions = true;
    });
    assert_eq!(outcome.verdict, gimlet_kernel::Verdict::Holds, "{:?}", outcome.message);
    outcome.states
}

fn listed(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}
