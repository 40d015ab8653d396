//! An image gives the verdicts, figures and trails of its source.

use gimlet_kernel::image::{self, CheckOptions, Checker, Image, Keep};
use gimlet_kernel::{Engine, NoIncludes, Reason, Source, SourceFile, Trail, Verdict, Violation, include_image};
use gimlet_tests::{Files, check_model, compile, compile_source, options, random_promela, source};

use crate::{compiled, finish, read, trail_of};

const WORKSPACE: usize = 48 << 10;

/// Returns the verdict on each property.
#[track_caller]
pub fn agree(source: &Source, engine: Engine, fair: bool) -> Vec<Verdict> {
    let model = compile_source(source, &mut NoIncludes);
    let owned = image::compile(source, &mut NoIncludes, Keep::Nothing).unwrap();
    let (image, mut workspace) = (owned.load().unwrap(), vec![0xA5; WORKSPACE]);
    let mut on_device = CheckOptions::default();
    (on_device.fair, on_device.search.engine, on_device.search.seed) = (fair, engine, 7);
    on_device.search.eda.generations = 3;
    let judge = |property: image::Property| {
        let on_host = options(|options| {
            (options.fair, options.engine, options.seed, options.eda) = (fair, engine, 7, on_device.search.eda);
            options.reduce = false;
            options.properties = vec![property.name().into()];
        });
        let outcome = check_model(&model, &on_host, WORKSPACE).results.remove(0);
        let mut checker = Checker::new(property, &on_device, &mut workspace);
        let (verdict, figures) = (finish(&mut checker, 333), checker.statistics());
        assert_eq!(
            (verdict, figures.engine, figures.states, figures.transitions),
            (outcome.verdict, outcome.engine, outcome.states, outcome.transitions),
            "{property:?} by {engine:?}"
        );
        let expected = outcome.counterexample.as_ref();
        assert_eq!(trail_of(&mut checker), expected.map(|it| it.trail().to_bytes()), "{property:?} by {engine:?}");
        assert_eq!(checker.counterexample().map(|mut found| found.steps()), expected.map(|it| it.steps()));
        verdict
    };
    image.properties().map(judge).collect()
}

#[test]
fn every_engine_agrees_with_the_host() {
    let mut verdicts = Vec::new();
    for name in ["alternating_bit", "elevator", "fairness", "peterson", "philosophers_once", "plant_operator"] {
        let source = source(&read(&format!("examples/{name}.pml")));
        verdicts.extend(agree(&source, Engine::Dfs, false));
        verdicts.extend(agree(&source, Engine::Dfs, true));
    }
    for engine in [Engine::Auto, Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Random, Engine::Eda] {
        verdicts.extend(agree(&source(&read("tests/fixtures/depot.pml")), engine, false));
    }
    let graph = SourceFile::new("machine.aut", read("examples/vending_machine.aut"));
    verdicts.extend(agree(&Source::aldebaran(graph), Engine::Auto, false));
    let violations = [Violation::Assertion, Violation::Deadlock, Violation::Claim, Violation::Cycle];
    for verdict in
        violations.map(Verdict::Violated).into_iter().chain([Verdict::Holds, Verdict::Inconclusive(Reason::Memory)])
    {
        assert!(verdicts.contains(&verdict), "nothing was {verdict:?}");
    }
}

#[test]
fn random_models_agree_with_the_host() {
    for seed in 0..25 {
        agree(&source(&random_promela(seed)), Engine::Dfs, seed % 2 == 0);
    }
}

#[test]
fn the_edges_of_the_rules_agree_with_the_host() {
    use Verdict::{Holds, Inconclusive, Violated};
    let cases = [
        ("byte a[2], i = 2, b = a[i]; init { skip }", Violated(Violation::Runtime)),
        ("chan c = [1] of { byte }; init { byte x, y, z; c ! 1; c ? x, y, z }", Violated(Violation::Runtime)),
        (
            "int n; init { d_step { do :: n < 5000 -> n++ :: else -> break od }; assert(n == 0) }",
            Violated(Violation::Assertion),
        ),
        ("int n; init { d_step { do :: n++; assert(n < 3000) od } }", Violated(Violation::Assertion)),
        (
            "int n; init { do :: d_step { do :: n < 3000 -> n++ :: else -> break od; n = 0 } od } ltl { <> n }",
            Violated(Violation::Cycle),
        ),
        ("chan c = [1] of { bit }; init { c ! 1; c ! 0 } notrace { c ! 0 }", Violated(Violation::Deadlock)),
        ("bit x, y; init { atomic { do :: x = !x :: break od } } ltl { [] !y }", Inconclusive(Reason::Incomplete)),
        ("byte x; bit y; init { atomic { do :: x < 3 -> x++ :: break od } } ltl { [] !y }", Holds),
        ("bit x; init { x = 1 } ltl { [] <> !x }", Violated(Violation::Cycle)),
        ("bit x; init { x } never { x = 1 }", Inconclusive(Reason::Unsupported)),
        ("proctype p() { int a[100]; false } init { do :: run p() od }", Inconclusive(Reason::Memory)),
    ];
    for (text, expected) in cases {
        assert_eq!(agree(&source(text), Engine::Dfs, false).last(), Some(&expected), "{text}");
    }
}

