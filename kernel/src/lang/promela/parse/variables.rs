//! Declared variables and records, their flattening into the model's variables, and references to their parts.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use hashbrown::HashMap;

use super::Parser;
use super::names::Meaning;
use crate::lang::promela::limits::model::{CHANNELS, FIELDS, STATE_BYTES};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Symbol, Token};
use crate::lang::suggest::did_you_mean;
use crate::model::ir::{Cell, ChannelShape, Effect, ExprId, Role, Type, Variable, VariableId};

pub(super) const BIT: Type = Type::Unsigned(1);
pub(super) const BYTE: Type = Type::Unsigned(8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    Scalar(Type),
    Record(usize),
}

pub(super) enum Initial {
    Zero,
    Value(ExprId),
    /// The last value fills the rest of the array.
    List(Vec<ExprId>),
    Channel(ChannelShape),
}

/// A variable, or a field of a record.
pub(super) struct Item {
    pub name: Token,
    pub base: Base,
    pub length: Option<u32>,
    pub initial: Initial,
    /// Its first flattened variable: in the model, or counted from the start of its record.
    pub first: u32,
}

#[derive(Default)]
pub(super) struct Record {
    pub fields: Vec<Rc<Item>>,
    pub by_name: HashMap<Symbol, Rc<Item>>,
    pub size: Size,
    pub depth: usize,
}

/// What something takes up once it is flattened. The sums saturate.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub variables: usize,
    pub cells: usize,
    pub bytes: usize,
    pub channels: usize,
}

impl Size {
    /// Adds `copies` of `other`, as an array does.
    pub fn add(&mut self, other: Size, copies: usize) {
        self.variables = self.variables.saturating_add(other.variables);
        self.cells = self.cells.saturating_add(other.cells.saturating_mul(copies));
        self.bytes = self.bytes.saturating_add(other.bytes.saturating_mul(copies));
        self.channels = self.channels.saturating_add(other.channels.saturating_mul(copies));
    }

    pub fn check(self, at: Token) -> Fallible<()> {
        CHANNELS.check(self.channels, at)?;
        STATE_BYTES.check(self.bytes, at)
    }
}

fn bytes(ty: Type) -> usize {
    match ty {
        Type::Unsigned(bits) | Type::Signed(bits) => usize::from(bits).div_ceil(8),
        Type::Enumeration(_) | Type::Channel => 1,
    }
}

/// A variable or a part of one, as the source names it.
pub(super) struct Reference {
    /// The last name in it.
    pub at: Token,
    pub item: Rc<Item>,
    /// Complete only for one scalar.
    pub cell: Cell,
    /// Whether it ends with an array that has no index.
    pub whole_array: bool,
}

