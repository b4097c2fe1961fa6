//! The liquid's particles in the grid's units, and what they give to the grid.

use super::{
    grid::{CHUNK, ChunkSet, RIM, Window},
    wall::Scale,
};
use crate::{
    base::{
        math::clamp,
        rounding::{low_bits, nearest},
        simd::{Floats, dispatch, interleaved, load, splat},
    },
    sim::matter::Bodies,
};
use fearless_simd::{Level, f32x4, prelude::*};
use rayon::prelude::*;

/// Batches in one job.
pub const JOB: usize = 128;
/// Cells in a substep, past which a velocity or an acceleration is cut so that sums stay finite.
const FASTEST: f32 = 1e4;
/// A cell's share of one particle: four make it full.
const MASS: f32 = 0.25;

/// Sixteen particles, in cells and substeps.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Batch {
    pub position: [[f32; CHUNK]; 2],
    pub velocity: [[f32; CHUNK]; 2],
    pub acceleration: [[f32; CHUNK]; 2],
}

#[derive(Default)]
pub struct Drops {
    /// The last is filled up with particles that are outside the window.
    pub batches: Vec<Batch>,
    pub len: usize,
}

/// The grid points round a batch of particles, and how far along between them each is.
pub struct Footing<S: Simd> {
    /// The one above and to the left.
    pub first: [u32; CHUNK],
    pub share: [Floats<S>; 2],
    /// 1 inside the window. The rest are 0, and stand on a corner that is never used.
    pub is_inside: Floats<S>,
}

impl<S: Simd> Footing<S> {
    #[inline(always)]
    pub fn new([x, y]: [Floats<S>; 2], offset: [f32; 2], window: Window) -> Self {
        let ([width, height], simd) = (window.size, x.simd);
        let (rim, zero) = (RIM as f32, splat(simd, 0.0));
        let is_inside = (x.simd_ge(rim) & x.simd_lt(width as f32 - rim))
            & (y.simd_ge(rim) & y.simd_lt(height as f32 - rim));
        let x = is_inside.select(x - offset[0], zero);
        let y = is_inside.select(y - offset[1], zero);
        // On a whole number this may take the point before, and the share is then 1.
        let (column, row) = (nearest(x - 0.5), nearest(y - 0.5));
        let first = (low_bits(row) & 0x3f_ffff) * width as u32 + (low_bits(column) & 0x3f_ffff);
        Self {
            first: first.to_array(),
            share: [x - column, y - row],
            is_inside: is_inside.select(splat(simd, 1.0), zero),
        }
    }

    /// Of the upper row's two points, and of the lower row's.
    #[inline(always)]
    fn weights(&self, whole: f32) -> [[Floats<S>; 2]; 2] {
        let ([right, down], whole) = (self.share, self.is_inside * whole);
        let (left, lower) = (1.0 - right, down * whole);
        let upper = whole - lower;
        [[upper * left, upper * right], [lower * left, lower * right]]
    }
}

impl Batch {
    #[inline(always)]
    pub fn points<S: Simd>(&self, simd: S) -> [Floats<S>; 2] {
        [load(simd, &self.position[0]), load(simd, &self.position[1])]
    }
}

impl Drops {
    /// It leaves the bodies padded to whole batches, until [`Self::unload`].
    pub fn load(&mut self, bodies: &mut Bodies, Scale { corner, cell, seconds }: Scale) {
        self.len = bodies.len();
        self.batches.resize(self.len.div_ceil(CHUNK), Batch::default());
        let (corner, per_pixel, padded) =
            (corner.to_array(), 1.0 / cell, self.batches.len() * CHUNK);
        let (pace, pull) = (seconds * per_pixel, seconds * seconds * per_pixel);
        let Bodies { position, velocity, acceleration, .. } = bodies;
        for axis in 0..2 {
            position[axis].resize(padded, corner[axis]);
            velocity[axis].resize(padded, 0.0);
            acceleration[axis].resize(padded, 0.0);
        }
        let batches = self.batches.par_iter_mut().with_min_len(4 * JOB).enumerate();
        batches.for_each(|(index, batch)| {
            for axis in 0..2 {
                let lanes = |column: &[f32]| column.as_chunks::<CHUNK>().0[index];
                let (place, speed) = (lanes(&position[axis]), lanes(&velocity[axis]));
                let force = lanes(&acceleration[axis]);
                for lane in 0..CHUNK {
                    batch.position[axis][lane] = (place[lane] - corner[axis]) * per_pixel;
                    batch.velocity[axis][lane] = clamp(speed[lane] * pace, -FASTEST, FASTEST);
                    batch.acceleration[axis][lane] = clamp(force[lane] * pull, -FASTEST, FASTEST);
                }
            }
        });
    }

