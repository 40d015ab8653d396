//! Types. A value is a row of cells, one term each: records, tuples and finite arrays are spelled out.

use alloc::{format, rc::Rc, string::String, vec, vec::Vec};

use super::declarations::Meaning;
use super::evaluate::Value;
use super::lexer::NAME;
use super::limits::{CELLS, FIELDS, INDICES, TYPE_DEPTH};
use super::{At, Fallible, Reader};
use crate::logic::{Domain, Number, Scalar, Sort, Term};
use crate::model::relation::exact::Exact;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Bool,
    /// With its least and greatest value, where it has them. Those of an expression spare it needless checks.
    Int(Bounds),
    Real,
    /// An index into the relation's enumerations.
    Enumeration(u32),
    /// An array over `int`.
    Map(Scalar),
    Composite(Rc<Composite>),
}

pub(super) type Bounds = [Option<Number>; 2];

pub(super) const INT: Type = Type::Int([None, None]);

#[derive(PartialEq)]
pub(super) struct Composite {
    pub shape: Shape,
    /// The types of the fields, or the one type of an array's elements.
    pub parts: Vec<Type>,
    cells: usize,
    depth: usize,
}

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Tuple,
    Record(Rc<[String]>),
    Array(Index),
}

/// A finite index type.
#[derive(Clone, PartialEq)]
pub(super) struct Index {
    pub ty: Type,
    pub count: usize,
}

impl Type {
    pub fn exactly(number: Number) -> Self {
        Self::Int([Some(number.clone()), Some(number)])
    }

    pub fn cells(&self) -> usize {
        if let Self::Composite(composite) = self { composite.cells } else { 1 }
    }

    /// The sort of a value of this type, if it is a truth or a number.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Bool => Some(Scalar::Bool),
            Self::Int(_) => Some(Scalar::Int),
            Self::Real => Some(Scalar::Real),
            _ => None,
        }
    }

    pub fn of_scalar(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::Int => INT,
            Scalar::Real => Self::Real,
        }
    }

    /// The least type that has the values of both, if they are of one shape.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Int([low, high]), Self::Int([other_low, other_high])) => {
                let low = low.as_ref().zip(other_low.as_ref()).map(|(a, b)| a.min(b).clone());
                Some(Self::Int([low, high.as_ref().zip(other_high.as_ref()).map(|(a, b)| a.max(b).clone())]))
            }
            (Self::Int(_), Self::Real) | (Self::Real, Self::Int(_)) => Some(Self::Real),
            (Self::Composite(a), Self::Composite(b)) => {
                (a.shape == b.shape && a.parts.len() == b.parts.len()).then_some(())?;
                let parts = a.parts.iter().zip(&b.parts).map(|(a, b)| a.join(b)).collect::<Option<_>>()?;
                Some(Self::Composite(Rc::new(Composite { shape: a.shape.clone(), parts, ..**a })))
            }
            _ => (self == other).then(|| self.clone()),
        }
    }

    /// Whether a value of type `source` may stand here, bounds aside.
    pub fn accepts(&self, source: &Self) -> bool {
        match (self, source) {
            (Self::Int(_) | Self::Real, Self::Int(_)) => true,
            (Self::Composite(a), Self::Composite(b)) => {
                a.shape == b.shape
                    && a.parts.len() == b.parts.len()
                    && a.parts.iter().zip(&b.parts).all(|(a, b)| a.accepts(b))
            }
            _ => self == source,
        }
    }

    /// The type of the cell at a position.
    pub fn cell(&self, mut position: usize) -> &Self {
        let Self::Composite(composite) = self else { return self };
        position %= if let Shape::Array(_) = composite.shape { composite.parts[0].cells() } else { usize::MAX };
        for part in &composite.parts {
            match position.checked_sub(part.cells()) {
                Some(rest) => position = rest,
                None => return part.cell(position),
            }
        }
        self
    }
}

