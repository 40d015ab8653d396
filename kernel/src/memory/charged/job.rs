//! Resumable work. Solvers are `async` only so that the compiler writes their state machines: there is no executor,
//! and nothing is ever waited for.
//!
//! Work pauses after each quantum of ticks, wherever the caller's fuel ends, so slicing cannot change what it does.

use alloc::boxed::Box;
use core::future::poll_fn;
use core::pin::Pin;
use core::sync::atomic::Ordering::Relaxed;
use core::task::{Context, Poll, Waker};

use super::{Budget, Charge, Fallible};

/// A tick is about ten nanoseconds: a visit to a clause or to an entry of a row.
const QUANTUM: usize = 8192;
/// So that a unit of fuel takes about as long here as in an explicit search.
const TICKS_PER_FUEL: usize = 16;

impl Budget {
    /// Records work that cannot pause where it is.
    #[inline]
    pub(crate) fn burn(&self, ticks: usize) {
        self.0.ticks.store(self.0.ticks.load(Relaxed).saturating_add(ticks), Relaxed);
    }

    /// The work since the last pause, or in all if no [`Job`] uses the budget.
    pub(crate) fn ticks(&self) -> usize {
        self.0.ticks.load(Relaxed)
    }

    /// Whether the next [`Self::pause`] will return to the caller. Hot loops ask, and leave the pausing to theirs.
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.0.ticks.load(Relaxed) >= QUANTUM
    }

    /// Returns to the caller of [`Job::run`] if a quantum of work has been done.
    pub(crate) fn pause(&self) -> impl Future<Output = ()> + use<> {
        self.burn(1);
        let mut is_due = self.is_due();
        poll_fn(move |_| if core::mem::take(&mut is_due) { Poll::Pending } else { Poll::Ready(()) })
    }
}

/// A solver's work, done a slice at a time.
pub struct Job<'a, T> {
    work: Option<Pin<Box<dyn Future<Output = Fallible<T>> + Send + 'a>>>,
    charge: Charge,
    spent: u64,
}

impl<'a, T> Job<'a, T> {
    /// Takes work whose solvers all use `budget`.
    ///
    /// # Errors
    /// If the budget cannot hold the work's own state.
    pub fn new(budget: &Budget, work: impl Future<Output = Fallible<T>> + Send + 'a) -> Fallible<Self> {
        let charge = budget.hold(size_of_val(&work))?;
        Ok(Self { work: Some(Box::pin(work)), charge, spent: 0 })
    }

    /// Works until there is a result or about `fuel` is burnt; a unit takes as long as a transition of a search. The
    /// result is given once, and after it always `None`.
    pub fn run(&mut self, fuel: u64) -> Option<Fallible<T>> {
        let until = self.spent.saturating_add(fuel);
        while self.spent < until {
            let poll = self.work.as_mut()?.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            self.spent += self.charge.budget.0.ticks.swap(0, Relaxed).div_ceil(TICKS_PER_FUEL).max(1) as u64;
            if let Poll::Ready(result) = poll {
                self.work = None;
                return Some(result);
            }
        }
        None
    }

    /// Works until there is a result.
    ///
    /// # Errors
    /// The work's own, or [`Undecided`](super::GiveUp::Undecided) if [`Self::run`] has given the result already.
    pub fn finish(mut self) -> Fallible<T> {
        self.run(u64::MAX).unwrap_or(Err(super::GiveUp::Undecided))
    }

    /// The fuel burnt so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }
}
