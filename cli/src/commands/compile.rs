//! `gimlet compile`: writes a model image, and says what it needs of a device.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gimlet_kernel::image::{self, Image, Keep, OwnedImage};
use gimlet_kernel::{Diagnostic, Source};
use serde_json::json;

use crate::args::ModelArgs;
use crate::exit::{Failure, Status};
use crate::outputs::Kind;
use crate::show;
use crate::show::units::{Count, Counted};
use crate::sources::{Input, Sources};

#[derive(Debug, Args)]
pub struct CompileArgs {
    /// The file to write
    #[arg(short, long, value_name = "IMAGE")]
    output: PathBuf,
    /// What to keep of the source: its files, so that `check` and `replay` show all of a counterexample; the names of
    /// variables and statements, for stepping by hand; or nothing, for the least flash
    #[arg(long, default_value = "source")]
    keep: Kept,
    /// Add this LTL formula to the properties. Repeatable
    #[arg(long = "ltl", value_name = "FORMULA")]
    formulas: Vec<String>,
    /// Read never claims or ltl blocks from this file too. Repeatable
    #[arg(long = "claim", value_name = "FILE")]
    claims: Vec<PathBuf>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kept {
    Source,
    Names,
    Nothing,
}

pub fn compile(args: &CompileArgs) -> Result<Status, Failure> {
    if args.output == Path::new("-") {
        return Err(Failure::new("an image is not text, and needs a file", "name one after -o"));
    }
    let mut sources = Sources::new(&args.model, None);
    let Input::Text(main) = sources.input()? else {
        return Err(Diagnostic::error(args.model.name(), "this is an image already").into());
    };
    let mut source = args.formulas.iter().fold(args.model.source(main), Source::ltl);
    for path in &args.claims {
        source = source.claims(sources.claims(path)?);
    }
    let keep = match args.keep {
        Kept::Source => Keep::Source,
        Kept::Names => Keep::Names,
        Kept::Nothing => Keep::Nothing,
    };
    let owned = image::compile(&args.model.defines.iter().fold(source, Source::define), &mut sources, keep)?;
    let image = crate::image::load(&args.model, &owned)?;
    sources.outputs().save(&args.output, Kind::Image, owned.bytes())?;
    describe(args, &owned, &image).map_err(Failure::Output)?;
    Ok(Status::Success)
}

fn describe(args: &CompileArgs, owned: &OwnedImage, image: &Image) -> io::Result<()> {
    let (mut out, properties) = (io::stdout().lock(), Vec::from_iter(image.properties().map(|it| it.name())));
    if args.json {
        let report = json!({
            "schema": 1,
            "image_bytes": owned.bytes().len(),
            "state_bytes": image.state_len(),
            "max_state_bytes": image.max_state_len(),
            "min_workspace_bytes": image.min_workspace(),
            "properties": properties,
            "diagnostics": owned.warnings(),
        });
        return writeln!(out, "{report}");
    }
    show::diagnostics(owned.warnings());
    let (bytes, path) = (|len: usize| Counted(len as u64, "byte"), args.output.display());
    writeln!(out, "Saved {path}, an image of {}.", bytes(owned.bytes().len()))?;
    writeln!(out, "  properties          {}", properties.join(", "))?;
    write!(out, "  state size          {}", bytes(image.state_len()))?;
    if image.max_state_len() > image.state_len() {
        write!(out, " at first, and up to {} as processes start", Count(image.max_state_len() as u64))?;
    }
    writeln!(out, "\n  smallest workspace  {}, in which a search can start", bytes(image.min_workspace()))?;
    writeln!(out, "`gimlet check {path} --memory SIZE` gives the results that a device gets in SIZE.")
}
