//! Satisfiability modulo theories: the SAT solver searches, and arithmetic objects as it goes.
//!
//! What the search proposes is then held against the integers, the functions and the arrays. Each objection adds a
//! branch or a lemma, and the search goes on.

mod arrays;
mod definitions;
mod encoding;
mod functions;
mod gates;
mod model;
#[cfg(test)]
mod tests;

use core::fmt;

use super::arith::{Advice, Arithmetic, Row};
use super::blast::Blaster;
use super::sat::{Literal, Sat, Span};
use crate::logic::{Linear, Number, Op, Sort, Term, Terms};
use crate::memory::{Budget, Fallible, GiveUp, List};
use arrays::Arrays;
use encoding::{Codes, Task};
use gates::{Gate, Meanings};

/// The most branches and cuts in one check, and the most rows that they may add, each of which slows the next.
const MAX_ROUNDS: usize = 4000;
const MAX_NEW_ROWS: usize = 200;
/// Ranges with more values are left to arithmetic.
const MAX_BLASTED_VALUES: i32 = 64;
/// The same beside words, where a range is most likely a program counter and there is no other arithmetic.
const MAX_BLASTED_BESIDE_WORDS: i32 = 4096;

/// An incremental solver for formulas over Booleans, words, linear arithmetic, functions and arrays.
///
/// It serves one [`Terms`], and assumes the [`Domain`](super::Domain) of every symbol. After [`GiveUp::Undecided`],
/// or a check that was dropped unfinished, it can be used as before. Any other failure is repeated by later checks.
///
/// ```
/// use gimlet_kernel::solve::{Budget, Domain, Job, Smt, Sort, Terms};
///
/// let budget = Budget::new(1 << 20);
/// let (mut terms, mut smt) = (Terms::new(&budget)?, Smt::new(&budget));
/// let [x, y] = [terms.symbol(Domain::Any(Sort::Int))?, terms.symbol(Domain::Any(Sort::Int))?];
/// let [twice, six, seven] = [terms.add(y, y)?, terms.integer(6)?, terms.integer(7)?];
/// let [is_even, is_six, is_seven] = [terms.equal(x, twice)?, terms.equal(x, six)?, terms.equal(x, seven)?];
/// smt.assert(&mut terms, is_even)?;
///
/// assert!(!Job::new(&budget, smt.check(&mut terms, &[is_seven]))?.finish()?);
/// assert_eq!(smt.core(), [is_seven]);
/// assert!(Job::new(&budget, smt.check(&mut terms, &[is_six]))?.finish()?);
/// assert_eq!(smt.model(&mut terms)?.value(&mut terms, y)?, terms.integer(3)?);
/// # Ok::<(), gimlet_kernel::solve::GiveUp>(())
/// ```
#[derive(Debug)]
pub struct Smt {
    budget: Budget,
    sat: Sat,
    arithmetic: Arithmetic,
    blaster: Blaster,
    /// The widest range that is blasted, from the first check on.
    most_values: Option<i32>,
    arrays: Arrays,
    codes: Codes,
    /// By variable of the SAT solver.
    gates: List<Gate>,
    conjuncts: List<Literal>,
    /// By variable of the arithmetic: a term for it. That of an unknown is a symbol with no range.
    names: List<Term>,
    /// The Boolean and numeric symbols that have codes.
    symbols: List<Term>,
    applications: List<Term>,
    /// Work that the next check does first: tasks from `next_task` on, terms to translate, and literals to define.
    tasks: List<Task>,
    next_task: usize,
    untranslated: List<Term>,
    wanted: List<(Literal, Span)>,
    /// Room for one clause.
    disjuncts: List<Term>,
    literals: List<Literal>,
    core: List<Term>,
    has_model: bool,
    failure: Option<GiveUp>,
}

fn expect_formulas(terms: &Terms, formulas: &[Term]) -> Fallible<()> {
    if formulas.iter().all(|&formula| terms.sort(formula) == Sort::Bool) { Ok(()) } else { Err(GiveUp::Undecided) }
}

