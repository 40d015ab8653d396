//! What is known of an expression before any state exists: its value, its address, the byte that decides it.

use alloc::vec::Vec;

use super::assembler::Address;
use super::layout::{Layout, Slot, width_and_mask};
use super::usage::Usage;
use crate::model::bytecode::Width;
use crate::model::ir::{BinaryOp, Cell, Expr, ExprId, Model, UnaryOp, VariableId};
use crate::model::program::{Channel, Header, PROCESS_COUNT};

/// True when the byte, less `low` and wrapped, is at most `span`.
#[derive(Clone, Copy, Debug)]
pub(super) struct ByteTest {
    pub address: Address,
    pub low: u8,
    pub span: u8,
}

impl ByteTest {
    /// `None` for a test that is always true, as no test is always false.
    pub fn negated(self) -> Option<Self> {
        let span = 254u8.checked_sub(self.span)?;
        Some(Self { low: self.low.wrapping_add(self.span).wrapping_add(1), span, ..self })
    }

    pub fn non_zero(address: Address) -> Self {
        Self { address, low: 1, span: 254 }
    }
}

/// A comparison with a constant: true when `operand` is within `low..=high`, or outside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    pub operand: ExprId,
    pub low: i32,
    pub high: i32,
    pub inside: bool,
}

pub(super) struct Facts<'m> {
    pub model: &'m Model,
    pub usage: Usage,
    pub layout: Layout,
    pub header: Header,
    pub constants: Vec<Option<i32>>,
    has_rendezvous: bool,
}

impl<'m> Facts<'m> {
    pub fn new(model: &'m Model, usage: Usage, layout: Layout, header: Header) -> Self {
        let has_rendezvous = layout.channels.iter().any(|channel| channel.capacity == 0);
        let mut facts = Self { model, usage, layout, header, constants: Vec::new(), has_rendezvous };
        for expression in &model.expressions {
            facts.constants.push(facts.fold(expression));
        }
        facts
    }

