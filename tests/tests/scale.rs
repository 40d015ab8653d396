//! Large searches: compression, threads, bit-state hashing, and the account of an explosion.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use gimlet_kernel::search::{Goal, Search, Settings, Statistics};
use gimlet_kernel::system::{Acceptance, Cursor, Edge, Enumeration, Fault, TransitionSystem, Visitor};
use gimlet_kernel::{
    Check, ContributorKind, Engine, NoIncludes, Reason, Source, SourceFile, Threads, Verdict, Violation,
};
use gimlet_tests::{check_model, compile, compile_source, options, property};

const COUNTERS: usize = 6;

/// Counters that each rise to `top`, spread over `len` bytes. A state is as many steps from the start as their sum.
#[derive(Clone, Copy)]
struct Grid {
    top: u8,
    len: usize,
    /// An edge into this state fails.
    bad: Option<[u8; COUNTERS]>,
    /// Makes a small search burn the fuel of a large one.
    effort: u32,
}

const GRID: Grid = Grid { top: 5, len: 40, bad: None, effort: 20 };

impl Grid {
    fn states(&self) -> u64 {
        (u64::from(self.top) + 1).pow(COUNTERS as u32)
    }

    fn transitions(&self) -> u64 {
        self.states() / (u64::from(self.top) + 1) * u64::from(self.top) * COUNTERS as u64
    }

    fn place(&self, counter: usize) -> usize {
        counter * (self.len - 3) / COUNTERS
    }
}

impl TransitionSystem for Grid {
    fn max_state_len(&self) -> usize {
        self.len
    }

    fn scratch_len(&self) -> usize {
        self.len
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, next: &mut [u8], visit: &mut Visitor) -> Enumeration {
        while cursor.position < if state.is_some() { COUNTERS as u64 } else { 1 } {
            let mut edge = Edge::new(cursor.position, 0);
            let place = self.place(cursor.position as usize);
            cursor.position += 1;
            match state {
                None => next.fill(0),
                Some(state) if state[place] == self.top => continue,
                Some(state) => {
                    next.copy_from_slice(state);
                    next[place] += 1;
                }
            }
            let counters: [u8; COUNTERS] = std::array::from_fn(|counter| next[self.place(counter)]);
            // Only late in a search is the last byte in use, and only then does a short state need a wide key.
            next[self.len - 1] = counters.iter().sum::<u8>() / (3 * self.top);
            edge.fault = (Some(counters) == self.bad).then(|| Fault::new(Violation::Assertion, 0));
            edge.effort = self.effort;
            if visit(&edge, Some(next)).is_break() {
                return Enumeration::Paused;
            }
        }
        Enumeration::Complete
    }

    fn is_valid_end(&self, _: &[u8], _: &mut [u8]) -> bool {
        true
    }

    fn acceptance(&self, _: &[u8]) -> Acceptance {
        Acceptance::Sometimes { accepting: true }
    }
}

struct Scoped {
    count: usize,
    rounds: AtomicUsize,
}

fn threads(count: usize) -> Scoped {
    Scoped { count, rounds: AtomicUsize::new(0) }
}

impl Scoped {
    fn were_used(&self) -> bool {
        self.rounds.load(Ordering::Relaxed) > 0
    }
}

impl Threads for Scoped {
    fn count(&self) -> usize {
        self.count
    }

    fn run(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
        assert!(jobs.len() <= self.count);
        self.rounds.fetch_add(1, Ordering::Relaxed);
        std::thread::scope(|scope| jobs.iter_mut().for_each(|job| _ = scope.spawn(job)));
    }
}

fn settings(engine: Engine, change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    settings.engine = engine;
    change(&mut settings);
    settings
}

/// The memory is dirty, as a host's may be.
fn search(grid: &Grid, settings: Settings, memory: usize, threads: &Scoped, slice: u64) -> (Verdict, Search<Vec<u8>>) {
    let mut search = Search::new(grid, settings, vec![0xA5; memory]);
    let verdict = std::iter::repeat_with(|| search.run_on(grid, slice, threads)).flatten().next().unwrap();
    assert!(search.statistics().peak_bytes <= memory as u64);
    (verdict, search)
}

