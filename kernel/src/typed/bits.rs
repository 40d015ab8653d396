//! The streams of bits that states are packed into.

/// Takes the bits of a state. See [`Pack`](super::Pack).
#[derive(Debug)]
pub struct Writer<'a> {
    words: &'a mut [[u8; 8]],
    /// The bits that do not yet fill a word.
    word: u64,
    len: usize,
}

#[inline(always)]
fn low_bits(value: u64, bits: u32) -> u64 {
    value & u64::MAX.checked_shl(bits).map_or(u64::MAX, |high| !high)
}

impl<'a> Writer<'a> {
    /// The bytes of buffer that a state of this length needs.
    pub(super) fn buffer_len(state_len: usize) -> usize {
        (state_len / 8).saturating_add(1).saturating_mul(8)
    }

    #[inline(always)]
    pub(super) fn new(buffer: &'a mut [u8]) -> Self {
        Self { words: buffer.as_chunks_mut().0, word: 0, len: 0 }
    }

    /// Appends the low `bits` bits of `value`, at most 64.
    #[inline(always)]
    pub fn put(&mut self, value: u64, bits: u32) {
        let (bits, filled) = (bits.min(64), (self.len % 64) as u32);
        let value = low_bits(value, bits);
        self.word |= value << filled;
        if filled + bits >= 64 {
            self.flush();
            self.word = value.checked_shr(64 - filled).unwrap_or(0);
        }
        self.len = self.len.saturating_add(bits as usize);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn flush(&mut self) {
        if let Some(word) = self.words.get_mut(self.len / 64) {
            *word = self.word.to_le_bytes();
        }
    }

    /// The bytes written, unless there are more than `limit`, for which the buffer must have room.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn finish(mut self, limit: usize) -> Option<&'a [u8]> {
        self.flush();
        let len = self.len.div_ceil(8);
        self.words.as_flattened().get(..len).filter(|_| len <= limit)
    }
}

/// Gives back the bits of a state. See [`Pack`](super::Pack).
#[derive(Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    /// The bits that are loaded and not yet taken, and how many.
    word: u64,
    left: u32,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, word: 0, left: 0 }
    }

    /// The next `bits` bits, at most 64. Past the end they are zero.
    #[inline(always)]
    pub fn take(&mut self, bits: u32) -> u64 {
        let (bits, mut value) = (bits.min(64), self.word);
        if bits <= self.left {
            (self.word, self.left) = (self.word.checked_shr(bits).unwrap_or(0), self.left - bits);
        } else {
            let (next, missing) = (first_word(self.bytes), bits - self.left);
            self.bytes = self.bytes.get(8..).unwrap_or_default();
            value |= next << self.left;
            (self.word, self.left) = (next.checked_shr(missing).unwrap_or(0), 64 - missing);
        }
        low_bits(value, bits)
    }
}

#[inline]
fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}
