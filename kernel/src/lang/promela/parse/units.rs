//! The top level of a model: processes, claims, trace assertions and `ltl` blocks.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use hashbrown::HashMap;

use super::names::Meaning;
use super::statements::step_node;
use super::{Parser, Process};
use crate::lang::promela::control::Body;
use crate::lang::promela::limits::model::PROCESSES;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Kind, Symbol, Token};
use crate::lang::suggest::did_you_mean;
use crate::model::ir::{
    Action, Effect, LocationId, Monitor, Property, PropertyKind, Role, StatementId, Template, TemplateId,
};

#[derive(Default)]
pub(super) struct Units {
    /// Every `proctype`, also those that come later.
    processes: HashMap<Symbol, TemplateId>,
    /// What starts the initial processes, once all globals are set.
    spawns: Vec<(StatementId, Effect)>,
    /// Where each property is named.
    properties: HashMap<String, Token>,
    /// For each formula, the index of its property and the position of its first token.
    formulas: Vec<(usize, usize)>,
    claims: usize,
    unnamed_formulas: usize,
    pub variables_before_body: usize,
}

impl Units {
    pub fn process(&self, name: Token) -> Option<TemplateId> {
        self.processes.get(&name.symbol).copied()
    }
}

impl Parser<'_> {
    pub(super) fn program(&mut self, files: usize, formulas: usize) -> Fallible<()> {
        self.announce_processes();
        let mut ends = Vec::new();
        for _ in 0..files {
            while self.token().kind != Kind::End {
                self.unit()?;
            }
            ends.push(self.token());
            self.position += 1;
        }
        let extra = self.position;
        // As in Spin, a formula may use names that are declared after it.
        for (property, start) in core::mem::take(&mut self.units.formulas) {
            self.position = start;
            self.model.properties[property].kind = self.between("{", "}", Self::formula)?;
        }
        self.position = extra;
        for _ in 0..formulas {
            let (at, name, kind) = (self.token(), self.formula_name(), self.formula()?);
            if self.token().kind != Kind::End {
                return Err(self.expected("the end of the formula"));
            }
            self.position += 1;
            self.add_property(at, name, kind)?;
        }
        if self.units.spawns.is_empty() {
            return Err(Problem::new(ends[0], "no process ever runs").help("add `init`, or make a `proctype` `active`"));
        }
        self.model.setup.append(&mut self.units.spawns);
        Ok(())
    }

    /// Gives each `proctype` its template, so that it can be named before its definition.
    fn announce_processes(&mut self) {
        let mut depth = 0usize;
        for position in 1..self.tokens.len() {
            match self.text(self.tokens[position - 1]) {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                "proctype" | "D_proctype" if depth == 0 && self.tokens[position].kind == Kind::Word => {
                    self.process_template(self.tokens[position]);
                }
                _ => {}
            }
        }
    }

    fn process_template(&mut self, name: Token) -> TemplateId {
        let template = self.units.process(name).unwrap_or_else(|| self.add_template(self.text(name), Role::Process));
        self.units.processes.insert(name.symbol, template);
        template
    }

    pub(super) fn unknown_process(&self, name: Token) -> Box<Problem> {
        let known = self.model.templates[..self.units.processes.len()].iter().map(|template| template.name.as_str());
        let text = self.text(name);
        let problem = Problem::new(name, format!("there is no `proctype` named `{text}`"));
        match self.names.get(name) {
            Some(Meaning::Inline(_)) => problem.help("it is an inline, which is called without `run`"),
            _ => problem.suggest(did_you_mean(text, known)),
        }
    }

    fn add_template(&mut self, name: &str, role: Role) -> TemplateId {
        let (parameters, setup) = Default::default();
        self.model.templates.push(Template {
            name: name.into(),
            role,
            parameters,
            setup,
            entry: LocationId(0),
            provided: None,
        });
        TemplateId(self.model.templates.len() as u32 - 1)
    }

    fn unit(&mut self) -> Fallible<()> {
        match self.peek() {
            ";" | "->" => {
                self.take();
                Ok(())
            }
            "active" | "proctype" | "D_proctype" => self.proctype(),
            "init" => self.init(),
            "never" => self.claim(),
            "trace" | "notrace" => self.monitor(),
            "ltl" => self.ltl(),
            "typedef" => self.typedef(),
            "inline" => self.inline_definition(),
            _ if self.at_declaration() => self.declaration(&mut Vec::new()),
            _ => {
                let problem = self.expected("a declaration, a process or a property");
                Err(problem
                    .suggest((self.token().kind == Kind::Word).then(|| self.name_advice(self.token())).flatten()))
            }
        }
    }

    fn proctype(&mut self) -> Fallible<()> {
        let start = self.position;
        let mut instances = u32::from(self.eat("active"));
        if instances > 0 && self.peek() == "[" {
            instances = self.between("[", "]", |this| this.number_in(0, i32::MAX, "the number of processes"))?;
        }
        if self.peek() == "D_proctype" {
            let at = self.take();
            self.findings.warn(Problem::new(at, "Gimlet does not check that a `D_proctype` is deterministic"));
        } else {
            self.expect("proctype")?;
        }
        let name = self.name("the name of the process")?;
        self.declare(name, Meaning::Process)?;
        let template = self.process_template(name);
        let header = self.statement_from(start, false)?;
        let names = self.names.mark();
        self.process.template = Some(template);
        self.model.templates[template.index()].parameters = self.between("(", ")", Self::parameters)?;
        let priority = self.priority()?;
        if self.peek() == "provided" {
            let (start, _) = (self.position, self.take());
            let condition = self.between("(", ")", Self::expression)?.id;
            self.model.templates[template.index()].provided = Some((self.statement_from(start, false)?, condition));
        }
        self.process_body(template, name, header, instances, priority)?;
        self.names.leave_scope(names);
        Ok(())
    }

    fn init(&mut self) -> Fallible<()> {
        let (start, at) = (self.position, self.take());
        let (template, priority) = (self.add_template("init", Role::Process), self.priority()?);
        let header = self.statement_from(start, false)?;
        self.process_body(template, at, header, 1, priority)
    }

    /// Parses the body of a process, of which `instances` run from the start with all parameters 0.
    fn process_body(
        &mut self,
        template: TemplateId,
        at: Token,
        header: StatementId,
        instances: u32,
        priority: u8,
    ) -> Fallible<()> {
        let size = self.body(template)?;
        PROCESSES.check(self.units.spawns.len() + instances as usize, at)?;
        self.initial_size.add(size, instances as usize);
        self.initial_size.check(at)?;
        for _ in 0..instances {
            let arguments = alloc::vec![self.constant(0); self.model.templates[template.index()].parameters.len()];
            self.units.spawns.push((header, Effect::Spawn { template, arguments, priority }));
        }
        Ok(())
    }

    /// Returns the size of its local variables.
    fn body(&mut self, template: TemplateId) -> Fallible<super::variables::Size> {
        self.process.template = Some(template);
        self.units.variables_before_body = self.model.variables.len();
        let enclosed = core::mem::take(&mut self.enclosed);
        let mut nodes = self.braces()?;
        self.enclosed = enclosed;
        let closing = self.tokens[self.position - 1];
        nodes.push(step_node(closing, self.add_statement(closing, "}".into(), false)?, Action::Exit, Vec::new()));
        let Process { labels, size, .. } = core::mem::take(&mut self.process);
        labels.warn_of_strays(self.transcript, self.findings);
        self.bodies.push(Body { template, nodes, labels });
        Ok(size)
    }

    fn claim(&mut self) -> Fallible<()> {
        let at = self.take();
        let name = self.property_name()?.unwrap_or_else(|| format!("never_{}", self.units.claims));
        self.units.claims += 1;
        let template = self.add_template(&name, Role::Claim);
        self.add_property(at, name, PropertyKind::Claim(template))?;
        self.body(template).map(drop)
    }

    fn monitor(&mut self) -> Fallible<()> {
        let at = self.take();
        let template = self.add_template(self.text(at), Role::Monitor);
        if self.model.monitor.replace(Monitor { template, forbids: self.text(at) == "notrace" }).is_some() {
            return Err(Problem::new(at, "a model can have only one `trace` or `notrace`"));
        }
        self.body(template).map(drop)
    }

    /// Keeps the property's place in the order. Its formula is parsed after all else.
    pub(super) fn ltl(&mut self) -> Fallible<()> {
        let at = self.take();
        let name = self.property_name()?.unwrap_or_else(|| self.formula_name());
        self.units.formulas.push((self.model.properties.len(), self.position));
        let (formula, text, premises) = Default::default();
        self.add_property(at, name, PropertyKind::Ltl { formula, text, premises })?;
        self.skip_braces()
    }

    fn property_name(&mut self) -> Fallible<Option<String>> {
        (self.peek() != "{").then(|| self.name("a name or `{`").map(|name| self.text(name).into())).transpose()
    }

    fn formula_name(&mut self) -> String {
        self.units.unnamed_formulas += 1;
        format!("ltl_{}", self.units.unnamed_formulas - 1)
    }

    fn add_property(&mut self, at: Token, name: String, kind: PropertyKind) -> Fallible<()> {
        if let Some(earlier) = self.units.properties.insert(name.clone(), at) {
            return Err(
                Problem::new(at, format!("two properties are named `{name}`")).related(earlier, "here is the first")
            );
        }
        self.model.properties.push(Property { name, origin: self.origin(at), kind });
        Ok(())
    }
}
