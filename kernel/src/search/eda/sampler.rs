//! Samples one path from an initial state, a few edges at a time.

use rand_core::RngCore;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::EdaSettings;
use super::grams::{Grams, History};
use super::picker::{Pick, Picker, Temper, Weights};
use super::revisits::{Revisits, Visit};
use super::selection::{Rank, Selection};
use crate::memory::{Full, Stack, Workspace};
use crate::search::context::Context;
use crate::search::heuristic::{Heuristic, survey};
use crate::search::walk::{Saved, take};
use crate::system::{Enumeration, Label, Violation};

/// The edges that one step takes at most.
const STRIDE: usize = 16;
/// A path that may pass through its own states ends once it has done so this much more often than not.
const SPARE_REVISITS: u32 = 16;

/// What kind of path to sample.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub temper: Temper,
    /// The edges to copy from the best path before choosing any.
    pub inherited: u32,
    pub max_edges: u32,
    pub max_steps: u64,
    pub heuristic: Option<Heuristic>,
}

/// What the sampler borrows from its engine.
pub(super) struct Sources<'a> {
    pub settings: &'a EdaSettings,
    pub grams: &'a Grams,
    pub best: &'a Stack<Label>,
    /// Takes the path's actions, if anything is to be learned.
    pub selection: Option<&'a mut Selection>,
    pub random: &'a mut Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// With the index of the first label of its cycle, if it has one.
    Violation(Violation, Option<usize>),
    /// A dead end, a repeated state, or too many steps.
    Harmless,
    /// It has as many edges as it may.
    Bound,
}

#[derive(Debug)]
pub(super) struct Sampler {
    pub plan: Plan,
    pub labels: Stack<Label>,
    state: Saved,
    revisits: Revisits,
    history: History,
    steps: u64,
    estimates: u64,
    revisited: u32,
    /// The next choice is uniform, to leave a loop or the best path.
    swerves: bool,
    /// The edges taken on all paths so far.
    pub transitions: u64,
}

impl Sampler {
    pub fn new() -> Self {
        let temper = Temper::plain(Weights::Uniform);
        Self {
            plan: Plan { temper, inherited: 0, max_edges: 0, max_steps: 0, heuristic: None },
            labels: Stack::default(),
            state: Saved::default(),
            revisits: Revisits::default(),
            history: History::START,
            steps: 0,
            estimates: 0,
            revisited: 0,
            swerves: false,
            transitions: 0,
        }
    }

    pub fn start(&mut self, workspace: &mut Workspace, plan: Plan) {
        self.labels.truncate(workspace, 0);
        (self.plan, self.history, self.swerves) = (plan, History::START, false);
        (self.steps, self.estimates, self.revisited) = (0, 0, 0);
    }

    /// The rank of the path, once it has ended so.
    pub fn rank(&self, end: End) -> Rank {
        match end {
            End::Violation(..) => Rank::of_violation(self.steps),
            End::Harmless | End::Bound => Rank::of_estimates(self.estimates, self.labels.len() as u64),
        }
    }

    pub fn step(&mut self, context: &mut Context, sources: &mut Sources) -> Result<Option<End>, Full> {
        let mut len = self.state.restore(context);
        for _ in 0..STRIDE {
            if let Some(end) = self.extend(context, sources, &mut len)? {
                return Ok(Some(end));
            }
        }
        self.state.set(&mut context.workspace, &context.state[..len]).map(|()| None)
    }

    /// Takes one edge out of `context.state[..len]`.
    fn extend(&mut self, context: &mut Context, sources: &mut Sources, len: &mut usize) -> Result<Option<End>, Full> {
        let position = self.labels.len() as u32;
        let from = (position > 0).then_some(*len);
        let pick = match self.pick(context, sources, from) {
            Ok(_) if position > self.plan.max_edges => return Ok(Some(End::Bound)),
            Ok(pick) => pick,
            Err(end) => return Ok(Some(end)),
        };
        let Some((edge, target_len)) = take(context, from, pick.label) else { return Ok(Some(End::Harmless)) };
        *len = target_len;
        if position > 0 {
            self.transitions += 1;
            self.steps += u64::from(edge.cost);
            if self.steps > self.plan.max_steps {
                return Ok(Some(End::Harmless));
            }
            self.history.push(pick.action);
            if let Some(selection) = &mut sources.selection {
                selection.record(&mut context.workspace, position as usize - 1, pick.action)?;
            }
        }
        self.labels.push(&mut context.workspace, edge.label())?;
        if let Some(fault) = edge.fault {
            return Ok(Some(End::Violation(fault.violation, None)));
        }
        self.swerves = position + 1 == self.plan.inherited && sources.random.next_u32().is_multiple_of(2);
        Ok(match self.revisits.visit(context, &edge, target_len, position)? {
            Visit::First => None,
            Visit::Lasso(first) => Some(End::Violation(Violation::Cycle, Some(first + 1))),
            Visit::Again if !sources.settings.is_refined => Some(End::Harmless),
            Visit::Again | Visit::Unfair => {
                // The same bias would lead round the same loop.
                self.plan.temper.seed = sources.random.next_u64();
                (self.revisited, self.swerves) = (self.revisited + 1, true);
                (self.revisited > position / 2 + SPARE_REVISITS).then_some(End::Harmless)
            }
        })
    }

    /// Also adds the state's estimate to the path's, since that needs the same listing.
    #[inline(never)]
    fn pick(&mut self, context: &mut Context, sources: &mut Sources, from: Option<usize>) -> Result<Pick, End> {
        let Context { system, workspace, scratch, state, spent, .. } = context;
        let (state, position) = (from.map(|len| &state[..len]), self.labels.len());
        let temper = if self.swerves { Temper::plain(Weights::Uniform) } else { self.plan.temper };
        let previous = self.labels.last(workspace).unwrap_or(bytemuck::Zeroable::zeroed());
        let mut picker =
            Picker::new(sources.settings, sources.grams, temper, (&self.history, previous), sources.random);
        picker.wanted = (position < self.plan.inherited as usize).then(|| sources.best.get(workspace, position));
        let (end, actors) = survey(*system, state, scratch, spent, |edge| picker.consider(workspace, edge));
        if let (Some(state), Some(heuristic)) = (state, self.plan.heuristic) {
            self.estimates += u64::from(heuristic.estimate(*system, state, actors, scratch, spent));
        }
        picker.best.ok_or_else(|| match state {
            Some(state) if end == Enumeration::Complete && !system.is_valid_end(state, scratch) => {
                End::Violation(Violation::Deadlock, None)
            }
            _ => End::Harmless,
        })
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.labels.release(workspace);
        self.state.release(workspace);
        self.revisits.release(workspace);
    }
}
