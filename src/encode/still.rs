//! What the formats of one frame share.

use super::{OutputOptions, prepare::Prepared};
use crate::{
    Frame, Result,
    base::{
        clip::Clip,
        float_frame::{FloatFrame, Transfer},
    },
};
use std::mem;

/// Makes a file of one frame, which it takes in 8 bits or before rounding.
#[derive(Clone, Copy)]
pub enum Coder {
    Bytes(fn(&Frame, &OutputOptions) -> Result<Vec<u8>>),
    Floats(Transfer, fn(&FloatFrame, &OutputOptions) -> Result<Vec<u8>>),
}

/// The coding of one frame, for any thread to do.
pub type Job<'a> = Box<dyn FnOnce() -> Result<Vec<u8>> + Send + 'a>;

impl Coder {
    pub fn play<'a>(
        self,
        clip: &Prepared<'a>,
        each: &mut dyn FnMut(u32, Job<'a>) -> Result<()>,
    ) -> Result<()> {
        let (frames, options) = (&clip.info().frames, clip.options);
        match self {
            Self::Bytes(encode) => clip.play(frames, &mut |number, frame| {
                let frame = mem::take(frame);
                each(number, Box::new(move || encode(&frame, options)))
            }),
            Self::Floats(transfer, encode) => {
                clip.play_floats(frames, transfer, &mut |number, frame| {
                    each(number, Box::new(move || encode(&frame, options)))
                })
            }
        }
    }
}
