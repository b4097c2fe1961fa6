//! An animated image or a video. It keeps the file, and not the frames, which may be many.

use super::{Shown, frames, sheet::SheetFrames};
use crate::{
    Error, Frame, Result,
    base::{
        limits,
        time::Time,
        video::{Video, rate},
    },
};
use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

pub struct Animation {
    source: Source,
    path: PathBuf,
    /// When each frame ends, as the file has it. There are at least two.
    stored_ends: Vec<Time>,
    /// The same without the file's rounding, which would drop frames when it is played at its rate.
    ends: Vec<Time>,
}

enum Source {
    Image(Vec<u8>),
    Video(Video),
    Sheet(SheetFrames),
}

type Frames = Box<dyn Iterator<Item = Result<Frame>>>;

impl Animation {
    fn new(source: Source, path: &Path, stored_ends: Vec<Time>) -> Self {
        let count = stored_ends.len() as u32;
        let rate = rate::before_rounding(&stored_ends);
        let ends = rate.map_or_else(|| stored_ends.clone(), |fps| even_ends(count, fps));
        Self { source, path: path.into(), stored_ends, ends }
    }

    /// A video's first frame, and its animation if it has more.
    pub fn of_video(path: &Path) -> Result<(Frame, Option<Self>)> {
        let video = Video::open(path)?;
        let first = video.frames(0..1)?.next().expect("one was asked for")?;
        let ends = even_ends(video.frame_count, video.fps);
        Ok((first, (ends.len() > 1).then(|| Self::new(Source::Video(video), path, ends))))
    }

    /// The same of a sprite sheet.
    pub fn of_sheet(frames: SheetFrames, path: &Path) -> Result<(Frame, Option<Self>)> {
        let (first, ends) = (frames.frame(0)?, frames.sheet().ends.clone());
        check_pixels(ends.len() as u64 * first.pixels().len() as u64, path)?;
        Ok((first, (ends.len() > 1).then(|| Self::new(Source::Sheet(frames), path, ends))))
    }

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
            check_pixels(ends.len() as u64 * frame.pixels().len() as u64, path)?;
            first.get_or_insert(frame);
        }
        let animation =
            (ends.len() > 1).then(|| Self::new(Source::Image(bytes.to_vec()), path, ends));
        Ok((first.expect("a file has a frame or an error"), animation))
    }

    /// The steady rate that best stands for its frames' times.
    pub fn fps(&self) -> f64 {
        match &self.source {
            Source::Image(_) | Source::Sheet(_) => rate::steady_rate(&self.stored_ends, None),
            Source::Video(video) => video.fps,
        }
    }

    pub fn is_video(&self) -> bool {
        matches!(self.source, Source::Video(_))
    }

    pub fn video_mut(&mut self) -> Option<&mut Video> {
        if let Source::Video(video) = &mut self.source { Some(video) } else { None }
    }

    /// Its file, if that has sound.
    pub fn sound(&self) -> Option<&Path> {
        matches!(&self.source, Source::Video(video) if video.has_sound).then_some(&self.path)
    }

    pub fn frame_count(&self) -> u32 {
        self.ends.len() as u32
    }

    /// When a frame starts. That of the one past the last is the length.
    pub fn start_of(&self, frame: u32) -> Time {
        frame.checked_sub(1).map_or(Time::ZERO, |before| self.ends[before as usize])
    }

    /// How long the file says that a frame lasts.
    pub fn delay(&self, frame: u32) -> Time {
        let start = frame.checked_sub(1).map_or(Time::ZERO, |at| self.stored_ends[at as usize]);
        self.stored_ends[frame as usize] - start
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

    /// Decodes the frames again, in order, for a caller that keeps them all.
    pub fn frames(&self) -> Result<Frames> {
        if let Source::Video(Video { size: [width, height], frame_count, .. }) = self.source {
            check_pixels([width, height, frame_count].map(u64::from).iter().product(), &self.path)?;
        }
        self.frames_from(0)
    }

    /// Decodes the frames from this one on, for a caller that keeps only a few.
    pub fn frames_from(&self, first: u32) -> Result<Frames> {
        Ok(match &self.source {
            Source::Image(bytes) => {
                let frames = (0..).zip(frames(bytes.clone(), &self.path, limits::IMAGE_PIXELS)?);
                let wanted = frames.filter(move |(n, shown)| *n >= first || shown.is_err());
                Box::new(wanted.map(|(_, shown)| Ok(shown?.frame)))
            }
            Source::Sheet(frames) => {
                let frames = frames.clone();
                Box::new((first as usize..self.ends.len()).map(move |index| frames.frame(index)))
            }
            Source::Video(video) => Box::new(video.frames(first..video.frame_count)?),
        })
    }
}

fn even_ends(count: u32, fps: f64) -> Vec<Time> {
    (1..=count).map(|n| Time::of_event(n.into(), fps)).collect()
}

fn check_pixels(pixels: u64, path: &Path) -> Result<()> {
    if pixels <= limits::ANIMATION_PIXELS {
        return Ok(());
    }
    Err(Error::input(format!(
        "{}: the animation passes the limit of {} pixels in all its frames; make it shorter or \
         smaller",
        path.display(),
        limits::ANIMATION_PIXELS
    )))
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation({} frames)", self.ends.len())
    }
}
