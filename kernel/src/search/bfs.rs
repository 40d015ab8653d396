//! Breadth-first search by edges. The frontier is a range of the store, and a state costs nothing beside its key: the
//! parents of a counterexample's states are found again from their [`Origins`].
//!
//! While every edge is one step, the fewest edges are the fewest steps and the counterexample is a shortest one.
//! Otherwise a search by cost has to improve on it, which a model that holds never pays for.

use super::context::{Context, Expanded, Expansion, Tally};
use super::path::{Hit, Origins, Retrace, Status, Waypoint};
use super::recent::Recent;
use super::store::{Owned, StateId, Store};
use crate::memory::{Full, Workspace};

#[derive(Debug)]
pub(super) struct Bfs {
    store: Store,
    origins: Origins,
    recent: Recent,
    pub tally: Tally,
    paused: Option<Expansion>,
    next: StateId,
    level_end: StateId,
    /// The edges from an initial state to the states being expanded.
    level: u64,
    every_edge_is_one_step: bool,
    hit: Option<Hit>,
}

impl Bfs {
    pub fn new() -> Self {
        Self {
            store: Store::new(0),
            origins: Origins::default(),
            recent: Recent::default(),
            tally: Tally::default(),
            paused: Some(Expansion::of(StateId::ROOT)),
            next: StateId::FIRST,
            level_end: StateId::FIRST,
            level: 0,
            every_edge_is_one_step: true,
            hit: None,
        }
    }

    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        if self.hit.is_none() {
            if context.grows(&mut self.store) {
                return Ok(Status::Running);
            }
            context.keep_free((self.level as usize + 2) * size_of::<Waypoint>(), self.store.index_bytes())?;
        }
        self.fill_batch(context);
        self.empty_batch(context)?;

        let level_is_done = self.paused.is_none() && self.next == self.level_end;
        if let Some(hit) = self.hit {
            // The rest of the level may hold a deadlock, which is one step shorter than a fault on an edge.
            let is_least = hit.steps <= self.level + u64::from(level_is_done);
            if is_least || level_is_done || !self.every_edge_is_one_step {
                let shortest = is_least && self.every_edge_is_one_step && self.tally.cut.is_none();
                return Ok(self.conclude(&mut context.workspace, shortest)?.unwrap_or(Status::Running));
            }
        } else if level_is_done {
            if self.next == self.store.end() {
                return Ok(Status::Exhausted);
            }
            self.level += u64::from(self.level_end != StateId::FIRST);
            self.level_end = self.store.end();
        }
        Ok(Status::Running)
    }

    /// The best counterexample so far, if any.
    pub fn conclude(&mut self, workspace: &mut Workspace, shortest: bool) -> Result<Option<Status>, Full> {
        let Some(hit) = self.hit.take() else { return Ok(None) };
        let retrace = Retrace::from_origins(&mut self.store, &mut self.origins, workspace, hit, self.level)?;
        Ok(Some(Status::Found { retrace, shortest }))
    }

    fn fill_batch(&mut self, context: &mut Context) {
        context.batch.start_dropping(self.recent);
        // States without edges do not fill the batch, so their number needs a bound of its own.
        for _ in 0..context.batch.capacity() {
            while self.paused.is_none() && self.next != self.level_end {
                self.paused = (!self.store.is_gap(&context.workspace, self.next)).then(|| Expansion::of(self.next));
                self.next = self.next.next();
            }
            let Some(expansion) = &mut self.paused else { break };
            let state = expansion.state;
            match context.expand(&mut self.store, expansion, &mut self.tally) {
                Expanded::Partly => break,
                Expanded::Fully => {}
                Expanded::Deadlock => self.consider(Hit::deadlock(state, self.level)),
            }
            self.paused = None;
            if !context.batch.has_room() {
                break;
            }
        }
        self.recent = context.batch.stop_dropping();
        self.every_edge_is_one_step &= context.batch.is_stepwise;
    }

    fn empty_batch(&mut self, context: &mut Context) -> Result<(), Full> {
        let Context { system, workspace, batch, .. } = context;
        batch.resolve(&mut Owned(&mut self.store, workspace));
        let mut stored = Ok(());
        for index in 0..batch.len() {
            let (entry, target) = batch.get(index);
            let parent = entry.parent;
            if let Some(hit) = Hit::on(entry, self.level) {
                self.consider(hit);
                continue;
            }
            if let (Some(state), None, Ok(())) = (target, self.hit, stored) {
                stored = self.store.insert_guessed(workspace, entry.guessed()).and_then(|(id, new)| {
                    if !new {
                        return Ok(());
                    }
                    self.tally.count_state(*system, state);
                    self.origins.note(workspace, id, parent)
                });
            }
        }
        if self.hit.is_some() { Ok(()) } else { stored }
    }

    fn consider(&mut self, hit: Hit) {
        if self.hit.is_none_or(|best| hit.steps < best.steps) {
            self.hit = Some(hit);
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.origins.0.release(workspace);
    }
}
