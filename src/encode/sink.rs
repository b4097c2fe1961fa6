//! Where an encoder's bytes go: any writer, under a name for messages.

use crate::{Error, Result, base::files::folder_of};
use std::{
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};
use tempfile::SpooledTempFile;

pub struct Sink<'a> {
    out: &'a mut dyn Write,
    name: &'a Path,
    is_file: bool,
    bytes: u64,
}

impl<'a> Sink<'a> {
    /// `out` will become the file at `path`.
    pub fn file(out: &'a mut dyn Write, path: &'a Path) -> Self {
        Self { out, name: path, is_file: true, bytes: 0 }
    }

    pub fn stream(out: &'a mut dyn Write, name: &'a str) -> Self {
        Self { out, name: name.as_ref(), is_file: false, bytes: 0 }
    }

    pub fn name(&self) -> &'a Path {
        self.name
    }

    /// The file that it will become, if any.
    pub fn path(&self) -> Option<&'a Path> {
        self.is_file.then_some(self.name)
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| self.failure(&cause))
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        Error::io("write", self.name, cause)
    }

    /// Beside a file, which is a place known to be writable, or else in memory, so that a caller who
    /// names no file needs no disk.
    pub fn scratch(&self) -> Scratch {
        let file = match self.path() {
            Some(path) => SpooledTempFile::new_in(0, folder_of(path)),
            None => SpooledTempFile::new(usize::MAX),
        };
        Scratch { file: BufWriter::new(file), name: self.name.into(), bytes: 0 }
    }

    /// Puts all that `scratch` holds.
    pub fn append(&mut self, Scratch { mut file, .. }: Scratch) -> Result<()> {
        let copied = file.rewind().and_then(|()| io::copy(file.get_mut(), self));
        copied.map(drop).map_err(|cause| self.failure(&cause))
    }

    /// Says how many bytes it took.
    pub fn finish(mut self) -> Result<u64> {
        self.flush().map(|()| self.bytes).map_err(|cause| self.failure(&cause))
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Room for a file's frames, while the header that goes before them is not yet known.
pub struct Scratch {
    file: BufWriter<SpooledTempFile>,
    /// The sink's.
    name: PathBuf,
    bytes: u64,
}

impl Scratch {
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len() as u64;
        self.file.write_all(bytes).map_err(|cause| Error::io("write", &self.name, &cause))
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}
