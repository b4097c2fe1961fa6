//! A scene as a [`Clip`], with the stages overlapped.
//!
//! While the tiles of one frame are drawn, the next is simulated and, if it is small, binned, and the
//! caller encodes the one before. Those are all the frames in flight, whatever the clip's length.

use super::{Film, Scene, frames::receive};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::interrupt,
        limits,
        math::lerp,
        memory::{self, Exhausted},
        time::Time,
    },
    composite,
    raster::{Bins, Canvas, Grid},
    scene::{family::CROSS_FADE, spec::Post},
    sim::Sim,
    view::{Footage, View},
};
use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{
            TrySendError::{Disconnected, Full},
            channel, sync_channel,
        },
    },
    time::{Duration, Instant},
};

/// A frame with fewer dots than this is binned while the one before is drawn. Its stages are so short
/// that threads would often wait between them, and a second set of bins takes little memory.
const FEW_DOTS: usize = 400_000;

pub struct Render<'a> {
    scene: &'a Scene,
    scale: f32,
    view: View<'a>,
    info: ClipInfo,
    stats: Mutex<Stats>,
    /// Another thread sets this to end the render in the middle of a frame.
    pub cancel: Option<&'a AtomicBool>,
}

/// What playing a [`Render`] has cost so far. The stages overlap, so their times do not add up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// The most particles alive in any frame that was drawn.
    pub peak_particles: usize,
    pub simulate: Duration,
    pub draw: Duration,
    /// Spent by the caller on the frames that it was handed.
    pub encode: Duration,
}

impl<'a> Render<'a> {
    /// Every frame, at scale 1.
    pub fn whole(scene: &'a Scene) -> Result<Self> {
        Self::new(scene, 1.0, (0..scene.frame_count()).collect())
    }

    pub fn new(scene: &'a Scene, scale: f64, frames: Vec<u32>) -> Result<Self> {
        scene.check_frames(&frames)?;
        let spec = scene.spec();
        let [width, height] = [spec.canvas.width, spec.canvas.height]
            .map(|side| (f64::from(side) * scale).round().max(1.0));
        if width.max(height) > f64::from(limits::SIDE) {
            let message = format!(
                "--scale {scale} makes the canvas {width}x{height}; the limit is {} a side",
                limits::SIDE
            );
            return Err(Error::input(message).about(&scene.source().label));
        }
        let info = ClipInfo {
            name: scene.name().into(),
            width: width as u32,
            height: height as u32,
            fps: spec.fps,
            frames,
            length: scene.frame_count(),
            seed: Some(spec.seed),
            origin: crate::base::clip::Origin::Scene,
        };
        Ok(Self {
            scene,
            scale: scale as f32,
            view: View::new(spec, scale as f32)
                .map_err(|error| error.about(&scene.source().label))?,
            info,
            stats: Mutex::default(),
            cancel: None,
        })
    }

    pub fn stats(&self) -> Stats {
        *self.stats.lock().expect("no holder panics")
    }

    fn record(&self, change: impl FnOnce(&mut Stats)) {
        change(&mut self.stats.lock().expect("no holder panics"));
    }

    fn too_large(&self, exhausted: Exhausted) -> Error {
        let what = format!("frames of {}x{}", self.info.width, self.info.height);
        exhausted.error(&what, "lower `canvas` or --scale, or do without bloom and motion blur")
    }

    /// Gives `frame` its pixels, unless it has them.
    fn make_room(&self, frame: &mut Frame) -> Result<()> {
        let bytes = self.info.pixels() as usize * 4;
        if frame.rgba.len() != bytes {
            memory::claim(bytes).map_err(|exhausted| self.too_large(exhausted))?;
            *frame = Frame::clear(self.info.width, self.info.height);
        }
        Ok(())
    }

