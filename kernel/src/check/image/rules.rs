//! Writes the tables of a fair transition system.

use alloc::vec::Vec;

use super::writer::Writer;
use crate::check::Model;
use crate::image::format::{SlotRow, Sort, Tag};
use crate::logic;

pub(super) fn write(writer: &mut Writer, model: &Model) -> Result<(), &'static str> {
    let Some(code) = &model.0.rules else { return Ok(()) };
    if code.samples.is_some() {
        return Err("it has uninterpreted functions, whose values only a host can put in a trail");
    }
    let tables = code.tables();
    writer.rows(Tag::RuleHeader, &[*tables.header]);
    writer.rows(Tag::RuleCode, tables.code);
    writer.rows(Tag::RuleMoves, tables.moves);
    writer.rows(Tag::RuleLevels, tables.levels);
    writer.rows(Tag::RulePropositions, tables.propositions);
    writer.rows(Tag::Slots, &code.slots().map(row).collect::<Vec<_>>());
    for notes in &model.ir().notes.rules {
        let modified = writer.rows(Tag::Modified, &notes.modified.iter().map(|it| it.0).collect::<Vec<_>>());
        writer.rows(Tag::Modifications, &[modified]);
    }
    Ok(())
}

fn row((sort, word, (low, shift, bits)): (logic::Sort, u32, (i32, u8, u8))) -> SlotRow {
    let (is_array, scalar) = if let logic::Sort::Array(cell) = sort { (true, cell.into()) } else { (false, sort) };
    let sort = match scalar {
        logic::Sort::Bool => Sort::Bool,
        logic::Sort::Real => Sort::Real,
        _ => Sort::Int,
    };
    SlotRow { word, low, shift, bits, sort, is_array }
}
