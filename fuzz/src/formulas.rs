//! Any text to the reader of LTL formulas, and any bytes to the loaders of what it compiles.

use gimlet_kernel::monitor::{self, Monitor};
use gimlet_kernel::typed::{self, Checker, Progress, Property};
use gimlet_kernel::{Reason, Verdict};
use gimlet_tests::Dice;
use gimlet_tests::ltl_oracle::{Formula, NAMES};
use gimlet_tests::random_graph::{PREDICATES, RandomGraph};
use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostics::{demand_refusal, demand_warnings};
use crate::loaders::repaired;
use crate::{Target, seeds, tally};

pub const LTL: Target = Target { name: "ltl", seeds, run };

fn seeds() -> Vec<Vec<u8>> {
    let texts = Vec::from_iter((0..20).map(|seed| Formula::random(&mut Dice::seeded(seed)).text));
    let claims = texts[..4].iter().map(|text| typed::compile(text).unwrap()).collect();
    [claims, texts.into_iter().map(String::into_bytes).collect(), seeds::files("monitor"), seeds::files("ltl")].concat()
}

fn run(input: &[u8]) -> bool {
    let dice = &mut Dice::seeded(xxh3_64(input));
    if input.starts_with(b"Gimlet") {
        let bytes = repaired(input);
        let is_loaded = watch(&bytes, dice).is_some() || check(&bytes, dice).is_some();
        return is_loaded.then(|| tally::note("loaded")).is_some();
    }
    let text = &*String::from_utf8_lossy(input);
    let files = [("formula", text)];
    let read = if dice.percent(50) {
        let compiled = monitor::compile(&NAMES, &[("formula", text)]);
        compiled.map(|rules| {
            demand_warnings(&rules.warnings, &files);
            watch(&rules.bytes, dice).expect("compiled rules should load");
        })
    } else {
        // It may name propositions that the graph lacks.
        typed::compile(text).map(|claim| assert_ne!(check(&claim, dice), Some(Verdict::Inconclusive(Reason::Internal))))
    };
    read.map(|()| tally::note("read")).map_err(|error| demand_refusal(&[error], &files)).is_ok()
}

/// Follows a random run, if the rules load. A breach must be final.
fn watch(rules: &[u8], dice: &mut Dice) -> Option<()> {
    let (mut monitor, mut first) = (Monitor::new(rules).ok()?, None);
    for _ in 0..20 {
        let breach = match dice.below(4) {
            0 => monitor.tick(dice.pick(&[0, 1, 30, u64::MAX])).err(),
            _ => monitor.step(dice.below(256) as u64).err(),
        };
        first = first.or(breach);
        assert_eq!(breach, first);
        assert!(monitor.breaches().count() + monitor.obligations().count() <= monitor.rules().count());
    }
    Some(())
}

/// The verdict on a random graph, if the claim loads.
fn check(claim: &[u8], dice: &mut Dice) -> Option<Verdict> {
    let (graph, mut memory) = (RandomGraph::new(dice), vec![0xA5; 1 << 15]);
    let predicates = [&PREDICATES[..], &[("one", PREDICATES[0].1), ("two", PREDICATES[1].1)]].concat();
    let properties = [Property::compiled("formula", claim, &predicates)];
    let mut run = Checker::new(&graph, &properties).deadlocks(false).start(&mut memory[..]).ok()?;
    loop {
        match run.run(5000) {
            Progress::Searching => run.stop(Reason::Time),
            Progress::Decided(outcome) => return Some(outcome.verdict),
            Progress::Finished => return None,
        }
    }
}
