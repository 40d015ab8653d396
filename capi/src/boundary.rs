//! Turns C's pointers into references. Every `unsafe` function here relies on the contract in the header: a pointer is
//! null or valid, and what it points to outlives its use and is not touched meanwhile.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::slice;

use crate::status::GimletStatus;

/// UTF-8 that does not end with a zero. Print it with `%.*s`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GimletText {
    pub start: *const c_char,
    pub len: usize,
}

impl From<&str> for GimletText {
    fn from(text: &str) -> Self {
        Self { start: text.as_ptr().cast(), len: text.len() }
    }
}

/// A C struct of opaque words, in which a Rust value lives.
pub trait Storage: Sized {
    type Value: 'static;
}

/// Marks a slot whose value is there.
const READY: u32 = u32::from_le_bytes(*b"Gmlt");

#[repr(C)]
struct Slot<T> {
    mark: u32,
    value: MaybeUninit<T>,
}

fn slot<S: Storage>(storage: *const S) -> *mut Slot<S::Value> {
    const { assert!(size_of::<Slot<S::Value>>() <= size_of::<S>() && align_of::<Slot<S::Value>>() <= align_of::<S>()) };
    storage.cast_mut().cast()
}

/// Fills the storage, or leaves it not ready if `make` fails.
#[inline(always)]
pub unsafe fn start<S: Storage>(
    storage: *mut S,
    make: impl FnOnce() -> Result<S::Value, GimletStatus>,
) -> GimletStatus {
    let slot = slot(storage);
    if slot.is_null() {
        return GimletStatus::BadArgument;
    }
    // SAFETY: the storage is valid, and large and aligned enough. It is written before anything is read.
    unsafe {
        (*slot).mark = 0;
        match make() {
            Ok(value) => (*slot).value.write(value),
            Err(status) => return status,
        };
        (*slot).mark = READY;
    }
    GimletStatus::Ok
}

pub unsafe fn shared<S: Storage>(storage: *const S) -> Option<&'static S::Value> {
    // SAFETY: the storage is valid, and only `start` sets the mark.
    unsafe { slot(storage).as_ref().filter(|slot| slot.mark == READY).map(|slot| slot.value.assume_init_ref()) }
}

pub unsafe fn exclusive<S: Storage>(storage: *mut S) -> Option<&'static mut S::Value> {
    // SAFETY: as for `shared`, and nobody else is using it.
    unsafe { slot(storage).as_mut().filter(|slot| slot.mark == READY).map(|slot| slot.value.assume_init_mut()) }
}

/// Null is no bytes.
pub unsafe fn bytes(start: *const c_void, len: usize) -> &'static [u8] {
    // SAFETY: the caller has `len` bytes there.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start.cast(), len) } }
}

/// C may lend memory that was never written, which Rust may not read, so this clears it.
pub unsafe fn cleared(start: *mut c_void, len: usize) -> &'static mut [u8] {
    if start.is_null() {
        return &mut [];
    }
    // SAFETY: the caller lends `len` bytes there.
    unsafe {
        start.cast::<u8>().write_bytes(0, len);
        slice::from_raw_parts_mut(start.cast(), len)
    }
}

pub unsafe fn name(start: *const c_char) -> Option<&'static str> {
    // SAFETY: it ends with a zero.
    if start.is_null() { None } else { unsafe { CStr::from_ptr(start) }.to_str().ok() }
}

/// Writes the value if there is one and a place for it, and says whether there is one.
pub unsafe fn give<T>(place: *mut T, value: Option<T>) -> bool {
    let Some(value) = value else { return false };
    if !place.is_null() {
        // SAFETY: the place is valid.
        unsafe { place.write(value) };
    }
    true
}
