//! Discs that fit one block of four by four pixels, which is what a million particles are.
//!
//! So few samples would make a disc twinkle as it moved, so they are scaled to add up to its area.

use crate::base::simd::{Floats, interleaved, repeat, splat, spread_over_groups, total, unit};
use crate::raster::Blend;
use crate::raster::bins::packed::{MARGIN, PackedLanes, STEPS};
use crate::raster::record::Record;
use crate::raster::tile::painter::Painter;
use crate::raster::tile::{GUARD, STRIDE};
use fearless_simd::{i32x16, prelude::*, u32x16};
use std::f32::consts::PI;

/// Up to this radius, a disc's rim ends within two pixels of its centre.
pub const TINY_RADIUS: f32 = 1.56;

/// From this radius on, coverage is the rim of any larger disc. Below, it is the square of a wider
/// ramp, whose samples keep their centre within 0.07 pixels of the disc's.
const LEAST_RIM_RADIUS: f32 = 1.4;
/// A smaller disc reaches this far and is fainter. Its centre of light then strays least.
const LEAST_REACH: f32 = 1.24;

/// A ramp in the squared distance, for each lane.
struct Ramp<S: Simd> {
    height: Floats<S>,
    slope: Floats<S>,
    /// 0 where the ramp is squared, and 1 where it is not.
    plain: Floats<S>,
}

impl<S: Simd> Ramp<S> {
    #[inline(always)]
    fn new(radius: Floats<S>) -> Self {
        let (simd, squared) = (radius.simd, radius * radius);
        let is_plain = radius.simd_ge(LEAST_RIM_RADIUS);
        let reach = (radius + 0.65).max(LEAST_REACH).min(2.0);
        let foot = is_plain.select(squared + radius, reach * reach);
        let run = is_plain.select(radius + radius, ((foot - squared) * 1.5).min(foot));
        let slope = splat(simd, 1.0) / run;
        let plain = is_plain.select(splat(simd, 1.0), splat(simd, 0.0));
        Self { height: foot * slope, slope, plain }
    }

    /// The coverage, before scaling, where the ramp would be at `level`.
    #[inline(always)]
    fn cover(&self, level: Floats<S>) -> Floats<S> {
        let level = unit(level);
        level * level.max(self.plain)
    }
}

/// Spreads exactly `area` pixels' worth of colour over a disc that fits one block.
#[inline(always)]
pub fn tiny_disc<S: Simd>(painter: &mut Painter<S>, record: &Record, radius: f32, area: f32) {
    // Compiled once, and not into each shape.
    #[inline(never)]
    fn once<S: Simd>(mut painter: Painter<S>, record: &Record, radius: f32, area: f32) {
        painter.simd.vectorize(
            #[inline(always)]
            || {
                let ramp = Ramp::new(painter.splat(radius));
                painter.fill_small(
                    record,
                    #[inline(always)]
                    |at| {
                        let cover = ramp.cover(ramp.height - at.squared() * ramp.slope);
                        (cover * (area / total(cover).max(1e-3))).min(1.0)
                    },
                );
            },
        );
    }
    once(painter.copy(), record, radius, area);
}

/// Sixteen tiny discs, ready to be added or laid over. They are worked out together, a lane each, which
/// leaves each one little more to do than to read and write its pixels.
#[derive(Default)]
#[repr(C, align(64))]
pub struct TinyDiscs {
    /// By row and then by disc: four pixels' coverage times the alpha.
    strengths: [[[f32; 4]; 16]; 4],
    /// Red, green and blue, and whether it hides what is behind.
    colors: [[f32; 4]; 16],
    /// Where each block starts among the tile's pixels.
    corners: [u32; 16],
}

/// A bit for each of sixteen records.
pub struct Kinds {
    /// Tiny discs with a row that is wanted.
    pub ready: u32,
    /// Discs that are not tiny.
    pub larger: u32,
}

