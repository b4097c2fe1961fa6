//! Frames that the caller holds as a clip, so that they can be changed before they are encoded.

use super::{Format, OutputOptions, Written};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo, Origin},
        limits,
    },
};
use std::io::Write;

struct InMemory<'a> {
    frames: &'a [Frame],
    info: ClipInfo,
}

impl Format {
    /// Encodes frames from anywhere, all of one size, to any writer.
    pub fn encode(
        self,
        frames: &[Frame],
        fps: f64,
        options: &OutputOptions,
        mut out: impl Write,
    ) -> Result<Written> {
        super::encode(&InMemory::new(frames, fps)?, self, options, &mut out)
    }
}

impl<'a> InMemory<'a> {
    fn new(frames: &'a [Frame], fps: f64) -> Result<Self> {
        let size = |frame: &Frame| (frame.width, frame.height);
        let (width, height) = frames.first().map_or((1, 1), size);
        let why = if !(fps.is_finite() && fps > 0.0) {
            format!("`fps` must be above 0, not {fps}")
        } else if frames.len() > limits::FRAMES as usize {
            format!("there are more than the limit of {} frames", limits::FRAMES)
        } else if width == 0 {
            "frame 0 has no pixels".into()
        } else if let Some(odd) = frames.iter().position(|frame| size(frame) != (width, height)) {
            let Frame { width: across, height: down, .. } = &frames[odd];
            format!(
                "frame {odd} is {across}x{down}, but frame 0 is {width}x{height}; all frames must \
                 have one size"
            )
        } else {
            let (name, length, origin) = ("frames".into(), frames.len() as u32, Origin::Files);
            let numbers = (0..length).collect();
            let info =
                ClipInfo { name, width, height, fps, frames: numbers, length, seed: None, origin };
            return Ok(Self { frames, info });
        };
        Err(Error::input(why))
    }
}

impl Clip for InMemory<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        frames
            .iter()
            .try_for_each(|&number| each(number, &mut self.frames[number as usize].clone()))
    }
}
