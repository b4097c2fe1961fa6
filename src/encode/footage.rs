//! A GIF, an APNG, a WebP or a video as a clip, so that it can be encoded again.

use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo, Origin},
        files, limits,
        picture::Animation,
        time::Time,
        video,
        wording::flag,
    },
};
use std::{ops::Range, path::Path};

/// Decodes the file anew each time that it is played.
pub struct Footage {
    info: ClipInfo,
    first: Frame,
    /// Absent for a still.
    animation: Option<Animation>,
    /// Whether its frames are what shows at each tick of its rate, and not the file's own.
    is_resampled: bool,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let (first, animation) = match video::is_video(path) {
            true => Animation::of_video(path)?,
            false => Animation::read(&files::read_within(path, limits::ANIMATION_BYTES)?, path)?,
        };
        let length = animation.as_ref().map_or(1, Animation::frame_count);
        let info = ClipInfo {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            width: first.width,
            height: first.height,
            fps: animation.as_ref().map_or(25.0, Animation::fps),
            frames: (0..length).collect(),
            length,
            seed: None,
            origin: Origin::Footage,
        };
        Ok(Self { info, first, animation, is_resampled: false })
    }

    pub fn sound(&self) -> Option<&Path> {
        self.animation.as_ref()?.sound()
    }

    /// Whether its frames last for different times.
    pub fn is_uneven(&self) -> bool {
        self.delay(0)
            .is_some_and(|first| (1..self.info.length).any(|n| self.delay(n) != Some(first)))
    }

    /// Keeps only these frames, which it has.
    pub fn select(&mut self, frames: Range<u32>) {
        self.info.frames = frames.collect();
    }

    /// Gives the same stretch of time as frames at a steady rate.
    pub fn resample(&mut self, fps: f64) -> Result<()> {
        let info = &mut self.info;
        info.fps = fps;
        let Some(animation) = self.animation.as_ref().filter(|_| !self.is_resampled) else {
            return Ok(());
        };
        let tick = |frame| (animation.start_of(frame).seconds() * fps).round() as u32;
        info.length = tick(animation.frame_count()).max(1);
        if info.length > limits::FRAMES {
            return Err(Error::input(format!(
                "{fps} fps makes more than the limit of {} frames; lower {}",
                limits::FRAMES,
                flag("--fps")
            )));
        }
        let first = tick(info.frames[0]).min(info.length - 1);
        info.frames =
            (first..tick(info.frames[info.frames.len() - 1] + 1).max(first + 1)).collect();
        self.is_resampled = true;
        Ok(())
    }

    /// Has ffmpeg give a video's frames at this size. Other files keep theirs.
    pub fn decode_at(&mut self, size: [u32; 2]) {
        if let Some(video) = self.animation.as_mut().and_then(Animation::video_mut) {
            (video.size, [self.info.width, self.info.height]) = (size, size);
        }
    }

    /// The frame of the file that has this number in the clip.
    fn source_of(&self, animation: &Animation, number: u32) -> u32 {
        if !self.is_resampled {
            return number;
        }
        // A little into the tick, since the file's own times are rounded.
        let seconds = f64::from(number) / self.info.fps + 0.25 / self.info.fps.max(animation.fps());
        let last = animation.start_of(animation.frame_count() - 1);
        animation.frame_at(Time::from_seconds(seconds).min(last), animation.frame_count())
    }
}

impl Clip for Footage {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn delay(&self, number: u32) -> Option<Time> {
        let has_delays = |animation: &&Animation| !self.is_resampled && !animation.is_video();
        let animation = self.animation.as_ref().filter(has_delays)?;
        Some(animation.delay(number))
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let (Some(animation), Some(&first)) = (&self.animation, frames.first()) else {
            return frames.iter().try_for_each(|&number| each(number, &mut self.first.clone()));
        };
        let source_of = |&number: &u32| self.source_of(animation, number);
        let mut decoded = (source_of(&first)..).zip(animation.frames_from(source_of(&first))?);
        for numbers in frames.chunk_by(|a, b| source_of(a) == source_of(b)) {
            let (last, repeats) = numbers.split_last().expect("a chunk is not empty");
            let found = decoded.find(|(at, frame)| *at == source_of(last) || frame.is_err());
            let mut frame = found.expect("the frames were counted").1?;
            repeats.iter().try_for_each(|&number| each(number, &mut frame.clone()))?;
            each(*last, &mut frame)?;
        }
        Ok(())
    }
}
