//! Compiled formulas as bytes that are used in place, at any alignment.
//!
//! After the framing that Gimlet's files share come four sections, each its length as four little-endian bytes and then
//! that many.

use crate::envelope::{Envelope, Unreadable};

/// Why compiled formulas cannot be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormulaError {
    /// The bytes were not made by the matching `compile`.
    #[error("these bytes are not compiled formulas of the kind expected")]
    OtherKind,
    /// The bytes have this format version, which only a later Gimlet knows.
    #[error("the formulas were compiled by a later Gimlet, to format {0}")]
    Newer(u16),
    /// The bytes were cut short or changed.
    #[error("the compiled formulas are damaged")]
    Damaged,
    /// There are this many rules, which is more than the monitor has room for.
    #[error("the monitor has no room for {0} rules")]
    TooManyRules(usize),
}

/// One kind of compiled formulas.
pub(crate) struct Format(pub Envelope);

impl Format {
    #[cfg(feature = "alloc")]
    pub fn seal(&self, sections: &[&[u8]; 4]) -> alloc::vec::Vec<u8> {
        let mut file = alloc::vec![0; crate::envelope::FRAME_LEN];
        for section in sections {
            file.extend((section.len() as u32).to_le_bytes());
            file.extend(*section);
        }
        self.0.frame(&mut file);
        file
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<[&'a [u8]; 4], FormulaError> {
        match self.0.body(bytes) {
            Ok(body) => split(body).ok_or(FormulaError::Damaged),
            Err(Unreadable::OtherKind) => Err(FormulaError::OtherKind),
            Err(Unreadable::Newer(version)) => Err(FormulaError::Newer(version)),
            Err(Unreadable::Damaged) => Err(FormulaError::Damaged),
        }
    }
}

fn split(mut body: &[u8]) -> Option<[&[u8]; 4]> {
    let mut sections = [&[][..]; 4];
    for section in &mut sections {
        let (len, rest) = body.split_first_chunk()?;
        (*section, body) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
    }
    body.is_empty().then_some(sections)
}

/// A section of fixed-width records.
pub(crate) fn records<T: bytemuck::Pod>(section: &[u8]) -> Result<&[T], FormulaError> {
    bytemuck::try_cast_slice(section).map_err(|_| FormulaError::Damaged)
}

/// A section of names, each of which ends with a zero byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names<'a>(&'a str);

impl<'a> Names<'a> {
    pub fn new(section: &'a [u8]) -> Result<Self, FormulaError> {
        crate::memory::bytes::text(section).map(Self).ok_or(FormulaError::Damaged)
    }

    #[cfg(feature = "alloc")]
    pub fn section(names: &[&str]) -> alloc::vec::Vec<u8> {
        names.iter().flat_map(|name| name.bytes().chain([0])).collect()
    }
}

impl<'a> Iterator for Names<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (name, rest) = self.0.split_at_checked(self.0.bytes().position(|byte| byte == 0)?)?;
        self.0 = rest.get(1..)?;
        Some(name)
    }
}
