//! A model checker that works inside a memory budget, with no clock, thread, file or print.
//!
//! With the default feature `alloc`, [`Model::compile`] reads Promela or a fair transition system, [`Check`] decides its
//! properties, and [`solve`] offers the solvers. Without it the crate needs no allocator: [`image`] checks a compiled
//! model, [`typed`] a state machine in Rust, [`monitor`] a running system, and [`search`] any
//! [`system::TransitionSystem`].

#![no_std]
#![warn(missing_docs)]
// The WebAssembly module is optimised for size, all but the inner loop of a search.
#![cfg_attr(built_small, feature(optimize_attribute))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(test)]
extern crate std;

#[cfg(feature = "alloc")]
mod check;
mod cube;
mod envelope;
pub mod image;
#[cfg(feature = "alloc")]
mod lang;
#[cfg(feature = "alloc")]
mod logic;
mod memory;
mod model;
pub mod monitor;
#[cfg(feature = "alloc")]
mod prove;
pub mod search;
mod sections;
#[cfg(feature = "alloc")]
pub mod solve;
pub mod system;
pub mod typed;

#[cfg(feature = "alloc")]
pub use check::{Certificate, Predicates, Refinement};
#[cfg(feature = "alloc")]
pub use check::{
    Check, CompileError, Contributor, ContributorKind, Counterexample, Ending, Explosion, Learned, LearnedError,
    Message, Model, Ngram, Operation, Options, Outcome, Process, Progress, Reduction, Report, Simulation, Statement,
    Step, Trail, TrailError, Value,
};
#[cfg(feature = "alloc")]
pub use check::{
    Exploration, ExportError, GraphEdge, GraphFault, GraphMove, GraphNode, GraphOptions, GraphState, GraphVisit,
    StateGraph,
};
#[cfg(feature = "alloc")]
pub use lang::{Diagnostic, Includes, NoIncludes, Note, Position, Severity, Source, SourceFile};
#[cfg(feature = "alloc")]
pub use prove::{AbstractEdge, AbstractGraph, AbstractState, Method, Reasoning, Round};
#[cfg(feature = "threads")]
pub use search::Threads;
pub use search::{Coverage, EdaSettings, Generation};
pub use system::{Engine, Reason, Verdict, Violation};
