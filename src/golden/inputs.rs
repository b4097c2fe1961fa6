//! A picture, an animation or a folder of PNG files as one side of a comparison.
//!
//! Each is decoded a frame at a time, so a clip of any length fits in memory.

use crate::{
    Error, Result,
    base::{
        files, limits,
        picture::{self, Shown},
    },
    encode::png_files,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

const MOST_PIXELS: u64 = (limits::SIDE as u64).pow(2);

pub struct Input {
    pub path: PathBuf,
    /// Of a folder, in natural order.
    pub files: Vec<PathBuf>,
    /// How many of those were opened.
    opened: usize,
    /// The rest of the file that was opened last. In a folder too, that may be an animation.
    frames: Box<dyn Iterator<Item = Result<Shown>>>,
    /// How many frames it has given.
    pub count: u32,
    /// Whether any of those had a delay.
    pub is_timed: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let (files, frames): (_, Box<dyn Iterator<Item = _>>) = match path.is_dir() {
            true => (png_files(path)?, Box::new(std::iter::empty())),
            false => (Vec::new(), frames_of(path)?),
        };
        Ok(Self { path: path.into(), files, opened: 0, frames, count: 0, is_timed: false })
    }

    pub fn next_frame(&mut self) -> Result<Option<Shown>> {
        loop {
            if let Some(shown) = self.frames.next().transpose()? {
                self.count += 1;
                self.is_timed |= shown.delay.is_some();
                return Ok(Some(shown));
            }
            let Some(file) = self.files.get(self.opened) else { return Ok(None) };
            self.frames = frames_of(file)?;
            self.opened += 1;
        }
    }

    /// The file of the folder that the last frame came from.
    pub fn file(&self) -> Option<&Path> {
        Some(&self.files[self.opened.checked_sub(1)?])
    }
}

fn frames_of(path: &Path) -> Result<Box<dyn Iterator<Item = Result<Shown>>>> {
    let fail = |cause| Error::io("read", path, &cause);
    // A pipe or a device has no size, and may have no end.
    let bytes = match fs::metadata(path).map_err(fail)?.is_file() {
        true => fs::read(path).map_err(fail)?,
        false => files::read(path)?,
    };
    picture::frames(bytes, path, MOST_PIXELS)
}
