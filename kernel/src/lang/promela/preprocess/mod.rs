//! The C preprocessor: files, directives and conditional text. It follows `gcc -E`, which Spin runs.

mod builtins;
mod condition;
mod macros;
#[cfg(test)]
mod tests;

use alloc::{format, rc::Rc, vec::Vec};

use hashbrown::{HashMap, HashSet};

use super::lexer::Lexer;
use super::limits::{FILES, INCLUDE_DEPTH, PATH_TEXT, SOURCE_BYTES, STATEMENT_TEXT, TOKENS};
use super::problem::{Fallible, Findings, Problem};
use super::token::{Kind, Symbol, Token, Transcript};
use crate::lang::{Includes, SourceFile, suggest::did_you_mean};
use macros::Macro;

const DIRECTIVES: [&str; 10] =
    ["define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "error"];

pub(super) struct Preprocessor<'a> {
    transcript: &'a mut Transcript,
    findings: &'a mut Findings,
    includes: &'a mut dyn Includes,
    /// The files being read, innermost last.
    open: Vec<OpenFile>,
    /// The names of the files that said `#pragma once`.
    once: HashSet<Symbol>,
    macros: HashMap<Symbol, Rc<Macro>>,
    /// What is left of [`builtins::PLATFORM`].
    platform: HashMap<Symbol, i64>,
    /// The next value of `__COUNTER__`.
    counter: u32,
    /// The macros whose replacement is being scanned.
    active: HashSet<Symbol>,
    /// The tokens that the outermost use of a macro has taken from the file.
    written: Vec<Token>,
    source_bytes: usize,
    tokens: usize,
    macro_tokens: usize,
    depth: usize,
}

struct OpenFile {
    number: u32,
    lexer: Lexer,
    unread: Option<Token>,
    conditionals: Vec<Conditional>,
}

struct Conditional {
    opening: Token,
    /// Whether the present branch is kept.
    live: bool,
    /// Whether no later branch can be kept.
    settled: bool,
    after_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(transcript: &'a mut Transcript, findings: &'a mut Findings, includes: &'a mut dyn Includes) -> Self {
        let platform =
            builtins::PLATFORM.iter().map(|&(name, value)| (transcript.spellings.intern(name), value)).collect();
        Self {
            transcript,
            findings,
            includes,
            open: Vec::new(),
            once: HashSet::new(),
            macros: HashMap::new(),
            platform,
            counter: 0,
            active: HashSet::new(),
            written: Vec::new(),
            source_bytes: 0,
            tokens: 0,
            macro_tokens: 0,
            depth: 0,
        }
    }

    /// Obeys `NAME` or `NAME=VALUE` from the command line.
    pub fn predefine(&mut self, definition: &str) -> Fallible<()> {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        let line = format!("#define {name} {value}").replace(['\n', '\r'], " ");
        self.run(&SourceFile::new("<definition>", line), &mut Vec::new())
    }

    /// Appends the file's tokens and a [`Kind::End`]. Its macros stay defined.
    pub fn run(&mut self, file: &SourceFile, output: &mut Vec<Token>) -> Fallible<()> {
        self.open(file, None)?;
        let mut newline = false;
        loop {
            let mut token = self.read()?;
            token.after_newline |= newline;
            let start = output.len();
            if token.kind == Kind::End {
                output.push(token);
                self.open.clear();
                return Ok(());
            }
            self.expand_use(token, output)?;
            // A line that starts with an empty macro is still a new line. And gcc puts an expansion on the line
            // where its use began, so a line ends after arguments that span several.
            newline = token.after_newline && output.len() == start
                || self.written.drain(..).skip(1).any(|argument| argument.after_newline);
        }
    }

    fn text(&self, token: Token) -> &str {
        self.transcript.text(token)
    }

    fn open(&mut self, file: &SourceFile, directive: Option<Token>) -> Fallible<()> {
        self.source_bytes = self.source_bytes.saturating_add(file.text.len());
        let text = if self.source_bytes > SOURCE_BYTES.0 { "" } else { &file.text };
        let (number, offset) = self.transcript.sources.add(&file.name, text);
        self.transcript.included_at.push(directive.map(|token| token.offset));
        let at = directive.unwrap_or(Token { offset, ..Token::default() });
        SOURCE_BYTES.check(self.source_bytes, at)?;
        FILES.check(number as usize, at)?;
        INCLUDE_DEPTH.check(self.open.len(), at).map_err(|error| error.help("does a file include itself?"))?;
        self.open.push(OpenFile { number, lexer: Lexer::new(offset), unread: None, conditionals: Vec::new() });
        Ok(())
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("the outermost file stays open")
    }

    fn lex(&mut self) -> Fallible<Token> {
        if let Some(token) = self.file().unread.take() {
            return Ok(token);
        }
        let (number, mut lexer) = (self.file().number, self.file().lexer);
        let token = lexer.next(self.transcript.sources.text(number), &mut self.transcript.spellings)?;
        self.file().lexer = lexer;
        TOKENS.charge(&mut self.tokens, 1, token)?;
        Ok(token)
    }

