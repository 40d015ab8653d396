//! A counterexample as a file.
//!
//! It names choices in the source, not states or bytecode, so it outlives changes to the engines.

use alloc::{string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::Model;
use super::relational::RunValues;
use crate::envelope::{TRAIL, TRAIL_WITH_VALUES, Unreadable};
use crate::lang::{Language, Source, SourceFile};
use crate::system::Violation;

/// A process, and the position of its transition among those of the place where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pick {
    pub pid: u8,
    pub option: u32,
}

/// One step, or the two of a rendezvous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Turn {
    pub mover: Pick,
    pub receiver: Option<Pick>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Run {
    pub turns: Vec<Turn>,
    /// For a lasso, the turns before its cycle.
    pub cycle_start: Option<u64>,
}

/// What was given beside the model's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Inputs {
    pub language: Language,
    defines: Vec<String>,
    /// Names and texts.
    claims: Vec<(String, String)>,
    pub formulas: Vec<String>,
}

impl Inputs {
    pub fn of(source: &Source) -> Self {
        let claims = source.claims.iter().map(|file| (file.name.clone(), file.text.clone())).collect();
        Self { language: source.language, defines: source.defines.clone(), claims, formulas: source.formulas.clone() }
    }
}

/// `image::Counterexample` writes the same fields without an allocator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Body {
    pub fingerprint: u64,
    pub model_name: String,
    pub inputs: Inputs,
    pub property: String,
    pub kind: Violation,
    pub is_fair: bool,
    pub run: Run,
    #[serde(skip)]
    pub values: Option<Arc<RunValues>>,
}

/// A saved counterexample. It knows its model, defines and property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trail(pub(super) Body);

/// Why a trail cannot be read, or does not fit a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrailError {
    /// It lacks a trail's signature.
    #[error("this is not a Gimlet trail")]
    NotATrail,
    /// It is in this later version of the format.
    #[error("the trail is in format {0}, which needs a newer Gimlet")]
    Newer(u16),
    /// It was cut short or changed.
    #[error("the trail is damaged")]
    Damaged,
    /// It was made for the model of this name, whose text or defines differ.
    #[error("the trail belongs to another model: `{0}`, with the text and the defines that it had then")]
    OtherModel(String),
    /// The model lacks the property of this name.
    #[error("the trail is about the property `{0}`, which the model does not have")]
    NoSuchProperty(String),
    /// The step with this number, from 1, cannot be taken.
    #[error("step {0} of the trail cannot be taken")]
    ImpossibleStep(u64),
    /// Its steps can be taken, but are no counterexample, for this reason.
    #[error("the trail is no counterexample: {0}")]
    NoViolation(&'static str),
}

impl Trail {
    pub(super) fn new(model: &Model, property: String, kind: Violation, is_fair: bool, run: Run) -> Self {
        let (fingerprint, model_name, inputs) = (model.0.fingerprint, model.0.name.clone(), model.0.inputs.clone());
        Self(Body { fingerprint, model_name, inputs, property, kind, is_fair, run, values: None })
    }

    /// Reads a trail file.
    ///
    /// # Errors
    /// If it is not a whole trail in a known format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TrailError> {
        let body = match TRAIL.open(bytes) {
            Err(Unreadable::Newer(_)) => {
                TRAIL_WITH_VALUES.open(bytes).map(|(body, values)| Body { values: Some(Arc::new(values)), ..body })
            }
            plain => plain,
        };
        body.map(Self).map_err(|unreadable| match unreadable {
            Unreadable::OtherKind => TrailError::NotATrail,
            Unreadable::Newer(version) => TrailError::Newer(version),
            Unreadable::Damaged => TrailError::Damaged,
        })
    }

    /// The contents of a trail file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0
            .values
            .as_deref()
            .map_or_else(|| TRAIL.seal(&self.0), |values| TRAIL_WITH_VALUES.seal(&(&self.0, values)))
    }

    /// The name of the property that it violates.
    pub fn property(&self) -> &str {
        &self.0.property
    }

    /// The model's text with the language, defines, claims and formulas of the check. Later defines override these.
    pub fn source(&self, main: SourceFile) -> Source {
        let Inputs { language, defines, claims, formulas } = self.0.inputs.clone();
        let claims = claims.into_iter().map(|(name, text)| SourceFile::new(name, text)).collect();
        Source { language, defines, claims, formulas, ..Source::promela(main) }
    }
}
