#![no_main]

use gimlet_fuzz::LTL;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: LTL.sow(), |input: &[u8]| -> Corpus { LTL.run(input) });
