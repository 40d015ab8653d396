//! Writes `postcard` values while they fit in a buffer, and counts their bytes regardless.

use serde::Serialize;

pub(super) struct Writer<'b> {
    pub buffer: &'b mut [u8],
    pub len: usize,
}

impl Writer<'_> {
    pub fn bytes(&mut self, bytes: &[u8]) {
        let end = self.len.saturating_add(bytes.len());
        if let Some(room) = self.buffer.get_mut(self.len..end) {
            room.copy_from_slice(bytes);
        }
        self.len = end;
    }

    /// A length, an integer, a `bool` and the tag of an enum all have this form.
    #[inline(never)]
    pub fn number(&mut self, number: usize) {
        self.value(&number);
    }

    /// One that takes at most 16 bytes.
    pub fn value(&mut self, value: &impl Serialize) {
        self.bytes(postcard::to_slice(value, &mut [0; 16]).unwrap_or_default());
    }
}
