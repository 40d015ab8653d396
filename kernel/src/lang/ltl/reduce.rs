//! Makes an automaton smaller and more deterministic without changing its language.
//!
//! Merging and pruning by direct simulation follow Somenzi and Bloem, "Efficient Büchi Automata from LTL Formulae"
//! (CAV 2000). Bisimulation finds less, but is affordable on automata of any size that the translator builds. Each
//! step has a budget of its own; running out costs only the states that it would have saved.

use alloc::vec;
use alloc::vec::Vec;

use super::budget::{Budget, REDUCTION, TooLarge};
use super::edge::{Edge, prune};
use super::graph::{Graph, StateId};
use super::guard::{self, into_set};
use super::interner::Interner;

/// Simulation relates every pair of states, so larger automata go without it.
const MAX_SIMULATED: usize = 128;

/// Afterwards every state but the first accepts some word, and at most one is an accepting sink, with one edge.
pub(super) fn reduce(graph: &mut Graph) {
    graph.trim();
    merge_universal(graph);
    if let Ok(stand_ins) = bisimulation(graph, &mut Budget::new(REDUCTION)) {
        graph.redirect(&|state| stand_ins[state]);
    }
    match simulation(graph, &mut Budget::new(REDUCTION)) {
        Some(simulates) => {
            let stand_in = |state: usize| {
                (0..state).find(|&other| simulates[other][state] && simulates[state][other]).unwrap_or(state)
            };
            // Pruning needs a partial order, so equivalent states become one first.
            for edge in graph.edges.iter_mut().flatten() {
                edge.target = stand_in(edge.target as usize) as StateId;
            }
            prune_edges(graph, &|better, worse| simulates[better][worse]);
        }
        None => {
            let sink = (0..graph.state_count()).find(|&state| graph.is_accepting_sink(state));
            prune_edges(graph, &|better, worse| better == worse || Some(better) == sink);
        }
    }
    graph.trim();
    merge_universal(graph);
}

fn prune_edges(graph: &mut Graph, accepts_more: &dyn Fn(usize, usize) -> bool) {
    let mut budget = Budget::new(REDUCTION);
    for edges in &mut graph.edges {
        if prune(edges, |&better, &worse| accepts_more(better as usize, worse as usize), |_| 1, &mut budget).is_err() {
            return;
        }
    }
}

/// Replaces the states that are seen to accept every word by one accepting sink.
fn merge_universal(graph: &mut Graph) {
    let mut universal: Vec<bool> = (0..graph.state_count()).map(|state| graph.is_accepting_sink(state)).collect();
    let mut budget = Budget::new(REDUCTION);
    while let Ok(more) = more_universal(graph, &universal, &mut budget)
        && more != universal
    {
        universal = more;
    }
    if let Some(sink) = universal.iter().position(|&universal| universal) {
        graph.edges[sink] = vec![Edge { target: sink as StateId, ..Edge::default() }];
        graph.redirect(&|state| if universal[state] { sink } else { state });
    }
}

/// The largest set whose states can, on every letter, reach a `known` state or stay in the set with nothing pending.
fn more_universal(graph: &Graph, known: &[bool], budget: &mut Budget) -> Result<Vec<bool>, TooLarge> {
    let mut inside = vec![true; graph.state_count()];
    let mut changed = true;
    while core::mem::take(&mut changed) {
        budget.spend(graph.state_count())?;
        for (state, edges) in graph.edges.iter().enumerate().rev() {
            if !inside[state] || known[state] {
                continue;
            }
            budget.spend(edges.len())?;
            let safe = edges.iter().filter(|edge| {
                known[edge.target as usize] || (inside[edge.target as usize] && edge.pending.is_empty())
            });
            if !guard::is_covered(&[], safe.map(|edge| &edge.guard), budget)? {
                inside[state] = false;
                changed = true;
            }
        }
    }
    Ok(inside)
}

/// For each state, the first one that has the same labelled edges into the same classes.
fn bisimulation(graph: &Graph, budget: &mut Budget) -> Result<Vec<usize>, TooLarge> {
    let mut labels = Interner::new();
    let mut labelled: Vec<Vec<(u32, StateId)>> = Vec::new();
    for edges in &graph.edges {
        budget.spend(edges.iter().map(|edge| 32 + edge.guard.len() + edge.pending.len()).sum())?;
        labelled.push(edges.iter().map(|edge| (labels.intern((&edge.guard, &edge.pending)), edge.target)).collect());
    }
    let mut classes = vec![0; graph.state_count()];
    let mut class_count = 1;
    loop {
        let mut signatures = Interner::new();
        let mut first_members = Vec::new();
        let mut refined = Vec::new();
        for (state, edges) in labelled.iter().enumerate() {
            budget.spend(32 + 8 * edges.len())?;
            let mut signature = Vec::new();
            for (label, class) in into_set(edges.iter().map(|&(label, to)| (label, classes[to as usize])).collect()) {
                signature.extend([label, class]);
            }
            let class = signatures.intern(signature);
            if class as usize == first_members.len() {
                first_members.push(state);
            }
            refined.push(class);
        }
        // Each round refines the last, so an equal count means an equal partition.
        if first_members.len() == class_count {
            return Ok(refined.iter().map(|&class| first_members[class as usize]).collect());
        }
        (classes, class_count) = (refined, first_members.len());
    }
}

/// A preorder in which `[a][b]` means that `a` can answer each step of `b` with one that puts off no more.
fn simulation(graph: &Graph, budget: &mut Budget) -> Option<Vec<Vec<bool>>> {
    let count = graph.state_count();
    if count > MAX_SIMULATED {
        return None;
    }
    let mut simulates = vec![vec![true; count]; count];
    let mut changed = true;
    while core::mem::take(&mut changed) {
        budget.spend(count * count).ok()?;
        // Later states first: edges mostly lead to them, so a difference travels further in one round.
        for (a, b) in (0..count).rev().flat_map(|a| (0..count).rev().map(move |b| (a, b))) {
            if a != b && simulates[a][b] && !answers_every_step(graph, &simulates, a, b, budget).ok()? {
                simulates[a][b] = false;
                changed = true;
            }
        }
    }
    // A missed cover can leave out a pair that transitivity gives. Simulations compose, so it is safe to add.
    for via in 0..count {
        let below = simulates[via].clone();
        for row in simulates.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&below).for_each(|(cell, &related)| *cell |= related);
        }
    }
    Some(simulates)
}

fn answers_every_step(
    graph: &Graph,
    simulates: &[Vec<bool>],
    a: usize,
    b: usize,
    budget: &mut Budget,
) -> Result<bool, TooLarge> {
    for step in &graph.edges[b] {
        budget.spend((1 + graph.edges[a].len()) * (1 + step.pending.len() + step.guard.len() / 4))?;
        let answers = graph.edges[a].iter().filter(|answer| {
            simulates[answer.target as usize][step.target as usize] && guard::is_subset(&answer.pending, &step.pending)
        });
        if !guard::is_covered(&step.guard, answers.map(|answer| &answer.guard), budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}
