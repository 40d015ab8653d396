//! Runs code.

use super::ratio;
use super::tables::{ARRAY_CELLS, ARRAY_WORDS, Instruction, op};

/// A register. Scratch has no alignment, and a state's bytes must not depend on the platform.
pub(crate) type Word = [u8; 8];

#[inline(always)]
pub(crate) fn get(words: &[Word], register: usize) -> i64 {
    i64::from_le_bytes(words[register])
}

#[inline(always)]
pub(crate) fn set(words: &mut [Word], register: usize, value: i64) {
    words[register] = value.to_le_bytes();
}

/// Whether the code passes; `None` if a number or an array outgrows its registers.
pub(super) fn run(code: &[Instruction], words: &mut [Word]) -> Option<bool> {
    for &Instruction { op, shift, size, fails_on, to, a, b } in code {
        let (to, constant) = (to as usize, i64::from(b as i32));
        let (left, right) = (|| get(words, a as usize), || get(words, b as usize));
        let mask = || (1i64 << size) - 1;
        let result = match op {
            op::CONSTANT => i64::from(a) << 32 | i64::from(b),
            op::LOAD => (left() >> shift & mask()) + constant,
            op::PUT => get(words, to) & !(mask() << shift) | (left().wrapping_sub(constant) & mask()) << shift,
            op::PLUS => left().checked_add(constant)?,
            op::IS => (left() == constant).into(),
            op::IS_AT_MOST => (left() <= constant).into(),
            op::COPY if size == 1 => left(),
            op::COPY_IF if size == 1 => get(words, if right() != 0 { a as usize } else { to }),
            op::ADD => left().checked_add(right())?,
            op::SUBTRACT => left().checked_sub(right())?,
            op::MULTIPLY => left().checked_mul(right())?,
            op::DIVIDE => left().checked_div_euclid(right())?,
            op::MODULO => left().checked_rem_euclid(right())?,
            op::AND => (left() ^ i64::from(shift)) & (right() ^ i64::from(shift >> 1)) & 1,
            op::EQUAL => (left() == right()).into(),
            op::LESS => (left() < right()).into(),
            _ => run_rare(op, size.into(), [to, a as usize, b as usize], words)?,
        };
        set(words, to, result);
        if fails_on == 1 + u8::from(result != 0) {
            return Some(false);
        }
    }
    Some(true)
}

/// Returns what the register `to` is to hold.
#[inline(never)]
fn run_rare(op: u8, size: usize, [to, a, b]: [usize; 3], words: &mut [Word]) -> Option<i64> {
    let (left, right) = (|| get(words, a), || get(words, b));
    match op {
        op::TO_REAL => return ratio::new(left(), 1),
        op::FLOOR => return Some(ratio::floor(left())),
        op::REAL_ADD => return ratio::add(left(), right()),
        op::REAL_MULTIPLY => return ratio::multiply(left(), right()),
        op::REAL_LESS => return Some(ratio::is_less(left(), right()).into()),
        op::SAME_ARRAY => return Some((words[a..a + ARRAY_WORDS] == words[b..b + ARRAY_WORDS]).into()),
        op::SELECT => return Some(get(words, a + find(&words[a..], right()).map_or(0, |cell| cell + 1))),
        op::COPY_IF if right() == 0 => {}
        op::COPY | op::COPY_IF => words.copy_within(a..a + size, to),
        op::FILL => {
            words[to] = words[a];
            words[to + 1..to + ARRAY_WORDS].fill([0; 8]);
        }
        op::STORE => {
            let (index, value) = (left(), right());
            store(&mut words[to..to + ARRAY_WORDS], index, value)?;
        }
        _ => return None,
    }
    Some(get(words, to))
}

fn cell_count(array: &[Word]) -> usize {
    (get(array, 1) as usize).min(ARRAY_CELLS)
}

/// The register of the array that holds the index, or else that at which it belongs.
fn find(array: &[Word], index: i64) -> Result<usize, usize> {
    let end = 2 + 2 * cell_count(array);
    let place = (2..end).step_by(2).find(|&cell| get(array, cell) >= index).unwrap_or(end);
    if place < end && get(array, place) == index { Ok(place) } else { Err(place) }
}

/// Keeps the one form that each array has.
fn store(array: &mut [Word], index: i64, value: i64) -> Option<()> {
    let (found, mut count) = (find(array, index), cell_count(array));
    let (Ok(place) | Err(place)) = found;
    if found.is_ok() {
        array.copy_within(place + 2.., place);
        array[ARRAY_WORDS - 2..].fill([0; 8]);
        count -= 1;
    }
    if value != get(array, 0) {
        count = Some(count + 1).filter(|&count| count <= ARRAY_CELLS)?;
        array.copy_within(place..ARRAY_WORDS - 2, place + 2);
        set(array, place, index);
        set(array, place + 1, value);
    }
    set(array, 1, count as i64);
    Some(())
}
