//! Standard output, with its width and colours.

use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use gimlet_kernel::Statement;
use terminal_size::{Width, terminal_size_of};

use super::text::{printable, wrapped};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const VALUE: Style = AnsiColor::Cyan.on_default();

/// Narrower than this, a table is unreadable however it is folded.
const MIN_WIDTH: usize = 40;
/// In a pipe lines stay whole, for `grep`.
const UNLIMITED: usize = usize::MAX / 2;

/// Where results are written. Each module beside this one adds the methods for what it shows.
pub struct Screen {
    pub(super) out: Sink,
    pub(super) width: usize,
    /// The model's name: lines of that file need no other address than their number.
    pub(super) model: String,
}

pub(super) enum Sink {
    Output(BufWriter<AutoStream<StdoutLock<'static>>>),
    Memory(Vec<u8>),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Output(output) => output.write(bytes),
            Self::Memory(text) => text.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Output(output) = self { output.flush() } else { Ok(()) }
    }
}

impl Screen {
    pub fn new(model: String) -> Self {
        let width = terminal_size_of(io::stdout()).map_or(UNLIMITED, |(Width(columns), _)| columns.into());
        Self { out: Sink::Output(BufWriter::new(anstream::stdout().lock())), width: width.max(MIN_WIDTH), model }
    }

    /// What `show` would write to a pipe, with its colours.
    pub(super) fn capture(model: String, show: impl FnOnce(&mut Self) -> io::Result<()>) -> String {
        let mut screen = Self { out: Sink::Memory(Vec::new()), width: UNLIMITED, model };
        match (show(&mut screen), screen.out) {
            (Ok(()), Sink::Memory(text)) => String::from_utf8_lossy(&text).into(),
            _ => unreachable!("text can be written to memory"),
        }
    }

    /// An indented paragraph.
    pub(super) fn paragraph(&mut self, style: Style, text: &str) -> io::Result<()> {
        for line in wrapped(&printable(text), self.width - 2, "  ") {
            writeln!(self.out, "  {style}{line}{style:#}")?;
        }
        Ok(())
    }

    /// A paragraph that opens a section.
    pub(super) fn heading(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out)?;
        self.paragraph(STRONG, text)
    }

    /// `12` in the model's own file, `queue.h:12` in another.
    pub(super) fn line_of(&self, statement: &Statement) -> String {
        let Statement { file, line, .. } = statement;
        if *file == self.model {
            return line.to_string();
        }
        format!("{}:{line}", printable(file.rsplit(std::path::is_separator).next().unwrap_or(file)))
    }

    /// `line 12` in the model's own file, `queue.h:12` in another.
    pub(super) fn place_of(&self, statement: &Statement) -> String {
        format!("{}{}", if statement.file == self.model { "line " } else { "" }, self.line_of(statement))
    }
}
