//! Which processes can exist under which numbers, and which variables are constant.
//!
//! One of the first processes may start others. It is run on what only it can change, taking every option that may be
//! enabled, and letting the youngest process end wherever another may move.

use core::ops::Range;

use super::constants::{Constants, Known};
use super::{Refusal, Unsupported};
use crate::memory::{Budget, Fallible, Index, List};
use crate::model::access::{Access, Accesses};
use crate::model::compile::cell_count;
use crate::model::digraph::Digraph;
use crate::model::ir::{
    Action, Control, Effect, ExprId, MAX_INSTANCES, Model, StatementId, TemplateId, Transition, VariableId,
};

/// The most states of the process that starts others, and the most cells in an array of its that is followed.
const MOST_STATES: usize = 50_000;
const MOST_FOLLOWED_CELLS: usize = 64;

/// A template under one process number.
pub(super) struct Instance {
    pub pid: u32,
    pub template: TemplateId,
    /// The cells of its variables as it starts, where they are the same whenever it does.
    pub cells: List<Known>,
    /// The number of the channels that are older than its own.
    pub older_channels: u32,
    /// The statements that may start it.
    pub starters: List<StatementId>,
}

pub(super) struct Roster {
    /// Those that exist at first come first, in order.
    pub instances: List<Instance>,
    pub initial: usize,
    /// The cells of the globals, after the set-up.
    pub globals: List<Known>,
    /// For each variable, whether a step may change it.
    pub is_changed: List<bool>,
}

/// Where the starting process is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Point {
    location: u32,
    process_count: u32,
    /// The processes up to the youngest that never ends.
    lasting: u32,
    is_held: bool,
}

struct Census<'m> {
    model: &'m Model,
    constants: Constants<'m>,
    instances: List<Instance>,
}

/// The indices of a template's variables, or of the globals.
pub(super) fn owned(model: &Model, owner: Option<TemplateId>) -> impl Iterator<Item = usize> {
    (0..model.variables.len()).filter(move |&index| model.variables[index].owner == owner)
}

fn channel_count(model: &Model, owner: Option<TemplateId>) -> u32 {
    owned(model, owner).map(|index| &model.variables[index]).filter(|it| it.channel.is_some()).map(cell_count).sum()
}

fn transitions(model: &Model) -> impl Iterator<Item = (TemplateId, &Transition)> {
    model.locations.iter().flat_map(|location| location.transitions.iter().map(|it| (location.template, it)))
}

pub(super) fn can_end(model: &Model, template: TemplateId) -> bool {
    transitions(model).any(|(owner, transition)| owner == template && matches!(transition.action, Action::Exit))
}

fn spawns(transition: &Transition) -> bool {
    transition.effects.iter().any(|effect| matches!(effect, Effect::Spawn { .. }))
}

impl Roster {
    pub async fn new(model: &Model, budget: &Budget) -> Result<Self, Refusal> {
        let mut census = Census { model, constants: Constants::new(model, budget)?, instances: List::new(budget) };
        census.name_channels(None, 0);
        for (statement, effect) in &model.setup {
            census.perform(*statement, effect)?;
            budget.pause().await;
        }
        let (initial, globals) = (census.instances.len(), census.frame(None)?);
        let starts = |instance: &Instance| transitions(model).find(|it| it.0 == instance.template && spawns(it.1));
        let starter = census.instances.iter().position(|instance| starts(instance).is_some());
        let own_template = starter.map(|starter| census.instances[starter].template);
        let [mut is_changed, mut is_shared] = [(); 2].map(|()| List::new(budget));
        is_changed.resize(model.variables.len(), false).and(is_shared.resize(model.variables.len(), false))?;
        for (template, transition) in transitions(model) {
            for access in Accesses::of_transition(model, transition) {
                if let Access::Write { variable, .. } = access {
                    is_changed[variable.index()] = true;
                    is_shared[variable.index()] |= Some(template) != own_template;
                }
            }
            budget.burn(16);
            budget.pause().await;
        }
        if let Some(starter) = starter {
            let (mut followed, mut unknown) = (List::new(budget), List::new(budget));
            for index in (0..model.variables.len()).filter(|&index| is_changed[index]) {
                let span = census.constants.span(index);
                if is_shared[index] || span.len() > MOST_FOLLOWED_CELLS {
                    unknown.push(span)?;
                } else {
                    followed.extend(span)?;
                }
            }
            census.follow(starter, &followed, &unknown).await?;
        }
        for (index, instance) in census.instances.iter().enumerate() {
            if let Some((_, run)) = starts(instance).filter(|_| Some(index) != starter) {
                return Err(Unsupported::at(model, run.statement, "`run` in more than one process"));
            }
            let count = |instance: &Instance| channel_count(model, Some(instance.template));
            let is_uneven =
                |older: &Instance| older.pid < instance.pid && count(older) != census.channels_of(older.pid);
            if count(instance) > 0 && census.instances.iter().any(is_uneven) {
                return Err(Unsupported::at(model, instance.starters[0], "a local channel whose number may vary"));
            }
            budget.pause().await;
        }
        Ok(Self { instances: census.instances, initial, globals, is_changed })
    }
}

