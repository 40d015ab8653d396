//! Takes the steps of a relation exactly, and checks all that it is told.

use alloc::{sync::Arc, vec::Vec};

use hashbrown::HashMap;

use super::Relation;
use super::exact::{Exact, Values};
use crate::logic::{Function, Term};
use crate::memory::{Budget, Fallible, GiveUp};
use crate::model::rules::compile::RuleCode;

/// The bytes that large numbers may take at once.
const NUMBER_BYTES: usize = 256 << 20;

/// A function, its arguments and its result.
pub(crate) type Point = (Function, Vec<Exact>, Exact);

/// The meaning of the functions, throughout a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Functions {
    /// Those that were given or asked for, in that order.
    pub points: Vec<Point>,
    index: HashMap<(Function, Vec<Exact>), usize>,
    /// Elsewhere they are the code's samples, with these values of its hidden variables; or else false or 0.
    pub sampled: Option<(Arc<RuleCode>, Vec<Exact>)>,
}

impl Functions {
    /// The first value that a point is given is the one that counts.
    pub fn add(&mut self, (function, arguments, result): Point) {
        self.index.entry((function, arguments.clone())).or_insert_with(|| {
            self.points.push((function, arguments, result));
            self.points.len() - 1
        });
    }

    fn apply(&mut self, relation: &Relation, key: (Function, Vec<Exact>), budget: &Budget) -> Fallible<Exact> {
        if let Some(&known) = self.index.get(&key) {
            return Ok(self.points[known].2.clone());
        }
        let mut result = Exact::zero(relation.terms.signature(key.0).1.into());
        if let Some((code, hidden)) = &self.sampled
            && let Some((samples, terms)) = &code.samples
            && let Some(sample) = samples.functions.iter().find(|sample| sample.function == key.0)
        {
            let known = samples.hidden.iter().zip(hidden).chain(sample.parameters.iter().zip(&key.1));
            let mut values = Values(known.map(|(&symbol, value)| (symbol, value.clone())).collect());
            result = values.of(terms, sample.body, budget, &mut |_, _| Err(GiveUp::Undecided))?;
        }
        self.add((key.0, key.1, result.clone()));
        Ok(result)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Attempt {
    /// The values are not allowed, or the rule is not enabled.
    Refused,
    Faults,
    /// The variables that are updated, with their next values.
    Leads(Vec<(u32, Exact)>),
}

#[derive(Clone, Debug)]
pub(crate) struct ExactStepper {
    pub relation: Arc<Relation>,
    pub budget: Budget,
    pub functions: Functions,
    state: Vec<Exact>,
    /// In the state, with the choices of the last attempt.
    values: Values,
    has_choices: bool,
}

impl ExactStepper {
    pub fn budget() -> Budget {
        Budget::new(NUMBER_BYTES)
    }

    /// `None` unless the values are a state.
    pub fn at(relation: &Arc<Relation>, state: Vec<Exact>, functions: Functions) -> Option<Self> {
        let (values, budget) = (Values::default(), Self::budget());
        let mut stepper = Self { relation: relation.clone(), budget, functions, state, values, has_choices: false };
        let symbols: Vec<Term> = relation.variables.iter().map(|variable| variable.symbol).collect();
        stepper.forget();
        stepper.fit(&symbols, &stepper.state).then_some(stepper)
    }

    pub fn state(&self) -> &[Exact] {
        &self.state
    }

    fn fit(&self, symbols: &[Term], values: &[Exact]) -> bool {
        let fits =
            |(&symbol, value): (&Term, &Exact)| self.relation.terms.domain(symbol).is_some_and(|it| value.is_in(it));
        symbols.len() == values.len() && symbols.iter().zip(values).all(fits)
    }

    fn forget(&mut self) {
        self.values.0.clear();
        self.values.0.extend(self.relation.variables.iter().map(|it| it.symbol).zip(self.state.iter().cloned()));
        self.has_choices = false;
    }

    /// The value of a term over the state and the choices of the last attempt.
    pub fn value(&mut self, term: Term) -> Fallible<Exact> {
        let Self { relation, budget, functions, values, .. } = self;
        values.of(&relation.terms, term, budget, &mut |function, at| functions.apply(relation, (function, at), budget))
    }

    pub fn holds(&mut self, formula: Term) -> Fallible<bool> {
        self.value(formula).map(|value| value.is_true())
    }

    /// What the rule would do with these values for its choices.
    pub fn attempt(&mut self, rule: u32, choices: &[Exact]) -> Fallible<Attempt> {
        let relation = self.relation.clone();
        let Some(rule) = relation.rules.get(rule as usize).filter(|rule| self.fit(&rule.choices, choices)) else {
            return Ok(Attempt::Refused);
        };
        if self.has_choices && !choices.is_empty() {
            self.forget();
        }
        self.has_choices |= !choices.is_empty();
        self.values.0.extend(rule.choices.iter().copied().zip(choices.iter().cloned()));
        for fault in &rule.faults {
            if self.holds(fault.condition)? {
                return Ok(Attempt::Faults);
            }
        }
        if !self.holds(rule.guard)? {
            return Ok(Attempt::Refused);
        }
        let mut updates = Vec::new();
        for &(variable, term) in &rule.updates {
            let value = [self.value(term)?];
            if !self.fit(&[relation.variables[variable as usize].symbol], &value) {
                return Ok(Attempt::Refused);
            }
            updates.extend(value.map(|value| (variable, value)));
        }
        Ok(Attempt::Leads(updates))
    }

    /// Completes an attempt.
    pub fn update(&mut self, updates: Vec<(u32, Exact)>) {
        updates.into_iter().for_each(|(variable, value)| self.state[variable as usize] = value);
        self.forget();
    }
}
