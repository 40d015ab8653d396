//! The operands of expressions: constants, variables, built-in functions, `run` and remote references.

use alloc::{format, string::String, vec::Vec};

use super::Parser;
use super::expressions::{Form, Term};
use super::names::{Meaning, is_keyword};
use crate::lang::promela::lexer::character_value;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Kind, Token};
use crate::model::ir::{BinaryOp, Cell, Effect, Expr, ExprId, Role, TemplateId};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Fallible<Term> {
        if self.at_variable() {
            return self.variable_operand();
        }
        if let Some(literal) = self.literal()? {
            return Ok(literal);
        }
        let expr = match self.peek() {
            "run" => return self.run(),
            "len" | "full" | "nfull" | "empty" | "nempty" => return self.channel_function(),
            "enabled" | "pc_value" | "get_priority" => self.process_function(),
            _ => match self.units.process(self.token()) {
                Some(template) => self.remote(template),
                None => self.predefined(),
            },
        }?;
        Ok(Term { id: self.add(expr), form: Form::Computed })
    }

    fn variable_operand(&mut self) -> Fallible<Term> {
        let reference = self.reference()?;
        let (expr, form) = if matches!(self.peek(), "?" | "??") && self.peek_at(1) == "[" {
            (self.poll(reference)?, Form::Computed)
        } else {
            let (cell, ty) = self.scalar(reference)?;
            (Expr::Load(cell), Form::Variable(ty))
        };
        Ok(Term { id: self.add(expr), form })
    }

    /// Takes a constant that is written as one token, if one comes next.
    pub(super) fn literal(&mut self) -> Fallible<Option<Term>> {
        let (token, text) = (self.token(), self.peek());
        let (value, enumeration) = match (token.kind, text, self.names.get(token)) {
            (Kind::Number, ..) => (self.number(token)?, None),
            (Kind::Character, ..) => (character_value(token, text)?, None),
            (_, "true" | "skip", _) => (1, None),
            (_, "false", _) => (0, None),
            (.., Some(&Meaning::Constant { enumeration, value })) => (value, Some(enumeration)),
            _ => return Ok(None),
        };
        self.take();
        Ok(Some(Term { id: self.constant(value), form: Form::Literal(enumeration) }))
    }

    /// As in Spin, a number is read in 64 bits, and the low 32 are kept.
    fn number(&mut self, token: Token) -> Fallible<i32> {
        let text = self.text(token);
        if !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Problem::new(token, "a number in Promela has only decimal digits"));
        }
        let wide = text.parse().unwrap_or(i64::MAX);
        if wide > u32::MAX.into() {
            self.findings.warn(Problem::new(token, format!("this number is cut to 32 bits, and is {}", wide as i32)));
        }
        Ok(wide as i32)
    }

    fn predefined(&mut self) -> Fallible<Expr> {
        let token = self.token();
        let expr = match self.peek() {
            "timeout" => Expr::Timeout,
            "np_" => Expr::NoProgress,
            "_nr_pr" => {
                self.links.process_count.get_or_insert(token);
                Expr::ProcessCount
            }
            "_last" => Expr::LastProcess,
            "_pid" => self.own_process(),
            "_priority" => {
                self.model.prioritised = true;
                let own = self.own_process();
                Expr::Priority(self.add(own))
            }
            // In a monitor's send, any value that is not a constant is a wildcard.
            "_" if self.role() == Some(Role::Monitor) => Expr::ProcessCount,
            "_" => return Err(Problem::new(token, "`_` can be written, but not read")),
            word if token.kind == Kind::Word && !is_keyword(word) => return Err(self.undeclared(token)),
            _ => return Err(self.expected("an expression")),
        };
        self.take();
        Ok(expr)
    }

    pub(super) fn own_process(&mut self) -> Expr {
        if self.role() == Some(Role::Process) {
            return Expr::OwnProcess;
        }
        self.findings
            .warn(Problem::new(self.token(), format!("outside a process, `{}` is that of process 0", self.peek())));
        Expr::Constant(0)
    }

    fn process_function(&mut self) -> Fallible<Expr> {
        let function = self.take();
        let process = self.between("(", ")", Self::expression)?.id;
        Ok(match self.text(function) {
            "enabled" => Expr::Enabled(process),
            "pc_value" => Expr::LocationNumber(process),
            _ => {
                self.model.prioritised = true;
                Expr::Priority(process)
            }
        })
    }

    fn channel_function(&mut self) -> Fallible<Term> {
        let function = self.take();
        let reference = self.between("(", ")", Self::reference)?;
        let channel = self.channel(reference)?;
        let id = match self.text(function) {
            "len" => return Ok(Term { id: self.add(Expr::Length(channel)), form: Form::Computed }),
            "empty" => self.with_constant(Expr::Length(channel), BinaryOp::Equal, 0),
            "nempty" => self.with_constant(Expr::Length(channel), BinaryOp::NotEqual, 0),
            "full" => self.add(Expr::Full(channel)),
            _ => {
                let full = self.add(Expr::Full(channel));
                self.not(full)
            }
        };
        Ok(Term { id, form: Form::ChannelTest })
    }

    /// Leaves the spawn for the statement to take, and stands for the number of the new process.
    fn run(&mut self) -> Fallible<Term> {
        let at = self.take();
        if self.process.in_d_step {
            return Err(Problem::new(at, "`run` cannot be inside a `d_step`").help("use `atomic`"));
        }
        if !core::mem::take(&mut self.process.may_run) {
            return Err(Problem::new(at, "`run` cannot be used here").help("make it a statement of its own"));
        }
        let name = self.name("the name of a `proctype`")?;
        let template = self.units.process(name).ok_or_else(|| self.unknown_process(name))?;
        let arguments =
            self.between("(", ")", |this| if this.peek() == ")" { Ok(Vec::new()) } else { this.values() })?;
        self.links.runs.push((name, template, arguments.len()));
        // Spin's verifier gives priority 1 here, whatever the `proctype` declares.
        let priority = self.priority()?;
        self.process.spawn = Some((at, Effect::Spawn { template, arguments, priority }));
        Ok(Term { id: self.with_constant(Expr::ProcessCount, BinaryOp::Subtract, 1), form: Form::Run })
    }

    /// An optional `priority` clause.
    pub(super) fn priority(&mut self) -> Fallible<u8> {
        if !self.eat("priority") {
            return Ok(1);
        }
        self.model.prioritised = true;
        Ok(self.number_in(0, 255, "a priority")?.max(1) as u8)
    }

    /// `P@label` or `P:variable`, with an optional process number after `P`.
    fn remote(&mut self, template: TemplateId) -> Fallible<Expr> {
        let name = self.take();
        if self.peek() == "(" {
            let problem = Problem::new(name, format!("`{}` is a `proctype`, which cannot be called", self.text(name)));
            return Err(problem.help(format!("start a process with `run {}(...)`", self.text(name))));
        }
        let process = self.optional_index()?.unwrap_or_else(|| self.add(Expr::FirstProcess(template)));
        if self.eat("@") {
            let label = self.name("a label")?;
            return Ok(Expr::At { process, location: self.links.label(template, label) });
        }
        if !self.eat(":") {
            return Err(self.expected("`@` and a label, or `:` and a variable"));
        }
        if self.eat("_pid") {
            return Ok(self.model.expressions[process.index()].clone());
        }
        if self.eat("_p") {
            return Ok(Expr::LocationNumber(process));
        }
        let (at, mut path, mut indices) = (self.token(), String::new(), Vec::new());
        loop {
            let name = self.name("a variable")?;
            path.push_str(self.text(name));
            if let Some(index) = self.optional_index()? {
                path.push_str("[]");
                indices.push(index);
            }
            if !self.eat(".") {
                let variable = self.links.variable(template, path, at);
                return Ok(Expr::Remote { process, cell: Cell { variable, indices } });
            }
            path.push('.');
        }
    }

    fn optional_index(&mut self) -> Fallible<Option<ExprId>> {
        (self.peek() == "[").then(|| Ok(self.between("[", "]", Self::expression)?.id)).transpose()
    }
}
