//! From LTL formulas to Büchi automata.
//!
//! The formula is put in negation normal form and rewritten (`normal_form`, `rewrite`), unfolded into an automaton
//! with several acceptance marks on its edges (`tableau`), and turned into one with accepting states
//! (`degeneralise`). Both automata are made smaller (`reduce`). Every stage keeps the language exactly.

mod buchi;
mod budget;
mod components;
mod degeneralise;
mod edge;
mod graph;
mod guard;
mod implication;
mod interner;
mod lasso;
mod normal_form;
mod reduce;
mod rewrite;
mod tableau;
mod terms;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use buchi::{Buchi, BuchiEdge, Literal};
pub(crate) use budget::TooLarge;
pub(crate) use lasso::holds_on_lasso;
pub(crate) use text::{Bound, MAX_PROPOSITIONS, Parsed, is_name};

use crate::model::formula::Formula;
use budget::Budget;

/// An automaton that accepts exactly the infinite words that satisfy `formula`, which must not be empty.
///
/// A finite word that spells out why the formula holds (an informative prefix, in the sense of Kupferman and Vardi)
/// leads to the universal state. Other good prefixes usually do, but those that rest on a case split between
/// temporal operators, as in `<>p || []!p`, may only lead to an accepting cycle.
///
/// # Errors
///
/// If the work passes [`budget::CONSTRUCTION`], or operators nest deeper than [`terms::MAX_DEPTH`] once simplified.
pub(crate) fn translate(formula: &Formula) -> Result<Buchi, TooLarge> {
    let mut terms = terms::Terms::new(Budget::new(budget::CONSTRUCTION));
    let root = normal_form::normalise(formula, &mut terms)?;
    let (mut generalised, mut budget) = tableau::build(terms, root)?;
    reduce::reduce(&mut generalised);
    let mut graph = degeneralise::degeneralise(generalised, &mut budget)?;
    // A state on no cycle may accept or not, and each choice lets it merge with different states.
    for transient_accepts in [true, false] {
        degeneralise::settle_acceptance(&mut graph, transient_accepts);
        reduce::reduce(&mut graph);
    }
    degeneralise::settle_acceptance(&mut graph, false);
    Ok(Buchi::from_graph(graph))
}
