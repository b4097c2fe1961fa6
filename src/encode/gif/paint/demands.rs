//! What each free pixel asks of a string, worked out a row ahead of the search.

use super::{band::Band, search::Search, tree::Path};
use crate::{
    base::{
        rounding,
        simd::{self, Floats},
    },
    encode::gif::pixel::{
        color::Color,
        lanes::{self, LANES},
        weight::Weights,
    },
};
use fearless_simd::{i32x16, prelude::*};

/// Aims are in eighths of a level.
pub const FINE: i32 = 8;
/// Where rows are shorter than this, strings may still be half as long.
const LEAST_REACH: usize = 128;
/// The share of the error above that a pixel makes up for, which breaks up bands.
const DITHER: f32 = 0.14;
/// Where the picture is smooth, that would turn small errors into streaks. So this many levels of
/// them are left alone.
const UNDITHERED: f32 = 5.0;
/// A squared step from the pixel on the left that hides errors fully. There an error counts
/// half, and all of it is dithered.
const MASKING_CONTRAST: f32 = 400.0;
/// A pixel that differs from the one on its left and from the screen is likely to need a code of
/// its own. A string that covers it is allowed this share of the lesser difference as error.
const DETAIL: f32 = 0.6;

/// Costs are squared errors in levels, times the frames for which they are seen.
pub struct Demand {
    /// The target, bent to make up for the error above, as pairs of 16 bits. Blue is the upper one.
    pub red_green: i32,
    pub blue: i32,
    /// The cost of an error of one step of the aim.
    pub weight: f32,
    /// The cost that is not held against a string: mainly what palette and screen cannot avoid.
    pub least: f32,
    /// The cost of the transparent index.
    pub kept: f32,
}

impl Demand {
    /// What a symbol of `color` costs, beyond the least.
    #[inline(always)]
    pub fn excess(&self, color: Color) -> f32 {
        let aim = [self.red_green as i16, (self.red_green >> 16) as i16, (self.blue >> 16) as i16];
        let levels = color.channels();
        let [r, g, b] = [0, 1, 2].map(|c| levels[c] * FINE - i32::from(aim[c]));
        let painted = (r * r + g * g + b * b) as f32 * self.weight;
        (if color.is_clear() { self.kept } else { painted }) - self.least
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    red_green: [i32; LANES],
    blue: [i32; LANES],
    weight: [f32; LANES],
    least: [f32; LANES],
    kept: [f32; LANES],
}

/// A ring that is small enough to stay in the cache.
#[derive(Default)]
pub struct Demands {
    groups: Vec<Group>,
    reach: usize,
    /// The first pixel that has no demand yet.
    pub horizon: usize,
}

impl Demands {
    pub fn restart(&mut self, width: usize) {
        (self.reach, self.horizon) = (width.max(LEAST_REACH), 0);
        self.groups.resize((self.reach / LANES + 2).next_power_of_two(), Group::default());
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Demand {
        let (group, lane) = (&self.groups[(at / LANES) & (self.groups.len() - 1)], at % LANES);
        Demand {
            red_green: group.red_green[lane],
            blue: group.blue[lane],
            weight: group.weight[lane],
            least: group.least[lane],
            kept: group.kept[lane],
        }
    }

    /// Makes sure of the demands for some way from `from`. No pixel between the `chosen` symbols
    /// and there is free.
    #[inline(always)]
    pub fn reach<S: Simd>(
        &mut self,
        simd: S,
        band: &Band,
        search: &Search,
        chosen: &[u8],
        from: usize,
    ) {
        if self.horizon < from + self.reach / 2 {
            simd::apart(
                simd,
                #[inline(always)]
                || self.extend(simd, band, search, chosen, from),
            );
        }
    }

    /// Moves the horizon as far as the row above is known.
    #[inline(always)]
    fn extend<S: Simd>(
        &mut self,
        simd: S,
        band: &Band,
        search: &Search,
        chosen: &[u8],
        from: usize,
    ) {
        let end = (from + self.reach) / LANES * LANES;
        let start = self.horizon.max(from / LANES * LANES);
        for at in (start..end.min(band.weights.len())).step_by(LANES) {
            let weights = Weights::load(simd, &band.weights[at..]);
            if weights.are_free().any_true() {
                let slot = (at / LANES) & (self.groups.len() - 1);
                self.groups[slot] = group(simd, band, search, chosen, at);
            }
        }
        self.horizon = end;
    }
}

#[inline(always)]
fn group<S: Simd>(simd: S, band: &Band, search: &Search, chosen: &[u8], at: usize) -> Group {
    let (zero, never) = (simd::splat(simd, 0.0), simd::splat(simd, Path::DEAD));
    let (target, shown) =
        (lanes::load(simd, &band.targets[at..]), lanes::load(simd, &band.shown[at..]));
    let cannot_keep = lanes::is_clear(shown) | SimdMask::splat(simd, band.keep.is_none());
    let kept = cannot_keep.select(never, lanes::distance(target, shown));
    let painted = lanes::distance(target, lanes::paint(&search.table, &band.symbols[at..], shown));
    let contrast = lanes::distance(target, lanes::load(simd, &band.targets[at.max(1) - 1..]));
    let edge = contrast.min(MASKING_CONTRAST) * (1.0 / MASKING_CONTRAST);

    let mut aim = lanes::channels(target);
    if let Some(above) = at.checked_sub(band.width).filter(|above| above + LANES <= chosen.len()) {
        let under = lanes::load(simd, &band.shown[above..]);
        let seen = lanes::channels(lanes::paint(&search.table, &chosen[above..], under));
        let error = lanes::minus(seen, lanes::channels(lanes::load(simd, &band.targets[above..])));
        let was_free = Weights::load(simd, &band.weights[above..]).are_free();
        let share = was_free.select(simd::splat(simd, DITHER), zero);
        let ignored = edge * -UNDITHERED + UNDITHERED;
        for c in 0..3 {
            let error = error[c].max(-100.0).min(100.0);
            aim[c] -= (error - error.max(-ignored).min(ignored)) * share;
        }
    }

    let weight = Weights::load(simd, &band.weights[at..]).frames(band.lasting) / (edge + 1.0);
    let detail = (contrast.min(kept) * DETAIL).min(search.pixel_worth());
    let missed = lanes::square(lanes::minus(lanes::channels(shown), aim));
    Group {
        red_green: (fine(aim[0]) | fine(aim[1]) << 16).to_array(),
        blue: (fine(aim[2]) << 16).to_array(),
        weight: (weight * (1.0 / (FINE * FINE) as f32)).to_array(),
        least: (kept.min(painted) * weight + detail).to_array(),
        kept: cannot_keep.select(never, missed * weight).to_array(),
    }
}

/// The nearest step, as 16 bits.
#[inline(always)]
fn fine<S: Simd>(levels: Floats<S>) -> i32x16<S> {
    rounding::nearest(levels * FINE as f32).to_int_precise::<i32x16<S>>() & 0xffff
}
