//! Reading text as people save them, and writing files whole or not at all.

use crate::{Error, Result, limits};
use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// Reads all of `reader`, unless it holds more than a scene or recording may.
pub fn read_bounded(reader: impl Read, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = reader.take(limits::TEXT_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("read", path, &cause))? as u64 > limits::TEXT_BYTES {
        let limit = limits::TEXT_BYTES >> 20;
        return Err(Error::input(format!(
            "{}: larger than the limit of {limit} MB",
            path.display()
        )));
    }
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_bounded(File::open(path).map_err(|cause| Error::io("read", path, &cause))?, path)
}

/// Text from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let bad = text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER));
    match bad {
        None => Ok(text.into_owned()),
        Some(at) => Err(Error::input(format!(
            "{}:{}: this is not UTF-8 text; save the file as UTF-8",
            path.display(),
            text[..at].matches('\n').count() + 1
        ))),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    decode_text(&read(path)?, path)
}

/// A file that gets its name only once it is whole. Dropped unfinished, it leaves nothing.
pub struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl AtomicFile {
    /// Creates missing folders, and fails now if `path` could not be written later.
    pub fn create(path: &Path) -> Result<Self> {
        let fail = |cause| Error::io("write", path, &cause);
        if path.is_dir() {
            return Err(fail(io::ErrorKind::IsADirectory.into()));
        }
        let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(".".as_ref());
        fs::create_dir_all(folder).map_err(fail)?;
        // Opened by us, so that the file gets the usual permissions and not a temporary file's.
        let temporary = tempfile::Builder::new()
            .prefix(".sparkreel-")
            .suffix(".tmp")
            .make_in(folder, |name| File::create_new(name))
            .map_err(fail)?;
        Ok(Self { temporary: BufWriter::new(temporary), path: path.to_owned() })
    }

    /// Where the file is until then, for another program to write it.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.get_ref().path()
    }

    /// Gives the file its name, and returns its size in bytes.
    pub fn finish(self) -> Result<u64> {
        let fail = |cause| Error::io("write", &self.path, &cause);
        let temporary = self.temporary.into_inner().map_err(|e| fail(e.into_error()))?;
        // Some file systems have no permissions, which is no reason to lose the work.
        #[cfg(unix)]
        if let Some(earlier) = fs::symlink_metadata(&self.path).ok().filter(fs::Metadata::is_file) {
            temporary.as_file().set_permissions(earlier.permissions()).ok();
        }
        let file = temporary.persist(&self.path).map_err(|e| fail(e.error))?;
        Ok(file.metadata().map_err(fail)?.len())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush()
    }
}

/// Writes `bytes` as one whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<u64> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes).map_err(|cause| Error::io("write", path, &cause))?;
    file.finish()
}
