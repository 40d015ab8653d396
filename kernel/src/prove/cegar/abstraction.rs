//! The existential abstraction of Graf and Saïdi, as a finite problem with the same rules and targets.
//!
//! What speaks only of control and of whole predicates is copied. The rest falls into groups that share no data, and
//! the solver lists the solutions of each. A group that a new predicate does not touch is not solved again.

use crate::logic::{Substitution, Term, TermMap, Terms};
use crate::memory::{Budget, Fallible, List, Map};
use crate::prove::predicates::{data_of, is_control};
use crate::prove::problem::{Problem, Rule, Target};
use crate::prove::step::flag;
use crate::solve::solutions;

pub(super) struct Abstraction {
    /// The most solutions of one group.
    most_solutions: usize,
    /// For a predicate, its Boolean variable; for an abstract variable, the choice that is its next value.
    stand_ins: TermMap,
    /// For a group, what it says of the abstract variables and choices.
    solved: Map,
}

/// A formula with the data that ties it to others.
struct Fact {
    formula: Term,
    data: List<Term>,
    /// It is in the abstraction already, and is only here to spare the solver some solutions.
    is_copied: bool,
}

impl Fact {
    fn new(terms: &Terms, formula: Term, is_copied: bool) -> Fallible<Self> {
        Ok(Self { formula, data: data_of(terms, formula)?, is_copied })
    }
}

struct Builder<'a> {
    abstraction: &'a mut Abstraction,
    /// Replaces each predicate by its variable.
    translation: Substitution,
    /// The definitions of the predicates, and the known invariants.
    background: List<Fact>,
}

impl Abstraction {
    pub fn new(budget: &Budget, most_solutions: usize) -> Self {
        Self { most_solutions, stand_ins: TermMap::new(budget), solved: Map::new(budget) }
    }

    fn stand_in(&mut self, terms: &mut Terms, term: Term) -> Fallible<Term> {
        if let Some(known) = self.stand_ins.get(term) {
            return Ok(known);
        }
        let symbol = if is_control(terms, term) { terms.twin(term)? } else { flag(terms)? };
        self.stand_ins.insert(term, symbol).map(|()| symbol)
    }

    /// The abstract problem, and what each of its variables stands for: control first, and then the predicates.
    pub async fn build(
        &mut self,
        terms: &mut Terms,
        problem: &Problem,
        predicates: &[Term],
        invariants: &[Term],
    ) -> Fallible<(Problem, List<Term>)> {
        let budget = &terms.budget().clone();
        let mut variables = problem.variables.copy()?;
        variables.retain(|&variable| is_control(terms, variable));
        let (mut meanings, mut definitions) = (variables.copy()?, List::new(budget));
        let mut builder =
            Builder { abstraction: self, translation: Substitution::new(budget), background: List::new(budget) };
        for &predicate in predicates {
            let variable = builder.abstraction.stand_in(terms, predicate)?;
            builder.translation.bind(predicate, variable)?;
            definitions.push(terms.equal(variable, predicate)?)?;
            variables.push(variable).and(meanings.push(predicate))?;
        }
        for &formula in definitions.iter().chain(invariants) {
            builder.background.push(Fact::new(terms, formula, false)?)?;
        }
        let initial = builder.project(terms, problem.initial, &definitions).await?;
        let (mut rules, mut targets) = (List::new(budget), List::new(budget));
        for rule in &problem.rules {
            let (mut effect, mut observations) = (problem.effect(rule)?, List::new(budget));
            let (mut choices, mut updates) = (rule.choices.copy()?, List::new(budget));
            choices.retain(|&choice| is_control(terms, choice));
            for (index, (&variable, &meaning)) in variables.iter().zip(&meanings).enumerate() {
                let after = effect.apply(terms, meaning)?;
                if after == meaning {
                    continue;
                }
                let value = match builder.translate(terms, after)? {
                    Some(value) => value,
                    None => {
                        let chosen = builder.abstraction.stand_in(terms, variable)?;
                        observations.push(terms.equal(chosen, after)?)?;
                        choices.push(chosen).map(|()| chosen)?
                    }
                };
                updates.push((index as u32, value))?;
            }
            let guard = builder.project(terms, rule.guard, &observations).await?;
            rules.push(Rule { choices, guard, updates, steps: rule.steps })?;
        }
        for &Target { condition, rule } in &problem.targets {
            targets.push(Target { condition: builder.project(terms, condition, &[]).await?, rule })?;
        }
        Ok((Problem { variables, initial, rules, targets }, meanings))
    }
}

impl Builder<'_> {
    fn translate(&mut self, terms: &mut Terms, term: Term) -> Fallible<Option<Term>> {
        let translated = self.translation.apply(terms, term)?;
        Ok(data_of(terms, translated)?.is_empty().then_some(translated))
    }

    /// Whether some data satisfies the condition and the observations, and agrees with the predicates.
    async fn project(&mut self, terms: &mut Terms, condition: Term, observations: &[Term]) -> Fallible<Term> {
        let budget = &terms.budget().clone();
        let (mut result, mut own) = (List::new(budget), List::new(budget));
        for &conjunct in &terms.conjuncts(condition)? {
            budget.pause().await;
            let translated = self.translate(terms, conjunct)?;
            result.extend(translated)?;
            own.push(Fact::new(terms, conjunct, translated.is_some())?)?;
        }
        observations.iter().try_for_each(|&observation| own.push(Fact::new(terms, observation, false)?))?;
        let facts = List::collect(budget, own.iter().chain(&self.background))?;
        let mut is_taken = List::filled(budget, facts.len(), false)?;
        for seed in 0..own.len() {
            if is_taken[seed] || own[seed].is_copied {
                continue;
            }
            let group = gather(budget, &facts, seed, &mut is_taken)?;
            let formula = terms.all(&List::collect(budget, group.iter().map(|fact| fact.formula))?)?;
            if self.abstraction.solved.get(formula.0).is_none() {
                let observed = group.iter().filter(|fact| !fact.is_copied).map(|fact| fact.formula);
                let mut symbols = terms.symbols(&List::collect(budget, observed)?)?;
                symbols.retain(|&symbol| is_control(terms, symbol));
                let mut cubes = List::new(budget);
                for row in &solutions(terms, formula, &symbols, self.abstraction.most_solutions).await? {
                    cubes.push(terms.all_equal(&symbols, row)?)?;
                }
                self.abstraction.solved.insert(formula.0, terms.any(&cubes)?.0)?;
            }
            result.extend(self.abstraction.solved.get(formula.0).map(Term))?;
        }
        terms.all(&result)
    }
}

/// Takes the seed, and every fact that shared data ties to it.
fn gather<'a>(budget: &Budget, facts: &[&'a Fact], seed: usize, is_taken: &mut [bool]) -> Fallible<List<&'a Fact>> {
    let (mut group, mut done) = (List::of(budget, &[facts[seed]])?, 0);
    is_taken[seed] = true;
    while let Some(&member) = group.get(done) {
        budget.burn(facts.len());
        for (fact, is_taken) in facts.iter().zip(&mut *is_taken) {
            if !*is_taken && fact.data.iter().any(|symbol| member.data.contains(symbol)) {
                *is_taken = group.push(fact).map(|()| true)?;
            }
        }
        done += 1;
    }
    Ok(group)
}
