//! The shapes that have only a diameter: discs, glows, spheres and rings.

use super::blend::Ink;
use super::glow::{LEAST_RADIUS, Light, Profile};
use super::painter::{Bounds, Offsets, Painter};
use super::record::{LEAST_REACH, Record, larger, smaller};
use super::tile::SPARE_VECTORS;
use crate::simd::{Floats, load, splat, spread_all, total, unit, with_alpha};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// Up to this radius a disc fits one block.
pub const SPECK_RADIUS: f32 = 1.5;

/// A smaller disc is drawn this large and fainter. Its centre of light then strays least.
const LEAST_SPECK_RADIUS: f32 = 0.6;
/// Below this radius, the samples of a rim miss its area by over 2% at some offsets.
const LEAST_PLAIN_RADIUS: f32 = 2.2;

/// A disc's coverage as a ramp in the squared distance. The ramp is a pixel wide, needs no root,
/// and holds exactly the disc's area, where a ramp in the distance holds too much.
#[derive(Clone, Copy)]
struct Rim {
    slope: f32,
    height: f32,
}

impl Rim {
    #[inline(always)]
    fn new(radius: f32) -> Self {
        Self { slope: 0.5 / radius, height: 0.5 + 0.5 * radius }
    }

    #[inline(always)]
    fn cover<S: Simd>(self, squared: Floats<S>) -> Floats<S> {
        unit(splat(squared.simd, self.height) - squared * self.slope)
    }

    /// How many times `cover × (1 − cover)` to add for a small disc's samples to sum to its area.
    /// That leaves its inside solid and its outside clear.
    #[inline(always)]
    fn correction<S: Simd>(self, painter: &Painter<S>, record: &Record) -> f32 {
        let near = [record.x - record.x.floor() + 3.0, record.y - record.y.floor() + 3.0];
        let (mut sum, mut squares) = (painter.splat(0.0), painter.splat(0.0));
        for corner in [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [4.0, 4.0]] {
            let at = Offsets::from(painter.simd, [near[0] - corner[0], near[1] - corner[1]]);
            let cover = self.cover(at.squared());
            (sum, squares) = (sum + cover, squares + cover * cover);
        }
        let sum = total(sum);
        (PI * record.radius * record.radius - sum) / (sum - total(squares))
    }
}

/// The coverage of a disc that fits one block, before it is scaled to the disc's area.
#[inline(always)]
fn cone<S: Simd>(radius: f32, at: Offsets<S>) -> Floats<S> {
    unit(splat(at.x.simd, larger(radius, LEAST_SPECK_RADIUS) + 0.5) - at.squared().sqrt())
}

/// What brings a [`cone`] whose samples add up to `sum` to its area.
#[inline(always)]
fn gain(sum: f32, area: f32) -> f32 {
    area / larger(sum, 1e-3)
}

/// Spreads exactly `area` pixels' worth of colour over a disc that fits one block. So few samples
/// would make it twinkle as it moved, were they not scaled to their sum.
#[inline(always)]
pub fn speck<S: Simd>(painter: &mut Painter<S>, record: &Record, radius: f32, area: f32) {
    // Compiled once, and not into each shape.
    #[inline(never)]
    fn once<S: Simd>(mut painter: Painter<S>, record: &Record, radius: f32, area: f32) {
        painter.simd.vectorize(
            #[inline(always)]
            || {
                painter.fill_small(
                    record,
                    #[inline(always)]
                    |at| {
                        let cone = cone(radius, at);
                        (cone * gain(total(cone), area)).min(1.0)
                    },
                );
            },
        );
    }
    once(painter.copy(), record, radius, area);
}

/// Draws at most [`SPARE_VECTORS`] discs.
#[inline(always)]
pub fn discs<S: Simd>(painter: &mut Painter<S>, mut records: &[Record]) {
    while let Some(first) = records.first() {
        let count = records.iter().take_while(|record| record.radius <= SPECK_RADIUS).count();
        if count == 0 {
            disc(painter, first);
        } else {
            specks(painter, &records[..count]);
        }
        records = &records[count.max(1)..];
    }
}

/// [`speck`] for several discs, a step at a time. One disc's root, sum, division and blend are a
/// chain too long for a CPU to overlap with the next disc's.
#[inline(always)]
fn specks<S: Simd>(painter: &mut Painter<S>, records: &[Record]) {
    let simd = painter.simd;
    let records = &records[..records.len().min(SPARE_VECTORS)];
    let mut corners = [None; SPARE_VECTORS];
    let (mut gains, mut areas) = ([0.0; SPARE_VECTORS], [0.0; SPARE_VECTORS]);
    for (index, record) in records.iter().enumerate() {
        corners[index] = painter.small_corner(record);
        areas[index] = PI * record.radius * record.radius;
    }
    for (index, record) in records.iter().enumerate() {
        if let Some([column, row]) = corners[index] {
            let at = painter.offsets(column, row, [record.x, record.y]);
            cone(record.radius, at).store_array(&mut painter.spare()[index]);
        }
    }
    for (sum, cone) in gains.iter_mut().zip(&painter.spare()[..records.len()]) {
        *sum = total(load(simd, cone));
    }
    // Over all of them, so that it is one vector division.
    for (sum, area) in gains.iter_mut().zip(areas) {
        *sum = gain(*sum, area);
    }
    for (index, record) in records.iter().enumerate() {
        if let Some([column, row]) = corners[index] {
            let cover = (load(simd, &painter.spare()[index]) * gains[index]).min(1.0);
            let ink = Ink::new(simd, painter.blend, record.color);
            painter.block(column, row).fill(&ink, cover);
        }
    }
}

