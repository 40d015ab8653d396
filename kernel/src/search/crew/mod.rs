//! A search on threads that the host supplies.
//!
//! The work comes in rounds of bounded fuel, and between rounds one thread has the search to itself. A wide level of a
//! breadth-first search is shared by all threads. Any other work stays with one, and scouts run beside it.
//!
//! The threads' buffers and the scouts' memory are set aside from the end of the budget, which a search reaches last,
//! and go back to it when it needs them. Only a few hundred bytes for each thread come from the allocator.

mod level;
mod rebuild;
mod scouts;
mod tables;

use alloc::{boxed::Box, vec::Vec};

use self::level::Level;
use self::scouts::Scouts;
use super::Search;
use super::context::Context;
use super::pipeline::Pipeline;
use super::portfolio::TURNS_PER_SCOUT_TURN;
use crate::system::{Engine, TransitionSystem, Verdict};

/// The fuel that one thread burns alone, so that a small model starts no other, and that before scouts set out.
const HEAD_START: u64 = if cfg!(fuzzing) { 16 } else { 1 << 17 };
const SCOUTS_START: u64 = if cfg!(fuzzing) { 64 } else { 1 << 21 };
/// The most fuel for each thread in a round on a level, and in any other.
const SHARED_ROUND: u64 = 1 << 17;
const LONE_ROUND: u64 = 1 << 15;
/// A level of fewer states is done sooner than threads wake.
const MIN_WIDTH: u32 = if cfg!(fuzzing) { 4 } else { 1024 };
/// The scouts get one part in so many of the memory. While a level is shared they get as much fuel as on one thread.
const SCOUTS_SHARE: usize = 16;
const MAX_SCOUTS: usize = 4;
const MIN_SCOUT_BYTES: usize = if cfg!(fuzzing) { 1 << 14 } else { 1 << 20 };

/// Threads for [`Search::run_on`].
///
/// ```
/// struct Scoped(usize);
///
/// impl gimlet_kernel::Threads for Scoped {
///     fn count(&self) -> usize {
///         self.0
///     }
///
///     fn run(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
///         std::thread::scope(|scope| jobs.iter_mut().for_each(|job| _ = scope.spawn(job)));
///     }
/// }
/// ```
pub trait Threads {
    /// How many jobs can run at once.
    fn count(&self) -> usize;

    /// Calls each of at most [`Self::count`] jobs once, side by side, and returns when all have. No job waits for
    /// another, so it is only slow to run them in turn.
    fn run(&self, jobs: &mut [&mut (dyn FnMut() + Send)]);
}

/// Lends the system to a thread, which may take building it there.
pub(crate) type Lender<'a> = dyn Fn(&mut dyn FnMut(&dyn TransitionSystem)) + Sync + 'a;

type Job<'a> = Box<dyn FnMut() + Send + 'a>;

#[derive(Clone, Copy)]
struct Hands<'a> {
    threads: &'a dyn Threads,
    count: usize,
    system: &'a Lender<'a>,
}

impl Hands<'_> {
    fn run(&self, mut jobs: Vec<Job>) {
        match &mut jobs[..] {
            [only] => only(),
            jobs => self.threads.run(&mut jobs.iter_mut().map(|job| &mut **job as _).collect::<Vec<_>>()),
        }
    }

    fn run_all(&self, job: &(dyn Fn() + Sync)) {
        self.run((0..self.count).map(|_| Box::new(job) as Job).collect());
    }
}

/// The memory that is set aside is the scouts' and then the workers' desks, each laid out like the search's own buffers.
#[derive(Debug, Default)]
pub(super) struct Crew {
    level: Option<Level>,
    desks_len: usize,
    scouts: Scouts,
    scouts_len: usize,
    parties: u64,
    /// The fuel gauge after the last round, which tells whether the search has run alone since.
    spent: u64,
    pub bytes: u64,
    pub peak_bytes: u64,
}

