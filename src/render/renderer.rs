//! A scene at one scale, with all the state that drawing it keeps from frame to frame.

use super::{
    Frames, Particle, Scene, Stats,
    stages::{Buffers, Stages},
    timeline::{Snapshots, Timeline},
    trace,
};
use crate::{
    Error, Frame, Result,
    base::{files::interrupt, math::lerp, pool::on_pool, time::Time},
    scene::family::CROSS_FADE,
};
use std::{
    fmt,
    ops::RangeBounds,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// Draws a [`Scene`] at a scale, and keeps the simulation between frames.
///
/// Frames can be asked for in any order, and always have the same pixels. A later frame costs only
/// the time between the two. An earlier one is simulated from a [snapshot](Self::snapshot_at), or
/// else from the start.
///
/// A clone is a snapshot too: it copies the simulation, and goes on from there by itself.
///
/// ```
/// use sparkreel::{Renderer, Scene};
///
/// let mut renderer = Renderer::new(&Scene::load("drizzle")?, 0.5)?;
/// let tenth = renderer.frame(10)?;
/// assert_eq!((tenth.width(), tenth.height()), (160, 120));
/// // This simulates one frame's time, and not eleven.
/// renderer.frame(11)?;
/// # Ok::<(), sparkreel::Error>(())
/// ```
pub struct Renderer {
    pub(super) stages: Arc<Stages>,
    pub(super) controls: Controls,
    pub(super) timeline: Timeline,
    /// For a loop that cross-fades: the same scene, one loop later.
    pub(super) later: Timeline,
    /// With the frame that `later` is drawn in. Made for the first frame, and again after an error.
    buffers: Option<(Buffers, Frame)>,
}

/// How a caller follows the work, and stops it.
#[derive(Clone, Default)]
pub(super) struct Controls {
    cancels: Vec<Arc<AtomicBool>>,
    pub progress: Option<Arc<dyn Fn(u32, u32) + Send + Sync>>,
}

impl Controls {
    pub fn go_on(&self) -> Result<()> {
        if self.cancels.iter().any(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Error::interrupted());
        }
        interrupt::check()
    }
}

impl Renderer {
    /// Frames will be `scale` times the size of the scene's canvas. Nothing is simulated yet.
    pub fn new(scene: &Scene, scale: f64) -> Result<Self> {
        let stages = Stages::new(scene, scale).map_err(|error| scene.blame(error))?;
        let timeline = Timeline::new(scene);
        let (later, controls) = (timeline.clone(), Controls::default());
        Ok(Self { stages: Arc::new(stages), controls, timeline, later, buffers: None })
    }

    /// Of each frame, in pixels.
    pub fn width(&self) -> u32 {
        self.stages.width
    }

    /// Of each frame, in pixels.
    pub fn height(&self) -> u32 {
        self.stages.height
    }

    /// Draws one frame, counting from 0.
    pub fn frame(&mut self, index: u32) -> Result<Frame> {
        self.scene().check_frames(&[index])?;
        let mut frame = Frame::default();
        on_pool(|| self.draw(index, None, &mut frame))?;
        Ok(frame)
    }

    /// Draws a range of frames (`..` for all) in order, a little ahead of their use.
    ///
    /// Like [`write`](Self::write) and [`encode`](Self::encode), it works on a clone, and leaves
    /// this renderer where it is.
    pub fn frames(&self, range: impl RangeBounds<u32>) -> Frames {
        match self.scene().numbers(range) {
            Ok(numbers) => Frames::new(self.clone(), numbers),
            Err(error) => Frames::failed(error),
        }
    }

    /// The particles of a layer that are alive in a frame, in the order of a trace.
    ///
    /// Motion blur takes the simulation past a frame's own time, so to have both at the cost of
    /// one, ask for the particles before the frame.
    pub fn particles(&mut self, index: u32, layer: &str) -> Result<Vec<Particle>> {
        let Self { stages, controls, timeline, .. } = self;
        let scene = &stages.scene;
        scene.check_frames(&[index])?;
        let (layer, time) = (scene.particle_layer(layer), scene.time_of(index));
        let read = || {
            let (layer, go_on) = (layer?, &|| controls.go_on());
            Ok(trace::particles(stages.simulate(timeline, time, go_on)?, layer, time))
        };
        on_pool(read).map_err(|error| scene.blame(error))
    }

