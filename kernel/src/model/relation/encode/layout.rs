//! The cells of a state: which are variables of the relation, and what they are called.

use alloc::{format, string::String, vec, vec::Vec};
use core::ops::Range;

use super::constants::Known;
use super::roster::{Instance, Roster, can_end, owned};
use super::width;
use crate::logic::{Domain, Term, Terms, Width};
use crate::memory::{Charge, Fallible, List, Map};
use crate::model::compile::{cell_count, continues};
use crate::model::ir::{Action, ChannelShape, Control, Expr, LocationId, Model, TemplateId};
use crate::model::relation::Variable;

/// An index into [`Layout::cells`].
pub(super) type CellId = u32;

/// The globals, or the variables of an instance.
pub(super) struct Frame {
    /// For each variable of its own, in order, the variable's index and its first cell.
    starts: List<(u32, CellId)>,
    /// With those of its channels.
    pub cells: Range<CellId>,
}

pub(super) struct Queue<'m> {
    pub number: i32,
    pub shape: &'m ChannelShape,
    /// The instance that it lives and dies with.
    pub owner: Option<usize>,
    /// The cell of the variable that declares it.
    pub declarer: CellId,
    /// The messages follow. Slots that are not in use hold zeros.
    pub length: CellId,
}

/// The program counter of a process number.
pub(super) struct Counter {
    pub cell: CellId,
    /// What each value stands for. `None` is that there is no such process.
    pub places: List<Option<LocationId>>,
}

pub(super) struct Layout<'m> {
    /// The symbol of each cell, or its constant value.
    pub cells: List<Term>,
    /// For each cell, its variable's index if it is not constant.
    pub indices: List<Option<u32>>,
    pub variables: Vec<Variable>,
    pub enumerations: Vec<Vec<String>>,
    pub globals: Frame,
    /// For each instance.
    pub frames: List<Frame>,
    pub queues: List<Queue<'m>>,
    /// For each process number.
    pub counters: List<Counter>,
    /// One more than the number of the process that is in an atomic run and can go on; otherwise 0.
    pub holder: CellId,
    pub last: CellId,
    /// For each location, whether a process may come to it and keep control.
    pub is_held: List<bool>,
    pub charges: List<Charge>,
}

impl Frame {
    pub fn start(&self, variable: u32) -> Option<CellId> {
        self.starts.binary_search_by_key(&variable, |entry| entry.0).ok().map(|found| self.starts[found].1)
    }
}

impl Queue<'_> {
    pub fn is_rendezvous(&self) -> bool {
        self.shape.capacity == 0
    }

    pub fn field(&self, slot: u32, field: usize) -> CellId {
        self.length + 1 + slot * self.shape.fields.len() as u32 + field as u32
    }
}

pub(super) fn process_name(model: &Model, instance: &Instance) -> String {
    format!("{}[{}]", model.templates[instance.template.index()].name, instance.pid)
}

impl<'m> Layout<'m> {
    pub async fn new(model: &'m Model, roster: &Roster, terms: &mut Terms) -> Fallible<Self> {
        let budget = &terms.budget().clone();
        let mut layout = Self {
            cells: List::new(budget),
            indices: List::new(budget),
            variables: Vec::new(),
            enumerations: Vec::new(),
            globals: Frame { starts: List::new(budget), cells: 0..0 },
            frames: List::new(budget),
            queues: List::new(budget),
            counters: List::new(budget),
            holder: 0,
            last: 0,
            is_held: List::filled(budget, model.locations.len(), false)?,
            charges: List::new(budget),
        };
        let mut is_inside = List::filled(budget, model.locations.len(), false)?;
        for transition in model.locations.iter().flat_map(|location| &location.transitions) {
            match transition.action {
                Action::Sequence(entry) => is_inside[entry.index()] = true,
                Action::Exit => {}
                _ if continues(transition) => is_inside[transition.target.index()] = true,
                _ => layout.is_held[transition.target.index()] |= transition.then == Control::Hold,
            }
        }
        layout.globals = layout.add_frame(model, roster, None, terms).await?;
        let mut holders = vec![String::from("nobody")];
        for (index, instance) in roster.instances.iter().enumerate() {
            if instance.pid as usize == layout.counters.len() {
                holders.push(layout.add_counter(model, roster, instance.pid, &is_inside, terms)?);
            }
            let frame = layout.add_frame(model, roster, Some(index), terms).await?;
            layout.frames.push(frame)?;
        }
        let is_used = |template: TemplateId| roster.instances.iter().any(|instance| instance.template == template);
        if !model.locations.iter().zip(&layout.is_held).any(|(at, &is_held)| is_held && is_used(at.template)) {
            holders.truncate(1);
        }
        layout.holder = layout.add_enumerated("_atomic".into(), holders, terms)?;
        let unread = (!model.expressions.contains(&Expr::LastProcess)).then_some(0);
        layout.last = layout.add_word("_last".into(), Width::new(8, false), unread, terms)?;
        Ok(layout)
    }

