//! Conjunctions over at most 64 propositions.

/// The steps in which the `known` propositions have these `values`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cube {
    pub known: u64,
    pub values: u64,
}

impl Cube {
    pub const TRUE: Self = Self { known: 0, values: 0 };

    pub const fn with(self, proposition: u32, value: bool) -> Self {
        Self { known: self.known | 1 << proposition, values: self.values | (value as u64) << proposition }
    }

    #[cfg(feature = "alloc")]
    pub fn overlaps(self, other: Self) -> bool {
        self.known & other.known & (self.values ^ other.values) == 0
    }
}
