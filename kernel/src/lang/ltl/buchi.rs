//! Büchi automata with accepting states: what the translator hands out.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::components::distances_to;
use super::degeneralise::accepts;
use super::graph::Graph;
use crate::cube::Cube;
use crate::memory::sort_by_key;

/// State 0 is initial and always exists. Every other state can reach an accepting cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Buchi {
    pub states: Vec<BuchiState>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BuchiState {
    /// False on no cycle, and true throughout a component whose cycles all accept.
    pub accepting: bool,
    /// Marks the one state, if any, that accepts every continuation. Its only edge is a `true` self-loop.
    pub universal: bool,
    /// Those nearest acceptance come first.
    pub edges: Vec<BuchiEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BuchiEdge {
    /// A conjunction that is read on the current letter. Empty is true.
    pub guard: Vec<Literal>,
    pub target: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal {
    pub proposition: u32,
    pub positive: bool,
}

impl BuchiEdge {
    /// Its guard, whose propositions must be below 64.
    pub fn cube(&self) -> Cube {
        self.guard.iter().fold(Cube::TRUE, |cube, literal| cube.with(literal.proposition, literal.positive))
    }
}

impl Buchi {
    /// `graph` must be degeneralised and reduced.
    pub(super) fn from_graph(graph: Graph) -> Self {
        let to_accepting = distances_to(&graph, &|state| accepts(&graph, state));
        let to_universal = distances_to(&graph, &|state| graph.is_accepting_sink(state));
        let states = graph.edges.into_iter().enumerate().map(|(state, edges)| {
            let mut edges: Vec<_> =
                edges.into_iter().map(|edge| BuchiEdge { guard: edge.guard, target: edge.target }).collect();
            // Among equals, a later state is usually a higher level or a step further on.
            sort_by_key(&mut edges, |edge| {
                (to_accepting[edge.target as usize], to_universal[edge.target as usize], Reverse(edge.target))
            });
            BuchiState { accepting: to_accepting[state] == 0, universal: to_universal[state] == 0, edges }
        });
        Self { states: states.collect() }
    }
}
