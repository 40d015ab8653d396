//! Checks the type of an expression and makes its terms.
//!
//! What evaluation would skip is checked all the same, but its hazards count only where evaluation gets that far.

use alloc::{format, rc::Rc, vec, vec::Vec};

use super::declarations::Meaning;
use super::syntax::{Form, Level, Node};
use super::types::{Index, Shape, Type};
use super::{At, Fallible, Problem, Reader};
use crate::logic::Term;
use crate::model::relation::notes::{Hazard, Mishap};

#[derive(Clone)]
pub(super) struct Value {
    pub ty: Type,
    pub cells: Rc<[Term]>,
    /// Whether it is made of numbers, arithmetic and bound names alone.
    pub is_constant: bool,
}

impl Value {
    pub fn new(ty: Type, cells: &[Term]) -> Self {
        Self { ty, cells: cells.into(), is_constant: false }
    }

    pub fn scalar(ty: Type, term: Term) -> Self {
        Self::new(ty, &[term])
    }

    pub fn term(&self) -> Term {
        self.cells[0]
    }
}

impl Reader<'_> {
    /// Notes that something goes wrong if evaluation gets here and `condition` holds.
    pub(super) fn hazard(&mut self, condition: Term, mishap: Mishap, at: At) -> Fallible<()> {
        if condition == Term::FALSE {
            return Ok(());
        }
        for step in self.conjoined.max(1)..self.path.len() {
            self.path[step] = self.relation.terms.and(self.path[step - 1], self.path[step])?;
        }
        self.conjoined = self.path.len();
        let condition = self.relation.terms.and(self.path.last().copied().unwrap_or(Term::TRUE), condition)?;
        if condition != Term::FALSE {
            self.work(32, at)?;
            self.hazards.push(Hazard { condition, mishap, origin: self.origin(at) });
        }
        Ok(())
    }

    /// When any of the hazards from this one on strikes.
    pub(super) fn any_hazard(&mut self, from: usize) -> Fallible<Term> {
        let conditions: Vec<Term> = self.hazards[from..].iter().map(|hazard| hazard.condition).collect();
        Ok(self.terms().any(&conditions)?)
    }

    pub(super) fn take_hazards(&mut self, from: usize) -> Fallible<Term> {
        let any = self.any_hazard(from);
        self.hazards.truncate(from);
        any
    }

    fn return_to(&mut self, steps: usize) {
        self.path.truncate(steps);
        self.conjoined = self.conjoined.min(steps);
    }

    /// The truth of a whole formula, which a bad index makes false.
    pub(super) fn formula(&mut self, node: &Node) -> Fallible<Term> {
        self.strictly(&mut |reader| reader.truth(node))
    }

    pub(super) fn strictly(&mut self, truth: &mut dyn FnMut(&mut Self) -> Fallible<Term>) -> Fallible<Term> {
        let known = self.hazards.len();
        let (truth, is_bad) = (truth(self)?, self.take_hazards(known)?);
        Ok(self.terms().and(!is_bad, truth)?)
    }

    pub(super) fn truth(&mut self, node: &Node) -> Fallible<Term> {
        Ok(self.typed(node, &Type::Bool)?.term())
    }

    /// The value of an expression that must fit a type, bounds aside.
    pub(super) fn typed(&mut self, node: &Node, ty: &Type) -> Fallible<Value> {
        let value = self.value(node)?;
        if ty.accepts(&value.ty) { Ok(value) } else { Err(self.mismatch(node, ty, &value.ty)) }
    }

    pub(super) fn mismatch(&self, node: &Node, wanted: &Type, found: &Type) -> Problem {
        let help = match (wanted, found) {
            (Type::Int(_), Type::Real) => "a real never becomes an int; `div` divides ints",
            (Type::Bool, Type::Int(_)) => "a number is not a truth value: compare it, or write `true` or `false`",
            (Type::Int(_) | Type::Real, Type::Bool) => "a truth value is not a number: write `if b then 1 else 0`",
            (Type::Int(_) | Type::Real, Type::Enumeration(_)) => "enumerations are not numbers, and have no order",
            (Type::Map(_), Type::Map(_)) => "a whole array over `int` is never promoted; a real is written `0.0`",
            _ => "",
        };
        let (text, wanted, found) = (self.quote(node.span.clone(), 40), self.describe(wanted), self.describe(found));
        let error = self.error(node.span.start, format!("expected `{wanted}`, but `{text}` is `{found}`"));
        error.suggest((!help.is_empty()).then(|| help.into()))
    }

    pub(super) fn value(&mut self, node: &Node) -> Fallible<Value> {
        self.work(1, node.at)?;
        match &node.form {
            Form::Number(number) => self.literal(number.clone(), self.text(node.at).contains('.')),
            &Form::Declared(id) => self.declared(id, node.at),
            &Form::Primed(id) => self.next_value(id, node.at),
            &Form::Bound(slot) => self.bound.get(slot).cloned().ok_or_else(|| {
                self.error(node.at, format!("a range cannot depend on the bound name `{}`", self.text(node.at)))
            }),
            Form::Prefix if self.tokens[node.at].kind == "-" => self.sum(node),
            Form::Infix(Level::Sum) => self.sum(node),
            Form::Infix(Level::Product) => self.product(node),
            Form::If => self.conditional(node),
            Form::Filled(index) => self.filled(index.as_deref(), node),
            Form::Tuple => self.aggregate(Shape::Tuple, node),
            Form::Record(names) => self.aggregate(self.record_shape(names), node),
            Form::Access => self.read_part(node),
            &Form::Call(id) => self.call(id, node),
            _ => self.logic(node).map(|truth| Value::scalar(Type::Bool, truth)),
        }
    }

    fn logic(&mut self, node: &Node) -> Fallible<Term> {
        let kind = self.tokens[node.at].kind;
        match (&node.form, &node.operands[..]) {
            (&Form::Truth(truth), _) => Ok(truth.into()),
            (Form::Prefix, [operand]) if kind == "!" => Ok(!self.truth(operand)?),
            (Form::Infix(Level::Comparison), [left, right]) => self.comparison(left, right),
            (&Form::Infix(level @ (Level::And | Level::Or | Level::Implies | Level::Equivalent)), operands) => {
                self.connective(level, operands)
            }
            (Form::Quantifier(indices), [body]) => {
                let (start, is_exists, mut truths) = (self.path.len(), kind == "exists", Vec::new());
                self.for_each_instance(indices, &mut |reader| {
                    let truth = reader.truth(body)?.negated_if(is_exists);
                    reader.path.push(truth);
                    truths.push(truth);
                    Ok(())
                })?;
                self.return_to(start);
                Ok(self.terms().all(&truths)?.negated_if(is_exists))
            }
            _ => Err(self.misplaced_temporal(node.at)),
        }
    }

    fn misplaced_temporal(&self, at: At) -> Problem {
        let error = self.error(at, format!("the temporal operator `{}` cannot stand here", self.text(at)));
        error.help(match self.tokens[at].kind {
            "==>" => "`p ==> q` is `[](p --> q)`, and belongs in a `Property`; implication is `-->`",
            _ => "it belongs in a `Property`, under only temporal operators, connectives and quantifiers",
        })
    }

    pub(super) fn connective(&mut self, level: Level, operands: &[Node]) -> Fallible<Term> {
        // All but equivalence are conjunctions, with some negations.
        let (start, mut truths) = (self.path.len(), Vec::new());
        for operand in operands {
            let negates = level == Level::Or || (level == Level::Implies && !truths.is_empty());
            let truth = self.truth(operand)?.negated_if(negates);
            self.path.extend((level != Level::Equivalent).then_some(truth));
            truths.push(truth);
        }
        self.return_to(start);
        Ok(match level {
            Level::Equivalent => {
                truths.into_iter().try_fold(Term::TRUE, |left, right| self.terms().equal(left, right))?
            }
            _ => self.terms().all(&truths)?.negated_if(level != Level::And),
        })
    }

    /// Binds one more name for each index type, to every combination of values in ascending order.
    pub(super) fn for_each_instance(
        &mut self,
        indices: &[Index],
        body: &mut dyn FnMut(&mut Self) -> Fallible<()>,
    ) -> Fallible<()> {
        let (outer, mut positions) = (self.bound.len(), vec![0; indices.len()]);
        loop {
            for slot in self.bound.len() - outer..indices.len() {
                let member = self.member(&indices[slot], positions[slot])?;
                self.bound.push(member);
            }
            body(self)?;
            let next = (0..indices.len()).rfind(|&slot| positions[slot] + 1 < indices[slot].count);
            self.bound.truncate(outer + next.unwrap_or(0));
            let Some(slot) = next else { return Ok(()) };
            positions[slot] += 1;
            positions[slot + 1..].fill(0);
        }
    }

    fn declared(&mut self, id: usize, at: At) -> Fallible<Value> {
        match &self.meanings[id].1 {
            Meaning::Constant(value) | Meaning::Variable { value, .. } => Ok(value.clone()),
            &Meaning::Macro(ref value, is_bad) => {
                let value = value.clone();
                self.hazard(is_bad, Mishap::InMacro, at).map(|()| value)
            }
            _ => Err(self.error(at, "expected a value")),
        }
    }

    fn next_value(&self, id: usize, at: At) -> Fallible<Value> {
        let name = self.text(at);
        let Some(primed) = &self.primed else {
            return Err(self.error(at, format!("`{name}'` can stand only in `modrel` and `assign`")));
        };
        primed.get(&id).cloned().ok_or_else(|| {
            let error = self.error(at, format!("`{name}` cannot be primed, as it is not in `modvar`"));
            let is_variable = matches!(self.meanings[id].1, Meaning::Variable { is_parameter: false, .. });
            error.suggest(is_variable.then(|| format!("add `modvar {name}` to the transition")))
        })
    }

    fn comparison(&mut self, left: &Node, right: &Node) -> Fallible<Term> {
        let operator = self.operator_before(right);
        if matches!(operator, "=" | "!=") {
            let (a, b) = (self.value(left)?, self.value(right)?);
            a.ty.join(&b.ty).ok_or_else(|| self.mismatch(right, &a.ty, &b.ty))?;
            let mut equalities = Vec::new();
            for (&a, &b) in a.cells.iter().zip(&*b.cells) {
                self.weigh(&[a, b], right.at)?;
                equalities.push(self.terms().equal(a, b)?);
            }
            return Ok(self.terms().all(&equalities)?.negated_if(operator == "!="));
        }
        let (a, b) = (self.number(left)?.term(), self.number(right)?.term());
        let (a, b) = if matches!(operator, "<" | ">=") { (a, b) } else { (b, a) };
        Ok(self.terms().less(a, b)?.negated_if(operator.ends_with('=')))
    }

    fn conditional(&mut self, node: &Node) -> Fallible<Value> {
        let (start, mut branches) = (self.path.len(), Vec::new());
        let mut ty: Option<Type> = None;
        for branch in node.operands.chunks(2) {
            let condition = if let [condition, _] = branch { self.truth(condition)? } else { Term::TRUE };
            self.path.push(condition);
            let source = &branch[branch.len() - 1];
            let value = self.value(source)?;
            self.return_to(self.path.len() - 1);
            self.path.push(!condition);
            let so_far = ty.as_ref().unwrap_or(&value.ty);
            ty = Some(so_far.join(&value.ty).ok_or_else(|| self.mismatch(source, so_far, &value.ty))?);
            self.work(value.cells.len(), source.at)?;
            branches.push((condition, value));
        }
        self.return_to(start);
        let options: Vec<_> = branches.iter().map(|(condition, value)| (*condition, &*value.cells)).collect();
        self.choose(ty.unwrap_or(Type::Bool), &options, node.at)
    }

    /// The first cells of the first option whose condition holds, or else of the last.
    pub(super) fn choose(&mut self, ty: Type, options: &[(Term, &[Term])], at: At) -> Fallible<Value> {
        let mut cells = options[options.len() - 1].1[..ty.cells()].to_vec();
        for &(condition, option) in options.iter().rev() {
            self.work(cells.len(), at)?;
            for (cell, &then) in cells.iter_mut().zip(option) {
                *cell = self.terms().if_then_else(condition, then, *cell)?;
            }
        }
        Ok(Value::new(ty, &cells))
    }

    fn filled(&mut self, index: Option<&Index>, node: &Node) -> Fallible<Value> {
        let element = self.value(&node.operands[0])?;
        let Some(index) = index else {
            let ty = element.ty.scalar().map_or(element.ty.clone(), Type::of_scalar);
            let scalar = self.unbounded(&ty, node.operands[0].span.start, "an array over `int` holds")?;
            return Ok(Value::scalar(Type::Map(scalar), self.terms().filled(scalar, element.term())?));
        };
        let ty = self.composite(Shape::Array(index.clone()), vec![element.ty], node.at)?;
        self.work(ty.cells(), node.at)?;
        Ok(Value::new(ty, &element.cells.repeat(index.count)))
    }

    fn aggregate(&mut self, shape: Shape, node: &Node) -> Fallible<Value> {
        let (mut parts, mut cells) = (Vec::new(), Vec::new());
        for operand in &node.operands {
            let value = self.value(operand)?;
            self.work(value.cells.len(), operand.at)?;
            cells.extend_from_slice(&value.cells);
            parts.push(value.ty);
        }
        Ok(Value::new(self.composite(shape, parts, node.at)?, &cells))
    }

    fn call(&mut self, id: usize, node: &Node) -> Fallible<Value> {
        let Meaning::Function(function) = self.meanings[id].1 else { return self.declared(id, node.at) };
        let (sorts, result) = self.relation.terms.signature(function);
        if sorts.len() != node.operands.len() {
            let (name, wanted, given) = (self.text(node.at), sorts.len(), node.operands.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error(node.at, format!("`{name}` takes {wanted} argument{plural}, not {given}")));
        }
        let (types, mut arguments): (Vec<Type>, _) = (sorts.iter().copied().map(Type::of_scalar).collect(), Vec::new());
        for (operand, ty) in node.operands.iter().zip(&types) {
            arguments.push(self.typed(operand, ty)?.term());
        }
        Ok(Value::scalar(Type::of_scalar(result), self.terms().apply(function, &arguments)?))
    }
}
