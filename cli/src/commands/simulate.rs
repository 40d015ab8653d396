//! `gimlet simulate`: one run of the model, with each choice made at random or by the user.

use std::io::{self, BufRead, Read};
use std::iter;

use gimlet_kernel::{Simulation, Step};

use crate::args::{Language, SimulateArgs};
use crate::exit::{Failure, Status};
use crate::show::{self, Screen, Table};
use crate::sources::Sources;

/// Most models never end, so a random run needs a limit.
const DEFAULT_STEPS: u64 = 1000;
/// After this many moves with no alternative the user is asked anyway, in case they go on for ever.
const MAX_UNASKED: u32 = 20;
const MAX_ANSWER_BYTES: u64 = 1024;

pub fn simulate(args: &SimulateArgs) -> Result<Status, Failure> {
    if args.interactive && args.model.is_standard_input() {
        let message = "--interactive reads your choices from standard input, so the model cannot come from there";
        return Err(Failure::new(message, "name the model's file"));
    }
    let mut sources = Sources::new(&args.model, None);
    let model = sources.model()?;
    show::diagnostics(model.warnings());

    let mut simulation = Simulation::new(&model, args.seed);
    let mut screen = Screen::new(args.model.name());
    if args.model.language() == Language::Fts {
        screen.start_of_run(&simulation).map_err(Failure::Output)?;
    }
    let limit = args.steps.map(u64::from);
    let steps = if args.interactive {
        run_as_told(&mut simulation, &mut screen, limit.unwrap_or(u64::MAX))
    } else {
        run_at_random(&mut simulation, &mut screen, limit.unwrap_or(DEFAULT_STEPS))
    };
    steps.and_then(|steps| screen.end_of_run(&simulation, steps, !args.interactive)).map_err(Failure::Output)?;
    Ok(if simulation.ending().is_some_and(|ending| ending.violation.is_some()) {
        Status::Violated
    } else {
        Status::Success
    })
}

/// Returns the number of steps taken. A rendezvous is never split, so that may be one above `limit`.
fn run_at_random(simulation: &mut Simulation, screen: &mut Screen, limit: u64) -> io::Result<u64> {
    let mut taken = 0;
    let moves = iter::from_fn(|| {
        let steps = (taken < limit).then(|| simulation.take_random())??;
        taken += steps.len() as u64;
        Some(steps)
    });
    screen.steps((1..).zip(moves.flatten()), limit, None)?;
    Ok(taken)
}

/// Returns the number of steps taken.
fn run_as_told(simulation: &mut Simulation, screen: &mut Screen, limit: u64) -> io::Result<u64> {
    let mut table = Table::new(0);
    let (mut taken, mut unasked) = (0, 0);
    while taken < limit {
        let moves = simulation.moves();
        moves.iter().flatten().for_each(|step| screen.fit(&mut table, step));
        let steps = match moves.len() {
            0 => None,
            1 if unasked < MAX_UNASKED => {
                unasked += 1;
                simulation.take(0)
            }
            _ => {
                unasked = 0;
                screen.menu(&table, &moves)?;
                ask(simulation, screen, moves.len())?
            }
        };
        let Some(steps) = steps else { break };
        for step in &steps {
            taken += 1;
            screen.row(&table, &taken.to_string(), step)?;
        }
    }
    Ok(taken)
}

/// Takes the move that the user picks among `choices`; `None` if they have had enough.
fn ask(simulation: &mut Simulation, screen: &mut Screen, choices: usize) -> io::Result<Option<Vec<Step>>> {
    loop {
        screen.prompt(choices)?;
        let mut line = Vec::new();
        let answered = io::stdin().lock().take(MAX_ANSWER_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0);
        screen.end_prompt(answered)?;
        match String::from_utf8_lossy(&line).trim() {
            _ if !answered => return Ok(None),
            "q" | "quit" => return Ok(None),
            "" => return Ok(simulation.take_random()),
            "s" | "state" => screen.state(simulation)?,
            answer => match answer.parse::<usize>() {
                Ok(number) if (1..=choices).contains(&number) => return Ok(simulation.take(number - 1)),
                _ => screen.remark(&format!("There is no move `{answer}`."))?,
            },
        }
    }
}