    pub fn expression(&self, id: ExprId) -> &'m Expr {
        &self.model.expressions[id.index()]
    }

    pub fn constant(&self, id: ExprId) -> Option<i32> {
        self.constants[id.index()]
    }

    fn fold(&self, expression: &Expr) -> Option<i32> {
        let truth = |id| self.constant(id).map(|value| i32::from(value != 0));
        match *expression {
            Expr::Constant(value) => Some(value),
            Expr::Unary(operator, operand) => Some(operator.apply(self.constant(operand)?)),
            Expr::Binary(operator, left, right) => operator.apply(self.constant(left)?, self.constant(right)?),
            Expr::And(left, right) => {
                if truth(left)? == 0 {
                    Some(0)
                } else {
                    truth(right)
                }
            }
            Expr::Or(left, right) => {
                if truth(left)? == 1 {
                    Some(1)
                } else {
                    truth(right)
                }
            }
            Expr::Conditional { condition, then, otherwise } => {
                self.constant(if truth(condition)? == 1 { then } else { otherwise })
            }
            Expr::Load(ref cell) => match self.layout.slots[cell.variable.index()] {
                Slot::Channels(first) => Some(i32::from(first) + self.element(cell)? as i32),
                Slot::Stored(_) => None,
            },
            _ => None,
        }
    }

    /// The cell's place in row-major order, if its indices are constant and in range.
    fn element(&self, cell: &Cell) -> Option<u32> {
        let dimensions = &self.model.variables[cell.variable.index()].dimensions;
        cell.indices.iter().zip(dimensions).try_fold(0, |element, (&index, &len)| {
            let index = self.constant(index)? as u32;
            (index < len).then(|| element * len + index)
        })
    }

    pub fn start_of(&self, id: VariableId) -> Address {
        let variable = &self.model.variables[id.index()];
        let (width, mask) = width_and_mask(variable.ty);
        Address { offset: self.layout.offset(id), is_local: variable.owner.is_some(), width, mask }
    }

    pub fn address_of_cell(&self, cell: &Cell) -> Option<Address> {
        let Slot::Stored(offset) = self.layout.slots[cell.variable.index()] else { return None };
        let start = self.start_of(cell.variable);
        Some(Address { offset: offset + self.element(cell)? * start.width.len() as u32, ..start })
    }

    /// Where the expression's value can simply be read.
    pub fn address(&self, id: ExprId) -> Option<Address> {
        match self.expression(id) {
            Expr::Load(cell) => self.address_of_cell(cell),
            Expr::Length(channel) => self.length_address(*channel),
            Expr::ProcessCount => Some(Address::global_byte(PROCESS_COUNT as u32)),
            Expr::LastProcess => Some(Address::global_byte(self.header.last)),
            _ => None,
        }
    }

    pub fn byte_address(&self, id: ExprId) -> Option<Address> {
        self.address(id).filter(|address| address.width == Width::Byte)
    }

    /// The number and the shape of a channel that is always the same.
    pub fn fixed_channel(&self, id: ExprId) -> Option<(u8, Channel)> {
        let number = u8::try_from(self.constant(id)?).ok()?;
        let globals = &self.layout.channels[..self.header.global_channels as usize];
        Some((number, *globals.get(usize::from(number.checked_sub(1)?))?))
    }

    fn length_address(&self, channel: ExprId) -> Option<Address> {
        let (_, channel) = self.fixed_channel(channel).filter(|(_, channel)| channel.capacity > 0)?;
        Some(Address { width: channel.length_width, ..Address::global_byte(channel.offset) })
    }

    pub fn test_for_room(&self, channel: ExprId) -> Option<ByteTest> {
        let address = self.length_address(channel).filter(|address| address.width == Width::Byte)?;
        Some(ByteTest { address, low: 0, span: self.fixed_channel(channel)?.1.capacity as u8 - 1 })
    }

    pub fn test_for_message(&self, channel: ExprId) -> Option<ByteTest> {
        self.length_address(channel).filter(|address| address.width == Width::Byte).map(ByteTest::non_zero)
    }

    pub fn may_be_rendezvous(&self, channel: ExprId) -> bool {
        match self.expression(channel) {
            Expr::Load(cell) if !self.usage.is_changed[cell.variable.index()] => {
                let shape = self.model.variables[cell.variable.index()].channel.as_ref();
                shape.map_or(self.has_rendezvous, |shape| shape.capacity == 0)
            }
            _ => self.has_rendezvous,
        }
    }

    pub fn comparison(&self, id: ExprId) -> Option<Comparison> {
        use BinaryOp::*;
        let &Expr::Binary(operator, left, right) = self.expression(id) else { return None };
        let (operand, constant, is_mirrored) = match (self.constant(left), self.constant(right)) {
            (_, Some(constant)) => (left, constant, false),
            (Some(constant), None) => (right, constant, true),
            (None, None) => return None,
        };
        let (low, high, inside) = match (operator, is_mirrored) {
            (Equal, _) => (constant, constant, true),
            (NotEqual, _) => (constant, constant, false),
            (LessOrEqual, false) | (GreaterOrEqual, true) => (i32::MIN, constant, true),
            (Greater, false) | (Less, true) => (i32::MIN, constant, false),
            (GreaterOrEqual, false) | (LessOrEqual, true) => (constant, i32::MAX, true),
            (Less, false) | (Greater, true) => (constant, i32::MAX, false),
            _ => return None,
        };
        Some(Comparison { operand, low, high, inside })
    }

    /// The test of one byte that the expression amounts to.
    pub fn byte_test(&self, id: ExprId) -> Option<ByteTest> {
        let (id, negate) = match *self.expression(id) {
            Expr::Unary(UnaryOp::Not, operand) => (operand, true),
            _ => (id, false),
        };
        let (test, inside) = if let Some(Comparison { operand, low, high, inside }) = self.comparison(id) {
            let (low, high) = (u8::try_from(low.max(0)).ok()?, u8::try_from(high.min(255)).ok()?);
            (ByteTest { address: self.byte_address(operand)?, low, span: high - low }, inside)
        } else if let Expr::Full(channel) = *self.expression(id) {
            (self.test_for_room(channel)?, false)
        } else {
            (ByteTest::non_zero(self.byte_address(id)?), true)
        };
        if inside == negate { test.negated() } else { Some(test) }
    }
}
