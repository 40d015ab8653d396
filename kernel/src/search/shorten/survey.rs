//! Searches part of the state space for the shortest counterexample in it.
//!
//! The part is what lies within fewer steps than the best so far, perhaps with some actors idle; or the states around
//! the best so far, which cuts its loops and finds its shortcuts.

use crate::memory::{Full, Workspace};
use crate::search::cheapest::{Cheapest, Scope, unkey};
use crate::search::context::{Context, Expanded, Expansion, Tally};
use crate::search::divide::divide;
use crate::search::path::{Path, Retrace, Status};
use crate::search::store::{Owned, StateId};
use crate::search::tour::{Tour, Toured};
use crate::search::tree::Unfolded;
use crate::search::walk;

#[derive(Debug)]
enum Phase {
    /// Storing the states of the path.
    Seeding {
        position: usize,
        last: StateId,
    },
    /// Storing the states around them, breadth first.
    Widening(Expansion),
    Measuring,
    /// Looking for the shortest cycle through each possible entry, nearest entry first.
    Touring {
        stem: Option<u64>,
    },
}

#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Surveyed {
    NotYet,
    Done {
        better: Option<Retrace>,
        /// Whether it saw all that is shorter than the best so far, so that no other method can gain much.
        complete: bool,
    },
}

#[derive(Debug)]
pub(super) struct Survey {
    search: Cheapest,
    scope: Scope,
    phase: Phase,
    below: u64,
    /// The fuel for each phase, and the reading at which the present one must end.
    allowance: u64,
    deadline: u64,
    /// How many states widening has stored, how many it has expanded, and for what fuel.
    stored: u64,
    widened: u64,
    widening_fuel: u64,
    complete: bool,
    /// Whether it has measured the way to every state in its scope.
    pub is_exhausted: bool,
    tour: Tour,
    best: Option<Tour>,
}

impl Survey {
    pub fn new(context: &Context, below: u64, scope: Scope, allowance: u64) -> Self {
        Self {
            search: Cheapest::new(Cheapest::new_store(scope.cycles), below, scope),
            scope,
            phase: if scope.closed { Phase::Seeding { position: 0, last: StateId::ROOT } } else { Phase::Measuring },
            below,
            allowance,
            deadline: context.spent.saturating_add(allowance),
            stored: 0,
            widened: 0,
            widening_fuel: 0,
            complete: false,
            is_exhausted: false,
            tour: Tour::new(scope.idle),
            best: None,
        }
    }

    fn begin(&mut self, phase: Phase, context: &Context, allowance: u64) -> Surveyed {
        (self.phase, self.deadline) = (phase, context.spent.saturating_add(allowance));
        Surveyed::NotYet
    }

    #[inline(never)]
    pub fn step(&mut self, path: &Path, context: &mut Context) -> Result<Surveyed, Full> {
        let has_fuel = context.spent < self.deadline;
        // The later phases need memory too.
        let has_room = context.workspace.free() > context.workspace.capacity() / 4;
        // Measuring expands every stored state, which is far more than widening does when states have many edges.
        let is_measurable =
            divide(self.stored.saturating_mul(self.widening_fuel), self.widened.max(1)) < self.allowance;
        match self.phase {
            Phase::Seeding { .. } | Phase::Widening(_) if context.grows(&mut self.search.store) => Ok(Surveyed::NotYet),
            Phase::Seeding { position, last } => self.seed(path, context, position, last),
            Phase::Widening(expansion) if is_measurable && has_room && expansion.state != self.search.store.end() => {
                self.widen(context, expansion)
            }
            // The stored states bound this phase.
            Phase::Widening(_) => Ok(self.begin(Phase::Measuring, context, u64::MAX)),
            Phase::Measuring => {
                self.measure(context, has_fuel && (has_room || !self.scope.cycles || self.scope.closed))
            }
            Phase::Touring { stem } if has_fuel => self.tour(context, stem),
            Phase::Touring { .. } => {
                self.complete = false;
                self.finish_tours(&mut context.workspace)
            }
        }
    }

