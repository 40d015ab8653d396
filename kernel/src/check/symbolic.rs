//! A model as formulas, whichever language it is in.

use alloc::{format, sync::Arc, vec::Vec};

use super::Model;
use super::proof::Refusal;
use super::property::Property;
use super::trail::{Pick, Turn};
use crate::lang::Position;
use crate::memory::{Budget, Charge, List};
use crate::model::relation::encode::{self, Encoded, Unsupported, encode};
use crate::model::relation::{Notation, Relation};
use crate::system::Reason;

pub(super) struct Symbolic {
    pub relation: Arc<Relation>,
    /// For a model of processes, the turn that each rule stands for, and what encoding it cost.
    encoded: Option<(List<encode::Turn>, List<Charge>)>,
}

impl Property {
    /// What in its formula keeps it from being asked of this encoding.
    pub(super) fn lacking_in(self, model: &Model, encoded: &Encoded) -> Option<Unsupported> {
        if let Self::Declared(index) = self { encoded.lacks(&model.ir().properties[index]) } else { None }
    }
}

impl Symbolic {
    pub async fn of(model: &Model, property: Property, budget: &Budget) -> Result<Self, Refusal> {
        if let Some(relation) = &model.ir().relation {
            return Ok(Self { relation: relation.clone(), encoded: None });
        }
        let encoded = encode(model.ir(), budget).await?;
        match encoded.and_then(|encoded| property.lacking_in(model, &encoded).map_or(Ok(encoded), Err)) {
            Ok(Encoded { relation, turns, _charges, .. }) => {
                Ok(Self { relation: Arc::new(relation), encoded: Some((turns, _charges)) })
            }
            Err(Unsupported { construct, origin }) => {
                let Position { file, line, .. } = model.position(origin);
                let place = if file == model.0.name { format!("on line {line}") } else { format!("at {file}:{line}") };
                let message = format!("the symbolic engines cannot take {construct}, {place}. Try --engine auto");
                Err(Refusal(Reason::Unsupported, message))
            }
        }
    }

    pub fn notation(&self) -> Notation {
        if self.encoded.is_some() { Notation::Promela } else { Notation::Fts }
    }

    /// `None` unless the model is one of processes.
    pub fn turns(&self, rules: &[u32]) -> Option<Vec<Turn>> {
        let (turns, _) = self.encoded.as_ref()?;
        let pick = |encode::Pick { pid, option }| Pick { pid, option };
        let turn = |encode::Turn { mover, receiver }| Turn { mover: pick(mover), receiver: receiver.map(pick) };
        Some(rules.iter().map(|&rule| turn(turns[rule as usize])).collect())
    }
}
