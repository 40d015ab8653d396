//! Shares fuel and memory between an exhaustive search and a scout that may meet a deep bug sooner.
//!
//! Turns are measured in fuel, so the schedule is the same however the caller slices it.

use super::context::{Context, Tally};
use super::finder::Finder;
use super::path::{Retrace, Status};
use super::{Goal, Settings};
use crate::memory::{Full, Workspace};
use crate::system::{Engine, Reason};

/// The fuel of one turn of the scout.
const TURN: u64 = 1 << 16;
/// The main search runs alone for this long, so that a small model pays nothing for the scout.
const HEAD_START: u64 = 1 << 21;
/// The turns that the main search gets for each of the scout's, until it has used a quarter of the memory.
const MAIN_TURNS: u64 = 23;

pub(super) enum Finding {
    /// No counterexample, by a search that covered everything unless its tally has a cut.
    Nothing,
    Counterexample {
        retrace: Retrace,
        shortest: bool,
    },
    GaveUp(Reason),
}

#[derive(Debug)]
pub(super) struct Portfolio {
    main: Finder,
    scout: Option<Finder>,
    scout_bytes: usize,
    /// Whether a scout with all the memory is still to come, should the main search run out.
    has_fallback: bool,
    is_scouts_turn: bool,
    turn_end: u64,
    /// The figures of an engine that ran out of memory.
    earlier: Option<(Engine, Tally)>,
}

impl Portfolio {
    pub fn new(settings: &Settings, context: &Context) -> Self {
        let is_shared = settings.engine == Engine::Auto && settings.goal == Goal::Faults;
        Self {
            main: Finder::new(settings.engine, settings, context),
            scout: is_shared.then(|| Finder::new(Engine::Dfs, settings, context)),
            scout_bytes: 0,
            has_fallback: is_shared,
            is_scouts_turn: false,
            turn_end: HEAD_START,
            earlier: None,
        }
    }

    /// The engine that has stored the most states.
    pub fn leader(&self) -> (Engine, Tally) {
        self.earlier.filter(|(_, tally)| tally.states > self.main.tally().states).unwrap_or_else(|| self.winner())
    }

    /// The engine behind the [`Finding`].
    pub fn winner(&self) -> (Engine, Tally) {
        (self.main.engine(), self.main.tally())
    }

    pub fn run(&mut self, settings: &Settings, context: &mut Context, until: u64) -> Option<Finding> {
        if context.spent >= self.turn_end {
            self.change_turn(context);
        }
        let until = until.min(self.turn_end);
        let status = match &mut self.scout {
            Some(scout) if self.is_scouts_turn => {
                let others = context.workspace.used() - self.scout_bytes;
                let status = scout.run(context, until);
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
                return None;
            }
            _ => self.main.run(context, until),
        };
        if status.is_err() && core::mem::take(&mut self.has_fallback) {
            self.fall_back(settings, context);
            return None;
        }
        finding(status)
    }

    fn change_turn(&mut self, context: &mut Context) {
        let (used, capacity) = (context.workspace.used(), context.workspace.capacity());
        // A proof needs all the memory in one store.
        if used > capacity / 4 * 3 {
            self.dismiss_scout(&mut context.workspace);
        }
        self.is_scouts_turn = !self.is_scouts_turn && self.scout.is_some() && self.scout_bytes < capacity / 4;
        let turns = if self.is_scouts_turn || used > capacity / 4 { 1 } else { MAIN_TURNS };
        self.turn_end = context.spent + turns * TURN;
    }

    fn dismiss_scout(&mut self, workspace: &mut Workspace) {
        if let Some(mut scout) = self.scout.take() {
            scout.release(workspace);
        }
    }

    fn fall_back(&mut self, settings: &Settings, context: &mut Context) {
        self.earlier = Some(self.winner());
        self.main.release(&mut context.workspace);
        self.main = self.scout.take().unwrap_or_else(|| Finder::new(Engine::Dfs, settings, context));
    }

    /// What there is to show when the caller stops the search.
    pub fn hurry(&mut self, workspace: &mut Workspace, reason: Reason) -> Finding {
        self.main.hurry(workspace).transpose().and_then(finding).unwrap_or(Finding::GaveUp(reason))
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.dismiss_scout(workspace);
        self.main.release(workspace);
    }
}

fn finding(status: Result<Status, Full>) -> Option<Finding> {
    Some(match status {
        Ok(Status::Running) => return None,
        Ok(Status::Exhausted) => Finding::Nothing,
        Ok(Status::Found { retrace, shortest }) => Finding::Counterexample { retrace, shortest },
        Ok(Status::Inconsistent) => Finding::GaveUp(Reason::Internal),
        Err(Full) => Finding::GaveUp(Reason::Memory),
    })
}
