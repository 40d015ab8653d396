//! The texts that a front end has read, and the way from a place in them to a line, a column and an excerpt.

use alloc::{string::String, vec::Vec};

use super::Position;
use crate::model::ir::Origin;

/// How many characters an excerpt keeps on each side of its column.
const EXCERPT_RADIUS: usize = 120;

/// A place in any file. It counts characters, so that finding a column takes no scan of a long line.
pub(crate) type Offset = u32;

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    files: Vec<File>,
    end: Offset,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    /// Where each line starts: as an offset, and in the bytes of `text`.
    lines: Vec<(Offset, u32)>,
}

impl SourceMap {
    /// Adds a file without its byte-order mark and final Ctrl-Z, and with LF for every line end. Returns its number
    /// and first offset. The caller keeps the total size far below 4 GiB.
    pub fn add(&mut self, name: &str, text: &str) -> (u32, Offset) {
        let text = text.trim_start_matches('\u{feff}');
        let text = text.trim_end().strip_suffix('\u{1a}').map_or(text, |rest| rest.trim_end_matches('\u{1a}'));
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let start = self.end;
        let mut lines = alloc::vec![(start, 0)];
        for (byte, character) in text.char_indices() {
            self.end += 1;
            if character == '\n' {
                lines.push((self.end, byte as u32 + 1));
            }
        }
        // The end of a file is a place of its own.
        self.end += 1;
        self.files.push(File { name: name.into(), text, lines });
        (self.files.len() as u32 - 1, start)
    }

    pub fn name(&self, file: u32) -> &str {
        &self.files[file as usize].name
    }

    pub fn text(&self, file: u32) -> &str {
        &self.files[file as usize].text
    }

    pub fn names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.name.clone()).collect()
    }

    pub fn origin(&self, offset: Offset) -> Origin {
        let file = self.files.partition_point(|file| file.lines[0].0 <= offset) - 1;
        let lines = &self.files[file].lines;
        let line = lines.partition_point(|&(start, _)| start <= offset);
        Origin { file: file as u32, line: line as u32, column: offset - lines[line - 1].0 + 1 }
    }

    /// The place with its source line, in which the word or the character at the column is highlighted.
    pub fn position(&self, origin: Origin) -> Position {
        let Some(file) = self.files.get(origin.file as usize) else { return Position::default() };
        let mut position = Position { file: file.name.clone(), ..Position::default() };
        let Some(&(_, start)) = file.lines.get((origin.line as usize).wrapping_sub(1)) else { return position };
        let line = file.text[start as usize..].lines().next().unwrap_or("");
        let column = origin.column.saturating_sub(1) as usize;
        let byte = |column| line.char_indices().nth(column).map_or(line.len(), |(byte, _)| byte);
        let (from, at, to) = (byte(column.saturating_sub(EXCERPT_RADIUS)), byte(column), byte(column + EXCERPT_RADIUS));
        let word = line[at..to].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        position.line = origin.line;
        position.column = origin.column;
        position.excerpt = line[from..to].into();
        position.highlight = at - from..(at + word).max(byte(column + 1)) - from;
        position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_whatever_ends_the_lines() {
        let mut sources = SourceMap::default();
        sources.add("first", "x");
        let (file, start) = sources.add("second", "\u{feff}a\r\nb\ré name;\u{1a}");
        assert_eq!(sources.text(file), "a\nb\né name;");
        let position = sources.position(sources.origin(start + 6));
        assert_eq!((position.file.as_str(), position.line, position.column), ("second", 3, 3));
        assert_eq!(&position.excerpt[position.highlight], "name");
    }

    #[test]
    fn a_long_line_is_cut_around_the_column() {
        let mut sources = SourceMap::default();
        sources.add("long", &["é ".repeat(500), "here".into(), " é".repeat(500)].concat());
        let position = sources.position(sources.origin(1000));
        assert_eq!(position.excerpt.chars().count(), 2 * EXCERPT_RADIUS);
        assert_eq!(&position.excerpt[position.highlight], "here");
    }
}
