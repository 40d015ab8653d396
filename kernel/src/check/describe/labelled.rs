//! What a model that was read as a labelled graph shows: the file's state numbers, and each transition's own line.
//!
//! Each function gives `None` for any other model.

use alloc::string::ToString;

use crate::check::{Model, Statement, Value};
use crate::model::ir::Origin;

fn location(model: &Model, state: &[u8]) -> Option<usize> {
    model.ir().labelled_graph.as_ref().filter(|_| !state.is_empty())?;
    model.0.bytecode.program().frames(state).next().map(|(_, location)| location as usize)
}

/// The number of the state in the file.
pub(super) fn state(model: &Model, state: &[u8]) -> Option<Value> {
    let number = model.ir().locations[location(model, state)?].number;
    Some(Value { name: "state".into(), pid: None, value: number.to_string() })
}

/// One of the transitions out of a location.
pub(super) fn option(model: &Model, location: usize, option: usize) -> Option<Statement> {
    let graph = model.ir().labelled_graph.as_ref()?;
    let label = model.ir().locations[location].transitions.get(option)?.statement;
    let Origin { line, column, .. } = graph.origins[graph.firsts[location] as usize + option];
    Some(Statement { line, column, ..super::statement(model, label.0) })
}

/// The transition of the program with this number, which leaves the state.
pub(super) fn transition(model: &Model, state: &[u8], transition: u32) -> Option<Statement> {
    let location = location(model, state)?;
    let first = model.0.bytecode.program().locations[location].transitions.start;
    option(model, location, transition.checked_sub(first)? as usize)
}
