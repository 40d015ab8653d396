//! Notices when a path returns to one of its states, and whether the loop is a fair accepting cycle.
//!
//! States are kept as hashes. For acceptance and for each fairness condition, the last position that supplied it is
//! enough to judge a loop back to any earlier position.

use xxhash_rust::xxh3::xxh3_64;

use super::table::Table;
use crate::memory::{Full, Stack, Workspace};
use crate::search::context::Context;
use crate::system::{Edge, Marks};

pub(super) enum Visit {
    First,
    /// The loop is not accepting.
    Again,
    /// The loop is accepting but unfair, which a further lap might mend.
    Unfair,
    /// The state was first reached by the edge at this position.
    Lasso(usize),
}

#[derive(Debug, Default)]
pub(super) struct Revisits {
    positions: Table,
    last_accepting: u32,
    /// For each condition, the last positions at which it was met and claimed.
    conditions: Stack<[u32; 2]>,
}

impl Revisits {
    /// Notes the edge at `position`, which led to `context.state[..len]`. Position 0 starts a new path.
    #[inline(never)]
    pub fn visit(&mut self, context: &mut Context, edge: &Edge, len: usize, position: u32) -> Result<Visit, Full> {
        let Context { system, workspace, scratch, state, spent, .. } = context;
        let (state, fairness) = (&state[..len], system.fairness());
        if position == 0 {
            self.positions.clear(workspace);
            self.last_accepting = 0;
            self.conditions.truncate(workspace, 0);
            (0..fairness.count()).try_for_each(|_| self.conditions.push(workspace, [0; 2]))?;
        }
        let mut marks = Marks::of_state(*system, state, scratch);
        marks.take(edge.conditions(), fairness);
        if marks.accepting {
            self.last_accepting = position;
        }
        for condition in 0..fairness.count() {
            let [met, claimed] = self.conditions.get(workspace, condition);
            let latest = |is_marked, earlier| if is_marked { position } else { earlier };
            let is_claimed = condition < fairness.weak.into() || marks.claimed.contains(condition);
            let positions = [latest(marks.met.contains(condition), met), latest(is_claimed, claimed)];
            self.conditions.set(workspace, condition, positions);
        }
        *spent += fairness.count() as u64 / 4;

        let hash = xxh3_64(state);
        let Some(first) = self.positions.get(workspace, hash) else {
            return self.positions.set(workspace, hash, position).map(|()| Visit::First);
        };
        let mut conditions = (0..fairness.count()).map(|condition| self.conditions.get(workspace, condition));
        Ok(if self.last_accepting <= first {
            Visit::Again
        } else if conditions.all(|[met, claimed]| met > first || claimed <= first) {
            Visit::Lasso(first as usize)
        } else {
            Visit::Unfair
        })
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.positions.release(workspace);
        self.conditions.release(workspace);
    }
}
