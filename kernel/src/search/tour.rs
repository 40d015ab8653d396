//! Builds a fair accepting cycle through a given state, among stored states that rank no lower than it.
//!
//! Each leg is a breadth-first search for the nearest edge that supplies something the cycle still lacks; when it
//! lacks nothing, for the way home.

use super::batch::Takes;
use super::context::{Context, Expanded, Expansion, Tally};
use super::path::{Ending, Retrace, Waypoint, ancestry};
use super::store::{StateId, Store};
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Actors, Marks};

/// The word of a record that orders the states. `u32::MAX` excludes one from every tour.
pub(super) const RANK: usize = 1;
/// The word of a record that names the last leg to reach it. Legs are numbered from 2.
pub(super) const STAMP: usize = 2;
/// The words of a record in a store that can be toured.
pub(super) const WORDS: usize = 3;

/// The notes of a queued state: the index of its parent in the queue, and the steps of the cycle up to it.
const VIA: usize = 0;
const STEPS: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Toured {
    NotYet,
    Closed,
    Failed,
}

#[derive(Debug)]
pub(super) struct Tour {
    idle: Actors,
    entry: StateId,
    /// The cycle must have fewer steps.
    below: u64,
    marks: Marks,
    /// The cycle so far, without its entry at the start.
    cycle: Stack<Waypoint>,
    queue: Stack<Waypoint>,
    /// The index in the queue of the state being expanded.
    head: usize,
    paused: Option<Expansion>,
    leg: u32,
}

impl Tour {
    pub fn new(idle: Actors) -> Self {
        let (cycle, queue) = Default::default();
        Self {
            idle,
            entry: StateId::ROOT,
            below: 0,
            marks: Marks::default(),
            cycle,
            queue,
            head: 0,
            paused: None,
            leg: 1,
        }
    }

    /// Forgets any earlier cycle.
    pub fn start(&mut self, store: &Store, context: &mut Context, entry: StateId, below: u64) -> Result<(), Full> {
        (self.entry, self.below, self.marks) = (entry, below, Marks::default());
        self.cycle.truncate(&mut context.workspace, 0);
        self.add_marks(store, context, Waypoint::at(entry));
        self.start_leg(store, &mut context.workspace, Waypoint::at(entry))
    }

    fn start_leg(&mut self, store: &Store, workspace: &mut Workspace, from: Waypoint) -> Result<(), Full> {
        self.leg = self.leg.checked_add(1).ok_or(Full)?;
        (self.head, self.paused) = (0, None);
        store.set_word(workspace, from.state, STAMP, self.leg);
        self.queue.truncate(workspace, 0);
        self.queue.push(workspace, from)
    }

    fn add_marks(&mut self, store: &Store, context: &mut Context, waypoint: Waypoint) {
        let Context { system, workspace, scratch, state, .. } = context;
        if let Some(state) = store.load(workspace, waypoint.state, state) {
            self.marks.merge(&Marks::of_state(*system, state, scratch));
        }
        self.marks.take(waypoint.takes.conditions(), system.fairness());
    }

    pub fn step(&mut self, store: &mut Store, context: &mut Context) -> Result<Toured, Full> {
        store.seal();
        if context.grows(store) {
            return Ok(Toured::NotYet);
        }
        if self.head == self.queue.len() {
            return Ok(Toured::Failed);
        }
        let from = self.queue.get(&context.workspace, self.head);
        let mut expansion = self.paused.take().unwrap_or_else(|| Expansion::of(from.state).without(self.idle));
        let expanded = context.expand_alone(store, &mut expansion, &mut Tally::default());

        let Context { system, workspace, scratch, batch, .. } = context;
        let fairness = system.fairness();
        let ranks = store.word(workspace, self.entry, RANK)..u32::MAX;
        let (homeward, neglected) = (self.marks.is_fair_and_accepting(fairness), self.marks.neglected(fairness));
        for index in 0..batch.len() {
            let (entry, Some(bytes)) = batch.get(index) else { continue };
            let steps = from.notes[STEPS].saturating_add(entry.cost);
            let Some(state) = store.find(workspace, entry.key) else { continue };
            if u64::from(steps) >= self.below || !ranks.contains(&store.word(workspace, state, RANK)) {
                continue;
            }
            let is_new = store.word(workspace, state, STAMP) != self.leg;
            let mut gain =
                if is_new && !homeward { Marks::of_state(*system, bytes, scratch) } else { Marks::default() };
            gain.take({ entry.takes }.conditions(), fairness);
            let supplies = (gain.accepting && !self.marks.accepting) || !gain.met.intersection(neglected).is_empty();
            let reached = Waypoint { state, takes: entry.takes, notes: [self.head as u32, steps] };
            if if homeward { state == self.entry } else { supplies } {
                return self.finish_leg(store, context, reached);
            }
            if is_new {
                store.set_word(workspace, state, STAMP, self.leg);
                self.queue.push(workspace, reached)?;
            }
        }
        match expanded {
            Expanded::Partly => self.paused = Some(expansion),
            _ => self.head += 1,
        }
        Ok(Toured::NotYet)
    }

    fn finish_leg(&mut self, store: &Store, context: &mut Context, last: Waypoint) -> Result<Toured, Full> {
        let (start, mut waypoint) = (self.cycle.len(), last);
        loop {
            self.cycle.push(&mut context.workspace, waypoint)?;
            self.add_marks(store, context, waypoint);
            context.spent += 1;
            match waypoint.notes[VIA] {
                0 => break,
                via => waypoint = self.queue.get(&context.workspace, via as usize),
            }
        }
        self.cycle.reverse_from(&mut context.workspace, start);
        if last.state == self.entry && self.marks.is_fair_and_accepting(context.system.fairness()) {
            return Ok(Toured::Closed);
        }
        self.start_leg(store, &mut context.workspace, Waypoint { takes: Takes::NONE, ..last })?;
        Ok(Toured::NotYet)
    }

    /// The steps of the closed cycle.
    pub fn steps(&self, workspace: &Workspace) -> u64 {
        self.cycle.last(workspace).map_or(0, |last| last.notes[STEPS].into())
    }

    /// Exchanges cycles with another tour, which thus keeps the best while this one tries again.
    pub fn swap_cycle(&mut self, other: &mut Self) {
        core::mem::swap(&mut self.entry, &mut other.entry);
        core::mem::swap(&mut self.cycle, &mut other.cycle);
    }

    /// The closed cycle, after the parents of its entry.
    pub fn lasso(&mut self, store: &mut Store, workspace: &mut Workspace) -> Result<Retrace, Full> {
        self.queue.release(workspace);
        store.release_index(workspace);
        let mut waypoints = ancestry(store, workspace, self.entry)?;
        let ending = Ending::Cycle(waypoints.len() - 1);
        for index in 0..self.cycle.len() {
            let waypoint = self.cycle.get(workspace, index);
            waypoints.push(workspace, waypoint).inspect_err(|_| waypoints.release(workspace))?;
        }
        self.cycle.release(workspace);
        Retrace::new(store, workspace, waypoints, ending)
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.cycle.release(workspace);
        self.queue.release(workspace);
    }
}
