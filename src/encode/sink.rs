//! Where an encoder's bytes go: any writer, under a name for messages.

use crate::{Error, Result};
use std::{
    io::{self, Write},
    path::Path,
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

    /// Room for what cannot be written yet: beside a file, or else in memory, so that a caller who
    /// names no file needs no disk.
    pub fn scratch(&self) -> SpooledTempFile {
        match self.path() {
            Some(path) => SpooledTempFile::new_in(0, folder_of(path)),
            None => SpooledTempFile::new(usize::MAX),
        }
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

/// The folder of an output, which is a place known to be writable.
pub fn folder_of(output: &Path) -> &Path {
    output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}
