//! Code for transitions: a quick test of one byte, a guard for what that leaves open, and an effect.

use alloc::{vec, vec::Vec};

use super::Compiler;
use super::assembler::{Address, Label};
use super::expression::Task::{Bind, Branch, Emit, Value};
use super::expression::{Task, emit, jump_if_zero, op};
use super::facts::ByteTest;
use crate::model::access::printed;
use crate::model::bytecode::{IN_SEQUENCE, Instruction, Op, SORTED};
use crate::model::ir::{self, Action, BinaryOp, Control, Effect, Expr, ExprId, Field, StatementId};
use crate::model::program::{Kind, NONE, Transition};

/// How to tell whether a transition is enabled.
pub(super) struct Guard {
    pub kind: Kind,
    pub quick: Option<ByteTest>,
    /// Jumps to [`Label::BLOCK`] or falls through.
    pub tasks: Vec<Task>,
    pub channel: u8,
    /// The value for [`Location::listens`](crate::model::program::Location::listens).
    pub listens: u64,
    pub is_repeated_by_effect: bool,
}

impl Guard {
    pub fn new(quick: Option<ByteTest>, tasks: Vec<Task>) -> Self {
        Self {
            kind: if tasks.is_empty() { Kind::Quick } else { Kind::Guarded },
            quick,
            tasks,
            channel: 0,
            listens: 0,
            is_repeated_by_effect: false,
        }
    }

    pub fn of_kind(kind: Kind) -> Self {
        Self { kind, ..Self::new(None, Vec::new()) }
    }
}

pub(super) fn finish(transition: &ir::Transition) -> Task {
    emit(Instruction::new(Op::Finish).value((transition.then == Control::Hold).into()).target(transition.target.0))
}

fn pushed(values: impl IntoIterator<Item = ExprId>) -> Vec<Task> {
    values.into_iter().flat_map(|value| [Value(value), op(Op::Push)]).collect()
}

