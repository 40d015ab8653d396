//! Small random models, for comparing ways to check them. Spin accepts nearly all of them too.
//!
//! Each seed switches on some features of the language, so that the rare ones do not drown the rest. Values stay small
//! and processes few, so most models have at most a few thousand states.

mod channels;
mod expressions;
mod features;
mod processes;
mod properties;
mod statements;

// The kernel's own tests, which have no prelude of `std`, use these files too.
use std::string::String;

use self::features::Features;
pub use self::features::Palette;
use super::dice::Dice;

/// The text of a model with `ltl` blocks, and perhaps a never claim and labels.
pub fn random_promela(seed: u64) -> String {
    promela_with(Palette::Common, Dice::seeded(seed))
}

/// Such a model from a palette of the caller's choice, as `dice` choose it.
pub fn promela_with(palette: Palette, mut dice: Dice) -> String {
    let features = Features::new(palette, &mut dice);
    let processes = 2 + dice.below(2);
    Writer { dice, features, processes, process: 0, labels: 0, counters: 0 }.model()
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Free,
    Atomic,
    DStep,
}

struct Writer {
    dice: Dice,
    features: Features,
    processes: usize,
    /// The process being written. The one that `run` starts comes after the others.
    process: usize,
    /// How many labels and late declarations have been numbered.
    labels: usize,
    /// How many counted loops the statement is in.
    counters: usize,
}

impl Writer {
    /// A feature that is off throws no dice, so a new one leaves the models without it as they were.
    fn uses(&mut self, feature: bool, percent: usize) -> bool {
        feature && self.dice.percent(percent)
    }

    fn pid(&self, process: usize) -> usize {
        process + usize::from(self.features.init)
    }

    /// That of one of the processes which live from the start.
    fn some_pid(&mut self) -> usize {
        let process = self.dice.below(self.processes);
        self.pid(process)
    }

    /// The template with a value for each `$`, a variable for each `#` and a small constant for each `` ` ``.
    fn fill(&mut self, templates: &[&str]) -> String {
        let mut text = String::new();
        for character in self.dice.pick(templates).chars() {
            match character {
                '$' => text += &self.value(),
                '#' => text += &self.variable(),
                '`' => text.push(self.dice.pick(&['0', '1', '2'])),
                _ => text.push(character),
            }
        }
        text
    }
}
