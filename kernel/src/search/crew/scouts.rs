//! Scouts that run beside the main search, each in memory of its own.

use alloc::{boxed::Box, vec::Vec};

use super::{Hands, Job};
use crate::search::{Search, Settings};
use crate::system::{Reason, TransitionSystem, Verdict};

/// Searches without their memory, which is a share each of one slice. They make only the rounds of scouts.
#[derive(Debug, Default)]
pub(super) struct Scouts(Vec<Option<Search<[u8; 0]>>>);

impl<M> Search<M> {
    fn with_memory<N>(self, memory: N) -> Search<N> {
        Search {
            memory,
            layout: self.layout,
            ledger: self.ledger,
            pipeline: self.pipeline,
            spent: self.spent,
            crew: None,
        }
    }
}

impl Scouts {
    /// Each `party` gets other seeds.
    pub fn new(system: &dyn TransitionSystem, settings: Settings, party: u64, count: usize, memory: &mut [u8]) -> Self {
        let scout = |(number, memory): (u64, &mut [u8])| {
            let seed = settings.seed ^ (party << 8 | number) << 40;
            let mut search = Search::new(system, Settings { seed, shorten: false, persist: true, ..settings }, memory);
            search.pipeline.only_scouts = true;
            Some(search.with_memory([]))
        };
        Self((1..).zip(memory.chunks_exact_mut(memory.len() / count)).map(scout).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().flatten().map(|scout| (scout.layout.reserved + scout.ledger.peak()) as u64).sum()
    }

    fn each<'a>(
        &'a mut self,
        memory: &'a mut [u8],
    ) -> impl Iterator<Item = (&'a mut Option<Search<[u8; 0]>>, &'a mut [u8])> {
        let share = (memory.len() / self.0.len().max(1)).max(1);
        self.0.iter_mut().zip(memory.chunks_exact_mut(share))
    }

    pub fn jobs<'a>(&'a mut self, memory: &'a mut [u8], hands: Hands<'a>, fuel: u64) -> Vec<Job<'a>> {
        let job = |(scout, memory): (&'a mut Option<Search<[u8; 0]>>, &'a mut [u8])| {
            Box::new(move || {
                let Some(mut search) = scout.take().map(|search| search.with_memory(&mut *memory)) else { return };
                (hands.system)(&mut |system| {
                    // Shortening what it has sampled is better done with all the memory.
                    if search.run(system, fuel).is_none() && search.statistics().best_steps.is_some() {
                        search.stop(system, Reason::Incomplete);
                    }
                });
                *scout = Some(search.with_memory([]));
            }) as Job
        };
        self.each(memory).map(job).collect()
    }

    /// A scout that has found a counterexample. One that proves the property is ignored: the main search will too.
    pub fn take_winner<'a>(&'a mut self, memory: &'a mut [u8]) -> Option<Search<&'a mut [u8]>> {
        self.each(memory).find_map(|(scout, memory)| {
            let winner = scout.take_if(|search| matches!(search.pipeline.verdict(), Some(Verdict::Violated(_))));
            winner.map(|search| search.with_memory(memory))
        })
    }
}
