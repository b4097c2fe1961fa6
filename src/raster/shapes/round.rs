//! The shapes that have only a diameter, besides discs: glows, spheres and rings.

use super::disc::{Rim, TINY_RADIUS, tiny_disc};
use super::glow::{LEAST_RADIUS, Light, Profile};
use crate::base::math::{larger, smaller};
use crate::base::simd::{spread_all, unit, with_alpha};
use crate::raster::record::{LEAST_REACH, Record};
use crate::raster::tile::blend::Ink;
use crate::raster::tile::painter::{Bounds, Painter};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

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
    if radius <= TINY_RADIUS {
        return tiny_disc(painter, record, radius, PI * (radius * radius - hole * hole));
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
    if radius <= TINY_RADIUS {
        let [r, g, b, a] = record.color;
        let shaded =
            Record { color: [r * MEAN_SHADE, g * MEAN_SHADE, b * MEAN_SHADE, a], ..*record };
        return tiny_disc(painter, &shaded, radius, PI * radius * radius);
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
