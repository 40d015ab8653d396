//! A monitor's rules as deterministic automata, in the bytes that they were compiled to.
//!
//! Each state is a branching program over the propositions, which ends in the next state or in failure.

use bytemuck::{Pod, Zeroable};

use crate::envelope::Envelope;
use crate::sections::{Format, FormulaError, Names, records};

pub(super) const FORMAT: Format = Format(Envelope { signature: b"GimletMo", version: 1 });

/// The number of a [`Test`], or else a state with flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Link([u8; 4]);

impl Link {
    const STATE: u32 = 1 << 31;
    const OPEN: u32 = 1 << 30;
    /// No continuation satisfies the rule.
    pub const BROKEN: Self = Self([0xFF; 4]);

    #[cfg(feature = "alloc")]
    pub fn to_test(number: usize) -> Self {
        Self((number as u32).to_le_bytes())
    }

    #[cfg(feature = "alloc")]
    pub fn to_state(number: usize, is_open: bool) -> Self {
        Self((number as u32 | Self::STATE | if is_open { Self::OPEN } else { 0 }).to_le_bytes())
    }

    fn has(self, flag: u32) -> bool {
        u32::from_le_bytes(self.0) & flag != 0
    }

    fn number(self) -> usize {
        (u32::from_le_bytes(self.0) & (Self::OPEN - 1)) as usize
    }

    /// Whether the rule would fail if the step that led here were repeated for ever.
    pub fn is_open(self) -> bool {
        self != Self::BROKEN && self.has(Self::OPEN)
    }
}

/// It leads only to earlier tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Test {
    pub proposition: u8,
    /// If false, and if true.
    pub next: [Link; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rule {
    pub start: Link,
    /// What `bound` counts.
    pub unit: u8,
    /// How long the rule may stay open.
    pub bound: [u8; 8],
}

impl Rule {
    pub const UNBOUNDED: u8 = 0;
    pub const STEPS: u8 = 1;
    pub const TICKS: u8 = 2;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tables<'a> {
    /// Those of the rules, then those of the propositions.
    pub names: Names<'a>,
    pub rules: &'a [Rule],
    states: &'a [Link],
    tests: &'a [Test],
}

impl<'a> Tables<'a> {
    pub fn load(bytes: &'a [u8]) -> Result<Self, FormulaError> {
        let [names, rules, states, tests] = FORMAT.open(bytes)?;
        let (names, rules, states, tests) = (Names::new(names)?, records(rules)?, records(states)?, records(tests)?);
        Some(Self { names, rules, states, tests }).filter(Self::is_valid).ok_or(FormulaError::Damaged)
    }

    fn is_valid(&self) -> bool {
        let Some(propositions @ ..=64) = self.names.count().checked_sub(self.rules.len()) else { return false };
        let is_state = |link: Link| link.has(Link::STATE) && link.number() < self.states.len();
        let leads_below = |link: Link, tests: usize| {
            link == Link::BROKEN || is_state(link) || (!link.has(Link::STATE | Link::OPEN) && link.number() < tests)
        };
        self.rules.iter().all(|rule| is_state(rule.start) && rule.unit <= Rule::TICKS)
            && self.states.iter().all(|&root| leads_below(root, self.tests.len()))
            && self.tests.iter().enumerate().all(|(number, test)| {
                usize::from(test.proposition) < propositions && test.next.iter().all(|&it| leads_below(it, number))
            })
    }

    /// Where a step leads from a state.
    #[inline]
    pub fn follow(&self, state: Link, values: u64) -> Link {
        let mut link = self.states[state.number()];
        while !link.has(Link::STATE) {
            let test = &self.tests[link.number()];
            link = test.next[(values >> test.proposition & 1) as usize];
        }
        link
    }
}