#[inline(always)]
fn disc<S: Simd>(painter: &mut Painter<S>, record: &Record) {
    let radius = record.radius;
    let rim = Rim::new(radius);
    if radius < LEAST_PLAIN_RADIUS {
        let correction = rim.correction(painter, record);
        return painter.fill(
            Bounds::round(record, radius + 0.5),
            record.color,
            #[inline(always)]
            |at| {
                let cover = rim.cover(at.squared());
                cover + (cover - cover * cover) * correction
            },
        );
    }
    let height = painter.splat(rim.height);
    painter.fill_round(
        record,
        radius + 0.5,
        rim.slope,
        #[inline(always)]
        |drop| unit(height - drop),
    );
}

#[inline(always)]
pub fn glow<S: Simd>(painter: &mut Painter<S>, record: &Record) {
    let radius = larger(record.radius, LEAST_RADIUS);
    let scale = 1.0 / (radius * radius);
    let gain = painter.splat(record.radius * record.radius * scale);
    let profile = Profile::new(painter.splat(radius), gain, Light::OF_SPOT);
    if radius <= LEAST_REACH {
        return painter.fill_small(
            record,
            #[inline(always)]
            |at| profile.at(at.squared() * scale),
        );
    }
    painter.fill_round(
        record,
        radius,
        scale,
        #[inline(always)]
        |share| profile.at(share),
    );
}

#[inline(always)]
pub fn ring<S: Simd>(painter: &mut Painter<S>, record: &Record, stroke: f32) {
    let radius = record.radius;
    let hole = larger(radius - larger(stroke, 0.0), 0.0);
    if radius <= SPECK_RADIUS {
        return speck(painter, record, radius, PI * (radius * radius - hole * hole));
    }
    // A band under a pixel wide is drawn wider and fainter.
    let drawn_hole = smaller(hole, radius - 1.0);
    let gain = (radius - hole) * (radius + hole)
        / larger((radius - drawn_hole) * (radius + drawn_hole), 1.0);
    let hole = drawn_hole;
    // A hole too small for a ramp of its own is a shallower one of radius 1.
    let (outer, inner) = (Rim::new(radius), Rim::new(larger(hole, 1.0)));
    let depth = smaller(hole * hole, 1.0);
    painter.fill(
        Bounds::round(record, radius + 0.5),
        record.color,
        #[inline(always)]
        |at| (outer.cover(at.squared()) - inner.cover(at.squared()) * depth).max(0.0) * gain,
    );
}

/// Towards the lamp, and halfway between that and the viewer. The third axis points at the viewer.
const LAMP: [f32; 3] = [-0.45, -0.55, 0.703_56];
const HALFWAY: [f32; 3] = [-0.243_79, -0.297_97, 0.922_92];
const AMBIENT: f32 = 0.1;
const GLINT: f32 = 0.6;
/// The shading's mean over the ball's face.
const MEAN_SHADE: f32 = 0.55;

#[inline(always)]
pub fn sphere<S: Simd>(painter: &mut Painter<S>, record: &Record) {
    let radius = record.radius;
    if radius <= SPECK_RADIUS {
        let [r, g, b, a] = record.color;
        let shaded =
            Record { color: [r * MEAN_SHADE, g * MEAN_SHADE, b * MEAN_SHADE, a], ..*record };
        return speck(painter, &shaded, radius, PI * radius * radius);
    }
    let (rim, scale) = (Rim::new(radius), 1.0 / radius);
    let ink = Ink::new(painter.simd, painter.blend, record.color).color;
    let one = painter.splat(1.0);
    // A glint narrower than a pixel would twinkle, so small balls go without.
    let glint = GLINT * record.color[3] * smaller(radius * 0.25 - 0.375, 1.0);
    painter.blocks(
        Bounds::round(record, radius + 0.5),
        #[inline(always)]
        |block, at| {
            let (x, y) = (at.x * scale, at.y * scale);
            let z = (one - x * x - y * y).max(0.0).sqrt();
            let shade = unit(x * LAMP[0] + y * LAMP[1] + z * LAMP[2]) * (1.0 - AMBIENT) + AMBIENT;
            let mut shine = (x * HALFWAY[0] + y * HALFWAY[1] + z * HALFWAY[2]).max(0.5).min(1.0);
            for _ in 0..5 {
                shine *= shine;
            }
            let (shades, shines) = (spread_all(shade), spread_all(shine * glint));
            let mut colors = [ink; 4];
            for row in 0..4 {
                colors[row] = with_alpha(ink * shades[row] + shines[row], ink);
            }
            block.mix(colors, rim.cover(at.squared()));
        },
    );
}
