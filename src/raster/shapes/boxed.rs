//! The plain shapes that fill a turned box: ellipses, oval glows, squares, streaks and stars.
//!
//! A side thinner than a pixel is drawn a pixel thick and fainter in proportion, so that it keeps
//! its light and glides.

use super::disc::{TINY_RADIUS, tiny_disc};
use super::glow::{LEAST_RADIUS, Light, Profile};
use crate::base::math::{larger, smaller};
use crate::base::simd::{Floats, splat, unit};
use crate::raster::record::{Record, Turn};
use crate::raster::tile::painter::{Bounds, Offsets, Painter};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// A box's half sides as they are drawn, and the strength that makes up for any widening.
#[derive(Clone, Copy)]
pub struct Sides {
    pub along: f32,
    pub across: f32,
    pub gain: f32,
}

impl Sides {
    #[inline(always)]
    pub fn at_least(least: f32, record: &Record, turn: &Turn) -> Self {
        let (along, across) = (larger(record.radius, least), larger(turn.half_height, least));
        Self { along, across, gain: record.radius * turn.half_height / (along * across) }
    }

    /// With room for anti-aliasing.
    #[inline(always)]
    pub fn bounds(self, record: &Record, turn: &Turn) -> Bounds {
        Bounds::of_box(record, turn, [self.along + 0.5, self.across + 0.5])
    }

    /// The box's own coverage, before `gain`, of points given in its axes.
    #[inline(always)]
    pub fn cover<S: Simd>(self, at: Offsets<S>) -> Floats<S> {
        inside(self.along, at.x.abs()) * inside(self.across, at.y.abs())
    }
}

/// The share of a pixel at `distance` that lies before an edge at `edge`.
#[inline(always)]
fn inside<S: Simd>(edge: f32, distance: Floats<S>) -> Floats<S> {
    unit(splat(distance.simd, edge + 0.5) - distance)
}

/// A box within one pixel shows no direction, and upright its footprint sums to exactly one.
#[inline(always)]
pub fn upright_if_tiny(record: &Record, turn: &Turn) -> Turn {
    let tiny = larger(record.radius, turn.half_height) <= 0.5;
    if tiny { Turn { cos: 1.0, sin: 0.0, ..*turn } } else { *turn }
}

#[inline(always)]
pub fn square<S: Simd>(
    painter: &mut Painter<S>,
    record: &Record,
    turn: &Turn,
    stroke: Option<f32>,
) {
    let turn = &upright_if_tiny(record, turn);
    let outer = Sides::at_least(0.5, record, turn);
    let stroke = stroke.map_or(f32::MAX, |stroke| larger(stroke, 0.0));
    let hole = Sides::at_least(
        0.5,
        &Record { radius: larger(record.radius - stroke, 0.0), ..*record },
        &Turn { half_height: larger(turn.half_height - stroke, 0.0), ..*turn },
    );
    painter.fill(
        outer.bounds(record, turn),
        record.color,
        #[inline(always)]
        |at| {
            let at = at.turned(turn);
            let cover = outer.cover(at) * outer.gain;
            if hole.gain > 0.0 { (cover - hole.cover(at) * hole.gain).max(0.0) } else { cover }
        },
    );
}

/// Coverage falls evenly, along each ray, from an ellipse half a pixel smaller to one half a pixel
/// larger. Unlike an estimate of the distance, that stays well behaved at the tips of a thin one.
#[inline(always)]
pub fn ellipse<S: Simd>(painter: &mut Painter<S>, record: &Record, turn: &Turn) {
    let area = record.radius * turn.half_height;
    if larger(record.radius, turn.half_height) <= 1.0 {
        return tiny_disc(painter, record, area.sqrt(), PI * area);
    }
    let sides = Sides::at_least(0.75, record, turn);
    let outer = [sides.along + 0.5, sides.across + 0.5];
    let inner = [sides.along - 0.5, sides.across - 0.5];
    let (outer_area, inner_area) = (outer[0] * outer[1], inner[0] * inner[1]);
    let drawn_area = (outer_area + inner_area + outer_area.sqrt() * inner_area.sqrt()) / 3.0;
    let thin = smaller(sides.along, sides.across) < TINY_RADIUS;
    let gain = if thin { smaller(area / drawn_area, 1.0) } else { 1.0 };
    let (outer, inner) = (outer.map(f32::recip), inner.map(f32::recip));
    let one = painter.splat(1.0);
    painter.fill(
        sides.bounds(record, turn),
        record.color,
        #[inline(always)]
        |at| {
            let Offsets { x, y } = at.turned(turn);
            let out = Offsets { x: x * outer[0], y: y * outer[1] }.squared().sqrt();
            let within = Offsets { x: x * inner[0], y: y * inner[1] }.squared().sqrt().max(1e-6);
            unit(within * (one - out) / (within - out).max(1e-12)) * gain
        },
    );
}

