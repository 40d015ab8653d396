//! Stands in for coverage in the brief runs, which measure none: libFuzzer changes only inputs that have a feature.

use std::sync::atomic::{AtomicU8, Ordering};

use xxhash_rust::xxh3::xxh3_64;

/// libFuzzer finds them by the section's name, and clears them before each input.
#[unsafe(link_section = "__libfuzzer_extra_counters")]
#[used]
static COUNTERS: Counters = Counters([const { AtomicU8::new(0) }; 1024]);

#[repr(align(8))]
struct Counters([AtomicU8; 1024]);

/// Gives the input a feature that depends on its bytes alone.
pub fn feature(input: &[u8]) {
    COUNTERS.0[xxh3_64(input) as usize % COUNTERS.0.len()].store(1, Ordering::Relaxed);
}
