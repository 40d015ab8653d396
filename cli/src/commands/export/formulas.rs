//! `gimlet export --to chc|smv`: writes a model as formulas for another checker, or nothing.

use std::io::{self, Write};

use gimlet_kernel::{ExportError, Model, Options};

use super::{abstraction, give_up, save};
use crate::args::{ExportArgs, Format, Ignorable};
use crate::exit::{Failure, Status};
use crate::interrupt::Interrupt;
use crate::outputs::Place;
use crate::show::units::Bytes;

pub fn export(args: &ExportArgs, model: &Model, file: Option<&Place>, memory: usize) -> Result<Status, Failure> {
    let mut options = Options::default();
    options.properties.clone_from(&args.properties);
    options.fair = args.fair;
    options.ignore_deadlocks = args.ignore.contains(&Ignorable::Deadlock);
    options.ignore_assertions = args.ignore.contains(&Ignorable::Assertion);
    let write = if args.to == Format::Smv { Model::to_smv } else { Model::to_horn_clauses };
    let written = match args.is_abstract {
        true => match abstraction::last(args, model, options)? {
            Ok(text) => Ok(text),
            Err(cause) => return Ok(give_up(args, cause, None)),
        },
        false => write(model, &options, memory),
    };
    match (written, file) {
        (Ok(text), Some(place)) => save(args, place, &Interrupt::catch(), &|output| output.write_all(text.as_bytes())),
        (Ok(text), None) => {
            let mut output = io::stdout().lock();
            output
                .write_all(text.as_bytes())
                .and_then(|()| output.flush())
                .map(|()| Status::Success)
                .map_err(Failure::Output)
        }
        (Err(ExportError::Refused(error)), _) => Err(error.into()),
        (Err(_), _) => {
            let cause = format!("the formulas outgrow {}", Bytes(memory as u64));
            Ok(give_up(args, cause, Some("raise --memory, or make the model smaller")))
        }
    }
}
