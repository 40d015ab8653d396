//! Reductions store fewer states and change no verdict: on random models, and where each must switch itself off.

use std::collections::BTreeSet;

use gimlet_kernel::{Engine, Model, Options, Outcome, Reason, Reduction, Report, Verdict, Violation};
use gimlet_tests::{check_model, compile, options, random_promela};

/// Small enough that the few random models with many states are soon given up.
const MEMORY: usize = 2 << 20;

fn run(model: &Model, reduce: bool, change: &dyn Fn(&mut Options)) -> Report {
    let mut options = options(change);
    options.reduce = reduce;
    check_model(model, &options, MEMORY)
}

fn is_violated(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Violated(_))
}

/// What must not depend on reductions: the verdict, every place at fault, and the statements that never run.
fn essence(outcome: &Outcome, lists_errors: bool) -> (Option<Verdict>, BTreeSet<String>, Vec<(u32, u32)>) {
    let found = outcome.counterexample.iter().chain(&outcome.others).filter(|_| lists_errors);
    let places = found.map(|it| {
        let stuck = Vec::from_iter(it.stuck().iter().map(|process| (process.pid, &process.next)));
        format!("{:?} {:?} {stuck:?}", it.kind(), it.culprit())
    });
    let unreached = outcome.unreached.iter().map(|statement| (statement.line, statement.column));
    (Some(outcome.verdict).filter(|_| !is_violated(outcome)), places.collect(), unreached.collect())
}

#[derive(Debug, Default)]
struct Tally {
    models: usize,
    halved: usize,
    false_hints: usize,
    /// Temporal properties that were checked with partial-order reduction.
    held: usize,
    violated: usize,
}

fn compare(seed: u64, tally: &mut Tally) {
    const MAX_ERRORS: usize = 12;
    let text = random_promela(seed);
    let model = compile(&text);
    let both = |change: &dyn Fn(&mut Options)| {
        let (plain, reduced) = (run(&model, false, change), run(&model, true, change));
        for (plain, reduced) in plain.results.iter().zip(&reduced.results) {
            let lists_errors = options(change).max_errors > 1 && plain.others.len() + 1 < MAX_ERRORS;
            if ![plain, reduced].iter().any(|it| it.verdict == Verdict::Inconclusive(Reason::Memory)) {
                let (expected, found) = (essence(plain, lists_errors), essence(reduced, lists_errors));
                assert_eq!(expected, found, "seed {seed}, {}, {:?}\n{text}", plain.property, options(change));
            }
        }
        (plain, reduced)
    };

    let (plain, reduced) = both(&|options| {
        options.properties = vec!["safety".into()];
        (options.ignore_assertions, options.ignore_deadlocks, options.engine) = (true, true, Engine::Bfs);
    });
    if plain.results[0].verdict == Verdict::Inconclusive(Reason::Memory) || plain.results[0].states > 6000 {
        return;
    }
    tally.models += 1;
    tally.halved +=
        usize::from(!is_violated(&plain.results[0]) && 2 * reduced.results[0].states <= plain.results[0].states);
    tally.false_hints += usize::from(reduced.diagnostics.len() > plain.diagnostics.len());

    both(&|options| {
        options.properties = vec!["safety".into()];
        (options.max_errors, options.shorten) = (MAX_ERRORS, false);
        options.engine = [Engine::Bfs, Engine::Dfs, Engine::AStar][seed as usize % 3];
    });
    for fair in [false, true] {
        let (plain, reduced) = both(&|options| (options.fair, options.shorten) = (fair, seed.is_multiple_of(8)));
        let steps = |report: &Report| report.results[0].counterexample.as_ref().map(|found| found.steps());
        if reduced.results[0].counterexample.as_ref().is_some_and(|found| found.is_shortest()) {
            assert!(steps(&reduced) <= steps(&plain), "seed {seed}\n{text}");
        }
        for outcome in reduced.results[1..].iter().filter(|it| it.reductions.contains(&Reduction::PartialOrder)) {
            tally.held += usize::from(outcome.verdict == Verdict::Holds);
            tally.violated += usize::from(is_violated(outcome));
        }
    }
}

/// `SEEDS=1000..50000` tries others.
#[test]
fn no_reduction_changes_a_verdict_of_a_random_model() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..400".into());
    let (start, end) = seeds.split_once("..").unwrap();
    let mut tally = Tally::default();
    (start.parse().unwrap()..end.parse().unwrap()).for_each(|seed| compare(seed, &mut tally));
    println!("{tally:?}");
    assert!(tally.halved > tally.models / 4, "{tally:?}");
    assert!(tally.held.min(tally.violated) > tally.models / 2, "{tally:?}");
    assert!(tally.false_hints > tally.models / 50, "{tally:?}");
}
