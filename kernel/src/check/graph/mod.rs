//! A model's state graph, to draw or to export. It is stored as numbers, and put into words when asked.

mod explore;
mod follow;
mod labels;
mod rules;
mod storage;
mod view;

use alloc::{format, string::String, vec::Vec};

use serde::{Serialize, Serializer};

pub use self::explore::{Exploration, GraphOptions};
use self::labels::{Label, Labels, Mishap};
use self::storage::Keys;
pub use self::view::{GraphEdge, GraphFault, GraphMove, GraphNode, GraphState, GraphVisit};
use super::relational::Runner;
use super::{Model, describe};
use crate::system::Reason;

#[derive(Clone, Copy, Debug)]
struct Link {
    from: u32,
    to: u32,
    label: Label,
}

impl Link {
    /// Where a run-time error leads.
    const NOWHERE: u32 = u32::MAX;
    /// Where an atomic run that cannot end leads.
    const ENDLESS: u32 = u32::MAX - 1;
}

/// What came of listing a node's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expanded {
    Fully,
    Partly,
    /// It has none.
    Ended,
}

/// The reachable states of a model and the edges between them, as an [`Exploration`] found them.
///
/// The nodes are the states that an unreduced check of safety counts when it goes on past deadlocks and failed
/// assertions. It serialises as `complete`, a `reason` if that is false, `nodes` and `edges`.
#[derive(Clone, Debug)]
pub struct StateGraph {
    model: Model,
    states: Keys,
    /// The first nodes are initial.
    initial_nodes: u32,
    /// For the first nodes; the others are still to be expanded.
    expanded: Vec<Expanded>,
    /// In the order of their sources.
    links: Vec<Link>,
    labels: Labels,
    incomplete: Option<Reason>,
}

impl StateGraph {
    fn new(model: &Model) -> Self {
        let (states, labels) = Default::default();
        Self {
            model: model.clone(),
            states,
            initial_nodes: 1,
            expanded: Vec::new(),
            links: Vec::new(),
            labels,
            incomplete: None,
        }
    }

    /// `None` if this is the whole graph. Otherwise [`Reason::Incomplete`] for the limit on states,
    /// [`Reason::Memory`] for that on bytes or on the size of one state, [`Reason::Unsupported`] if a fair transition
    /// system has values that cannot be listed or stored, or the reason that it was stopped for.
    pub fn incomplete(&self) -> Option<Reason> {
        self.incomplete
    }

    /// The nodes, in the order of their numbers.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = GraphNode> {
        (0..self.states.len()).map(|id| {
            let expanded = self.expanded.get(id as usize).copied().unwrap_or(Expanded::Partly);
            let has_ended = expanded == Expanded::Ended;
            let valid_end =
                has_ended && (self.model.0.rules.is_some() || self.model.machine().rests_validly(self.states.get(id)));
            let (deadlock, partial) = (has_ended && !valid_end, expanded == Expanded::Partly);
            GraphNode { id, initial: id < self.initial_nodes, deadlock, valid_end, partial }
        })
    }

    /// The values and the processes of a node; `None` if there is no such node.
    pub fn state(&self, node: u32) -> Option<GraphState> {
        let state = (node < self.states.len()).then(|| self.states.get(node))?;
        if let Some(runner) = Runner::in_state(&self.model, state) {
            return Some(GraphState { values: runner.values(), locals: Vec::new(), processes: Vec::new() });
        }
        Some(GraphState {
            values: describe::globals(&self.model, state),
            locals: describe::locals(&self.model, state),
            processes: describe::processes(&self.model, state),
        })
    }

    /// The edges, in the order of their numbers.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = GraphEdge> {
        self.links.iter().enumerate().map(|(id, &Link { from, to, label })| {
            let describe = |(pid, statement)| GraphMove { pid, statement: describe::statement(&self.model, statement) };
            let moves: Vec<GraphMove> = self.labels.deeds(label).into_iter().map(describe).collect();
            let fault = self.labels.mishap(label).map(|Mishap { kind, statement, message }| GraphFault {
                kind,
                message,
                culprit: describe::culprit(&self.model, statement),
            });
            GraphEdge {
                id: id as u32,
                from,
                to: (to < Link::ENDLESS).then_some(to),
                endless: to == Link::ENDLESS,
                label: self.caption(&moves, label.steps),
                steps: label.steps,
                moves,
                fault,
            }
        })
    }

    /// A process is named wherever it takes over.
    fn caption(&self, moves: &[GraphMove], steps: u32) -> String {
        let (mut parts, mut mover) = (Vec::new(), None);
        for GraphMove { pid, statement } in moves {
            parts.push(match mover.replace(pid) {
                Some(previous) if previous == pid => statement.text.clone(),
                _ if let Some(relation) = &self.model.ir().relation => relation.rules[*pid as usize].name.clone(),
                _ if self.model.ir().labelled_graph.is_some() => statement.text.clone(),
                _ => format!("{}:{pid} {}", statement.process, statement.text),
            });
        }
        parts.extend((steps as usize > moves.len()).then(|| format!("... ({steps} steps)")));
        parts.join("; ")
    }
}

impl Serialize for StateGraph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            complete: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            reason: Option<Reason>,
            #[serde(serialize_with = "nodes")]
            nodes: &'a StateGraph,
            #[serde(serialize_with = "edges")]
            edges: &'a StateGraph,
        }
        fn nodes<S: Serializer>(graph: &StateGraph, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(graph.nodes())
        }
        fn edges<S: Serializer>(graph: &StateGraph, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(graph.edges())
        }
        Fields { complete: self.incomplete.is_none(), reason: self.incomplete, nodes: self, edges: self }
            .serialize(serializer)
    }
}
