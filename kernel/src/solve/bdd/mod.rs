//! Reduced ordered binary decision diagrams with complement edges, after Brace, Rudell and Bryant (1990).

mod apply;
mod inspect;
mod table;
#[cfg(test)]
mod tests;

use alloc::sync::Arc;
use core::ops::Not;

use self::apply::{Evaluator, Operation, Stop, Task};
pub(crate) use self::inspect::Decision;
use self::table::{BOTTOM, Edge, FALSE, TRUE, Table};
use crate::memory::{Budget, Charge, Fallible, GiveUp, List};

/// A Boolean function of some [`Bdds`], which keep its nodes while it or a clone of it lives.
///
/// `==` compares functions and `!` negates one, both in constant time.
#[derive(Clone, Debug)]
pub struct Bdd {
    edge: Edge,
    _hold: Option<Arc<Charge>>,
}

impl Bdd {
    /// The function that always holds.
    pub const TRUE: Self = Self { edge: TRUE, _hold: None };
    /// The function that never does.
    pub const FALSE: Self = Self { edge: FALSE, _hold: None };

    pub(crate) fn is_false(&self) -> bool {
        self.edge == FALSE
    }

    pub(crate) fn negated_if(&self, condition: bool) -> Self {
        Self { edge: self.edge ^ u32::from(condition), ..self.clone() }
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

impl Eq for Bdd {}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        self.negated_if(true)
    }
}

/// A store of decision diagrams over numbered variables, which are tested lowest first.
///
/// It collects its own garbage, and grows to at most three quarters of what the budget can spare. An operation fails
/// with [`GiveUp::Memory`] when the diagrams in use do not fit; the store and all its diagrams stay usable. Using a
/// diagram of another store may panic.
///
/// ```
/// use gimlet_kernel::solve::{Bdd, Bdds, Budget, Job};
///
/// let budget = Budget::new(1 << 20);
/// let work = async {
///     let mut bdds = Bdds::new(&budget)?;
///     let (x, y, z) = (bdds.variable(0).await?, bdds.variable(1).await?, bdds.variable(2).await?);
///     let (x_or_y, y_implies_z) = (bdds.or(&x, &y).await?, bdds.or(&!&y, &z).await?);
///     // Resolution: to quantify `y` away leaves `x` or `z`.
///     let resolvent = bdds.and_exists(&x_or_y, &y_implies_z, &y).await?;
///     assert_eq!(resolvent, bdds.or(&x, &z).await?);
///     assert!(bdds.pick(&Bdd::FALSE)?.is_none());
///     bdds.count(&resolvent, &[0, 1, 2]).await
/// };
/// assert_eq!(Job::new(&budget, work)?.finish()?, 6.0);
/// # Ok::<(), gimlet_kernel::solve::GiveUp>(())
/// ```
#[derive(Debug)]
pub struct Bdds {
    table: Table,
    evaluator: Evaluator,
    /// An edge is in use while a [`Bdd`] shares the count beside it.
    roots: List<(Edge, Arc<Charge>)>,
    /// Where the search for an unused root goes on, and how many it has found on this lap.
    next_root: usize,
    reused_roots: usize,
    steps_at_collection: u64,
    /// An operation that goes on past this much [`Self::work`] ends with [`GiveUp::Overflow`].
    pub(crate) work_limit: u64,
}

impl Bdds {
    /// An empty store.
    pub fn new(budget: &Budget) -> Fallible<Self> {
        let (table, evaluator, roots) = (Table::new(budget)?, Evaluator::new(budget), List::new(budget));
        Ok(Self {
            table,
            evaluator,
            roots,
            next_root: 0,
            reused_roots: 0,
            steps_at_collection: 0,
            work_limit: u64::MAX,
        })
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.roots.budget()
    }

    /// The steps of all operations so far.
    pub(crate) fn work(&self) -> u64 {
        self.evaluator.steps
    }

    /// The function that is one variable. [`GiveUp::Undecided`] for `u32::MAX`.
    pub async fn variable(&mut self, variable: u32) -> Fallible<Bdd> {
        self.node(variable, &Bdd::FALSE, &Bdd::TRUE).await
    }

    /// The conjunction.
    pub async fn and(&mut self, a: &Bdd, b: &Bdd) -> Fallible<Bdd> {
        self.apply(Operation::And, [a.edge, b.edge, FALSE]).await
    }

    /// The disjunction.
    pub async fn or(&mut self, a: &Bdd, b: &Bdd) -> Fallible<Bdd> {
        self.apply(Operation::IfThenElse, [a.edge, TRUE, b.edge]).await
    }

    /// One of two functions.
    pub async fn if_then_else(&mut self, condition: &Bdd, then: &Bdd, otherwise: &Bdd) -> Fallible<Bdd> {
        self.apply(Operation::IfThenElse, [condition.edge, then.edge, otherwise.edge]).await
    }

