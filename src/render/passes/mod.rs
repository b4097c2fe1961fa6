//! Several passes of a scene as clips, all fed by one run through its simulation.
//!
//! Encoders pull their frames, so each [`PassClip`] is played on a thread of the caller's, while
//! [`Feed::run`] draws each frame once and hands its passes out. The channels are short, so memory
//! does not grow with the clip, and the slowest encoder sets the pace.

mod draw;
mod gather;
mod ranges;

use super::Renderer;
use crate::{
    Error, ErrorKind, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        memory,
        pass::{Coding, Green, Pass},
        pool::on_pool,
    },
    composite::passes::Developed,
};
use draw::PassRenderer;
use ranges::Ranges;
use serde::Serialize;
use std::{
    cell::Cell,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
};

/// How the passes of a run are coded.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PassOptions {
    pub green: Green,
    pub motion_range: Option<f32>,
    pub depth_range: Option<[f32; 2]>,
    pub premultiplied: bool,
    pub is_sheet: bool,
}

/// Draws the frames of all its clips.
pub struct Feed {
    renderer: PassRenderer,
    outlets: Vec<Outlet>,
    ranges: Arc<Mutex<Ranges>>,
}

struct Outlet {
    pass: Pass,
    frames: Vec<u32>,
    sender: SyncSender<(u32, Developed)>,
}

/// One pass. Its first playing comes from the [`Feed`], and any later one draws its own frames.
pub struct PassClip {
    pass: Pass,
    info: ClipInfo,
    options: PassOptions,
    renderer: Renderer,
    receiver: Cell<Option<Receiver<(u32, Developed)>>>,
    ranges: Arc<Mutex<Ranges>>,
}

impl Feed {
    /// With a clip for each pass, of the frames beside it.
    pub(super) fn new(
        renderer: &Renderer,
        info: &ClipInfo,
        options: PassOptions,
        wanted: Vec<(Pass, Vec<u32>)>,
    ) -> (Self, Vec<PassClip>) {
        let passes: Vec<_> = wanted.iter().map(|(pass, _)| *pass).collect();
        let ranges = Arc::new(Mutex::new(Ranges::new(&renderer.stages, options, &passes)));
        let connect = |(pass, frames): (Pass, Vec<u32>)| {
            let (sender, receiver) = sync_channel(1);
            let info = ClipInfo { frames: frames.clone(), ..info.clone() };
            let (renderer, ranges, receiver) =
                (renderer.clone(), ranges.clone(), Some(receiver).into());
            (
                Outlet { pass, frames, sender },
                PassClip { pass, info, options, renderer, receiver, ranges },
            )
        };
        let (outlets, clips) = wanted.into_iter().map(connect).unzip();
        (Self { renderer: PassRenderer::new(renderer.clone(), options), outlets, ranges }, clips)
    }

    /// Those that any clip wants, rising.
    pub fn frames(&self) -> Vec<u32> {
        let mut all = Vec::new();
        self.outlets.iter().for_each(|outlet| all.extend_from_slice(&outlet.frames));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Calls `drawn` after each frame. A clip that is dropped gets no more, and after an error all
    /// of them fail.
    pub fn run(mut self, drawn: &dyn Fn()) -> Result<()> {
        let frames = self.frames();
        for (place, &number) in frames.iter().enumerate() {
            let wants = |outlet: &Outlet| outlet.frames.binary_search(&number).is_ok();
            let passes: Vec<_> = self.outlets.iter().filter(|o| wants(o)).map(|o| o.pass).collect();
            let next = frames.get(place + 1).copied();
            let developed = on_pool(|| self.renderer.draw(number, next, &passes))?;
            let mut ranges = self.ranges.lock().expect("no holder panics");
            developed.iter().for_each(|one| ranges.measure(one));
            drop(ranges);
            let mut developed = developed.into_iter();
            self.outlets.retain(|outlet| {
                let own = wants(outlet).then(|| developed.next()).flatten();
                own.is_none_or(|own| outlet.sender.send((number, own)).is_ok())
            });
            drawn();
        }
        Ok(())
    }
}

/// One pass of any frame, coded as a clip that is no sheet has it.
pub struct PassViewer {
    renderer: PassRenderer,
    pass: Pass,
    size: [u32; 2],
    coding: Coding,
}

impl PassViewer {
    pub fn new(renderer: Renderer, pass: Pass, options: PassOptions) -> Self {
        let coding = Ranges::new(&renderer.stages, options, &[pass]).coding();
        let size = [renderer.width(), renderer.height()];
        Self { renderer: PassRenderer::new(renderer, options), pass, size, coding }
    }

    pub fn frame(&mut self, index: u32) -> Result<Frame> {
        let mut drawn = on_pool(|| self.renderer.draw(index, None, &[self.pass]))?;
        Ok(drawn.remove(0).into_frame(self.size[0], self.size[1], &self.coding))
    }
}

impl PassClip {
    /// The same with no [`Feed`], even for its first playing.
    pub(super) fn unfed(self) -> Self {
        Self { receiver: None.into(), ..self }
    }

    /// What the user should know of its range, once it has been played.
    pub fn note(&self) -> Option<String> {
        self.ranges.lock().expect("no holder panics").note(self.pass)
    }

    /// Whether its frames must all be seen before the first can be coded.
    fn waits_for_range(&self) -> bool {
        let PassOptions { motion_range, depth_range, is_sheet, .. } = self.options;
        is_sheet
            && match self.pass {
                Pass::Motion => motion_range.is_none(),
                Pass::Depth => depth_range.is_none(),
                _ => false,
            }
    }
}

impl Clip for PassClip {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn coding(&self) -> Coding {
        self.ranges.lock().expect("no holder panics").coding()
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let (stages, ClipInfo { width, height, .. }) = (&self.renderer.stages, &self.info);
        let mut hand_on = |(number, developed): (u32, Developed)| {
            let frame = &mut developed.into_frame(*width, *height, &self.coding());
            stages.meter.time(|stats| &mut stats.encode, || each(number, frame))
        };
        let Some(receiver) = self.receiver.take() else {
            let (mut renderer, pass) =
                (PassRenderer::new(self.renderer.clone(), self.options), self.pass);
            return frames.iter().enumerate().try_for_each(|(place, &number)| {
                let next = frames.get(place + 1).copied();
                let mut drawn = on_pool(|| renderer.draw(number, next, &[pass]))?;
                self.ranges.lock().expect("no holder panics").measure(&drawn[0]);
                hand_on((number, drawn.remove(0)))
            });
        };
        let (mut held, mut count) = (Vec::new(), 0);
        // This ends only when the feed does, so by then every range of the run is known.
        for drawn in receiver.iter().filter(|(number, _)| frames.binary_search(number).is_ok()) {
            count += 1;
            if self.waits_for_range() {
                memory::claim(drawn.1.bytes())
                    .map_err(|exhausted| draw::too_large(stages, exhausted))?;
                held.push(drawn);
            } else {
                hand_on(drawn)?;
            }
        }
        if count < frames.len() {
            return Err(Error::new(ErrorKind::Io, "the frames of a pass were not all drawn"));
        }
        held.into_iter().try_for_each(hand_on)
    }
}
