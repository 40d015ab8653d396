//! A sequence of rules, tried on the concrete system: it either happens, or says which predicates were missing.

use super::problem::{Answer, Problem};
use crate::logic::{Substitution, Term, Terms, Valuation};
use crate::memory::{Fallible, List};
use crate::model::relation::Witness;
use crate::solve::{Separation, Smt, interpolate};

#[derive(Debug)]
pub(super) struct Path {
    /// Without the target's own.
    pub rules: List<u32>,
    pub target: u32,
}

impl Path {
    /// The answer in which the path is taken with these terms for the first state and for all choices.
    pub fn answer(
        &self,
        terms: &mut Terms,
        problem: &Problem,
        valuation: &mut Valuation,
        [initial, choices]: [&[Term]; 2],
        is_shortest: bool,
    ) -> Fallible<Answer> {
        let mut rules = self.rules.copy()?;
        rules.extend(problem.targets[self.target as usize].rule)?;
        let (initial, choices) = (valuation.values(terms, initial)?, valuation.values(terms, choices)?);
        let witness = Witness { initial, points: List::of(terms.budget(), valuation.points())?, rules, choices };
        Ok(Answer::Run { witness, target: self.target, is_shortest })
    }

    /// `None` if it is spurious.
    pub async fn realise(&self, terms: &mut Terms, problem: &Problem) -> Fallible<Option<Answer>> {
        let budget = &terms.budget().clone();
        let (mut solver, mut state, mut choices) = (Smt::new(budget), problem.variables.copy()?, List::new(budget));
        solver.assert(terms, problem.initial)?;
        let target = problem.targets[self.target as usize];
        let rules = self.rules.iter().map(|&rule| &problem.rules[rule as usize]);
        let steps = rules.map(|rule| (rule.guard, &*rule.choices, &*rule.updates));
        for (condition, own, updates) in steps.chain([(target.condition, problem.choices_of(target), &[][..])]) {
            budget.pause().await;
            let mut at = Substitution::of(budget, &problem.variables, &state)?;
            for &choice in own {
                let chosen = terms.twin(choice)?;
                at.bind(choice, chosen).and(choices.push(chosen))?;
            }
            let condition = at.apply(terms, condition)?;
            solver.assert(terms, condition)?;
            for &(variable, value) in updates {
                state[variable as usize] = at.apply(terms, value)?;
            }
        }
        if !solver.check(terms, &[]).await? {
            return Ok(None);
        }
        let valuation = &mut solver.model(terms)?;
        self.answer(terms, problem, valuation, [&problem.variables, &choices], false).map(Some)
    }

    /// For a spurious path, a formula for each of its states. The first holds initially, each rule leads from one
    /// to the next, and the last excludes the target.
    pub async fn refute(&self, terms: &mut Terms, problem: &Problem, separation: Separation) -> Fallible<List<Term>> {
        let budget = &terms.budget().clone();
        // What the rest of the path asks of each state, from the last to the first.
        let mut demands = List::of(budget, &[problem.targets[self.target as usize].condition])?;
        for &rule in self.rules.iter().rev() {
            budget.pause().await;
            let rule = &problem.rules[rule as usize];
            let later = fresh_choices(terms, problem, demands[demands.len() - 1])?;
            let later = problem.effect(rule)?.apply(terms, later)?;
            demands.push(terms.and(rule.guard, later)?)?;
        }
        let mut shared = problem.variables.copy()?;
        shared.sort_unstable();
        let (mut formulas, mut reached, mut rules) = (List::new(budget), problem.initial, self.rules.iter());
        while let Some(demand) = demands.pop().filter(|_| reached != Term::FALSE) {
            let formula = interpolate(terms, [reached, demand], &shared, separation).await?;
            formulas.push(formula)?;
            if let Some(&rule) = rules.next() {
                reached = image(terms, problem, formula, rule)?;
            }
        }
        Ok(formulas)
    }
}

/// The formula with new symbols for its choices, so that an earlier step can make its own.
fn fresh_choices(terms: &mut Terms, problem: &Problem, formula: Term) -> Fallible<Term> {
    let mut choices = terms.symbols(&[formula])?;
    choices.retain(|&symbol| problem.rules.iter().any(|rule| rule.choices.contains(&symbol)));
    let twins = terms.map(&choices, &mut Terms::twin)?;
    Substitution::of(terms.budget(), &choices, &twins)?.apply(terms, formula)
}

/// The states that the rule leads to from `before`, with new symbols for the old values and the choices.
fn image(terms: &mut Terms, problem: &Problem, before: Term, rule: u32) -> Fallible<Term> {
    let rule = &problem.rules[rule as usize];
    let mut renamed = rule.choices.copy()?;
    renamed.extend(rule.updates.iter().map(|&(variable, _)| problem.variables[variable as usize]))?;
    let old = terms.map(&renamed, &mut Terms::twin)?;
    let mut earlier = Substitution::of(terms.budget(), &renamed, &old)?;
    let mut facts = earlier.apply_to_all(terms, &[before, rule.guard])?;
    for &(variable, value) in &rule.updates {
        let value = earlier.apply(terms, value)?;
        facts.push(terms.equal(problem.variables[variable as usize], value)?)?;
    }
    terms.all(&facts)
}