fn alone(grid: &Grid, settings: Settings, memory: usize) -> (Verdict, Statistics) {
    let (verdict, search) = search(grid, settings, memory, &threads(1), u64::MAX);
    (verdict, search.statistics())
}

#[test]
fn a_long_state_costs_about_sixteen_bytes() {
    let grid = Grid { top: 7, len: 300, effort: 0, ..GRID };
    let (verdict, statistics) = alone(&grid, settings(Engine::Bfs, |_| {}), 4_000_000);
    assert_eq!(
        (verdict, statistics.states, statistics.transitions),
        (Verdict::Holds, grid.states(), grid.transitions())
    );
    assert!(statistics.peak_bytes < 16 * grid.states());
}

#[test]
fn every_engine_counts_states_of_every_shape() {
    for len in [9, 15, 16, 84, 85, 700] {
        for engine in [Engine::Bfs, Engine::Dfs, Engine::AStar] {
            let grid = Grid { top: 2, len, ..GRID };
            let (verdict, statistics) = alone(&grid, settings(engine, |_| {}), 48 << 10);
            assert_eq!((verdict, statistics.states), (Verdict::Holds, grid.states()), "{len} bytes, {engine:?}");
        }
    }
}

/// Counts in its first three bytes, and scatters the count over the rest, so that they take ever more values.
struct Scatter(usize);

impl TransitionSystem for Scatter {
    fn max_state_len(&self) -> usize {
        self.0
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, _: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let build = |count: u32| -> Vec<u8> {
            let scattered =
                (3..self.0 as u32 - count % 2).map(|at| (count.wrapping_mul(2 * at + 1) % (1 + count / 150)) as u8);
            count.to_le_bytes()[..3].iter().copied().chain(scattered).collect()
        };
        let count = state.map(|state| u32::from_le_bytes([state[0], state[1], state[2], 0]));
        assert_eq!(state, count.map(build).as_deref(), "a state has come back changed");
        while cursor.position < 4 {
            let mut edge = Edge::new(cursor.position, 0);
            let next =
                count.map_or(0, |count| [2 * count, 2 * count + 1, count / 3, count ^ 1][cursor.position as usize]);
            (edge.effort, cursor.position) = (60, cursor.position + 1);
            if visit(&edge, Some(&build(next % 40_000))).is_break() {
                return Enumeration::Paused;
            }
        }
        Enumeration::Complete
    }
}

#[test]
fn states_that_outgrow_their_packing_are_still_told_apart() {
    for (len, engine, count) in [(14, Engine::Dfs, 1), (24, Engine::Bfs, 1), (24, Engine::Bfs, 3), (48, Engine::Bfs, 2)]
    {
        let mut search = Search::new(&Scatter(len), settings(engine, |_| {}), vec![0xA5; 32 << 20]);
        assert_eq!(search.run_on(&Scatter(len), u64::MAX, &threads(count)), Some(Verdict::Holds));
        assert_eq!(search.statistics().states, 40_000);
    }
}

/// Has dead ends, states with hundreds of edges, transient states and states of many lengths. It notes the order in
/// which they are expanded.
struct Thicket {
    lens: [usize; 3],
    bad: Option<u32>,
    order: Mutex<Vec<u32>>,
}

impl Thicket {
    const STATES: u32 = 6000;

    fn state(&self, number: u32) -> Vec<u8> {
        let mut state = vec![0; self.lens[number as usize / 40 % 3]];
        let place = 2 + number as usize * 37 % (state.len() - 2);
        state[place] = (number % 5) as u8;
        state[..2].copy_from_slice(&(number as u16).to_le_bytes());
        state
    }

    fn number(state: &[u8]) -> u32 {
        u16::from_le_bytes([state[0], state[1]]).into()
    }
}

