//! What the gas between two slices adds to sixteen rays.

use super::{
    AXES, Lit, SIX_WAYS,
    cloud::COARSE,
    detail::{Lattice, crevice, dot, offset},
    look::Rgb,
    rays::{Rays, Smooth, Stretch, Sums},
};
use crate::base::{
    math::Vec3,
    simd::{Floats, splat, unit},
};
use fearless_simd::prelude::*;

/// A stretch that may stop more of a ray than this is crossed in two steps.
const THICK: f32 = 0.4;
/// One that stops less than this has no detail.
const FAINT: f32 = 0.025;

// How far the small billows carve the smoke, catch the sun, shut out the sky and mottle the fire.
const CARVING: f32 = 9.0;
const RELIEF: f32 = 0.8;
const CREVICE_SHADE: f32 = 0.9;
const MOTTLING: f32 = 1.1;

/// How much higher the fire's level is in a hollow that no sky reaches than on a ridge.
const HOLLOW_FIRE: f32 = 0.7;
/// The shares that fire takes from the smoke in it: of its opacity, of its carving, and of the sun
/// and sky on it, which would grey the fire's colour.
const THINNING: f32 = 0.6;
const SMOOTHING: f32 = 0.7;
const OUTSHINING: f32 = 0.88;
/// How much the glow of fire near by counts towards that last.
const GLARE: f32 = 50.0;
/// The glow on smoke in a hollow, and on a ridge.
const HOLLOW_GLOW: f32 = 4.0;
const RIDGE_GLOW: f32 = 1.0;

/// A clean flame shines most in a thin sheet where it meets the air, which gives it crisp tongues.
/// These are the sheet's level and its half width, and the level whose colour it has.
const SHEET_LEVEL: f32 = 0.33;
const SHEET_WIDTH: f32 = 0.125;
const SHEET_COLOR: f32 = 0.53;
/// Its light and its opacity, beside those of a flame at level 1.
const SHEET_LIGHT: f32 = 0.13;
const SHEET_OPACITY: f32 = 0.15;

#[inline(always)]
fn mix<S: Simd>(from: Floats<S>, to: Floats<S>, share: f32) -> Floats<S> {
    from + (to - from) * share
}

#[inline(always)]
fn mix_three<S: Simd>(from: &[Floats<S>; 3], to: &[Floats<S>; 3], share: f32) -> [Floats<S>; 3] {
    [mix(from[0], to[0], share), mix(from[1], to[1], share), mix(from[2], to[2], share)]
}

/// A look, as the numbers that each step needs.
pub struct Shader {
    smoke_depth: f32,
    flame_depth: f32,
    fierceness: f32,
    sheet_light: f32,
    bounce: f32,
    /// The fire's first colour, and then how much each stretch of its ramp adds.
    ramp: Vec<Rgb>,
    /// `None` with no detail.
    lattices: Option<[Relief; 2]>,
}

/// How one lattice of small billows counts.
struct Relief {
    weight: f32,
    /// In the lattice and weighted: the way to the sun, and the grid's axes.
    toward_sun: Vec3,
    axes: [Vec3; 3],
}

/// The small billows at one step of the rays.
struct Billows<S: Simd> {
    /// Above 0 between them, and below it within them.
    gap: Floats<S>,
    /// How far they face the sun, and along each axis.
    sunward: Floats<S>,
    facing: [Floats<S>; 3],
}

/// The fire at one step of the rays.
struct Flame<S: Simd> {
    level: Floats<S>,
    /// From 0 to 1: how much it changes the smoke.
    presence: Floats<S>,
    /// The brightness of all that is there, and how much of a sheet it is.
    body: Floats<S>,
    sheet: Floats<S>,
}

