//! Splits text into tokens, and gives keywords and symbols one spelling each.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use super::limits::{NAME_LENGTH, TOKENS};
use crate::lang::source_map::Offset;
use crate::lang::{Diagnostic, Severity, SourceMap, characters};

/// What a text that is given to the front end holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Text {
    Model,
    Define,
    Specifications,
    Formula,
    Predicate,
}

pub(super) const NAME: &str = "<name>";
pub(super) const NUMBER: &str = "<number>";
pub(super) const END: &str = "<end>";

pub(super) const KEYWORDS: &str = "transition system type macro value in out local where initially just compassionate \
    nofairness enable assign modvar modrel invariant property predicate abstract by bool int nat real rat array of \
    true false if then else forall exists div mod always eventually until awaits";
/// Longer ones come before their prefixes.
const SYMBOLS: &str =
    r"<--> --> <-> ==> -> /\ \/ && || == != <= >= := .. [] <> () - + * / = < > ! ~ ( ) [ ] { } , : . '";

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// [`NAME`], [`NUMBER`], [`END`], or the one spelling of a keyword or symbol.
    pub kind: &'static str,
    pub text: &'a str,
    pub offset: Offset,
    /// Whether a blank or a comment comes before it.
    pub is_spaced: bool,
}

fn canonical(spelling: &'static str) -> &'static str {
    match spelling {
        "&&" => "/\\",
        "||" => "\\/",
        "~" => "!",
        "->" => "-->",
        "<->" => "<-->",
        "==" => "=",
        "always" => "[]",
        "eventually" => "<>",
        "rat" => "real",
        other => other,
    }
}

/// The length of the blank or comment that the text starts with; the missing end of a comment that is not closed.
fn blank(text: &str) -> Result<usize, &'static str> {
    let closed_by = |end| text[2..].find(end).map(|inside| inside + 4).ok_or(end);
    match text.as_bytes() {
        [b'%', ..] | [b'/', b'/', ..] => Ok(text.find('\n').unwrap_or(text.len())),
        [b'(', b'*', ..] => closed_by("*)"),
        [b'/', b'*', ..] => closed_by("*/"),
        _ => Ok(text.len() - text.trim_start_matches(characters::is_blank).len()),
    }
}

fn run(text: &str, belongs: fn(&u8) -> bool) -> usize {
    text.bytes().take_while(belongs).count()
}

/// The kind and length of the token that the text starts with.
fn token(text: &str, follows_dot: bool, [keywords, symbols]: &[Vec<&'static str>; 2]) -> Option<(&'static str, usize)> {
    let digits = run(text, u8::is_ascii_digit);
    if digits > 0 {
        let fraction = text[digits..].strip_prefix('.').map_or(0, |rest| run(rest, u8::is_ascii_digit));
        return Some((NUMBER, if follows_dot || fraction == 0 { digits } else { digits + 1 + fraction }));
    }
    match run(text, |byte| byte.is_ascii_alphanumeric() || *byte == b'_') {
        0 => symbols.iter().find(|&&symbol| text.starts_with(symbol)).map(|symbol| (canonical(symbol), symbol.len())),
        length => {
            let keyword = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(&text[..length]));
            Some((keyword.map_or(NAME, |keyword| canonical(keyword)), length))
        }
    }
}

/// Adds the tokens of a file, and then its end, which is placed just after the last of them.
pub(super) fn split<'a>(
    sources: &'a SourceMap,
    file: u32,
    mut offset: Offset,
    tokens: &mut Vec<Token<'a>>,
) -> Result<(), Box<Diagnostic>> {
    let error = |offset, message| Diagnostic::new(Severity::Error, sources.position(sources.origin(offset)), message);
    let tables = [KEYWORDS, SYMBOLS].map(|table| table.split(' ').collect());
    let (mut rest, mut end, mut follows_dot) = (sources.text(file), offset, false);
    while let Some(first) = rest.chars().next() {
        let mut length = blank(rest).map_err(|missing| {
            error(offset, "this comment is never closed".into()).with_help(format!("end it with `{missing}`"))
        })?;
        if length == 0 {
            let kind;
            (kind, length) = token(rest, follows_dot, &tables).ok_or_else(|| {
                let (message, help) = stray(first);
                Diagnostic { help, ..error(offset, message) }
            })?;
            for (limit, count) in [(TOKENS, tokens.len() + 1), (NAME_LENGTH, if kind == NAME { length } else { 0 })] {
                if count > limit.0 {
                    return Err(error(offset, limit.message()).into());
                }
            }
            tokens.push(Token { kind, text: &rest[..length], offset, is_spaced: offset != end });
            end = offset + length as Offset;
        }
        offset += rest[..length].chars().count() as Offset;
        (follows_dot, rest) = (rest[..length].ends_with('.'), &rest[length..]);
    }
    tokens.push(Token { kind: END, text: "", offset: end, is_spaced: true });
    Ok(())
}

fn stray(character: char) -> (String, Option<String>) {
    let (message, plain) = characters::stray(character, "FTS");
    let help = match character {
        ';' | '\u{37e}' => "nothing ends a declaration or a field: leave it out",
        '&' => "write `/\\` or `&&`",
        '|' | '\\' => "write `\\/` or `||`",
        '#' => "a comment starts with `%`, and a constant is written `macro N = 3`",
        '?' => "write `if c then a else b`",
        '′' | '`' => "write `'`",
        '∀' => "write `Forall`",
        '∃' => "write `Exists`",
        '↔' | '⇔' => "write `<-->`",
        '○' | '◯' => "write `()`",
        _ => return (message, plain),
    };
    (message, Some(help.into()))
}

/// Neither layout, comments, the case of keywords nor the choice among synonyms alters it.
pub(super) fn fingerprint(tokens: &[Token]) -> u64 {
    let spellings =
        tokens.iter().map(|token| if matches!(token.kind, NAME | NUMBER) { token.text } else { token.kind });
    let bytes = spellings.flat_map(|spelling| spelling.bytes().chain([0xFF]));
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
