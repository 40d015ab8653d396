//! Shortens a counterexample, whichever engine found it.
//!
//! A brief exact search comes first, since on a small model it settles the matter. Failing that, cheap methods take
//! turns until a whole round gains nothing, and the exact search gets a last try below the new length. The best path is
//! at all times a replayed counterexample, so the work can stop at any step.

mod bystanders;
mod methods;
mod omissions;
mod survey;

use self::bystanders::Census;
use self::methods::{Method, Rota};
use self::omissions::Omissions;
use self::survey::{Survey, Surveyed};
use super::cheapest::Scope;
use super::context::Context;
use super::eda::{Eda, EdaSettings};
use super::path::{Path, Retrace, Status};
use super::walk::{Omission, Walk, Walked};
use super::{Goal, Settings};
use crate::memory::{Full, Workspace};
use crate::system::Actors;

/// The fuel that the methods may burn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// For the first exact search.
    pub exact: u64,
    /// For each turn of any other method.
    pub turn: u64,
    /// For the last exact search.
    pub last: u64,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Task {
    Choosing,
    Omitting(Omissions, Option<Walk>),
    Surveying(Survey),
    Counting(Census),
    Breeding(Eda),
    Retracing(Retrace),
    Confirming(Path, Walk),
}

#[derive(Debug)]
pub(super) struct Shortener {
    effort: Effort,
    /// `None` when all is done.
    method: Option<Method>,
    task: Task,
    deadline: u64,
    /// The actors that do not move on the best path.
    idle: Actors,
    rota: Rota,
    /// Whether the last survey saw all of its part of the system.
    exhausted: bool,
    /// An exact search has seen everything shorter than what it found.
    settled: bool,
}

