//! A model that is ready to be checked, from its source or from an image.

use std::time::Instant;

use gimlet_kernel::image::{self as images, OwnedImage};
use gimlet_kernel::{Check, Diagnostic, Model, Options, Report, Source, SourceFile};

use super::search::{Running, search};
use crate::args::{CheckArgs, Language, ModelArgs};
use crate::exit::Failure;
use crate::image;
use crate::show::ProgressLine;
use crate::sources::{Input, Sources};
use crate::threads::Pool;

pub enum Subject {
    Model(Model),
    Image(OwnedImage),
}

impl Subject {
    /// With the names of the results that it will have.
    pub fn read(args: &CheckArgs, options: &Options, sources: &mut Sources) -> Result<(Self, Vec<String>), Failure> {
        match sources.input()? {
            Input::Text(main) => {
                let model = compile(args, main, sources)?;
                let names = property_names(&model, options)?;
                Ok((Self::Model(model), names))
            }
            Input::Image(owned) => {
                let names = images::Check::new(&image::load_for_check(args, &owned)?, options, &mut [])?.names();
                Ok((Self::Image(owned), names))
            }
        }
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        if let Self::Model(model) = self { model.warnings() } else { &[] }
    }

    pub fn check(
        &self,
        args: &ModelArgs,
        options: &Options,
        (memory, pool): (&mut [u8], &Pool),
        deadline: Option<Instant>,
        progress_line: ProgressLine,
    ) -> Result<Report, Failure> {
        Ok(match self {
            Self::Model(model) => search(Check::new(model, options, memory)?, pool, deadline, progress_line),
            Self::Image(owned) => {
                search(images::Check::new(&image::load(args, owned)?, options, memory)?, pool, deadline, progress_line)
            }
        })
    }
}

pub fn compile(args: &CheckArgs, main: SourceFile, sources: &mut Sources) -> Result<Model, Failure> {
    if args.model.language() != Language::Fts && !args.abstraction.offered.is_empty() {
        return Err(Failure::new("--predicate is for fair transition systems only", "leave it out"));
    }
    let mut source = args.model.source(main);
    for path in &args.claims {
        source = source.claims(sources.claims(path)?);
    }
    let source = args.abstraction.offered.iter().fold(source, Source::predicate);
    sources.compile(args.formulas.iter().fold(source, Source::ltl))
}

pub fn property_names(model: &Model, options: &Options) -> Result<Vec<String>, Failure> {
    Ok(Check::<&mut [u8]>::new(model, options, &mut [])?.names())
}
