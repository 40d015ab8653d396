//! The Cortex-M3: its start, its output through semihosting, and the depth of its stack.

use core::panic::PanicInfo;

use cortex_m::register::msp;
use cortex_m_rt::{entry, heap_start};
use cortex_m_semihosting::{debug, syscall1};
use gimlet_kernel::image::{Checker, Image};

use crate::line::Line;
use crate::{Memory, crossing, events, images, run_tasks};

const PAINT: u32 = 0xC0DE_FACE;

pub fn print(bytes: &[u8]) {
    for byte in bytes {
        // SAFETY: this call reads the one byte.
        unsafe { syscall1!(WRITEC, core::ptr::from_ref(byte)) };
    }
}

/// Paints the free stack, runs the task, and prints how much of the paint is gone.
#[inline(never)]
pub fn measure(task: &mut dyn FnMut()) {
    // Nothing lies between the last static, where a heap would start, and the stack.
    let (bottom, top) = (heap_start(), msp::read() as *mut u32);
    let mut word = bottom;
    // SAFETY: the words below the stack pointer are free, and no interrupt is enabled.
    unsafe {
        while word < top {
            word.write_volatile(PAINT);
            word = word.add(1);
        }
        task();
        word = bottom;
        while word < top && word.read_volatile() == PAINT {
            word = word.add(1);
        }
    }
    Line::new("stack").number("bytes", (top.addr() - word.addr()) as u64).end();
}

#[entry]
fn start() -> ! {
    static mut MEMORY: Memory = Memory::new();
    run_tasks(MEMORY);
    let sizes = Line::new("sizes").number("image", size_of::<Image>() as u64);
    let data = images::data_len() + events::RULES.len() + crossing::SERVED.len();
    sizes.number("checker", size_of::<Checker>() as u64).number("data", data as u64).end();
    exit(debug::EXIT_SUCCESS)
}

#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    print(b"\npanic\n");
    exit(debug::EXIT_FAILURE)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}
