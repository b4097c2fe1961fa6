//! One picture's way through the stages: simulate, view, bin, draw and develop.
//!
//! While the tiles of one picture are drawn, the next is simulated and, if it is small, binned.

use super::{
    Film, Scene,
    filtering::Setup,
    groups::{self, GroupBuffers, Groups},
    stats::Meter,
    timeline::Timeline,
};
use crate::{
    Error, Frame, Result,
    base::{
        limits,
        memory::{self, Exhausted},
        time::Time,
        wording::flag,
    },
    composite,
    raster::{Bins, Canvas, Grid},
    scene::Spec,
    sim::{GoOn, Sim},
    view::{Footage, View},
};
use std::sync::Arc;

/// A frame with fewer dots than this is binned while the one before is drawn. Its stages are so short
/// that threads would often wait between them, and a second set of bins takes little memory.
const FEW_DOTS: usize = 400_000;

/// What is the same for every picture of a scene at one scale.
pub struct Stages {
    pub scene: Scene,
    pub width: u32,
    pub height: u32,
    pub meter: Meter,
    scale: f32,
    pub view: Arc<View>,
    /// When each of a picture's samples is taken, from the picture's own time.
    shutter: Vec<Time>,
}

/// The memory that one picture after another is drawn in.
pub struct Buffers {
    bins: Bins,
    /// The first sample of the picture at `binned_ahead`.
    next_bins: Bins,
    binned_ahead: Option<Time>,
    groups: GroupBuffers,
    film: Film,
    footage: Footage,
}

impl Stages {
    pub fn new(scene: &Scene, scale: f64) -> Result<Self> {
        let (spec, name) = (scene.spec(), flag("--scale"));
        if !(scale > 0.0 && scale.is_finite()) {
            return Err(Error::input(format!("{name} must be a number above 0, not {scale}")));
        }
        let [width, height] = spec.canvas.scaled(scale);
        if width.max(height) > f64::from(limits::SIDE) {
            return Err(Error::input(format!(
                "{name} {scale} makes the canvas {width}x{height}; the limit is {} a side",
                limits::SIDE
            )));
        }
        let (samples, open) =
            spec.post.motion_blur.as_ref().map_or((1, 0.0), |blur| (blur.samples, blur.shutter));
        let offset = |n| Time::from_seconds(f64::from(n) / f64::from(samples) * open / spec.fps);
        Ok(Self {
            scene: scene.clone(),
            width: width as u32,
            height: height as u32,
            meter: Meter::default(),
            scale: scale as f32,
            view: View::new(spec, scale)?,
            shutter: (0..samples).map(offset).collect(),
        })
    }

    pub fn buffers(&self) -> Result<Buffers> {
        Ok(Buffers {
            bins: Bins::default(),
            next_bins: Bins::default(),
            binned_ahead: None,
            groups: GroupBuffers::default(),
            film: self.film(self.view.canvas(self.width, self.height)?)?,
            footage: Footage::new(self.scene.source().over.is_some()),
        })
    }

    /// Draws the picture at `time` into `frame`, and meanwhile starts on the one at `next`.
    /// Its background is that of `clip_time`.
    pub fn draw(
        &self,
        buffers: &mut Buffers,
        timeline: &mut Timeline,
        times: (Time, Option<Time>),
        clip_time: Time,
        go_on: GoOn,
        frame: &mut Frame,
    ) -> Result<()> {
        self.make_room(frame)?;
        let develop = &mut |film: &mut Film, bins: &Bins| film.develop(bins, frame);
        self.draw_with(buffers, timeline, times, clip_time, go_on, develop)
    }

