//! A model that is given as an image.

use std::path::Path;

use gimlet_kernel::image::{Image, OwnedImage};
use gimlet_kernel::{Diagnostic, Model};

use crate::args::{CheckArgs, ModelArgs};
use crate::exit::Failure;
use crate::files;

/// Whether a regular file starts like an image.
pub fn is_image(path: &Path) -> bool {
    files::start_of(path).is_some_and(|start| Image::has_signature(&start))
}

pub fn load<'a>(args: &ModelArgs, owned: &'a OwnedImage) -> Result<Image<'a>, Failure> {
    owned.load().map_err(|error| Diagnostic::error(args.name(), error.to_string()).into())
}

pub fn load_for_check<'a>(args: &CheckArgs, owned: &'a OwnedImage) -> Result<Image<'a>, Failure> {
    if !args.formulas.is_empty() || !args.claims.is_empty() {
        return Err(too_late(&args.model, if args.claims.is_empty() { "--ltl" } else { "--claim" }));
    }
    if !args.abstraction.offered.is_empty() {
        return Err(Failure::new("no proof with predicates is made of an image", "check the model's source instead"));
    }
    if args.eda.eda_save.is_some() {
        return Err(Failure::new("no n-gram model is learned from an image", "check the model's source instead"));
    }
    load(&args.model, owned)
}

/// For the commands that show a model's steps in full.
pub fn model(args: &ModelArgs, owned: &OwnedImage) -> Result<Model, Failure> {
    let missing = || {
        Diagnostic::error(args.name(), "this command needs the model's source, which the image does not keep")
            .with_help("name the source in its place, or compile it with `--keep source`")
    };
    Ok(load(args, owned)?.model().ok_or_else(missing)??)
}

/// For an option that would change the model.
pub fn too_late(args: &ModelArgs, option: &str) -> Failure {
    let error =
        Diagnostic::error(args.name(), format!("{option} has no effect on an image, which is compiled already"));
    error.with_help("give it to `gimlet compile`").into()
}