    /// From now on, keeps a copy of the simulation as it passes each of these frames, so that going
    /// back to one, or to a frame after it, starts there.
    ///
    /// This drops the snapshots of an earlier call. Later clones share the new ones. Those that
    /// would take the total past about 512 MB are left out.
    pub fn snapshot_at(&mut self, frames: impl IntoIterator<Item = u32>) {
        self.use_snapshots(Snapshots::at(self.times_of(frames)));
    }

    pub(super) fn use_snapshots(&mut self, snapshots: Snapshots) {
        let snapshots = Arc::new(snapshots);
        self.timeline.use_snapshots(snapshots.clone());
        self.later.use_snapshots(snapshots);
    }

    /// The moments of the simulation that those frames show.
    pub(super) fn times_of(&self, frames: impl IntoIterator<Item = u32>) -> Vec<Time> {
        let (scene, mut times) = (self.scene(), Vec::new());
        for index in frames.into_iter().filter(|&index| index < scene.frame_count()) {
            times.push(scene.time_of(index));
            times.extend(self.fade(index).map(|(later, _)| later));
        }
        times
    }

    /// While `flag` is true, work ends with [`ErrorKind::Interrupted`](crate::ErrorKind), even in
    /// the middle of a frame. Any thread may set it, and any of several flags is enough.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) {
        self.controls.cancels.push(flag);
    }

    /// Calls `report(done, total)` on the caller's thread, for each frame of
    /// [`frames`](Self::frames), [`write`](Self::write) and [`encode`](Self::encode).
    ///
    /// An option that takes several passes, such as `trim` or `max_size`, counts each from 1.
    pub fn on_progress(&mut self, report: impl Fn(u32, u32) + Send + Sync + 'static) {
        self.controls.progress = Some(Arc::new(report));
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.stages.scene
    }

    /// Of this renderer and its clones together.
    pub(crate) fn stats(&self) -> Stats {
        self.stages.meter.read()
    }

    /// Draws a frame that the clip has, and meanwhile starts on the `next`.
    pub(super) fn draw(&mut self, index: u32, next: Option<u32>, frame: &mut Frame) -> Result<()> {
        let fade = self.fade(index);
        let Self { stages, controls, timeline, later, buffers: kept } = self;
        let (scene, go_on) = (&stages.scene, &|| controls.go_on());
        let mut draw = || {
            let (mut buffers, mut faded) = match kept.take() {
                Some(kept) => kept,
                None => (stages.buffers()?, Frame::default()),
            };
            let times = (scene.time_of(index), next.map(|next| scene.time_of(next)));
            stages.draw(&mut buffers, timeline, times, scene.clip_time(index), go_on, frame)?;
            if let Some((time, share)) = fade {
                stages.draw(
                    &mut buffers,
                    later,
                    (time, None),
                    scene.clip_time(index),
                    go_on,
                    &mut faded,
                )?;
                cross_fade(&faded, frame, share);
            }
            *kept = Some((buffers, faded));
            Ok(())
        };
        draw().map_err(|error| scene.blame(error))
    }

    /// For the first frames of a loop that never repeats exactly: the time one loop later, whose
    /// picture fades out, and the frame's own share of the mix.
    pub(super) fn fade(&self, index: u32) -> Option<(Time, f32)> {
        let frames = self.scene().fading_loop()?;
        let share = f64::from(index % frames) / (f64::from(frames) * CROSS_FADE);
        (share < 1.0).then(|| (self.scene().clip_time(index % frames + frames), share as f32))
    }
}

impl Clone for Renderer {
    fn clone(&self) -> Self {
        Self {
            stages: self.stages.clone(),
            controls: self.controls.clone(),
            timeline: self.timeline.clone(),
            later: self.later.clone(),
            buffers: None,
        }
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Renderer({:?}, {}x{})", self.scene(), self.width(), self.height())
    }
}

/// Makes `to` the picture that is `share` of the way to it from `from`.
fn cross_fade(from: &Frame, to: &mut Frame, share: f32) {
    for (to, from) in to.pixels_mut().iter_mut().zip(from.pixels()) {
        let (before, after) = (f32::from(from[3]) * (1.0 - share), f32::from(to[3]) * share);
        let share = if before + after > 0.0 { after / (before + after) } else { share };
        let channel =
            |index: usize| (lerp(from[index].into(), to[index].into(), share) + 0.5) as u8;
        *to = [channel(0), channel(1), channel(2), (before + after + 0.5) as u8];
    }
}
