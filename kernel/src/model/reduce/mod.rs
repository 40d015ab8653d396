//! Works out the tables of a [`Reduction`] for one property of a model.

mod cycles;
mod exposure;
mod futures;
mod independence;
mod liveness;
mod sharing;
mod sources;
mod survey;

use alloc::{vec, vec::Vec};
use core::ops::ControlFlow;

use self::exposure::Exposure;
use self::independence::Independence;
use self::liveness::Liveness;
use self::sharing::Sharing;
use self::sources::{Sources, possible_channels};
use self::survey::{Survey, Touch};
use super::compile::Bytecode;
use super::ir::{Action, ExprId, Model, TemplateId};
use super::machine::Machine;
use super::program::{NONE, Program, Span};
use super::reduction::{Clear, Condition, Hint, Place, Reduction, Safety, Source, Use, bit};
use crate::system::{Cursor, TransitionSystem};

/// A model with more locations and transitions is searched as it is.
const MAX_SIZE: usize = 200_000;
/// The edges within which a model is expected to have started its processes.
const MAX_START_UP: usize = 300;

/// What a reduction must preserve.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demands {
    /// What the property reads.
    pub propositions: Vec<ExprId>,
    pub claim: Option<TemplateId>,
    pub sees_acceptance: bool,
    pub sees_progress: bool,
    /// Whether the property may be broken by a cycle.
    pub is_temporal: bool,
    pub is_fair: bool,
    /// Every interleaving matters, so only dead variables may be reset.
    pub keeps_order: bool,
    /// Indices into [`Model::hints`].
    pub false_hints: Vec<u16>,
}

/// Owns what a [`Reduction`] borrows.
#[derive(Debug, Default)]
pub(crate) struct Tables {
    places: Vec<Place>,
    safeties: Vec<Safety>,
    conditions: Vec<Condition>,
    clears: Vec<Clear>,
    uses: Vec<Use>,
    hints: Vec<Hint>,
    sources: Vec<Source>,
    channel_tables: Vec<[u8; 256]>,
    usable_channels: u64,
    reorders: bool,
}

impl Tables {
    /// `None` if there is nothing to gain.
    pub fn new(model: &Model, bytecode: &Bytecode, demands: &Demands) -> Option<Self> {
        let program = bytecode.program();
        let size: usize = model.locations.iter().map(|location| 1 + location.transitions.len()).sum();
        if model.labelled_graph.is_some() || size > MAX_SIZE {
            return None;
        }
        let survey = Survey::new(model, bytecode);
        let sharing = Sharing::new(&survey, demands);
        let mut tables = Self::reordering(&survey, &sharing, demands, !demands.is_fair);
        if !tables.uses.is_empty() && tables.hints.is_empty() && tables.shares_all_channels(program) {
            tables = Self::reordering(&survey, &sharing, demands, false);
        }
        let mut is_pinned = vec![false; model.variables.len()];
        for hint in tables.hints.iter().map(|hint| &model.hints[usize::from(hint.number)]) {
            sources::inputs(&survey, hint.channel).for_each(|variable| is_pinned[variable] = true);
        }
        // Inside a sequence, `enabled` reads the guard that began it once more.
        let follows_chains = !demands.is_temporal && !sharing.sees_schedule;
        Liveness { survey: &survey, sharing: &sharing, is_pinned: &is_pinned, follows_chains }.fill(&mut tables);
        (tables.reorders || tables.resets() || !tables.hints.is_empty()).then_some(tables)
    }

    pub fn resets(&self) -> bool {
        !self.clears.is_empty()
    }

