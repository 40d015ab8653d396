//! The project's own files, of which seeds are made.

use std::fs;
use std::path::{Path, PathBuf};

use gimlet_kernel::{Source, SourceFile};
use gimlet_tests::Dice;

/// A path from the project's root.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// The contents of the examples and fixtures with this extension, in the order of their names.
pub fn files(extension: &str) -> Vec<Vec<u8>> {
    let entries = ["examples", "tests/fixtures"].into_iter().flat_map(|folder| fs::read_dir(path(folder)).unwrap());
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    assert!(!paths.is_empty(), "there is no .{extension} file");
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Makes a source of its main file.
pub type Language = fn(SourceFile) -> Source;

/// Every example and fixture that is a model.
pub fn models() -> Vec<(Language, SourceFile)> {
    let languages: [(_, Language); 3] = [("pml", Source::promela), ("fts", Source::fts), ("aut", Source::aldebaran)];
    let of = |(extension, language)| {
        let file = |bytes| SourceFile::new("model", String::from_utf8(bytes).unwrap());
        files(extension).into_iter().map(move |bytes| (language, file(bytes)))
    };
    languages.into_iter().flat_map(of).collect()
}

/// For a target whose input is the choices of a generator.
pub fn choices() -> Vec<Vec<u8>> {
    let mut dice = Dice::seeded(1);
    (0..64).map(|_| (0..1024).map(|_| dice.below(256) as u8).collect()).collect()
}
