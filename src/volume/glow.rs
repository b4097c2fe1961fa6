//! The fire's light on the smoke round it: the mean brightness near by, on the coarse grid.

use super::{
    Look,
    cloud::{COARSE, Cloud},
    field::{Field, LANES, Shape, read},
};
use crate::base::{
    math::exp_neg,
    memory::Exhausted,
    simd::{dispatch, splat},
};
use fearless_simd::prelude::*;

/// Which of the sixteen rows round a node stand for them all: one of each y, and one of each z.
const ROWS: [[usize; 2]; 4] = [[0, 1], [1, 3], [2, 0], [3, 2]];

pub fn spread<'a>(
    cloud: &Cloud<'a>,
    fire: Option<&[f32]>,
    look: &Look,
) -> Result<Field<'a>, Exhausted> {
    let shape = cloud.coarse();
    let mut glow = cloud.pool.field(shape)?;
    glow.fill(0.0);
    if let Some(fire) = fire {
        gather(cloud, fire, &mut glow);
        let kept = exp_neg(COARSE as f32 / look.glow_reach);
        smear(&mut glow, shape.plane(), kept);
        glow.chunks_mut(shape.plane()).for_each(|plane| smear(plane, shape.width, kept));
        glow.chunks_mut(shape.width).for_each(|row| smear_row(row, kept));
    }
    Ok(glow)
}

/// Writes the brightness of the fire round each node.
fn gather(cloud: &Cloud, fire: &[f32], glow: &mut [f32]) {
    let (shape @ Shape { width, height, depth }, coarse) = (cloud.shape, cloud.coarse());
    dispatch!(cloud.level, simd => for node in 0..coarse.height * coarse.depth {
        let corner = [node / coarse.depth, node % coarse.depth].map(|node| node * COARSE);
        for x in (0..width).step_by(LANES) {
            let mut sum = splat(simd, 0.0);
            for [down, back] in ROWS {
                let [y, z] = [corner[0] + down, corner[1] + back].map(|at| at.wrapping_sub(2));
                if y < height && z < depth && cloud.near[(shape.row(y, z) + x) / LANES] {
                    // Two cells back from a row's start lies the margin of the row before.
                    let hot = read(simd, fire, shape.row(y, z) + x - 2).max(0.0);
                    sum += hot * hot * hot;
                }
            }
            if sum.simd_gt(0.0).any_true() {
                let nodes = &mut glow[node * coarse.width + x / COARSE..];
                for (node, [a, b, c, d]) in nodes.iter_mut().zip(sum.to_array().as_chunks().0) {
                    *node = (a + b + c + d) / 16.0;
                }
            }
        }
    });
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
    let pass = |last: &mut [f32], row: &mut [f32]| {
        for (own, last) in row.iter_mut().zip(last) {
            *own = blend(*own, *last, kept);
            *last = *own;
        }
    };
    values.chunks_mut(stride).for_each(|row| pass(&mut last, row));
    // What has left at the far end comes back, as if the box went on.
    last.iter_mut().for_each(|last| *last *= kept / (1.0 + kept));
    values.chunks_mut(stride).rev().for_each(|row| pass(&mut last, row));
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
