//! Where each variable lies in a state, and the way between states and exact values.

use alloc::{sync::Arc, vec, vec::Vec};

use crate::logic::{Domain, Number, Scalar, Sort, Term, Terms};
use crate::memory::Budget;
use crate::model::relation::exact::{Array, Exact};
use crate::model::rules::execute::{Word, get, set};
use crate::model::rules::ratio;
use crate::model::rules::tables::{ARRAY_CELLS, ARRAY_WORDS};

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub sort: Sort,
    pub word: u32,
    /// `None` if it has its registers to itself.
    pub field: Option<Field>,
}

/// Some bits of a register, which hold a value less `low`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub shift: u8,
    pub bits: u8,
    pub low: i32,
}

impl Field {
    pub fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub(super) slots: Vec<Slot>,
    /// In bytes.
    pub(super) len: usize,
}

pub(super) fn words_of(sort: Sort) -> usize {
    if let Sort::Array(_) = sort { ARRAY_WORDS } else { 1 }
}

fn field_for(domain: Option<&Domain>) -> Option<Field> {
    let (low, span) = match domain? {
        Domain::Any(Sort::Bool) => (0, 1),
        Domain::Range(low, high) => (low.to_i64()?, high.to_i64()?.checked_sub(low.to_i64()?)?),
        _ => return None,
    };
    let bits = (u32::BITS - u32::try_from(span).ok()?.leading_zeros()).max(1) as u8;
    Some(Field { shift: 0, bits, low: i32::try_from(low).ok()? })
}

/// A number as a register holds it, if it fits.
pub(super) fn machine_number(number: &Number, is_real: bool, budget: &Budget) -> Option<i64> {
    if !is_real {
        return number.to_i64();
    }
    let denominator = number.denominator(budget).ok()?;
    ratio::new(number.times(&denominator, budget).ok()?.to_i64()?, denominator.to_i64()?)
}

impl Layout {
    /// Whole registers come first, so that the last register of fields can be cut short.
    pub(super) fn new(terms: &Terms, symbols: &[Term]) -> Self {
        let slot = |&symbol: &Term| Slot { sort: terms.sort(symbol), word: 0, field: field_for(terms.domain(symbol)) };
        let (mut slots, mut bit): (Vec<Slot>, usize) = (symbols.iter().map(slot).collect(), 0);
        for slot in slots.iter_mut().filter(|slot| slot.field.is_none()) {
            slot.word = (bit / 64) as u32;
            bit += 64 * words_of(slot.sort);
        }
        for slot in &mut slots {
            let Some(field) = &mut slot.field else { continue };
            if bit % 64 + usize::from(field.bits) > 64 {
                bit = bit.next_multiple_of(64);
            }
            (slot.word, field.shift) = ((bit / 64) as u32, (bit % 64) as u8);
            bit += usize::from(field.bits);
        }
        Self { slots, len: bit.div_ceil(8).max(1) }
    }

    /// Visits the bytes of each of the first `count` variables.
    pub fn each_variable(&self, state: &[u8], count: usize, visit: &mut dyn FnMut(u32, &[u8])) {
        let mut words: Vec<Word> = vec![[0; 8]; self.len.div_ceil(8)];
        words.as_flattened_mut()[..self.len].copy_from_slice(&state[..self.len]);
        for (index, &Slot { sort, word, field }) in (0..).zip(&self.slots[..count]) {
            match field {
                Some(field) => {
                    visit(index, &(get(&words, word as usize) as u64 >> field.shift & field.mask()).to_le_bytes())
                }
                None => visit(index, words[word as usize..][..words_of(sort)].as_flattened()),
            }
        }
    }

    /// The value of each variable, and then those that stand for the functions.
    pub fn unpack(&self, state: &[u8], budget: &Budget) -> Option<Vec<Exact>> {
        let mut words: Vec<Word> = vec![[0; 8]; self.len.div_ceil(8)];
        words.as_flattened_mut().get_mut(..state.len())?.copy_from_slice(state);
        let integer = |value: i64| Number::integer(value.into(), budget).ok();
        let scalar = |value: i64, sort: Sort| match (sort, ratio::parts(value)) {
            (Sort::Bool, _) => Some(Exact::Truth(value != 0)),
            (Sort::Real, (top, bottom)) => integer(top)?.over(&integer(bottom)?, budget).ok().map(Exact::Number),
            _ => integer(value).map(Exact::Number),
        };
        let mut values = Vec::new();
        for &Slot { sort, word, field } in &self.slots {
            let at = |offset: usize| get(&words, word as usize + offset);
            values.push(match (sort, field) {
                (Sort::Array(cell), _) => {
                    let mut array = Array { rest: scalar(at(0), cell.into())?, cells: Vec::new() };
                    for offset in (2..ARRAY_WORDS).step_by(2).take(at(1) as usize) {
                        array.cells.push((integer(at(offset))?, scalar(at(offset + 1), cell.into())?));
                    }
                    Exact::Array(Arc::new(array))
                }
                (_, Some(field)) => scalar((at(0) >> field.shift & field.mask() as i64) + i64::from(field.low), sort)?,
                _ => scalar(at(0), sort)?,
            });
        }
        Some(values)
    }

    /// The state with these values in its first variables, and zeros in any others; `None` if one does not fit.
    pub fn pack<'v>(&self, values: impl IntoIterator<Item = &'v Exact>, budget: &Budget) -> Option<Vec<u8>> {
        let mut words: Vec<Word> = vec![[0; 8]; self.len.div_ceil(8)];
        for (&Slot { sort, word, field }, value) in self.slots.iter().zip(values) {
            let scalar = |value: &Exact| match value {
                Exact::Number(number) => {
                    machine_number(number, matches!(sort, Sort::Real | Sort::Array(Scalar::Real)), budget)
                }
                _ => Some(value.is_true().into()),
            };
            let words = &mut words[word as usize..];
            match (value, field) {
                (Exact::Array(array), _) => {
                    set(words, 0, scalar(&array.rest)?);
                    set(words, 1, Some(array.cells.len()).filter(|&count| count <= ARRAY_CELLS)? as i64);
                    for (offset, (index, cell)) in (2..).step_by(2).zip(&array.cells) {
                        set(words, offset, index.to_i64()?);
                        set(words, offset + 1, scalar(cell)?);
                    }
                }
                (_, Some(field)) => {
                    set(words, 0, get(words, 0) | (scalar(value)? - i64::from(field.low)) << field.shift)
                }
                _ => set(words, 0, scalar(value)?),
            }
        }
        Some(words.as_flattened()[..self.len].to_vec())
    }
}
