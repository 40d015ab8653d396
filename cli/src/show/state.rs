//! A state of the model: where its processes are, and what its variables hold.

use std::io::{self, Write};

use gimlet_kernel::{Process, Value};

use super::screen::{FAINT, Screen, VALUE};
use super::text::{listed, padded, printable, spaces, width, wrapped};
use super::units::Count;

/// A large array would bury the rest of a report.
const MAX_VALUES: usize = 60;

/// `user:1`: the type and the number, as in Spin's trails.
pub fn process_name(name: &str, pid: u32) -> String {
    format!("{}:{pid}", printable(name))
}

/// `x = 1`, and whose `x` it is unless that is `subject`'s or global.
pub fn assignment(value: &Value, subject: Option<u32>) -> String {
    let (name, contents) = (printable(&value.name), printable(&value.value));
    match value.pid {
        Some(pid) if value.pid != subject => format!("{name} = {contents} (in process {pid})"),
        _ => format!("{name} = {contents}"),
    }
}

/// Whether all that is left for it is to be removed, which is the step at its closing brace.
fn has_ended(process: &Process) -> bool {
    process.valid_end && process.next.iter().all(|next| next.text == "}")
}

impl Screen {
    /// Each process with the statements that it could execute next, and the values that those depend on.
    pub(super) fn processes(&mut self, heading: &str, processes: &[Process]) -> io::Result<()> {
        if processes.is_empty() {
            return Ok(());
        }
        self.heading(heading)?;
        let name_of = |process: &Process| process_name(&process.name, process.pid);
        let name_width = processes.iter().map(|process| width(&name_of(process))).max().unwrap_or(0);
        let statements = processes.iter().filter(|process| !has_ended(process)).flat_map(|process| &process.next);
        let place_width = statements.map(|next| width(&self.place_of(next))).max().unwrap_or(0);
        let margin = spaces(name_width + place_width + 8);
        let room = self.width.saturating_sub(margin.len()).max(self.width / 3);

        for process in processes {
            let mut name = name_of(process);
            if has_ended(process) {
                writeln!(self.out, "    {}  {FAINT}has ended{FAINT:#}", padded(&name, name_width))?;
                continue;
            }
            for next in &process.next {
                let mut place = self.place_of(next);
                for line in wrapped(&printable(&next.text), room, "  ") {
                    writeln!(self.out, "    {}  {}  {line}", padded(&name, name_width), padded(&place, place_width))?;
                    name.clear();
                    place.clear();
                }
            }
            let reads = process.reads.iter().map(|value| assignment(value, Some(process.pid)));
            for (index, line) in listed(reads, room - "  with ".len()).iter().enumerate() {
                let lead = if index == 0 { "with" } else { "" };
                writeln!(self.out, "{margin}  {lead:4} {VALUE}{line}{VALUE:#}")?;
            }
            if process.valid_end {
                writeln!(self.out, "{margin}  {FAINT}(a valid place to stop){FAINT:#}")?;
            }
        }
        Ok(())
    }

    /// The variables and channels: the first few, or `all`.
    pub(super) fn values(&mut self, heading: &str, values: &[Value], all: bool) -> io::Result<()> {
        /// Even in a pipe, a list this long reads better folded.
        const MAX_WIDTH: usize = 116;
        if values.is_empty() {
            return Ok(());
        }
        self.heading(heading)?;
        let (shown, rest) = values.split_at(if all { values.len() } else { values.len().min(MAX_VALUES) });
        let more = (!rest.is_empty()).then(|| format!("and {} more (--full-trace)", Count(rest.len() as u64)));
        let items = shown.iter().map(|value| assignment(value, None)).chain(more);
        for line in listed(items, (self.width - 4).min(MAX_WIDTH)) {
            writeln!(self.out, "    {VALUE}{line}{VALUE:#}")?;
        }
        Ok(())
    }
}
