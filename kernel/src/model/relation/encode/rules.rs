//! A rule for each choice.

use alloc::{format, string::String, vec::Vec};

use super::choices::{Choice, Move};
use super::layout::process_name;
use super::state::State;
use super::{Encoder, Pick, Turn};
use crate::logic::Term;
use crate::memory::{Fallible, List};
use crate::model::ir::{Effect, LocationId};
use crate::model::relation::{Fairness, Fault, Rule};
use crate::system::Violation;

impl Encoder<'_> {
    pub(super) async fn add_rules(&mut self, instance: usize, location: LocationId, timeout: Term) -> Fallible<()> {
        let (budget, pid) = (&self.terms.budget().clone(), self.roster.instances[instance].pid);
        let mut state = State { runner: Some(instance), ..State::new(budget, timeout) };
        let (holder, nobody, own) =
            (self.get(&state, self.layout.holder), self.terms.integer(0)?, self.holding(instance)?);
        let (is_there, mut has_turn) = (self.is_at(&state, pid, Some(location))?, self.terms.equal(holder, nobody)?);
        if self.layout.is_held[location.index()] {
            has_turn = self.terms.equal(holder, own).and_then(|holds| self.terms.or(has_turn, holds))?;
        } else {
            state.set(self.layout.holder, nobody)?;
        }
        self.go_to(&mut state, pid, Some(location))?;
        for choice in &self.choices(&state, instance, location)? {
            let is_tried = self.terms.all(&[is_there, has_turn, choice.is_enabled])?;
            let transition = self.transition(choice.mover);
            let Some(Effect::Spawn { template, arguments, .. }) = transition.effects.first() else {
                self.add_rule(&state, state.copy()?, choice, is_tried).await?;
                continue;
            };
            for (index, started) in self.roster.instances.iter().enumerate() {
                if started.template == *template
                    && started.pid > pid
                    && started.starters.contains(&transition.statement)
                {
                    let [elder, own] = [started.pid - 1, started.pid].map(|pid| self.is_at(&state, pid, None));
                    let (is_tried, mut after) = (self.terms.all(&[is_tried, !elder?, own?])?, state.copy()?);
                    self.spawn(&mut after, index, arguments)?;
                    self.add_rule(&state, after, choice, is_tried).await?;
                }
            }
        }
        Ok(())
    }

    /// The value of the holder's cell while the instance has control.
    fn holding(&mut self, instance: usize) -> Fallible<Term> {
        self.terms.integer(i64::from(self.roster.instances[instance].pid) + 1)
    }

    /// Takes the choice, and says who moves next.
    async fn perform(&mut self, mut state: State, choice: &Choice) -> Fallible<State> {
        let (transition, mut last) = (self.transition(choice.mover), choice.mover.instance);
        state.faulted = self.terms.or(state.faulted, choice.faults)?;
        match &choice.partner {
            None => state = self.take(state, transition, None).await?,
            Some((receiver, offer)) => {
                // The receiver goes first, so that it sees the state in which its test passed.
                (last, state.runner, state.timeout) = (receiver.instance, Some(receiver.instance), Term::FALSE);
                state = self.take(state, self.transition(*receiver), Some(offer)).await?;
                let holds = state.holds;
                state.runner = Some(choice.mover.instance);
                self.conclude(&mut state, transition)?;
                state.holds = holds;
            }
        }
        if !self.terms.is_value(self.layout.cells[self.layout.last as usize]) {
            state.set(self.layout.last, self.terms.word(self.roster.instances[last].pid as i32)?)?;
        }
        state.timeout = Term::FALSE;
        let goes_on = if state.holds == Term::FALSE { Term::FALSE } else { self.can_move(&state, last).await? };
        let (holds, own, nobody) = (self.terms.and(state.holds, goes_on)?, self.holding(last)?, self.terms.integer(0)?);
        state.set(self.layout.holder, self.terms.if_then_else(holds, own, nobody)?)?;
        Ok(state)
    }

    /// `before` has what the rule's guard says of the state.
    async fn add_rule(&mut self, before: &State, state: State, choice: &Choice, is_tried: Term) -> Fallible<()> {
        let (budget, state) = (&self.terms.budget().clone(), self.perform(state, choice).await?);
        let changes = state.written.iter().filter(|&&(cell, value)| value != self.get(before, cell));
        let updates = changes.filter_map(|&(cell, value)| Some((self.layout.indices[cell as usize]?, value)));
        let (updates, mut faults) = (List::collect(budget, updates)?, Vec::new());
        for (condition, violation) in [(state.failed, Violation::Assertion), (state.faulted, Violation::Runtime)] {
            let condition = self.terms.and(is_tried, condition)?;
            faults.extend((condition != Term::FALSE).then_some(Fault { condition, violation }));
        }
        let guard = self.terms.and(is_tried, !state.faulted)?;
        if guard == Term::FALSE && faults.is_empty() {
            return Ok(());
        }
        let receiver = choice.partner.as_ref().map(|partner| partner.0);
        let name =
            receiver.iter().fold(self.name(choice.mover), |name, &other| format!("{name} with {}", self.name(other)));
        let pick = |of: Move| Pick { pid: self.roster.instances[of.instance].pid as u8, option: of.option as u32 };
        self.turns.push(Turn { mover: pick(choice.mover), receiver: receiver.map(pick) })?;
        self.charges.push(budget.hold(2 * size_of::<Rule>() + name.capacity() + size_of_val(&*updates) + 128)?)?;
        let (statement, steps) = (self.transition(choice.mover).statement, 1 + u32::from(receiver.is_some()));
        let (choices, updates, fairness) = (Vec::new(), updates.to_vec(), Fairness::None);
        self.rules.push(Rule { name, statement, choices, guard, updates, faults, steps, fairness });
        budget.pause().await;
        Ok(())
    }

    fn name(&self, of: Move) -> String {
        let origin = self.model.statements[self.transition(of).statement.index()].origin;
        format!(
            "{} at {}:{}",
            process_name(self.model, &self.roster.instances[of.instance]),
            origin.line,
            origin.column
        )
    }
}
