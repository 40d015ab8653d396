//! Finds a counterexample's way through a state graph.

use alloc::{vec, vec::Vec};

use super::labels::{Deed, MAX_NAMED, deeds};
use super::{GraphVisit, Link, StateGraph};
use crate::check::Counterexample;
use crate::check::stepper::{Stepper, stepwise};
use crate::system::TransitionSystem;

/// The steps since the last node.
#[derive(Default)]
struct Leg {
    deeds: Vec<Deed>,
    has_fault: bool,
}

impl StateGraph {
    /// The start of a counterexample, and a visit for each edge that it takes. `None` if it is another model's.
    pub fn follow(&self, counterexample: &Counterexample) -> Option<Vec<GraphVisit>> {
        let trail = &counterexample.trail().0;
        if trail.fingerprint != self.model.0.fingerprint {
            return None;
        }
        if let Some(trace) = counterexample.exact_trace() {
            return Some(self.follow_rules(trace));
        }
        let (machine, mut stepper) = (stepwise(&self.model), Stepper::new(&self.model));
        let mut from = self.states.find(&stepper.state);
        let mut visits = vec![GraphVisit { steps: 0, edge: None, node: from }];
        let (mut leg, mut steps) = (Leg::default(), 0);
        for (index, &turn) in trail.run.turns.iter().enumerate() {
            let is_last = index + 1 == trail.run.turns.len();
            leg.deeds.extend(deeds(&self.model, stepper.take_turn(turn)?));
            leg.deeds.truncate(MAX_NAMED as usize);
            steps += turn.steps();
            if !is_last && machine.is_suspended(&stepper.state) {
                // A long `d_step` has paused at a failed assertion. Asking what comes next finishes it.
                stepper.choices();
            }
            let has_error = stepper.record.error.is_some();
            leg.has_fault |= has_error || stepper.record.failure.is_some();
            let is_inside = !has_error && machine.is_transient(&stepper.state);
            if is_inside && !is_last {
                continue;
            }
            let node = self.states.find(&stepper.state).filter(|_| !has_error);
            let arrives =
                |link: &Link| is_inside || Some(link.to) == if has_error { Some(Link::NOWHERE) } else { node };
            visits.push(GraphVisit { steps, edge: from.and_then(|from| self.edge_like(from, &leg, arrives)), node });
            (from, leg) = (node, Leg::default());
        }
        Some(visits)
    }

    /// The edge that has most in common with the leg. None need have all, where branches of an atomic run meet.
    fn edge_like(&self, from: u32, leg: &Leg, arrives: impl Fn(&Link) -> bool) -> Option<u32> {
        let first = self.links.partition_point(|link| link.from < from);
        let links = (first as u32..).zip(&self.links[first..]).take_while(|(_, link)| link.from == from);
        let candidates = links.filter(|(_, link)| arrives(link) && link.label.has_fault() == leg.has_fault);
        let shared = candidates.map(|(id, link)| {
            let deeds = self.labels.deeds(link.label);
            (id, deeds.iter().zip(&leg.deeds).take_while(|(ours, theirs)| ours == theirs).count())
        });
        shared.filter(|&(_, count)| count > 0).min_by_key(|&(_, count)| core::cmp::Reverse(count)).map(|(id, _)| id)
    }
}
