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

use self::exposure::Exposure;
use self::independence::Independence;
use self::liveness::Liveness;
use self::sharing::Sharing;
use self::sources::{Sources, possible_channels};
use self::survey::{Survey, Touch};
use super::compile::Bytecode;
use super::ir::{Action, ExprId, Model, TemplateId};
use super::program::{NONE, Span};
use super::reduction::{Clear, Condition, Hint, Place, Reduction, Safety, Source, Use, bit};

/// A model with more locations and transitions is searched as it is.
const MAX_SIZE: usize = 200_000;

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
        let survey = Survey::new(model, program, &bytecode.layout);
        let sharing = Sharing::new(&survey, demands);
        let mut tables = Self {
            places: vec![Place::default(); program.locations.len()],
            safeties: vec![Safety::Unsafe; program.transitions.len()],
            ..Self::default()
        };
        // Under fairness, no safe step may decide whether another process is enabled.
        let has_rendezvous = program.channels.iter().any(|channel| channel.capacity == 0);
        let upsets_fairness = demands.is_fair && (has_rendezvous || sharing.has_timeouts);
        let mut is_pinned = vec![false; model.variables.len()];
        if !demands.keeps_order && !sharing.sees_schedule && !upsets_fairness {
            tables.reorder(&survey, &sharing, demands, &mut is_pinned);
        }
        let follows_chains = !demands.is_temporal;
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

    fn reorder(&mut self, survey: &Survey, sharing: &Sharing, demands: &Demands, is_pinned: &mut [bool]) {
        let (exposure, mut sources) = (Exposure::new(survey, sharing), Sources::new(survey));
        let usable_channels = if demands.is_fair { 0 } else { usable_channels(survey, sharing) };
        Independence { survey, sharing, exposure: &exposure, sources: &mut sources, usable_channels }.fill(self);
        self.reorders = self.places.iter().any(|place| place.has_safe_option);
        if !demands.is_fair && !sharing.has_nested_births {
            self.add_hints(survey, sharing, demands, &mut sources, is_pinned);
        }
        if !self.hints.is_empty() || self.conditions.iter().any(|condition| condition.source != NONE) {
            self.add_uses(survey, &futures::futures(survey, sharing, &exposure, &mut sources));
        }
        (self.sources, self.channel_tables, self.usable_channels) = (sources.sources, sources.tables, usable_channels);
    }

    fn add_hints(
        &mut self,
        survey: &Survey,
        sharing: &Sharing,
        demands: &Demands,
        sources: &mut Sources,
        is_pinned: &mut [bool],
    ) {
        let mut of_template = vec![Vec::new(); survey.model.templates.len()];
        for (number, hint) in (0..u16::MAX).zip(&survey.model.hints) {
            let known = sources.of(survey, sharing, hint.channel);
            if known.is_fixed && !demands.false_hints.contains(&number) {
                sources::inputs(survey, hint.channel).for_each(|variable| is_pinned[variable] = true);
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
    if survey.model.monitor.is_some() || sharing.has_nested_births {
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
