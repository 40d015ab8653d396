//! Writes the names of a model's statements and variables.

use super::writer::Writer;
use crate::check::{Model, Statement, describe};
use crate::image::format::{StatementRow, Tag, VariableRow};
use crate::model::compile::{Slot, width_and_mask};
use crate::model::ir::Type;
use crate::model::program::NONE;

pub(super) fn write(writer: &mut Writer, model: &Model) {
    let ir = model.ir();
    for index in 0..ir.statements.len() as u32 {
        let Statement { process, file, line, column, text } = describe::statement(model, index);
        let [process, file, text] = [process, file, text].map(|text| writer.text(&text));
        writer.rows(Tag::Statements, &[StatementRow { process, file, text, line, column }]);
    }
    for (variable, &slot) in ir.variables.iter().zip(&model.0.bytecode.layout.slots) {
        let row = VariableRow {
            name: writer.text(&variable.name),
            dimensions: writer.rows(Tag::Dimensions, &variable.dimensions),
            owner: variable.owner.map_or(NONE, |template| template.0),
            offset: match slot {
                Slot::Stored(offset) => offset,
                Slot::Channels(first) => first.into(),
            },
            width: width_and_mask(variable.ty).0,
            is_stored: matches!(slot, Slot::Stored(_)),
            is_unsigned: !matches!(variable.ty, Type::Signed(_)),
            padding: 0,
        };
        writer.rows(Tag::Variables, &[row]);
    }
}
