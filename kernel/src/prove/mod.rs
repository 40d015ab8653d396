//! The symbolic engines. They see a model only as formulas.

// Parts have no user yet.
#![allow(dead_code)]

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

#[allow(unused_imports)]
pub(crate) use {
    conclusion::{Concluded, Conclusion, prove},
    journal::{AbstractEdge, AbstractGraph, AbstractState, Journal, Method, Reasoning, Round},
    problem::{Problem, Target},
    strategy::{Strategy, Textbook},
};
