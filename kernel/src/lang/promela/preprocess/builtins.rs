//! The macros that gcc defines by itself.

use alloc::{format, string::ToString};

use super::Preprocessor;
use crate::lang::promela::token::{Kind, Token};

/// What gcc says of itself on Linux. Only conditions see these, so that `linux` stays free as a name.
pub(super) const PLATFORM: [(&str, i64); 7] = [
    ("__STDC__", 1),
    ("__STDC_VERSION__", 199_901),
    ("__GNUC__", 12),
    ("__linux__", 1),
    ("__unix__", 1),
    ("linux", 1),
    ("unix", 1),
];

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Token) -> bool {
        self.macros.contains_key(&name.symbol) || self.platform.contains_key(&name.symbol)
    }

    /// The token itself, unless it names a macro whose value depends on its place.
    pub(super) fn builtin(&mut self, token: Token) -> Token {
        let sources = &self.transcript.sources;
        let (kind, text) = match self.transcript.text(token) {
            "__LINE__" => (Kind::Number, sources.origin(token.offset).line.to_string()),
            "__FILE__" => (Kind::String, format!("{:?}", sources.name(sources.origin(token.offset).file))),
            "__COUNTER__" => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            // What gcc gives without a clock. A model must mean the same each time it is read.
            "__DATE__" => (Kind::String, "\"??? ?? ????\"".into()),
            "__TIME__" => (Kind::String, "\"??:??:??\"".into()),
            _ => return token,
        };
        Token { kind, symbol: self.transcript.spellings.intern(&text), ..token }
    }
}