    fn is_live(&mut self) -> bool {
        self.file().conditionals.last().is_none_or(|conditional| conditional.live)
    }

    /// The next token that is neither part of a directive nor skipped.
    fn read(&mut self) -> Fallible<Token> {
        loop {
            let token = self.lex()?;
            if token.kind == Kind::End {
                if let Some(conditional) = self.file().conditionals.last() {
                    return Err(Problem::new(conditional.opening, "this conditional has no `#endif`"));
                }
                if self.open.len() == 1 {
                    return Ok(token);
                }
                self.open.pop();
            } else if token.starts_line && self.text(token) == "#" {
                let line = self.rest_of_line()?;
                if let Some((&name, operands)) = line.split_first() {
                    self.directive(name, operands)?;
                }
            } else if self.is_live() {
                return Ok(token);
            }
        }
    }

    fn rest_of_line(&mut self) -> Fallible<Vec<Token>> {
        let mut line = Vec::new();
        loop {
            let token = self.lex()?;
            if token.starts_line {
                self.file().unread = Some(token);
                return Ok(line);
            }
            line.push(Token { after_newline: false, ..token });
        }
    }

    fn directive(&mut self, name: Token, operands: &[Token]) -> Fallible<()> {
        let live = self.is_live();
        let message = |this: &Self| format!("#{} {}", this.text(name), this.transcript.quote(operands, STATEMENT_TEXT));
        match self.text(name) {
            "if" | "ifdef" | "ifndef" => {
                let kept = live && self.test(name, operands)?;
                let conditional = Conditional { opening: name, live: kept, settled: kept || !live, after_else: false };
                self.file().conditionals.push(conditional);
            }
            "elif" | "else" | "endif" => self.next_branch(name, operands)?,
            _ if !live => {}
            "define" => self.define(name, operands)?,
            "undef" => {
                let symbol = self.macro_name(name, operands)?.symbol;
                self.macros.remove(&symbol);
                self.platform.remove(&symbol);
            }
            "include" => self.include(name, operands)?,
            "error" => return Err(Problem::new(name, message(self))),
            "warning" => self.findings.warn(Problem::new(name, message(self))),
            "pragma" if operands.first().is_some_and(|&word| self.text(word) == "once") => {
                let number = self.file().number;
                self.once.insert(self.transcript.spellings.intern(self.transcript.sources.name(number)));
            }
            // Line markers are ignored: an excerpt can only come from the text that is here.
            "pragma" | "line" | "ident" => {}
            _ if name.kind == Kind::Number => {}
            unknown => {
                let problem = Problem::new(name, format!("there is no directive `#{unknown}`"));
                return Err(problem.suggest(did_you_mean(unknown, DIRECTIVES)));
            }
        }
        Ok(())
    }

    fn next_branch(&mut self, name: Token, operands: &[Token]) -> Fallible<()> {
        let Some(mut conditional) = self.file().conditionals.pop() else {
            return Err(Problem::new(name, format!("this `#{}` has no `#if`", self.text(name))));
        };
        if self.text(name) == "endif" {
            return Ok(());
        }
        if conditional.after_else {
            return Err(Problem::new(name, format!("this `#{}` follows an `#else`", self.text(name))));
        }
        conditional.after_else = self.text(name) == "else";
        conditional.live = !conditional.settled && (conditional.after_else || self.test(name, operands)?);
        conditional.settled |= conditional.live;
        self.file().conditionals.push(conditional);
        Ok(())
    }

    fn test(&mut self, name: Token, operands: &[Token]) -> Fallible<bool> {
        match self.text(name) {
            "ifdef" => Ok(self.is_defined(self.macro_name(name, operands)?)),
            "ifndef" => Ok(!self.is_defined(self.macro_name(name, operands)?)),
            _ => self.condition(name, operands),
        }
    }

    fn macro_name(&self, directive: Token, operands: &[Token]) -> Fallible<Token> {
        match operands.first() {
            Some(&name) if name.kind == Kind::Word => Ok(name),
            other => Err(Problem::new(*other.unwrap_or(&directive), "expected the name of a macro")),
        }
    }

    fn include(&mut self, directive: Token, operands: &[Token]) -> Fallible<()> {
        let is_literal = operands.first().is_some_and(|first| first.kind != Kind::Word);
        let operands = if is_literal { operands.to_vec() } else { self.expand_all(operands)? };
        let at = *operands.first().unwrap_or(&directive);
        let line = self.transcript.quote(&operands, PATH_TEXT);
        let between = |open, close| Some(line.strip_prefix(open)?.split_once(close)?.0);
        let Some(path) = between('"', '"').or(between('<', '>')) else {
            return Err(Problem::new(at, "expected the name of a file, in double quotes"));
        };
        let number = self.file().number;
        let file = self.includes.include(self.transcript.sources.name(number), path);
        let file = file.map_err(|reason| Problem::new(at, format!("cannot include `{path}`: {reason}")))?;
        if self.once.contains(&self.transcript.spellings.intern(&file.name)) {
            // The host has read it all the same.
            return SOURCE_BYTES.charge(&mut self.source_bytes, file.text.len(), at);
        }
        self.open(&file, Some(at))
    }
}