    fn film(&self, canvas: Canvas) -> Result<Film> {
        let post = &self.scene.spec().post;
        let samples = post.motion_blur.as_ref().map_or(1, |blur| blur.samples);
        let settings = post_settings(post, self.scale);
        memory::claim(Film::bytes(&canvas, settings, samples))
            .map_err(|exhausted| self.too_large(exhausted))?;
        Ok(Film::new(canvas, settings, samples).tiling(self.view.tiling()))
    }

    fn bin(&self, bins: &mut Bins, grid: Grid, sim: &Sim, time: Time) -> Result<()> {
        let binned = self.view.picture(sim, time).and_then(|picture| {
            bins.fill(grid, &picture);
            bins.check()
        });
        binned.map_err(|exhausted| {
            let what = format!("at {:.3} s, the shapes to draw", time.seconds());
            exhausted.error(&what, "draw fewer or smaller particles, or shorter ribbons and bolts")
        })
    }

    /// Runs `work`, and adds its time to one of the stats.
    fn timed<T>(&self, stage: fn(&mut Stats) -> &mut Duration, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.record(|stats| *stage(stats) += start.elapsed());
        outcome
    }
}

impl Clip for Render<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let abandoned = &AtomicBool::new(false);
        let (hand_over, drawn) = sync_channel(0);
        let (give_back, used) = channel();
        // Both frames in flight exist from the start, so that the caller sees what memory is left.
        for _ in frames.iter().take(2) {
            let mut frame = Frame::default();
            self.make_room(&mut frame).map_err(|error| error.about(&self.scene.source().label))?;
            give_back.send(frame).ok();
        }
        std::thread::scope(|scope| {
            let drawing = scope.spawn(move || {
                let go_on = || {
                    let mut flags = self.cancel.into_iter().chain([abandoned]);
                    if flags.any(|flag| flag.load(Ordering::Relaxed)) {
                        Err(Error::interrupted())
                    } else {
                        interrupt::check()
                    }
                };
                let mut studio = Studio::new(self, &go_on)?;
                let used = Mutex::new(used);
                let mut numbers = frames.iter().copied().peekable();
                // Waking the pool's threads is slow, so it is left only to wait for the caller.
                let mut run_ahead = |_: &_| -> Result<_> {
                    while let Some(number) = numbers.next() {
                        let mut frame =
                            used.lock().expect("no holder panics").try_recv().unwrap_or_default();
                        studio.shoot(number, numbers.peek().copied(), &mut frame)?;
                        if let Err(Full(shot) | Disconnected(shot)) =
                            hand_over.try_send((number, frame))
                        {
                            return Ok(Some(shot));
                        }
                    }
                    Ok(None)
                };
                while let Some(shot) = rayon::scope(&mut run_ahead)? {
                    hand_over.send(shot).map_err(|_| Error::interrupted())?;
                }
                Ok(())
            });
            let used_all =
                std::iter::from_fn(move || receive(&drawn)).try_for_each(|(number, mut frame)| {
                    self.timed(|stats| &mut stats.encode, || each(number, &mut frame))?;
                    give_back.send(frame).ok();
                    Ok(())
                });
            abandoned.store(true, Ordering::Relaxed);
            let drew_all: Result<()> =
                drawing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            used_all.and(drew_all.map_err(|error| error.about(&self.scene.source().label)))
        })
    }
}

/// Everything that is kept from frame to frame.
struct Studio<'a> {
    camera: Camera<'a>,
    sim: Sim<'a>,
    /// For a cross-fade: the same scene, one loop later, and its frame.
    later: Option<(Sim<'a>, Frame)>,
}

struct Camera<'a> {
    render: &'a Render<'a>,
    go_on: &'a (dyn Fn() -> Result<()> + Sync),
    bins: Bins,
    /// The first sample of the frame at this time, if it was binned ahead.
    ahead: (Option<Time>, Bins),
    film: Film,
    footage: Footage,
    /// When each of a frame's samples is taken, from the frame's own time.
    samples: Vec<Time>,
}

