#![no_main]

use gimlet_fuzz::TRAIL;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: TRAIL.sow(), |input: &[u8]| -> Corpus { TRAIL.run(input) });
