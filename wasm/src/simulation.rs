//! One run of a model, a move at a time.

use gimlet_kernel as kernel;
use wasm_bindgen::prelude::*;

use crate::js;

/// One run of a model. A move is one step, or the two of a rendezvous.
#[wasm_bindgen]
pub struct Simulation(pub(crate) kernel::Simulation);

#[wasm_bindgen]
impl Simulation {
    /// The number of steps since the initial state.
    pub fn steps(&self) -> f64 {
        self.0.steps() as f64
    }

    /// The moves that are possible now. Empty once the run has ended.
    #[wasm_bindgen(unchecked_return_type = "Step[][]")]
    pub fn moves(&mut self) -> JsValue {
        js::write(&self.0.moves())
    }

    /// Takes the move with this index in `moves()`. Returns `null` if there is none.
    #[wasm_bindgen(unchecked_return_type = "Step[] | null")]
    pub fn take(&mut self, index: usize) -> JsValue {
        js::write(&self.0.take(index))
    }

    /// Takes a random move. Returns `null` once the run has ended.
    #[wasm_bindgen(js_name = takeRandom, unchecked_return_type = "Step[] | null")]
    pub fn take_random(&mut self) -> JsValue {
        js::write(&self.0.take_random())
    }

    /// How the run ended, if it has.
    #[wasm_bindgen(unchecked_return_type = "Ending | null")]
    pub fn ending(&self) -> JsValue {
        js::write(&self.0.ending())
    }

    /// Where the processes are.
    #[wasm_bindgen(unchecked_return_type = "Process[]")]
    pub fn processes(&self) -> JsValue {
        js::write(&self.0.processes())
    }

    /// The global variables and channels.
    #[wasm_bindgen(unchecked_return_type = "Value[]")]
    pub fn values(&self) -> JsValue {
        js::write(&self.0.values())
    }

    /// The variables and channels that belong to processes.
    #[wasm_bindgen(unchecked_return_type = "Value[]")]
    pub fn locals(&self) -> JsValue {
        js::write(&self.0.locals())
    }

    /// A copy that goes its own way, and would make the same random choices.
    pub fn fork(&self) -> Self {
        Self(self.0.clone())
    }
}
