//! Packs a short state into its key, with no dictionary: a tree's parts would be too few bytes to repay their lookups.
//!
//! Each byte of a state, and its length, is a column. A column numbers its values as they appear, and is granted one more
//! bit of the key whenever its numbers need it. That bit was zero in all earlier keys, which thus stay as they are. Once
//! the bits are spent, a value that would need another is refused for ever, and states that have it go into trees.

use super::tree::Key;
use crate::memory::{Block, Full, Workspace, bytes};

/// Firmware has neither the memory for the table nor flash to spare.
pub(super) const IS_BUILT: bool = cfg!(feature = "alloc");
/// The states to pack. A shorter one is a narrow key as it is.
const MIN_LEN: usize = size_of::<u64>();
const MAX_LEN: usize = 47;
const COLUMNS: usize = MAX_LEN + 1;
const VALUES: usize = 256;
/// The bits of a key that tell its kind, and the one that marks a value with no number.
const FIRST_BIT: u32 = 2;
const UNKNOWN: u32 = u128::BITS - 1;

/// For each column and value, its bits of a key.
type Entry = [u64; 2];
const ENTRY: usize = size_of::<Entry>();
/// The entries from one column to the next. Were it a power of two, all columns would contend for a few lines of cache.
const STRIDE: usize = VALUES + 20;

/// The legend has for each bit of a key its column and its weight there, for each column how many values it knows, and
/// then each column's values.
const COUNTS: usize = 2 * u128::BITS as usize;
const LISTS: usize = COUNTS + VALUES;
const LEGEND_LEN: usize = LISTS + COLUMNS * VALUES;

#[derive(Debug, Default)]
pub(super) struct Codes {
    is_on: bool,
    /// One page, so its bytes are contiguous from this address.
    legend: Block,
    pub address: usize,
    /// The columns in use, of which the first is the length, and the bits granted.
    columns: u8,
    bits: u8,
}

pub(super) enum Packed {
    Key(Key),
    /// Not before [`Codes::learn`] has seen it.
    Unknown,
    Never,
}

impl Codes {
    /// The contiguous memory that packing needs. Only a large budget can spare it.
    pub fn table_len(budget: usize) -> usize {
        if IS_BUILT && budget >= 1 << 25 { COLUMNS * STRIDE * ENTRY } else { 0 }
    }

    /// For an empty store, which is then the only one that may use the table.
    pub fn switch_on(&mut self, table: &[u8], workspace: &Workspace) {
        self.is_on = IS_BUILT && !table.is_empty() && workspace.page_len() >= LEGEND_LEN;
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        if IS_BUILT {
            self.legend.release(workspace);
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub fn pack(&self, table: &[u8], state: &[u8]) -> Packed {
        if !(IS_BUILT && self.is_on && (MIN_LEN..=MAX_LEN).contains(&state.len())) {
            return Packed::Never;
        }
        if state.len() >= usize::from(self.columns) {
            return Packed::Unknown;
        }
        let columns = table.as_chunks::<{ STRIDE * ENTRY }>().0;
        let entry = |column: &[u8; STRIDE * ENTRY], value: u8| bytes::read::<Entry>(column, usize::from(value) * ENTRY);
        let [mut low, mut high] = entry(&columns[0], state.len() as u8);
        for (column, &value) in columns[1..].iter().zip(state) {
            let bits = entry(column, value);
            (low, high) = (low | bits[0], high | bits[1]);
        }
        match (high >> 63, low & 1) {
            (0, _) => Packed::Key(Key([low | Key::PACKED, high])),
            (_, 0) => Packed::Unknown,
            _ => Packed::Never,
        }
    }

    /// Numbers or refuses each new value in a state that is [`Packed::Unknown`].
    #[cold]
    pub fn learn(&mut self, table: &mut [u8], workspace: &mut Workspace, state: &[u8]) -> Result<(), Full> {
        self.legend.reserve(workspace, LEGEND_LEN)?;
        self.address = self.legend.address(workspace, 0);
        let legend = workspace.bytes_mut(self.address, LEGEND_LEN);
        let unknown = [0, 1 << (UNKNOWN - 64)];
        for (column, &value) in [state.len() as u8].iter().chain(state).enumerate() {
            let entries = &mut table.as_chunks_mut::<ENTRY>().0[column * STRIDE..][..VALUES];
            if column == usize::from(self.columns) {
                entries.fill(bytemuck::cast::<Entry, _>(unknown));
                (legend[COUNTS + column], self.columns) = (0, self.columns + 1);
            }
            let entry = &mut entries[usize::from(value)];
            if bytemuck::cast::<_, Entry>(*entry) != unknown {
                continue;
            }
            let number = legend[COUNTS + column];
            let bit = FIRST_BIT as usize + usize::from(self.bits);
            if number.is_power_of_two() && bit == UNKNOWN as usize {
                *entry = bytemuck::cast::<Entry, _>([1, unknown[1]]);
                continue;
            } else if number.is_power_of_two() {
                (legend[2 * bit], legend[2 * bit + 1], self.bits) = (column as u8, number, self.bits + 1);
            }
            let is_set = |&bit: &usize| usize::from(legend[2 * bit]) == column && legend[2 * bit + 1] & number != 0;
            let granted = FIRST_BIT as usize..FIRST_BIT as usize + usize::from(self.bits);
            let bits = granted.filter(is_set).fold(0u128, |bits, bit| bits | 1 << bit);
            *entry = bytemuck::cast([bits as u64, (bits >> 64) as u64]);
            // After the last of all values the count wraps, but is never read again.
            (legend[LISTS + column * VALUES + usize::from(number)], legend[COUNTS + column]) =
                (value, number.wrapping_add(1));
        }
        Ok(())
    }
}

/// Writes out the state of a packed key and returns its length. `legend` reads a byte of the legend.
#[inline(always)]
pub(super) fn unpack(Key([low, high]): Key, buffer: &mut [u8], legend: impl Fn(usize) -> u8) -> usize {
    let mut numbers = [0u8; COLUMNS.next_power_of_two()];
    for (first, mut bits) in [(0, low & !Key::PACKED), (64, high)] {
        while bits != 0 {
            let at = 2 * (first + bits.trailing_zeros() as usize);
            numbers[usize::from(legend(at)) % numbers.len()] |= legend(at + 1);
            bits &= bits - 1;
        }
    }
    let value = |column: usize| legend(LISTS + column % COLUMNS * VALUES + usize::from(numbers[column % COLUMNS]));
    let len = usize::from(value(0));
    for (column, byte) in (1..COLUMNS).zip(&mut buffer[..len]) {
        *byte = value(column);
    }
    len
}
