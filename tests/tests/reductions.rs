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

const ALL: [Reduction; 3] = [Reduction::PartialOrder, Reduction::StatementMerging, Reduction::DeadVariables];

/// The reduced check of one property, whose verdict must be that of the unreduced one.
#[track_caller]
fn agreed(text: &str, name: &str, change: &dyn Fn(&mut Options)) -> (Outcome, Report) {
    let model = compile(text);
    let [plain, mut reduced] = [false, true].map(|reduce| {
        run(&model, reduce, &|options| {
            change(options);
            options.properties = vec![name.into()];
        })
    });
    let outcome = reduced.results.remove(0);
    assert_eq!(plain.results[0].reductions, []);
    assert_eq!(essence(&outcome, true), essence(&plain.results[0], true), "{text}");
    (outcome, reduced)
}

/// Each model has a violation that a careless reduction loses.
#[track_caller]
fn stay_violated(name: &str, fair: bool, models: &[&str]) {
    for text in models {
        for engine in [Engine::Auto, Engine::Dfs] {
            let (outcome, _) = agreed(text, name, &|options| (options.fair, options.engine) = (fair, engine));
            assert!(is_violated(&outcome), "{text}");
        }
    }
}

#[test]
fn independent_processes_and_pipelines_take_few_states() {
    let counters = "active [3] proctype p() { byte i, sum; for (i : 1 .. 9) { sum = sum + i }; assert(sum == 45) }";
    let pipeline = "chan link[4] = [2] of { byte };
        proctype stage(chan from, to) { byte v; end: do :: from?v -> to!v + 1 od }
        init {
            byte i, v;
            atomic { for (i : 0 .. 2) { run stage(link[i], link[i + 1]) } }
            for (i : 1 .. 4) { link[0]!i }
            for (i : 1 .. 4) { link[3]?v; assert(v == i + 3) }
        }";
    for text in [counters, pipeline] {
        let (outcome, _) = agreed(text, "safety", &|_| {});
        assert_eq!((outcome.verdict, &outcome.reductions[..]), (Verdict::Holds, &ALL[..]));
        assert!(outcome.states < 20 && gimlet_tests::states(text) > 400, "{} states\n{text}", outcome.states);
    }
}

#[test]
fn a_variable_is_reset_only_where_nobody_can_read_it() {
    let model = "byte x; active proctype p() { byte v; end: do :: select (v : 1 .. 9); x = v % 2; assert(x < 2) od }";
    assert_eq!((agreed(model, "safety", &|_| {}).0.states, gimlet_tests::states(model) > 20), (1, true));
    let dead = "active proctype p() { byte v; v = 7; end: false }";
    stay_violated("safety", false, &[&format!("{dead} active proctype q() {{ assert(p[0]:v != 7) }}")]);
    stay_violated("f", false, &[&format!("{dead} ltl f {{ [] (p[0]:v != 7) }}")]);
    stay_violated("never", false, &["byte v; active proctype p() { v = 7 } never { do :: assert(v != 7) od }"]);
    let reads_itself = [
        "active proctype p() { byte v; v = 7; assert(p[0]:v != 7) }",
        "byte g; active proctype p() { byte v, w; w = 1; g = 1; d_step { v == 0 -> v = w; assert(enabled(1)) } }
         active proctype q() { end: do :: enabled(0) od }",
    ];
    stay_violated("safety", false, &reads_itself);
    // What is only printed, or only stored in a dead variable, can still fault.
    for last in ["printf(\"%d\", a[v])", "w = 1 / (v - 7)", "a[v] = 1"] {
        stay_violated("safety", false, &[&format!("active proctype p() {{ byte v, w, a[2]; v = 7; skip; {last} }}")]);
    }
}

