//! What an engine works with during one call, and the one way in which engines expand a state.

use core::ops::ControlFlow;

use super::batch::Batch;
use super::codes::{self, Parent};
use super::store::{Owned, StateId, Store, Tables};
use super::tree::Unfolded;
use crate::memory::{Full, Workspace};
use crate::system::{Actors, Cursor, Cut, Edge, Enumeration, TransitionSystem, has_ended};

/// Only `workspace` and `scratch` keep their contents from one step of an engine to the next.
pub(super) struct Context<'a> {
    pub system: &'a dyn TransitionSystem,
    pub workspace: Workspace<'a>,
    /// The system's.
    pub scratch: &'a mut [u8],
    /// Room to unfold the state being expanded.
    pub state: &'a mut [u8],
    pub batch: Batch<'a>,
    /// The fuel burnt since the search began.
    pub spent: u64,
}

/// An engine's counters.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub states: u64,
    pub transitions: u64,
    /// Why the search cannot be complete: the first reason, except that any other replaces the depth bound.
    pub cut: Option<Cut>,
}

impl Tally {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn count_state(&mut self, system: &dyn TransitionSystem, state: &[u8]) {
        self.states += u64::from(!system.is_transient(state));
    }

    pub fn cut(&mut self, cut: Cut) {
        if matches!(self.cut, None | Some(Cut::Depth)) {
            self.cut = Some(cut);
        }
    }
}

/// The listing of one state's edges, which may take several batches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expansion {
    pub state: StateId,
    cursor: Cursor,
    any_edge: bool,
    /// Of the state, which stays in [`Context::state`] for the rest of the step.
    pub len: u32,
}

impl Expansion {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of(state: StateId) -> Self {
        Self { state, cursor: Cursor::default(), any_edge: false, len: 0 }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_at_start(&self) -> bool {
        !self.any_edge
    }

    /// Leaves out the edges of the `idle` actors.
    pub fn without(mut self, idle: Actors) -> Self {
        self.cursor.idle = idle;
        self
    }

    /// Adds the next edges to the batch, which must have room.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn advance(
        &mut self,
        system: &dyn TransitionSystem,
        tables: &mut impl Tables,
        (scratch, buffer, batch): (&mut [u8], &mut [u8], &mut Batch),
        spent: &mut u64,
        tally: &mut Tally,
    ) -> Expanded {
        let Self { state: parent, cursor, any_edge, len } = self;
        let unfolded = if *parent == StateId::ROOT { Unfolded::default() } else { tables.unfold(*parent, buffer) };
        let state = (*parent != StateId::ROOT).then(|| unfolded.state());
        let selective = cursor.is_selective() && state.is_some_and(|state| !system.is_transient(state));
        let idle = selective.then_some(cursor.idle);
        let before = batch.len();
        let like = (*parent, &unfolded);
        let packed = state
            .filter(|_| codes::IS_BUILT && !selective)
            .and_then(|state| Parent::new(tables.key(*parent), unfolded.buffer, state.len()));
        let end = if let Some(packed) = packed {
            // All that it needs is behind one pointer.
            let mut pusher = Pusher { batch: &mut *batch, tables: &mut *tables, like, packed, spent: 0 };
            let end = system.edges(state, cursor, scratch, &mut |edge, target| pusher.visit(edge, target));
            *spent += pusher.spent;
            end
        } else {
            system.edges(state, cursor, scratch, &mut |edge, target| {
                *spent += fuel(edge, target);
                if idle.as_ref().is_some_and(|idle| edge.label().moves_system() && idle.contains(edge.actor as u8)) {
                    return ControlFlow::Continue(());
                }
                batch.push(tables, like, edge, target);
                flow(batch)
            })
        };
        *spent += u64::from(core::mem::take(&mut cursor.wasted));
        *any_edge |= batch.len() > before;
        let Some(state) = state else { return finish(end, tally) };
        (*spent, *len) = (*spent + 1 + state.len() as u64 / 128, state.len() as u32);
        tally.transitions += (batch.len() - before) as u64;
        let stuck = end == Enumeration::Complete && !*any_edge && (!selective || has_ended(system, state, scratch));
        if stuck && !system.is_valid_end(state, scratch) { Expanded::Deadlock } else { finish(end, tally) }
    }
}

#[inline(always)]
fn flow(batch: &Batch) -> ControlFlow<()> {
    if batch.has_room() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// Adds the edges of a packed state to a batch.
struct Pusher<'a, 'b, T> {
    batch: &'a mut Batch<'b>,
    tables: &'a mut T,
    like: (StateId, &'a Unfolded<'a>),
    packed: Parent<'a>,
    spent: u64,
}

impl<T: Tables> Pusher<'_, '_, T> {
    #[cfg_attr(not(built_small), inline(always))]
    #[cfg_attr(built_small, inline(never), optimize(speed))]
    fn visit(&mut self, edge: &Edge, target: Option<&[u8]>) -> ControlFlow<()> {
        let Self { batch, tables, like, packed, spent } = self;
        match target {
            Some(target) if edge.fault.is_none() && batch.push_packed(*tables, (like.0, packed), edge, target) => {
                *spent += fuel(edge, None);
            }
            _ => self.push(edge, target),
        }
        flow(self.batch)
    }

    #[cold]
    #[inline(never)]
    fn push(&mut self, edge: &Edge, target: Option<&[u8]>) {
        self.spent += fuel(edge, target);
        self.batch.push(self.tables, self.like, edge, target);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expanded {
    /// The batch filled up.
    Partly,
    Fully,
    Deadlock,
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn fuel(edge: &Edge, target: Option<&[u8]>) -> u64 {
    edge.fuel(target.map_or(0, <[u8]>::len))
}

impl Context<'_> {
    /// Spends this step on growing the store's index, if a batch might not fit in it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn grows(&mut self, store: &mut Store) -> bool {
        let crowded = store.is_crowded(self.batch.most_new_states());
        if crowded {
            store.grow(&mut self.workspace);
            self.spent += 32;
        }
        crowded
    }

    /// Fails unless `bytes`, and a few pages to hold them, can be had. Engines stop while they still can write down
    /// any counterexample that they find.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn keep_free(&self, bytes: usize, reclaimable: usize) -> Result<(), Full> {
        if self.workspace.free() + reclaimable < bytes + 4 * self.workspace.page_len() { Err(Full) } else { Ok(()) }
    }

    /// Makes the batch the next edges of `expansion`, ready for lookup.
    pub fn expand_alone(&mut self, store: &mut Store, expansion: &mut Expansion, tally: &mut Tally) -> Expanded {
        let Self { system, workspace, scratch, state, batch, spent } = self;
        let tables = &mut Owned(store, workspace);
        batch.clear();
        let expanded = expansion.advance(*system, tables, (scratch, state, batch), spent, tally);
        batch.resolve(tables);
        expanded
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn finish(end: Enumeration, tally: &mut Tally) -> Expanded {
    match end {
        Enumeration::Paused => return Expanded::Partly,
        Enumeration::Truncated(cut) => tally.cut(cut),
        Enumeration::Complete => {}
    }
    Expanded::Fully
}
