//! A model's state graph.

use gimlet_kernel as kernel;
use wasm_bindgen::prelude::*;

use crate::counterexample::Counterexample;
use crate::js;

/// The reachable states of a model, and the edges between them.
#[wasm_bindgen]
pub struct StateGraph(pub(crate) kernel::StateGraph);

#[wasm_bindgen]
impl StateGraph {
    /// The nodes and the edges.
    #[wasm_bindgen(unchecked_return_type = "Graph")]
    pub fn data(&self) -> JsValue {
        js::write(&self.0)
    }

    /// What a node stands for; `null` if there is no such node.
    #[wasm_bindgen(unchecked_return_type = "GraphState | null")]
    pub fn state(&self, node: u32) -> JsValue {
        js::write(&self.0.state(node))
    }

    /// The start of a counterexample, and a visit for each edge that it takes; `null` if it is another model's.
    #[wasm_bindgen(unchecked_return_type = "GraphVisit[] | null")]
    pub fn follow(&self, counterexample: &Counterexample) -> JsValue {
        js::write(&self.0.follow(&counterexample.0))
    }
}
