//! One bounded check, and what is demanded of every check whatever its model.

use allocation_counter::measure;
use gimlet_kernel::image::{self, Image};
use gimlet_kernel::{
    Check, Counterexample, EdaSettings, Engine, Model, Options, Outcome, Predicates, Reason, Refinement, Report,
    Threads, Trail, Verdict,
};
use gimlet_tests::Dice;

pub const AMPLE: usize = 1 << 19;
/// The fuel of one call, where the slices are not in question.
const SLICE: u64 = 500;

const SAMPLERS: [Engine; 3] = [Engine::Random, Engine::Eda, Engine::Bitstate];
const EXHAUSTIVE: [Engine; 4] = [Engine::Bfs, Engine::Dfs, Engine::AStar, Engine::Auto];
const SYMBOLIC: [Engine; 3] = [Engine::Cegar, Engine::Bmc, Engine::Bdd];

/// A way to check.
#[derive(Clone, Debug)]
pub struct Trial {
    pub options: Options,
    pub budget: usize,
    /// After about this much, the check is stopped.
    pub fuel: Option<u64>,
    pub slice: u64,
    pub threads: usize,
    /// It is of the model's image, which tells less.
    pub is_compiled: bool,
}

pub struct Findings {
    pub report: Report,
    /// It came to its own end.
    pub is_finished: bool,
    /// The most bytes that it had from the allocator at once, with those that it searched in.
    pub heap: usize,
}

/// Threads that run one after another, the last first, so that a finding can be reproduced.
struct InTurn(usize);

impl Threads for InTurn {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
        jobs.iter_mut().rev().for_each(|job| job());
    }
}

impl Trial {
    pub fn new(options: Options, fuel: u64) -> Self {
        Self { options, budget: AMPLE, fuel: Some(fuel), slice: SLICE, threads: 1, is_compiled: false }
    }

    /// Draws all that must not change a verdict.
    pub fn varied(mut self, dice: &mut Dice) -> Self {
        let options = &mut self.options;
        let engines = dice.pick(&[&EXHAUSTIVE[..], &EXHAUSTIVE, &[Engine::Auto], &SAMPLERS, &SYMBOLIC]);
        (options.engine, options.seed) = (dice.pick(engines), dice.below(256) as u64);
        [options.reduce, options.shorten, options.certify, options.abstractions] =
            [75, 60, 15, 10].map(|chance| dice.percent(chance));
        options.depth = dice.percent(12).then(|| dice.below(40) as u32);
        options.max_errors = dice.pick(&[1, 1, 1, 1, 2, 5]);
        options.weight = dice.pick(&[options.weight, 0.0, 0.5, 3.0, f32::INFINITY]);
        options.eda = dice.pick(&[EdaSettings::default(), EdaSettings::default(), EdaSettings::paper()]);
        (options.eda.population, options.eda.generations) = (dice.below(12) as u32, dice.below(5) as u32);
        options.eda.context = dice.below(9) as u8;
        if options.engine == Engine::Cegar && dice.percent(40) {
            options.predicates = Some(dice.pick(&[Predicates::Given, Predicates::Auto]));
            options.refine = Some(dice.pick(&[Refinement::None, Refinement::Wp, Refinement::Interpolate]));
        }
        self.budget = match dice.below(8) {
            0 | 1 => (16 + dice.below(16)) << dice.below(15),
            // With less, `auto` has neither a prover nor scouts on other threads.
            2..6 if options.engine == Engine::Auto => 4 * AMPLE,
            _ => AMPLE,
        };
        if options.engine.is_symbolic() {
            self.fuel = self.fuel.map(|fuel| 3 * fuel);
            self.budget *= if self.budget == AMPLE { 8 } else { 1 };
        }
        self.threads = dice.pick(&[1, 1, 1, 2, 3]);
        self
    }

    /// Whether `run` comes to its end within the fuel.
    fn drive(&self, run: &mut dyn FnMut(u64) -> bool) -> bool {
        let calls = self.fuel.map_or(u64::MAX, |fuel| fuel / self.slice);
        !(0..calls).all(|_| run(self.slice))
    }

    pub fn check(&self, model: &Model) -> Findings {
        let mut ending = None;
        let heap = measure(|| {
            let mut check = Check::reserving(model, &self.options, self.budget, |len| Ok(vec![0xA5; len])).unwrap();
            let is_finished = self.drive(&mut |fuel| match self.threads {
                1 => check.run(fuel).is_some(),
                threads => check.run_on(fuel, &InTurn(threads)).is_some(),
            });
            ending = Some((check.stop(Reason::Time), is_finished));
        });
        let (report, is_finished) = ending.unwrap();
        report.results.iter().for_each(|outcome| self.demand_earned(model, outcome));
        Findings { report, is_finished, heap: heap.bytes_max as usize }
    }

    /// It demands nothing, since the image may be forged.
    pub fn check_image(&self, image: &Image) -> Report {
        let (mut options, mut workspace) = (self.options.clone(), vec![0xA5; self.budget]);
        options.max_errors = 1;
        let mut check = image::Check::new(image, &options, &mut workspace).unwrap();
        self.drive(&mut |fuel| check.run(fuel).is_some());
        check.stop(Reason::Time)
    }

    pub fn demand_earned(&self, model: &Model, outcome: &Outcome) {
        let context = || format!("`{}` by {self:?}", outcome.property);
        assert!(outcome.peak_bytes <= self.budget as u64, "{} bytes are used: {}", outcome.peak_bytes, context());
        match outcome.verdict {
            Verdict::Holds => assert!(!SAMPLERS.contains(&outcome.engine), "a sample is no proof: {}", context()),
            Verdict::Violated(kind) => {
                let (trail, steps) = match (&outcome.counterexample, &outcome.outline) {
                    (Some(found), _) => (found.trail(), found.steps()),
                    (_, Some(outline)) => (&outline.trail, outline.steps),
                    _ => panic!("there is no counterexample: {}", context()),
                };
                let again = replayed(model, trail, &context);
                assert_eq!((again.kind(), again.steps()), (kind, steps), "the replay differs: {}", context());
                for other in &outcome.others {
                    assert_eq!(replayed(model, other.trail(), &context).steps(), other.steps(), "{}", context());
                }
            }
            Verdict::Inconclusive(reason) => {
                assert_ne!(reason, Reason::Internal, "{:?}: {}", outcome.message, context());
                assert!(outcome.message.is_some(), "{reason:?} is not explained: {}", context());
            }
        }
    }
}

/// By way of its file.
fn replayed(model: &Model, trail: &Trail, context: &dyn Fn() -> String) -> Counterexample {
    let found = Trail::from_bytes(&trail.to_bytes()).and_then(|trail| model.replay(&trail));
    found.unwrap_or_else(|error| panic!("{error}: {}", context()))
}

/// All that a user can see of a report: its JSON, its text and its files.
pub fn shown(report: &Report) -> String {
    let files = report.results.iter().map(|outcome| {
        let trail = outcome.counterexample.as_ref().map(|found| found.trail().to_bytes());
        (trail, outcome.learned.as_ref().map(|learned| learned.to_bytes()))
    });
    format!("{}\n{report}\n{:?}", serde_json::to_string(report).unwrap(), Vec::from_iter(files))
}
