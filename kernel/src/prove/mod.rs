//! The symbolic engines. They see a model only as formulas.

// Parts have no user yet.
#![allow(dead_code)]

mod problem;

// `reach`, the engine for finite problems, is to be:
//
//     pub(crate) async fn reach(terms: &mut Terms, problem: &Problem) -> Fallible<Reached>
//     pub(crate) struct Reached { pub answer: Answer, pub states: f64 /* reached when it ended */ }
//
// Abstraction calls it once a round on small problems, so it starts with small tables.
