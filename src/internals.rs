//! The stages, opened to the benchmarks. Nothing here is a stable interface.

pub use crate::base::color::BlendSpace;
pub use crate::base::simd::{levels, widest};
pub use crate::composite::{Bloom, Settings, Tone};
pub use crate::encode::png_bytes;
pub use crate::raster::{
    Backdrop, Bins, Blend, Canvas, Chunk, Primitives, RibbonPoint, Run, Shape, Style, Texture,
};
pub use crate::render::Film;
pub use crate::sim::fluid::{Config as FluidConfig, Fluid, Splat, Wall};

use crate::base::time::Time;
use crate::plan::Plan;
use crate::scene::Spec;
use crate::sim::Sim;
use crate::sim::sample::{Sample, sample_ranges};
use crate::view::View;
use rayon::prelude::*;

/// A frame of the given sRGB bytes, with straight alpha.
pub fn frame(width: u32, height: u32, rgba: Vec<u8>) -> crate::Frame {
    assert_eq!(rgba.len(), width as usize * height as usize * 4);
    crate::Frame { width, height, rgba }
}

pub fn shipped_names() -> impl Iterator<Item = &'static str> {
    crate::scene::shipped::SCENES.iter().map(|scene| scene.name)
}

/// A scene's simulation, with nothing drawn.
pub struct Simulation<'a>(Sim, &'a Spec);

impl<'a> Simulation<'a> {
    pub fn new(scene: &'a crate::Scene) -> Self {
        Self(Sim::new(&Plan::new(scene.spec())), scene.spec())
    }

    /// Runs in the thread pool, as it does in a render.
    pub fn advance(&mut self, seconds: f64) {
        let time = Time::from_seconds(seconds);
        rayon::scope(|_| self.0.advance(time, &|| Ok(()))).expect("the scene is within the limits");
    }

    /// Turns the state at this moment into primitives and bins them, each time that it is called.
    pub fn binner(&self, seconds: f64) -> impl FnMut() + Send {
        const FITS: &str = "the scene fits in memory";
        let (view, mut bins) = (View::new(self.1, 1.0).expect(FITS), Bins::default());
        let canvas = view.canvas(self.1.canvas.width, self.1.canvas.height).expect(FITS);
        move || {
            bins.fill(
                canvas.grid(),
                &view
                    .showing(&self.0, Time::from_seconds(seconds))
                    .picture(view.stack())
                    .expect(FITS),
            )
        }
    }

    /// Works out the position and velocity of every particle of the first layer.
    pub fn locate(&self, seconds: f64) {
        let (system, time) = (self.0.system(0).expect("particles"), Time::from_seconds(seconds));
        system.store.blocks.par_iter().for_each_init(Sample::default, |sample, block| {
            for rows in sample_ranges(block) {
                sample.read(&system.plan().locate, system, block, rows, time, &self.0.tick);
                std::hint::black_box(&mut *sample);
            }
        });
    }
}
