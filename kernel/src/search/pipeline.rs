//! The stages from a first step to a verdict: find, retrace, replay, shorten.
//!
//! Verdicts are made here and nowhere else.
//!
//! A stage is large, so each is built in a function that is never inlined. Its copy is then off the stack before the
//! deep calls into the system, which firmware relies on.

mod remains;

use super::bitstate::Coverage;
use super::context::{Context, Tally};
use super::eda::{Generation, Grams};
use super::finder::HAS_BITSTATE;
use super::path::{Inconsistent, Path, Retrace};
use super::portfolio::{Finding, Portfolio};
use super::shorten::{Effort, Shortener};
use super::walk::{Omission, Walk, Walked};
use super::{Search, Settings};
use crate::memory::{Full, Stack};
use crate::system::{Conditions, Cut, Engine, Label, Reason, Verdict, Violation};

/// The least and the most fuel for one turn of a method of shortening. Between them it grows with the search.
const TURN_FUEL: (u64, u64) = (2_000_000, 10_000_000);
/// Only a host pauses a search or hands one over, so firmware leaves out the code for that.
const HAS_HOST: bool = cfg!(feature = "alloc");

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Stage {
    Starting,
    Finding(Portfolio),
    Retracing(Retrace),
    Replaying(Path, Walk),
    Shortening(Shortener),
    Done(Verdict),
}

#[derive(Debug)]
pub(super) struct Pipeline {
    pub settings: Settings,
    stage: Stage,
    pub engine: Engine,
    pub tally: Tally,
    /// Set only once it has been replayed.
    pub counterexample: Option<Path>,
    pub is_shortest: bool,
    pub sampled_steps: Option<u64>,
    pub generation: Option<Generation>,
    pub coverage: Option<Coverage>,
    /// [`Self::run`] returns when the main search has just run out of memory.
    pub pauses: bool,
    #[cfg(feature = "threads")]
    pub only_scouts: bool,
    /// The EDA's model, before it starts and after it ends.
    pub grams: Grams,
    /// Another search will shorten the counterexample.
    hands_over: bool,
    /// The fuel of the search that handed over the counterexample.
    inherited_fuel: Option<u64>,
}

/// A reduced search finds a counterexample, and an unreduced one shortens it.
#[cfg_attr(not(feature = "alloc"), allow(dead_code))]
impl<M: AsMut<[u8]>> Search<M> {
    pub(crate) fn leave_shortening(&mut self) {
        self.pipeline.hands_over = true;
    }

    /// Those of the [`witness`](Self::witness).
    pub(crate) fn label(&mut self, index: usize) -> Option<Label> {
        let (workspace, pipeline) = self.parts();
        let labels = &pipeline.counterexample.as_ref()?.labels;
        (index < labels.len()).then(|| labels.get(&workspace, index))
    }

    /// Starts from a counterexample that `engine` found for so much `fuel`. Call it before [`Self::run`].
    pub(crate) fn take_over(&mut self, labels: &[Label], cycle_start: Option<usize>, engine: Engine, fuel: u64) {
        let (mut workspace, pipeline) = self.parts();
        let mut path = Path { labels: Stack::default(), cycle_start, violation: Violation::Cycle, steps: 0 };
        (pipeline.engine, pipeline.inherited_fuel) = (engine, Some(fuel));
        match labels.iter().try_for_each(|&label| path.labels.push(&mut workspace, label)) {
            Ok(()) => pipeline.stage = Stage::Replaying(path, Walk::new(Omission::default(), u64::MAX)),
            Err(Full) => pipeline.give_up(Reason::Memory),
        }
    }
}

