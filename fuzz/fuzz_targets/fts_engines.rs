#![no_main]

use gimlet_fuzz::FTS_ENGINES;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: FTS_ENGINES.sow(), |input: &[u8]| -> Corpus { FTS_ENGINES.run(input) });
