//! Watches a running system, and reports the first step after which an LTL formula can no longer hold.
//!
//! ```
//! use gimlet_kernel::monitor::{Monitor, compile};
//!
//! let rules = compile(&["request", "grant"], &[("prompt", "[] (request -> <>[<=2] grant)")])?;
//! let mut monitor = Monitor::new(&rules.bytes)?;
//! let request = monitor.proposition("request").unwrap();
//!
//! assert!(monitor.step(request).is_ok());
//! assert!(monitor.step(0).is_ok());
//! assert_eq!(monitor.obligations().next().unwrap().to_string(), "`prompt` is open since step 0");
//! assert_eq!(monitor.step(0).unwrap_err().to_string(), "`prompt` is violated at step 2");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Monitor`] never allocates. Only `compile` needs the feature `alloc`, so firmware calls it from `build.rs` and
//! includes the bytes.
//!
//! | in a formula | meaning |
//! | --- | --- |
//! | `!` `&&` `\|\|` `->` `<->` `true` `false` | as usual |
//! | `[]` `<>` `X`, or `G` `F` | always, eventually, in the next step |
//! | `U` `W` `V` | until, weak until, release |
//! | `<>[<=k] q` | `q` in this step or one of the next `k` |
//! | `<>[<=k ticks] q` | `q` in this step or a later one, with at most `k` [ticks](Monitor::tick) between them |
//!
//! In a rule that is just `[] (p -> <>[<=k] q)`, `[] <>[<=k] q` or `<>[<=k] q`, the bound is a counter and may have any
//! size. Elsewhere it is spelt out by `X`, so it must be in steps, and small.

#[cfg(feature = "alloc")]
mod compile;
#[cfg(feature = "alloc")]
mod determinise;
mod tables;

use core::fmt;

#[cfg(feature = "alloc")]
pub use self::compile::{Compiled, compile};
use self::tables::{Link, Rule, Tables};
pub use crate::sections::FormulaError;

/// Follows up to `RULES` rules through one run, in 24 bytes each. A step tests each proposition at most once a rule.
///
/// Rules are followed one by one: two that only together can no longer hold are not reported until one of them cannot.
#[derive(Clone, Debug)]
pub struct Monitor<'a, const RULES: usize = 16> {
    tables: Tables<'a>,
    watches: [Watch; RULES],
    steps: u64,
    first_breach: Option<Breach<'a>>,
}

/// How one rule stands.
#[derive(Clone, Copy, Debug)]
struct Watch {
    state: Link,
    /// Whether a bounded rule is counting down.
    is_waiting: bool,
    /// The step at which it was broken, or since which it is open.
    since: u64,
    /// What is left of the bound.
    left: u64,
}

/// A rule that can no longer hold, whatever comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{rule}` is violated at step {step}")]
#[non_exhaustive]
pub struct Breach<'a> {
    /// The rule's name.
    pub rule: &'a str,
    /// Its place among the rules.
    pub index: usize,
    /// The step that broke it, from 0. If time ran out between two steps, the later one.
    pub step: u64,
}

/// A rule that is not broken, but still waits for something: it would fail if the last step were repeated for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obligation<'a> {
    /// The rule's name.
    pub rule: &'a str,
    /// Its place among the rules.
    pub index: usize,
    /// The step since which it has been open without a break.
    pub since: u64,
    /// If its bound is a counter, how many more steps or ticks it can wait.
    pub left: Option<u64>,
}

impl fmt::Display for Obligation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is open since step {}", self.rule, self.since)
    }
}

impl<'a> Monitor<'a> {
    /// Loads up to 16 compiled rules. The bytes are used in place, and need no alignment.
    ///
    /// # Errors
    ///
    /// If the bytes are not whole and valid, or have more rules than that.
    pub fn new(compiled: &'a [u8]) -> Result<Self, FormulaError> {
        Self::with_capacity(compiled)
    }
}

impl<'a, const RULES: usize> Monitor<'a, RULES> {
    /// Like [`Monitor::new`] with room for another number of rules, as in `Monitor::<2>::with_capacity(bytes)`.
    ///
    /// # Errors
    ///
    /// If the bytes are not whole and valid, or have more than `RULES` rules.
    pub fn with_capacity(compiled: &'a [u8]) -> Result<Self, FormulaError> {
        let tables = Tables::load(compiled)?;
        if tables.rules.len() > RULES {
            return Err(FormulaError::TooManyRules(tables.rules.len()));
        }
        let mut monitor = Self { tables, watches: [Watch::at(Link::BROKEN); RULES], steps: 0, first_breach: None };
        monitor.reset();
        Ok(monitor)
    }

