//! The files that a command writes. Each appears whole or not at all, and never in place of an input or of another.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use gimlet_kernel::Diagnostic;
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::exit::cause;
use crate::files;

/// A file named like this is somebody's work even if this model does not read it.
const SOURCE_EXTENSIONS: [&str; 9] = ["pml", "pm", "prm", "prom", "promela", "h", "ltl", "fts", "aut"];

/// What is written. It may replace an older file of its own kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Trail,
    Learned,
    Image,
    Rules,
    Certificate,
    Report,
    /// With the extension of its format.
    Graph(&'static str),
    Formulas,
    Plan,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Trail => "a trail",
            Self::Learned => "an n-gram model",
            Self::Image => "an image",
            Self::Rules => "a monitor's rules",
            Self::Certificate => "a certificate",
            Self::Report => "the report",
            Self::Graph(_) => "the graph",
            Self::Formulas => "the model",
            Self::Plan => "the plan",
        }
    }

    /// Gimlet's own formats are known by their signatures, whatever they are named.
    fn of(path: &Path) -> Option<Self> {
        match &files::start_of(path)? {
            b"GimletTr" => Some(Self::Trail),
            b"GimletNg" => Some(Self::Learned),
            b"GimletIm" => Some(Self::Image),
            b"GimletMo" => Some(Self::Rules),
            _ => None,
        }
    }
}

/// Hands out the places that may be written.
#[derive(Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    /// As [`identity`] has them.
    taken: HashSet<PathBuf>,
    tried_folders: HashSet<PathBuf>,
}

/// A file that nothing else in this run reads or writes.
pub struct Place {
    /// As the user wrote it.
    pub path: PathBuf,
    /// Behind any links, which are to stay links.
    target: PathBuf,
    kind: Kind,
}

impl Outputs {
    /// No output will replace these files, by any name or link. `-` is standard input.
    pub fn spare(&mut self, inputs: impl IntoIterator<Item = PathBuf>) {
        self.inputs.extend(inputs);
    }

    /// Tries the place now, so that a mistyped path or a full disk does not cost a long search.
    pub fn reserve(&mut self, path: &Path, kind: Kind) -> Result<Place, Diagnostic> {
        self.try_place(path, kind).map_err(|error| cannot_save(kind, path, &error))
    }

    pub fn save(&mut self, path: &Path, kind: Kind, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.reserve(path, kind)?.save(bytes)
    }

    fn try_place(&mut self, path: &Path, kind: Kind) -> io::Result<Place> {
        if path == Path::new("-") {
            return Err(io::Error::other("it needs a file, and cannot go to standard output"));
        }
        let place = Place { path: path.into(), target: resolve(path)?, kind };
        if place.target.exists() {
            self.require_replaceable(&place)?;
        }
        if !self.tried_folders.contains(place.folder()) {
            place.draft()?.as_file_mut().write_all(b"\n")?;
            self.tried_folders.insert(place.folder().into());
        }
        if !self.taken.insert(identity(&place.target)) {
            return Err(io::Error::other("another output of this run goes to the same file"));
        }
        Ok(place)
    }

    fn require_replaceable(&self, Place { path, target, kind }: &Place) -> io::Result<()> {
        let is_source_extension = |known: &str| {
            let has = |name: &Path| name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
            !matches!(kind, Kind::Graph(own) if *own == known) && (has(path) || has(target))
        };
        let file = Handle::from_path(target)?;
        let is_file = |other: io::Result<Handle>| other.is_ok_and(|other| other == file);
        // Opening a pipe again would wait for a writer.
        let is_input = |input: &PathBuf| match input == Path::new("-") {
            true => is_file(Handle::stdin()),
            false => input.is_file() && is_file(Handle::from_path(input)),
        };
        let objection = if SOURCE_EXTENSIONS.into_iter().any(is_source_extension) || self.inputs.iter().any(is_input) {
            "it would overwrite a source file".into()
        } else if let Some(other) = Kind::of(target).filter(|other| other != kind) {
            format!("it would overwrite {}", other.noun())
        } else if is_file(Handle::stdout()) || is_file(Handle::stderr()) {
            "the standard output or error of this run goes to the same file".into()
        } else if fs::metadata(target)?.permissions().readonly() {
            "it is read-only".into()
        } else {
            return Ok(());
        };
        Err(io::Error::other::<String>(objection))
    }
}

impl Place {
    pub fn save(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.write(&|file| file.write_all(bytes))
    }

    pub fn write(&self, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
        let saved = self.draft().and_then(|mut draft| {
            write(draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.target)?)
        });
        saved.map(drop).map_err(|error| cannot_save(self.kind, &self.path, &error))
    }

    fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    /// An empty file that vanishes unless it is renamed.
    fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(".gimlet").make_in(self.folder(), |path| File::create_new(path))
    }
}

/// The one path of a regular file, which need not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::metadata(path) {
        Ok(metadata) => return files::require_file(metadata.file_type()).and_then(|()| fs::canonicalize(path)),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(_) => {}
    }
    let mut target = path::absolute(path)?;
    // A cycle of links would have been another error.
    while let Ok(next) = fs::read_link(&target) {
        target = target.with_file_name("").join(next);
    }
    let name = target.file_name().filter(|_| !target.to_string_lossy().ends_with(path::is_separator));
    let (folder, name) = target.parent().zip(name).ok_or_else(|| io::Error::other("it names a folder, not a file"))?;
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    Ok(fs::canonicalize(folder)?.join(name))
}

/// Equal for paths that may be one file.
fn identity(target: &Path) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) { target.to_string_lossy().to_lowercase().into() } else { target.into() }
}

fn cannot_save(kind: Kind, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path.to_string_lossy(), format!("cannot save {} here: {}", kind.noun(), cause(error)))
}

/// Makes a write beyond `ulimit -f` an error like any other, where it would kill the program. Threads inherit this.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
}

/// Finds a closed pipe or a full device behind standard output, without writing to it.
pub fn try_standard_output() -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        use std::os::unix::fs::FileTypeExt;

        use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let kind = output.metadata()?.file_type();
        let mut events = [PollFd::new(output.as_fd(), PollFlags::POLLOUT)];
        if !kind.is_fifo() && !kind.is_socket() {
            nix::unistd::write(&output, &[])?;
        } else if poll(&mut events, PollTimeout::ZERO).is_ok()
            && events[0].revents().is_some_and(|events| events.intersects(PollFlags::POLLERR | PollFlags::POLLHUP))
        {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
    }
    Ok(())
}
