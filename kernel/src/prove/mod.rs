//! The symbolic engines. They see a model only as formulas.

// Parts have no user yet.
#![allow(dead_code)]

mod problem;
mod reach;
