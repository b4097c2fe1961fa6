//! How a colour meets the pixels of one block. Knows no shape.
//!
//! A pixel's fourth value is how much of the page behind the frame it hides. Light that is added,
//! screened or multiplied hides nothing, and leaves that value alone.

use super::STRIDE;
use crate::base::simd::{Floats, Quad, load, repeat, splat, spread, spread_all, unit, with_alpha};
use crate::raster::{Blend, Factor};
use fearless_simd::prelude::*;

/// From a block's first pixel to its last.
pub const WINDOW: usize = 3 * STRIDE + 4;
type Window = [[f32; 4]; WINDOW];

/// Four rows of four pixels.
pub struct PixelBlock<'a, S: Simd> {
    simd: S,
    blend: Blend,
    pixels: &'a mut Window,
    /// Those below need not be touched, since they have no coverage.
    rows: i32,
}

/// One colour, made ready for a blend mode.
pub struct Ink<S: Simd> {
    /// Four pixels of it, premultiplied.
    pub color: Floats<S>,
    straight: Floats<S>,
    alpha: f32,
}

impl<S: Simd> Ink<S> {
    #[inline(always)]
    pub fn new(simd: S, blend: Blend, color: [f32; 4]) -> Self {
        let hides = splat(simd, if matches!(blend, Blend::Add) { 0.0 } else { 1.0 });
        let straight = with_alpha(repeat(simd, color), hides);
        Self { color: straight * color[3], straight, alpha: color[3] }
    }
}

impl<'a, S: Simd> PixelBlock<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, blend: Blend, pixels: &'a mut Window) -> Self {
        Self { simd, blend, pixels, rows: 4 }
    }

    #[inline(always)]
    pub fn top(self, rows: i32) -> Self {
        Self { rows, ..self }
    }

    #[inline(always)]
    fn row(&mut self, row: usize) -> &mut Quad {
        self.pixels[row * STRIDE..].as_flattened_mut().first_chunk_mut().expect("rows are whole")
    }

    #[inline(always)]
    fn update(&mut self, change: impl Fn(usize, Floats<S>) -> Floats<S>) {
        let simd = self.simd;
        macro_rules! rows {
            ($($row:literal)*) => {$(
                if $row > 0 && $row >= self.rows {
                    return;
                }
                let pixels = self.row($row);
                change($row, load(simd, pixels)).store_array(pixels);
            )*};
        }
        rows!(0 1 2 3);
    }

    /// Blends one colour, over the share `cover` of each pixel.
    #[inline(always)]
    pub fn fill(self, ink: &Ink<S>, cover: Floats<S>) {
        self.fill_masked(ink, splat(cover.simd, 1.0), cover);
    }

    /// The same with the colour's alpha scaled by `mask`. Only to [`Blend::Factors`] is a clear
    /// colour different from no coverage.
    #[inline(always)]
    pub fn fill_masked(self, ink: &Ink<S>, mask: Floats<S>, edge: Floats<S>) {
        let cover = mask * edge;
        match self.blend {
            Blend::Add => self.add_or_cover(ink.color, spread_all(cover)),
            Blend::Normal => self.add_or_cover(ink.straight, spread_all(cover * ink.alpha)),
            _ => {
                let ([a, b, c, d], color) = (spread_all(mask), ink.color);
                self.mix_rare([color * a, color * b, color * c, color * d], edge);
            }
        }
    }

    /// Adds `color`, or if the blend is not [`Blend::Add`] lays it over, as strongly as each row says.
    #[inline(always)]
    pub fn add_or_cover(mut self, color: Floats<S>, strengths: [Floats<S>; 4]) {
        if self.blend == Blend::Add {
            self.update(
                #[inline(always)]
                |row, old| old + color * strengths[row],
            );
        } else {
            self.update(
                #[inline(always)]
                |row, old| old + (color - old) * strengths[row],
            );
        }
    }

    /// Blends a colour for each pixel, premultiplied, in rows. Each is a multiple of an [`Ink`].
    #[inline(always)]
    pub fn mix(mut self, colors: [Floats<S>; 4], cover: Floats<S>) {
        let covers = spread_all(cover);
        let one = splat(self.simd, 1.0);
        match self.blend {
            Blend::Add => self.update(
                #[inline(always)]
                |row, old| old + colors[row] * covers[row],
            ),
            Blend::Normal => self.update(
                #[inline(always)]
                |row, old| {
                    let new = colors[row] * covers[row];
                    old * (one - spread::<3, S>(new)) + new
                },
            ),
            _ => self.mix_rare(colors, cover),
        }
    }

    /// The modes that few scenes use, compiled once and not into every shape.
    #[cold]
    #[inline(never)]
    fn mix_rare(mut self, colors: [Floats<S>; 4], cover: Floats<S>) {
        let (simd, blend) = (self.simd, self.blend);
        simd.vectorize(
            #[inline(always)]
            || {
                for (row, cover) in spread_all(cover).into_iter().enumerate() {
                    let old = load(simd, self.row(row));
                    let new = covered(blend, colors[row], old);
                    (old * (splat(simd, 1.0) - cover) + new * cover).store_array(self.row(row));
                }
            },
        );
    }
}

/// What becomes of pixels that `color` covers fully.
#[inline(always)]
pub fn covered<S: Simd>(blend: Blend, color: Floats<S>, old: Floats<S>) -> Floats<S> {
    let one = splat(old.simd, 1.0);
    let alpha = spread::<3, S>(color);
    match blend {
        Blend::Add => old + color,
        Blend::Normal => old * (one - alpha) + color,
        Blend::Screen => with_alpha(old + color * (one - old.min(1.0)), old),
        // The limit keeps repeated multiplication by a bright colour finite.
        Blend::Multiply => with_alpha((old * (one - alpha + color)).min(1e12), old),
        Blend::Erase => old * (one - alpha).max(0.0),
        Blend::Count => old + alpha,
        Blend::Factors { source, destination } => {
            let (color, there) = (unit(color), unit(old));
            let kept = weight(destination, color, there);
            let new = unit(color * weight(source, color, there) + there * kept);
            let hides = matches!(
                destination,
                Factor::Zero | Factor::SourceAlpha | Factor::OneMinusSourceAlpha
            );
            with_alpha(new, if hides { one - (one - there) * kept } else { old })
        }
    }
}

#[inline(always)]
fn weight<S: Simd>(factor: Factor, color: Floats<S>, there: Floats<S>) -> Floats<S> {
    let one = splat(color.simd, 1.0);
    match factor {
        Factor::Zero => splat(color.simd, 0.0),
        Factor::One => one,
        Factor::SourceColor => color,
        Factor::OneMinusSourceColor => one - color,
        Factor::SourceAlpha => spread::<3, S>(color),
        Factor::OneMinusSourceAlpha => one - spread::<3, S>(color),
        Factor::DestinationColor => there,
        Factor::OneMinusDestinationColor => one - there,
    }
}
