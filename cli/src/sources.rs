//! Finds a model's files for the kernel, and remembers which they are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;
use std::{fs, io, iter, thread};

use gimlet_kernel::image::{Image, OwnedImage};
use gimlet_kernel::{Diagnostic, Includes, Model, Source, SourceFile};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::args::{Language, ModelArgs};
use crate::exit::{Failure, cause};
use crate::outputs::Outputs;
use crate::{files, image};

const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_GRAPH_BYTES: u64 = 512 << 20;
/// An image is copied to align it, and both must fit in a gibibyte.
const MAX_IMAGE_BYTES: u64 = 448 << 20;
const STANDARD_INPUT: &str = "<stdin>";

impl ModelArgs {
    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn language(&self) -> Language {
        let known = [("aut", Language::Aut), ("fts", Language::Fts)].into_iter().find(|it| self.has_extension(it.0));
        self.lang.or(known.map(|it| it.1)).unwrap_or(Language::Promela)
    }

    /// The model's file, to be read in its language.
    pub fn source(&self, main: SourceFile) -> Source {
        match self.language() {
            Language::Promela => Source::promela(main),
            Language::Aut => Source::aldebaran(main),
            Language::Fts => Source::fts(main),
        }
    }

    fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    fn max_bytes(&self) -> u64 {
        if self.language() == Language::Aut { MAX_GRAPH_BYTES } else { MAX_SOURCE_BYTES }
    }

    /// What messages call the model.
    pub fn name(&self) -> String {
        if self.is_standard_input() { STANDARD_INPUT.into() } else { self.path.to_string_lossy().into() }
    }
}

/// What the command line names as the model.
pub enum Input {
    Text(SourceFile),
    Image(OwnedImage),
}

/// The files of one model.
pub struct Sources<'a> {
    args: &'a ModelArgs,
    deadline: Option<Instant>,
    /// By the name that the kernel knows. A path need not be Unicode, so the name may not lead back to it.
    paths: HashMap<String, PathBuf>,
    /// The path by which each file was first included, under its [`files::identity`]. `#pragma once` goes by the name.
    included: HashMap<PathBuf, PathBuf>,
    digest: u64,
}

impl<'a> Sources<'a> {
    pub fn new(args: &'a ModelArgs, deadline: Option<Instant>) -> Self {
        Self { args, deadline, paths: HashMap::new(), included: HashMap::new(), digest: 0 }
    }

    /// The file that the command line names as the model.
    pub fn input(&mut self) -> Result<Input, Failure> {
        let (args, limit) = (self.args, self.args.max_bytes());
        let bytes = if args.is_standard_input() {
            wait_until(self.deadline, move || files::read_to_end(io::stdin(), limit))
        } else {
            self.read_bytes(&args.path, if image::is_image(&args.path) { MAX_IMAGE_BYTES } else { limit })
        };
        let bytes = bytes
            .map_err(|error| Diagnostic::error(args.name(), format!("cannot read the model: {}", cause(&error))))?;
        if args.lang.is_some() || !Image::has_signature(&bytes) {
            Ok(Input::Text(SourceFile::new(args.name(), files::decode(bytes))))
        } else if args.defines.is_empty() {
            Ok(Input::Image(OwnedImage::copy_of(&bytes)))
        } else {
            Err(image::too_late(args, "-D"))
        }
    }

    /// The model, with nothing added to it.
    pub fn model(&mut self) -> Result<Model, Failure> {
        match self.input()? {
            Input::Text(main) => self.compile(self.args.source(main)),
            Input::Image(owned) => image::model(self.args, &owned),
        }
    }

    pub fn claims(&mut self, path: &Path) -> Result<SourceFile, Failure> {
        self.read(path).map_err(|error| Failure::about(path, format!("cannot read the claim: {}", cause(&error))))
    }

    /// Compiles `source` with the command line's defines and include folders.
    pub fn compile(&mut self, source: Source) -> Result<Model, Failure> {
        Ok(Model::compile(&self.args.defines.iter().fold(source, Source::define), self)?)
    }

    /// The model's path, and those of the other files that were opened.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.paths.values().chain(self.included.values()).chain([&self.args.path]).cloned()
    }

    /// A hash of every file that has been read, in order.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The places that may be written without harm to these files.
    pub fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        outputs.spare(self.paths());
        outputs
    }

    fn read(&mut self, path: &Path) -> io::Result<SourceFile> {
        let bytes = self.read_bytes(path, self.args.max_bytes())?;
        Ok(SourceFile::new(path.to_string_lossy(), files::decode(bytes)))
    }

    fn read_bytes(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let owned = path.to_owned();
        let may_wait = self.deadline.filter(|_| !path.is_file());
        let bytes = wait_until(may_wait, move || files::read(&owned, limit))?;
        self.paths.insert(path.to_string_lossy().into(), path.to_owned());
        self.digest = xxh3_64_with_seed(&bytes, self.digest);
        Ok(bytes)
    }

    fn read_included(&mut self, path: PathBuf) -> io::Result<SourceFile> {
        // A model must not be able to make the check wait on a pipe.
        files::require_file(fs::metadata(&path)?.file_type())?;
        let path = self.included.entry(files::identity(&path)).or_insert(path).clone();
        self.read(&path)
    }
}

impl Includes for Sources<'_> {
    fn include(&mut self, from: &str, path: &str) -> Result<SourceFile, String> {
        let including = self.paths.get(from).map_or(Path::new(from), PathBuf::as_path);
        let beside = including.parent().unwrap_or(Path::new(""));
        let found = iter::once(beside)
            .chain(self.args.include_dirs.iter().map(PathBuf::as_path))
            .map(|folder| folder.join(path))
            .find(|candidate| !matches!(candidate.try_exists(), Ok(false)))
            .ok_or("there is no such file beside this one, or in a folder given with -I")?;
        self.read_included(found).map_err(|error| cause(&error))
    }
}

/// Gives up on a read that is still waiting for its writer at `deadline`.
fn wait_until(
    deadline: Option<Instant>,
    read: impl FnOnce() -> io::Result<Vec<u8>> + Send + 'static,
) -> io::Result<Vec<u8>> {
    let Some(deadline) = deadline else { return read() };
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(read()))?;
    receiver
        .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        .unwrap_or_else(|_| Err(io::Error::other("it had not ended when --time ran out")))
}
