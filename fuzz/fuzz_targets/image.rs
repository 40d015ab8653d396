#![no_main]

use gimlet_fuzz::IMAGE;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: IMAGE.sow(), |input: &[u8]| -> Corpus { IMAGE.run(input) });