impl Pipeline {
    pub fn new(settings: Settings, has_scratch: bool) -> Self {
        let stage = if has_scratch { Stage::Starting } else { Stage::Done(Verdict::Inconclusive(Reason::Memory)) };
        let engine = if settings.engine == Engine::Auto { Engine::Bfs } else { settings.engine };
        Self {
            settings,
            stage,
            engine,
            tally: Tally::default(),
            counterexample: None,
            is_shortest: false,
            sampled_steps: None,
            generation: None,
            coverage: None,
            pauses: false,
            #[cfg(feature = "threads")]
            only_scouts: false,
            grams: Grams::new(&settings.eda),
            hands_over: false,
            inherited_fuel: None,
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if let Stage::Done(verdict) = self.stage { Some(verdict) } else { None }
    }

    pub fn run(&mut self, context: &mut Context, until: u64) {
        while self.verdict().is_none() && context.spent < until {
            self.step(context, until);
            if self.is_paused() {
                break;
            }
        }
    }

    pub fn is_paused(&self) -> bool {
        HAS_HOST && self.pauses && matches!(&self.stage, Stage::Finding(portfolio) if portfolio.is_full)
    }

    #[cfg(feature = "alloc")]
    pub fn portfolio(&mut self) -> Option<&mut Portfolio> {
        if let Stage::Finding(portfolio) = &mut self.stage { Some(portfolio) } else { None }
    }

    pub fn note_progress(&mut self) {
        if let Stage::Finding(portfolio) = &mut self.stage {
            (self.engine, self.tally) = portfolio.leader();
            (self.sampled_steps, self.coverage) = (portfolio.main.sampled_steps(), portfolio.main.coverage());
            self.generation = portfolio.main.learner().and_then(|eda| eda.generation);
        }
    }

    /// Ends the search for a first counterexample with that of another, which has other memory. It is replayed again.
    #[cfg(feature = "threads")]
    pub fn adopt(&mut self, other: &Self, its_memory: &crate::memory::Workspace, context: &mut Context) {
        let (Some(found), workspace) = (&other.counterexample, &mut context.workspace) else { return };
        self.portfolio().into_iter().for_each(|portfolio| portfolio.release(workspace));
        (self.engine, self.tally, self.generation) = (other.engine, other.tally, other.generation);
        let mut path = Path { labels: Stack::default(), ..*found };
        let mut labels = (0..found.labels.len()).map(|index| found.labels.get(its_memory, index));
        match labels.try_for_each(|label| path.labels.push(workspace, label)) {
            Ok(()) => self.stage = Stage::Replaying(path, Walk::new(Omission::default(), u64::MAX)),
            Err(Full) => self.give_up(Reason::Memory),
        }
        _ = (0..)
            .map_while(|index| other.grams.get(its_memory, index))
            .try_for_each(|gram| self.grams.add(workspace, gram));
    }

    /// Ends the search, but first finishes replaying a counterexample that is already found.
    #[inline(never)]
    pub fn stop(&mut self, context: &mut Context, reason: Reason) -> Verdict {
        self.settings.shorten = false;
        loop {
            match &mut self.stage {
                Stage::Starting => self.stage = Stage::Done(Verdict::Inconclusive(reason)),
                Stage::Finding(portfolio) if portfolio.main.is_spelling_out() => self.step(context, u64::MAX),
                Stage::Finding(portfolio) => {
                    let finding = portfolio.hurry(&self.settings, &mut context.workspace, reason);
                    self.take_finding(finding, context);
                }
                Stage::Retracing(_) | Stage::Replaying(..) => self.step(context, u64::MAX),
                Stage::Shortening(_) => self.conclude_violated(),
                Stage::Done(verdict) => return *verdict,
            }
        }
    }

    fn give_up(&mut self, reason: Reason) {
        self.stage = Stage::Done(Verdict::Inconclusive(reason));
    }

    fn step(&mut self, context: &mut Context, until: u64) {
        match &mut self.stage {
            Stage::Starting if self.settings.engine.is_symbolic() => self.give_up(Reason::Unsupported),
            Stage::Starting if context.system.fairness().count() > Conditions::LIMIT => {
                self.give_up(Reason::Unsupported)
            }
            Stage::Starting if self.settings.engine == Engine::Bitstate && !HAS_BITSTATE => {
                self.give_up(Reason::Unsupported)
            }
            Stage::Starting => self.start_finding(context),
            Stage::Finding(_) => self.find(context, until),
            Stage::Retracing(_) | Stage::Replaying(..) => self.confirm(context),
            Stage::Shortening(shortener) => match &mut self.counterexample {
                Some(best) if !shortener.is_done() => {
                    shortener.step(best, self.settings.seed, context);
                    self.is_shortest = shortener.proved_shortest(best);
                }
                _ => self.conclude_violated(),
            },
            Stage::Done(_) => {}
        }
    }

    #[inline(never)]
    fn start_finding(&mut self, context: &mut Context) {
        context.scratch.fill(0);
        self.stage = Stage::Finding(Portfolio::new(&self.settings, context));
        #[cfg(feature = "threads")]
        if self.only_scouts {
            self.portfolio().into_iter().for_each(Portfolio::step_aside);
        }
        self.swap_grams();
        self.grams.release(&mut context.workspace);
    }

    #[inline(never)]
    fn find(&mut self, context: &mut Context, until: u64) {
        let Stage::Finding(portfolio) = &mut self.stage else { return };
        let finding = portfolio.run(&self.settings, context, until);
        self.note_progress();
        if let Some(finding) = finding {
            self.take_finding(finding, context);
        }
    }

    #[inline(never)]
    fn confirm(&mut self, context: &mut Context) {
        match &mut self.stage {
            Stage::Retracing(retrace) => match retrace.step(context) {
                Ok(None) => {}
                Ok(Some(path)) => self.start_replaying(path),
                Err(Inconsistent) => self.give_up(Reason::Internal),
            },
            Stage::Replaying(path, walk) => match walk.step(path, context) {
                Ok(Walked::NotYet) => {}
                Ok(Walked::Violation(replayed)) => {
                    path.labels.release(&mut context.workspace);
                    self.start_shortening(replayed, context);
                }
                Ok(Walked::Nothing) => self.give_up(Reason::Internal),
                Err(Full) => self.give_up(Reason::Memory),
            },
            _ => {}
        }
    }

    #[inline(never)]
    fn start_replaying(&mut self, path: Path) {
        self.stage = Stage::Replaying(path, Walk::new(Omission::default(), u64::MAX));
    }

    fn swap_grams(&mut self) {
        if let Stage::Finding(portfolio) = &mut self.stage
            && let Some(eda) = portfolio.main.learner()
        {
            core::mem::swap(&mut self.grams, &mut eda.grams);
            self.generation = eda.generation;
        }
    }

    #[inline(never)]
    fn take_finding(&mut self, finding: Finding, context: &mut Context) {
        self.swap_grams();
        if let Stage::Finding(portfolio) = &mut self.stage {
            (self.engine, self.tally) = portfolio.leader();
            portfolio.release(&mut context.workspace);
        }
        match (finding, self.tally.cut) {
            (Finding::Nothing, None) => self.stage = Stage::Done(Verdict::Holds),
            (Finding::Nothing, Some(Cut::StateSize)) => self.give_up(Reason::Memory),
            (Finding::Nothing, Some(_)) => self.give_up(Reason::Incomplete),
            (Finding::GaveUp(reason), _) => self.give_up(reason),
            (Finding::Sampled(path), _) => self.start_replaying(path),
            (Finding::Counterexample { retrace, shortest }, _) => {
                (self.stage, self.is_shortest) = (Stage::Retracing(retrace), shortest);
            }
        }
    }

    #[inline(never)]
    fn start_shortening(&mut self, path: Path, context: &Context) {
        let Settings { engine, goal, shorten, .. } = self.settings;
        let inherited_fuel = self.inherited_fuel.filter(|_| HAS_HOST);
        let spent = inherited_fuel.unwrap_or(context.spent);
        let turn = (spent / 4).clamp(TURN_FUEL.0, TURN_FUEL.1);
        // A scout may have cut short an exhaustive search that was about to find the shortest.
        let last = if engine == Engine::Auto { 3 * turn } else { turn };
        let (exact, last) = match (engine, self.engine, inherited_fuel) {
            (Engine::Bfs, Engine::Bfs, _) => (u64::MAX, last),
            // Nearly the same states have just been searched by edges, so this is likely to finish.
            (_, Engine::Bfs, None) => (spent.saturating_mul(8).max(8 * turn), last),
            // A reduced search may have seen only a sliver of them.
            (_, Engine::Bfs, Some(_)) => (turn / 4, spent.saturating_mul(8).max(last)),
            _ => (turn / 4, last),
        };
        let path = self.counterexample.insert(path);
        let is_final = !shorten || self.is_shortest || (HAS_HOST && self.hands_over);
        if is_final {
            return self.conclude_violated();
        }
        self.stage = Stage::Shortening(Shortener::new(path, &context.workspace, Effort { exact, turn, last }, goal));
    }

    fn conclude_violated(&mut self) {
        let path = self.counterexample.as_ref();
        self.stage =
            Stage::Done(path.map_or(Verdict::Inconclusive(Reason::Internal), |path| Verdict::Violated(path.violation)));
    }
}
