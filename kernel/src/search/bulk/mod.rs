//! A faster way through a breadth-first frontier, for the states whose edges are all plain: each has a target and no
//! fault. It stores the same states in the same order as a [batch](super::batch) does.
//!
//! The system writes out the targets of a state together, and only their keys are kept. Each stage of the lookup is
//! then a short loop over hundreds of keys, with few branches to mispredict and many cache misses in flight.

mod keys;
mod recent;

use bytemuck::{Pod, Zeroable};

use self::keys::{Bench, Candidate};
use self::recent::{RecentKeys, RecentNodes};
use super::batch::Batch;
use super::codes::{Parent, Unpacker};
use super::store::{StateId, Tables};
use super::sweep::Sweep;
use super::tree::Key;
use crate::memory::Full;
use crate::system::{Successors, TargetList, TransitionSystem};

/// No further state is expanded in a step that has burnt this much fuel. An edge burns at least one unit.
const STEP_FUEL: usize = if cfg!(fuzzing) { 16 } else { 256 };
/// The most edges of a step.
pub(super) const CAPACITY: usize = STEP_FUEL + TargetList::CAPACITY;
/// A smaller budget is better spent on states.
const MIN_BUDGET: usize = if cfg!(fuzzing) { 1 << 17 } else { 1 << 22 };
const MAX_DETOUR: u16 = 1024;

/// The memory that it needs. Only what is recent outlives a step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Desk {
    keys: RecentKeys,
    nodes: RecentNodes,
    candidates: [Candidate; CAPACITY],
    probes: [Probe; CAPACITY],
}

pub(super) fn desk_len(budget: usize) -> usize {
    if budget >= MIN_BUDGET { size_of::<Desk>() } else { 0 }
}

/// What a batch lends to a step in bulk.
pub(super) struct Loan<'a> {
    pub desk: &'a mut [u8],
    pub successors: Successors<'a>,
    pub code_table: &'a mut [u8],
    pub max_whole_len: usize,
}

/// A candidate on its way through the index.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Probe {
    hash: u64,
    guess: u32,
    candidate: u32,
}

/// When a sweep goes in bulk. The default has forgotten what is recent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace {
    /// The states to expand in batches first, and how many that was the last time.
    detour: u16,
    last_detour: u16,
    is_desk_cleared: bool,
}

impl Pace {
    /// Detours grow while no state is plain, so that such a model seldom has its edges listed twice.
    fn start_detour(&mut self, has_advanced: bool) {
        self.detour = if has_advanced { 1 } else { (2 * self.last_detour).clamp(1, MAX_DETOUR) };
        self.last_detour = self.detour;
    }
}

impl Sweep {
    #[inline(always)]
    pub fn can_go_in_bulk(&self, batch: &Batch) -> bool {
        batch.has_desk() && self.paused.is_none() && self.hit.is_none() && self.pace.detour == 0
    }

    /// Counts a state that a batch has expanded. True if it is time to go on in bulk.
    #[inline(always)]
    pub fn ends_detour(&mut self, batch: &Batch) -> bool {
        self.pace.detour = self.pace.detour.saturating_sub(1);
        self.can_go_in_bulk(batch)
    }

