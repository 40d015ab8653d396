//! The n-gram estimation-of-distribution algorithm of Staunton and Clark (GECCO 2011), and random search.
//!
//! Each generation samples paths from a model of which action follows which, and the best of them make the next
//! model. Random search is the same loop with uniform choices and no learning. Neither stores a state, so neither can
//! prove anything.

mod grams;
mod picker;
mod revisits;
mod sampler;
mod selection;
mod settings;
mod table;

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub use self::grams::Gram;
pub(super) use self::grams::Grams;
use self::grams::History;
use self::picker::{Temper, Weights, below, happens};
use self::sampler::{End, Plan, Sampler, Sources};
use self::selection::{Rank, Selection};
pub use self::settings::{EdaSettings, Generation};
use self::table::Table;
use super::Settings;
use super::context::{Context, Tally};
use super::divide::divide;
use super::heuristic::Heuristic;
use super::path::{Path, Status};
use crate::memory::{Full, Stack, Workspace};
use crate::system::{Cut, Engine, Label};

/// The bound on a path's edges before it has had to grow.
const FIRST_BOUND: u32 = 256;
/// Each path that is learned from needs this much of the budget, or fewer are.
const MEMBER_BYTES: usize = 4096;
/// The fuel after which a search that has found nothing gives up, unless its host has a time limit.
const MAX_FUEL: u64 = 1 << 28;
/// When the trail will be shortened anyway, the fuel without a real gain that counts as stagnation.
const STAGNANT_FUEL: u64 = 5_000_000;
/// The generations without a better path before the first restart. Each restart waits longer than the last.
const RESTART_AFTER: u32 = 10;
/// The share of a refined generation that ignores the model: as a rule, and while the model is getting nowhere.
const EXPLORERS: (f32, f32) = (0.2, 0.7);
/// The share that branches off the best path.
const BRANCHES: f32 = 0.5;
/// The actions that one step learns at most.
const LESSON: u32 = 256;

#[derive(Clone, Copy, Debug)]
enum Phase {
    Planning,
    Sampling,
    /// Counting the grams of the selected path at `place`, from `position` on.
    Learning {
        place: usize,
        position: u32,
        history: History,
    },
}

/// The new paths of the present generation.
#[derive(Clone, Copy, Debug, Default)]
struct Brood {
    paths: u32,
    cut_by_bound: u32,
    fitness: u64,
    improved: bool,
}

#[derive(Debug)]
pub(super) struct Eda {
    learns: bool,
    random: Random,
    phase: Phase,
    sampler: Sampler,
    selection: Selection,
    pub grams: Grams,
    /// The best path since the last restart. Once it has a violation there are no more restarts.
    best: Stack<Label>,
    best_rank: Rank,
    best_end: End,
    best_temper: Temper,
    brood: Brood,
    pub generation: Option<Generation>,
    /// The generations since the best path improved.
    stale: u32,
    restarts: u32,
    bound: u32,
    /// The fuel that it has burnt, and that it had at the last real gain in steps.
    fuel: u64,
    fuel_at_gain: u64,
}

impl Eda {
    /// `grams` is what to sample the first generation from, or `None` for random search.
    pub fn new(settings: &Settings, workspace: &Workspace, grams: Option<Grams>) -> Self {
        let affordable = (workspace.capacity() / MEMBER_BYTES).clamp(1, 1 << 16) as u32;
        Self {
            learns: grams.is_some(),
            random: Random::seed_from_u64(settings.seed),
            phase: Phase::Planning,
            sampler: Sampler::new(),
            selection: Selection::new(settings.eda.selected().min(affordable)),
            grams: grams.unwrap_or_default(),
            best: Stack::default(),
            best_rank: Rank::WORST,
            best_end: End::Harmless,
            best_temper: Temper::plain(Weights::Uniform),
            brood: Brood::default(),
            generation: None,
            stale: 0,
            restarts: 0,
            bound: FIRST_BOUND,
            fuel: 0,
            fuel_at_gain: 0,
        }
    }

    /// One that starts with a counterexample, and only looks for a shorter one.
    pub fn around(path: &Path, settings: &Settings, workspace: &mut Workspace) -> Result<Self, Full> {
        let mut eda = Self::new(settings, workspace, Some(Grams::new(&settings.eda)));
        (eda.best_rank, eda.best_end) =
            (Rank::of_violation(path.steps), End::Violation(path.violation, path.cycle_start));
        eda.bound = (path.labels.len() as u32).saturating_mul(2);
        for position in 0..path.labels.len() {
            let label = path.labels.get(workspace, position);
            eda.best.push(workspace, label).inspect_err(|_| eda.release(workspace))?;
        }
        Ok(eda)
    }

