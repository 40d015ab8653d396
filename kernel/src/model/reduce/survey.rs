//! The transitions of a model as one flat list, each with all that it touches.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use crate::model::access::{operands, printed};
use crate::model::compile::{Bytecode, Layout};
use crate::model::ir::{
    Action, BinaryOp, Cell, Control, Effect, Expr, ExprId, Field, Model, Role, Transition, UnaryOp, VariableId,
};
use crate::model::program::{self, Kind, Program};

/// Which cells of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Any,
    /// The one whose index is the number of the process.
    Own,
    At(u32),
}

/// What is done to a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handling {
    Send,
    Receive,
    /// A receive of the first message that matches.
    Search,
    /// A guard that needs room, or a first message, and leaves the channel as it is.
    AwaitRoom,
    AwaitMessage,
    /// The same tests, where their being false may matter too.
    TestRoom,
    TestMessage,
    /// Anything that depends on both ends.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    Read(VariableId, Element),
    Write(VariableId, Element),
    Channel(ExprId, Handling),
    /// These three look into other processes.
    Remote(VariableId),
    At(u32),
    Progress,
    /// Depends on which processes exist, or changes that.
    Population,
    Spawn(u32),
    Timeout,
    /// Could tell any two orders of steps apart.
    Schedule,
    MayFault,
}

pub(super) struct Step<'m> {
    pub transition: &'m Transition,
    /// `None` inside a sequence.
    pub compiled: Option<u32>,
    pub from: usize,
    /// Where the process goes on: into a sequence, and after an exit nowhere.
    pub to: Option<usize>,
    /// Whether it may go on from there before any other moves.
    pub holds: bool,
    /// What decides whether it is enabled. That of a sequence is with the steps at its entry.
    pub guard: Vec<Touch>,
    pub effect: Vec<Touch>,
}

impl Step<'_> {
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        self.guard.iter().chain(&self.effect).copied()
    }
}

pub(super) struct Survey<'m> {
    pub model: &'m Model,
    pub program: Program<'m>,
    pub layout: &'m Layout,
    pub steps: Vec<Step<'m>>,
    /// For each location and one more, its first step.
    firsts: Vec<usize>,
    /// For each location, the steps that lead to it.
    pub arrivals: Vec<Vec<usize>>,
    /// For each template, what its initialisers touch.
    pub births: Vec<Vec<Touch>>,
    /// The compiler's own, since what it has folded the interpreter never sees.
    constants: &'m [Option<i32>],
}

impl<'m> Survey<'m> {
    pub fn new(model: &'m Model, bytecode: &'m Bytecode) -> Self {
        let (program, layout, constants) = (bytecode.program(), &bytecode.layout, &bytecode.constants[..]);
        let (steps, births, arrivals) = (Vec::new(), Vec::new(), vec![Vec::new(); model.locations.len()]);
        let mut survey = Self { model, program, layout, steps, firsts: vec![0], arrivals, births, constants };
        for template in &model.templates {
            let mut touches = Vec::new();
            template.setup.iter().for_each(|(_, effect)| survey.effect(effect, &mut touches));
            survey.births.push(touches);
        }
        for (from, location) in model.locations.iter().enumerate() {
            for (option, transition) in location.transitions.iter().enumerate() {
                let step = survey.step(from, option as u32, transition);
                step.to.inspect(|&to| survey.arrivals[to].push(survey.steps.len()));
                survey.steps.push(step);
            }
            survey.firsts.push(survey.steps.len());
        }
        survey
    }

    pub fn constant(&self, id: ExprId) -> Option<i32> {
        self.constants[id.index()]
    }

