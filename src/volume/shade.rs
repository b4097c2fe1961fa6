//! What the gas between two slices adds to sixteen rays.

use super::{
    Lit,
    detail::{crevice, dot, offset},
    look::Rgb,
};
use crate::{
    base::{
        math::Vec3,
        simd::{Floats, splat, unit},
    },
    tune,
};
use fearless_simd::prelude::*;

/// A ray that has less than this left is spent, and its pixel opaque.
const SPENT: f32 = 0.004;

/// 0 where gas begins to glow, and 1 in a bright flame.
#[inline(always)]
pub fn hotness<S: Simd>(heat: Floats<S>) -> Floats<S> {
    heat.max(0.0)
}

#[inline(always)]
pub fn mix<S: Simd>(from: Floats<S>, to: Floats<S>, share: f32) -> Floats<S> {
    from + (to - from) * share
}

/// The fields where the rays cross a slice.
#[derive(Clone, Copy)]
pub struct Fine<S: Simd> {
    pub smoke: Floats<S>,
    pub heat: Floats<S>,
    pub sun: Floats<S>,
    pub sky: Floats<S>,
}

/// The same on a slice of the coarse grid.
#[derive(Clone, Copy)]
pub struct Smooth<S: Simd> {
    pub glow: Floats<S>,
    pub places: [[Floats<S>; 3]; 2],
}

/// What rays have met since the slab began, each thing weighted by how much of it shows.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    /// The share that is still to come, of the slab and of the whole ray up to the slab.
    pub left: Floats<S>,
    pub before: Floats<S>,
    pub sun: Floats<S>,
    pub sky: Floats<S>,
    pub glow: Floats<S>,
    pub fire: [Floats<S>; 3],
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(before: Floats<S>) -> Self {
        let [none, left] = [splat(before.simd, 0.0), splat(before.simd, 1.0)];
        let left = before.simd_gt(0.0).select(left, none);
        Self { left, before, sun: none, sky: none, glow: none, fire: [none; 3] }
    }
}

/// What showed of the gas between two slices, for the passes.
pub struct Shown<S: Simd> {
    /// All of it, and the same weighted by the share of the way to the second slice.
    pub all: [Floats<S>; 2],
    /// The same for its smoke alone.
    pub smoke: [Floats<S>; 2],
    /// The way that the small billows face in each lattice, weighted as `all`.
    pub facing: [[Floats<S>; 3]; 2],
}

/// A look, as the numbers that each step needs.
pub struct Shader {
    smoke_depth: f32,
    flame_depth: f32,
    /// The fire's first colour, and then how much each stretch of its ramp adds.
    ramp: Vec<Rgb>,
    /// Of each lattice.
    weights: [f32; 2],
    toward_sun: [Vec3; 2],
    has_detail: bool,
}

/// How much brighter a small billow is on its lit side.
pub fn relief() -> f32 {
    tune!(BUMP, 0.7)
}

impl Shader {
    pub fn new(lit: &Lit) -> Self {
        let look = lit.look;
        let steps = look.fire.windows(2).map(|pair| [0, 1, 2].map(|c| pair[1][c] - pair[0][c]));
        let (mut weights, mut toward_sun) = ([0.0; 2], [Vec3::ZERO; 2]);
        for (index, lattice) in lit.detail.iter().flat_map(|all| all.lattices.iter().enumerate()) {
            weights[index] = lattice.weight * look.detail;
            let toward = Vec3::from(lattice.axes.map(|axis| axis.dot(look.toward_sun)));
            toward_sun[index] = toward * (weights[index] * relief());
        }
        Self {
            smoke_depth: look.smoke_depth,
            flame_depth: look.flame_depth,
            ramp: look.fire[..1].iter().copied().chain(steps).collect(),
            weights,
            toward_sun,
            has_detail: lit.detail.is_some(),
        }
    }

