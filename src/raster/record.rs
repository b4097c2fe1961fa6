//! A primitive as the kernels see it: finite and in range.

use super::{Base, RibbonPoint, Shape};
use crate::base::math::{larger, smaller};

/// Positions beyond this are dropped and sizes are cut to a few times it, so that a squared length
/// stays finite and no kernel ever meets a NaN.
pub const FAR: f32 = 1e12;
/// How far a primitive of no size still reaches from its centre.
pub const LEAST_REACH: f32 = 2.0;

/// All that a round shape needs.
#[derive(Clone, Copy)]
pub struct Record {
    pub x: f32,
    pub y: f32,
    /// Half the width.
    pub radius: f32,
    /// With straight alpha.
    pub color: [f32; 4],
}

/// The rest of a shape that is not round.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub half_height: f32,
    pub cos: f32,
    pub sin: f32,
    /// A sprite's cell, or the index of a ribbon's [`Stretch`].
    pub item: u32,
}

/// The part of a ribbon that touches one tile: the segments that start at these joints.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub start: u32,
    pub end: u32,
}

/// A ribbon's point, and the segment from it to the next.
#[derive(Clone, Copy)]
pub struct Joint {
    pub point: RibbonPoint,
    /// The unit vector towards the next joint, and the distance to it; zeros at a ribbon's end.
    pub direction: [f32; 2],
    pub length: f32,
    /// In a shaded ribbon, the share of its length that lies before this joint.
    pub along: f32,
}

impl Shape {
    pub fn is_ribbon(&self) -> bool {
        match self {
            Self::Shaded(shader) => {
                matches!(&shader.base, Base::Drawn(style) if style.shape.is_ribbon())
            }
            _ => matches!(self, Self::Ribbon { .. }),
        }
    }

    /// Whether a [`Record`] describes it without a [`Turn`].
    pub(super) fn is_round(&self) -> bool {
        matches!(self, Self::Disc | Self::Glow | Self::Sphere | Self::Ring { .. })
    }
}

/// How far from its axis a box of this half side can colour a pixel's centre.
#[inline(always)]
pub fn reach(half_side: f32) -> f32 {
    larger(half_side + 0.5, LEAST_REACH)
}

/// Brings a colour into the range that the kernels rely on.
///
/// No channel is quite zero: under many layers of black, a pixel would otherwise decay into
/// denormal numbers, which some CPUs multiply seventy times more slowly.
#[inline(always)]
pub fn tame(color: [f32; 4]) -> [f32; 4] {
    const MOST: [f32; 4] = [1e6, 1e6, 1e6, 1.0];
    std::array::from_fn(|channel| smaller(larger(color[channel], 1e-12), MOST[channel]))
}

/// Whether a primitive with these values can be drawn at all.
#[inline(always)]
pub fn is_drawable(x: f32, y: f32, width: f32, [r, g, b, a]: [f32; 4]) -> bool {
    // Zero times a value is zero unless that value is infinite or NaN.
    let finite = width * 0.0 + r * 0.0 + g * 0.0 + b * 0.0 + a * 0.0 == 0.0;
    finite & (x.abs() <= FAR) & (y.abs() <= FAR)
}
