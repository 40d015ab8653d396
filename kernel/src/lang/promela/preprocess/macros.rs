//! Macros: definition, arguments, `#`, `##` and rescanning.
//!
//! Tokens that wait to be scanned lie on a stack, the next on top. Under each replacement lies a [`Kind::End`] token
//! with the macro's name: until that is popped the macro is active, and its name is not expanded again.

use alloc::{format, rc::Rc, string::String, vec, vec::Vec};

use hashbrown::HashMap;

use super::Preprocessor;
use crate::lang::promela::lexer::Lexer;
use crate::lang::promela::limits::{MACRO_TOKENS, NESTING, STATEMENT_TEXT};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Expansion, Kind, Symbol, Token};

pub(super) struct Macro {
    name: Token,
    /// The position of each parameter; `None` for a macro that takes no parentheses.
    parameters: Option<HashMap<Symbol, usize>>,
    variadic: bool,
    body: Vec<Token>,
}

impl Macro {
    fn parameter(&self, token: Token) -> Option<usize> {
        self.parameters.as_ref()?.get(&token.symbol).copied()
    }

    fn arity(&self) -> usize {
        self.parameters.as_ref().map_or(0, HashMap::len)
    }
}

/// What is left to scan.
struct Input {
    pending: Vec<Token>,
    /// Whether arguments may come from the file once `pending` is empty.
    continues: bool,
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, directive: Token, operands: &[Token]) -> Fallible<()> {
        let name = self.macro_name(directive, operands)?;
        let mut definition = Macro { name, parameters: None, variadic: false, body: Vec::new() };
        let mut body = &operands[1..];
        if body.first().is_some_and(|&next| !next.spaced && self.text(next) == "(") {
            let Some(close) = body.iter().position(|&token| self.text(token) == ")") else {
                return Err(Problem::new(body[0], "this list of parameters has no `)`"));
            };
            self.parameters(&body[1..close], &mut definition)?;
            body = &body[close + 1..];
        }
        if let Some(&edge) = [body.first(), body.last()].into_iter().flatten().find(|&&edge| self.text(edge) == "##") {
            return Err(Problem::new(edge, "`##` needs a token on each side"));
        }
        definition.body = body.to_vec();
        if let Some(earlier) = self.macros.insert(name.symbol, Rc::new(definition))
            && !earlier.body.iter().map(|token| token.symbol).eq(body.iter().map(|token| token.symbol))
        {
            let warning = Problem::new(name, format!("the macro `{}` is redefined", self.text(name)));
            self.findings.warn(warning.related(earlier.name, "this definition no longer counts"));
        }
        Ok(())
    }

    fn parameters(&mut self, list: &[Token], definition: &mut Macro) -> Fallible<()> {
        let unnamed = self.transcript.spellings.intern("__VA_ARGS__");
        let mut positions = HashMap::new();
        for parameter in list.split(|&token| self.text(token) == ",").filter(|_| !list.is_empty()) {
            let variadic = parameter.last().is_some_and(|&last| self.text(last) == "...");
            let symbol = match parameter[..parameter.len() - usize::from(variadic)] {
                [] if variadic => Some(unnamed),
                [name] if name.kind == Kind::Word => Some(name.symbol),
                _ => None,
            };
            if definition.variadic || symbol.is_none_or(|symbol| positions.insert(symbol, positions.len()).is_some()) {
                let at = *parameter.first().unwrap_or(&definition.name);
                return Err(Problem::new(at, "the parameters of a macro are distinct names, separated by commas"));
            }
            definition.variadic = variadic;
        }
        definition.parameters = Some(positions);
        Ok(())
    }

    /// Appends what a token of the file expands to, and records there how it was written.
    pub(super) fn expand_use(&mut self, token: Token, output: &mut Vec<Token>) -> Fallible<()> {
        if !self.macros.contains_key(&token.symbol) {
            output.push(self.builtin(token));
            return Ok(());
        }
        let start = output.len();
        self.written.clear();
        self.written.push(token);
        self.scan(&mut Input { pending: vec![token], continues: true }, output)?;
        let run = (output.len() - start) as u32;
        if let Some(first) = output.get_mut(start) {
            let written = self.transcript.quote(&self.written, STATEMENT_TEXT);
            *first = Token { run, written: self.transcript.spellings.intern(&written), anchor: token.anchor, ..*first };
            first.stand_for(token);
        }
        Ok(())
    }

    /// Expands tokens on their own.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Fallible<Vec<Token>> {
        let mut output = Vec::new();
        if let Some(&first) = tokens.first() {
            NESTING.charge(&mut self.depth, 1, first)?;
            MACRO_TOKENS.charge(&mut self.macro_tokens, tokens.len(), first)?;
            self.scan(&mut Input { pending: tokens.iter().rev().copied().collect(), continues: false }, &mut output)?;
            self.depth -= 1;
        }
        Ok(output)
    }

    fn scan(&mut self, input: &mut Input, output: &mut Vec<Token>) -> Fallible<()> {
        while let Some(token) = self.pop(input) {
            let definition = self.macros.get(&token.symbol).filter(|_| !token.inert && !self.is_tested(output));
            let Some(definition) = definition.cloned() else {
                output.push(self.builtin(token));
                continue;
            };
            let arguments = match definition.parameters {
                None => Vec::new(),
                Some(_) if self.opens_arguments(input)? => self.arguments(token, &definition, input)?,
                Some(_) => {
                    output.push(token);
                    continue;
                }
            };
            let replacement = self.substitute(token, &definition, &arguments)?;
            self.active.insert(token.symbol);
            input.pending.push(Token { kind: Kind::End, ..token });
            input.pending.extend(replacement.into_iter().rev());
        }
        Ok(())
    }

    /// Whether the next token is the operand of `defined`, in a directive.
    fn is_tested(&self, output: &[Token]) -> bool {
        let mut before = output.iter().rev().map(|&token| self.text(token));
        self.depth > 0 && matches!((before.next(), before.next()), (Some("defined"), _) | (Some("("), Some("defined")))
    }

    fn pop(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            let token = input.pending.pop()?;
            if token.kind != Kind::End {
                return Some(Token { inert: token.inert || self.active.contains(&token.symbol), ..token });
            }
            self.active.remove(&token.symbol);
        }
    }

    /// Takes the next token if it is `(`.
    fn opens_arguments(&mut self, input: &mut Input) -> Fallible<bool> {
        if let Some(next) = self.pop(input) {
            let opens = self.text(next) == "(";
            input.pending.extend((!opens).then_some(next));
            return Ok(opens);
        }
        if !input.continues {
            return Ok(false);
        }
        let next = self.lex()?;
        let opens = self.text(next) == "(";
        if opens {
            self.written.push(next);
        } else {
            self.file().unread = Some(next);
        }
        Ok(opens)
    }

    fn arguments(&mut self, name: Token, definition: &Macro, input: &mut Input) -> Fallible<Vec<Vec<Token>>> {
        let arity = definition.arity();
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let mut token = self.pop(input).unwrap_or_default();
            if token.kind == Kind::End && input.continues {
                token = self.read()?;
                self.written.push(token);
            }
            match self.text(token) {
                "" => return Err(Problem::new(name, format!("the arguments of `{}` have no `)`", self.text(name)))),
                ")" if depth == 0 => break,
                "," if depth == 0 && !(definition.variadic && arguments.len() + 1 == arity) => {
                    arguments.push(core::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            argument.push(Token { after_newline: false, ..token });
        }
        if arity > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if definition.variadic && arguments.len() + 1 == arity {
            arguments.push(Vec::new());
        }
        if arguments.len() != arity {
            let message = format!("the macro `{}` takes {arity} argument(s), not {}", self.text(name), arguments.len());
            return Err(Problem::new(name, message).related(definition.name, "it is defined here"));
        }
        Ok(arguments)
    }

    /// The macro's body with the arguments in place.
    fn substitute(&mut self, name: Token, definition: &Macro, arguments: &[Vec<Token>]) -> Fallible<Vec<Token>> {
        MACRO_TOKENS.charge(&mut self.macro_tokens, 1 + self.transcript.weight(&definition.body), name)?;
        let expansions = &mut self.transcript.expansions;
        expansions.push(Expansion { name: name.symbol, definition: definition.name.offset, outer: name.expansion });
        let expansion = expansions.len() as u32;
        let mut expanded = vec![None::<Vec<Token>>; arguments.len()];
        let mut output = Vec::<Token>::new();
        // Whether `##` came last, and whether what stands to its left is empty.
        let (mut pasting, mut left_is_empty) = (false, false);
        let mut body = definition.body.iter().peekable();
        while let Some(&token) = body.next() {
            let mut own = [Token { offset: name.offset, anchor: name.anchor, expansion, ..token }];
            if self.text(token) == "##" {
                pasting = true;
                continue;
            }
            let next = body.peek().map_or(Token::default(), |next| **next);
            let parameter = definition.parameter(token);
            let mut piece: &[Token] = match (parameter, definition.parameter(next)) {
                (Some(index), _) if pasting || self.text(next) == "##" => &arguments[index],
                (Some(index), _) => match &mut expanded[index] {
                    Some(tokens) => tokens,
                    unexpanded => unexpanded.insert(self.expand_all(&arguments[index])?),
                },
                (None, Some(index)) if self.text(token) == "#" => {
                    body.next();
                    self.stringify(&mut own[0], &arguments[index])?;
                    &own
                }
                (None, _) => &own,
            };
            MACRO_TOKENS.charge(
                &mut self.macro_tokens,
                parameter.map_or(0, |_| self.transcript.weight(piece)),
                name,
            )?;
            let (is_empty, start) = (piece.is_empty(), output.len());
            let joins = pasting && !left_is_empty;
            if let Some(left) = output.last_mut().filter(|_| joins) {
                if self.text(*left) == "," && definition.variadic && parameter == Some(arguments.len() - 1) {
                    // gcc's `, ## __VA_ARGS__` drops the comma when there are no arguments.
                    output.truncate(start - usize::from(is_empty));
                } else if !is_empty && self.paste(left, piece[0])? {
                    piece = &piece[1..];
                }
            }
            output.extend_from_slice(piece);
            if let Some(first) = output.get_mut(start).filter(|_| !joins) {
                first.stand_for(token);
            }
            (pasting, left_is_empty) = (false, is_empty && !joins);
        }
        if let Some(first) = output.first_mut() {
            first.stand_for(name);
        }
        Ok(output)
    }

    fn stringify(&mut self, result: &mut Token, argument: &[Token]) -> Fallible<()> {
        let length = argument.iter().fold(0usize, |sum, &token| sum.saturating_add(self.text(token).len()));
        MACRO_TOKENS.charge(&mut self.macro_tokens, length, *result)?;
        let text = self.transcript.quote(argument, usize::MAX).replace('\\', "\\\\").replace('"', "\\\"");
        result.kind = Kind::String;
        result.symbol = self.transcript.spellings.intern(&format!("\"{text}\""));
        Ok(())
    }

    /// Joins two tokens, if together they spell one.
    fn paste(&mut self, left: &mut Token, right: Token) -> Fallible<bool> {
        let text: String = [self.text(*left), self.text(right)].concat();
        MACRO_TOKENS.charge(&mut self.macro_tokens, text.len(), *left)?;
        let joined = Lexer::new(0).next(&text, &mut self.transcript.spellings);
        let Some(joined) = joined.ok().filter(|&joined| self.text(joined) == text) else { return Ok(false) };
        *left = Token { kind: joined.kind, symbol: joined.symbol, inert: false, ..*left };
        Ok(true)
    }
}
