//! Types, macros, variables and functions, and the one name space that they share.

use alloc::{format, string::String, vec::Vec};

use super::evaluate::Value;
use super::lexer::{END, NAME};
use super::limits::CELLS;
use super::syntax::Form;
use super::types::{Shape, Type};
use super::{At, Fallible, Problem, Reader};
use crate::lang::did_you_mean;
use crate::logic::{Domain, Function, Number, Sort, Term};
use crate::model::relation::Variable;

pub(super) enum Meaning {
    Type(Type),
    /// Of an enumeration.
    Constant(Value),
    /// With the condition under which it indexes outside an array.
    Macro(Value, Term),
    Variable {
        value: Value,
        /// The index of its first cell among the relation's variables.
        first: usize,
        is_parameter: bool,
    },
    Function(Function),
}

impl Reader<'_> {
    fn binder_named(&self, at: At) -> Option<usize> {
        self.binders.iter().position(|&binder| self.text(binder) == self.text(at))
    }

    pub(super) fn require_unused(&self, name: At) -> Fallible<()> {
        let declared = self.names.get(self.text(name)).map(|&id| self.meanings[id].0);
        let Some(earlier) = declared.or(self.binder_named(name).map(|slot| self.binders[slot])) else { return Ok(()) };
        let help = match self.defines.contains(&earlier) {
            true => "only a macro can be set from outside the model",
            false => "types, macros, variables, constants and bound names all need names of their own",
        };
        Err(self.repeated(name, format!("`{}` is already declared", self.text(name)), earlier).help(help))
    }

    pub(super) fn declare(&mut self, name: At, meaning: Meaning) -> Fallible<()> {
        self.require_unused(name)?;
        self.names.insert(self.text(name), self.meanings.len());
        self.meanings.push((name, meaning));
        Ok(())
    }

    /// The index of the name's meaning.
    pub(super) fn lookup(&self, at: At) -> Fallible<usize> {
        self.names.get(self.text(at)).copied().ok_or_else(|| self.undeclared(at))
    }

    fn undeclared(&self, at: At) -> Problem {
        let name = self.text(at);
        if self.binder_named(at).is_some() {
            return self.error(at, format!("`{name}` is a bound name, which cannot stand here"));
        }
        let known = self.binders.iter().chain(self.meanings.iter().map(|meaning| &meaning.0)).map(|&at| self.text(at));
        let help = match name {
            "not" => Some("did you mean `!`?".into()),
            "X" | "next" | "Next" => Some("the operator for the next state is `()`".into()),
            "integer" | "byte" | "short" => {
                Some("the integer types are `int`, `nat` and ranges like `[0..255]`".into())
            }
            "boolean" | "bit" => Some("did you mean `bool`?".into()),
            _ => None,
        };
        let help = did_you_mean(name, known.chain(["true", "false", "Forall", "Exists", "bool", "real"])).or(help);
        self.error(at, format!("`{name}` is not declared")).suggest(help)
    }

    pub(super) fn named_type(&self, at: At) -> Fallible<Type> {
        match &self.meanings[self.lookup(at)?].1 {
            Meaning::Type(ty) => Ok(ty.clone()),
            _ => Err(self.error(at, format!("`{}` is not a type", self.text(at))).help("a range is written `[1..N]`")),
        }
    }

    /// What the name that was just read means in an expression. It also reads a prime, or a function's `(`.
    pub(super) fn resolve(&mut self, at: At) -> Fallible<Form> {
        if let Some(slot) = self.binder_named(at).filter(|_| self.peek() != "'") {
            return Ok(Form::Bound(slot));
        }
        let (id, name) = (self.lookup(at)?, self.text(at));
        match self.meanings[id].1 {
            Meaning::Type(_) => Err(self.error(at, format!("`{name}` is a type, not a value"))),
            Meaning::Function(_) if self.peek() != "(" => {
                Err(self.error(at, format!("`{name}` is a function, so it can only be applied to arguments")))
            }
            Meaning::Function(_) => self.expect("(").map(|()| Form::Call(id)),
            _ => Ok(if self.eat("'") { Form::Primed(id) } else { Form::Declared(id) }),
        }
    }

    /// Declares the defines that the model has no macro for. The last one of a name counts.
    pub(super) fn predefine(&mut self) -> Fallible<()> {
        let tokens = self.tokens;
        let model = &tokens[..tokens.iter().position(|token| token.kind == END).unwrap_or(0)];
        let macros = || model.windows(2).filter(|pair| pair[0].kind == "macro").map(|pair| pair[1].text);
        for define in self.defines.clone() {
            self.position = define;
            let name = self.name().map(|at| self.text(at))?;
            self.work(tokens.len() / 8, define)?;
            if self.define_of(name) == Some(define) && !macros().any(|known| known == name) {
                if tokens.iter().filter(|token| token.kind == NAME && token.text == name).count() == 1 {
                    self.warn(define, format!("the model has no macro `{name}`"), did_you_mean(name, macros()));
                }
                let meaning = self.defined(define)?;
                self.declare(define, meaning)?;
            }
        }
        Ok(())
    }

    fn define_of(&self, name: &str) -> Option<At> {
        self.defines.iter().copied().rfind(|&define| self.text(define) == name)
    }

    fn defined(&mut self, define: At) -> Fallible<Meaning> {
        let resume = core::mem::replace(&mut self.position, define + 1);
        let meaning = match self.peek() {
            END => Meaning::Macro(self.literal(Number::ONE, false)?, Term::FALSE),
            _ => self.macro_body()?,
        };
        self.expect_end()?;
        self.position = resume;
        Ok(meaning)
    }

    /// A macro has no parameters, so it is evaluated once.
    fn macro_body(&mut self) -> Fallible<Meaning> {
        self.expect("=")?;
        let node = self.expression()?;
        let value = self.value(&node)?;
        Ok(Meaning::Macro(value, self.take_hazards(0)?))
    }

    pub(super) fn declarations(&mut self) -> Fallible<()> {
        loop {
            let kind = self.peek();
            if !matches!(kind, "type" | "macro" | "in" | "local" | "out" | "value") {
                return Ok(());
            }
            self.advance();
            if matches!(kind, "type" | "macro") {
                let name = self.name()?;
                let meaning = match kind {
                    "type" => self.expect("=").and_then(|()| self.full_type()).map(Meaning::Type)?,
                    _ => self.macro_body()?,
                };
                let define = self.define_of(self.text(name)).filter(|_| kind == "macro");
                let meaning = define.map_or(Ok(meaning), |define| self.defined(define))?;
                self.declare(name, meaning)?;
                continue;
            }
            let names = self.several(",", Self::name)?;
            self.expect(":")?;
            if kind == "value" { self.functions(&names) } else { self.variables(&names, kind == "in") }?;
            if matches!(self.peek(), "=" | ":=") {
                let help = format!("write `where {} = ...`", self.text(names[0]));
                return Err(self.error(self.position, "a declaration gives no value in this way").help(help));
            }
            if self.eat("where") {
                self.several(",", Self::initial_condition)?;
            }
        }
    }

    pub(super) fn initial_condition(&mut self) -> Fallible<()> {
        let node = self.expression()?;
        let condition = self.formula(&node)?;
        self.initial.push(condition);
        Ok(())
    }

    fn functions(&mut self, names: &[At]) -> Fallible<()> {
        let sort = |reader: &mut Self| {
            let (at, ty) = (reader.position, reader.simple_type()?);
            reader.unbounded(&ty, at, "a function takes and returns")
        };
        let arguments = self.several("*", sort)?;
        self.expect("-->").map_err(|error| error.help("`value` declares a function; `in` declares a parameter"))?;
        let result = sort(self)?;
        for &name in names {
            self.work(arguments.len(), name)?;
            let function = self.terms().function(&arguments, result)?;
            self.declare(name, Meaning::Function(function))?;
            self.relation.functions.push((self.text(name).into(), function));
            self.note_infinite(self.text(name).into(), name);
        }
        Ok(())
    }

    fn variables(&mut self, names: &[At], is_parameter: bool) -> Fallible<()> {
        let ty = self.full_type()?;
        for &name in names {
            let first = self.relation.variables.len();
            self.within(CELLS, first + ty.cells(), name)?;
            self.add_cells(self.text(name).into(), &ty, name)?;
            let cells: Vec<Term> = self.relation.variables[first..].iter().map(|cell| cell.symbol).collect();
            self.declare(name, Meaning::Variable { value: Value::new(ty.clone(), &cells), first, is_parameter })?;
        }
        Ok(())
    }

    fn note_infinite(&mut self, name: String, at: At) {
        if self.notes.infinite.is_none() {
            self.notes.infinite = Some((name, self.origin(at)));
        }
    }

    fn add_cells(&mut self, name: String, ty: &Type, at: At) -> Fallible<()> {
        self.work(name.len(), at)?;
        let Type::Composite(composite) = ty else {
            let domain = self.domain(ty);
            let enumeration = if let &Type::Enumeration(id) = ty { Some(id) } else { None };
            if !matches!(domain, Domain::Any(Sort::Bool) | Domain::Range(..)) {
                self.note_infinite(name.clone(), at);
            }
            let symbol = self.terms().symbol(domain)?;
            self.relation.variables.push(Variable { name, symbol, enumeration });
            return Ok(());
        };
        let count = if let Shape::Array(index) = &composite.shape { index.count } else { composite.parts.len() };
        for position in 0..count {
            let (name, part) = match &composite.shape {
                Shape::Tuple => (format!("{name}.{}", position + 1), position),
                Shape::Record(fields) => (format!("{name}.{}", fields[position]), position),
                Shape::Array(index) => {
                    let member = self.member(index, position)?;
                    (format!("{name}[{}]", self.spell(&member)), 0)
                }
            };
            self.add_cells(name, &composite.parts[part], at)?;
        }
        Ok(())
    }
}
