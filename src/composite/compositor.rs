//! Takes a frame's surface through bloom and the finish, a patch at a time.

use super::Settings;
use super::bloom::Pyramid;
use super::finish::{Finish, Glow};
use crate::base::cache_lines::prefetch;
use crate::base::float_frame::{FloatFrame, Transfer};
use crate::base::frame::Frame;
use crate::raster::{Backdrop, Canvas, Patch, Reads, Surface};
use fearless_simd::Level;

/// How far ahead of a patch's rows the frame's memory is asked for.
const ROWS_AHEAD: usize = 4;

/// Finishes the surfaces of one canvas.
pub struct Compositor {
    pub level: Level,
    finish: Finish,
    /// The finished backdrop, for tiles that nothing touches: one pixel, or the whole frame.
    blank: Vec<[u8; 4]>,
    bloom: Option<Pyramid>,
}

impl Compositor {
    /// `tiling` is the axes along which the frame repeats.
    pub fn new(canvas: &Canvas, settings: Settings, tiling: [bool; 2]) -> Self {
        let (level, finish) = (crate::base::simd::level(), Finish::new(canvas, &settings));
        let mut compositor = Self { level, finish, blank: Vec::new(), bloom: None };
        compositor.adjust(canvas, settings, tiling);
        compositor
    }

    /// Takes other settings, and keeps its memory.
    pub fn adjust(&mut self, canvas: &Canvas, settings: Settings, tiling: [bool; 2]) {
        let finish = Finish::new(canvas, &settings);
        if finish != self.finish || self.blank.is_empty() {
            let backdrop = canvas.backdrop().pixels();
            self.blank.resize(backdrop.len(), [0; 4]);
            finish.row(self.level, backdrop, None, &mut self.blank);
            self.finish = finish;
        }
        match settings.visible_bloom().filter(|_| canvas.grid().tiles() > 0) {
            Some(bloom) => self.bloom.get_or_insert_default().adjust(canvas, bloom, tiling),
            None => self.bloom = None,
        }
    }

    /// The most memory that it takes for each pixel.
    pub fn bytes_a_pixel(canvas: &Canvas, settings: Settings) -> usize {
        let blank = if matches!(canvas.backdrop(), Backdrop::Picture(_)) { 4 } else { 0 };
        blank + settings.visible_bloom().map_or(0, |_| Pyramid::BYTES_A_PIXEL)
    }

    /// Writes the frame, whatever `frame` held before.
    pub fn compose(&mut self, surface: &Surface, frame: &mut Frame) {
        let (width, height) = (surface.canvas().width(), surface.canvas().height());
        if frame.pixels().len() != surface.canvas().grid().pixels() {
            // Fresh zeros are not written until a tile's thread does that, where `resize` would here.
            *frame = Frame::clear(width, height);
        }
        (frame.width, frame.height) = (width, height);
        if let Some(bloom) = &mut self.bloom {
            bloom.build(self.level, surface);
        }
        surface.for_each_patch(frame.pixels_mut(), &|patch, rows| match self
            .bloom
            .as_ref()
            .filter(|bloom| bloom.reaches(patch.tile))
        {
            None if surface.is_blank(patch) => self.copy_blank(width as usize, patch, rows),
            bloom => self.finish_patch(surface, bloom, patch, rows),
        });
    }

    pub fn compose_floats(&mut self, surface: &Surface, transfer: Transfer) -> FloatFrame {
        let (width, height) = (surface.canvas().width(), surface.canvas().height());
        let mut pixels = vec![[0.0; 4]; surface.canvas().grid().pixels()];
        if let Some(bloom) = &mut self.bloom {
            bloom.build(self.level, surface);
        }
        surface.for_each_patch(&mut pixels, &|patch, mut rows| {
            let bloom = self.bloom.as_ref().filter(|bloom| bloom.reaches(patch.tile));
            surface.read(patch, &mut |light| {
                let mut glow = Glow::default();
                for (out, y) in rows.iter_mut().zip(patch.ys.clone()) {
                    let glow =
                        bloom.map(|bloom| bloom.glow(self.level, patch.xs.start, y, &mut glow));
                    self.finish.float_row(self.level, transfer, light(y), glow, out);
                }
            });
        });
        FloatFrame { width, height, pixels }
    }

    fn finish_patch(
        &self,
        surface: &Surface,
        bloom: Option<&Pyramid>,
        patch: &Patch,
        mut rows: Vec<&mut [[u8; 4]]>,
    ) {
        surface.read(patch, &mut |light| {
            let mut glow = Glow::default();
            for (index, y) in patch.ys.clone().enumerate() {
                prefetch(rows.get(index + ROWS_AHEAD).map_or(&[][..], |row| row));
                let glow = bloom.map(|bloom| bloom.glow(self.level, patch.xs.start, y, &mut glow));
                self.finish.row(self.level, light(y), glow, rows[index]);
            }
        });
    }

    fn copy_blank(&self, width: usize, patch: &Patch, rows: Vec<&mut [[u8; 4]]>) {
        for (out, y) in rows.into_iter().zip(patch.ys.clone()) {
            match self.blank[..] {
                [pixel] => out.fill(pixel),
                _ => out.copy_from_slice(&self.blank[y * width..][patch.xs.clone()]),
            }
        }
    }
}

impl Settings {
    /// Bloom reads a surface once for its bright light, and the finish reads it again.
    pub fn reads(&self) -> Reads {
        if self.visible_bloom().is_some() { Reads::Twice } else { Reads::Once }
    }

    fn visible_bloom(&self) -> Option<super::Bloom> {
        self.bloom.filter(|bloom| bloom.strength > 0.0)
    }
}
