//! Reads the variables and channels of a state by name.

use alloc::{format, string::String, string::ToString, vec, vec::Vec};

use crate::check::explosion::{Part, PartVisitor};
use crate::check::{ContributorKind, Model, Value};
use crate::model::compile::{Slot, cell_count, width_and_mask};
use crate::model::ir::{self, Cell, Expr, Type, VariableId};
use crate::model::machine::Queue;
use crate::model::program::Program;

/// The globals, or the frame of one process.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub pid: Option<u32>,
    base: usize,
    pub location: Option<usize>,
}

/// A channel that exists in the state.
#[derive(Clone, Copy)]
struct Channel {
    owner: Owner,
    /// Into the layout's channels.
    index: usize,
}

pub(super) struct Snapshot<'a> {
    model: &'a Model,
    program: Program<'a>,
    state: &'a [u8],
    /// The globals first, then each process.
    pub owners: Vec<Owner>,
    /// By number, less one.
    channels: Vec<Channel>,
}

pub(super) fn enumerator(model: &ir::Model, enumeration: u32, value: i32) -> String {
    let names = model.enumerations.get(enumeration as usize).map_or(&[][..], |it| &it.names);
    names.get((value as usize).wrapping_sub(1)).cloned().unwrap_or_else(|| value.to_string())
}

impl<'a> Snapshot<'a> {
    /// An empty state has nothing in it.
    pub fn new(model: &'a Model, state: &'a [u8]) -> Self {
        let program = model.0.bytecode.program();
        let (mut owners, mut channels) = (Vec::new(), Vec::new());
        if !state.is_empty() {
            let owner = Owner { pid: None, base: 0, location: None };
            owners.push(owner);
            channels.extend((0..program.header.global_channels as usize).map(|index| Channel { owner, index }));
            for (pid, (base, location)) in (0..).zip(program.frames(state)) {
                let owner = Owner { pid: Some(pid), base, location: Some(location as usize) };
                let template = &program.templates[program.locations[location as usize].template as usize];
                owners.push(owner);
                channels.extend(template.channels.range().map(|index| Channel { owner, index }));
            }
        }
        Self { model, program, state, owners, channels }
    }

    pub fn template_of(&self, owner: Owner) -> Option<ir::TemplateId> {
        owner.location.map(|location| self.model.ir().locations[location].template)
    }

    fn read(&self, owner: Owner, id: VariableId, element: u32) -> i32 {
        let (width, _) = width_and_mask(self.model.ir().variables[id.index()].ty);
        match self.model.0.bytecode.layout.slots[id.index()] {
            Slot::Stored(offset) => {
                width.read(self.state, owner.base + offset as usize + element as usize * width.len())
            }
            Slot::Channels(first) => i32::from(first) + element as i32,
        }
    }

    fn channel(&self, number: i32) -> Option<Channel> {
        self.channels.get((number as usize).wrapping_sub(1)).copied()
    }

    pub fn channel_name(&self, number: i32) -> String {
        self.channel(number).map_or_else(
            || if number == 0 { "no channel".into() } else { format!("channel {number}") },
            |channel| {
                let (variable, element) = self.model.0.bytecode.layout.declarers[channel.index];
                self.model.ir().variables[variable.index()].element_name(element)
            },
        )
    }

    fn show(&self, ty: Type, value: i32) -> String {
        match ty {
            Type::Enumeration(enumeration) => enumerator(self.model.ir(), enumeration, value),
            Type::Channel => self.channel_name(value),
            Type::Unsigned(_) => (value as u32).to_string(),
            Type::Signed(_) => value.to_string(),
        }
    }