#[test]
fn a_cycle_of_safe_steps_does_not_starve_the_others() {
    let victim = "bit x; active proctype victim() { x = 1; assert(!x) } active proctype reader() { x }";
    let ring = "chan a = [1] of { bit }; chan b = [1] of { bit };
        active proctype p() { a!0; do :: b?_ -> a!0 od } active proctype q() { do :: a?_ -> b!0 od }";
    let spinners = [
        "active proctype p() { bit l; do :: l -> l = 0 :: !l -> l = 1 od }",
        "active proctype p() { bit l; do :: l = 0 :: l = 1 :: l od }",
        "active proctype p() { bit l; atomic { skip; do :: l -> l = 0 :: !l -> l = 1 od } }",
        // The inner loop avoids the head of the outer one.
        "active proctype p() { bit l; if :: l -> goto a :: else -> goto b fi; a: l = !l; b: do :: l = 0 :: l -> goto a od }",
        "active proctype p() { bit l; if :: !l -> goto b :: else -> goto a fi; a: l = !l; b: do :: l = 0 :: l -> goto a od }",
        // The count wraps before it gets there, or starts again.
        "active proctype p() { byte i; do :: i <= 255 -> i++ od }",
        "active proctype p() { byte i; do :: i < 255 -> i = i + 2 od }",
        "active proctype p() { byte i; do :: i >= 0 -> i = i - 64 od }",
        "active proctype p() { byte i; do :: i > 0 -> i = i - 2 :: i == 0 -> i-- od }",
        "active proctype p() { short i; do :: i <= 32767 -> i = i + 16384 od }",
        "active proctype p() { short i; do :: i >= -32768 -> i = i - 16384 od }",
        "active proctype p() { byte i; do :: i < 3 -> i++ :: else -> i = 0 od }",
        "chan c = [1] of { bit }; active proctype p() { do :: c!0 od } active proctype q() { do :: c?_ od }",
        ring,
    ];
    for spinner in spinners {
        stay_violated("safety", false, &[&format!("{victim} {spinner}"), &format!("{spinner} {victim}")]);
    }
}

#[test]
fn whatever_tells_orders_of_local_steps_apart_keeps_them() {
    let quiet = "active proctype p() { byte l; l = 1; mid: l = 2; progress: l = 3; end: false }";
    let tests = ["pc_value(0) == 2", "p[0]@mid", "p[0]:l == 2", "!np_", "enabled(0) && _last == 0 && p[0]:l > 0"];
    for test in tests {
        stay_violated("safety", false, &[&format!("{quiet} active proctype q() {{ assert(!({test})) }}")]);
    }
    for test in ["enabled(0)", "_last == 0", "pc_value(0) > 0", "get_priority(0) > 0"] {
        let (outcome, _) = agreed(&format!("{quiet} active proctype q() {{ end: {test} }}"), "safety", &|_| {});
        assert_eq!(outcome.reductions, [Reduction::DeadVariables], "{test}");
    }
    stay_violated(
        "safety",
        false,
        &[
            // Priorities: `low` must not hurry to its assignment.
            "byte x; active proctype high() priority 2 { x == 0; assert(false) }
             active proctype low() { byte l; l = 1; x = 1 }",
            // `provided`: the step is local, but another process can take it away.
            "bit stop; active proctype p() provided (!stop) { byte l; l = 1; end: false } active proctype q() { stop = 1 }",
            // `unless`: likewise.
            "bit x; active proctype p() { byte l; { l = 1; l = 2 } unless { x; assert(l == 0) } } active proctype q() { x = 1 }",
            // Process numbers, and their count, depend on who has died.
            "proctype job(bit second) { assert(!second || _pid == 1) } init { run job(0); run job(1) }",
            "proctype job(bit second) { assert(!second || _pid == 2) } init { run job(0); run job(1) }",
            "active proctype p() { assert(_nr_pr == 2) } active proctype q() { byte l; l = 1 }",
            // A channel dies with its owner.
            "proctype owner(chan back) { chan own = [1] of { bit }; back!own }
             init { chan back = [1] of { chan }; chan c; run owner(back); back?c; c!1 }",
        ],
    );
}

