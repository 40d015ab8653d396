//! Where it matters that a channel operation is *blocked*: beside an `else`, in an escape, inside an atomic run.
//!
//! Elsewhere, a step that only enables an operation of another process commutes with all that this process does.

use alloc::{vec, vec::Vec};

use super::sharing::Sharing;
use super::sources::possible_channels;
use super::survey::{Handling, Step, Survey, Touch};
use crate::model::ir::{Action, ExprId, Field, Role};
use crate::model::program::Kind;
use crate::model::reduction::bit;

/// How many steps before an operation its guard is looked for.
const MAX_GUARD_DISTANCE: usize = 16;

pub(super) struct Exposure {
    /// For each step.
    pub is_exposed: Vec<bool>,
    /// A bit for each rendezvous channel with an exposed send. To start listening on one is not safe.
    pub watched_channels: u64,
}

impl Exposure {
    pub fn new(survey: &Survey, sharing: &Sharing) -> Self {
        let locations = 0..survey.model.locations.len();
        let is_held: Vec<bool> =
            locations.clone().map(|at| survey.arrivals[at].iter().any(|&step| survey.steps[step].holds)).collect();
        let contested = Self::given(survey, &is_held).watched_channels;
        let is_forced = |at: usize| {
            let mut ways_in = survey.arrivals[at].iter().map(|&step| &survey.steps[step]).filter(|step| step.holds);
            let may_be_put_off = |step: &Step| {
                !is_held[step.from]
                    && survey.program.locations[step.from].listens & contested == 0
                    && can_wait(survey, sharing, step)
            };
            is_held[at] && (survey.program.locations[at].listens != 0 || !ways_in.all(may_be_put_off))
        };
        Self::given(survey, &locations.map(is_forced).collect::<Vec<_>>())
    }

    /// `is_forced` says at which locations it matters that a process is held.
    fn given(survey: &Survey, is_forced: &[bool]) -> Self {
        let has_else: Vec<bool> = (0..is_forced.len())
            .map(|at| survey.compiled_options(at).iter().any(|option| option.kind == Kind::Else))
            .collect();
        let outside = |step: &Step| {
            has_else[step.from] || step.transition.escape != 0 || (is_forced[step.from] && !is_assured(survey, step))
        };
        let mut is_exposed = vec![true; survey.steps.len()];
        for (step, is_exposed) in survey.steps.iter().zip(&mut is_exposed) {
            let mut ways_in = survey.arrivals[step.from].iter().map(|&step| &survey.steps[step]);
            if step.compiled.is_some() {
                *is_exposed = outside(step);
            } else if survey.options(step.from).len() == 1 {
                // The only first step of a sequence is its guard.
                *is_exposed = ways_in.any(|way| way.compiled.is_none() || outside(way)) && !is_assured(survey, step);
            }
        }
        let rendezvous = (1..).zip(&survey.layout.channels).filter(|(_, channel)| channel.capacity == 0);
        let globals = survey.program.header.global_channels;
        let rendezvous =
            rendezvous.fold(0, |all, (number, _)| all | if number <= globals { bit(number as u8) } else { !0 });
        let mut watched_channels = 0;
        for (step, _) in survey.steps.iter().zip(&is_exposed).filter(|(_, is_exposed)| **is_exposed) {
            if let (Action::Send { channel, .. }, Role::Process) = (&step.transition.action, survey.role(step.from)) {
                watched_channels |= possible_channels(survey, *channel) & rendezvous;
            }
        }
        Self { is_exposed, watched_channels }
    }
}

/// Whether a run that takes the step, and blocks, could as well leave it until it can go on.
fn can_wait(survey: &Survey, sharing: &Sharing, step: &Step) -> bool {
    let template = survey.template(step.from);
    matches!(step.transition.action, Action::Always | Action::When(_))
        && survey.compiled_options(step.from).iter().all(|option| option.escape == 0)
        && !sharing.is_watched[step.from]
        && step.to.is_some_and(|to| !sharing.is_watched[to])
        && step.touches().all(|touch| touch != Touch::Timeout && sharing.is_private(touch, template))
}

/// Whether the step is a send or receive that cannot block, since its atomic run has just found room or a message.
fn is_assured<'s>(survey: &'s Survey<'s>, mut step: &'s Step<'s>) -> bool {
    let is_constrained = survey.model.templates[survey.template(step.from)].provided.is_some();
    if is_constrained || survey.layout.channels.iter().any(|channel| channel.capacity == 0) {
        return false;
    }
    // The operations on the way must not block either. Two at the same end of a channel might.
    let (mut awaited, mut read): (Vec<(ExprId, Handling)>, Vec<Touch>) = (Vec::new(), Vec::new());
    for _ in 0..MAX_GUARD_DISTANCE {
        let is_rewritten = |touch: Touch| matches!(touch, Touch::Write(variable, _) if read.iter().any(|it| matches!(*it, Touch::Read(v, _) if v == variable)));
        if survey.options(step.from).len() != 1 && !matches!(step.transition.action, Action::When(_))
            || step.effect.iter().copied().any(is_rewritten)
        {
            return false;
        }
        let need = match step.transition.action {
            Action::Always if !awaited.is_empty() => None,
            Action::Send { channel, .. } => Some((channel, Handling::AwaitRoom)),
            Action::Receive { ref pattern, .. } if !pattern.fields.iter().any(|it| matches!(it, Field::Match(_))) => {
                Some((pattern.channel, Handling::AwaitMessage))
            }
            Action::When(_) => {
                let is_found = |&(channel, handling): &_| step.guard.contains(&Touch::Channel(channel, handling));
                return !awaited.is_empty() && awaited.iter().all(is_found);
            }
            _ => return false,
        };
        if let Some((channel, handling)) = need {
            survey.expression(channel, &mut read);
            let is_plain = read.iter().all(|touch| matches!(touch, Touch::Read(..) | Touch::MayFault));
            if !is_plain || awaited.iter().any(|&(_, other)| other == handling) {
                return false;
            }
            awaited.push((channel, handling));
        }
        let is_entry = survey.model.templates[survey.template(step.from)].entry.index() == step.from;
        match survey.arrivals[step.from][..] {
            [before] if survey.steps[before].holds && !is_entry => step = &survey.steps[before],
            _ => return false,
        }
    }
    false
}
