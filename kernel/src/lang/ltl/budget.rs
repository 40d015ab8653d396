//! The translator's limits. Work is counted and never timed, so every host refuses the same formulas.
//!
//! A unit is one elementary comparison or one byte allocated. Nothing is refunded, so the count bounds memory too.

/// What building the automaton may spend.
pub(super) const CONSTRUCTION: usize = 150_000_000;

/// What each optional reduction may spend. One that runs out is abandoned, and the automaton stays as it was.
pub(super) const REDUCTION: usize = 12_000_000;

/// What a vector costs beyond its elements: its header and the allocator's. The same on every target.
pub(super) const VECTOR: usize = 40;

/// What a state costs beyond its edges: its entries in tables, and the linear passes that visit it later.
pub(super) const STATE: usize = 12 * VECTOR;

/// The formula needs more work, memory or nesting than the translator allows itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooLarge;

pub(super) struct Budget {
    left: usize,
}

impl Budget {
    pub fn new(units: usize) -> Self {
        Self { left: units }
    }

    pub fn spend(&mut self, units: usize) -> Result<(), TooLarge> {
        self.left = self.left.checked_sub(units).ok_or(TooLarge)?;
        Ok(())
    }
}
