//! One version of the scene as frames: the true ones, and coarse ones for until those are ready.

use super::{
    Subject, coarse,
    performance::Performance,
    prefetch::{Cache, Painter, Png, Prefetcher},
};
use crate::{
    OutputOptions, Renderer, Result, Scene,
    base::pass::Pass,
    render::{Change, passes::PassViewer},
    scene::{Loaded, Source},
};
use serde::Serialize;
use std::{ops::Range, sync::Arc, time::Duration};

/// A run-up to the first frame that takes longer than this is worth a coarse version.
const SLOW_START: Duration = Duration::from_millis(100);

pub struct Playback {
    pub info: Info,
    pub scene: Scene,
    /// Of all that moves the particles, apart from the performance.
    digest: Option<u64>,
    performance: Performance,
    exact: Version,
    coarse: Option<Version>,
    /// How long the first frame took when it was last simulated from the start.
    start: Duration,
}

#[derive(Serialize)]
pub struct Info {
    pub id: u64,
    first: u32,
    end: u32,
    /// The frames before this one need no simulation.
    simulated: u32,
    fps: f64,
    canvas: [u32; 2],
    prewarm: f64,
    has_camera: bool,
    notes: Vec<String>,
}

struct Version {
    /// A clone of the prefetcher's, which shares its snapshots.
    renderer: Renderer,
    prefetcher: Prefetcher,
    simulated: u32,
}

/// What is to be played.
pub struct Request<'a> {
    pub id: u64,
    pub subject: &'a dyn Subject,
    pub source: Source,
    pub performance: &'a Performance,
    pub pass: Pass,
}

impl Playback {
    /// It goes on from what `earlier` has simulated, as far as that still holds.
    pub fn start(request: Request, earlier: Option<&Self>) -> Result<Self> {
        let Request { id, subject, source, performance, pass } = request;
        let change_of = |digest: Option<u64>| {
            let earlier = earlier.filter(|earlier| digest.is_some() && earlier.digest == digest)?;
            match (&earlier.performance, performance) {
                (old, new) if old == new => Some((earlier, Change::Look)),
                // A finished take is played from the start, just as its file will be.
                (old, new) if new.live => Some((earlier, Change::Input(new.goes_on_from(old)?))),
                _ => None,
            }
        };
        let known_length = |loaded: &Loaded| {
            let (earlier, change) = change_of(source.motion_digest(loaded))?;
            let spec = &loaded.spec;
            // Dye that is drawn, and particles that shrink away, end when their look says.
            let hangs_on_look = !spec.fluids.0.is_empty()
                || spec.particle_layers().any(|(_, layer)| layer.grow.is_some());
            (change != Change::Look || !hangs_on_look).then(|| earlier.scene.frame_count())
        };
        let scene = Scene::with_length(source.clone(), &known_length)?;
        let digest = source.motion_digest(scene.loaded());
        let change = change_of(digest)
            .filter(|(earlier, _)| earlier.scene.frame_count() == scene.frame_count());
        let frames = subject.frames(&scene)?;
        let frames = frames[0]..frames[frames.len() - 1] + 1;
        let look = Look { scale: subject.scale(), pass, is_live: performance.live };
        let exact =
            look.version(&scene, frames.clone(), change.map(|(it, change)| (&it.exact, change)))?;
        let start = earlier.map_or(Duration::ZERO, Self::slowness);
        let spec = scene.spec();
        let thins = start > SLOW_START && (spec.seamless || spec.prewarm.seconds() > 0.0);
        let coarse = coarse::of(&scene, thins).and_then(|coarse| {
            let change = change.and_then(|(it, change)| Some((it.coarse.as_ref()?, change)));
            // The last one may have been thinned where this is not.
            let digest = |scene: &Scene| scene.source().motion_digest(scene.loaded());
            let is_alike = |(it, _): &(&Version, _)| digest(it.renderer.scene()) == digest(&coarse);
            look.version(&coarse, frames.clone(), change.filter(is_alike)).ok()
        });
        let info = Info {
            id,
            first: frames.start,
            end: frames.end,
            simulated: exact.simulated,
            fps: spec.fps,
            canvas: [spec.canvas.width, spec.canvas.height],
            prewarm: spec.prewarm.seconds(),
            has_camera: spec.camera.is_some(),
            notes: scene.warnings(),
        };
        Ok(Self { info, scene, digest, performance: performance.clone(), exact, coarse, start })
    }

