//! Chooses one of a state's edges while they are listed, so that none has to be stored.
//!
//! Each edge gets a score, and the highest wins. An action scores the logarithm of its weight plus Gumbel noise that
//! all its edges share, so it wins in proportion to its weight however many processes offer it.

use rand_core::RngCore;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::EdaSettings;
use super::grams::{Grams, History};
use super::table::mix;
use crate::memory::Workspace;
use crate::system::{Edge, Label};

/// The probability of preferring the enabled actions that the model lacks in this context.
const LACKING: f32 = 0.002;
/// How far an explorer's weights spread, as a natural logarithm. The widest makes them strict priorities.
const SPREADS: [f32; 4] = [3.0, 8.0, 1000.0, 1000.0];
/// How often an explorer may go against its bias. Some bugs need a rare action just once, at the right moment.
const WHIMS: [f32; 6] = [0.0, 0.0, 0.0, 0.02, 0.1, 0.25];

pub(super) fn happens(random: &mut Random, probability: f32) -> bool {
    fraction(random.next_u64()) < probability
}

pub(super) fn below(random: &mut Random, limit: u32) -> u32 {
    ((u64::from(random.next_u32()) * u64::from(limit)) >> 32) as u32
}

/// Strictly between 0 and 1.
fn fraction(bits: u64) -> f32 {
    ((bits >> 41) as f32 + 0.5) / (1 << 23) as f32
}

/// How actions are weighted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Weights {
    /// Every edge alike.
    Uniform,
    Learned,
    /// At random, with this spread, and the same all along the path.
    Biased(f32),
}

/// Which actor moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Schedule {
    /// Any that offers the chosen action.
    Free,
    /// The first that can, in a random order, so that a few run far ahead.
    Ranked,
    /// Each in turn, which is fair and soon repeats a state.
    Rotating,
}

/// The habits of one path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Temper {
    pub weights: Weights,
    schedule: Schedule,
    /// A claim that may stay where it is considers leaving on one step in 2 to this power.
    claim_patience: u32,
    /// The share of steps on which the weights are ignored.
    whims: f32,
    pub seed: u64,
}

impl Temper {
    pub fn plain(weights: Weights) -> Self {
        Self { weights, schedule: Schedule::Free, claim_patience: 0, whims: 0.0, seed: 0 }
    }

    /// Follows the model, and half of the time also the schedule of its parent, which the model cannot express.
    pub fn offspring(parent: Self, random: &mut Random) -> Self {
        let own = Self { claim_patience: claim_patience(random), ..Self::plain(Weights::Learned) };
        if happens(random, 0.5) { Self { schedule: parent.schedule, seed: parent.seed, ..own } } else { own }
    }

    /// Uniform choices all make much the same path in a large system. A lasting bias reaches its corners.
    pub fn explorer(random: &mut Random) -> Self {
        let spread = SPREADS.get(below(random, SPREADS.len() as u32 + 1) as usize);
        let schedules = [Schedule::Free, Schedule::Free, Schedule::Ranked, Schedule::Ranked, Schedule::Rotating];
        Self {
            weights: spread.map_or(Weights::Uniform, |&spread| Weights::Biased(spread)),
            schedule: schedules[below(random, schedules.len() as u32) as usize],
            claim_patience: claim_patience(random),
            whims: WHIMS[below(random, WHIMS.len() as u32) as usize],
            seed: random.next_u64(),
        }
    }
}

fn claim_patience(random: &mut Random) -> u32 {
    below(random, 16).saturating_sub(7)
}

/// An edge that was picked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub label: Label,
    pub action: u32,
}

pub(super) struct Picker<'a> {
    grams: &'a Grams,
    temper: Temper,
    contexts: [u64; EdaSettings::MAX_CONTEXT as usize + 1],
    /// The lengths of context to look an action up in.
    shortest_context: usize,
    longest_context: usize,
    prefers_lacking: bool,
    claim_may_leave: bool,
    previous: Label,
    /// The edge to pick if it is there.
    pub wanted: Option<Label>,
    noise: u64,
    /// Recent actions and their scores, since many processes offer the same few.
    known: [Option<(u32, u32)>; 8],
    best_score: (u64, u64),
    pub best: Option<Pick>,
}

impl<'a> Picker<'a> {
    #[inline(never)]
    pub fn new(
        settings: &EdaSettings,
        grams: &'a Grams,
        temper: Temper,
        (history, previous): (&History, Label),
        random: &mut Random,
    ) -> Self {
        let is_mutated = happens(random, settings.mutation);
        let weights = if happens(random, temper.whims) { Weights::Uniform } else { temper.weights };
        Self {
            grams,
            temper: if is_mutated { Temper::plain(Weights::Uniform) } else { Temper { weights, ..temper } },
            contexts: history.contexts(settings.context_len()),
            shortest_context: if settings.is_refined { 0 } else { settings.context_len() },
            longest_context: settings.context_len(),
            prefers_lacking: happens(random, LACKING),
            claim_may_leave: below(random, 1 << temper.claim_patience) == 0,
            previous,
            wanted: None,
            noise: random.next_u64(),
            known: [None; 8],
            best_score: (0, 0),
            best: None,
        }
    }

    #[inline]
    pub fn consider(&mut self, workspace: &Workspace, edge: &Edge) {
        let label = edge.label();
        let is_forced = edge.fault.is_some() || self.wanted == Some(label);
        let claim = match label.claim == self.previous.claim && !self.claim_may_leave {
            true => u32::MAX >> 1,
            false => mix(!self.noise, label.claim.into()) as u32 >> 2,
        };
        let actor = match self.temper.schedule {
            Schedule::Free => 0,
            Schedule::Ranked => mix(!self.temper.seed, label.actor.into()) as u32,
            Schedule::Rotating => self.previous.actor.wrapping_sub(label.actor),
        };
        let precedence = u64::from(is_forced) << 63 | u64::from(claim) << 32 | u64::from(actor);
        if precedence < self.best_score.0 {
            return;
        }
        let action = self.action_score(workspace, edge.action);
        let score = (precedence, u64::from(action) << 32 | mix(self.noise.rotate_left(17), edge.choice) >> 32);
        if score >= self.best_score {
            (self.best_score, self.best) = (score, Some(Pick { label, action: edge.action }));
        }
    }

    #[inline]
    fn action_score(&mut self, workspace: &Workspace, action: u32) -> u32 {
        let place = action as usize % self.known.len();
        match self.known[place] {
            Some((known, score)) if known == action => score,
            _ => self.known[place].insert((action, self.weigh(workspace, action))).1,
        }
    }

    /// A tier in the top four bits, which is the length of the longest context that has the action, then the race.
    fn weigh(&self, workspace: &Workspace, action: u32) -> u32 {
        let race = |log_weight: f32| {
            let gumbel = -libm::logf(-libm::logf(fraction(mix(self.noise, action.into()))));
            ((log_weight + gumbel + 8.0) * 65536.0) as u32
        };
        match self.temper.weights {
            Weights::Uniform => 0,
            Weights::Biased(spread) => race(spread * fraction(mix(self.temper.seed, action.into()))),
            Weights::Learned => {
                let mut lengths = (self.shortest_context..=self.longest_context).rev();
                match lengths.find_map(|len| Some((len, self.grams.count(workspace, self.contexts[len], action)?))) {
                    found if self.prefers_lacking && found.is_none_or(|(len, _)| len < self.longest_context) => {
                        u32::MAX
                    }
                    Some((len, count)) => (len as u32 + 1) << 28 | race(libm::logf(count as f32)),
                    None => 0,
                }
            }
        }
    }
}
