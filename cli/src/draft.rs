//! Prepares a file that is to appear whole or not at all, and never in place of a source file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files;
use crate::sources::Sources;

/// A file named like this is somebody's work even if this model does not read it.
const SOURCE_EXTENSIONS: [&str; 9] = ["pml", "pm", "prm", "prom", "promela", "h", "ltl", "fts", "aut"];

/// An empty file that vanishes unless it is renamed, and the path beside it that it may be renamed to.
///
/// `extension` is that of the format to be written. It may replace an older file of its own kind.
pub fn draft(path: &Path, extension: &str, sources: &Sources) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = match fs::metadata(path) {
        Ok(metadata) => {
            require_replaceable(path, &metadata, extension, sources)?;
            // Through any link, which is to stay a link.
            fs::canonicalize(path)?
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => path::absolute(path)?,
        Err(error) => return Err(error),
    };
    let folder = target.parent().filter(|_| !path.to_string_lossy().ends_with(path::is_separator));
    let folder = folder.ok_or_else(|| io::Error::other("it names a folder, not a file"))?;
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let draft = tempfile::Builder::new().prefix(".gimlet").make_in(folder, |path| File::create_new(path))?;
    Ok((draft, target))
}

pub fn save(path: &Path, extension: &str, bytes: &[u8], sources: &Sources) -> io::Result<()> {
    let (mut draft, target) = draft(path, extension, sources)?;
    let file = draft.as_file_mut();
    file.write_all(bytes)?;
    file.sync_all()?;
    draft.persist(target)?;
    Ok(())
}

fn require_replaceable(path: &Path, metadata: &fs::Metadata, own: &str, sources: &Sources) -> io::Result<()> {
    files::require_file(metadata.file_type())?;
    let extension = path.extension().unwrap_or_default();
    let looks_like_source =
        SOURCE_EXTENSIONS.iter().any(|&known| known != own && extension.eq_ignore_ascii_case(known));
    if sources.contains(path) || looks_like_source {
        Err(io::Error::other("it would overwrite a source file"))
    } else if metadata.permissions().readonly() {
        Err(io::Error::other("it is read-only"))
    } else {
        Ok(())
    }
}
