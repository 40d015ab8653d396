//! Derives the tables of a [`Guide`] from a model.

use alloc::collections::VecDeque;
use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::Compiler;
use super::expression::Task::{Emit, Value};
use super::expression::op;
use crate::model::access::{Access, Accesses};
use crate::model::bytecode::{Instruction, Op};
use crate::model::guide::{Gauge, Guide, Lead, Leads, PackedGauge};
use crate::model::ir::{Action, BinaryOp, Effect, Expr, ExprId, Location, Model, Role, Transition, UnaryOp};
use crate::model::program::{NONE, Span};

/// A formula nested deeper than this counts as simply true or false.
const MAX_DEPTH: u32 = 8;

/// Owns what a [`Guide`] borrows.
#[derive(Debug, Default)]
pub(super) struct GuideTables {
    actions: Vec<u32>,
    to_assertions: Vec<Leads>,
    to_dead_ends: Vec<Leads>,
    to_acceptance: Vec<Leads>,
    gauges: Vec<PackedGauge>,
    propositions: Vec<u32>,
}

impl GuideTables {
    pub fn guide(&self) -> Guide<'_> {
        let Self { actions, to_assertions, to_dead_ends, to_acceptance, gauges, propositions } = self;
        Guide { actions, to_assertions, to_dead_ends, to_acceptance, gauges, propositions }
    }
}

struct Builder<'c, 'm> {
    compiler: &'c mut Compiler<'m>,
    model: &'m Model,
    /// For each variable, whether some statement adds to it or takes from it.
    is_counter: Vec<bool>,
    /// For each location, those that lead to it, each with the condition on the way.
    sources: Sources,
    gauges: Vec<PackedGauge>,
    gauge_of: HashMap<(ExprId, bool), u32>,
}

impl Compiler<'_> {
    pub(super) fn guide(&mut self) -> GuideTables {
        let model = self.facts.model;
        let (is_counter, sources) = (counters(model), sources(model));
        let mut builder =
            Builder { compiler: self, model, is_counter, sources, gauges: Vec::new(), gauge_of: HashMap::new() };
        let (mut assertions, mut dead_ends, mut acceptance) = (Vec::new(), Vec::new(), Vec::new());
        for (index, location) in model.locations.iter().enumerate() {
            let here = (index, Lead { steps: 0, gauge: NONE });
            let has_exit = location.transitions.iter().any(|it| matches!(it.action, Action::Exit));
            let failures = builder.failures(location).into_iter().map(|lead| (index, lead));
            match model.templates[location.template.index()].role {
                Role::Process => {
                    assertions.extend(failures);
                    dead_ends.extend(builder.is_dead_end(location).then_some(here));
                }
                Role::Claim => acceptance.extend(failures.chain((location.accepting || has_exit).then_some(here))),
                Role::Monitor => {}
            }
        }
        GuideTables {
            actions: actions(model),
            to_assertions: builder.spread(assertions),
            to_dead_ends: builder.spread(dead_ends),
            to_acceptance: builder.spread(acceptance),
            propositions: model.propositions.iter().map(|&proposition| builder.gauge(proposition, true)).collect(),
            gauges: builder.gauges,
        }
    }
}

fn actions(model: &Model) -> Vec<u32> {
    let mut first = HashMap::new();
    let numbered = (0..).zip(&model.statements);
    numbered.map(|(index, it)| *first.entry((it.origin.file, it.origin.line, &it.text)).or_insert(index)).collect()
}

fn counters(model: &Model) -> Vec<bool> {
    let mut is_counter = vec![false; model.variables.len()];
    for effect in model.locations.iter().flat_map(|location| &location.transitions).flat_map(|it| &it.effects) {
        if let Effect::Assign(cell, value) = effect
            && let Expr::Binary(BinaryOp::Add | BinaryOp::Subtract, left, _) = model.expressions[value.index()]
            && matches!(&model.expressions[left.index()], Expr::Load(read) if read.variable == cell.variable)
        {
            is_counter[cell.variable.index()] = true;
        }
    }
    is_counter
}

/// One list for all locations, as a labelled graph has millions.
struct Sources {
    /// Where each location's part of `edges` starts, and last where they all end.
    starts: Vec<u32>,
    edges: Vec<(u32, Option<ExprId>)>,
}

fn sources(model: &Model) -> Sources {
    let target = |transition: &Transition| match transition.action {
        Action::Exit => None,
        Action::Sequence(entry) => Some(entry.index()),
        _ => Some(transition.target.index()),
    };
    let (mut starts, mut count) = (vec![0; model.locations.len() + 1], 0);
    for location in &model.locations {
        location.transitions.iter().filter_map(target).for_each(|target| starts[target] += 1);
    }
    for start in &mut starts {
        count += *start;
        *start = count;
    }
    // Each part is filled from its end.
    let mut edges = vec![(0, None); count as usize];
    for (source, location) in model.locations.iter().enumerate().rev() {
        for transition in location.transitions.iter().rev() {
            let Some(target) = target(transition) else { continue };
            let condition = if let Action::When(condition) = transition.action { Some(condition) } else { None };
            starts[target] -= 1;
            edges[starts[target] as usize] = (source as u32, condition);
        }
    }
    Sources { starts, edges }
}

