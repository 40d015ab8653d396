//! Builds a state graph breadth first, one step of the model at a time.
//!
//! A step that starts an atomic run opens a search of its own, over the states inside the run. Each step that leaves
//! the run becomes an edge, so branches that meet again or loop cost no more than the states that they pass.

use alloc::{format, vec, vec::Vec};

use super::labels::{Label, Mishap, deeds};
use super::rules::Phase;
use super::storage::{Budget, Keys, Spent};
use super::{Expanded, Link, StateGraph};
use crate::check::stepper::{Stepper, observe_edge, stepwise};
use crate::check::{CompileError, Model, describe};
use crate::lang::{Diagnostic, Severity};
use crate::model::machine::{Choice, Event};
use crate::system::{Cursor, Edge, Enumeration, Reason, TransitionSystem, Violation};

/// The limits of an [`Exploration`]. Start from the default and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphOptions {
    /// The most nodes. A larger graph is cut to those nearest the initial state, with every edge between them.
    pub max_states: u32,
    /// The most bytes that the graph takes from the allocator, beside buffers for a few states. 64 MiB by default.
    pub max_bytes: usize,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self { max_states: u32::MAX, max_bytes: 64 << 20 }
    }
}

/// The states inside the atomic run that one step has started.
#[derive(Debug, Default)]
struct AtomicRun {
    /// Each is followed by its label's fault, so that a branch that fails is not lost in one that does not.
    states: Keys,
    /// The first way that was found to each state.
    labels: Vec<Label>,
    next: u32,
    cursor: Cursor,
    has_exit: bool,
}

/// A step out of the state being expanded.
struct Successor {
    edge: Edge,
    /// Whether [`Exploration::target`] holds the state that it leads to.
    has_target: bool,
    mishap: Option<Mishap>,
}

/// A [`StateGraph`] in the making.
///
/// ```
/// use gimlet_kernel::{Exploration, GraphOptions, Model, NoIncludes, Source, SourceFile};
///
/// let text = "bit b; active proctype flip() { do :: b = !b od }";
/// let model = Model::compile(&Source::promela(SourceFile::new("flip.pml", text)), &mut NoIncludes)?;
/// let graph = Exploration::new(&model, &GraphOptions::default())?.finish();
/// assert_eq!((graph.incomplete(), graph.nodes().len()), (None, 2));
/// assert!(graph.edges().all(|edge| edge.label == "flip:0 b = !b"));
/// # Ok::<(), gimlet_kernel::CompileError>(())
/// ```
#[derive(Debug)]
pub struct Exploration {
    pub(super) graph: StateGraph,
    pub(super) max_states: u32,
    pub(super) budget: Budget,
    is_out_of_memory: bool,
    /// Among the steps of the first node that is not yet expanded.
    pub(super) cursor: Cursor,
    /// Whether an edge of that node is missing.
    pub(super) has_lost_edges: bool,
    pub(super) phase: Phase,
    run: AtomicRun,
    pub(super) target: Vec<u8>,
    pub(super) scratch: Vec<u8>,
}

impl Exploration {
    /// # Errors
    /// If a run-time error keeps the model from having an initial state.
    pub fn new(model: &Model, options: &GraphOptions) -> Result<Self, CompileError> {
        let Stepper { state, record, .. } = Stepper::new(model);
        if let Some((error, statement)) = record.error {
            let message = format!("the model has no initial state: {}", describe::error(model, error, statement));
            return Err(match describe::culprit(model, statement) {
                Some(position) => Diagnostic::new(Severity::Error, position, message).into(),
                None => Diagnostic::error(&model.0.name, message).into(),
            });
        }
        let mut exploration = Self {
            graph: StateGraph::new(model),
            max_states: options.max_states,
            budget: Budget { limit: options.max_bytes, used: 0 },
            is_out_of_memory: false,
            cursor: Cursor::default(),
            has_lost_edges: false,
            phase: Phase::Expanding,
            run: AtomicRun::default(),
            target: state,
            scratch: vec![0; stepwise(model).scratch_len()],
        };
        if !exploration.start_rules() {
            exploration.is_out_of_memory = exploration.number_target().is_err();
        }
        Ok(exploration)
    }

    /// Works for about `fuel` transitions, and says whether there is more to do.
    pub fn run(&mut self, mut fuel: u64) -> bool {
        while fuel > 0 && self.has_work() {
            match self.advance() {
                Ok(effort) => fuel = fuel.saturating_sub(1 + u64::from(effort)),
                Err(Spent) => self.is_out_of_memory = true,
            }
        }
        self.has_work()
    }

    /// The nodes so far.
    pub fn states(&self) -> u32 {
        self.graph.states.len()
    }

    /// How much of [`GraphOptions::max_bytes`] is in use.
    pub fn bytes(&self) -> usize {
        self.budget.used
    }

    /// Runs to the end, or to a limit.
    pub fn finish(mut self) -> StateGraph {
        while self.run(u64::MAX) {}
        self.stop(Reason::Incomplete)
    }

    /// Ends now. If there was more to do, the graph is incomplete for `reason`.
    pub fn stop(mut self, reason: Reason) -> StateGraph {
        if self.is_out_of_memory {
            self.graph.incomplete = Some(Reason::Memory);
        } else if self.has_work() {
            self.graph.incomplete = Some(reason);
        }
        self.graph
    }

