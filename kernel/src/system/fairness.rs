//! Fairness conditions, and what a set of edges does about them.

use super::TransitionSystem;

/// How many conditions a system has. The weak ones are numbered first.
///
/// A fair cycle takes each weak condition that is enabled in all of its states, and each strong one that is enabled
/// in any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fairness {
    /// The number of weak conditions.
    pub weak: u16,
    /// The number of strong conditions.
    pub strong: u16,
}

impl Fairness {
    pub(crate) fn count(self) -> usize {
        usize::from(self.weak) + usize::from(self.strong)
    }

    /// The words of a [`Conditions`] that can be other than zero.
    pub(crate) fn words(self) -> usize {
        self.count().div_ceil(64)
    }
}

const WORDS: usize = 4;

/// A set of fairness conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions(pub(crate) [u64; WORDS]);

impl Conditions {
    /// A search for cycles supports no more conditions than this.
    pub const LIMIT: usize = WORDS * 64;

    /// Adds a condition. One beyond [`Self::LIMIT`] is ignored.
    pub fn insert(&mut self, condition: u16) {
        if let Some(word) = self.0.get_mut(usize::from(condition / 64)) {
            *word |= 1 << (condition % 64);
        }
    }

    pub(crate) fn contains(&self, condition: usize) -> bool {
        self.0[condition / 64] >> (condition % 64) & 1 != 0
    }

    fn below(count: usize) -> Self {
        Self(core::array::from_fn(|word| match count.saturating_sub(word * 64) {
            bits @ 0..64 => (1 << bits) - 1,
            _ => u64::MAX,
        }))
    }

    fn combine(self, other: Self, operator: impl Fn(u64, u64) -> u64) -> Self {
        Self(core::array::from_fn(|word| operator(self.0[word], other.0[word])))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// What some states and edges contribute to a cycle through all of them. Marks only accumulate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub accepting: bool,
    /// The conditions that are taken, and the weak ones that are disabled somewhere.
    pub met: Conditions,
    /// The strong conditions that are enabled somewhere.
    pub claimed: Conditions,
}

impl Marks {
    pub fn of_state(system: &dyn TransitionSystem, state: &[u8], scratch: &mut [u8]) -> Self {
        let fairness = system.fairness();
        let mut marks = Self { accepting: system.acceptance(state).is_accepting(), ..Self::default() };
        if fairness.count() > 0 && !system.is_transient(state) {
            let mut enabled = Conditions::default();
            system.enabled_conditions(state, scratch, &mut enabled);
            let weak = Conditions::below(fairness.weak.into());
            marks.met = weak.without(enabled);
            marks.claimed = enabled.intersection(Conditions::below(fairness.count())).without(weak);
        }
        marks
    }

    pub fn take(&mut self, conditions: impl IntoIterator<Item = u16>, fairness: Fairness) {
        for condition in conditions {
            if usize::from(condition) < fairness.count() {
                self.met.insert(condition);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.accepting |= other.accepting;
        self.met = self.met.union(other.met);
        self.claimed = self.claimed.union(other.claimed);
    }

    /// The conditions that a cycle with these marks is unfair to.
    pub fn neglected(&self, fairness: Fairness) -> Conditions {
        Conditions::below(fairness.weak.into()).union(self.claimed).without(self.met)
    }

    /// Whether all is well but for strong conditions, which a smaller cycle might not enable.
    pub fn is_weakly_fair_and_accepting(&self, fairness: Fairness) -> bool {
        self.accepting && Conditions::below(fairness.weak.into()).without(self.met).is_empty()
    }

    pub fn is_fair_and_accepting(&self, fairness: Fairness) -> bool {
        self.accepting && self.neglected(fairness).is_empty()
    }
}
