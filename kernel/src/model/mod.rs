//! The model that every front end lowers to, its bytecode, and the interpreter that runs it.

// The interpreter needs no allocator, and is built without one to keep it so, but only the compiler can feed it.
#![cfg_attr(not(feature = "alloc"), allow(dead_code, unused_imports))]

#[cfg(feature = "alloc")]
pub(crate) mod access;
pub(crate) mod bytecode;
#[cfg(feature = "alloc")]
pub(crate) mod compile;
#[cfg(feature = "alloc")]
pub(crate) mod digraph;
#[cfg(feature = "alloc")]
pub(crate) mod formula;
pub(crate) mod guide;
#[cfg(feature = "alloc")]
pub(crate) mod ir;
pub(crate) mod machine;
pub(crate) mod operators;
pub(crate) mod phrases;
pub(crate) mod program;
#[cfg(feature = "alloc")]
pub(crate) mod reduce;
pub(crate) mod reduction;
#[cfg(feature = "alloc")]
pub(crate) mod relation;
pub(crate) mod rules;

#[cfg(test)]
#[path = "../../../tests/src/dice.rs"]
mod dice;
#[cfg(test)]
#[path = "../../../tests/src/random_promela/mod.rs"]
mod generator;
