//! The language front ends: source text in, a model or diagnostics out.

pub(crate) mod aldebaran;
mod characters;
mod diagnostic;
pub(crate) mod fts;
mod input;
pub(crate) mod ltl;
pub(crate) mod promela;
mod source_map;
mod suggest;

pub use diagnostic::{Diagnostic, Note, Position, Severity};
pub(crate) use input::Language;
pub use input::{Includes, NoIncludes, Source, SourceFile};
pub(crate) use source_map::SourceMap;
pub(crate) use suggest::did_you_mean;

/// What a front end makes of a valid source.
pub(crate) struct Compiled {
    pub model: crate::model::ir::Model,
    pub warnings: alloc::vec::Vec<Diagnostic>,
    pub sources: SourceMap,
    /// Tells a trail whether it has its own model, so the way it is computed must never change.
    pub fingerprint: u64,
}