    pub fn unload(&self, bodies: &mut Bodies, Scale { corner, cell, seconds }: Scale) {
        let (corner, pace) = (corner.to_array(), cell / seconds);
        let Bodies { position, velocity, acceleration, .. } = bodies;
        for axis in 0..2 {
            let places = position[axis].as_chunks_mut::<CHUNK>().0.iter_mut();
            let speeds = velocity[axis].as_chunks_mut::<CHUNK>().0.iter_mut();
            for ((place, speed), batch) in places.zip(speeds).zip(&self.batches) {
                for lane in 0..CHUNK {
                    place[lane] = corner[axis] + batch.position[axis][lane] * cell;
                    speed[lane] = batch.velocity[axis][lane] * pace;
                }
            }
        }
        let columns = [position, velocity, acceleration].into_iter().flatten();
        columns.for_each(|column| column.truncate(self.len));
    }

    /// Adds each one's mass to the cells round it. It marks the chunks of the first of the three
    /// rows that the particle gives anything to.
    pub fn weigh(&self, mass: &mut [f32], marks: &mut ChunkSet, window: Window, simd: Level) {
        let width = window.size[0];
        dispatch!(simd, simd => for batch in &self.batches {
            let footing = Footing::new(batch.points(simd), [0.5; 2], window);
            let ([[a, b], [c, d]], mut weights) = (footing.weights(MASS), [[0.0; 4]; CHUNK]);
            interleaved([a, b, c, d], &mut weights);
            for (&first, [a, b, c, d]) in footing.first.iter().zip(weights) {
                let first = first as usize;
                for (at, more) in [(first, [a, b]), (first + width, [c, d])] {
                    let cells = &mut mass[at..at + 2];
                    (cells[0], cells[1]) = (cells[0] + more[0], cells[1] + more[1]);
                }
                marks.add(first);
                marks.add(first + 2);
            }
        });
    }

    /// Adds each one's momentum along an axis, and its weight, to the pair of sums of each face
    /// round it. Its forces have acted by then.
    pub fn deposit(&self, axis: usize, sums: &mut [f32], window: Window, simd: Level) {
        let width = window.size[0];
        dispatch!(simd, simd => for batch in &self.batches {
            let footing = Footing::new(batch.points(simd), face_offset(axis), window);
            let speed = load(simd, &batch.velocity[axis]) + load(simd, &batch.acceleration[axis]);
            let ([[a, b], [c, d]], mut rows) = (footing.weights(1.0), [[[0.0; 4]; CHUNK]; 2]);
            interleaved([a * speed, a, b * speed, b], &mut rows[0]);
            interleaved([c * speed, c, d * speed, d], &mut rows[1]);
            for (lane, &first) in footing.first.iter().enumerate() {
                for (row, at) in rows.iter().zip([first as usize, first as usize + width]) {
                    let faces = &mut sums[2 * at..2 * at + 4];
                    let more = f32x4::load_array_ref(simd, &row[lane]);
                    (f32x4::from_slice(simd, faces) + more).store_slice(faces);
                }
            }
        });
    }
}

/// Where in its cell the point of a face along this axis lies.
#[inline(always)]
pub fn face_offset(axis: usize) -> [f32; 2] {
    if axis == 0 { [0.0, 0.5] } else { [0.5, 0.0] }
}