    /// The same, with `develop` to make a picture of the last sample.
    pub fn draw_with(
        &self,
        buffers: &mut Buffers,
        timeline: &mut Timeline,
        (time, next): (Time, Option<Time>),
        clip_time: Time,
        go_on: GoOn,
        develop: &mut (dyn FnMut(&mut Film, &Bins) + Send),
    ) -> Result<()> {
        let Buffers { bins, next_bins, binned_ahead, groups, film, footage } = buffers;
        if let Some(canvas) = footage.change(&self.view, film.canvas(), clip_time)? {
            *film = self.film(canvas)?;
        }
        let settings = post_settings(self.scene.spec(), time, self.scale);
        film.adjust(settings).map_err(|exhausted| self.too_large(exhausted))?;
        let grid = film.canvas().grid();
        let last = time + self.shutter[self.shutter.len() - 1];
        for (index, &offset) in self.shutter.iter().enumerate() {
            go_on()?;
            if index > 0 {
                self.meter.time(|stats| &mut stats.draw, || film.expose(bins));
            }
            let sim = self.simulate(timeline, time + offset, go_on)?;
            match binned_ahead.take_if(|binned| *binned == time) {
                Some(_) => std::mem::swap(bins, next_bins),
                None => self.bin(bins, groups, grid, sim, time + offset)?,
            }
            // This needs the picture's own background, so it is not done ahead.
            if !self.scene.spec().post.filters.0.is_empty() {
                let showing = self.view.showing(sim, time + offset);
                let setup = Setup::new(&showing, grid);
                let filter = || groups::filter_frame(&setup, film.canvas(), bins, groups);
                self.meter
                    .time(|stats| &mut stats.draw, filter)
                    .map_err(|exhausted| self.too_large(exhausted))?;
            }
        }
        let develop = || self.meter.time(|stats| &mut stats.draw, || develop(film, bins));
        let run_ahead = || {
            let alive = timeline.seek(last, go_on)?.alive(last);
            self.meter.record(|stats| stats.peak_particles = stats.peak_particles.max(alive));
            let Some(next) = next else { return Ok(()) };
            let sim = self.simulate(timeline, next, go_on)?;
            if bins.loads().iter().sum::<usize>() < FEW_DOTS && sim.alive(next) < FEW_DOTS {
                // With no room for two frames' bins, there may yet be room for one.
                *binned_ahead = self.bin(next_bins, groups, grid, sim, next).ok().map(|()| next);
            }
            Ok(())
        };
        rayon::join(run_ahead, develop).0
    }

    pub fn simulate<'t>(
        &self,
        timeline: &'t mut Timeline,
        time: Time,
        go_on: GoOn,
    ) -> Result<&'t Sim> {
        #[cfg(test)]
        let go_on = &|| go_on().inspect(|()| self.meter.record(|stats| stats.ticks += 1));
        self.meter.time(|stats| &mut stats.simulate, || timeline.seek(time, go_on))
    }

    fn bin(
        &self,
        bins: &mut Bins,
        groups: &mut GroupBuffers,
        grid: Grid,
        sim: &Sim,
        time: Time,
    ) -> Result<()> {
        let fill = || Groups::new(self.view.showing(sim, time), grid).bin(bins, groups);
        let filled = self.meter.time(|stats| &mut stats.draw, fill);
        groups.check().map_err(|exhausted| self.too_large(exhausted))?;
        filled.map_err(|exhausted| {
            let what = format!("at {:.3} s, the shapes to draw", time.seconds());
            let fix = match self.scene.spec().gases.0.is_empty() {
                true => "draw fewer or smaller particles, or shorter ribbons and bolts",
                false => "lower a gas's `cells`, or draw fewer or smaller particles",
            };
            exhausted.error(&what, fix)
        })
    }

    fn film(&self, canvas: Canvas) -> Result<Film> {
        let settings = post_settings(self.scene.spec(), Time::ZERO, self.scale);
        let samples = self.shutter.len() as u32;
        memory::claim(Film::bytes(&canvas, settings, samples))
            .map_err(|exhausted| self.too_large(exhausted))?;
        Ok(Film::new(canvas, settings, samples).tiling(self.view.tiling()))
    }

    /// Gives `frame` its pixels, unless it has them.
    pub fn make_room(&self, frame: &mut Frame) -> Result<()> {
        let bytes = self.width as usize * self.height as usize * 4;
        if frame.rgba.len() != bytes {
            memory::claim(bytes).map_err(|exhausted| self.too_large(exhausted))?;
            *frame = Frame::clear(self.width, self.height);
        }
        Ok(())
    }

    pub fn too_large(&self, exhausted: Exhausted) -> Error {
        let fix = format!(
            "lower `canvas` or {}, or do without groups, filters, bloom and motion blur",
            flag("--scale")
        );
        exhausted.error(&format!("frames of {}x{}", self.width, self.height), &fix)
    }
}

/// The time that keyframes and formulas see.
pub fn key_seconds(spec: &Spec, time: Time) -> f64 {
    spec.period().map_or(time, |period| Time(time.0.rem_euclid(period.0))).seconds()
}

pub fn post_settings(spec: &Spec, time: Time, scale: f32) -> composite::Settings {
    let (post, names) = (&spec.post, spec.names());
    let now = names.at(key_seconds(spec, time));
    composite::Settings {
        exposure: post.exposure.at(now),
        tone: post.tone,
        bloom: post.bloom.as_ref().map(|bloom| composite::Bloom {
            threshold: bloom.threshold.at(now),
            strength: bloom.strength.at(now),
            radius: bloom.radius.at(now) * scale,
        }),
    }
}
