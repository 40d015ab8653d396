//! Inlines. A call is replaced by the inline's tokens, with those of the arguments in place of the parameters, and
//! parsed as a block. So an argument is text, not a value, and an inline that is never called is never parsed.

use alloc::{format, rc::Rc, vec::Vec};
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::Parser;
use super::names::Meaning;
use crate::lang::promela::control::Node;
use crate::lang::promela::limits::INLINE_TOKENS;
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Symbol, Token};
use crate::model::ir::Cell;

pub(super) struct Inline {
    name: Token,
    parameters: HashMap<Symbol, usize>,
    /// The positions of its tokens, braces included.
    body: Range<usize>,
}

#[derive(Default)]
pub(super) struct Inlining {
    /// The calls being parsed, each with the variable that its `return` sets.
    open: Vec<(Symbol, Option<Cell>)>,
    /// The variables that were in scope when an inline named a parameter like them.
    pub globals_as_parameters: HashSet<Symbol>,
    tokens: usize,
}

impl Inlining {
    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }
}

impl Parser<'_> {
    pub(super) fn inline_definition(&mut self) -> Fallible<()> {
        self.take();
        let name = self.name("the name of the inline")?;
        let names = self.between("(", ")", |this| match this.peek() {
            ")" => Ok(Vec::new()),
            _ => this.list(|this| this.name("the name of a parameter, without a type")),
        })?;
        let mut parameters = HashMap::new();
        for (index, &parameter) in names.iter().enumerate() {
            if let Some(earlier) = parameters.insert(parameter.symbol, index) {
                return Err(self.redeclared(parameter, names[earlier]));
            }
            if self.names.get(parameter).is_some() {
                self.inlining.globals_as_parameters.insert(parameter.symbol);
            }
        }
        let start = self.position;
        self.skip_braces()?;
        self.declare(name, Meaning::Inline(Rc::new(Inline { name, parameters, body: start..self.position })))
    }

    /// Whether the next statement is `f(...)` or `variable = f(...)`.
    pub(super) fn at_inline_call(&self) -> bool {
        let is_inline = |token| matches!(self.names.get(token), Some(Meaning::Inline(_)));
        if !self.at_variable() {
            return is_inline(self.token());
        }
        let mut depth = 0;
        for pair in self.tokens[self.position..].windows(2) {
            match (self.text(pair[0]), self.text(pair[1])) {
                ("", _) => break,
                ("[", _) => depth += 1,
                ("]", _) if depth > 1 => depth -= 1,
                ("=", _) => return is_inline(pair[1]),
                (last, "[" | "." | "=") if depth == 0 || last == "]" => depth = 0,
                (".", _) => {}
                (last, _) if depth == 0 || last == "]" => break,
                _ => {}
            }
        }
        false
    }

    pub(super) fn inline_call(&mut self) -> Fallible<Node> {
        let end = self.tokens.len();
        self.expand_call()?;
        let resume = core::mem::replace(&mut self.position, end);
        let node = self.block()?;
        self.position = resume;
        self.tokens.truncate(end);
        self.inlining.open.pop();
        Ok(node)
    }

    /// Takes a call, and appends its expansion to the tokens.
    fn expand_call(&mut self) -> Fallible<()> {
        let mut result = None;
        if self.at_variable() {
            let reference = self.reference()?;
            result = Some(self.scalar(reference)?.0);
            self.expect("=")?;
        }
        let name = self.take();
        let Some(Meaning::Inline(inline)) = self.names.get(name).cloned() else { return Err(self.undeclared(name)) };
        let arguments = self.between("(", ")", Self::arguments)?;
        let (text, arity) = (self.text(name), inline.parameters.len());
        if arguments.len() != arity {
            let message = format!("the inline `{text}` takes {arity} argument(s), not {}", arguments.len());
            return Err(Problem::new(name, message).related(inline.name, "it is defined here"));
        }
        if self.inlining.open.iter().any(|&(open, _)| open == name.symbol) {
            return Err(Problem::new(name, format!("the inline `{text}` calls itself")));
        }
        self.inlining.open.push((name.symbol, result));
        self.findings.calls.push(name);
        self.substitute(&inline, &arguments, name)?;
        self.tokens.push(Token { offset: name.offset, anchor: name.anchor, ..Token::default() });
        Ok(())
    }

    fn arguments(&mut self) -> Fallible<Vec<Range<usize>>> {
        if self.peek() == ")" {
            return Ok(Vec::new());
        }
        self.list(|this| {
            let (start, mut depth) = (this.position, 0);
            loop {
                match this.peek() {
                    "(" | "[" => depth += 1,
                    ")" | "]" if depth > 0 => depth -= 1,
                    "," if depth > 0 => {}
                    "," | ")" | "]" | "{" | "}" | ";" | "" if this.position == start => {
                        return Err(this.expected("an argument"));
                    }
                    "," | ")" | "]" | "{" | "}" | ";" | "" => return Ok(start..this.position),
                    _ => {}
                }
                this.take();
            }
        })
    }

    fn substitute(&mut self, inline: &Inline, arguments: &[Range<usize>], name: Token) -> Fallible<()> {
        let call = self.findings.calls.len() as u32;
        // The copy of the latest token that starts the use of a macro, and where that use ends in the body.
        let mut macro_use = (0, 0);
        for position in inline.body.clone() {
            let token = self.tokens[position];
            let Some(&index) = inline.parameters.get(&token.symbol) else {
                if token.run > 0 {
                    macro_use = (self.tokens.len(), position + token.run as usize);
                }
                self.append(Token { call, ..token }, name)?;
                continue;
            };
            // The macro's text would show the parameter, so statements show its expansion.
            if position < macro_use.1 {
                self.tokens[macro_use.0].run = 0;
            }
            let argument = arguments[index].clone();
            for position in argument.clone() {
                let mut copy = Token { anchor: token.anchor, after_newline: false, ..self.tokens[position] };
                if position == argument.start {
                    copy.stand_for(token);
                }
                if position + copy.run as usize > argument.end {
                    copy.run = 0;
                }
                self.append(copy, name)?;
            }
        }
        Ok(())
    }

    fn append(&mut self, token: Token, call: Token) -> Fallible<()> {
        INLINE_TOKENS.charge(&mut self.inlining.tokens, self.transcript.weight(&[token]), call)?;
        self.tokens.push(token);
        Ok(())
    }

    /// The variable that the `return` at `at` sets.
    pub(super) fn result_cell(&self, at: Token) -> Fallible<Cell> {
        let result = self.inlining.open.last().and_then(|(_, result)| result.clone());
        result.ok_or_else(|| Problem::new(at, "`return` belongs in an inline that is called as `variable = name(...)`"))
    }
}