    fn has_work(&self) -> bool {
        let has_open_nodes = self.graph.expanded.len() < self.graph.states.len() as usize;
        !self.is_out_of_memory && (self.phase == Phase::Starting || (self.phase == Phase::Expanding && has_open_nodes))
    }

    /// Follows one step, or finds that a state has no more. Returns the effort beyond one unit of fuel.
    fn advance(&mut self) -> Result<u32, Spent> {
        if self.graph.model.0.rules.is_some() {
            return self.advance_rules();
        }
        let inside = self.run.labels.get(self.run.next as usize).copied();
        let Some(Successor { edge, has_target, mishap }) = self.next_successor(inside.is_some()) else {
            return if inside.is_some() { self.close_inner_state() } else { self.close_node() }.map(|()| 0);
        };
        let StateGraph { model, labels, .. } = &mut self.graph;
        let mut label = inside.unwrap_or(Label::EMPTY);
        // Resuming a long `d_step` costs nothing, and is no step of its own.
        for deed in deeds(model, Choice(edge.choice)).take(edge.cost as usize) {
            labels.extend(&mut label, deed, &mut self.budget)?;
        }
        if let Some(mishap) = mishap {
            labels.blame(&mut label, mishap, &mut self.budget)?;
        }
        if has_target && stepwise(model).is_transient(&self.target) {
            self.target.extend(label.fault.to_le_bytes());
            if self.run.states.find(&self.target).is_none() {
                self.run.states.add(&self.target, &mut self.budget)?;
                self.budget.push(&mut self.run.labels, label)?;
            }
        } else {
            self.run.has_exit |= inside.is_some();
            let to = if has_target { self.number_target()? } else { Some(Link::NOWHERE) };
            to.map_or(Ok(()), |to| self.link(to, label))?;
        }
        Ok(edge.effort)
    }

    fn next_successor(&mut self, is_inside: bool) -> Option<Successor> {
        let Self { graph, run, target, scratch, .. } = self;
        let (state, cursor) = if is_inside {
            let key = run.states.get(run.next);
            (&key[..key.len() - size_of::<u32>()], &mut run.cursor)
        } else {
            (graph.states.get(graph.expanded.len() as u32), &mut self.cursor)
        };
        let (mut found, mut failure, mut error) = (None, None, None);
        let observer = &mut |event: Event| match event {
            Event::Failed(what, statement) => failure = failure.or(Some((what, statement))),
            Event::Faulted(what, statement) => error = Some((what, statement)),
            _ => {}
        };
        let end = observe_edge(&stepwise(&graph.model), Some(state), cursor, scratch, observer, &mut |edge, to| {
            target.clear();
            target.extend_from_slice(to.unwrap_or_default());
            found = Some((*edge, to.is_some()));
        });
        if let Enumeration::Truncated(_) = end {
            (self.has_lost_edges, graph.incomplete) = (true, Some(Reason::Memory));
            run.has_exit |= is_inside;
        }
        let (edge, has_target) = found?;
        let mishap = edge.fault.and_then(|fault| {
            let message = match fault.violation {
                Violation::Assertion => failure.map(|(what, at)| describe::failure(&graph.model, what, at)),
                _ => error.map(|(what, at)| describe::error(&graph.model, what, at)),
            };
            Some(Mishap { kind: fault.violation, statement: fault.action, message: message? })
        });
        Some(Successor { edge, has_target, mishap })
    }

    /// The node of [`Self::target`], unless that would be one too many.
    pub(super) fn number_target(&mut self) -> Result<Option<u32>, Spent> {
        let StateGraph { states, incomplete, .. } = &mut self.graph;
        match states.find(&self.target) {
            None if states.len() < self.max_states => states.add(&self.target, &mut self.budget).map(Some),
            None => {
                (self.has_lost_edges, *incomplete) = (true, incomplete.or(Some(Reason::Incomplete)));
                Ok(None)
            }
            known => Ok(known),
        }
    }

    pub(super) fn link(&mut self, to: u32, label: Label) -> Result<(), Spent> {
        let from = self.graph.expanded.len() as u32;
        self.budget.push(&mut self.graph.links, Link { from, to, label })
    }

    fn close_inner_state(&mut self) -> Result<(), Spent> {
        let run = &mut self.run;
        (run.next, run.cursor) = (run.next + 1, Cursor::default());
        if run.next < run.states.len() {
            return Ok(());
        }
        let label = run.labels.iter().find(|label| label.has_fault()).unwrap_or(&run.labels[0]);
        let endless = (!run.has_exit).then_some(*label);
        run.states.clear(&mut self.budget);
        run.labels.clear();
        (run.next, run.has_exit) = (0, false);
        endless.map_or(Ok(()), |label| self.link(Link::ENDLESS, label))
    }

    pub(super) fn close_node(&mut self) -> Result<(), Spent> {
        let node = self.graph.expanded.len() as u32;
        let outcome = match self.graph.links.last() {
            _ if self.has_lost_edges => Expanded::Partly,
            Some(link) if link.from == node => Expanded::Fully,
            _ => Expanded::Ended,
        };
        (self.cursor, self.has_lost_edges) = (Cursor::default(), false);
        self.budget.push(&mut self.graph.expanded, outcome)
    }
}
