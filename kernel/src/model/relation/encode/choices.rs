//! Which transitions are enabled. One whose test faults counts as enabled, since to try it is a step.

use super::Encoder;
use super::expressions::Value;
use super::state::{Offer, State};
use crate::logic::Term;
use crate::memory::{Fallible, List};
use crate::model::ir::{Action, Expr, ExprId, LocationId, Transition};

/// An option of an instance at a location.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub instance: usize,
    pub location: LocationId,
    pub option: usize,
}

/// A move, given that its process is at its location.
pub(super) struct Choice {
    pub mover: Move,
    /// In a rendezvous, the receiver and the message.
    pub partner: Option<(Move, Offer)>,
    pub is_enabled: Term,
    /// Where it is enabled only in that its test faults.
    pub faults: Term,
}

/// Keeps track of escapes: once one is enabled, the options of other ranks after it are not.
struct Precedence {
    rank: u32,
    /// Whether an earlier option is enabled; one of an escape; and one of an escape of another rank.
    any: Term,
    escapes: Term,
    overrules: Term,
}

impl Precedence {
    const START: Self = Self { rank: 0, any: Term::FALSE, escapes: Term::FALSE, overrules: Term::FALSE };

    fn reach(&mut self, transition: &Transition) {
        if core::mem::replace(&mut self.rank, transition.escape) != transition.escape {
            self.overrules = self.escapes;
        }
    }
}

const ALWAYS: Value = Value { term: Term::TRUE, faults: Term::FALSE };

