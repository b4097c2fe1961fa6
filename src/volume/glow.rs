//! The fire's light on the smoke round it: the mean brightness near by, on the coarse grid.

use super::{
    Look,
    cloud::{COARSE, Cloud},
    field::{Field, LANES, Shape, read},
    shade::hotness,
};
use crate::base::{
    math::exp_neg,
    memory::Exhausted,
    simd::{dispatch, splat},
};
use fearless_simd::prelude::*;

/// Which of the sixteen rows round a node stand for them all: one of each y, and one of each z.
const ROWS: [[usize; 2]; 4] = [[0, 1], [1, 3], [2, 0], [3, 2]];

pub fn spread<'a>(cloud: &Cloud<'a>, look: &Look) -> Result<Field<'a>, Exhausted> {
    let shape = cloud.coarse();
    let mut glow = cloud.pool.field(shape)?;
    glow.fill(0.0);
    if look.glow != [0.0; 3] && gather(cloud, &mut glow) {
        let kept = exp_neg(COARSE as f32 / look.glow_reach);
        smear(&mut glow, shape.slice(), kept);
        glow.chunks_mut(shape.slice()).for_each(|slice| smear(slice, shape.width, kept));
        glow.chunks_mut(shape.width).for_each(|row| smear_row(row, kept));
    }
    Ok(glow)
}

/// Writes the brightness of the fire round each node, and says whether there is any.
fn gather(cloud: &Cloud, glow: &mut [f32]) -> bool {
    let (shape @ Shape { width, height, depth }, coarse) = (cloud.shape, cloud.coarse());
    let (heat, mut burns) = (&*cloud.heat, false);
    dispatch!(cloud.level, simd => for node in 0..coarse.height * coarse.depth {
        let corner = [node % coarse.height, node / coarse.height].map(|node| node * COARSE);
        for x in (0..width).step_by(LANES) {
            let mut sum = splat(simd, 0.0);
            for [down, back] in ROWS {
                let [y, z] = [corner[0] + down, corner[1] + back].map(|at| at.wrapping_sub(2));
                if y < height && z < depth && cloud.near[(shape.row(y, z) + x) / LANES] {
                    // Two cells back from a row's start lies the margin of the row before.
                    let hot = hotness(read(simd, heat, (shape.row(y, z) + x).saturating_sub(2)));
                    let hot = hot.min(1.25);
                    sum += hot * hot * hot;
                }
            }
            if sum.simd_gt(0.0).any_true() {
                burns = true;
                let nodes = &mut glow[node * coarse.width + x / COARSE..];
                for (node, [a, b, c, d]) in nodes.iter_mut().zip(sum.to_array().as_chunks().0) {
                    *node = (a + b + c + d) / 16.0;
                }
            }
        }
    });
    burns
}

/// Light this faint is dropped, before it sinks into denormal numbers.
const FAINTEST: f32 = 1e-7;

#[inline(always)]
fn blend(own: f32, neighbour: f32, kept: f32) -> f32 {
    let light = own + (neighbour - own) * kept;
    if light > FAINTEST { light } else { 0.0 }
}

/// Blurs across rows of `stride` values, with a tail that keeps the share `kept` at each.
fn smear(values: &mut [f32], stride: usize, kept: f32) {
    let mut last = vec![0.0; stride];
    let mut pass = |row: &mut [f32]| {
        for (own, last) in row.iter_mut().zip(&mut last) {
            *own = blend(*own, *last, kept);
            *last = *own;
        }
    };
    values.chunks_mut(stride).for_each(&mut pass);
    // What has left at the far end comes back, as if the box went on.
    let mut beyond = last.iter().map(|last| last * kept / (1.0 + kept)).collect::<Vec<_>>();
    for row in values.chunks_mut(stride).rev() {
        for (own, beyond) in row.iter_mut().zip(&mut beyond) {
            *own = blend(*own, *beyond, kept);
            *beyond = *own;
        }
    }
}

/// The same along one row.
fn smear_row(row: &mut [f32], kept: f32) {
    let step = |last: f32, own: &mut f32| {
        *own = blend(*own, last, kept);
        *own
    };
    let last = row.iter_mut().fold(0.0, step);
    row.iter_mut().rev().fold(last * kept / (1.0 + kept), step);
}
