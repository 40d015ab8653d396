//! Passes data and errors to JavaScript.

use gimlet_kernel::{CompileError, Diagnostic};
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(text: &str) -> JsValue;
    #[wasm_bindgen(js_namespace = Object)]
    fn assign(target: JsValue, source: JsValue) -> JsValue;
}

pub fn write(data: &impl Serialize) -> JsValue {
    parse(&serde_json::to_string(data).expect_throw("the kernel's data has no map with keys other than strings"))
}

/// A count or a seed. A plain `u32` parameter would wrap in silence, and a `u64` would ask for a `BigInt`.
pub fn whole(what: &str, number: f64) -> Result<u64, JsValue> {
    let is_whole = number >= 0.0 && number.fract() == 0.0;
    is_whole.then_some(number as u64).ok_or_else(|| refusal(format!("{what} must be a whole number, at least 0")))
}

/// A `GimletError` that concerns no file.
pub fn refusal(message: impl ToString) -> JsValue {
    error(Diagnostic::error("", message.to_string()).into())
}

/// A `GimletError`.
pub fn error(error: CompileError) -> JsValue {
    #[derive(Serialize)]
    struct Fields<'a> {
        name: &'a str,
        diagnostics: &'a [Diagnostic],
    }
    let fields = Fields { name: "GimletError", diagnostics: &error.diagnostics };
    assign(JsError::new(error.to_string().trim_start_matches(": ")).into(), write(&fields))
}
