//! A state in the middle of a step, as terms over the state before it.

use super::Encoder;
use super::layout::CellId;
use crate::logic::{Op, Term};
use crate::memory::{Budget, Fallible, GiveUp, List};
use crate::model::ir::LocationId;

/// The message of a rendezvous that nobody has taken yet.
pub(super) struct Offer {
    pub queue: usize,
    pub fields: List<Term>,
}

pub(super) struct State {
    /// The cells that have been written, in order.
    pub written: List<(CellId, Term)>,
    /// The instance whose code runs. Properties and the set-up have none.
    pub runner: Option<usize>,
    /// During the set-up, how many processes it has started.
    pub set_up: u32,
    pub timeout: Term,
    /// When the step has run into an error, after which nothing else counts, and when it has failed an assertion.
    pub faulted: Term,
    pub failed: Term,
    /// Whether the process that moved last asks to keep control.
    pub holds: Term,
}

impl State {
    pub fn new(budget: &Budget, timeout: Term) -> Self {
        let (faulted, failed, holds) = (Term::FALSE, Term::FALSE, Term::FALSE);
        Self { written: List::new(budget), runner: None, set_up: u32::MAX, timeout, faulted, failed, holds }
    }

    pub fn copy(&self) -> Fallible<Self> {
        self.written.budget().burn(4 + self.written.len() / 8);
        Ok(Self { written: self.written.copy()?, ..*self })
    }

    pub fn set(&mut self, cell: CellId, value: Term) -> Fallible<()> {
        match self.written.binary_search_by_key(&cell, |entry| entry.0) {
            Ok(found) => self.written[found].1 = value,
            Err(place) => self.written.insert(place, (cell, value))?,
        }
        Ok(())
    }
}

impl Encoder<'_> {
    pub(super) fn get(&self, state: &State, cell: CellId) -> Term {
        let found = state.written.binary_search_by_key(&cell, |entry| entry.0);
        found.map_or(self.layout.cells[cell as usize], |found| state.written[found].1)
    }

    pub(super) fn set_if(&mut self, state: &mut State, condition: Term, cell: CellId, value: Term) -> Fallible<()> {
        state.set(cell, self.terms.if_then_else(condition, value, self.get(state, cell))?)
    }

    pub(super) fn fault(&mut self, state: &mut State, condition: Term) -> Fallible<()> {
        self.terms.or(state.faulted, condition).map(|faulted| state.faulted = faulted)
    }

    /// Makes `state` like `other` where the condition holds.
    pub(super) fn merge(&mut self, state: &mut State, condition: Term, other: &State) -> Fallible<()> {
        let mut cells = List::collect(self.terms.budget(), state.written.iter().chain(&other.written).map(|it| it.0))?;
        cells.sort_unstable();
        cells.dedup();
        for &cell in &cells {
            self.set_if(state, condition, cell, self.get(other, cell))?;
        }
        for (own, other) in
            [(&mut state.faulted, other.faulted), (&mut state.failed, other.failed), (&mut state.holds, other.holds)]
        {
            *own = self.terms.if_then_else(condition, other, *own)?;
        }
        Ok(())
    }

    /// Whether a word has this value. It looks into a chain of choices among constants, which names few channels.
    pub(super) fn is(&mut self, mut word: Term, value: i32) -> Fallible<Term> {
        let (value, mut choices) = (self.terms.word(value)?, List::new(self.terms.budget()));
        while let (Op::IfThenElse, &[condition, then, rest]) = (self.terms.op(word), self.terms.operands(word))
            && self.terms.is_value(then)
        {
            choices.push((condition, Term::from(then == value)))?;
            word = rest;
        }
        let last = self.terms.equal(word, value)?;
        choices.iter().rev().try_fold(last, |rest, &(condition, then)| self.terms.if_then_else(condition, then, rest))
    }

    /// The value of a program counter that stands for a place, if the process can be there.
    pub(super) fn place(&mut self, pid: u32, place: Option<LocationId>) -> Fallible<Option<Term>> {
        let found = self.layout.counters[pid as usize].places.binary_search(&place).ok();
        found.map(|value| self.terms.integer(value as i64)).transpose()
    }

    /// `None` if there is never such a process, or if the set-up has yet to start it.
    fn counter(&self, state: &State, pid: u32) -> Option<Term> {
        let counter = self.layout.counters.get(pid as usize).filter(|_| pid < state.set_up)?;
        Some(self.get(state, counter.cell))
    }

    /// Whether the process is at a location, or is absent.
    pub(super) fn is_at(&mut self, state: &State, pid: u32, place: Option<LocationId>) -> Fallible<Term> {
        let Some(own) = self.counter(state, pid) else { return Ok(place.is_none().into()) };
        self.place(pid, place)?.map_or(Ok(Term::FALSE), |value| self.terms.equal(own, value))
    }

    pub(super) fn go_to(&mut self, state: &mut State, pid: u32, place: Option<LocationId>) -> Fallible<()> {
        let value = self.place(pid, place)?.ok_or(GiveUp::Undecided)?;
        state.set(self.layout.counters[pid as usize].cell, value)
    }

    /// Whether the process exists, and is at a location that `accepts`.
    pub(super) fn is_among(&mut self, state: &State, pid: u32, accepts: &dyn Fn(LocationId) -> bool) -> Fallible<Term> {
        if self.counter(state, pid).is_none() {
            return Ok(Term::FALSE);
        }
        let places = self.layout.counters[pid as usize].places.copy()?;
        let is_inside = |place: &Option<LocationId>| place.is_some_and(accepts);
        // The shorter list reads better.
        let lists_inside = 2 * places.iter().filter(|place| is_inside(place)).count() <= places.len();
        let mut tests = List::new(self.terms.budget());
        for &place in places.iter().filter(|place| is_inside(place) == lists_inside) {
            tests.push(self.is_at(state, pid, place)?)?;
        }
        self.terms.budget().burn(places.len());
        self.terms.any(&tests).map(|listed| listed.negated_if(!lists_inside))
    }

    pub(super) fn is_alive(&mut self, state: &State, instance: usize) -> Fallible<Term> {
        let (model, own) = (self.model, &self.roster.instances[instance]);
        self.is_among(state, own.pid, &|location| model.locations[location.index()].template == own.template)
    }
}
