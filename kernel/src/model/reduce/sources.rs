//! Expressions for channels, tabulated so that a state tells at a glance which channels a process uses.

use alloc::{vec, vec::Vec};

use super::sharing::Sharing;
use super::survey::{Element, Survey, Touch};
use crate::model::compile::{Slot, cell_count, width_and_mask};
use crate::model::ir::{Expr, ExprId};
use crate::model::program::NONE;
use crate::model::reduction::{Input, Source, bit};

/// Deeper expressions, and any beyond this many tables, count as unknown channels.
const MAX_DEPTH: u32 = 8;
const MAX_TABLES: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Known {
    /// An index into [`Sources::sources`], or [`NONE`].
    pub source: u32,
    pub is_constant: bool,
    /// Whether it names one channel all through the life of a process.
    pub is_fixed: bool,
}

pub(super) struct Sources {
    pub sources: Vec<Source>,
    pub tables: Vec<[u8; 256]>,
    /// By expression.
    known: Vec<Option<Known>>,
}

impl Sources {
    pub fn new(survey: &Survey) -> Self {
        Self { sources: Vec::new(), tables: Vec::new(), known: vec![None; survey.model.expressions.len()] }
    }

    pub fn of(&mut self, survey: &Survey, sharing: &Sharing, channel: ExprId) -> Known {
        let unknown = Known { source: NONE, is_constant: false, is_fixed: false };
        let known = self.known[channel.index()].or_else(|| self.tabulate(survey, sharing, channel)).unwrap_or(unknown);
        *self.known[channel.index()].insert(known)
    }

    fn tabulate(&mut self, survey: &Survey, sharing: &Sharing, channel: ExprId) -> Option<Known> {
        let (mut table, mut input) = ([0; 256], None);
        for (value, entry) in (0..).zip(&mut table) {
            let number = Evaluation { survey, value, input: &mut input }.of(channel, MAX_DEPTH)?;
            *entry = number.and_then(|number| u8::try_from(number).ok()).unwrap_or(0);
        }
        let (width, mut is_fixed) = (Default::default(), true);
        let mut source =
            Source { table: table[0].into(), offset: 0, input: Input::Nothing, width, local: 0, padding: 0 };
        if let Some(input) = input {
            source.input = Input::OwnProcess;
            if let Expr::Load(cell) = survey.expr(input) {
                let (index, variable) = (cell.variable.index(), &survey.model.variables[cell.variable.index()]);
                let (Slot::Stored(start), Element::At(element)) = (survey.layout.slots[index], survey.element(cell))
                else {
                    return None;
                };
                (source.input, source.width) = (Input::Cell, width_and_mask(variable.ty).0);
                source.offset = start + element * source.width.len() as u32;
                (source.local, is_fixed) = (-i8::from(variable.owner.is_some()), !sharing.is_written[index]);
            }
            let position = self.tables.iter().position(|known| *known == table);
            source.table = position.or((self.tables.len() < MAX_TABLES).then_some(self.tables.len()))? as u32;
            self.tables.extend(position.is_none().then_some(table));
        }
        self.sources.push(source);
        Some(Known { source: self.sources.len() as u32 - 1, is_constant: input.is_none(), is_fixed })
    }
}

/// An expression's value when its one input has some value.
struct Evaluation<'a, 'm> {
    survey: &'a Survey<'m>,
    value: i32,
    input: &'a mut Option<ExprId>,
}

impl Evaluation<'_, '_> {
    /// `None` if the expression is not of that kind, and `Some(None)` if it faults.
    fn of(&mut self, id: ExprId, depth: u32) -> Option<Option<i32>> {
        let (survey, depth) = (self.survey, depth.checked_sub(1)?);
        if let Some(value) = survey.constant(id) {
            return Some(Some(value));
        }
        Some(match *survey.expr(id) {
            Expr::Load(ref cell) if let Slot::Channels(first) = survey.layout.slots[cell.variable.index()] => {
                let mut element = Some(0);
                for (&index, &len) in cell.indices.iter().zip(&survey.model.variables[cell.variable.index()].dimensions)
                {
                    let index = self.of(index, depth)?.filter(|&index| (index as u32) < len);
                    element = element.zip(index).map(|(element, index)| element * len as i32 + index);
                }
                element.map(|element| i32::from(first) + element)
            }
            Expr::Load(_) | Expr::OwnProcess if *self.input.get_or_insert(id) == id => Some(self.value),
            Expr::Unary(operator, operand) => self.of(operand, depth)?.map(|value| operator.apply(value)),
            Expr::Binary(operator, left, right) => {
                self.of(left, depth)?.zip(self.of(right, depth)?).and_then(|(left, right)| operator.apply(left, right))
            }
            Expr::Conditional { condition, then, otherwise } => {
                let (then, otherwise) = (self.of(then, depth)?, self.of(otherwise, depth)?);
                self.of(condition, depth)?.and_then(|condition| if condition != 0 { then } else { otherwise })
            }
            _ => return None,
        })
    }
}

/// A bit for each channel that the expression could name in any state.
pub(super) fn possible_channels(survey: &Survey, channel: ExprId) -> u64 {
    let Expr::Load(cell) = survey.expr(channel) else { return u64::MAX };
    let Slot::Channels(first) = survey.layout.slots[cell.variable.index()] else { return u64::MAX };
    let elements = match survey.element(cell) {
        Element::At(element) => element..element + 1,
        _ => 0..cell_count(&survey.model.variables[cell.variable.index()]),
    };
    elements.fold(0, |all, element| all | bit(first + element as u8))
}

/// The variables that the expression reads.
pub(super) fn inputs(survey: &Survey, channel: ExprId) -> impl Iterator<Item = usize> {
    let mut touches = Vec::new();
    survey.expression(channel, &mut touches);
    touches
        .into_iter()
        .filter_map(|touch| if let Touch::Read(variable, _) = touch { Some(variable.index()) } else { None })
}
