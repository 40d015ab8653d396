//! Breadth-first search by edges. The frontier is a range of the store, and a state costs nothing beside its key: the
//! parents of a counterexample's states are found again from their [`Origins`].
//!
//! While every edge is one step, the fewest edges are the fewest steps and the counterexample is a shortest one.
//! Otherwise a search by cost has to improve on it, which a model that holds never pays for.

use super::context::{Context, Expansion};
use super::path::{Origins, Retrace, Status, Waypoint};
use super::store::{Owned, StateId, Store};
use super::sweep::Sweep;
use crate::memory::{Full, Workspace};

#[derive(Debug)]
pub(super) struct Bfs {
    pub store: Store,
    pub origins: Origins,
    /// What is left of the present level. Every state before it is fully expanded.
    pub sweep: Sweep,
}

impl Bfs {
    pub fn new() -> Self {
        Self {
            store: Store::new(0),
            origins: Origins::default(),
            sweep: Sweep::new(Some(Expansion::of(StateId::ROOT))),
        }
    }

    /// Fails unless there is memory to write down a counterexample.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn keep_free(&self, context: &Context) -> Result<(), Full> {
        context.keep_free((self.sweep.level as usize + 2) * size_of::<Waypoint>(), self.store.index_bytes())
    }

    #[inline(never)]
    #[cfg_attr(built_small, optimize(speed))]
    pub fn step(&mut self, context: &mut Context) -> Result<Status, Full> {
        if self.sweep.hit.is_none() {
            if context.grows(&mut self.store) {
                return Ok(Status::Running);
            }
            self.keep_free(context)?;
        }
        let (Self { store, origins, sweep }, Context { system, workspace, scratch, state, batch, spent }) =
            (&mut *self, context);
        sweep.step(
            *system,
            &mut Owned(store, workspace),
            (scratch, state, batch),
            spent,
            #[inline(always)]
            |Owned(store, workspace), key, parent| {
                let is_host = cfg!(not(any(target_os = "none", built_small)));
                let (id, is_new) =
                    if is_host { store.insert_inline(workspace, key) } else { store.insert(workspace, key) }?;
                if is_new { origins.note(workspace, id, parent).map(|()| true) } else { Ok(false) }
            },
        )?;

        if let Some(hit) = sweep.hit {
            // The rest of the level may hold a deadlock, which is one step shorter than a fault on an edge.
            let is_least = hit.steps <= sweep.level + u64::from(sweep.is_done());
            if is_least || sweep.is_done() || !sweep.every_edge_is_one_step {
                let shortest = is_least && sweep.every_edge_is_one_step && sweep.tally.cut.is_none();
                return Ok(self.conclude(workspace, shortest)?.unwrap_or(Status::Running));
            }
        } else if sweep.is_done() {
            if sweep.next == store.end() {
                return Ok(Status::Exhausted);
            }
            sweep.level += u64::from(sweep.end != StateId::FIRST);
            sweep.end = store.end();
        }
        Ok(Status::Running)
    }

    /// The best counterexample so far, if any.
    pub fn conclude(&mut self, workspace: &mut Workspace, shortest: bool) -> Result<Option<Status>, Full> {
        let Some(hit) = self.sweep.hit.take() else { return Ok(None) };
        let retrace = Retrace::from_origins(&mut self.store, &mut self.origins, workspace, hit, self.sweep.level)?;
        Ok(Some(Status::Found { retrace, shortest }))
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.store.release(workspace);
        self.origins.0.release(workspace);
    }
}
