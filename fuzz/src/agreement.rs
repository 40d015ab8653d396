//! Checks one valid model in several ways, which must not contradict each other.

use gimlet_kernel::image::{self, Keep};
use gimlet_kernel::{Engine, Model, NoIncludes, Options, Outcome, Reason, Source, Verdict};
use gimlet_tests::Dice;

use crate::tally;
use crate::trial::{AMPLE, Findings, Trial, shown};

const FUEL: u64 = 20_000;
const VARIANTS: usize = 3;
/// What a check of these small models may allocate outside its budget, for tables, automata and the report.
const OUTSIDE: usize = 96 << 10;
/// And for each step of a counterexample, and each state in the sample of an explosion.
const BYTES_PER_ITEM: usize = 400;

/// Returns the results of plain exhaustive search. `question` has the options that may change a verdict.
pub fn demand_agreement(source: &Source, question: &Options, dice: &mut Dice) -> Vec<Outcome> {
    let model = source.compile().unwrap_or_else(|error| panic!("the model is refused: {error}"));
    let mut plain = Trial::new(question.clone(), FUEL);
    (plain.options.engine, plain.options.reduce, plain.options.shorten) = (Engine::Bfs, false, false);
    let mut checks = vec![(plain.check(&model).report.results, plain)];
    for _ in 0..VARIANTS {
        let mut trial = Trial::new(question.clone(), FUEL).varied(dice);
        let is_compiled = !trial.options.engine.is_symbolic() && dice.percent(15);
        let results = is_compiled.then(|| on_image(source, &model, &mut trial, dice)).flatten();
        let results = results.unwrap_or_else(|| on_model(&model, &trial, dice));
        for (others, other) in &checks {
            for (a, b) in results.iter().zip(others) {
                assert_eq!(a.property, b.property);
                if let Some(complaint) =
                    contradiction((a, &trial), (b, other)).or(contradiction((b, other), (a, &trial)))
                {
                    panic!("{complaint}:\n{a}\nby {trial:?}\n\n{b}\nby {other:?}");
                }
            }
        }
        results.iter().for_each(count);
        checks.push((results, trial));
    }
    checks.swap_remove(0).0
}

fn count(outcome: &Outcome) {
    tally::note(match (outcome.verdict, outcome.engine.is_symbolic()) {
        (Verdict::Holds, false) => "held",
        (Verdict::Holds, true) => "proved",
        (Verdict::Violated(_), false) => "violated",
        (Verdict::Violated(_), true) => "refuted",
        (Verdict::Inconclusive(_), _) => "inconclusive",
    });
}

/// `None` if the model does not fit in an image.
fn on_image(source: &Source, model: &Model, trial: &mut Trial, dice: &mut Dice) -> Option<Vec<Outcome>> {
    let image = image::compile(source, &mut NoIncludes, dice.pick(&[Keep::Nothing, Keep::Source])).ok()?;
    trial.is_compiled = true;
    let results = trial.check_image(&image.load().unwrap()).results;
    results.iter().for_each(|outcome| trial.demand_earned(model, outcome));
    Some(results)
}

fn on_model(model: &Model, trial: &Trial, dice: &mut Dice) -> Vec<Outcome> {
    let findings = trial.check(model);
    let allowed = trial.budget + outside(&findings);
    assert!(findings.heap <= allowed, "{} bytes are allocated, of {allowed}, by {trial:?}", findings.heap);
    if findings.is_finished && trial.threads == 1 && dice.percent(40) {
        let slice = dice.pick(&[1, 2, 7, 61, 4999, u64::MAX]);
        let again = Trial { slice, fuel: None, ..trial.clone() }.check(model);
        assert_eq!(shown(&findings.report), shown(&again.report), "slices of {slice} change {trial:?}");
    }
    findings.report.results
}

fn outside(findings: &Findings) -> usize {
    let of = |outcome: &Outcome| {
        let steps: u64 = outcome.counterexample.iter().chain(&outcome.others).map(|found| found.steps()).sum();
        let items = steps + outcome.explosion.as_ref().map_or(0, |explosion| explosion.sampled);
        let texts = outcome.certificate.as_ref().map_or(0, |certificate| certificate.smtlib().len())
            + outcome.reasoning.as_ref().map_or(0, |reasoning| format!("{reasoning:?}").len());
        items as usize * BYTES_PER_ITEM + 3 * texts
    };
    OUTSIDE + findings.report.results.iter().map(of).sum::<usize>()
}

/// Whether the verdict is that of a search which stores every state that it meets, and was not cut by a bound.
fn is_exhaustive(outcome: &Outcome, trial: &Trial) -> bool {
    let is_search = |engine| matches!(engine, Engine::Bfs | Engine::Dfs);
    is_search(trial.options.engine) && is_search(outcome.engine) && trial.options.depth.is_none()
}

/// What `a` shows to be wrong with `b`.
fn contradiction((a, by_a): (&Outcome, &Trial), (b, by_b): (&Outcome, &Trial)) -> Option<&'static str> {
    let are_exhaustive = is_exhaustive(a, by_a) && is_exhaustive(b, by_b);
    let are_unreduced = a.reductions.is_empty() && b.reductions.is_empty();
    let list_unreached = !by_a.is_compiled && !by_b.is_compiled;
    let finite = |outcome: &Outcome| {
        let found = outcome.counterexample.as_ref().filter(|found| found.cycle_start().is_none())?;
        Some((found.steps(), found.is_shortest()))
    };
    match (a.verdict, b.verdict) {
        (Verdict::Violated(_), Verdict::Holds) => Some("a violated property holds"),
        (Verdict::Violated(_), Verdict::Violated(_)) => {
            let ((steps, _), (claimed, is_shortest)) = (finite(a)?, finite(b)?);
            (is_shortest && steps < claimed).then_some("a counterexample is shorter than the shortest")
        }
        (Verdict::Holds, Verdict::Holds) if are_exhaustive && are_unreduced && a.states != b.states => {
            Some("the numbers of states differ")
        }
        (Verdict::Holds, Verdict::Holds) if are_exhaustive && list_unreached && a.unreached != b.unreached => {
            Some("the unreached statements differ")
        }
        (Verdict::Holds | Verdict::Violated(_), Verdict::Inconclusive(Reason::Incomplete))
            if are_exhaustive && by_b.budget >= AMPLE =>
        {
            Some("only one of two complete searches decides")
        }
        _ => None,
    }
}
