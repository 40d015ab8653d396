//! The numbers by which a path names a machine's moves.
//!
//! An action's is its hash, so that it means the same in every state. Two actions with one hash could make a replay
//! fail, but hide no state. The low byte tells apart the copies of an edge, or marks the choice as a property's.

use core::hash::{Hash, Hasher};

const PROPERTY: u64 = 0xFF;

#[inline(always)]
pub(super) fn of_action(action: &impl Hash) -> u64 {
    let mut hasher = Portable(0x243F_6A88_85A3_08D3);
    action.hash(&mut hasher);
    hasher.finish() >> 9 << 8
}

pub(super) fn copy(choice: u64) -> usize {
    (choice & 0xFF) as usize
}

/// What [`of_action`] gave for any copy of the edge.
#[inline(always)]
pub(super) fn without_copy(choice: u64) -> u64 {
    choice & !0xFF
}

/// For the edge that says that a state settles a property.
pub(super) fn of_property(index: u32) -> u64 {
    u64::from(index) << 8 | PROPERTY
}

pub(super) fn property(choice: u64) -> Option<u32> {
    (choice & 0xFF == PROPERTY && choice >> 40 == 0).then_some((choice >> 8) as u32)
}

/// Gives the same on 32 and 64 bits, except for a slice of `usize`.
struct Portable(u64);

macro_rules! widened {
    ($($method:ident $type:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, value: $type) {
            let product = (self.0 ^ value as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            self.0 = product ^ product >> 32;
        }
    )*};
}

impl Hasher for Portable {
    widened!(write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_usize usize, write_isize isize);

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u8(byte));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}
