//! Any two pictures, animations or folders of frames into a verdict.
//!
//! Each is decoded a frame at a time, so a clip of any length fits in memory.

use super::{compare::Tolerance, count, verdict::Verdict};
use crate::{Error, Frame, Result, encode::png_files, files, limits};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const MOST_PIXELS: u64 = (limits::SIDE as u64).pow(2);

struct Shown {
    frame: Frame,
    /// How long, in an animation.
    milliseconds: Option<f64>,
}

struct Input {
    frames: Box<dyn Iterator<Item = Result<Shown>>>,
    /// Of a folder.
    files: Vec<PathBuf>,
}

/// Compares frame by frame, in order. Between frames it asks `go_on`, whose error ends the run.
pub fn compare_files(
    expected: &Path,
    actual: &Path,
    tolerance: &Tolerance,
    go_on: &dyn Fn() -> Result<()>,
) -> Result<Verdict> {
    let mut verdict = Verdict::new(&format!("{} against {}", actual.display(), expected.display()));
    let (mut a, mut b) = (Input::open(expected)?, Input::open(actual)?);
    let (mut lengths, mut retimed) = ([0u32; 2], None);
    loop {
        go_on()?;
        match (a.frames.next().transpose()?, b.frames.next().transpose()?) {
            (None, None) => break,
            (Some(_), None) => lengths[0] += 1,
            (None, Some(_)) => lengths[1] += 1,
            (Some(a), Some(b)) => {
                verdict.compare(verdict.frames, &a.frame, &b.frame, tolerance);
                if let Some((a, b)) =
                    a.milliseconds.zip(b.milliseconds).filter(|(a, b)| (a - b).abs() >= 1.0)
                {
                    let frame = verdict.frames;
                    retimed.get_or_insert_with(|| format!(
                        "the timing differs, which does not count: frame {frame} lasts {a:.0} ms and {b:.0} ms"
                    ));
                }
                verdict.frames += 1;
                lengths = [verdict.frames; 2];
            }
        }
    }
    let (expected, actual) = (expected.display(), actual.display());
    if lengths == [0; 2] {
        return Err(Error::input(format!(
            "there are no frames in {expected} or {actual}; a folder needs PNG files"
        )));
    }
    if let Some(&first) = verdict.differing_frames.first()
        && let Some((a, b)) = a.files.get(first as usize).zip(b.files.get(first as usize))
    {
        verdict.messages.push(format!("frame {first} is {} and {}", a.display(), b.display()));
    }
    if lengths[0] != lengths[1] {
        let frames = count(lengths[0], "frame");
        verdict.fail(format!(
            "the frame counts differ: {expected} has {frames}, and {actual} has {}",
            lengths[1]
        ));
        verdict.messages.extend(a.first_lacking_in(&b).into_iter().chain(b.first_lacking_in(&a)));
    }
    verdict.messages.extend(retimed);
    Ok(verdict)
}

impl Input {
    fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let files = png_files(path)?;
            let frames = files.clone().into_iter().map(|file| still(&read(&file)?, &file));
            return Ok(Self { frames: Box::new(frames), files });
        }
        let frames =
            Box::new(crate::picture::frames(read(path)?, path, MOST_PIXELS)?.map(|shown| {
                let crate::picture::Shown { frame, delay } = shown?;
                Ok(Shown { frame, milliseconds: delay.map(|delay| delay.as_secs_f64() * 1e3) })
            }));
        Ok(Self { frames, files: Vec::new() })
    }

    /// Names a file that the other folder lacks, if the two name their frames alike.
    fn first_lacking_in(&self, other: &Self) -> Option<String> {
        let theirs: BTreeSet<_> = other.files.iter().map(|file| file.file_name()).collect();
        let (shared, lone): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|file| theirs.contains(&file.file_name()));
        let lone = lone.first().filter(|_| !shared.is_empty())?;
        Some(format!("{} has no namesake in the other folder", lone.display()))
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let fail = |cause| Error::io("read", path, &cause);
    let kind = fs::metadata(path).map_err(fail)?;
    // A pipe or a device has no size, and may have no end.
    if kind.is_file() { fs::read(path).map_err(fail) } else { files::read(path) }
}

fn still(bytes: &[u8], path: &Path) -> Result<Shown> {
    Ok(Shown { frame: crate::picture::decode(bytes, path, MOST_PIXELS)?, milliseconds: None })
}