impl TinyDiscs {
    /// The blend must be [`Blend::Add`] or [`Blend::Normal`].
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, painter: &Painter<S>, packed: &PackedLanes<S>) -> Kinds {
        let simd = painter.simd;
        let larger = packed.radius.simd_gt(TINY_RADIUS).to_bitmask() as u32;
        // A block starts two pixels before the boundary that is nearest to the centre.
        let (x, y) = (packed.x - STEPS * 3 / 2, packed.y - STEPS * 3 / 2);
        let (column, row) = (x >> STEPS.ilog2(), y >> STEPS.ilog2());
        let rows = painter.rows();
        let wanted =
            row.simd_gt(MARGIN - 4 + rows.start as u32) & row.simd_lt(MARGIN + rows.end as u32);
        let ready = wanted.to_bitmask() as u32 & !larger;
        if ready == 0 {
            return Kinds { ready, larger };
        }
        let unguarded = (MARGIN - GUARD as u32) * (STRIDE as u32 + 1);
        (row * STRIDE as u32 + column - unguarded).store_array(&mut self.corners);

        let radius = packed.radius.min(TINY_RADIUS);
        let ramp = Ramp::new(radius);
        let (across, down) = (drops(x, ramp.slope), drops(y, ramp.slope));
        let mut covers = [across; 4];
        let mut sum = splat(simd, 0.0);
        for (covers, down) in covers.iter_mut().zip(down) {
            for cover in &mut *covers {
                *cover = ramp.cover(ramp.height - down - *cover);
            }
            sum += (covers[0] + covers[1]) + (covers[2] + covers[3]);
        }
        let [red, green, blue, alpha] = packed.color;
        let gain = radius * radius * alpha * PI / sum;
        for (mut covers, out) in covers.into_iter().zip(&mut self.strengths) {
            for cover in &mut covers {
                *cover = (*cover * gain).min(alpha);
            }
            interleaved(covers, out);
        }
        let hides = splat(simd, if painter.blend == Blend::Add { 0.0 } else { 1.0 });
        interleaved([red, green, blue, hides], &mut self.colors);
        Kinds { ready, larger }
    }

    /// Draws those whose bits are set.
    #[inline(always)]
    pub fn draw<S: Simd>(&self, painter: &mut Painter<S>, chosen: u32) {
        // A loop for each blend, so that neither has a branch.
        if painter.blend == Blend::Add {
            self.draw_as(painter, chosen, Blend::Add);
        } else {
            self.draw_as(painter, chosen, Blend::Normal);
        }
    }

    #[inline(always)]
    fn draw_as<S: Simd>(&self, painter: &mut Painter<S>, mut chosen: u32, blend: Blend) {
        let (simd, [a, b, c, d]) = (painter.simd, &self.strengths);
        painter.blend = blend;
        while chosen != 0 {
            let index = chosen.trailing_zeros() as usize % 16;
            chosen &= chosen - 1;
            let (a, b) = (spread_over_groups(simd, a[index]), spread_over_groups(simd, b[index]));
            let (c, d) = (spread_over_groups(simd, c[index]), spread_over_groups(simd, d[index]));
            let block = painter.block_at(self.corners[index] as usize);
            block.add_or_cover(repeat(simd, self.colors[index]), [a, b, c, d]);
        }
    }
}

/// How far the ramp falls along one axis, to each of the four pixels of a block that starts at `steps`.
#[inline(always)]
fn drops<S: Simd>(steps: u32x16<S>, slope: Floats<S>) -> [Floats<S>; 4] {
    let part = (steps & (STEPS - 1)).bitcast::<i32x16<S>>().to_float::<Floats<S>>();
    let part = part * (1.0 / STEPS as f32);
    let mut drops = [part + 1.0, part, part - 1.0, part - 2.0];
    for drop in &mut drops {
        *drop = *drop * *drop * slope;
    }
    drops
}
