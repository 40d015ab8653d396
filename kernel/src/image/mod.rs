//! Model images: compiled models that run in place, from flash, with no allocator.
//!
//! On a host, [`compile`] or `gimlet compile` turns source into an image that holds the model and its properties. On
//! the device, [`Image::load`] validates it, a [`Checker`] decides a property within one slice of memory, and a
//! [`Stepper`] takes steps by hand.
//!
//! ```
//! use gimlet_kernel::image::{self, CheckOptions, Checker, Image, Keep};
//! use gimlet_kernel::{NoIncludes, Source, SourceFile, Verdict, Violation};
//!
//! // In build.rs, which saves the bytes for `include_image!`.
//! let text = "byte n; active [2] proctype add() { byte old; old = n; n = old + 1 }
//!             ltl both_count { <> (n == 2) }";
//! let compiled = image::compile(&Source::promela(SourceFile::new("race.pml", text)), &mut NoIncludes, Keep::Names)?;
//!
//! // On the device.
//! let image = Image::load(compiled.bytes())?;
//! let property = image.property("both_count").expect("the model has it");
//! let mut workspace = [0; 16 << 10];
//! let mut checker = Checker::new(property, &CheckOptions::default(), &mut workspace);
//! while checker.run(1000).is_none() { /* feed the watchdog */ }
//! assert_eq!(checker.verdict(), Some(Verdict::Violated(Violation::Cycle)));
//!
//! let mut buffer = [0; 256];
//! let trail = checker.counterexample().expect("it is violated").write_trail(&mut buffer)?;
//! assert!(trail.starts_with(b"GimletTr"));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod action;
mod checker;
mod counterexample;
pub(crate) mod format;
mod names;
mod property;
mod rules;
mod stepper;
mod subject;
pub(crate) mod verify;
mod writer;

use core::fmt;

pub use self::action::{Action, Move};
pub use self::checker::{CheckOptions, Checker};
pub use self::counterexample::{Counterexample, ShortBuffer};
use self::format::{Context, FILE, Sections, Tag};
use self::names::Names;
pub use self::names::Statement;
use self::property::Claims;
pub use self::property::Property;
use self::rules::Rules;
pub use self::stepper::{StepError, Stepper};
use self::verify::Processes;
#[cfg(feature = "alloc")]
pub use crate::check::image::{Check, Keep, Outline, OwnedImage, compile};
use crate::model::machine::Machine;
use crate::model::rules::Watch;
use crate::system::TransitionSystem;

/// Like [`include_bytes!`], but at an address that [`Image::load`] accepts.
///
/// ```ignore
/// static MODEL: &[u8] = gimlet_kernel::include_image!(concat!(env!("OUT_DIR"), "/model.image"));
/// ```
#[macro_export]
macro_rules! include_image {
    ($path:expr) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static IMAGE: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        &IMAGE.0
    }};
}

/// Why bytes cannot be run as an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// They lack an image's signature.
    #[error("this is not a Gimlet image")]
    NotAnImage,
    /// The image is in this later version of the format.
    #[error("the image is in format {0}, which needs a newer Gimlet")]
    Newer(u16),
    /// It has a section that matters, and that only a later Gimlet knows.
    #[error("the image has a section that needs a newer Gimlet")]
    UnknownSection,
    /// It is shorter than its header says.
    #[error("the image is cut short")]
    Truncated,
    /// Its checksum is wrong.
    #[error("the image is damaged")]
    Damaged,
    /// Its checksum is right, but this part of it is not what the compiler writes.
    #[error("the image is not valid: something is wrong with {0}")]
    Invalid(&'static str),
    /// It does not start at a multiple of [`Image::ALIGNMENT`].
    #[error("the image does not start at a multiple of 8 bytes; `include_image!` and `OwnedImage` see to that")]
    Misaligned,
    /// Images run in place, and so only on little-endian processors.
    #[error("images need a little-endian processor")]
    BigEndian,
    /// It is of a fair transition system, and the kernel was built without its feature `fts`.
    #[error("the image is of a fair transition system, which needs the kernel's feature `fts`")]
    NeedsFts,
}

/// A model and its properties, validated and ready to run. It borrows the bytes and copies none.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    processes: Processes<'a>,
    /// For a fair transition system, which has no processes.
    rules: Option<Rules<'a>>,
    claims: Claims<'a>,
    names: Names<'a>,
    trail_prefix: &'a [u8],
    #[cfg(feature = "alloc")]
    pub(crate) source: &'a [u8],
    min_workspace: u32,
}

impl<'a> Image<'a> {
    /// What the address of an image must be a multiple of.
    pub const ALIGNMENT: usize = format::ALIGNMENT;

    /// Whether the bytes start with an image's signature.
    pub fn has_signature(bytes: &[u8]) -> bool {
        bytes.starts_with(FILE.signature)
    }

    /// Checks the checksum, then every table and instruction, in time proportional to the length.
    ///
    /// Whatever loads can be run without a panic or an endless call. The checksum is no signature, though: whoever
    /// can rewrite an image can put another model in it.
    ///
    /// # Errors
    /// If the bytes are not exactly one whole image, in a known format and at an aligned address.
    pub fn load(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let sections = Sections::open(bytes)?;
        if !cfg!(feature = "fts") && !sections.bytes(Tag::RuleHeader).is_empty() {
            return Err(LoadError::NeedsFts);
        }
        let (image, contexts) = Self::read(&sections).ok_or(LoadError::Invalid("the rows of a table"))?;
        verify::verify(&image.processes, &image.claims, contexts, image.rules().is_some(), bytes.len())?;
        Ok(image)
    }

    fn read(sections: &Sections<'a>) -> Option<(Self, &'a [Context])> {
        let has_rules = cfg!(feature = "fts") && !sections.bytes(Tag::RuleHeader).is_empty();
        let image = Self {
            rules: if has_rules { Some(Rules::read(sections)?) } else { None },
            processes: Processes::read(sections)?,
            claims: Claims::read(sections)?,
            names: Names::read(sections)?,
            trail_prefix: sections.bytes(Tag::TrailPrefix),
            #[cfg(feature = "alloc")]
            source: sections.bytes(Tag::Source),
            min_workspace: sections.min_workspace,
        };
        Some((image, sections.rows(Tag::Contexts)?))
    }

    /// The bytes in the initial state.
    pub fn state_len(&self) -> usize {
        self.rules_len().unwrap_or(self.processes.program.header.initial_len as usize)
    }

    /// The bytes in the longest state, which differs if the model starts processes as it runs.
    pub fn max_state_len(&self) -> usize {
        self.rules_len().unwrap_or(self.processes.program.header.max_len as usize)
    }

    /// The smallest workspace in which the search for each property can store a state. Every further state takes
    /// more, and how many there are only a check can tell.
    pub fn min_workspace(&self) -> usize {
        self.min_workspace as usize
    }

    /// Without the feature this is always `None`, so that firmware links only the interpreter that it needs.
    #[inline(always)]
    fn rules(&self) -> Option<&Rules<'a>> {
        self.rules.as_ref().filter(|_| cfg!(feature = "fts"))
    }

    fn rules_len(&self) -> Option<usize> {
        self.rules().map(|rules| rules.machine(Watch::Nothing).max_state_len())
    }

    fn machine(&self) -> Machine<'a> {
        Machine { guide: self.processes.guide, ..Machine::new(self.processes.program) }
    }
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("state_len", &self.state_len()).finish_non_exhaustive()
    }
}