impl Builder<'_, '_> {
    fn is_dead_end(&self, location: &Location) -> bool {
        let is_false =
            |action: &Action| matches!(*action, Action::When(it) if self.compiler.facts.constant(it) == Some(0));
        !location.valid_end && location.transitions.iter().all(|transition| is_false(&transition.action))
    }

    /// A lead for each assertion of the location that can fail.
    fn failures(&mut self, location: &Location) -> Vec<Lead> {
        let mut leads = Vec::new();
        for effect in location.transitions.iter().flat_map(|transition| &transition.effects) {
            if let &Effect::Assert(condition) = effect
                && matches!(self.compiler.facts.constant(condition), None | Some(0))
            {
                leads.push(Lead { steps: 1, gauge: self.gauge(condition, false) });
            }
        }
        leads
    }

    /// Carries leads backwards through the control graph, breadth first. One that has no condition yet takes on the
    /// first that it meets, as `assert(false)` takes on its guard.
    fn spread(&mut self, starts: Vec<(usize, Lead)>) -> Vec<Leads> {
        let locations = if starts.is_empty() { 0 } else { self.model.locations.len() };
        let (mut table, mut open) = (vec![[Lead::NOWHERE; 4]; locations], VecDeque::from(starts));
        while let Some((location, lead)) = open.pop_front() {
            let place = table[location].iter_mut().find(|known| **known == Lead::NOWHERE || known.gauge == lead.gauge);
            let Some(place) = place.filter(|place| **place == Lead::NOWHERE) else { continue };
            *place = lead;
            for edge in self.sources.starts[location]..self.sources.starts[location + 1] {
                let (source, condition) = self.sources.edges[edge as usize];
                let condition = condition.filter(|_| lead.gauge == NONE);
                let gauge = condition.map_or(lead.gauge, |condition| self.gauge(condition, true));
                open.push_back((source as usize, Lead { steps: lead.steps + 1, gauge }));
            }
        }
        table
    }

    /// A gauge that is true when the expression has this truth; [`NONE`] for a constant.
    fn gauge(&mut self, expression: ExprId, truth: bool) -> u32 {
        if self.compiler.facts.constant(expression).is_some() {
            return NONE;
        }
        if let Some(&known) = self.gauge_of.get(&(expression, truth)) {
            return known;
        }
        let gauge = if truth { self.shape(expression, MAX_DEPTH) } else { Gauge::Not(self.gauge(expression, true)) };
        let number = self.add(vec![gauge]).start;
        self.gauge_of.insert((expression, truth), number);
        number
    }

    fn add(&mut self, gauges: Vec<Gauge>) -> Span {
        let start = self.gauges.len() as u32;
        self.gauges.extend(gauges.into_iter().map(Gauge::pack));
        Span { start, end: self.gauges.len() as u32 }
    }

    fn shapes(&mut self, expressions: Vec<ExprId>, depth: u32) -> Span {
        let gauges = expressions.into_iter().map(|expression| self.shape(expression, depth)).collect();
        self.add(gauges)
    }

    fn shape(&mut self, expression: ExprId, depth: u32) -> Gauge {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        match self.model.expressions[expression.index()] {
            Expr::And(..) if depth > 0 => Gauge::All(self.shapes(self.chain(expression), depth - 1)),
            Expr::Or(..) if depth > 0 => Gauge::Any(self.shapes(self.chain(expression), depth - 1)),
            Expr::Unary(UnaryOp::Not, operand) if depth > 0 => Gauge::Not(self.shapes(vec![operand], depth - 1).start),
            Expr::Binary(
                operator @ (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
                left,
                right,
            ) => self.compare(operator, left, Some(right)),
            _ => self.compare(NotEqual, expression, None),
        }
    }

    /// The operands of a run of one connective.
    fn chain(&self, root: ExprId) -> Vec<ExprId> {
        let (expressions, mut open, mut operands) = (&self.model.expressions, vec![root], Vec::new());
        while let Some(id) = open.pop() {
            match (&expressions[root.index()], &expressions[id.index()]) {
                (Expr::And(..), &Expr::And(left, right)) | (Expr::Or(..), &Expr::Or(left, right)) => {
                    open.extend([right, left]);
                }
                _ => operands.push(id),
            }
        }
        operands
    }

    /// With no `right`, the comparison is with 0.
    fn compare(&mut self, operator: BinaryOp, left: ExprId, right: Option<ExprId>) -> Gauge {
        let code = self.compiler.assembler.begin(NONE);
        let (push, end) = (op(Op::Push), Emit(Instruction::new(Op::Pass), 2));
        self.compiler.assemble([Value(left), push, right.map_or(op(Op::Constant), Value), push, end]);
        let is_graded = [left].into_iter().chain(right).any(|operand| self.counts(operand));
        Gauge::Compare { code, operator, is_graded }
    }

    /// Whether the value moves in small steps.
    fn counts(&self, expression: ExprId) -> bool {
        match &self.model.expressions[expression.index()] {
            Expr::Length(_) | Expr::ProcessCount => true,
            Expr::Load(cell) | Expr::Remote { cell, .. } => self.is_counter[cell.variable.index()],
            Expr::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) => {
                let mut accesses = Accesses::new(self.model);
                accesses.expression(expression);
                accesses
                    .list
                    .iter()
                    .any(|it| matches!(it, Access::Read(cell) if self.is_counter[cell.variable.index()]))
            }
            _ => false,
        }
    }
}
