//! Why a call fails.

use core::ffi::c_char;

use gimlet_kernel::image::{LoadError, StepError};
use gimlet_kernel::monitor::FormulaError;

/// How a call went.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum GimletStatus {
    Ok = 0,
    /// A null pointer, or a number that stands for nothing.
    BadArgument = 1,
    /// The object was not loaded or started.
    NotReady = 2,
    /// The bytes are not an image, or not a monitor's rules.
    OtherKind = 3,
    /// They need a newer Gimlet.
    Newer = 4,
    /// They were cut short or changed.
    Damaged = 5,
    /// An image must start at a multiple of 8 bytes.
    Misaligned = 6,
    /// The processor is big-endian, a monitor has more than 16 rules, or the library was built without `fts`.
    Unsupported = 7,
    /// The stepper's memory cannot hold the state.
    Memory = 8,
    /// The action is not one of this state's, or there is no such initial state.
    NotEnabled = 9,
    /// A `d_step` goes on for too long.
    TooLong = 10,
    /// A rule of the monitor can no longer hold.
    Breach = 11,
}

/// A few words on a status, ending with a zero.
#[unsafe(no_mangle)]
pub extern "C" fn gimlet_status_text(status: u32) -> *const c_char {
    let texts = [
        c"all is well",
        c"an argument is null or out of range",
        c"the object was not loaded or started",
        c"the bytes are of another kind",
        c"the bytes need a newer Gimlet",
        c"the bytes were cut short or changed",
        c"the image does not start at a multiple of 8 bytes",
        c"this build of the library cannot use the bytes",
        c"the state does not fit in the stepper's memory",
        c"there is no such action or initial state",
        c"a d_step goes on for too long",
        c"a rule can no longer hold",
    ];
    texts.get(status as usize).unwrap_or(&c"there is no such status").as_ptr()
}

impl From<LoadError> for GimletStatus {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::NotAnImage => Self::OtherKind,
            LoadError::Newer(_) | LoadError::UnknownSection => Self::Newer,
            LoadError::Misaligned => Self::Misaligned,
            LoadError::BigEndian | LoadError::NeedsFts => Self::Unsupported,
            _ => Self::Damaged,
        }
    }
}

impl From<FormulaError> for GimletStatus {
    fn from(error: FormulaError) -> Self {
        match error {
            FormulaError::OtherKind => Self::OtherKind,
            FormulaError::Newer(_) => Self::Newer,
            FormulaError::TooManyRules(_) => Self::Unsupported,
            _ => Self::Damaged,
        }
    }
}

impl From<StepError> for GimletStatus {
    fn from(error: StepError) -> Self {
        match error {
            StepError::Memory => Self::Memory,
            StepError::TooLong => Self::TooLong,
            _ => Self::NotEnabled,
        }
    }
}
