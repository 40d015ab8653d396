//! Shares `--time` among models, so that one that takes long costs the others nothing that they need.
//!
//! Each first gets a brief try. Those that it does not settle then share what is left equally, in the order of the
//! arguments, and start again for as long as they can have more time than they had.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use gimlet_kernel::{Report, Verdict};

/// The first tries together take at most this fraction of the time.
const FIRST_TRIES: u32 = 10;

pub struct Turns {
    deadline: Option<Instant>,
    /// The rest of this round and the next round: each model, and the time that it had, if any.
    waiting: VecDeque<(usize, Option<Duration>)>,
    later: VecDeque<(usize, Option<Duration>)>,
    first_try: Duration,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Turn {
    /// Search until this time, and if it runs out, ask for [`Turns::again`].
    Search(Option<Instant>),
    /// It cannot have more time than it had.
    Settle,
}

impl Turns {
    pub fn new(models: usize, now: Instant, deadline: Option<Instant>) -> Self {
        let left = deadline.map_or(Duration::ZERO, |deadline| deadline.saturating_duration_since(now));
        let first_try = left / FIRST_TRIES / models.max(1) as u32;
        Self { deadline, waiting: (0..models).map(|model| (model, None)).collect(), later: VecDeque::new(), first_try }
    }

    pub fn next(&mut self, now: Instant) -> Option<(usize, Turn)> {
        if self.waiting.is_empty() {
            self.waiting.append(&mut self.later);
        }
        let (model, had) = self.waiting.pop_front()?;
        let Some(deadline) = self.deadline else { return Some((model, Turn::Search(None))) };
        let share = deadline.saturating_duration_since(now) / (self.waiting.len() as u32 + 1);
        let turn = match had {
            None if self.waiting.len() + self.later.len() > 0 => Turn::Search(Some(now + share.min(self.first_try))),
            Some(had) if share <= had => Turn::Settle,
            _ => Turn::Search(Some(now + share)),
        };
        Some((model, turn))
    }

    pub fn again(&mut self, model: usize, had: Duration) {
        self.later.push_back((model, Some(had)));
    }
}

/// A search that started again may be stopped before it is as far as it once was.
pub fn keep_verdicts(report: &mut Report, earlier: Report) {
    let is_open = |verdict| matches!(verdict, Verdict::Inconclusive(_));
    for (outcome, earlier) in report.results.iter_mut().zip(earlier.results) {
        if is_open(outcome.verdict) && !is_open(earlier.verdict) {
            *outcome = earlier;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of each search, in a run of 100 whose models need so many.
    fn searches(needs: &[u64]) -> Vec<(usize, u64)> {
        let mut now = Instant::now();
        let (mut turns, mut log) = (Turns::new(needs.len(), now, Some(now + Duration::from_secs(100))), Vec::new());
        while let Some((model, turn)) = turns.next(now) {
            let Turn::Search(Some(until)) = turn else { continue };
            let needed = Duration::from_secs(needs[model]);
            let spent = needed.min(until - now);
            if spent < needed {
                turns.again(model, spent);
            }
            log.push((model, spent.as_secs()));
            now += spent;
        }
        log
    }

    #[test]
    fn time_goes_to_the_models_that_need_it() {
        assert_eq!(searches(&[999]), [(0, 100)]);
        assert_eq!(searches(&[999, 1]), [(0, 5), (1, 1), (0, 94)]);
        assert_eq!(searches(&[1, 999]), [(0, 1), (1, 99)]);
        assert_eq!(searches(&[999, 999]), [(0, 5), (1, 5), (0, 45), (1, 45)]);
        assert_eq!(searches(&[999, 20]), [(0, 5), (1, 5), (0, 45), (1, 20)]);
    }
}
