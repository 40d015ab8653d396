//! Directed search, trail shortening and the portfolio, on models with too many states to exhaust.

use gimlet_kernel::search::Search;
use gimlet_kernel::{Check, Engine, NoIncludes, Options, Outcome, Reason, Verdict};
use gimlet_tests::{check_model, compile, compile_source, options, property, source};

/// Processes that add many states and play no part.
/// No reduction shrinks it.
const NOISE: &str = "byte din[16]; active [6] proctype noise() { end: do :: din[_pid]++ :: din[15] > 0 od }";

fn steps(outcome: &Outcome) -> Option<u64> {
    outcome.counterexample.as_ref().map(|found| found.steps())
}

fn directed(text: &str, name: &str) -> Outcome {
    property(text, name, |options| (options.engine, options.shorten) = (Engine::AStar, false))
}

fn example(text: &str, size: u32, name: &str, change: impl FnOnce(&mut Options)) -> Outcome {
    let mut options = options(change);
    options.properties = vec![name.into()];
    let model = compile_source(&source(text).define(format!("N={size}")), &mut NoIncludes);
    check_model(&model, &options, 8 << 20).results.remove(0)
}

#[test]
fn each_kind_of_estimate_leads_straight_to_its_violation() {
    let counters = "int a, b; active proctype p() { do :: a++ :: a-- :: b++ :: b--";
    let cases = [
        (format!("active proctype p() {{ byte n; {} assert(n == 0) }}", "n++;".repeat(40)), "safety", 41),
        (format!("{counters} :: assert(a != 30 || b < 20) od }}"), "safety", 51),
        (format!("{counters} :: a == 30 && b >= 20 -> assert(false) od }}"), "safety", 52),
        (format!("{counters} od }} ltl apart {{ [] !(a == 30 && b >= 20) }}"), "apart", 50),
        (format!("{counters} od }} never {{ do :: a == 30 && b >= 20 -> break :: else od }}"), "never", 50),
    ];
    for (text, name, shortest) in cases {
        let outcome = directed(&format!("{text} {NOISE}"), name);
        assert_eq!((outcome.engine, steps(&outcome)), (Engine::AStar, Some(shortest)), "{text}");
        assert!(outcome.states < 2000, "{} states for {text}", outcome.states);
    }
}

#[test]
fn a_guard_before_a_dead_end_is_an_estimate_of_deadlock() {
    let text =
        "byte a, b, c; active proctype p() { do :: a++ :: b++ :: c++ :: a == 40 && b == 40 && c == 40 -> false od }";
    let outcome = directed(text, "safety");
    assert_eq!(steps(&outcome), Some(121));
    assert!(outcome.states < 2000, "{} states", outcome.states);
}

#[test]
fn an_estimate_that_would_fault_is_only_a_poor_estimate() {
    let text =
        "byte i, a[2]; active proctype p() { do :: i < 5 -> i++; assert(i >= 2 || a[i] == 0) :: else -> break od }";
    assert_eq!(directed(text, "safety").verdict, Verdict::Holds);
}

#[test]
fn more_weight_on_the_enabled_processes_finds_a_deadlock_in_fewer_states() {
    let [blind, greedy] = [0.0, f32::INFINITY].map(|weight| {
        example(include_str!("../../examples/philosophers.pml"), 8, "safety", |options| {
            (options.engine, options.weight, options.shorten) = (Engine::AStar, weight, false);
        })
    });
    assert!(steps(&blind) == Some(16) && steps(&greedy).is_some());
    assert!(greedy.states * 5 < blind.states, "{} against {}", greedy.states, blind.states);
}

#[test]
fn shortening_drops_the_steps_that_play_no_part() {
    let text = format!("{NOISE} active proctype p() {{ byte n; do :: n++; assert(n < 50) od }}");
    let [raw, short] = [false, true].map(|shorten| {
        steps(&property(&text, "safety", |it| {
            (it.engine, it.eda.stagnation, it.shorten) = (Engine::Random, 0, shorten)
        }))
    });
    assert!(raw > Some(300), "{raw:?}");
    assert_eq!(short, Some(100));
}

#[test]
fn shortening_lets_other_processes_do_the_work() {
    let text = include_str!("../../examples/leader_election.pml");
    let [raw, short] = [false, true]
        .map(|shorten| steps(&example(text, 20, "safety", |it| (it.engine, it.shorten) = (Engine::Dfs, shorten))));
    assert!(raw > Some(200), "{raw:?}");
    assert_eq!(short, Some(85));
}

#[test]
fn auto_names_the_scout_that_found_what_exhaustive_search_cannot() {
    let text = include_str!("../../examples/philosophers_once.pml");
    let [exhaustive, shared] =
        [Engine::Bfs, Engine::Auto].map(|engine| example(text, 40, "safety", |it| it.engine = engine));
    assert_eq!(exhaustive.verdict, Verdict::Inconclusive(Reason::Memory));
    assert_eq!((shared.engine, steps(&shared)), (Engine::Eda, Some(80)));
    assert!(shared.counterexample.is_some_and(|found| !found.is_shortest()));
}

#[test]
fn auto_finds_a_cycle_that_depth_first_search_has_no_room_for() {
    let text = "bool done; active proctype spin() { bit b; do :: b = !b od }
                active proctype count() { int n; do :: n++ od } ltl ends { <> done }";
    let [exhaustive, shared] =
        [Engine::Dfs, Engine::Auto].map(|engine| example(text, 1, "ends", |it| it.engine = engine));
    assert_eq!(exhaustive.verdict, Verdict::Inconclusive(Reason::Memory));
    assert_eq!((shared.engine, steps(&shared)), (Engine::Eda, Some(2)));
}

#[test]
fn the_scouts_give_up_by_themselves_unless_the_host_has_a_time_limit() {
    let model = compile(NOISE);
    let slices = |persist| {
        let mut check = Check::new(&model, &options(|it| it.persist = persist), vec![0; 1 << 16]).unwrap();
        let slices = (0..30).take_while(|_| check.run(1 << 20).is_some()).count();
        assert_eq!(check.stop(Reason::Time).results[0].verdict, Verdict::Inconclusive(Reason::Memory));
        slices
    };
    assert!(slices(false) < 30);
    assert_eq!(slices(true), 30);
}

#[test]
fn the_slicing_of_fuel_does_not_change_which_scout_wins_or_how() {
    let model = compile_source(&source(include_str!("../../examples/telephone.pml")).define("N=12"), &mut NoIncludes);
    let [whole, sliced] = [u64::MAX, 997].map(|fuel| {
        let mut check = Check::new(&model, &Options::default(), vec![0; 1 << 20]).unwrap();
        while check.run(fuel).is_some() {}
        let outcome = check.finish().results.remove(0);
        (outcome.engine, outcome.transitions, outcome.counterexample.map(|found| found.trail().to_bytes()))
    });
    assert!(whole.0 != Engine::Bfs && whole.2.is_some());
    assert_eq!(whole, sliced);
}

#[test]
fn a_search_is_small_enough_for_firmware() {
    assert!(size_of::<Search<&mut [u8]>>() <= 1792, "{}", size_of::<Search<&mut [u8]>>());
}
