//! The methods of shortening, and the order in which they take turns.

use super::bystanders::take_nearest;
use crate::system::Actors;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Look for a finite counterexample of any length in place of a lasso.
    FiniteWitness,
    Exact,
    DropActors,
    DropDetours,
    DropStretches,
    /// Drop one edge, and let any other actor whose move has become impossible make another.
    Improvise,
    Shortcuts,
    /// Find out who could move but does not, for the next two.
    Census,
    /// An exact search in which only the actors of the path move.
    SameActors,
    /// The same with this one actor more, who may do the job of others sooner.
    OneMoreActor(u8),
    /// Breed variants of the path with the EDA.
    Resample,
    LastExact,
}

impl Method {
    /// How many turns' fuel it may burn without a gain. Replaying touches little memory, so its fuel burns fast.
    pub fn turns(self) -> u64 {
        if matches!(self, Self::DropDetours | Self::DropStretches | Self::Improvise) { 6 } else { 1 }
    }
}

/// The methods that repeat. The census brings the searches among some actors with it.
const ROUND: [Method; 7] = [
    Method::DropActors,
    Method::DropDetours,
    Method::DropStretches,
    Method::Improvise,
    Method::Census,
    Method::Shortcuts,
    Method::Resample,
];

#[derive(Debug, Default)]
pub(super) struct Rota {
    /// The place in the round of the next method.
    next: usize,
    /// How many methods of the round have started on the present path.
    fruitless: usize,
    /// The idle actors that have yet to be tried as newcomers.
    pub bystanders: Actors,
}

impl Rota {
    pub fn note_gain(&mut self) {
        self.fruitless = 0;
    }

    /// `may_widen` says whether a search among some actors is worth repeating with another.
    #[inline(never)]
    pub fn after(&mut self, method: Method, may_widen: bool, idle: &Actors) -> Option<Method> {
        let newcomer = match method {
            Method::LastExact => return None,
            Method::FiniteWitness => return Some(Method::Exact),
            Method::Census if self.bystanders != Actors::default() => return Some(Method::SameActors),
            Method::SameActors | Method::OneMoreActor(_) if may_widen => take_nearest(&mut self.bystanders, idle),
            _ => None,
        };
        Some(match newcomer {
            Some(actor) => Method::OneMoreActor(actor),
            None if self.fruitless == ROUND.len() => Method::LastExact,
            None => {
                let method = ROUND[self.next];
                (self.next, self.fruitless) = ((self.next + 1) % ROUND.len(), self.fruitless + 1);
                method
            }
        })
    }
}
