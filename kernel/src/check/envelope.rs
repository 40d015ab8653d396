//! The framing that Gimlet's files share.
//!
//! A file is a signature, a version as two little-endian bytes, the XXH3-64 of the rest as eight, and a `postcard`
//! body.

use alloc::vec::Vec;

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

/// One kind of file.
pub(super) struct Envelope {
    pub signature: &'static [u8; 8],
    pub version: u16,
}

pub(super) enum Unreadable {
    OtherKind,
    Newer(u16),
    Damaged,
}

impl Envelope {
    pub fn seal(&self, body: &impl Serialize) -> Vec<u8> {
        let body = postcard::to_allocvec(body).expect("plain data can be written to a vector");
        [self.signature, &self.version.to_le_bytes()[..], &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    pub fn open<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, Unreadable> {
        let rest = bytes.strip_prefix(self.signature).ok_or(Unreadable::OtherKind)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Unreadable::Damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(Unreadable::Damaged)?;
        match u16::from_le_bytes(*version) {
            newer if newer > self.version => Err(Unreadable::Newer(newer)),
            version if version == self.version && u64::from_le_bytes(*checksum) == xxh3_64(body) => {
                postcard::from_bytes(body).map_err(|_| Unreadable::Damaged)
            }
            _ => Err(Unreadable::Damaged),
        }
    }
}
