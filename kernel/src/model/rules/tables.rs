//! A relation in the form that its interpreter runs: flat tables that it only borrows.
//!
//! Code works on 64-bit registers. The first hold the state, the next as many its successor, and then come a frame for
//! each level of a move, the turning points of one level, and what code computes. Code has no jumps.
//!
//! An image stores the rows of these tables byte for byte, so their layout is part of its format.

use bytemuck::{Pod, Zeroable};

use crate::model::program::Span;

/// How many cells of an array over `int` can differ from all the others.
pub(crate) const ARRAY_CELLS: usize = 32;
/// An array is the value of most cells, the number of the others, and their indices and values in order of index.
pub(crate) const ARRAY_WORDS: usize = 2 + 2 * ARRAY_CELLS;
/// The registers of a level. The first holds its value.
pub(crate) const FRAME_WORDS: usize = 8;
/// Stands for no fairness condition.
pub(crate) const UNFAIR: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tables<'a> {
    pub header: &'a Header,
    pub code: &'a [Instruction],
    /// The first leads to the initial states.
    pub moves: &'a [Move],
    pub levels: &'a [Level],
    pub propositions: &'a [Proposition],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    /// In bytes.
    pub state_len: u32,
    /// The register of the first turning point.
    pub points: u32,
    pub registers: u32,
    /// The moves from this one on are the ways in which steps fault.
    pub first_fault: u32,
    /// One more than the highest action.
    pub actions: u32,
    /// The instructions that a move may spend on finding its next edge.
    pub patience: u32,
    pub fault_distance: Measure,
    pub weak: u16,
    pub strong: u16,
}

/// Code, and the register in which it leaves a number.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Measure {
    pub code: Span,
    pub result: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Proposition {
    pub test: Span,
    /// To its being false, and to its being true.
    pub distances: [Measure; 2],
}

/// One rule, or one way for it to fault. It has an edge for each way to give values to its levels.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Move {
    /// Most moves are ruled out because the register `word`, under this mask, does not have this value.
    pub mask: u64,
    pub value: u64,
    pub word: u32,
    /// The rest of what it asks of the state.
    pub test: Span,
    pub levels: Span,
    /// Changes a copy of the state into the successor. That of a fault only stores the values that were chosen.
    pub effect: Span,
    pub rule: u32,
    pub action: u32,
    pub actor: u16,
    /// The fairness condition that it takes, or [`UNFAIR`].
    pub condition: u16,
    /// Not 0 if its levels leave out some values, whatever they find.
    pub is_sampled: u8,
    /// How many samples to take from each end of a stretch of values that cannot be listed.
    pub samples: u8,
    /// How many sampled levels at once may have another value than their first.
    pub deviations: u8,
    pub padding: [u8; 5],
}

/// A number to choose, given the state and the levels before it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Level {
    /// Computes the turning points, between which `sieve` is the same for all values.
    pub points: Span,
    pub point_count: u32,
    /// Passes every value that leads to an edge.
    pub sieve: Span,
    /// What a value must pass besides.
    pub test: Span,
    pub is_real: u32,
}

/// Reads the registers `a` and `b`, as far as [`op`] says so, and writes `to`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instruction {
    pub op: u8,
    /// The place of a field; or which operands are negated, a bit for each.
    pub shift: u8,
    /// The bits of a field, or the registers to copy.
    pub size: u8,
    /// The code fails if the result is false and this is 1, or true and this is 2.
    pub fails_on: u8,
    pub to: u32,
    pub a: u32,
    pub b: u32,
}

/// A truth is 0 or 1. Where a result does not fit, code has no outcome.
pub(crate) mod op {
    /// The high and the low half of a constant.
    pub const CONSTANT: u8 = 0;
    /// Has no outcome.
    pub const OVERFLOW: u8 = 1;

    // In these, `b` is a signed constant.
    /// A field of `a`, plus `b`.
    pub const LOAD: u8 = 2;
    /// Sets a field of `to` to `a` less `b`.
    pub const PUT: u8 = 3;
    pub const PLUS: u8 = 4;
    pub const IS: u8 = 5;
    pub const IS_AT_MOST: u8 = 6;
    pub const TO_REAL: u8 = 7;
    pub const FLOOR: u8 = 8;
    pub const COPY: u8 = 9;
    /// An array with `a` in every cell.
    pub const FILL: u8 = 10;

    // From here on, `b` is a register.
    /// Copies from `a` if `b` is true.
    pub const COPY_IF: u8 = 11;
    pub const ADD: u8 = 12;
    pub const SUBTRACT: u8 = 13;
    pub const MULTIPLY: u8 = 14;
    pub const DIVIDE: u8 = 15;
    pub const MODULO: u8 = 16;
    pub const AND: u8 = 17;
    pub const EQUAL: u8 = 18;
    pub const LESS: u8 = 19;
    pub const REAL_ADD: u8 = 20;
    pub const REAL_MULTIPLY: u8 = 21;
    pub const REAL_LESS: u8 = 22;
    pub const SELECT: u8 = 23;
    /// Sets the cell `a` of the array `to` to `b`.
    pub const STORE: u8 = 24;
    pub const SAME_ARRAY: u8 = 25;
}

impl Header {
    pub fn state_words(&self) -> usize {
        (self.state_len as usize).div_ceil(8)
    }
}

impl Tables<'_> {
    /// Whether the interpreter can run them without reaching outside a table or its scratch, whatever the states are.
    pub fn is_valid(&self) -> bool {
        let Header { state_len, points, registers, first_fault, actions, patience, .. } = *self.header;
        let fits = |start: u32, len: usize| u64::from(start) + len as u64 <= registers.into();
        let is_code = |span: &Span| self.code.get(span.range()).is_some();
        let is_measure = |measure: &Measure| is_code(&measure.code) && fits(measure.result, 1);
        let frames = (points as usize).checked_sub(2 * self.header.state_words()).map(|room| room / FRAME_WORDS);
        let is_instruction = |it: &Instruction| {
            let [to, a, b] = match it.op {
                op::CONSTANT | op::OVERFLOW => return fits(it.to, 1),
                op::LOAD | op::PUT if it.shift >= 64 || it.size > 32 => return false,
                op::COPY | op::COPY_IF => [it.size.max(1).into(), it.size.max(1).into(), 1],
                op::FILL | op::STORE => [ARRAY_WORDS, 1, 1],
                op::SELECT => [1, ARRAY_WORDS, 1],
                op::SAME_ARRAY => [1, ARRAY_WORDS, ARRAY_WORDS],
                _ => [1; 3],
            };
            it.op <= op::SAME_ARRAY && fits(it.to, to) && fits(it.a, a) && (it.op < op::COPY_IF || fits(it.b, b))
        };
        let is_move = |it: &Move| {
            let has_frames = self.levels.get(it.levels.range()).is_some_and(|levels| Some(levels.len()) <= frames);
            has_frames && fits(it.word, 1) && is_code(&it.test) && is_code(&it.effect) && it.action < actions
        };
        let is_level =
            |it: &Level| fits(points, it.point_count as usize) && [it.points, it.sieve, it.test].iter().all(is_code);
        [state_len, registers, actions, patience].iter().all(|&count| count <= 1 << 26)
            && fits(points, 0)
            && (1..=self.moves.len()).contains(&(first_fault as usize))
            && is_measure(&self.header.fault_distance)
            && self.code.iter().all(is_instruction)
            && self.moves.iter().all(is_move)
            && self.levels.iter().all(is_level)
            && self.propositions.iter().all(|it| is_code(&it.test) && it.distances.iter().all(is_measure))
    }
}
