//! The table of steps. It is written a row at a time, since a trace may have millions.

use std::io::{self, Write};

use anstyle::Style;
use gimlet_kernel::Step;

use super::screen::{FAINT, PLAIN, Screen, UNSURE, VALUE};
use super::state::{assignment, process_name};
use super::text::{listed, padded, printable, spaces, width, wrapped};
use super::units::Counted;

/// The rows that decide the widths of the columns. A later cell that is wider folds, or pushes its row along.
const SAMPLE: usize = 1000;
const GAP: usize = 2;
/// One long statement must not push every change out of sight.
const MAX_STATEMENT: usize = 56;
/// The least that the statement and the changes each get.
const MIN_FOLDED: usize = 12;

/// The widths that the columns would like.
pub struct Table {
    number: usize,
    process: usize,
    line: usize,
    /// 0 for a transition system, where a name and a line say more than the start of a whole transition would.
    statement: usize,
    changes: usize,
}

impl Table {
    /// Wide enough for its headings, and for step numbers up to `last`.
    pub fn new(last: u64) -> Self {
        Self {
            number: last.to_string().len().max("step".len()),
            process: "process".len(),
            line: "line".len(),
            statement: "statement".len(),
            changes: "changes".len(),
        }
    }

    /// The columns before the statement.
    fn margin(&self) -> usize {
        self.number + self.process + self.line + 4 * GAP
    }

    /// The widths of the statement and of the changes. The statement gives way first, down to three fifths.
    fn share(&self, screen_width: usize) -> (usize, usize) {
        let room = screen_width.saturating_sub(self.margin() + GAP).max(2 * MIN_FOLDED);
        let statement = self.statement.min(MAX_STATEMENT).min(room.saturating_sub(self.changes).max(room / 5 * 3));
        (statement, room - statement)
    }

    fn left_cells(&self, number: &str, process: &str, line: &str) -> String {
        let line_padding = spaces(self.line.saturating_sub(width(line)));
        format!("  {number:>0$}  {1}  {line_padding}{line}  ", self.number, padded(process, self.process))
    }
}

impl Screen {
    /// A table of numbered steps, none above `last`. Numbers may be missing; a cycle starts after step `stem`.
    pub fn steps(
        &mut self,
        mut steps: impl Iterator<Item = (u64, Step)>,
        last: u64,
        stem: Option<u64>,
    ) -> io::Result<()> {
        let sample: Vec<_> = steps.by_ref().take(SAMPLE).collect();
        if sample.is_empty() {
            return Ok(());
        }
        let mut table = Table::new(last);
        sample.iter().for_each(|(_, step)| self.fit(&mut table, step));
        let mover = if sample[0].1.transition.is_some() { "transition" } else { "process" };
        table.process = table.process.max(mover.len());
        let headings = table.left_cells("step", mover, "line");
        let statement =
            if table.statement > 0 { padded("statement", table.share(self.width).0 + GAP) } else { "".into() };
        writeln!(self.out, "{FAINT}{headings}{statement}changes{FAINT:#}")?;

        let mut previous = 0;
        for (number, step) in sample.into_iter().chain(steps) {
            if number > previous + 1 {
                let missing = Counted(number - previous - 1, "step");
                self.paragraph(FAINT, &format!("... {missing} left out; --full-trace shows them ..."))?;
            }
            if stem == Some(number - 1) {
                self.paragraph(UNSURE, "---- the cycle starts here, and repeats for ever ----")?;
            }
            self.row(&table, &number.to_string(), &step)?;
            previous = number;
        }
        Ok(())
    }

    /// Widens the columns for `step`.
    pub fn fit(&self, table: &mut Table, step: &Step) {
        table.process = table.process.max(width(&mover(step)));
        table.line = table.line.max(width(&self.line_of(&step.statement)));
        table.statement = match step.transition {
            Some(_) => 0,
            None => table.statement.max(width(&printable(&step.statement.text))),
        };
        table.changes = table.changes.max(changes(step).map(|change| width(&change) + ", ".len()).sum());
    }

    /// One step, and beneath it what it prints and the notes on it.
    pub fn row(&mut self, table: &Table, label: &str, step: &Step) -> io::Result<()> {
        let left = table.left_cells(label, &mover(step), &self.line_of(&step.statement));
        match step.transition {
            Some(_) => self.transition_cells(table, left, step)?,
            None => self.statement_cells(table, left, step)?,
        }
        if !step.chosen.is_empty() {
            let chosen: Vec<_> = step.chosen.iter().map(|it| assignment(it, None)).collect();
            self.beneath(table, FAINT, &format!("(chooses {})", chosen.join(", ")))?;
        }
        for line in step.output.lines() {
            self.beneath(table, PLAIN, &format!("> {line}"))?;
        }
        step.notes.iter().try_for_each(|note| self.beneath(table, FAINT, &format!("({note})")))
    }

    fn transition_cells(&mut self, table: &Table, mut left: String, step: &Step) -> io::Result<()> {
        if step.changes.is_empty() {
            return writeln!(self.out, "{}", left.trim_end());
        }
        for line in listed(changes(step), table.share(self.width).1) {
            writeln!(self.out, "{left}{VALUE}{line}{VALUE:#}")?;
            left = spaces(table.margin());
        }
        Ok(())
    }

    fn statement_cells(&mut self, table: &Table, mut left: String, step: &Step) -> io::Result<()> {
        let (statement_width, changes_width) = table.share(self.width);
        let whole_width = statement_width + GAP + changes_width;
        let text = printable(&step.statement.text);
        // Changes too wide for their column go beneath the statement, which is better than breaking their names.
        let fits_column = changes(step).all(|change| width(&change) < changes_width);
        let (indent, mut arrow) = if fits_column { (statement_width + GAP, "") } else { (GAP, "=> ") };
        let mut changes = listed(changes(step), whole_width - indent - arrow.len()).into_iter();

        let mut statement = wrapped(&text, whole_width, "  ").into_iter().peekable();
        while let Some(line) = statement.next() {
            let has_room = fits_column && statement.peek().is_none() && width(&line) + GAP <= indent;
            match has_room.then(|| changes.next()).flatten() {
                Some(beside) => writeln!(self.out, "{left}{}{VALUE}{beside}{VALUE:#}", padded(&line, indent))?,
                None => writeln!(self.out, "{left}{line}")?,
            }
            left = spaces(table.margin());
        }
        for line in changes {
            writeln!(self.out, "{}{VALUE}{arrow}{line}{VALUE:#}", spaces(table.margin() + indent))?;
            arrow = if fits_column { "" } else { "   " };
        }
        Ok(())
    }

    fn beneath(&mut self, table: &Table, style: Style, text: &str) -> io::Result<()> {
        let (statement_width, changes_width) = table.share(self.width);
        for line in wrapped(&printable(text), statement_width + changes_width, "  ") {
            writeln!(self.out, "{}{style}{line}{style:#}", spaces(table.margin() + GAP))?;
        }
        Ok(())
    }
}

fn mover(step: &Step) -> String {
    step.transition.clone().unwrap_or_else(|| process_name(&step.statement.process, step.pid))
}

fn changes(step: &Step) -> impl Iterator<Item = String> {
    step.changes.iter().map(|value| assignment(value, Some(step.pid)))
}
