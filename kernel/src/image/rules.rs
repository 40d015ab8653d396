//! The tables of a fair transition system, and the values in its states.

use super::format::{Sections, SlotRow, Sort, Tag};
use super::writer::Writer;
use crate::model::program::Span;
use crate::model::rules::tables::{ARRAY_CELLS, Tables};
use crate::model::rules::{RuleMachine, Watch, ratio};

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    tables: Tables<'a>,
    /// For each variable. Nothing but what is shown rests on these three, so they are checked as they are read.
    slots: &'a [SlotRow],
    /// For each rule, those of `modified` whose next values a trail records.
    modifications: &'a [Span],
    modified: &'a [u32],
}

impl<'a> Rules<'a> {
    pub fn read(sections: &Sections<'a>) -> Option<Self> {
        let [header] = sections.rows(Tag::RuleHeader)? else { return None };
        let tables = Tables {
            header,
            code: sections.rows(Tag::RuleCode)?,
            moves: sections.rows(Tag::RuleMoves)?,
            levels: sections.rows(Tag::RuleLevels)?,
            propositions: sections.rows(Tag::RulePropositions)?,
        };
        tables.is_valid().then_some(Self {
            tables,
            slots: sections.rows(Tag::Slots)?,
            modifications: sections.rows(Tag::Modifications)?,
            modified: sections.rows(Tag::Modified)?,
        })
    }

    pub fn machine(&self, watch: Watch) -> RuleMachine<'a> {
        RuleMachine::new(self.tables, watch)
    }

    /// A truth or an integer.
    pub fn value(&self, variable: u32, state: &[u8]) -> Option<i64> {
        let slot = self.slots.get(variable as usize).filter(|slot| !slot.is_array && slot.sort != Sort::Real)?;
        Some(slot.word(state, 0))
    }

    /// The initial values of a trail, and no points of functions.
    pub fn write_initial(&self, writer: &mut Writer, state: &[u8]) {
        writer.number(self.slots.len());
        self.slots.iter().for_each(|slot| slot.write(writer, state));
        writer.number(0);
    }

    pub fn modified_by(&self, rule: u32) -> impl Iterator<Item = &'a SlotRow> {
        let (variables, slots) = (self.modifications.get(rule as usize), self.slots);
        let variables = variables.and_then(|span| self.modified.get(span.range())).unwrap_or_default();
        variables.iter().filter_map(|&variable| slots.get(variable as usize))
    }
}

impl SlotRow {
    fn word(&self, state: &[u8], index: usize) -> i64 {
        let start = (self.word as usize).saturating_add(index).saturating_mul(8);
        let word = state.iter().skip(start).take(8).rfold(0, |high, &byte| high << 8 | u64::from(byte));
        match self.bits {
            0 => word as i64,
            bits => {
                let mask = u32::MAX >> (32 - bits.min(32));
                i64::from(word.wrapping_shr(self.shift.into()) as u32 & mask) + i64::from(self.low)
            }
        }
    }

    /// Writes its value as a trail's constant.
    pub(super) fn write(&self, writer: &mut Writer, state: &[u8]) {
        write_scalar(writer, self.sort, self.word(state, 0));
        writer.number(self.is_array.into());
        if self.is_array {
            let cells = (self.word(state, 1) as usize).min(ARRAY_CELLS);
            writer.number(cells);
            for cell in 0..cells {
                write_scalar(writer, Sort::Int, self.word(state, 2 + 2 * cell));
                write_scalar(writer, self.sort, self.word(state, 3 + 2 * cell));
            }
        }
    }
}

/// A trail's scalar is a truth, an integer, or a fraction as text.
fn write_scalar(writer: &mut Writer, sort: Sort, word: i64) {
    match (sort, ratio::parts(word)) {
        (Sort::Bool, _) => writer.bytes(&[0, (word != 0).into()]),
        (Sort::Int, _) => writer.value(&(1u8, word)),
        (Sort::Real, (whole, 1)) => writer.value(&(1u8, whole)),
        (Sort::Real, (top, bottom)) => {
            let (mut text, mut start) = ([0; 24], 24);
            let mut prepend = |letter| {
                start -= 1;
                text[start] = letter;
            };
            for (mut number, mark) in
                [(bottom as u32, Some(b'/')), (top.unsigned_abs() as u32, (top < 0).then_some(b'-'))]
            {
                while number > 0 {
                    prepend(b'0' + (number % 10) as u8);
                    number /= 10;
                }
                mark.map(&mut prepend);
            }
            writer.bytes(&[2, (text.len() - start) as u8]);
            writer.bytes(&text[start..]);
        }
    }
}