impl<M: AsMut<[u8]>> Search<M> {
    /// Like [`Self::run`], with about `fuel` for each thread.
    ///
    /// A breadth-first search runs on all threads, and the scouts of [`Engine::Auto`] run beside whatever search there
    /// is. A conclusive verdict is that of one thread, as is the number of states when the property holds, but a
    /// counterexample may differ from run to run. A short search, or one in memory that is not aligned to 8 bytes,
    /// stays on the calling thread.
    pub fn run_on(
        &mut self,
        system: &(dyn TransitionSystem + Sync),
        fuel: u64,
        threads: &dyn Threads,
    ) -> Option<Verdict> {
        self.run_lent(system, &|use_system| use_system(system), fuel, threads)
    }

    pub(crate) fn run_lent(
        &mut self,
        system: &dyn TransitionSystem,
        lender: &Lender,
        mut fuel: u64,
        threads: &dyn Threads,
    ) -> Option<Verdict> {
        while fuel > 0 && self.pipeline.verdict().is_none() {
            let (before, is_early) = (self.spent, self.spent < HEAD_START);
            let hands = Hands { threads, count: if is_early { 1 } else { threads.count() }, system: lender };
            let burnt = if hands.count < 2 || self.pipeline.portfolio().is_none_or(|portfolio| portfolio.is_full) {
                self.disband();
                self.run(system, if is_early { fuel.min(HEAD_START - before) } else { fuel });
                self.spent - before
            } else {
                let mut crew = self.crew.take().unwrap_or_else(|| self.hire(hands.count));
                let burnt = self.round(&mut crew, system, hands, fuel);
                crew.bytes = crew.desks_len as u64 + crew.scouts.bytes();
                crew.peak_bytes = crew.peak_bytes.max(crew.bytes + (self.layout.reserved + self.ledger.used()) as u64);
                crew.spent = self.spent;
                self.crew = Some(crew);
                burnt
            };
            fuel = if self.pipeline.is_paused() { 0 } else { fuel.saturating_sub(burnt) };
        }
        self.pipeline.verdict()
    }

    fn hire(&mut self, threads: usize) -> Box<Crew> {
        let (mut crew, desk) = (Box::<Crew>::default(), self.layout.reserved);
        let workers = threads.min(self.layout.budget / 8 / desk);
        if workers > 1
            && self.pipeline.portfolio().is_some_and(|portfolio| portfolio.breadth_first().is_some())
            && self.parts().0.share().is_some()
            && let Some(len) = self.ledger.set_aside(workers * desk)
        {
            (crew.level, crew.desks_len) = (Some(Level::new(workers)), len);
            let desks = &mut self.memory.as_mut()[desk + self.ledger.capacity()..][..workers * desk];
            desks.chunks_mut(desk).for_each(|desk| desk[..self.layout.scratch].fill(0));
        }
        crew
    }

    /// Gives all memory back to the search.
    fn disband(&mut self) {
        if let Some(crew) = &mut self.crew {
            self.ledger.take_back(crew.desks_len + crew.scouts_len);
            **crew = Crew { parties: crew.parties, peak_bytes: crew.peak_bytes, ..Crew::default() };
        }
    }

    fn manage_scouts(&mut self, crew: &mut Crew, system: &dyn TransitionSystem, threads: usize) {
        let (settings, share) = (self.pipeline.settings, self.layout.budget / SCOUTS_SHARE);
        let count = (threads - 1)
            .min(MAX_SCOUTS)
            .min(share / MIN_SCOUT_BYTES.max(4 * (self.layout.scratch + 2 * self.layout.state)));
        // A proof needs all the memory in one store.
        if self.ledger.used() > self.ledger.capacity() / 4 * 3 {
            self.ledger.take_back(core::mem::take(&mut crew.scouts_len));
            crew.scouts = Scouts::default();
        } else if (settings.engine, crew.scouts_len) == (Engine::Auto, 0)
            && self.spent >= SCOUTS_START
            && count > 0
            && self.ledger.used() < self.ledger.capacity() / 2
            && let Some(len) = self.ledger.set_aside(share)
        {
            let memory = &mut self.memory.as_mut()[self.layout.reserved + self.ledger.capacity()..][..len];
            (crew.scouts, crew.scouts_len) = (Scouts::new(system, settings, crew.parties, count, memory), len);
            crew.parties += 1;
        }
    }

