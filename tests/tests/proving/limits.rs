//! What the symbolic engines do when time or memory runs out, and that slicing the fuel changes nothing.

use gimlet_kernel::{Engine, Reason, Verdict};
use gimlet_tests::MEMORY;

use crate::{PATIENCE, asking, decide, decide_within, example, fts};

/// `sum` is always a square, which no linear invariant can say.
const SQUARES: &str = "Transition System local odd, sum : int where odd = 1, sum = 0
    Transition add: assign sum := sum + odd, odd := odd + 2
    Invariant safe: sum != 1000000000001";

#[test]
fn divergence_is_inconclusive_and_shows_the_predicates_so_far() {
    for (memory, fuel, reason) in [(MEMORY, 1_500_000, Reason::Time), (200 << 10, PATIENCE, Reason::Memory)] {
        let outcome = decide_within(&fts(SQUARES), &asking("safe", Engine::Cegar), memory, fuel, 20_000);
        assert_eq!(outcome.verdict, Verdict::Inconclusive(reason));
        assert!(outcome.peak_bytes <= memory as u64);
        assert!(outcome.reasoning.unwrap().rounds.last().unwrap().predicates.len() >= 3);
    }
}

#[test]
fn a_depth_bound_is_no_proof() {
    let mut options = asking("safe", Engine::Bmc);
    options.depth = Some(12);
    let outcome = decide(&fts(SQUARES), &options);
    assert_eq!((outcome.verdict, outcome.reasoning.unwrap().cleared), (Verdict::Inconclusive(Reason::Incomplete), 13));
}

#[test]
fn bdd_names_what_is_infinite() {
    let outcome = decide(&fts(SQUARES), &asking("safe", Engine::Bdd));
    assert_eq!(outcome.verdict, Verdict::Inconclusive(Reason::Unsupported));
    assert!(outcome.message.unwrap().contains("`odd`, on line 1"));
}

#[test]
fn the_answer_does_not_depend_on_the_slices() {
    for (file, property) in [("bakery.fts", "mutex"), ("robot.fts", "no_crash"), ("robot.fts", "clearance")] {
        for engine in [Engine::Auto, Engine::Cegar] {
            let [fine, coarse] = [777, 1 << 20].map(|slice| {
                let it = decide_within(&fts(&example(file)), &asking(property, engine), MEMORY, 1 << 30, slice);
                let trail = it.counterexample.map(|found| found.trail().to_bytes());
                format!("{:?}", (it.verdict, it.engine, it.peak_bytes, it.reasoning, it.certificate, trail))
            });
            assert_eq!(fine, coarse);
        }
    }
}
