//! The statements that are one step each.

use alloc::{boxed::Box, format, vec, vec::Vec};

use super::Parser;
use super::expressions::Form;
use crate::lang::promela::control::{Idle, Node, Shape, Step, Target};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::Token;
use crate::model::ir::{Action, BinaryOp, Cell, Effect, Expr, ExprId, Piece, Role, StatementId, Type};

impl Parser<'_> {
    /// The step that runs from the token at `start` to the last one taken.
    pub(super) fn step(&mut self, start: usize, action: Action, effects: Vec<Effect>) -> Fallible<Node> {
        let statement = self.statement_from(start, true)?;
        Ok(step_node(self.tokens[start], statement, action, effects))
    }

    pub(super) fn jump(&mut self) -> Fallible<Node> {
        let (start, at) = (self.position, self.take());
        let target = match self.text(at) {
            "goto" => {
                let name = self.name("a label")?;
                Target::Named(name, self.process.labels.jump(name, self.process.scope))
            }
            _ => Target::Break(self.process.exit.ok_or_else(|| Problem::new(at, "this `break` is not in a loop"))?),
        };
        // Most jumps cost no step, and must not be reported as never reached.
        Ok(Node::new(at, Shape::Jump(self.statement_from(start, false)?, target)))
    }

    pub(super) fn simple_statement(&mut self) -> Fallible<Node> {
        let (start, at) = (self.position, self.token());
        self.process.may_run = self.role() == Some(Role::Process);
        let (action, mut effects, idle) = self.action()?;
        self.process.may_run = false;
        if let Some((_, spawn)) = self.process.spawn.take() {
            effects.insert(0, spawn);
        }
        match self.role() {
            Some(Role::Monitor) if !matches!(action, Action::Send { .. } | Action::Receive { .. }) => {
                return Err(Problem::new(at, "a trace assertion holds only sends, receives and control flow"));
            }
            Some(Role::Claim) if matches!(&effects[..], [Effect::Assign(cell, _)] if self.is_global(cell)) => {
                self.findings.warn(Problem::new(at, "this never claim changes a variable of the model"));
            }
            _ => {}
        }
        let mut node = self.step(start, action, effects)?;
        if let Shape::Step(step) = &mut node.shape {
            step.idle = idle;
        }
        Ok(node)
    }

    fn is_global(&self, cell: &Cell) -> bool {
        cell.variable.index() < self.units.variables_before_body
    }

    fn action(&mut self) -> Fallible<(Action, Vec<Effect>, Idle)> {
        let (start, at) = (self.position, self.token());
        let effect = match (self.peek(), self.peek_at(1)) {
            ("else", _) => {
                self.take();
                return Ok((Action::Else, Vec::new(), Idle::No));
            }
            (keyword @ ("printf" | "printm"), _) => {
                self.take();
                let effects = self.between("(", ")", if keyword == "printf" { Self::printf } else { Self::printm })?;
                return Ok((Action::Always, effects, Idle::Print));
            }
            ("assert", _) => {
                self.take();
                Effect::Assert(self.expression()?.id)
            }
            ("return", _) => {
                self.take();
                Effect::Assign(self.result_cell(at)?, self.expression()?.id)
            }
            ("_", "=") => {
                self.position += 2;
                Effect::Discard(self.expression()?.id)
            }
            ("set_priority", _) | ("_priority", "=" | "++" | "--") => self.set_priority()?,
            _ if self.at_variable() => {
                let reference = self.reference()?;
                match (self.peek(), self.peek_at(1)) {
                    ("=" | "++" | "--", _) => {
                        let (cell, ty) = self.scalar(reference)?;
                        // Spin checks no types in the fields of records.
                        let is_field = self.model.variables[cell.variable.index()].name.contains('.');
                        Effect::Assign(cell.clone(), self.update(Expr::Load(cell), (!is_field).then_some(ty))?)
                    }
                    ("?" | "??", "[") => return self.condition(start),
                    ("!" | "!!", _) if self.peek_on_line().is_empty() => return self.condition(start),
                    ("!" | "!!" | "?" | "??", _) => return Ok((self.communication(reference)?, Vec::new(), Idle::No)),
                    (operator @ ("+" | "-" | "*" | "/" | "%" | "|" | "&" | "^"), "=") => {
                        let problem = Problem::new(self.token(), format!("Promela has no `{operator}=`"));
                        return Err(problem.help(format!("write `{0} = {0} {operator} ...`", self.quote(start))));
                    }
                    _ => return self.condition(start),
                }
            }
            _ => return self.condition(start),
        };
        Ok((Action::Always, vec![effect], Idle::No))
    }

    /// An expression as a statement, read again from `start`.
    fn condition(&mut self, start: usize) -> Fallible<(Action, Vec<Effect>, Idle)> {
        self.position = start;
        let term = self.expression()?;
        if let Some((run, _)) = self.process.spawn.as_ref().filter(|_| term.form != Form::Run) {
            return Err(
                Problem::new(*run, "`run` cannot be part of a condition").help("make it a statement of its own")
            );
        }
        let value = self.value_of(term.id);
        let always = term.form == Form::Run || value.is_some_and(|value| value != 0);
        let idle = if value == Some(1) && matches!(term.form, Form::Literal(_)) { Idle::Skip } else { Idle::No };
        Ok((if always { Action::Always } else { Action::When(term.id) }, Vec::new(), idle))
    }

    /// The value that `=`, `++` or `--` gives to something that holds `old`.
    fn update(&mut self, old: Expr, ty: Option<Type>) -> Fallible<ExprId> {
        let at = self.take();
        let (id, form) = match self.text(at) {
            "=" => self.expression().map(|term| (term.id, term.form))?,
            "++" => (self.with_constant(old, BinaryOp::Add, 1), Form::Literal(None)),
            _ => (self.with_constant(old, BinaryOp::Subtract, 1), Form::Literal(None)),
        };
        match (ty, form) {
            (Some(Type::Channel), Form::Literal(_)) => Err(Problem::new(at, "a channel is not a number")),
            (Some(Type::Enumeration(wanted @ 1..)), Form::Literal(Some(given))) if wanted != given => {
                Err(Problem::new(at, "the name and the variable are of different `mtype`s"))
            }
            _ => Ok(id),
        }
    }

    fn set_priority(&mut self) -> Fallible<Effect> {
        self.model.prioritised = true;
        if self.eat("set_priority") {
            return self.between("(", ")", |this| {
                let process = this.expression()?.id;
                this.expect(",")?;
                Ok(Effect::SetPriority { process, priority: this.expression()?.id })
            });
        }
        let own = self.own_process();
        let process = self.add(own);
        self.take();
        Ok(Effect::SetPriority { process, priority: self.update(Expr::Priority(process), None)? })
    }
}

pub(super) fn step_node(at: Token, statement: StatementId, action: Action, effects: Vec<Effect>) -> Node {
    let operands = match &action {
        Action::Send { values, .. } => values.len(),
        Action::Receive { pattern, .. } => 4 * pattern.fields.len(),
        _ => 0,
    };
    let piece_parts = |piece: &Piece| if let Piece::Text(text) = piece { 1 + text.len() / 16 } else { 1 };
    let effect_parts = |effect: &Effect| match effect {
        Effect::Print(pieces) => pieces.iter().map(piece_parts).sum(),
        Effect::Spawn { arguments, .. } => arguments.len(),
        _ => 1,
    };
    let parts = operands + effects.iter().map(effect_parts).sum::<usize>();
    Node::new(at, Shape::Step(Box::new(Step { statement, action, effects, idle: Idle::No, parts })))
}