impl TransitionSystem for Thicket {
    fn max_state_len(&self) -> usize {
        self.lens[2]
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, _: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let number = state.map(Self::number);
        assert_eq!(state, number.map(|number| self.state(number)).as_deref(), "a state has come back changed");
        self.order.lock().unwrap().extend(number);
        let edges = match number {
            None => 1,
            Some(number) if number % 7 == 6 => 0,
            Some(3000..3050) => 300,
            Some(number) if number % 97 == 0 => 126 + number % 4,
            Some(_) => 3,
        };
        while cursor.position < edges.into() {
            let (mut edge, step) = (Edge::new(cursor.position, 0), cursor.position as u32);
            let next = number.map_or(1, |number| (number + 1 + step * step * 11) % Self::STATES);
            edge.fault = (Some(next) == self.bad).then(|| Fault::new(Violation::Assertion, 0));
            cursor.position += 1;
            if visit(&edge, Some(&self.state(next))).is_break() {
                return Enumeration::Paused;
            }
        }
        Enumeration::Complete
    }

    fn is_valid_end(&self, state: &[u8], _: &mut [u8]) -> bool {
        Some(Self::number(state) + 1) != self.bad
    }

    fn is_transient(&self, state: &[u8]) -> bool {
        Self::number(state) % 7 == 3
    }
}

#[test]
fn the_budget_changes_neither_the_order_of_a_breadth_first_search_nor_its_answer() {
    for (lens, bad) in [[5, 9, 15], [7, 20, 47], [30, 48, 84], [40, 200, 200], [100, 672, 900]]
        .into_iter()
        .flat_map(|lens| [None, Some(4321), Some(4200)].map(|bad| (lens, bad)))
    {
        // In batches, in bulk, and in bulk with packing.
        let [first, others @ ..] = [3 << 20, 4 << 20, 32 << 20].map(|memory| {
            let thicket = Thicket { lens, bad, order: Mutex::default() };
            let mut search = Search::new(&thicket, settings(Engine::Bfs, |_| {}), vec![0xA5; memory]);
            let (verdict, Statistics { states, transitions, .. }) =
                (search.run(&thicket, u64::MAX), search.statistics());
            let mut order = thicket.order.into_inner().unwrap();
            order.dedup();
            (
                verdict.unwrap(),
                search.choices().collect::<Vec<_>>(),
                bad.is_none().then_some((states, transitions, order)),
            )
        });
        assert!(others.iter().all(|other| *other == first), "{lens:?}, {bad:?}");
        assert_eq!(first.0 == Verdict::Holds, bad.is_none());
        assert!(first.2.is_none_or(|(states, _, order)| order.len() > 5000 && (4000..order.len()).contains(&(states as usize))));
    }
}

#[test]
fn threads_count_the_states_and_edges_that_one_does() {
    for (len, count, slice) in [(15, 2, u64::MAX), (40, 3, 5000), (40, 2, 9000), (300, 7, 70_000), (15, 4, 300)] {
        let (grid, threads) = (Grid { len, ..GRID }, threads(count));
        // Short states are packed only in the larger budget.
        let (verdict, search) =
            search(&grid, Settings::default(), if count == 2 { 20 << 20 } else { 32 << 20 }, &threads, slice);
        let Statistics { states, transitions, .. } = search.statistics();
        assert_eq!((verdict, states, transitions), (Verdict::Holds, grid.states(), grid.transitions()), "{len} bytes");
        assert!(threads.were_used());
    }
}

#[test]
fn one_thread_can_take_over_from_several_at_any_time() {
    let (threads, mut search) = (threads(3), Search::new(&GRID, settings(Engine::Bfs, |_| {}), vec![0; 16 << 20]));
    while search.run_on(&GRID, 9000, &threads).or_else(|| search.run(&GRID, 700)).is_none() {}
    assert_eq!((search.stop(&GRID, Reason::Time), search.statistics().states), (Verdict::Holds, GRID.states()));
    assert!(threads.were_used());
}

#[test]
fn a_threaded_counterexample_is_replayed_and_shortest() {
    for bad in [[3, 2, 3, 2, 3, 2], [0, 5, 5, 0, 4, 5], [5; COUNTERS]] {
        let (grid, threads) = (Grid { bad: Some(bad), ..GRID }, threads(4));
        let (verdict, mut search) =
            search(&grid, settings(Engine::Bfs, |it| it.shorten = false), 16 << 20, &threads, 50_000);
        assert_eq!(verdict, Verdict::Violated(Violation::Assertion));
        assert!(threads.were_used() && search.witness().unwrap().is_shortest);
        let mut counters = [0; COUNTERS];
        search.choices().skip(1).for_each(|choice| counters[choice as usize] += 1);
        assert_eq!(counters, bad);
    }
}

