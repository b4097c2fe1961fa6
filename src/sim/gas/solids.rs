//! The cells that obstacles fill, and how those move.

use super::{
    field::{Block, Run, Shape, Triple, WIDTH, mix},
    setup::Setup,
    velocity::rightward,
};
use crate::base::math::{Vec3, clamp, vec3};
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// A cell whose centre is this near to a surface is solid, so that the thinnest wall has cells.
const SKIN: f32 = 0.5;

/// Whether an obstacle is the same at every z, and so need be looked at only once.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Endless,
    Varying,
}

/// Obstacles at one moment. Lengths are the cloud's cells, from the corner of the box.
pub trait Obstacles: Sync {
    /// To the nearest surface of those of one kind, and below 0 inside.
    fn distance(&self, point: Vec3, depth: Depth) -> f32;

    /// Of the obstacle that is there.
    fn velocity(&self, point: Vec3) -> Vec3;
}

pub struct Solids {
    /// For each of the cloud's blocks, a bit for each cell that is solid.
    pub cells: Vec<u16>,
    pub is_moving: bool,
    coarse: Shape,
    /// For each of the flow's blocks, how solid its cells are from 0 to 1, and their velocity.
    cover: Vec<(Run, Block)>,
}

impl Solids {
    /// For each of the flow's blocks.
    pub const BYTES: usize = size_of::<(Run, Block)>() + size_of::<[u16; 8]>();

    pub fn new(setup: &Setup, obstacles: &dyn Obstacles) -> Self {
        let Setup { fine, coarse, fastest, .. } = *setup;
        let fill = |slice: &mut [u16], z: usize, depth| {
            for (y, row) in slice.chunks_mut(fine.across).enumerate() {
                let centre = |x| vec3(x as f32 + 0.5, y as f32 + 0.5, z as f32 + 0.5);
                mark(row, |x| obstacles.distance(centre(x), depth));
            }
        };
        let mut section = vec![0; fine.slice()];
        fill(&mut section, 0, Depth::Endless);
        let mut cells = section.repeat(fine.cells[2]);
        let slices = cells.par_chunks_mut(fine.slice()).enumerate();
        slices.for_each(|(z, slice)| fill(slice, z, Depth::Varying));
        let mut cover = vec![(Run::default(), Block::ZERO); coarse.blocks()];
        cover.par_chunks_mut(coarse.slice()).enumerate().for_each(|(z, slice)| {
            for (y, row) in slice.chunks_mut(coarse.across).enumerate() {
                let rows = [0, 1, 2, 3].map(|n| fine.row(&cells, 2 * y + n % 2, 2 * z + n / 2));
                for x in 0..coarse.cells[0] {
                    let pair =
                        |row: &[u16]| (row[2 * x / WIDTH] >> (2 * x % WIDTH) & 3).count_ones();
                    let count: u32 = rows.into_iter().map(pair).sum();
                    if count > 0 {
                        let (cover, velocity) = &mut row[x / WIDTH];
                        cover.0[x % WIDTH] = (count as f32 / 4.0).min(1.0);
                        let centre = vec3(x as f32 + 0.5, y as f32 + 0.5, z as f32 + 0.5) * 2.0;
                        for (part, speed) in
                            velocity.0.iter_mut().zip(obstacles.velocity(centre).to_array())
                        {
                            part[x % WIDTH] = clamp(speed, -fastest, fastest);
                        }
                    }
                }
            }
        });
        let is_moving = cover.iter().any(|(_, velocity)| *velocity != Block::ZERO);
        Self { cells, is_moving, coarse, cover }
    }

    /// Gives the centres of a block of the flow the velocity of what fills them.
    #[inline(always)]
    pub fn on_centres<S: Simd>(
        &self,
        mut centres: Triple<S>,
        index: usize,
        y: usize,
        z: usize,
    ) -> Triple<S> {
        let (simd, (cover, velocity)) =
            (centres[0].simd, &self.coarse.row(&self.cover, y, z)[index]);
        for (axis, part) in centres.iter_mut().enumerate() {
            *part = mix(*part, velocity.part(simd, axis), cover.load(simd));
        }
        centres
    }

    /// Gives its faces the velocity of what fills the cell on either side, plus `extra`.
    #[inline(always)]
    pub fn on_faces<S: Simd>(
        &self,
        mut faces: Triple<S>,
        extra: Triple<S>,
        index: usize,
        y: usize,
        z: usize,
    ) -> Triple<S> {
        let (simd, row) = (faces[0].simd, |y, z| self.coarse.row(&self.cover, y, z));
        let (own, below, behind) = (row(y, z), &row(y + 1, z)[index], &row(y, z + 1)[index]);
        let next = [
            (
                rightward(simd, own, index, |(cover, _)| &cover.0),
                rightward(simd, own, index, |(_, velocity)| &velocity.0[0]),
            ),
            (below.0.load(simd), below.1.part(simd, 1)),
            (behind.0.load(simd), behind.1.part(simd, 2)),
        ];
        let (cover, velocity) = (own[index].0.load(simd), &own[index].1);
        for (axis, (next_cover, next_speed)) in next.into_iter().enumerate() {
            let speed = cover.simd_ge(next_cover).select(velocity.part(simd, axis), next_speed);
            faces[axis] = mix(faces[axis], speed + extra[axis], cover.max(next_cover));
        }
        faces
    }
}

/// Sets the bits of a row's solid cells. Each distance settles all the cells that are nearer.
fn mark(row: &mut [u16], distance: impl Fn(usize) -> f32) {
    let (mut x, width) = (0, row.len() * WIDTH);
    while x < width {
        let gap = distance(x) - SKIN;
        let end = width.min(x + clamp(gap.abs(), 1.0, width as f32) as usize);
        if gap <= 0.0 {
            (x..end).for_each(|x| row[x / WIDTH] |= 1 << (x % WIDTH));
        }
        x = end;
    }
}
