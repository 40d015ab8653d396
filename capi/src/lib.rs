//! The allocator-free part of the kernel, for C. `header/cbindgen.toml` states what every function asks of its pointers.

#![no_std]
#![warn(missing_docs)]
#![allow(clippy::missing_safety_doc, reason = "the header states the one contract")]

mod boundary;
mod check;
mod image;
mod monitor;
mod status;
mod stepper;

/// No input is known to lead here.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
