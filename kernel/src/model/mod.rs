//! The model that every front end lowers to, its bytecode, and the interpreter that runs it.

#[cfg(feature = "alloc")]
pub(crate) mod formula;
#[cfg(feature = "alloc")]
pub(crate) mod ir;
pub(crate) mod operators;