    pub fn expr(&self, id: ExprId) -> &'m Expr {
        &self.model.expressions[id.index()]
    }

    /// The steps that leave a location.
    pub fn options(&self, location: usize) -> Range<usize> {
        self.firsts[location]..self.firsts[location + 1]
    }

    pub fn template(&self, location: usize) -> usize {
        self.model.locations[location].template.index()
    }

    pub fn role(&self, location: usize) -> Role {
        self.model.templates[self.template(location)].role
    }

    pub fn is_inside_sequence(&self, location: usize) -> bool {
        self.program.locations[location].is_inside_sequence
    }

    pub fn compiled_options(&self, location: usize) -> &'m [program::Transition] {
        &self.program.transitions[self.program.locations[location].transitions.range()]
    }

    /// Extends `marked` to each location from which steps that `follows` accepts lead to a marked one.
    pub fn mark_backwards(&self, marked: &mut [bool], follows: &dyn Fn(&Step) -> bool) {
        let mut open: Vec<usize> = (0..marked.len()).filter(|&location| marked[location]).collect();
        while let Some(location) = open.pop() {
            for step in self.arrivals[location].iter().map(|&step| &self.steps[step]) {
                if follows(step) && !core::mem::replace(&mut marked[step.from], true) {
                    open.push(step.from);
                }
            }
        }
    }

    fn step(&self, from: usize, option: u32, transition: &'m Transition) -> Step<'m> {
        let compiled =
            (!self.is_inside_sequence(from)).then(|| self.program.locations[from].transitions.start + option);
        let (mut guard, mut effect) = (Vec::new(), Vec::new());
        if let (Some((_, condition)), Some(_)) = (self.model.templates[self.template(from)].provided, compiled) {
            self.expression(condition, &mut guard);
        }
        self.action(&transition.action, &mut guard, &mut effect);
        transition.effects.iter().for_each(|it| self.effect(it, &mut effect));
        let (to, holds) = match transition.action {
            Action::Exit => (None, false),
            Action::Sequence(entry) => (Some(entry.index()), true),
            _ => {
                // A rendezvous takes control from its sender, and a process that waits for one has lost it.
                let to = transition.target.index();
                let offers = compiled.is_some_and(|it| self.program.transitions[it as usize].kind == Kind::Offer);
                let waits = self.compiled_options(to).iter().all(|option| option.kind == Kind::Accept);
                (Some(to), transition.then != Control::Release && !offers && !waits)
            }
        };
        Step { transition, compiled, from, to, holds, guard, effect }
    }

    fn action(&self, action: &Action, guard: &mut Vec<Touch>, effect: &mut Vec<Touch>) {
        match action {
            &Action::When(condition) => {
                for conjunct in self.conjuncts(condition) {
                    let start = guard.len();
                    self.expression(conjunct, guard);
                    if let (Some(awaited), Some(Touch::Channel(_, handling))) =
                        (self.awaited(conjunct), guard.get_mut(start))
                    {
                        *handling = awaited;
                    }
                }
            }
            Action::Send { channel, values, sorted } => {
                guard.push(Touch::Channel(*channel, if *sorted { Handling::Other } else { Handling::Send }));
                self.expression(*channel, guard);
                values.iter().for_each(|&value| self.expression(value, effect));
            }
            Action::Receive { pattern, keep } => {
                let handling = match (pattern.anywhere, keep) {
                    (false, false) => Handling::Receive,
                    (false, true) => Handling::AwaitMessage,
                    (true, false) => Handling::Search,
                    (true, true) => Handling::Other,
                };
                guard.push(Touch::Channel(pattern.channel, handling));
                self.expression(pattern.channel, guard);
                for field in &pattern.fields {
                    match field {
                        Field::Match(value) => self.expression(*value, guard),
                        Field::Store(cell) => self.write(cell, effect),
                        Field::Ignore => {}
                    }
                }
            }
            Action::Exit => guard.push(Touch::Population),
            Action::Always | Action::Else | Action::Sequence(_) => {}
        }
    }

    /// From left to right.
    pub fn conjuncts(&self, condition: ExprId) -> Vec<ExprId> {
        let (mut open, mut conjuncts) = (vec![condition], Vec::new());
        while let Some(id) = open.pop() {
            match *self.expr(id) {
                Expr::And(left, right) => open.extend([right, left]),
                _ => conjuncts.push(id),
            }
        }
        conjuncts
    }

    /// What a conjunct waits for, if one end of a channel can only make it true.
    fn awaited(&self, conjunct: ExprId) -> Option<Handling> {
        match *self.expr(conjunct) {
            Expr::Poll(ref pattern) if !pattern.anywhere => Some(Handling::AwaitMessage),
            Expr::Binary(BinaryOp::NotEqual | BinaryOp::Greater, ..) => {
                self.tested_for_emptiness(conjunct).map(|_| Handling::AwaitMessage)
            }
            Expr::Unary(UnaryOp::Not, full) if matches!(self.expr(full), Expr::Full(_)) => Some(Handling::AwaitRoom),
            _ => None,
        }
    }

    fn tested_for_emptiness(&self, id: ExprId) -> Option<ExprId> {
        use BinaryOp::{Equal, Greater, NotEqual};
        let &Expr::Binary(Equal | NotEqual | Greater, left, right) = self.expr(id) else { return None };
        let &Expr::Length(channel) = self.expr(left) else { return None };
        (self.constant(right) == Some(0)).then_some(channel)
    }

    pub fn effect(&self, effect: &Effect, into: &mut Vec<Touch>) {
        match effect {
            Effect::Assign(cell, value) => {
                self.expression(*value, into);
                self.write(cell, into);
            }
            Effect::Fill(variable, value) => {
                self.expression(*value, into);
                into.push(Touch::Write(*variable, Element::Any));
            }
            Effect::Assert(value) => {
                into.push(Touch::MayFault);
                self.expression(*value, into);
            }
            Effect::Discard(value) => self.expression(*value, into),
            Effect::Print(pieces) => printed(pieces).for_each(|value| self.expression(value, into)),
            Effect::Spawn { template, arguments, .. } => {
                into.extend([Touch::Spawn(template.0), Touch::MayFault]);
                arguments.iter().for_each(|&argument| self.expression(argument, into));
            }
            Effect::SetPriority { process, priority } => {
                into.extend([Touch::Schedule, Touch::MayFault]);
                [process, priority].into_iter().for_each(|&operand| self.expression(operand, into));
            }
        }
    }

    fn write(&self, cell: &Cell, into: &mut Vec<Touch>) {
        cell.indices.iter().for_each(|&index| self.expression(index, into));
        let element = self.element(cell);
        into.push(Touch::Write(cell.variable, element));
        into.extend((!matches!(element, Element::At(_))).then_some(Touch::MayFault));
    }

    pub fn element(&self, cell: &Cell) -> Element {
        if matches!(cell.indices[..], [index] if *self.expr(index) == Expr::OwnProcess) {
            return Element::Own;
        }
        let dimensions = &self.model.variables[cell.variable.index()].dimensions;
        let element = cell.indices.iter().zip(dimensions).try_fold(0, |element, (&index, &len)| {
            self.constant(index).filter(|&index| (index as u32) < len).map(|index| element * len + index as u32)
        });
        element.map_or(Element::Any, Element::At)
    }

    /// Each operator comes before its operands.
    pub fn expression(&self, root: ExprId, into: &mut Vec<Touch>) {
        let mut open = vec![root];
        while let Some(id) = open.pop() {
            if let Some(channel) = self.tested_for_emptiness(id) {
                into.extend([Touch::Channel(channel, Handling::TestMessage), Touch::MayFault]);
                open.push(channel);
                continue;
            }
            let (touch, may_fault) = match *self.expr(id) {
                Expr::Load(ref cell) => {
                    let element = self.element(cell);
                    (Some(Touch::Read(cell.variable, element)), !matches!(element, Element::At(_)))
                }
                Expr::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, right) => {
                    (None, matches!(self.constant(right), None | Some(0)))
                }
                Expr::Length(channel) => (Some(Touch::Channel(channel, Handling::Other)), true),
                Expr::Full(channel) => (Some(Touch::Channel(channel, Handling::TestRoom)), true),
                Expr::Poll(ref pattern) => {
                    let handling = if pattern.anywhere { Handling::Other } else { Handling::TestMessage };
                    (Some(Touch::Channel(pattern.channel, handling)), true)
                }
                Expr::Remote { ref cell, .. } => (Some(Touch::Remote(cell.variable)), true),
                Expr::At { location, .. } => (Some(Touch::At(location.0)), false),
                Expr::NoProgress => (Some(Touch::Progress), false),
                Expr::ProcessCount | Expr::FirstProcess(_) => (Some(Touch::Population), false),
                Expr::Timeout => (Some(Touch::Timeout), true),
                Expr::LastProcess | Expr::Enabled(_) | Expr::LocationNumber(_) | Expr::Priority(_) => {
                    (Some(Touch::Schedule), true)
                }
                Expr::Constant(_)
                | Expr::Unary(..)
                | Expr::Binary(..)
                | Expr::And(..)
                | Expr::Or(..)
                | Expr::Conditional { .. }
                | Expr::OwnProcess => (None, false),
            };
            into.extend(touch);
            into.extend(may_fault.then_some(Touch::MayFault));
            operands(self.expr(id), &mut open);
        }
    }
}
