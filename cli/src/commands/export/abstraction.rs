//! `gimlet export --to smv --abstract`: runs the abstraction loop, and keeps what it built last.

use gimlet_kernel::{Check, Engine, Model, Options, Reason, Refinement};

use super::SLICE;
use crate::args::ExportArgs;
use crate::exit::Failure;
use crate::memory;

/// The loop need not end.
const MAX_ROUNDS: u32 = 20;

/// The text, or why there is none.
pub fn last(args: &ExportArgs, model: &Model, mut options: Options) -> Result<Result<String, String>, Failure> {
    args.abstraction.apply(&mut options);
    options.refine.get_or_insert(Refinement::Interpolate);
    (options.engine, options.shorten) = (Engine::Cegar, false);
    options.export_abstraction();
    let names = Vec::from_iter(Check::new(model, &options, [])?.properties().map(String::from));
    if names.len() > 1 && !options.properties.is_empty() {
        return Err(Failure::new("an abstraction is made for one property", "give one --property or one --ltl"));
    }
    // The first property that the author wrote says more than an FTS model's built-in one.
    let name = names.iter().find(|&name| name != "runtime").or(names.first());
    options.properties = Vec::from_iter(name.cloned());

    let mut check = Check::new(model, &options, memory::reserve(args.memory)?.memory)?;
    while check.run(SLICE).is_some_and(|progress| progress.property == 0 && progress.round <= Some(MAX_ROUNDS)) {}
    let outcome = check.stop(Reason::Incomplete).results.swap_remove(0);
    let text = outcome.reasoning.and_then(|reasoning| reasoning.smv);
    let header = format!("-- The property is {}.\n", outcome.property);
    Ok(text.map(|text| header + &text).ok_or(outcome.message.unwrap_or("the abstraction is too large".into())))
}
