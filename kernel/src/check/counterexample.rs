//! A violation that has been replayed.

use alloc::{boxed::Box, string::String, vec::Vec};

use serde::{Serialize, Serializer};

use super::stepper::Stepper;
use super::trail::Turn;
use super::{Model, Process, Simulation, Step, Trail, Value, describe, relational};
use crate::lang::Position;
use crate::system::Violation;

/// A run that violates a property. Only a successful replay makes one.
#[derive(Clone, Debug)]
pub struct Counterexample {
    model: Model,
    trail: Trail,
    steps: u64,
    pub(super) culprit: Option<Position>,
    pub(super) message: String,
    pub(super) is_shortest: bool,
    pub(super) cycle_start: Option<u64>,
    /// Some process is enabled all through the cycle, and never moves.
    pub(super) is_unfair: bool,
    /// The statement at fault, or a hash of where the processes of a deadlock are.
    pub(super) place: u64,
    pub(super) stuck: Vec<Process>,
    pub(super) initial: Vec<Value>,
    pub(super) values: Vec<Value>,
}

impl Counterexample {
    pub(super) fn new(model: &Model, trail: Trail, steps: u64) -> Self {
        Self {
            model: model.clone(),
            trail,
            steps,
            culprit: None,
            message: String::new(),
            is_shortest: false,
            cycle_start: None,
            is_unfair: false,
            place: 0,
            stuck: Vec::new(),
            initial: Vec::new(),
            values: Vec::new(),
        }
    }

    pub(super) fn blame(&mut self, message: String, statement: u32) {
        (self.message, self.place, self.culprit) =
            (message, statement.into(), describe::culprit(&self.model, statement));
    }

    /// How the property fails.
    pub fn kind(&self) -> Violation {
        self.trail.0.kind
    }

    /// One sentence on what goes wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place at fault, for an assertion, a run-time error or an invariant.
    pub fn culprit(&self) -> Option<&Position> {
        self.culprit.as_ref()
    }

    /// The number of steps, stem and cycle together.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether it is known that no finite counterexample is shorter.
    pub fn is_shortest(&self) -> bool {
        self.is_shortest
    }

    /// For a cycle, the steps before it. Equal to `steps` when the run ends and its last state repeats.
    pub fn cycle_start(&self) -> Option<u64> {
        self.cycle_start
    }

    /// The steps, executed as they are asked for: there may be millions. Skipping is much cheaper than reading.
    pub fn trace(&self) -> impl Iterator<Item = Step> {
        let trace: Box<dyn Iterator<Item = Step> + Send + Sync> = match self.exact_trace() {
            Some(trace) => Box::new(trace),
            None => Box::new(Trace {
                stepper: Stepper::new(&self.model),
                turns: self.trail.0.run.turns.iter(),
                described: Vec::new().into_iter(),
            }),
        };
        trace
    }

    pub(super) fn exact_trace(&self) -> Option<relational::Trace<'_>> {
        relational::Trace::new(&self.model, &self.trail, None)
    }

    /// A simulation that has taken the first `steps` steps, or one fewer if that would split a rendezvous, or all if
    /// there are not so many.
    pub fn simulation(&self, steps: u64, seed: u64) -> Simulation {
        if let Some(mut trace) = self.exact_trace() {
            let taken = (0..steps).map_while(|_| trace.advance()).count();
            return Simulation::resume_rules(relational::Rules::resume(trace.runner), taken as u64, seed);
        }
        let (mut stepper, mut taken) = (Stepper::new(&self.model), 0);
        for &turn in &self.trail.0.run.turns {
            if taken + turn.steps() > steps {
                break;
            }
            stepper.take_turn(turn);
            taken += turn.steps();
        }
        Simulation::resume(stepper, taken, seed)
    }

    /// For a deadlock or a run that ends, every process in the last state. For a cycle, those that never move in it.
    pub fn stuck(&self) -> &[Process] {
        &self.stuck
    }

    /// For a fair transition system, the variables in the first state, and the functions where the run applies them.
    pub fn initial(&self) -> &[Value] {
        &self.initial
    }

    /// The global variables and channels in the last state.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// What to save.
    pub fn trail(&self) -> &Trail {
        &self.trail
    }
}

struct Trace<'a> {
    stepper: Stepper,
    turns: core::slice::Iter<'a, Turn>,
    /// What is left of the last turn.
    described: alloc::vec::IntoIter<Step>,
}

impl Iterator for Trace<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        self.nth(0)
    }

    fn nth(&mut self, mut skipped: usize) -> Option<Step> {
        while skipped >= self.described.len() {
            skipped -= core::mem::take(&mut self.described).len();
            let turn = *self.turns.next()?;
            let choice = self.stepper.take_turn(turn)?;
            match skipped.checked_sub(turn.steps() as usize) {
                Some(rest) => skipped = rest,
                None => self.described = describe::steps(&self.stepper, choice).into_iter(),
            }
        }
        self.described.nth(skipped)
    }
}

impl Serialize for Counterexample {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            steps: u64,
            shortest: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            cycle_start: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            culprit: Option<&'a Position>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            initial: &'a [Value],
            #[serde(serialize_with = "trace")]
            trace: &'a Counterexample,
            stuck: &'a [Process],
            values: &'a [Value],
        }
        fn trace<S: Serializer>(counterexample: &Counterexample, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(counterexample.trace())
        }
        let Self { steps, is_shortest: shortest, cycle_start, ref initial, ref stuck, ref values, .. } = *self;
        Fields { steps, shortest, cycle_start, culprit: self.culprit(), initial, trace: self, stuck, values }
            .serialize(serializer)
    }
}
