//! The strongly connected components of an automaton, and distances in it.

use alloc::vec;
use alloc::vec::Vec;

use super::edge::Edge;
use super::graph::{Graph, StateId};
use crate::model::digraph::Digraph;

pub(super) struct Components {
    pub count: usize,
    pub of_state: Vec<usize>,
}

impl Components {
    /// The components that remain if only the states that are `kept` have edges.
    pub fn of(graph: &Graph, kept: &dyn Fn(usize) -> bool) -> Self {
        let (of_state, count) = digraph(graph, kept).components();
        Self { count, of_state }
    }

    /// The edges that stay inside a component, each with that component.
    pub fn inner_edges<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (usize, &'a Edge<StateId>)> {
        graph.edges.iter().zip(&self.of_state).flat_map(move |(edges, &component)| {
            let inner = edges.iter().filter(move |edge| self.of_state[edge.target as usize] == component);
            inner.map(move |edge| (component, edge))
        })
    }

    /// Whether an edge of `state` stays inside its component.
    pub fn is_on_cycle(&self, graph: &Graph, state: usize) -> bool {
        graph.edges[state].iter().any(|edge| self.of_state[edge.target as usize] == self.of_state[state])
    }
}

/// For each state, the fewest edges that lead to a goal, or `u32::MAX` if none do.
pub(super) fn distances_to(graph: &Graph, is_goal: &dyn Fn(usize) -> bool) -> Vec<u32> {
    let sources = digraph(graph, &|_| true).reversed().0;
    let mut distances = vec![u32::MAX; graph.state_count()];
    let mut queue: Vec<usize> = (0..graph.state_count()).filter(|&state| is_goal(state)).collect();
    queue.iter().for_each(|&goal| distances[goal] = 0);
    let mut done = 0;
    while let Some(&state) = queue.get(done) {
        for source in sources[state].iter().map(|&source| source as usize) {
            if distances[source] == u32::MAX {
                distances[source] = distances[state] + 1;
                queue.push(source);
            }
        }
        done += 1;
    }
    distances
}

fn digraph(graph: &Graph, kept: &dyn Fn(usize) -> bool) -> Digraph {
    Digraph::new(graph.state_count(), |state| {
        graph.edges[state].iter().filter(move |_| kept(state)).map(|edge| edge.target)
    })
}
