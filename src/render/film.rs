//! The rasterizer joined to the compositor: a frame's binned samples into its finished pixels.

use crate::{
    Frame,
    base::{
        float_frame::{FloatFrame, Transfer},
        memory::{self, Exhausted},
    },
    composite::{Compositor, Settings},
    raster::{Bins, Canvas, Rasterizer},
};

pub struct Film {
    rasterizer: Rasterizer,
    compositor: Compositor,
    settings: Settings,
    samples: u32,
    tiling: [bool; 2],
}

impl Film {
    /// Each frame is the mean of `samples` drawings.
    pub fn new(canvas: Canvas, settings: Settings, samples: u32) -> Self {
        let tiling = [false; 2];
        let compositor = Compositor::new(&canvas, settings, tiling);
        Self { rasterizer: Rasterizer::new(canvas, samples), compositor, settings, samples, tiling }
    }

    /// The memory that it takes.
    pub fn bytes(canvas: &Canvas, settings: Settings, samples: u32) -> usize {
        let surface = Rasterizer::bytes_a_pixel(samples, settings.reads());
        canvas.grid().pixels() * (surface + Compositor::bytes_a_pixel(canvas, settings))
    }

    /// Lets bloom cross the edges along these axes, unless the backdrop's own would then show a seam.
    pub fn tiling(mut self, axes: [bool; 2]) -> Self {
        self.tiling = axes;
        self.compositor.adjust(self.rasterizer.canvas(), self.settings, axes);
        self
    }

    /// Gives the next frames these settings. It costs nothing if they are the same.
    pub fn adjust(&mut self, settings: Settings) -> Result<(), Exhausted> {
        if settings != self.settings {
            let bytes = |settings| Self::bytes(self.canvas(), settings, self.samples);
            memory::claim(bytes(settings).saturating_sub(bytes(self.settings)))?;
            self.compositor.adjust(self.rasterizer.canvas(), settings, self.tiling);
            self.settings = settings;
        }
        Ok(())
    }

    /// Uses other vector instructions than the CPU's best.
    #[cfg(any(test, feature = "internals"))]
    pub fn with_level(mut self, level: fearless_simd::Level) -> Self {
        (self.rasterizer.level, self.compositor.level) = (level, level);
        self
    }

    pub fn canvas(&self) -> &Canvas {
        self.rasterizer.canvas()
    }

    /// Draws a motion-blur sample other than the frame's last.
    pub fn expose(&mut self, bins: &Bins) {
        self.rasterizer.add_sample(bins);
    }

    /// Draws the frame's last sample and writes the frame, whatever `frame` held before.
    pub fn develop(&mut self, bins: &Bins, frame: &mut Frame) {
        let surface = self.rasterizer.surface(bins, self.settings.reads());
        self.compositor.compose(&surface, frame);
    }

    /// The same with no rounding.
    pub fn develop_floats(&mut self, bins: &Bins, transfer: Transfer) -> FloatFrame {
        let surface = self.rasterizer.surface(bins, self.settings.reads());
        self.compositor.compose_floats(&surface, transfer)
    }
}
