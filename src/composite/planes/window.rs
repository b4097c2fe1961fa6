//! A copy of part of a plane, in plain rows, for the fields that read neighbours.

use super::{Plane, SPAN, Span};
use crate::base::cache_lines::Aligned;
use crate::base::simd::{self, Floats, load};
use crate::composite::taps::mirrored;
use crate::raster::TILE_HEIGHT;
use fearless_simd::Simd;
use std::ops::Range;

/// Past the frame's edges it sees the plane mirrored. That keeps a blur's light in the frame, and
/// gives a shape that the frame cuts no edge there.
#[derive(Default)]
pub struct Window(Aligned);

/// What a window shows.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    floats: &'a [f32],
    /// Its first pixel.
    corner: [isize; 2],
    /// Floats from one row to the next.
    pub stride: usize,
}

impl<'a> Seen<'a> {
    /// Where a pixel of the frame is.
    #[inline(always)]
    pub fn place(self, x: isize, y: isize) -> usize {
        (y - self.corner[1]) as usize * self.stride + (x - self.corner[0]) as usize
    }

    /// The sixteen pixels from a place on.
    #[inline(always)]
    pub fn at<S: Simd>(self, simd: S, place: usize) -> Floats<S> {
        load(simd, self.floats[place..place + SPAN].try_into().expect("sixteen"))
    }

    /// Those, with this many more on each side.
    #[inline(always)]
    pub fn around(self, place: usize, more: usize) -> &'a [f32] {
        &self.floats[place - more..place + SPAN + more]
    }
}

impl Window {
    /// Shows at least these pixels.
    #[inline(never)]
    pub(super) fn show(&mut self, plane: &Plane, xs: Range<isize>, ys: Range<isize>) -> Seen<'_> {
        const WIDTH: isize = SPAN as isize;
        let columns = xs.start.div_euclid(WIDTH)..(xs.end - 1).div_euclid(WIDTH) + 1;
        // An odd stride spreads a column over the cache's sets.
        let (grid, stride) = (plane.reach.grid, columns.len() | 1);
        if self.0.len() < stride * ys.len() * SPAN {
            self.0 = Aligned::new(2 * stride * ys.len() * SPAN);
        }
        let out: &mut [Span] = self.0.as_chunks_mut().0;
        simd::widest(
            #[inline(always)]
            || {
                let mut y = ys.start;
                while y < ys.end {
                    let row = mirrored(y, grid.height);
                    let in_strip = (TILE_HEIGHT - row % TILE_HEIGHT).min(grid.height - row);
                    let count =
                        if row as isize == y { in_strip.min((ys.end - y) as usize) } else { 1 };
                    let out = &mut out[(y - ys.start) as usize * stride..][..count * stride];
                    for (index, column) in columns.clone().enumerate() {
                        copy(plane, column, row..row + count, &mut out[index..], stride);
                    }
                    y += count as isize;
                }
            },
        );
        Seen { floats: &self.0, corner: [columns.start * WIDTH, ys.start], stride: stride * SPAN }
    }
}

/// Writes rows of one strip to every `stride`th span of `out`.
#[inline(always)]
fn copy(plane: &Plane, column: isize, ys: Range<usize>, out: &mut [Span], stride: usize) {
    let width = plane.reach.grid.width;
    let first = column * SPAN as isize;
    let ends = [first, first + SPAN as isize - 1].map(|x| mirrored(x, width));
    if ends[0] / SPAN != ends[1] / SPAN || ends[0].abs_diff(ends[1]) != SPAN - 1 {
        return copy_pixels(plane, first, ys, out, stride);
    }
    let (mut rows, stored) = plane.stored(ends[0] / SPAN, ys.clone());
    if stored.len() < ys.len() {
        (0..ys.len()).for_each(|row| out[row * stride] = [0.0; SPAN]);
    }
    for span in stored {
        let out = &mut out[rows.trailing_zeros() as usize * stride];
        *out = *span;
        if ends[0] > ends[1] {
            out.reverse();
        }
        rows &= rows - 1;
    }
}

/// The same for spans that are made of several of the plane's.
#[inline(never)]
fn copy_pixels(plane: &Plane, first: isize, ys: Range<usize>, out: &mut [Span], stride: usize) {
    (0..ys.len()).for_each(|row| out[row * stride] = [0.0; SPAN]);
    for (lane, x) in (first..).take(SPAN).enumerate() {
        let x = mirrored(x, plane.reach.grid.width);
        let (mut rows, stored) = plane.stored(x / SPAN, ys.clone());
        for span in stored {
            out[rows.trailing_zeros() as usize * stride][lane] = span[x % SPAN];
            rows &= rows - 1;
        }
    }
}