    pub fn reduction(&self) -> Reduction<'_> {
        let Self { places, safeties, conditions, clears, uses, hints, sources, channel_tables, .. } = self;
        let Self { usable_channels, reorders, .. } = *self;
        Reduction {
            places,
            safeties,
            conditions,
            clears,
            uses,
            hints,
            sources,
            channel_tables,
            usable_channels,
            reorders,
        }
    }

    fn reordering(survey: &Survey, sharing: &Sharing, demands: &Demands, uses_channels: bool) -> Self {
        let mut tables = Self {
            places: vec![Place::default(); survey.program.locations.len()],
            safeties: vec![Safety::Unsafe; survey.program.transitions.len()],
            ..Self::default()
        };
        // Under fairness, no safe step may decide whether another process is enabled.
        let has_rendezvous = survey.program.channels.iter().any(|channel| channel.capacity == 0);
        if demands.keeps_order || sharing.sees_schedule || demands.is_fair && (has_rendezvous || sharing.has_timeouts) {
            return tables;
        }
        let (exposure, mut sources) = (Exposure::new(survey, sharing), Sources::new(survey));
        let uses_channels = uses_channels && !sharing.has_nested_births;
        let usable_channels = if uses_channels { usable_channels(survey, sharing) } else { 0 };
        Independence { survey, sharing, exposure: &exposure, sources: &mut sources, usable_channels }.fill(&mut tables);
        tables.reorders = tables.places.iter().any(|place| place.has_safe_option);
        if uses_channels {
            tables.add_hints(survey, sharing, demands, &mut sources);
        }
        if !tables.hints.is_empty() || tables.conditions.iter().any(|condition| condition.source != NONE) {
            tables.add_uses(survey, &futures::futures(survey, sharing, &exposure, &mut sources));
        }
        Self { sources: sources.sources, channel_tables: sources.tables, usable_channels, ..tables }
    }

    /// Whether, once all processes have started on the first run, each end of every channel is shared. It is then not
    /// worth asking again in every state.
    fn shares_all_channels(&self, program: Program) -> bool {
        let machine = Machine { reduction: self.reduction(), ..Machine::new(program) };
        let (mut state, mut scratch): (Option<Vec<u8>>, _) = (None, vec![0; machine.scratch_len()]);
        for _ in 0..MAX_START_UP {
            let from = state.take();
            machine.edges(from.as_deref(), &mut Cursor::default(), &mut scratch, &mut |_, target| {
                state = target.map(<[u8]>::to_vec);
                ControlFlow::Break(())
            });
            let Some(state) = &state else { break };
            if let Some(has_exclusive_end) = machine.has_exclusive_end(state, &mut scratch) {
                return !has_exclusive_end;
            }
        }
        false
    }

    fn add_hints(&mut self, survey: &Survey, sharing: &Sharing, demands: &Demands, sources: &mut Sources) {
        let mut of_template = vec![Vec::new(); survey.model.templates.len()];
        for (number, hint) in (0..u16::MAX).zip(&survey.model.hints) {
            let known = sources.of(survey, sharing, hint.channel);
            if known.is_fixed && !demands.false_hints.contains(&number) {
                let (source, direction) = (known.source, hint.direction);
                of_template[hint.template.index()].push(Hint { source, number, direction, padding: 0 });
            }
        }
        let spans: Vec<Span> = of_template.iter().map(|hints| append(&mut self.hints, hints)).collect();
        (0..survey.model.locations.len()).for_each(|at| self.places[at].hints = spans[survey.template(at)]);
    }

    fn add_uses(&mut self, survey: &Survey, futures: &[Vec<Use>]) {
        let mut is_mortal = vec![false; futures.len()];
        let exits = survey.steps.iter().filter(|step| matches!(step.transition.action, Action::Exit));
        exits.for_each(|step| is_mortal[step.from] = true);
        survey.mark_backwards(&mut is_mortal, &|_| true);
        let mut last = Span::default();
        for (location, future) in futures.iter().enumerate() {
            if self.uses[last.range()] != *future {
                last = append(&mut self.uses, future);
            }
            (self.places[location].uses, self.places[location].is_mortal) = (last, is_mortal[location]);
        }
    }
}

fn append<T: Copy>(table: &mut Vec<T>, rows: &[T]) -> Span {
    table.extend_from_slice(rows);
    Span { start: (table.len() - rows.len()) as u32, end: table.len() as u32 }
}

/// A bit for each channel that may be buffered, and that neither the property nor the monitor looks at.
fn usable_channels(survey: &Survey, sharing: &Sharing) -> u64 {
    if survey.model.monitor.is_some() {
        return 0;
    }
    let globals = survey.program.header.global_channels;
    let buffered = (1..).zip(survey.program.channels).filter(|(_, channel)| channel.capacity > 0);
    let buffered = buffered.fold(0, |all, (number, _)| all | if number <= globals { bit(number as u8) } else { !0 });
    sharing.observed.iter().fold(buffered, |usable, touch| match *touch {
        Touch::Channel(channel, _) => usable & !possible_channels(survey, channel),
        _ => usable,
    })
}
