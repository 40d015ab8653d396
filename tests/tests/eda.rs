//! The EDA and random search: that learning does the work, what they find, and the reuse of what was learned.

use gimlet_kernel::{
    Check, EdaSettings, Engine, Generation, Learned, LearnedError, Model, NoIncludes, Options, Outcome, Reason,
    Verdict, Violation,
};
use gimlet_tests::{MEMORY, check_model, compile, compile_source, options, source};

const PHILOSOPHERS: &str = include_str!("../../examples/philosophers_once.pml");
const DEADLOCK: Verdict = Verdict::Violated(Violation::Deadlock);

fn sized(text: &str, size: u32) -> Model {
    compile_source(&source(text).define(format!("N={size}")), &mut NoIncludes)
}

fn eda(property: &str, change: impl FnOnce(&mut Options)) -> Options {
    options(|options| {
        (options.engine, options.properties, options.shorten) = (Engine::Eda, vec![property.into()], false);
        change(options);
    })
}

/// The paper's algorithm, up to its first violation.
fn paper(seed: u64) -> Options {
    eda("safety", |options| {
        (options.seed, options.eda) = (seed, EdaSettings::paper());
        options.eda.stagnation = 0;
    })
}

fn run(model: &Model, options: &Options) -> Outcome {
    check_model(model, options, MEMORY).results.remove(0)
}

fn steps(outcome: &Outcome) -> Option<u64> {
    outcome.counterexample.as_ref().map(|found| found.steps())
}

/// Stops after this many transitions, and also returns every generation.
fn run_for(model: &Model, options: &Options, transitions: u64) -> (Outcome, Vec<Generation>) {
    let (mut check, mut generations) = (Check::new(model, options, vec![0; MEMORY]).unwrap(), Vec::new());
    while let Some(progress) = check.run(1000).filter(|progress| progress.transitions < transitions) {
        generations.extend(progress.generation);
    }
    generations.dedup();
    (check.stop(Reason::Time).results.remove(0), generations)
}

#[test]
fn the_papers_algorithm_improves_and_beats_random_search_at_equal_transitions() {
    let model = sized(PHILOSOPHERS, 64);
    for seed in 0..2 {
        let (learned, generations) = run_for(&model, &paper(seed), u64::MAX);
        assert_eq!((learned.verdict, steps(&learned)), (DEADLOCK, Some(128)));
        let [first, second, .., before_hit, _] = generations[..] else { panic!("luck found it") };
        assert!(before_hit.best_fitness < first.best_fitness, "{generations:?}");
        // The first generation is sampled by edges and not by actions, so its mean is no point of comparison.
        assert!(before_hit.mean_fitness < second.mean_fitness, "{generations:?}");
        assert!(generations.is_sorted_by(|earlier, later| later.best_fitness <= earlier.best_fitness));

        let (mut random, mut unselective) = (paper(seed), paper(seed));
        (random.engine, unselective.eda.selection) = (Engine::Random, 1.0);
        for control in [random, unselective] {
            let (outcome, _) = run_for(&model, &control, learned.transitions);
            assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Time));
            assert!(outcome.transitions >= learned.transitions);
        }
    }
}

#[test]
fn sixteen_philosophers_deadlock_in_48_kib() {
    for (seed, settings) in (0..4).flat_map(|seed| [(seed, EdaSettings::default()), (seed, EdaSettings::paper())]) {
        let options = eda("safety", |options| (options.seed, options.eda) = (seed, settings));
        let outcome = check_model(&sized(PHILOSOPHERS, 16), &options, 48 << 10).results.remove(0);
        assert_eq!((outcome.verdict, steps(&outcome)), (DEADLOCK, Some(32)), "seed {seed}, {settings:?}");
    }
}

#[test]
fn sampling_proves_nothing_and_ends_at_its_generation_limit() {
    for engine in [Engine::Eda, Engine::Random] {
        let options = eda("safety", |options| (options.engine, options.eda.generations) = (engine, 7));
        let outcome = run(&compile("active proctype p() { skip }"), &options);
        assert_eq!((outcome.verdict, outcome.engine), (Verdict::Inconclusive(Reason::Incomplete), engine));
        assert_eq!(outcome.generation.map(|last| last.number), (engine == Engine::Eda).then_some(7));
    }
}

#[test]
fn the_bound_on_a_path_grows_until_it_reaches_the_bug() {
    let model = compile("int n; active proctype p() { do :: n++; assert(n < 1500) od }");
    for options in [eda("safety", |_| {}), paper(0), eda("safety", |options| options.engine = Engine::Random)] {
        let mut options = options;
        (options.eda.population, options.eda.stagnation) = (4, 0);
        assert_eq!(steps(&run(&model, &options)), Some(3000));
        (options.depth, options.eda.generations) = (Some(2999), 20);
        assert_eq!(run(&model, &options).verdict, Verdict::Inconclusive(Reason::Incomplete));
    }
}

#[test]
fn it_goes_on_to_shorter_counterexamples_after_the_first() {
    let model = sized(include_str!("../../examples/leader_election.pml"), 10);
    let [first, best] = [0, 10].map(|it| steps(&run(&model, &eda("safety", |options| options.eda.stagnation = it))));
    assert!(best.is_some() && best < first, "{first:?}, then {best:?}");
}

