//! Finds a model's files for the kernel, and remembers which they are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;
use std::{fs, io, iter, thread};

use gimlet_kernel::{Diagnostic, Includes, Model, Source, SourceFile};
use same_file::Handle;

use crate::args::{Language, ModelArgs};
use crate::exit::{Failure, cause};
use crate::files;

const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_GRAPH_BYTES: u64 = 512 << 20;
const STANDARD_INPUT: &str = "<stdin>";

impl ModelArgs {
    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn language(&self) -> Language {
        self.lang.unwrap_or(if self.has_extension("aut") { Language::Aut } else { Language::Promela })
    }

    /// The model's file, to be read in its language.
    pub fn source(&self, main: SourceFile) -> Source {
        match self.language() {
            Language::Promela => Source::promela(main),
            Language::Aut => Source::aldebaran(main),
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

/// The files of one model.
pub struct Sources<'a> {
    args: &'a ModelArgs,
    deadline: Option<Instant>,
    /// By the name that the kernel knows. A path need not be Unicode, so the name may not lead back to it.
    paths: HashMap<String, PathBuf>,
    /// The path by which each file was first included, under its canonical one. `#pragma once` goes by the name.
    included: HashMap<PathBuf, PathBuf>,
}

impl<'a> Sources<'a> {
    pub fn new(args: &'a ModelArgs, deadline: Option<Instant>) -> Self {
        Self { args, deadline, paths: HashMap::new(), included: HashMap::new() }
    }

    /// The file that the command line names as the model.
    pub fn main(&mut self) -> Result<SourceFile, Failure> {
        self.require_supported()?;
        let limit = self.args.max_bytes();
        let file = if self.args.is_standard_input() {
            let bytes = wait_until(self.deadline, move || files::read_to_end(io::stdin(), limit));
            bytes.map(|bytes| SourceFile::new(STANDARD_INPUT, files::decode(bytes)))
        } else {
            self.read(&self.args.path)
        };
        file.map_err(|error| {
            Diagnostic::error(self.args.name(), format!("cannot read the model: {}", cause(&error))).into()
        })
    }

    pub fn claims(&mut self, path: &Path) -> Result<SourceFile, Failure> {
        self.read(path).map_err(|error| Failure::about(path, format!("cannot read the claim: {}", cause(&error))))
    }

    /// Compiles `source` with the command line's defines and include folders.
    pub fn compile(&mut self, source: Source) -> Result<Model, Failure> {
        Ok(Model::compile(&self.args.defines.iter().fold(source, Source::define), self)?)
    }

    /// Whether `path` leads, by any name or link, to a file that was read.
    pub fn contains(&self, path: &Path) -> bool {
        let Ok(file) = Handle::from_path(path) else { return false };
        // Opening a pipe again would wait for a writer.
        let named = self.paths.values().filter(|path| path.is_file()).map(Handle::from_path);
        named.chain(self.args.is_standard_input().then(Handle::stdin)).flatten().any(|source| source == file)
    }

    fn require_supported(&self) -> Result<(), Failure> {
        if self.args.lang.is_some() || !self.args.has_extension("fts") {
            return Ok(());
        }
        let error = Diagnostic::error(self.args.name(), "fair transition systems (.fts) are not supported");
        Err(error.with_help("if this file is Promela, pass `--lang promela`").into())
    }

    fn read(&mut self, path: &Path) -> io::Result<SourceFile> {
        let (owned, limit) = (path.to_owned(), self.args.max_bytes());
        let may_wait = self.deadline.filter(|_| !path.is_file());
        let bytes = wait_until(may_wait, move || files::read(&owned, limit))?;
        let name = path.to_string_lossy();
        self.paths.insert(name.to_string(), path.to_owned());
        Ok(SourceFile::new(name, files::decode(bytes)))
    }

    fn read_included(&mut self, path: PathBuf) -> io::Result<SourceFile> {
        // A model must not be able to make the check wait on a pipe.
        files::require_file(fs::metadata(&path)?.file_type())?;
        let path = self.included.entry(fs::canonicalize(&path)?).or_insert(path).clone();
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
