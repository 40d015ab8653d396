//! Checks models in 48 KiB, and prints what it finds. `scripts/firmware` runs it under QEMU and on the host.
//!
//! For the Cortex-M3 there is no operating system and no allocator, so it would not link if the kernel needed either.
//! Each call into the kernel is made through `measure`, which on the device gauges the stack that it takes.

#![cfg_attr(target_os = "none", no_std, no_main)]
#![cfg_attr(not(target_os = "none"), allow(dead_code))]

#[cfg(target_os = "none")]
mod board;
mod crossing;
mod events;
mod images;
mod line;

/// The memory that the tasks share.
pub struct Memory {
    workspace: [u8; 48 << 10],
    /// For a trail, or a stepper.
    buffer: [u8; 6 << 10],
}

impl Memory {
    const fn new() -> Self {
        Self { workspace: [0; _], buffer: [0; _] }
    }
}

fn run_tasks(memory: &mut Memory) {
    images::check_all(memory);
    for is_fair in [false, true] {
        crossing::check(&mut memory.workspace, is_fair);
    }
    board::measure(&mut events::watch);
}

#[cfg(not(target_os = "none"))]
mod board {
    use std::io::Write;

    pub fn print(bytes: &[u8]) {
        std::io::stdout().write_all(bytes).unwrap();
    }

    pub fn measure(call: &mut dyn FnMut()) {
        call();
    }
}

#[cfg(not(target_os = "none"))]
fn main() {
    run_tasks(&mut Memory::new());
}
