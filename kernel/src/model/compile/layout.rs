//! Where each variable and channel lies in a state.

use alloc::{vec, vec::Vec};

use super::usage::Usage;
use crate::model::bytecode::Width;
use crate::model::ir::{ChannelShape, Model, TemplateId, Type, Variable, VariableId};
use crate::model::program::{Cell, Channel, NONE, Span};

/// Where a variable's cells are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// From this offset on, in row-major order.
    Stored(u32),
    /// Nowhere: they always hold the numbers of the channels that it declares, from this one on.
    Channels(u8),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub slots: Vec<Slot>,
    /// For each entry of `channels`, the variable and the element that declare it.
    pub declarers: Vec<(VariableId, u32)>,
    pub channels: Vec<Channel>,
    pub cells: Vec<Cell>,
    pub(super) globals_len: u32,
    pub(super) global_channels: u32,
    pub(super) dead: Span,
    /// For each template, the length of its frame and its range of `channels`.
    pub(super) frames: Vec<(u32, Span)>,
}

pub(crate) fn width_and_mask(ty: Type) -> (Width, i32) {
    match ty {
        Type::Unsigned(bits) => {
            let width = if bits <= 8 {
                Width::Byte
            } else if bits <= 16 {
                Width::Short
            } else {
                Width::Word
            };
            (width, (u32::MAX >> (32 - bits)) as i32)
        }
        Type::Signed(16) => (Width::SignedShort, -1),
        Type::Signed(_) => (Width::Word, -1),
        Type::Enumeration(_) | Type::Channel => (Width::Byte, 0xFF),
    }
}

pub(crate) fn cell_count(variable: &Variable) -> u32 {
    variable.dimensions.iter().product()
}

impl Layout {
    /// The front end has kept every size within the limits of the model.
    pub(super) fn new(model: &Model, usage: &Usage, header_len: u32, frame_header_len: u32) -> Self {
        let mut layout = Self { slots: vec![Slot::Stored(NONE); model.variables.len()], ..Self::default() };
        let mut owned = vec![Vec::new(); model.templates.len() + 1];
        for (index, variable) in model.variables.iter().enumerate() {
            owned[variable.owner.map_or(0, |TemplateId(owner)| owner as usize + 1)].push(index);
        }

        let (dead, live): (Vec<usize>, Vec<usize>) =
            owned[0].iter().partition(|&&index| usage.is_dead[index] && model.variables[index].channel.is_none());
        layout.dead = Span { start: header_len, end: layout.place(model, usage, &dead, header_len) };
        layout.globals_len = layout.place(model, usage, &live, layout.dead.end);
        layout.global_channels = layout.channels.len() as u32;
        for locals in &owned[1..] {
            let start = layout.channels.len() as u32;
            let len = layout.place(model, usage, locals, frame_header_len);
            layout.frames.push((len, Span { start, end: layout.channels.len() as u32 }));
        }
        layout
    }

    /// Places the variables from `offset` on, and returns where they end.
    fn place(&mut self, model: &Model, usage: &Usage, variables: &[usize], mut offset: u32) -> u32 {
        for &index in variables {
            let variable = &model.variables[index];
            let start = offset;
            let is_constant = variable.channel.is_some() && variable.owner.is_none() && !usage.is_changed[index];
            if is_constant {
                self.slots[index] = Slot::Channels(self.channels.len() as u8 + 1);
            } else {
                self.slots[index] = Slot::Stored(start);
                offset += cell_count(variable) * width_and_mask(variable.ty).0.len() as u32;
            }
            let Some(shape) = &variable.channel else { continue };
            let (fields, message_len) = self.add_fields(shape);
            let length_width = if shape.capacity < 256 { Width::Byte } else { Width::Short };
            for element in 0..cell_count(variable) {
                let (variable, capacity) = (if is_constant { NONE } else { start + element }, shape.capacity);
                self.channels.push(Channel {
                    variable,
                    offset,
                    capacity,
                    message_len,
                    length_width,
                    fields,
                    padding: [0; 3],
                });
                self.declarers.push((VariableId(index as u32), element));
                offset += if capacity == 0 { 0 } else { length_width.len() as u32 + capacity * message_len };
            }
        }
        offset
    }

    fn add_fields(&mut self, shape: &ChannelShape) -> (Span, u32) {
        let (start, mut offset) = (self.cells.len() as u32, 0);
        for (width, mask) in shape.fields.iter().map(|&ty| width_and_mask(ty)) {
            self.cells.push(Cell { offset, mask, width, padding: [0; 3] });
            offset += width.len() as u32;
        }
        (Span { start, end: self.cells.len() as u32 }, offset)
    }

    pub(super) fn add_parameters(&mut self, model: &Model, parameters: &[VariableId]) -> Span {
        let start = self.cells.len() as u32;
        for id in parameters {
            let variable = &model.variables[id.index()];
            let (width, mask) = width_and_mask(variable.ty);
            let offsets = (0..cell_count(variable)).map(|element| self.offset(*id) + element * width.len() as u32);
            let cells: Vec<Cell> = offsets.map(|offset| Cell { offset, mask, width, padding: [0; 3] }).collect();
            self.cells.extend(cells);
        }
        Span { start, end: self.cells.len() as u32 }
    }

    /// Of a variable that is stored.
    pub(super) fn offset(&self, variable: VariableId) -> u32 {
        if let Slot::Stored(offset) = self.slots[variable.index()] { offset } else { NONE }
    }
}
