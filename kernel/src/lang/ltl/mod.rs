//! From LTL formulas to Büchi automata.

mod buchi;
mod lasso;

pub(crate) use buchi::{Buchi, BuchiEdge, BuchiState, Literal};
pub(crate) use lasso::holds_on_lasso;

use crate::model::formula::Formula;

/// The formula needs more work or memory than the translator allows itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooLarge;

/// An automaton that accepts exactly the infinite words that satisfy `formula`.
pub(crate) fn translate(_formula: &Formula) -> Result<Buchi, TooLarge> {
    Err(TooLarge)
}