impl Shader {
    pub fn new(lit: &Lit) -> Self {
        let look = lit.look;
        let steps = look.fire.windows(2).map(|pair| [0, 1, 2].map(|c| pair[1][c] - pair[0][c]));
        let relief = |lattice: &Lattice| {
            let weight = lattice.weight * look.detail;
            let own =
                |way: Vec3| Vec3::from(lattice.axes.map(|axis| axis.dot(way))) * (weight * RELIEF);
            Relief { weight, toward_sun: own(look.toward_sun), axes: AXES.map(own) }
        };
        Self {
            smoke_depth: look.smoke_depth,
            flame_depth: look.flame_depth,
            fierceness: look.fierceness,
            bounce: look.bounce(),
            sheet_light: look.flame_depth * SHEET_LIGHT,
            ramp: look.fire[..1].iter().copied().chain(steps).collect(),
            lattices: lit.detail.as_ref().map(|detail| detail.lattices.each_ref().map(relief)),
        }
    }

    /// Takes the rays across a stretch. Only with `MAPS` are the `sums` kept.
    #[inline(always)]
    pub fn cross<S: Simd, const MAPS: bool>(
        &self,
        stretch: &Stretch<S>,
        rays: &mut Rays<S>,
        sums: &mut Sums<S>,
    ) {
        let Stretch { z, fine: [front, back], smooth, length, .. } = stretch;
        let (none, one) = (splat(length.simd, 0.0), splat(length.simd, 1.0));
        let live = rays.left * rays.before;
        let hottest = live.simd_gt(0.0).select(front.fire.max(back.fire), none);
        let shown = front.smoke.max(back.smoke) * self.smoke_depth * live;
        let burns = hottest.simd_gt(0.0).any_true();
        if !burns && !shown.simd_gt(0.0).any_true() {
            return;
        }
        let is_thick =
            (shown.simd_gt(THICK) | hottest.simd_gt(SHEET_LEVEL - SHEET_WIDTH)).any_true();
        let shares: &[f32] = if is_thick { &[0.25, 0.75] } else { &[0.5] };
        // Detail fades in, so that blocks which do without it show no edges.
        let detail = unit(shown * (1.0 / FAINT) - 1.0).max((hottest * 10.0).min(1.0));
        let detail = detail.simd_gt(0.0).any_true().then_some(detail);
        let length = *length * (1.0 / shares.len() as f32);
        let within = |share: f32| ((z % COARSE) as f32 + share) * (1.0 / COARSE as f32);
        let glow = mix(smooth[0].glow, smooth[1].glow, within(0.5));
        let glow = glow * (glow * 3.0 + 0.2);
        // A sheet that is thinner than a step is widened and dimmed, or it would show as contours.
        let sharpness = one / ((back.fire - front.fire).abs() * 0.6).max(SHEET_WIDTH);
        let (mut brightness, mut color) = (none, none);
        for &share in shares {
            let billows = self.billows::<S, MAPS>(smooth, within(share), detail);
            let (smoke, sky) =
                (mix(front.smoke, back.smoke, share), mix(front.sky, back.sky, share));
            let hollow = one - sky;
            let mut flame = Flame { level: none, presence: none, body: none, sheet: none };
            if burns {
                let hollow = (hollow - 0.6) * HOLLOW_FIRE * unit(smoke * 10.0);
                let form = (hollow + billows.gap * MOTTLING + 1.0).max(0.0);
                flame = self.flame(mix(front.fire, back.fire, share) * form, smoke, sharpness);
            }
            let Flame { level, presence, body, sheet } = flame;
            let carved = (one - billows.gap * (one - presence * SMOOTHING) * CARVING).max(0.0);
            let smoky = smoke * carved * (one - presence * THINNING) * self.smoke_depth;
            let fiery = (body + sheet * SHEET_OPACITY) * self.flame_depth;
            let (stopped, sooty) = rays.pass(smoky * length, fiery * length);
            let outshone = unit(presence + glow * (GLARE * self.fierceness));
            let scattering = sooty * (one - outshone * OUTSHINING);
            let sun = mix(front.sun, back.sun, share) * (billows.sunward + 1.0).max(0.0);
            rays.sun += scattering * sun;
            rays.sky += scattering
                * (sky + hollow * self.bounce)
                * (one - billows.gap * CREVICE_SHADE).max(0.0);
            // The glow comes from within, so it fills hollows. Spread evenly, it is a haze.
            let deep = hollow * hollow;
            rays.glow += sooty * glow * (deep * deep * HOLLOW_GLOW + RIDGE_GLOW);
            if burns {
                let (body, sheet) = (stopped * body, sheet * length * rays.left * self.sheet_light);
                brightness += body + sheet;
                color += body * level + sheet * SHEET_COLOR;
            }
            if MAPS {
                sums.add(stretch, &billows, [stopped, scattering], [share, within(share)]);
            }
        }
        if burns {
            self.add_fire(rays, brightness, color / brightness.max(1e-20));
        }
    }