impl<'a> Encoder<'a> {
    pub(super) fn transition(&self, of: Move) -> &'a Transition {
        &self.model.locations[of.location.index()].transitions[of.option]
    }

    /// Records an option, and returns when it is enabled and not overruled.
    fn admit(&mut self, precedence: &mut Precedence, test: Value) -> Fallible<Term> {
        let is_enabled = self.terms.or(test.term, test.faults)?;
        precedence.any = self.terms.or(precedence.any, is_enabled)?;
        if precedence.rank != 0 {
            precedence.escapes = self.terms.or(precedence.escapes, is_enabled)?;
        }
        self.terms.and(is_enabled, !precedence.overrules)
    }

    /// Whether a transition is tried when a message is on offer.
    pub(super) fn listens(&self, transition: &Transition) -> bool {
        let receives = |option: &Transition| match &option.action {
            Action::Receive { pattern, keep: false } => self.may_be_rendezvous(pattern.channel),
            _ => false,
        };
        match transition.action {
            Action::Sequence(entry) => self.model.locations[entry.index()].transitions.iter().any(receives),
            _ => receives(transition),
        }
    }

    fn may_be_rendezvous(&self, channel: ExprId) -> bool {
        let declared = match &self.model.expressions[channel.index()] {
            Expr::Load(cell) if !self.roster.is_changed[cell.variable.index()] => {
                self.model.variables[cell.variable.index()].channel.as_ref()
            }
            _ => None,
        };
        declared.map_or_else(|| self.layout.queues.iter().any(|it| it.is_rendezvous()), |shape| shape.capacity == 0)
    }

    pub(super) fn test_in_sequence(
        &mut self,
        state: &State,
        action: &Action,
        offer: Option<&Offer>,
    ) -> Fallible<Value> {
        match *action {
            Action::Receive { ref pattern, keep } if !keep || offer.is_none() => self
                .look(state, pattern, keep, offer)
                .map(|search| Value { term: search.succeeds, faults: search.faults }),
            _ if offer.is_some() => Ok(Value { term: Term::FALSE, ..ALWAYS }),
            Action::When(condition) => self.test(state, condition),
            Action::Send { channel, .. } => {
                let queues = self.evaluate(state, channel).and_then(|channel| self.queues(state, channel))?;
                Ok(Value { term: !self.is_full(state, &queues)?, faults: queues.faults })
            }
            _ => Ok(ALWAYS),
        }
    }

    /// The test of a transition that is no send or exit. `earlier` says whether one before it is enabled.
    fn test_transition(
        &mut self,
        state: &State,
        transition: &Transition,
        earlier: Term,
        offer: Option<&Offer>,
    ) -> Fallible<Value> {
        let options = match transition.action {
            Action::Sequence(entry) => &self.model.locations[entry.index()].transitions,
            _ => core::slice::from_ref(transition),
        };
        if let [Transition { action: Action::Else, .. }] = options {
            return Ok(Value { term: !earlier, ..ALWAYS });
        }
        options.iter().try_fold(Value { term: Term::FALSE, ..ALWAYS }, |before, option| {
            let test = self.test_in_sequence(state, &option.action, offer)?;
            let faults = self.terms.and(!before.term, test.faults)?;
            Ok(Value { term: self.terms.or(before.term, test.term)?, faults: self.terms.or(before.faults, faults)? })
        })
    }

    fn provided(&mut self, state: &State, instance: usize) -> Fallible<Value> {
        let template = &self.model.templates[self.roster.instances[instance].template.index()];
        template.provided.map_or(Ok(ALWAYS), |(_, condition)| self.test(state, condition))
    }

    /// The choices of `state.runner` at a location.
    pub(super) fn choices(&mut self, state: &State, instance: usize, location: LocationId) -> Fallible<List<Choice>> {
        let (mut choices, mut precedence) = (List::new(self.terms.budget()), Precedence::START);
        let provided = self.provided(state, instance)?;
        let is_allowed = self.terms.and(provided.term, !provided.faults)?;
        for (option, transition) in self.model.locations[location.index()].transitions.iter().enumerate() {
            let (mover, mut handshakes) = (Move { instance, location, option }, List::new(self.terms.budget()));
            self.statement = transition.statement;
            precedence.reach(transition);
            let alone = match transition.action {
                Action::Exit => {
                    Value { term: self.is_at(state, self.roster.instances[instance].pid + 1, None)?, ..ALWAYS }
                }
                Action::Send { channel, ref values, .. } => {
                    self.test_send(state, mover, channel, values, &mut handshakes)?
                }
                _ => self.test_transition(state, transition, precedence.any, None)?,
            };
            handshakes.insert(0, Choice { mover, partner: None, is_enabled: alone.term, faults: alone.faults })?;
            handshakes.reverse();
            while let Some(mut choice) = handshakes.pop() {
                let is_enabled =
                    self.admit(&mut precedence, Value { term: choice.is_enabled, faults: choice.faults })?;
                choice.is_enabled = self.terms.and(is_allowed, is_enabled)?;
                if option == 0 && choice.partner.is_none() {
                    choice.is_enabled = self.terms.or(choice.is_enabled, provided.faults)?;
                    choice.faults = self.terms.or(choice.faults, provided.faults)?;
                }
                choices.extend((choice.is_enabled != Term::FALSE).then_some(choice))?;
            }
        }
        Ok(choices)
    }

    /// The test of a send that takes no partner. Adds the rendezvous that it may have.
    fn test_send(
        &mut self,
        state: &State,
        mover: Move,
        channel: ExprId,
        values: &[ExprId],
        handshakes: &mut List<Choice>,
    ) -> Fallible<Value> {
        let queues = self.evaluate(state, channel).and_then(|channel| self.queues(state, channel))?;
        let mut alone = Value { term: !self.is_full(state, &queues)?, faults: queues.faults };
        for &(condition, queue) in queues.cases.iter().filter(|case| self.layout.queues[case.1].is_rendezvous()) {
            let mut probe = State { faulted: queues.faults, ..state.copy()? };
            let offer = self.message(&mut probe, values).and_then(|message| self.offer(queue, &message))?;
            let faults = self.terms.and(condition, if offer.is_some() { probe.faulted } else { Term::TRUE })?;
            alone =
                Value { term: self.terms.and(alone.term, !condition)?, faults: self.terms.or(alone.faults, faults)? };
            if let Some(offer) = offer {
                let is_offered = self.terms.and(condition, !probe.faulted)?;
                self.add_handshakes(State { timeout: Term::FALSE, ..probe }, mover, &offer, is_offered, handshakes)?;
            }
        }
        Ok(alone)
    }

    fn add_handshakes(
        &mut self,
        mut state: State,
        mover: Move,
        offer: &Offer,
        is_offered: Term,
        handshakes: &mut List<Choice>,
    ) -> Fallible<()> {
        let instances = &self.roster.instances;
        for listener in 0..self.listeners.len() {
            let (instance, location) = self.listeners[listener];
            let is_there = self.is_at(&state, instances[instance].pid, Some(location))?;
            if instances[instance].pid == instances[mover.instance].pid || is_there == Term::FALSE {
                continue;
            }
            state.runner = Some(instance);
            let (provided, mut precedence) = (self.provided(&state, instance)?, Precedence::START);
            for (option, transition) in self.model.locations[location.index()].transitions.iter().enumerate() {
                precedence.reach(transition);
                if !self.listens(transition) {
                    continue;
                }
                let test = self.test_transition(&state, transition, Term::TRUE, Some(offer))?;
                let accepts = self.admit(&mut precedence, test)?;
                if accepts != Term::FALSE {
                    let is_allowed = self.terms.or(provided.term, provided.faults)?;
                    let is_enabled = self.terms.all(&[is_offered, is_there, is_allowed, accepts])?;
                    let partner =
                        (Move { instance, location, option }, Offer { fields: offer.fields.copy()?, ..*offer });
                    let faults = self.terms.or(provided.faults, test.faults)?;
                    let faults = self.terms.and(is_enabled, faults)?;
                    handshakes.push(Choice { mover, partner: Some(partner), is_enabled, faults })?;
                }
            }
        }
        Ok(())
    }

    /// Whether the instance is alive and has a choice.
    pub(super) async fn can_move(&mut self, state: &State, instance: usize) -> Fallible<Term> {
        let (budget, pid) = (&self.terms.budget().clone(), self.roster.instances[instance].pid);
        let (state, mut ways) = (State { runner: Some(instance), ..state.copy()? }, List::new(budget));
        for &location in &self.locations(instance)? {
            let is_there = self.is_at(&state, pid, Some(location))?;
            if is_there != Term::FALSE {
                let mut there = state.copy()?;
                self.go_to(&mut there, pid, Some(location))?;
                let choices =
                    List::collect(budget, self.choices(&there, instance, location)?.iter().map(|it| it.is_enabled))?;
                ways.push(self.terms.any(&choices).and_then(|has_choice| self.terms.and(is_there, has_choice))?)?;
                budget.pause().await;
            }
        }
        self.terms.any(&ways)
    }

    /// Where an instance may rest.
    pub(super) fn locations(&self, instance: usize) -> Fallible<List<LocationId>> {
        let instance = &self.roster.instances[instance];
        let places = self.layout.counters[instance.pid as usize].places.iter().flatten().copied();
        List::collect(
            self.terms.budget(),
            places.filter(|at| self.model.locations[at.index()].template == instance.template),
        )
    }
}
