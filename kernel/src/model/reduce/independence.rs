//! Which transitions are safe, and on what conditions.
//!
//! The cycle proviso is static, after Kurshan, Levin, Minea, Peled and Yenigün: every cycle of safe steps has a sticky
//! one. A cycle that receives needs none of its own, since its messages must come from somewhere: of the processes
//! that go round together, the oldest is sent one by a process that is no older, and that send is sticky.

use alloc::{vec, vec::Vec};

use super::Tables;
use super::cycles::Cycles;
use super::exposure::Exposure;
use super::sharing::Sharing;
use super::sources::{Sources, possible_channels};
use super::survey::{Handling, Step, Survey, Touch};
use crate::model::ir::{Action, Expr, ExprId, Role};
use crate::model::program::{Kind, NONE, Span};
use crate::model::reduction::{Condition, Direction, Safety};

/// The most steps in an atomic run that uses channels and is safe.
const MAX_RUN: usize = 64;
/// A location with more conditions is not worth the test.
const MAX_CONDITIONS: usize = 32;

pub(super) struct Independence<'a, 'm> {
    pub survey: &'a Survey<'m>,
    pub sharing: &'a Sharing,
    pub exposure: &'a Exposure,
    pub sources: &'a mut Sources,
    /// A bit for each channel on which an operation might be safe.
    pub usable_channels: u64,
}

/// A condition, with the step that asks for it.
type Need = (Condition, usize);

impl Independence<'_, '_> {
    pub fn fill(mut self, tables: &mut Tables) {
        let survey = self.survey;
        let mut cycles = Cycles::new(survey);
        let is_private: Vec<bool> = (0..survey.steps.len()).map(|step| self.is_private(step)).collect();
        let (is_entangled, uses_channels) = self.atomic_runs(&is_private, &mut cycles);
        let mut is_safe = vec![false; survey.steps.len()];
        let mut needs = vec![Vec::new(); survey.model.locations.len()];
        for (location, needs) in needs.iter_mut().enumerate() {
            if survey.role(location) != Role::Process || survey.is_inside_sequence(location) {
                continue;
            }
            let mut is_stable = true;
            for index in survey.options(location) {
                let step = &survey.steps[index];
                let rest = step.to.filter(|_| step.holds);
                let run = (is_private[index] && rest.is_none_or(|rest| !is_entangled[rest]))
                    .then(|| self.needs_of_run(index, &uses_channels))
                    .flatten();
                is_safe[index] = run.is_some();
                for (condition, step) in run.unwrap_or_else(|| self.needs_of_guard(index)) {
                    let transition = self.waiver(index);
                    is_stable &= transition != NONE || condition.source != NONE;
                    needs.push((Condition { transition, ..condition }, step));
                }
            }
            if !is_stable || needs.len() > MAX_CONDITIONS {
                is_safe[survey.options(location)].fill(false);
            }
        }

        let is_held = |at: usize| survey.arrivals[at].iter().any(|&step| survey.steps[step].holds);
        let is_in_safe_run: Vec<bool> = (0..needs.len()).map(|at| !is_entangled[at] && is_held(at)).collect();
        let mut taken: Vec<usize> =
            (0..is_safe.len()).filter(|&step| is_safe[step] || is_in_safe_run[survey.steps[step].from]).collect();
        let mut is_repeated = vec![false; is_safe.len()];
        cycles.endless(&taken).into_iter().flatten().for_each(|step| is_repeated[step] = true);
        taken
            .retain(|&step| !survey.steps[step].touches().any(|it| matches!(it, Touch::Channel(_, Handling::Receive))));
        let is_sticky = sticky_steps(survey, &taken, &mut cycles);

        for (location, needs) in needs.into_iter().enumerate() {
            for index in survey.options(location).filter(|&index| is_safe[index]) {
                let safety = if is_sticky[index] { Safety::Sticky } else { Safety::Safe };
                survey.steps[index].compiled.inspect(|&compiled| tables.safeties[compiled as usize] = safety);
                tables.places[location].has_safe_option = true;
            }
            let start = tables.conditions.len();
            for (condition, step) in needs.into_iter().filter(|_| tables.places[location].has_safe_option) {
                let is_send = matches!(survey.steps[step].transition.action, Action::Send { .. });
                let condition = Condition { is_repeated: is_send && is_repeated[step], ..condition };
                if !tables.conditions[start..].contains(&condition) {
                    tables.conditions.push(condition);
                }
            }
            tables.places[location].conditions = Span { start: start as u32, end: tables.conditions.len() as u32 };
            tables.places[location].is_deterministic = is_deterministic(survey, location);
        }
    }