impl Shortener {
    #[inline(always)]
    pub fn new(path: &Path, workspace: &Workspace, effort: Effort, goal: Goal) -> Self {
        let seeks_witness = goal == Goal::FaultsAndCycles && path.cycle_start.is_some();
        Self {
            effort,
            method: Some(if seeks_witness { Method::FiniteWitness } else { Method::Exact }),
            task: Task::Choosing,
            deadline: 0,
            idle: idle_actors(path, workspace),
            rota: Rota::default(),
            exhausted: false,
            settled: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.method.is_none()
    }

    /// Cycles are built greedily, so only a finite path is ever known to be shortest.
    pub fn proved_shortest(&self, best: &Path) -> bool {
        self.is_done() && self.settled && best.cycle_start.is_none()
    }

    #[inline(never)]
    pub fn step(&mut self, best: &mut Path, seed: u64, context: &mut Context) {
        context.spent += 1;
        let turn_is_over = self.work(best, seed, context).unwrap_or_else(|Full| {
            (self.settled, self.exhausted) = (false, false);
            true
        });
        if turn_is_over {
            self.release(&mut context.workspace);
            // If the movers alone were too many to search, one more will not help.
            let may_widen =
                (self.exhausted || self.method != Some(Method::SameActors)) && context.spent < self.deadline;
            let method = self.method.filter(|_| !self.settled);
            self.method = method.and_then(|method| self.rota.after(method, may_widen, &self.idle));
        }
    }

    #[inline(never)]
    fn begin(&mut self, method: Method, best: &Path, seed: u64, context: &mut Context) -> Result<(), Full> {
        let Effort { exact, turn, last } = self.effort;
        let scope = Scope { cycles: best.cycle_start.is_some(), ..Scope::default() };
        if !matches!(method, Method::OneMoreActor(_)) {
            self.extend_turn(context);
        }
        let (below, scope, allowance) = match method {
            Method::FiniteWitness => (u64::MAX, Scope::default(), exact.max(turn)),
            Method::Exact => (best.steps, scope, exact),
            Method::Shortcuts => (best.steps, Scope { closed: true, ..scope }, turn),
            Method::SameActors => (best.steps, Scope { idle: self.idle, ..scope }, turn / 2),
            Method::OneMoreActor(actor) => {
                let mut idle = self.idle;
                idle.set(actor, false);
                (best.steps, Scope { idle, ..scope }, turn / 4)
            }
            Method::LastExact => (best.steps, scope, last),
            Method::DropActors => return self.begin_omitting(Omissions::ACTORS),
            Method::DropDetours => return self.begin_omitting(Omissions::DETOURS),
            Method::DropStretches => return self.begin_omitting(Omissions::stretches(best)),
            Method::Improvise => return self.begin_omitting(Omissions::STEPS),
            Method::Census => {
                self.task = Task::Counting(Census::default());
                return Ok(());
            }
            Method::Resample => {
                self.task = Task::Breeding(Eda::around(best, &breeding(seed ^ context.spent), &mut context.workspace)?);
                return Ok(());
            }
        };
        self.task = Task::Surveying(Survey::new(context, below, scope, allowance));
        Ok(())
    }

    fn begin_omitting(&mut self, omissions: Omissions) -> Result<(), Full> {
        self.task = Task::Omitting(omissions, None);
        Ok(())
    }

    #[inline(never)]
    fn confirm(&mut self, path: Path, below: u64) {
        self.task = Task::Confirming(path, Walk::new(Omission::default(), below));
    }

    /// True when the present method has had its turn.
    fn work(&mut self, best: &mut Path, seed: u64, context: &mut Context) -> Result<bool, Full> {
        let Some(method) = self.method else { return Ok(true) };
        match &mut self.task {
            Task::Choosing => self.begin(method, best, seed, context).map(|()| false),
            Task::Omitting(_, None) if context.spent >= self.deadline => Ok(true),
            Task::Omitting(..) => self.omit(best, context),
            Task::Surveying(_) => self.survey(best, context),
            Task::Counting(census) => {
                let Some(bystanders) = census.step(best, &self.idle, context)? else { return Ok(false) };
                self.rota.bystanders = bystanders;
                Ok(true)
            }
            Task::Breeding(_) => self.breed(best, seed, context),
            Task::Retracing(retrace) => {
                if let Some(path) = retrace.step(context).map_err(|_| Full)? {
                    self.confirm(path, u64::MAX);
                }
                Ok(false)
            }
            Task::Confirming(..) => self.replay(best, context),
        }
    }

    #[inline(never)]
    fn replay(&mut self, best: &mut Path, context: &mut Context) -> Result<bool, Full> {
        let Task::Confirming(path, walk) = &mut self.task else { return Ok(true) };
        match walk.step(path, context)? {
            Walked::NotYet => return Ok(false),
            Walked::Violation(path) => self.adopt(best, path, context),
            Walked::Nothing => self.settled = false,
        }
        Ok(true)
    }

    #[inline(never)]
    fn omit(&mut self, best: &mut Path, context: &mut Context) -> Result<bool, Full> {
        let Task::Omitting(omissions, attempt) = &mut self.task else { return Ok(true) };
        match attempt.as_mut().map(|walk| walk.step(best, context)).transpose()? {
            None => match omissions.next(best, &self.idle, context) {
                Some(omission) => *attempt = omission.map(|omission| Walk::new(omission, best.steps)),
                None => return Ok(true),
            },
            Some(Walked::NotYet) => {}
            Some(Walked::Violation(path)) => {
                *attempt = None;
                self.adopt(best, path, context);
            }
            Some(Walked::Nothing) => *attempt = None,
        }
        Ok(false)
    }

    #[inline(never)]
    fn survey(&mut self, best: &Path, context: &mut Context) -> Result<bool, Full> {
        let Task::Surveying(survey) = &mut self.task else { return Ok(true) };
        let surveyed = survey.step(best, context);
        let is_exhausted = survey.is_exhausted;
        self.after_survey(surveyed, is_exhausted, &mut context.workspace)
    }

    #[inline(never)]
    fn after_survey(
        &mut self,
        surveyed: Result<Surveyed, Full>,
        is_exhausted: bool,
        workspace: &mut Workspace,
    ) -> Result<bool, Full> {
        let Surveyed::Done { better, complete } = surveyed? else { return Ok(false) };
        self.exhausted = is_exhausted;
        self.settled = complete && (self.method != Some(Method::FiniteWitness) || better.is_some());
        self.release(workspace);
        let Some(retrace) = better else { return Ok(true) };
        self.task = Task::Retracing(retrace);
        Ok(false)
    }

    #[inline(never)]
    fn breed(&mut self, best: &Path, seed: u64, context: &mut Context) -> Result<bool, Full> {
        let Task::Breeding(eda) = &mut self.task else { return Ok(true) };
        match eda.step(&breeding(seed), context) {
            Ok(Status::Running) => Ok(false),
            // A finite counterexample is plainer evidence than a shorter lasso.
            Ok(Status::Sampled(mut path)) if path.cycle_start.is_some() && best.cycle_start.is_none() => {
                path.labels.release(&mut context.workspace);
                Ok(true)
            }
            Ok(Status::Sampled(path)) => {
                eda.release(&mut context.workspace);
                self.confirm(path, best.steps);
                Ok(false)
            }
            Ok(_) => Ok(true),
            Err(Full) => Err(Full),
        }
    }

    fn extend_turn(&mut self, context: &Context) {
        self.deadline = context.spent.saturating_add(self.effort.turn * self.method.map_or(1, Method::turns));
    }

    #[inline(never)]
    fn adopt(&mut self, best: &mut Path, better: Path, context: &mut Context) {
        core::mem::replace(best, better).labels.release(&mut context.workspace);
        self.idle = idle_actors(best, &context.workspace);
        // A method keeps its turn for as long as it gains.
        self.extend_turn(context);
        self.rota.note_gain();
    }

    #[inline(never)]
    pub fn release(&mut self, workspace: &mut Workspace) {
        match &mut self.task {
            Task::Choosing | Task::Omitting(_, None) => {}
            Task::Omitting(_, Some(walk)) => walk.release(workspace),
            Task::Surveying(survey) => survey.release(workspace),
            Task::Counting(census) => census.release(workspace),
            Task::Breeding(eda) => eda.release(workspace),
            Task::Retracing(retrace) => retrace.release(workspace),
            Task::Confirming(path, walk) => {
                path.labels.release(workspace);
                walk.release(workspace);
            }
        }
        self.task = Task::Choosing;
    }
}

fn breeding(seed: u64) -> Settings {
    Settings { seed, eda: EdaSettings { population: 20, ..EdaSettings::default() }, ..Settings::default() }
}

fn idle_actors(path: &Path, workspace: &Workspace) -> Actors {
    let mut idle = Actors::ALL;
    for label in (1..path.labels.len()).map(|position| path.labels.get(workspace, position)) {
        if label.moves_system() {
            idle.set(label.actor as u8, false);
        }
    }
    idle
}
