//! Another clip at another size.

use super::in_order;
use crate::{
    Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        float_frame::{FloatFrame, Transfer, straight},
        memory,
        picture::resized,
        time::Time,
    },
};
use std::mem;

pub struct Resized<'a> {
    source: &'a dyn Clip,
    info: ClipInfo,
}

impl<'a> Resized<'a> {
    pub fn new(source: &'a dyn Clip, [width, height]: [u32; 2]) -> Self {
        Self { source, info: ClipInfo { width, height, ..source.info().clone() } }
    }
}

impl Clip for Resized<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn delay(&self, number: u32) -> Option<Time> {
        self.source.delay(number)
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let (old, ClipInfo { width, height, .. }) = (self.source.info(), self.info.clone());
        let [from, to] = [old, &self.info].map(|info| [info.width as usize, info.height as usize]);
        if from == to {
            return self.source.play(frames, each);
        }
        let pixels = old.pixels() + self.info.pixels();
        let resize = move |frame: Frame| {
            memory::claim(pixels as usize * size_of::<[f32; 4]>())
                .map_err(|exhausted| exhausted.error("resizing the frames", "make them smaller"))?;
            let pixels = resized(FloatFrame::of(&frame, Transfer::Display).pixels, from, to);
            Ok(FloatFrame { width, height, pixels }.to_frame(straight))
        };
        in_order::run(
            // A float pixel is as large as two of those that are usually in flight.
            2 * pixels,
            |jobs| {
                self.source.play(frames, &mut |number, frame| {
                    let frame = mem::take(frame);
                    jobs.start(move || Ok((number, resize(frame)?)))
                })
            },
            |(number, mut frame)| each(number, &mut frame),
        )
    }
}
