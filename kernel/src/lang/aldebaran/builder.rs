//! Lowers a labelled graph to one process, with a location for each state and a statement for each label.
//!
//! Only the states that the file mentions exist, so no number in its header decides how much is allocated.

use alloc::{format, vec, vec::Vec};

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::syntax::{Arrow, Problem};
use crate::model::ir::{
    Action, Control, Effect, LabelledGraph, Location, LocationId, MAX_OPTIONS, Model, Origin, Role, Statement,
    StatementId, Template, TemplateId, Transition,
};

/// Of transitions, states and labels together. Each takes up to 200 bytes to compile.
const MAX_PARTS: usize = 5_100_000;
const MAX_LABEL_BYTES: usize = 64 << 20;

const PROCESS: TemplateId = TemplateId(0);
/// The statement that starts the process. The labels follow it.
const START: StatementId = StatementId(0);

struct State {
    /// In the file.
    number: u32,
    degree: u32,
}

struct Edge {
    from: LocationId,
    to: LocationId,
    label: StatementId,
    origin: Origin,
}

pub(super) struct Builder<'a> {
    states: Vec<State>,
    locations: HashMap<u32, LocationId>,
    statements: Vec<Statement>,
    labels: HashMap<&'a str, StatementId>,
    label_bytes: usize,
    edges: Vec<Edge>,
    /// Tells a trail whether it has its own graph, so it must never change. It starts as the initial state, and is the
    /// seed of an XXH3-64 of each transition's states, as eight little-endian bytes, and then of its label.
    pub fingerprint: u64,
}

impl<'a> Builder<'a> {
    pub fn new(initial: u32) -> Self {
        let start = Statement { origin: Origin::default(), text: "des".into(), template: None, written: false };
        let mut builder = Self {
            states: Vec::new(),
            locations: HashMap::new(),
            statements: vec![start],
            labels: HashMap::new(),
            label_bytes: 0,
            edges: Vec::new(),
            fingerprint: initial.into(),
        };
        builder.location(initial);
        builder
    }

    pub fn states(&self) -> u32 {
        self.states.len() as u32
    }

    pub fn transitions(&self) -> u32 {
        self.edges.len() as u32
    }

    fn location(&mut self, number: u32) -> LocationId {
        *self.locations.entry(number).or_insert_with(|| {
            self.states.push(State { number, degree: 0 });
            LocationId(self.states.len() as u32 - 1)
        })
    }

    pub fn add(&mut self, arrow: &Arrow<'a>) -> Result<(), Problem<'a>> {
        let origin = Origin { file: 0, line: arrow.label_place.line.number, column: arrow.label_place.column() };
        if self.label_bytes + arrow.label.len() > MAX_LABEL_BYTES && !self.labels.contains_key(arrow.label) {
            return Err(arrow.label_place.problem(format!("too many bytes of labels: the limit is {MAX_LABEL_BYTES}")));
        }
        let label = *self.labels.entry(arrow.label).or_insert_with(|| {
            self.label_bytes += arrow.label.len();
            self.statements.push(Statement {
                origin,
                text: arrow.label.into(),
                template: Some(PROCESS),
                written: true,
            });
            StatementId(self.statements.len() as u32 - 1)
        });
        let (from, to) = (self.location(arrow.from.value), self.location(arrow.to.value));
        let degree = &mut self.states[from.index()].degree;
        if *degree as usize == MAX_OPTIONS {
            let message = format!("too many transitions leave this state: the limit is {MAX_OPTIONS}");
            return Err(arrow.from.place.problem(message));
        }
        *degree += 1;
        self.edges.push(Edge { from, to, label, origin });
        if self.edges.len() + self.states.len() + self.labels.len() > MAX_PARTS {
            let message = format!("too many transitions, states and labels together: the limit is {MAX_PARTS}");
            return Err(arrow.from.place.problem(message));
        }
        let ends = u64::from(arrow.from.value) | u64::from(arrow.to.value) << 32;
        let seed = xxh3_64_with_seed(&ends.to_le_bytes(), self.fingerprint);
        self.fingerprint = xxh3_64_with_seed(arrow.label.as_bytes(), seed);
        Ok(())
    }

    /// A state's transitions keep the order of the file.
    pub fn finish(self, file: &str) -> Model {
        let Self { states, mut statements, edges, locations, labels, .. } = self;
        drop((locations, labels));
        statements.shrink_to_fit();
        let (mut locations, mut firsts, mut count) =
            (Vec::with_capacity(states.len()), Vec::with_capacity(states.len()), 0);
        for State { number, degree } in states {
            let transitions = Vec::with_capacity(degree as usize);
            let (valid_end, accepting, progress) = (false, false, false);
            locations.push(Location { template: PROCESS, transitions, valid_end, accepting, progress, number });
            firsts.push(count);
            count += degree;
        }
        let mut origins = vec![Origin::default(); edges.len()];
        for Edge { from, to, label, origin } in edges {
            let transitions = &mut locations[from.index()].transitions;
            origins[firsts[from.index()] as usize + transitions.len()] = origin;
            transitions.push(Transition {
                statement: label,
                action: Action::Always,
                effects: Vec::new(),
                target: to,
                then: Control::Release,
                escape: 0,
            });
        }
        let process = Template {
            name: "graph".into(),
            role: Role::Process,
            parameters: Vec::new(),
            setup: Vec::new(),
            entry: LocationId(0),
            provided: None,
        };
        Model {
            files: vec![file.into()],
            statements,
            locations,
            templates: vec![process],
            setup: vec![(START, Effect::Spawn { template: PROCESS, arguments: Vec::new(), priority: 1 })],
            labelled_graph: Some(LabelledGraph { firsts, origins }),
            ..Model::default()
        }
    }
}