    /// Whether the step alone is safe, given the conditions on its channels.
    fn is_private(&mut self, index: usize) -> bool {
        let (survey, sharing) = (self.survey, self.sharing);
        let step = &survey.steps[index];
        let is_unseen = |to: usize| {
            !sharing.is_watched[to] && survey.program.locations[to].listens & self.exposure.watched_channels == 0
        };
        survey.role(step.from) == Role::Process
            && !sharing.is_watched[step.from]
            && step.to.is_some_and(is_unseen)
            && step.touches().all(|touch| match touch {
                Touch::Channel(channel, handling) => self.condition(channel, handling).source != NONE,
                _ => sharing.is_private(touch, survey.template(step.from)),
            })
    }

    /// For each location, whether an atomic run from there may be unsafe or endless, and whether it may use channels.
    fn atomic_runs(&mut self, is_private: &[bool], cycles: &mut Cycles) -> (Vec<bool>, Vec<bool>) {
        let (survey, count) = (self.survey, self.survey.model.locations.len());
        let (mut is_entangled, mut uses_channels) = (vec![false; count], vec![false; count]);
        for (step, &is_private) in survey.steps.iter().zip(is_private) {
            is_entangled[step.from] |= !is_private;
            for touch in step.touches() {
                if let Touch::Channel(channel, _) = touch {
                    uses_channels[step.from] = true;
                    // Conditions are tested before the run, which must not change what they are about.
                    is_entangled[step.from] |= !self.sources.of(survey, self.sharing, channel).is_fixed;
                }
            }
        }
        let held: Vec<usize> = (0..is_private.len()).filter(|&it| is_private[it] && survey.steps[it].holds).collect();
        for step in cycles.components(&held).into_iter().flatten().map(|step| &survey.steps[step]) {
            is_entangled[step.from] |= uses_channels[step.from];
        }
        // An endless sequence is a fault instead.
        for step in cycles.endless(&held).into_iter().flatten().map(|step| &survey.steps[step]) {
            is_entangled[step.from] |= step.compiled.is_some();
        }
        survey.mark_backwards(&mut is_entangled, &|step| step.holds);
        survey.mark_backwards(&mut uses_channels, &|step| step.holds);
        (is_entangled, uses_channels)
    }

    fn condition(&mut self, channel: ExprId, handling: Handling) -> Condition {
        let direction = match handling {
            Handling::Send | Handling::AwaitRoom | Handling::TestRoom => Direction::Send,
            Handling::Receive | Handling::AwaitMessage | Handling::TestMessage => Direction::Receive,
            Handling::Search | Handling::Other => return NEVER,
        };
        if possible_channels(self.survey, channel) & self.usable_channels == 0 {
            return NEVER;
        }
        Condition { source: self.sources.of(self.survey, self.sharing, channel).source, direction, amount: 1, ..NEVER }
    }

