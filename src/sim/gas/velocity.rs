//! The velocity through the faces of the flow's cells, and its value at other places.
//!
//! A cell of the flow is two of the cloud's cells wide. It holds the velocity through its right,
//! bottom and back faces, in the cloud's cells a second.

use super::field::{Block, Shape, Triple, WIDTH, mix};
use crate::base::{
    math::{Vec3, clamp, lerp},
    simd::{Floats, splat},
};
use fearless_simd::prelude::*;
use std::ops::Range;

/// Outside the box the flow has halved at this share of its longest side.
const FRINGE: f32 = 0.15;

#[derive(Clone)]
pub struct Velocity {
    pub(super) shape: Shape,
    pub(super) faces: Vec<Block>,
    /// Where the box begins on the canvas, and the pixels in one of the cloud's cells.
    corner: Vec3,
    cell: f32,
}

impl Velocity {
    pub(super) fn still(shape: Shape, corner: Vec3, cell: f32) -> Self {
        Self { shape, faces: vec![Block::ZERO; shape.blocks()], corner, cell }
    }

    /// Pixels a second at a point of the scene. Outside the box it dies away.
    pub fn at(&self, point: Vec3) -> Vec3 {
        let (place, cells) =
            (((point - self.corner) * (0.5 / self.cell)).to_array(), self.shape.cells);
        let held = [0, 1, 2].map(|axis| clamp(place[axis], 0.0, cells[axis] as f32));
        let steps = [1, self.shape.across * WIDTH, self.shape.slice() * WIDTH];
        // For each axis, the cell before and the next one's weight: by centres, and by faces.
        let taps = [0, 1, 2].map(|axis| {
            [0.5, 1.0].map(|offset| {
                let at = clamp(held[axis] - offset, 0.0, (cells[axis] - 1) as f32);
                let before = (at as usize).min(cells[axis] - 2);
                (before * steps[axis], at - before as f32)
            })
        });
        let velocity = [0, 1, 2].map(|part| {
            let [x, y, z] = [0, 1, 2].map(|axis| taps[axis][usize::from(axis == part)]);
            let value = |at: usize| self.faces[at / WIDTH].0[part][at % WIDTH];
            let line = |at: usize| lerp(value(at), value(at + 1), x.1);
            let plane = |at: usize| lerp(line(at), line(at + steps[1]), y.1);
            lerp(plane(x.0 + y.0 + z.0), plane(x.0 + y.0 + z.0 + steps[2]), z.1)
        });
        let fringe = FRINGE * cells.into_iter().max().unwrap_or(1) as f32;
        let away = (Vec3::from(place) - Vec3::from(held)) * (1.0 / fringe);
        Vec3::from(velocity) * (self.cell / (1.0 + clamp(away.dot(away), 0.0, 1e12)))
    }

    /// The mean velocity at which it carries `point` over the next `seconds`.
    pub fn drift(&self, point: Vec3, seconds: f32) -> Vec3 {
        self.at(point + self.at(point) * (0.5 * seconds))
    }

    /// The velocity through the left, top and front faces of a block's cells, and through the
    /// opposite ones.
    #[inline(always)]
    pub(super) fn sides<S: Simd>(
        &self,
        simd: S,
        index: usize,
        y: usize,
        z: usize,
    ) -> [Triple<S>; 2] {
        let row = |y, z| self.shape.row(&self.faces, y, z);
        let (own, above, before) =
            (row(y, z), row(y.saturating_sub(1), z), row(y, z.saturating_sub(1)));
        let near = [
            leftward(simd, own, index, |block| &block.0[0]),
            above[index].part(simd, 1),
            before[index].part(simd, 2),
        ];
        [near, own[index].load(simd)]
    }

