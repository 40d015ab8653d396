//! What can be told of a counterexample without the model's source.

use alloc::{format, string::String, vec::Vec};

use serde::Serialize;

use crate::check::{Statement, Step, Trail};
use crate::image::{Counterexample, Image, Move};
use crate::system::Violation;

/// The counterexample of an image that keeps no source. Replaying its trail on the model tells the rest.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The number of steps, stem and cycle together.
    pub steps: u64,
    /// Whether it is known that no finite counterexample is shorter.
    #[serde(rename = "shortest")]
    pub is_shortest: bool,
    /// For a cycle, the steps before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle_start: Option<u64>,
    /// Who executes what. Changes, messages and output are left out.
    pub trace: Vec<Step>,
    /// What to save.
    #[serde(skip)]
    pub trail: Trail,
}

impl Outline {
    pub(super) fn new(image: &Image, found: &mut Counterexample, trail: Trail) -> Self {
        let (mut trace, mut actions, mut stem, cycle_start) = (Vec::new(), 0, 0, found.cycle_start());
        found.for_each(&mut |action| {
            trace.extend([Some(action.mover), action.receiver].into_iter().flatten().map(|it| step(image, it)));
            actions += 1;
            if cycle_start == Some(actions) {
                stem = trace.len() as u64;
            }
        });
        let (steps, is_shortest) = (trace.len() as u64, found.is_shortest());
        Self { steps, is_shortest, cycle_start: cycle_start.map(|_| stem), trace, trail }
    }
}

pub(super) fn message(kind: Violation) -> &'static str {
    match kind {
        Violation::Assertion => "an assertion fails in the last step",
        Violation::Deadlock => "the run ends in a deadlock",
        Violation::Runtime => "the last step is a run-time error",
        Violation::Cycle => "the property is false on this run, which repeats its cycle for ever",
        _ => "the property is false on this run, whatever follows",
    }
}

fn step(image: &Image, Move { pid, option, statement }: Move) -> Step {
    let statement = match image.statement(statement) {
        Some(crate::image::Statement { process, file, line, column, text }) => {
            Statement { process: process.into(), file: file.into(), line, column, text: text.into() }
        }
        None => {
            let text = format!("option {}", u64::from(option) + 1);
            Statement { process: "process".into(), file: String::new(), line: 0, column: 0, text }
        }
    };
    let (chosen, changes, messages, notes) = Default::default();
    Step { pid: pid.into(), statement, transition: None, chosen, changes, messages, output: String::new(), notes }
}
