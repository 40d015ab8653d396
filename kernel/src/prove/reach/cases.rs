//! Splits rules by the values of their indices.
//!
//! A rule that reads `a[i]` touches every cell, and its diagram is exponential unless `i` comes first. Each of its
//! cases touches one.

use crate::logic::{Op, Substitution, Term, Terms};
use crate::memory::{Fallible, List, Map};
use crate::prove::problem::Problem;

/// The fewest cells that are worth a split, and the most cases of one rule.
const FEWEST_CELLS: u32 = 3;
const MOST_CASES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Rule(u32),
    Target(u32),
}

/// A part of a rule, or of a target's condition.
#[derive(Debug)]
pub(super) struct Case {
    pub source: Source,
    pub guard: Term,
    pub updates: List<(u32, Term)>,
}

impl Source {
    pub fn choices(self, problem: &Problem) -> &[Term] {
        match self {
            Self::Rule(rule) => &problem.rules[rule as usize].choices,
            Self::Target(target) => problem.choices_of(problem.targets[target as usize]),
        }
    }
}

impl Case {
    pub fn roots(&self) -> Fallible<List<Term>> {
        List::collect(self.updates.budget(), self.updates.iter().map(|update| update.1).chain([self.guard]))
    }

    /// The conditions that compare one term with constants, for the term that has most.
    fn selections(&self, terms: &Terms) -> Fallible<List<Term>> {
        let budget = terms.budget();
        let (mut tests, mut seen, mut counts) = (List::new(budget), Map::new(budget), Map::new(budget));
        let mut best = (FEWEST_CELLS - 1, None);
        for &choice in terms.subterms(&self.roots()?)?.iter().filter(|&&term| terms.op(term) == Op::IfThenElse) {
            let test = terms.operands(choice)[0];
            if let (Op::Equal, &[index, constant]) = (terms.op(test), terms.operands(test))
                && terms.is_value(constant)
                && terms.operands(constant).is_empty()
                && seen.insert(test.0, 0)?.is_none()
            {
                let count = counts.get(index.0).unwrap_or(0) + 1;
                counts.insert(index.0, count).and(tests.push(test))?;
                best = if count > best.0 { (count, Some(index)) } else { best };
            }
        }
        tests.retain(|&test| Some(terms.operands(test)[0]) == best.1);
        Ok(tests)
    }

    /// The case in which the test at `chosen` holds, or none does.
    fn given(&self, terms: &mut Terms, problem: &Problem, tests: &[Term], chosen: usize) -> Fallible<Self> {
        let mut known = Substitution::new(terms.budget());
        (0..tests.len()).try_for_each(|place| known.bind(tests[place], (place == chosen).into()))?;
        let condition = tests.get(chosen).map_or_else(|| terms.any(tests).map(|some| !some), |&test| Ok(test))?;
        let (guard, mut updates) = (known.apply(terms, self.guard)?, List::new(terms.budget()));
        for &(variable, value) in &self.updates {
            let value = known.apply(terms, value)?;
            updates.extend((value != problem.variables[variable as usize]).then_some((variable, value)))?;
        }
        Ok(Self { source: self.source, guard: terms.and(condition, guard)?, updates })
    }
}

/// The cases of all rules and then of all targets, in order.
pub(super) async fn split(terms: &mut Terms, problem: &Problem) -> Fallible<List<Case>> {
    let budget = &terms.budget().clone();
    let (mut cases, mut pending) = (List::new(budget), List::new(budget));
    for (index, target) in problem.targets.iter().enumerate().rev() {
        // A deadlock has the indices of all rules, and too many combinations of them.
        let room = if target.rule.is_some() { MOST_CASES } else { 1 };
        for &excluded in &terms.conjuncts(!target.condition)? {
            let source = Source::Target(index as u32);
            pending.push((Case { source, guard: !excluded, updates: List::new(budget) }, room))?;
        }
    }
    for (index, rule) in problem.rules.iter().enumerate().rev() {
        let case = Case { source: Source::Rule(index as u32), guard: rule.guard, updates: rule.updates.copy()? };
        pending.push((case, MOST_CASES))?;
    }
    while let Some((case, room)) = pending.pop() {
        let tests = case.selections(terms)?;
        if case.guard == Term::FALSE {
        } else if tests.is_empty() || tests.len() >= room {
            cases.push(case)?;
        } else {
            for chosen in (0..=tests.len()).rev() {
                pending.push((case.given(terms, problem, &tests, chosen)?, room / (tests.len() + 1)))?;
                budget.pause().await;
            }
        }
        budget.pause().await;
    }
    Ok(cases)
}
