//! Checks one valid model in several ways, which must not contradict each other.

use gimlet_kernel::image::{self, Keep};
use gimlet_kernel::{Engine, Model, Options, Outcome, Reason, Source, Verdict};
use gimlet_tests::Dice;

use crate::diagnostics::{Files, demand_refusal, demand_warnings};
use crate::tally;
use crate::trial::{AMPLE, Findings, Trial, shown};

/// What a check of a generated model may allocate outside its budget, for automata and the report.
const OUTSIDE: usize = 96 << 10;
/// And for each byte of the model, whose tables grow with it, and each step of a counterexample.
const BYTES_PER_BYTE: usize = 32;
const BYTES_PER_STEP: usize = 400;

/// A model, and how hard to look at it.
pub struct Subject<'a> {
    pub source: &'a Source,
    pub files: &'a Files<'a>,
    pub model: &'a Model,
    /// The options that may change a verdict.
    pub question: &'a Options,
    pub fuel: u64,
    /// How many other ways are compared with plain exhaustive search, and with each other.
    pub variants: usize,
    /// Whether it is small enough for [`OUTSIDE`].
    pub is_small: bool,
}

/// Returns the results of plain exhaustive search.
pub fn demand_agreement(subject: &Subject, dice: &mut Dice) -> Vec<Outcome> {
    let mut plain = Trial::new(subject.question.clone(), subject.fuel);
    (plain.options.engine, plain.options.reduce, plain.options.shorten) = (Engine::Bfs, false, false);
    let mut checks = vec![(plain.check(subject.model).report.results, plain)];
    for _ in 0..subject.variants {
        let mut trial = Trial::new(subject.question.clone(), subject.fuel).varied(dice);
        let is_compiled = !trial.options.engine.is_symbolic() && dice.percent(15);
        let results = is_compiled.then(|| on_image(subject, &mut trial, dice)).flatten();
        let results = results.unwrap_or_else(|| on_model(subject, &trial, dice));
        for (others, other) in &checks {
            assert_eq!(results.len(), others.len());
            for (a, b) in results.iter().zip(others) {
                let (first, second) = ((a, &trial), (b, other));
                if let Some(complaint) = contradiction(first, second).or(contradiction(second, first)) {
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
fn on_image(subject: &Subject, trial: &mut Trial, dice: &mut Dice) -> Option<Vec<Outcome>> {
    let keep = dice.pick(&[Keep::Nothing, Keep::Names, Keep::Source]);
    let compiled = image::compile(subject.source, &mut gimlet_tests::Files(subject.files), keep);
    let image = compiled.map_err(|error| demand_refusal(&error.diagnostics, subject.files)).ok()?;
    trial.is_compiled = true;
    let report = trial.check_image(&image.load().expect("the compiler's image should load"));
    report.results.iter().for_each(|outcome| trial.demand_earned(subject.model, outcome));
    shown(&report);
    Some(report.results)
}

fn on_model(subject: &Subject, trial: &Trial, dice: &mut Dice) -> Vec<Outcome> {
    let findings = trial.check(subject.model);
    // An eighth is for the account of an explosion.
    let tables = subject.files.iter().map(|(_, text)| text.len() * BYTES_PER_BYTE).sum::<usize>();
    let (heap, allowed) = (findings.heap, trial.budget + trial.budget / 8 + tables + outside(&findings));
    assert!(!subject.is_small || heap <= allowed, "{heap} bytes are allocated, of {allowed}, by {trial:?}");
    demand_warnings(&findings.report.diagnostics, subject.files);
    if dice.percent(40) {
        let (first, slice) = (shown(&findings.report), dice.pick(&[1, 2, 7, 61, 4999, u64::MAX]));
        if findings.is_finished && trial.threads == 1 {
            let again = Trial { slice, fuel: None, ..trial.clone() }.check(subject.model);
            assert_eq!(first, shown(&again.report), "slices of {slice} change {trial:?}");
        }
    }
    findings.report.results
}

fn outside(findings: &Findings) -> usize {
    let of = |outcome: &Outcome| {
        let steps: u64 = outcome.counterexample.iter().chain(&outcome.others).map(|found| found.steps()).sum();
        let texts = outcome.certificate.as_ref().map_or(0, |certificate| certificate.smtlib().len())
            + outcome.reasoning.as_ref().map_or(0, |reasoning| format!("{reasoning:?}").len());
        steps as usize * BYTES_PER_STEP + 3 * texts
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
