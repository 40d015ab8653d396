//! Invariants by guess and check: affine equations, bounds, congruences, token sums and barriers. They spare refinement from
//! unrolling a counting loop for ever.
//!
//! Each kind is tried with limited work, and on what the earlier ones established.

mod barriers;
mod conjecture;
mod templates;
mod tokens;
mod weaken;

use self::conjecture::{Conjecture, Shape};
use self::templates::Templates;
use super::problem::Problem;
use crate::logic::{Term, Terms};
use crate::memory::{Fallible, List};
use crate::model::relation::Relation;
use crate::solve::Smt;

/// The work for one kind of conjecture, and for the small jobs around it.
const KIND_TICKS: u64 = 100_000_000;
const CHORE_TICKS: u64 = 15_000_000;

pub(super) struct Inference<'a> {
    problem: &'a Problem,
    templates: Templates,
    /// Inductive together.
    pub invariants: List<Term>,
    /// Whether they exclude every target.
    pub suffices: bool,
}

impl<'a> Inference<'a> {
    pub fn new(terms: &mut Terms, problem: &'a Problem, relation: &Relation, known: &[Term]) -> Fallible<Self> {
        let (templates, invariants) = (Templates::new(terms, problem, relation)?, List::of(terms.budget(), known)?);
        Ok(Self { problem, templates, invariants, suffices: false })
    }

    /// Laws of all states alike.
    pub async fn globally(&mut self, terms: &mut Terms, hints: &[Term]) -> Fallible<()> {
        let budget = &terms.budget().clone();
        let mut formulas = terms.conjuncts(self.problem.initial)?;
        formulas.extend(hints.iter().flat_map(|&hint| [hint, !hint]))?;
        self.establish(terms, List::new(budget), &formulas, CHORE_TICKS).await?;
        if self.suffices || !self.templates.has_data(terms) {
            return Ok(());
        }
        let equations = self.templates.equations(terms, Term::TRUE, true)?;
        self.establish(terms, List::collect(budget, [equations])?, &[], KIND_TICKS).await?;
        if !self.suffices {
            let sums = budget.lane(tokens::token_sums(terms, self.problem))?.within(KIND_TICKS).await?;
            self.establish(terms, List::new(budget), sums.as_deref().unwrap_or_default(), KIND_TICKS).await?;
        }
        let [mut bounds, mut congruences] = [(); 2].map(|()| List::new(budget));
        self.templates.bounds(terms, Term::TRUE, &mut bounds)?;
        self.establish(terms, bounds, &[], KIND_TICKS / 4).await?;
        self.templates.congruences(terms, &mut congruences)?;
        self.establish(terms, congruences, &[], CHORE_TICKS).await?;
        self.raise_barriers(terms).await
    }

    async fn raise_barriers(&mut self, terms: &mut Terms) -> Fallible<()> {
        let budget = &terms.budget().clone();
        if self.suffices {
            return Ok(());
        }
        let found = budget.lane(barriers::barriers(terms, self.problem, &self.invariants))?.within(CHORE_TICKS).await?;
        self.establish(terms, List::new(budget), found.as_deref().unwrap_or_default(), CHORE_TICKS).await
    }

    /// Laws that differ from case to case. Returns whether it found any.
    pub async fn by_cases(&mut self, terms: &mut Terms) -> Fallible<bool> {
        let before = self.invariants.len();
        for cases in self.templates.case_splits(terms)?.iter() {
            if self.suffices || !self.templates.has_data(terms) {
                break;
            }
            let mut conjectures = List::new(terms.budget());
            for &case in cases {
                conjectures.push(self.templates.equations(terms, case, false)?)?;
                self.templates.bounds(terms, case, &mut conjectures)?;
            }
            self.establish(terms, conjectures, &[], CHORE_TICKS).await?;
        }
        Ok(self.invariants.len() > before)
    }

    /// Adds what survives of the conjectures, of the formulas, and of the parts of the property.
    async fn establish(
        &mut self,
        terms: &mut Terms,
        mut conjectures: List<Conjecture>,
        formulas: &[Term],
        ticks: u64,
    ) -> Fallible<()> {
        let (budget, problem) = (&terms.budget().clone(), self.problem);
        if self.suffices {
            return Ok(());
        }
        let bad = problem.bad(terms)?;
        let parts = terms.conjuncts(!bad)?;
        for &formula in formulas.iter().chain(&parts) {
            budget.pause().await;
            budget.burn(problem.variables.len());
            if !self.invariants.contains(&formula)
                && terms.symbols(&[formula])?.iter().all(|it| problem.variables.contains(it))
            {
                conjectures.push(Conjecture::new(terms, Term::TRUE, Shape::Formula(formula))?)?;
            }
        }
        let work = async {
            let claims = weaken::weaken(terms, problem, &self.invariants, conjectures).await?;
            news(terms, &self.invariants, &claims, bad).await
        };
        let outcome = budget.lane(work)?.within(ticks).await?;
        if let Some((news, suffices)) = outcome {
            self.suffices = suffices;
            self.invariants.append(&news)?;
        }
        Ok(())
    }
}

/// The claims that follow neither from what is known nor from earlier claims, and whether they exclude `bad`.
async fn news(terms: &mut Terms, known: &[Term], claims: &[Term], bad: Term) -> Fallible<(List<Term>, bool)> {
    let (mut solver, mut news) = (Smt::new(terms.budget()), List::new(terms.budget()));
    known.iter().try_for_each(|&invariant| solver.assert(terms, invariant))?;
    for &claim in claims {
        if solver.check(terms, &[!claim]).await? {
            solver.assert(terms, claim).and(news.push(claim))?;
        }
    }
    Ok((news, !solver.check(terms, &[bad]).await?))
}
