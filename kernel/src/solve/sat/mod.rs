//! Incremental satisfiability by conflict-driven clause learning, after Eén and Sörensson's MiniSat.
//!
//! The trail is kept from one call to the next, as far as their assumptions agree.

mod analysis;
mod clauses;
mod order;
mod search;
#[cfg(test)]
mod tests;
mod trail;

use core::fmt;
use core::ops::Not;

use crate::memory::{Budget, Fallible, GiveUp, List};
use analysis::Analysis;
use clauses::Clauses;
use order::Order;
use search::Schedule;
pub(crate) use search::{Consistency, Theory};
pub(crate) use trail::{Reason, Span, Trail};

/// A variable of some [`Sat`], or with `!` its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(pub(crate) u32);

impl Literal {
    #[inline(always)]
    pub(crate) fn variable(self) -> usize {
        self.0 as usize / 2
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    #[inline(always)]
    fn of(variable: usize) -> Self {
        Self(2 * variable as u32)
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// As in DIMACS: variables count from 1, and negation is a minus sign.
impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_negated() { "-" } else { "" }, self.variable() + 1)
    }
}

/// A solver for clauses.
///
/// Its methods fail only when the budget is spent, and then for good. A literal of another solver may cause a panic.
///
/// ```
/// use gimlet_kernel::solve::{Budget, Job, Sat};
///
/// let budget = Budget::new(1 << 20);
/// let mut sat = Sat::new(&budget);
/// let [rain, wet, cold] = [sat.variable()?, sat.variable()?, sat.variable()?];
/// sat.add_clause(&[!rain, wet])?;
///
/// assert!(Job::new(&budget, sat.solve(&[rain]))?.finish()?);
/// assert!(sat.value(wet));
/// assert!(!Job::new(&budget, sat.solve(&[rain, cold, !wet]))?.finish()?);
/// assert!(!sat.core().contains(&cold));
/// # Ok::<(), gimlet_kernel::solve::GiveUp>(())
/// ```
#[derive(Debug)]
pub struct Sat {
    budget: Budget,
    trail: Trail,
    clauses: Clauses,
    order: Order,
    analysis: Analysis,
    schedule: Schedule,
    /// Decision level `n + 1` belongs to assumption `n`.
    assumptions: List<Literal>,
    /// A clause that is assumed too, if `is_constrained`. The level after the assumptions picks one of its literals.
    constraint: List<Literal>,
    is_constrained: bool,
    /// The clause at hand: one that is false, or one that is being added.
    clause: List<Literal>,
    core: List<Literal>,
    /// The clauses are unsatisfiable whatever is assumed.
    is_refuted: bool,
    failure: Option<GiveUp>,
}

impl Sat {
    /// A solver with no variable and no clause.
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            trail: Trail::new(budget),
            clauses: Clauses::new(budget),
            order: Order::new(budget),
            analysis: Analysis::new(budget),
            schedule: Schedule::default(),
            assumptions: List::new(budget),
            constraint: List::new(budget),
            is_constrained: false,
            clause: List::new(budget),
            core: List::new(budget),
            is_refuted: false,
            failure: None,
        }
    }

    /// Work that fails may leave anything half done, so nothing is done after it.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.failure.map_or_else(|| work(self), Err).inspect_err(|&failure| self.failure = Some(failure))
    }

    /// A new variable.
    pub fn variable(&mut self) -> Fallible<Literal> {
        self.guarded(|sat| {
            sat.clauses.add_variable()?;
            sat.order.add_variable()?;
            sat.analysis.add_variable()?;
            sat.trail.add_variable()
        })
    }

    /// Demands that one of the literals be true.
    pub fn add_clause(&mut self, clause: &[Literal]) -> Fallible<()> {
        self.guarded(|sat| {
            sat.backtrack(0)?;
            clause.iter().try_for_each(|&literal| sat.make_relevant(literal, Span::Always).map(drop))?;
            sat.insert(clause, false)
        })
    }

    /// Whether the clauses and the assumptions can all be true.
    pub async fn solve(&mut self, assumptions: &[Literal]) -> Fallible<bool> {
        self.guarded(|sat| sat.assume(assumptions, None))?;
        loop {
            self.budget.pause().await;
            if let Some(answer) = self.guarded(|sat| sat.search(&mut ()))? {
                return Ok(answer);
            }
        }
    }

    /// The literal's value in the solution, after [`Self::solve`] said `true` and until a clause is added.
    pub fn value(&self, literal: Literal) -> bool {
        self.trail.value(literal).unwrap_or(literal.is_negated())
    }

    /// Assumptions that cannot all be true, after [`Self::solve`] said `false`.
    pub fn core(&self) -> &[Literal] {
        &self.core
    }

    pub(crate) fn trail(&self) -> &Trail {
        &self.trail
    }

    /// Has the search give the variable a value, and tell the theory if that is this literal. Returns whether this
    /// is news.
    pub(crate) fn make_relevant(&mut self, literal: Literal, span: Span) -> Fallible<bool> {
        if !self.trail.make_relevant(literal, span)? {
            return Ok(false);
        }
        if self.trail.take_overlooked(literal) && self.trail.is_true(literal) {
            self.backtrack(self.trail.level_of(literal).saturating_sub(1))?;
        }
        self.order.insert(literal.variable()).map(|()| true)
    }

    /// Ends the relevance of what had it for [`Span::Call`].
    pub(crate) fn end_call(&mut self) {
        self.trail.end_call();
    }
}
