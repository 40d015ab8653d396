//! The abstract states and steps one by one, for a picture.

use alloc::vec::Vec;

use crate::logic::{Substitution, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::model::relation::Witness;
use crate::prove::journal::{AbstractEdge, AbstractGraph, AbstractState, Journal};
use crate::prove::problem::Problem;
use crate::solve::solutions;

/// More would not make a picture.
pub(super) const MAX_STATES: usize = 200;

fn number(states: &mut List<List<Term>>, state: List<Term>) -> Fallible<usize> {
    match states.iter().position(|known| **known == *state) {
        Some(known) => Ok(known),
        None if states.len() == MAX_STATES => Err(GiveUp::Undecided),
        None => states.push(state).map(|()| states.len() - 1),
    }
}

/// `meanings` are those of the problem's variables, and `run` is to be marked.
pub(super) async fn draw(
    terms: &mut Terms,
    problem: &Problem,
    meanings: &[Term],
    run: Option<(&Witness, usize)>,
    journal: &Journal<'_>,
) -> Fallible<AbstractGraph> {
    let budget = &terms.budget().clone();
    let mut states = solutions(terms, problem.initial, &problem.variables, MAX_STATES).await?;
    let (initial, bad) = (states.len(), problem.bad(terms)?);
    let mut graph = AbstractGraph { states: Vec::new(), edges: Vec::new(), path: Vec::new() };
    while let Some(state) = states.get(graph.states.len()).map(List::copy).transpose()? {
        let (from, mut at) = (graph.states.len(), Substitution::of(budget, &problem.variables, &state)?);
        for (index, rule) in problem.rules.iter().enumerate() {
            let guard = at.apply(terms, rule.guard)?;
            for choices in &solutions(terms, guard, &rule.choices, MAX_STATES).await? {
                let to = number(&mut states, successor(terms, problem, &state, index, choices)?)?;
                let edge = AbstractEdge { from, to, transition: journal.rule_name(index as u32) };
                graph.edges.extend((!graph.edges.contains(&edge)).then_some(edge));
            }
        }
        let is_bad = at.apply(terms, bad)?;
        let is_bad = !solutions(terms, is_bad, &[], 1).await?.is_empty();
        let mut values = state.iter();
        let facts =
            terms.map(meanings, &mut |terms, meaning| terms.equal(meaning, *values.next().unwrap_or(&meaning)))?;
        graph.states.push(AbstractState { facts: journal.texts(terms, &facts), initial: from < initial, bad: is_bad });
    }
    if let Some((witness, steps)) = run {
        let (mut state, mut choices) = (witness.initial.copy()?, &*witness.choices);
        for &rule in &witness.rules[..steps] {
            let own = choices.split_off(..problem.rules[rule as usize].choices.len()).ok_or(GiveUp::Undecided)?;
            let next = successor(terms, problem, &state, rule as usize, own)?;
            graph.path.push(number(&mut states, core::mem::replace(&mut state, next))?);
        }
        graph.path.push(number(&mut states, state)?);
    }
    Ok(graph)
}

fn successor(
    terms: &mut Terms,
    problem: &Problem,
    state: &[Term],
    rule: usize,
    choices: &[Term],
) -> Fallible<List<Term>> {
    let (rule, mut next) = (&problem.rules[rule], List::of(terms.budget(), state)?);
    let mut at = Substitution::of(terms.budget(), &problem.variables, state)?;
    rule.choices.iter().zip(choices).try_for_each(|(&choice, &value)| at.bind(choice, value))?;
    for &(variable, value) in &rule.updates {
        next[variable as usize] = at.apply(terms, value)?;
    }
    Ok(next)
}
