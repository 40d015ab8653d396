//! Shares fuel and memory between an exhaustive search and the scouts that may meet a deep bug sooner.
//!
//! One scout runs at a time, for a stated amount of fuel, and each round of scouts gets more than the last. They have
//! one turn in 32 while the exhaustive search advances, and every turn once it is out of memory. Turns are measured in
//! fuel, so the schedule is the same however the caller slices it.

use super::context::{Context, Tally};
use super::finder::Finder;
use super::heuristic::Heuristic;
use super::path::{Path, Retrace, Status};
use super::{Goal, Settings};
use crate::memory::{Full, Workspace};
use crate::system::{Engine, Reason};

/// The fuel of one turn.
const TURN: u64 = if cfg!(fuzzing) { 64 } else { 1 << 16 };
/// The main search runs alone for this many turns, so that a small model pays nothing for the scouts.
const HEAD_START: u64 = 32;
pub(super) const TURNS_PER_SCOUT_TURN: u32 = 32;
/// The scouts of a round, in order. Only the first can find a cycle.
const SCOUTS: [Engine; 3] = [Engine::Eda, Engine::AStar, Engine::Dfs];
/// The turns of each scout in the first round, and the factor from one round to the next.
const FIRST_STINT: u64 = 8;
const GROWTH: u64 = 3;
/// The weight of the estimate in each round's directed search.
const WEIGHTS: [f32; 2] = [f32::INFINITY, 4.0];
/// With no time limit, no round starts once the scouts have been alone for as many turns as the main search had, or
/// for this many if that is more.
const OVERTIME: u64 = 64;

#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
pub(super) enum Finding {
    /// No counterexample, by a search that covered everything unless its tally has a cut.
    Nothing,
    Counterexample {
        retrace: Retrace,
        shortest: bool,
    },
    Sampled(Path),
    GaveUp(Reason),
}

#[derive(Debug)]
pub(super) struct Portfolio {
    /// The search whose result counts. A scout that finds something takes its place.
    pub main: Finder,
    scout: Option<Finder>,
    /// Whether there will be more scouts.
    is_shared: bool,
    /// How many scouts have been sent, or passed over.
    sent: u32,
    scout_bytes: usize,
    /// The turns that each scout of this round gets, and that the present one has left.
    stint: u64,
    turns_left: u64,
    turn: u64,
    turn_end: u64,
    is_scouts_turn: bool,
    /// The turn in which the main search ran out of memory.
    failed_at: Option<u64>,
    /// A depth-first scout has had all the memory, and would only do the same again.
    has_tried_depth: bool,
    /// The main search has just run out of memory, and keeps it for one more step.
    pub is_full: bool,
    /// It is beside another, on a thread of its own, and has only scouts.
    is_aside: bool,
}

impl Portfolio {
    #[inline(always)]
    pub fn new(settings: &Settings, context: &Context) -> Self {
        let mut main = Finder::new(settings, Heuristic::Both, context);
        main.store().into_iter().for_each(|store| store.codes.switch_on(context.batch.code_table, &context.workspace));
        Self {
            main,
            scout: None,
            is_shared: settings.engine == Engine::Auto,
            sent: 0,
            scout_bytes: 0,
            stint: FIRST_STINT,
            turns_left: 0,
            turn: 0,
            turn_end: 0,
            is_scouts_turn: false,
            failed_at: None,
            has_tried_depth: false,
            is_full: false,
            is_aside: false,
        }
    }

    /// The engine behind the [`Finding`], or else the main one.
    pub fn leader(&self) -> (Engine, Tally) {
        (self.main.engine(), self.main.tally())
    }

    #[inline(never)]
    pub fn run(&mut self, settings: &Settings, context: &mut Context, until: u64) -> Option<Finding> {
        if core::mem::take(&mut self.is_full) {
            return self.fail(context);
        }
        if context.spent >= self.turn_end && !self.change_turn(settings, context) {
            return Some(Finding::GaveUp(Reason::Memory));
        }
        let until = until.min(self.turn_end);
        if self.is_scouts_turn {
            return self.run_scout(settings, context, until);
        }
        let status = self.main.run(settings, context, until);
        self.is_full = status.is_err();
        status.ok().and_then(|status| finding(Ok(status)))
    }

    fn fail(&mut self, context: &mut Context) -> Option<Finding> {
        if !self.is_shared {
            return finding(Err(Full));
        }
        self.main.release(&mut context.workspace);
        self.dismiss_scout(&mut context.workspace);
        self.sent = self.sent.next_multiple_of(SCOUTS.len() as u32);
        (self.failed_at, self.stint) = (Some(self.turn), self.stint.max(self.turn / 16));
        self.turn_end = context.spent;
        None
    }

    fn run_scout(&mut self, settings: &Settings, context: &mut Context, until: u64) -> Option<Finding> {
        let scout = self.scout.as_mut()?;
        let others = context.workspace.used() - self.scout_bytes;
        let status = scout.run(settings, context, until);
        self.scout_bytes = context.workspace.used() - others;
        match status {
            Ok(Status::Running) => return None,
            Ok(Status::Exhausted) if scout.tally().cut.is_some() => {}
            Err(Full) => {}
            Ok(status) => {
                core::mem::swap(&mut self.main, scout);
                return finding(Ok(status));
            }
        }
        self.dismiss_scout(&mut context.workspace);
        self.turn_end = context.spent;
        None
    }

