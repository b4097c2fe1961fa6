//! The gas that is to be drawn, in a box with an empty margin, and which of its cells hold any.

use super::{
    Pool,
    field::{Field, LANES, Shape, read},
    look::DARK,
};
use crate::base::{
    math::{Vec3, vec3},
    memory::Exhausted,
    simd::dispatch,
};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// Cells from one node of the coarse grid to the next. Smooth things are kept on it.
pub const COARSE: usize = 4;
/// Empty cells on each side, along each axis. Rays read four cells across and down at once.
const MARGIN: [i32; 3] = [4, 4, 2];

/// A box of cells, along x, y and z.
pub type Cells = [Range<i32>; 3];

/// Gas on a grid whose x runs right, y down and z away from the viewer.
pub trait Source: Sync {
    /// All else is empty.
    fn bounds(&self) -> Cells;

    /// Writes the smoke and the heat of the cells from `first` on, along x. They may lie anywhere, and
    /// are a multiple of sixteen.
    fn row(&self, first: [i32; 3], smoke: &mut [f32], heat: &mut [f32]);

    /// Where a cell's centre is in the solver's grid, in that grid's cells.
    fn place(&self, cell: Vec3) -> Vec3 {
        cell
    }

    /// A direction of this grid, as one of the solver's.
    fn turn(&self, direction: Vec3) -> Vec3 {
        direction
    }

    /// At a [`place`](Self::place), in the solver's cells a second and along its axes.
    fn velocity(&self, place: Vec3) -> Vec3;
}

pub struct Cloud<'a> {
    pub level: Level,
    pub pool: &'a Pool,
    /// The source's cell that is the first here. It is a node of the coarse grid, which so stays
    /// put as the cloud grows.
    pub origin: [i32; 3],
    pub shape: Shape,
    pub smoke: Field<'a>,
    pub heat: Field<'a>,
    /// For each vector of cells, a bit for each cell that shows. Two spare ones follow.
    pub filled: Vec<u16>,
    /// For each vector, whether any of its cells touches one that shows. Only there is light kept.
    pub near: Vec<bool>,
}

impl<'a> Cloud<'a> {
    pub fn new(level: Level, pool: &'a Pool, source: &dyn Source) -> Result<Self, Exhausted> {
        let bounds = source.bounds();
        let origin = [0, 1, 2].map(|axis| (bounds[axis].start - MARGIN[axis]) & -(COARSE as i32));
        let [width, height, depth] =
            [0, 1, 2].map(|axis| (bounds[axis].end + MARGIN[axis] - origin[axis]) as usize);
        let shape = Shape { width: width.next_multiple_of(LANES), height, depth };
        let (mut smoke, mut heat) = (pool.field(shape)?, pool.field(shape)?);
        let mut filled = vec![0; shape.len() / LANES + 2];
        let slices = smoke.par_chunks_mut(shape.slice()).zip(heat.par_chunks_mut(shape.slice()));
        let slices = slices.zip(filled.par_chunks_mut(shape.slice() / LANES)).enumerate();
        slices.for_each(|(z, ((smoke, heat), filled))| {
            let rows = smoke.chunks_mut(shape.width).zip(heat.chunks_mut(shape.width));
            for (y, (smoke, heat)) in (origin[1]..).zip(rows) {
                source.row([origin[0], y, origin[2] + z as i32], smoke, heat);
            }
            dispatch!(level, simd => for (index, bits) in filled.iter_mut().enumerate() {
                let is_hot = read(simd, heat, index * LANES).simd_gt(DARK);
                *bits = (read(simd, smoke, index * LANES).simd_gt(0.0) | is_hot).to_bitmask() as u16;
            });
        });
        let near = near(shape, &filled);
        Ok(Self { level, pool, origin, shape, smoke, heat, filled, near })
    }

    /// Gives the thin smoke at a billow's edge the heat of the thick smoke beside it.
    ///
    /// The grid mixes that smoke with cold air, and seen from the side it would outline every
    /// billow of a fire in black.
    pub fn warm_edges(&mut self) -> Result<(), Exhausted> {
        let (shape, smoke, heat) = (self.shape, &*self.smoke, &*self.heat);
        let mut warmed = self.pool.field(shape)?;
        let end = shape.len() - LANES;
        let far = crate::tune!(FAR, 1.0) as usize;
        let slices = warmed.par_chunks_mut(shape.slice());
        let slices = slices.zip(self.filled.par_chunks_mut(shape.slice() / LANES)).enumerate();
        slices.for_each(|(z, (warmed, filled))| {
            dispatch!(self.level, simd => for (index, out) in warmed.as_chunks_mut().0.iter_mut().enumerate() {
                let at = z * shape.slice() + index * LANES;
                let mut own = crate::base::simd::splat(simd, -0.45);
                if self.near[at / LANES] {
                    own = read(simd, heat, at);
                    let thin = read(simd, smoke, at);
                    let sq = crate::tune!(SQ, 0.0);
                    let mut weights = thin * (thin * sq + (1.0 - sq)) * crate::tune!(OWN, 2.0) + crate::tune!(EPS, 0.1);
                    let mut sum = weights * own;
                    let mut rise = [own; 3];
                    for (axis, stride) in [far, far * shape.width, far * shape.slice()].into_iter().enumerate() {
                        let mut last = own;
                        for at in [at.saturating_sub(stride), end.min(at + stride)] {
                            let (weight, heat) = (read(simd, smoke, at), read(simd, heat, at));
                            rise[axis] = weight + heat - last;
                            last = weight + heat;
                            let weight = weight * (weight * sq + (1.0 - sq));
                            weights += weight;
                            sum += weight * heat;
                        }
                    }
                    own += (sum / weights - own) * crate::tune!(WARM, 1.0);
                    let [x, y, z] = rise;
                    let z = z.max(0.0) + crate::tune!(FLATZ, 0.1);
                    let facing = (z + y * crate::tune!(LY, 0.0) + x * crate::tune!(LX, 0.0)) / (x * x + y * y + z * z).sqrt();
                    let hot = (own - DARK) * (1.0 / (1.0 - DARK));
                    own = hot / (hot.max(0.0) * crate::tune!(KNEE, 0.55) + crate::tune!(KNEE0, 0.6)) * ((facing - 1.0) * crate::tune!(LIMB, 0.3) + 1.0);
                    filled[index] |= own.simd_gt(0.0).to_bitmask() as u16;
                }
                own.store_array(out);
            });
        });
        self.heat = warmed;
        self.near = near(shape, &self.filled);
        Ok(())
    }