#[test]
fn a_timeout_waits_for_safe_steps_and_does_not_hinder_them() {
    let model = "active [3] proctype p() { byte i; do :: i < 5 -> i++ :: timeout -> assert(i == 5); break od }";
    let (outcome, _) = agreed(model, "safety", &|_| {});
    assert!(outcome.verdict == Verdict::Holds && outcome.states < 20, "{}", outcome.states);
    let seen = "active proctype p() { byte l; l = 1; l = 2 } ltl f { timeout || <> timeout }";
    assert_eq!(agreed(seen, "f", &|_| {}).0.reductions, [Reduction::DeadVariables]);
}

#[test]
fn an_index_past_an_array_of_channels_names_no_channel() {
    for next in ["", "chan next = [1] of { bit };"] {
        let model = format!("chan c[2] = [1] of {{ bit }}; {next} active [3] proctype p() {{ end: c[_pid]?_ }}");
        stay_violated("safety", false, &[&model]);
    }
}

#[test]
fn an_end_of_a_channel_is_not_hurried_while_another_process_could_notice() {
    let sender = "chan c = [1] of { bit }; bit x; active proctype sender() { xs c; c!1 }";
    let receiver = "chan c = [1] of { bit }; bit x; active proctype receiver() { xr c; end: c?_ }";
    let sees_no_message = [
        "if :: c?_ :: else -> assert(false) fi",
        "{ assert(false) } unless { c?_ }",
        "end: empty(c) -> assert(false)",
        "assert(len(c) > 0)",
        "assert(c?[1])",
        "end: nfull(c) -> assert(false)",
        "atomic { x = 1; c?_; x = 0 } } active proctype watcher() { assert(!x)",
        "atomic { x == 0 -> x = 1; c?_; x = 0 } } active proctype watcher() { assert(!x)",
        "d_step { x = 1; c?_ }",
    ];
    for body in sees_no_message {
        stay_violated("safety", false, &[&format!("{sender} active proctype p() {{ {body} }}")]);
    }
    let sees_a_message = [
        "if :: c!1 :: else -> assert(false) fi",
        "end: full(c) -> assert(false)",
        "end: c?<x> -> assert(false)",
        "atomic { x = 1; c!1; x = 0 } } active proctype watcher() { assert(!x)",
        "atomic { x == 0 -> x = 1; c!1; x = 0 } } active proctype watcher() { assert(!x)",
    ];
    for body in sees_a_message {
        stay_violated("safety", false, &[&format!("{receiver} active proctype p() {{ c!1; {body} }}")]);
    }
    stay_violated("f", false, &[&format!("{receiver} active proctype p() {{ c!1 }} ltl f {{ [] (len(c) == 0) }}")]);
    stay_violated(
        "safety",
        false,
        &[
            "chan c = [2] of { byte }; active proctype p() { c!2; c!!1 } active proctype q() { byte v; c?v; assert(v == 2) }",
            "chan a = [1] of { bit }; chan b = [1] of { bit }; active proctype p() { a!0 } active proctype q() { b!0 }
             trace { a!0; b!0 }",
            "chan a = [1] of { bit }; chan b = [1] of { bit }; active proctype p() { a!0 } active proctype q() { b!0 }
             trace { b!0; a!0 }",
        ],
    );
}

#[test]
fn a_channel_that_a_step_picks_after_receiving_is_not_judged_beforehand() {
    let model = "chan c = [2] of { byte, byte }; chan d[2] = [2] of { byte }; bit go;
        active proctype other() { go; d[1]!1; end: false }
        active proctype p() {
            byte i, a[2];
            atomic { c!1,7; c!1,7; d[0]!0; d[0]!0; go = 1 }
            c?i,a[len(d[i]) > 0];
            assert(a[1] == 0);
        end: false
        }";
    stay_violated("safety", false, &[model]);
}

#[test]
fn a_false_hint_is_noticed_where_the_compiler_knows_the_channel() {
    for index in ["(q[0] == q[1] -> _pid : 0)", "q[0] == q[1] && _pid"] {
        let model = format!(
            "chan q[2] = [1] of {{ byte }};
             active proctype other() {{ end: q[{index}]!2 }}
             active proctype owner() {{ xs q[0]; q[0]!1; end: false }}
             active proctype watch() {{ end: q[0]?[2] -> assert(false) }}"
        );
        stay_violated("safety", false, &[&model]);
    }
}

