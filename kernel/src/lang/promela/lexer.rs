//! Splits text into tokens. Like a C preprocessor it joins continued lines and drops comments, and it refuses
//! nothing but an open comment: what is skipped or never used may hold any text.

use alloc::{boxed::Box, format, string::String};

use super::problem::{Fallible, Problem};
use super::token::{Kind, Spellings, Token};
use crate::lang::characters;
use crate::lang::source_map::Offset;

const LONG_PUNCTUATION: [&str; 17] =
    ["::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "!!", "??", "&&", "||", "..", "...", "##"];

/// A place in a text, which the caller keeps.
#[derive(Clone, Copy)]
pub(super) struct Lexer {
    byte: usize,
    offset: Offset,
    /// Whether a continued line was joined since the last token.
    joined: bool,
}

impl Lexer {
    pub fn new(offset: Offset) -> Self {
        Self { byte: 0, offset, joined: false }
    }

    /// The next token. The end of the text is placed just after the last token.
    pub fn next(&mut self, text: &str, spellings: &mut Spellings) -> Fallible<Token> {
        let first = self.byte == 0;
        let previous_end = self.offset;
        let mut token = Token { starts_line: first, spaced: first, after_newline: first, ..Token::default() };
        self.joined = false;
        self.skip_blanks(text, &mut token)?;
        token.after_newline |= token.spaced && self.joined;
        token.offset = self.offset;
        let mut spelling = String::new();
        match self.take(text) {
            Some(start) => {
                spelling.push(start);
                token.kind = self.finish(text, start, &mut spelling);
                token.symbol = spellings.intern(&spelling);
            }
            None => (token.offset, token.starts_line) = (previous_end, true),
        }
        token.anchor = token.offset;
        Ok(token)
    }

    fn skip_blanks(&mut self, text: &str, token: &mut Token) -> Fallible<()> {
        loop {
            self.join_lines(text);
            let mut ahead = *self;
            match ahead.take(text) {
                Some('\n') => (token.starts_line, token.after_newline) = (true, true),
                Some(blank) if characters::is_blank(blank) => {}
                // Spin overlooks the end of a comment that is not open, which nested comments leave behind.
                Some('*') if ahead.take(text) == Some('/') && !text[ahead.byte..].starts_with(['*', '/']) => {}
                Some('/') if ahead.take_if(text, |next| next == '/').is_some() => {
                    while ahead.take_if(text, |next| next != '\n').is_some() {}
                }
                Some('/') if ahead.take_if(text, |next| next == '*').is_some() => loop {
                    match ahead.take(text) {
                        Some('*') if ahead.take_if(text, |next| next == '/').is_some() => break,
                        Some(inside) => token.after_newline |= inside == '\n',
                        None => {
                            let at = Token { offset: self.offset, ..Token::default() };
                            return Err(Problem::new(at, "this comment is never closed").help("end it with `*/`"));
                        }
                    }
                },
                _ => return Ok(()),
            }
            token.spaced = true;
            *self = ahead;
        }
    }

    /// Reads the rest of the token that begins with `start`.
    fn finish(&mut self, text: &str, start: char, spelling: &mut String) -> Kind {
        let in_word = |next: char| next.is_ascii_alphanumeric() || next == '_';
        if in_word(start) {
            spelling.extend(core::iter::from_fn(|| self.take_if(text, in_word)));
            return if start.is_ascii_digit() { Kind::Number } else { Kind::Word };
        }
        if start == '"' || start == '\'' {
            let mut escaped = false;
            while let Some(next) = self.take_if(text, |next| next != '\n') {
                spelling.push(next);
                if next == start && !escaped {
                    return if start == '"' { Kind::String } else { Kind::Character };
                }
                escaped = next == '\\' && !escaped;
            }
            return Kind::Stray;
        }
        if !start.is_ascii_punctuation() || start == '`' || start == '$' {
            return Kind::Stray;
        }
        let extends = |spelling: &str, next: char| {
            next.is_ascii_punctuation() && LONG_PUNCTUATION.iter().any(|long| long.strip_suffix(next) == Some(spelling))
        };
        while let Some(next) = self.take_if(text, |next| extends(spelling, next)) {
            spelling.push(next);
        }
        Kind::Punctuation
    }

    fn take(&mut self, text: &str) -> Option<char> {
        self.join_lines(text);
        let next = text[self.byte..].chars().next()?;
        self.byte += next.len_utf8();
        self.offset += 1;
        Some(next)
    }

    fn take_if(&mut self, text: &str, wanted: impl Fn(char) -> bool) -> Option<char> {
        let mut ahead = *self;
        let next = ahead.take(text).filter(|&next| wanted(next))?;
        *self = ahead;
        Some(next)
    }

    /// Steps over each backslash that ends a line. As in gcc, blanks may follow it.
    fn join_lines(&mut self, text: &str) {
        while let Some(rest) = text[self.byte..].strip_prefix('\\') {
            let rest = rest.trim_start_matches(|blank: char| blank.is_whitespace() && blank != '\n');
            let Some(rest) = rest.strip_prefix('\n') else { return };
            let end = text.len() - rest.len();
            self.offset += text[self.byte..end].chars().count() as Offset;
            (self.byte, self.joined) = (end, true);
        }
    }
}

/// The error for a [`Kind::Stray`] token, which names the character.
pub(super) fn stray(token: Token, spelling: &str) -> Box<Problem> {
    let character = spelling.chars().next().unwrap_or_default();
    if matches!(character, '"' | '\'') {
        return Problem::new(token, format!("this `{character}` is not closed on its line"));
    }
    let (message, help) = characters::stray(character, "Promela");
    Problem::new(token, message).suggest(help)
}

/// What a backslash makes of the character after it.
pub(super) fn unescape(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\u{c}',
        other => other,
    }
}

/// The value of a [`Kind::Character`] token.
pub(super) fn character_value(token: Token, spelling: &str) -> Fallible<i32> {
    match *spelling.as_bytes() {
        [_, b'\\', escaped, _] => Ok(unescape(escaped.into()) as i32),
        [_, plain, _] => Ok(plain.into()),
        _ => Err(Problem::new(token, "single quotes hold exactly one ASCII character")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tokens, each after a space or, if it is on a new line, a bar.
    fn split(text: &str) -> String {
        let (mut lexer, mut spellings, mut result) = (Lexer::new(0), Spellings::default(), String::new());
        loop {
            let token = lexer.next(text, &mut spellings).unwrap();
            if token.kind == Kind::End {
                return result;
            }
            result.push(if token.after_newline { '|' } else { ' ' });
            result.push_str(spellings.text(token.symbol));
        }
    }

    #[test]
    fn takes_the_longest_punctuation_and_splits_ranges() {
        assert_eq!(split("::c??x->i:0..N;a--<-1"), "|:: c ?? x -> i : 0 .. N ; a -- < - 1");
    }

    #[test]
    fn joins_continued_lines_anywhere() {
        assert_eq!(split("ab\\\ncd -\\ \n> // comment \\\n still\nx"), "|abcd ->|x");
    }

    #[test]
    fn a_comment_that_spans_lines_is_a_line_break() {
        assert_eq!(split("a /* one */ b /* two\n **/ c\u{a0}\u{c}d"), "|a b|c d");
    }

    #[test]
    fn an_open_quote_takes_the_rest_of_its_line() {
        assert_eq!(split("don't /* stop\n\"a\\\"//\" '\\''"), "|don 't /* stop|\"a\\\"//\" '\\''");
    }
}
