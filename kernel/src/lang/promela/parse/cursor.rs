//! Looking at tokens, taking them, and saying what was expected in their place.

use alloc::{boxed::Box, format};

use super::Parser;
use super::names::is_keyword;
use crate::lang::promela::lexer::stray;
use crate::lang::promela::limits::{NESTING, STATEMENT_TEXT};
use crate::lang::promela::problem::{Fallible, Problem};
use crate::lang::promela::token::{Kind, Token};
use crate::lang::suggest::did_you_mean;

impl<'a> Parser<'a> {
    pub(super) fn text(&self, token: Token) -> &'a str {
        self.transcript.text(token)
    }

    pub(super) fn token(&self) -> Token {
        self.tokens[self.position]
    }

    /// The spelling of the next token; empty at the end.
    pub(super) fn peek(&self) -> &'a str {
        self.text(self.token())
    }

    pub(super) fn peek_at(&self, distance: usize) -> &'a str {
        self.tokens.get(self.position + distance).map_or("", |&token| self.text(token))
    }

    /// Like [`Self::peek`], but empty if a newline has ended the statement. For tokens that could start another.
    pub(super) fn peek_on_line(&self) -> &'a str {
        if self.enclosed == 0 && self.token().after_newline { "" } else { self.peek() }
    }

    pub(super) fn take(&mut self) -> Token {
        let token = self.token();
        self.position += usize::from(token.kind != Kind::End);
        self.separated = matches!(self.text(token), "}" | "else");
        token
    }

    pub(super) fn eat(&mut self, wanted: &str) -> bool {
        let found = self.peek() == wanted;
        if found {
            self.take();
        }
        found
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Fallible<Token> {
        if self.peek() != wanted {
            return Err(self.expected(&format!("`{wanted}`")).suggest(did_you_mean(self.peek(), [wanted])));
        }
        Ok(self.take())
    }

    /// Takes the token that matches `opening`.
    pub(super) fn close(&mut self, wanted: &str, opening: Token) -> Fallible<Token> {
        self.expect(wanted).map_err(|problem| problem.related(opening, "this is still open"))
    }

    /// Takes a word that is no keyword.
    pub(super) fn name(&mut self, what: &str) -> Fallible<Token> {
        if self.token().kind == Kind::Word && !is_keyword(self.peek()) {
            Ok(self.take())
        } else {
            Err(self.expected(what))
        }
    }

    pub(super) fn expected(&self, what: &str) -> Box<Problem> {
        let (token, text) = (self.token(), self.peek());
        match (token.kind, text) {
            (Kind::Stray, _) => stray(token, text),
            (Kind::End, _) => Problem::new(token, format!("expected {what}, but the text ends here")),
            (_, "c_code" | "c_expr" | "c_decl" | "c_state" | "c_track") => {
                Problem::new(token, format!("`{text}` is embedded C, which Gimlet does not run"))
            }
            _ => {
                let keyword = if is_keyword(text) { "the keyword " } else { "" };
                let text = self.transcript.quote(&[Token { run: 0, ..token }], STATEMENT_TEXT);
                Problem::new(token, format!("expected {what}, found {keyword}`{text}`")).suggest(self.syntax_advice())
            }
        }
    }

    /// Parses what stands between a pair of brackets, where newlines mean nothing.
    pub(super) fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let opening = self.expect(open)?;
        self.enclosed += 1;
        let result = inside(self)?;
        self.enclosed -= 1;
        self.close(close, opening)?;
        Ok(result)
    }

    /// Every recursion of the parser passes through here, and lowers `depth` on its way back.
    pub(super) fn descend(&mut self, levels: usize) -> Fallible<()> {
        let at = self.token();
        NESTING.charge(&mut self.depth, levels, at)
    }

    /// Steps over a pair of braces and all that they hold.
    pub(super) fn skip_braces(&mut self) -> Fallible<()> {
        let opening = self.expect("{")?;
        let mut depth = 0;
        loop {
            match self.peek() {
                "{" => depth += 1,
                "}" if depth > 0 => depth -= 1,
                "}" | "" => return self.close("}", opening).map(drop),
                _ => {}
            }
            self.take();
        }
    }
}
