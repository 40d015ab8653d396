//! What the parts of a model read and write.

use alloc::{vec, vec::Vec};

use super::ir::{Action, Cell, Effect, Expr, ExprId, Field, Model, Pattern, Piece, Transition, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access<'m> {
    Read(&'m Cell),
    /// `whole` when no earlier value of the variable survives.
    Write {
        variable: VariableId,
        whole: bool,
    },
    /// A change to channels, processes or priorities.
    Interfere,
}

/// Lists accesses in the order in which they happen.
pub(crate) struct Accesses<'m> {
    model: &'m Model,
    pub list: Vec<Access<'m>>,
}

impl<'m> Accesses<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, list: Vec::new() }
    }

    /// Those of a sequence belong to the transitions inside it.
    pub fn of_transition(model: &'m Model, transition: &'m Transition) -> Vec<Access<'m>> {
        let mut accesses = Self::new(model);
        accesses.action(&transition.action);
        transition.effects.iter().for_each(|effect| accesses.effect(effect));
        accesses.list
    }

    pub fn expression(&mut self, root: ExprId) {
        let mut open = vec![root];
        while let Some(id) = open.pop() {
            let expression = &self.model.expressions[id.index()];
            if let Expr::Load(cell) | Expr::Remote { cell, .. } = expression {
                self.list.push(Access::Read(cell));
            }
            let start = open.len();
            operands(expression, &mut open);
            open[start..].reverse();
        }
    }

    fn write(&mut self, cell: &'m Cell) {
        cell.indices.iter().for_each(|&index| self.expression(index));
        self.list.push(Access::Write { variable: cell.variable, whole: cell.indices.is_empty() });
    }

    pub fn action(&mut self, action: &'m Action) {
        match action {
            Action::When(condition) => self.expression(*condition),
            Action::Send { channel, values, .. } => {
                [channel].into_iter().chain(values).for_each(|&operand| self.expression(operand));
                self.list.push(Access::Interfere);
            }
            Action::Receive { pattern, keep } => {
                pattern_operands(pattern).for_each(|operand| self.expression(operand));
                for field in &pattern.fields {
                    if let Field::Store(cell) = field {
                        self.write(cell);
                    }
                }
                self.list.extend((!keep).then_some(Access::Interfere));
            }
            Action::Always | Action::Else | Action::Sequence(_) | Action::Exit => {}
        }
    }

    pub fn effect(&mut self, effect: &'m Effect) {
        match effect {
            Effect::Assign(cell, value) => {
                self.expression(*value);
                self.write(cell);
            }
            Effect::Fill(variable, value) => {
                self.expression(*value);
                self.list.push(Access::Write { variable: *variable, whole: true });
            }
            Effect::Assert(value) | Effect::Discard(value) => self.expression(*value),
            Effect::Print(pieces) => printed(pieces).for_each(|value| self.expression(value)),
            Effect::Spawn { arguments, .. } => {
                arguments.iter().for_each(|&argument| self.expression(argument));
                self.list.push(Access::Interfere);
            }
            Effect::SetPriority { process, priority } => {
                self.expression(*process);
                self.expression(*priority);
                self.list.push(Access::Interfere);
            }
        }
    }

    /// Those of initialisers and `provided` clauses: all that processes do outside their transitions.
    pub fn of_declarations(model: &'m Model) -> Vec<Access<'m>> {
        let mut accesses = Self::new(model);
        for template in &model.templates {
            template.setup.iter().for_each(|(_, effect)| accesses.effect(effect));
            template.provided.iter().for_each(|&(_, condition)| accesses.expression(condition));
        }
        accesses.list
    }
}

pub(crate) fn printed(pieces: &[Piece]) -> impl Iterator<Item = ExprId> {
    pieces.iter().filter_map(|piece| if let Piece::Value(value, _) = piece { Some(*value) } else { None })
}

pub(crate) fn pattern_operands(pattern: &Pattern) -> impl Iterator<Item = ExprId> {
    let matched =
        pattern.fields.iter().filter_map(|field| if let Field::Match(value) = field { Some(*value) } else { None });
    [pattern.channel].into_iter().chain(matched)
}

pub(crate) fn operands(expression: &Expr, into: &mut Vec<ExprId>) {
    match expression {
        Expr::Load(cell) => into.extend(&cell.indices),
        Expr::Remote { process, cell } => into.extend([process].into_iter().chain(&cell.indices)),
        Expr::Binary(_, left, right) | Expr::And(left, right) | Expr::Or(left, right) => into.extend([left, right]),
        Expr::Conditional { condition, then, otherwise } => into.extend([condition, then, otherwise]),
        Expr::Poll(pattern) => into.extend(pattern_operands(pattern)),
        Expr::Unary(_, operand)
        | Expr::Length(operand)
        | Expr::Full(operand)
        | Expr::At { process: operand, .. }
        | Expr::Enabled(operand)
        | Expr::LocationNumber(operand)
        | Expr::Priority(operand) => into.push(*operand),
        Expr::Constant(_)
        | Expr::OwnProcess
        | Expr::ProcessCount
        | Expr::LastProcess
        | Expr::Timeout
        | Expr::NoProgress
        | Expr::FirstProcess(_) => {}
    }
}
