//! Searches any [`TransitionSystem`] inside one slice of memory, with no allocator.
//!
//! ```
//! use gimlet_kernel::search::{Search, Settings};
//! use gimlet_kernel::system::{Cursor, Edge, Enumeration, TransitionSystem, Visitor};
//! use gimlet_kernel::{Verdict, Violation};
//!
//! /// Adds 2 or 3 to a counter while it is below 7. Only 7 is a good place to stop.
//! struct Counter;
//!
//! impl TransitionSystem for Counter {
//!     fn max_state_len(&self) -> usize {
//!         1
//!     }
//!
//!     fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, _: &mut [u8], visit: &mut Visitor) -> Enumeration {
//!         let targets: &[u8] = match state {
//!             None => &[0],
//!             Some(&[count @ ..7]) => &[count + 2, count + 3],
//!             Some(_) => &[],
//!         };
//!         while let Some(&target) = targets.get(cursor.position as usize) {
//!             let edge = Edge::new(cursor.position, 0);
//!             cursor.position += 1;
//!             if visit(&edge, Some(&[target])).is_break() {
//!                 return Enumeration::Paused;
//!             }
//!         }
//!         Enumeration::Complete
//!     }
//!
//!     fn is_valid_end(&self, state: &[u8], _: &mut [u8]) -> bool {
//!         state == [7]
//!     }
//! }
//!
//! let mut search = Search::new(&Counter, Settings::default(), [0; 8192]);
//! assert_eq!(search.run(&Counter, u64::MAX), Some(Verdict::Violated(Violation::Deadlock)));
//! assert_eq!(search.witness().map(|witness| witness.steps), Some(3));
//! ```

mod astar;
mod batch;
mod bfs;
mod bitstate;
#[cfg(feature = "alloc")]
mod bulk;
mod cheapest;
mod codes;
mod components;
mod context;
#[cfg(feature = "threads")]
mod crew;
mod dfs;
mod dictionary;
mod divide;
mod eda;
mod finder;
mod heuristic;
mod index;
mod path;
mod pipeline;
mod portfolio;
#[cfg(feature = "alloc")]
mod sample;
mod shorten;
mod store;
mod sweep;
mod tour;
mod tree;
mod walk;

use self::batch::Batch;
pub use self::bitstate::Coverage;
use self::context::Context;
#[cfg(feature = "threads")]
pub use self::crew::Threads;
pub use self::eda::{EdaSettings, Generation, Gram};
use self::pipeline::Pipeline;
use crate::memory::{Ledger, Workspace};
use crate::system::{Cut, Engine, Reason, TransitionSystem, Verdict};

/// How to search. Start from the default and change fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What counts as a violation.
    pub goal: Goal,
    /// The way to search.
    pub engine: Engine,
    /// The most steps on a path. A search that this cuts is inconclusive.
    pub depth: Option<u32>,
    /// Look for a shorter counterexample after finding one.
    pub shorten: bool,
    /// The source of every random choice.
    pub seed: u64,
    /// What [`Engine::AStar`] multiplies its estimate by: 0 goes by steps alone, and infinity by the estimate alone.
    pub weight: f32,
    /// How [`Engine::Eda`] and [`Engine::Random`] sample, alone or within [`Engine::Auto`].
    pub eda: EdaSettings,
    /// The caller will stop the search in time, so sampling need not give up for having burnt much fuel.
    pub persist: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            goal: Goal::Faults,
            engine: Engine::Auto,
            depth: None,
            shorten: true,
            seed: 0,
            weight: 2.0,
            eda: EdaSettings::default(),
            persist: false,
        }
    }
}

/// The violations that a system can have. A fault or a deadlock is reported under every goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Faults and deadlocks. The system has no accepting state.
    Faults,
    /// Fair accepting cycles.
    Cycles,
    /// Both. After finding a cycle the search looks for a fault, which is the plainer evidence.
    FaultsAndCycles,
}

