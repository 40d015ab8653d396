//! Compiles a model from files in memory.

use gimlet_kernel::{self as kernel, Includes, SourceFile, Trail};
use wasm_bindgen::prelude::*;

use crate::budget::Budget;
use crate::check::Check;
use crate::counterexample::Counterexample;
use crate::field::Field;
use crate::graph::StateGraph;
use crate::js;
use crate::simulation::Simulation;

#[derive(Default)]
struct Source {
    main: String,
    /// Names and texts.
    files: Vec<(String, String)>,
    defines: Vec<String>,
    claims: Vec<String>,
    ltl: Vec<String>,
    predicates: Vec<String>,
}

impl Source {
    fn read(given: &JsValue) -> Result<Self, JsValue> {
        let (mut source, mut main) = (Self::default(), None);
        for field in &Field::of_argument("source", given)? {
            match field.name.as_str() {
                "main" => main = Some(field.text()?),
                "files" => {
                    for file in &field.fields()? {
                        source.files.push((file.name.clone(), file.text()?));
                    }
                }
                "defines" => source.defines = field.texts()?,
                "claims" => source.claims = field.texts()?,
                "ltl" => source.ltl = field.texts()?,
                "predicates" => source.predicates = field.texts()?,
                _ => return Err(field.unknown("main, files, defines, claims, ltl and predicates")),
            }
        }
        source.main = main.ok_or_else(|| js::refusal("bad source: missing field `main`"))?;
        Ok(source)
    }

    fn file(&self, name: &str) -> Result<SourceFile, String> {
        let found = self.files.iter().find(|file| file.0 == name);
        found.map(|(_, text)| SourceFile::new(name, text)).ok_or_else(|| format!("there is no file named `{name}`"))
    }
}

impl Includes for Source {
    fn include(&mut self, from: &str, path: &str) -> Result<SourceFile, String> {
        let mut beside: Vec<&str> = from.split('/').collect();
        beside.pop();
        for part in path.split('/') {
            match part {
                "." => {}
                ".." if beside.last().is_some_and(|&last| last != "..") => drop(beside.pop()),
                name => beside.push(name),
            }
        }
        self.file(&beside.join("/")).or_else(|_| self.file(path))
    }
}

/// Reads a model. Throws a `GimletError` if it is not valid.
#[wasm_bindgen]
pub fn compile(#[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue) -> Result<Model, JsValue> {
    let mut given = Source::read(source)?;
    let main = given.file(&given.main).map_err(js::refusal)?;
    let mut source = match given.main.to_ascii_lowercase().rsplit_once('.') {
        Some((_, "aut")) => kernel::Source::aldebaran(main),
        Some((_, "fts")) => kernel::Source::fts(main),
        _ => kernel::Source::promela(main),
    };
    for name in &given.claims {
        source = source.claims(given.file(name).map_err(js::refusal)?);
    }
    source = given.defines.iter().fold(source, kernel::Source::define);
    source = given.ltl.iter().fold(source, kernel::Source::ltl);
    source = given.predicates.iter().fold(source, kernel::Source::predicate);
    kernel::Model::compile(&source, &mut given).map(Model).map_err(js::error)
}

/// Executes a trail file, with the defines, claims and formulas that it records in place of the source's.
/// Throws a `GimletError` if it does not fit the model.
#[wasm_bindgen]
pub fn replay(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
    trail: &[u8],
) -> Result<Counterexample, JsValue> {
    let mut given = Source::read(source)?;
    let trail = Trail::from_bytes(trail).map_err(js::refusal)?;
    let source = trail.source(given.file(&given.main).map_err(js::refusal)?);
    let model = kernel::Model::compile(&source, &mut given).map_err(js::error)?;
    Ok(Counterexample(model.replay(&trail).map_err(js::refusal)?, model))
}

/// A model that is ready to check or simulate.
#[wasm_bindgen]
pub struct Model(pub(crate) kernel::Model);

#[wasm_bindgen]
impl Model {
    /// The warnings about the source.
    #[wasm_bindgen(unchecked_return_type = "Diagnostic[]")]
    pub fn warnings(&self) -> JsValue {
        js::write(&self.0.warnings())
    }

    /// The names of the properties that a check covers by default.
    pub fn properties(&self) -> Result<Vec<String>, JsValue> {
        let check = kernel::Check::new(&self.0, &kernel::Options::default(), Budget::default()).map_err(js::error)?;
        Ok(check.properties().map(String::from).collect())
    }

    /// Starts a check. Throws a `GimletError` if an option is wrong, or the memory cannot be had.
    pub fn check(
        &self,
        #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
    ) -> Result<Check, JsValue> {
        Check::new(&self.0, &options)
    }

    /// The state graph, cut to the `states` nearest the initial one, and to 64 MiB.
    pub fn graph(&self, states: f64) -> Result<StateGraph, JsValue> {
        let mut options = kernel::GraphOptions::default();
        options.max_states = js::whole("states", states)?.try_into().unwrap_or(u32::MAX);
        Ok(StateGraph(kernel::Exploration::new(&self.0, &options).map_err(js::error)?.finish()))
    }

    /// Starts a run in the initial state.
    pub fn simulate(&self, seed: Option<f64>) -> Result<Simulation, JsValue> {
        Ok(Simulation(kernel::Simulation::new(&self.0, js::whole("seed", seed.unwrap_or(0.0))?)))
    }
}
