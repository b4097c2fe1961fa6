//! Frames as they are, with no header.

use super::{
    Format, Sink, Written,
    format::{Alpha, Encoder, Setting},
    prepare::Prepared,
};
use crate::{Result, base::clip::Clip};

impl Format {
    /// Four bytes a pixel, frame after frame, with no header.
    pub const RGBA: Self = Self {
        name: "raw frames",
        noun: "raw frames",
        extension: None,
        takes: &[Setting::Premultiplied],
        alpha: Alpha::Full,
        working_bytes: |_| 0,
        encoder: Encoder::Stream(write),
    };
}

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    clip.play(&clip.info().frames, &mut |_, frame| sink.put(&frame.rgba))?;
    Ok(Written::default())
}
