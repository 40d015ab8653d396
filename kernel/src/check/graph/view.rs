//! The parts of a state graph, in the words of the source.

use alloc::{string::String, vec::Vec};

use serde::Serialize;

use crate::check::{Process, Statement, Value};
use crate::lang::Position;
use crate::system::Violation;

/// A state outside any atomic run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphNode {
    /// From 0, breadth first.
    pub id: u32,
    /// Runs start here.
    pub initial: bool,
    /// Nothing can move, and this is no valid end.
    pub deadlock: bool,
    /// Nothing can move, and every process may rest where it is.
    pub valid_end: bool,
    /// Some of its edges may be missing, since the graph is incomplete.
    pub partial: bool,
}

/// What a [`GraphNode`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphState {
    /// The global variables and channels.
    pub values: Vec<Value>,
    /// Those that belong to processes.
    pub locals: Vec<Value>,
    /// Where the processes are.
    pub processes: Vec<Process>,
}

/// One step, the two of a rendezvous, or a branch through an atomic run.
///
/// Branches that start with the same step and meet again inside the run are one edge from there on, unless their
/// faults differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphEdge {
    /// From 0, in the order of `from`.
    pub id: u32,
    /// The node that it leaves.
    pub from: u32,
    /// The node that it leads to; none after a run-time error, or if it is `endless`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<u32>,
    /// It starts an atomic run that cannot end.
    pub endless: bool,
    /// Its moves on one line, such as `user:1 old = n; n = old + 1`; or the label that it was read with.
    pub label: String,
    /// How many steps it takes.
    pub steps: u32,
    /// Its steps, or the first 32 of them.
    pub moves: Vec<GraphMove>,
    /// The first thing that goes wrong on it. The graph goes on past a failed assertion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<GraphFault>,
}

/// One step of a [`GraphEdge`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphMove {
    /// The number of the process that moves; in a fair transition system, that of the transition's instance.
    pub pid: u32,
    /// What it executes.
    #[serde(flatten)]
    pub statement: Statement,
}

/// A failed assertion or a run-time error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphFault {
    /// Which of the two.
    pub kind: Violation,
    /// One sentence.
    pub message: String,
    /// The statement at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Position>,
}

/// A point that a counterexample passes. What an incomplete graph lacks is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphVisit {
    /// The steps taken until here.
    pub steps: u64,
    /// The edge that leads here; none at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge: Option<u32>,
    /// The node; none if the counterexample ends inside an atomic run or in a run-time error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<u32>,
}