    /// Whether both hold for some values of `variables`, without building their conjunction.
    ///
    /// `variables` is a conjunction of variables; anything else is [`GiveUp::Undecided`].
    pub async fn and_exists(&mut self, a: &Bdd, b: &Bdd, variables: &Bdd) -> Fallible<Bdd> {
        let mut rest = variables.edge;
        while rest != TRUE {
            let [low, high] = self.branches_of(rest);
            rest = Some(high).filter(|_| low == FALSE && rest != FALSE).ok_or(GiveUp::Undecided)?;
        }
        self.apply(Operation::AndExists, [a.edge, b.edge, variables.edge]).await
    }

    /// [`Self::and_exists`], after which each odd variable becomes the even one before it. That is in `variables`.
    pub(crate) async fn image(&mut self, set: &Bdd, relation: &Bdd, variables: &Bdd) -> Fallible<Bdd> {
        self.apply(Operation::Image, [set.edge, relation.edge, variables.edge]).await
    }

    /// Whether the two ever hold together.
    pub(crate) async fn meet(&mut self, a: &Bdd, b: &Bdd) -> Fallible<bool> {
        Ok(!self.apply(Operation::AndExists, [a.edge, b.edge, FALSE]).await?.is_false())
    }

    /// The conjunction of the variables with these values. It is quickest if they are in order.
    pub async fn cube(&mut self, literals: &[(u32, bool)]) -> Fallible<Bdd> {
        let mut cube = Bdd::TRUE;
        for &(variable, value) in literals.iter().rev() {
            let literal = self.variable(variable).await?.negated_if(!value);
            cube = self.and(&literal, &cube).await?;
        }
        Ok(cube)
    }

    /// The first variable that the function tests, or `u32::MAX`.
    pub(crate) fn top(&self, function: &Bdd) -> u32 {
        self.table.variable(function.edge)
    }

    fn branches_of(&self, edge: Edge) -> [Edge; 2] {
        [false, true].map(|value| self.table.branch(edge, self.table.variable(edge), value))
    }

    /// The function with its first variable set to `value`.
    pub(crate) fn branch(&mut self, function: &Bdd, value: bool) -> Fallible<Bdd> {
        self.hold(self.branches_of(function.edge)[usize::from(value)])
    }

    /// `variable` comes before all those of the branches.
    pub(crate) async fn node(&mut self, variable: u32, low: &Bdd, high: &Bdd) -> Fallible<Bdd> {
        if variable == BOTTOM {
            return Err(GiveUp::Undecided);
        }
        self.evaluator.start(Task::Return(TRUE));
        loop {
            if self.table.is_ready
                && let Some(edge) = self.table.node(variable, low.edge, high.edge)
            {
                return self.hold(edge);
            }
            self.collect(false).await?;
        }
    }

    /// What [`Self::note`] was told, unless it has been forgotten.
    pub(crate) fn recall(&mut self, function: &Bdd, topic: u32) -> Fallible<Option<Bdd>> {
        let known = self.table.notes.get([function.edge, topic, 1]).filter(|_| self.table.is_ready);
        known.map(|edge| self.hold(edge)).transpose()
    }

    pub(crate) fn note(&mut self, function: &Bdd, topic: u32, result: &Bdd) {
        self.table.notes.set([function.edge, topic, 1], result.edge);
    }

    async fn apply(&mut self, operation: Operation, operands: [Edge; 3]) -> Fallible<Bdd> {
        self.evaluator.start(Task::Call(operation, operands));
        if !self.table.is_ready {
            self.collect(false).await?;
        }
        loop {
            match self.evaluator.advance(&mut self.table)? {
                Stop::Done(edge) => {
                    self.budget().pause().await;
                    return self.hold(edge);
                }
                Stop::NeedsRoom => self.collect(false).await?,
                Stop::Due if self.work() > self.work_limit => return Err(GiveUp::Overflow),
                Stop::Due if self.outgrows_cache() => self.collect(true).await?,
                Stop::Due => self.budget().pause().await,
            }
        }
    }

    /// Whether there has been much work that makes few nodes, and memory is plentiful.
    fn outgrows_cache(&self) -> bool {
        let capacity = self.table.capacity();
        self.work() - self.steps_at_collection > 16 * capacity as u64 && capacity < self.budget().free() / 256
    }

    async fn collect(&mut self, grows: bool) -> Fallible<()> {
        self.steps_at_collection = self.work();
        let held = self.roots.iter().filter(|root| Arc::strong_count(&root.1) > 1).map(|root| root.0);
        self.table.collect(&mut held.chain(self.evaluator.edges()), grows).await
    }

    fn hold(&mut self, edge: Edge) -> Fallible<Bdd> {
        if edge <= FALSE {
            return Ok(Bdd { edge, _hold: None });
        }
        self.budget().burn(4);
        loop {
            if let Some(root) = self.roots.get_mut(self.next_root) {
                self.next_root += 1;
                if Arc::strong_count(&root.1) == 1 {
                    (root.0, self.reused_roots) = (edge, self.reused_roots + 1);
                    return Ok(Bdd { edge, _hold: Some(root.1.clone()) });
                }
            } else if 4 * self.reused_roots > self.roots.len() {
                (self.next_root, self.reused_roots) = (0, 0);
            } else {
                let charge = self.budget().hold(size_of::<Charge>() + 2 * size_of::<usize>())?;
                self.roots.push((TRUE, Arc::new(charge)))?;
            }
        }
    }
}
