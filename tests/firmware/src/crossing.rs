//! A state machine written in Rust: roads that take turns at a crossing.

use gimlet_kernel::typed::{Checker, Fair, Machine, Outcome, Progress, Property, Replay, pack};

use crate::board::measure;
use crate::line::Line;

const ROADS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Light {
    Red,
    Waiting,
    Green,
}

pack! {
    enum Light { Red, Waiting, Green }
}

struct Crossing;

impl Machine for Crossing {
    type State = [Light; ROADS];
    /// The road whose light changes.
    type Action = u8;

    fn initial_states(&self) -> impl IntoIterator<Item = Self::State> {
        [[Light::Red; ROADS]]
    }

    fn actions(&self, lights: &Self::State, offer: &mut impl FnMut(u8)) {
        let is_free = !lights.contains(&Light::Green);
        (0..ROADS as u8).filter(|&road| is_free || lights[usize::from(road)] != Light::Waiting).for_each(offer);
    }

    fn apply(&self, lights: &mut Self::State, &road: &u8) {
        let light = &mut lights[usize::from(road)];
        *light = [Light::Waiting, Light::Green, Light::Red][*light as usize];
    }
}

pub static SERVED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/served.formula"));

static PROPERTIES: [Property<Crossing>; 2] = [
    Property::always("one_green", |_, lights| lights.iter().filter(|&&light| light == Light::Green).count() < 2),
    Property::compiled(
        "served",
        SERVED,
        &[("waiting", |_, lights| lights[0] == Light::Waiting), ("green", |_, lights| lights[0] == Light::Green)],
    ),
];

static FAIRNESS: [Fair<Crossing>; 1] = [Fair::strong_each(ROADS as u16, |_, &road| Some(road.into()))];

/// Without fairness, the other roads can starve the first.
#[inline(never)]
pub fn check(workspace: &mut [u8], is_fair: bool) {
    let (mut run, mut workspace) = (None, Some(workspace));
    measure(&mut || {
        let checker = Checker::new(&Crossing, &PROPERTIES).fairness(if is_fair { &FAIRNESS } else { &[] });
        run = checker.start(workspace.take().unwrap()).ok();
    });
    let run = run.as_mut().unwrap();
    measure(&mut || {
        loop {
            match run.run(1000) {
                Progress::Searching => {}
                Progress::Decided(ref outcome) => report(outcome, is_fair),
                Progress::Finished => return,
            }
        }
    });
}

#[inline(never)]
fn report(outcome: &Outcome<Replay<Crossing>>, is_fair: bool) {
    let line = Line::new("machine").text("property", outcome.property).number("fair", is_fair.into());
    let steps = outcome.trace.iter().flat_map(Replay::steps);
    steps.fold(line.result(outcome.verdict, &outcome.statistics), |line, (road, _)| line.hex("road", &[road])).end();
}
