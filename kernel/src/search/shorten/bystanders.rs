//! The actors that could move somewhere along a counterexample, but never do.

use crate::memory::{Full, Workspace};
use crate::search::context::Context;
use crate::search::heuristic::survey;
use crate::search::path::Path;
use crate::search::walk::{Saved, take};
use crate::system::Actors;

/// Walks a path and notes who is enabled.
#[derive(Debug, Default)]
pub(super) struct Census {
    position: usize,
    state: Saved,
    enabled: Actors,
}

impl Census {
    /// The bystanders, once the walk is over.
    #[inline(never)]
    pub fn step(&mut self, path: &Path, idle: &Actors, context: &mut Context) -> Result<Option<Actors>, Full> {
        let from = (self.position > 0).then(|| self.state.restore(context));
        let label = (self.position < path.labels.len()).then(|| path.labels.get(&context.workspace, self.position));
        let taken = label.and_then(|label| take(context, from, label)).filter(|(edge, _)| edge.fault.is_none());
        let Some((_, len)) = taken else { return Ok(Some(self.enabled)) };
        let Context { system, workspace, scratch, state, spent, .. } = context;
        survey(*system, Some(&state[..len]), scratch, spent, |edge| {
            if edge.label().moves_system() && idle.contains(edge.actor as u8) {
                self.enabled.set(edge.actor as u8, true);
            }
        });
        self.position += 1;
        self.state.set(workspace, &state[..len]).map(|()| None)
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.state.release(workspace);
    }
}

/// Takes out the bystander whose number is nearest that of a mover, since neighbours in an array tend to interact.
pub(super) fn take_nearest(bystanders: &mut Actors, idle: &Actors) -> Option<u8> {
    let moves = |actor: Option<u8>| actor.is_some_and(|actor| !idle.contains(actor));
    let distance = |&actor: &u8| (1..=u8::MAX).find(|&by| moves(actor.checked_add(by)) || moves(actor.checked_sub(by)));
    let nearest = (0..=u8::MAX).filter(|&actor| bystanders.contains(actor)).min_by_key(distance)?;
    bystanders.set(nearest, false);
    Some(nearest)
}
