//! Every engine stays within its budget, from zero bytes up, and too little has no effect but `inconclusive`.

use allocation_counter::measure;
use gimlet_kernel::typed::{Checker, Fair, Progress};
use gimlet_kernel::{Check, Engine, Model, NoIncludes, Reason, Source, SourceFile, Verdict};
use gimlet_tests::{compile, compile_source, options};

use crate::typed::{MANNERS, Table};

/// What an engine is able to do, and where its memory comes from.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It decides everything inside the memory that it is lent.
    Exhaustive,
    /// It only finds violations, inside the memory that it is lent.
    Sampling,
    /// It takes memory from the allocator, and charges it to the budget.
    Symbolic,
}

const ENGINES: &[(Engine, Kind)] = &[
    (Engine::Auto, Kind::Exhaustive),
    (Engine::Bfs, Kind::Exhaustive),
    (Engine::Dfs, Kind::Exhaustive),
    (Engine::AStar, Kind::Exhaustive),
    (Engine::Random, Kind::Sampling),
    (Engine::Eda, Kind::Sampling),
    (Engine::Cegar, Kind::Symbolic),
    (Engine::Bmc, Kind::Symbolic),
    (Engine::Bdd, Kind::Symbolic),
    (Engine::Bitstate, Kind::Sampling),
];

/// What a check of these small models may allocate outside its budget, for formulas, the counterexample and the report.
/// It is well below what storing the states of the largest takes.
const OUTSIDE: u64 = 24 << 10;
/// The account of an explosion may allocate one part in so many of the budget.
const ACCOUNT_SHARE: u64 = 8;
const AMPLE: usize = 1 << 20;

/// Each is a fifth more than the last.
fn budgets() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |budget| Some(budget + 1 + budget / 5)).take_while(|&it| it < AMPLE).chain([AMPLE])
}

/// A model, a property, whether to assume fairness, and whether the property then holds.
fn cases() -> Vec<(Model, &'static str, bool, bool)> {
    let counters = compile(
        "byte n[3]; active [3] proctype p() { do :: n[_pid] = (n[_pid] + 1) % 16 od }
         ltl bounded { [] (n[0] < 16) }",
    );
    let race = compile(
        "byte n; bit tick; active [2] proctype add() { byte old; old = n; n = old + 1; assert(n > old) }
         active proctype clock() { do :: tick = !tick od }
         active proctype judge() { n == 2; assert(n == 2) }
         ltl counts { <> (n > 0) } ltl twice { <> (n == 2) }",
    );
    let lock = compile("byte n; active [2] proctype p() { n++; n < 2; n-- }");
    vec![
        (counters.clone(), "safety", false, true),
        (counters, "bounded", false, true),
        (lock, "safety", false, false),
        (race.clone(), "counts", false, false),
        (race.clone(), "counts", true, true),
        (race, "twice", true, false),
    ]
}

/// Those that the symbolic engines take.
fn reachability_cases() -> Vec<(Model, &'static str, bool, bool)> {
    let turns =
        compile("bit turn; active [2] proctype p() { do :: turn == _pid; assert(turn == _pid); turn = !turn od }");
    let lock = compile("byte n; active [2] proctype p() { n++; n < 2; n-- }");
    let text = "Transition System local x, y : [0..999] where x = 0, y = 0
        Transition t: enable x < 5 assign x := x + 1, y := y + 2
        Invariant double: y = 2 * x Invariant low: y < 7";
    let pair = compile_source(&Source::fts(SourceFile::new("pair.fts", text)), &mut NoIncludes);
    vec![
        (turns, "safety", false, true),
        (lock, "safety", false, false),
        (pair.clone(), "double", false, true),
        (pair, "low", false, false),
    ]
}

/// Whether the verdict is conclusive. It must be the right one if it is.
#[track_caller]
fn is_decided(verdict: Verdict, holds: bool, context: &str) -> bool {
    let is_decided = !matches!(verdict, Verdict::Inconclusive(_));
    assert!(!is_decided || (verdict == Verdict::Holds) == holds, "{context}: {verdict:?}");
    assert_ne!(verdict, Verdict::Inconclusive(Reason::Internal), "{context}");
    is_decided
}

