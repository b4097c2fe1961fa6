//! Fields that read along a line, of which two make a blur or widen a shape.

use super::Span;
use super::plane::{Field, Plane};
use super::window::Window;
use crate::base::simd::{self, Floats, dispatch};
use crate::raster::Spans;
use fearless_simd::prelude::*;
use std::sync::Arc;

pub struct Sweep {
    plane: Arc<Plane>,
    is_across: bool,
    /// From the middle outwards.
    taps: Vec<f32>,
    /// Takes the greatest value less its tap, and not the sum of each times its tap.
    takes_most: bool,
}

impl Sweep {
    /// The convolution with `taps` and their mirror images, along both axes.
    pub(super) fn sum(plane: Arc<Plane>, taps: Vec<f32>) -> Self {
        Self { plane, is_across: true, taps, takes_most: false }.then_down()
    }

    /// For each pixel, the most that any within `reach` has left when their squared distance is
    /// taken from it. If the plane holds squared radii, this is above 0 inside any of those discs.
    pub fn discs(plane: Arc<Plane>, reach: usize) -> Self {
        let grid = plane.reach.grid;
        let taps =
            (0..=reach.min(grid.width.max(grid.height))).map(|at| (at * at) as f32).collect();
        Self { plane, is_across: true, taps, takes_most: true }.then_down()
    }

    #[inline(always)]
    fn add<S: Simd>(
        &self,
        so_far: Floats<S>,
        before: Floats<S>,
        after: Floats<S>,
        tap: f32,
    ) -> Floats<S> {
        if self.takes_most {
            so_far.max(before.max(after) - tap)
        } else {
            so_far + (before + after) * tap
        }
    }

    fn then_down(self) -> Self {
        let reach = self.plane.reach.grown([self.taps.len() - 1, 0]);
        Self {
            plane: super::shader::stored(&self, &self.plane.pool, reach),
            is_across: false,
            ..self
        }
    }
}

impl Field for Sweep {
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]) {
        let ([xs, ys], reach) = (spans.bounds(), self.taps.len() as isize - 1);
        let (beside, over) = if self.is_across { (reach, 0) } else { (0, reach) };
        let (xs, ys) = (xs.start - beside..xs.end + beside, ys.start - over..ys.end + over);
        let seen = window.show(&self.plane, xs, ys);
        let step = if self.is_across { 1 } else { seen.stride };
        dispatch!(simd::level(), simd => for run in spans.runs() {
            let (x, ys) = run.pixels();
            // Two rows at a time, so that one's sum need not wait for itself. A last odd row is done twice.
            for (y, outs) in ys.clone().step_by(2).zip(out[run.first..][..ys.len()].chunks_mut(2)) {
                let (upper, lower) = (seen.place(x, y), seen.place(x, y + outs.len() as isize - 1));
                let weight = if self.takes_most { 1.0 } else { self.taps[0] };
                let (mut a, mut b) = (seen.at(simd, upper) * weight, seen.at(simd, lower) * weight);
                let mut offset = 0;
                for &tap in &self.taps[1..] {
                    offset += step;
                    a = self.add(a, seen.at(simd, upper - offset), seen.at(simd, upper + offset), tap);
                    b = self.add(b, seen.at(simd, lower - offset), seen.at(simd, lower + offset), tap);
                }
                b.store_array(&mut outs[outs.len() - 1]);
                a.store_array(&mut outs[0]);
            }
        });
    }
}
