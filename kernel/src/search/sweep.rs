//! One thread's pass over a range of a breadth-first frontier, a batch at a time.

use super::batch::Batch;
#[cfg(feature = "alloc")]
use super::bulk::Pace;
use super::context::{Expanded, Expansion, Tally};
use super::path::Hit;
use super::store::{StateId, Tables};
use super::tree::Key;
use crate::memory::Full;
use crate::system::TransitionSystem;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub paused: Option<Expansion>,
    /// The states still to expand after that one.
    pub next: StateId,
    pub end: StateId,
    /// The edges from an initial state to them.
    pub level: u64,
    #[cfg(feature = "alloc")]
    pub pace: Pace,
    pub tally: Tally,
    pub every_edge_is_one_step: bool,
    pub hit: Option<Hit>,
}

impl Sweep {
    pub fn new(paused: Option<Expansion>) -> Self {
        Self {
            paused,
            next: StateId::FIRST,
            end: StateId::FIRST,
            level: 0,
            #[cfg(feature = "alloc")]
            pace: Pace::default(),
            tally: Tally::default(),
            every_edge_is_one_step: true,
            hit: None,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_done(&self) -> bool {
        self.paused.is_none() && self.next == self.end
    }

    /// Expands a batch, and has `insert` store each target, given with its parent, and say whether it is new.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn step<T: Tables>(
        &mut self,
        system: &dyn TransitionSystem,
        tables: &mut T,
        (scratch, buffer, batch): (&mut [u8], &mut [u8], &mut Batch),
        spent: &mut u64,
        mut insert: impl FnMut(&mut T, Key, StateId) -> Result<bool, Full>,
    ) -> Result<(), Full> {
        #[cfg(feature = "alloc")]
        if self.can_go_in_bulk(batch) {
            return self.step_in_bulk(system, tables, (scratch, buffer, batch), spent, insert);
        }
        batch.clear();
        // States without edges do not fill the batch, so their number needs a bound of its own.
        for _ in 0..batch.capacity() {
            while self.paused.is_none() && self.next != self.end {
                self.paused = (!tables.is_gap(self.next)).then(|| Expansion::of(self.next));
                self.next = self.next.next();
            }
            let Some(expansion) = &mut self.paused else { break };
            let state = expansion.state;
            match expansion.advance(system, tables, (scratch, buffer, batch), spent, &mut self.tally) {
                Expanded::Partly => break,
                Expanded::Fully => {}
                Expanded::Deadlock => self.consider(Hit::deadlock(state, self.level)),
            }
            self.paused = None;
            #[cfg(feature = "alloc")]
            if self.ends_detour(batch) {
                break;
            }
            if !batch.has_room() {
                break;
            }
        }
        self.every_edge_is_one_step &= batch.is_stepwise;

        batch.resolve(tables);
        let mut stored = Ok(());
        for (entry, target) in (0..batch.len()).map(|index| batch.get(index)) {
            if let Some(hit) = Hit::on(entry, self.level) {
                self.consider(hit);
            } else if let (Some(state), None, Ok(())) = (target, &self.hit, stored) {
                let (key, guess) = entry.guessed();
                if guess != StateId::ROOT && tables.key(guess) == key {
                    continue;
                }
                match insert(tables, key, entry.parent) {
                    Ok(true) => self.tally.count_state(system, state),
                    known_or_full => stored = known_or_full.map(drop),
                }
            }
        }
        if self.hit.is_some() { Ok(()) } else { stored }
    }

    pub fn consider(&mut self, hit: Hit) {
        if self.hit.is_none_or(|best| hit.steps < best.steps) {
            self.hit = Some(hit);
        }
    }
}
