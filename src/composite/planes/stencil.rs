//! Fields that read a pixel and its four neighbours.

use super::Span;
use super::plane::{Field, Plane};
use super::window::Window;
use crate::base::simd::{self, Floats, dispatch, splat, unit};
use crate::raster::Spans;
use fearless_simd::prelude::*;
use std::sync::Arc;

pub struct Stencil {
    plane: Arc<Plane>,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Inside(f32),
    Slope([f32; 2]),
}

impl Stencil {
    /// The share of each pixel in which the plane is at least `level`.
    pub fn inside(plane: Arc<Plane>, level: f32) -> Self {
        Self { plane, kind: Kind::Inside(level) }
    }

    /// How much the plane rises along `step`, which is in pixels.
    pub fn slope(plane: Arc<Plane>, step: [f32; 2]) -> Self {
        Self { plane, kind: Kind::Slope(step) }
    }
}

impl Field for Stencil {
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]) {
        let [xs, ys] = spans.bounds();
        let seen = window.show(&self.plane, xs.start - 1..xs.end + 1, ys.start - 1..ys.end + 1);
        dispatch!(simd::level(), simd => for run in spans.runs() {
            let (x, ys) = run.pixels();
            for (y, out) in ys.zip(&mut out[run.first..]) {
                let at = seen.place(x, y);
                let (left, right) = (seen.at(simd, at - 1), seen.at(simd, at + 1));
                let (above, below) = (seen.at(simd, at - seen.stride), seen.at(simd, at + seen.stride));
                let value = match self.kind {
                    Kind::Inside(level) => inside(seen.at(simd, at), level, [left, right], [above, below]),
                    Kind::Slope([x, y]) => (right - left) * (0.5 * x) + (below - above) * (0.5 * y),
                };
                value.store_array(out);
            }
        });
    }
}

/// Takes the distance to the level from the slope towards it. A slope that leads away, as on the
/// inner side of a crisp edge, says nothing of where the level is.
#[inline(always)]
fn inside<S: Simd>(
    value: Floats<S>,
    level: f32,
    [left, right]: [Floats<S>; 2],
    [above, below]: [Floats<S>; 2],
) -> Floats<S> {
    let is_in = value.simd_ge(level);
    let across = is_in.select(value - left.min(right), left.max(right) - value).max(0.0);
    let down = is_in.select(value - above.min(below), above.max(below) - value).max(0.0);
    let (squared, over) = (across * across + down * down, value - level);
    let whole = is_in.select(splat(value.simd, 1.0), splat(value.simd, 0.0));
    let is_near = (over * over * 4.0).simd_lt(squared);
    if !is_near.any_true() {
        return whole;
    }
    is_near.select(unit(over / squared.max(1e-30).sqrt() + 0.5), whole)
}
