//! Runs effects on values that are known or not, to learn what holds in every run.

use super::{subexpressions, width};
use crate::memory::{Budget, Fallible, List};
use crate::model::compile::cell_count;
use crate::model::ir::{Cell, Effect, Expr, ExprId, Model, VariableId};

pub(super) type Known = Option<i32>;

/// The cells of the globals, and of one process of each template.
pub(super) struct Constants<'m> {
    model: &'m Model,
    /// For each variable, where its cells start, and then their number.
    starts: List<u32>,
    pub cells: List<Known>,
    pub pid: u32,
    pub process_count: u32,
}

impl<'m> Constants<'m> {
    /// All cells are zero.
    pub fn new(model: &'m Model, budget: &Budget) -> Fallible<Self> {
        let mut starts = List::of(budget, &[0u32])?;
        for (index, variable) in model.variables.iter().enumerate() {
            starts.push(starts[index].saturating_add(cell_count(variable)))?;
        }
        let cells = List::filled(budget, starts[model.variables.len()] as usize, Some(0))?;
        Ok(Self { model, starts, cells, pid: 0, process_count: 0 })
    }

    pub fn span(&self, variable: usize) -> core::ops::Range<usize> {
        self.starts[variable] as usize..self.starts[variable + 1] as usize
    }

    fn place(&self, cell: &Cell, value: &dyn Fn(ExprId) -> Known) -> Option<usize> {
        let dimensions = &self.model.variables[cell.variable.index()].dimensions;
        let element = cell.indices.iter().zip(dimensions).try_fold(0, |element, (&index, &len)| {
            value(index).map(|index| index as u32).filter(|&index| index < len).map(|index| element * len + index)
        })?;
        Some(self.span(cell.variable.index()).start + element as usize)
    }

    /// The value, if the expression does not fault.
    pub fn value(&self, root: ExprId) -> Fallible<Known> {
        let budget = self.cells.budget();
        let (ids, mut values) = (subexpressions(self.model, root, budget)?, List::<Known>::new(budget));
        for &id in &ids {
            let of = |id: ExprId| values[ids.partition_point(|&other| other < id.0)];
            let truth = |id| of(id).map(|value| i32::from(value != 0));
            values.push(match self.model.expressions[id as usize] {
                Expr::Constant(value) => Some(value),
                Expr::Load(ref cell) => self.place(cell, &of).and_then(|place| self.cells[place]),
                Expr::Unary(op, a) => of(a).map(|a| op.apply(a)),
                Expr::Binary(op, a, b) => of(a).zip(of(b)).and_then(|(a, b)| op.apply(a, b)),
                Expr::And(a, b) if [truth(a), truth(b)].contains(&Some(0)) => Some(0),
                Expr::Or(a, b) if [truth(a), truth(b)].contains(&Some(1)) => Some(1),
                Expr::And(a, b) | Expr::Or(a, b) => truth(a).and(truth(b)),
                Expr::Conditional { condition, then, otherwise } => {
                    of(condition).and_then(|condition| of(if condition != 0 { then } else { otherwise }))
                }
                Expr::OwnProcess => Some(self.pid as i32),
                Expr::ProcessCount => Some(self.process_count as i32),
                _ => None,
            })?;
        }
        Ok(values.pop().flatten())
    }

    pub fn narrowed(&self, variable: VariableId, value: Known) -> Known {
        value.map(|value| width(self.model.variables[variable.index()].ty).narrow(value))
    }

    pub fn fill(&mut self, variable: VariableId, value: Known) {
        let (span, value) = (self.span(variable.index()), self.narrowed(variable, value));
        self.cells.budget().burn(span.len() / 8);
        self.cells[span].fill(value);
    }

    /// Does nothing for a spawn.
    pub fn perform(&mut self, effect: &Effect) -> Fallible<()> {
        match effect {
            &Effect::Fill(variable, value) => self.fill(variable, self.value(value)?),
            Effect::Assign(cell, value) => match self.place(cell, &|index| self.value(index).ok().flatten()) {
                Some(place) => self.cells[place] = self.narrowed(cell.variable, self.value(*value)?),
                None => self.fill(cell.variable, None),
            },
            _ => {}
        }
        Ok(())
    }
}
