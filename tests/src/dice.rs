//! The choices of a generator of models, from a seed or from a fuzzer's bytes.

// The kernel's own tests, which have no prelude of `std`, use this file too.
use std::vec::{IntoIter, Vec};

/// Spends a byte on each choice while there are any. Then it is SplitMix64, spelled out so that a seed means the same
/// model for ever.
pub struct Dice {
    loaded: IntoIter<u8>,
    state: u64,
}

impl Dice {
    /// Choices that the seed alone decides.
    pub fn seeded(seed: u64) -> Self {
        Self { state: seed.wrapping_mul(0x2545_F491_4F6C_DD1D), ..Self::loaded(&[]) }
    }

    /// Choices that start with these, so that a small change to the bytes is mostly a small change to the model.
    pub fn loaded(bytes: &[u8]) -> Self {
        Self { loaded: Vec::from(bytes).into_iter(), state: 0 }
    }

    /// A number below `bound`. A loaded choice is also below 256.
    pub fn below(&mut self, bound: usize) -> usize {
        if let Some(byte) = self.loaded.next() {
            return usize::from(byte) % bound;
        }
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    /// True about `chance` times in a hundred.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
