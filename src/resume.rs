//! Which job made the frames in a folder, so that `--resume` keeps only its own.
//!
//! Takes a scene and the files of its frames, and keeps one hidden record beside them. Knows
//! nothing of how frames are drawn.
//!
//! The record names the job that last claimed the files. A job that takes over from another may be
//! killed half way, so the record also lists the frames that were there before, each by its
//! checksums, until they are replaced. Shards share the record with no lock: whichever write wins,
//! the list holds every foreign frame, and at worst a few of ours, which are then drawn again.

use crate::{
    Error, Result, Scene,
    clip::ClipInfo,
    encode::{Options, Output},
    files,
    pipeline::RENDERER_REVISION,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fmt::{self, Write as _},
    fs::{self, File},
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::Xxh3;

/// The last chunk of every whole PNG file.
const PNG_END: &[u8; 12] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// A hash of all that decides a frame's bytes. Comments, layout and file names are no part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(scene: &Scene, scale: f64, options: &Options) -> Result<Self> {
        let mut hasher = TextHasher(Xxh3::new());
        let release = env!("CARGO_PKG_VERSION");
        write!(hasher, "{release} {RENDERER_REVISION} {scale} {options:?} {:?}", scene.spec()).ok();
        // An image prints as its size alone.
        let source = scene.source();
        let printed = |file: &&PathBuf| {
            source.path.as_ref() == Some(file) || source.inputs.iter().any(|i| i.path == **file)
        };
        for file in scene.files().filter(|file| !printed(file)) {
            hasher.0.update(&files::read(file)?);
        }
        source.assets.held.values().for_each(|bytes| hasher.0.update(bytes));
        Ok(Self(format!("{:032x}", hasher.0.digest128())))
    }
}

struct TextHasher(Xxh3);

impl fmt::Write for TextHasher {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}

/// The Adler-32 and the CRC that end a PNG's data.
type Checksums = u64;

#[derive(Serialize, Deserialize)]
struct Record {
    job: Fingerprint,
    /// Frames in its whole clip.
    length: u32,
    /// The frames that other jobs made, and that this one had yet to replace.
    foreign: BTreeMap<u32, Checksums>,
}

impl Record {
    /// Several patterns can share a folder, so a record is named after its frame 0.
    fn path(first: &Path) -> PathBuf {
        first.with_file_name(format!(".{}.resume", first.file_stem().unwrap_or_default().display()))
    }

    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }
}

/// Why `files`, in order, are not one whole clip, if their record shows that they are not.
pub fn doubt(files: &[PathBuf]) -> Option<String> {
    let Record { length, foreign, .. } = Record::read(&Record::path(files.first()?))?;
    let is_foreign = |(frame, file): &(u32, &PathBuf)| {
        *frame >= length || foreign.get(frame).is_some_and(|&sums| checksums(file) == Some(sums))
    };
    let mut strangers = (0..).zip(files).filter(is_foreign);
    match strangers.next() {
        Some((_, first)) => Some(format!(
            "{} and {} more may be left from an earlier render, and are used with the rest",
            first.display(),
            strangers.count()
        )),
        None => (files.len() < length as usize)
            .then(|| format!("the folder has only {} of the clip's {length} frames", files.len())),
    }
}

/// What to do about frames that are already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Resume,
}

/// The files of a clip's frames, as one job sees them.
pub struct Ledger<'a> {
    output: &'a Output,
    info: &'a ClipInfo,
    job: Fingerprint,
    path: PathBuf,
}

impl<'a> Ledger<'a> {
    /// `None` if the output is not one file for each frame.
    pub fn new(output: &'a Output, info: &'a ClipInfo, job: Fingerprint) -> Option<Self> {
        let path = Record::path(&output.frame_file(info, 0)?);
        Some(Self { output, info, job, path })
    }

    /// Claims the files for this job, and returns those of `frames` that are still to be drawn.
    pub fn begin(&self, frames: &[u32], existing: Existing) -> Result<Vec<u32>> {
        let record = match self.read() {
            Some(record) => record,
            None => self.claim(existing)?,
        };
        let finished = |frame| {
            self.checksums(frame).is_some_and(|sums| record.foreign.get(&frame) != Some(&sums))
        };
        let wanted = frames.iter().copied();
        Ok(wanted.filter(|&frame| existing == Existing::Replace || !finished(frame)).collect())
    }

    /// Records that `drawn`, which rise, are this job's. Returns the files that are still not.
    pub fn finish(&self, drawn: &[u32]) -> Result<Vec<PathBuf>> {
        let Some(mut record) = self.read().filter(|record| !record.foreign.is_empty()) else {
            return Ok(Vec::new());
        };
        record.foreign.retain(|&frame, &mut sums| {
            drawn.binary_search(&frame).is_err() && self.checksums(frame) == Some(sums)
        });
        self.write(&record)?;
        Ok(record.foreign.keys().filter_map(|&frame| self.file(frame)).collect())
    }

    fn claim(&self, existing: Existing) -> Result<Record> {
        let present = (0..self.info.length).filter_map(|n| Some((n, self.checksums(n)?)));
        let record =
            Record { job: self.job.clone(), length: self.info.length, foreign: present.collect() };
        // Another shard may have begun meanwhile. It wrote the record before its first frame.
        if let Some(record) = self.read() {
            return Ok(record);
        }
        let first = record.foreign.keys().next().and_then(|&frame| self.file(frame));
        if let (Some(first), Existing::Resume) = (first, existing) {
            let why = if self.path.exists() {
                "was made by another scene, seed, override or release".into()
            } else {
                format!("may be another scene's, since {} is missing", self.path.display())
            };
            return Err(Error::input(format!(
                "cannot resume: {} {why}; leave out --resume to replace it, or choose another output",
                first.display()
            )));
        }
        self.write(&record)?;
        Ok(record)
    }

    /// The record, if it is this job's.
    fn read(&self) -> Option<Record> {
        Record::read(&self.path).filter(|record| record.job == self.job)
    }

    fn write(&self, record: &Record) -> Result<()> {
        let text = serde_json::to_vec(record).expect("a record is plain data");
        files::write(&self.path, &text).map(drop)
    }

    fn file(&self, frame: u32) -> Option<PathBuf> {
        self.output.frame_file(self.info, frame)
    }

    fn checksums(&self, frame: u32) -> Option<Checksums> {
        checksums(&self.file(frame)?)
    }
}

/// `None` if the file is missing, or was cut short, as by a power cut or a broken copy.
fn checksums(png: &Path) -> Option<Checksums> {
    let mut file = png.is_file().then(|| File::open(png))?.ok()?;
    let mut tail = [0; 20];
    file.seek(SeekFrom::End(-20)).and_then(|_| file.read_exact(&mut tail)).ok()?;
    tail.ends_with(PNG_END).then(|| u64::from_be_bytes(tail.as_chunks().0[0]))
}
