//! Code for expressions. A stack of tasks stands in for recursion, since an expression may be of any depth.

use alloc::{vec, vec::Vec};

use super::Compiler;
use super::assembler::{Address, Label};
use super::facts::{ByteTest, Comparison};
use super::layout::{Slot, cell_count};
use crate::model::bytecode::{Instruction, Op, Width};
use crate::model::ir::{self, BinaryOp, Cell, Expr, ExprId, Field, UnaryOp};
use crate::model::program::{FieldTest, Pattern, Span};

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// Leave the value in the accumulator.
    Value(ExprId),
    /// Jump if the truth of the expression is `when`.
    Branch {
        expression: ExprId,
        when: bool,
        to: Label,
    },
    /// An instruction, and the words that it pops.
    Emit(Instruction, u32),
    Bind(Label),
}

use Task::{Bind, Branch, Emit, Value};

pub(super) fn emit(instruction: Instruction) -> Task {
    Emit(instruction, 0)
}

pub(super) fn op(op: Op) -> Task {
    emit(Instruction::new(op))
}

pub(super) fn jump(to: Label) -> Task {
    emit(Instruction::new(Op::Jump).to(to))
}

pub(super) fn jump_if_zero(is_zero: bool, to: Label) -> Task {
    emit(Instruction::new(if is_zero { Op::JumpIfInside } else { Op::JumpIfOutside }).to(to))
}

fn constant(value: i32) -> Task {
    emit(Instruction::new(Op::Constant).value(value))
}

fn with_constant(operator: BinaryOp, value: i32) -> Task {
    emit(match operator {
        BinaryOp::Add => Instruction::new(Op::AddConstant).value(value),
        BinaryOp::Subtract => Instruction::new(Op::AddConstant).value(value.wrapping_neg()),
        _ => Instruction::new(Op::WithConstant).operator(operator).value(value),
    })
}

fn jump_on_byte(test: ByteTest, to: Label) -> Task {
    emit(
        Instruction::at(Op::JumpIfByteInside, test.address)
            .value(i32::from(test.low) | i32::from(test.span) << 8)
            .to(to),
    )
}

