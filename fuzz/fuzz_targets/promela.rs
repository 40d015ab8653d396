#![no_main]

use gimlet_fuzz::{PROMELA, edit};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: PROMELA.sow(), |input: &[u8]| -> Corpus { PROMELA.run(input) });

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], len: usize, max_len: usize, seed: u32| {
    edit(data, len, max_len, seed, include_str!("../dictionaries/promela.dict"))
});
