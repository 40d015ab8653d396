//! Counterexamples as engines hand them over: first a chain of stored states, then the labels of the edges between.

use core::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::batch::{Entry, Takes};
use super::context::{Context, fuel};
use super::store::{StateId, Store};
use crate::memory::{Full, Stack, Workspace, bytes};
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
    #[cfg_attr(not(target_os = "none"), inline(always))]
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

/// For each run of states that a breadth-first search stored, the parent of the first. Parents rise within a run, so
/// those of the others are among the states that follow it.
#[derive(Debug, Default)]
pub(super) struct Origins(pub Stack<StateId>);

impl Origins {
    pub const RUN: u32 = 16;

    #[inline(always)]
    pub fn note(&mut self, workspace: &mut Workspace, state: StateId, parent: StateId) -> Result<(), Full> {
        if state.0.is_multiple_of(Self::RUN) { self.0.push(workspace, parent) } else { Ok(()) }
    }

    fn of(&self, workspace: &Workspace, state: StateId) -> StateId {
        self.0.get(workspace, (state.0 / Self::RUN) as usize)
    }
}

/// Finds the edges between waypoints again, one each step, and overwrites each waypoint with its label.
#[derive(Debug)]
pub(super) struct Retrace {
    store: Store,
    slots: Stack<Waypoint>,
    /// The first slots, whose states are still to be found from the origins. The last of them holds a candidate.
    missing: usize,
    origins: Origins,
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
        let (store, origins) = (core::mem::take(store), Origins::default());
        Ok(Self { store, slots: waypoints, missing: 0, origins, ending, done: 0, previous: StateId::ROOT, steps: 0 })
    }

    /// Works back from a hit that a breadth-first search met `level` edges from an initial state.
    pub fn from_origins(
        store: &mut Store,
        origins: &mut Origins,
        workspace: &mut Workspace,
        hit: Hit,
        level: u64,
    ) -> Result<Self, Full> {
        store.release_index(workspace);
        let (mut waypoints, len) = (Stack::default(), if hit.state == StateId::ROOT { 0 } else { level + 1 });
        for later in (0..len).rev() {
            let state = if later == 0 { hit.state } else { origins.of(workspace, hit.state) };
            waypoints.push(workspace, Waypoint::at(state)).inspect_err(|_| waypoints.release(workspace))?;
        }
        let mut retrace = Self::new(store, workspace, waypoints, hit.ending)?;
        (retrace.missing, retrace.origins) = (len.saturating_sub(1) as usize, core::mem::take(origins));
        Ok(retrace)
    }

    /// Follows the [`PARENT`] words back from a hit.
    pub fn from_hit(store: &mut Store, workspace: &mut Workspace, hit: Hit) -> Result<Self, Full> {
        store.release_index(workspace);
        let waypoints = ancestry(store, workspace, hit.state)?;
        Self::new(store, workspace, waypoints, hit.ending)
    }

    /// The cheapest edge from a state to a waypoint.
    fn link(&self, context: &mut Context, from: StateId, to: Waypoint) -> Option<(u32, Label)> {
        let Context { system, workspace, scratch, state, batch, spent } = context;
        let (from, wanted) =
            (self.store.load(workspace, from, state), self.store.load(workspace, to.state, batch.spare())?);
        let mut cheapest: Option<(u32, Label)> = None;
        system.edges(from, &mut Cursor::default(), scratch, &mut |edge, target| {
            *spent += fuel(edge, target);
            if edge.fault.is_none()
                && cheapest.is_none_or(|(cost, _)| edge.cost < cost)
                && (to.takes == Takes::NONE || to.takes == Takes::of(edge))
                && target.is_some_and(|target| bytes::equal(target, wanted))
            {
                cheapest = Some((edge.cost, edge.label()));
            }
            // The search may have stopped long before the last of very many edges.
            if cheapest.is_some_and(|(cost, _)| cost <= 1) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        cheapest
    }

    /// Tries one candidate. The first with an edge to a state is its parent, or as near the start.
    fn seek_parent(&mut self, context: &mut Context) -> Result<(), Inconsistent> {
        let child = self.slots.get(&context.workspace, self.missing);
        let candidate = self.slots.get(&context.workspace, self.missing - 1).state;
        if candidate.next() > child.state {
            return Err(Inconsistent);
        }
        context.spent += 1;
        let is_state = candidate != StateId::ROOT && !self.store.is_gap(&context.workspace, candidate);
        let is_parent = is_state && self.link(context, candidate, child).is_some();
        let next = if is_parent { self.origins.of(&context.workspace, candidate) } else { candidate.next() };
        self.missing -= usize::from(is_parent);
        if let Some(slot) = self.missing.checked_sub(1) {
            self.slots.set(&mut context.workspace, slot, Waypoint::at(next));
        }
        Ok(())
    }

    pub fn step(&mut self, context: &mut Context) -> Result<Option<Path>, Inconsistent> {
        if self.missing > 0 {
            return self.seek_parent(context).map(|()| None);
        }
        if self.done + usize::from(matches!(self.ending, Ending::Fault { .. })) == self.slots.len() {
            return Ok(Some(self.finish(&mut context.workspace)));
        }
        let waypoint = self.slots.get(&context.workspace, self.done);
        let (cost, label) = self.link(context, self.previous, waypoint).ok_or(Inconsistent)?;
        self.slots.set(&mut context.workspace, self.done, bytemuck::cast(label));
        self.steps += if self.done == 0 { 0 } else { u64::from(cost) };
        (self.done, self.previous) = (self.done + 1, waypoint.state);
        Ok(None)
    }

    fn finish(&mut self, workspace: &mut Workspace) -> Path {
        self.store.release(workspace);
        self.origins.0.release(workspace);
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
        self.origins.0.release(workspace);
    }
}

/// What one step of an engine came to.
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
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
