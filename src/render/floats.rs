//! Frames that are not rounded to 8 bits, for the outputs that hold more.

use super::{Renderer, stages::Buffers, timeline::Timeline};
use crate::{
    Result,
    base::{
        float_frame::{FloatFrame, Transfer},
        math::lerp,
        memory,
        pool::on_pool,
    },
};

impl Renderer {
    /// Hands `each` the frames with these numbers, which rise and are frames that the clip has.
    pub(super) fn play_floats(
        mut self,
        numbers: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        let stages = self.stages.clone();
        let blame = |error| stages.scene.blame(error);
        let mut buffers = stages.buffers().map_err(blame)?;
        for (done, &number) in (1..).zip(numbers) {
            let next = numbers.get(done as usize).copied();
            let frame = on_pool(|| self.draw_floats(&mut buffers, (number, next), transfer));
            let frame = frame.map_err(blame)?;
            stages.meter.time(|stats| &mut stats.encode, || each(number, frame))?;
            self.controls.progress.iter().for_each(|report| report(done, numbers.len() as u32));
        }
        Ok(())
    }

    fn draw_floats(
        &mut self,
        buffers: &mut Buffers,
        (number, next): (u32, Option<u32>),
        transfer: Transfer,
    ) -> Result<FloatFrame> {
        let fade = self.fade(number);
        let Self { stages, controls, timeline, later, .. } = self;
        let clip_time = stages.scene.clip_time(number);
        let mut draw = |timeline: &mut Timeline, times| -> Result<FloatFrame> {
            let bytes = stages.width as usize * stages.height as usize * size_of::<[f32; 4]>();
            memory::claim(bytes).map_err(|exhausted| stages.too_large(exhausted))?;
            let (mut frame, go_on) = (FloatFrame::default(), &|| controls.go_on());
            stages.draw_with(buffers, timeline, times, clip_time, go_on, &mut |film, bins| {
                frame = film.develop_floats(bins, transfer);
            })?;
            Ok(frame)
        };
        let time_of = |number| stages.scene.time_of(number);
        let mut frame = draw(timeline, (time_of(number), next.map(time_of)))?;
        if let Some((time, share)) = fade {
            for (to, from) in frame.pixels.iter_mut().zip(draw(later, (time, None))?.pixels) {
                *to = [0, 1, 2, 3].map(|channel| lerp(from[channel], to[channel], share));
            }
        }
        Ok(frame)
    }
}