#[test]
fn threads_need_no_more_of_the_budget_than_one_and_never_prove_too_much() {
    let grid = Grid { top: 6, effort: 4, ..GRID };
    let mut verdicts = Vec::new();
    for memory in [1_200_000, 1_500_000, 1_900_000] {
        let threads = threads(3);
        let (verdict, search) = search(&grid, settings(Engine::Bfs, |_| {}), memory, &threads, 20_000);
        assert_eq!(verdict, alone(&grid, settings(Engine::Bfs, |_| {}), memory).0);
        assert_eq!(verdict == Verdict::Holds, search.statistics().states == grid.states());
        assert!(threads.were_used());
        verdicts.push(verdict);
    }
    assert_eq!((verdicts[0], verdicts[2]), (Verdict::Inconclusive(Reason::Memory), Verdict::Holds));
}

#[test]
fn a_small_model_starts_no_thread() {
    let threads = threads(8);
    assert_eq!(
        search(&Grid { top: 3, effort: 0, ..GRID }, Settings::default(), 32 << 20, &threads, 1000).0,
        Verdict::Holds
    );
    assert!(!threads.were_used());
}

#[test]
fn scouts_run_beside_a_search_for_cycles() {
    let threads = threads(2);
    let (verdict, search) =
        search(&GRID, settings(Engine::Auto, |it| it.goal = Goal::Cycles), 32 << 20, &threads, 50_000);
    assert_eq!((verdict, search.statistics().states), (Verdict::Holds, GRID.states()));
    assert!(threads.were_used());
}

fn check_on_threads(text: &str) -> gimlet_kernel::Outcome {
    let (options, threads) = (options(|it| (it.reduce, it.shorten) = (false, false)), threads(3));
    let mut check = Check::new(&compile(text), &options, vec![0; 64 << 20]).unwrap();
    while check.run_on(100_000, &threads).is_some() {}
    assert!(threads.were_used());
    check.finish().results.remove(0)
}

#[test]
fn a_scout_on_another_thread_finds_a_deep_bug() {
    let outcome = check_on_threads("int n; active [6] proctype p() { int own; do :: own++; n++; assert(n < 900) od }");
    assert_eq!(outcome.verdict, Verdict::Violated(Violation::Assertion));
    assert_ne!(outcome.engine, Engine::Bfs);
    assert!(!outcome.counterexample.unwrap().is_shortest());
}

#[test]
fn what_any_thread_executes_is_reached() {
    let outcome = check_on_threads(
        "byte a, b, c, d, e;
         active proctype p() { end: do
         :: d_step { a < 11; a++ } :: d_step { b < 11; b++ } :: d_step { c < 11; c++ }
         :: d_step { d < 11; d++ } :: d_step { e < 11; e++ }
         :: a == 6 && b == 6 && c == 7 && d == 6 && e == 6 -> skip
         :: a == 12 -> b = 0 od }",
    );
    assert_eq!((outcome.verdict, outcome.states), (Verdict::Holds, 12_u64.pow(5) + 1));
    assert_eq!(outcome.unreached.iter().map(|it| &it.text).collect::<Vec<_>>(), ["a == 12", "b = 0"]);
}

#[test]
fn bitstate_never_proves_and_its_estimate_follows_its_coverage() {
    let bitstate = |top, memory| {
        let grid = Grid { top, effort: 0, ..GRID };
        let (verdict, statistics) = alone(&grid, settings(Engine::Bitstate, |_| {}), memory);
        let coverage = statistics.coverage.unwrap();
        assert!(verdict == Verdict::Inconclusive(Reason::Incomplete) && coverage.finished);
        (statistics.states as f32 / grid.states() as f32, coverage.estimate, statistics.peak_bytes)
    };
    let (seen, estimate, peak_bytes) = bitstate(3, 64 << 20);
    assert!(seen == 1.0 && estimate > 0.9999 && peak_bytes < 3 << 20);
    // A 16th of what an exact search needs, and then less.
    for (memory, least) in [(48 << 10, 0.8), (24 << 10, 0.5)] {
        let (seen, estimate, _) = bitstate(5, memory);
        assert!(
            (least..1.0).contains(&seen) && (-0.02..0.2).contains(&(estimate - seen)),
            "{seen} is estimated as {estimate}"
        );
    }
}

