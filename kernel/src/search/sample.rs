//! Shows the caller some of the states that a search has stored, before it lets go of them.

use super::Search;
use super::store::StateId;
use crate::system::TransitionSystem;

impl<M: AsMut<[u8]>> Search<M> {
    /// Makes [`Self::run`] return once when the main search has run out of memory, with its store still there.
    pub(crate) fn pause_when_full(&mut self) {
        self.pipeline.pauses = true;
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.pipeline.is_paused()
    }

    /// Visits one state from each of `count` equal stretches of the main search's store, or all if it has fewer.
    pub(crate) fn sample(&mut self, system: &dyn TransitionSystem, count: u64, visit: &mut dyn FnMut(&[u8])) {
        self.drive(system, |pipeline, context| {
            let Some(store) = pipeline.portfolio().and_then(|portfolio| portfolio.main.store()) else { return };
            let (len, count) = (store.len() as u64, count.min(store.len() as u64));
            for stretch in 0..count {
                // A fixed stride could fall in step with the model, and always see one value of a variable.
                let (start, end) = (stretch * len / count, (stretch + 1) * len / count);
                let id = StateId((start + (stretch.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % (end - start)) as u32);
                if !store.is_gap(&context.workspace, id) {
                    visit(store.unfold(&context.workspace, id, context.state).state());
                }
            }
        });
    }
}
