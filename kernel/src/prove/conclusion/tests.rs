//! Sound engines never make a false claim, so only forged ones show that the checks can refuse.

use super::*;
use crate::logic::{Domain, Sort};
use crate::memory::{Budget, Job};
use crate::prove::problem::{Rule, Target};

/// `x` starts at 0, rises by `step` whenever `guard` holds, and must never be `bad`.
fn counter(terms: &mut Terms, x: Term, guard: Term, step: Term, bad: i32) -> Fallible<Problem> {
    let budget = &terms.budget().clone();
    let [zero, bad] = [terms.integer(0)?, terms.integer(bad.into())?];
    let (choices, updates) = (terms.symbols(&[step])?, List::of(budget, &[(0, terms.add(x, step)?)])?);
    Ok(Problem {
        variables: List::of(budget, &[x])?,
        initial: terms.equal(x, zero)?,
        rules: List::collect(budget, [Rule { choices, guard, updates, steps: 1 }])?,
        targets: List::of(budget, &[Target { condition: terms.equal(x, bad)?, rule: None }])?,
    })
}

/// Counts from 0 to 3, in a variable that could hold more.
fn up_to_three(terms: &mut Terms, bad: i32) -> Fallible<(Term, Problem)> {
    let x = terms.symbol(Domain::Range(0.into(), 7.into()))?;
    let [one, three] = [terms.integer(1)?, terms.integer(3)?];
    let guard = terms.less(x, three)?;
    Ok((x, counter(terms, x, guard, one, bad)?))
}

/// Giving up is no proof either.
fn is_proved(budget: &Budget, check: impl Future<Output = Fallible<Conclusion>> + Send) -> Fallible<bool> {
    Ok(matches!(Job::new(budget, check)?.finish(), Ok(Conclusion::Proved(_))))
}

#[test]
fn each_obligation_of_a_certificate_can_fail() -> Fallible<()> {
    let budget = &Budget::new(1 << 24);
    let terms = &mut Terms::new(budget)?;
    let [x, step] = [terms.symbol(Domain::Any(Sort::Int))?, terms.symbol(Domain::Any(Sort::Int))?];
    let [zero, two] = [terms.integer(0)?, terms.integer(2)?];
    let guard = terms.at_most(two, step)?;
    let problem = counter(terms, x, guard, step, 1)?;
    let (is_one, is_large) = (problem.targets[0].condition, terms.at_most(two, x)?);
    let (right, too_weak) = (terms.or(problem.initial, is_large)?, terms.at_most(zero, x)?);
    let speaks_of_choice = terms.or(right, !guard).and_then(|wider| terms.and(right, wider))?;
    let cases = [(right, true), (is_large, false), (!is_one, false), (too_weak, false), (speaks_of_choice, false)];
    for (invariant, is_valid) in cases {
        assert_eq!(Job::new(budget, is_certificate(terms, &problem, invariant))?.finish()?, is_valid);
    }
    Ok(())
}

#[test]
fn a_forged_invariant_is_no_proof_by_any_route() -> Fallible<()> {
    let budget = &Budget::new(1 << 24);
    let terms = &mut Terms::new(budget)?;
    let (x, problem) = up_to_three(terms, 5)?;
    let [two, three, five] = [terms.integer(2)?, terms.integer(3)?, terms.integer(5)?];
    for (flaw, invariant) in [
        (None, terms.at_most(x, three)?),
        (Some("misses the start"), terms.equal(x, three)?),
        (Some("is left by a step"), terms.at_most(x, two)?),
        (Some("holds the target"), terms.at_most(x, five)?),
    ] {
        for method in [Method::Ic3, Method::Reachability] {
            let proved = is_proved(budget, judge(terms, &problem, invariant, None, method, SIMPLIFYING_TICKS))?;
            assert_eq!(proved, flaw.is_none(), "{flaw:?}, by {method:?}");
        }
    }
    // Simplifying may mend a wrong invariant, but not a wrong verdict.
    let (x, reachable) = up_to_three(terms, 3)?;
    for invariant in [Term::FALSE, Term::TRUE, terms.at_most(x, two)?] {
        assert!(!is_proved(budget, certify(terms, &reachable, invariant, Method::Ic3, SIMPLIFYING_TICKS))?);
    }
    Ok(())
}

#[test]
fn a_forged_horizon_is_no_proof() -> Fallible<()> {
    let budget = &Budget::new(1 << 24);
    let terms = &mut Terms::new(budget)?;
    let (reachable, unreachable) = (up_to_three(terms, 3)?.1, up_to_three(terms, 5)?.1);
    // Up to 3 rules the step of the induction fails, and from 4 on its base.
    for horizon in (0..6).flat_map(Horizon::forged) {
        assert!(!is_proved(budget, recheck(terms, &reachable, horizon))?, "{horizon:?}");
    }
    for horizon in Horizon::forged(4) {
        assert!(is_proved(budget, recheck(terms, &unreachable, horizon))?, "{horizon:?}");
    }
    Ok(())
}
