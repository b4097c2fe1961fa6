//! The gas that is to be drawn, in a box with an empty margin, and which of its cells hold any.

use super::{
    Pool,
    field::{Field, LANES, Shape, read},
    fire::DARK,
};
use crate::base::{math::Vec3, memory::Exhausted, simd::dispatch};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// Cells from one node of the coarse grid to the next. Smooth things are kept on it.
pub const COARSE: usize = 4;
/// Empty cells on each side, along each axis. Rays read four cells across and down at once, and
/// the fire may spread by one.
const MARGIN: [i32; 3] = [4, 4, 3];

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
    /// For each vector of cells, a bit for each cell that shows. Two spare ones follow.
    pub filled: Vec<u16>,
    /// The same for the cells that are hot enough to glow.
    pub hot: Vec<u16>,
    /// For each vector, whether any of its cells touches one that shows. Only there is light kept.
    pub near: Vec<bool>,
}

impl<'a> Cloud<'a> {
    /// With the heat of each cell.
    pub fn new(
        level: Level,
        pool: &'a Pool,
        source: &dyn Source,
    ) -> Result<(Self, Field<'a>), Exhausted> {
        let bounds = source.bounds();
        let origin = [0, 1, 2].map(|axis| (bounds[axis].start - MARGIN[axis]) & -(COARSE as i32));
        let [width, height, depth] =
            [0, 1, 2].map(|axis| (bounds[axis].end + MARGIN[axis] - origin[axis]) as usize);
        let shape = Shape { width: width.next_multiple_of(LANES), height, depth };
        let (mut smoke, mut heat) = (pool.field(shape)?, pool.field(shape)?);
        let [mut filled, mut hot] = [(); 2].map(|()| vec![0; shape.len() / LANES + 2]);
        let planes = smoke.par_chunks_mut(shape.plane()).zip(heat.par_chunks_mut(shape.plane()));
        let vectors = shape.plane() / LANES;
        let planes = planes.zip(filled.par_chunks_mut(vectors).zip(hot.par_chunks_mut(vectors)));
        planes.enumerate().for_each(|(y, ((smoke, heat), (filled, hot)))| {
            let rows = smoke.chunks_mut(shape.width).zip(heat.chunks_mut(shape.width));
            for (z, (smoke, heat)) in (origin[2]..).zip(rows) {
                source.row([origin[0], origin[1] + y as i32, z], smoke, heat);
            }
            dispatch!(level, simd => for (index, (filled, hot)) in filled.iter_mut().zip(hot).enumerate() {
                *hot = read(simd, heat, index * LANES).simd_gt(DARK).to_bitmask() as u16;
                *filled = read(simd, smoke, index * LANES).simd_gt(0.0).to_bitmask() as u16 | *hot;
            });
        });
        let mut cloud = Self { level, pool, origin, shape, smoke, filled, hot, near: Vec::new() };
        cloud.mark_near();
        Ok((cloud, heat))
    }

    /// Brings `near` up to date.
    pub fn mark_near(&mut self) {
        self.near = widened(self.shape, &self.filled);
    }

    /// The y and z of each row that shows anything, and the first and last x that do.
    pub fn filled_rows(&self) -> impl Iterator<Item = ([usize; 2], [usize; 2])> {
        let (Shape { width, depth, .. }, is_filled) = (self.shape, |bits: &u16| *bits != 0);
        self.filled.chunks_exact(width / LANES).enumerate().filter_map(move |(row, bits)| {
            let (first, last) =
                (bits.iter().position(is_filled)?, bits.iter().rposition(is_filled)?);
            let ends = [(first, bits[first].trailing_zeros()), (last, bits[last].ilog2())];
            Some(([row / depth, row % depth], ends.map(|(at, bit)| at * LANES + bit as usize)))
        })
    }

    /// The same as `origin`.
    pub fn corner(&self) -> Vec3 {
        self.origin.map(|cell| cell as f32).into()
    }

    /// Node `[i, j, k]` is at cell `COARSE × [i, j, k]`. There are nodes to spare at the far ends.
    pub fn coarse(&self) -> Shape {
        let Shape { width, height, depth } = self.shape;
        let [width, height, depth] = [width + 8, height + 4, depth].map(|side| side / COARSE + 2);
        Shape { width: width.next_multiple_of(LANES), height, depth }
    }
}

/// For each vector, whether any of its cells touches one whose bit is set. Rows and planes run on
/// into each other, which their empty margins make harmless.
pub fn widened(shape: Shape, bits: &[u16]) -> Vec<bool> {
    let beside = bits.windows(3).map(|bits| bits[0] >> 15 | bits[1] | bits[2] & 1 != 0);
    let mut near: Vec<bool> = [false].into_iter().chain(beside).collect();
    for stride in [shape.width / LANES, shape.plane() / LANES] {
        let before = near.clone();
        near.iter_mut().zip(&before[stride..]).for_each(|(near, next)| *near |= next);
        near[stride..].iter_mut().zip(&before).for_each(|(near, last)| *near |= last);
    }
    near
}