impl Census<'_> {
    fn frame(&self, owner: Option<TemplateId>) -> Fallible<List<Known>> {
        let cells = owned(self.model, owner).flat_map(|index| &self.constants.cells[self.constants.span(index)]);
        List::collect(self.instances.budget(), cells.copied())
    }

    fn name_channels(&mut self, owner: Option<TemplateId>, mut last: u32) {
        for index in owned(self.model, owner).filter(|&index| self.model.variables[index].channel.is_some()) {
            for place in self.constants.span(index) {
                last += 1;
                self.constants.cells[place] = Some(last as i32);
            }
        }
    }

    /// How many channels the first instance with this number has.
    fn channels_of(&self, pid: u32) -> u32 {
        self.instances.budget().burn(self.instances.len() + self.model.variables.len());
        let first = self.instances.iter().find(|instance| instance.pid == pid);
        first.map_or(0, |instance| channel_count(self.model, Some(instance.template)))
    }

    fn perform(&mut self, statement: StatementId, effect: &Effect) -> Result<(), Refusal> {
        match effect {
            Effect::Spawn { template, arguments, .. } => self.spawn(statement, *template, arguments),
            _ => Ok(self.constants.perform(effect)?),
        }
    }

    fn spawn(&mut self, statement: StatementId, template: TemplateId, arguments: &[ExprId]) -> Result<(), Refusal> {
        let (model, budget, pid) = (self.model, &self.instances.budget().clone(), self.constants.process_count);
        let elder = self.instances.iter().find(|instance| instance.pid + 1 == pid);
        let older_channels =
            elder.map_or(channel_count(model, None), |it| it.older_channels + self.channels_of(it.pid));
        if (pid + 1).max(older_channels + channel_count(model, Some(template))) as usize > MAX_INSTANCES {
            return Err(Unsupported::at(model, statement, "`run` with no bound on the number of processes"));
        }
        let mut values = List::new(budget);
        arguments.iter().try_for_each(|&argument| values.push(self.constants.value(argument)?))?;
        owned(model, Some(template)).for_each(|index| self.constants.fill(VariableId(index as u32), Some(0)));
        let (own, mut values) = (&model.templates[template.index()], values.iter());
        for &parameter in &own.parameters {
            for (place, &value) in self.constants.span(parameter.index()).zip(&mut values) {
                self.constants.cells[place] = self.constants.narrowed(parameter, value);
            }
        }
        self.name_channels(Some(template), older_channels);
        let parent = core::mem::replace(&mut self.constants.pid, pid);
        self.constants.process_count += 1;
        own.setup.iter().try_for_each(|(_, effect)| self.constants.perform(effect))?;
        self.constants.pid = parent;

        let cells = self.frame(Some(template))?;
        let Some(known) = self.instances.iter_mut().find(|it| (it.pid, it.template) == (pid, template)) else {
            let starters = List::of(budget, &[statement])?;
            return Ok(self.instances.push(Instance { pid, template, cells, older_channels, starters })?);
        };
        known.cells.iter_mut().zip(&cells).filter(|(old, new)| *old != *new).for_each(|(old, _)| *old = None);
        let is_new = !known.starters.contains(&statement);
        Ok(known.starters.extend(is_new.then_some(statement))?)
    }

    /// Explores the process that starts others, as far as it may still do so.
    async fn follow(&mut self, starter: usize, followed: &[usize], unknown: &[Range<usize>]) -> Result<(), Refusal> {
        let (model, budget) = (self.model, &self.instances.budget().clone());
        let template = &model.templates[self.instances[starter].template.index()];
        let next = |it: &Transition| if let Action::Sequence(entry) = it.action { entry.0 } else { it.target.0 };
        let moves = |location: usize| {
            model.locations[location].transitions.iter().filter(|it| !matches!(it.action, Action::Exit))
        };
        let graph = Digraph::new(model.locations.len(), |location| moves(location).map(next));
        let distances = graph.distances_to(|location| moves(location).any(spawns));
        let ends = List::collect(budget, (0..model.templates.len() as u32).map(|it| can_end(model, TemplateId(it))))?;
        let lasting =
            self.instances.iter().rposition(|it| !ends[it.template.index()]).unwrap_or(0).max(starter) as u32 + 1;
        let start =
            Point { location: template.entry.0, process_count: self.constants.process_count, lasting, is_held: false };
        let mut visited = Visited {
            points: List::new(budget),
            cells: List::new(budget),
            index: Index::new(budget),
            followed,
            unknown,
        };
        visited.add(start, &self.constants)?;
        self.constants.pid = starter as u32;
        let mut done = 0;
        while let Some(&point) = visited.points.get(done) {
            // Whether some option is sure to be enabled.
            let mut is_sure = false;
            for transition in moves(point.location as usize) {
                visited.restore(done, &mut self.constants);
                let is_enabled = match transition.action {
                    Action::When(condition) => self.constants.value(condition)?.map(|value| value != 0),
                    Action::Always => Some(true),
                    Action::Else => Some(!is_sure),
                    _ => None,
                };
                is_sure |= is_enabled == Some(true);
                if is_enabled == Some(false)
                    || (!spawns(transition) && distances[next(transition) as usize] as usize == distances.len())
                {
                    continue;
                }
                if visited.points.len() > MOST_STATES {
                    let run = transitions(model).find(|it| spawns(it.1)).map_or(transition, |it| it.1);
                    return Err(Unsupported::at(model, run.statement, "`run` that depends on a long computation"));
                }
                let lasting = self.take(transition, &ends)?.unwrap_or(point.lasting);
                let keeps_control =
                    transition.then != Control::Release && !matches!(transition.action, Action::Send { .. });
                let (process_count, is_held) =
                    (self.constants.process_count, keeps_control && template.provided.is_none());
                visited.add(Point { location: next(transition), process_count, lasting, is_held }, &self.constants)?;
            }
            if point.process_count > point.lasting && !(point.is_held && is_sure) {
                visited.restore(done, &mut self.constants);
                visited
                    .add(Point { process_count: point.process_count - 1, is_held: false, ..point }, &self.constants)?;
            }
            done += 1;
            budget.pause().await;
        }
        Ok(())
    }

    /// Returns the number of processes, if the transition starts one that never ends.
    fn take(&mut self, transition: &Transition, ends: &[bool]) -> Result<Option<u32>, Refusal> {
        let (mut received, mut lasting) = (Accesses::new(self.model), None);
        received.action(&transition.action);
        for access in received.list {
            if let Access::Write { variable, .. } = access {
                self.constants.fill(variable, None);
            }
        }
        for effect in &transition.effects {
            self.perform(transition.statement, effect)?;
            if matches!(effect, Effect::Spawn { template, .. } if !ends[template.index()]) {
                lasting = Some(self.constants.process_count);
            }
        }
        Ok(lasting)
    }
}

