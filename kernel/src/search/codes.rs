//! Packs a short state into its key, with no dictionary: a tree's parts would be too few bytes to repay their lookups.
//!
//! Each byte of a state, and its length, is a column. A column numbers its values as they appear, and is granted one more
//! bit of the key whenever its numbers need it. That bit was zero in all earlier keys, which thus stay as they are. Once
//! the bits are spent, a value that would need another is refused for ever, and states that have it go into trees.

use super::tree::Key;
use crate::memory::{Block, Full, Workspace, bytes, scan};

/// Firmware has neither the memory for the table nor flash to spare.
pub(super) const IS_BUILT: bool = cfg!(feature = "alloc");
/// The states to pack. A shorter one is a narrow key as it is.
const MIN_LEN: usize = size_of::<u64>();
pub(super) const MAX_LEN: usize = 47;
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
const TABLE_LEN: usize = COLUMNS * STRIDE * ENTRY;

/// The legend has for each bit of a key its offset in [`WEIGHTS`], for each bit its column and its weight there, for
/// each column how many values it knows, and then each column's values.
const OWNERS: usize = size_of::<u16>() * u128::BITS as usize;
const COUNTS: usize = 2 * OWNERS;
const LISTS: usize = COUNTS + VALUES;
const LEGEND_LEN: usize = LISTS + COLUMNS * VALUES;
pub(super) type Legend = [u8; LEGEND_LEN];
/// The length is the last column, so that the others are numbered as the bytes are.
const LENGTH: usize = MAX_LEN;

/// Every row of columns in which one has one bit, and the rest are zero, starts somewhere in here.
static WEIGHTS: [u8; 512 + COLUMNS] = {
    let (mut rows, mut bit) = ([0; _], 0);
    while bit < u8::BITS {
        rows[weight_offset(0, bit)] = 1 << bit;
        bit += 1;
    }
    rows
};

const fn weight_offset(column: usize, bit: u32) -> usize {
    (bit as usize + 1) * COLUMNS - column
}

#[derive(Debug, Default)]
pub(super) struct Codes {
    is_on: bool,
    /// One page, so its bytes are contiguous from this address.
    legend: Block,
    address: usize,
    /// The columns in use, the length among them, and the bits granted.
    columns: u8,
    bits: u8,
}

pub(super) enum Packed {
    Key(Key),
    /// Not before [`Codes::learn`] has seen it.
    Unknown,
    Never,
}

#[derive(Clone, Copy)]
struct Table<'a>(&'a [[[u8; ENTRY]; STRIDE]; COLUMNS]);

impl<'a> Table<'a> {
    #[inline(always)]
    fn of(bytes: &'a [u8]) -> Option<Self> {
        bytes.first_chunk::<TABLE_LEN>()?.as_chunks().0.as_chunks().0.first_chunk().map(Self)
    }

    #[inline(always)]
    fn entry(self, column: usize, value: u8) -> Entry {
        bytemuck::cast(self.0[column][usize::from(value)])
    }
}

/// A state that may be packed, and any bytes after it.
type Window = [u8; COLUMNS];

/// A packed state. The key of a successor of its length differs only in the columns that changed.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    key: Key,
    window: &'a Window,
    len: usize,
}

impl<'a> Parent<'a> {
    /// Here and below a state is at the start of a buffer, which must be longer than any that is packed.
    #[inline(always)]
    pub fn new(key: Key, buffer: &'a [u8], len: usize) -> Option<Self> {
        let is_packed = IS_BUILT && key.is_packed() && (MIN_LEN..=MAX_LEN).contains(&len);
        is_packed.then_some(Self { key, window: buffer.first_chunk()?, len })
    }

    /// `None` if that takes [`Codes::pack`].
    #[inline(always)]
    pub fn key_of(&self, table: &[u8], buffer: &[u8], len: usize) -> Option<Key> {
        let (Key(mut low, mut high), old, table) = (self.key, self.window, Table::of(table)?);
        let new: &Window = buffer.first_chunk().filter(|_| len == self.len)?;
        let at = |at: usize| u64::from(scan::changes(&bytes::read(old, at), &bytes::read(new, at))) << at;
        let mut changes = (at(0) | at(16) | at(32)) & ((1 << self.len) - 1);
        // With none left it does the last byte, perhaps again, which changes nothing. The other bit saves range checks.
        let stops = 1 << (self.len - 1) | 1 << MAX_LEN;
        let mut update = || {
            let at = (changes | stops).trailing_zeros() as usize;
            let (old, new) = (table.entry(at, old[at]), table.entry(at, new[at]));
            (low, high) = (low & !old[0] | new[0], high & !old[1] | new[1]);
            changes &= changes.wrapping_sub(1);
            changes != 0
        };
        // The processor cannot predict how many there are, so the usual few are done regardless.
        _ = (update(), update());
        while update() {}
        (high >> 63 == 0).then_some(Key(low, high))
    }
}

