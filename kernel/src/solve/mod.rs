//! Decision procedures that know nothing of models: SAT, binary decision diagrams, and SAT modulo theories.
//!
//! All of them charge their memory to a [`Budget`]. Long work is `async`, and a [`Job`] runs it a slice at a time.

// Parts have no user yet.
#![allow(dead_code)]

pub(crate) mod blast;

pub use crate::logic::{Domain, Function, Number, Scalar, Sort, Term, Terms, Valuation, Width, WordOp};
pub use crate::memory::{Budget, Fallible, GiveUp, Job, List};
