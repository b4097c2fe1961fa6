//! A primitive as the bins hold it. A frame of small particles is bound by memory, so that is
//! sixteen bytes, and only a shape that is large or not round has more.

use crate::base::math::{larger, smaller};
use crate::base::simd::{Floats, planes};
use crate::raster::record::{Record, Turn, tame};
use fearless_simd::{prelude::*, u32x16};

/// The largest radius that a [`Packed`] holds by itself.
pub const MOST_PACKED_RADIUS: f32 = 32.0;
/// Steps of a record's place in a pixel.
pub const STEPS: u32 = 256;
/// A record's centre is never this far to the left of its tile, or above it.
pub const MARGIN: u32 = 64;

/// After a list of records, so that sixteen can be loaded from any place in it.
pub const SPARE_RECORDS: usize = 15;

/// In place of a radius: the record's [`Extent`] has that, and the centre.
const SEE_EXTENT: u32 = 0xffff;

/// Four words: the centre's x and y, the alpha, red and green, then blue and the radius.
///
/// The centre is in [`STEPS`] and wraps every 256 pixels; the tile tells which 256 are meant.
/// Colours and the radius are [`short`] floats, within an eighth of an 8-bit level of their values.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Packed([u32; 4]);

/// The rest of a shape that is large or not round.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
    pub turn: Turn,
}

/// The bits of 2⁻⁴⁰, where short floats begin.
const SHORT_ZERO: u32 = 87 << 23;

/// A number from 2⁻⁴⁰ to 2²³ as six bits of exponent and ten of fraction.
#[inline(always)]
fn short(value: f32) -> u32 {
    (value.to_bits() - SHORT_ZERO + (1 << 12)) >> 13
}

#[inline(always)]
fn long(short: u32) -> f32 {
    f32::from_bits((short << 13) + SHORT_ZERO)
}

/// A colour's red, green and blue in half the room, and as exact as the bins keep them.
#[derive(Clone, Copy)]
pub struct ShortRgb([u16; 3]);

impl ShortRgb {
    pub fn new(color: [f32; 4]) -> Self {
        let [r, g, b, _] = tame(color);
        Self([r, g, b].map(|channel| short(channel) as u16))
    }

    pub fn with_alpha(self, alpha: f32) -> [f32; 4] {
        let [r, g, b] = self.0.map(|channel| long(channel.into()));
        [r, g, b, alpha]
    }
}

/// What to take from a record's place to count it from [`MARGIN`] before a tile's edge at `origin`.
#[inline(always)]
fn bias(origin: u32) -> u32 {
    origin.wrapping_sub(MARGIN).wrapping_mul(STEPS)
}

impl Packed {
    /// A round shape. Its place means something only if it is near the canvas.
    #[inline(always)]
    pub fn round(x: f32, y: f32, radius: f32, color: [f32; 4]) -> Self {
        // Beside 2¹⁵ + 2¹², the low bits of a float count 256ths.
        let steps = |at: f32| (at + 36_864.0).to_bits();
        let code = short(smaller(larger(radius, 1e-12), MOST_PACKED_RADIUS));
        let radius = if radius > MOST_PACKED_RADIUS { SEE_EXTENT } else { code };
        let [r, g, b, a] = tame(color);
        Self([
            steps(x) & 0xffff | steps(y) << 16,
            a.to_bits(),
            short(r) | short(g) << 16,
            short(b) | radius << 16,
        ])
    }

    /// A shape that has an [`Extent`].
    pub fn with_extent(color: [f32; 4]) -> Self {
        Self::round(0.0, 0.0, f32::MAX, color)
    }

    /// The same for a shaded one, whose values start at this place in its chunk's. That takes the
    /// word of the centre, which its extent has.
    pub fn with_values(mut self, first: u32) -> Self {
        self.0[0] = first;
        self
    }

    pub fn first_value(self) -> usize {
        self.0[0] as usize
    }

    /// As it is drawn in the tile whose corner is at `origin`.
    #[inline(always)]
    pub fn record(self, extent: Option<&Extent>, origin: [u32; 2]) -> Record {
        let [place, alpha, red_green, blue_radius] = self.0;
        let [r, g, b] = [red_green & 0xffff, red_green >> 16, blue_radius & 0xffff].map(long);
        let color = [r, g, b, f32::from_bits(alpha)];
        if let Some(&Extent { x, y, radius, .. }) =
            extent.filter(|_| blue_radius >> 16 == SEE_EXTENT)
        {
            return Record { x, y, radius, color };
        }
        let at = |steps: u32, origin: u32| {
            let steps = (steps.wrapping_sub(bias(origin)) & 0xffff).wrapping_add(bias(origin));
            steps as i32 as f32 * (1.0 / STEPS as f32)
        };
        let radius = long(blue_radius >> 16);
        Record { x: at(place, origin[0]), y: at(place >> 16, origin[1]), radius, color }
    }
}

/// Sixteen records, each in a lane.
pub struct PackedLanes<S: Simd> {
    /// In [`STEPS`], from [`MARGIN`] before the tile's corner.
    pub x: u32x16<S>,
    pub y: u32x16<S>,
    /// Huge for a record that has an extent.
    pub radius: Floats<S>,
    pub color: [Floats<S>; 4],
}

impl<S: Simd> PackedLanes<S> {
    #[inline(always)]
    pub fn load(simd: S, packed: &[Packed; 16], origin: [u32; 2]) -> Self {
        #[inline(always)]
        fn four<S: Simd>(simd: S, packed: &[Packed]) -> Floats<S> {
            let words = [packed[0].0, packed[1].0, packed[2].0, packed[3].0];
            u32x16::from_slice(simd, words.as_flattened()).bitcast()
        }
        #[inline(always)]
        fn long<S: Simd>(short: u32x16<S>) -> Floats<S> {
            ((short << 13) + SHORT_ZERO).bitcast()
        }
        let (a, b) = (four(simd, packed), four(simd, &packed[4..]));
        let [place, alpha, red_green, blue_radius] =
            planes([a, b, four(simd, &packed[8..]), four(simd, &packed[12..])]);
        let place: u32x16<S> = place.bitcast();
        let (red_green, blue_radius): (u32x16<S>, u32x16<S>) =
            (red_green.bitcast(), blue_radius.bitcast());
        let (red, green) = (long(red_green & 0xffff), long(red_green >> 16));
        Self {
            x: (place - bias(origin[0])) & 0xffff,
            y: ((place >> 16) - bias(origin[1])) & 0xffff,
            radius: long(blue_radius >> 16),
            color: [red, green, long(blue_radius & 0xffff), alpha],
        }
    }
}
