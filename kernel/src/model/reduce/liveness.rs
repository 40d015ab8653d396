//! Dead variables: those that a process overwrites before anybody reads them. Zeroing them makes equal the states
//! that differ in nothing else.

use alloc::{vec, vec::Vec};

use super::Tables;
use super::sharing::Sharing;
use super::survey::{Survey, Touch};
use crate::model::compile::{Slot, cell_count, width_and_mask};
use crate::model::ir::{Action, Effect, Role, VariableId};
use crate::model::program::Span;
use crate::model::reduction::Clear;

/// A bit for each variable that is followed. Those of a template beyond its width are never reset.
type Set = u128;

/// A part of a step.
struct Flow {
    reads: Set,
    writes: Set,
    /// The written variables of which no earlier value survives.
    kills: Set,
    /// It matters even if all that it writes is dead.
    is_needed: bool,
}

pub(super) struct Liveness<'a, 'm> {
    pub survey: &'a Survey<'m>,
    pub sharing: &'a Sharing,
    /// For each variable, whether it must keep its value all the same.
    pub is_pinned: &'a [bool],
    /// Whether a variable is dead that only feeds dead ones. Such a counter can make a cycle close many laps late.
    pub follows_chains: bool,
}

impl Liveness<'_, '_> {
    pub fn fill(&self, tables: &mut Tables) {
        let survey = self.survey;
        let count = survey.model.locations.len();
        let mut followed = vec![Vec::new(); survey.model.templates.len()];
        for step in survey.steps.iter().filter(|step| survey.role(step.from) == Role::Process) {
            let template = survey.template(step.from);
            for touch in step.touches() {
                let Touch::Write(variable, _) = touch else { continue };
                let followed = &mut followed[template];
                if followed.len() < Set::BITS as usize && self.may_reset(variable, template) {
                    _ = followed.binary_search(&variable).map_err(|position| followed.insert(position, variable));
                }
            }
        }
        let flows: Vec<Vec<Flow>> = (0..survey.steps.len())
            .map(|step| self.flows(step, &followed[survey.template(survey.steps[step].from)]))
            .collect();

        let mut live: Vec<Set> = vec![0; count];
        let mut open: Vec<usize> = (0..survey.steps.len()).collect();
        while let Some(index) = open.pop() {
            let step = &survey.steps[index];
            let before = flows[index].iter().rfold(step.to.map_or(0, |to| live[to]), |live, flow| {
                if flow.is_needed || live & flow.writes != 0 { live & !flow.kills | flow.reads } else { live }
            });
            if before & !live[step.from] != 0 {
                live[step.from] |= before;
                open.extend(&survey.arrivals[step.from]);
            }
        }

        // What may be other than zero on arrival. Nothing is reset inside a sequence, or as a process starts.
        let mut dirty: Vec<Set> = vec![0; count];
        let initial: Vec<Set> =
            (0..followed.len()).map(|template| self.initialised(template, &followed[template])).collect();
        open.extend((0..survey.steps.len()).rev());
        while let Some(index) = open.pop() {
            let (step, template) = (&survey.steps[index], survey.template(survey.steps[index].from));
            let Some(to) = step.to else { continue };
            let mut after = if step.compiled.is_some() { live[step.from] } else { dirty[step.from] };
            after |= if survey.model.templates[template].entry.index() == step.from { initial[template] } else { 0 };
            after = flows[index].iter().fold(after, |dirty, flow| dirty | flow.writes);
            if after & !dirty[to] != 0 {
                dirty[to] |= after;
                open.extend(survey.options(to).filter(|_| survey.is_inside_sequence(to)));
            }
        }
        for location in (0..count).filter(|&location| !survey.is_inside_sequence(location)) {
            let dead = dirty[location] & !live[location];
            let variables = followed[survey.template(location)].iter().enumerate();
            let start = tables.clears.len();
            for (_, &variable) in variables.filter(|(position, _)| dead >> position & 1 != 0) {
                self.add_clear(variable, &mut tables.clears, start);
            }
            tables.places[location].clears = Span { start: start as u32, end: tables.clears.len() as u32 };
        }
    }

    fn may_reset(&self, variable: VariableId, template: usize) -> bool {
        !self.is_pinned[variable.index()] && !self.sharing.is_read_by_others(variable, template)
    }

    fn flows(&self, index: usize, followed: &[VariableId]) -> Vec<Flow> {
        let (survey, step) = (self.survey, &self.survey.steps[index]);
        let flow = |touches: &[Touch], is_needed: bool| {
            let mut flow = Flow { reads: 0, writes: 0, kills: 0, is_needed };
            for &touch in touches {
                match touch {
                    Touch::Read(variable, _) => flow.reads |= member(followed, variable),
                    Touch::Write(variable, _) => {
                        flow.writes |= member(followed, variable);
                        let is_scalar = survey.model.variables[variable.index()].dimensions.is_empty();
                        flow.kills |= if is_scalar { member(followed, variable) } else { 0 };
                        flow.is_needed |= !self.follows_chains || member(followed, variable) == 0;
                    }
                    _ => flow.is_needed = true,
                }
            }
            flow
        };
        let mut flows = vec![flow(&step.guard, true)];
        if matches!(step.transition.action, Action::Send { .. } | Action::Receive { .. }) {
            flows.push(flow(&step.effect, true));
            return flows;
        }
        for effect in &step.transition.effects {
            let mut touches = Vec::new();
            survey.effect(effect, &mut touches);
            let mut flow = flow(&touches, false);
            if let Effect::Fill(..) = effect {
                flow.kills = flow.writes;
            }
            flows.push(flow);
        }
        flows
    }

    /// The variables that a process may start with other than zero.
    fn initialised(&self, template: usize, followed: &[VariableId]) -> Set {
        let (model, survey) = (self.survey.model, self.survey);
        let set = model.templates[template].setup.iter().filter_map(|(_, effect)| match *effect {
            Effect::Assign(ref cell, value) if survey.constant(value) != Some(0) => Some(cell.variable),
            Effect::Fill(variable, value) if survey.constant(value) != Some(0) => Some(variable),
            _ => None,
        });
        let globals = followed.iter().copied().filter(|variable| model.variables[variable.index()].owner.is_none());
        let parameters = model.templates[template].parameters.iter().copied();
        set.chain(globals).chain(parameters).fold(0, |all, variable| all | member(followed, variable))
    }

    /// Joins it to the last of `clears[start..]` if they are neighbours.
    fn add_clear(&self, id: VariableId, clears: &mut Vec<Clear>, start: usize) {
        let variable = &self.survey.model.variables[id.index()];
        let Slot::Stored(offset) = self.survey.layout.slots[id.index()] else { return };
        let len = cell_count(variable) * width_and_mask(variable.ty).0.len() as u32;
        let local = -i32::from(variable.owner.is_some());
        match clears[start..].last_mut() {
            Some(last) if last.local == local && last.offset + last.len == offset => last.len += len,
            _ => clears.push(Clear { offset, len, local }),
        }
    }
}

fn member(followed: &[VariableId], variable: VariableId) -> Set {
    followed.binary_search(&variable).map_or(0, |position| 1 << position)
}
