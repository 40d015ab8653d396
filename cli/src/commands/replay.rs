//! `gimlet replay`: executes a saved counterexample on the model.

use gimlet_kernel::{Diagnostic, Model, SourceFile, Trail};

use crate::args::ReplayArgs;
use crate::exit::{Failure, Status, cause};
use crate::show::{self, Screen};
use crate::sources::{Input, Sources};
use crate::{files, image};

pub const MAX_TRAIL_BYTES: u64 = 512 << 20;

pub fn replay(args: &ReplayArgs) -> Result<Status, Failure> {
    let refuse = |message: String| Failure::about(&args.trail, message);
    let mut sources = Sources::new(&args.model, None);
    let input = sources.input()?;
    let bytes = files::read(&args.trail, MAX_TRAIL_BYTES)
        .map_err(|error| refuse(format!("cannot read the trail: {}", cause(&error))))?;
    let trail = Trail::from_bytes(&bytes).map_err(|error| refuse(error.to_string()))?;
    let model = match input {
        Input::Text(main) => compile_for(&trail, main, args, &mut sources)?,
        Input::Image(owned) => image::model(&args.model, &owned)?,
    };
    let counterexample = model.replay(&trail).map_err(|error| refuse(error.to_string()))?;
    show::diagnostics(model.warnings());
    Screen::new(args.model.name()).replay(trail.property(), &counterexample).map_err(Failure::Output)?;
    Ok(Status::Violated)
}

/// The model as it was for the check that saved the trail.
fn compile_for(trail: &Trail, main: SourceFile, args: &ReplayArgs, sources: &mut Sources) -> Result<Model, Failure> {
    sources.compile(trail.source(main.clone())).map_err(|failure| {
        let mut diagnostics = failure.into_diagnostics();
        if sources.compile(args.model.source(main)).is_ok() {
            let message = "the trail belongs to another model: its defines, claims or formulas do not fit this one";
            diagnostics.push(Diagnostic::error(args.trail.to_string_lossy(), message));
        }
        Failure::Refused(diagnostics)
    })
}
