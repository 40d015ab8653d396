//! Model images, against the models that they were made from.

mod agreement;
mod damage;
mod rules;
mod stepping;

use std::fs;
use std::path::Path;

use gimlet_kernel::image::{self, Checker, Keep, OwnedImage};
use gimlet_kernel::{NoIncludes, Verdict};
use gimlet_tests::source;

/// A file of the repository.
fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

#[track_caller]
fn compiled(text: &str, keep: Keep) -> OwnedImage {
    image::compile(&source(text), &mut NoIncludes, keep).unwrap()
}

fn finish(checker: &mut Checker, slice: u64) -> Verdict {
    loop {
        if let Some(verdict) = checker.run(slice) {
            return verdict;
        }
    }
}

fn trail_of(checker: &mut Checker) -> Option<Vec<u8>> {
    let mut found = checker.counterexample()?;
    let mut buffer = vec![0; found.write_trail(&mut []).unwrap_err().needed];
    assert_eq!(found.write_trail(&mut buffer).unwrap().len(), buffer.len());
    Some(buffer)
}
