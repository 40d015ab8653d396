//! The characters that word processors and web pages leave in a model.

use alloc::{format, string::String};

/// White space, or a character of no width.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// An error that names a character which the language does not have, and perhaps what to write for it.
pub(crate) fn stray(character: char, language: &str) -> (String, Option<String>) {
    let (name, plain) = match character {
        '“' | '”' | '„' | '‟' => ("a curly double quote", "\""),
        '‘' | '’' | '‚' | '‛' => ("a curly single quote", "'"),
        '‐' | '‑' | '‒' | '―' | '\u{ad}' => ("a Unicode hyphen", "-"),
        '–' => ("an en dash", "-"),
        '—' => ("an em dash", "-"),
        '−' => ("a Unicode minus sign", "-"),
        '…' => ("an ellipsis", ".."),
        '→' | '⇒' => ("an arrow", "->"),
        '≤' => ("a less-than-or-equal sign", "<="),
        '≥' => ("a greater-than-or-equal sign", ">="),
        '≠' => ("a not-equal sign", "!="),
        '¬' => ("a not sign", "!"),
        '∧' => ("a logical-and sign", "&&"),
        '∨' => ("a logical-or sign", "||"),
        '×' | '∗' => ("a multiplication sign", "*"),
        '□' | '◻' => ("a box", "[]"),
        '◇' | '◊' | '⋄' => ("a diamond", "<>"),
        '\u{37e}' => ("a Greek question mark", ";"),
        '\u{ff01}'..='\u{ff5e}' => ("a full-width character", ""),
        _ if character.is_control() => ("a control character", ""),
        _ if character.is_alphabetic() => ("a letter outside ASCII", ""),
        _ => ("a stray character", ""),
    };
    let shown = if character.is_control() { String::new() } else { format!("`{character}`, ") };
    let message = format!("{name} ({shown}U+{:04X}) cannot appear in {language} code", u32::from(character));
    (message, (!plain.is_empty()).then(|| format!("write `{plain}`")))
}
