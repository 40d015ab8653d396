//! The symbolic engines. They see a model only as formulas.

mod bmc;
mod cegar;
mod certificate;
mod conclusion;
mod ic3;
mod infer;
mod journal;
mod path;
mod predicates;
mod problem;
mod reach;
mod simplify;
mod step;
mod strategy;

pub(crate) use conclusion::{Concluded, Conclusion, prove};
pub use journal::{AbstractEdge, AbstractGraph, AbstractState, Method, Reasoning, Round};
pub(crate) use journal::{Exporter, Journal, Log};
pub(crate) use problem::{Problem, Target};
pub(crate) use strategy::{Strategy, Textbook};
