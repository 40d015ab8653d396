//! A model of processes and channels as a [`Relation`], which means exactly what the interpreter does.
//!
//! A rule is one statement, a `d_step` or a rendezvous. The states are those of the interpreter when it does not fuse
//! atomic runs, except that transient variables keep their values.

mod channels;
mod choices;
mod constants;
mod effects;
mod expressions;
mod layout;
mod roster;
mod rules;
mod state;
#[cfg(test)]
mod tests;

use alloc::{vec, vec::Vec};

use self::layout::Layout;
use self::roster::Roster;
use self::state::State;
use super::{Proposition, Relation, Rule};
use crate::logic::{Term, Terms, Width};
use crate::memory::{Budget, Charge, Fallible, GiveUp, List, Map};
use crate::model::access::operands;
use crate::model::compile::continues;
use crate::model::digraph::Digraph;
use crate::model::formula::Node;
use crate::model::ir::{
    Action, Effect, Expr, ExprId, LocationId, Model, Origin, Property, PropertyKind, StatementId, Type,
};

/// A process, and the position of its transition among those of its location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pick {
    pub pid: u8,
    pub option: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    pub mover: Pick,
    pub receiver: Option<Pick>,
}

#[derive(Debug)]
pub(crate) struct Encoded {
    pub relation: Relation,
    /// For each rule, what it stands for. Several may stand for the same.
    pub turns: List<Turn>,
    /// The propositions that could not be encoded, and what in each. The relation has them as undefined.
    pub omitted: Vec<(u32, &'static str)>,
    /// What the relation takes beside its terms.
    pub _charges: List<Charge>,
}

/// What keeps a model from being a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unsupported {
    /// Such as "`enabled`" or "a process priority".
    pub construct: &'static str,
    pub origin: Origin,
}

enum Refusal {
    Unsupported(Unsupported),
    GaveUp(GiveUp),
}

impl From<GiveUp> for Refusal {
    fn from(why: GiveUp) -> Self {
        Self::GaveUp(why)
    }
}

impl Encoded {
    /// Why the relation cannot answer for this property, if it cannot.
    pub fn lacks(&self, property: &Property) -> Option<Unsupported> {
        let PropertyKind::Ltl { formula, .. } = &property.kind else { return None };
        let omitted = |index| self.omitted.binary_search_by_key(&index, |it| it.0).ok();
        let found =
            formula.nodes.iter().find_map(|node| if let Node::Proposition(it) = *node { omitted(it) } else { None });
        found.map(|place| Unsupported { construct: self.omitted[place].1, origin: property.origin })
    }
}

impl Unsupported {
    fn at(model: &Model, statement: StatementId, construct: &'static str) -> Refusal {
        let origin = model.statements.get(statement.index()).map_or(Origin::default(), |statement| statement.origin);
        Refusal::Unsupported(Self { construct, origin })
    }
}

struct Encoder<'a> {
    model: &'a Model,
    roster: &'a Roster,
    layout: &'a Layout<'a>,
    terms: Terms,
    /// The instances and locations at which a rendezvous may be received.
    listeners: List<(usize, LocationId)>,
    /// Within a sequence, a transition leads to a location of lower rank unless it closes a loop.
    ranks: List<u32>,
    /// The statement in hand, and what was found in it that cannot be encoded.
    statement: StatementId,
    refused: Option<&'static str>,
    omitted: Vec<(u32, &'static str)>,
    rules: Vec<Rule>,
    turns: List<Turn>,
    charges: List<Charge>,
}

fn width(ty: Type) -> Width {
    match ty {
        Type::Unsigned(bits) => Width::new(bits, false),
        Type::Signed(bits) => Width::new(bits, true),
        Type::Enumeration(_) | Type::Channel => Width::new(8, false),
    }
}

