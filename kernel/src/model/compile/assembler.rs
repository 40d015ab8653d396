//! Collects instructions, and resolves their jumps at the end.

use alloc::{vec, vec::Vec};

use crate::model::bytecode::{Instruction, Op, Width};
use crate::model::operators::BinaryOp;
use crate::model::phrases;
use crate::model::program::NONE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(u32);

impl Label {
    /// Ends a guard that fails, and one that passes.
    pub const BLOCK: Self = Self(0);
    pub const PASS: Self = Self(1);
}

/// A cell whose place is known, or the first of an array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub offset: u32,
    pub is_local: bool,
    pub width: Width,
    pub mask: i32,
}

impl Address {
    pub fn global_byte(offset: u32) -> Self {
        Self { offset, is_local: false, width: Width::Byte, mask: 0xFF }
    }
}

impl Instruction {
    pub(super) fn new(op: Op) -> Self {
        Self { op, width: Width::Byte, operator: BinaryOp::Add, local: 0, offset: 0, value: 0, target: 0 }
    }

    pub(super) fn at(op: Op, address: Address) -> Self {
        let Address { offset, is_local, width, mask } = address;
        Self { width, local: -i8::from(is_local), offset, value: mask, ..Self::new(op) }
    }

    pub(super) fn value(self, value: i32) -> Self {
        Self { value, ..self }
    }

    pub(super) fn target(self, target: u32) -> Self {
        Self { target, ..self }
    }

    pub(super) fn operator(self, operator: BinaryOp) -> Self {
        Self { operator, ..self }
    }

    pub(super) fn to(self, label: Label) -> Self {
        self.target(label.0)
    }

    fn jumps(&self) -> bool {
        use Op::*;
        let branches = matches!(self.op, Jump | JumpIfInside | JumpIfOutside | JumpIfByteInside | JumpUnlessWithByte);
        branches || matches!(self.op, CanSend | HasMessage | Find | Take | FrameOf)
    }
}

pub(super) struct Assembler {
    code: Vec<Instruction>,
    addresses: Vec<u32>,
    pub blame: Vec<[u32; 2]>,
    depth: u32,
    pub max_depth: u32,
}

/// Grows by an eighth, since twice a large model's code would be much of all the memory that reading it takes.
fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() && list.len() >= 1 << 20 {
        list.reserve_exact(list.len() / 8);
    }
    list.push(item);
}

impl Assembler {
    pub fn new() -> Self {
        let code = vec![Instruction::new(Op::Block), Instruction::new(Op::Pass)];
        Self { code, addresses: vec![0, 1], blame: Vec::new(), depth: 0, max_depth: 0 }
    }

    pub fn here(&self) -> u32 {
        self.code.len() as u32
    }

    /// Whether an instruction from this address on may ask which processes can move.
    pub fn looks_at_others(&self, address: u32) -> bool {
        self.code[address as usize..].iter().any(|it| matches!(it.op, Op::Timeout | Op::Enabled | Op::Spawn))
    }

    pub fn label(&mut self) -> Label {
        self.addresses.push(NONE);
        Label(self.addresses.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.addresses[label.0 as usize] = self.here();
    }

    /// Starts the code of a statement, and returns its address.
    pub fn begin(&mut self, statement: u32) -> u32 {
        push_sparingly(&mut self.blame, [self.code.len() as u32, statement]);
        self.here()
    }

    /// `pops` is how many words the instruction takes from the stack.
    pub fn emit(&mut self, instruction: Instruction, pops: u32) {
        self.depth = self.depth + u32::from(instruction.op == Op::Push) - pops;
        self.max_depth = self.max_depth.max(self.depth);
        push_sparingly(&mut self.code, instruction);
    }

    pub fn finish(mut self) -> Vec<Instruction> {
        for instruction in self.code.iter_mut().filter(|instruction| instruction.jumps()) {
            instruction.target = self.addresses[instruction.target as usize];
        }
        phrases::mark(&mut self.code);
        self.code
    }
}