impl Codes {
    /// The contiguous memory that packing needs. Only a large budget can spare it.
    pub fn table_len(budget: usize) -> usize {
        if IS_BUILT && budget >= 1 << 25 { TABLE_LEN } else { 0 }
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

    /// What [`unpack`] reads, once a state has been packed.
    #[inline(always)]
    pub fn legend<'w>(&self, workspace: &'w Workspace) -> Option<&'w Legend> {
        (IS_BUILT && self.columns > 0).then(|| workspace.bytes(self.address, LEGEND_LEN).first_chunk())?
    }

    #[inline(always)]
    pub fn pack(&self, table: &[u8], state: &[u8]) -> Packed {
        let is_fit = IS_BUILT && self.is_on && (MIN_LEN..=MAX_LEN).contains(&state.len());
        let Some(table) = Table::of(table).filter(|_| is_fit) else { return Packed::Never };
        if state.len() >= usize::from(self.columns) {
            return Packed::Unknown;
        }
        let [mut low, mut high] = table.entry(LENGTH, state.len() as u8);
        for (column, &value) in state.iter().enumerate() {
            let bits = table.entry(column, value);
            (low, high) = (low | bits[0], high | bits[1]);
        }
        match (high >> 63, low & 1) {
            (0, _) => Packed::Key(Key(low | Key::PACKED, high)),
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
        for (rank, &value) in [state.len() as u8].iter().chain(state).enumerate() {
            let column = rank.checked_sub(1).unwrap_or(LENGTH);
            let entries = &mut table.as_chunks_mut::<ENTRY>().0[column * STRIDE..][..VALUES];
            if rank == usize::from(self.columns) {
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
                legend.as_chunks_mut().0[bit] = (weight_offset(column, number.ilog2()) as u16).to_le_bytes();
                legend[OWNERS..].as_chunks_mut().0[bit] = [column as u8, number];
                self.bits += 1;
            }
            let is_set = |&bit: &usize| weights(legend, bit)[column] & number != 0;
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

/// What a bit of a key adds to the number in each column.
#[inline(always)]
fn weights(legend: &[u8], bit: usize) -> &'static [u8] {
    &WEIGHTS[usize::from(u16::from_le_bytes(legend.as_chunks().0[bit])) % 512..][..COLUMNS]
}

/// Writes out the state of a packed key, and a few bytes of padding, and returns its length.
#[inline(always)]
pub(super) fn unpack(Key(low, high): Key, buffer: &mut [u8], legend: &Legend) -> usize {
    const GROUP: usize = 8;
    // Whole rows are gathered in registers: setting a byte in memory would wait for the last that was set.
    let mut numbers = [0u64; COLUMNS / 8];
    for (first, mut bits) in [(0, low & !Key::PACKED), (64, high)] {
        while bits != 0 {
            let weights = weights(legend, first + bits.trailing_zeros() as usize);
            (0..numbers.len()).for_each(|word| numbers[word] |= bytes::read::<u64>(weights, 8 * word));
            bits &= bits - 1;
        }
    }
    let numbers: [u8; COLUMNS] = bytemuck::cast(numbers);
    let lists = legend[LISTS..].as_chunks::<VALUES>().0;
    let len = usize::from(lists[LENGTH][usize::from(numbers[LENGTH])]);
    let groups = lists.as_chunks::<GROUP>().0.iter().zip(numbers.as_chunks::<GROUP>().0);
    for (bytes, (lists, numbers)) in
        buffer[..len.next_multiple_of(GROUP)].as_chunks_mut::<GROUP>().0.iter_mut().zip(groups)
    {
        (0..GROUP).for_each(|at| bytes[at] = lists[at][usize::from(numbers[at])]);
    }
    len
}

/// Unpacks one key after another. Neighbours in a breadth-first frontier differ in few bits, so it visits only those.
#[cfg(feature = "alloc")]
pub(super) struct Unpacker {
    key: Key,
    /// Those that [`Codes`] had when it began. A later one has a value that no bit tells of.
    columns: u8,
    numbers: [u8; COLUMNS],
    values: Window,
}

#[cfg(feature = "alloc")]
impl Default for Unpacker {
    fn default() -> Self {
        Self { key: Key(Key::PACKED, 0), columns: 0, numbers: [0; _], values: [0; _] }
    }
}

#[cfg(feature = "alloc")]
impl Unpacker {
    /// A buffer that starts with the state, and its length.
    #[inline(always)]
    pub fn unpack(&mut self, key: Key, codes: &Codes, legend: &Legend) -> (&[u8], usize) {
        let (owners, lists) = (legend[OWNERS..COUNTS].as_chunks::<2>().0, legend[LISTS..].as_chunks::<VALUES>().0);
        if self.columns != codes.columns {
            *self = Self { columns: codes.columns, ..Self::default() };
            self.values.iter_mut().zip(lists).for_each(|(value, list)| *value = list[0]);
        }
        for (first, mut bits) in [(0, key.0 ^ self.key.0), (64, key.1 ^ self.key.1)] {
            while bits != 0 {
                let [column, weight] = owners[first + bits.trailing_zeros() as usize];
                let column = usize::from(column);
                self.numbers[column] ^= weight;
                self.values[column] = lists[column][usize::from(self.numbers[column])];
                bits &= bits - 1;
            }
        }
        self.key = key;
        (&self.values, self.values[LENGTH].into())
    }
}