#[test]
fn a_check_of_a_model_keeps_to_its_budget() {
    let (mut memory, cases, reachability) = (vec![0xA5; AMPLE], cases(), reachability_cases());
    for &(engine, kind) in ENGINES {
        for (model, property, fair, holds) in if kind == Kind::Symbolic { &reachability } else { &cases } {
            let options = options(|it| {
                (it.engine, it.fair, it.properties) = (engine, *fair, vec![property.to_string()]);
                (it.eda.generations, it.eda.population) = (2, 10);
            });
            for budget in budgets() {
                let (context, mut report) = (format!("{engine:?}, {model:?}, {property}, {budget} bytes"), None);
                let heap = measure(|| {
                    let mut check = Check::new(model, &options, &mut memory[..budget]).unwrap();
                    // Scouts go on long after the memory is spent, so a search that is getting nowhere is stopped.
                    (0..40).all(|_| check.run(if budget == AMPLE { u64::MAX } else { 5_000 }).is_some());
                    report = Some(check.stop(Reason::Time));
                });
                let outcome = &report.unwrap().results[0];
                let charged = if kind == Kind::Symbolic { budget as u64 } else { 0 };
                let account = outcome.explosion.as_ref().map_or(0, |_| budget as u64 / ACCOUNT_SHARE);
                assert!(heap.bytes_max <= OUTSIDE + charged + account, "{context}: {} allocated", heap.bytes_max);
                assert!(outcome.peak_bytes <= budget as u64, "{context}");
                let is_decided = is_decided(outcome.verdict, *holds, &context);
                assert!(budget > 0 || !is_decided, "{context}");
                assert!(budget < AMPLE || is_decided != (*holds && kind == Kind::Sampling), "{context}");
            }
        }
    }
}

#[test]
fn the_account_of_an_explosion_is_small_however_many_parts_a_state_has() {
    let model = compile("active [20] proctype p() { byte a, b, c; do :: a = a + b + c + 1 :: b++ :: c++ od }");
    let options = options(|it| (it.engine, it.reduce) = (Engine::Bfs, false));
    let (mut memory, mut report) = (vec![0; AMPLE], None);
    let heap = measure(|| report = Some(Check::new(&model, &options, &mut memory).unwrap().finish()));
    assert!(report.unwrap().results[0].explosion.as_ref().is_some_and(|it| it.sampled > 1000));
    assert!(heap.bytes_max <= 4 * OUTSIDE + AMPLE as u64 / ACCOUNT_SHARE, "{} allocated", heap.bytes_max);
}

#[test]
fn a_check_of_a_machine_allocates_nothing() {
    let (mut memory, fairness) = (vec![0xA5; AMPLE], [Fair::<Table<4>>::weak_each(4, |_, action| Some(action.0))]);
    for &(engine, kind) in ENGINES.iter().filter(|it| it.1 != Kind::Symbolic) {
        let checker = Checker::new(&Table, &MANNERS).engine(engine).fairness(&fairness).examples(true);
        for budget in budgets() {
            let (context, mut decided) = (format!("{engine:?}, {budget} bytes"), 0);
            let heap = measure(|| {
                let mut run = checker.tune(|it| it.eda.generations = 2).start(&mut memory[..budget]).unwrap();
                loop {
                    match run.run(if budget == AMPLE { u64::MAX } else { 30_000 }) {
                        Progress::Searching => run.stop(Reason::Time),
                        Progress::Decided(outcome) => {
                            let holds = ["apart", "all fed"].contains(&outcome.property);
                            decided += usize::from(is_decided(outcome.verdict, holds, &context));
                            assert!(outcome.statistics.peak_bytes <= budget as u64, "{context}");
                            assert!(outcome.trace.is_none_or(|trace| trace.steps().count() >= 4), "{context}");
                        }
                        Progress::Finished => break,
                    }
                }
            });
            assert_eq!(heap.count_total, 0, "{context}");
            assert!(budget > 0 || decided == 0, "{context}");
            assert!(budget < AMPLE || decided == if kind == Kind::Sampling { 4 } else { 6 }, "{context}: {decided}");
        }
    }
}

#[test]
fn a_monitor_allocates_nothing() {
    let heap = measure(|| {
        let mut monitor = gimlet_kernel::monitor::Monitor::new(crate::monitor::FIXTURE).unwrap();
        assert!((0..1000).filter(|&step| monitor.step(step).and(monitor.tick(step)).is_err()).count() > 0);
    });
    assert_eq!(heap.count_total, 0);
}