    /// Returns the fuel that it took on each thread.
    fn round(&mut self, crew: &mut Crew, system: &dyn TransitionSystem, hands: Hands, fuel: u64) -> u64 {
        self.manage_scouts(crew, system, hands.count);
        let Self { memory, layout, ledger, pipeline, spent, .. } = self;
        let (layout, before) = (*layout, *spent);
        let (own, aside) = memory.as_mut().split_at_mut(layout.reserved + ledger.capacity());
        let (scouts_memory, desks) = aside.split_at_mut(crew.scouts_len);
        // Memory must not run out unseen within a round, while the scouts still have theirs.
        let fuel = fuel.min(layout.budget as u64 / 1024);

        let bfs = pipeline.portfolio().and_then(|portfolio| portfolio.breadth_first());
        let is_breadth_first = bfs.is_some();
        crew.level.iter_mut().filter(|_| crew.spent != before).for_each(Level::hand_back);
        let (mut is_short_of_memory, mut threads) = (!is_breadth_first && crew.level.is_some(), 1);
        if let (Some(level), Some(bfs)) = (&mut crew.level, bfs)
            && level.wants(bfs)
        {
            let (mut context, fuel) = (layout.context(system, own, ledger, before), fuel.min(SHARED_ROUND));
            // A round ends with its level.
            let expected = (fuel * hands.count as u64).min(u64::from(bfs.sweep.end.0 - bfs.sweep.next.0) * 4);
            let share = (expected / u64::from(TURNS_PER_SCOUT_TURN) / crew.scouts.count().max(1) as u64).min(fuel);
            let errands = crew.scouts.jobs(scouts_memory, hands, share);
            is_short_of_memory = level.round(bfs, &mut context, (layout, desks), (hands, fuel), errands).is_err();
            let is_level_done = bfs.sweep.is_done();
            pipeline.portfolio().into_iter().for_each(|portfolio| portfolio.pass(context.spent - before));
            pipeline.note_progress();
            if is_level_done {
                let until = context.spent + 1;
                pipeline.run(&mut context, until);
            }
            (*spent, threads) = (context.spent, hands.count as u64);
        } else {
            crew.level.iter_mut().for_each(Level::hand_back);
            let (fuel, lender) = (fuel.min(LONE_ROUND), hands.system);
            let mut jobs = crew.scouts.jobs(scouts_memory, hands, fuel);
            jobs.insert(
                0,
                Box::new(|| {
                    lender(&mut |system| {
                        let mut context = layout.context(system, own, ledger, *spent);
                        pipeline.run(&mut context, before + fuel);
                        *spent = context.spent;
                    });
                }),
            );
            hands.run(jobs);
            is_short_of_memory |= ledger.used() > ledger.capacity() / 16 * 15;
        }

        if let Some(winner) = crew.scouts.take_winner(scouts_memory) {
            adopt(winner, pipeline, &mut layout.context(system, own, ledger, *spent));
        }
        if is_short_of_memory {
            ledger.take_back(core::mem::take(&mut crew.desks_len) + core::mem::take(&mut crew.scouts_len));
            (crew.level, crew.scouts) = (None, Scouts::default());
        }
        (*spent - before).div_ceil(threads).max(1)
    }
}

/// Ends the main search for a scout's counterexample, unless it has one of its own.
fn adopt(mut winner: Search<&mut [u8]>, pipeline: &mut Pipeline, context: &mut Context) {
    let has_hit = |portfolio: &mut super::portfolio::Portfolio| {
        portfolio.breadth_first().is_some_and(|bfs| bfs.sweep.hit.is_some())
    };
    if pipeline.portfolio().is_some_and(|portfolio| !has_hit(portfolio)) {
        let (workspace, found) = winner.parts();
        pipeline.adopt(found, &workspace, context);
    }
}
