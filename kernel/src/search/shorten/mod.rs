//! Shortens a counterexample, whichever engine found it.
//!
//! An exact search comes first, since on a small model it settles the matter. Failing that, cheap methods take turns
//! until a whole round gains nothing, and the exact search gets a last try below the new length. The best path is at
//! all times a replayed counterexample, so the work can stop at any step.

mod omissions;
mod survey;

use self::omissions::Omissions;
use self::survey::{Survey, Surveyed};
use super::cheapest::Scope;
use super::context::Context;
use super::path::{Path, Retrace};
use super::walk::{Omission, Walk, Walked};
use crate::memory::{Full, Workspace};
use crate::system::Actors;

/// The fuel that the methods may burn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// For the first exact search.
    pub exact: u64,
    /// For each turn of any other method.
    pub turn: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    /// Look for a finite counterexample of any length in place of a lasso.
    FiniteWitness,
    Exact,
    DropActors,
    DropDetours,
    Shortcuts,
    DropStretches,
    /// An exact search in which only the actors of the path move.
    SameActors,
    /// The same with this one actor more, who may do the job of others sooner.
    OneMoreActor(u8),
    LastExact,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
enum Task {
    Choosing,
    Omitting(Omissions, Option<Walk>),
    Surveying(Survey),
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
    gained_in_round: bool,
    gained_since_exact: bool,
    /// An exact search has seen everything shorter than what it found.
    settled: bool,
}

impl Shortener {
    pub fn new(path: &Path, workspace: &Workspace, effort: Effort, may_have_finite_witness: bool) -> Self {
        let seeks_witness = may_have_finite_witness && path.cycle_start.is_some();
        Self {
            effort,
            method: Some(if seeks_witness { Method::FiniteWitness } else { Method::Exact }),
            task: Task::Choosing,
            deadline: 0,
            idle: idle_actors(path, workspace),
            gained_in_round: false,
            gained_since_exact: false,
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

    pub fn step(&mut self, best: &mut Path, context: &mut Context) {
        context.spent += 1;
        let turn_is_over = self.work(best, context).unwrap_or_else(|Full| {
            self.settled = false;
            true
        });
        if turn_is_over {
            self.release(&mut context.workspace);
            self.method = self.method.and_then(|method| self.method_after(method, context));
        }
    }

    fn method_after(&mut self, method: Method, context: &Context) -> Option<Method> {
        let more_actors_from = match method {
            _ if self.settled => return None,
            Method::FiniteWitness => return Some(Method::Exact),
            Method::Exact => return Some(Method::DropActors),
            Method::DropActors => return Some(Method::DropDetours),
            Method::DropDetours => return Some(Method::Shortcuts),
            Method::Shortcuts => return Some(Method::DropStretches),
            Method::DropStretches => return Some(Method::SameActors),
            Method::LastExact => return None,
            Method::SameActors => Some(0),
            Method::OneMoreActor(actor) => actor.checked_add(1),
        };
        let newcomer = more_actors_from.and_then(|first| (first..=u8::MAX).find(|&actor| self.idle.contains(actor)));
        match newcomer {
            Some(actor) if context.spent < self.deadline => Some(Method::OneMoreActor(actor)),
            _ if core::mem::take(&mut self.gained_in_round) => Some(Method::DropActors),
            _ => self.gained_since_exact.then_some(Method::LastExact),
        }
    }

    fn begin(&mut self, method: Method, best: &Path, context: &Context) -> Task {
        let Effort { exact, turn } = self.effort;
        let scope = Scope { cycles: best.cycle_start.is_some(), ..Scope::default() };
        let survey = |scope, allowance| Task::Surveying(Survey::new(context, best.steps, scope, allowance));
        if !matches!(method, Method::OneMoreActor(_)) {
            self.deadline = context.spent.saturating_add(turn);
        }
        match method {
            Method::FiniteWitness => Task::Surveying(Survey::new(context, u64::MAX, Scope::default(), exact.max(turn))),
            Method::Exact => survey(scope, exact),
            Method::DropActors => Task::Omitting(Omissions::ACTORS, None),
            Method::DropDetours => Task::Omitting(Omissions::DETOURS, None),
            Method::Shortcuts => survey(Scope { closed: true, ..scope }, turn),
            Method::DropStretches => Task::Omitting(Omissions::stretches(best), None),
            Method::SameActors => survey(Scope { idle: self.idle, ..scope }, turn / 2),
            Method::OneMoreActor(actor) => {
                let mut idle = self.idle;
                idle.set(actor, false);
                survey(Scope { idle, ..scope }, turn / 8)
            }
            Method::LastExact => survey(scope, turn),
        }
    }

    /// True when the present method has had its turn.
    fn work(&mut self, best: &mut Path, context: &mut Context) -> Result<bool, Full> {
        let Some(method) = self.method else { return Ok(true) };
        match &mut self.task {
            Task::Choosing => self.task = self.begin(method, best, context),
            Task::Omitting(_, None) if context.spent >= self.deadline => return Ok(true),
            Task::Omitting(omissions, walk @ None) => match omissions.next(best, &self.idle, context) {
                Some(omission) => *walk = omission.map(|omission| Walk::new(omission, best.steps)),
                None => return Ok(true),
            },
            Task::Omitting(_, attempt @ Some(_)) => {
                match attempt.as_mut().map(|walk| walk.step(best, context)).transpose()? {
                    Some(Walked::NotYet) => {}
                    Some(Walked::Violation(path)) => {
                        *attempt = None;
                        self.adopt(best, path, context);
                    }
                    _ => *attempt = None,
                }
            }
            Task::Surveying(survey) => {
                if let Surveyed::Done { better, complete } = survey.step(best, context)? {
                    self.settled = complete && (method != Method::FiniteWitness || better.is_some());
                    self.release(&mut context.workspace);
                    let Some(retrace) = better else { return Ok(true) };
                    self.task = Task::Retracing(retrace);
                }
            }
            Task::Retracing(retrace) => {
                if let Some(path) = retrace.step(context).map_err(|_| Full)? {
                    self.task = Task::Confirming(path, Walk::new(Omission::default(), u64::MAX));
                }
            }
            Task::Confirming(path, walk) => {
                match walk.step(path, context)? {
                    Walked::NotYet => return Ok(false),
                    Walked::Violation(path) => self.adopt(best, path, context),
                    Walked::Nothing => self.settled = false,
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn adopt(&mut self, best: &mut Path, better: Path, context: &mut Context) {
        core::mem::replace(best, better).labels.release(&mut context.workspace);
        self.idle = idle_actors(best, &context.workspace);
        (self.gained_in_round, self.gained_since_exact) = (true, true);
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        match &mut self.task {
            Task::Choosing | Task::Omitting(_, None) => {}
            Task::Omitting(_, Some(walk)) => walk.release(workspace),
            Task::Surveying(survey) => survey.release(workspace),
            Task::Retracing(retrace) => retrace.release(workspace),
            Task::Confirming(path, walk) => {
                path.labels.release(workspace);
                walk.release(workspace);
            }
        }
        self.task = Task::Choosing;
    }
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
