//! Derives the tables and the bytecode of a [`Program`] from a model.

mod assembler;
mod expression;
mod facts;
mod guide;
mod layout;
mod sequence;
mod transition;
mod usage;

use alloc::{vec, vec::Vec};

use self::assembler::{Assembler, Label};
use self::expression::{Task, op};
use self::facts::Facts;
use self::guide::GuideTables;
pub(crate) use self::layout::{Layout, Slot, cell_count, width_and_mask};
use self::sequence::Sequences;
pub(crate) use self::sequence::continues;
use self::transition::{Guard, jump_if_equal};
use self::usage::Usage;
use super::bytecode::{Instruction, Op, Width};
use super::digraph::Digraph;
use super::guide::Guide;
use super::ir::{self, Action, Control, Effect, Expr, ExprId, Model, Piece, Role, StatementId, VariableId};
use super::machine::Move;
use super::program::{
    FieldTest, HOLDER, Header, Kind, Location, MAX_WORK, Monitor, NONE, Pattern, Program, Span, Template, Transition,
};

pub(crate) const MAX_INSTRUCTIONS: u32 = 1 << 24;

/// The model needs more than [`MAX_INSTRUCTIONS`], or more transitions than a choice can number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooMuchCode;

/// Owns what a [`Program`] borrows, and what it takes to show a state or a step.
#[derive(Debug)]
pub(crate) struct Bytecode {
    header: Header,
    code: Vec<Instruction>,
    locations: Vec<Location>,
    transitions: Vec<Transition>,
    templates: Vec<Template>,
    patterns: Vec<Pattern>,
    field_tests: Vec<FieldTest>,
    propositions: Vec<u32>,
    blame: Vec<[u32; 2]>,
    guide: GuideTables,
    pub layout: Layout,
    /// For each expression, its value if that is always the same.
    pub constants: Vec<Option<i32>>,
    pub prints: Vec<Vec<Piece>>,
    /// The transient variables that change and may be read in a later step, so that states must hold them.
    pub stored_transients: Vec<VariableId>,
}

impl Bytecode {
    pub fn guide(&self) -> Guide<'_> {
        self.guide.guide()
    }

    pub fn program(&self) -> Program<'_> {
        Program {
            header: &self.header,
            code: &self.code,
            locations: &self.locations,
            transitions: &self.transitions,
            templates: &self.templates,
            channels: &self.layout.channels,
            cells: &self.layout.cells,
            patterns: &self.patterns,
            field_tests: &self.field_tests,
            propositions: &self.propositions,
            blame: &self.blame,
        }
    }
}

struct Compiler<'m> {
    facts: Facts<'m>,
    assembler: Assembler,
    sequences: Sequences,
    stuck_labels: Vec<(Label, StatementId)>,
    transitions: Vec<Transition>,
    patterns: Vec<Pattern>,
    field_tests: Vec<FieldTest>,
    prints: Vec<Vec<Piece>>,
}

pub(crate) fn compile(model: &Model) -> Result<Bytecode, TooMuchCode> {
    let mut compiler = Compiler {
        facts: lay_out(model),
        assembler: Assembler::new(),
        sequences: Sequences::new(model),
        stuck_labels: Vec::new(),
        transitions: Vec::new(),
        patterns: Vec::new(),
        field_tests: Vec::new(),
        prints: Vec::new(),
    };
    let mut locations = compiler.locations();
    let templates = (0..model.templates.len()).map(|index| compiler.template(index)).collect();
    let propositions = model.propositions.iter().map(|&proposition| compiler.condition(NONE, proposition)).collect();
    compiler.facts.header.setup = compiler.setup(&model.setup);
    if let (Some(monitor), Some(mut compiled)) = (model.monitor, compiler.facts.header.monitor()) {
        compiler.monitor(monitor, &mut compiled, &mut locations);
        compiler.facts.header.monitor = compiled;
    }
    compiler.finish_sequences();
    let guide = compiler.guide();
    if compiler.is_too_large() || compiler.transitions.len() >> Move::TRANSITION_BITS != 0 {
        return Err(TooMuchCode);
    }

    let Compiler { facts, mut assembler, transitions, patterns, field_tests, prints, .. } = compiler;
    let Facts { usage, layout, mut header, constants, .. } = facts;
    // `enabled` keeps a message on the stack.
    let asks_enabled = model.expressions.iter().any(|expression| matches!(expression, Expr::Enabled(_)));
    header.stack_len = assembler.max_depth + if asks_enabled { header.message_len } else { 0 };
    header.can_diverge = locations.iter().any(|location| location.may_diverge);
    let is_stored =
        |&index: &usize| model.variables[index].transient && usage.is_changed[index] && !usage.is_dead[index];
    let stored_transients =
        (0..model.variables.len()).filter(is_stored).map(|index| VariableId(index as u32)).collect();
    let blame = core::mem::take(&mut assembler.blame);
    let code = assembler.finish();
    Ok(Bytecode {
        header,
        code,
        locations,
        transitions,
        templates,
        patterns,
        field_tests,
        propositions,
        blame,
        guide,
        layout,
        constants,
        prints,
        stored_transients,
    })
}

