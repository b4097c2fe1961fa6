//! The solid that a flat primitive stands for: its normal, depth and motion at each pixel.

use crate::{
    base::math::{Vec3, clamp, larger, smaller, vec3},
    raster::{
        Patch, Shape,
        bins::BinRun,
        record::{Joint, reach},
        tile::alone::Area,
    },
};

/// A card that is seen more nearly edge on than this cosine has the depths that it would have at it.
const EDGE_ON: f32 = 0.05;

/// What fills a primitive's box. A ribbon is always a tube.
#[derive(Clone, Copy)]
pub enum Form {
    /// Flat.
    Card,
    /// An ellipsoid that is as deep as the box's shorter side.
    Ball,
    /// A tube along the box, with round ends.
    Capsule,
    /// A tube this many pixels thick, inside the box's ellipse.
    Torus { stroke: f32 },
}

/// What a primitive does not say of itself.
#[derive(Clone, Copy)]
pub struct Mark {
    pub form: Form,
    /// 0 if it is no particle's.
    pub id: u32,
    /// The pixel that it turns about, and the depth there.
    pub pivot: Vec3,
    pub depth: f32,
    /// The depth that a pixel's width stands for.
    pub depth_a_pixel: f32,
    /// The unit vector out of its back. That is along z, unless it is a card that leans.
    pub back: Vec3,
    /// Of its pivot, in pixels a second.
    pub velocity: Vec3,
    /// Shares of its size, and radians about `back`, a second.
    pub growth: f32,
    pub spin: f32,
    /// Whether a ribbon slides along itself, head first, at the speed of `velocity`.
    pub is_trail: bool,
}

/// A primitive at one pixel.
pub struct Spot {
    pub normal: [f32; 3],
    pub motion: [f32; 2],
    pub depth: f32,
    /// One over the pixels that light takes to cross it.
    pub density: f32,
    pub id: u32,
}

pub enum Solid<'a> {
    /// With the unit vector along its width, and its half sides.
    Boxed {
        centre: Vec3,
        axis: Vec3,
        half: [f32; 2],
    },
    Tube(&'a [Joint]),
}

impl<'a> Solid<'a> {
    /// Of the one primitive in `run`.
    pub fn new(run: BinRun<'a>, shape: &Shape, patch: &Patch) -> Self {
        let origin = [patch.xs.start as u32, patch.ys.start as u32];
        let record = run.packed[0].record(run.extents.first(), origin);
        let centre = vec3(record.x, record.y, 0.0);
        if shape.is_round() {
            return Self::Boxed { centre, axis: Vec3::RIGHT, half: [record.radius; 2] };
        }
        let turn = run.extents[0].turn;
        if shape.is_ribbon() {
            let stretch = run.stretches[turn.item as usize];
            return Self::Tube(&run.joints[stretch.start as usize..=stretch.end as usize]);
        }
        let half = [record.radius, turn.half_height];
        Self::Boxed { centre, axis: vec3(turn.cos, turn.sin, 0.0), half }
    }

    /// Holds every pixel that it can colour.
    pub fn area(&self) -> Area {
        let [least, most] = match *self {
            Self::Boxed { centre, axis, half } => {
                let ([along, across], cos, sin) = (half.map(reach), axis.x.abs(), axis.y.abs());
                let out = vec3(along * cos + across * sin, along * sin + across * cos, 0.0);
                [centre - out, centre + out]
            }
            Self::Tube(joints) => {
                let far = vec3(f32::MAX, f32::MAX, 0.0);
                joints.iter().fold([far, far * -1.0], |[least, most], Joint { point, .. }| {
                    let out = reach(0.5 * point.width);
                    [
                        vec3(least.x.min(point.x - out), least.y.min(point.y - out), 0.0),
                        vec3(most.x.max(point.x + out), most.y.max(point.y + out), 0.0),
                    ]
                })
            }
        };
        let between = |low: f32, high: f32| (low + 0.49) as usize..(high + 0.51) as usize;
        Area { xs: between(least.x, most.x), ys: between(least.y, most.y) }
    }