    /// `sharpness` is one over the half width of the sheet.
    #[inline(always)]
    fn flame<S: Simd>(&self, level: Floats<S>, smoke: Floats<S>, sharpness: Floats<S>) -> Flame<S> {
        let (level, one) = (level.max(0.0), splat(level.simd, 1.0));
        let within = (one - (level - SHEET_LEVEL).abs() * sharpness).max(0.0);
        Flame {
            level,
            presence: (level * 2.0).min(1.0) * self.fierceness,
            body: level * level * level,
            sheet: within * sharpness * SHEET_WIDTH * unit(one - smoke * 5.0),
        }
    }

    /// At the share `at` of the way from one slice of the coarse grid to the next.
    #[inline(always)]
    fn billows<S: Simd, const MAPS: bool>(
        &self,
        [front, back]: &[Smooth<S>; 2],
        at: f32,
        strength: Option<Floats<S>>,
    ) -> Billows<S> {
        let none = splat(front.glow.simd, 0.0);
        let mut billows = Billows { gap: none, sunward: none, facing: [none; 3] };
        let (Some(lattices), Some(strength)) = (&self.lattices, strength) else { return billows };
        for (index, lattice) in lattices.iter().enumerate() {
            let off = offset(mix_three(&front.places[index], &back.places[index], at));
            let patch = mix(front.patches[index], back.patches[index], at) * strength;
            billows.gap += crevice(off) * patch * lattice.weight;
            billows.sunward += dot(off, lattice.toward_sun) * patch;
            if MAPS {
                for axis in 0..3 {
                    billows.facing[axis] += dot(off, lattice.axes[axis]) * patch;
                }
            }
        }
        billows
    }

    /// `level` runs from 0 to 1 along the ramp.
    #[inline(always)]
    fn add_fire<S: Simd>(&self, rays: &mut Rays<S>, brightness: Floats<S>, level: Floats<S>) {
        let (mut along, mut amount) = (level * (self.ramp.len() - 1) as f32, brightness);
        for step in &self.ramp {
            for (fire, &step) in rays.fire.iter_mut().zip(step) {
                *fire += amount * step;
            }
            amount = brightness * unit(along);
            along -= 1.0;
        }
    }
}

impl<S: Simd> Sums<S> {
    /// Adds a step that `stopped` so much of the rays, and scattered so much light into them. It is
    /// at `share` of the stretch, and at `within` of the coarse grid's.
    #[inline(always)]
    fn add(
        &mut self,
        stretch: &Stretch<S>,
        billows: &Billows<S>,
        [stopped, scattering]: [Floats<S>; 2],
        [share, within]: [f32; 2],
    ) {
        let Stretch { z, extra: [front, back], smooth, .. } = stretch;
        self.slice += stopped * (*z as f32 + share);
        let outward = mix_three(&front.outward, &back.outward, share);
        let velocity = mix_three(&smooth[0].velocity, &smooth[1].velocity, within);
        for axis in 0..3 {
            self.outward[axis] += stopped * outward[axis];
            self.velocity[axis] += stopped * velocity[axis];
            self.facing[axis] += stopped * billows.facing[axis];
        }
        for (way, toward) in SIX_WAYS.into_iter().enumerate() {
            let facing = billows.facing[way % 3] * (toward.x + toward.y + toward.z);
            let light = mix(front.six_way[way], back.six_way[way], share);
            self.six_way[way] += scattering * light * (facing + 1.0).max(0.0);
        }
    }
}