#[test]
fn getting_ready_for_a_rendezvous_is_not_hurried_while_a_sender_could_notice() {
    let late = "chan r = [0] of { bit }; bit x; active proctype late() { byte l; l = 1; end: atomic { r?_; x = 0 } }";
    let senders = [
        "if :: r!1 :: else -> assert(false) fi",
        "{ assert(false) } unless { r!1 }",
        "atomic { x = 1; r!1 } } active proctype watcher() { assert(!x)",
    ];
    for body in senders {
        stay_violated("safety", false, &[&format!("{late} active proctype p() {{ {body} }}")]);
    }
    // Each commits to its send before the other listens.
    let crossed = "chan a = [0] of { bit }; chan b = [0] of { bit };
        active proctype p() { bit l; if :: atomic { !l -> a!0 } :: b?_ fi }
        active proctype q() { bit l; l = 0; if :: atomic { !l -> b!0 } :: a?_ fi }";
    stay_violated("safety", false, &[crossed]);
}

#[test]
fn a_property_that_counts_steps_sees_them_all() {
    let model = "bit x; active proctype p() { byte l; l = 1; l = 2; x = 1 }";
    for (name, property) in [("f", "ltl f { X X x }"), ("never", "never { true; true; !x }")] {
        let (outcome, _) = agreed(&format!("{model} {property}"), name, &|_| {});
        assert!(is_violated(&outcome) && outcome.reductions == [Reduction::DeadVariables], "{property}");
    }
    assert_eq!(agreed(&format!("{model} ltl f {{ <> x }}"), "f", &|_| {}).0.reductions, ALL);
    for (depth, verdict) in [(3, Verdict::Inconclusive(Reason::Incomplete)), (4, Verdict::Holds)] {
        let (outcome, _) = agreed(model, "safety", &|options| options.depth = Some(depth));
        assert_eq!((outcome.verdict, outcome.reductions), (verdict, vec![]));
    }
}

#[test]
fn labels_and_variables_that_a_property_reads_are_never_merged_away() {
    let lap = |label| format!("bit x; active proctype p() {{ byte l; do :: x = !x; l = 1; {label}: l = 2; l = 3 od }}");
    stay_violated("accept", false, &[&lap("accept")]);
    assert_eq!(agreed(&lap("progress"), "progress", &|_| {}).0.verdict, Verdict::Holds);
    stay_violated("f", false, &[&format!("{} ltl f {{ [] !p[0]@here }}", lap("here"))]);
    let private = "byte a, b; active proctype p() { a = 1 } active proctype q() { b = 1 }";
    for formula in ["[] (a >= b)", "[] (a <= b)"] {
        stay_violated("f", false, &[&format!("{private} ltl f {{ {formula} }}")]);
    }
}

#[test]
fn under_fairness_no_merged_step_hides_that_a_process_is_disabled() {
    let waits = |declaration, lap, wait| {
        format!(
            "bit done; {declaration} active proctype p() {{ byte l; do :: {lap} od }}
             active proctype q() {{ {wait}; done = 1 }} ltl f {{ <> done }}"
        )
    };
    let rendezvous = waits("chan r = [0] of { bit }; bit x;", "if :: r?_ :: x = !x fi; l = 1", "r!1");
    let timeout = waits("", "timeout; l = 1", "timeout");
    let buffer = waits("chan c = [1] of { bit }; active proctype feeder() { do :: c!1 od }", "c?_", "c?_");
    stay_violated("f", true, &[&rendezvous, &timeout, &buffer]);
    let (outcome, _) = agreed(&waits("", "l = 1; l = 2", "skip"), "f", &|options| options.fair = true);
    assert_eq!((outcome.verdict, &outcome.reductions[..]), (Verdict::Holds, &ALL[..]));
}

