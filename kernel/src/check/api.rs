//! The signatures that hosts build on.
#![allow(unused_variables)]

use super::*;
use crate::*;
use alloc::{string::String, vec::Vec};

/// A compiled model. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Model;

/// The errors in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileError {
    /// At least one error, and perhaps warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Model {
    /// Reads a model.
    pub fn compile(source: &Source, includes: &mut dyn Includes) -> Result<Self, CompileError> {
        todo!()
    }
    /// The warnings about the source. A [`Report`] repeats them.
    pub fn warnings(&self) -> &[Diagnostic] {
        todo!()
    }
    /// Executes a trail and confirms its violation.
    pub fn replay(&self, trail: &Trail) -> Result<Counterexample, TrailError> {
        todo!()
    }
}

/// A running check. `memory` is its whole budget; it need not be zeroed, and is touched from the start upwards.
pub struct Check<M>(M);

impl<M: AsMut<[u8]>> Check<M> {
    /// Fails on a property that the model does not have.
    pub fn new(model: &Model, options: &Options, memory: M) -> Result<Self, CompileError> {
        todo!()
    }
    /// The names of the properties, in the order of the results.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        core::iter::empty()
    }
    /// Works on one property for about `fuel` transitions (tens of nanoseconds each). `None` when all is done.
    /// The progress names the property that this call worked on.
    pub fn run(&mut self, fuel: u64) -> Option<Progress> {
        todo!()
    }
    /// Runs to the end.
    pub fn finish(self) -> Report {
        todo!()
    }
    /// Ends now: what is undecided is inconclusive for `reason`, and a counterexample is the best so far.
    pub fn stop(self, reason: Reason) -> Report {
        todo!()
    }
}

/// A replayed violation.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Counterexample {}

impl Counterexample {
    /// How the property fails.
    pub fn kind(&self) -> Violation {
        todo!()
    }
    /// One sentence on what goes wrong.
    pub fn message(&self) -> &str {
        todo!()
    }
    /// The statement at fault, for an assertion or a run-time error.
    pub fn culprit(&self) -> Option<&Position> {
        todo!()
    }
    /// The number of steps, stem and cycle together.
    pub fn steps(&self) -> u64 {
        todo!()
    }
    /// Whether no counterexample is shorter.
    pub fn is_shortest(&self) -> bool {
        todo!()
    }
    /// For a cycle, the steps before it. Equal to `steps` when the run ends and its last state repeats.
    pub fn cycle_start(&self) -> Option<u64> {
        todo!()
    }
    /// The steps, executed as they are asked for: there may be millions.
    pub fn trace(&self) -> impl Iterator<Item = Step> {
        core::iter::empty()
    }
    /// For a deadlock or a run that ends, every process in the last state. For a cycle, those that never move in it.
    pub fn stuck(&self) -> &[Process] {
        todo!()
    }
    /// The global variables and channels in the last state.
    pub fn values(&self) -> &[Value] {
        todo!()
    }
    /// What to save.
    pub fn trail(&self) -> &Trail {
        todo!()
    }
}

/// A saved counterexample.
#[derive(Clone, Debug)]
pub struct Trail;

/// Why a trail cannot be read or does not fit a model.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrailError {
    /// It has no trail's signature.
    #[error("this is not a trail")]
    NotATrail,
}

impl Trail {
    /// Reads a trail file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TrailError> {
        todo!()
    }
    /// The contents of a trail file.
    pub fn to_bytes(&self) -> Vec<u8> {
        todo!()
    }
    /// The name of the property that it violates.
    pub fn property(&self) -> &str {
        todo!()
    }
    /// The model's text with the defines, claims and formulas of the check. Later defines override these.
    pub fn source(&self, main: SourceFile) -> Source {
        todo!()
    }
}

/// One run of a model, a move at a time.
pub struct Simulation;

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// `None` at a valid end.
    pub violation: Option<Violation>,
    /// One sentence.
    pub message: String,
    /// The statement at fault, for an assertion or a run-time error.
    pub culprit: Option<Position>,
}

impl Simulation {
    /// Starts in the initial state.
    pub fn new(model: &Model, seed: u64) -> Self {
        todo!()
    }
    /// The moves that are possible now, each as its steps: one, or two for a rendezvous. Empty once the run has ended.
    pub fn moves(&mut self) -> Vec<Vec<Step>> {
        todo!()
    }
    /// Takes the move with this index in [`Self::moves`]; `None` if there is none.
    pub fn take(&mut self, index: usize) -> Option<Vec<Step>> {
        todo!()
    }
    /// Takes a random move; `None` once the run has ended.
    pub fn take_random(&mut self) -> Option<Vec<Step>> {
        todo!()
    }
    /// How the run ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        todo!()
    }
    /// Where the processes are.
    pub fn processes(&self) -> Vec<Process> {
        todo!()
    }
    /// The global variables and channels.
    pub fn values(&self) -> Vec<Value> {
        todo!()
    }
}
