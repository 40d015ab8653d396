//! `gimlet-bindgen MODULE FOLDER` writes the module, its JavaScript and its TypeScript types to the folder.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: gimlet-bindgen MODULE FOLDER") };
    Bindgen::new()
        .input_path(module)
        .out_name("gimlet")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(false)
        .remove_producers_section(true)
        .generate(folder)
}
