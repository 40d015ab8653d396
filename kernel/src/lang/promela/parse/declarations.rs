//! Declarations of variables, channels, parameters, `mtype` names and records.

use alloc::{format, rc::Rc, string::ToString, vec, vec::Vec};

use super::Parser;
use super::names::Meaning;
use super::variables::{BIT, BYTE, Base, Initial, Item, Record};
use crate::lang::promela::control::Node;
use crate::lang::promela::limits::model::{CAPACITY, FIELDS};
use crate::lang::promela::limits::{MTYPE_NAMES, RECORD_DEPTH, VARIABLES};
use crate::lang::promela::problem::{Fallible, Problem};

use crate::model::ir::{Action, Cell, ChannelShape, Effect, Enumeration, Type, VariableId};

/// `unsigned`, whose width comes after each name.
const UNSIGNED: Base = Base::Scalar(Type::Unsigned(0));

/// The length that Spin gives an array whose bound is a variable that starts at 0.
const DEFAULT_LENGTH: u32 = 8;

impl Parser<'_> {
    fn peek_base(&self) -> Option<Base> {
        Some(Base::Scalar(match self.peek() {
            "bit" | "bool" => BIT,
            "byte" | "pid" => BYTE,
            "short" => Type::Signed(16),
            "int" => Type::Signed(32),
            "chan" => Type::Channel,
            "mtype" => Type::Enumeration(0),
            "unsigned" => return Some(UNSIGNED),
            _ => match self.names.get(self.token())? {
                &Meaning::Record(record) => return Some(Base::Record(record)),
                _ => return None,
            },
        }))
    }

    pub(super) fn at_declaration(&self) -> bool {
        matches!(self.peek(), "hidden" | "local" | "show") || self.peek_base().is_some()
    }

    fn base(&mut self) -> Fallible<Base> {
        let base = self.peek_base().ok_or_else(|| self.expected("a type").suggest(self.similar_name(self.peek())))?;
        self.take();
        if base != Base::Scalar(Type::Enumeration(0)) || !self.eat(":") {
            return Ok(base);
        }
        let name = self.name("the name of an `mtype`")?;
        let enumerations = &mut self.model.enumerations;
        let index = self.enumerations.entry(name.symbol).or_insert_with(|| {
            enumerations.push(Enumeration::default());
            enumerations.len() as u32 - 1
        });
        Ok(Base::Scalar(Type::Enumeration(*index)))
    }

    /// The type of a declaration, and whether it is `hidden`.
    fn qualified_base(&mut self) -> Fallible<(Base, bool)> {
        let (at, hidden) = (self.token(), self.peek() == "hidden");
        if matches!(self.peek(), "hidden" | "local" | "show") {
            self.take();
        }
        match self.base()? {
            Base::Scalar(BIT) if hidden => Err(Problem::new(at, "a bit cannot be `hidden`").help("make it a `byte`")),
            base => Ok((base, hidden)),
        }
    }

    /// Parses a declaration. After a process's first statement each name in it is a step, added to `steps`.
    pub(super) fn declaration(&mut self, steps: &mut Vec<Node>) -> Fallible<()> {
        let mut start = self.position;
        let (base, hidden) = self.qualified_base()?;
        if let (Base::Scalar(Type::Enumeration(enumeration)), "=" | "{") = (base, self.peek()) {
            return self.enumeration(enumeration);
        }
        loop {
            let mut item = self.item(base, self.model.variables.len())?;
            let shared = self.share_global(&mut item);
            if self.process.started {
                let effects = self.late_initialiser(&mut item)?;
                steps.push(self.step(start, Action::Always, effects)?);
            }
            let variable = VariableId(item.first);
            let effects = match item.initial {
                Initial::Value(value) if shared => vec![Effect::Fill(variable, value)],
                _ if shared => Vec::new(),
                _ => self.variable(item, hidden)?,
            };
            if !effects.is_empty() {
                let statement = self.statement_from(start, false)?;
                let setup = match self.model.variables[variable.index()].owner {
                    Some(template) => &mut self.model.templates[template.index()].setup,
                    None => &mut self.model.setup,
                };
                setup.extend(effects.into_iter().map(|effect| (statement, effect)));
            }
            if !self.eat(",") {
                return Ok(());
            }
            start = self.position;
        }
    }

    /// Spin lets a global be declared again once an inline has a parameter of its name. Both are then one variable.
    fn share_global(&mut self, item: &mut Item) -> bool {
        let Some(Meaning::Variable(global)) = self.names.get(item.name) else { return false };
        let is_constant = self.initial_value(item).is_some();
        let shared = self.inlining.globals_as_parameters.contains(&item.name.symbol)
            && (global.base, global.length) == (item.base, item.length)
            && (is_constant || self.process.started);
        if shared {
            item.first = global.first;
            let warning =
                Problem::new(item.name, "as in Spin, this is no new variable, but the global of the same name");
            self.findings.warn(warning.related(global.name, "it is declared here"));
        }
        shared
    }

    /// Takes from the item what its declaration does as a step.
    fn late_initialiser(&mut self, item: &mut Item) -> Fallible<Vec<Effect>> {
        let variable = VariableId(item.first);
        let effect = match (core::mem::replace(&mut item.initial, Initial::Zero), item.base) {
            (Initial::Value(value), _) => Effect::Fill(variable, value),
            // Each time round a loop, Spin keeps what a record holds, and all of an array but its first element.
            (Initial::Zero, Base::Record(_)) => return Ok(Vec::new()),
            (Initial::Zero, _) => {
                let zero = self.constant(0);
                Effect::Assign(Cell { variable, indices: item.length.map(|_| zero).into_iter().collect() }, zero)
            }
            (initial, _) => {
                let what = if let Initial::List(_) = initial { "a list of values" } else { "a new channel" };
                let problem = Problem::new(item.name, format!("a declaration with {what} cannot follow a statement"));
                return Err(problem.help("move it to the start of the process"));
            }
        };
        Ok(vec![effect])
    }

    /// Declares the item, and returns what initialises it.
    fn variable(&mut self, item: Item, hidden: bool) -> Fallible<Vec<Effect>> {
        let (at, size, blank) = (item.name, self.size_of(&item), self.blank_variable(item.name, hidden));
        let total = if blank.owner.is_some() { &mut self.process.size } else { &mut self.initial_size };
        total.add(size, 1);
        total.check(at)?;
        VARIABLES.check(self.model.variables.len().saturating_add(size.variables), at)?;
        let mut effects = Vec::new();
        self.flatten(&item, blank, at, &mut effects)?;
        self.declare(at, Meaning::Variable(Rc::new(item)))?;
        Ok(effects)
    }

    /// One name of a declaration, with its width or length and its initial value.
    fn item(&mut self, mut base: Base, first: usize) -> Fallible<Item> {
        let name = self.name("a name to declare")?;
        let mut length = None;
        if base == UNSIGNED {
            self.expect(":").map_err(|problem| problem.help("`unsigned` needs a width, as in `unsigned x : 3`"))?;
            base = Base::Scalar(Type::Unsigned(self.number_in(1, 31, "a width")? as u8));
        } else if self.peek() == "[" {
            length = Some(self.between("[", "]", Self::array_length)?);
        }
        let mut item = Item { name, base, length, initial: Initial::Zero, first: first as u32 };
        if self.eat("=") {
            item.initial = self.initial(&item)?;
        }
        Ok(item)
    }

    fn array_length(&mut self) -> Fallible<u32> {
        if let (Some(Meaning::Variable(item)), "]") = (self.names.get(self.token()), self.peek_at(1))
            && self.initial_value(item) == Some(0)
        {
            let at = self.take();
            let message =
                format!("`{}` starts at 0, so the array has {DEFAULT_LENGTH} elements, as in Spin", self.text(at));
            self.findings.warn(Problem::new(at, message).help("the length of an array is fixed: use a constant"));
            return Ok(DEFAULT_LENGTH);
        }
        self.number_in(1, i32::MAX, "the length of an array")
    }

    fn initial_value(&self, item: &Item) -> Option<i32> {
        match item.initial {
            Initial::Zero => Some(0),
            Initial::Value(value) => self.value_of(value),
            Initial::List(_) | Initial::Channel(_) => None,
        }
    }

    fn initial(&mut self, item: &Item) -> Fallible<Initial> {
        let refusal = match (self.peek(), item.base) {
            (_, Base::Record(_)) => {
                let warning = Problem::new(self.token(), "this value is ignored, as in Spin");
                self.findings.warn(warning.help("a record takes its initial values from its `typedef`"));
                return if self.peek() == "{" { self.skip_braces() } else { self.expression().map(drop) }
                    .map(|()| Initial::Zero);
            }
            ("[", Base::Scalar(Type::Channel)) => return self.channel_shape().map(Initial::Channel),
            ("[", _) => "only a `chan` can be initialised with a channel",
            ("{", _) if item.length.is_none() => "only an array can be initialised with a list",
            ("{", _) => {
                return self.between("{", "}", |this| this.list(|this| Ok(this.expression()?.id))).map(Initial::List);
            }
            _ => return Ok(Initial::Value(self.expression()?.id)),
        };
        Err(Problem::new(self.token(), refusal))
    }

    /// One or more elements, separated by commas.
    pub(super) fn list<T>(&mut self, element: fn(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(",") {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    fn channel_shape(&mut self) -> Fallible<ChannelShape> {
        let at = self.token();
        let capacity = self.between("[", "]", |this| this.number_in(0, i32::MAX, "the capacity of a channel"))?;
        CAPACITY.check(capacity as usize, at)?;
        self.expect("of")?;
        let mut fields = Vec::new();
        for (at, base) in self.between("{", "}", |this| this.list(|this| Ok((this.token(), this.base()?))))? {
            if base == UNSIGNED {
                return Err(Problem::new(at, "a field of a message cannot be `unsigned`"));
            }
            let nowhere = Cell { variable: VariableId(0), indices: Vec::new() };
            fields.extend(self.cells_of(base, nowhere, at)?.into_iter().map(|(_, ty)| ty));
            FIELDS.check(fields.len(), at)?;
        }
        // Spin packs the bits of a message only when it has several fields.
        if fields == [BIT] {
            fields[0] = BYTE;
        }
        Ok(ChannelShape { capacity, fields })
    }

    /// A constant expression within a range. As in Spin, a lone variable stands for its initial value.
    pub(super) fn number_in(&mut self, least: i32, most: i32, what: &str) -> Fallible<u32> {
        let at = self.token();
        let mut id = self.expression()?.id;
        if let Some(Meaning::Variable(item)) = self.names.get(at)
            && let Some(initial) = self.initial_value(item)
            && self.tokens[self.position - 1].offset == at.offset
            && self.tokens[self.position - 1].symbol == at.symbol
        {
            id = self.constant(initial);
            let message = format!("{what} is fixed at the initial value of `{}`", self.text(at));
            self.findings.warn(Problem::new(at, message));
        }
        match self.value_of(id) {
            Some(value) if (least..=most).contains(&value) => Ok(value as u32),
            Some(value) if value < least => Err(Problem::new(at, format!("{what} is at least {least}, not {value}"))),
            Some(value) => Err(Problem::new(at, format!("{what} is at most {most}, not {value}"))),
            None => Err(Problem::new(at, format!("{what} must be a constant"))),
        }
    }

    /// The names of one `mtype` declaration count down, and come after those of the declarations before.
    fn enumeration(&mut self, enumeration: u32) -> Fallible<()> {
        if self.process.template.is_some() {
            return Err(Problem::new(self.token(), "`mtype` names must be declared outside all processes"));
        }
        self.eat("=");
        let opening = self.expect("{")?;
        let mut names = Vec::new();
        while names.is_empty() || !matches!(self.peek(), "}" | "") {
            names.push(self.name("a name to declare")?);
            while self.eat(",") {}
        }
        self.close("}", opening)?;
        let earlier = self.model.enumerations[enumeration as usize].names.len();
        for (index, &name) in names.iter().enumerate() {
            MTYPE_NAMES.check(earlier + index + 1, name)?;
            self.declare(name, Meaning::Constant { enumeration, value: (earlier + names.len() - index) as i32 })?;
        }
        let texts = names.iter().rev().map(|&name| self.transcript.text(name).to_string());
        self.model.enumerations[enumeration as usize].names.extend(texts);
        Ok(())
    }

    pub(super) fn typedef(&mut self) -> Fallible<()> {
        self.take();
        let name = self.name("the name of the type")?;
        let opening = self.expect("{")?;
        let enclosed = core::mem::take(&mut self.enclosed);
        let mut record = Record::default();
        while record.fields.is_empty() || !matches!(self.peek(), "}" | "") {
            let (base, _) = self.qualified_base()?;
            if let Base::Record(inner) = base {
                record.depth = record.depth.max(self.records[inner].depth + 1);
                RECORD_DEPTH.check(record.depth, name)?;
            }
            loop {
                let field = Rc::new(self.item(base, record.size.variables)?);
                record.size.add(self.size_of(&field), 1);
                VARIABLES.check(record.size.variables, field.name)?;
                if let Some(earlier) = record.by_name.insert(field.name.symbol, field.clone()) {
                    return Err(self.redeclared(field.name, earlier.name));
                }
                record.fields.push(field);
                if !self.eat(",") {
                    break;
                }
            }
            self.separators()?;
        }
        self.enclosed = enclosed;
        self.close("}", opening)?;
        self.records.push(record);
        self.declare(name, Meaning::Record(self.records.len() - 1))
    }

    /// What stands between the parentheses of a `proctype`.
    pub(super) fn parameters(&mut self) -> Fallible<Vec<VariableId>> {
        let first = self.model.variables.len();
        let mut more = self.peek() != ")";
        while more {
            let (base, _) = self.qualified_base()?;
            self.parameter(base, first)?;
            while self.eat(",") {
                if self.at_declaration() {
                    return Err(self.expected("a name").help("put `;` between parameters that each have a type"));
                }
                self.parameter(base, first)?;
            }
            more = self.eat(";");
        }
        Ok((first as u32..self.model.variables.len() as u32).map(VariableId).collect())
    }

    fn parameter(&mut self, base: Base, first: usize) -> Fallible<()> {
        let own = self.model.variables.len();
        let item = self.item(base, own)?;
        let name = item.name;
        if !matches!(item.initial, Initial::Zero) {
            return Err(Problem::new(name, "a parameter cannot have an initial value"));
        }
        self.variable(item, false)?;
        for variable in &mut self.model.variables[own..] {
            variable.channel = None;
            if !variable.dimensions.is_empty() {
                return Err(Problem::new(name, "a parameter cannot be an array, or a record that holds one"));
            }
        }
        FIELDS.check(self.model.variables.len() - first, name)
    }
}
