//! A Gaussian blur whose cost does not follow its radius: it halves the plane until the Gaussian is
//! a few pixels wide, less the blur that halving and doubling add by themselves.

use super::plane::{Field, Plane};
use super::shader::stored;
use super::window::{Seen, Window};
use super::{SPAN, Span, Sweep};
use crate::base::simd::{self, Floats, dispatch};
use crate::composite::taps::gaussian;
use crate::raster::{Grid, Spans};
use fearless_simd::prelude::*;
use std::sync::Arc;

/// A Gaussian of a greater variance is made at half the size, where it is still over a pixel wide.
const MOST_VARIANCE: f32 = 6.5;
/// In the larger plane's pixels, what one halving and one doubling add.
const RESIZING_VARIANCE: f32 = 1.5;
/// In standard deviations. In linear light, a cut at three would show.
const TAIL: f32 = 3.75;

/// `deviation` is in pixels.
pub fn blurred(plane: Arc<Plane>, deviation: f32) -> Arc<dyn Field> {
    with_variance(plane, deviation * deviation)
}

fn with_variance(plane: Arc<Plane>, variance: f32) -> Arc<dyn Field> {
    if variance < 0.01 {
        return plane;
    }
    if variance <= MOST_VARIANCE {
        let reach = (TAIL * variance.sqrt()).round().max(1.0) as usize;
        return Arc::new(Sweep::sum(plane, gaussian(variance, reach, 1.0)));
    }
    let (Grid { width, height }, pool) = (plane.reach.grid, plane.pool.clone());
    let grid = Grid { width: width.div_ceil(2), height: height.div_ceil(2) };
    let reach =
        plane.reach.mapped(grid, &|rect| rect.map(|all| (all.start - 1) / 2..all.end / 2 + 1));
    let half = stored(&Halved(plane), &pool, reach);
    let variance = (variance - RESIZING_VARIANCE) / 4.0;
    let reach = half.reach.grown([(TAIL * variance.sqrt()).round() as usize; 2]);
    Arc::new(Doubled(stored(&*with_variance(half, variance), &pool, reach)))
}

/// By weights of 1, 3, 3 and 1. The plain mean of two would make a moving point waver.
struct Halved(Arc<Plane>);

impl Field for Halved {
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]) {
        #[inline(always)]
        fn across<S: Simd>(simd: S, seen: Seen, x: isize, y: isize) -> Floats<S> {
            let at = seen.place(x, y);
            let (a, b) = seen.at(simd, at - 1).deinterleave(seen.at(simd, at + SPAN - 1));
            let (c, d) = seen.at(simd, at + 1).deinterleave(seen.at(simd, at + SPAN + 1));
            a + d + (b + c) * 3.0
        }
        let [xs, ys] = spans.bounds().map(|all| 2 * all.start - 1..2 * all.end + 1);
        let seen = window.show(&self.0, xs, ys);
        dispatch!(simd::level(), simd => for run in spans.runs() {
            let (x, ys) = run.pixels();
            let mut a = across(simd, seen, 2 * x, 2 * ys.start - 1);
            let mut b = across(simd, seen, 2 * x, 2 * ys.start);
            for (y, out) in ys.zip(&mut out[run.first..]) {
                let (c, d) = (across(simd, seen, 2 * x, 2 * y + 1), across(simd, seen, 2 * x, 2 * y + 2));
                ((a + d + (b + c) * 3.0) * (1.0 / 64.0)).store_array(out);
                (a, b) = (c, d);
            }
        });
    }
}

/// In straight lines between the pixels' centres.
struct Doubled(Arc<Plane>);

impl Field for Doubled {
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]) {
        #[inline(always)]
        fn across<S: Simd>(simd: S, seen: Seen, at: usize) -> Floats<S> {
            let middle = seen.at(simd, at) * 3.0;
            (middle + seen.at(simd, at - 1)).interleave(middle + seen.at(simd, at + 1)).0
        }
        // Half of each load goes unused, and must be there all the same.
        let ([xs, ys], spare) = (spans.bounds(), SPAN as isize / 2);
        let (xs, ys) =
            (xs.start / 2 - 1..xs.end / 2 + 1 + spare, (ys.start - 1) >> 1..ys.end / 2 + 1);
        let seen = window.show(&self.0, xs, ys);
        dispatch!(simd::level(), simd => for run in spans.runs() {
            let (x, ys) = run.pixels();
            // Each odd row lies between two of the smaller plane's, and so does the next.
            let mut at = seen.place(x / 2, (ys.start + 1) / 2);
            let (mut upper, mut lower) = (across(simd, seen, at - seen.stride), across(simd, seen, at));
            for (y, out) in ys.clone().zip(&mut out[run.first..]) {
                if y % 2 == 1 && y > ys.start {
                    at += seen.stride;
                    (upper, lower) = (lower, across(simd, seen, at));
                }
                let (near, far) = if y % 2 == 1 { (upper, lower) } else { (lower, upper) };
                ((near * 3.0 + far) * (1.0 / 16.0)).store_array(out);
            }
        });
    }
}