#[inline(always)]
pub fn glow<S: Simd>(painter: &mut Painter<S>, record: &Record, turn: &Turn) {
    let Sides { along, across, gain } = Sides::at_least(LEAST_RADIUS, record, turn);
    let narrowest = painter.splat(smaller(along, across));
    let profile = Profile::new(narrowest, painter.splat(gain), Light::OF_SPOT);
    let scale = [1.0 / along, 1.0 / across];
    painter.fill(
        Bounds::of_box(record, turn, [along, across]),
        record.color,
        #[inline(always)]
        |at| {
            let Offsets { x, y } = at.turned(turn);
            profile.at(Offsets { x: x * scale[0], y: y * scale[1] }.squared())
        },
    );
}

#[inline(always)]
pub fn streak<S: Simd>(painter: &mut Painter<S>, record: &Record, turn: &Turn) {
    let (half_length, radius) = (record.radius, turn.half_height);
    // The head's centre. A streak at rest is a disc, and the fade sets in as it stretches.
    let head = half_length - radius;
    let fade = smaller(head / radius, 1.0);
    if half_length <= 1.0 {
        let area = (PI * radius + 4.0 * head) * radius * (1.0 - 0.45 * fade);
        return tiny_disc(painter, record, (half_length * radius).sqrt(), area);
    }
    let sides = Sides::at_least(0.5, record, turn);
    let straight = sides.along - sides.across;
    let slope = 1.0 / (half_length + head);
    let (one, head) = (painter.splat(1.0), painter.splat(head));
    painter.fill(
        sides.bounds(record, turn),
        record.color,
        #[inline(always)]
        |at| {
            let Offsets { x, y } = at.turned(turn);
            let distance = Offsets { x: (x.abs() - straight).max(0.0), y }.squared().sqrt();
            let strength = one - unit((head - x) * slope) * fade;
            inside(sides.across, distance) * strength * sides.gain
        },
    );
}

/// More tips than this cannot be told apart from a disc.
const MOST_POINTS: u32 = 1024;

/// A star, or a polygon, which is a star whose notches lie on its sides.
///
/// Mirrors fold the plane onto the wedge between the top tip and the next notch, where one straight
/// edge is left. Within the wedge, x is to the right and y is up.
pub struct Star {
    /// Unit normals that point away from the wedge, the furthest mirror first.
    mirrors: [[f32; 2]; MOST_POINTS.ilog2() as usize],
    mirror_count: usize,
    /// The edge's outward unit normal. The tip is at (0, 1).
    normal: [f32; 2],
    /// At radius 1.
    area: f32,
}

impl Star {
    pub fn polygon(sides: u32) -> Self {
        let sides = sides.clamp(3, MOST_POINTS);
        Self::new(sides, libm::cosf(PI / sides as f32))
    }

    pub fn new(points: u32, inner: f32) -> Self {
        let points = points.clamp(2, MOST_POINTS);
        let inner = smaller(larger(inner, 1e-3), 1.0);
        let wedge = PI / points as f32;
        let mirror_count = (points - 1).ilog2() as usize + 1;
        let mut mirrors = [[0.0; 2]; MOST_POINTS.ilog2() as usize];
        for (doublings, mirror) in mirrors[..mirror_count].iter_mut().rev().enumerate() {
            let (sin, cos) = libm::sincosf(wedge * (1 << doublings) as f32);
            *mirror = [cos, -sin];
        }
        let (sin, cos) = libm::sincosf(wedge);
        let (x, y) = (1.0 - inner * cos, inner * sin);
        let length = (x * x + y * y).sqrt();
        Self { mirrors, mirror_count, normal: [x / length, y / length], area: points as f32 * y }
    }

    #[inline(always)]
    pub fn draw<S: Simd>(&self, painter: &mut Painter<S>, record: &Record, turn: &Turn) {
        if larger(record.radius, turn.half_height) <= TINY_RADIUS {
            let area = self.area * record.radius * turn.half_height;
            return tiny_disc(painter, record, (area / PI).sqrt(), area);
        }
        let sides = Sides::at_least(1.5, record, turn);
        let scale = [1.0 / sides.along, 1.0 / sides.across];
        let (zero, one) = (painter.splat(0.0), painter.splat(1.0));
        painter.fill(
            sides.bounds(record, turn),
            record.color,
            #[inline(always)]
            |at| {
                let at = at.turned(turn);
                let (mut x, mut y) = (at.x.abs() * scale[0], at.y * -scale[1]);
                // The box's x axis is folded too, to tell how a stretched box scales the distance.
                let (mut axis_x, mut axis_y) = (one, zero);
                for &[nx, ny] in &self.mirrors[..self.mirror_count] {
                    let beyond = (x * nx + y * ny).max(0.0) * 2.0;
                    let swing = beyond.simd_gt(0.0).select((axis_x * nx + axis_y * ny) * 2.0, zero);
                    (x, y) = (x - beyond * nx, y - beyond * ny);
                    (axis_x, axis_y) = (axis_x - swing * nx, axis_y - swing * ny);
                }
                let [nx, ny] = self.normal;
                let along = axis_x * nx + axis_y * ny;
                let along = (along * along).min(1.0);
                let slope = along * (scale[0] * scale[0]) + (one - along) * (scale[1] * scale[1]);
                let distance = (x * nx + (y - 1.0) * ny) / slope.sqrt();
                inside(0.0, distance).min(sides.cover(at)) * sides.gain
            },
        );
    }
}
