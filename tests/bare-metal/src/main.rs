//! A program with no operating system and no allocator. It would not link if the kernel needed either.

#![no_std]
#![no_main]

use core::hint::{black_box, spin_loop};
use core::panic::PanicInfo;

use gimlet_kernel::{Reason, Verdict};

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    black_box(Verdict::Inconclusive(Reason::Memory));
    halt()
}

#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    halt()
}

fn halt() -> ! {
    loop {
        spin_loop();
    }
}
