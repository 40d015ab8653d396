//! The recursive operations, on a stack of their own, so that they can pause or collect garbage at any step.

use super::table::{EDGE_BITS, Edge, FALSE, TRUE, Table};
use crate::memory::{Budget, Fallible, List};

/// The steps between two looks at the clock.
const BATCH: usize = 256;
const TICKS_PER_STEP: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    And,
    IfThenElse,
    /// Of two functions and a conjunction of variables. False in its place stands for all variables.
    AndExists,
    /// The same, and then each odd variable becomes the even one before it, which must be among those quantified.
    Image,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Call(Operation, [Edge; 3]),
    Return(Edge),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Awaited {
    Low,
    High,
    /// The conjunction of the two branches' negations.
    Neither,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    operation: Operation,
    operands: [Edge; 3],
    variable: u32,
    quantifies: bool,
    negates: bool,
    awaited: Awaited,
    low: Edge,
}

pub(super) enum Stop {
    Done(Edge),
    Due,
    NeedsRoom,
}

/// An operation under way.
#[derive(Debug)]
pub(super) struct Evaluator {
    frames: List<Frame>,
    task: Task,
    /// The steps of all operations so far.
    pub steps: u64,
}

#[inline(always)]
fn key(operation: Operation, [a, b, c]: [Edge; 3]) -> [u32; 3] {
    [a | (operation as u32) << EDGE_BITS, b, c]
}

impl Frame {
    #[inline(always)]
    fn branch(&self, table: &Table, value: bool) -> Task {
        let [a, b, mut c] = self.operands;
        if self.operation == Operation::IfThenElse {
            c = table.branch(c, self.variable, value);
        }
        Task::Call(self.operation, [table.branch(a, self.variable, value), table.branch(b, self.variable, value), c])
    }
}

/// The result of a call, if it is plain or known. Otherwise its frame, with the operands in a standard form.
#[inline(always)]
fn enter(table: &Table, mut operation: Operation, [mut a, mut b, mut c]: [Edge; 3]) -> Result<Edge, Frame> {
    let mut negates = false;
    if operation == Operation::IfThenElse {
        if a & 1 != 0 {
            (a, b, c) = (a ^ 1, c, b);
        }
        b = if b | 1 == a | 1 { b ^ a } else { b };
        c = if c | 1 == a | 1 { c ^ a ^ 1 } else { c };
        if a == TRUE || b == c {
            return Ok(b);
        }
        if b <= FALSE {
            (a, b, c) = (a ^ 1, c, b);
        }
        negates = if c <= FALSE { c == TRUE } else { b & 1 != 0 };
        (b, c) = (b ^ u32::from(negates), c ^ u32::from(negates));
        if c == FALSE {
            operation = Operation::And;
        }
    }
    let mut variable = table.variable(a).min(table.variable(b));
    let mut quantifies = false;
    if operation == Operation::IfThenElse {
        variable = variable.min(table.variable(c));
    } else {
        (a, b) = (if a == b { TRUE } else { a.min(b) }, a.max(b));
        if a == FALSE || b == FALSE || a == b ^ 1 {
            return Ok(FALSE ^ u32::from(negates));
        }
        if operation != Operation::And {
            if a == TRUE && (b == TRUE || c == FALSE) {
                return Ok(TRUE);
            }
            let first = if operation == Operation::Image { variable & !1 } else { variable };
            while table.variable(c) < first {
                c = table.branch(c, table.variable(c), true);
            }
            quantifies = c == FALSE || table.variable(c) == variable;
            if c == TRUE {
                (operation, c) = (Operation::And, FALSE);
            }
        }
        if operation == Operation::And && a == TRUE {
            return Ok(b ^ u32::from(negates));
        }
    }
    let operands = [a, b, c];
    let frame = Frame { operation, operands, variable, quantifies, negates, awaited: Awaited::Low, low: TRUE };
    table.results.get(key(operation, operands)).map(|known| known ^ u32::from(negates)).ok_or(frame)
}

impl Evaluator {
    pub fn new(budget: &Budget) -> Self {
        Self { frames: List::new(budget), task: Task::Return(TRUE), steps: 0 }
    }

    pub fn start(&mut self, task: Task) {
        self.frames.clear();
        self.task = task;
    }

    /// All that the operation still needs.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let own = match self.task {
            Task::Call(_, operands) => operands,
            Task::Return(edge) => [edge; 3],
        };
        self.frames.iter().flat_map(|frame| frame.operands.into_iter().chain([frame.low])).chain(own)
    }

    /// Does a batch of steps.
    pub fn advance(&mut self, table: &mut Table) -> Fallible<Stop> {
        let (mut task, mut steps) = (self.task, 0);
        let stop = loop {
            steps += 1;
            let edge = match task {
                _ if steps == BATCH => break Stop::Due,
                Task::Return(edge) => edge,
                Task::Call(operation, operands) => match enter(table, operation, operands) {
                    Ok(edge) => edge,
                    Err(frame) => {
                        task = frame.branch(table, false);
                        self.frames.push(frame)?;
                        continue;
                    }
                },
            };
            let Some(frame) = self.frames.last_mut() else { break Stop::Done(edge) };
            let result = match (frame.awaited, frame.quantifies) {
                (Awaited::Low, true) if edge == TRUE => TRUE,
                (Awaited::Low, _) => {
                    (frame.awaited, frame.low, task) = (Awaited::High, edge, frame.branch(table, true));
                    continue;
                }
                (Awaited::High, true) => {
                    frame.awaited = Awaited::Neither;
                    task = Task::Call(Operation::And, [frame.low ^ 1, edge ^ 1, FALSE]);
                    continue;
                }
                (Awaited::High, false) => {
                    let variable = frame.variable & !u32::from(frame.operation == Operation::Image);
                    task = Task::Return(edge);
                    let Some(node) = table.node(variable, frame.low, edge) else { break Stop::NeedsRoom };
                    node
                }
                (Awaited::Neither, _) => edge ^ 1,
            };
            table.results.set(key(frame.operation, frame.operands), result);
            task = Task::Return(result ^ u32::from(frame.negates));
            self.frames.pop();
        };
        (self.task, self.steps) = (task, self.steps + steps as u64);
        self.frames.budget().burn(TICKS_PER_STEP * steps);
        Ok(stop)
    }
}