impl<'a> Studio<'a> {
    fn new(render: &'a Render, go_on: &'a (dyn Fn() -> Result<()> + Sync)) -> Result<Self> {
        let spec = render.scene.spec();
        let (count, shutter) =
            spec.post.motion_blur.as_ref().map_or((1, 0.0), |blur| (blur.samples, blur.shutter));
        let samples = (0..count)
            .map(|n| Time::from_seconds(f64::from(n) / f64::from(count) * shutter / spec.fps));
        let film = render.film(render.view.canvas(render.info.width, render.info.height)?)?;
        Ok(Self {
            camera: Camera {
                render,
                go_on,
                bins: Bins::default(),
                ahead: Default::default(),
                film,
                footage: Footage::default(),
                samples: samples.collect(),
            },
            sim: Sim::new(spec),
            later: (spec.seamless && spec.period().is_none())
                .then(|| (Sim::new(spec), Frame::default())),
        })
    }

    fn shoot(&mut self, number: u32, next: Option<u32>, frame: &mut Frame) -> Result<()> {
        let scene = self.camera.render.scene;
        self.camera.shoot(
            &mut self.sim,
            scene.time_of(number),
            next.map(|next| scene.time_of(next)),
            frame,
        )?;
        let faded = f64::from(number) / (f64::from(scene.frame_count()) * CROSS_FADE);
        if let Some((sim, later)) = self.later.as_mut().filter(|_| faded < 1.0) {
            self.camera.shoot(sim, scene.time_of(number + scene.frame_count()), None, later)?;
            cross_fade(later, frame, faded as f32);
        }
        Ok(())
    }
}

impl Camera<'_> {
    fn shoot(
        &mut self,
        sim: &mut Sim,
        time: Time,
        next: Option<Time>,
        frame: &mut Frame,
    ) -> Result<()> {
        let Self { render, go_on, bins, ahead, film, footage, samples } = self;
        render.make_room(frame)?;
        if let Some(canvas) = footage.change(&render.view, film.canvas(), time)? {
            *film = render.film(canvas)?;
        }
        let settings = post_settings(&render.scene.spec().post, render.scale);
        film.adjust(settings).map_err(|exhausted| render.too_large(exhausted))?;
        let advance = |sim: &mut Sim, time| {
            render.timed(|stats| &mut stats.simulate, || sim.advance(time, go_on))
        };
        let grid = film.canvas().grid();
        for (index, &offset) in samples.iter().enumerate() {
            go_on()?;
            advance(sim, time + offset)?;
            render.timed(
                |stats| &mut stats.draw,
                || -> Result<()> {
                    if ahead.0.take_if(|binned| *binned == time).is_some() {
                        std::mem::swap(bins, &mut ahead.1);
                    } else {
                        render.bin(bins, grid, sim, time + offset)?;
                    }
                    if index + 1 < samples.len() {
                        film.expose(bins);
                    }
                    Ok(())
                },
            )?;
        }
        let last = time + samples[samples.len() - 1];
        let develop = || render.timed(|stats| &mut stats.draw, || film.develop(bins, frame));
        let run_on = || {
            let alive = sim.alive(last);
            render.record(|stats| stats.peak_particles = stats.peak_particles.max(alive));
            let Some(next) = next else { return Ok(()) };
            advance(sim, next)?;
            if bins.loads().iter().sum::<usize>() < FEW_DOTS && sim.alive(next) < FEW_DOTS {
                let bin = || render.bin(&mut ahead.1, grid, sim, next);
                // With no room for two frames' bins, there may yet be room for one.
                ahead.0 = render.timed(|stats| &mut stats.draw, bin).ok().map(|()| next);
            }
            Ok(())
        };
        rayon::join(run_on, develop).0
    }
}

fn post_settings(post: &Post, scale: f32) -> composite::Settings {
    composite::Settings {
        exposure: post.exposure,
        tone: post.tone,
        bloom: post.bloom.as_ref().map(|bloom| composite::Bloom {
            threshold: bloom.threshold,
            strength: bloom.strength,
            radius: bloom.radius * scale,
        }),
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
