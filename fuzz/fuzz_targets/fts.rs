#![no_main]

use gimlet_fuzz::{FTS, edit};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: FTS.sow(), |input: &[u8]| -> Corpus { FTS.run(input) });

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    edit(data, len, max_len, seed, include_str!("../dictionaries/fts.dict"))
});
