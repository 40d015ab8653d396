//! Any text, to the readers of models. What is read must be fit for all that a host does with a model.

use allocation_counter::measure;
use gimlet_kernel::{Exploration, GraphOptions, Model, Options, Reason, Simulation, Source, SourceFile};
use gimlet_tests::{Dice, Files, options, random_fts, random_promela};
use xxhash_rust::xxh3::xxh3_64;

use crate::agreement::{Subject, demand_agreement};
use crate::diagnostics::{demand_refusal, demand_warnings};
use crate::seeds::{self, Language};
use crate::trial::AMPLE;
use crate::{Target, tally};

/// Ends the main file, and each further part of an input. UTF-8 never has it.
const SEPARATOR: u8 = 0xFF;
/// What the limits of the front ends are meant to keep them within.
const READING_BYTES: u64 = 1 << 30;
const FUEL: u64 = 4000;

pub const PROMELA: Target = Target {
    name: "promela",
    seeds: || seeds("pml", include_str!("../seeds/promela.txt"), random_promela),
    run: |input| read(Source::promela, input),
};
pub const FTS: Target = Target {
    name: "fts",
    seeds: || seeds("fts", include_str!("../seeds/fts.txt"), |seed| random_fts(Dice::seeded(seed), seed % 2 == 0)),
    run: |input| read(Source::fts, input),
};
pub const AUT: Target =
    Target { name: "aut", seeds: || seeds::files("aut"), run: |input| read(Source::aldebaran, input) };

/// The examples, and then what they lack. In `extras` a blank line ends a seed, and `@` at a line's start a part.
fn seeds(extension: &str, extras: &str, random: fn(u64) -> String) -> Vec<Vec<u8>> {
    let extra = |seed: &str| Vec::from_iter(seed.split("\n@").map(str::as_bytes)).join(&SEPARATOR);
    let generated = (0..12).map(|seed| random(seed).into_bytes());
    seeds::files(extension).into_iter().chain(extras.split("\n\n").map(extra)).chain(generated).collect()
}

/// The first letter of a part says what it is: a Define, a file of Claims, an Ltl formula, a Predicate, or else a file
/// to include, whose name is its first line.
fn read(language: Language, input: &[u8]) -> bool {
    let parts = Vec::from_iter(input.split(|&byte| byte == SEPARATOR).map(String::from_utf8_lossy));
    let (mut source, mut files) = (language(SourceFile::new("model", &*parts[0])), vec![("model", &*parts[0])]);
    for part in &parts[1..] {
        let has_claims = files.iter().any(|file| file.0 == "claims");
        source = match part.split_at_checked(1) {
            Some(("D", definition)) => source.define(definition),
            Some(("L", formula)) => source.ltl(formula),
            Some(("P", formula)) => source.predicate(formula),
            Some(("C", text)) if !has_claims => {
                files.push(("claims", text));
                source.claims(SourceFile::new("claims", text))
            }
            _ => {
                files.extend(part.split_once('\n').filter(|file| !file.0.starts_with('<')));
                source
            }
        };
    }
    let mut compiled = None;
    let heap = measure(|| compiled = Some(Model::compile(&source, &mut Files(&files))));
    assert!(heap.bytes_max <= READING_BYTES, "reading takes {} bytes", heap.bytes_max);
    match compiled.unwrap() {
        Ok(model) => {
            tally::note("read");
            demand_warnings(model.warnings(), &files);
            use_briefly(&model, &source, &files, &mut Dice::seeded(xxh3_64(input)));
            true
        }
        Err(error) => {
            demand_refusal(&error.diagnostics, &files);
            false
        }
    }
}

/// One use for each input, so that reading keeps a fair share of the time.
fn use_briefly(model: &Model, source: &Source, files: &[(&str, &str)], dice: &mut Dice) {
    match dice.below(6) {
        0 => {
            let mut run = Simulation::new(model, dice.below(256) as u64);
            (0..20).all(|_| run.take_random().is_some());
            serde_json::to_string(&(run.moves(), run.ending(), run.processes(), run.values(), run.locals())).unwrap();
        }
        1 => {
            let mut limits = GraphOptions::default();
            (limits.max_states, limits.max_bytes) = (30, dice.pick(&[AMPLE, 2000]));
            let Ok(mut exploration) = Exploration::new(model, &limits) else { return };
            exploration.run(FUEL);
            let graph = exploration.stop(Reason::Time);
            serde_json::to_string(&(&graph, graph.state(0))).unwrap();
        }
        2 if dice.percent(50) => _ = model.to_smv(&Options::default(), AMPLE),
        2 => _ = model.to_horn_clauses(&Options::default(), AMPLE),
        _ => {
            let question = &options(|it| [it.fair, it.ignore_assertions] = [30, 20].map(|chance| dice.percent(chance)));
            demand_agreement(
                &Subject { source, files, model, question, fuel: FUEL, variants: 2, is_small: false },
                dice,
            );
        }
    }
}
