//! Exact numbers and quantifier-free formulas: the language that models are stated in and that solvers decide.

mod arithmetic;
mod arrays;
mod boolean;
mod linear;
mod natural;
mod number;
mod sequences;
mod smtlib;
mod substitution;
mod terms;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use linear::Linear;
pub use number::Number;
pub(crate) use smtlib::{Script, Unknown};
pub use substitution::Valuation;
pub(crate) use substitution::{Substitution, TermMap};
pub(crate) use terms::Op;
pub use terms::{Domain, Function, Scalar, Sort, Term, Terms};
pub use words::{Width, WordOp};
