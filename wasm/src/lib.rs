//! The kernel for JavaScript. Results cross as JSON, so a report is the command line's, from the same code.

#![cfg(target_arch = "wasm32")]

mod budget;
mod check;
mod counterexample;
mod field;
mod graph;
mod js;
mod model;
mod simulation;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");
