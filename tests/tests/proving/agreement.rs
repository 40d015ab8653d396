//! On random models, all engines give one verdict. `PROVING_SEEDS` asks for more of them.

use gimlet_kernel::{Engine, Outcome, Predicates, Reason, Refinement, Verdict};
use gimlet_tests::{Dice, random_fts};

use crate::{asking, assert_z3_accepts, decide, decide_within, fts};

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROVING_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn steps(outcome: &Outcome) -> Option<u64> {
    outcome.counterexample.as_ref().map(|found| found.steps())
}

#[test]
fn cegar_bmc_bdd_and_bfs_agree_on_finite_models() {
    let (mut proofs, mut deep_bugs) = (0, 0);
    for seed in seeds(120) {
        let text = random_fts(Dice::seeded(seed), true);
        let model = fts(&text);
        for property in ["safe", "runtime"] {
            let expected = decide(&model, &asking(property, Engine::Bfs));
            assert!(!matches!(expected.verdict, Verdict::Inconclusive(_)), "{text}");
            for engine in [Engine::Cegar, Engine::Bmc, Engine::Bdd] {
                let found = decide(&model, &asking(property, engine));
                assert_eq!(
                    (found.verdict, steps(&found)),
                    (expected.verdict, steps(&expected)),
                    "{engine:?} {property}\n{text}"
                );
            }
            proofs += u32::from(expected.verdict == Verdict::Holds);
            deep_bugs += u32::from(steps(&expected) > Some(2));
        }
    }
    assert!(proofs > 40 && deep_bugs > 20, "{proofs} proofs, {deep_bugs} deep bugs");
}

/// No search can settle these, so each proof goes to z3, and is read again as FTS. Counterexamples are replayed anyway.
#[test]
fn proofs_of_infinite_models_are_sound() {
    let (mut scripts, mut undecided, mut checks) = (Vec::new(), 0, 0);
    for seed in seeds(60) {
        let text = random_fts(Dice::seeded(seed), false);
        let (model, mut verdicts) = (fts(&text), Vec::new());
        let ways = [
            (Engine::Cegar, None),
            (Engine::Bmc, None),
            (Engine::Cegar, Some([Refinement::Wp, Refinement::Interpolate][seed as usize % 2])),
        ];
        for (engine, refine) in ways {
            let mut options = asking("safe", engine);
            (options.refine, options.predicates) = (refine, refine.map(|_| Predicates::Given));
            let outcome = decide_within(&model, &options, 32 << 20, 300_000, 20_000);
            assert_ne!(outcome.verdict, Verdict::Inconclusive(Reason::Internal), "{engine:?} {refine:?}\n{text}");
            checks += 1;
            match outcome.verdict {
                Verdict::Inconclusive(_) => undecided += 1,
                verdict => verdicts.push(verdict),
            }
            let Some(certificate) = outcome.certificate else { continue };
            scripts.push(certificate.smtlib().to_owned());
            if let Some(invariant) = certificate.fts() {
                let mut options = asking("again", Engine::Bmc);
                options.depth = Some(1);
                let again = decide(&fts(&format!("{text}Invariant again: {invariant}")), &options);
                assert!(!matches!(again.verdict, Verdict::Violated(_)), "{text}{invariant}");
            }
        }
        verdicts.dedup();
        assert!(verdicts.len() <= 1, "{text}");
    }
    assert!(
        scripts.len() > 30 && undecided * 4 < checks,
        "{} proofs, {undecided} of {checks} undecided",
        scripts.len()
    );
    assert_z3_accepts(&scripts.join("(reset)\n"));
}
