//! Compiles the models and formulas, as the build script of any firmware would.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use gimlet_kernel::image::{self, Keep};
use gimlet_kernel::{NoIncludes, Source, SourceFile, monitor, typed};

/// An image's name, its model and its define.
const MODELS: &[(&str, &str, Option<&str>)] = &[
    ("peterson", "examples/peterson.pml", None),
    ("elevator", "examples/elevator.pml", None),
    ("philosophers", "examples/philosophers_once.pml", Some("N=16")),
    ("broker", "examples/request_broker.pml", Some("FIXED")),
    ("tank", "tests/fixtures/tank.fts", None),
    ("depot", "tests/fixtures/depot.pml", None),
];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for &(name, path, define) in MODELS {
        println!("cargo::rerun-if-changed=../../{path}");
        let file = SourceFile::new(path, fs::read_to_string(format!("../../{path}"))?);
        let source = if path.ends_with(".fts") { Source::fts(file) } else { Source::promela(file) };
        let source = define.into_iter().fold(source, Source::define);
        let compiled = image::compile(&source, &mut NoIncludes, Keep::Names)?;
        fs::write(out.join(format!("{name}.image")), compiled.bytes())?;
    }

    let rules = [
        ("exclusive", "[] !(busy && grant)"),
        ("prompt", "[] (request -> <>[<=20 ticks] grant)"),
        ("released", "[] (grant -> X (busy U !busy))"),
    ];
    let rules = monitor::compile(&["request", "grant", "busy"], &rules).map_err(|error| error.to_string())?;
    fs::write(out.join("arbiter.rules"), rules.bytes)?;
    let formula = typed::compile("[] (waiting -> <> green)").map_err(|error| error.to_string())?;
    fs::write(out.join("served.formula"), formula)?;

    if env::var("CARGO_CFG_TARGET_OS")? == "none" {
        println!("cargo::rerun-if-changed=memory.x");
        println!("cargo::rustc-link-search={}", env::var("CARGO_MANIFEST_DIR")?);
        println!("cargo::rustc-link-arg=-Tlink.x");
        println!("cargo::rustc-link-arg=--icf=all");
    }
    Ok(())
}
