//! Heat into the fire's level: 0 where gas begins to glow, and about 1 at the end of its ramp.
//!
//! Heat as the solver has it draws badly. The grid mixes a billow's skin with cold air, which seen
//! from the side outlines it in black, and within the skin a young fireball is one flat colour.

use super::{
    cloud::{Cloud, widened},
    field::{Field, LANES, read},
};
use crate::base::{
    memory::Exhausted,
    simd::{Floats, dispatch, splat},
};
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The heat at which gas begins to glow.
pub const DARK: f32 = 0.2;
/// The level of air, which is what [`level`] gives for no heat.
const COLD: f32 = -DARK / (1.0 - DARK) / TOE;
/// A level is `h / (TOE + h × shoulder)`, for `h` from 0 at `DARK` to 1 at a heat of 1. Thick smoke
/// shows its full brightness, and so needs more shoulder than a flame that can be seen through.
const TOE: f32 = 0.55;
const SHOULDER: f32 = 0.52;
const SOOTY_SHOULDER: f32 = 0.27;
/// A cell's own heat counts as if it had this much more smoke, so a clean flame keeps its own.
const OWN: f32 = 0.1;
/// How much lower the level is where a billow turns away from the viewer.
const LIMB: f32 = 0.38;
/// How much brighter its underside is than its top.
const UNDERSIDE: f32 = 0.3;
/// A slope this gentle counts as facing the viewer.
const LEVEL_GROUND: f32 = 0.2;

/// The level in every cell. Cells that it lights are marked as filled.
pub fn kindle<'a>(cloud: &mut Cloud<'a>, heat: &[f32]) -> Result<Field<'a>, Exhausted> {
    let (shape, smoke, near) = (cloud.shape, &*cloud.smoke, widened(cloud.shape, &cloud.hot));
    let mut fire = cloud.pool.field(shape)?;
    let planes = fire.par_chunks_mut(shape.plane());
    let planes = planes.zip(cloud.filled.par_chunks_mut(shape.plane() / LANES)).enumerate();
    planes.for_each(|(y, (fire, filled))| {
        let vectors = (y * shape.plane()..).step_by(LANES).zip(fire.as_chunks_mut().0).zip(filled);
        dispatch!(cloud.level, simd => for ((at, out), filled) in vectors {
            let mut own = splat(simd, COLD);
            if near[at / LANES] {
                own = level(simd, [smoke, heat], at, shape.strides());
                *filled |= own.simd_gt(0.0).to_bitmask() as u16;
            }
            own.store_array(out);
        });
    });
    cloud.mark_near();
    Ok(fire)
}

/// Of the sixteen cells from `at` on, which are not at the box's faces.
#[inline(always)]
fn level<S: Simd>(
    simd: S,
    [smoke, heat]: [&[f32]; 2],
    at: usize,
    strides: [usize; 3],
) -> Floats<S> {
    // The heat is a mean that is weighted by smoke, so a skin has that of what is under it.
    let mut soot = read(simd, smoke, at);
    let mut sum = (soot + OWN) * read(simd, heat, at);
    let mut slope = [soot; 3];
    for (slope, stride) in slope.iter_mut().zip(strides) {
        let [smoke, next_smoke] = [read(simd, smoke, at - stride), read(simd, smoke, at + stride)];
        let [heat, next_heat] = [read(simd, heat, at - stride), read(simd, heat, at + stride)];
        soot += smoke + next_smoke;
        sum += smoke * heat + next_smoke * next_heat;
        *slope = (next_smoke + next_heat) - (smoke + heat);
    }
    let hot = (sum / (soot + OWN) - DARK) * (1.0 / (1.0 - DARK));
    let shoulder = (soot * 0.3).min(1.0) * SOOTY_SHOULDER + SHOULDER;
    let [x, y, z] = [slope[0], slope[1], slope[2].max(0.0) + LEVEL_GROUND];
    let facing = (z - y * UNDERSIDE) / (x * x + y * y + z * z).sqrt();
    let form = (facing - 1.0) * (soot + 0.2).min(1.0) * LIMB + 1.0;
    hot * form / (hot.max(0.0) * shoulder + TOE)
}
