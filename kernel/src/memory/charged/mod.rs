//! Memory and fuel for the symbolic engines.
//!
//! Their structures are too irregular for pages, so they come from the global allocator. Every byte is charged to a
//! [`Budget`] before it is asked for, and a refusal is an ordinary error.

mod job;
mod lane;
mod list;
mod map;

use alloc::sync::Arc;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use job::Job;
pub use list::List;
pub(crate) use map::{Index, Map};

/// Why a solver has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
// As wide as most answers, so that `?` moves and tests whole words. That makes the solvers' code smaller.
#[repr(u32)]
pub enum GiveUp {
    /// The budget cannot cover a request. The solver that said so is of no further use.
    #[error("the memory budget is spent")]
    Memory,
    /// A number outgrew [`Number::MAX_BITS`](crate::solve::Number::MAX_BITS).
    #[error("a number is too large")]
    Overflow,
    /// The question is beyond the method, or took more effort than was allowed. Other questions may still be asked.
    #[error("the solver cannot decide this")]
    Undecided,
}

/// An answer, or why there is none.
pub type Fallible<T> = Result<T, GiveUp>;

/// An account of memory and fuel. Clones share it, and are meant for one thread at a time.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Account>);

#[derive(Debug, Default)]
struct Account {
    limit: AtomicUsize,
    used: AtomicUsize,
    peak: AtomicUsize,
    /// The work since the last pause.
    ticks: AtomicUsize,
}

/// What an allocator adds to each block, about.
const BLOCK_OVERHEAD: usize = 16;

impl Budget {
    /// An account that lends at most so many bytes at once.
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(Account { limit: bytes.into(), ..Account::default() }))
    }

    /// The bytes that are lent now.
    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    /// The most bytes that were lent at once.
    pub fn peak(&self) -> usize {
        self.0.peak.load(Relaxed)
    }

    pub(crate) fn limit(&self) -> usize {
        self.0.limit.load(Relaxed)
    }

    pub(crate) fn free(&self) -> usize {
        self.limit().saturating_sub(self.used())
    }

    /// Accounts for one block that is about to be allocated.
    pub(crate) fn charge(&self, bytes: usize) -> Fallible<()> {
        if bytes > 0 {
            let bytes =
                bytes.checked_add(BLOCK_OVERHEAD).filter(|&bytes| bytes <= self.free()).ok_or(GiveUp::Memory)?;
            let used = self.0.used.fetch_add(bytes, Relaxed) + bytes;
            self.0.peak.store(self.peak().max(used), Relaxed);
        }
        Ok(())
    }

    pub(crate) fn refund(&self, bytes: usize) {
        if bytes > 0 {
            self.0.used.fetch_sub(bytes + BLOCK_OVERHEAD, Relaxed);
        }
    }

    /// Accounts for a block for as long as the result lives.
    pub(crate) fn hold(&self, bytes: usize) -> Fallible<Charge> {
        self.charge(bytes).map(|()| Charge { budget: self.clone(), bytes })
    }
}

/// Refunds its bytes when it is dropped.
#[derive(Debug)]
pub(crate) struct Charge {
    budget: Budget,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.refund(self.bytes);
    }
}