/// How much a search has done.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// The engine that gave the verdict, or that has come furthest.
    pub engine: Engine,
    /// The distinct states that it stored, transient ones aside.
    pub states: u64,
    /// The edges that it followed.
    pub transitions: u64,
    /// Why it does not cover every run.
    pub cut: Option<Cut>,
    /// The fuel that all engines have burnt.
    pub fuel: u64,
    /// The part of the memory in use.
    pub bytes: u64,
    /// The most that was in use at once.
    pub peak_bytes: u64,
    /// The length of the best counterexample so far, which a sampler may not yet have replayed.
    pub best_steps: Option<u64>,
    /// If that engine is the EDA, its last whole generation.
    pub generation: Option<Generation>,
    /// If that engine is [`Engine::Bitstate`], how much it has seen.
    pub coverage: Option<Coverage>,
}

/// The shape of a replayed counterexample, whose edges [`Search::choices`] lists.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// The cost of all its edges.
    pub steps: u64,
    /// For a lasso, the index of the first choice of the cycle.
    pub cycle_start: Option<usize>,
    /// Whether no counterexample has fewer steps.
    pub is_shortest: bool,
}

/// The reserved start of the memory: the system's scratch, room for one state, and the batch.
#[derive(Clone, Copy, Debug)]
struct Layout {
    scratch: usize,
    state: usize,
    reserved: usize,
    budget: usize,
}

impl Layout {
    #[inline(always)]
    fn split(self, reserved: &mut [u8]) -> (&mut [u8], &mut [u8], Batch<'_>) {
        let (scratch, rest) = reserved.split_at_mut(self.scratch);
        let (state, batch) = rest.split_at_mut(tree::buffer_len(self.state));
        (scratch, state, Batch::new(self.budget, self.state, batch))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn context<'a>(
        self,
        system: &'a dyn TransitionSystem,
        memory: &'a mut [u8],
        ledger: &'a mut Ledger,
        spent: u64,
    ) -> Context<'a> {
        let (reserved, pages) = memory.split_at_mut(self.reserved);
        let (scratch, state, batch) = self.split(reserved);
        Context { system, workspace: Workspace::new(pages, ledger), scratch, state, batch, spent }
    }
}

/// A search that can be paused and resumed. `memory` is its whole budget and need not be zeroed.
///
/// Every call must be given the same system. The result depends on the size of the memory, but not on how the fuel is
/// sliced.
#[derive(Debug)]
pub struct Search<M> {
    memory: M,
    layout: Layout,
    ledger: Ledger,
    pipeline: Pipeline,
    spent: u64,
    #[cfg(feature = "threads")]
    crew: Option<alloc::boxed::Box<crew::Crew>>,
}

impl<M: AsMut<[u8]>> Search<M> {
    /// With too little memory, the verdict is inconclusive.
    #[inline(always)]
    pub fn new(system: &dyn TransitionSystem, settings: Settings, mut memory: M) -> Self {
        let (budget, scratch, state) = (memory.as_mut().len(), system.scratch_len(), system.max_state_len());
        // A batch addresses its states with 32 bits.
        let fits = state <= budget.min(1 << 30) && scratch <= budget - state;
        let buffers = || tree::buffer_len(state) + Batch::scratch_len(budget, state) + 63;
        let needed = fits.then(|| scratch.checked_add(buffers())).flatten();
        let reserved = needed.map(|needed| needed & !63).filter(|&reserved| reserved <= budget);
        Self {
            memory,
            layout: Layout { scratch, state, reserved: reserved.unwrap_or(0), budget },
            ledger: Ledger::new(reserved.map_or(0, |reserved| budget - reserved)),
            pipeline: Pipeline::new(settings, reserved.is_some()),
            spent: 0,
            #[cfg(feature = "threads")]
            crew: None,
        }
    }

    /// Works until there is a verdict or `fuel` is burnt. An edge burns one unit, and more if its state is long or
    /// its [`effort`](crate::system::Edge::effort) says so. A call may overrun by one batch of 384 edges, or by the
    /// edges of one state on a counterexample.
    pub fn run(&mut self, system: &dyn TransitionSystem, fuel: u64) -> Option<Verdict> {
        let until = self.spent.saturating_add(fuel);
        self.drive(system, |pipeline, context| pipeline.run(context, until))
    }

