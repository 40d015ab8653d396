//! What the fuzz targets do with their input. A finding is a panic. `docs/testing.md` says what each demands.
//!
//! All of it is in this library, so that the kernel's generic code is compiled once and not for each target.

extern crate alloc;

mod agreement;
#[cfg(feature = "brief")]
mod brief;
mod diagnostics;
mod edits;
mod engines;
mod formulas;
mod loaders;
mod readers;
#[path = "../../kernel/src/check/relational/tests/random.rs"]
mod relations;
mod seeds;
mod solvers;
mod tally;
mod trial;

use std::fs;

use libfuzzer_sys::Corpus;
use xxhash_rust::xxh3::xxh3_64;

pub use crate::edits::edit;
pub use crate::engines::{FTS_ENGINES, PROMELA_ENGINES};
pub use crate::formulas::LTL;
pub use crate::loaders::{IMAGE, NGRAMS, TRAIL};
pub use crate::readers::{AUT, FTS, PROMELA};
pub use crate::solvers::SOLVERS;

/// One fuzz target.
pub struct Target {
    name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    /// Whether the input was accepted.
    run: fn(&[u8]) -> bool,
}

impl Target {
    /// Writes the seeds within the target's corpus, before libFuzzer reads it. They are made afresh from the examples
    /// and fixtures, so they cannot fall behind a language or a format.
    pub fn sow(&self) {
        let folder = seeds::path("fuzz/corpus").join(self.name).join("seeds");
        fs::create_dir_all(&folder).unwrap();
        for (number, seed) in (self.seeds)().into_iter().enumerate() {
            let file = folder.join(format!("{number:03}"));
            // Another process may be reading it.
            if fs::read(&file).ok().as_ref() != Some(&seed) {
                fs::write(file, seed).unwrap();
            }
        }
    }

    /// Tries one input. Few that are refused are kept, or they would crowd out those that reach the engines.
    pub fn run(&self, input: &[u8]) -> Corpus {
        #[cfg(feature = "brief")]
        brief::feature(input);
        let is_accepted = (self.run)(input);
        if !is_accepted {
            tally::note("refused");
        }
        tally::report();
        if is_accepted || xxh3_64(input).is_multiple_of(256) { Corpus::Keep } else { Corpus::Reject }
    }
}
