//! Decision procedures that know nothing of models: SAT, binary decision diagrams, and SAT modulo theories.
//!
//! All of them charge their memory to a [`Budget`]. Long work is `async`, and a [`Job`] runs it a slice at a time.

mod arith;
pub(crate) mod bdd;
pub(crate) mod blast;
mod constraint;
mod enumeration;
mod implicant;
mod interpolation;
mod projection;
mod sat;
mod smt;

pub use crate::logic::{Domain, Function, Number, Scalar, Sort, Term, Terms, Valuation, Width, WordOp};
pub use crate::memory::{Budget, Fallible, GiveUp, Job, List};
use arith::farkas;
pub use bdd::{Bdd, Bdds};
pub(crate) use constraint::{Constraint, add_domain};
pub(crate) use enumeration::solutions;
use implicant::implicant;
pub(crate) use interpolation::{Separation, interpolate, minimal_core};
pub(crate) use projection::project;
pub use sat::{Literal, Sat};
pub use smt::Smt;
