//! Taking a transition that is enabled.

use super::state::{Offer, State};
use super::{Encoder, width};
use crate::logic::Term;
use crate::memory::{Fallible, GiveUp, List};
use crate::model::access::printed;
use crate::model::compile::{cell_count, continues};
use crate::model::ir::{Action, Cell, Control, Effect, ExprId, LocationId, Transition};

/// How many times a sequence may go back to an earlier location.
const MOST_LAPS: usize = 512;

/// A way through a sequence so far.
struct Path {
    location: LocationId,
    condition: Term,
    state: State,
}

impl Encoder<'_> {
    pub(super) fn store(&mut self, state: &mut State, cell: &Cell, value: Term) -> Fallible<()> {
        let value = self.terms.narrow(value, width(self.model.variables[cell.variable.index()].ty))?;
        let (cells, faults) = self.with_values(state, &cell.indices, |this, of| this.select(state.runner, cell, of))?;
        cells.iter().try_for_each(|&(condition, cell)| self.set_if(state, condition, cell, value))?;
        self.fault(state, faults)
    }

    /// Does nothing for a spawn.
    pub(super) fn effect(&mut self, state: &mut State, effect: &Effect) -> Fallible<()> {
        match *effect {
            Effect::Assign(ref cell, value) => self.compute(state, value).and_then(|it| self.store(state, cell, it)),
            Effect::Fill(id, value) => {
                let (variable, start) = (&self.model.variables[id.index()], self.start(state.runner, id.0)?);
                let value =
                    self.compute(state, value).and_then(|value| self.terms.narrow(value, width(variable.ty)))?;
                (start..start + cell_count(variable)).try_for_each(|cell| state.set(cell, value))
            }
            Effect::Assert(condition) => {
                let test = self.test(state, condition)?;
                self.fault(state, test.faults)?;
                let fails = self.terms.and(!test.term, !state.faulted)?;
                self.terms.or(state.failed, fails).map(|failed| state.failed = failed)
            }
            Effect::Print(ref pieces) => printed(pieces).try_for_each(|value| self.compute(state, value).map(drop)),
            Effect::Discard(value) => self.compute(state, value).map(drop),
            Effect::SetPriority { process, priority } => self.message(state, &[process, priority]).map(drop),
            Effect::Spawn { .. } => Ok(()),
        }
    }

    pub(super) fn clear(&mut self, state: &mut State, instance: Option<usize>) -> Fallible<()> {
        let (frame, zero) = (instance.map_or(&self.layout.globals, |it| &self.layout.frames[it]), self.terms.word(0)?);
        frame.cells.clone().try_for_each(|cell| state.set(cell, zero))
    }

    pub(super) fn name_channels(&mut self, state: &mut State, owner: Option<usize>) -> Fallible<()> {
        let mut own = self.layout.queues.iter().filter(|queue| queue.owner == owner);
        own.try_for_each(|queue| state.set(queue.declarer, self.terms.word(queue.number)?))
    }

    /// Starts an instance, whose number is the next.
    pub(super) fn spawn(&mut self, state: &mut State, instance: usize, arguments: &[ExprId]) -> Fallible<()> {
        let (own, values) = (&self.roster.instances[instance], self.message(state, arguments)?);
        let (template, mut values) = (&self.model.templates[own.template.index()], values.iter());
        state.set_up = state.set_up.max(own.pid + 1);
        self.clear(state, Some(instance))?;
        self.go_to(state, own.pid, Some(template.entry))?;
        for parameter in &template.parameters {
            let (variable, start) =
                (&self.model.variables[parameter.index()], self.start(Some(instance), parameter.0)?);
            for (cell, &value) in (start..start + cell_count(variable)).zip(&mut values) {
                state.set(cell, self.terms.narrow(value, width(variable.ty))?)?;
            }
        }
        self.name_channels(state, Some(instance))?;
        let parent = state.runner.replace(instance);
        template.setup.iter().try_for_each(|(_, effect)| self.effect(state, effect)).map(|()| state.runner = parent)
    }

    fn pid(&self, state: &State) -> Fallible<u32> {
        state.runner.map(|runner| self.roster.instances[runner].pid).ok_or(GiveUp::Undecided)
    }

    /// All that a transition does after its action.
    pub(super) fn conclude(&mut self, state: &mut State, transition: &Transition) -> Fallible<()> {
        transition.effects.iter().try_for_each(|effect| self.effect(state, effect))?;
        if continues(transition) {
            return Ok(());
        }
        state.holds = (transition.then == Control::Hold).into();
        self.go_to(state, self.pid(state)?, Some(transition.target))
    }

    /// A transition that is no sequence.
    fn take_simple(&mut self, state: &mut State, transition: &Transition, offer: Option<&Offer>) -> Fallible<()> {
        match transition.action {
            Action::Send { channel, ref values, sorted } => self.send(state, channel, values, sorted)?,
            Action::Receive { ref pattern, keep } => self.receive(state, pattern, keep, offer)?,
            Action::Exit => {
                return self.clear(state, state.runner).and_then(|()| self.go_to(state, self.pid(state)?, None));
            }
            _ => {}
        }
        self.conclude(state, transition)
    }

    pub(super) async fn take(
        &mut self,
        mut state: State,
        transition: &Transition,
        offer: Option<&Offer>,
    ) -> Fallible<State> {
        self.statement = transition.statement;
        match transition.action {
            Action::Sequence(entry) => {
                self.run_sequence(Path { location: entry, condition: Term::TRUE, state }, offer).await
            }
            _ => self.take_simple(&mut state, transition, offer).map(|()| state),
        }
    }

    /// Adds a path to those that wait, as one with any other that waits at the same location.
    fn join(&mut self, paths: &mut List<Path>, path: Path) -> Fallible<()> {
        match paths.iter_mut().find(|other| other.location == path.location) {
            _ if path.condition == Term::FALSE => Ok(()),
            Some(other) => {
                other.condition = self.terms.or(other.condition, path.condition)?;
                self.merge(&mut other.state, path.condition, &path.state)
            }
            None => paths.push(path),
        }
    }

    /// Follows all ways through a sequence. A loop is unrolled, which ends if constants decide when it does.
    async fn run_sequence(&mut self, start: Path, mut offer: Option<&Offer>) -> Fallible<State> {
        let (model, budget, entry) = (self.model, &self.terms.budget().clone(), start.location);
        // Paths that have ended all wait at the entry, in a list of their own.
        let [mut now, mut next_lap, mut ended] = [(); 3].map(|()| List::new(budget));
        let (mut laps, mut is_first, fallback) = (0, true, start.state.copy()?);
        // What the paths that get stuck add to the faults, and to the failed assertions.
        let (mut stuck, mut failed) = (Term::FALSE, Term::FALSE);
        now.push(start)?;
        loop {
            let Some(earliest) = (0..now.len()).max_by_key(|&path| self.ranks[now[path].location.index()]) else {
                match (next_lap.is_empty(), laps) {
                    (true, _) => break,
                    (_, MOST_LAPS) => return self.refuse("a `d_step` with a loop whose bounds are not constant"),
                    _ => (now, laps) = (next_lap.take(), laps + 1),
                }
                continue;
            };
            let Path { location, condition: arrives, state } = now.swap_remove(earliest);
            let (options, offer) = (&model.locations[location.index()].transitions, offer.take());
            // At the start, the sequence is known to be enabled and its tests not to fault.
            let is_known = core::mem::take(&mut is_first);
            // When no option so far is enabled, and when the test of one has faulted.
            let (mut is_open, mut faults) = (Term::TRUE, Term::FALSE);
            for (position, option) in options.iter().enumerate() {
                let test = self.test_in_sequence(&state, &option.action, offer)?;
                let passes = if is_known && position + 1 == options.len() { Term::TRUE } else { test.term };
                let test_faults = self.terms.and(is_open, if is_known { Term::FALSE } else { test.faults })?;
                faults = self.terms.or(faults, test_faults)?;
                let condition = self.terms.and(is_open, passes).and_then(|own| self.terms.and(arrives, own))?;
                is_open = self.terms.and(is_open, !passes)?;
                if condition == Term::FALSE {
                    continue;
                }
                let mut path = Path { location: option.target, condition, state: state.copy()? };
                self.fault(&mut path.state, faults)?;
                self.take_simple(&mut path.state, option, offer)?;
                match continues(option) {
                    false => self.join(&mut ended, Path { location: entry, ..path })?,
                    true if self.ranks[option.target.index()] < self.ranks[location.index()] => {
                        self.join(&mut now, path)?
                    }
                    true => self.join(&mut next_lap, path)?,
                }
            }
            let stops = self.terms.and(arrives, is_open)?;
            (stuck, failed) = (self.terms.or(stuck, stops)?, self.terms.if_then_else(stops, state.failed, failed)?);
            budget.pause().await;
        }
        let mut state = ended.pop().map_or(fallback, |path| path.state);
        state.failed = self.terms.if_then_else(stuck, failed, state.failed)?;
        self.fault(&mut state, stuck).map(|()| state)
    }
}