    /// Node `[i, j, k]` is at cell `COARSE × [i, j, k]`. There are nodes to spare at the far ends.
    pub fn coarse(&self) -> Shape {
        let Shape { width, height, depth } = self.shape;
        let [width, height, depth] = [width + 8, height + 4, depth].map(|side| side / COARSE + 2);
        Shape { width: width.next_multiple_of(LANES), height, depth }
    }

    /// The source's cell at a node of the coarse grid.
    pub fn node(&self, node: [usize; 3]) -> Vec3 {
        [0, 1, 2].map(|axis| (self.origin[axis] + (node[axis] * COARSE) as i32) as f32).into()
    }

    /// The nodes of a coarse row that a ray through any gas may read.
    pub fn nodes_in_use(&self, y: usize, z: usize) -> Range<usize> {
        let Shape { width, height, depth } = self.shape;
        let around = |node: usize, side: usize| {
            (node * COARSE).saturating_sub(COARSE)..side.min(node * COARSE + COARSE + 1)
        };
        let (mut first, mut last) = (usize::MAX, 0);
        for vector in 0..width / LANES {
            let mut bits = 0;
            for z in around(z, depth) {
                let at = |y| self.filled[self.shape.row(y, z) / LANES + vector];
                bits = around(y, height).fold(bits, |bits, y| bits | at(y));
            }
            if bits != 0 {
                first = first.min(vector * LANES + bits.trailing_zeros() as usize);
                last = vector * LANES + bits.ilog2() as usize;
            }
        }
        if last == 0 { 0..0 } else { (first - 1) / COARSE..(last + 1) / COARSE + 2 }
    }

    /// The source's velocity on the coarse grid, where it is in use, and elsewhere 0.
    pub fn velocity(&self, source: &dyn Source) -> Result<[Field<'a>; 3], Exhausted> {
        self.on_nodes(&|node| {
            let used = self.nodes_in_use(node[0], node[1]);
            let at = |x| source.velocity(source.place(self.node([x, node[0], node[1]])));
            (used.start, used.map(at).collect())
        })
    }

    /// A vector on the coarse grid. For a row's y and z, `row` gives an x and the vectors from it on.
    pub fn on_nodes(&self, row: &CoarseRow) -> Result<[Field<'a>; 3], Exhausted> {
        let shape = self.coarse();
        let mut parts = self.pool.three(shape)?;
        let [xs, ys, zs] = parts.each_mut().map(|part| part.par_chunks_mut(shape.slice()));
        xs.zip(ys).zip(zs).enumerate().for_each(|(z, ((xs, ys), zs))| {
            [&mut *xs, ys, zs].iter_mut().for_each(|part| part.fill(0.0));
            for y in 0..shape.height {
                let (first, vectors) = row([y, z]);
                for (index, vector) in (y * shape.width + first..).zip(vectors) {
                    [xs[index], ys[index], zs[index]] = vector.to_array();
                }
            }
        });
        Ok(parts)
    }
}

pub type CoarseRow<'a> = dyn Fn([usize; 2]) -> (usize, Vec<Vec3>) + Sync + 'a;

pub fn vector_at([xs, ys, zs]: &[Field; 3], index: usize) -> Vec3 {
    vec3(xs[index], ys[index], zs[index])
}

/// Widens the filled cells by one along each axis. Rows and slices run on into each other, which
/// their empty margins make harmless.
fn near(shape: Shape, filled: &[u16]) -> Vec<bool> {
    let beside = filled.windows(3).map(|bits| bits[0] >> 15 | bits[1] | bits[2] & 1 != 0);
    let mut near: Vec<bool> = [filled[0] | filled[1] & 1 != 0].into_iter().chain(beside).collect();
    for stride in [shape.width / LANES, shape.slice() / LANES] {
        let before = near.clone();
        near.iter_mut().zip(&before[stride..]).for_each(|(near, next)| *near |= next);
        near[stride..].iter_mut().zip(&before).for_each(|(near, last)| *near |= last);
    }
    near
}