    /// Makes the next version start afresh.
    pub fn forget_motion(&mut self) {
        self.digest = None;
    }

    fn slowness(&self) -> Duration {
        let is_cold = self.exact.simulated == self.info.first;
        self.exact.prefetcher.cache().first_wait().filter(|_| is_cold).unwrap_or(self.start)
    }

    pub fn frames(&self) -> Frames {
        Frames {
            exact: self.exact.prefetcher.cache(),
            coarse: self.coarse.as_ref().map(|coarse| coarse.prefetcher.cache()),
            simulated: self.exact.simulated,
        }
    }

    pub fn projection(&self, frame: u32) -> Option<[[f64; 3]; 4]> {
        self.exact.renderer.projection(frame)
    }
}

/// How frames are drawn.
struct Look {
    scale: f64,
    pass: Pass,
    is_live: bool,
}

impl Look {
    fn version(
        &self,
        scene: &Scene,
        frames: Range<u32>,
        earlier: Option<(&Version, Change)>,
    ) -> Result<Version> {
        let mut renderer = Renderer::new(scene, self.scale)?;
        let earlier = earlier.map(|(earlier, change)| (&earlier.renderer, change));
        let simulated = renderer.snapshot_all(frames.clone(), earlier);
        let export = scene.spec().export.scaled(self.scale);
        let output = OutputOptions { sheet: false, premultiplied: false, ..export.options() };
        let (pass, options, art) = (self.pass, export.pass_options(&output), output.pixel_art());
        let painter = move |mut renderer: Renderer| -> Painter {
            if pass != Pass::Color {
                let mut viewer = PassViewer::new(renderer, pass, options);
                return Box::new(move |number| viewer.frame(number));
            }
            let mut is_first = true;
            Box::new(move |number| {
                // The next change is likely to be looked at in this same frame.
                if std::mem::take(&mut is_first) {
                    renderer.bookmark(number)?;
                }
                let mut frame = renderer.frame(number)?;
                art.apply(&mut frame);
                Ok(frame)
            })
        };
        // What lies ahead of a performance is about to change.
        let prefetcher = Prefetcher::start(renderer.clone(), frames, !self.is_live, painter);
        Ok(Version { renderer, prefetcher, simulated })
    }
}

/// A playback's frames, for a thread that may wait for them.
pub struct Frames {
    exact: Arc<Cache>,
    coarse: Option<Arc<Cache>>,
    simulated: u32,
}

pub struct Picture {
    pub png: Png,
    pub is_coarse: bool,
}

impl Frames {
    /// `None` if the playback is dropped meanwhile.
    pub fn exact(&self, number: u32) -> Result<Option<Picture>> {
        Ok(self.exact.get(number)?.map(|png| Picture { png, is_coarse: false }))
    }

    /// The true frame if that will not take long, and else a coarse one.
    pub fn soonest(&self, number: u32) -> Result<Option<Picture>> {
        let coarse =
            self.coarse.as_ref().filter(|_| number >= self.simulated && !self.exact.has(number));
        match coarse.map(|coarse| coarse.get(number)) {
            Some(Ok(png)) => {
                // Not sooner, so that the first coarse frame has all the cores.
                self.exact.approach(number);
                Ok(png.map(|png| Picture { png, is_coarse: true }))
            }
            _ => self.exact(number),
        }
    }
}

#[cfg(test)]
mod tests;
