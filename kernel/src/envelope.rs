//! The framing that Gimlet's files share.
//!
//! A file is a signature, a version as two little-endian bytes, the XXH3-64 of the rest as eight, and a `postcard`
//! body.

use xxhash_rust::xxh3::xxh3_64;

/// The bytes before the body.
pub(crate) const FRAME_LEN: usize = 18;

/// One kind of file.
pub(crate) struct Envelope {
    pub signature: &'static [u8; 8],
    pub version: u16,
}

pub(crate) const TRAIL: Envelope = Envelope { signature: b"GimletTr", version: 1 };
/// For a fair transition system, the same body and then its values.
pub(crate) const TRAIL_WITH_VALUES: Envelope = Envelope { version: 2, ..TRAIL };

pub(crate) enum Unreadable {
    OtherKind,
    Newer(u16),
    Damaged,
}

impl Envelope {
    /// Fills in the first [`FRAME_LEN`] bytes of a file.
    pub fn frame(&self, file: &mut [u8]) {
        let (frame, body) = file.split_at_mut(FRAME_LEN);
        frame[..8].copy_from_slice(self.signature);
        frame[8..10].copy_from_slice(&self.version.to_le_bytes());
        frame[10..].copy_from_slice(&xxh3_64(body).to_le_bytes());
    }

    pub fn body<'a>(&self, file: &'a [u8]) -> Result<&'a [u8], Unreadable> {
        let rest = file.strip_prefix(self.signature).ok_or(Unreadable::OtherKind)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Unreadable::Damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(Unreadable::Damaged)?;
        match u16::from_le_bytes(*version) {
            newer if newer > self.version => Err(Unreadable::Newer(newer)),
            version if version == self.version && u64::from_le_bytes(*checksum) == xxh3_64(body) => Ok(body),
            _ => Err(Unreadable::Damaged),
        }
    }

    #[cfg(feature = "alloc")]
    pub fn seal(&self, body: &impl serde::Serialize) -> alloc::vec::Vec<u8> {
        let mut file =
            postcard::to_extend(body, alloc::vec![0; FRAME_LEN]).expect("plain data can be written to a vector");
        self.frame(&mut file);
        file
    }

    #[cfg(feature = "alloc")]
    pub fn open<T: serde::de::DeserializeOwned>(&self, file: &[u8]) -> Result<T, Unreadable> {
        postcard::from_bytes(self.body(file)?).map_err(|_| Unreadable::Damaged)
    }
}
