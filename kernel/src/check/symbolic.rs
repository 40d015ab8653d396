//! A model as formulas, whichever language it is in.

use alloc::{format, sync::Arc, vec::Vec};

use super::Model;
use super::proof::Refusal;
use super::trail::{Pick, Turn};
use crate::memory::{Budget, Charge, List};
use crate::model::relation::encode::{self, Encoded, Unsupported, encode};
use crate::model::relation::{Notation, Relation};
use crate::system::Reason;

pub(super) struct Symbolic {
    pub relation: Arc<Relation>,
    /// For a model of processes, the turn that each rule stands for, and what encoding it cost.
    encoded: Option<(List<encode::Turn>, List<Charge>)>,
}

impl Symbolic {
    pub async fn of(model: &Model, budget: &Budget) -> Result<Self, Refusal> {
        if let Some(relation) = &model.ir().relation {
            return Ok(Self { relation: relation.clone(), encoded: None });
        }
        match encode(model.ir(), budget).await? {
            Ok(Encoded { relation, turns, _charges }) => {
                Ok(Self { relation: Arc::new(relation), encoded: Some((turns, _charges)) })
            }
            Err(Unsupported { construct, origin }) => {
                let place = if origin.line == 0 { "in a formula".into() } else { format!("on line {}", origin.line) };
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
