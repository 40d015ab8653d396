//! Any bytes, with the right checksum, to the loaders of images, trails and n-gram models. What loads is run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use gimlet_kernel::image::{self, Image, Keep, OwnedImage, Stepper};
use gimlet_kernel::{Engine, Learned, Model, NoIncludes, Options, Outcome, Source, SourceFile, Trail, Verdict};
use gimlet_tests::{Dice, options, random_promela, source};
use xxhash_rust::xxh3::xxh3_64;

use crate::seeds::{self, Language};
use crate::trial::{Trial, shown};
use crate::{Target, tally};

/// The signature and the version, and after them the checksum.
const CHECKSUM: std::ops::Range<usize> = 10..18;

pub const IMAGE: Target = Target { name: "image", seeds: image_seeds, run: run_image };
/// The first byte of an input picks one of [`MODELS`], here and for n-grams.
pub const TRAIL: Target = Target { name: "trail", seeds: trail_seeds, run: run_trail };
pub const NGRAMS: Target = Target { name: "ngrams", seeds: ngram_seeds, run: run_ngrams };

struct Example {
    main: SourceFile,
    source: Source,
    model: Model,
}

static MODELS: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let example = |(language, main): (Language, SourceFile)| {
        // One fixture needs the define that its trails record.
        let sources = [language(main.clone()), language(main.clone()).define("STEP=3")];
        sources
            .into_iter()
            .find_map(|source| Some(Example { main: main.clone(), model: source.compile().ok()?, source }))
    };
    seeds::models().into_iter().filter_map(example).collect()
});