/// The indices of the root and all that it is made of, in order, so that each comes after its operands.
fn subexpressions(model: &Model, root: ExprId, budget: &Budget) -> Fallible<List<u32>> {
    let (mut found, mut seen, mut pending) = (List::new(budget), Map::new(budget), vec![root]);
    while let Some(id) = pending.pop() {
        if seen.insert(id.0, 0)?.is_none() {
            found.push(id.0)?;
            operands(&model.expressions[id.index()], &mut pending);
        }
    }
    budget.burn(16 * found.len());
    found.sort_unstable();
    Ok(found)
}

/// The relation's terms are charged to the budget for as long as they live.
pub(crate) async fn encode(model: &Model, budget: &Budget) -> Fallible<Result<Encoded, Unsupported>> {
    match try_to_encode(model, budget).await {
        Ok(encoded) => Ok(Ok(encoded)),
        Err(Refusal::Unsupported(unsupported)) => Ok(Err(unsupported)),
        Err(Refusal::GaveUp(why)) => Err(why),
    }
}

fn check_constructs(model: &Model) -> Result<(), Refusal> {
    if let Some(monitor) = model.monitor {
        let first = model.statements.iter().position(|statement| statement.template == Some(monitor.template));
        return Err(Unsupported::at(model, StatementId(first.unwrap_or(0) as u32), "a trace assertion"));
    }
    let transitions = model.locations.iter().flat_map(|location| &location.transitions);
    let is_spawn = |effect: &Effect| matches!(effect, Effect::Spawn { .. });
    if let Some(late) = transitions.clone().find(|it| it.effects.iter().skip(1).any(is_spawn)) {
        return Err(Unsupported::at(model, late.statement, "a `run` after another effect of its step"));
    }
    if model.prioritised {
        let later = transitions.flat_map(|it| it.effects.iter().map(|effect| (it.statement, effect)));
        let mut effects = model.setup.iter().map(|(statement, effect)| (*statement, effect)).chain(later);
        let first = effects.find(|it| matches!(it.1, Effect::Spawn { priority: 2.., .. } | Effect::SetPriority { .. }));
        // Where all priorities are 1 they change nothing.
        return first.map_or(Ok(()), |first| Err(Unsupported::at(model, first.0, "a process priority")));
    }
    Ok(())
}

async fn try_to_encode(model: &Model, budget: &Budget) -> Result<Encoded, Refusal> {
    check_constructs(model)?;
    let (roster, mut terms) = (&Roster::new(model, budget).await?, Terms::new(budget)?);
    let mut layout = Layout::new(model, roster, &mut terms).await?;
    let (variables, enumerations) = (core::mem::take(&mut layout.variables), core::mem::take(&mut layout.enumerations));
    let (charges, layout) = (layout.charges.take(), &layout);
    let (listeners, ranks, turns) = (List::new(budget), ranks(model, budget)?, List::new(budget));
    let (statement, refused, omitted, rules) = (StatementId(0), None, Vec::new(), Vec::new());
    let mut encoder =
        Encoder { model, roster, layout, terms, listeners, ranks, statement, refused, omitted, rules, turns, charges };
    let outcome = encoder.encode().await;
    if let Some(construct) = encoder.refused {
        return Err(Unsupported::at(model, encoder.statement, construct));
    }
    let (([initial, observable, deadlock], propositions), Encoder { terms, rules, turns, omitted, charges, .. }) =
        (outcome?, encoder);
    let (functions, hints) = Default::default();
    let relation = Relation {
        terms,
        variables,
        enumerations,
        functions,
        initial,
        rules,
        propositions,
        observable,
        deadlock,
        hints,
    };
    Ok(Encoded { relation, turns, omitted, _charges: charges })
}

fn ranks(model: &Model, budget: &Budget) -> Fallible<List<u32>> {
    let graph = Digraph::new(model.locations.len(), |location| {
        model.locations[location].transitions.iter().filter(|it| continues(it)).map(|it| it.target.0)
    });
    let (mut ranks, mut seen) = (List::filled(budget, graph.0.len(), 0)?, List::filled(budget, graph.0.len(), false)?);
    for transition in model.locations.iter().flat_map(|location| &location.transitions) {
        if let Action::Sequence(entry) = transition.action {
            (0..).zip(graph.postorder(entry.index(), &mut seen)).for_each(|(rank, location)| ranks[location] = rank);
        }
    }
    Ok(ranks)
}

