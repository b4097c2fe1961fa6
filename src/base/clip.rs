//! A run of frames that can be played again and again: what encoders and comparisons read.

use super::{
    float_frame::{FloatFrame, Transfer},
    pass::Coding,
    time::Time,
    wording::flag,
};
use crate::{Frame, Result};

/// What is known of a clip before any frame is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipInfo {
    /// Names the animation in a sprite sheet.
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub fps: f64,
    /// The numbers of the frames to write, rising. Not empty, except in a shard.
    pub frames: Vec<u32>,
    /// Frames in the whole clip, which sets the digits in file names.
    pub length: u32,
    /// The seed, for metadata, when a scene made the frames.
    pub seed: Option<u64>,
    pub origin: Origin,
}

/// Where frames come from, which decides what a user can be advised to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Scene,
    Files,
    /// One animated image or video.
    Footage,
}

impl Origin {
    /// How to get fewer pixels in all, as advice.
    pub(crate) fn how_to_shrink(self) -> String {
        match self {
            Self::Scene => {
                format!("lower {}, {} or {}", flag("--scale"), flag("--fps"), flag("--duration"))
            }
            Self::Files => "make the frames smaller or fewer".into(),
            Self::Footage => {
                format!(
                    "lower {} or {}, or choose {}",
                    flag("--scale"),
                    flag("--fps"),
                    flag("--frames")
                )
            }
        }
    }
}

impl ClipInfo {
    /// Pixels in one frame.
    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

/// Frames on demand. Playing twice gives the same frames, so an encoder may make several passes.
pub trait Clip {
    fn info(&self) -> &ClipInfo;

    /// What the levels of a pass stand for, once it has been played.
    fn coding(&self) -> Coding {
        Coding::default()
    }

    /// How long a frame lasts, if frames have times of their own, which `fps` only stands for.
    fn delay(&self, _number: u32) -> Option<Time> {
        None
    }

    /// Hands `each` the wanted frames, whose numbers rise, and stops at the first error.
    ///
    /// `each` runs on the calling thread, while later frames are drawn. It may keep a frame
    /// with `std::mem::take`; one that it leaves is reused.
    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()>;

    /// The same frames before they were rounded to 8 bits, if they ever had more.
    fn play_floats(
        &self,
        frames: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        self.play(frames, &mut |number, frame| each(number, FloatFrame::of(frame, transfer)))
    }
}
