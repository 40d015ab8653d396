//! A program with no operating system and no allocator. It would not link if the kernel needed either.

#![no_std]
#![no_main]

use core::hint::{black_box, spin_loop};
use core::panic::PanicInfo;

use gimlet_kernel::search::{Search, Settings};
use gimlet_kernel::system::{Cursor, Edge, Enumeration, TransitionSystem, Visitor};

/// Two jugs, of 3 and 5 litres. Measuring out 4 is a dead end, so a counterexample solves the puzzle.
struct Jugs;

impl TransitionSystem for Jugs {
    fn max_state_len(&self) -> usize {
        2
    }

    fn edges(&self, state: Option<&[u8]>, cursor: &mut Cursor, _: &mut [u8], visit: &mut Visitor) -> Enumeration {
        let targets: &[[u8; 2]] = match state {
            None => &[[0, 0]],
            Some(&[small, big]) if big != 4 => {
                let (up, down) = (small.min(5 - big), big.min(3 - small));
                &[[3, big], [small, 5], [0, big], [small, 0], [small - up, big + up], [small + down, big - down]]
            }
            Some(_) => &[],
        };
        while let Some(target) = targets.get(cursor.position as usize) {
            let edge = Edge::new(cursor.position, cursor.position as u32);
            cursor.position += 1;
            if visit(&edge, Some(target)).is_break() {
                return Enumeration::Paused;
            }
        }
        Enumeration::Complete
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    let mut memory = [0; 16 << 10];
    // Hidden from the optimiser, so that every engine is linked.
    let mut search = Search::new(&Jugs, black_box(Settings::default()), &mut memory[..]);
    while search.run(&Jugs, 100).is_none() {}
    black_box(search.choices().last());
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