fn spawned<'m>(effects: impl Iterator<Item = &'m Effect>) -> impl Iterator<Item = usize> {
    effects.filter_map(|effect| if let Effect::Spawn { template, .. } = effect { Some(template.index()) } else { None })
}

/// Fixes the shape of a state.
fn lay_out(model: &Model) -> Facts<'_> {
    // One more location than the model's is where a monitor retires.
    let location_width = match model.locations.len() {
        0..0xFF => Width::Byte,
        0xFF..0xFFFF => Width::Short,
        _ => Width::Word,
    };
    let mut header_len = HOLDER as u32 + 1;
    let mut reserve = |len: usize| {
        header_len += len as u32;
        header_len - len as u32
    };
    let last = if model.expressions.contains(&Expr::LastProcess) { reserve(1) } else { NONE };
    let monitor = model.monitor.map(|monitor| Monitor {
        offset: reserve(location_width.len()),
        entry: model.templates[monitor.template.index()].entry.0,
        retired: NONE,
        watches: [NONE; 2],
    });
    let usage = Usage::of(model);
    let layout = Layout::new(model, &usage, header_len, location_width.len() as u32 + u32::from(model.prioritised));

    let frame_len = |template: usize| u64::from(layout.frames[template].0);
    let initial = || spawned(model.setup.iter().map(|(_, effect)| effect));
    let initial_len = u64::from(layout.globals_len) + initial().map(frame_len).sum::<u64>();
    let later_effects = (model.locations.iter().flat_map(|location| &location.transitions).flat_map(|it| &it.effects))
        .chain(model.templates.iter().flat_map(|template| &template.setup).map(|(_, effect)| effect));
    let longest_later = spawned(later_effects).map(frame_len).max();
    let max_len = initial_len + longest_later.unwrap_or(0) * ir::MAX_INSTANCES as u64;

    let header = Header {
        globals_len: layout.globals_len,
        initial_len: initial_len as u32,
        max_len: max_len.min(ir::MAX_STATE_BYTES).max(initial_len) as u32,
        location_width,
        last,
        dead: layout.dead,
        global_channels: layout.global_channels,
        has_local_channels: layout.channels.len() as u32 > layout.global_channels,
        prioritised: model.prioritised,
        constrained: model.prioritised || model.templates.iter().any(|template| template.provided.is_some()),
        has_monitor: monitor.is_some(),
        monitor: monitor.unwrap_or_default(),
        max_processes: longest_later.map_or_else(|| initial().count(), |_| ir::MAX_INSTANCES) as u32,
        message_len: layout.channels.iter().map(|channel| channel.fields.range().len() as u32).max().unwrap_or(0),
        statements: model.statements.len() as u32,
        ..Header::default()
    };
    Facts::new(model, usage, layout, header)
}

