//! Some frames of a [`Renderer`] as a [`Clip`], which is what encoders and comparisons play.

use super::{
    Frames, Renderer, Scene, Stats,
    passes::{Feed, PassClip, PassOptions},
};
use crate::{
    Frame, Result,
    base::{
        clip::{Clip, ClipInfo, Origin},
        files::paths::Inputs,
        float_frame::{FloatFrame, Transfer},
        pass::Pass,
        time::Time,
    },
    encode::{self, Format, Output, OutputOptions, Written},
};
use std::{io::Write, ops::RangeBounds, path::Path};

pub struct SceneClip {
    /// Each pass goes on from a clone of this.
    renderer: Renderer,
    info: ClipInfo,
}

impl SceneClip {
    pub fn new(scene: &Scene, scale: f64, frames: Vec<u32>) -> Result<Self> {
        scene.check_frames(&frames)?;
        Ok(Self::of(Renderer::new(scene, scale)?, frames))
    }

    fn of(renderer: Renderer, frames: Vec<u32>) -> Self {
        let scene = renderer.scene();
        let info = ClipInfo {
            name: scene.name().into(),
            width: renderer.width(),
            height: renderer.height(),
            fps: scene.fps(),
            frames,
            length: scene.frame_count(),
            seed: Some(scene.spec().seed),
            origin: Origin::Scene,
        };
        Self { renderer, info }
    }

    /// Keeps only these frames, which are among those that it had.
    pub fn only(mut self, frames: Vec<u32>) -> Self {
        self.info.frames = frames;
        self
    }

    /// If `options` take several passes, spares the later ones the run up to the first frame.
    pub fn for_passes(mut self, options: &OutputOptions) -> Self {
        let scene = self.renderer.scene();
        let has_run_up = |first: &u32| scene.spec().seamless || scene.time_of(*first) > Time::ZERO;
        let first = self.info.frames.first().copied().filter(has_run_up);
        if options.needs_replay() && first.is_some() {
            self.renderer.snapshot_at(first);
        }
        self
    }

    /// One pass, for a caller that pulls its frames. `numbers` rise.
    pub fn pass(&self, numbers: Vec<u32>) -> Frames {
        Frames::new(self.renderer.clone(), numbers)
    }

    /// A clip for each [`Pass`], of the frames beside it, and what draws them all.
    pub fn feed(
        &self,
        options: PassOptions,
        wanted: Vec<(Pass, Vec<u32>)>,
    ) -> (Feed, Vec<PassClip>) {
        Feed::new(&self.renderer, &self.info, options, wanted)
    }

    /// One [`Pass`], which draws its own frames.
    pub fn alone(&self, pass: Pass, options: PassOptions) -> PassClip {
        self.feed(options, vec![(pass, self.info.frames.clone())]).1.remove(0).unfed()
    }

    /// What all passes have cost so far.
    pub fn stats(&self) -> Stats {
        self.renderer.stats()
    }
}

impl Clip for SceneClip {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let (mut pass, meter) = (self.pass(frames.to_vec()), &self.renderer.stages.meter);
        frames.iter().try_for_each(|&number| {
            pass.lend(&mut |frame| meter.time(|stats| &mut stats.encode, || each(number, frame)))
        })
    }

    fn play_floats(
        &self,
        frames: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        self.renderer.clone().play_floats(frames, transfer, each)
    }
}

impl Renderer {
    /// Renders a range of frames (`..` for all) to a file or a folder, which appears whole or not
    /// at all, and never replaces a file that the scene reads.
    ///
    /// The name's extension tells the [`Format`]. `frames/` or `x_%04d.png` gives a file for each
    /// frame.
    pub fn write(
        &self,
        range: impl RangeBounds<u32>,
        out: impl AsRef<Path>,
        options: &OutputOptions,
    ) -> Result<Written> {
        let (output, inputs) = (Output::new(out.as_ref(), options)?, self.scene().files());
        output.write_over(&self.clip(range, options)?, &Inputs::of(inputs))
    }

    /// Renders a range of frames (`..` for all) to any writer, such as a `Vec<u8>`.
    pub fn encode(
        &self,
        range: impl RangeBounds<u32>,
        format: Format,
        options: &OutputOptions,
        mut out: impl Write,
    ) -> Result<Written> {
        encode::encode(&self.clip(range, options)?, format, options, &mut out)
    }

    fn clip(&self, range: impl RangeBounds<u32>, options: &OutputOptions) -> Result<SceneClip> {
        Ok(SceneClip::of(self.clone(), self.scene().numbers(range)?).for_passes(options))
    }
}
