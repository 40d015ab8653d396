//! What a host without an allocator needs of a search beyond its verdict.

use crate::memory::{Stack, Workspace};
use crate::search::{Goal, Search, Settings};
use crate::system::{Engine, Label, TransitionSystem};

impl Settings {
    /// For a search that qualifies the answer of this one, and whose counterexample is not shown.
    pub(crate) fn for_remark(self, goal: Goal) -> Self {
        Self { goal, engine: Engine::Auto, depth: None, shorten: false, persist: false, ..self }
    }
}

impl Search<&mut [u8]> {
    /// Starts another search in the same memory.
    pub(crate) fn restart(&mut self, system: &dyn TransitionSystem, settings: Settings) {
        *self = Self::new(system, settings, core::mem::take(&mut self.memory));
    }

    pub(crate) fn settings(&self) -> Settings {
        self.pipeline.settings
    }

    /// The system's, as the search left it.
    pub(crate) fn scratch(&self) -> &[u8] {
        &self.memory[..self.layout.scratch]
    }

    /// The counterexample, the pages, and the scratch and two buffers for states, which are free between calls.
    #[allow(clippy::type_complexity, reason = "the one caller takes it apart at once")]
    pub(crate) fn remains(&mut self) -> Option<(&Stack<Label>, Workspace<'_>, [&mut [u8]; 3])> {
        let labels = &self.pipeline.counterexample.as_ref()?.labels;
        let (reserved, pages) = self.memory.split_at_mut(self.layout.reserved);
        let (scratch, buffers) = reserved.split_at_mut(self.layout.scratch);
        let (state, spare) = buffers.split_at_mut(self.layout.state);
        Some((labels, Workspace::new(pages, &mut self.ledger), [scratch, state, spare]))
    }
}
