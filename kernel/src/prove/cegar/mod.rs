//! The loop of Clarke, Grumberg, Jha, Lu and Veith: abstract, search, try the counterexample, refine.

mod abstraction;
mod graph;

use self::abstraction::Abstraction;
use super::journal::Journal;
use super::path::Path;
use super::predicates::{adopt, atoms};
use super::problem::{Answer, Problem};
use super::reach::{Reached, reach};
use crate::logic::{Substitution, Term, Terms};
use crate::memory::{Fallible, GiveUp, List};
use crate::solve::Separation;

/// A picture is not worth more work than this.
const DRAWING_TICKS: u64 = 100_000_000;

/// The predicates so far, and the way to more.
pub(super) struct Refiner<'a> {
    pub problem: &'a Problem,
    pub predicates: List<Term>,
    /// `None` to give up at the first spurious path.
    pub separation: Option<Separation>,
    pub journal: &'a Journal<'a>,
}

impl Refiner<'_> {
    /// The counterexample, if the path is real. Otherwise there are now predicates that rule it out.
    pub async fn judge(&mut self, terms: &mut Terms, path: &Path) -> Fallible<Option<Answer>> {
        let answer = path.realise(terms, self.problem).await?;
        self.journal.found_path(&path.rules, self.problem.targets[path.target as usize].rule, answer.is_none());
        if answer.is_none() {
            let reasons = path.refute(terms, self.problem, self.separation.ok_or(GiveUp::Undecided)?).await?;
            let added = adopt(terms, &mut self.predicates, &atoms(terms, self.problem, &reasons)?)?;
            self.journal.added(terms, &self.predicates[self.predicates.len() - added..]);
            if added == 0 {
                return Err(GiveUp::Undecided);
            }
        }
        Ok(answer)
    }
}

/// `invariants` are inductive together. They strengthen every step, and the answer. It gives up on an abstraction in
/// which one step has more than `most_solutions`.
pub(super) async fn cegar(
    terms: &mut Terms,
    refiner: &mut Refiner<'_>,
    invariants: &[Term],
    most_solutions: usize,
) -> Fallible<Answer> {
    let (budget, journal) = (&terms.budget().clone(), refiner.journal);
    let mut abstraction = Abstraction::new(budget, most_solutions);
    loop {
        journal.start_round(terms, &refiner.predicates);
        let (finite, meanings) = &abstraction.build(terms, refiner.problem, &refiner.predicates, invariants).await?;
        journal.abstracted(terms, finite, meanings);
        let Reached { answer, states, .. } = reach(terms, finite).await?;
        let run = match &answer {
            Answer::Run { witness, target, .. } => {
                Some((witness, witness.rules.len() - usize::from(finite.targets[*target as usize].rule.is_some())))
            }
            Answer::Invariant(_) => None,
        };
        let graph = match journal.draws && states <= graph::MAX_STATES as f64 {
            true => budget.lane(graph::draw(terms, finite, meanings, run, journal))?.within(DRAWING_TICKS).await?,
            false => None,
        };
        journal.searched(states, graph);
        match answer {
            Answer::Invariant(reached) => {
                let mut parts = List::of(budget, invariants)?;
                parts.push(Substitution::of(budget, &finite.variables, meanings)?.apply(terms, reached)?)?;
                return terms.all(&parts).map(Answer::Invariant);
            }
            Answer::Run { ref witness, target, .. } => {
                let rules = List::of(budget, &witness.rules[..run.map_or(0, |run| run.1)])?;
                if let Some(answer) = refiner.judge(terms, &Path { rules, target }).await? {
                    return Ok(answer);
                }
            }
        }
    }
}
