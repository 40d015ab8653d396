//! Evaluates a formula on an ultimately periodic word, straight from the semantics of LTL.
//!
//! It shares nothing with the translator, so that each checks the other.

use alloc::vec::Vec;

use crate::model::formula::{Formula, Node, NodeId};

/// Whether `formula` holds on the word that runs through `0..length` and then repeats `cycle_start..length`.
///
/// `value(position, proposition)` gives the letters. Time, and memory in bytes, are linear in `length` times the
/// number of nodes. The formula and the cycle must not be empty.
pub(crate) fn holds_on_lasso(
    formula: &Formula,
    length: usize,
    cycle_start: usize,
    value: impl Fn(usize, u32) -> bool,
) -> bool {
    assert!(cycle_start < length, "a lasso's cycle is not empty");
    let after = |position: usize| if position + 1 < length { position + 1 } else { cycle_start };
    let mut rows: Vec<Vec<bool>> = Vec::with_capacity(formula.nodes.len());
    for &node in &formula.nodes {
        // Each temporal operator is the least (`false`) or greatest (`true`) solution of its expansion law.
        let mut row = alloc::vec![matches!(node, Node::Always(_) | Node::WeakUntil(..) | Node::Release(..)); length];
        // One lap settles the start of the cycle, which sees all of the cycle; the second settles the rest.
        for position in (cycle_start..length).rev().chain((0..length).rev()) {
            let now = |operand: NodeId| rows[operand as usize][position];
            let later = row[after(position)];
            row[position] = match node {
                Node::Constant(constant) => constant,
                Node::Proposition(proposition) => value(position, proposition),
                Node::Not(a) => !now(a),
                Node::And(a, b) => now(a) && now(b),
                Node::Or(a, b) => now(a) || now(b),
                Node::Implies(a, b) => !now(a) || now(b),
                Node::Equivalent(a, b) => now(a) == now(b),
                Node::Next(a) => rows[a as usize][after(position)],
                Node::Always(a) => now(a) && later,
                Node::Eventually(a) => now(a) || later,
                Node::Until(a, b) | Node::WeakUntil(a, b) => now(b) || (now(a) && later),
                Node::Release(a, b) => now(b) && (now(a) || later),
            };
        }
        rows.push(row);
    }
    rows[formula.root() as usize][0]
}
