//! Counterexamples as engines hand them over: first a chain of stored states, then the labels of the edges between.

use core::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::batch::{Entry, Takes};
use super::context::{Context, fuel};
use super::store::{StateId, Store};
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Cursor, Label, Violation};

/// The word of a record that holds the number of the state's parent, in the engines that keep one.
pub(super) const PARENT: usize = 0;

/// A run from an initial state. Its first label chooses that state.
#[derive(Debug)]
pub(super) struct Path {
    pub labels: Stack<Label>,
    /// The index of the first label of the cycle.
    pub cycle_start: Option<usize>,
    pub violation: Violation,
    pub steps: u64,
}

/// A state on a counterexample.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Waypoint {
    pub state: StateId,
    /// The conditions of the edge into it, or [`Takes::NONE`] if any edge will do.
    pub takes: Takes,
    /// For the engine, whose stack or queue can thus become the counterexample in place.
    pub notes: [u32; 2],
}

impl Waypoint {
    pub fn at(state: StateId) -> Self {
        Self { state, takes: Takes::NONE, notes: [0; 2] }
    }
}

/// How a counterexample goes on from its last state.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    Deadlock,
    Fault {
        violation: Violation,
        label: Label,
        cost: u32,
    },
    /// The last state is also the waypoint with this index.
    Cycle(usize),
}

/// A violation in or just after a stored state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub state: StateId,
    pub ending: Ending,
    pub steps: u64,
}

impl Hit {
    pub fn deadlock(state: StateId, steps: u64) -> Self {
        Self { state, ending: Ending::Deadlock, steps }
    }

    /// The fault on an edge out of a state that is `steps` from the start.
    #[inline(always)]
    pub fn on(entry: &Entry, steps: u64) -> Option<Self> {
        let ending = Ending::Fault { violation: entry.fault()?, label: entry.label, cost: entry.cost };
        Some(Self { state: entry.parent, ending, steps: steps + u64::from(entry.cost) })
    }
}

/// The chain of [`PARENT`] words from an initial state to `last`.
pub(super) fn ancestry(store: &Store, workspace: &mut Workspace, last: StateId) -> Result<Stack<Waypoint>, Full> {
    let mut waypoints = Stack::default();
    let mut state = last;
    while state != StateId::ROOT {
        waypoints.push(workspace, Waypoint::at(state)).inspect_err(|_| waypoints.release(workspace))?;
        state = StateId(store.word(workspace, state, PARENT));
    }
    waypoints.reverse_from(workspace, 0);
    Ok(waypoints)
}

/// Finds the edges between waypoints again, one each step, and overwrites each waypoint with its label.
#[derive(Debug)]
pub(super) struct Retrace {
    store: Store,
    slots: Stack<Waypoint>,
    ending: Ending,
    done: usize,
    previous: StateId,
    steps: u64,
}

/// The system did not offer an edge that it had offered before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inconsistent;

impl Retrace {
    /// Takes over the store, leaving an empty one.
    pub fn new(
        store: &mut Store,
        workspace: &mut Workspace,
        mut waypoints: Stack<Waypoint>,
        ending: Ending,
    ) -> Result<Self, Full> {
        store.release_index(workspace);
        if let Ending::Fault { label, .. } = ending {
            waypoints.push(workspace, bytemuck::cast(label)).inspect_err(|_| waypoints.release(workspace))?;
        }
        Ok(Self { store: core::mem::take(store), slots: waypoints, ending, done: 0, previous: StateId::ROOT, steps: 0 })
    }

    /// Follows the [`PARENT`] words back from a hit.
    pub fn from_hit(store: &mut Store, workspace: &mut Workspace, hit: Hit) -> Result<Self, Full> {
        store.release_index(workspace);
        let waypoints = ancestry(store, workspace, hit.state)?;
        Self::new(store, workspace, waypoints, hit.ending)
    }

    pub fn step(&mut self, context: &mut Context) -> Result<Option<Path>, Inconsistent> {
        let Context { system, workspace, scratch, state, spent, .. } = context;
        if self.done + usize::from(matches!(self.ending, Ending::Fault { .. })) == self.slots.len() {
            return Ok(Some(self.finish(workspace)));
        }
        let waypoint = self.slots.get(workspace, self.done);
        let mut cheapest: Option<(u32, Label)> = None;
        let from = self.store.load(workspace, self.previous, state);
        system.edges(from, &mut Cursor::default(), scratch, &mut |edge, target| {
            *spent += fuel(edge, target);
            if edge.fault.is_none()
                && cheapest.is_none_or(|(cost, _)| edge.cost < cost)
                && (waypoint.takes == Takes::NONE || waypoint.takes == Takes::of(edge))
                && target.is_some_and(|target| self.store.holds_at(workspace, waypoint.state, target))
            {
                cheapest = Some((edge.cost, edge.label()));
            }
            ControlFlow::Continue(())
        });
        let (cost, label) = cheapest.ok_or(Inconsistent)?;
        self.slots.set(workspace, self.done, bytemuck::cast(label));
        self.steps += if self.done == 0 { 0 } else { u64::from(cost) };
        (self.done, self.previous) = (self.done + 1, waypoint.state);
        Ok(None)
    }

    fn finish(&mut self, workspace: &mut Workspace) -> Path {
        self.store.release(workspace);
        let (violation, cycle_start, cost) = match self.ending {
            Ending::Deadlock => (Violation::Deadlock, None, 0),
            Ending::Fault { violation, cost, .. } => (violation, None, cost),
            Ending::Cycle(entry) => (Violation::Cycle, Some(entry + 1), 0),
        };
        let labels = core::mem::take(&mut self.slots).cast();
        Path { labels, cycle_start, violation, steps: self.steps + u64::from(cost) }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.slots.release(workspace);
    }
}

/// What one step of an engine came to.
pub(super) enum Status {
    Running,
    /// Every state within its reach was expanded.
    Exhausted,
    /// The system contradicted itself.
    Inconsistent,
    /// A counterexample that needs no retracing, from an engine that stores no states.
    Sampled(Path),
    Found {
        retrace: Retrace,
        /// Whether no counterexample has fewer steps.
        shortest: bool,
    },
}