pub fn repaired(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    if let Some(checksum) = file.get(CHECKSUM.end..).map(xxh3_64) {
        file[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    }
    file
}

/// The example that an input picks, and the file that is the rest of it.
fn split(input: &[u8]) -> Option<(&'static Example, Vec<u8>)> {
    let (&number, file) = input.split_first()?;
    Some((&MODELS[usize::from(number) % MODELS.len()], repaired(file)))
}

/// The files that come of checking each example, and each fixture with the examples that it `fits`.
fn numbered(
    trial: &Trial,
    file_of: fn(&Outcome) -> Option<Vec<u8>>,
    extension: &str,
    fits: fn(&Example, &[u8]) -> bool,
) -> Vec<Vec<u8>> {
    let (mut inputs, fixtures) = (Vec::new(), seeds::files(extension));
    for (number, example) in (0..).zip(&*MODELS) {
        let made = Vec::from_iter(trial.check(&example.model).report.results.iter().filter_map(file_of));
        let files = made.iter().chain(fixtures.iter().filter(|file| fits(example, file)));
        inputs.extend(files.map(|file| [&[number], &file[..]].concat()));
    }
    inputs
}

fn image_seeds() -> Vec<Vec<u8>> {
    let compiled = |(source, keep)| Some(image::compile(&source, &mut NoIncludes, keep).ok()?.bytes().to_vec());
    let keeps = [Keep::Nothing, Keep::Names, Keep::Nothing, Keep::Source].into_iter().cycle();
    // Random models have the instructions that the examples lack.
    let sources = MODELS.iter().map(|it| it.source.clone()).chain((0..24).map(|seed| source(&random_promela(seed))));
    sources.zip(keeps).filter_map(compiled).chain(seeds::files("image")).collect()
}

fn run_image(input: &[u8]) -> bool {
    let owned = OwnedImage::copy_of(&repaired(input));
    let Ok(image) = owned.load() else { return false };
    tally::note("loaded");
    let dice = &mut Dice::seeded(xxh3_64(input));
    let mut trial = Trial::new(Options::default(), 0).varied(dice);
    [trial.options.fair, trial.options.ignore_assertions] = [(); 2].map(|()| dice.percent(50));
    (trial.budget, trial.slice, trial.fuel) = (trial.budget.min(1 << 15), 200, Some(2000));
    shown(&trial.check_image(&image));
    step(&image, dice);
    true
}

fn step(image: &Image, dice: &mut Dice) {
    let mut memory = vec![0xA5; Stepper::memory_len(image).min(1 << 15)];
    let Ok(mut stepper) = Stepper::new(image, &mut memory) else { return };
    _ = stepper.restart(dice.pick(&[0, 0, 0, 1]));
    for _ in 0..20 {
        let Some(action) = stepper.action(dice.below(3)).or_else(|| stepper.action(0)) else { break };
        _ = (stepper.take(action), stepper.violation(), image.statement(action.mover.statement));
        let name = dice.pick(&["x", "own[1]", "q[0]", "a", "mine[1]", "shelves[1].crates[1]", "queue", "level"]);
        _ = (stepper.global(name), stepper.local(dice.below(3) as u8, name));
        stepper.action_with(action.choice ^ 1 << dice.below(64));
    }
}

fn trail_seeds() -> Vec<Vec<u8>> {
    let fits = |example: &Example, file: &[u8]| {
        let trail = Trail::from_bytes(file).unwrap();
        trail.source(example.main.clone()).compile().is_ok_and(|model| model.replay(&trail).is_ok())
    };
    let trail_of = |outcome: &Outcome| Some(outcome.counterexample.as_ref()?.trail().to_bytes());
    let seeds = |fair| numbered(&Trial::new(options(|it| it.fair = fair), 20_000), trail_of, "trail", fits);
    [seeds(false), seeds(true)].concat()
}

fn run_trail(input: &[u8]) -> bool {
    let Some((example, file)) = split(input) else { return false };
    let Ok(trail) = Trail::from_bytes(&file) else { return false };
    assert_eq!(Trail::from_bytes(&trail.to_bytes()).as_ref(), Ok(&trail));
    // Reading the model takes far longer than a replay, and most trails leave it as it is.
    let source = trail.source(example.main.clone());
    let is_same = format!("{source:?}") == format!("{:?}", example.source);
    let Ok(model) = (if is_same { Ok(example.model.clone()) } else { source.compile() }) else { return false };
    let Ok(found) = model.replay(&trail) else { return false };
    tally::note("replayed");
    assert_eq!(found.trace().count() as u64, found.steps());
    serde_json::to_string(&found).unwrap();
    found.simulation(found.steps() / 2, 0).take_random();
    let known = searched(&model, trail.property());
    assert_ne!(known.verdict, Verdict::Holds, "a trail refutes `{}`, which holds", trail.property());
    if let Some(shortest) = known.counterexample.filter(|it| it.is_shortest() && found.cycle_start().is_none()) {
        assert!(found.steps() >= shortest.steps(), "a trail is shorter than the shortest counterexample");
    }
    true
}

/// By a brief search without fairness. What holds there holds with it too.
fn searched(model: &Model, property: &str) -> Outcome {
    thread_local!(static KNOWN: RefCell<BTreeMap<(u64, String), Outcome>> = const { RefCell::new(BTreeMap::new()) });
    let search = || {
        let trial = Trial::new(options(|it| it.properties = vec![property.into()]), 20_000);
        trial.check(model).report.results.remove(0)
    };
    KNOWN.with_borrow_mut(|known| known.entry((model.fingerprint(), property.into())).or_insert_with(search).clone())
}

fn sampling() -> Trial {
    let options = options(|it| (it.engine, it.eda.population, it.eda.generations) = (Engine::Eda, 6, 2));
    Trial { budget: 1 << 16, ..Trial::new(options, 3000) }
}

fn ngram_seeds() -> Vec<Vec<u8>> {
    let learned = |outcome: &Outcome| Some(outcome.learned.as_ref()?.to_bytes());
    numbered(&sampling(), learned, "ngrams", |example, _| format!("{:?}", example.main).contains("fork"))
}

fn run_ngrams(input: &[u8]) -> bool {
    let Some((example, file)) = split(input) else { return false };
    let Ok(learned) = Learned::from_bytes(&file) else { return false };
    tally::note("loaded");
    assert_eq!(Learned::from_bytes(&learned.to_bytes()).as_ref(), Ok(&learned));
    let (mut trial, dice) = (sampling(), &mut Dice::seeded(xxh3_64(input)));
    (trial.options.learned, trial.options.seed) = (Some(learned), dice.below(256) as u64);
    (trial.budget, trial.fuel) = (trial.budget >> dice.pick(&[0, 0, 2, 4]), Some(1000));
    for outcome in trial.check(&example.model).report.results {
        if let Some(again) = outcome.learned {
            assert_eq!(Learned::from_bytes(&again.to_bytes()), Ok(again), "what is learned should load");
        }
    }
    true
}
