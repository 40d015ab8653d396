//! Collects the sections of an image, and lays them out.

use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};

use bytemuck::NoUninit;
use serde::Serialize;

use super::OwnedImage;
use crate::check::Model;
use crate::envelope::FRAME_LEN;
use crate::image::format::{ALIGNMENT, FILE, Tag};
use crate::model::program::Span;

#[derive(Default)]
pub(super) struct Writer {
    sections: BTreeMap<Tag, Vec<u8>>,
    texts: BTreeMap<String, Span>,
}

pub(super) fn append(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("plain data can be written to a vector")
}

impl Writer {
    /// Adds rows to a section, and says where they are in it.
    pub fn rows<T: NoUninit>(&mut self, tag: Tag, rows: &[T]) -> Span {
        let section = self.sections.entry(tag).or_default();
        let start = section.len() / size_of::<T>();
        section.extend_from_slice(bytemuck::cast_slice(rows));
        Span { start: start as u32, end: (start + rows.len()) as u32 }
    }

    pub fn text(&mut self, text: &str) -> Span {
        if let Some(&span) = self.texts.get(text) {
            return span;
        }
        let span = self.rows(Tag::Text, text.as_bytes());
        self.texts.insert(text.into(), span);
        span
    }

    pub fn trail_prefix(&mut self, model: &Model) {
        self.rows(Tag::TrailPrefix, &append(Vec::new(), &(model.0.fingerprint, &model.0.name, &model.0.inputs)));
    }

    /// `None` if a section is too long to number its bytes.
    pub fn seal(&self, min_workspace: u32) -> Option<OwnedImage> {
        let sections = || self.sections.iter().filter(|(_, bytes)| !bytes.is_empty());
        let directory = sections().map(|(&tag, bytes)| Some((tag as u32, u32::try_from(bytes.len()).ok()?)));
        let mut file = append(vec![0; FRAME_LEN], &(min_workspace, directory.collect::<Option<Vec<_>>>()?));
        let pad = |file: &mut Vec<u8>| file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        pad(&mut file);
        for (_, bytes) in sections() {
            file.extend_from_slice(bytes);
            pad(&mut file);
        }
        FILE.frame(&mut file);
        Some(OwnedImage::copy_of(&file))
    }
}