impl Compiler<'_> {
    fn is_too_large(&self) -> bool {
        self.assembler.here() > MAX_INSTRUCTIONS
    }

    fn condition(&mut self, statement: u32, expression: ExprId) -> u32 {
        self.predicate(statement, vec![Task::Branch { expression, when: false, to: Label::BLOCK }])
    }

    fn setup(&mut self, effects: &[(StatementId, Effect)]) -> u32 {
        let address = self.assembler.here();
        for (statement, effect) in effects {
            self.assembler.begin(statement.0);
            let tasks = self.effect(effect, *statement);
            self.assemble(tasks);
        }
        self.assemble([op(Op::Pass)]);
        address
    }

    fn template(&mut self, index: usize) -> Template {
        let model = self.facts.model;
        let template = &model.templates[index];
        Template {
            entry: template.entry.0,
            setup: self.setup(&template.setup),
            provided: template.provided.map_or(NONE, |(statement, condition)| self.condition(statement.0, condition)),
            parameters: self.facts.layout.add_parameters(model, &template.parameters),
            channels: self.facts.layout.frames[index].1,
        }
    }

    fn locations(&mut self) -> Vec<Location> {
        let model = self.facts.model;
        let mut sequence_len = vec![0; model.locations.len()];
        for transition in model.locations.iter().flat_map(|location| &location.transitions) {
            if let Action::Sequence(entry) = transition.action {
                let start = self.assembler.here();
                self.sequence_body(entry, transition.statement);
                sequence_len[entry.index()] += self.assembler.here() - start;
            }
        }
        let may_diverge = self.divergent_locations();
        let mut locations = Vec::new();
        for (index, location) in model.locations.iter().enumerate() {
            let (start, mut listens) = (self.transitions.len() as u32, 0);
            let code_start = self.assembler.here();
            if let Some(inside) = self.sequences.inside[index] {
                // A process is only found here when its sequence was suspended.
                self.add_transition(Guard::of_kind(Kind::Quick), inside.address, inside.sequence, 0);
            } else if model.templates[location.template.index()].role == Role::Monitor {
                location.transitions.iter().for_each(|transition| self.monitor_transition(transition));
            } else {
                location.transitions.iter().for_each(|transition| listens |= self.transition(transition));
            }
            let sequences = location.transitions.iter().map(|transition| match transition.action {
                Action::Sequence(entry) => sequence_len[entry.index()],
                _ => 0,
            });
            let work = self.assembler.here() - code_start + sequences.max().unwrap_or(0);
            locations.push(Location {
                transitions: Span { start, end: self.transitions.len() as u32 },
                frame_len: self.facts.layout.frames[location.template.index()].0,
                template: location.template.0,
                listens,
                number: location.number,
                work: work.min(MAX_WORK),
                valid_end: location.valid_end,
                accepting: location.accepting && self.sequences.inside[index].is_none(),
                progress: location.progress,
                may_diverge: may_diverge[index],
                is_inside_sequence: self.sequences.inside[index].is_some(),
                is_passive: !self.facts.header.constrained
                    && self.transitions[start as usize..].iter().all(|transition| transition.kind == Kind::Accept),
                padding: [0; 2],
            });
        }
        locations
    }

    /// An atomic run can be endless by a loop of its own, or by passing control round through rendezvous.
    fn divergent_locations(&self) -> Vec<bool> {
        let model = self.facts.model;
        let held = Digraph::new(model.locations.len(), |location| {
            let is_process = model.templates[model.locations[location].template.index()].role == Role::Process;
            model.locations[location].transitions.iter().filter(move |_| is_process).filter_map(|transition| {
                match (&transition.action, transition.then) {
                    (Action::Sequence(entry), _) => Some(entry.0),
                    (Action::Exit, _) | (_, Control::Release) => None,
                    _ => Some(transition.target.0),
                }
            })
        });
        let mut is_held = vec![false; model.locations.len()];
        held.0.iter().flatten().for_each(|&target| is_held[target as usize] = true);
        let hands_over = (model.locations.iter().zip(&is_held).filter(|(_, is_held)| **is_held))
            .flat_map(|(location, _)| &location.transitions)
            .any(|it| matches!(it.action, Action::Send { channel, .. } if self.facts.may_be_rendezvous(channel)));
        let divergent = if hands_over { is_held } else { held.cyclic_nodes() };
        // An endless sequence is a fault instead.
        divergent.iter().zip(&self.sequences.inside).map(|(&divergent, inside)| divergent && inside.is_none()).collect()
    }

    fn monitor(&mut self, monitor: ir::Monitor, compiled: &mut Monitor, locations: &mut Vec<Location>) {
        let own = || self.facts.model.locations.iter().enumerate().filter(|(_, at)| at.template == monitor.template);
        let mut watches = [Vec::new(), Vec::new()];
        for transition in own().flat_map(|(_, location)| &location.transitions) {
            let (direction, channel) = match &transition.action {
                Action::Send { channel, .. } => (0, *channel),
                Action::Receive { pattern, .. } => (1, pattern.channel),
                _ => continue,
            };
            watches[direction].extend(jump_if_equal(op(Op::Offered), channel, true, Label::PASS));
        }
        if monitor.forbids {
            let exit = own().find(|(_, at)| at.transitions.iter().any(|it| matches!(it.action, Action::Exit)));
            compiled.retired = exit.map_or(locations.len(), |(index, _)| index) as u32;
            locations.push(Location { valid_end: true, ..Location::default() });
        }
        compiled.watches = watches.map(|tasks| self.predicate(NONE, [tasks, vec![op(Op::Block)]].concat()));
    }
}
