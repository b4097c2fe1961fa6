//! Fields that read along a row and then down a column, which blurs or widens a shape.

use super::plane::{Field, Plane};
use super::window::{Seen, Window};
use super::{Reach, SPAN, Span};
use crate::base::cache_lines::Aligned;
use crate::base::simd::{self, Floats, dispatch, load};
use crate::composite::taps::mirrored;
use crate::raster::{Spans, TILE_HEIGHT};
use fearless_simd::prelude::*;
use std::sync::Arc;

/// Up to this many taps, a tile sweeps along the rows above and below it too, which is quicker than
/// writing a plane between the two sweeps and reading it back.
const MOST_TAPS_AT_ONCE: usize = 16;

pub struct Sweep {
    plane: Arc<Plane>,
    /// Where a sweep along the rows can give anything. With none, the plane has had that sweep.
    across: Option<Reach>,
    /// From the middle outwards.
    taps: Vec<f32>,
    /// How many of them are taken above and below a pixel.
    over: usize,
    /// Takes the greatest value less its tap, and not the sum of each times its tap.
    takes_most: bool,
}

impl Sweep {
    /// The convolution with `taps` and their mirror images, along both axes.
    pub(super) fn sum(plane: Arc<Plane>, taps: Vec<f32>) -> Self {
        Self::new(plane, taps, false)
    }

    /// For each pixel, the most that any within `reach` has left when their squared distance is
    /// taken from it. If the plane holds squared radii, this is above 0 inside any of those discs.
    pub fn discs(plane: Arc<Plane>, reach: usize) -> Self {
        let grid = plane.reach.grid;
        let taps =
            (0..=reach.min(grid.width.max(grid.height))).map(|at| (at * at) as f32).collect();
        Self::new(plane, taps, true)
    }

    fn new(plane: Arc<Plane>, taps: Vec<f32>, takes_most: bool) -> Self {
        let over = taps.len() - 1;
        let across = Some(plane.reach.grown([over, 0]));
        let whole = Self { plane, across, taps, over, takes_most };
        if over <= MOST_TAPS_AT_ONCE {
            return whole;
        }
        let first = Self { over: 0, ..whole };
        let reach = first.plane.reach.grown([over, 0]);
        let plane = super::shader::stored(&first, &first.plane.pool, reach);
        Self { plane, across: None, over, ..first }
    }

    /// Sweeps a line whose places are `step` floats apart, and whose middle is the span's own.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, line: &[f32], step: usize) -> Floats<S> {
        #[inline(always)]
        fn first<S: Simd>(simd: S, floats: &[f32]) -> Floats<S> {
            load(simd, floats.first_chunk().expect("a span"))
        }
        let middle = (line.len() - SPAN) / 2;
        let (mut so_far, mut offset) = (first(simd, &line[middle..]), 0);
        if !self.takes_most {
            so_far *= self.taps[0];
        }
        for &tap in &self.taps[1..] {
            offset += step;
            let before = first(simd, &line[middle - offset..]);
            let after = first(simd, &line[middle + offset..]);
            so_far = match self.takes_most {
                true => so_far.max(before.max(after) - tap),
                false => so_far + (before + after) * tap,
            };
        }
        so_far
    }

    /// A span after the sweep along its row.
    #[inline(always)]
    fn swept<S: Simd>(&self, simd: S, seen: Seen, x: isize, y: isize) -> Floats<S> {
        let is_lit = |reach: &Reach| reach.holds(x as usize / SPAN, mirrored(y, reach.grid.height));
        if self.across.as_ref().is_some_and(is_lit) {
            self.along(simd, seen.around(seen.place(x, y), self.taps.len() - 1), 1)
        } else {
            seen.at(simd, seen.place(x, y))
        }
    }
}

impl Field for Sweep {
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]) {
        let ([xs, ys], over) = (spans.bounds(), self.over as isize);
        let beside = if self.across.is_some() { self.taps.len() as isize - 1 } else { 0 };
        let (xs, ys) = (xs.start - beside..xs.end + beside, ys.start - over..ys.end + over);
        let seen = window.show(&self.plane, xs, ys);
        let mut column = Aligned::new((TILE_HEIGHT + 2 * self.over) * SPAN);
        dispatch!(simd::level(), simd => for run in spans.runs() {
            let (x, ys) = run.pixels();
            let out = &mut out[run.first..][..ys.len()];
            for (y, span) in (ys.start - over..ys.end + over).zip(column.as_chunks_mut().0) {
                self.swept(simd, seen, x, y).store_array(span);
            }
            if over == 0 {
                out.copy_from_slice(&column.as_chunks().0[..ys.len()]);
                continue;
            }
            for (row, out) in out.iter_mut().enumerate() {
                let line = &column[row * SPAN..][..(2 * self.over + 1) * SPAN];
                self.along(simd, line, SPAN).store_array(out);
            }
        });
    }
}
