//! A simulated run: the moves on offer, the question, and how it ends.

use std::io::{self, IsTerminal, Write};

use gimlet_kernel::{Simulation, Step, Violation};

use super::screen::{BAD, GOOD, PLAIN, STRONG, Screen};
use super::table::Table;
use super::units::Counted;

impl Screen {
    /// The possible moves, numbered from 1.
    pub fn menu(&mut self, table: &Table, moves: &[Vec<Step>]) -> io::Result<()> {
        self.heading("Possible moves:")?;
        for (number, steps) in (1..).zip(moves) {
            let mut label = format!("[{number}]");
            steps.iter().try_for_each(|step| self.row(table, &std::mem::take(&mut label), step))?;
        }
        Ok(())
    }

    pub fn prompt(&mut self, choices: usize) -> io::Result<()> {
        let numbers = if choices == 1 { "1".into() } else { format!("1-{choices}") };
        write!(self.out, "{STRONG}Move {numbers}{STRONG:#}, Enter for any, s for the state, q to quit: ")?;
        self.out.flush()
    }

    /// Ends the prompt's line, unless the terminal's echo of an answer did.
    pub fn end_prompt(&mut self, answered: bool) -> io::Result<()> {
        if answered && io::stdin().is_terminal() { Ok(()) } else { writeln!(self.out) }
    }

    pub fn remark(&mut self, text: &str) -> io::Result<()> {
        self.paragraph(PLAIN, text)
    }

    pub fn state(&mut self, simulation: &Simulation) -> io::Result<()> {
        let stuck = simulation.ending().is_some_and(|ending| ending.violation == Some(Violation::Deadlock));
        let heading = if stuck { "Where each process is stuck:" } else { "Where each process is:" };
        self.processes(heading, &simulation.processes())?;
        self.values("Values:", &simulation.values(), true)?;
        writeln!(self.out)
    }

    /// For a model that may have many initial states.
    pub fn start_of_run(&mut self, simulation: &Simulation) -> io::Result<()> {
        self.values("Initial state (where there are several, --seed picks one):", &simulation.values(), true)?;
        writeln!(self.out)
    }

    /// The last state, and why the run goes no further.
    pub fn end_of_run(&mut self, simulation: &Simulation, steps: u64, at_random: bool) -> io::Result<()> {
        self.state(simulation)?;
        let steps = Counted(steps, "step");
        match simulation.ending() {
            Some(ending) => {
                let (style, verb) = if ending.violation.is_some() { (BAD, "fails") } else { (GOOD, "ends") };
                writeln!(self.out, "{style}The run {verb}{style:#} after {steps}.")?;
                self.fault(&ending.message, ending.culprit.as_ref())?;
            }
            None if at_random => writeln!(self.out, "Stopped after {steps}; --steps sets how many.")?,
            None => writeln!(self.out, "Stopped after {steps}.")?,
        }
        self.out.flush()
    }
}
