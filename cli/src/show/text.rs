//! Makes a model's text safe to print, and fits it to a width.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};

/// `text` with escapes for the characters that a terminal would obey. All that comes from a file goes through here.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '\t' => safe.push_str("    "),
            _ if is_unsafe(letter) => safe.extend(letter.escape_default()),
            _ => safe.push(letter),
        }
    }
    safe.into()
}

/// Control characters, line separators, the marks that reorder what follows them, and the two that XML forbids too.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The columns that `text` takes in a terminal.
pub fn width(text: &str) -> usize {
    textwrap::core::display_width(text)
}

/// `text` and the spaces that bring it to `columns`.
pub fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", spaces(columns.saturating_sub(width(text))))
}

/// For widths that a model decides: `format!` panics at one above 65,535.
pub fn spaces(count: usize) -> String {
    " ".repeat(count)
}

/// At least one line, each within `columns`, and all but the first after `indent`.
pub fn wrapped<'a>(text: &'a str, columns: usize, indent: &'a str) -> Vec<Cow<'a, str>> {
    textwrap::wrap(text, Options::new(columns).subsequent_indent(indent).word_splitter(WordSplitter::NoHyphenation))
}

/// The items with commas between them, on as few lines within `columns` as keep each item whole.
pub fn listed(items: impl IntoIterator<Item = String>, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0;
    for item in items {
        if let Some(line) = lines.last_mut() {
            line.push(',');
            used += ", ".len() + width(&item);
            // Short of the edge, to leave room for the next comma.
            if used < columns {
                line.extend([" ", &item]);
                continue;
            }
        }
        lines.extend(wrapped(&item, columns.saturating_sub(1), "  ").into_iter().map(String::from));
        used = lines.last().map_or(0, |line| width(line));
    }
    lines
}
