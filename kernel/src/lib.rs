//! A model checker that works inside a memory budget.

#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(test)]
extern crate std;

#[cfg(feature = "alloc")]
mod lang;
mod model;

#[cfg(feature = "alloc")]
pub use lang::{Diagnostic, Includes, NoIncludes, Note, Position, Severity, Source, SourceFile};

#[cfg(feature = "alloc")]
mod check;
mod system;

#[cfg(feature = "alloc")]
pub use check::*;
pub use system::{Engine, Reason, Verdict, Violation};
