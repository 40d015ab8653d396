//! The limits of the FTS front end. Together they bound its time, its memory and its stack.

use alloc::{format, string::String};

use super::{At, Fallible, Reader};

/// The most that there may be of something.
#[derive(Clone, Copy)]
pub(super) struct Limit(pub usize, pub &'static str);

pub(super) const SOURCE_BYTES: Limit = Limit(16 << 20, "bytes of source text");
pub(super) const TOKENS: Limit = Limit(2_000_000, "tokens");
pub(super) const NAME_LENGTH: Limit = Limit(255, "characters in a name");
/// A chain of operators that group to the left is one level, and so is one of `else if`.
pub(super) const NESTING: Limit = Limit(160, "levels of nesting");
pub(super) const TYPE_DEPTH: Limit = Limit(32, "levels of types within types");
/// Of a record or a tuple. To find one takes a pass over them.
pub(super) const FIELDS: Limit = Limit(1000, "fields");
/// In one value, and in all variables together.
pub(super) const CELLS: Limit = Limit(65_536, "cells");
pub(super) const INDICES: Limit = Limit(65_536, "values in an index type");
/// Each value of a transition's parameters counts.
pub(super) const TRANSITIONS: Limit = Limit(65_535, "transitions");
pub(super) const PROPERTIES: Limit = Limit(10_000, "invariants and properties");
pub(super) const FORMULA_NODES: Limit = Limit(100_000, "operators in a temporal formula");
pub(super) const TERM_BYTES: Limit = Limit(256 << 20, "bytes of formulas");
/// In the ticks of a budget, of which evaluating an operator takes about 25.
pub(super) const WORK: Limit = Limit(100_000_000, "steps to spell out quantifiers, parameters and arrays");

/// The bytes of a transition's text that a trace shows.
pub(super) const STATEMENT_TEXT: usize = 160;
/// The bytes of a formula's text that a report shows.
pub(super) const FORMULA_TEXT: usize = 2000;

impl Limit {
    pub fn message(self) -> String {
        format!("too many {}: the limit is {}", self.1, self.0)
    }
}

impl Reader<'_> {
    pub(super) fn within(&self, limit: Limit, count: usize, at: At) -> Fallible<()> {
        if count > limit.0 { Err(self.error(at, limit.message())) } else { Ok(()) }
    }

    /// Accounts for work on so many items, and for all that the terms have done since the last call.
    pub(super) fn work(&mut self, items: usize, at: At) -> Fallible<()> {
        self.working_at = at;
        self.budget.burn(items.min(WORK.0 / 8) * 8);
        self.within(WORK, self.budget.ticks(), at)
    }
}
