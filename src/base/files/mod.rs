//! Reading text as people save them, and writing files whole or not at all.

pub mod interrupt;
pub mod paths;

use crate::{Error, Result, base::limits};
use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
    time::Duration,
};
use tempfile::NamedTempFile;

/// Reads all of `reader`, unless it holds more than a scene or recording may.
pub fn read_bounded(mut reader: impl Read, path: &Path) -> Result<Vec<u8>> {
    read_up_to(&mut reader, path, limits::TEXT_BYTES)
}

fn read_up_to(reader: &mut dyn Read, path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = reader.take(most + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io("read", path, &cause))? as u64 > most {
        let limit = most >> 20;
        return Err(Error::input(format!(
            "{}: larger than the limit of {limit} MB",
            path.display()
        )));
    }
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_within(path, limits::TEXT_BYTES)
}

/// Reads a file of at most this many bytes.
pub fn read_within(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut file = File::open(path).map_err(|cause| Error::io("read", path, &cause))?;
    read_up_to(&mut file, path, most)
}

/// The XXH3 of a file of any size.
pub fn hash(path: &Path) -> Result<u128> {
    let fail = |cause| Error::io("read", path, &cause);
    let (mut file, mut hasher) = (File::open(path).map_err(fail)?, xxhash_rust::xxh3::Xxh3::new());
    let mut piece = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut piece).map_err(fail)? {
        interrupt::check()?;
        hasher.update(&piece[..count]);
    }
    Ok(hasher.digest128())
}

/// Text from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, malformed) = decode_lossy(bytes);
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

/// The same with U+FFFD for what is malformed, and whether anything was.
pub fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (rest, unit): (_, fn(_) -> _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        _ => {
            let text =
                String::from_utf8_lossy(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes));
            let malformed = matches!(text, Cow::Owned(_));
            return (text, malformed);
        }
    };
    let (pairs, odd) = rest.as_chunks();
    // Half a unit is as malformed as half a surrogate pair.
    let units: Vec<u16> =
        pairs.iter().copied().map(unit).chain(odd.iter().map(|_| 0xd800)).collect();
    (String::from_utf16_lossy(&units).into(), String::from_utf16(&units).is_err())
}

pub fn read_text(path: &Path) -> Result<String> {
    decode_text(&read(path)?, path)
}

/// The folder that a file is in, as a path that can be opened.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// A file that gets its name only once it is whole. Dropped unfinished, it leaves nothing.
pub struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    path: PathBuf,
    _listed: Unfinished,
}

/// The temporary files that exist.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A place in [`UNFINISHED`].
struct Unfinished(PathBuf);

impl Unfinished {
    fn new(path: &Path) -> Self {
        UNFINISHED.lock().expect("no holder panics").push(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        UNFINISHED.lock().expect("no holder panics").retain(|path| *path != self.0);
    }
}

/// Removes the temporary files, for an exit that drops nothing.
pub fn remove_unfinished() {
    // The caller may be the one that holds the lock.
    for path in UNFINISHED.try_lock().iter().flat_map(|paths| paths.iter()) {
        fs::remove_file(path).ok();
    }
}

impl AtomicFile {
    /// Creates missing folders, and fails now if `path` could not be written later.
    pub fn create(path: &Path) -> Result<Self> {
        let fail = |cause| Error::io("write", path, &cause);
        replaceable(path).map_err(fail)?;
        let folder = folder_of(path);
        fs::create_dir_all(folder).map_err(fail)?;
        // Opened by us, so that the file gets the usual permissions and not a temporary file's.
        let temporary = tempfile::Builder::new()
            .prefix(".sparkreel-")
            .suffix(".tmp")
            .make_in(folder, |name| File::create_new(name))
            .map_err(fail)?;
        let _listed = Unfinished::new(temporary.path());
        Ok(Self { temporary: BufWriter::new(temporary), path: path.to_owned(), _listed })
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
        if let Some(earlier) = replaceable(&self.path).map_err(fail)?.filter(|_| cfg!(unix)) {
            temporary.as_file().set_permissions(earlier.permissions()).ok();
        }
        let size = temporary.as_file().metadata().map_err(fail)?.len();
        // Closed first, or on Windows we would be in the way of the next to replace it.
        let mut temporary = temporary.into_temp_path();
        rename(&temporary, &self.path).map_err(fail)?;
        temporary.disable_cleanup(true);
        Ok(size)
    }
}

/// The file at `path`, if there is one. Only a file, or a link to a file or to nothing, is replaced.
fn replaceable(path: &Path) -> io::Result<Option<fs::Metadata>> {
    // `/dev/stdout` is a link to a file whenever the output is redirected to one.
    let is_device =
        |found: &fs::Metadata| !found.is_file() || path.parent() == Some("/dev".as_ref());
    match fs::metadata(path).ok() {
        Some(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Some(found) if is_device(&found) => Err(io::Error::other(
            "it is a pipe, a socket or a device, not a file; choose another name",
        )),
        found => Ok(found.filter(|_| !path.is_symlink())),
    }
}

/// Windows may refuse while another program has either file open, as a shard, a viewer or a virus
/// scanner does for a moment. So there it is tried again, for about ten seconds.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |cause: &io::Error| {
        cfg!(windows) && matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    let mut pauses = (1..=140).map(Duration::from_millis);
    loop {
        let cause = match fs::rename(from, to) {
            Err(cause) if is_in_use(&cause) => cause,
            outcome => return outcome,
        };
        let Some(pause) = pauses.next().filter(|_| interrupt::check().is_ok()) else {
            return Err(io::Error::other(format!(
                "{cause}; close any program that has it open, and see that it is not read-only"
            )));
        };
        thread::sleep(pause);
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

#[test]
fn text_is_read_by_its_byte_order_mark_and_damage_is_refused() {
    let read = |bytes: &[u8]| decode_text(bytes, Path::new("a")).ok();
    let whole: [&[u8]; 4] = [
        b"a\xf0\x9f\x94\xa5",
        b"\xef\xbb\xbfa\xf0\x9f\x94\xa5",
        b"\xff\xfea\0\x3d\xd8\x25\xdd",
        b"\xfe\xff\0a\xd8\x3d\xdd\x25",
    ];
    for bytes in whole {
        assert_eq!(read(bytes).as_deref(), Some("a🔥"));
        assert_eq!([1, 2, 3].map(|cut| read(&bytes[..bytes.len() - cut])), [None, None, None]);
    }
}