    /// A message of the channel with this number.
    pub fn message(&self, number: i32, values: impl Iterator<Item = i32>) -> String {
        let declarer = self.channel(number).map(|channel| self.model.0.bytecode.layout.declarers[channel.index].0);
        let shape = declarer.and_then(|variable| self.model.ir().variables[variable.index()].channel.as_ref());
        let types = shape.map_or(&[][..], |shape| &shape.fields);
        let fields: Vec<String> = types.iter().zip(values).map(|(&ty, value)| self.show(ty, value)).collect();
        if fields.len() == 1 { fields.concat() } else { format!("({})", fields.join(", ")) }
    }

    fn queue(&self, channel: Channel) -> Queue<'a> {
        Queue::new(&self.program.channels[channel.index], channel.owner.base)
    }

    /// The messages of a buffered channel.
    fn contents(&self, number: i32) -> Option<Value> {
        let channel = self.channel(number)?;
        let queue = Some(self.queue(channel)).filter(|queue| !queue.is_rendezvous())?;
        let fields = &self.program.cells[queue.shape.fields.range()];
        let message = |at| self.message(number, fields.iter().map(|field| queue.field(self.state, at, field)));
        let messages: Vec<String> = (0..queue.len(self.state)).map(message).collect();
        Some(Value {
            name: self.channel_name(number),
            pid: channel.owner.pid,
            value: format!("[{}]", messages.join(", ")),
        })
    }

    fn value(&self, owner: Owner, id: VariableId, element: u32) -> Value {
        let variable = &self.model.ir().variables[id.index()];
        let value = self.show(variable.ty, self.read(owner, id, element));
        Value { name: variable.element_name(element), pid: owner.pid, value }
    }

    fn cells(&self, owner: Owner) -> impl Iterator<Item = (VariableId, u32)> {
        let template = self.template_of(owner);
        let variables = (0..).zip(&self.model.ir().variables).filter(move |(_, variable)| variable.owner == template);
        variables.flat_map(|(id, variable)| (0..cell_count(variable)).map(move |element| (VariableId(id), element)))
    }

    pub fn globals(&self) -> Vec<Value> {
        let Some(&owner) = self.owners.first() else { return Vec::new() };
        let is_plain = |&(id, _): &(VariableId, u32)| self.model.ir().variables[id.index()].channel.is_none();
        let variables = self.cells(owner).filter(is_plain).map(|(id, element)| self.value(owner, id, element));
        variables
            .chain((1..=self.program.header.global_channels).filter_map(|number| self.contents(number as i32)))
            .collect()
    }

    /// The variables of every process, and then their channels.
    pub fn locals(&self) -> Vec<Value> {
        let is_plain = |&(id, _): &(VariableId, u32)| self.model.ir().variables[id.index()].channel.is_none();
        let variables = self.owners.iter().skip(1).flat_map(|&owner| {
            self.cells(owner).filter(is_plain).map(move |(id, element)| self.value(owner, id, element))
        });
        let channels = self.program.header.global_channels as usize + 1..=self.channels.len();
        variables.chain(channels.filter_map(|number| self.contents(number as i32))).collect()
    }

    /// Visits each variable, channel and process.
    pub fn parts(&self, visit: &mut PartVisitor) {
        let (variables, layout) = (&self.model.ir().variables, &self.model.0.bytecode.layout);
        for &owner @ Owner { pid, base, location } in &self.owners {
            let template = self.template_of(owner);
            for (index, (variable, slot)) in (0..).zip(variables.iter().zip(&layout.slots)) {
                if let (true, &Slot::Stored(offset)) = (variable.owner == template, slot) {
                    let len = cell_count(variable) as usize * width_and_mask(variable.ty).0.len();
                    visit(
                        Part { kind: ContributorKind::Variable, pid, index },
                        &self.state[base + offset as usize..][..len],
                    );
                }
            }
            if let (Some(location), Some(ir::TemplateId(index))) = (location, template) {
                let frame = &self.state[base..][..self.program.locations[location].frame_len as usize];
                visit(Part { kind: ContributorKind::Process, pid, index }, frame);
            }
        }
        for &channel in &self.channels {
            let part = Part { kind: ContributorKind::Channel, pid: channel.owner.pid, index: channel.index as u32 };
            visit(part, self.queue(channel).bytes(self.state));
        }
    }

    pub fn part_name(model: &Model, Part { kind, index, .. }: Part) -> String {
        match kind {
            ContributorKind::Variable => model.ir().variables[index as usize].name.clone(),
            ContributorKind::Process => model.ir().templates[index as usize].name.clone(),
            ContributorKind::Channel => {
                let (variable, element) = model.0.bytecode.layout.declarers[index as usize];
                model.ir().variables[variable.index()].element_name(element)
            }
        }
    }

    /// What differs from an earlier state: among the globals, the variables of one process, and the channels.
    pub fn changes_since(&self, before: &Snapshot, pid: u8) -> Vec<Value> {
        let mut changes = Vec::new();
        for index in [0, usize::from(pid) + 1] {
            if let (Some(&owner), Some(&earlier)) = (self.owners.get(index), before.owners.get(index)) {
                let differs = |&(id, element): &(VariableId, u32)| {
                    self.read(owner, id, element) != before.read(earlier, id, element)
                };
                changes.extend(self.cells(owner).filter(differs).map(|(id, element)| self.value(owner, id, element)));
            }
        }
        for (number, (&now, &then)) in (1..).zip(self.channels.iter().zip(&before.channels)) {
            if self.queue(now).bytes(self.state) != before.queue(then).bytes(before.state) {
                changes.extend(self.contents(number));
            }
        }
        changes
    }

    /// The values of a cell that a process reads: a channel's messages, or all elements if the index is not plain.
    pub fn values_of(&self, process: Owner, cell: &Cell) -> Vec<Value> {
        let Some(owner) = self.owner_of(process, cell.variable) else { return Vec::new() };
        let variable = &self.model.ir().variables[cell.variable.index()];
        let elements =
            self.element(process, cell, 0).map_or(0..cell_count(variable).min(16), |element| element..element + 1);
        let describe = |element| match variable.ty {
            Type::Channel => {
                let number = self.read(owner, cell.variable, element);
                let is_alias = self.channel_name(number) != variable.element_name(element);
                is_alias
                    .then(|| self.value(owner, cell.variable, element))
                    .into_iter()
                    .chain(self.contents(number))
                    .collect()
            }
            _ => vec![self.value(owner, cell.variable, element)],
        };
        elements.flat_map(describe).collect()
    }

    fn owner_of(&self, process: Owner, variable: VariableId) -> Option<Owner> {
        match self.model.ir().variables[variable.index()].owner {
            None => self.owners.first().copied(),
            template => (template == self.template_of(process)).then_some(process),
        }
    }

    fn element(&self, process: Owner, cell: &Cell, depth: u8) -> Option<u32> {
        let dimensions = &self.model.ir().variables[cell.variable.index()].dimensions;
        cell.indices.iter().zip(dimensions).try_fold(0, |element, (&index, &len)| {
            let index = self.index_value(process, index, depth + 1)? as u32;
            (index < len).then(|| element * len + index)
        })
    }

    /// The value of an index that is plain arithmetic.
    fn index_value(&self, process: Owner, id: ir::ExprId, depth: u8) -> Option<i32> {
        let operand = |id| self.index_value(process, id, depth + 1);
        match &self.model.ir().expressions[id.index()] {
            _ if depth > 8 => None,
            Expr::Constant(value) => Some(*value),
            Expr::OwnProcess => process.pid.map(|pid| pid as i32),
            Expr::Load(cell) => Some(self.read(
                self.owner_of(process, cell.variable)?,
                cell.variable,
                self.element(process, cell, depth)?,
            )),
            Expr::Unary(operator, inner) => Some(operator.apply(operand(*inner)?)),
            Expr::Binary(operator, left, right) => operator.apply(operand(*left)?, operand(*right)?),
            _ => None,
        }
    }
}
