#![no_main]

use gimlet_fuzz::NGRAMS;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: NGRAMS.sow(), |input: &[u8]| -> Corpus { NGRAMS.run(input) });
