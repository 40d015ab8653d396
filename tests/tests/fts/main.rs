//! Fair transition systems, through the kernel's API.

mod errors;
mod meaning;
mod runs;
mod search;

use gimlet_kernel::{Counterexample, Engine, Model, NoIncludes, Outcome, Source, SourceFile, Verdict};
use gimlet_tests::{check_model, compile_source, options};

/// The text follows `Transition System`, from the second line on.
fn source(text: &str) -> Source {
    Source::fts(SourceFile::new("m.fts", format!("Transition System\n{text}")))
}

#[track_caller]
fn compile(text: &str) -> Model {
    compile_source(&source(text), &mut NoIncludes)
}

#[track_caller]
fn search(model: &Model, property: &str, engine: Engine) -> Outcome {
    let options = options(|options| (options.properties, options.engine) = (vec![property.into()], engine));
    check_model(model, &options, 4 << 20).results.remove(0)
}

#[track_caller]
fn bfs(text: &str, property: &str) -> Outcome {
    search(&compile(text), property, Engine::Bfs)
}

/// The number of reachable states of a model that cannot fault.
#[track_caller]
fn states(text: &str) -> u64 {
    let outcome = bfs(text, "runtime");
    assert_eq!(outcome.verdict, Verdict::Holds, "{text}\n{:?}", outcome.message);
    outcome.states
}

#[track_caller]
fn violation(text: &str, property: &str) -> Counterexample {
    let outcome = bfs(text, property);
    outcome.counterexample.unwrap_or_else(|| panic!("{text}\n{:?}: {:?}", outcome.verdict, outcome.message))
}

/// Whether the item, such as `Invariant it: ...`, holds of the model. The search must be able to tell.
#[track_caller]
fn holds(model: &str, item: &str, formula: &str) -> bool {
    let outcome = bfs(&format!("{model}\n{item} it: {formula}"), "it");
    assert!(!matches!(outcome.verdict, Verdict::Inconclusive(_)), "{formula}: {:?}", outcome.message);
    outcome.verdict == Verdict::Holds
}