    /// Like [`Self::step`]. It stops before a state that is not plain.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn step_in_bulk<T: Tables>(
        &mut self,
        system: &dyn TransitionSystem,
        tables: &mut T,
        (scratch, buffer, batch): (&mut [u8], &mut [u8], &mut Batch),
        spent: &mut u64,
        mut insert: impl FnMut(&mut T, Key, StateId) -> Result<bool, Full>,
    ) -> Result<(), Full> {
        let Loan { desk, successors, code_table, max_whole_len } = batch.lend();
        let Desk { keys, nodes, candidates, probes } = bytemuck::from_bytes_mut(desk);
        if !core::mem::replace(&mut self.pace.is_desk_cleared, true) {
            keys.clear();
            nodes.clear();
        }
        let bench = &mut Bench { successors, code_table, max_whole_len, nodes, candidates, len: 0 };
        let expanded = self.expand(system, tables, (scratch, buffer), bench);
        *spent += bench.successors.list.fuel;
        self.every_edge_is_one_step &= bench.successors.list.is_stepwise;
        expanded?;

        let candidates = &bench.candidates[..bench.len];
        let len = drop_recent(candidates, keys, probes, tables);
        let len = drop_guessed(&mut probes[..len], candidates, tables);
        probes[..len].iter().for_each(|probe| tables.expect_state(probe.hash));
        for probe in &probes[..len] {
            let candidate = &candidates[probe.candidate as usize];
            let is_new = insert(tables, candidate.key, candidate.parent)?;
            self.tally.states += u64::from(is_new & (candidate.is_transient == 0));
        }
        Ok(())
    }

    /// Makes candidates of the targets of the next states.
    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    fn expand(
        &mut self,
        system: &dyn TransitionSystem,
        tables: &mut impl Tables,
        (scratch, buffer): (&mut [u8], &mut [u8]),
        bench: &mut Bench,
    ) -> Result<(), Full> {
        let (first, mut unpacker, mut is_plain) = (self.next, Unpacker::default(), true);
        while self.next != self.end && bench.successors.list.fuel < STEP_FUEL as u64 {
            let (id, key) = (self.next, tables.key(self.next));
            if let Some(legend) = tables.legend().filter(|_| key.is_packed()) {
                let (bytes, len) = unpacker.unpack(key, &tables.store().codes, legend);
                is_plain = list(system, &bytes[..len], scratch, &mut bench.successors);
                if is_plain {
                    bench.add_packed(id, Parent::new(key, bytes, len), tables)?;
                }
            } else if key != Key::NONE {
                let unfolded = &tables.unfold(id, buffer);
                is_plain = list(system, unfolded.state(), scratch, &mut bench.successors);
                if is_plain {
                    bench.add_unfolded(id, unfolded, tables)?;
                }
            }
            if !is_plain {
                self.pace.start_detour(id != first);
                break;
            }
            self.next = id.next();
        }
        self.tally.transitions += bench.len as u64;
        Ok(())
    }
}

/// Writes out the targets of a state. False unless its edges are plain and it is no deadlock.
#[inline(always)]
fn list(system: &dyn TransitionSystem, state: &[u8], scratch: &mut [u8], successors: &mut Successors) -> bool {
    successors.list.clear();
    successors.list.fuel += 1 + state.len() as u64 / 128;
    system.successors(state, scratch, successors)
        && (!successors.list.targets().is_empty() || system.is_valid_end(state, scratch))
}

/// Makes a probe of each candidate that was not met lately, starts to fetch its bucket, and counts them.
#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn drop_recent(candidates: &[Candidate], recent: &mut RecentKeys, probes: &mut [Probe], tables: &impl Tables) -> usize {
    let mut len = 0;
    for (index, candidate) in (0..).zip(candidates) {
        let hash = { candidate.key }.hash();
        probes[len] = Probe { hash, guess: 0, candidate: index };
        len += usize::from(!recent.repeats(candidate.key, hash));
    }
    probes[..len].iter().for_each(|probe| tables.prefetch_bucket(&tables.store().index, probe.hash));
    len
}

/// Moves to the front the probes whose states are not in the first record that their hashes point to, and counts them.
#[inline(never)]
#[cfg_attr(built_small, optimize(speed))]
fn drop_guessed(probes: &mut [Probe], candidates: &[Candidate], tables: &impl Tables) -> usize {
    let store = tables.store();
    // With no guess the first state serves. It was expanded, so it exists and is no gap.
    for probe in probes.iter_mut() {
        probe.guess = tables.guess(&store.index, probe.hash).unwrap_or(0);
        tables.prefetch(&store.records.block, store.records.key_offset(probe.guess));
    }
    let mut len = 0;
    for index in 0..probes.len() {
        let probe = probes[index];
        probes[len] = probe;
        len += usize::from(tables.key(StateId(probe.guess)) != { candidates[probe.candidate as usize].key });
    }
    len
}
