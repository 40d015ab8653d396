//! From an engine's claim to what may be believed. Symbolic proofs are accepted here and nowhere else.

#[cfg(test)]
mod tests;

use super::bmc::Horizon;
use super::certificate::is_certificate;
use super::journal::{Journal, Method};
use super::problem::{Answer, Problem};
use super::reach::confirm;
use super::simplify::{clauses_of, prune};
use super::strategy::{Claim, Finding, Prover, Strategy};
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, List};
use crate::model::relation::Witness;

/// The work that each half of simplification may take.
const SIMPLIFYING_TICKS: u64 = 50_000_000;

#[derive(Debug)]
pub(crate) enum Conclusion {
    /// The clauses of a checked invariant. A proof by k-induction may have none.
    Proved(Option<List<Term>>),
    /// It has yet to be replayed.
    Run { witness: Witness, target: u32, is_shortest: bool },
    /// A proof did not pass its check.
    Flawed,
}

#[derive(Debug)]
pub(crate) struct Concluded {
    /// What the conclusion's terms belong to.
    pub terms: Terms,
    pub conclusion: Conclusion,
    pub method: Method,
    /// For a search by BDDs, the states that it reached.
    pub states: f64,
}

pub(crate) async fn prove(
    terms: Terms,
    problem: &Problem,
    strategy: Strategy,
    journal: &Journal<'_>,
    wants_certificate: bool,
) -> Fallible<Concluded> {
    let prover = Prover { problem, journal };
    let Finding { mut terms, claim, method, states } = prover.find(terms, strategy).await?;
    // Whoever asks for the reachable states wants their number more than their description.
    let ticks = SIMPLIFYING_TICKS / if method == Method::Reachability && !wants_certificate { 32 } else { 1 };
    let conclusion = match claim {
        Claim::Answer(Answer::Run { witness, target, is_shortest }) => Conclusion::Run { witness, target, is_shortest },
        Claim::Answer(Answer::Invariant(invariant)) => certify(&mut terms, problem, invariant, method, ticks).await?,
        Claim::Horizon(horizon) => match prover.strengthen(&mut terms).await? {
            Some(invariant) => certify(&mut terms, problem, invariant, method, ticks).await?,
            None => recheck(&mut terms, problem, horizon).await?,
        },
    };
    Ok(Concluded { terms, conclusion, method, states })
}

async fn recheck(terms: &mut Terms, problem: &Problem, horizon: Horizon) -> Fallible<Conclusion> {
    Ok(if horizon.confirm(terms, problem).await? { Conclusion::Proved(None) } else { Conclusion::Flawed })
}

async fn certify(
    terms: &mut Terms,
    problem: &Problem,
    invariant: Term,
    method: Method,
    ticks: u64,
) -> Fallible<Conclusion> {
    let budget = &terms.budget().clone();
    let simpler = budget.lane(clauses_of(terms, problem, invariant))?.within(ticks).await?;
    judge(terms, problem, invariant, simpler, method, ticks).await
}

/// Checks the simpler form of an invariant, if there is one.
async fn judge(
    terms: &mut Terms,
    problem: &Problem,
    invariant: Term,
    simpler: Option<List<Term>>,
    method: Method,
    ticks: u64,
) -> Fallible<Conclusion> {
    let budget = &terms.budget().clone();
    let (is_valid, clauses) = match simpler {
        // So large a set of finite states suits BDDs better than it does the SMT solver.
        None if method == Method::Reachability => {
            (confirm(terms, problem, invariant).await?, terms.conjuncts(invariant)?)
        }
        simpler => {
            let mut clauses = simpler.map_or_else(|| terms.conjuncts(invariant), Ok)?;
            budget.lane(prune(terms, problem, &mut clauses))?.within(ticks).await?;
            let invariant = terms.all(&clauses)?;
            (is_certificate(terms, problem, invariant).await?, clauses)
        }
    };
    Ok(if is_valid { Conclusion::Proved(Some(clauses)) } else { Conclusion::Flawed })
}