impl Smt {
    /// A solver with no assertion.
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            sat: Sat::new(budget),
            arithmetic: Arithmetic::new(budget),
            blaster: Blaster::new(budget),
            most_values: None,
            arrays: Arrays::new(budget),
            codes: Codes::new(budget),
            gates: List::new(budget),
            conjuncts: List::new(budget),
            names: List::new(budget),
            symbols: List::new(budget),
            applications: List::new(budget),
            tasks: List::new(budget),
            next_task: 0,
            untranslated: List::new(budget),
            wanted: List::new(budget),
            disjuncts: List::new(budget),
            literals: List::new(budget),
            core: List::new(budget),
            has_model: false,
            failure: None,
        }
    }

    /// Demands that the formula hold from now on. The work is left to the next check.
    ///
    /// # Errors
    /// If the budget is spent, or with [`GiveUp::Undecided`] if the term is no formula.
    pub fn assert(&mut self, terms: &mut Terms, formula: Term) -> Fallible<()> {
        expect_formulas(terms, &[formula])?;
        self.demand(formula)
    }

    /// Demands that one of the formulas hold from now on.
    ///
    /// # Errors
    /// As for [`Self::assert`].
    pub fn assert_any(&mut self, terms: &mut Terms, clause: &[Term]) -> Fallible<()> {
        self.demand(terms.any(clause)?)
    }

    /// Whether the assertions and the assumptions can all hold. Checks are faster if their first assumptions agree.
    ///
    /// # Errors
    /// [`GiveUp::Undecided`] if an assumption is no formula, or the search for integers took too many branches.
    pub async fn check(&mut self, terms: &mut Terms, assumptions: &[Term]) -> Fallible<bool> {
        self.check_under(terms, assumptions, None).await
    }

    /// A check in which one formula of the clause holds too. An empty clause is false.
    pub(crate) async fn check_with(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: &[Term],
    ) -> Fallible<bool> {
        self.check_under(terms, assumptions, Some(clause)).await
    }

    /// After a check said `false`: some of its assumptions, in their order, that cannot all hold.
    pub fn core(&self) -> &[Term] {
        &self.core
    }

    /// Writes the clauses that the checks so far have made of the assertions, in the DIMACS format. They say all that
    /// the assertions do if those are over Booleans, words and ranges of up to 64 values.
    pub fn write_dimacs(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        self.sat.write_dimacs(out)
    }

    async fn check_under(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: Option<&[Term]>,
    ) -> Fallible<bool> {
        self.has_model = false;
        self.core.clear();
        self.failure.map_or(Ok(()), Err)?;
        expect_formulas(terms, assumptions).and(expect_formulas(terms, clause.unwrap_or(&[])))?;
        let answer = self.decide(terms, assumptions, clause).await.inspect_err(|&why| self.failure = Some(why))?;
        self.has_model = answer == Some(true);
        answer.ok_or(GiveUp::Undecided)
    }

    /// `None` if it gives up in good order. An error may leave anything half done.
    async fn decide(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: Option<&[Term]>,
    ) -> Fallible<Option<bool>> {
        if self.most_values.is_none() {
            let most = if terms.has_words() { MAX_BLASTED_BESIDE_WORDS } else { MAX_BLASTED_VALUES };
            (self.blaster, self.most_values) = (Blaster::new(&self.budget).with_most_values(most), Some(most));
        }
        self.sat.end_call();
        let formulas = || assumptions.iter().chain(clause.unwrap_or(&[])).copied();
        self.untranslated.extend(formulas().filter(|&formula| self.codes.get(formula).is_none()))?;
        self.catch_up(terms).await?;
        for formula in formulas() {
            self.wanted.push((self.codes.literal(formula)?, Span::Call))?;
        }
        self.catch_up(terms).await?;
        self.literals.clear();
        formulas().try_for_each(|formula| self.literals.push(self.codes.literal(formula)?))?;
        let (assumed, constraint) = self.literals.split_at(assumptions.len());
        self.sat.assume(assumed, clause.map(|_| constraint))?;
        self.arithmetic.recentre(self.sat.trail())?;
        let (mut rounds, mut new_rows) = (0, 0);
        loop {
            self.catch_up(terms).await?;
            match self.sat.search(&mut Meanings { arithmetic: &mut self.arithmetic, gates: &self.gates })? {
                None => {}
                Some(false) => return self.note_core(assumptions).map(|()| Some(false)),
                Some(true) => {
                    if !self.arithmetic.is_whole() {
                        rounds += 1;
                        match self.arithmetic.advise(rounds - 1).await {
                            Err(GiveUp::Memory) => return Err(GiveUp::Memory),
                            Ok(advice) if rounds <= MAX_ROUNDS && new_rows <= MAX_NEW_ROWS => {
                                let known = self.names.len();
                                self.follow(terms, advice)?;
                                new_rows += self.names.len() - known;
                            }
                            _ => return Ok(None),
                        }
                        continue;
                    }
                    self.arithmetic.make_rational()?;
                    self.check_functions(terms)?;
                    self.check_arrays(terms).await?;
                    if self.tasks.is_empty() {
                        return Ok(Some(true));
                    }
                }
            }
        }
    }

    fn note_core(&mut self, assumptions: &[Term]) -> Fallible<()> {
        let is_blamed = |literal| self.sat.core().binary_search(&literal).is_ok();
        self.core.extend(assumptions.iter().copied().filter(|&it| self.codes.literal(it).is_ok_and(is_blamed)))
    }

    fn follow(&mut self, terms: &mut Terms, advice: Advice) -> Fallible<()> {
        match advice {
            Advice::Rounded => Ok(()),
            Advice::Conflict(clause) => self.sat.insert(&clause, true),
            Advice::Branch(sum, most) => {
                let literal = self.bound(terms, &sum, &most)?;
                self.wanted.append(&[(literal, Span::Call), (!literal, Span::Call)])
            }
            Advice::Cut(sum, most, mut clause) => {
                let literal = self.bound(terms, &sum, &most)?;
                clause.push(literal)?;
                self.wanted.push((literal, Span::Call))?;
                self.sat.insert(&clause, true)
            }
        }
    }

    /// The literal which says that a combination of unknowns is at most a number.
    fn bound(&mut self, terms: &mut Terms, sum: &Row, most: &Number) -> Fallible<Literal> {
        let mut excess = Linear::constant(&self.budget, most.negated(&self.budget)?);
        sum.iter().try_for_each(|(unknown, factor)| excess.add_summand(self.names[*unknown as usize], factor))?;
        let formula = terms.compare_with_zero(Op::AtMost, excess)?;
        self.untranslated.push(formula)?;
        while !self.untranslated.is_empty() {
            self.translate_next(terms)?;
        }
        self.codes.literal(formula)
    }
}