    pub fn engine(&self) -> Engine {
        if self.learns { Engine::Eda } else { Engine::Random }
    }

    pub fn tally(&self) -> Tally {
        Tally { transitions: self.sampler.transitions, cut: Some(Cut::Sampled), ..Tally::default() }
    }

    pub fn best_steps(&self) -> Option<u64> {
        self.best_rank.steps()
    }

    fn has_counterexample(&self) -> bool {
        self.best_rank.steps().is_some()
    }

    pub fn step(&mut self, settings: &Settings, context: &mut Context) -> Result<Status, Full> {
        let before = context.spent;
        let goes_on = self.advance(settings, context);
        self.fuel += context.spent - before;
        match goes_on {
            Ok(true) => Ok(Status::Running),
            _ => self.finish(settings, &mut context.workspace, goes_on),
        }
    }

    #[inline(never)]
    fn finish(
        &mut self,
        settings: &Settings,
        workspace: &mut Workspace,
        end: Result<bool, Full>,
    ) -> Result<Status, Full> {
        self.conclude(settings, workspace).map_or(end.map(|_| Status::Exhausted), Ok)
    }

    /// The best counterexample so far, if any. The model is brought up to date first, since it is part of the result.
    #[inline(never)]
    pub fn conclude(&mut self, settings: &Settings, workspace: &mut Workspace) -> Option<Status> {
        self.sampler.release(workspace);
        if self.brood.paths > 0 {
            self.close_generation(workspace);
        }
        while self.learn(&settings.eda, workspace) == Ok(true) {}
        let (End::Violation(violation, cycle_start), Some(steps)) = (self.best_end, self.best_rank.steps()) else {
            return None;
        };
        Some(Status::Sampled(Path { labels: core::mem::take(&mut self.best), cycle_start, violation, steps }))
    }

    /// False when the search is over.
    fn advance(&mut self, settings: &Settings, context: &mut Context) -> Result<bool, Full> {
        context.spent += 1;
        match self.phase {
            Phase::Planning => {
                let plan = self.plan(settings, &context.workspace);
                self.sampler.start(&mut context.workspace, plan);
                self.phase = Phase::Sampling;
                Ok(!self.is_spent(settings))
            }
            Phase::Sampling => {
                let Self { grams, best, random, .. } = self;
                let selection = self.learns.then_some(&mut self.selection);
                let mut sources = Sources { settings: &settings.eda, grams, best, selection, random };
                match self.sampler.step(context, &mut sources)? {
                    Some(end) => self.admit(&settings.eda, &mut context.workspace, end).map(|()| true),
                    None => Ok(true),
                }
            }
            Phase::Learning { .. } => {
                context.spent += u64::from(LESSON) / 8;
                Ok(self.learn(&settings.eda, &mut context.workspace)?
                    || self.next_generation(&settings.eda, &mut context.workspace))
            }
        }
    }

    /// Generations of long paths can take very long, so fuel is a limit too.
    fn is_spent(&self, settings: &Settings) -> bool {
        match self.has_counterexample() {
            true if settings.eda.stagnation == 0 => true,
            true if settings.engine == Engine::Auto && !settings.shorten => true,
            true => settings.eda.is_refined && settings.shorten && self.fuel - self.fuel_at_gain > STAGNANT_FUEL,
            false => !settings.persist && self.fuel > MAX_FUEL,
        }
    }

    #[inline(never)]
    fn plan(&mut self, settings: &Settings, workspace: &Workspace) -> Plan {
        let edge_bytes = self.selection.edge_bytes() + 2 * size_of::<Label>() + Table::ENTRY_BYTES;
        let mut plan = Plan {
            temper: Temper::plain(if self.grams.is_empty() { Weights::Uniform } else { Weights::Learned }),
            inherited: 0,
            max_edges: (workspace.capacity() / 2 / edge_bytes).min(self.bound as usize) as u32,
            max_steps: settings.depth.map_or(u64::MAX, u64::from),
            heuristic: self.learns.then(|| Heuristic::nth(self.restarts)),
        };
        if !settings.eda.is_refined {
            return plan;
        }
        if let Some(steps) = self.best_rank.steps() {
            // A path that is a little longer than the best still has something to teach.
            plan.max_steps = plan.max_steps.min(steps + steps / 4);
        }
        if !self.learns {
            return plan;
        }
        // The very first path shows what a given model or counterexample is worth as it stands.
        let is_first = self.generation.is_none() && self.brood.paths == 0;
        let is_lost = self.stale > 0 && !self.has_counterexample();
        let explorers = if is_lost { EXPLORERS.1 } else { EXPLORERS.0 };
        let explores = self.grams.is_empty() || (!is_first && happens(&mut self.random, explorers));
        plan.temper = match explores {
            true => Temper::explorer(&mut self.random),
            false => Temper::offspring(self.best_temper, &mut self.random),
        };
        if is_first {
            plan.inherited = self.best.len() as u32;
        } else if (self.has_counterexample() || !explores) && happens(&mut self.random, BRANCHES) {
            plan.inherited = below(&mut self.random, self.best.len() as u32);
        }
        plan
    }

