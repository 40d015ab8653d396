//! Makes an inductive invariant readable: a few short clauses, each of which the proof needs.
//!
//! Nothing rests on this, since the result is checked afterwards.

use super::predicates::is_control;
use super::problem::Problem;
use crate::logic::{Op, Sort, Substitution, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::{Smt, minimal_core};

/// Finds where a set of clauses fails to be a certificate. All of them are taken to hold initially.
struct Examiner<'a> {
    problem: &'a Problem,
    solver: Smt,
    effects: List<Substitution>,
    bad: Term,
}

impl<'a> Examiner<'a> {
    fn new(terms: &mut Terms, problem: &'a Problem) -> Fallible<Self> {
        let mut effects = List::new(terms.budget());
        problem.rules.iter().try_for_each(|rule| effects.push(problem.effect(rule)?))?;
        Ok(Self { problem, solver: Smt::new(terms.budget()), effects, bad: problem.bad(terms)? })
    }

    /// What must be impossible: for the first `duty` a target, and for the others that a rule breaks a clause.
    fn breach(&mut self, terms: &mut Terms, clauses: &[Term], duty: usize) -> Fallible<Option<Term>> {
        let Some(duty) = duty.checked_sub(1) else { return Ok(Some(self.bad)) };
        let Some(&clause) = duty.checked_div(self.effects.len()).and_then(|index| clauses.get(index)) else {
            return Ok(None);
        };
        let rule = duty % self.effects.len();
        let after = self.effects[rule].apply(terms, clause)?;
        if after == clause { Ok(Term::FALSE) } else { terms.and(self.problem.rules[rule].guard, !after) }.map(Some)
    }

    async fn allows(&mut self, terms: &mut Terms, clauses: &[Term], breach: Term) -> Fallible<bool> {
        terms.budget().pause().await;
        if breach == Term::FALSE {
            return Ok(false);
        }
        let mut assumptions = List::of(terms.budget(), &[breach])?;
        assumptions.append(clauses)?;
        self.solver.check(terms, &assumptions).await
    }

    async fn accepts(&mut self, terms: &mut Terms, clauses: &[Term]) -> Fallible<bool> {
        let mut duty = 0;
        while let Some(breach) = self.breach(terms, clauses, duty)? {
            if self.allows(terms, clauses, breach).await? {
                return Ok(false);
            }
            duty += 1;
        }
        Ok(true)
    }
}

fn is_clause(terms: &Terms, formula: Term) -> Fallible<bool> {
    Ok(terms.conjuncts(!formula)?.iter().all(|&literal| !terms.is_connective(literal)))
}

/// Starts from no clauses, and whenever they allow a breach, adds one that follows from the invariant and forbids it.
pub(super) async fn clauses_of(terms: &mut Terms, problem: &Problem, invariant: Term) -> Fallible<List<Term>> {
    let budget = &terms.budget().clone();
    let (mut examiner, mut oracle) = (Examiner::new(terms, problem)?, Smt::new(budget));
    oracle.assert(terms, invariant)?;
    let (parts, mut sizes) = (terms.conjuncts(invariant)?, List::new(budget));
    parts.iter().try_for_each(|&part| sizes.push(terms.subterms(&[part])?.len()))?;
    let mut observed = terms.subterms(&[invariant])?;
    observed.retain(|&part| terms.op(part) != Op::True && is_observable(terms, part));
    let (mut clauses, mut duty) = (List::new(budget), 0);
    while let Some(breach) = examiner.breach(terms, &clauses, duty)? {
        if !examiner.allows(terms, &clauses, breach).await? {
            duty += 1;
            continue;
        }
        let mut state = examiner.solver.model(terms)?;
        let truths = state.values(terms, &parts)?;
        let broken = (0..parts.len()).filter(|&index| truths[index] == Term::FALSE).min_by_key(|&index| sizes[index]);
        let part = parts[broken.ok_or(GiveUp::Undecided)?];
        if is_clause(terms, part)? {
            clauses.push(part)?;
            continue;
        }
        let values = state.values(terms, &observed)?;
        let mut values = values.iter();
        let facts = terms.map(&observed, &mut |terms, part| terms.equal(part, *values.next().unwrap_or(&part)))?;
        let cube = minimal_core(terms, &mut oracle, &facts).await?.ok_or(GiveUp::Undecided)?;
        clauses.push(!terms.all(&cube)?)?;
    }
    Ok(clauses)
}

/// Control variables and the atoms about data. Their values decide the invariant.
fn is_observable(terms: &Terms, part: Term) -> bool {
    match (terms.sort(part), terms.operands(part)) {
        (Sort::Bool, &[left, right]) if is_control(terms, left) && terms.is_value(right) => false,
        (Sort::Bool, _) => !terms.is_connective(part),
        _ => is_control(terms, part),
    }
}

/// Leaves out each clause that the others can do without. `clauses` is a certificate whenever this pauses.
pub(super) async fn prune(terms: &mut Terms, problem: &Problem, clauses: &mut List<Term>) -> Fallible<()> {
    let mut examiner = Examiner::new(terms, problem)?;
    let mut may_shrink = true;
    while core::mem::take(&mut may_shrink) {
        for index in (0..clauses.len()).rev() {
            let mut fewer = clauses.copy()?;
            fewer.remove(index);
            if examiner.accepts(terms, &fewer).await? {
                (*clauses, may_shrink) = (fewer, true);
            }
        }
    }
    Ok(())
}
