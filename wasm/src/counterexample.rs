//! A violation that has been replayed.

use gimlet_kernel::{self as kernel, Position, Process, Violation};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::js;
use crate::model::Model;
use crate::simulation::Simulation;

/// A run that violates a property.
#[wasm_bindgen]
pub struct Counterexample(pub(crate) kernel::Counterexample, pub(crate) kernel::Model);

#[wasm_bindgen]
impl Counterexample {
    /// What goes wrong, and in how many steps.
    #[wasm_bindgen(unchecked_return_type = "Summary")]
    pub fn summary(&self) -> JsValue {
        #[derive(Serialize)]
        struct Summary<'a> {
            property: &'a str,
            kind: Violation,
            message: &'a str,
            steps: u64,
            shortest: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            cycle_start: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            culprit: Option<&'a Position>,
            stuck: &'a [Process],
        }
        js::write(&Summary {
            property: self.0.trail().property(),
            kind: self.0.kind(),
            message: self.0.message(),
            steps: self.0.steps(),
            shortest: self.0.is_shortest(),
            cycle_start: self.0.cycle_start(),
            culprit: self.0.culprit(),
            stuck: self.0.stuck(),
        })
    }

    /// The model that it is a run of.
    pub fn model(&self) -> Model {
        Model(self.1.clone())
    }

    /// The steps, or the first `limit` of them.
    #[wasm_bindgen(unchecked_return_type = "Step[]")]
    pub fn trace(&self, limit: Option<usize>) -> JsValue {
        js::write(&self.0.trace().take(limit.unwrap_or(usize::MAX)).collect::<Vec<_>>())
    }

    /// The file that `gimlet check --trail` would save.
    #[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn trail(&self) -> Vec<u8> {
        self.0.trail().to_bytes()
    }

    /// A run that has taken the first `steps` steps, or one fewer if that would split a rendezvous.
    pub fn simulate(&self, steps: f64, seed: Option<f64>) -> Result<Simulation, JsValue> {
        Ok(Simulation(self.0.simulation(js::whole("steps", steps)?, js::whole("seed", seed.unwrap_or(0.0))?)))
    }
}
