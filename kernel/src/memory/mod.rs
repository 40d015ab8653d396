//! The caller's memory, lent out a page at a time.
//!
//! Everything that grows during a search lives in a [`Block`] of pages from one [`Workspace`]. Pages are all of one
//! size, so whatever one structure gives back another can use, and nothing is ever moved to make room.

mod block;
pub(crate) mod bytes;
#[cfg(feature = "alloc")]
mod charged;
mod heap;
mod prefetch;
pub(crate) mod scan;
#[cfg(feature = "threads")]
mod shared;
#[cfg(feature = "alloc")]
mod sort;
mod stack;
mod workspace;

pub(crate) use block::Block;
#[cfg(feature = "alloc")]
pub use charged::{Budget, Fallible, GiveUp, Job, List};
#[cfg(feature = "alloc")]
pub(crate) use charged::{Charge, Index, Map};
pub(crate) use heap::Heap;
#[cfg(feature = "threads")]
pub(crate) use shared::Shared;
#[cfg(feature = "alloc")]
pub(crate) use sort::{sort_by, sort_by_key};
pub(crate) use stack::Stack;
pub(crate) use workspace::{Full, Ledger, Workspace};

/// The budget of a check that is given no memory. It is asked for zeroed, so a system backs only the part in use.
#[cfg(feature = "alloc")]
pub(crate) const DEFAULT_MEMORY: usize = 256 << 20;