    /// False when nobody is left to take the turn.
    #[inline(never)]
    fn change_turn(&mut self, settings: &Settings, context: &mut Context) -> bool {
        (self.turn, self.turn_end) = (self.turn + 1, context.spent.saturating_add(TURN));
        if let Some(scout) = self.scout.as_mut().filter(|scout| scout.sampled_steps().is_some()) {
            core::mem::swap(&mut self.main, scout);
            self.dismiss_scout(&mut context.workspace);
            (self.is_shared, self.failed_at) = (false, None);
        }
        let (used, capacity) = (context.workspace.used(), context.workspace.capacity());
        // A proof needs all the memory in one store.
        let is_crowded = self.failed_at.is_none() && used > capacity / 4 * 3;
        if self.turns_left == 0 || is_crowded || (self.failed_at.is_none() && self.scout_bytes > capacity / 16) {
            self.dismiss_scout(&mut context.workspace);
        }
        let is_due = self.turn > HEAD_START && (self.turn as u32).is_multiple_of(TURNS_PER_SCOUT_TURN) && !is_crowded;
        self.is_scouts_turn = self.is_shared && (is_due || self.failed_at.is_some());
        if self.is_scouts_turn && self.scout.is_none() {
            let Some((engine, round)) = self.next_scout(settings) else { return false };
            self.send_scout(engine, round, settings, context);
        }
        self.turns_left -= u64::from(self.is_scouts_turn);
        true
    }

    /// Its engine and its round, unless it is time to give up.
    fn next_scout(&mut self, settings: &Settings) -> Option<(Engine, u32)> {
        let is_over = self.failed_at.is_some_and(|at| !settings.persist && self.turn - at > at.max(OVERTIME));
        loop {
            let (place, round) = (self.sent as usize % SCOUTS.len(), self.sent / SCOUTS.len() as u32);
            if place == 0 && is_over {
                return None;
            }
            if place == 0 && round > 0 {
                self.stint = self.stint.saturating_mul(GROWTH);
            }
            self.sent += 1;
            match SCOUTS[place] {
                Engine::Dfs if self.has_tried_depth => {}
                engine if engine == Engine::Eda || settings.goal == Goal::Faults => return Some((engine, round)),
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn send_scout(&mut self, engine: Engine, round: u32, settings: &Settings, context: &Context) {
        let is_last_resort = engine == Engine::Dfs && self.failed_at.is_some() && !self.is_aside;
        self.has_tried_depth |= is_last_resort;
        self.turns_left = if is_last_resort { u64::MAX } else { self.stint };
        let (seed, weight) = (settings.seed ^ u64::from(round) << 32, WEIGHTS[round as usize % WEIGHTS.len()]);
        self.scout = Some(Finder::new(&Settings { engine, seed, weight, ..*settings }, Heuristic::nth(round), context));
    }

    fn dismiss_scout(&mut self, workspace: &mut Workspace) {
        if let Some(scout) = &mut self.scout {
            scout.release(workspace);
        }
        (self.scout, self.scout_bytes) = (None, 0);
    }

    /// What there is to show when the caller stops the search.
    #[inline(never)]
    pub fn hurry(&mut self, settings: &Settings, workspace: &mut Workspace, reason: Reason) -> Finding {
        if let Some(scout) = self.scout.as_mut().filter(|scout| scout.sampled_steps().is_some()) {
            core::mem::swap(&mut self.main, scout);
        }
        // More time would not have let the main search finish.
        let reason =
            if reason == Reason::Time && (self.is_full || self.failed_at.is_some()) { Reason::Memory } else { reason };
        self.main.hurry(settings, workspace).transpose().and_then(finding).unwrap_or(Finding::GaveUp(reason))
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.dismiss_scout(workspace);
        self.main.release(workspace);
    }
}

#[cfg(feature = "threads")]
impl Portfolio {
    /// Leaves the main search to another portfolio.
    pub fn step_aside(&mut self) {
        (self.is_aside, self.failed_at) = (true, Some(0));
    }

    /// The main search, while it is one that threads can share.
    pub fn breadth_first(&mut self) -> Option<&mut super::bfs::Bfs> {
        match &mut self.main {
            Finder::Bfs(search) if !self.is_full && self.failed_at.is_none() => Some(search),
            _ => None,
        }
    }

    /// Counts fuel that threads burnt on the main search as its turns. The scouts had theirs beside it.
    pub fn pass(&mut self, fuel: u64) {
        (self.turn, self.turn_end) = (self.turn + fuel / TURN, self.turn_end.saturating_add(fuel));
    }
}

fn finding(status: Result<Status, Full>) -> Option<Finding> {
    Some(match status {
        Ok(Status::Running) => return None,
        Ok(Status::Exhausted) => Finding::Nothing,
        Ok(Status::Found { retrace, shortest }) => Finding::Counterexample { retrace, shortest },
        Ok(Status::Sampled(path)) => Finding::Sampled(path),
        Ok(Status::Inconsistent) => Finding::GaveUp(Reason::Internal),
        Err(Full) => Finding::GaveUp(Reason::Memory),
    })
}