    /// Starts a new run.
    pub fn reset(&mut self) {
        self.watches.iter_mut().zip(self.tables.rules).for_each(|(watch, rule)| *watch = Watch::at(rule.start));
        (self.steps, self.first_breach) = (0, None);
    }

    /// The names of the rules.
    pub fn rules(&self) -> impl Iterator<Item = &'a str> + use<'a, RULES> {
        self.tables.names.take(self.tables.rules.len())
    }

    /// The names of the propositions, from the lowest bit up.
    pub fn propositions(&self) -> impl Iterator<Item = &'a str> + use<'a, RULES> {
        self.tables.names.skip(self.tables.rules.len())
    }

    /// The bit that stands for a proposition in a step's values, as a mask.
    pub fn proposition(&self, name: &str) -> Option<u64> {
        self.propositions().position(|known| known == name).map(|bit| 1 << bit)
    }

    /// How many steps the run has had.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Takes the next step, in which exactly the propositions whose bits are set are true. It takes no ticks.
    ///
    /// # Errors
    ///
    /// The run's first breach, from the step that causes it on. The other rules are still followed.
    pub fn step(&mut self, values: u64) -> Result<(), Breach<'a>> {
        let (tables, step) = (self.tables, self.steps);
        self.steps += 1;
        self.advance(step, |watch, rule| watch.step(rule, tables.follow(watch.state, values), step))
    }

    /// Lets time pass. Only a step starts a deadline, but one can run out with no further step.
    ///
    /// # Errors
    ///
    /// As for [`Self::step`].
    pub fn tick(&mut self, ticks: u64) -> Result<(), Breach<'a>> {
        self.advance(self.steps, |watch, rule| rule.unit != Rule::TICKS || !watch.is_waiting || watch.spend(ticks))
    }

    fn advance(&mut self, step: u64, survives: impl Fn(&mut Watch, &Rule) -> bool) -> Result<(), Breach<'a>> {
        for (index, (watch, rule)) in self.watches.iter_mut().zip(self.tables.rules).enumerate() {
            if watch.state != Link::BROKEN && !survives(watch, rule) {
                *watch = Watch { since: step, ..Watch::at(Link::BROKEN) };
                let rule = self.tables.names.into_iter().nth(index).unwrap_or_default();
                self.first_breach.get_or_insert(Breach { rule, index, step });
            }
        }
        self.first_breach.map_or(Ok(()), Err)
    }

    /// The rules that are broken.
    pub fn breaches(&self) -> impl Iterator<Item = Breach<'a>> {
        self.rules().zip(&self.watches).enumerate().filter_map(|(index, (rule, watch))| {
            (watch.state == Link::BROKEN).then_some(Breach { rule, index, step: watch.since })
        })
    }

    /// What would be left undone if the run ended here. Before the first step, every proposition counts as false.
    pub fn obligations(&self) -> impl Iterator<Item = Obligation<'a>> {
        self.rules().zip(&self.watches).enumerate().filter_map(|(index, (rule, watch))| {
            let left = watch.is_waiting.then_some(watch.left);
            watch.state.is_open().then_some(Obligation { rule, index, since: watch.since, left })
        })
    }
}

impl Watch {
    fn at(state: Link) -> Self {
        Self { state, is_waiting: false, since: 0, left: 0 }
    }

    /// False if that is more than is left.
    fn spend(&mut self, amount: u64) -> bool {
        self.left.checked_sub(amount).map(|left| self.left = left).is_some()
    }

    /// False if the step breaks the rule.
    fn step(&mut self, rule: &Rule, next: Link, step: u64) -> bool {
        if step == 0 || !self.state.is_open() {
            (self.since, self.left) = (step, u64::from_le_bytes(rule.bound));
        } else if rule.unit == Rule::STEPS {
            self.spend(1);
        }
        (self.state, self.is_waiting) = (next, next.is_open() && rule.unit != Rule::UNBOUNDED);
        next != Link::BROKEN && !(self.is_waiting && rule.unit == Rule::STEPS && self.left == 0)
    }
}