#[test]
fn the_smallest_workspace_is_where_a_search_starts_and_less_is_inconclusive() {
    let owned = compiled("bit x; active proctype p() { end: x }", Keep::Nothing);
    let image = owned.load().unwrap();
    let check = |len| {
        let (mut options, mut workspace) = (CheckOptions::default(), vec![0; len]);
        options.search.engine = Engine::Bfs;
        let mut checker = Checker::new(image.property("safety").unwrap(), &options, &mut workspace);
        (finish(&mut checker, 100), checker.statistics().states)
    };
    assert_eq!(image.state_len(), 4);
    assert_eq!(check(image.min_workspace()).1, 1);
    for len in (0..=image.min_workspace() - 64).step_by(16) {
        assert_eq!(check(len), (Verdict::Inconclusive(Reason::Memory), 0));
    }
    assert_eq!(check(2 * image.min_workspace()).0, Verdict::Holds);
}

#[test]
fn a_check_that_is_stopped_never_holds() {
    let owned = compiled(
        "byte x; bit y; init { atomic { do :: x < 99 -> x++ :: break od } } ltl calm { [] !y }",
        Keep::Nothing,
    );
    let (image, mut workspace) = (owned.load().unwrap(), vec![0; WORKSPACE]);
    for calls in 0.. {
        let mut checker = Checker::new(image.property("calm").unwrap(), &CheckOptions::default(), &mut workspace);
        if let Some(verdict) = (0..calls).find_map(|_| checker.run(50)) {
            return assert!(verdict == Verdict::Holds && calls > 4);
        }
        assert_eq!(checker.stop(Reason::Time), Verdict::Inconclusive(Reason::Time));
    }
}

#[test]
fn an_image_that_keeps_its_source_gives_the_model_back() {
    let source = source("#include \"limit.h\"\nbyte n; init { n = LIMIT + MORE; assert(n < 3) }").define("MORE=1");
    let includes = &mut Files(&[("limit.h", "#define LIMIT 2")]);
    let [bare, whole] = [Keep::Names, Keep::Source].map(|keep| image::compile(&source, includes, keep).unwrap());
    let check = |image: &Image| image::Check::new(image, &options(|_| {}), &mut [0; WORKSPACE]).unwrap().finish();
    let outline = check(&bare.load().unwrap()).results.remove(0).outline.unwrap();
    let found = check(&whole.load().unwrap()).results.remove(0).counterexample.unwrap();
    assert!(bare.load().unwrap().model().is_none());
    assert_eq!((&outline.trail, outline.steps), (found.trail(), 2));
    assert!(outline.trace.iter().zip(found.trace()).all(|(lean, full)| lean.statement == full.statement));
}

#[test]
fn an_image_of_format_1_still_loads_and_runs() {
    let image = Image::load(include_image!("../../fixtures/depot.v1.image")).unwrap();
    let (model, mut workspace) = (compile(&read("tests/fixtures/depot.pml")), vec![0; 1 << 20]);
    let expected = check_model(&model, &options(|_| {}), workspace.len()).results;
    assert_eq!((image.properties().count(), expected.len()), (6, 6));
    for (property, outcome) in image.properties().zip(expected) {
        let mut checker = Checker::new(property, &CheckOptions::default(), &mut workspace);
        assert_eq!((property.name(), finish(&mut checker, u64::MAX)), (&*outcome.property, outcome.verdict));
        if let Some(trail) = trail_of(&mut checker) {
            model.replay(&Trail::from_bytes(&trail).unwrap()).unwrap();
        }
    }
    assert!(image.model().is_some_and(|model| model.is_ok()));
}
