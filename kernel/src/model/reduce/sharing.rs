//! Which variables and locations a process has to itself.

use alloc::{vec, vec::Vec};

use super::Demands;
use super::survey::{Element, Survey, Touch};
use crate::model::digraph::Digraph;
use crate::model::ir::{Effect, Role, VariableId};

/// Stands for the template of what is no process: the property, the monitor, an initialiser, a remote reference.
const OUTSIDER: usize = usize::MAX;
/// Beyond this many kinds of access to one variable, its cells are no longer told apart.
const MAX_ACCESSES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    template: usize,
    element: Element,
    is_write: bool,
}

pub(super) struct Sharing {
    /// For each variable, the accesses that can happen while several processes exist.
    accesses: Vec<Vec<Access>>,
    is_read: Vec<bool>,
    /// For each variable, whether it can change once the processes that see it have started.
    pub is_written: Vec<bool>,
    /// For each template, whether it has at most one process in any run.
    is_single: Vec<bool>,
    /// For each location, whether anybody can tell that a process is there.
    pub is_watched: Vec<bool>,
    /// What the property and the monitor touch.
    pub observed: Vec<Touch>,
    /// Whether anybody could tell any two orders of steps apart.
    pub sees_schedule: bool,
    pub has_timeouts: bool,
    /// Whether an initialiser starts a process.
    pub has_nested_births: bool,
}

impl Sharing {
    pub fn new(survey: &Survey, demands: &Demands) -> Self {
        let model = survey.model;
        let mut observed = Vec::new();
        demands.propositions.iter().for_each(|&proposition| survey.expression(proposition, &mut observed));
        for step in &survey.steps {
            let is_claim = demands.claim.is_some_and(|claim| claim.index() == survey.template(step.from));
            if is_claim || survey.role(step.from) == Role::Monitor {
                observed.extend(step.touches());
            }
        }
        let has_nested_births = survey.births.iter().flatten().any(|touch| matches!(touch, Touch::Spawn(_)));
        let mut sharing = Self {
            accesses: vec![Vec::new(); model.variables.len()],
            is_read: vec![false; model.variables.len()],
            is_written: vec![false; model.variables.len()],
            is_single: if has_nested_births { vec![false; model.templates.len()] } else { singles(survey) },
            is_watched: model.locations.iter().map(|location| location.accepting && demands.sees_acceptance).collect(),
            sees_schedule: model.prioritised || observed.contains(&Touch::Timeout),
            observed: Vec::new(),
            has_timeouts: false,
            has_nested_births,
        };
        let is_prologue = sharing.prologue(survey);
        let mut sees_progress = demands.sees_progress;
        let mut note = |touch, template, is_concurrent| {
            sees_progress |= touch == Touch::Progress;
            sharing.note(survey, touch, template, is_concurrent);
        };
        observed.iter().for_each(|&touch| note(touch, OUTSIDER, true));
        for &touch in survey.births.iter().flatten() {
            let is_own = matches!(touch, Touch::Read(variable, _) | Touch::Write(variable, _)
                if model.variables[variable.index()].owner.is_some());
            if !is_own {
                note(touch, OUTSIDER, true);
            }
        }
        for step in survey.steps.iter().filter(|step| survey.role(step.from) == Role::Process) {
            step.touches().for_each(|touch| note(touch, survey.template(step.from), !is_prologue[step.from]));
        }
        for (is_watched, location) in sharing.is_watched.iter_mut().zip(&model.locations) {
            *is_watched |= location.progress && sees_progress;
        }
        Self { observed, ..sharing }
    }