impl Encoder<'_> {
    fn refuse<T>(&mut self, construct: &'static str) -> Fallible<T> {
        self.refused = Some(construct);
        Err(GiveUp::Undecided)
    }

    /// Adds the rules. Returns the initial, the observable and the deadlocked states, and the propositions.
    async fn encode(&mut self) -> Fallible<([Term; 3], Vec<Proposition>)> {
        let (model, budget, instances) = (self.model, &self.terms.budget().clone(), 0..self.roster.instances.len());
        for instance in instances.clone() {
            for &location in &self.locations(instance)? {
                let listens = model.locations[location.index()].transitions.iter().any(|it| self.listens(it));
                self.listeners.extend(listens.then_some((instance, location)))?;
            }
        }
        let (initial, timeout) = (self.initial().await?, self.is_stuck(Term::FALSE).await?);
        for instance in instances {
            for &location in &self.locations(instance)? {
                self.add_rules(instance, location, timeout).await?;
            }
        }
        let state = &State::new(budget, timeout);
        let stays_stuck =
            if model.expressions.contains(&Expr::Timeout) { self.is_stuck(Term::TRUE).await? } else { timeout };
        let mut is_waiting = List::new(budget);
        for pid in 0..self.layout.counters.len() as u32 {
            is_waiting.push(self.is_among(state, pid, &|at| !model.locations[at.index()].valid_end)?)?;
        }
        let deadlock = self.terms.any(&is_waiting).and_then(|waits| self.terms.all(&[timeout, stays_stuck, waits]))?;
        let observable =
            self.terms.integer(0).and_then(|it| self.terms.equal(self.get(state, self.layout.holder), it))?;
        debug_assert!(self.refused.is_none(), "a refusal ends the encoding");
        let mut propositions = Vec::new();
        for (index, &proposition) in (0..).zip(&model.propositions) {
            let test = self.test(state, proposition);
            propositions.push(match self.refused.take() {
                Some(construct) => {
                    self.omitted.push((index, construct));
                    Proposition { holds: Term::FALSE, undefined: Term::TRUE }
                }
                None => test.map(|test| Proposition { holds: test.term, undefined: test.faults })?,
            });
        }
        Ok(([initial, observable, deadlock], propositions))
    }

    /// Whether no process can move.
    async fn is_stuck(&mut self, timeout: Term) -> Fallible<Term> {
        let (state, mut moves) = (State::new(self.terms.budget(), timeout), List::new(self.terms.budget()));
        for instance in 0..self.roster.instances.len() {
            moves.push(self.can_move(&state, instance).await?)?;
        }
        self.terms.any(&moves).map(|some| !some)
    }

    async fn initial(&mut self) -> Fallible<Term> {
        let (budget, zero) = (&self.terms.budget().clone(), [self.terms.word(0)?, self.terms.integer(0)?]);
        let mut state = State { set_up: 0, ..State::new(budget, Term::FALSE) };
        for (cell, &symbol) in (0..).zip(&self.layout.cells) {
            state.set(cell, zero[usize::from(self.terms.is_numeric(symbol))])?;
        }
        self.name_channels(&mut state, None)?;
        for (statement, effect) in &self.model.setup {
            self.statement = *statement;
            if let Effect::Spawn { arguments, .. } = effect {
                let instance = state.set_up as usize;
                self.spawn(&mut state, instance, arguments)?;
            }
            self.effect(&mut state, effect)?;
            if state.faulted != Term::FALSE {
                return self.refuse("an initial value that is a run-time error");
            }
            budget.pause().await;
        }
        let mut parts = List::new(budget);
        for (&symbol, &(_, value)) in self.layout.cells.iter().zip(&state.written) {
            parts.push(if self.terms.is_value(symbol) { Term::TRUE } else { self.terms.equal(symbol, value)? })?;
        }
        self.terms.all(&parts)
    }
}
