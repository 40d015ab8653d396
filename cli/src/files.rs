//! Reads input of bounded size, and turns its bytes into text.

use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::show::units::Bytes;

/// The contents of a file or a pipe, if they are no more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !is_pipe(metadata.file_type()) {
        require_file(metadata.file_type())?;
    }
    if metadata.len() > limit {
        return Err(too_large(limit));
    }
    // A vector that doubles would ask for twice the file.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize)?;
    append(File::open(path)?, bytes, limit)
}

/// All that `reader` has, if that is no more than `limit` bytes.
pub fn read_to_end(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    append(reader, Vec::new(), limit)
}

fn append(reader: impl Read, mut bytes: Vec<u8>, limit: u64) -> io::Result<Vec<u8>> {
    match reader.take(limit + 1).read_to_end(&mut bytes)? as u64 {
        length if length > limit => Err(too_large(limit)),
        _ => Ok(bytes),
    }
}

/// The first bytes of a regular file, if it has as many.
pub fn start_of(path: &Path) -> Option<[u8; 8]> {
    let mut start = [0; 8];
    (path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()).then_some(start)
}

/// Equal for all spellings of a model's path. A link to a model is another model, as other includes lie beside it.
pub fn identity(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| fs::canonicalize(Path::new(".").join(folder)).ok());
    folder.zip(path.file_name()).map_or(path.into(), |(folder, name)| folder.join(name))
}

/// Refuses all but a regular file.
pub fn require_file(kind: FileType) -> io::Result<()> {
    let what = match kind {
        _ if kind.is_file() => return Ok(()),
        _ if kind.is_dir() => "a directory",
        _ if is_pipe(kind) => "a pipe",
        _ => "a device",
    };
    Err(io::Error::other(format!("it is {what}, not a file")))
}

/// Text in whatever encoding its author's editor used. The kernel sees to line endings.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        // A byte-order mark, as UTF-16 has, overrides the guess.
        guess_encoding(bytes).decode(bytes).0.into_owned()
    })
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    /// Detection is slow, and this much beyond the first letter outside ASCII settles it.
    const SAMPLE: usize = 1 << 16;
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {}", Bytes(limit)))
}

#[cfg(unix)]
fn is_pipe(kind: FileType) -> bool {
    std::os::unix::fs::FileTypeExt::is_fifo(&kind)
}

#[cfg(not(unix))]
fn is_pipe(_: FileType) -> bool {
    false
}
