//! Strongly connected components, by Kosaraju's two passes, and distances. Both take linear time and no recursion.

use alloc::vec;
use alloc::vec::Vec;

use super::edge::Edge;
use super::graph::{Graph, StateId};

pub(super) struct Components {
    pub count: usize,
    pub of_state: Vec<usize>,
}

impl Components {
    /// The components that remain if only the states that are `kept` have edges.
    pub fn of(graph: &Graph, kept: &dyn Fn(usize) -> bool) -> Self {
        let sources = predecessors(graph);
        let mut components = Self { count: 0, of_state: vec![usize::MAX; graph.state_count()] };
        for root in finishing_order(graph, kept).into_iter().rev() {
            if components.of_state[root] != usize::MAX {
                continue;
            }
            let mut open = vec![root];
            while let Some(state) = open.pop() {
                if components.of_state[state] == usize::MAX {
                    components.of_state[state] = components.count;
                    open.extend(sources[state].iter().map(|&source| source as usize).filter(|&source| kept(source)));
                }
            }
            components.count += 1;
        }
        components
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
    let sources = predecessors(graph);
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

fn predecessors(graph: &Graph) -> Vec<Vec<StateId>> {
    let mut sources = vec![Vec::new(); graph.state_count()];
    for (source, edges) in graph.edges.iter().enumerate() {
        edges.iter().for_each(|edge| sources[edge.target as usize].push(source as StateId));
    }
    sources
}

/// Every state, in the order in which a depth-first search finishes with it.
fn finishing_order(graph: &Graph, kept: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let mut seen = vec![false; graph.state_count()];
    let mut order = Vec::new();
    let mut path = Vec::new();
    for root in 0..graph.state_count() {
        if !core::mem::replace(&mut seen[root], true) {
            path.push((root, graph.edges[root].iter()));
        }
        while let Some((state, edges)) = path.last_mut() {
            match edges.next().filter(|_| kept(*state)).map(|edge| edge.target as usize) {
                Some(target) if seen[target] => {}
                Some(target) => {
                    seen[target] = true;
                    path.push((target, graph.edges[target].iter()));
                }
                None => {
                    order.push(*state);
                    path.pop();
                }
            }
        }
    }
    order
}
