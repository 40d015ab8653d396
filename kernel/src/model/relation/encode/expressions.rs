//! Expressions as words, each with the condition under which it faults.

use super::layout::CellId;
use super::state::State;
use super::{Encoder, subexpressions};
use crate::logic::{Term, WordOp};
use crate::memory::{Fallible, GiveUp, List};
use crate::model::ir::{BinaryOp, Cell, Expr, ExprId, UnaryOp};

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    /// Of no meaning where it faults.
    pub term: Term,
    pub faults: Term,
}

/// Gives the values of expressions that have been evaluated.
pub(super) type Operands<'a> = &'a dyn Fn(ExprId) -> Value;

impl Encoder<'_> {
    /// Evaluates the roots, and gives their values to `user`.
    pub(super) fn with_values<T>(
        &mut self,
        state: &State,
        roots: &[ExprId],
        user: impl FnOnce(&mut Self, Operands) -> Fallible<T>,
    ) -> Fallible<T> {
        let mut values = List::new(self.terms.budget());
        roots.iter().try_for_each(|&root| values.push(self.evaluate(state, root)?))?;
        user(self, &|id| values[roots.iter().position(|&root| root == id).unwrap_or(0)])
    }

    pub(super) fn evaluate(&mut self, state: &State, root: ExprId) -> Fallible<Value> {
        let (model, budget) = (self.model, &self.terms.budget().clone());
        let (ids, mut values) = (subexpressions(model, root, budget)?, List::new(budget));
        for &id in &ids {
            let of = &|id: ExprId| values[ids.partition_point(|&other| other < id.0)];
            values.push(self.node(state, &model.expressions[id as usize], of)?)?;
        }
        values.pop().ok_or(GiveUp::Undecided)
    }

    /// The value is a formula.
    pub(super) fn test(&mut self, state: &State, condition: ExprId) -> Fallible<Value> {
        let value = self.evaluate(state, condition)?;
        Ok(Value { term: self.truth(value)?, ..value })
    }

    /// Evaluates for a step, which faults if the expression does.
    pub(super) fn compute(&mut self, state: &mut State, expression: ExprId) -> Fallible<Term> {
        let value = self.evaluate(state, expression)?;
        self.fault(state, value.faults).map(|()| value.term)
    }

    fn truth(&mut self, value: Value) -> Fallible<Term> {
        self.is(value.term, 0).map(|is_zero| !is_zero)
    }

    /// The word of the first case that holds, or else `otherwise`.
    fn first_of(&mut self, cases: &[(Term, i32)], otherwise: i32) -> Fallible<Term> {
        cases.iter().rev().try_fold(self.terms.word(otherwise)?, |rest, &(condition, value)| {
            self.terms.word(value).and_then(|value| self.terms.if_then_else(condition, value, rest))
        })
    }

    fn number(&mut self, formula: Term) -> Fallible<Term> {
        self.first_of(&[(formula, 1)], 0)
    }

    fn node(&mut self, state: &State, expression: &Expr, of: Operands) -> Fallible<Value> {
        let mut faults = Term::FALSE;
        let term = match *expression {
            Expr::Constant(value) => self.terms.word(value)?,
            Expr::Load(ref cell) => return self.load(state, state.runner, cell, of),
            Expr::Remote { ref cell, .. } if self.model.variables[cell.variable.index()].owner.is_none() => {
                return self.load(state, None, cell, of);
            }
            Expr::Remote { process, ref cell } => return self.load_remote(state, of(process), cell, of),
            Expr::Unary(op, operand) => {
                let (op, other) = match op {
                    UnaryOp::Negate => (BinaryOp::Subtract, 0),
                    UnaryOp::Not => (BinaryOp::Equal, 0),
                    UnaryOp::Complement => (BinaryOp::BitXor, -1),
                };
                let other = Value { term: self.terms.word(other)?, faults };
                return self.binary(op, other, of(operand));
            }
            Expr::Binary(op, a, b) => return self.binary(op, of(a), of(b)),
            Expr::And(a, b) | Expr::Or(a, b) => {
                let is_or = matches!(expression, Expr::Or(..));
                let (goes_on, second) = (self.truth(of(a))?.negated_if(is_or), self.truth(of(b))?);
                faults = self.terms.and(goes_on, of(b).faults).and_then(|late| self.terms.or(of(a).faults, late))?;
                self.terms.if_then_else(goes_on, second, is_or.into()).and_then(|truth| self.number(truth))?
            }
            Expr::Conditional { condition, then, otherwise } => {
                let (truth, then, otherwise) = (self.truth(of(condition))?, of(then), of(otherwise));
                let late = self.terms.if_then_else(truth, then.faults, otherwise.faults)?;
                faults = self.terms.or(of(condition).faults, late)?;
                self.terms.if_then_else(truth, then.term, otherwise.term)?
            }
            Expr::Length(channel) => return self.length(state, of(channel)),
            Expr::Full(channel) => {
                let queues = self.queues(state, of(channel))?;
                faults = queues.faults;
                self.is_full(state, &queues).and_then(|is_full| self.number(is_full))?
            }
            Expr::Poll(ref pattern) => {
                let search = self.search(state, pattern, true, None, of)?;
                faults = search.faults;
                self.number(search.succeeds)?
            }
            Expr::OwnProcess => self.terms.word(state.runner.map_or(0, |it| self.roster.instances[it].pid as i32))?,
            Expr::LastProcess => self.get(state, self.layout.last),
            Expr::Timeout => self.number(state.timeout)?,
            Expr::Enabled(_) => return self.refuse("`enabled`"),
            Expr::At { process, .. } | Expr::LocationNumber(process) | Expr::Priority(process) => {
                faults = of(process).faults;
                self.about_processes(state, expression, Some(of(process).term))?
            }
            Expr::ProcessCount | Expr::NoProgress | Expr::FirstProcess(_) => {
                self.about_processes(state, expression, None)?
            }
        };
        Ok(Value { term, faults })
    }

    /// An expression about the places of all processes, or of the one that `named` numbers.
    fn about_processes(&mut self, state: &State, expression: &Expr, named: Option<Term>) -> Fallible<Term> {
        let (locations, count) = (&self.model.locations, self.layout.counters.len() as u32);
        let mut cases = List::new(self.terms.budget());
        for pid in 0..count {
            let is_named = named.map_or(Ok(Term::TRUE), |named| self.is(named, pid as i32))?;
            let mut add =
                |this: &mut Self, condition: Term, value| cases.push((this.terms.and(is_named, condition)?, value));
            let (condition, value) = match *expression {
                _ if is_named == Term::FALSE => continue,
                Expr::At { location, .. } => (self.is_at(state, pid, Some(location))?, 1),
                Expr::Priority(_) => (!self.is_at(state, pid, None)?, 1),
                Expr::ProcessCount => (self.is_at(state, pid, None)?, pid as i32),
                Expr::NoProgress => (self.is_among(state, pid, &|at| locations[at.index()].progress)?, 0),
                Expr::FirstProcess(own) => {
                    (self.is_among(state, pid, &|at| locations[at.index()].template == own)?, pid as i32)
                }
                _ => {
                    for &location in self.layout.counters[pid as usize].places.iter().flatten() {
                        let is_there = self.is_at(state, pid, Some(location))?;
                        add(self, is_there, locations[location.index()].number as i32)?;
                    }
                    continue;
                }
            };
            add(self, condition, value)?;
        }
        let otherwise = match expression {
            Expr::ProcessCount => count as i32,
            Expr::NoProgress => 1,
            Expr::FirstProcess(_) => -1,
            _ => 0,
        };
        self.first_of(&cases, otherwise)
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Fallible<Value> {
        use BinaryOp::*;
        let by_zero = if matches!(op, Divide | Remainder) { self.is(b.term, 0)? } else { Term::FALSE };
        let (faults, a, b) = (self.terms.any(&[a.faults, b.faults, by_zero])?, a.term, b.term);
        let op = match op {
            Add => WordOp::Add,
            Subtract => WordOp::Subtract,
            Multiply => WordOp::Multiply,
            Divide => WordOp::Divide,
            Remainder => WordOp::Remainder,
            BitAnd => WordOp::And,
            BitOr => WordOp::Or,
            BitXor => WordOp::Xor,
            ShiftLeft => WordOp::ShiftLeft,
            ShiftRight => WordOp::ShiftRight,
            Equal | NotEqual | Less | GreaterOrEqual | Greater | LessOrEqual => {
                let truth = match (op, self.terms.word_of(a), self.terms.word_of(b)) {
                    (Equal | NotEqual, Some(constant), _) => self.is(b, constant)?,
                    (Equal | NotEqual, _, Some(constant)) => self.is(a, constant)?,
                    (Equal | NotEqual, ..) => self.terms.equal(a, b)?,
                    (Less | GreaterOrEqual, ..) => self.terms.less(a, b)?,
                    _ => self.terms.less(b, a)?,
                };
                let truth = truth.negated_if(matches!(op, NotEqual | GreaterOrEqual | LessOrEqual));
                return Ok(Value { term: self.number(truth)?, faults });
            }
        };
        Ok(Value { term: self.terms.words(op, a, b)?, faults })
    }

    /// The first cell of a variable that is global, or of the instance.
    pub(super) fn start(&self, instance: Option<usize>, variable: u32) -> Fallible<CellId> {
        let own = instance.and_then(|instance| self.layout.frames[instance].start(variable));
        own.or(self.layout.globals.start(variable)).ok_or(GiveUp::Undecided)
    }

    /// The cells that the indices may select, each with its condition, and when they fault instead.
    pub(super) fn select(
        &mut self,
        instance: Option<usize>,
        cell: &Cell,
        of: Operands,
    ) -> Fallible<(List<(Term, CellId)>, Term)> {
        let (budget, start) = (&self.terms.budget().clone(), self.start(instance, cell.variable.0)?);
        let (mut elements, mut faults) = (List::of(budget, &[(Term::TRUE, 0)])?, Term::FALSE);
        for (&index, &len) in cell.indices.iter().zip(&self.model.variables[cell.variable.index()].dimensions) {
            let (index, zero, end) = (of(index), self.terms.word(0)?, self.terms.word(len as i32)?);
            let (is_low, is_high) = (self.terms.less(index.term, zero)?, !self.terms.less(index.term, end)?);
            faults = self.terms.any(&[faults, index.faults, is_low, is_high])?;
            let known = self.terms.word_of(index.term).map(|known| known as u32);
            let (rows, values) =
                (elements.take(), known.map_or(0..len, |known| known..len.min(known.saturating_add(1))));
            for &(condition, row) in &rows {
                for value in values.clone() {
                    let condition = self.is(index.term, value as i32).and_then(|own| self.terms.and(condition, own))?;
                    elements.extend((condition != Term::FALSE).then_some((condition, row * len + value)))?;
                }
            }
        }
        elements.iter_mut().for_each(|element| element.1 += start);
        Ok((elements, faults))
    }

    /// The content of the cell whose condition holds, or of the last.
    pub(super) fn read(&mut self, state: &State, cells: &[(Term, CellId)]) -> Fallible<Term> {
        let Some((last, others)) = cells.split_last() else { return self.terms.word(0) };
        others.iter().rev().try_fold(self.get(state, last.1), |rest, &(condition, cell)| {
            self.terms.if_then_else(condition, self.get(state, cell), rest)
        })
    }

    fn load(&mut self, state: &State, instance: Option<usize>, cell: &Cell, of: Operands) -> Fallible<Value> {
        let (cells, faults) = self.select(instance, cell, of)?;
        Ok(Value { term: self.read(state, &cells)?, faults })
    }

    fn load_remote(&mut self, state: &State, process: Value, cell: &Cell, of: Operands) -> Fallible<Value> {
        let (owner, mut value) = (self.model.variables[cell.variable.index()].owner, process);
        value.term = self.terms.word(0)?;
        for (index, instance) in self.roster.instances.iter().enumerate().filter(|it| Some(it.1.template) == owner) {
            let (is_named, is_alive) = (self.is(process.term, instance.pid as i32)?, self.is_alive(state, index)?);
            let (is_it, own) = (self.terms.and(is_named, is_alive)?, self.load(state, Some(index), cell, of)?);
            value.term = self.terms.if_then_else(is_it, own.term, value.term)?;
            value.faults = self.terms.and(is_it, own.faults).and_then(|own| self.terms.or(value.faults, own))?;
        }
        Ok(value)
    }
}
