//! The values that a trail carries, since no position among options could name them.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::logic::{Domain, Number};
use crate::memory::Budget;
use crate::model::relation::Relation;
use crate::model::relation::exact::{Array, Exact};
use crate::model::relation::stepper::{Functions, Point};

/// Trails store these by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Plain {
    Truth(bool),
    Integer(i64),
    /// Any other number, as `-12` or `5/4`.
    Text(String),
}

/// With cells, it is an array, and the value is that of all other cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Constant(Plain, Option<Vec<(Plain, Plain)>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::check) struct RunValues {
    /// For each cell of each variable, in the order of declaration.
    pub(super) initial: Vec<Constant>,
    /// The position of a function among those declared, its arguments and its result. Elsewhere it is false or 0.
    points: Vec<(u32, Vec<Constant>, Constant)>,
    /// Step after step, the next value of each cell of each `modvar` variable.
    pub(super) picked: Vec<Constant>,
}

impl Plain {
    fn of_number(number: &Number) -> Self {
        number.to_i64().map_or_else(|| Self::Text(format!("{number}")), Self::Integer)
    }

    fn of(value: &Exact) -> Self {
        value.number().map_or(Self::Truth(value.is_true()), Self::of_number)
    }

    fn exact(&self, budget: &Budget) -> Option<Exact> {
        match self {
            &Self::Truth(truth) => Some(Exact::Truth(truth)),
            &Self::Integer(value) => Number::integer(value.into(), budget).ok().map(Exact::Number),
            Self::Text(text) => Number::parse(text, budget).ok().map(Exact::Number),
        }
    }
}

impl Constant {
    fn of(value: &Exact) -> Self {
        let Exact::Array(array) = value else { return Self(Plain::of(value), None) };
        let cells = array.cells.iter().map(|(index, value)| (Plain::of_number(index), Plain::of(value)));
        Self(Plain::of(&array.rest), Some(cells.collect()))
    }

    fn exact(&self, budget: &Budget) -> Option<Exact> {
        let (rest, Some(cells)) = (self.0.exact(budget)?, &self.1) else { return self.0.exact(budget) };
        let mut array = Array { rest, cells: Vec::new() };
        for (index, value) in cells {
            array.store(index.exact(budget)?.number().ok()?, &value.exact(budget)?);
        }
        Some(Exact::Array(Arc::new(array)))
    }
}

pub(super) fn exact(constants: &[Constant], budget: &Budget) -> Option<Vec<Exact>> {
    constants.iter().map(|constant| constant.exact(budget)).collect()
}

fn constants(values: &[Exact]) -> Vec<Constant> {
    values.iter().map(Constant::of).collect()
}

impl RunValues {
    pub(super) fn starting(state: &[Exact]) -> Self {
        Self { initial: constants(state), points: Vec::new(), picked: Vec::new() }
    }

    pub(super) fn add_picked(&mut self, values: &[Exact]) {
        self.picked.extend(constants(values));
    }

    pub(super) fn set_points(&mut self, relation: &Relation, points: &[Point]) {
        let stored = |(function, arguments, result): &Point| {
            let position = relation.functions.iter().position(|known| known.1 == *function)?;
            Some((position as u32, constants(arguments), Constant::of(result)))
        };
        self.points = points.iter().filter_map(stored).collect();
    }

    /// `None` if a point is none of a function, or its result has the wrong sort.
    pub(super) fn functions(&self, relation: &Relation, budget: &Budget) -> Option<Functions> {
        let mut functions = Functions::default();
        for (position, arguments, result) in &self.points {
            let function = relation.functions.get(*position as usize)?.1;
            let sort = relation.terms.signature(function).1.into();
            let result = result.exact(budget).filter(|result| result.is_in(&Domain::Any(sort)))?;
            functions.add((function, exact(arguments, budget)?, result));
        }
        Some(functions)
    }
}