impl Compiler<'_> {
    pub(super) fn assemble(&mut self, tasks: impl IntoIterator<Item = Task, IntoIter: DoubleEndedIterator>) {
        let mut open: Vec<Task> = tasks.into_iter().rev().collect();
        while let Some(task) = open.pop().filter(|_| !self.is_too_large()) {
            let parts = match task {
                Value(expression) => self.value(expression),
                Branch { expression, when, to } => self.branch(expression, when, to),
                Emit(instruction, pops) => {
                    self.assembler.emit(instruction, pops);
                    continue;
                }
                Bind(label) => {
                    self.assembler.bind(label);
                    continue;
                }
            };
            open.extend(parts.into_iter().rev());
        }
    }

    fn value(&mut self, id: ExprId) -> Vec<Task> {
        if let Some(value) = self.facts.constant(id) {
            return vec![constant(value)];
        }
        if let Some(address) = self.facts.address(id) {
            return vec![emit(Instruction::at(
                if address.width == Width::Byte { Op::LoadByte } else { Op::Load },
                address,
            ))];
        }
        match *self.facts.expression(id) {
            Expr::Load(ref cell) => self.load_element(cell),
            Expr::Unary(UnaryOp::Negate, operand) => vec![Value(operand), with_constant(BinaryOp::Multiply, -1)],
            Expr::Unary(UnaryOp::Not, operand) => vec![Value(operand), with_constant(BinaryOp::Equal, 0)],
            Expr::Unary(UnaryOp::Complement, operand) => vec![Value(operand), with_constant(BinaryOp::BitXor, -1)],
            Expr::Binary(operator, left, right) => self.binary(operator, left, right),
            Expr::And(..) | Expr::Or(..) | Expr::Poll(_) => self.select(id, constant(1), constant(0)),
            Expr::Conditional { condition, then, otherwise } => self.select(condition, Value(then), Value(otherwise)),
            Expr::Length(channel) => vec![Value(channel), op(Op::Length)],
            Expr::Full(channel) => vec![Value(channel), op(Op::IsFull)],
            Expr::OwnProcess => vec![op(Op::OwnProcess)],
            Expr::Timeout => vec![op(Op::Timeout)],
            Expr::NoProgress => vec![op(Op::NoProgress)],
            Expr::FirstProcess(template) => vec![emit(Instruction::new(Op::FirstProcess).value(template.0 as i32))],
            Expr::At { process, location } => {
                vec![Value(process), op(Op::LocationOf), with_constant(BinaryOp::Equal, location.0 as i32)]
            }
            Expr::Remote { process, ref cell } => self.load_remote(process, cell),
            Expr::Enabled(process) => vec![Value(process), op(Op::Enabled)],
            Expr::LocationNumber(process) => vec![Value(process), op(Op::LocationNumber)],
            Expr::Priority(process) => vec![Value(process), op(Op::Priority)],
            Expr::Constant(_) | Expr::ProcessCount | Expr::LastProcess => {
                unreachable!("these are constants or addresses")
            }
        }
    }

    fn binary(&self, operator: BinaryOp, left: ExprId, right: ExprId) -> Vec<Task> {
        if let Some(value) = self.facts.constant(right) {
            vec![Value(left), with_constant(operator, value)]
        } else if let Some(address) = self.facts.byte_address(right) {
            vec![Value(left), emit(Instruction::at(Op::WithByte, address).operator(operator))]
        } else {
            vec![Value(left), op(Op::Push), Value(right), Emit(Instruction::new(Op::WithPopped).operator(operator), 1)]
        }
    }

    fn select(&mut self, condition: ExprId, then: Task, otherwise: Task) -> Vec<Task> {
        let (other, end) = (self.assembler.label(), self.assembler.label());
        vec![
            Branch { expression: condition, when: false, to: other },
            then,
            jump(end),
            Bind(other),
            otherwise,
            Bind(end),
        ]
    }

    /// Leaves the cell's place in row-major order in the accumulator. Only the caller checks a single index.
    fn element(&self, cell: &Cell) -> Vec<Task> {
        let dimensions = &self.facts.model.variables[cell.variable.index()].dimensions;
        let Some(&first) = cell.indices.first() else { return vec![constant(0)] };
        let mut tasks = vec![Value(first)];
        if dimensions.len() > 1 {
            tasks.push(emit(Instruction::new(Op::CheckIndex).target(dimensions[0])));
        }
        for (&index, &len) in cell.indices.iter().zip(dimensions).skip(1) {
            tasks.extend([op(Op::Push), Value(index), Emit(Instruction::new(Op::NextIndex).target(len), 1)]);
        }
        tasks
    }

    /// An instruction on an element of the cell's variable.
    fn on_array(&self, op: Op, variable: ir::VariableId) -> Instruction {
        Instruction::at(op, self.facts.start_of(variable))
            .target(cell_count(&self.facts.model.variables[variable.index()]))
    }

    fn load_element(&self, cell: &Cell) -> Vec<Task> {
        let mut tasks = self.element(cell);
        let load = self.on_array(Op::LoadElement, cell.variable);
        match self.facts.layout.slots[cell.variable.index()] {
            Slot::Channels(first) => {
                tasks.extend([
                    emit(Instruction { op: Op::CheckIndex, ..load }),
                    with_constant(BinaryOp::Add, first.into()),
                ]);
            }
            Slot::Stored(_) if load.width == Width::Byte => {
                tasks.push(emit(Instruction { op: Op::LoadByteElement, ..load }))
            }
            Slot::Stored(_) => tasks.push(emit(load)),
        }
        tasks
    }

    fn load_remote(&mut self, process: ExprId, cell: &Cell) -> Vec<Task> {
        let Some(owner) = self.facts.model.variables[cell.variable.index()].owner else {
            return self.load_element(cell);
        };
        let end = self.assembler.label();
        let frame = emit(Instruction::new(Op::FrameOf).value(owner.0 as i32).to(end));
        let load = Emit(self.on_array(Op::LoadRemote, cell.variable), 1);
        [vec![Value(process), frame, op(Op::Push)], self.element(cell), vec![load, Bind(end)]].concat()
    }

    /// Stores what `value` leaves in the accumulator.
    pub(super) fn store(&self, cell: &Cell, value: Task) -> Vec<Task> {
        let Some(address) = self.facts.address_of_cell(cell) else {
            let store = Emit(self.on_array(Op::StoreElement, cell.variable), 1);
            return [self.element(cell), vec![op(Op::Push), value, store]].concat();
        };
        let known = if let Value(id) = value { self.facts.constant(id) } else { None };
        match (address, known) {
            (Address { width: Width::Byte, mask, .. }, Some(value)) if value & mask == value => {
                vec![emit(Instruction::at(Op::SetByte, address).value(value))]
            }
            (Address { width: Width::Byte, .. }, _) => vec![value, emit(Instruction::at(Op::StoreByte, address))],
            _ => vec![value, emit(Instruction::at(Op::Store, address))],
        }
    }

    pub(super) fn fill(&self, variable: ir::VariableId, value: ExprId) -> Vec<Task> {
        vec![Value(value), emit(self.on_array(Op::Fill, variable))]
    }

    fn branch(&mut self, id: ExprId, when: bool, to: Label) -> Vec<Task> {
        if let Some(value) = self.facts.constant(id) {
            return if (value != 0) == when { vec![jump(to)] } else { Vec::new() };
        }
        if let Some(test) = self.facts.byte_test(id).and_then(|test| if when { Some(test) } else { test.negated() }) {
            return vec![jump_on_byte(test, to)];
        }
        if let Some(Comparison { operand, low, high, inside }) = self.facts.comparison(id) {
            let jump = Instruction::new(if inside == when { Op::JumpIfInside } else { Op::JumpIfOutside });
            return vec![Value(operand), emit(Instruction { offset: high.abs_diff(low), ..jump.value(low).to(to) })];
        }
        let branch = |expression, when, to| Branch { expression, when, to };
        match (self.facts.expression(id), when) {
            (&Expr::Unary(UnaryOp::Not, operand), _) => vec![branch(operand, !when, to)],
            (&Expr::And(left, right), false) | (&Expr::Or(left, right), true) => {
                vec![branch(left, when, to), branch(right, when, to)]
            }
            (&(Expr::And(left, right) | Expr::Or(left, right)), _) => {
                let skip = self.assembler.label();
                vec![branch(left, !when, skip), branch(right, when, to), Bind(skip)]
            }
            (Expr::Poll(pattern), false) => self.look_for(Op::Find, pattern, true, to),
            (Expr::Poll(_), true) => {
                let skip = self.assembler.label();
                vec![branch(id, false, skip), jump(to), Bind(skip)]
            }
            (&Expr::Binary(operator, left, right), false) if let Some(address) = self.facts.byte_address(right) => {
                vec![Value(left), emit(Instruction::at(Op::JumpUnlessWithByte, address).operator(operator).to(to))]
            }
            _ => vec![Value(id), jump_if_zero(!when, to)],
        }
    }

    /// Finds or takes a message, or else jumps to `missing`.
    pub(super) fn look_for(&mut self, how: Op, pattern: &ir::Pattern, keeps: bool, missing: Label) -> Vec<Task> {
        let (start, mut popped, mut tasks) = (self.field_tests.len() as u32, 0, Vec::new());
        for (field, entry) in (0..).zip(&pattern.fields) {
            let &Field::Match(wanted) = entry else { continue };
            let known = self.facts.constant(wanted);
            self.field_tests.push(FieldTest {
                field,
                value: known.unwrap_or(popped as i32),
                is_popped: known.is_none(),
                padding: [0; 3],
            });
            if known.is_none() {
                // A value to match must not fault while there is nothing to match it with.
                if popped == 0 {
                    let check = Instruction::new(Op::HasMessage).value(keeps.into()).to(missing);
                    tasks.extend([Value(pattern.channel), emit(check)]);
                }
                tasks.extend([Value(wanted), op(Op::Push)]);
                popped += 1;
            }
        }
        let (tests, fields) = (Span { start, end: self.field_tests.len() as u32 }, pattern.fields.len() as u32);
        self.patterns.push(Pattern { tests, popped, fields, anywhere: pattern.anywhere, keeps, padding: [0; 2] });
        let look = Instruction::new(how).value(self.patterns.len() as i32 - 1).to(missing);
        tasks.extend([Value(pattern.channel), Emit(look, popped)]);
        tasks
    }
}
