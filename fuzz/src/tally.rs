//! Counts what inputs come to, to show that a target gets past its front door. `scripts/fuzz` prints the last line.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

thread_local! {
    static COUNTS: RefCell<BTreeMap<&'static str, u64>> = const { RefCell::new(BTreeMap::new()) };
    /// The inputs so far, and after how many the next line is due.
    static INPUTS: Cell<(u64, u64)> = const { Cell::new((0, 16)) };
}

pub fn note(event: &'static str) {
    COUNTS.with_borrow_mut(|counts| *counts.entry(event).or_default() += 1);
}

/// Counts an input. libFuzzer gives no notice of its end, so a line is printed whenever they have grown by an eighth.
pub fn report() {
    let (inputs, due) = INPUTS.get();
    INPUTS.set((inputs + 1, if inputs < due { due } else { due + due / 8 }));
    if inputs >= due {
        let counts = COUNTS.with_borrow(|counts| Vec::from_iter(counts.iter().map(|(it, n)| format!("{n} {it}"))));
        eprintln!("tally: {}", counts.join(", "));
    }
}
