//! The locations that a body can reach, each with its nested options flattened and its escapes in front.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;

use super::graph::{ACCEPT, END, Graph, Kind, Marks, PROGRESS, VertexId};
use super::{Body, LabelId};
use crate::lang::promela::limits::{MODEL_PARTS, TRANSITIONS};
use crate::lang::promela::problem::{Fallible, Findings, Problem};
use crate::lang::promela::token::Transcript;
use crate::model::ir::{Action, Control, Expr, ExprId, Location, LocationId, Model, Pattern, Transition};

/// Adds bodies to a model.
pub(in crate::lang::promela) struct Lowering<'a> {
    model: &'a mut Model,
    transcript: &'a Transcript,
    findings: &'a mut Findings,
    has_rendezvous: bool,
    transitions: usize,
    parts: usize,
}

/// The work on one body.
struct Walk<'a> {
    graph: Graph<'a>,
    locations: Vec<Option<LocationId>>,
    /// The vertex of each location so far.
    reached: Vec<VertexId>,
    first_location: usize,
    /// What each vertex has from labels on the guards that lead to it.
    inherited: Vec<Marks>,
    /// The `d_step` vertex of each vertex that is inside one.
    enclosing: Vec<Option<VertexId>>,
}

impl<'a> Lowering<'a> {
    /// `parts` is what the model has cost so far.
    pub fn new(model: &'a mut Model, parts: usize, transcript: &'a Transcript, findings: &'a mut Findings) -> Self {
        let has_rendezvous = model.variables.iter().flat_map(|it| &it.channel).any(|shape| shape.capacity == 0);
        Self { model, transcript, findings, has_rendezvous, transitions: 0, parts }
    }

    /// Returns the location of each label, where a process can be there.
    pub fn add(&mut self, body: &Body, watched: &HashSet<LabelId>) -> Fallible<Vec<Option<LocationId>>> {
        let graph = Graph::new(body, watched, self.transcript)?;
        let (count, first_location) = (graph.vertices.len(), self.model.locations.len());
        let (locations, inherited, enclosing) = (vec![None; count], vec![0; count], vec![None; count]);
        let mut walk = Walk { graph, locations, reached: Vec::new(), first_location, inherited, enclosing };
        let entry = walk.graph.settle(walk.graph.first, false)?;
        self.model.templates[body.template.index()].entry = walk.location(entry);
        while let Some(&vertex) = walk.reached.get(self.model.locations.len() - first_location) {
            let transitions = self.transitions(&mut walk, vertex)?;
            let valid_end = transitions.iter().any(|transition| matches!(transition.action, Action::Exit));
            let (template, number) = (body.template, walk.graph.vertices[vertex].number);
            let location = Location { template, transitions, valid_end, accepting: false, progress: false, number };
            self.model.locations.push(location);
        }
        for (location, &vertex) in self.model.locations[first_location..].iter_mut().zip(&walk.reached) {
            let marks = walk.graph.vertices[vertex].marks | walk.inherited[vertex];
            location.valid_end |= marks & END != 0;
            location.accepting = marks & ACCEPT != 0;
            location.progress = marks & PROGRESS != 0;
        }
        Ok(walk.graph.labelled.iter().map(|&vertex| walk.locations[vertex]).collect())
    }

    fn transitions(&mut self, walk: &mut Walk, vertex: VertexId) -> Fallible<Vec<Transition>> {
        let own = self.guards(walk, vertex)?;
        self.warn_of_else(walk, &own);
        // The escapes of every guard, innermost first.
        let (mut escapes, mut seen) = (Vec::new(), HashSet::new());
        for &guard in &own {
            let guard = &walk.graph.vertices[guard];
            let mut escape = guard.context.escape;
            while let Some(index) = escape.filter(|&index| seen.insert(index)) {
                escapes.push((walk.graph.escapes[index].first, guard.holds));
                escape = walk.graph.escapes[index].outer;
            }
        }
        let mut transitions = Vec::new();
        for (rank, &(first, holding)) in escapes.iter().enumerate().rev() {
            let start = walk.graph.settle(first, holding)?;
            for guard in self.guards(walk, start)? {
                transitions.push(self.transition(walk, guard, rank as u32 + 1, None)?);
            }
        }
        for guard in own {
            transitions.push(self.transition(walk, guard, 0, walk.enclosing[vertex])?);
        }
        Ok(transitions)
    }

