//! Planes read at any place, as an operation of a graph.

use super::{Plane, coding};
use crate::base::color::BlendSpace;
use crate::base::math::{clamp, lerp};
use crate::base::simd;
use crate::formula::Kernel;
use std::sync::Arc;

/// Takes x and y, and gives each plane's value, in straight lines between the pixels' centres. A
/// place past the frame's edge reads the edge.
pub struct Sampler {
    /// They share one reach.
    pub planes: Vec<Arc<Plane>>,
    /// Pixels of the planes for each unit of a place.
    pub scale: f32,
    /// If they are light in this space, and are wanted as a formula's `pixel`.
    pub coded_from: Option<BlendSpace>,
}

impl Kernel for Sampler {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let first = &*self.planes[0];
        let grid = first.reach.grid;
        simd::widest(
            #[inline(always)]
            || {
                for (row, (&x, &y)) in inputs[0].iter().zip(inputs[1]).enumerate() {
                    let (left, right, across) = between(x * self.scale, grid.width);
                    let (top, bottom, down) = between(y * self.scale, grid.height);
                    let (a, b) = (first.find(left, top), first.find(right, top));
                    let (c, d) = (first.find(left, bottom), first.find(right, bottom));
                    for (plane, out) in self.planes.iter().zip(&mut *outputs) {
                        let upper = lerp(plane.at(a), plane.at(b), across);
                        out[row] = lerp(upper, lerp(plane.at(c), plane.at(d), across), down);
                    }
                }
                if let (Some(space), [red, green, blue, alpha]) = (self.coded_from, outputs) {
                    let pixels =
                        red.iter_mut().zip(&mut **green).zip(&mut **blue).zip(&mut **alpha);
                    for (((red, green), blue), alpha) in pixels {
                        let light = [*red, *green, *blue, *alpha];
                        [*red, *green, *blue] = coding::straight(space, light);
                        *alpha = coding::alpha(space, light);
                    }
                }
            },
        );
    }
}

/// The pixels on each side of a place, and how far it is from the first.
#[inline(always)]
fn between(place: f32, count: usize) -> (usize, usize, f32) {
    let place = clamp(place - 0.5, 0.0, (count - 1) as f32);
    let first = place as u32;
    (first as usize, (first as usize + 1).min(count - 1), place - first as f32)
}