    /// Takes in the path that has just ended.
    #[inline(never)]
    fn admit(&mut self, settings: &EdaSettings, workspace: &mut Workspace, end: End) -> Result<(), Full> {
        let (rank, actions) = (self.sampler.rank(end), self.sampler.labels.len().saturating_sub(1) as u32);
        self.brood.paths += 1;
        self.brood.cut_by_bound += u32::from(end == End::Bound);
        self.brood.fitness = self.brood.fitness.saturating_add(rank.fitness());
        self.brood.improved |= rank < self.best_rank;
        if rank.steps().is_some_and(|steps| self.best_rank.steps().is_none_or(|best| steps < best - best / 64)) {
            self.fuel_at_gain = self.fuel;
        }
        if rank <= self.best_rank {
            core::mem::swap(&mut self.best, &mut self.sampler.labels);
            (self.best_rank, self.best_end, self.best_temper) = (rank, end, self.sampler.plan.temper);
        }
        if self.learns {
            self.selection.offer(workspace, rank, actions)?;
        }
        self.phase = Phase::Planning;
        let survivors = if self.generation.is_some() { settings.survivors() } else { 0 };
        if self.brood.paths + survivors >= settings.population {
            self.close_generation(workspace);
        }
        Ok(())
    }

    fn close_generation(&mut self, workspace: &mut Workspace) {
        let Brood { paths, cut_by_bound, fitness, improved } = core::mem::take(&mut self.brood);
        self.generation = Some(Generation {
            number: self.generation.map_or(1, |last| last.number.saturating_add(1)),
            best_fitness: Rank::unscaled(self.selection.member(workspace, 0).map_or(0, |best| best.rank.fitness())),
            mean_fitness: Rank::unscaled(divide(fitness, paths.max(1).into())),
            best_steps: self.best_rank.steps(),
        });
        self.stale = if improved { 0 } else { self.stale + 1 };
        // Longer paths cost more, so they wait until the short ones stop improving.
        if cut_by_bound > paths / 4 && self.stale % 2 == 1 && !self.has_counterexample() {
            self.bound = self.bound.saturating_mul(2);
        }
        self.grams.clear(workspace);
        self.phase = Phase::Learning { place: 0, position: 0, history: History::START };
    }

    /// False when there is nothing more to learn from this generation.
    fn learn(&mut self, settings: &EdaSettings, workspace: &mut Workspace) -> Result<bool, Full> {
        let only_violations = settings.is_refined && self.has_counterexample();
        let Phase::Learning { place, position, history } = &mut self.phase else { return Ok(false) };
        let member = self.selection.member(workspace, *place);
        let Some(member) = member.filter(|member| !only_violations || member.rank.steps().is_some()) else {
            return Ok(false);
        };
        for position in *position..member.len.min(*position + LESSON) {
            let action = self.selection.action(workspace, member, position as usize);
            self.grams.add(workspace, Gram { context: history.0, action, count: 1 })?;
            history.push(action);
        }
        *position += LESSON;
        if *position >= member.len {
            (*place, *position, *history) = (*place + 1, 0, History::START);
        }
        Ok(true)
    }

    /// False if there is to be none.
    fn next_generation(&mut self, settings: &EdaSettings, workspace: &mut Workspace) -> bool {
        self.phase = Phase::Planning;
        if self.generation.is_some_and(|last| last.number >= settings.generations) {
            return false;
        }
        self.selection.keep_best(settings.survivors());
        if self.has_counterexample() {
            return self.stale < settings.stagnation;
        }
        if settings.is_refined && self.learns && self.stale >= RESTART_AFTER + 2 * self.restarts {
            self.grams.clear(workspace);
            self.selection.keep_best(0);
            (self.best_rank, self.bound, self.restarts) = (Rank::WORST, FIRST_BOUND, self.restarts + 1);
        }
        true
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.sampler.release(workspace);
        self.selection.release(workspace);
        self.grams.release(workspace);
        self.best.release(workspace);
    }
}
