//! What a filter works with: a pixel's light, and the operations that read its neighbours.

use super::{PerPixel, Pictured, Srgba};
use crate::{
    base::color::BlendSpace,
    formula::Number,
    scene::{Computed, KeyFormula, instant::Instant},
};
use std::ops::{Add, Mul};

/// A pixel as the rasterizer has it: premultiplied, in the blend space, and with its coverage last.
/// Added light has no coverage.
#[derive(Clone, Copy)]
pub struct Light<'g>(pub [Number<'g>; 4]);

impl<'g> Light<'g> {
    pub fn coverage(self) -> Number<'g> {
        self.0[3]
    }

    /// The least coverage with which a colour no brighter than white gives this light.
    pub fn opacity(self) -> Number<'g> {
        let [red, green, blue, coverage] = self.0;
        red.max(green).max(blue).max(coverage).min(1.0)
    }

    /// 1 where anything is drawn, and else 0.
    pub fn presence(self) -> Number<'g> {
        self.opacity().above(0.0)
    }

    pub fn with_coverage(self, coverage: Number<'g>) -> Self {
        Self([self.0[0], self.0[1], self.0[2], coverage])
    }

    pub fn lerp(self, to: Self, share: Number<'g>) -> Self {
        self * (1.0 - share) + to * share
    }

    /// `paint` over it, as strongly as `share` says, and only as far as it is there.
    pub fn painted(self, paint: Self, share: Number<'g>) -> Self {
        self * (1.0 - paint.coverage() * share) + paint * (share * self.opacity())
    }
}

impl<'g> Mul<Number<'g>> for Light<'g> {
    type Output = Self;

    fn mul(self, factor: Number<'g>) -> Self {
        Self(self.0.map(|channel| channel.times(factor)))
    }
}

impl Add for Light<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel].plus(other.0[channel])))
    }
}

/// The pixels of one group in one picture. Lengths are canvas pixels, before `--scale`.
///
/// Only the pixels within the group's *reach* are worked out, which at first is what its layers
/// touch. To an operation that reads neighbours, a value is 0 beyond the reach.
pub trait Site<'g> {
    fn now(&self) -> Instant<'_>;

    /// The seconds after which the clip repeats, if it does.
    fn loop_length(&self) -> Option<f64>;

    fn space(&self) -> BlendSpace;

    /// The pixel's centre.
    fn position(&self) -> [Number<'g>; 2];

    /// As formulas have it.
    fn noise(&self, point: [Number<'g>; 3]) -> Number<'g>;

    /// What a formula reads as `pixel.a`.
    fn alpha(&self, light: Light<'g>) -> Number<'g>;

    /// The light that a formula would read as this `pixel`.
    fn light(&self, pixel: [Number<'g>; 4]) -> Light<'g>;

    /// The parts of a formula's result, in a filter whose input is `light`.
    fn evaluate(&self, formula: &KeyFormula, light: Light<'g>) -> Vec<Number<'g>>;

    /// Widens the reach by this distance, and by one pixel of the frame.
    fn spread(&self, distance: f32);

    /// The share of the pixel in which `value` is at least `level`. With `snap` that is 0 or 1.
    fn inside(&self, value: Number<'g>, level: f32, snap: bool) -> Number<'g>;

    /// Of a shape that covers the share `inside` of each pixel: that share, and the share that is
    /// within `width` of the shape.
    fn widened(&self, inside: Number<'g>, width: f32, snap: bool) -> [Number<'g>; 2];

    /// `radius` is the standard deviation.
    fn blurred(&self, values: &[Number<'g>], radius: f32) -> Vec<Number<'g>>;

    /// How fast `value` rises along a unit vector.
    fn slope(&self, value: Number<'g>, direction: [f32; 2]) -> Number<'g>;

    /// What one value, or four, are at another place.
    fn sampled(&self, values: &[Number<'g>], place: [Number<'g>; 2]) -> Vec<Number<'g>>;
}

impl<'g> dyn Site<'g> + '_ {
    pub(super) fn constant(&self, value: f32) -> Number<'g> {
        self.position()[0].constant(value)
    }

    /// The light of a particle of this colour.
    pub(super) fn paint(&self, color: &Pictured<Srgba>) -> Light<'g> {
        let [red, green, blue, alpha] = self.space().color(color.at(self.now()));
        Light([red, green, blue, 1.0].map(|channel| self.constant(channel * alpha)))
    }

    /// A key's value. It need not be 0 where nothing is drawn, so the reach takes in the neighbours.
    pub(super) fn measure(&self, key: &PerPixel<f32>, light: Light<'g>) -> Number<'g> {
        self.spread(0.0);
        match key {
            Computed::Given(_) => self.constant(key.at(self.now())),
            Computed::Formula(formula, _) => self.evaluate(formula, light)[0],
        }
    }

    /// The picture with each pixel moved by `shift`, which is no longer than `most`.
    pub(super) fn shifted(&self, light: Light<'g>, shift: [Number<'g>; 2], most: f32) -> Light<'g> {
        let [x, y] = self.position();
        let moved = self.sampled(&light.0, [x - shift[0], y - shift[1]]);
        self.spread(most);
        Light([moved[0], moved[1], moved[2], moved[3]])
    }
}
