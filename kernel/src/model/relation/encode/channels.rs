//! Sending and receiving. An operation whose channel is not constant is done on each that it may be, under a condition.

use super::expressions::{Operands, Value};
use super::state::{Offer, State};
use super::{Encoder, width};
use crate::logic::{Term, WordOp};
use crate::memory::{Fallible, List};
use crate::model::access::pattern_operands;
use crate::model::ir::{ExprId, Field, Pattern};

/// The queues that an expression may name.
pub(super) struct Queues {
    pub cases: List<(Term, usize)>,
    /// When the expression faults, or names none.
    pub faults: Term,
}

/// The looking for a message.
pub(super) struct Search {
    pub succeeds: Term,
    pub faults: Term,
    queues: Queues,
    /// For each queue in turn, and each of its slots that is looked at, whether the message there matches.
    matches: List<List<Term>>,
}

impl Encoder<'_> {
    pub(super) fn queues(&mut self, state: &State, channel: Value) -> Fallible<Queues> {
        let (mut cases, mut named) = (List::new(self.terms.budget()), Term::FALSE);
        let known = self.terms.word_of(channel.term);
        for (index, queue) in self.layout.queues.iter().enumerate() {
            if known.is_some_and(|known| known != queue.number) {
                continue;
            }
            let exists = match queue.owner {
                Some(owner) if Some(owner) != state.runner => self.is_alive(state, owner)?,
                _ => Term::TRUE,
            };
            let condition = self.is(channel.term, queue.number).and_then(|is_it| self.terms.and(is_it, exists))?;
            cases.extend((condition != Term::FALSE).then_some((condition, index)))?;
            named = self.terms.or(named, condition)?;
        }
        Ok(Queues { cases, faults: self.terms.or(channel.faults, !named)? })
    }

    pub(super) fn length(&mut self, state: &State, channel: Value) -> Fallible<Value> {
        let queues = self.queues(state, channel)?;
        let cells = queues.cases.iter().map(|&(condition, queue)| (condition, self.layout.queues[queue].length));
        let cells = List::collect(self.terms.budget(), cells)?;
        Ok(Value { term: self.read(state, &cells)?, faults: queues.faults })
    }

    /// Whether the queue has a message in the slot.
    fn is_filled(&mut self, state: &State, queue: usize, slot: u32) -> Fallible<Term> {
        let (slot, length) = (self.terms.word(slot as i32)?, self.get(state, self.layout.queues[queue].length));
        self.terms.less(slot, length)
    }

    pub(super) fn is_full(&mut self, state: &State, queues: &Queues) -> Fallible<Term> {
        queues.cases.iter().try_fold(Term::FALSE, |others, &(condition, queue)| {
            let Some(last) = self.layout.queues[queue].shape.capacity.checked_sub(1) else { return Ok(others) };
            let is_full = self.is_filled(state, queue, last).and_then(|is_full| self.terms.and(condition, is_full))?;
            self.terms.or(others, is_full)
        })
    }

    fn add_to_length(&mut self, state: &mut State, condition: Term, queue: usize, change: i32) -> Fallible<()> {
        let (cell, change) = (self.layout.queues[queue].length, self.terms.word(change)?);
        let length = self.terms.words(WordOp::Add, self.get(state, cell), change)?;
        self.set_if(state, condition, cell, length)
    }

    /// The values of a send, as they are given.
    pub(super) fn message(&mut self, state: &mut State, values: &[ExprId]) -> Fallible<List<Term>> {
        let mut message = List::new(self.terms.budget());
        values.iter().try_for_each(|&value| message.push(self.compute(state, value)?)).map(|()| message)
    }

    /// The message as the queue keeps it, unless it has too few or too many fields.
    pub(super) fn offer(&mut self, queue: usize, message: &[Term]) -> Fallible<Option<Offer>> {
        let (types, mut fields) = (&self.layout.queues[queue].shape.fields, List::new(self.terms.budget()));
        for (&value, &ty) in message.iter().zip(types) {
            fields.push(self.terms.narrow(value, width(ty))?)?;
        }
        Ok((types.len() == message.len()).then_some(Offer { queue, fields }))
    }

    /// Sends to a channel that has room. A rendezvous faults, as it does in a sequence.
    pub(super) fn send(&mut self, state: &mut State, channel: ExprId, values: &[ExprId], sorted: bool) -> Fallible<()> {
        let (message, channel) = (self.message(state, values)?, self.evaluate(state, channel)?);
        for &(condition, index) in &self.queues(state, channel)?.cases {
            let queue = &self.layout.queues[index];
            let Some(Offer { fields, .. }) = self.offer(index, &message)?.filter(|_| !queue.is_rendezvous()) else {
                self.fault(state, condition)?;
                continue;
            };
            let (old, mut is_past) = (state.copy()?, Term::FALSE);
            for slot in 0..queue.shape.capacity {
                let mut belongs = self.is(self.get(&old, queue.length), slot as i32)?;
                if sorted {
                    let mut is_greater = Term::FALSE;
                    for (field, &given) in message.iter().enumerate().rev() {
                        let stored = self.get(&old, queue.field(slot, field));
                        let (is_same, is_above) = (self.terms.equal(given, stored)?, self.terms.less(given, stored)?);
                        is_greater = self.terms.if_then_else(is_same, is_greater, is_above)?;
                    }
                    belongs = self.terms.or(belongs, is_greater)?;
                }
                let changes = self.terms.or(belongs, is_past).and_then(|changes| self.terms.and(condition, changes))?;
                for (field, &value) in fields.iter().enumerate() {
                    let previous = self.get(&old, queue.field(slot.saturating_sub(1), field));
                    let value = self.terms.if_then_else(is_past, previous, value)?;
                    self.set_if(state, changes, queue.field(slot, field), value)?;
                }
                is_past = if sorted { self.terms.or(is_past, belongs)? } else { is_past };
            }
            self.add_to_length(state, condition, index, 1)?;
        }
        Ok(())
    }

    /// Looks for what a receive would take.
    pub(super) fn look(
        &mut self,
        state: &State,
        pattern: &Pattern,
        keeps: bool,
        offer: Option<&Offer>,
    ) -> Fallible<Search> {
        let roots = List::collect(self.terms.budget(), pattern_operands(pattern))?;
        self.with_values(state, &roots, |this, of| this.search(state, pattern, keeps, offer, of))
    }

    /// While a message is on offer, it is the only one that can be received.
    pub(super) fn search(
        &mut self,
        state: &State,
        pattern: &Pattern,
        keeps: bool,
        offer: Option<&Offer>,
        of: Operands,
    ) -> Fallible<Search> {
        let (budget, queues) = (&self.terms.budget().clone(), self.queues(state, of(pattern.channel))?);
        let (mut tests, mut tests_fault) = (List::new(budget), Term::FALSE);
        for (field, entry) in pattern.fields.iter().enumerate() {
            if let &Field::Match(wanted) = entry {
                tests_fault = self.terms.or(tests_fault, of(wanted).faults)?;
                tests.push((field, of(wanted).term))?;
            }
        }
        let (mut succeeds, mut faults, mut matches) = (Term::FALSE, queues.faults, List::new(budget));
        for &(condition, index) in &queues.cases {
            let queue = &self.layout.queues[index];
            let fits = tests.last().is_none_or(|test| test.0 < queue.shape.fields.len());
            let slots = match offer {
                Some(offer) => u32::from(offer.queue == index),
                None => queue.shape.capacity.min(if pattern.anywhere { u32::MAX } else { 1 }),
            };
            let (mut own, mut goes_wrong) = (List::new(budget), Term::from(keeps && queue.is_rendezvous()));
            for slot in 0..slots {
                let mut is_match = if offer.is_some() { Term::TRUE } else { self.is_filled(state, index, slot)? };
                if slot == 0 {
                    goes_wrong = self.terms.and(is_match, if fits { tests_fault } else { Term::TRUE })?;
                }
                for &(field, wanted) in tests.iter().filter(|_| fits) {
                    let found = offer.map_or_else(|| self.get(state, queue.field(slot, field)), |it| it.fields[field]);
                    is_match = self.terms.equal(found, wanted).and_then(|is_same| self.terms.and(is_match, is_same))?;
                }
                own.push(is_match)?;
            }
            let is_found = self.terms.any(&own).and_then(|is_found| self.terms.and(condition, is_found))?;
            let goes_wrong = self.terms.and(condition, goes_wrong)?;
            (succeeds, faults) = (self.terms.or(succeeds, is_found)?, self.terms.or(faults, goes_wrong)?);
            matches.push(own)?;
        }
        Ok(Search { succeeds, faults, queues, matches })
    }

    /// Receives a message that is known to be there.
    pub(super) fn receive(
        &mut self,
        state: &mut State,
        pattern: &Pattern,
        keeps: bool,
        offer: Option<&Offer>,
    ) -> Fallible<()> {
        let (search, zero) = (self.look(state, pattern, keeps, offer)?, self.terms.word(0)?);
        let mut message = List::filled(self.terms.budget(), pattern.fields.len(), None)?;
        for (&(condition, index), matches) in search.queues.cases.iter().zip(&search.matches) {
            let queue = &self.layout.queues[index];
            let (given, fields) = (pattern.fields.len(), queue.shape.fields.len());
            if matches.is_empty() || given > fields || (given < fields && !keeps) {
                self.fault(state, if matches.is_empty() { Term::FALSE } else { condition })?;
                continue;
            }
            for (field, value) in message.iter_mut().enumerate() {
                let cells = (0..).zip(matches).map(|(slot, &is_match)| (is_match, queue.field(slot, field)));
                let own = match offer {
                    Some(offer) => offer.fields[field],
                    None => self.read(state, &List::collect(self.terms.budget(), cells)?)?,
                };
                *value = Some(self.terms.if_then_else(condition, own, value.unwrap_or(own))?);
            }
            if keeps || queue.is_rendezvous() {
                continue;
            }
            let mut moves_up = Term::FALSE;
            for slot in 0..queue.shape.capacity {
                let is_last = slot as usize + 1 >= matches.len();
                moves_up = if is_last { Term::TRUE } else { self.terms.or(moves_up, matches[slot as usize])? };
                let changes = self.terms.and(condition, moves_up)?;
                for field in 0..fields {
                    let next = (slot + 1 < queue.shape.capacity).then(|| self.get(state, queue.field(slot + 1, field)));
                    self.set_if(state, changes, queue.field(slot, field), next.unwrap_or(zero))?;
                }
            }
            self.add_to_length(state, condition, index, -1)?;
        }
        for (field, value) in pattern.fields.iter().zip(&message) {
            if let Field::Store(cell) = field {
                self.store(state, cell, value.unwrap_or(zero))?;
            }
        }
        Ok(())
    }
}
