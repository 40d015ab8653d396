//! The line on a terminal that shows a long search to be alive.

use std::time::{Duration, Instant};

use gimlet_kernel::{Engine, Exploration, Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::text::printable;
use super::units::{Bytes, Counted, Seconds};

/// A check that ends sooner than this shows no progress.
const QUIET: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Erased when dropped. Draws nothing unless standard error is a terminal.
pub struct ProgressLine {
    started: Instant,
    budget: u64,
    /// Named if it is one of several.
    model: Option<String>,
    due: Instant,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn new(started: Instant, budget: u64) -> Self {
        Self { started, budget, model: None, due: started + QUIET, bar: None }
    }

    pub fn of_model(self, model: Option<String>) -> Self {
        Self { model, ..self }
    }

    pub fn update(&mut self, now: Instant, property: &str, progress: &Progress) {
        if now < self.due {
            return;
        }
        self.due = now + REFRESH;
        let found = progress.steps.map(|steps| format!("violated in {}, shortening; ", Counted(steps, "step")));
        let extent = match (progress.generation, progress.engine) {
            (_, Engine::Bmc) => Counted(progress.round.unwrap_or(0).into(), "unrolled step"),
            (_, Engine::Cegar) => Counted(progress.round.unwrap_or(0).into(), "round"),
            (Some(generation), _) => Counted(generation.number.into(), "generation"),
            (None, Engine::Eda | Engine::Random) => Counted(progress.transitions, "transition"),
            (None, _) => Counted(progress.states, "state"),
        };
        let extent = if progress.engine == Engine::Bdd { "building diagrams".into() } else { extent.to_string() };
        self.bar.get_or_insert_with(bar).set_message(format!(
            "{}: {}{}, {} of {}, {}",
            printable(&self.model.as_ref().map_or(property.into(), |model| format!("{model}:{property}"))),
            found.unwrap_or_default(),
            extent,
            Bytes(progress.bytes),
            Bytes(self.budget),
            Seconds((now - self.started).as_secs_f64()),
        ));
    }

    pub fn update_graph(&mut self, now: Instant, exploration: &Exploration) {
        if now < self.due {
            return;
        }
        self.due = now + REFRESH;
        self.bar.get_or_insert_with(bar).set_message(format!(
            "{}, {} of {}, {}",
            Counted(exploration.states().into(), "state"),
            Bytes(exploration.bytes() as u64),
            Bytes(self.budget),
            Seconds((now - self.started).as_secs_f64()),
        ));
    }
}

fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