/// The states of the starting process.
struct Visited<'a> {
    points: List<Point>,
    /// The followed cells of each, one after another.
    cells: List<Known>,
    index: Index,
    followed: &'a [usize],
    /// The cells that change and are not followed.
    unknown: &'a [Range<usize>],
}

impl Visited<'_> {
    fn cells_of(&self, state: usize) -> &[Known] {
        &self.cells[state * self.followed.len()..][..self.followed.len()]
    }

    fn add(&mut self, point: Point, constants: &Constants) -> Fallible<()> {
        let state = self.points.len();
        self.cells.extend(self.followed.iter().map(|&place| constants.cells[place]))?;
        self.cells.budget().burn(8 + self.followed.len());
        let hash = self.index.hash((point, self.cells_of(state)));
        let is_it =
            |known: u32| self.points[known as usize] == point && self.cells_of(known as usize) == self.cells_of(state);
        if self.index.find(hash, is_it).is_some() {
            self.cells.truncate(state * self.followed.len());
            return Ok(());
        }
        self.points.push(point).and(self.index.add(hash, state as u32))
    }

    fn restore(&self, state: usize, constants: &mut Constants) {
        self.followed.iter().zip(self.cells_of(state)).for_each(|(&place, &value)| constants.cells[place] = value);
        self.unknown.iter().for_each(|span| constants.cells[span.clone()].fill(None));
        constants.process_count = self.points[state].process_count;
    }
}
