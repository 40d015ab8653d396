//! What the engines search.

mod verdict;

pub use verdict::{Engine, Reason, Verdict, Violation};