impl Compiler<'_> {
    /// Adds a transition of a process or a claim, and returns what it listens to.
    pub(super) fn transition(&mut self, transition: &ir::Transition) -> u64 {
        let (guard, effect) = match transition.action {
            Action::Sequence(entry) => self.sequence(entry, transition.statement),
            Action::Exit => (Guard::of_kind(Kind::Exit), NONE),
            ref action => {
                let effect = self.assembler.begin(transition.statement.0);
                let tasks =
                    [self.perform(action, false, Label::BLOCK), self.effects(transition), vec![finish(transition)]];
                self.assemble(tasks.concat());
                // `timeout` is settled between a guard and its effect.
                let is_repeated_by_effect = matches!(action, Action::Receive { .. })
                    && !(self.facts.header.has_monitor || self.assembler.looks_at_others(effect));
                (Guard { is_repeated_by_effect, ..self.guard(action) }, effect)
            }
        };
        let listens = guard.listens;
        self.add_transition(guard, effect, transition.statement, transition.escape);
        listens
    }

    pub(super) fn add_transition(&mut self, guard: Guard, effect: u32, statement: StatementId, escape: u32) {
        let Guard { kind, quick, tasks, channel, listens, is_repeated_by_effect } = guard;
        let guard = if tasks.is_empty() { NONE } else { self.predicate(statement.0, tasks) };
        let ByteTest { address, low, span } =
            quick.unwrap_or(ByteTest { address: Address::global_byte(0), low: 0, span: 255 });
        let (offset, local, receives, statement) =
            (address.offset, -i8::from(address.is_local), listens != 0, statement.0);
        self.transitions.push(Transition {
            offset,
            local,
            low,
            span,
            kind,
            receives,
            channel,
            tests_itself: is_repeated_by_effect,
            padding: 0,
            escape,
            guard,
            effect,
            statement,
        });
    }

    /// The address of code that runs the tasks, and passes unless they jump.
    pub(super) fn predicate(&mut self, statement: u32, tasks: Vec<Task>) -> u32 {
        let address = self.assembler.begin(statement);
        self.assemble(tasks.into_iter().chain([op(Op::Pass)]));
        address
    }

    pub(super) fn guard(&mut self, action: &Action) -> Guard {
        match action {
            Action::When(condition) => self.condition_guard(*condition),
            Action::Else => Guard::of_kind(Kind::Else),
            Action::Send { channel, values, .. } => {
                match (self.facts.test_for_room(*channel), self.facts.fixed_channel(*channel)) {
                    (Some(test), _) => Guard::new(Some(test), Vec::new()),
                    (None, Some((number, shape))) if shape.capacity == 0 => {
                        // An offer that could fault must be made even when nobody listens.
                        let is_plain = |&value: &ExprId| {
                            self.facts.constant(value).is_some() || self.facts.address(value).is_some()
                        };
                        let is_safe = values.len() == shape.fields.range().len() && values.iter().all(is_plain);
                        Guard { channel: if is_safe { number } else { 0 }, ..Guard::of_kind(Kind::Offer) }
                    }
                    _ => Guard::new(None, self.test(action, false, Label::BLOCK)),
                }
            }
            Action::Receive { pattern, keep } => self.receive_guard(pattern, *keep),
            Action::Always | Action::Sequence(_) | Action::Exit => Guard::of_kind(Kind::Quick),
        }
    }

    fn condition_guard(&mut self, condition: ExprId) -> Guard {
        let (mut first, mut rest) = (condition, Vec::new());
        while let Expr::And(left, right) = *self.facts.expression(first) {
            rest.push(right);
            first = left;
        }
        let quick = self.facts.byte_test(first);
        rest.extend(quick.is_none().then_some(first));
        rest.retain(|&conjunct| matches!(self.facts.constant(conjunct), None | Some(0)));
        Guard::new(
            quick,
            rest.into_iter().rev().map(|expression| Branch { expression, when: false, to: Label::BLOCK }).collect(),
        )
    }

    fn receive_guard(&mut self, pattern: &ir::Pattern, keep: bool) -> Guard {
        let takes_any = pattern.fields.iter().all(|field| !matches!(field, Field::Match(_)));
        let quick = self.facts.test_for_message(pattern.channel);
        let rendezvous = self.facts.fixed_channel(pattern.channel).filter(|(_, shape)| shape.capacity == 0 && !keep);
        let is_settled = takes_any && (quick.is_some() || rendezvous.is_some());
        let guard = Guard::new(
            quick,
            if is_settled { Vec::new() } else { self.look_for(Op::Find, pattern, keep, Label::BLOCK) },
        );
        match rendezvous {
            Some((channel, _)) => Guard { kind: Kind::Accept, channel, listens: 1 << (channel % 64), ..guard },
            None if !keep && self.facts.may_be_rendezvous(pattern.channel) => Guard { listens: u64::MAX, ..guard },
            None => guard,
        }
    }

    /// Jumps unless the action is enabled. An `else` is, when its turn comes.
    pub(super) fn test(&mut self, action: &Action, in_sequence: bool, blocked: Label) -> Vec<Task> {
        match action {
            &Action::When(expression) => vec![Branch { expression, when: false, to: blocked }],
            Action::Send { channel, .. } => {
                vec![Value(*channel), emit(Instruction::new(Op::CanSend).value(in_sequence.into()).to(blocked))]
            }
            Action::Receive { pattern, keep } => self.look_for(Op::Find, pattern, *keep, blocked),
            Action::Always | Action::Else | Action::Sequence(_) | Action::Exit => Vec::new(),
        }
    }

    /// Moves the message of a channel operation. A receive tests itself again, and jumps if it is blocked.
    pub(super) fn perform(&mut self, action: &Action, in_sequence: bool, blocked: Label) -> Vec<Task> {
        match action {
            Action::Send { channel, values, sorted } => {
                let flags = if *sorted { SORTED } else { 0 } | if in_sequence { IN_SEQUENCE } else { 0 };
                let send = Instruction::new(Op::Send).value(flags).target(values.len() as u32);
                [pushed(values.iter().copied()), vec![Value(*channel), Emit(send, values.len() as u32)]].concat()
            }
            Action::Receive { pattern, keep } => {
                let mut tasks = self.look_for(Op::Take, pattern, *keep, blocked);
                for (index, field) in pattern.fields.iter().enumerate() {
                    if let Field::Store(cell) = field {
                        tasks.extend(self.store(cell, message_field(index)));
                    }
                }
                tasks
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn effects(&mut self, transition: &ir::Transition) -> Vec<Task> {
        transition.effects.iter().flat_map(|effect| self.effect(effect, transition.statement)).collect()
    }

    pub(super) fn effect(&mut self, effect: &Effect, statement: StatementId) -> Vec<Task> {
        match effect {
            Effect::Assign(cell, value) => self.store(cell, Value(*value)),
            Effect::Fill(variable, value) => self.fill(*variable, *value),
            &Effect::Assert(expression) => {
                let fine = self.assembler.label();
                let fail = emit(Instruction::new(Op::Fail).value(statement.0 as i32));
                vec![Branch { expression, when: true, to: fine }, fail, Bind(fine)]
            }
            Effect::Print(pieces) => {
                let count = printed(pieces).count() as u32;
                self.prints.push(pieces.clone());
                let print = Instruction::new(Op::Print).value(self.prints.len() as i32 - 1).target(count);
                [pushed(printed(pieces)), vec![Emit(print, count)]].concat()
            }
            Effect::Discard(value) => vec![Value(*value)],
            Effect::Spawn { template, arguments, priority } => {
                let spawn = Instruction::new(Op::Spawn).value(template.0 as i32).target((*priority).into());
                [pushed(arguments.iter().copied()), vec![Emit(spawn, arguments.len() as u32)]].concat()
            }
            Effect::SetPriority { process, priority } => {
                vec![Value(*process), op(Op::Push), Value(*priority), Emit(Instruction::new(Op::SetPriority), 1)]
            }
        }
    }

    /// Adds a transition of the monitor, whose channel operations only compare themselves with the event on offer.
    pub(super) fn monitor_transition(&mut self, transition: &ir::Transition) {
        let effect = self.assembler.begin(transition.statement.0);
        let tasks = [self.effects(transition), vec![finish(transition)]];
        self.assemble(tasks.concat());
        let guard = match &transition.action {
            Action::Send { channel, values, .. } => {
                let constants =
                    values.iter().copied().enumerate().filter(|&(_, value)| self.facts.constant(value).is_some());
                let matched: Vec<_> = constants.collect();
                Guard { kind: Kind::Offer, ..self.event_guard(*channel, matched.into_iter()) }
            }
            Action::Receive { pattern, .. } => {
                let fields = pattern.fields.iter().enumerate();
                let matched = fields
                    .filter_map(|(at, field)| if let Field::Match(value) = field { Some((at, *value)) } else { None });
                Guard { kind: Kind::Accept, ..self.event_guard(pattern.channel, matched) }
            }
            action @ Action::When(_) => Guard::new(None, self.test(action, false, Label::BLOCK)),
            Action::Else => Guard::of_kind(Kind::Else),
            Action::Always => Guard::of_kind(Kind::Quick),
            Action::Sequence(_) | Action::Exit => Guard::of_kind(Kind::Exit),
        };
        self.add_transition(guard, effect, transition.statement, 0);
    }

    fn event_guard(&mut self, channel: ExprId, fields: impl Iterator<Item = (usize, ExprId)>) -> Guard {
        let mut tasks = jump_if_equal(op(Op::Offered), channel, false, Label::BLOCK);
        for (index, value) in fields {
            self.facts.header.message_len = self.facts.header.message_len.max(index as u32 + 1);
            tasks.extend(jump_if_equal(message_field(index), value, false, Label::BLOCK));
        }
        Guard::new(None, tasks)
    }
}

fn message_field(index: usize) -> Task {
    emit(Instruction::new(Op::Field).value(index as i32))
}

pub(super) fn jump_if_equal(left: Task, right: ExprId, when: bool, to: Label) -> Vec<Task> {
    let compare = Emit(Instruction::new(Op::WithPopped).operator(BinaryOp::Equal), 1);
    vec![left, op(Op::Push), Value(right), compare, jump_if_zero(!when, to)]
}