#[test]
fn a_cycle_must_be_fair_only_when_that_is_asked() {
    let verdict = |text: &str, property: &str, fair| {
        run(&compile(text), &eda(property, |options| (options.fair, options.eda.generations) = (fair, 20))).verdict
    };
    let (cycle, unfair) = (Verdict::Violated(Violation::Cycle), include_str!("../../examples/fairness.pml"));
    assert_eq!(verdict(unfair, "job_done", false), cycle);
    assert_eq!(verdict(unfair, "job_done", true), Verdict::Inconclusive(Reason::Incomplete));
    assert_eq!(verdict(include_str!("../../examples/elevator.pml"), "top_floor_served", true), cycle);
}

#[test]
fn written_claims_and_runs_that_end_are_sampled_too() {
    let counter = "byte n; active proctype p() { do :: n < 30 -> n++ :: n > 0 -> n-- :: break od }";
    let verdict = |property, name| run(&compile(&format!("{counter} {property}")), &eda(name, |_| {})).verdict;
    assert_eq!(verdict("never { do :: n == 30 -> break :: else od }", "never"), Verdict::Violated(Violation::Claim));
    assert_eq!(verdict("ltl low { [] (n < 30) }", "low"), Verdict::Violated(Violation::Claim));
    let stopper = compile("byte n; active proctype p() { n++ } ltl two { <> (n == 2) }");
    assert_eq!(run(&stopper, &eda("two", |_| {})).verdict, Verdict::Violated(Violation::Cycle));
}

#[test]
fn the_strongest_ngram_explains_the_deadlock() {
    let outcome = run(&sized(PHILOSOPHERS, 20), &eda("safety", |_| {}));
    let texts: Vec<_> = outcome.ngrams[0].statements.iter().map(|statement| statement.text.as_str()).collect();
    assert_eq!(texts, ["!taken[FIRST]"; 4]);
}

#[test]
fn the_uses_of_an_inline_are_one_action() {
    let text = "byte n; inline add() { n++ }
                active proctype p() { add(); add(); add(); add(); add(); add(); false }";
    let outcome = run(&compile(text), &eda("safety", |options| options.eda.population = 1));
    assert_eq!((outcome.ngrams.len(), outcome.ngrams[0].count), (1, 3));
}

/// The transitions that the paper's algorithm needs on 100 philosophers, given a model.
fn cost_with(learned: Learned, text: &str) -> u64 {
    let mut options = paper(1);
    options.learned = Some(learned);
    let outcome = run(&sized(text, 100), &options);
    assert_eq!(outcome.verdict, DEADLOCK);
    outcome.transitions
}

#[test]
fn a_model_of_a_small_instance_solves_a_large_one_even_after_an_edit() {
    let learned = run(&sized(PHILOSOPHERS, 8), &eda("safety", |_| {})).learned.unwrap();
    assert_eq!(Learned::from_bytes(&learned.to_bytes()).as_ref(), Ok(&learned));
    let edited = format!("byte meals;\n\nproctype idle() {{ meals++ }}\n{PHILOSOPHERS}")
        .replace("/* Eat. */", "meals++;")
        .replace("philosopher()", "diner()");
    for text in [PHILOSOPHERS, &edited] {
        assert!(cost_with(learned.clone(), text) < 1000);
    }
}

const SAVED: &[u8] = include_bytes!("../fixtures/philosophers_once.v1.ngrams");

#[test]
fn the_first_file_format_still_loads() {
    assert!(cost_with(Learned::from_bytes(SAVED).unwrap(), PHILOSOPHERS) < 1000);
}

#[test]
fn a_model_that_fits_nothing_is_mentioned() {
    let options = eda("safety", |options| options.learned = Learned::from_bytes(SAVED).ok());
    let outcome = run(&compile("active proctype p() { false }"), &options);
    assert_eq!(outcome.verdict, DEADLOCK);
    assert!(outcome.notes[0].contains("n-gram model"), "{:?}", outcome.notes);
}

#[test]
fn a_damaged_or_foreign_file_is_refused() {
    assert_eq!(Learned::from_bytes(include_bytes!("../fixtures/relay.cycle.v1.trail")), Err(LearnedError::NotLearned));
    assert_eq!(Learned::from_bytes(&[&SAVED[..8], &[2], &SAVED[9..]].concat()), Err(LearnedError::Newer(2)));
    for position in 10..SAVED.len() {
        let mut changed = SAVED.to_vec();
        changed[position] ^= 1;
        assert_eq!(Learned::from_bytes(&changed), Err(LearnedError::Damaged));
        assert_eq!(Learned::from_bytes(&SAVED[..position]), Err(LearnedError::Damaged));
    }
}

#[test]
fn settings_out_of_range_do_no_harm() {
    let changes: [fn(&mut EdaSettings); 5] = [
        |it| it.population = 0,
        |it| (it.context, it.elites) = (u8::MAX, u32::MAX),
        |it| (it.context, it.selection, it.replacement) = (0, 7.0, -1.0),
        |it| (it.selection, it.mutation, it.replacement) = (f32::NAN, f32::NAN, f32::NAN),
        |it| (it.population, it.stagnation) = (u32::MAX, 0),
    ];
    for change in changes {
        assert_eq!(run(&sized(PHILOSOPHERS, 3), &eda("safety", |options| change(&mut options.eda))).verdict, DEADLOCK);
    }
}