    /// What makes a private step safe, with the atomic run that it starts.
    fn needs_of_run(&mut self, first: usize, uses_channels: &[bool]) -> Option<Vec<Need>> {
        let survey = self.survey;
        let (mut run, mut needs, mut next) = (vec![first], Vec::new(), 0);
        // For each end: how many transfers the run has, and whether a test may follow one.
        let (mut transfers, mut tests_late) = ([0; 2], [false; 2]);
        while let Some(&index) = run.get(next) {
            let step = &survey.steps[index];
            for (position, touch) in step.touches().enumerate() {
                let Touch::Channel(channel, handling) = touch else { continue };
                let condition = self.condition(channel, handling);
                let is_transfer = matches!(handling, Handling::Send | Handling::Receive);
                transfers[condition.direction as usize] += usize::from(is_transfer);
                let is_late = index != first || position >= step.guard.len();
                // The step may by then have changed which channel is meant.
                if is_late && !is_transfer && !self.sources.of(survey, self.sharing, channel).is_fixed {
                    return None;
                }
                tests_late[condition.direction as usize] |= !is_transfer && is_late;
                needs.push((condition, index));
            }
            for later in step.to.filter(|&to| step.holds && uses_channels[to]).map_or(0..0, |to| survey.options(to)) {
                if !run.contains(&later) {
                    run.push(later);
                }
                if run.len() > MAX_RUN {
                    return None;
                }
            }
            next += 1;
        }
        for (condition, _) in &mut needs {
            let end = condition.direction as usize;
            condition.amount = (transfers[end] + usize::from(tests_late[end])).max(1) as u8;
        }
        Some(needs)
    }

    /// What ensures that an unsafe step, if it is disabled, stays so while the process waits.
    fn needs_of_guard(&mut self, index: usize) -> Vec<Need> {
        let survey = self.survey;
        let step = &survey.steps[index];
        let is_provided = survey.model.templates[survey.template(step.from)].provided.is_some();
        let inner = match step.transition.action {
            Action::When(guard) if !is_provided && *survey.expr(survey.conjuncts(guard)[0]) == Expr::Timeout => {
                return Vec::new();
            }
            Action::Sequence(entry) => survey.options(entry.index()),
            _ => 0..0,
        };
        let guards = survey.steps[inner].iter().chain([step]).flat_map(|step| &step.guard);
        let conditions = guards.filter_map(|&touch| match touch {
            Touch::Channel(channel, handling) => Some(self.condition(channel, handling)),
            _ => (!self.sharing.is_private(touch, survey.template(step.from))).then_some(NEVER),
        });
        let mut needs: Vec<Need> = conditions.map(|condition| (condition, index)).collect();
        if needs.iter().any(|(condition, _)| condition.source == NONE) {
            needs = vec![(NEVER, index)];
        }
        needs
    }

    /// The transition, if its quick test is of the process's own frame.
    fn waiver(&self, index: usize) -> u32 {
        let step = &self.survey.steps[index];
        let is_provided = self.survey.model.templates[self.survey.template(step.from)].provided.is_some();
        let is_own = |&compiled: &u32| self.survey.program.transitions[compiled as usize].local != 0;
        step.compiled.filter(is_own).filter(|_| !is_provided).unwrap_or(NONE)
    }
}

const NEVER: Condition =
    Condition { transition: NONE, source: NONE, direction: Direction::Send, amount: 0, is_repeated: false, padding: 0 };

/// Breaks each endless cycle of the steps at its head, where a state is likely to be stored anyway.
fn sticky_steps(survey: &Survey, steps: &[usize], cycles: &mut Cycles) -> Vec<bool> {
    let mut is_sticky = vec![false; survey.steps.len()];
    let mut open = cycles.endless(steps);
    while let Some(mut component) = open.pop() {
        let released_at = |step: &Step| step.to.filter(|_| !step.holds);
        let Some(head) = component.iter().filter_map(|&step| released_at(&survey.steps[step])).min() else { continue };
        for &step in &component {
            is_sticky[step] |= survey.steps[step].from == head || cycles.is_spent();
        }
        if !cycles.is_spent() {
            component.retain(|&step| released_at(&survey.steps[step]) != Some(head));
            open.extend(cycles.endless(&component));
        }
    }
    is_sticky
}

/// Whether the options exclude each other: one and an `else`, or tests of one byte for different values.
fn is_deterministic(survey: &Survey, location: usize) -> bool {
    let options = survey.compiled_options(location);
    let exclude = |earlier: usize, later: usize| {
        let (a, b) = (&options[earlier], &options[later]);
        let overlap = b.low.wrapping_sub(a.low) <= a.span || a.low.wrapping_sub(b.low) <= b.span;
        b.kind == Kind::Else || ((a.offset, a.local) == (b.offset, b.local) && !overlap)
    };
    options.len() <= MAX_CONDITIONS && (0..options.len()).all(|later| (0..later).all(|earlier| exclude(earlier, later)))
}
