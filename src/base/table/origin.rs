//! Where a table's bytes are, so that it can be read more than once.

use crate::{Error, Result, base::files};
use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The header is looked for in this many bytes.
const HEAD: u64 = 256 << 10;

pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}
pub type Stream = Box<dyn Seekable>;

/// A table on disk, or in memory. It is cheap to clone, and each reader has a place of its own.
#[derive(Clone, Debug)]
pub struct Origin {
    path: PathBuf,
    /// As UTF-8, if they are not streamed from `path`.
    bytes: Option<Arc<[u8]>>,
}

impl Origin {
    /// Only UTF-8 in a true file is streamed. A pipe or UTF-16 is read whole, as any other text is.
    pub fn file(path: &Path) -> Result<Self> {
        let streamed = Self { path: path.into(), bytes: None };
        if path.is_file() && !is_utf16(&streamed.head()?) {
            return Ok(streamed);
        }
        Self::memory(files::read(path)?, path)
    }

    /// `path` names it in messages.
    pub fn memory(bytes: impl Into<Arc<[u8]>>, path: &Path) -> Result<Self> {
        let mut bytes = bytes.into();
        if is_utf16(&bytes) {
            bytes = files::decode_text(&bytes, path)?.into_bytes().into();
        }
        Ok(Self { path: path.into(), bytes: Some(bytes) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn stream(&self) -> Result<Stream> {
        Ok(match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(bytes.clone())),
            None => Box::new(File::open(&self.path).map_err(|cause| self.unreadable(&cause))?),
        })
    }

    pub(super) fn head(&self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.stream()?.take(HEAD).read_to_end(&mut head).map_err(|e| self.unreadable(&e))?;
        Ok(head)
    }

    /// As far as they can be read.
    pub(super) fn bytes_from(&self, start: u64) -> impl Iterator<Item = u8> {
        let stream = self.stream().ok().and_then(|mut stream| {
            stream.seek(SeekFrom::Start(start)).ok().map(|_| BufReader::new(stream))
        });
        stream.into_iter().flat_map(Read::bytes).map_while(io::Result::ok)
    }

    /// The line of the row at each of these rising offsets, which may lie among the line breaks
    /// before their rows.
    pub(super) fn lines(&self, offsets: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
        let (mut bytes, mut line, mut last) = ((0..).zip(self.bytes_from(0)), 1, 0);
        offsets.map(move |offset| {
            for (at, byte) in bytes.by_ref() {
                line += u64::from(byte == b'\r' || (byte == b'\n' && last != b'\r'));
                last = byte;
                if at >= offset && !matches!(byte, b'\r' | b'\n') {
                    break;
                }
            }
            line
        })
    }

    pub(super) fn unreadable(&self, cause: &io::Error) -> Error {
        Error::io("read", &self.path, cause)
    }
}

fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}
