//! The statements that a complete search never executed.

use alloc::{vec, vec::Vec};

use super::{Model, Statement, describe};
use crate::memory::sort_by_key;
use crate::model::compile::continues;
use crate::model::ir::{Action, Role};

/// `marks` has a byte for each statement. Inside a sequence, only the options of a choice are marked.
pub(super) fn unreached(model: &Model, marks: &[u8]) -> Vec<Statement> {
    let ir = model.ir();
    let mut is_reached: Vec<bool> = marks.iter().map(|&mark| mark != 0).collect();
    let transitions = ir.locations.iter().flat_map(|location| &location.transitions);
    let entries = transitions.filter(|it| is_reached[it.statement.index()]).filter_map(|it| match it.action {
        Action::Sequence(entry) => Some(entry.index()),
        _ => None,
    });
    let (mut open, mut seen): (Vec<usize>, _) = (entries.collect(), vec![false; ir.locations.len()]);
    while let Some(location) = open.pop() {
        if !core::mem::replace(&mut seen[location], true) {
            let options = &ir.locations[location].transitions;
            for option in options.iter().filter(|option| options.len() == 1 || marks[option.statement.index()] != 0) {
                is_reached[option.statement.index()] = true;
                open.extend(continues(option).then_some(option.target.index()));
            }
        }
    }

    // A line of an inline is worth a mention only if no use of it was reached.
    let mut reached: Vec<_> =
        ir.statements.iter().zip(&is_reached).filter(|(_, is)| **is).map(|(it, _)| it.origin).collect();
    reached.sort_unstable();
    let mut missed: Vec<usize> = (0..ir.statements.len())
        .filter(|&index| {
            let statement = &ir.statements[index];
            let is_of_process = statement.template.is_some_and(|it| ir.templates[it.index()].role == Role::Process);
            statement.written
                && is_of_process
                && !is_reached[index]
                && reached.binary_search(&statement.origin).is_err()
        })
        .collect();
    sort_by_key(&mut missed, |&index| ir.statements[index].origin);
    missed.dedup_by_key(|index| ir.statements[*index].origin);
    missed.into_iter().map(|index| describe::statement(model, index as u32)).collect()
}
