//! Checks of model images, which run from flash.

use gimlet_kernel::image::{CheckOptions, Checker, Image, Stepper};
use gimlet_kernel::{Engine, include_image};

use crate::Memory;
use crate::board::measure;
use crate::line::Line;

const SEED: u64 = 1;
/// The host slices its fuel otherwise.
const SLICE: u64 = 1000;

struct Model {
    /// How to name it on the command line, with commas for spaces.
    arguments: &'static str,
    bytes: &'static [u8],
    /// One to read at the end of a counterexample.
    variable: &'static str,
}

macro_rules! model {
    ($name:literal, $arguments:literal, $variable:literal) => {
        Model {
            arguments: $arguments,
            bytes: include_image!(concat!(env!("OUT_DIR"), "/", $name, ".image")),
            variable: $variable,
        }
    };
}

static PETERSON: Model = model!("peterson", "examples/peterson.pml", "turn");
static ELEVATOR: Model = model!("elevator", "examples/elevator.pml", "at");
static PHILOSOPHERS: Model = model!("philosophers", "examples/philosophers_once.pml,-DN=16", "taken[15]");
static BROKER: Model = model!("broker", "examples/request_broker.pml,-DFIXED", "");
static DEPOT: Model = model!("depot", "tests/fixtures/depot.pml", "served");

static TANK: Model = model!("tank", "tests/fixtures/tank.fts", "count");

const EVERYTHING: bool = cfg!(feature = "everything");

/// The flash that the images take.
pub fn data_len() -> usize {
    let basic: usize = [&PETERSON, &ELEVATOR, &PHILOSOPHERS, &BROKER, &DEPOT].iter().map(|it| it.bytes.len()).sum();
    basic + if EVERYTHING { TANK.bytes.len() } else { 0 }
}

pub fn check_all(memory: &mut Memory) {
    TASKS.iter().chain(if EVERYTHING { FURTHER_TASKS } else { &[] }).for_each(|task| task.run(memory));
}

struct Task {
    model: &'static Model,
    property: &'static str,
    engine: (Engine, &'static str),
    fair: bool,
}

const AUTO: (Engine, &str) = (Engine::Auto, "auto");

static TASKS: &[Task] = &[
    Task { model: &PETERSON, property: "safety", engine: AUTO, fair: false },
    Task { model: &PETERSON, property: "mutual_exclusion", engine: AUTO, fair: false },
    Task { model: &PETERSON, property: "no_starvation", engine: AUTO, fair: true },
    Task { model: &ELEVATOR, property: "top_floor_served", engine: AUTO, fair: true },
    Task { model: &PHILOSOPHERS, property: "safety", engine: (Engine::Eda, "eda"), fair: false },
    Task { model: &BROKER, property: "safety", engine: (Engine::Bfs, "bfs"), fair: false },
    // These go deep into the interpreter: rendezvous, `run`, `enabled`, a trace and a never claim.
    Task { model: &DEPOT, property: "safety", engine: (Engine::AStar, "astar"), fair: false },
    Task { model: &DEPOT, property: "settles", engine: (Engine::Dfs, "dfs"), fair: false },
    Task { model: &DEPOT, property: "watchful", engine: (Engine::Eda, "eda"), fair: true },
];

static FURTHER_TASKS: &[Task] = &[
    Task { model: &DEPOT, property: "safety", engine: (Engine::Bitstate, "bitstate"), fair: false },
    Task { model: &TANK, property: "low", engine: (Engine::Dfs, "dfs"), fair: false },
    Task { model: &TANK, property: "rests", engine: (Engine::Dfs, "dfs"), fair: false },
];

impl Task {
    #[inline(never)]
    fn run(&self, Memory { workspace, buffer }: &mut Memory) {
        let (mut image, mut checker, mut workspace) = (None, None, Some(&mut workspace[..]));
        measure(&mut || image = Image::load(self.model.bytes).ok());
        let image = image.as_ref().unwrap();
        measure(&mut || {
            let mut options = CheckOptions::default();
            (options.fair, options.search.engine, options.search.seed) = (self.fair, self.engine.0, SEED);
            checker = Some(Checker::new(image.property(self.property).unwrap(), &options, workspace.take().unwrap()));
        });
        let checker = checker.as_mut().unwrap();
        measure(&mut || while checker.run(SLICE).is_none() {});
        measure(&mut || self.report(checker, buffer));
        if EVERYTHING {
            measure(&mut || self.step_through(image, checker, buffer));
        }
    }

    fn report(&self, checker: &mut Checker, buffer: &mut [u8]) {
        let line = Line::new("image").text("model", self.model.arguments).text("property", self.property);
        let line = line.text("engine", self.engine.1).number("fair", self.fair.into()).number("seed", SEED);
        let line = line.result(checker.verdict().unwrap(), &checker.statistics());
        let Some(mut found) = checker.counterexample() else { return line.end() };
        line.number("steps", found.steps()).hex("trail", found.write_trail(buffer).ok().unwrap()).end();
    }

    fn step_through(&self, image: &Image, checker: &mut Checker, buffer: &mut [u8]) {
        let Some(mut found) = checker.counterexample() else { return };
        let mut stepper = Stepper::new(image, buffer).ok().unwrap();
        assert!(found.rewind(&mut stepper).is_ok());
        found.for_each(&mut |action| assert!(stepper.take(action).is_ok()));
        let value = stepper.global(self.model.variable).unwrap();
        Line::new("stepper").text("variable", self.model.variable).number("value", value as u64).end();
    }
}
