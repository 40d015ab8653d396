#![no_main]

use gimlet_fuzz::AUT;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: AUT.sow(), |input: &[u8]| -> Corpus { AUT.run(input) });
