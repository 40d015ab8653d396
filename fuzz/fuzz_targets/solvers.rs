#![no_main]

use gimlet_fuzz::SOLVERS;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: SOLVERS.sow(), |input: &[u8]| -> Corpus { SOLVERS.run(input) });
