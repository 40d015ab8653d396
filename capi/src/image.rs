//! Loading an image, and what it says of itself.

use core::ffi::{c_char, c_void};

use gimlet_kernel::image::{Image, Statement};

use crate::boundary::{self, GimletText, Storage};
use crate::status::GimletStatus;

/// A model and its properties, from `gimlet compile`.
#[repr(C)]
pub struct GimletImage {
    opaque: [u64; 80],
}

impl Storage for GimletImage {
    type Value = Image<'static>;
}

/// A statement of the source.
#[repr(C)]
pub struct GimletStatement {
    /// The name of its process type.
    pub process: GimletText,
    pub file: GimletText,
    pub line: u32,
    pub column: u32,
    pub text: GimletText,
}

/// Validates `len` bytes, which must start at a multiple of 8 and may be in flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_load(image: *mut GimletImage, bytes: *const c_void, len: usize) -> GimletStatus {
    // SAFETY: the header's contract.
    unsafe { boundary::start(image, || Ok(Image::load(boundary::bytes(bytes, len))?)) }
}

/// The bytes in the initial state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_state_len(image: *const GimletImage) -> usize {
    // SAFETY: the header's contract.
    unsafe { boundary::shared(image) }.map_or(0, Image::state_len)
}

/// The smallest workspace in which a search can start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_min_workspace(image: *const GimletImage) -> usize {
    // SAFETY: the header's contract.
    unsafe { boundary::shared(image) }.map_or(0, Image::min_workspace)
}

/// Gives the name of the property with this index, or is false if there are not so many. The first is `safety`, or `runtime`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_property(image: *const GimletImage, index: usize, name: *mut GimletText) -> bool {
    // SAFETY: the header's contract.
    unsafe {
        let property = boundary::shared(image).and_then(|image| image.properties().nth(index));
        boundary::give(name, property.map(|property| property.name().into()))
    }
}

/// The index of the property with this name, or `SIZE_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_find_property(image: *const GimletImage, name: *const c_char) -> usize {
    // SAFETY: the header's contract.
    let (image, name) = unsafe { (boundary::shared(image), boundary::name(name)) };
    image.and_then(|image| image.properties().position(|property| Some(property.name()) == name)).unwrap_or(usize::MAX)
}

/// Gives the statement with the number that a `GimletMove` has. False if the image keeps no names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gimlet_image_statement(
    image: *const GimletImage,
    number: u32,
    statement: *mut GimletStatement,
) -> bool {
    let convert = |Statement { process, file, line, column, text, .. }: Statement| GimletStatement {
        process: process.into(),
        file: file.into(),
        line,
        column,
        text: text.into(),
    };
    // SAFETY: the header's contract.
    unsafe { boundary::give(statement, boundary::shared(image).and_then(|image| image.statement(number)).map(convert)) }
}
