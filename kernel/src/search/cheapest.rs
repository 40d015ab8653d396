//! Search in order of steps (Dijkstra's algorithm), which finds a shortest counterexample when edges differ in cost.

use super::context::{Context, Expanded, Expansion, Tally};
use super::path::{Hit, PARENT, Retrace, Status, Waypoint};
use super::store::{StateId, Store};
use super::tour::{RANK, STAMP, WORDS};
use crate::memory::{Full, Heap, Workspace};
use crate::system::{Acceptance, Actors, Cut};

#[derive(Debug)]
pub(super) struct Cheapest {
    /// A state's [`RANK`] is one more than the fewest steps known to reach it.
    pub store: Store,
    pub tally: Tally,
    queue: Heap,
    paused: Option<Expansion>,
    /// The steps to the state being expanded.
    steps: u32,
    /// Only counterexamples with fewer steps are of interest.
    below: u64,
    hit: Option<Hit>,
    scope: Scope,
    /// By rank, the states that an edge leads back to. The state of a cycle that is nearest the start is among them.
    pub cycle_entries: Heap,
}

/// The part of the system to search.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope {
    pub idle: Actors,
    /// Stay among the states that the store was given.
    pub closed: bool,
    /// Collect [`Cheapest::cycle_entries`].
    pub cycles: bool,
}

pub(super) fn key(rank: u32, state: StateId) -> u64 {
    u64::from(rank) << 32 | u64::from(state.0)
}

pub(super) fn unkey(key: u64) -> (u32, StateId) {
    ((key >> 32) as u32, StateId(key as u32))
}

impl Cheapest {
    pub fn new_store(cycles: bool) -> Store {
        Store::new(if cycles { WORDS } else { RANK + 1 })
    }

    pub fn new(store: Store, below: u64, scope: Scope) -> Self {
        Self {
            store,
            tally: Tally::default(),
            queue: Heap::default(),
            paused: Some(Expansion::of(StateId::ROOT)),
            steps: 0,
            below: below.min(u64::from(u32::MAX - 1)),
            hit: None,
            scope,
            cycle_entries: Heap::default(),
        }
    }

    /// Also looks at a state with exactly `depth` steps, and reports a cut if an edge leads further.
    pub fn within_depth(depth: u32) -> Self {
        Self::new(Self::new_store(false), u64::from(depth) + 1, Scope::default())
    }

    #[inline(never)]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        match self.advance(context) {
            Ok(true) => Ok(Status::Running),
            finished => self.finish(&mut context.workspace, finished),
        }
    }

    #[inline(never)]
    fn finish(&mut self, workspace: &mut Workspace, finished: Result<bool, Full>) -> Result<Status, Full> {
        self.conclude(workspace, finished.is_ok())?.map_or_else(|| finished.map(|_| Status::Exhausted), Ok)
    }

    /// The best counterexample so far, if any.
    pub fn conclude(&mut self, workspace: &mut Workspace, complete: bool) -> Result<Option<Status>, Full> {
        self.queue.release(workspace);
        let Some(hit) = self.hit.take() else { return Ok(None) };
        let shortest = complete && self.saw_everything();
        Ok(Some(Status::Found { retrace: Retrace::from_hit(&mut self.store, workspace, hit)?, shortest }))
    }

    /// Whether, once exhausted, it has seen every run with fewer steps than its bound.
    pub fn saw_everything(&self) -> bool {
        !self.scope.closed && self.scope.idle == Actors::default() && matches!(self.tally.cut, None | Some(Cut::Depth))
    }

    /// False when nothing is left to expand.
    fn advance(&mut self, context: &mut Context) -> Result<bool, Full> {
        if self.scope.closed {
            self.store.seal();
        }
        if context.grows(&mut self.store) {
            return Ok(true);
        }
        let edges = (self.steps as usize).min(self.store.len());
        context.keep_free((edges + 2) * size_of::<Waypoint>(), self.store.index_bytes())?;
        let mut expansion = match self.paused.take() {
            Some(expansion) => expansion,
            None => {
                let Some((rank, state)) = self.queue.pop(&mut context.workspace).map(unkey) else { return Ok(false) };
                context.spent += 2;
                if u64::from(rank) > self.below {
                    return Ok(false);
                }
                if rank != self.store.word(&context.workspace, state, RANK) {
                    return Ok(true);
                }
                self.steps = rank - 1;
                Expansion::of(state).without(self.scope.idle)
            }
        };
        match context.expand_alone(&mut self.store, &mut expansion, &mut self.tally) {
            Expanded::Partly => self.paused = Some(expansion),
            Expanded::Fully => {}
            Expanded::Deadlock => self.consider(Hit::deadlock(expansion.state, self.steps.into())),
        }
        (0..context.batch.len()).try_for_each(|index| self.relax(context, index))?;
        Ok(true)
    }

    #[inline(never)]
    fn relax(&mut self, context: &mut Context, index: usize) -> Result<(), Full> {
        let Context { system, workspace, batch, .. } = context;
        let (entry, target) = batch.get(index);
        if let Some(hit) = Hit::on(entry, self.steps.into()) {
            self.consider(hit);
            return Ok(());
        }
        let Some(state) = target else { return Ok(()) };
        let steps = u64::from(self.steps) + u64::from(entry.cost);
        let id = if self.scope.closed || steps >= self.below {
            let Some(id) = self.store.find(workspace, entry.key) else {
                self.tally.cut(Cut::Depth);
                return Ok(());
            };
            id
        } else {
            self.store.insert_guessed(workspace, entry.guessed())?.0
        };
        let known = self.store.word(workspace, id, RANK);
        if steps < self.below && (known == 0 || steps + 1 < u64::from(known)) {
            if known == 0 {
                self.tally.count_state(*system, state);
            }
            self.store.set_word(workspace, id, RANK, steps as u32 + 1);
            self.store.set_word(workspace, id, PARENT, entry.parent.0);
            self.queue.push(workspace, key(steps as u32 + 1, id))?;
        } else if self.scope.cycles
            && (1..=self.steps + 1).contains(&known)
            && self.store.word(workspace, id, STAMP) == 0
            && system.acceptance(state) != Acceptance::Never
        {
            self.store.set_word(workspace, id, STAMP, 1);
            self.cycle_entries.push(workspace, key(known, id))?;
        }
        Ok(())
    }

    fn consider(&mut self, hit: Hit) {
        if hit.steps < self.below {
            (self.below, self.hit) = (hit.steps, Some(hit));
        } else {
            self.tally.cut(Cut::Depth);
        }
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.queue.release(workspace);
        self.cycle_entries.release(workspace);
    }
}
