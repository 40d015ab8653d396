//! The graph of a model whose behaviour is a relation. It may have many initial states, and has no atomic runs.

use alloc::{vec, vec::Vec};
use core::ops::ControlFlow;

use super::labels::{Label, Mishap};
use super::storage::Spent;
use super::{Exploration, GraphVisit, Link, StateGraph};
use crate::check::relational::{Runner, Trace, chosen};
use crate::model::rules::Watch;
use crate::system::{Enumeration, Reason, TransitionSystem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Listing the initial states.
    Starting,
    Expanding,
    /// The whole graph was asked for, and cannot be had.
    Abandoned,
}

impl Exploration {
    /// False for a model of processes.
    pub(super) fn start_rules(&mut self) -> bool {
        let Some(machine) = self.graph.model.rule_machine(Watch::Runtime) else { return false };
        (self.scratch, self.phase, self.graph.initial_nodes) = (vec![0; machine.scratch_len()], Phase::Starting, 0);
        true
    }

    pub(super) fn advance_rules(&mut self) -> Result<u32, Spent> {
        let Self { graph, cursor, target, scratch, phase, .. } = self;
        let (model, mut found) = (graph.model.clone(), None);
        let state = (*phase == Phase::Expanding).then(|| graph.states.get(graph.expanded.len() as u32));
        let end = model.rule_machine(Watch::Runtime).ok_or(Spent)?.edges(state, cursor, scratch, &mut |edge, to| {
            target.clear();
            target.extend_from_slice(to.unwrap_or_default());
            found = Some(*edge);
            ControlFlow::Break(())
        });
        let Some(edge) = found else { return self.end_listing(end).map(|()| 0) };
        let Some(state) = state else {
            if self.number_target()?.is_none() {
                self.end_listing(Enumeration::Complete)?;
            }
            self.graph.initial_nodes = self.graph.states.len();
            return Ok(edge.effort);
        };
        let ((rule, choices), mut label) = (chosen(&model, state, edge.choice, scratch).ok_or(Spent)?, Label::EMPTY);
        let mishap = edge.fault.and_then(|fault| {
            let (message, _) = Runner::in_state(&model, state)?.preview(rule, &choices)?.fault?;
            Some(Mishap { kind: fault.violation, statement: fault.action, message })
        });
        self.graph.labels.extend(&mut label, (rule, edge.action), &mut self.budget)?;
        mishap.map_or(Ok(()), |mishap| self.graph.labels.blame(&mut label, mishap, &mut self.budget))?;
        let to = if edge.fault.is_none() { self.number_target()? } else { Some(Link::NOWHERE) };
        match to {
            Some(to) => self.link(to, label)?,
            // The graph is full, and the rule may have millions of edges more.
            None if !choices.is_empty() => self.end_listing(Enumeration::Complete)?,
            None => {}
        }
        Ok(edge.effort)
    }

    fn end_listing(&mut self, end: Enumeration) -> Result<(), Spent> {
        if end != Enumeration::Complete {
            (self.has_lost_edges, self.graph.incomplete) = (true, Some(Reason::Unsupported));
        }
        if self.phase == Phase::Expanding {
            self.close_node()?;
        }
        let is_hopeless = end != Enumeration::Complete && self.max_states == u32::MAX;
        self.phase = if is_hopeless { Phase::Abandoned } else { Phase::Expanding };
        (self.cursor, self.has_lost_edges) = Default::default();
        Ok(())
    }
}

impl StateGraph {
    pub(super) fn follow_rules(&self, mut trace: Trace) -> Vec<GraphVisit> {
        let node_of = |runner: &Runner| self.states.find(&runner.packed().filter(|_| runner.fault.is_none())?);
        let mut visits = vec![GraphVisit { steps: 0, edge: None, node: node_of(&trace.runner) }];
        while let Some(taken) = trace.advance() {
            let (from, node) = (visits[visits.len() - 1].node, node_of(&trace.runner));
            let to = if taken.fault.is_some() { Some(Link::NOWHERE) } else { node };
            let first = self.links.partition_point(|link| Some(link.from) < from);
            let mut links = (first as u32..).zip(&self.links[first..]).take_while(|(_, link)| Some(link.from) == from);
            let is_it = |link: &Link| Some(link.to) == to && self.labels.deeds(link.label)[0].0 == taken.rule;
            visits.push(GraphVisit {
                steps: visits.len() as u64,
                edge: links.find(|it| is_it(it.1)).map(|it| it.0),
                node,
            });
        }
        visits
    }
}
