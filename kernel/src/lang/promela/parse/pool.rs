//! Builds the model's expressions: constants are folded, and equal expressions are one.

use hashbrown::HashMap;

use super::Parser;
use crate::model::ir::{BinaryOp, Expr, ExprId, UnaryOp};

pub(super) type Pool = HashMap<Expr, ExprId>;

impl Parser<'_> {
    pub(super) fn add(&mut self, expr: Expr) -> ExprId {
        let expr = self.fold(&expr).map_or(expr, Expr::Constant);
        let expressions = &mut self.model.expressions;
        *self.pool.entry(expr).or_insert_with_key(|expr| {
            expressions.push(expr.clone());
            ExprId(expressions.len() as u32 - 1)
        })
    }

    fn fold(&self, expr: &Expr) -> Option<i32> {
        let truth = |id| self.value_of(id).map(|value| value != 0);
        match *expr {
            Expr::Unary(operator, operand) => Some(operator.apply(self.value_of(operand)?)),
            Expr::Binary(operator, left, right) => operator.apply(self.value_of(left)?, self.value_of(right)?),
            Expr::And(left, right) => Some((truth(left)? && truth(right)?).into()),
            Expr::Or(left, right) => Some((truth(left)? || truth(right)?).into()),
            Expr::Conditional { condition, then, otherwise } => {
                self.value_of(if truth(condition)? { then } else { otherwise })
            }
            _ => None,
        }
    }

    pub(super) fn value_of(&self, id: ExprId) -> Option<i32> {
        if let Expr::Constant(value) = self.model.expressions[id.index()] { Some(value) } else { None }
    }

    pub(super) fn constant(&mut self, value: i32) -> ExprId {
        self.add(Expr::Constant(value))
    }

    pub(super) fn not(&mut self, operand: ExprId) -> ExprId {
        self.add(Expr::Unary(UnaryOp::Not, operand))
    }

    /// `left operator right`, for a constant on the right.
    pub(super) fn with_constant(&mut self, left: Expr, operator: BinaryOp, right: i32) -> ExprId {
        let (left, right) = (self.add(left), self.constant(right));
        self.add(Expr::Binary(operator, left, right))
    }
}
