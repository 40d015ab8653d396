//! The choices of the abstraction loop, and the strategy that a check's options come to.

use serde::{Deserialize, Serialize};

use crate::check::Options;
use crate::prove::{Strategy, Textbook};
use crate::solve::Separation;
use crate::system::Engine;

/// Where the first predicates of an abstraction come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Predicates {
    /// The `Predicate` and `Abstract` items alone.
    Given,
    /// Those, and the comparisons in the property, the guards and the initial condition.
    Auto,
}

/// How a spurious counterexample yields new predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Refinement {
    /// It does not: the check ends there, inconclusive.
    None,
    /// From its weakest preconditions.
    Wp,
    /// From Farkas interpolants, and from weakest preconditions where there are none.
    Interpolate,
}

impl Options {
    pub(in crate::check) fn textbook(&self) -> Option<Textbook> {
        let separation = match self.refine {
            Some(Refinement::None) => None,
            Some(Refinement::Wp) => Some(Separation::Precondition),
            Some(Refinement::Interpolate) | None => Some(Separation::Sum),
        };
        let is_asked_for = self.predicates.is_some() || self.refine.is_some();
        is_asked_for.then_some(Textbook { is_given: self.predicates == Some(Predicates::Given), separation })
    }

    pub(super) fn strategy(&self) -> Strategy {
        match (self.engine, self.textbook()) {
            (Engine::Bmc, _) => Strategy::Bmc { depth: self.depth.unwrap_or(u32::MAX), inducts: true },
            (Engine::Bdd, _) => Strategy::Bdd,
            (_, Some(textbook)) => Strategy::Textbook(textbook),
            (Engine::Cegar, None) => Strategy::Cegar,
            _ => Strategy::All,
        }
    }
}
