//! Discs from [`TINY_RADIUS`] up to [`SMALL_RADIUS`], added or laid over, sixteen at a time.
//!
//! Where a disc's blocks lie takes a long chain of steps to work out, and a CPU that has just
//! mispredicted the end of the last disc can do nothing else meanwhile. So that is done for sixteen
//! discs together, a lane each. The picture is that of [`super::disc`].

use super::rim::{self, LEAST_PLAIN_RADIUS, Rim};
use super::tiny::TINY_RADIUS;
use crate::base::simd::{Floats, Quad, interleaved, repeat, splat, spread_all, unit};
use crate::raster::Blend;
use crate::raster::bins::packed::{MARGIN, PackedLanes, STEPS};
use crate::raster::tile::painter::{Offsets, Painter};
use crate::raster::tile::{GUARD, STRIDE};
use fearless_simd::{i32x16, prelude::*};
use std::f32::consts::PI;

/// A larger disc gains more by leaving out its corners.
const SMALL_RADIUS: f32 = 15.5;

#[derive(Default)]
#[repr(C, align(64))]
pub struct SmallDiscs {
    /// Red, green and blue, and whether it hides what is behind.
    colors: [[f32; 4]; 16],
    /// The centre, from the corner of the first block.
    x: Quad,
    y: Quad,
    /// The rim's ramp in the squared distance, and its top, all times the alpha.
    height: Quad,
    slope: Quad,
    alpha: Quad,
    /// The [`rim::correction`], or zero for a disc that needs none.
    correction: Quad,
    /// Where the first block starts among the tile's pixels.
    corner: [i32; 16],
    blocks: [i32; 16],
    rows: [i32; 16],
}

impl SmallDiscs {
    /// Gives a bit for each record that is not too large. The blend must be [`Blend::Add`] or [`Blend::Normal`].
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, painter: &Painter<S>, packed: &PackedLanes<S>) -> u32 {
        let (simd, radius) = (painter.simd, packed.radius.min(SMALL_RADIUS));
        let (x, y): (i32x16<S>, i32x16<S>) = (packed.x.bitcast(), packed.y.bitcast());
        let (x, y) = (x - (MARGIN * STEPS) as i32, y - (MARGIN * STEPS) as i32);
        #[expect(clippy::disallowed_methods, reason = "the radius is bounded")]
        let reach = ((radius * radius + radius).sqrt() * STEPS as f32).to_int::<i32x16<S>>();
        let (rows, width) = (painter.rows(), painter.width());
        let (top, bottom) = (edge(y - reach).max(rows.start), edge(y + reach).min(rows.end));
        let (left, right) = (edge(x - reach).max(0), edge(x + reach).min(width));
        let blocks = (right - left + 3) >> 2;
        // Blocks that start on cache lines are quicker, so they do wherever that takes no more.
        let left = ((left & -4) + (blocks << 2)).simd_ge(right).select(left & -4, left);
        ((top + GUARD as i32) * STRIDE as i32 + left + GUARD as i32).store_array(&mut self.corner);
        blocks.store_array(&mut self.blocks);
        (bottom - top).store_array(&mut self.rows);
        pixels(x - left * STEPS as i32).store_array(&mut self.x);
        pixels(y - top * STEPS as i32).store_array(&mut self.y);

        let [red, green, blue, alpha] = packed.color;
        let Rim { height, slope } = Rim::new(radius);
        (height * alpha).store_array(&mut self.height);
        (slope * alpha).store_array(&mut self.slope);
        alpha.store_array(&mut self.alpha);
        let hides = splat(simd, if painter.blend == Blend::Add { 0.0 } else { 1.0 });
        interleaved([red, green, blue, hides], &mut self.colors);

        let is_small = radius.simd_gt(TINY_RADIUS) & radius.simd_lt(LEAST_PLAIN_RADIUS);
        let mut correction = splat(simd, 0.0);
        if is_small.any_true() {
            let (mut sum, mut squares) = (correction, correction);
            let (across, down) = (drops(x, slope), drops(y, slope));
            for down in down {
                for across in across {
                    let cover = unit(height - down - across);
                    (sum, squares) = (sum + cover, squares + cover * cover);
                }
            }
            let missing = rim::correction(radius * radius * PI, sum, squares);
            correction = is_small.select(missing, correction);
        }
        correction.store_array(&mut self.correction);
        packed.radius.simd_le(SMALL_RADIUS).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn draw<S: Simd>(&self, painter: &mut Painter<S>, index: usize) {
        let index = index % 16;
        let correction = self.correction[index];
        if correction != 0.0 {
            let (plain, squared) = (1.0 + correction, -correction / self.alpha[index]);
            self.walk(
                painter,
                index,
                #[inline(always)]
                |cover| cover * (cover * squared + plain),
            );
        } else {
            self.walk(painter, index, |cover| cover);
        }
    }

    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        painter: &mut Painter<S>,
        index: usize,
        shape: impl Fn(Floats<S>) -> Floats<S>,
    ) {
        let simd = painter.simd;
        let (slope, alpha) = (self.slope[index], self.alpha[index]);
        let color = repeat(simd, self.colors[index]);
        let mut at = Offsets::from(simd, [self.x[index], self.y[index]]);
        // From one block to the next, the ramp's level changes by a step that itself changes evenly.
        let first_level = splat(simd, self.height[index]) - at.x * at.x * slope;
        let (first_step, bend) = ((at.x + 2.0) * (-8.0 * slope), splat(simd, -32.0 * slope));
        let (mut corner, mut rows) = (self.corner[index] as usize, self.rows[index]);
        macro_rules! across {
            ($rows:expr) => {
                let (mut level, mut step) = (first_level - at.y * at.y * slope, first_step);
                for block in 0..self.blocks[index] {
                    let strengths = spread_all(shape(level.max(0.0).min(alpha)));
                    painter
                        .block_at(corner + 4 * block as usize)
                        .top($rows)
                        .add_or_cover(color, strengths);
                    (level, step) = (level + step, step + bend);
                }
            };
        }
        while rows > 3 {
            across!(4);
            (corner, rows, at.y) = (corner + 4 * STRIDE, rows - 4, at.y + 4.0);
        }
        if rows > 0 {
            across!(rows);
        }
    }
}

/// The pixel boundary that is nearest to a place in [`STEPS`].
#[inline(always)]
fn edge<S: Simd>(steps: i32x16<S>) -> i32x16<S> {
    (steps + STEPS as i32 / 2) >> STEPS.ilog2()
}

#[inline(always)]
fn pixels<S: Simd>(steps: i32x16<S>) -> Floats<S> {
    steps.to_float::<Floats<S>>() * (1.0 / STEPS as f32)
}

/// How far the ramp falls along one axis, to each of the six pixels around a place.
#[inline(always)]
fn drops<S: Simd>(steps: i32x16<S>, slope: Floats<S>) -> [Floats<S>; 6] {
    let mut drops = [pixels(steps - edge(steps) * STEPS as i32); 6];
    for (drop, centre) in drops.iter_mut().zip([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]) {
        *drop = (*drop - centre) * (*drop - centre) * slope;
    }
    drops
}
