//! Reading and writing the parts of a value. An index that is not a constant makes a choice among the cells.

use alloc::{format, string::String, vec, vec::Vec};

use super::evaluate::Value;
use super::syntax::{Form, Node};
use super::types::{INT, Index, Shape, Type};
use super::{Fallible, Reader};
use crate::lang::did_you_mean;
use crate::logic::Term;
use crate::model::relation::notes::Mishap;

/// A part of a value.
pub(super) struct Place {
    pub ty: Type,
    /// The cells at which it may start, each with the condition for that. There is at least one.
    starts: Vec<(Term, usize)>,
    /// If that cell is an array over `int`, the index into it.
    key: Option<Term>,
}

impl Reader<'_> {
    pub(super) fn place(&mut self, whole: &Type, selectors: &[Node]) -> Fallible<Place> {
        let mut place = Place { ty: whole.clone(), starts: vec![(Term::TRUE, 0)], key: None };
        for selector in selectors {
            let is_field = matches!(selector.form, Form::Field);
            place.ty = match &place.ty.clone() {
                &Type::Map(scalar) if !is_field => {
                    place.key = Some(self.typed(selector, &INT)?.term());
                    Type::of_scalar(scalar)
                }
                Type::Composite(composite) if is_field != matches!(composite.shape, Shape::Array(_)) => {
                    if let Shape::Array(index) = &composite.shape {
                        place.starts = self.elements(&place.starts, index, composite.parts[0].cells(), selector)?;
                        composite.parts[0].clone()
                    } else {
                        let field = self.field(&place.ty, &composite.shape, composite.parts.len(), selector)?;
                        let before: usize = composite.parts[..field].iter().map(Type::cells).sum();
                        place.starts.iter_mut().for_each(|start| start.1 += before);
                        composite.parts[field].clone()
                    }
                }
                ty => {
                    let lacks = if is_field { "has no fields" } else { "cannot be indexed" };
                    let message = format!("a value of type `{}` {lacks}", self.describe(ty));
                    return Err(self.error(selector.span.start - 1, message));
                }
            };
        }
        Ok(place)
    }

    fn field(&mut self, ty: &Type, shape: &Shape, count: usize, selector: &Node) -> Fallible<usize> {
        self.work(count / 4, selector.at)?;
        let name = self.text(selector.at);
        let (found, help) = match shape {
            Shape::Record(fields) => (fields.iter().position(|field| field == name), &fields[..]),
            _ => (name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)), &[][..]),
        };
        found.filter(|&field| field < count).ok_or_else(|| {
            let message = format!("`{}` has no field `{}`", self.describe(ty), self.quote(selector.span.clone(), 40));
            self.error(selector.at, message).suggest(match shape {
                Shape::Tuple => Some(format!("its fields are numbered from 1 to {count}")),
                _ => did_you_mean(name, help.iter().map(String::as_str)),
            })
        })
    }

    /// Where the selected element may start, in an array that may start at `starts`.
    fn elements(
        &mut self,
        starts: &[(Term, usize)],
        index: &Index,
        stride: usize,
        selector: &Node,
    ) -> Fallible<Vec<(Term, usize)>> {
        let key = self.typed(selector, &index.ty)?;
        let is_outside = self.is_outside(key.term(), &key.ty, &index.ty)?;
        if let Type::Int([Some(low), Some(high)]) = &index.ty {
            let mishap = Mishap::Index { value: key.term(), low: low.clone(), high: high.clone() };
            self.hazard(is_outside, mishap, selector.span.start)?;
        }
        let [first, last] = self.reach(&key, index)?;
        let mut elements = Vec::new();
        for position in first..=last {
            self.weigh(&key.cells, selector.at)?;
            self.work(starts.len(), selector.at)?;
            let member = self.member(index, position)?.term();
            let is_it = if first == last { Term::TRUE } else { self.terms().equal(key.term(), member)? };
            for &(condition, start) in starts {
                elements.push((self.terms().and(condition, is_it)?, start + position * stride));
            }
        }
        Ok(elements)
    }

    /// The first and last position that a key can select. One that is out of range selects the nearest.
    fn reach(&self, key: &Value, index: &Index) -> Fallible<[usize; 2]> {
        let (terms, mut reach) = (&self.relation.terms, [0, index.count - 1]);
        if key.term().atom() == Term::TRUE {
            return Ok([usize::from(key.term() == Term::TRUE); 2]);
        }
        for (side, position) in reach.iter_mut().enumerate() {
            let bound = if let Type::Int(bounds) = &key.ty { bounds[side].as_ref() } else { None };
            let offset = match (terms.number_of(key.term()).or(bound), &index.ty) {
                (Some(bound), Type::Int([Some(low), Some(high)])) => bound.clamp(low, high).minus(low, &self.budget)?,
                (Some(bound), _) => bound.clone(),
                (None, _) => continue,
            };
            *position = offset.to_i64().unwrap_or(0) as usize;
        }
        Ok(reach)
    }

    pub(super) fn read_part(&mut self, node: &Node) -> Fallible<Value> {
        let whole = self.value(&node.operands[0])?;
        let place = self.place(&whole.ty, &node.operands[1..])?;
        let mut options = Vec::new();
        options.extend(place.starts.iter().map(|&(condition, start)| (condition, &whole.cells[start..])));
        let part = self.choose(place.ty, &options, node.at)?;
        let Some(key) = place.key else { return Ok(part) };
        Ok(Value::scalar(part.ty.clone(), self.terms().select(part.term(), key)?))
    }

    /// Stores a value in a place of the variable whose cells start at `first`. `next` has the cells changed so far.
    pub(super) fn write_part(
        &mut self,
        next: &mut hashbrown::HashMap<usize, Term>,
        first: usize,
        place: &Place,
        source: &Node,
    ) -> Fallible<()> {
        let value = self.typed(source, &place.ty)?;
        for (position, &new) in value.cells.iter().enumerate() {
            self.work(place.starts.len() + value.cells.len() / 1024, source.at)?;
            let target = place.ty.cell(position);
            if let Type::Int([Some(low), high]) = target {
                let is_outside = self.is_outside(new, value.ty.cell(position), target)?;
                let mishap = Mishap::Store { value: new, low: low.clone(), high: high.clone() };
                self.hazard(is_outside, mishap, source.span.start)?;
            }
            for &(condition, start) in &place.starts {
                let cell = first + start + position;
                let old = next.entry(cell).or_insert(self.relation.variables[cell].symbol);
                let new = place.key.map_or(Ok(new), |key| self.terms().store(*old, key, new))?;
                *old = self.terms().if_then_else(condition, new, *old)?;
            }
        }
        Ok(())
    }
}
