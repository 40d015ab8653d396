//! The question that every symbolic engine answers: can a run reach a target?
//!
//! An engine is an `async fn(terms: &mut Terms, problem: &Problem, ..) -> Fallible<Answer>`, which charges its memory
//! and its work to `terms.budget()`. It is [`Undecided`](crate::memory::GiveUp::Undecided) about a problem that it
//! cannot take.

use crate::logic::{Substitution, Term, Terms};
use crate::memory::{Fallible, List};
use crate::model::relation::{Relation, Witness};

#[derive(Debug)]
pub(crate) struct Problem {
    /// The symbols of a state.
    pub variables: List<Term>,
    pub initial: Term,
    pub rules: List<Rule>,
    pub targets: List<Target>,
}

/// A rule of the [`Relation`], without what only a report needs. Several may share a choice's symbol.
#[derive(Debug)]
pub(crate) struct Rule {
    pub choices: List<Term>,
    pub guard: Term,
    /// In order of variable.
    pub updates: List<(u32, Term)>,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    /// Over the variables, and the choices of `rule`.
    pub condition: Term,
    /// The rule that goes wrong. It is then the last of a witness, and its steps count.
    pub rule: Option<u32>,
}

#[derive(Debug)]
pub(crate) enum Answer {
    /// An inductive invariant over the variables that excludes every target. It has yet to be checked.
    Invariant(Term),
    /// A run to the target with this index. It has yet to be replayed.
    Run { witness: Witness, target: u32, is_shortest: bool },
}

impl Problem {
    /// `terms` is a copy of the relation's.
    pub fn new(terms: &Terms, relation: &Relation, targets: List<Target>) -> Fallible<Self> {
        let budget = terms.budget();
        let mut rules = List::new(budget);
        for rule in &relation.rules {
            let (choices, updates) = (List::of(budget, &rule.choices)?, List::of(budget, &rule.updates)?);
            rules.push(Rule { choices, guard: rule.guard, updates, steps: rule.steps })?;
        }
        let variables = List::collect(budget, relation.variables.iter().map(|variable| variable.symbol))?;
        Ok(Self { variables, initial: relation.initial, rules, targets })
    }

    /// Turns a formula about the state after the rule into one about the state before it.
    pub fn effect(&self, rule: &Rule) -> Fallible<Substitution> {
        let mut effect = Substitution::new(self.variables.budget());
        rule.updates.iter().try_for_each(|&(variable, value)| effect.bind(self.variables[variable as usize], value))?;
        Ok(effect)
    }

    pub fn choices_of(&self, target: Target) -> &[Term] {
        target.rule.map_or(&[], |rule| &self.rules[rule as usize].choices)
    }

    /// The targets, the initial condition, the guards and the updates.
    pub fn roots(&self) -> Fallible<List<Term>> {
        let targets = self.targets.iter().map(|target| target.condition);
        let mut roots = List::collect(self.variables.budget(), targets.chain([self.initial]))?;
        for rule in &self.rules {
            roots.extend(rule.updates.iter().map(|update| update.1).chain([rule.guard]))?;
        }
        Ok(roots)
    }

    /// Whether some target is met, with some values of the choices.
    pub fn bad(&self, terms: &mut Terms) -> Fallible<Term> {
        terms.any(&List::collect(terms.budget(), self.targets.iter().map(|target| target.condition))?)
    }
}
