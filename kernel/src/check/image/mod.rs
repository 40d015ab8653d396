//! The host's side of images: making one from source, and checking one for a report.

mod contexts;
mod names;
mod outline;
mod properties;
mod rules;
mod session;
mod sources;
mod writer;

use alloc::{format, vec, vec::Vec};

pub use self::outline::Outline;
pub use self::session::Check;
use self::sources::Recorder;
use self::writer::Writer;
use super::{CompileError, Model};
use crate::image::format::{ALIGNMENT, Tag};
use crate::image::{CheckOptions, Checker, Image, LoadError, Property};
use crate::lang::{Diagnostic, Includes, Source};
use crate::system::{Reason, Verdict};

/// How much of its source an image keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Keep {
    /// Only what trails need: the names of the model and its properties, and the defines, claims and formulas that
    /// were given beside it.
    Nothing,
    /// Also the names of variables and the text of statements, for stepping by hand.
    Names,
    /// Also the source files, so that a host can show counterexamples in full, replay and simulate.
    Source,
}

/// The bytes of an image, at an address that [`Image::load`] accepts.
#[derive(Clone, Debug)]
pub struct OwnedImage {
    words: Vec<Word>,
    len: usize,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
struct Word([u8; ALIGNMENT]);

impl OwnedImage {
    /// Copies bytes from anywhere. [`Self::load`] validates them.
    pub fn copy_of(bytes: &[u8]) -> Self {
        let mut words = vec![Word([0; ALIGNMENT]); bytes.len().div_ceil(ALIGNMENT)];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, len: bytes.len(), warnings: Vec::new() }
    }

    /// What to save.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    /// [`Image::load`] on the bytes. The image tells the size of a state and the smallest workspace.
    ///
    /// # Errors
    /// Never for the result of [`compile`].
    pub fn load(&self) -> Result<Image<'_>, LoadError> {
        Image::load(self.bytes())
    }

    /// The warnings of [`compile`].
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// Makes an image of a model and all its properties. The same source gives the same bytes on every host.
///
/// # Errors
/// If the source is not a valid model, or passes a limit.
pub fn compile(source: &Source, includes: &mut dyn Includes, keep: Keep) -> Result<OwnedImage, CompileError> {
    let mut recorder = Recorder::new(source, includes);
    let model = Model::compile(source, &mut recorder)?;
    let too_large =
        |what: &str| Diagnostic::error(&model.0.name, format!("the model does not fit in an image: {what}"));
    let (mut writer, mut warnings) = (Writer::default(), model.warnings().to_vec());
    writer.trail_prefix(&model);
    contexts::write_processes(&mut writer, &model).map_err(too_large)?;
    rules::write(&mut writer, &model).map_err(too_large)?;
    properties::write(&mut writer, &model, &mut warnings);
    if keep >= Keep::Names {
        names::write(&mut writer, &model);
    }
    if keep >= Keep::Source {
        writer.rows(Tag::Source, &recorder.finish());
    }
    let draft = writer.seal(0).ok_or_else(|| too_large("it is larger than 4 GiB"))?;
    let image = draft.load().map_err(|error| too_large(&format!("{error}")))?;
    let min_workspace = image.properties().map(min_workspace).max().unwrap_or(0);
    Ok(OwnedImage { warnings, ..writer.seal(min_workspace as u32).unwrap_or(draft) })
}

/// Finds by trial the least memory in which a search stores its first state.
fn min_workspace(property: Property) -> usize {
    const STEP: usize = 64;
    const MOST: usize = 1 << 28;
    let is_enough = |len: usize| {
        let mut workspace = vec![0; len];
        let mut checker = Checker::new(property, &CheckOptions::default(), &mut workspace);
        // A search that is out of memory leaves the rest of its fuel to samplers, which store nothing.
        for _ in 0..256 {
            match checker.run(1) {
                _ if checker.statistics().states > 0 => return true,
                Some(verdict) => return verdict != Verdict::Inconclusive(Reason::Memory),
                None => {}
            }
        }
        false
    };
    let Some(mut enough) = (6..=MOST.ilog2()).map(|power| 1 << power).find(|&len| is_enough(len)) else { return 0 };
    let mut too_little = enough / 2;
    while enough - too_little > STEP {
        let middle = too_little.midpoint(enough);
        *if is_enough(middle) { &mut enough } else { &mut too_little } = middle;
    }
    enough
}
