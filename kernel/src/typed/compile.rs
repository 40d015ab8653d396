//! From the text of a formula to the bytes of its claim.

use alloc::{vec, vec::Vec};

use super::claim::{FORMAT, Move, State};
use crate::lang::Diagnostic;
use crate::lang::ltl::{self, Buchi, Parsed, TooLarge};
use crate::model::digraph::Digraph;
use crate::model::formula::Node;
use crate::sections::Names;

/// Compiles an LTL formula for [`Property::compiled`](super::Property::compiled), which can load it on any target.
///
/// # Errors
///
/// If the formula is wrong, or too large to translate.
pub fn compile(formula: &str) -> Result<Vec<u8>, Diagnostic> {
    compile_titled("formula", formula, None)
}

pub(super) fn compile_titled(title: &str, text: &str, declared: Option<&[&str]>) -> Result<Vec<u8>, Diagnostic> {
    let parsed = Parsed::new(title, text, declared)?;
    let mut formula = parsed.unrolled("for a longer wait, keep a counter in the state")?;
    formula.push(Node::Not(formula.root()));
    let Buchi { states: buchi } = ltl::translate(&formula).map_err(|TooLarge| parsed.too_large())?;

    let graph = Digraph::new(buchi.len(), |state| buchi[state].edges.iter().map(|edge| edge.target));
    let ((component, count), distances) = (graph.components(), graph.distances_to(|state| buchi[state].accepting));
    let (mut some_accept, mut all_accept) = (vec![false; count], vec![true; count]);
    for (state, &component) in buchi.iter().zip(&component) {
        some_accept[component] |= state.accepting && !state.universal;
        all_accept[component] &= state.accepting;
    }
    let (mut states, mut moves) = (Vec::new(), Vec::new());
    for (index, state) in buchi.iter().enumerate() {
        // A finite witness is the better one, so it is tried first.
        for is_final in [true, false] {
            let edges = state.edges.iter().filter(|edge| buchi[edge.target as usize].universal == is_final);
            moves
                .extend(edges.map(|edge| Move::new(edge.cube(), if is_final { Move::VIOLATION } else { edge.target })));
        }
        let class = match (some_accept[component[index]], all_accept[component[index]], state.accepting) {
            (false, ..) => State::NEVER,
            (_, true, _) => State::ALWAYS,
            (.., true) => State::ACCEPTING,
            _ => State::BESIDE,
        };
        states.push(State::new(class, distances[index].try_into().unwrap_or(u8::MAX), moves.len() as u32));
    }
    let (states, moves) = (bytemuck::cast_slice(&states), bytemuck::cast_slice(&moves));
    Ok(FORMAT.seal(&[&Names::section(&parsed.names), states, moves, text.as_bytes()]))
}
