//! The partial assignment, in the order in which it was made.

use super::Literal;
use crate::memory::{Budget, Fallible, GiveUp, List};

/// Why a literal is true.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    Decision,
    /// This other literal is false.
    Unless(Literal),
    /// It is the first of this clause, and the others are false.
    Clause(u32),
}

/// For how long a literal is relevant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Call = 1,
    Always = 3,
}

/// The theory passed over the literal while it was not relevant.
const OVERLOOKED: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub level: u32,
    pub reason: Reason,
}

#[derive(Debug)]
pub(crate) struct Trail {
    /// By literal: 1 if it is true, -1 if it is false.
    pub(super) values: List<i8>,
    /// By variable.
    pub(super) origins: List<Origin>,
    pub(super) literals: List<Literal>,
    /// Where each decision level starts in `literals`.
    pub(super) starts: List<u32>,
    /// How many literals the clauses have seen.
    pub(super) propagated: usize,
    /// How many literals the theory has seen.
    pub(super) told: usize,
    /// By literal: a [`Span`], and [`OVERLOOKED`].
    relevance: List<u8>,
    relevant_for_call: List<Literal>,
}

impl Trail {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            values: List::new(budget),
            origins: List::new(budget),
            literals: List::new(budget),
            starts: List::new(budget),
            propagated: 0,
            told: 0,
            relevance: List::new(budget),
            relevant_for_call: List::new(budget),
        }
    }

    pub(super) fn add_variable(&mut self) -> Fallible<Literal> {
        if self.origins.len() >= 1 << 30 {
            return Err(GiveUp::Memory);
        }
        self.values.append(&[0; 2])?;
        self.relevance.append(&[0; 2])?;
        self.origins.push(Origin { level: 0, reason: Reason::Decision })?;
        Ok(Literal::of(self.origins.len() - 1))
    }

    #[inline(always)]
    pub fn value(&self, literal: Literal) -> Option<bool> {
        let value = self.values[literal.index()];
        (value != 0).then_some(value > 0)
    }

    #[inline(always)]
    pub fn is_true(&self, literal: Literal) -> bool {
        self.values[literal.index()] > 0
    }

    #[inline(always)]
    pub(super) fn is_false(&self, literal: Literal) -> bool {
        self.values[literal.index()] < 0
    }

    /// How many literals are true.
    pub fn len(&self) -> usize {
        self.literals.len()
    }

    #[inline(always)]
    pub(super) fn level(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    pub(super) fn level_of(&self, literal: Literal) -> usize {
        self.origins[literal.variable()].level as usize
    }

    /// Whether it is true whatever is assumed.
    pub(super) fn is_fact(&self, literal: Literal) -> bool {
        self.is_true(literal) && self.level_of(literal) == 0
    }

    pub(super) fn open_level(&mut self) -> Fallible<()> {
        self.starts.push(self.literals.len() as u32)
    }

    /// The literal has no value yet.
    #[inline(always)]
    pub fn assign(&mut self, literal: Literal, reason: Reason) -> Fallible<()> {
        self.values[literal.index()] = 1;
        self.values[(!literal).index()] = -1;
        self.origins[literal.variable()] = Origin { level: self.level() as u32, reason };
        self.literals.push(literal)
    }

    /// How many literals at the start of the trail the theory has been given. It must forget those it had after them.
    pub fn told(&self) -> usize {
        self.told
    }

    /// The next true literal that the theory must respect, among those that it `cares` for.
    #[inline]
    pub fn tell(&mut self, cares: impl Fn(Literal) -> bool) -> Option<Literal> {
        loop {
            let literal = *self.literals.get(self.told)?;
            self.told += 1;
            if cares(literal) {
                // A fact is never taken back, so it could not be told later.
                if self.is_relevant(literal) || self.level_of(literal) == 0 {
                    return Some(literal);
                }
                self.relevance[literal.index()] |= OVERLOOKED;
            }
        }
    }

    /// Whether anything depends on the literal's being true.
    #[inline(always)]
    pub fn is_relevant(&self, literal: Literal) -> bool {
        self.relevance[literal.index()] & Span::Always as u8 != 0
    }

    /// Whether the literal or its negation is relevant.
    #[inline(always)]
    pub fn needs_value(&self, literal: Literal) -> bool {
        self.is_relevant(literal) || self.is_relevant(!literal)
    }

    pub(super) fn make_relevant(&mut self, literal: Literal, span: Span) -> Fallible<bool> {
        let marks = &mut self.relevance[literal.index()];
        let is_news = *marks & span as u8 != span as u8;
        *marks |= span as u8;
        if is_news && span == Span::Call {
            self.relevant_for_call.push(literal)?;
        }
        Ok(is_news)
    }

    pub(super) fn take_overlooked(&mut self, literal: Literal) -> bool {
        let marks = self.relevance[literal.index()];
        self.relevance[literal.index()] &= !OVERLOOKED;
        marks & OVERLOOKED != 0
    }

    pub(super) fn end_call(&mut self) {
        while let Some(literal) = self.relevant_for_call.pop() {
            let marks = &mut self.relevance[literal.index()];
            if *marks & Span::Always as u8 == Span::Call as u8 {
                *marks &= OVERLOOKED;
            }
        }
    }
}
