//! The limits of the Promela front end. Together they bound its time, its memory and its stack.

use alloc::format;

use super::problem::{Fallible, Problem};
use super::token::Token;

/// The most that there may be of something.
#[derive(Clone, Copy)]
pub(super) struct Limit(pub usize, pub &'static str);

/// A file counts each time that it is included.
pub(super) const SOURCE_BYTES: Limit = Limit(16 << 20, "bytes of source text");
pub(super) const FILES: Limit = Limit(10_000, "included files");
pub(super) const INCLUDE_DEPTH: Limit = Limit(200, "levels of `#include`");
pub(super) const TOKENS: Limit = Limit(2_000_000, "tokens");
/// Counts the weight of every token that is copied, and every byte that `#` or `##` makes.
pub(super) const MACRO_TOKENS: Limit = Limit(4_000_000, "tokens from macros");
pub(super) const INLINE_TOKENS: Limit = Limit(4_000_000, "tokens from inlines");

/// Of statements, inlines and indices together, where an index counts twice; of macro arguments; and of `#if`.
pub(super) const NESTING: Limit = Limit(200, "levels of nesting");
pub(super) const RECORD_DEPTH: Limit = Limit(32, "levels of `typedef` within `typedef`");
/// Each field of a record counts, and an array counts once.
pub(super) const VARIABLES: Limit = Limit(100_000, "variables");
pub(super) const MTYPE_NAMES: Limit = Limit(255, "names in one `mtype`");
/// Also bounds the locations, of which a statement makes at most three.
pub(super) const STATEMENTS: Limit = Limit(500_000, "statements");
/// Equal expressions count once.
pub(super) const EXPRESSIONS: Limit = Limit(1_000_000, "expressions");
pub(super) const TRANSITIONS: Limit = Limit(1_000_000, "transitions");
/// Counts what short text can multiply: operands, message fields, initial values, names of fields, formula nodes.
pub(super) const MODEL_PARTS: Limit = Limit(8_000_000, "parts in the model");

/// Later warnings are dropped.
pub(super) const WARNINGS: usize = 100;
/// The bytes of a statement's text that a trace shows.
pub(super) const STATEMENT_TEXT: usize = 160;
/// The bytes of the path in an `#include`.
pub(super) const PATH_TEXT: usize = 4096;
/// The bytes of a formula's text that a report shows.
pub(super) const FORMULA_TEXT: usize = 2000;

impl Limit {
    pub fn check(self, count: usize, at: Token) -> Fallible<()> {
        if count > self.0 {
            return Err(Problem::new(at, format!("too many {}: the limit is {}", self.1, self.0)));
        }
        Ok(())
    }

    /// Adds to a running total.
    pub fn charge(self, total: &mut usize, more: usize, at: Token) -> Fallible<()> {
        *total = total.saturating_add(more);
        self.check(*total, at)
    }
}

/// The limits that the model itself sets.
pub(super) mod model {
    use super::Limit;
    use crate::model::ir;

    pub const PROCESSES: Limit = Limit(ir::MAX_INSTANCES, "processes");
    pub const CHANNELS: Limit = Limit(ir::MAX_INSTANCES, "channels");
    pub const CAPACITY: Limit = Limit(ir::MAX_CAPACITY as usize, "messages in one channel");
    pub const FIELDS: Limit = Limit(ir::MAX_FIELDS, "fields in one message or parameter list");
    pub const STATE_BYTES: Limit = Limit(ir::MAX_STATE_BYTES as usize, "bytes in a state");

    const _: () = assert!(super::TRANSITIONS.0 <= ir::MAX_OPTIONS);
}
