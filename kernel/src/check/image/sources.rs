//! The source files that an image may keep.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::writer::append;
use crate::check::{CompileError, Model};
use crate::image::Image;
use crate::lang::{Diagnostic, Includes, Language, Source, SourceFile};

/// A name and a text.
type File = (String, String);

#[derive(Serialize, Deserialize)]
struct Kept {
    language: Language,
    main: File,
    defines: Vec<String>,
    claims: Vec<File>,
    formulas: Vec<String>,
    included: Included,
}

/// For each `#include`, the file that has it, its path, and what that led to.
#[derive(Default, Serialize, Deserialize)]
struct Included(Vec<(String, String, File)>);

impl Includes for Included {
    fn include(&mut self, from: &str, path: &str) -> Result<SourceFile, String> {
        let found = self.0.iter().find(|known| known.0 == from && known.1 == path);
        found.map(|(_, _, (name, text))| SourceFile::new(name, text)).ok_or("the image does not hold it".into())
    }
}

fn file(source: &SourceFile) -> File {
    (source.name.clone(), source.text.clone())
}

/// Passes on the host's files, and keeps a copy.
pub(super) struct Recorder<'a> {
    kept: Kept,
    includes: &'a mut dyn Includes,
}

impl<'a> Recorder<'a> {
    pub fn new(source: &Source, includes: &'a mut dyn Includes) -> Self {
        let kept = Kept {
            language: source.language,
            main: file(&source.main),
            defines: source.defines.clone(),
            claims: source.claims.iter().map(file).collect(),
            formulas: source.formulas.clone(),
            included: Included::default(),
        };
        Self { kept, includes }
    }

    pub fn finish(self) -> Vec<u8> {
        append(Vec::new(), &self.kept)
    }
}

impl Includes for Recorder<'_> {
    fn include(&mut self, from: &str, path: &str) -> Result<SourceFile, String> {
        self.kept.included.include(from, path).or_else(|_| {
            let found = self.includes.include(from, path)?;
            self.kept.included.0.push((from.into(), path.into(), file(&found)));
            Ok(found)
        })
    }
}

impl Image<'_> {
    /// The model, compiled afresh from the image's source; `None` unless it was made with
    /// [`Keep::Source`](super::Keep::Source).
    pub fn model(&self) -> Option<Result<Model, CompileError>> {
        let kept = Some(self.source).filter(|source| !source.is_empty())?;
        let Ok(Kept { language, main, defines, claims, formulas, mut included }) = postcard::from_bytes(kept) else {
            return Some(Err(Diagnostic::error("", "the source in the image is not valid").into()));
        };
        let open = |(name, text): File| SourceFile::new(name, text);
        let claims = claims.into_iter().map(open).collect();
        let source = Source { language, defines, claims, formulas, ..Source::promela(open(main)) };
        Some(Model::compile(&source, &mut included))
    }
}
