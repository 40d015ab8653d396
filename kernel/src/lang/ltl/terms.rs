//! Formulas in negation normal form, each stored once.
//!
//! No term is deeper than [`MAX_DEPTH`], so a pass may recurse over one. The eventual and universal classes are
//! those of Etessami and Holzmann, "Optimizing Büchi Automata" (CONCUR 2000).

use alloc::vec::Vec;

use super::Literal;
use super::budget::{Budget, TooLarge, VECTOR};
use super::interner::Interner;

pub(super) type TermId = u32;

pub(super) const FALSE: TermId = 0;
pub(super) const TRUE: TermId = 1;

/// How deep terms may nest. A chain of `&&`, or of `||`, is one level.
pub(super) const MAX_DEPTH: u32 = 200;

/// `<>a` is `true U a`, and `[]a` is `false R a`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Constant(bool),
    Literal(Literal),
    /// Two or more operands, sorted, none of them a conjunction.
    And(Vec<TermId>),
    /// Two or more operands, sorted, none of them a disjunction.
    Or(Vec<TermId>),
    Next(TermId),
    Until(TermId, TermId),
    Release(TermId, TermId),
    /// Each operand holds infinitely often. They are awaited one at a time, starting with the first.
    InTurn(Vec<TermId>),
}

/// What a term's syntax guarantees.
#[derive(Clone, Copy)]
pub(super) struct Class {
    /// It speaks of the current letter only.
    pub boolean: bool,
    /// If it holds at some position, it holds at all earlier ones.
    pub eventual: bool,
    /// If it holds at some position, it holds at all later ones.
    pub universal: bool,
    /// It is `<>a`, or joins such a term with others.
    pub waits: bool,
    depth: u32,
}

impl Class {
    /// Whether it holds everywhere on a word or nowhere, as fairness conditions do.
    pub fn ignores_prefixes(self) -> bool {
        self.eventual && self.universal
    }
}

pub(super) struct Terms {
    terms: Interner<Term>,
    classes: Vec<Class>,
    pub budget: Budget,
    /// How many rewrites of conjunctions and disjunctions are under way, one inside another.
    pub open_rewrites: u32,
}

impl Terms {
    pub fn new(budget: Budget) -> Self {
        let mut terms = Interner::new();
        terms.intern(Term::Constant(false));
        terms.intern(Term::Constant(true));
        let constant = Class { boolean: true, eventual: true, universal: true, waits: false, depth: 0 };
        Self { terms, classes: alloc::vec![constant; 2], budget, open_rewrites: 0 }
    }

    pub fn get(&self, id: TermId) -> &Term {
        &self.terms.values()[id as usize]
    }

    pub fn class(&self, id: TermId) -> Class {
        self.classes[id as usize]
    }

    /// Stores `term` as it is, without rewriting.
    pub fn add(&mut self, term: Term) -> Result<TermId, TooLarge> {
        let class = self.classify(&term);
        if class.depth > MAX_DEPTH {
            return Err(TooLarge);
        }
        let operands = match &term {
            Term::And(operands) | Term::Or(operands) | Term::InTurn(operands) => operands.len(),
            _ => 0,
        };
        self.budget.spend(6 * VECTOR + 8 * operands)?;
        let id = self.terms.intern(term);
        if id as usize == self.classes.len() {
            self.classes.push(class);
        }
        Ok(id)
    }

    fn classify(&self, term: &Term) -> Class {
        let all = |operands: &[TermId]| {
            operands.iter().map(|&operand| self.class(operand)).fold(self.class(TRUE), |all, one| Class {
                boolean: all.boolean && one.boolean,
                eventual: all.eventual && one.eventual,
                universal: all.universal && one.universal,
                waits: all.waits || one.waits,
                depth: all.depth.max(one.depth + 1),
            })
        };
        let temporal = |operands: &[TermId]| Class { boolean: false, waits: false, ..all(operands) };
        match *term {
            Term::Constant(_) => all(&[]),
            Term::Literal(_) => Class { eventual: false, universal: false, ..all(&[]) },
            Term::And(ref operands) | Term::Or(ref operands) => all(operands),
            Term::Next(a) => temporal(&[a]),
            Term::Until(TRUE, b) => Class { eventual: true, waits: true, ..temporal(&[b]) },
            Term::Release(FALSE, b) => Class { universal: true, ..temporal(&[b]) },
            Term::Until(a, b) | Term::Release(a, b) => Class { depth: all(&[a, b]).depth, ..temporal(&[b]) },
            Term::InTurn(ref operands) => Class { eventual: true, universal: true, ..temporal(operands) },
        }
    }

    pub fn conjuncts(&self, id: TermId) -> Vec<TermId> {
        match self.get(id) {
            Term::Constant(true) => Vec::new(),
            Term::And(operands) => operands.clone(),
            _ => alloc::vec![id],
        }
    }

    pub fn disjuncts(&self, id: TermId) -> Vec<TermId> {
        match self.get(id) {
            Term::Constant(false) => Vec::new(),
            Term::Or(operands) => operands.clone(),
            _ => alloc::vec![id],
        }
    }

    /// The `a` of `X a`.
    pub fn under_next(&self, id: TermId) -> Option<TermId> {
        if let Term::Next(a) = *self.get(id) { Some(a) } else { None }
    }

    /// The `a` of `<>a`.
    pub fn under_eventually(&self, id: TermId) -> Option<TermId> {
        if let Term::Until(TRUE, a) = *self.get(id) { Some(a) } else { None }
    }

    /// The `a` of `[]<>a`.
    pub fn under_recurrence(&self, id: TermId) -> Option<TermId> {
        if let Term::Release(FALSE, a) = *self.get(id) { self.under_eventually(a) } else { None }
    }

    /// The `a` of `[]<>a`, if one letter decides it.
    pub fn under_boolean_recurrence(&self, id: TermId) -> Option<TermId> {
        self.under_recurrence(id).filter(|&a| self.class(a).boolean)
    }
}