    fn add(&mut self, name: String, symbol: Term, enumeration: Option<u32>, terms: &Terms) -> Fallible<CellId> {
        let is_variable = !terms.is_value(symbol);
        self.indices.push(is_variable.then_some(self.variables.len() as u32))?;
        if is_variable {
            self.charges.push(terms.budget().hold(2 * size_of::<Variable>() + name.capacity())?)?;
            self.variables.push(Variable { name, symbol, enumeration });
        }
        terms.budget().burn(32);
        self.cells.push(symbol).map(|()| self.cells.len() as u32 - 1)
    }

    fn add_word(&mut self, name: String, width: Width, constant: Known, terms: &mut Terms) -> Fallible<CellId> {
        let symbol = if let Some(value) = constant { terms.word(value) } else { terms.symbol(Domain::Words(width)) };
        self.add(name, symbol?, None, terms)
    }

    fn add_enumerated(&mut self, name: String, values: Vec<String>, terms: &mut Terms) -> Fallible<CellId> {
        let symbol = match values.len() as i32 {
            ..=1 => terms.integer(0)?,
            len => terms.symbol(Domain::Range(0.into(), (len - 1).into()))?,
        };
        self.charges.push(terms.budget().hold(values.iter().map(|value| 64 + value.capacity()).sum())?)?;
        self.enumerations.push(values);
        self.add(name, symbol, Some(self.enumerations.len() as u32 - 1), terms)
    }

    /// Returns the name of the process.
    fn add_counter(
        &mut self,
        model: &Model,
        roster: &Roster,
        pid: u32,
        is_inside: &[bool],
        terms: &mut Terms,
    ) -> Fallible<String> {
        let budget = &terms.budget().clone();
        let own = List::collect(budget, roster.instances.iter().filter(|instance| instance.pid == pid))?;
        let (mut places, mut names, mut lines) = (List::new(budget), Vec::new(), Map::new(budget));
        if pid as usize >= roster.initial || own.iter().any(|instance| can_end(model, instance.template)) {
            places.push(None)?;
            names.push("absent".into());
        }
        for (index, location) in model.locations.iter().enumerate() {
            if !is_inside[index] && own.iter().any(|instance| instance.template == location.template) {
                let first = location.transitions.iter().find(|transition| transition.escape == 0);
                let line = first.map_or(0, |transition| model.statements[transition.statement.index()].origin.line);
                let earlier = lines.get(line).unwrap_or(0);
                lines.insert(line, earlier + 1)?;
                names.push(if earlier == 0 { format!("line{line}") } else { format!("line{line}_{}", earlier + 1) });
                places.push(Some(LocationId(index as u32)))?;
            }
        }
        budget.burn(2 * model.locations.len());
        let name = if let [only] = *own { process_name(model, only) } else { format!("process[{pid}]") };
        let cell = self.add_enumerated(format!("{name}:_pc"), names, terms)?;
        self.counters.push(Counter { cell, places }).map(|()| name)
    }

    async fn add_frame(
        &mut self,
        model: &'m Model,
        roster: &Roster,
        owner: Option<usize>,
        terms: &mut Terms,
    ) -> Fallible<Frame> {
        let (budget, instance) = (&terms.budget().clone(), owner.map(|owner| &roster.instances[owner]));
        let prefix = instance.map_or(String::new(), |instance| process_name(model, instance) + ":");
        let mut known = instance.map_or(&roster.globals, |instance| &instance.cells).iter();
        let (start, mut starts, mut names) = (self.cells.len() as u32, List::new(budget), Vec::new());
        let (first_queue, mut number) = (self.queues.len(), instance.map_or(0, |it| it.older_channels as i32));
        for index in owned(model, instance.map(|instance| instance.template)) {
            let variable = &model.variables[index];
            starts.push((index as u32, self.cells.len() as u32))?;
            for (element, &value) in (0..cell_count(variable)).zip(&mut known) {
                let name = format!("{prefix}{}", variable.element_name(element));
                if let Some(shape) = &variable.channel {
                    number += 1;
                    self.queues.push(Queue { number, shape, owner, declarer: self.cells.len() as u32, length: 0 })?;
                    names.push(name.clone());
                }
                self.add_word(name, width(variable.ty), value.filter(|_| !roster.is_changed[index]), terms)?;
                budget.pause().await;
            }
        }
        for (queue, name) in (first_queue..).zip(names) {
            let shape = self.queues[queue].shape;
            let bits = Width::new(32 - shape.capacity.leading_zeros() as u8, false);
            self.queues[queue].length =
                self.add_word(format!("len({name})"), bits, (shape.capacity == 0).then_some(0), terms)?;
            for slot in 0..shape.capacity {
                for (field, &ty) in shape.fields.iter().enumerate() {
                    self.add_word(format!("{name}.slot[{slot}].field[{field}]"), width(ty), None, terms)?;
                }
                budget.pause().await;
            }
        }
        Ok(Frame { starts, cells: start..self.cells.len() as u32 })
    }
}
