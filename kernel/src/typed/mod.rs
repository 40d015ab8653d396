//! Checks a state machine that is written in Rust, with counterexamples in its own types.
//!
//! ```
//! use gimlet_kernel::typed::{Checker, Fair, Machine, Property, pack};
//!
//! #[derive(Clone, Copy, Debug, PartialEq)]
//! enum Light { Red, Waiting, Green }
//! pack!(enum Light { Red, Waiting, Green });
//!
//! struct Crossing;
//! impl Machine for Crossing {
//!     type State = [Light; 2];
//!     type Action = usize;
//!     fn initial_states(&self) -> impl IntoIterator<Item = [Light; 2]> { [[Light::Red; 2]] }
//!     fn actions(&self, lights: &[Light; 2], offer: &mut impl FnMut(usize)) {
//!         (0..2).filter(|&road| lights[road] != Light::Waiting || lights[1 - road] != Light::Green).for_each(offer)
//!     }
//!     fn apply(&self, lights: &mut [Light; 2], &road: &usize) {
//!         lights[road] = [Light::Waiting, Light::Green, Light::Red][lights[road] as usize];
//!     }
//! }
//!
//! let properties: [Property<Crossing>; _] = [
//!     Property::always("safe", |_, lights| *lights != [Light::Green; 2]),
//!     Property::leads_to("served", |_, lights| lights[0] == Light::Waiting, |_, lights| lights[0] == Light::Green),
//! ];
//! let checker = Checker::new(&Crossing, &properties);
//!
//! // One road can starve the other, unless a road that is free again and again gets its turn.
//! let report = checker.check()?;
//! assert!(report["served"].trace.as_ref().is_some_and(|trace| trace.cycle_start.is_some()));
//! checker.fairness(&[Fair::strong_each(2, |_, &road| Some(road))]).assert_holds();
//! # Ok::<(), gimlet_kernel::typed::Error>(())
//! ```
//!
//! Without the feature `alloc`, [`Checker::start`] works in memory that you lend, and LTL comes as a ready-made
//! pattern or [compiled](Property::compiled) in `build.rs`.

mod adapter;
mod bits;
mod checker;
mod choice;
mod claim;
#[cfg(feature = "alloc")]
mod compile;
#[doc(hidden)]
pub mod derive;
mod outcome;
mod pack;
mod property;
mod replay;
#[cfg(feature = "alloc")]
mod report;
mod run;
mod temporal;

use core::hash::Hash;

pub use self::bits::{Reader, Writer};
pub use self::checker::Checker;
#[cfg(feature = "alloc")]
pub use self::compile::compile;
pub use self::outcome::Outcome;
pub use self::pack::Pack;
pub use self::property::{Fair, Predicate, Property};
pub use self::replay::Replay;
#[cfg(feature = "alloc")]
pub use self::report::{Report, Trace};
pub use self::run::{Progress, Run};
#[doc(inline)]
pub use crate::__pack as pack;
pub use crate::sections::FormulaError;

/// States, and the actions that lead from one to another.
///
/// Every method must give the same answer, in the same order, each time it is asked. Where the outcome of an action is
/// open, offer an action for each outcome.
pub trait Machine {
    /// All that changes. `==` must tell apart any two states that behave differently, as the derived one does.
    type State: Pack + Clone + PartialEq;
    /// One step. Its hash must tell it from the other actions of a state, as the derived one does.
    type Action: Hash;

    /// Where a run may start.
    fn initial_states(&self) -> impl IntoIterator<Item = Self::State>;

    /// Offers each action that is enabled in the state.
    fn actions(&self, state: &Self::State, offer: &mut impl FnMut(Self::Action));

    /// Carries out an action that the state offered.
    fn apply(&self, state: &mut Self::State, action: &Self::Action);

    /// Whether a run may end here. A state with no action is otherwise a deadlock.
    fn is_final(&self, _state: &Self::State) -> bool {
        false
    }

    /// Which process takes the action. It only helps to shorten and to sample.
    fn actor(&self, _action: &Self::Action) -> u16 {
        0
    }

    /// What the action does, without regard to who does it. It only helps the EDA, which learns what kind follows
    /// which, so give alike processes' actions the same number. By default each action is of its own kind.
    #[inline(always)]
    fn kind(&self, action: &Self::Action) -> u32 {
        (choice::of_action(action) >> 32) as u32
    }
}

/// Why a check cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A formula is wrong or too large. The diagnostic's file is the name of the property.
    #[cfg(feature = "alloc")]
    #[error("{}{}{}", .0, .0.help.as_ref().map_or("", |_| "; "), .0.help.as_deref().unwrap_or(""))]
    Formula(alloc::boxed::Box<crate::Diagnostic>),
    /// A compiled formula cannot be loaded.
    #[error("the formula of `{property}` cannot be loaded")]
    Compiled {
        /// The property's name.
        property: &'static str,
        /// What is wrong with the bytes.
        source: FormulaError,
    },
    /// A name in a formula has no predicate, or more than one.
    #[error("each name in the formula of `{property}` needs exactly one predicate")]
    Predicates {
        /// The property's name.
        property: &'static str,
    },
    /// There are more than 256 [`Fair`] groups.
    #[error("there may be at most 256 fairness groups")]
    TooManyGroups,
    /// Every property would hold for want of a run.
    #[error("the machine has no initial state")]
    NoInitialState,
}