impl Reader<'_> {
    pub(super) fn composite(&self, shape: Shape, parts: Vec<Type>, at: At) -> Fallible<Type> {
        let depth_of = |part: &Type| if let Type::Composite(inner) = part { inner.depth } else { 0 };
        let depth = 1 + parts.iter().map(depth_of).max().unwrap_or(0);
        let copies = if let Shape::Array(index) = &shape { index.count } else { 1 };
        let cells = parts.iter().map(Type::cells).fold(0, usize::saturating_add).saturating_mul(copies);
        self.within(FIELDS, parts.len(), at)?;
        self.within(TYPE_DEPTH, depth, at).and(self.within(CELLS, cells, at))?;
        Ok(Type::Composite(Rc::new(Composite { shape, parts, cells, depth })))
    }

    pub(super) fn record_shape(&self, names: &[At]) -> Shape {
        Shape::Record(names.iter().map(|&name| self.text(name).into()).collect())
    }

    pub(super) fn full_type(&mut self) -> Fallible<Type> {
        let at = self.position;
        let mut parts = self.several("*", Self::simple_type)?;
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.composite(Shape::Tuple, parts, at) }
    }

    pub(super) fn simple_type(&mut self) -> Fallible<Type> {
        let (at, kind) = (self.position, self.peek());
        if !matches!(kind, "bool" | "int" | "nat" | "real" | NAME | "[" | "{" | "array") {
            return Err(self.expected("a type"));
        }
        self.descend()?;
        self.advance();
        let ty = match kind {
            "bool" => Type::Bool,
            "int" => INT,
            "nat" => Type::Int([Some(Number::ZERO), None]),
            "real" => Type::Real,
            NAME => self.named_type(at)?,
            "[" => self.range()?,
            "{" if self.peek_second() == ":" => self.record_type(at)?,
            "{" => self.enumeration()?,
            _ => match (self.array_index()?, self.position, self.simple_type()?) {
                (Some(index), _, element) => self.composite(Shape::Array(index), vec![element], at)?,
                (None, at, element) => Type::Map(self.unbounded(&element, at, "an array over `int` holds")?),
            },
        };
        self.depth -= 1;
        Ok(ty)
    }

    /// The sort of a type that must be `bool`, `int` or `real`.
    pub(super) fn unbounded(&self, ty: &Type, at: At, subject: &str) -> Fallible<Scalar> {
        let scalar = ty.scalar().filter(|&scalar| Type::of_scalar(scalar) == *ty);
        scalar.ok_or_else(|| self.error(at, format!("{subject} only `bool`, `int` or `real`")))
    }

    fn record_type(&mut self, at: At) -> Fallible<Type> {
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        while names.is_empty() || self.eat(",") {
            self.field_name(&mut names, ":")?;
            parts.push(self.full_type()?);
        }
        self.expect("}")?;
        self.composite(self.record_shape(&names), parts, at)
    }

    fn enumeration(&mut self) -> Fallible<Type> {
        let names = self.several(",", Self::name)?;
        self.expect("}")?;
        let ty = Type::Enumeration(self.relation.enumerations.len() as u32);
        self.relation.enumerations.push(names.iter().map(|&name| self.text(name).into()).collect());
        for (number, name) in (0..).zip(names) {
            let value = Value::scalar(ty.clone(), self.terms().integer(number)?);
            self.declare(name, Meaning::Constant(value))?;
        }
        Ok(ty)
    }

    /// Reads what follows the `[`.
    fn range(&mut self) -> Fallible<Type> {
        let (low, at) = (self.range_bound()?, self.position);
        self.expect("..")?;
        let high = self.range_bound()?;
        self.expect("]")?;
        if low > high {
            return Err(self.error(at, format!("the range from {low} to {high} is empty")));
        }
        Ok(Type::Int([Some(low), Some(high)]))
    }

    fn range_bound(&mut self) -> Fallible<Number> {
        let node = self.expression()?;
        let value = self.typed(&node, &INT)?;
        self.constant(&value).ok_or_else(|| self.not_constant(&node, "a bound of a range must be a constant"))
    }

    /// Reads `[index] of`. The index type is `None` for `int`.
    pub(super) fn array_index(&mut self) -> Fallible<Option<Index>> {
        self.expect("[")?;
        let at = self.position;
        let ty = if matches!(self.peek(), "bool" | "int" | "nat" | "real" | NAME) && self.peek_second() == "]" {
            let ty = self.simple_type()?;
            self.advance();
            ty
        } else {
            self.range()?
        };
        self.expect("of")?;
        if ty == INT { Ok(None) } else { self.index_type(ty, at).map(Some) }
    }

    pub(super) fn index_type(&self, ty: Type, at: At) -> Fallible<Index> {
        let count = match &ty {
            Type::Bool => 2,
            &Type::Enumeration(id) => self.relation.enumerations[id as usize].len(),
            Type::Int([Some(low), Some(high)]) => {
                high.minus(low, &self.budget)?.to_i64().map_or(INDICES.0, |span| span.min(INDICES.0 as i64) as usize)
                    + 1
            }
            _ => {
                return Err(self
                    .error(at, "expected a finite index type")
                    .help("use `bool`, a range or an enumeration"));
            }
        };
        self.within(INDICES, count, at).map(|()| Index { ty, count })
    }

    /// The value at a position of an index type.
    pub(super) fn member(&mut self, index: &Index, position: usize) -> Fallible<Value> {
        let offset = Number::from(position as i32);
        Ok(match &index.ty {
            Type::Int([Some(low), _]) => self.literal(low.plus(&offset, &self.budget)?, false)?,
            Type::Bool => Value::scalar(Type::Bool, Term::from(position == 1)),
            ty => Value::scalar(ty.clone(), self.terms().number(&offset)?),
        })
    }

    /// A member of an index type, as it is written.
    pub(super) fn spell(&self, member: &Value) -> String {
        let enumeration = if let Type::Enumeration(id) = member.ty { Some(id) } else { None };
        let number = self.relation.terms.number_of(member.term()).cloned();
        number.map_or(Exact::Truth(member.term() == Term::TRUE), Exact::Number).spell(self.relation.names(enumeration))
    }

    /// The values of a cell.
    pub(super) fn domain(&self, cell: &Type) -> Domain {
        match cell {
            Type::Int([Some(low), Some(high)]) => Domain::Range(low.clone(), high.clone()),
            Type::Int([Some(low), None]) => Domain::AtLeast(low.clone()),
            &Type::Enumeration(id) => {
                Domain::Range(Number::ZERO, (self.relation.enumerations[id as usize].len() as i32 - 1).into())
            }
            &Type::Map(scalar) => Domain::Any(Sort::Array(scalar)),
            _ => Domain::Any(cell.scalar().map_or(Sort::Int, Sort::from)),
        }
    }

    /// The type for a message, in which every integer type but an index is `int`.
    pub(super) fn describe(&self, ty: &Type) -> String {
        let mut text = String::new();
        self.write_type(ty, &mut text);
        text
    }

    fn write_type(&self, ty: &Type, text: &mut String) {
        match ty {
            _ if text.len() > 200 => text.push_str(if text.ends_with('.') { "" } else { "..." }),
            Type::Bool => text.push_str("bool"),
            Type::Int(_) => text.push_str("int"),
            Type::Real => text.push_str("real"),
            &Type::Enumeration(id) => {
                let names = &self.relation.enumerations[id as usize];
                let more = if names.len() > 4 { ", ..." } else { "" };
                *text += &format!("{{{}{more}}}", names[..names.len().min(4)].join(", "));
            }
            &Type::Map(scalar) => *text += &format!("array [int] of {}", self.describe(&Type::of_scalar(scalar))),
            Type::Composite(composite) => {
                let (open, separator, close) = match &composite.shape {
                    Shape::Tuple => ("(".into(), " * ", ")"),
                    Shape::Record(_) => ("{".into(), ", ", "}"),
                    Shape::Array(Index { ty: Type::Int([Some(low), Some(high)]), .. }) => {
                        (format!("array [{low}..{high}] of "), "", "")
                    }
                    Shape::Array(index) => (format!("array [{}] of ", self.describe(&index.ty)), "", ""),
                };
                for (position, part) in composite.parts.iter().enumerate().take(16) {
                    text.push_str(if position == 0 { &open } else { separator });
                    if let Shape::Record(names) = &composite.shape {
                        *text += &format!("{} : ", names[position]);
                    }
                    self.write_type(part, text);
                }
                text.push_str(close);
            }
        }
    }
}