    /// The vertices that can execute first from `vertex`, in order.
    fn guards(&mut self, walk: &Walk, vertex: VertexId) -> Fallible<Vec<VertexId>> {
        let (mut guards, mut pending) = (Vec::new(), vec![vertex]);
        while let Some(current) = pending.pop() {
            MODEL_PARTS.charge(&mut self.parts, 1, walk.graph.vertices[current].at)?;
            let before = pending.len();
            pending.extend(walk.graph.openers(current).rev());
            if pending.len() == before {
                guards.push(current);
            }
        }
        Ok(guards)
    }

    fn transition(
        &mut self,
        walk: &mut Walk,
        guard: VertexId,
        escape: u32,
        d_step: Option<VertexId>,
    ) -> Fallible<Transition> {
        let at = walk.graph.vertices[guard].at;
        TRANSITIONS.charge(&mut self.transitions, 1, at)?;
        let (statement, action, effects) = match walk.graph.vertices[guard].kind {
            Kind::Step(step) => {
                MODEL_PARTS.charge(&mut self.parts, step.parts, at)?;
                (step.statement, step.action.clone(), step.effects.clone())
            }
            Kind::DStep { statement, first, .. } => {
                walk.enclosing[first] = Some(guard);
                (statement, Action::Sequence(walk.location(first)), Vec::new())
            }
            Kind::Pause(statement) | Kind::Jump(statement, _) | Kind::Join(statement) => {
                (statement, Action::Always, Vec::new())
            }
            Kind::Choice(_) | Kind::Block { .. } | Kind::Unless(_) => unreachable!("a guard holds no other vertex"),
        };
        let (target, then) = walk.destination(guard, d_step)?;
        walk.inherited[target] |= walk.graph.vertices[guard].bequest;
        Ok(Transition { statement, action, effects, target: walk.location(target), then, escape })
    }

    fn warn_of_else(&mut self, walk: &Walk, guards: &[VertexId]) {
        let mut rendezvous = None;
        for vertex in guards.iter().map(|&guard| &walk.graph.vertices[guard]) {
            let Kind::Step(step) = vertex.kind else { continue };
            match (&step.action, rendezvous) {
                (&Action::Send { channel, .. }, None) if self.may_be_rendezvous(channel) => {
                    let message = "`else` beside a rendezvous send is taken only when no receiver is ready";
                    rendezvous = Some((vertex.at, message));
                }
                (&Action::Receive { pattern: Pattern { channel, .. }, .. }, _) if self.may_be_rendezvous(channel) => {
                    let message = "`else` beside a rendezvous receive can be taken even when a sender is ready";
                    rendezvous = Some((vertex.at, message));
                }
                (Action::Else, Some((operation, message))) => {
                    self.findings.warn(Problem::new(vertex.at, message).related(operation, "the rendezvous is here"));
                }
                _ => {}
            }
        }
    }

    fn may_be_rendezvous(&self, channel: ExprId) -> bool {
        let Expr::Load(cell) = &self.model.expressions[channel.index()] else { return self.has_rendezvous };
        let shape = &self.model.variables[cell.variable.index()].channel;
        shape.as_ref().map_or(self.has_rendezvous, |shape| shape.capacity == 0)
    }
}

impl Walk<'_> {
    fn location(&mut self, vertex: VertexId) -> LocationId {
        *self.locations[vertex].get_or_insert_with(|| {
            self.reached.push(vertex);
            LocationId((self.first_location + self.reached.len() - 1) as u32)
        })
    }

    /// Where a guard leads, and who moves next. The last step inside a `d_step` leads where the `d_step` does.
    fn destination(&mut self, guard: VertexId, d_step: Option<VertexId>) -> Fallible<(VertexId, Control)> {
        if let Some(d_step) = d_step {
            let leaves = |graph: &Graph, vertex: VertexId| {
                graph.vertices[graph.vertices[vertex].next].context.d_step.is_none()
                    && (vertex == guard || matches!(graph.vertices[vertex].kind, Kind::Join(_)))
            };
            if !leaves(&self.graph, guard) {
                let target = self.graph.after(guard)?;
                if target == guard || !leaves(&self.graph, target) {
                    self.enclosing[target] = Some(d_step);
                    return Ok((target, Control::Continue));
                }
            }
        }
        let last = d_step.unwrap_or(guard);
        let control = if self.graph.vertices[last].holds { Control::Hold } else { Control::Release };
        Ok((self.graph.after(last)?, control))
    }
}
