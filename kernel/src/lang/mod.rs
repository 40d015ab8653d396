//! The language front ends: source text in, a model or diagnostics out.

mod diagnostic;
mod input;
pub(crate) mod ltl;
pub(crate) mod promela;
mod source_map;
mod suggest;

pub use diagnostic::{Diagnostic, Note, Position, Severity};
pub use input::{Includes, NoIncludes, Source, SourceFile};
pub(crate) use source_map::SourceMap;
pub(crate) use suggest::did_you_mean;