#[test]
fn the_seed_decides_the_order_of_bitstate_and_the_slicing_does_not() {
    let grid = Grid { bad: Some([4; COUNTERS]), effort: 0, ..GRID };
    let path = |seed, slice| {
        let settings = settings(Engine::Bitstate, |it| (it.seed, it.shorten) = (seed, false));
        let (verdict, mut search) = search(&grid, settings, 1 << 20, &threads(1), slice);
        assert_eq!(verdict, Verdict::Violated(Violation::Assertion));
        (search.choices().collect::<Vec<_>>(), search.statistics().states)
    };
    assert_eq!(path(1, u64::MAX), path(1, 7));
    assert_ne!(path(1, u64::MAX).0, path(2, u64::MAX).0);
}

#[test]
fn bitstate_finds_deadlocks_and_only_fair_cycles() {
    let verdict = |text, name, fair| property(text, name, |it| (it.engine, it.fair) = (Engine::Bitstate, fair)).verdict;
    let dying = "byte n; active [2] proctype p() { n++; run q() } proctype q() { n == 1 }";
    assert_eq!(verdict(dying, "safety", false), Verdict::Violated(Violation::Deadlock));
    let busy =
        "bit done, b, never_set; active [2] proctype spin() { do :: b = !b od } active proctype work() { done = 1 }
                ltl finishes { <> done } ltl hopeless { <> never_set }";
    assert_eq!(verdict(busy, "finishes", false), Verdict::Violated(Violation::Cycle));
    assert_eq!(verdict(busy, "finishes", true), Verdict::Inconclusive(Reason::Incomplete));
    assert_eq!(verdict(busy, "hopeless", true), Verdict::Violated(Violation::Cycle));
}

#[test]
fn an_explosion_is_blamed_on_what_takes_the_most_values() {
    let model = compile(
        "bit calm; byte still; short ticket; chan queue = [6] of { byte };
         active proctype feed() { do :: queue ! 1 :: queue ! 2 :: queue ? _ :: calm = !calm od }
         active proctype count() { byte lap; do :: ticket++ :: lap = (lap + 1) % 7; assert(ticket >= still - 40000) od }",
    );
    for engine in [Engine::Bfs, Engine::Dfs] {
        let options = options(|it| (it.engine, it.reduce) = (engine, false));
        let outcome = check_model(&model, &options, 2 << 20).results.remove(0);
        assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Memory));
        let contributors = outcome.explosion.unwrap().contributors;
        assert!(
            contributors.is_sorted_by(|a, b| a.values >= b.values) && contributors.iter().all(|it| it.name != "still")
        );
        let first =
            |kind| contributors.iter().find(|it| it.kind == kind).map(|it| (it.name.as_str(), it.pid, it.values));
        assert!(matches!(first(ContributorKind::Variable), Some(("ticket", None, 20..))), "{contributors:?}");
        if engine == Engine::Bfs {
            assert_eq!(first(ContributorKind::Channel), Some(("queue", None, 127)));
            assert_eq!(first(ContributorKind::Process), Some(("count", Some(1), 14)));
        }
    }
    assert!(property("active proctype p() { byte n; do :: n++ od }", "safety", |_| {}).explosion.is_none());
}

#[test]
fn an_explosion_in_a_transition_system_names_its_variables() {
    let text = "Transition System s
                local lamp : [0..2] where lamp = 0
                local n : int where n = 0
                Transition flash: assign lamp := (lamp + 1) mod 3
                Transition count: assign n := n + 1
                Invariant natural: n >= 0";
    let model = compile_source(&Source::fts(SourceFile::new("s.fts", text)), &mut NoIncludes);
    let options = options(|it| (it.engine, it.properties) = (Engine::Bfs, vec!["natural".into()]));
    let explosion = check_model(&model, &options, 200_000).results.remove(0).explosion.unwrap();
    let names: Vec<_> = explosion.contributors.iter().map(|it| it.name.as_str()).collect();
    assert_eq!((&names[..], explosion.contributors[1].values), (&["n", "lamp"][..], 3));
}
