//! How much light from outside reaches each cell.
//!
//! Light is handed from cell to cell in one pass over the box, and no ray is traced towards it. It
//! spreads a little at each step, so a shadow is sharp where it starts and soft further on.

use super::{
    Look, SIX_WAYS,
    cloud::Cloud,
    field::{Field, LANES, Shape, place, read},
};
use crate::base::{
    cache_lines::prefetch,
    math::Vec3,
    memory::Exhausted,
    simd::{Floats, dispatch, splat},
};
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// Light never falls below this, nor a product of shares below its square, or they would sink into
/// denormal numbers.
const FAINTEST: f32 = 1e-6;

/// The share of the light that goes on into a shadow, until the direct light is as low as `DUSK`.
pub const SCATTERED: f32 = 0.07;
pub const DUSK: f32 = 0.03;
/// The sky's light meets this share of a beam's optical depth.
const SKY_DEPTH: f32 = 0.5;

/// About `exp(-depth)`.
#[inline(always)]
fn through<S: Simd>(depth: Floats<S>) -> Floats<S> {
    let depth = depth.min(30.0);
    splat(depth.simd, 1.0) / (depth * (depth * 0.55 + 1.0) + 1.0)
}

/// Adds what other smoke scatters into a shadow, which is so dim and never black.
#[inline(always)]
fn scattered<S: Simd>(direct: Floats<S>) -> Floats<S> {
    direct * (splat(direct.simd, SCATTERED * (1.0 + DUSK)) / (direct + DUSK) + (1.0 - SCATTERED))
}

/// The light of a distant lamp that lies `toward`, a unit vector. `shadow` is the optical depth of
/// a cell of smoke 1.
///
/// Each cell takes its light from the three neighbours on the lamp's side, by the share that each
/// axis has of the direction.
pub fn beam<'a>(cloud: &Cloud<'a>, toward: Vec3, shadow: f32) -> Result<Field<'a>, Exhausted> {
    let shape @ Shape { width, height, depth } = cloud.shape;
    let mut field = cloud.pool.field(shape)?;
    let (lit, smoke) = (&mut *field, &*cloud.smoke);
    let path = 1.0 / (toward.x.abs() + toward.y.abs() + toward.z.abs());
    let [along_x, along_y, along_z] = toward.to_array().map(|part| part.abs() * path);
    let [leftward, upward, forward] = toward.to_array().map(|part| part > 0.0);
    let nth = |is_backward, count, index| if is_backward { count - 1 - index } else { index };
    // What leaves each cell of the last plane, in the order of the sweep, after one row from outside.
    let mut leaving = vec![1.0; shape.plane() + width];
    dispatch!(cloud.level, simd => for y in 0..height {
        for z in 0..depth {
            let row = shape.row(nth(upward, height, y), nth(forward, depth, z));
            let mut carry = 1.0;
            for vector in 0..width / LANES {
                let at = row + nth(leftward, width / LANES, vector) * LANES;
                let before = z * width + vector * LANES;
                let others = read(simd, &leaving, before) * along_z
                    + read(simd, &leaving, before + width) * along_y;
                let mut half = splat(simd, 1.0);
                if cloud.filled[at / LANES] != 0 {
                    half = through(read(simd, smoke, at) * (0.5 * shadow * path));
                    half = if leftward { half.reverse() } else { half };
                }
                let kept = half * half;
                let (mut out, mut arriving) = (others * kept, others);
                if along_x > 0.0 {
                    out = running(kept * along_x, out, carry);
                    arriving += out.shift_elements_right::<1>(carry) * along_x;
                    carry = out[LANES - 1].max(FAINTEST);
                }
                out.max(FAINTEST).store_array(place(&mut leaving, before + width));
                if cloud.near[at / LANES] {
                    let here = scattered(arriving * half);
                    (if leftward { here.reverse() } else { here }).store_array(place(lit, at));
                }
            }
        }
    });
    Ok(field)
}

/// Solves `out[i] = share[i] × out[i − 1] + added[i]` along a vector, with `carry` before it.
#[inline(always)]
fn running<S: Simd>(share: Floats<S>, mut added: Floats<S>, carry: f32) -> Floats<S> {
    let mut share = share.max(FAINTEST * FAINTEST);
    macro_rules! doublings {
        ($($step:literal)*) => {$(
            added += share * added.shift_elements_right::<$step>(0.0);
            share = (share * share.shift_elements_right::<$step>(1.0)).max(FAINTEST * FAINTEST);
        )*};
    }
    doublings!(1 2 4 8);
    added + share * carry
}

/// How open each cell lies to a wide sky, above and behind the viewer.
pub fn sky<'a>(cloud: &Cloud<'a>, shadow: f32) -> Result<Field<'a>, Exhausted> {
    let shape @ Shape { width, height, depth } = cloud.shape;
    let mut field = cloud.pool.field(shape)?;
    let (lit, smoke) = (&mut *field, &*cloud.smoke);
    // With open sky on every side.
    let pitch = width + LANES;
    let mut last = vec![1.0; pitch * (height + 4) + LANES];
    let mut next = last.clone();
    let shadow = shadow * SKY_DEPTH;
    dispatch!(cloud.level, simd => for z in 0..depth {
        for y in 0..height {
            let later = shape.row(y + 2, z);
            for x in (0..width).step_by(LANES) {
                if cloud.near.get((later + x) / LANES) == Some(&true) {
                    prefetch(&smoke[later + x..][..1]);
                    prefetch(&lit[later + x..][..1]);
                }
                let (at, own) = (shape.row(y, z) + x, (y + 2) * pitch + LANES + x);
                let [high, above, below] = [own - 2 * pitch, own - pitch, own + pitch];
                let last = &last[..];
                let upper = read(simd, last, high) + read(simd, last, high - 1) + read(simd, last, high + 2)
                    + read(simd, last, above - 2);
                let lower = read(simd, last, above + 1) + read(simd, last, own - 1)
                    + read(simd, last, own + 1) + read(simd, last, below);
                let mut light = (upper + lower) * 0.125;
                if cloud.near[at / LANES] {
                    let half = through(read(simd, smoke, at) * (0.5 * shadow));
                    (light * half).store_array(place(lit, at));
                    light = (light * half * half).max(FAINTEST);
                }
                light.store_array(place(&mut next, own));
            }
        }
        std::mem::swap(&mut last, &mut next);
    });
    Ok(field)
}

pub fn six_way<'a>(cloud: &Cloud<'a>, shadow: f32) -> Result<Vec<Field<'a>>, Exhausted> {
    SIX_WAYS.par_iter().with_max_len(1).map(|&toward| beam(cloud, toward, shadow)).collect()
}

/// The way in which all that shows thins, not of unit length.
pub fn outward<'a>(
    cloud: &Cloud<'a>,
    fire: Option<&[f32]>,
    look: &Look,
) -> Result<[Field<'a>; 3], Exhausted> {
    let (shape, smoke) = (cloud.shape, &*cloud.smoke);
    let mut parts = cloud.pool.three(shape)?;
    for (part, stride) in parts.iter_mut().zip(shape.strides()) {
        let part = &mut **part;
        dispatch!(cloud.level, simd => for at in (0..shape.len()).step_by(LANES) {
            if cloud.near[at / LANES] {
                let [before, after] = [at - stride, at + stride];
                let mut fall = (read(simd, smoke, before) - read(simd, smoke, after)) * look.smoke_depth;
                if let Some(fire) = fire {
                    fall += (read(simd, fire, before) - read(simd, fire, after)) * look.flame_depth;
                }
                fall.store_array(place(part, at));
            }
        });
    }
    Ok(parts)
}
