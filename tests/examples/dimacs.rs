//! Decides a DIMACS file with the kernel's SAT solver, for `scripts/bench-sat`. It exits as MiniSat does: with 10 if
//! the clauses can be satisfied, and 20 if not.

use std::error::Error;
use std::process::ExitCode;

use gimlet_kernel::solve::{Budget, Job, Sat};

const MEMORY: usize = 2 << 30;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: dimacs FILE")?)?;
    let budget = Budget::new(MEMORY);
    let (mut sat, mut variables, mut literals) = (Sat::new(&budget), Vec::new(), Vec::new());
    for word in text.lines().filter(|line| !line.starts_with(['c', 'p'])).flat_map(str::split_ascii_whitespace) {
        let number: i32 = word.parse()?;
        while variables.len() < number.unsigned_abs() as usize {
            variables.push(sat.variable()?);
        }
        let variable = (number.unsigned_abs() as usize).checked_sub(1).map(|index| variables[index]);
        literals.push(variable.map(|variable| if number < 0 { !variable } else { variable }));
    }
    let clauses = || literals.split_inclusive(Option::is_none).map(|clause| clause.iter().flatten().copied());
    clauses().try_for_each(|clause| sat.add_clause(&clause.collect::<Vec<_>>()))?;
    let is_satisfiable = Job::new(&budget, sat.solve(&[]))?.finish()?;
    if is_satisfiable && !clauses().all(|mut clause| clause.any(|literal| sat.value(literal))) {
        return Err("the solution breaks a clause".into());
    }
    Ok(ExitCode::from(if is_satisfiable { 10 } else { 20 }))
}
