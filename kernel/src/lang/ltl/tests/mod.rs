//! Checks the translator against the semantics of LTL, and pins the size of its automata.

mod language;
mod notation;
mod random;
mod sizes;

use std::vec;
use std::vec::Vec;

use super::{Buchi, BuchiEdge};

/// Bit n is proposition n.
type Letter = u64;

fn reads(edge: &BuchiEdge, letter: Letter) -> bool {
    edge.guard.iter().all(|literal| (letter >> literal.proposition & 1 == 1) == literal.positive)
}

/// The nodes that one or more steps lead to from `start`.
fn reached_from(start: usize, successors: &[Vec<usize>]) -> Vec<bool> {
    let mut reached = vec![false; successors.len()];
    let mut open = successors[start].clone();
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            open.extend(&successors[node]);
        }
    }
    reached
}

/// Looks for an accepting cycle in the product with the lasso, by plain reachability.
fn accepts_lasso(automaton: &Buchi, word: &[Letter], cycle_start: usize) -> bool {
    let mut successors = Vec::new();
    for state in &automaton.states {
        for (position, &letter) in word.iter().enumerate() {
            let next = if position + 1 < word.len() { position + 1 } else { cycle_start };
            let edges = state.edges.iter().filter(|edge| reads(edge, letter));
            successors.push(edges.map(|edge| edge.target as usize * word.len() + next).collect());
        }
    }
    let reached = reached_from(0, &successors);
    (0..successors.len()).any(|node| {
        reached[node] && automaton.states[node / word.len()].accepting && reached_from(node, &successors)[node]
    })
}

fn reaches_universal(automaton: &Buchi, prefix: &[Letter]) -> bool {
    let mut current = vec![0];
    for &letter in prefix {
        let edges = current.iter().flat_map(|&state: &usize| &automaton.states[state].edges);
        current =
            super::guard::into_set(edges.filter(|edge| reads(edge, letter)).map(|edge| edge.target as usize).collect());
    }
    current.iter().any(|&state| automaton.states[state].universal)
}