    #[inline(never)]
    fn seed(&mut self, path: &Path, context: &mut Context, position: usize, last: StateId) -> Result<Surveyed, Full> {
        let store = &mut self.search.store;
        let from = store.load(&context.workspace, last, context.state).map(<[u8]>::len);
        let label = (position < path.labels.len()).then(|| path.labels.get(&context.workspace, position));
        match label.and_then(|label| walk::take(context, from, label)).filter(|(edge, _)| edge.fault.is_none()) {
            Some((edge, len)) => {
                let Context { workspace, state, batch, .. } = context;
                batch.push(&mut Owned(store, workspace), (last, &Unfolded::default()), &edge, Some(&state[..len]));
                batch.resolve(&mut Owned(store, workspace));
                let (last, _) = store.insert(workspace, batch.get(0).0.key)?;
                (self.phase, self.stored) = (Phase::Seeding { position: position + 1, last }, self.stored + 1);
                Ok(Surveyed::NotYet)
            }
            None => Ok(self.begin(Phase::Widening(Expansion::of(StateId::FIRST)), context, u64::MAX)),
        }
    }

    #[inline(never)]
    fn widen(&mut self, context: &mut Context, mut expansion: Expansion) -> Result<Surveyed, Full> {
        let (store, before) = (&mut self.search.store, context.spent);
        if context.expand_alone(store, &mut expansion, &mut Tally::default()) != Expanded::Partly {
            self.widened += 1;
            expansion = Expansion::of(expansion.state.next());
        }
        self.widening_fuel += context.spent - before;
        for index in 0..context.batch.len() {
            if let (entry, Some(_)) = context.batch.get(index) {
                self.stored += u64::from(store.insert(&mut context.workspace, entry.key)?.1);
            }
        }
        self.phase = Phase::Widening(expansion);
        Ok(Surveyed::NotYet)
    }

    #[inline(never)]
    fn measure(&mut self, context: &mut Context, may_go_on: bool) -> Result<Surveyed, Full> {
        let status = may_go_on.then(|| self.search.step(context));
        self.after_measuring(context, status)
    }

    #[inline(never)]
    fn after_measuring(
        &mut self,
        context: &mut Context,
        status: Option<Result<Status, Full>>,
    ) -> Result<Surveyed, Full> {
        let has_gone_on = status.is_some();
        let status = match status {
            Some(status) => Some(status?),
            None => self.search.conclude(&mut context.workspace, false)?,
        };
        self.is_exhausted = has_gone_on;
        match status {
            Some(Status::Running) => return Ok(Surveyed::NotYet),
            Some(Status::Found { retrace, shortest }) => {
                return Ok(Surveyed::Done { better: Some(retrace), complete: shortest });
            }
            Some(Status::Exhausted) => self.complete = self.search.saw_everything(),
            Some(Status::Inconsistent | Status::Sampled(_)) | None => {}
        }
        Ok(self.begin(Phase::Touring { stem: None }, context, self.allowance))
    }

    #[inline(never)]
    fn tour(&mut self, context: &mut Context, stem: Option<u64>) -> Result<Surveyed, Full> {
        let Some(stem) = stem else {
            let entry = self.search.cycle_entries.pop(&mut context.workspace).map(unkey);
            let Some((rank, entry)) = entry.filter(|&(rank, _)| u64::from(rank) <= self.below) else {
                return self.finish_tours(&mut context.workspace);
            };
            let stem = u64::from(rank) - 1;
            self.tour.start(&self.search.store, context, entry, self.below - stem)?;
            self.phase = Phase::Touring { stem: Some(stem) };
            return Ok(Surveyed::NotYet);
        };
        let toured = self.tour.step(&mut self.search.store, context)?;
        if toured == Toured::Closed {
            self.below = stem + self.tour.steps(&context.workspace);
            self.tour.swap_cycle(self.best.get_or_insert_with(|| Tour::new(self.scope.idle)));
        }
        if toured != Toured::NotYet {
            self.phase = Phase::Touring { stem: None };
        }
        Ok(Surveyed::NotYet)
    }

    #[inline(never)]
    fn finish_tours(&mut self, workspace: &mut Workspace) -> Result<Surveyed, Full> {
        self.tour.release(workspace);
        let better = self.best.as_mut().map(|best| best.lasso(&mut self.search.store, workspace)).transpose()?;
        Ok(Surveyed::Done { better, complete: self.complete })
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.search.release(workspace);
        self.tour.release(workspace);
        if let Some(best) = &mut self.best {
            best.release(workspace);
        }
    }
}