    fn note(&mut self, survey: &Survey, touch: Touch, template: usize, is_concurrent: bool) {
        let (variable, mut access) = match touch {
            Touch::Read(variable, element) => (variable, Access { template, element, is_write: false }),
            Touch::Write(variable, element) => (variable, Access { template, element, is_write: true }),
            Touch::Remote(variable) => {
                (variable, Access { template: OUTSIDER, element: Element::Any, is_write: false })
            }
            Touch::At(location) => return self.is_watched[location as usize] = true,
            Touch::Schedule => return self.sees_schedule = true,
            Touch::Timeout => return self.has_timeouts = true,
            _ => return,
        };
        let index = variable.index();
        self.is_read[index] |= !access.is_write;
        self.is_written[index] |= access.is_write;
        let accesses = &mut self.accesses[index];
        // The property reads as if it were process 0.
        if accesses.len() >= MAX_ACCESSES || (access.template == OUTSIDER && access.element == Element::Own) {
            access.element = Element::Any;
        }
        let is_own = survey.model.variables[index].owner.is_some() && access.template != OUTSIDER;
        // Even a process that is alone can read its own variables by name, where no analysis of its steps sees it.
        if (is_concurrent || access.template == OUTSIDER) && !is_own && !accesses.contains(&access) {
            accesses.push(access);
        }
    }

    /// The locations at which the first process has yet to start a second.
    fn prologue(&self, survey: &Survey) -> Vec<bool> {
        let mut is_prologue = vec![false; survey.model.locations.len()];
        let [first] = initial_processes(survey)[..] else { return is_prologue };
        let (graph, mut is_later) = (control_graph(survey), is_prologue.clone());
        for step in survey.steps.iter().filter(|step| step.touches().any(|touch| matches!(touch, Touch::Spawn(_)))) {
            graph.postorder(step.from, &mut is_later);
        }
        for (location, is_prologue) in is_prologue.iter_mut().enumerate() {
            *is_prologue = self.is_single[first] && survey.template(location) == first && !is_later[location];
        }
        is_prologue
    }

    fn others(&self, variable: VariableId, template: usize) -> impl Iterator<Item = &Access> {
        self.accesses[variable.index()].iter().filter(move |it| it.template != template || !self.is_single[template])
    }

    pub fn is_read_by_others(&self, variable: VariableId, template: usize) -> bool {
        self.others(variable, template).any(|access| !access.is_write)
    }

    /// Whether a process of the template does this regardless of the others, and unseen. Channels are judged elsewhere.
    pub fn is_private(&self, touch: Touch, template: usize) -> bool {
        let (variable, element, is_write) = match touch {
            Touch::Read(variable, element) => (variable, element, false),
            Touch::Write(variable, _) if !self.is_read[variable.index()] => return true,
            Touch::Write(variable, element) => (variable, element, true),
            // It is false for as long as the process has a safe step.
            Touch::Timeout | Touch::MayFault => return true,
            _ => return false,
        };
        !self.others(variable, template).any(|access| {
            let overlaps = match (element, access.element) {
                (Element::Own, Element::Own) => false,
                (Element::At(one), Element::At(other)) => one == other,
                _ => true,
            };
            overlaps && (is_write || access.is_write)
        })
    }
}

fn initial_processes(survey: &Survey) -> Vec<usize> {
    let effects = survey.model.setup.iter();
    effects
        .filter_map(|it| if let Effect::Spawn { template, .. } = it.1 { Some(template.index()) } else { None })
        .collect()
}

fn control_graph(survey: &Survey) -> Digraph {
    Digraph::new(survey.model.locations.len(), |location| {
        survey.steps[survey.options(location)].iter().filter_map(|step| step.to.map(|to| to as u32))
    })
}

/// A template is single if it is started in one place, which is passed at most once.
fn singles(survey: &Survey) -> Vec<bool> {
    let count = survey.model.templates.len();
    let (mut starts, mut children) = (vec![0_u32; count], vec![Vec::new(); count]);
    initial_processes(survey).into_iter().for_each(|template| starts[template] += 1);
    let is_cyclic = control_graph(survey).cyclic_nodes();
    for step in &survey.steps {
        for touch in step.touches() {
            if let Touch::Spawn(child) = touch {
                starts[child as usize] += 1 + u32::from(is_cyclic[step.from]);
                children[survey.template(step.from)].push(child);
            }
        }
    }
    let (family, mut is_plural) = (Digraph(children), vec![false; count]);
    (0..count)
        .filter(|&template| starts[template] > 1)
        .for_each(|template| _ = family.postorder(template, &mut is_plural));
    is_plural.into_iter().map(|is_plural| !is_plural).collect()
}
