#![no_main]

use gimlet_fuzz::PROMELA_ENGINES;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: PROMELA_ENGINES.sow(), |input: &[u8]| -> Corpus { PROMELA_ENGINES.run(input) });
