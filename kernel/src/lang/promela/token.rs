//! Tokens, and the transcript that says how each is spelt and where it came from.

use alloc::{rc::Rc, string::String, vec::Vec};

use hashbrown::HashMap;

use crate::lang::source_map::{Offset, SourceMap};

/// A spelling. Equal spellings have equal symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Symbol(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    Character,
    String,
    Punctuation,
    /// A character that starts no token, or a quote that is not closed. An error only once it is parsed.
    Stray,
    #[default]
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token {
    pub kind: Kind,
    pub symbol: Symbol,
    /// What an error about it points at. For a token of a macro's body, that is the outermost use of a macro.
    pub offset: Offset,
    /// Where a statement that starts with it is. For an argument of an inline, that is the parameter.
    pub anchor: Offset,
    pub spaced: bool,
    /// First on a logical line, so that `#` is a directive.
    pub starts_line: bool,
    /// On a later line than the token before, so that a statement may have ended.
    pub after_newline: bool,
    /// The name of a macro that must never be expanded, as it came from that macro.
    pub inert: bool,
    /// If not 0, this many tokens from here on were written as `written`: the use of a macro.
    pub run: u32,
    pub written: Symbol,
    /// One more than an index into [`Transcript::expansions`], or 0.
    pub expansion: u32,
    /// One more than an index into [`Findings::calls`](super::problem::Findings::calls), or 0.
    pub call: u32,
}

impl Token {
    /// Takes over the white space before `other`, which it replaces.
    pub fn stand_for(&mut self, other: Token) {
        self.spaced = other.spaced;
        self.after_newline = other.after_newline;
    }
}

#[derive(Default)]
pub(super) struct Spellings {
    texts: Vec<Rc<str>>,
    symbols: HashMap<Rc<str>, Symbol>,
}

impl Spellings {
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text) {
            return symbol;
        }
        let text = Rc::<str>::from(text);
        self.texts.push(text.clone());
        let symbol = Symbol(self.texts.len() as u32);
        self.symbols.insert(text, symbol);
        symbol
    }

    /// Empty for the default symbol.
    pub fn text(&self, symbol: Symbol) -> &str {
        self.texts.get((symbol.0 as usize).wrapping_sub(1)).map_or("", |text| text)
    }
}

/// One use of a macro.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    pub name: Symbol,
    pub definition: Offset,
    /// The [`Token::expansion`] of the use.
    pub outer: u32,
}

/// All that the preprocessor has read and done.
#[derive(Default)]
pub(super) struct Transcript {
    pub sources: SourceMap,
    pub spellings: Spellings,
    pub expansions: Vec<Expansion>,
    /// For each file, the directive that included it.
    pub included_at: Vec<Option<Offset>>,
}

impl Transcript {
    pub fn text(&self, token: Token) -> &str {
        self.spellings.text(token.symbol)
    }

    /// What copying the tokens counts against a limit. A long one counts as several, since each copy will be read.
    pub fn weight(&self, tokens: &[Token]) -> usize {
        tokens.iter().fold(0, |sum, &token| sum.saturating_add(1 + self.text(token).len() / 32))
    }

    /// The tokens as their author wrote them, on one line of about `limit` bytes at most. A macro that lies wholly
    /// among them keeps its name.
    pub fn quote(&self, mut tokens: &[Token], limit: usize) -> String {
        let mut line = String::new();
        while let Some(token) = tokens.first() {
            let whole = (1..=tokens.len()).contains(&(token.run as usize));
            let (symbol, count) = if whole { (token.written, token.run as usize) } else { (token.symbol, 1) };
            if token.spaced && !line.is_empty() {
                line.push(' ');
            }
            let text = self.spellings.text(symbol);
            let room = text.floor_char_boundary(limit.saturating_sub(line.len()));
            line.push_str(&text[..room]);
            if room < text.len() {
                line.push_str("...");
                break;
            }
            tokens = &tokens[count..];
        }
        line
    }
}