    #[inline(always)]
    pub fn spot(&self, mark: &Mark, [x, y]: [f32; 2]) -> Spot {
        let (pixel, Mark { velocity, back, .. }) = (vec3(x, y, 0.0), *mark);
        let (surface, motion) = match *self {
            Self::Boxed { centre, axis, half } => {
                let (offset, mut arm) = (pixel - centre, pixel - mark.pivot);
                let within = vec3(offset.dot(axis), offset.dot(axis.perpendicular()), 0.0);
                let mut surface = mark.form.at(within, half.map(|side| larger(side, 0.5)));
                surface.normal = surface.normal.turned(axis);
                if back.z < 1.0 {
                    let front = back * if back.z < 0.0 { 1.0 } else { -1.0 };
                    arm.z = arm.dot(front) / larger(-front.z, EDGE_ON);
                    (surface.normal, surface.height) = (front, -arm.z);
                }
                (surface, velocity + arm * mark.growth + back.cross(arm) * mark.spin)
            }
            Self::Tube(joints) => {
                let (surface, tailward) = tube(joints, pixel);
                (surface, if mark.is_trail { tailward * -velocity.length() } else { velocity })
            }
        };
        Spot {
            normal: surface.normal.to_array(),
            motion: [motion.x, motion.y],
            depth: mark.depth - surface.height * mark.depth_a_pixel,
            density: 0.5 / surface.radius,
            id: mark.id,
        }
    }
}

struct Surface {
    normal: Vec3,
    /// In pixels towards the viewer.
    height: f32,
    /// Half the solid's least side.
    radius: f32,
}

impl Surface {
    /// Of a ball, at `offset` from its centre. Beyond its rim, it is as at the rim.
    #[inline(always)]
    fn round(offset: Vec3, radius: f32) -> Self {
        let out = offset * (1.0 / larger(offset.length(), radius));
        let rise = larger(1.0 - out.dot(out), 0.0).sqrt();
        Self { normal: Vec3 { z: -rise, ..out }, height: rise * radius, radius }
    }
}

impl Form {
    /// At a point in the axes of a box with these half sides.
    #[inline(always)]
    fn at(self, point: Vec3, [along, across]: [f32; 2]) -> Surface {
        let radius = smaller(along, across);
        let share = || vec3(point.x / along, point.y / across, 0.0);
        let facing = vec3(0.0, 0.0, -1.0);
        match self {
            Self::Card => Surface { normal: facing, height: 0.0, radius },
            Self::Ball if along == across => Surface::round(point, radius),
            Self::Ball => {
                let Surface { normal: Vec3 { x, y, z }, height, .. } = Surface::round(share(), 1.0);
                let normal = vec3(x * (radius / along), y * (radius / across), z).unit_or(facing);
                Surface { normal, height: height * radius, radius }
            }
            Self::Capsule => {
                let x = point.x - clamp(point.x, radius - along, along - radius);
                Surface::round(Vec3 { x, ..point }, radius)
            }
            Self::Torus { stroke } => {
                let thick = 0.5 * clamp(stroke, 1.0, larger(radius, 1.0));
                let outward = share().unit_or(Vec3::RIGHT);
                let rim = vec3(outward.x * along, outward.y * across, 0.0).length();
                Surface::round(outward * (point.length() - (rim - thick)), thick)
            }
        }
    }
}

/// The surface round the nearest of a ribbon's segments, and that segment's direction.
fn tube(joints: &[Joint], pixel: Vec3) -> (Surface, Vec3) {
    let (mut least, mut nearest) = (f32::MAX, (Vec3::ZERO, 0.0, Vec3::ZERO));
    for (from, to) in joints.iter().zip(&joints[1..]).filter(|(from, _)| from.length > 0.0) {
        let direction = vec3(from.direction[0], from.direction[1], 0.0);
        let offset = pixel - vec3(from.point.x, from.point.y, 0.0);
        let along = clamp(offset.dot(direction), 0.0, from.length);
        let out = offset - direction * along;
        if out.dot(out) < least {
            let width =
                from.point.width + (to.point.width - from.point.width) * along / from.length;
            (least, nearest) = (out.dot(out), (out, width, direction));
        }
    }
    let (out, width, direction) = nearest;
    (Surface::round(out, larger(0.5 * width, 0.5)), direction)
}
