//! From many marks on edges to accepting states.
//!
//! A state gains a level: how many of its component's marks, in a fixed order, the run has got past. The last level
//! accepts and starts over. Counting only the marks that matter in each component follows Babiak et al.,
//! "Compositional Approach to Suspension and Other Improvements to LTL Translation" (SPIN 2013).
//!
//! The result is still a [`Graph`], so that the same reductions apply. It has one mark, which is pending on every
//! edge of a state that does not accept and on no edge of one that does.

use alloc::vec;
use alloc::vec::Vec;

use super::budget::{Budget, STATE, TooLarge};
use super::components::Components;
use super::edge::{Edge, Mark};
use super::graph::{Graph, StateId};
use super::guard::{self, Guard};
use super::interner::Interner;

/// One letter passes every level that it can, for short cycles, until the ways to do so take more guards than this.
const MAX_JUMP_GUARDS: usize = 16;

pub(super) fn degeneralise(graph: Graph, budget: &mut Budget) -> Result<Graph, TooLarge> {
    let components = Components::of(&graph, &|_| true);
    let accepting = graph.accepting_components(&components);
    let mut marks = vec![Vec::new(); components.count];
    for (component, edge) in components.inner_edges(&graph).filter(|&(component, _)| accepting[component]) {
        if !guard::is_subset(&edge.pending, &marks[component]) {
            marks[component] = guard::union(&marks[component], &edge.pending);
        }
        budget.spend(marks[component].len())?;
    }

    // Entering a component at its accepting level lets a cycle close without a lap to warm up.
    let entry = |state: StateId| (state, marks[components.of_state[state as usize]].len() as u32);
    let mut states = Interner::new();
    states.intern(entry(0));
    let mut edges = Vec::new();
    while let Some(&(state, level)) = states.values().get(edges.len()) {
        budget.spend(STATE)?;
        let component = components.of_state[state as usize];
        let accepts = accepting[component] && level as usize == marks[component].len();
        let mut leaving = Vec::new();
        for edge in &graph.edges[state as usize] {
            let steps = if components.of_state[edge.target as usize] == component {
                climb(&graph, edge, &marks[component], if accepts { 0 } else { level }, budget)?
            } else {
                vec![(edge.guard.clone(), entry(edge.target).1)]
            };
            for (guard, level) in steps {
                let edge = Edge { guard, pending: pending(accepts), target: states.intern((edge.target, level)) };
                budget.spend(edge.weight())?;
                leaving.push(edge);
            }
        }
        edges.push(leaving);
    }
    Ok(Graph { edges, discharged_by: Vec::new() })
}

/// Splits `edge` by the level that each letter reaches from `start`.
fn climb(
    graph: &Graph,
    edge: &Edge<StateId>,
    marks: &[Mark],
    start: u32,
    budget: &mut Budget,
) -> Result<Vec<(Guard, u32)>, TooLarge> {
    let mut steps = Vec::new();
    let mut climbing = vec![edge.guard.clone()];
    let mut level = start;
    while let Some(&mark) = marks.get(level as usize)
        && !climbing.is_empty()
    {
        budget.spend(4)?;
        if edge.pending.binary_search(&mark).is_ok() {
            let discharging = graph.discharging(mark);
            let (mut passing, mut stopping) = (Vec::new(), Vec::new());
            for guard in &climbing {
                match guard::subtract(guard, &mut discharging.iter(), budget)? {
                    Some(rest) if rest.is_empty() => {
                        passing.push(guard.clone());
                        continue;
                    }
                    Some(rest) => stopping.extend(rest),
                    // To stop where one could climb is harmless, only less deterministic.
                    None => stopping.push(guard.clone()),
                }
                for letters in discharging {
                    budget.spend(guard::weight(guard) + size_of_val(letters.as_slice()))?;
                    passing.extend(guard::from_literals([guard.as_slice(), letters].concat()));
                }
            }
            // The first level is always tried, or no run would get anywhere.
            if level > start && passing.len() > MAX_JUMP_GUARDS {
                break;
            }
            steps.extend(stopping.into_iter().map(|guard| (guard, level)));
            climbing = passing;
        }
        level += 1;
    }
    steps.extend(climbing.into_iter().map(|guard| (guard, level)));
    Ok(steps)
}

fn pending(accepts: bool) -> Vec<Mark> {
    if accepts { Vec::new() } else { vec![0] }
}

/// Whether a state of a degeneralised graph accepts.
pub(super) fn accepts(graph: &Graph, state: usize) -> bool {
    graph.edges[state].first().is_some_and(|edge| edge.pending.is_empty())
}

/// Fixes acceptance where the language leaves it open: on no cycle, and in components whose cycles all accept.
pub(super) fn settle_acceptance(graph: &mut Graph, transient_accepts: bool) {
    let components = Components::of(graph, &|_| true);
    let rejecting = Components::of(graph, &|state| !accepts(graph, state));
    let mut can_reject = vec![false; components.count];
    for state in (0..graph.state_count()).filter(|&state| !accepts(graph, state)) {
        can_reject[components.of_state[state]] |= rejecting.is_on_cycle(graph, state);
    }
    for state in 0..graph.state_count() {
        let settled = if components.is_on_cycle(graph, state) {
            accepts(graph, state) || !can_reject[components.of_state[state]]
        } else {
            transient_accepts
        };
        if settled != accepts(graph, state) {
            graph.edges[state].iter_mut().for_each(|edge| edge.pending = pending(settled));
        }
    }
}