#[test]
fn a_run_time_error_in_a_safe_step_hides_no_other_violation() {
    let model = "bit x; active proctype p() { x = 1; assert(!x) } active proctype q() { byte l; l = 1 / l }
        active proctype r() { byte l; assert(l); l = 1 / l } ltl f { [] !x }";
    stay_violated("f", false, &[model]);
    let (outcome, _) = agreed(model, "safety", &|options| options.max_errors = 9);
    assert_eq!(outcome.others.len(), 3);
    let (outcome, _) = agreed(model, "safety", &|options| options.ignore_assertions = true);
    assert_eq!(outcome.verdict, Verdict::Violated(Violation::Runtime));
    // The trail of a merged guard that faults replays, with no need for an unreduced search.
    let (outcome, _) = agreed("active proctype p() { byte l; l = 0; 1 / l }", "safety", &|_| {});
    assert_eq!((outcome.verdict, &outcome.reductions[..2]), (Verdict::Violated(Violation::Runtime), &ALL[..2]));
}

#[test]
fn a_true_hint_reduces_more_and_a_false_one_gets_a_warning() {
    // Only a hint can say that `thief` never takes from `c`, since the channel comes to it in a message.
    let model = |hint: &str, stolen: &str| {
        format!(
            "chan c = [4] of {{ byte }}; chan d = [1] of {{ byte }}; chan post = [1] of {{ chan }};
             active proctype source() {{ post!{stolen}; c!1; c!2; c!3; c!4 }}
             active proctype thief() {{ chan any; post?any; end: any?_ }}
             active proctype sink() {{ byte v; {hint} c?v; assert(v == 1); c?_; c?_; end: c?_ }}
             ltl f {{ [] true }}"
        )
    };
    let [(unaided, _), (aided, report)] = ["", "xr c;"].map(|hint| agreed(&model(hint, "d"), "safety", &|_| {}));
    assert!(aided.verdict == Verdict::Holds && aided.states < unaided.states && report.diagnostics.is_empty());

    let false_hint = model("xr c;", "c");
    let (outcome, report) = agreed(&false_hint, "safety", &|_| {});
    assert_eq!(outcome.verdict, Verdict::Violated(Violation::Assertion));
    let [warning] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
    assert_eq!(warning.message, "`xr c` is false: another process can receive from this channel");
    assert_eq!(warning.position.line, 4);

    let two_senders = "chan c = [2] of { bit }; bit x; active [2] proctype p() { xs c; c!1; x = 1 } ltl f { <> x }";
    let report = run(&compile(two_senders), true, &|_| {});
    assert!(report.results.iter().all(|outcome| outcome.verdict == Verdict::Holds));
    assert_eq!(report.diagnostics.len(), 1);
}

#[test]
fn a_reduced_hit_is_spelled_out_and_only_the_unreduced_search_calls_it_shortest() {
    let model = "bit x; active proctype p() { byte l; l = 1; l = 2; x = 1; assert(l == 1) }
        active proctype busy() { byte i; for (i : 1 .. 3) { printf(\"%d\", i) } }";
    let [raw, short] = [false, true].map(|shorten| {
        let (outcome, _) = agreed(model, "safety", &|options| options.shorten = shorten);
        assert_eq!(outcome.reductions, ALL);
        outcome.counterexample.unwrap()
    });
    assert!(raw.steps() > 4 && !raw.is_shortest() && raw.trace().count() as u64 == raw.steps());
    assert_eq!((short.steps(), short.is_shortest()), (4, true));
    for found in [raw, short] {
        assert_eq!(compile(model).replay(found.trail()).unwrap().steps(), found.steps());
    }

    // The lasso closes in the reduced model at once, and in the model itself only once `v` has been written.
    let lasso = "bit x; active proctype p() { byte v; do :: x = 1; v = 7; x = 0 od } ltl f { <> [] x }";
    for shorten in [false, true] {
        let found = agreed(lasso, "f", &|options| options.shorten = shorten).0.counterexample.unwrap();
        assert_eq!((found.cycle_start(), found.steps()), (Some(2), 5));
    }
}
