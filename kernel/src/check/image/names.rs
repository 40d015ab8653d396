//! Writes the names of a model's statements and variables.

use super::writer::Writer;
use crate::check::{Model, Statement, describe};
use crate::image::format::{StatementRow, Tag, VariableRow};
use crate::model::bytecode::Width;
use crate::model::compile::{Slot, width_and_mask};
use crate::model::ir::Type;
use crate::model::program::{NONE, Span};
use crate::model::relation::Relation;

pub(super) fn write(writer: &mut Writer, model: &Model) {
    let ir = model.ir();
    if let Some(relation) = &ir.relation {
        return write_relation(writer, model, relation);
    }
    (0..ir.statements.len() as u32).for_each(|index| write_statement(writer, describe::statement(model, index)));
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

/// Each rule counts as a statement, and the variables have their names alone.
fn write_relation(writer: &mut Writer, model: &Model, relation: &Relation) {
    for rule in &relation.rules {
        let statement = describe::statement(model, rule.statement.0);
        let text = statement.text.split_once(':').map_or(&*statement.text, |(_, text)| text.trim_start()).into();
        write_statement(writer, Statement { process: rule.name.clone(), text, ..statement });
    }
    for variable in &relation.variables {
        let row = VariableRow {
            name: writer.text(&variable.name),
            dimensions: Span::default(),
            owner: NONE,
            offset: 0,
            width: Width::Byte,
            is_stored: false,
            is_unsigned: false,
            padding: 0,
        };
        writer.rows(Tag::Variables, &[row]);
    }
}

fn write_statement(writer: &mut Writer, Statement { process, file, line, column, text }: Statement) {
    let [process, file, text] = [process, file, text].map(|text| writer.text(&text));
    writer.rows(Tag::Statements, &[StatementRow { process, file, text, line, column }]);
}
