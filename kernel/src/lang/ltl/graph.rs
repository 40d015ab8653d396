//! The automaton that the passes work on: generalised Büchi, with acceptance on its edges.
//!
//! State 0 is initial. A run accepts if, for every mark, infinitely many of its steps either take an edge on which
//! the mark is not pending or read a letter that discharges it.

use alloc::vec;
use alloc::vec::Vec;

use super::components::{Components, distances_to};
use super::edge::{Edge, Mark};
use super::guard::{self, Guard};

pub(super) type StateId = u32;

/// A mark that more guards than this discharge is assumed to be dischargeable on any edge, to keep trimming linear.
const MAX_INSPECTED: usize = 32;

pub(super) struct Graph {
    /// Indexed by source.
    pub edges: Vec<Vec<Edge<StateId>>>,
    /// Indexed by mark. No letter discharges a mark past the end.
    pub discharged_by: Vec<Vec<Guard>>,
}

impl Graph {
    pub fn state_count(&self) -> usize {
        self.edges.len()
    }

    pub fn discharging(&self, mark: Mark) -> &[Guard] {
        self.discharged_by.get(mark as usize).map_or(&[], Vec::as_slice)
    }

    /// Whether `state` has a loop that reads every letter and puts nothing off.
    pub fn is_accepting_sink(&self, state: usize) -> bool {
        self.edges[state].contains(&Edge { target: state as StateId, ..Edge::default() })
    }

    /// For each component, whether an accepting run may stay in it. Exact once the graph is degeneralised.
    pub fn accepting_components(&self, components: &Components) -> Vec<bool> {
        // The marks that no edge so far gets past, for the components that have an edge.
        let mut stuck: Vec<Option<Vec<Mark>>> = vec![None; components.count];
        for (component, edge) in components.inner_edges(self) {
            stuck[component].get_or_insert_with(|| edge.pending.clone()).retain(|&mark| {
                let discharging = self.discharging(mark);
                edge.pending.binary_search(&mark).is_ok()
                    && discharging.len() <= MAX_INSPECTED
                    && !discharging.iter().any(|letters| guard::overlap(letters, &edge.guard))
            });
        }
        stuck.iter().map(|marks| marks.as_ref().is_some_and(Vec::is_empty)).collect()
    }

    /// Removes the states that accept no word. The initial one stays, if need be without edges.
    pub fn trim(&mut self) {
        let components = Components::of(self, &|_| true);
        let accepting = self.accepting_components(&components);
        let distances = distances_to(self, &|state| accepting[components.of_state[state]]);
        for edges in &mut self.edges {
            edges.retain(|edge| distances[edge.target as usize] != u32::MAX);
        }
        self.redirect(&|state| state);
    }

    /// Replaces each state by its `stand_in`, drops what becomes unreachable, and numbers the rest breadth first.
    pub fn redirect(&mut self, stand_in: &dyn Fn(usize) -> usize) {
        let mut old_edges = core::mem::take(&mut self.edges);
        let mut numbers = vec![None; old_edges.len()];
        let mut order = vec![stand_in(0)];
        numbers[order[0]] = Some(0);
        while let Some(&state) = order.get(self.edges.len()) {
            let mut edges = core::mem::take(&mut old_edges[state]);
            for edge in &mut edges {
                let target = stand_in(edge.target as usize);
                edge.target = *numbers[target].get_or_insert_with(|| {
                    order.push(target);
                    order.len() as StateId - 1
                });
            }
            self.edges.push(edges);
        }
    }
}
