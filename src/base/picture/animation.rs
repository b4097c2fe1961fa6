//! An animated image that a scene uses. It keeps the file, and not the frames, which may be many.

use super::{Shown, frames};
use crate::{
    Error, Frame, Result,
    base::{limits, time::Time},
};
use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

pub struct Animation {
    bytes: Vec<u8>,
    path: PathBuf,
    /// When each frame ends. There are at least two.
    ends: Vec<Time>,
}

impl Animation {
    /// A file's first frame, and its animation if it has one. Every frame is checked.
    pub fn read(bytes: &[u8], path: &Path) -> Result<(Frame, Option<Self>)> {
        // As browsers do, a frame that gives no real delay is shown for a tenth of a second.
        let no_delay = Duration::from_millis(if bytes.starts_with(b"GIF") { 10 } else { 0 });
        let (mut first, mut ends, mut end) = (None, Vec::new(), Time::ZERO);
        for shown in frames(bytes.to_vec(), path, limits::IMAGE_PIXELS)? {
            let Shown { frame, delay } = shown?;
            let delay = delay.filter(|&delay| delay > no_delay);
            let delay = Time::from_seconds(delay.map_or(0.1, |delay| delay.as_secs_f64()));
            end = (end + delay).min(Time::NEVER);
            ends.push(end);
            if ends.len() as u64 * frame.pixels().len() as u64 > limits::ANIMATION_PIXELS {
                return Err(Error::input(format!(
                    "{}: the animation passes the limit of {} pixels in all its frames; make it \
                     shorter or smaller",
                    path.display(),
                    limits::ANIMATION_PIXELS
                )));
            }
            first.get_or_insert(frame);
        }
        let animation =
            (ends.len() > 1).then(|| Self { bytes: bytes.to_vec(), path: path.into(), ends });
        Ok((first.expect("a file has a frame or an error"), animation))
    }

    pub fn frame_count(&self) -> u32 {
        self.ends.len() as u32
    }

    /// When a frame starts. That of the one past the last is the length.
    pub fn start_of(&self, frame: u32) -> Time {
        frame.checked_sub(1).map_or(Time::ZERO, |before| self.ends[before as usize])
    }

    pub fn length(&self) -> Time {
        self.start_of(self.frame_count())
    }

    /// The frame that shows at `time`, when the first `count` play over and over.
    pub fn frame_at(&self, time: Time, count: u32) -> u32 {
        /// Keeps a moment at which a frame starts from rounding into the one before.
        const NUDGE: i64 = Time::PER_SECOND / 20_000;
        let phase = Time((time.0 + NUDGE).rem_euclid(self.start_of(count).0));
        self.ends.partition_point(|&end| end <= phase) as u32
    }

    /// Decodes the frames again, in order.
    pub fn frames(&self) -> Result<impl Iterator<Item = Result<Frame>> + use<>> {
        let frames = frames(self.bytes.clone(), &self.path, limits::IMAGE_PIXELS)?;
        Ok(frames.map(|shown| Ok(shown?.frame)))
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation({} frames)", self.ends.len())
    }
}