    /// Takes the rays from one slice to the next, which are `length` cells apart along them. The
    /// first is the share `within` of the way between the `smooth` ones.
    #[inline(always)]
    pub fn cross<S: Simd, const MAPS: bool>(
        &self,
        rays: &mut Rays<S>,
        [front, back]: [&Fine<S>; 2],
        (smooth, within): (&[Smooth<S>; 2], f32),
        length: Floats<S>,
    ) -> Shown<S> {
        let simd = length.simd;
        let (none, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let mut shown = Shown { all: [none; 2], smoke: [none; 2], facing: [[none; 3]; 2] };
        let burns = front.heat.max(back.heat).simd_gt(0.0).any_true();
        let is_thick = (front.smoke.max(back.smoke) * self.smoke_depth).simd_gt(0.25).any_true();
        let steps = if is_thick || burns { tune!(STEPS, 2.0) as usize } else { 1 };
        let (stride, length) = (1.0 / steps as f32, length * (1.0 / steps as f32));
        let glow = mix(smooth[0].glow, smooth[1].glow, within + 0.125);
        let (mut brightness, mut color) = (none, none);
        for step in 0..steps {
            let share = (step as f32 + 0.5) * stride;
            let (mut gap, mut facing, mut offsets) = (none, one, [[none; 3]; 2]);
            if self.has_detail {
                for lattice in 0..2 {
                    let [from, to] = [&smooth[0].places[lattice], &smooth[1].places[lattice]];
                    let at = within + 0.25 * share;
                    let place = [mix(from[0], to[0], at), mix(from[1], to[1], at), mix(from[2], to[2], at)];
                    let off = offset(place);
                    gap += crevice(off) * self.weights[lattice];
                    facing += dot(off, self.toward_sun[lattice]);
                    offsets[lattice] = off;
                }
            }
            let plain = mix(front.smoke, back.smoke, share);
            let erode = one - unit(hotness(mix(front.heat, back.heat, share)) * 2.0) * tune!(HOTERODE, 0.7);
            let smoke = plain * (one - gap * erode * tune!(ERODE, 8.0)).max(0.0);
            let sky = mix(front.sky, back.sky, share);
            let (mut smoky, mut fiery, mut hot) = (smoke * self.smoke_depth, none, none);
            if burns {
                // Thin gas at a billow's edge has been mixed with air, and would outline it.
                let rim = unit(one - plain * tune!(RIMD, 1.0)) * unit(glow * tune!(RIMG, 5.0));
                let heat = mix(front.heat, back.heat, share);
                hot = hotness(heat * (one + rim * tune!(RIM, 0.0) + gap * tune!(HOTGAP, 0.0)));
                smoky *= one - unit(hot * 1.5 + rim * tune!(RIMCLEAR, 0.0)) * tune!(CLEAR, 0.7);
                fiery = unit(hot * tune!(EDGE, 4.0)) * self.flame_depth;
            }
            // 1 − exp(−x) is about x p / (1 + x p), which gives a share of x with no other division.
            let depth = ((smoky + fiery) * length).min(60.0);
            let series = depth * (depth * (depth * 0.055 + 0.16) + 0.5) + 1.0;
            let left = rays.left / (depth * series + 1.0);
            let sooty = (smoky * length).min(60.0) * series * left;
            let left = (left * rays.before).simd_gt(SPENT).select(left, none);
            let stopped = rays.left - left;
            rays.left = left;
            let (glowing, sooty) = (sooty, sooty * (one - unit(hot * tune!(DIM, 2.0) + glow * tune!(DIMG, 3.0)) * tune!(DIMA, 0.7)));
            rays.sun += sooty * mix(front.sun, back.sun, share) * facing.max(0.0);
            rays.sky += sooty * sky * (one - gap * tune!(GAPAO, 1.0)).max(0.0);
            let hollow = one - sky;
            rays.glow += glowing * glow * (glow * tune!(GSQ, 3.0) + tune!(GLIN, 0.2)) * (hollow * hollow * hollow * hollow * tune!(GCAV, 2.0) + tune!(GFLAT, 0.2));
            if burns {
                let form = (hollow - tune!(CAV0, 0.6)) * tune!(CAV, 0.3) + (mix(front.sun, back.sun, share) - 0.3) * tune!(DIR, 0.0);
                let form = form * unit(plain * tune!(CAVD, 10.0)) + gap * tune!(LGAP, 0.8) + 1.0;
                let level = hot * form.max(0.0);
                let square = level * level;
                let light = stopped * square * (level * tune!(CUBE, 1.0) + (1.0 - tune!(CUBE, 1.0)));
                brightness += light;
                color += light * level;
            }
            if MAPS {
                shown.all = [shown.all[0] + stopped, shown.all[1] + stopped * share];
                shown.smoke = [shown.smoke[0] + sooty, shown.smoke[1] + sooty * share];
                for (sums, offsets) in shown.facing.iter_mut().zip(offsets) {
                    for axis in 0..3 {
                        sums[axis] += stopped * offsets[axis];
                    }
                }
            }
        }
        if burns {
            self.add_fire(rays, brightness, color / brightness.max(1e-20));
        }
        shown
    }

    /// `level` runs from 0 to 1 along the ramp.
    #[inline(always)]
    fn add_fire<S: Simd>(&self, rays: &mut Rays<S>, brightness: Floats<S>, level: Floats<S>) {
        let (mut along, mut amount) = (level * (self.ramp.len() - 1) as f32, brightness);
        for step in &self.ramp {
            for channel in 0..3 {
                rays.fire[channel] += amount * step[channel];
            }
            amount = brightness * unit(along);
            along -= 1.0;
        }
    }

    pub fn weights(&self) -> [f32; 2] {
        self.weights
    }
}