    /// Ends the search now: inconclusive for `reason`, unless it has a verdict or a counterexample.
    pub fn stop(&mut self, system: &dyn TransitionSystem, reason: Reason) -> Verdict {
        let verdict = self.drive(system, |pipeline, context| _ = pipeline.stop(context, reason));
        verdict.unwrap_or(Verdict::Inconclusive(reason))
    }

    fn drive(
        &mut self,
        system: &dyn TransitionSystem,
        work: impl FnOnce(&mut Pipeline, &mut Context),
    ) -> Option<Verdict> {
        if self.pipeline.verdict().is_none() {
            let mut context = self.layout.context(system, self.memory.as_mut(), &mut self.ledger, self.spent);
            work(&mut self.pipeline, &mut context);
            self.spent = context.spent;
        }
        self.pipeline.verdict()
    }

    /// The figures so far.
    pub fn statistics(&self) -> Statistics {
        let Pipeline { engine, tally, generation, coverage, .. } = self.pipeline;
        let statistics = Statistics {
            engine,
            states: tally.states,
            transitions: tally.transitions,
            cut: tally.cut,
            fuel: self.spent,
            bytes: (self.layout.reserved + self.ledger.used()) as u64,
            peak_bytes: (self.layout.reserved + self.ledger.peak()) as u64,
            best_steps: self.witness().map(|witness| witness.steps).or(self.pipeline.sampled_steps),
            generation,
            coverage,
        };
        #[cfg(feature = "threads")]
        if let Some(crew) = &self.crew {
            let (bytes, peak_bytes) = (statistics.bytes + crew.bytes, statistics.peak_bytes.max(crew.peak_bytes));
            return Statistics { bytes, peak_bytes, ..statistics };
        }
        statistics
    }

    /// The best counterexample so far.
    pub fn witness(&self) -> Option<Witness> {
        let path = self.pipeline.counterexample.as_ref()?;
        Some(Witness { steps: path.steps, cycle_start: path.cycle_start, is_shortest: self.pipeline.is_shortest })
    }

    /// The choice of each edge of the [`witness`](Self::witness), starting with the initial edge.
    pub fn choices(&mut self) -> impl Iterator<Item = u64> {
        let (workspace, pipeline) = self.parts();
        let labels = pipeline.counterexample.as_ref().map(|path| &path.labels);
        (0..).map_while(move |index| {
            labels.filter(|labels| index < labels.len()).map(|labels| labels.get(&workspace, index).choice)
        })
    }

    /// One of [`Self::choices`], without a pass over those before it.
    pub(crate) fn choice(&mut self, index: usize) -> Option<u64> {
        let (workspace, pipeline) = self.parts();
        let labels = &pipeline.counterexample.as_ref()?.labels;
        (index < labels.len()).then(|| labels.get(&workspace, index).choice)
    }

    /// Gives [`Engine::Eda`] a model to sample its first generation from. Call it before [`Self::run`]. Grams that do
    /// not fit in the memory are left out.
    pub fn teach(&mut self, grams: impl IntoIterator<Item = Gram>) {
        let (mut workspace, pipeline) = self.parts();
        _ = grams.into_iter().try_for_each(|gram| pipeline.grams.add(&mut workspace, gram));
    }

    /// Once the EDA has given the verdict, the model that it learned.
    pub fn grams(&mut self) -> impl Iterator<Item = Gram> {
        let (workspace, pipeline) = self.parts();
        (0..).map_while(move |index| pipeline.grams.get(&workspace, index))
    }

    fn parts(&mut self) -> (Workspace<'_>, &mut Pipeline) {
        (Workspace::new(&mut self.memory.as_mut()[self.layout.reserved..], &mut self.ledger), &mut self.pipeline)
    }

    /// Gives the memory back. It starts with the system's scratch, as the search left it.
    pub fn into_memory(self) -> M {
        self.memory
    }
}
