//! Reads the objects that JavaScript passes in. A parser of JSON, with its messages, would take 15 KiB of the package.

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use wasm_bindgen::prelude::*;

use crate::js;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Object, catch)]
    fn keys(object: &JsValue) -> Result<Vec<String>, JsValue>;
    #[wasm_bindgen(js_namespace = Reflect, catch)]
    fn get(object: &JsValue, key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_namespace = JSON, catch)]
    fn stringify(value: &JsValue) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_name = String, catch)]
    fn string(value: &JsValue) -> Result<String, JsValue>;
}

/// An argument, or a part of one.
pub struct Field {
    argument: &'static str,
    pub name: String,
    value: JsValue,
}

impl Field {
    /// `undefined` reads as an empty object.
    pub fn of_argument(argument: &'static str, value: &JsValue) -> Result<Vec<Self>, JsValue> {
        let whole = Self { argument, name: argument.into(), value: value.clone() };
        if value.is_undefined() { Ok(Vec::new()) } else { whole.fields() }
    }

    /// One that is `undefined` or `null` counts as absent.
    pub fn fields(&self) -> Result<Vec<Self>, JsValue> {
        if !self.value.is_object() || self.value.is_array() {
            return Err(self.mismatch("an object"));
        }
        let mut fields = self.parts()?;
        fields.retain(|field| !field.value.is_null_or_undefined());
        Ok(fields)
    }

    pub fn items(&self) -> Result<Vec<Self>, JsValue> {
        if !self.value.is_array() {
            return Err(self.mismatch("an array"));
        }
        let mut items = self.parts()?;
        items.iter_mut().for_each(|item| item.name = format!("{}[{}]", self.name, item.name));
        Ok(items)
    }

    fn parts(&self) -> Result<Vec<Self>, JsValue> {
        let mut parts = Vec::new();
        for name in keys(&self.value)? {
            parts.push(Self { argument: self.argument, value: get(&self.value, &name)?, name });
        }
        Ok(parts)
    }

    pub fn flag(&self) -> Result<bool, JsValue> {
        self.value.as_bool().ok_or_else(|| self.mismatch("true or false"))
    }

    pub fn whole(&self, least: u64, most: u64) -> Result<u64, JsValue> {
        let whole = self.value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i128);
        let fitting = whole.and_then(|whole| u64::try_from(whole).ok()).filter(|whole| (least..=most).contains(whole));
        fitting.ok_or_else(|| self.mismatch(&format!("a whole number from {least} to {most}")))
    }

    pub fn text(&self) -> Result<String, JsValue> {
        self.value.as_string().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn texts(&self) -> Result<Vec<String>, JsValue> {
        self.items()?.iter().map(Self::text).collect()
    }

    /// One of an enum's variants, by its name.
    pub fn variant<T: DeserializeOwned>(&self) -> Result<T, JsValue> {
        T::deserialize(self.text()?.as_str().into_deserializer())
            .map_err(|error: value::Error| self.refusal(&format!("`{}`: {error}", self.name)))
    }

    pub fn unknown(&self, known: &str) -> JsValue {
        self.refusal(&format!("unknown field `{}`; the fields are {known}", self.name))
    }

    fn mismatch(&self, expected: &str) -> JsValue {
        // JSON has no NaN, function or BigInt, and `String` says nothing of an object.
        let is_data = self.value.is_object() || self.value.is_string();
        let shown = if is_data { stringify(&self.value).ok().flatten() } else { string(&self.value).ok() };
        self.refusal(&format!("`{}` must be {expected}, not {}", self.name, shown.as_deref().unwrap_or("that")))
    }

    fn refusal(&self, message: &str) -> JsValue {
        js::refusal(format!("bad {}: {message}", self.argument))
    }
}
