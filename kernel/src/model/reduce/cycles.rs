//! The cycles of the control graph that a process could go round for ever. A counted loop is none.

use alloc::{vec, vec::Vec};

use super::survey::{Step, Survey, Touch};
use crate::model::digraph::Digraph;
use crate::model::ir::{Action, BinaryOp, Effect, Expr, ExprId, Type, VariableId};
use crate::model::program::NONE;

/// The steps that may be looked at, over and above one pass. Once they are spent, every cycle counts as endless.
const EFFORT: usize = 1 << 21;
/// A loop that counts further would keep the other processes waiting too long.
const MAX_COUNT: i64 = 1 << 12;

pub(super) struct Cycles<'a, 'm> {
    survey: &'a Survey<'m>,
    /// For each location, [`NONE`] between calls.
    numbers: Vec<u32>,
    effort: usize,
}

impl<'a, 'm> Cycles<'a, 'm> {
    pub fn new(survey: &'a Survey<'m>) -> Self {
        Self { survey, numbers: vec![NONE; survey.model.locations.len()], effort: EFFORT }
    }

    pub fn is_spent(&self) -> bool {
        self.effort == 0
    }

    /// Those of the steps that lie on a cycle of them, by strongly connected component.
    pub fn components(&mut self, steps: &[usize]) -> Vec<Vec<usize>> {
        self.effort = self.effort.saturating_sub(steps.len());
        let ends = |step: usize| self.survey.steps[step].to.map(|to| [self.survey.steps[step].from, to]);
        let mut graph = Digraph(Vec::new());
        for [from, to] in steps.iter().filter_map(|&step| ends(step)) {
            for end in [from, to] {
                if self.numbers[end] == NONE {
                    self.numbers[end] = graph.0.len() as u32;
                    graph.0.push(Vec::new());
                }
            }
            graph.0[self.numbers[from] as usize].push(self.numbers[to]);
        }
        let (of_node, count) = graph.components();
        let mut components = vec![Vec::new(); count];
        for &step in steps {
            match ends(step).map(|ends| ends.map(|end| of_node[self.numbers[end] as usize])) {
                Some([from, to]) if from == to => components[from].push(step),
                _ => {}
            }
        }
        steps.iter().filter_map(|&step| ends(step)).flatten().for_each(|end| self.numbers[end] = NONE);
        components.retain(|component| !component.is_empty());
        components
    }

    /// Likewise, without the steps that count. No other process may write what the steps write.
    pub fn endless(&mut self, steps: &[usize]) -> Vec<Vec<usize>> {
        let (mut open, mut endless) = (self.components(steps), Vec::new());
        while let Some(mut component) = open.pop() {
            let counters = component.iter().filter_map(|&step| self.increment(&self.survey.steps[step]));
            let counters: Vec<_> = counters.collect();
            match counters.into_iter().find(|&(counter, by)| !self.is_spent() && self.counts(&component, counter, by)) {
                Some((counter, _)) => {
                    component.retain(|&step| !writes(&self.survey.steps[step], counter));
                    open.extend(self.components(&component));
                }
                None => endless.push(component),
            }
        }
        endless
    }

    /// Whether the counter only moves one way in the component, and is tested against a bound before it can wrap.
    fn counts(&mut self, component: &[usize], counter: VariableId, by: i64) -> bool {
        let steps = &self.survey.steps;
        self.effort = self.effort.saturating_sub(component.len());
        let mut stride = 0;
        for step in component.iter().map(|&step| &steps[step]).filter(|step| writes(step, counter)) {
            match self.increment(step) {
                Some((_, other)) if other.signum() == by.signum() => stride += other,
                _ => return false,
            }
        }
        let untested: Vec<usize> =
            component.iter().copied().filter(|&step| !self.bounds(&steps[step], counter, stride)).collect();
        !self.components(&untested).iter().flatten().any(|&step| writes(&steps[step], counter))
    }

    /// The scalar to which the step adds a constant, if it does nothing else.
    fn increment(&self, step: &Step) -> Option<(VariableId, i64)> {
        let (Action::Always, [Effect::Assign(cell, value)]) = (&step.transition.action, &step.transition.effects[..])
        else {
            return None;
        };
        let &Expr::Binary(operator @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = self.survey.expr(*value)
        else {
            return None;
        };
        let by = i64::from(self.survey.constant(right)?) * if operator == BinaryOp::Add { 1 } else { -1 };
        (by != 0 && self.scalar(left) == Some(cell.variable)).then_some((cell.variable, by))
    }

    /// Whether the step is only enabled while the counter has room to move by `stride`.
    fn bounds(&self, step: &Step, counter: VariableId, stride: i64) -> bool {
        let Action::When(condition) = step.transition.action else { return false };
        let (least, most) = self.range_of(counter);
        self.survey.conjuncts(condition).into_iter().any(|conjunct| {
            let &Expr::Binary(operator, left, right) = self.survey.expr(conjunct) else { return false };
            let constant = self.survey.constant(right).map(|value| (i64::from(value), i64::from(value)));
            let Some((low, high)) = constant.or_else(|| self.scalar(right).map(|bound| self.range_of(bound))) else {
                return false;
            };
            let has_room = match (operator, stride > 0) {
                (BinaryOp::Less, true) => high - 1 + stride <= most.min(MAX_COUNT),
                (BinaryOp::LessOrEqual, true) => high + stride <= most.min(MAX_COUNT),
                (BinaryOp::Greater, false) => low + 1 + stride >= least.max(-MAX_COUNT),
                (BinaryOp::GreaterOrEqual, false) => low + stride >= least.max(-MAX_COUNT),
                _ => false,
            };
            has_room && self.scalar(left) == Some(counter)
        })
    }

    fn scalar(&self, id: ExprId) -> Option<VariableId> {
        match self.survey.expr(id) {
            Expr::Load(cell) if cell.indices.is_empty() => Some(cell.variable),
            _ => None,
        }
    }

    /// The values that it can be read as.
    fn range_of(&self, variable: VariableId) -> (i64, i64) {
        match self.survey.model.variables[variable.index()].ty {
            Type::Unsigned(bits @ ..32) => (0, (1 << bits) - 1),
            Type::Unsigned(bits) | Type::Signed(bits) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            Type::Enumeration(_) | Type::Channel => (0, 255),
        }
    }
}

fn writes(step: &Step, variable: VariableId) -> bool {
    step.effect.iter().any(|touch| matches!(*touch, Touch::Write(written, _) if written == variable))
}