    /// The part of it that moves some blocks of some rows of the cloud's slice `z`.
    #[inline(always)]
    pub(super) fn refined<S: Simd>(
        &self,
        simd: S,
        blocks: Range<usize>,
        rows: Range<usize>,
        z: usize,
    ) -> Refined {
        let columns = blocks.start / 2..blocks.end.div_ceil(2);
        let rows =
            (rows.start / 2).saturating_sub(1)..(rows.end.div_ceil(2) + 1).min(self.shape.cells[1]);
        let mut values = Vec::with_capacity(2 * columns.len() * rows.len());
        let mut line = vec![Block::ZERO; self.shape.across];
        let wanted = columns.start.saturating_sub(1)..(columns.end + 1).min(self.shape.across);
        for y in rows.clone() {
            for part in 0..3 {
                let ([near, far], weight) = taps(z, part == 2);
                let (near, far) =
                    (self.shape.row(&self.faces, y, near), self.shape.row(&self.faces, y, far));
                for index in wanted.clone() {
                    let (near, far) = (near[index].part(simd, part), far[index].part(simd, part));
                    line[index].0[part] = mix(near, far, splat(simd, weight)).to_array();
                }
            }
            for index in columns.clone() {
                let (mut low, mut high) = (line[index].load(simd), line[index].load(simd));
                for part in 0..3 {
                    let (own, quarter) = (low[part], splat(simd, 0.25));
                    let left = leftward(simd, &line, index, |block| &block.0[part]);
                    (low[part], high[part]) = if part == 0 {
                        mix(left, own, quarter).interleave(mix(own, left, quarter))
                    } else {
                        let right = rightward(simd, &line, index, |block| &block.0[part]);
                        mix(own, left, quarter).interleave(mix(own, right, quarter))
                    };
                }
                values.extend([Block::of(low), Block::of(high)]);
            }
        }
        Refined { values, blocks: 2 * columns.start..2 * columns.end, rows }
    }
}

/// The velocity at the x of each of the cloud's cells, at one of its z, and at the flow's own y.
pub struct Refined {
    values: Vec<Block>,
    blocks: Range<usize>,
    rows: Range<usize>,
}

impl Refined {
    /// How far the cells of a row go in `seconds`, from the block `first` on.
    #[inline(always)]
    pub fn shifts<S: Simd>(
        &self,
        simd: S,
        first: usize,
        y: usize,
        seconds: f32,
        out: &mut [Block],
    ) {
        let row = |y: usize| {
            let y = y.min(self.rows.end - 1) - self.rows.start;
            &self.values[y * self.blocks.len() + first - self.blocks.start..]
        };
        for part in 0..3 {
            let ([above, below], weight) = taps(y, part == 1);
            let weights = [(1.0 - weight) * seconds, weight * seconds];
            for (out, (above, below)) in out.iter_mut().zip(row(above).iter().zip(row(below))) {
                let shift =
                    above.part(simd, part) * weights[0] + below.part(simd, part) * weights[1];
                out.0[part] = shift.to_array();
            }
        }
    }
}

/// The flow's two cells whose values lie round one of the cloud's, and the second one's weight.
#[inline(always)]
fn taps(cell: usize, is_on_faces: bool) -> ([usize; 2], f32) {
    let (own, is_odd) = (cell / 2, cell % 2 == 1);
    match (is_on_faces, is_odd) {
        (false, true) => ([own, own + 1], 0.25),
        (true, false) => ([own.saturating_sub(1), own], 0.25),
        _ => ([own.saturating_sub(1), own], 0.75),
    }
}

/// The values one cell to the left of a block's own. Beyond the row is its first again.
#[inline(always)]
pub fn leftward<S: Simd, T>(
    simd: S,
    row: &[T],
    index: usize,
    of: impl Fn(&T) -> &[f32; WIDTH],
) -> Floats<S> {
    let own = of(&row[index]);
    let before = if index > 0 { of(&row[index - 1])[WIDTH - 1] } else { own[0] };
    splat(simd, before).slide::<15>(Floats::load_array_ref(simd, own))
}

/// The values one cell to the right. Beyond the row is its last again.
#[inline(always)]
pub fn rightward<S: Simd, T>(
    simd: S,
    row: &[T],
    index: usize,
    of: impl Fn(&T) -> &[f32; WIDTH],
) -> Floats<S> {
    let own = of(&row[index]);
    let after = row.get(index + 1).map_or(own[WIDTH - 1], |next| of(next)[0]);
    Floats::load_array_ref(simd, own).slide::<1>(splat(simd, after))
}