impl Parser<'_> {
    pub(super) fn size_of_base(&self, base: Base) -> Size {
        match base {
            Base::Scalar(ty) => Size { variables: 1, cells: 1, bytes: bytes(ty), channels: 0 },
            Base::Record(record) => self.records[record].size,
        }
    }

    pub(super) fn size_of(&self, item: &Item) -> Size {
        let (mut element, mut size) = (self.size_of_base(item.base), Size::default());
        if let Initial::Channel(shape) = &item.initial {
            element.channels = 1;
            element.bytes += shape.capacity as usize * shape.fields.iter().map(|&ty| bytes(ty)).sum::<usize>();
        }
        size.add(element, item.length.unwrap_or(1) as usize);
        size
    }

    /// Adds a model variable for each scalar field of the item, and what initialises them to `effects`.
    pub(super) fn flatten(
        &mut self,
        item: &Item,
        mut variable: Variable,
        at: Token,
        effects: &mut Vec<Effect>,
    ) -> Fallible<()> {
        variable.name.push_str(self.text(item.name));
        if let Some(length) = item.length {
            variable.name.push_str("[]");
            variable.dimensions.push(length);
        }
        self.charge(variable.name.len() / 8 + variable.dimensions.len(), at)?;
        match item.base {
            Base::Record(record) => {
                variable.name.push('.');
                let fields = self.records[record].fields.clone();
                return fields.iter().try_for_each(|field| self.flatten(field, variable.clone(), at, effects));
            }
            // Spin packs a lone bit, but gives a byte to each in an array.
            Base::Scalar(BIT) if item.length.is_some() => variable.ty = BYTE,
            Base::Scalar(ty) => variable.ty = ty,
        }
        let id = VariableId(self.model.variables.len() as u32);
        match &item.initial {
            Initial::Zero => {}
            &Initial::Value(value) => effects.push(Effect::Fill(id, value)),
            Initial::List(values) => self.assign_list(id, &variable.dimensions, values, at, effects)?,
            Initial::Channel(shape) => {
                self.charge(shape.fields.len(), at)?;
                variable.channel = Some(shape.clone());
            }
        }
        self.model.variables.push(variable);
        Ok(())
    }

    /// A variable of the present process or a global, with all but its name and type.
    pub(super) fn blank_variable(&self, at: Token, transient: bool) -> Variable {
        let owner = self.process.template.filter(|_| self.role() == Some(Role::Process));
        let (name, origin) = (String::new(), self.origin(at));
        Variable { name, origin, ty: BYTE, dimensions: Vec::new(), owner, channel: None, transient }
    }

    /// Gives the values to each innermost array of the variable.
    fn assign_list(
        &mut self,
        variable: VariableId,
        dimensions: &[u32],
        values: &[ExprId],
        at: Token,
        effects: &mut Vec<Effect>,
    ) -> Fallible<()> {
        let (Some((&rest, values)), Some((&length, outer))) = (values.split_last(), dimensions.split_last()) else {
            return Ok(());
        };
        effects.push(Effect::Fill(variable, rest));
        for array in 0..outer.iter().product() {
            for (index, &value) in (0..length).zip(values) {
                self.charge(8 + dimensions.len(), at)?;
                let mut indices = alloc::vec![self.constant(index as i32)];
                let mut remainder: u32 = array;
                for dimension in outer.iter().rev() {
                    indices.insert(0, self.constant((remainder % dimension) as i32));
                    remainder /= dimension;
                }
                effects.push(Effect::Assign(Cell { variable, indices }, value));
            }
        }
        Ok(())
    }

    pub(super) fn at_variable(&self) -> bool {
        matches!(self.names.get(self.token()), Some(Meaning::Variable(_)))
    }

    pub(super) fn reference(&mut self) -> Fallible<Reference> {
        let at = self.name("a variable")?;
        let Some(Meaning::Variable(item)) = self.names.get(at).cloned() else { return Err(self.undeclared(at)) };
        let cell = Cell { variable: VariableId(item.first), indices: Vec::new() };
        let mut reference = Reference { at, item, cell, whole_array: false };
        loop {
            reference.whole_array = reference.item.length.is_some();
            if self.peek() == "[" {
                let index = self.between("[", "]", Self::expression)?.id;
                self.apply_index(&mut reference, index)?;
            }
            if !self.eat(".") {
                return Ok(reference);
            }
            self.select_field(&mut reference)?;
        }
    }

    fn apply_index(&self, reference: &mut Reference, index: ExprId) -> Fallible<()> {
        if core::mem::take(&mut reference.whole_array) {
            reference.cell.indices.push(index);
        } else if self.value_of(index) != Some(0) {
            // Spin lets `x[0]` stand for a scalar `x`.
            return Err(Problem::new(reference.at, format!("`{}` is not an array", self.text(reference.at))));
        }
        Ok(())
    }

    fn select_field(&mut self, reference: &mut Reference) -> Fallible<()> {
        self.require_index(reference)?;
        let name = self.name("the name of a field")?;
        let (outer, text) = (self.text(reference.at), self.text(name));
        let Base::Record(record) = reference.item.base else {
            return Err(Problem::new(reference.at, format!("`{outer}` has no fields")));
        };
        let record = &self.records[record];
        let Some(field) = record.by_name.get(&name.symbol) else {
            let known = record.fields.iter().map(|field| self.text(field.name));
            return Err(
                Problem::new(name, format!("`{outer}` has no field `{text}`")).suggest(did_you_mean(text, known))
            );
        };
        reference.cell.variable.0 += field.first;
        (reference.at, reference.item) = (name, field.clone());
        Ok(())
    }

    fn require_index(&self, reference: &Reference) -> Fallible<()> {
        if reference.whole_array {
            return Err(Problem::new(reference.at, format!("the array `{}` needs an index", self.text(reference.at))));
        }
        Ok(())
    }

    /// The one cell that the reference names, with its declared type.
    pub(super) fn scalar(&self, reference: Reference) -> Fallible<(Cell, Type)> {
        self.require_index(&reference)?;
        match reference.item.base {
            Base::Scalar(ty) => Ok((reference.cell, ty)),
            Base::Record(_) => {
                let problem = Problem::new(reference.at, format!("`{}` is a whole record", self.text(reference.at)));
                Err(problem.help("name one of its fields: only messages and `run` take a record whole"))
            }
        }
    }

    /// Every cell that the reference names, in the order of a message's fields.
    pub(super) fn cells(&mut self, reference: Reference) -> Fallible<Vec<(Cell, Type)>> {
        self.require_index(&reference)?;
        self.cells_of(reference.item.base, reference.cell, reference.at)
    }

    pub(super) fn cells_of(&mut self, base: Base, first: Cell, at: Token) -> Fallible<Vec<(Cell, Type)>> {
        FIELDS.check(self.size_of_base(base).cells, at)?;
        let (mut cells, mut pending) = (Vec::new(), alloc::vec![(base, first)]);
        while let Some((base, cell)) = pending.pop() {
            self.charge(8 + cell.indices.len(), at)?;
            let fields = match base {
                Base::Scalar(ty) => {
                    cells.push((cell, ty));
                    continue;
                }
                Base::Record(record) => self.records[record].fields.clone(),
            };
            for field in fields.iter().rev() {
                for index in (0..field.length.unwrap_or(1)).rev() {
                    let mut inner = cell.clone();
                    inner.variable.0 += field.first;
                    inner.indices.extend(field.length.map(|_| self.constant(index as i32)));
                    pending.push((field.base, inner));
                }
            }
        }
        Ok(cells)
    }
}
