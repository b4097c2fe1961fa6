//! Which job made the frames in a folder, so that `--resume` keeps only its own.
//!
//! Takes a scene and the files of its frames, and keeps one hidden record beside them. Knows
//! nothing of how frames are drawn.
//!
//! The record names the job that last claimed the files. A job that takes over from another may be
//! killed half way, so the record also lists the frames that were there before, each by its
//! checksum, until they are replaced. A lock keeps other jobs out while one runs. Its shards strike
//! frames off that list without taking turns: whichever write wins, the list holds every foreign
//! frame, and at worst a few of ours, which are then drawn again.

use super::fingerprint::{self, Fingerprint};
use crate::{
    Error, Result,
    base::{clip::ClipInfo, files},
    encode::{Format, Lock, Output, record_path},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

#[derive(Serialize, Deserialize)]
struct Record {
    job: Fingerprint,
    /// Empty in a record of release 1.
    #[serde(default)]
    release: String,
    /// Frames in its whole clip.
    length: u32,
    /// The frames that other jobs made, and that this one had yet to replace.
    foreign: BTreeMap<u32, u64>,
}

impl Record {
    fn read(path: &Path) -> Option<Self> {
        // Reading a pipe of that name would never end.
        serde_json::from_slice(&path.is_file().then(|| fs::read(path))?.ok()?).ok()
    }
}

/// Why `files`, in order, are not one whole clip, if their record shows that they are not.
pub fn doubt(files: &[PathBuf]) -> Option<String> {
    let Record { length, foreign, .. } = Record::read(&record_path(files.first()?))?;
    let is_foreign = |(frame, file): &(u32, &PathBuf)| {
        *frame >= length
            || foreign.get(frame).is_some_and(|&sum| Format::PNG.checksum(file) == Some(sum))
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
    lock: Lock,
}

impl<'a> Ledger<'a> {
    /// `None` if the output is not one file for each frame.
    pub fn new(output: &'a Output, info: &'a ClipInfo, job: Fingerprint) -> Option<Self> {
        let path = record_path(&output.frame_file(info, 0)?);
        Some(Self { output, info, job, lock: Lock::of(&path), path })
    }

    /// Claims the files for this job, and returns those of `frames` that are still to be drawn.
    pub fn begin(&self, frames: &[u32], existing: Existing) -> Result<Vec<u32>> {
        // A run that is being refused holds the lock for a moment, so one failure proves nothing.
        let record = match self.enter(existing)? {
            Some(record) => record,
            None => self.enter(existing)?.ok_or_else(|| self.output.busy())?,
        };
        let finished = |frame| {
            self.checksum(frame).is_some_and(|sum| record.foreign.get(&frame) != Some(&sum))
        };
        let wanted = frames.iter().copied();
        Ok(wanted.filter(|&frame| existing == Existing::Replace || !finished(frame)).collect())
    }

    /// Records that `drawn`, which rise, are this job's. Returns the files that are still not.
    pub fn finish(&self, drawn: &[u32]) -> Result<Vec<PathBuf>> {
        if Record::read(&self.path).is_some_and(|record| record.job != self.job) {
            // No lock kept the other out. Without its record, it cannot resume from our frames.
            fs::remove_file(&self.path).map_err(|cause| Error::io("remove", &self.path, &cause))?;
            return Err(Error::input(format!(
                "another job wrote {} at the same time, so their frames may be mixed; render again",
                self.output.path().display()
            )));
        }
        let Some(mut record) = self.read().filter(|record| !record.foreign.is_empty()) else {
            return Ok(Vec::new());
        };
        record.foreign.retain(|&frame, &mut sum| {
            drawn.binary_search(&frame).is_err() && self.checksum(frame) == Some(sum)
        });
        self.write(&record)?;
        Ok(record.foreign.keys().filter_map(|&frame| self.file(frame)).collect())
    }

    /// Shares the lock and returns the record, unless another job has them.
    fn enter(&self, existing: Existing) -> Result<Option<Record>> {
        if self.lock.take_alone() && self.read().is_none() {
            self.claim(existing)?;
        }
        self.lock.share();
        let record = self.read();
        if record.is_none() {
            self.lock.release();
        }
        Ok(record)
    }

    fn claim(&self, existing: Existing) -> Result<()> {
        let present = (0..self.info.length).filter_map(|n| Some((n, self.checksum(n)?)));
        let (job, release, length) = (self.job.clone(), fingerprint::release(), self.info.length);
        let record = Record { job, release, length, foreign: present.collect() };
        // With no locks, another shard may have begun. It wrote the record before its first frame.
        if self.read().is_some() {
            return Ok(());
        }
        let first = record.foreign.keys().next().and_then(|&frame| self.file(frame));
        if let (Some(first), Existing::Resume) = (first, existing) {
            let why = match Record::read(&self.path) {
                Some(old) if old.release == record.release => {
                    "was made by another scene, seed, override or output flag".into()
                }
                Some(_) => "was made by another release of sparkreel".into(),
                None => format!(
                    "may be another scene's, since {} is missing or damaged",
                    self.path.display()
                ),
            };
            return Err(Error::input(format!(
                "cannot resume: {} {why}; leave out --resume to replace it, or choose another \
                 output",
                first.display()
            )));
        }
        self.write(&record)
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

    fn checksum(&self, frame: u32) -> Option<u64> {
        self.output.format().checksum(&self.file(frame)?)
    }
}
