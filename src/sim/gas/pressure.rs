//! Solves Poisson's equation in the box exactly, with no iteration.
//!
//! Sine transforms along x and y leave a tridiagonal system along z for each pair of frequencies.
//! The transforms are products with small matrices, which at these sizes cost about as much as one
//! cycle of multigrid, take any size, and add in one order whatever the vectors or the threads.
//!
//! The outermost cells of an open side are outside air, at a pressure of 0. A floor mirrors.

use super::field::{Run, Shape, WIDTH, tidy};
use crate::base::{
    pool::for_each_chunk,
    simd::{Floats, apart, dispatch, splat},
};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::f64::consts::PI;

/// Rows that one job takes through the solve along z.
const BAND: usize = 4;

pub struct Poisson {
    shape: Shape,
    x: Basis,
    y: Basis,
}

/// The eigenvectors of the second difference along an axis.
struct Basis {
    /// A row for each wave, and the transpose of that.
    waves: Vec<Run>,
    cells: Vec<Run>,
    /// Runs in a row of either.
    across: usize,
    /// What the second difference multiplies each wave by, negated.
    curvature: Vec<Run>,
}

impl Basis {
    fn new(count: usize, has_floor: bool) -> Self {
        let across = count.div_ceil(WIDTH);
        let inner = if has_floor { count - 1 } else { count - 2 };
        // From the ghost cell at 0 to the other one, or to the floor.
        let length = inner as f64 + if has_floor { 0.5 } else { 1.0 };
        let zeros = |rows: usize| vec![Run::default(); rows * across];
        let (mut waves, mut cells, mut curvature) = (zeros(count), zeros(count), zeros(1));
        for wave in 0..inner {
            let angle = PI * (wave as f64 + if has_floor { 0.5 } else { 1.0 }) / length;
            curvature[wave / WIDTH].0[wave % WIDTH] = (2.0 - 2.0 * libm::cos(angle)) as f32;
            for cell in 1..=inner {
                let height = (libm::sin(angle * cell as f64) * (2.0 / length).sqrt()) as f32;
                waves[wave * across + cell / WIDTH].0[cell % WIDTH] = height;
                cells[cell * across + wave / WIDTH].0[wave % WIDTH] = height;
            }
        }
        Self { waves, cells, across, curvature }
    }
}

impl Poisson {
    pub fn new(shape: Shape, has_floor: bool) -> Self {
        let [width, height, _] = shape.cells;
        Self { shape, x: Basis::new(width, false), y: Basis::new(height, has_floor) }
    }

    /// Makes `pressure` the field whose Laplacian is what `source` writes for each z.
    pub fn solve(
        &self,
        level: Level,
        pressure: &mut [Run],
        source: &(dyn Fn(usize, &mut [Run]) + Sync),
    ) {
        let (size, across) = (self.shape.slice(), self.shape.across);
        let inner = &mut pressure[size..self.shape.blocks() - size];
        for_each_chunk(inner, size, &|z, slice| {
            source(z + 1, slice);
            self.transform(level, slice, &self.x.cells, &self.y.waves);
        });
        let mut bands: Vec<Vec<&mut [Run]>> = Vec::new();
        bands.resize_with(self.shape.cells[1].div_ceil(BAND), Vec::new);
        for slice in inner.chunks_mut(size) {
            bands
                .iter_mut()
                .zip(slice.chunks_mut(BAND * across))
                .for_each(|(band, rows)| band.push(rows));
        }
        bands.into_par_iter().enumerate().for_each(|(band, mut rows)| {
            dispatch!(level, simd => self.along_z(simd, band * BAND, &mut rows));
        });
        for_each_chunk(inner, size, &|_, slice| {
            self.transform(level, slice, &self.x.waves, &self.y.cells);
        });
    }

    /// `slice` becomes `along_y` × `slice` × `along_x`.
    fn transform(&self, level: Level, slice: &mut [Run], along_x: &[Run], along_y: &[Run]) {
        let (mut between, across) = (vec![Run::default(); slice.len()], self.shape.across);
        dispatch!(level, simd => {
            multiply(simd, slice, across, along_x, across, &mut between);
            multiply(simd, along_y, self.y.across, &between, across, slice);
        });
    }

    /// Thomas's algorithm, for the rows from `top` on of every slice.
    #[inline(always)]
    fn along_z<S: Simd>(&self, simd: S, top: usize, slices: &mut [&mut [Run]]) {
        let (len, across) = (slices[0].len(), self.shape.across);
        let diagonal: Vec<Run> = (0..len)
            .map(|index| {
                let y = top + index / across;
                let own = 2.0 + self.y.curvature[y / WIDTH].0[y % WIDTH];
                Run(self.x.curvature[index % across].0.map(|curvature| curvature + own))
            })
            .collect();
        let mut ratios = vec![Run::default(); len * (slices.len() + 1)];
        let mut carried = vec![Run::default(); len];
        for (z, slice) in slices.iter_mut().enumerate() {
            let (before, own) = ratios[z * len..].split_at_mut(len);
            for index in 0..len {
                let ratio =
                    splat(simd, 1.0) / (diagonal[index].load(simd) - before[index].load(simd));
                let value = tidy((carried[index].load(simd) - slice[index].load(simd)) * ratio);
                (own[index], slice[index], carried[index]) =
                    (Run::of(ratio), Run::of(value), Run::of(value));
            }
        }
        carried.fill(Run::default());
        for (slice, ratios) in slices.iter_mut().zip(ratios.chunks_exact(len).skip(1)).rev() {
            for ((value, ratio), after) in slice.iter_mut().zip(ratios).zip(&mut carried) {
                *after = Run::of(tidy(value.load(simd) + ratio.load(simd) * after.load(simd)));
                *value = *after;
            }
        }
    }
}

/// `out` = `left` × `right`, whose rows are `left_across` and `across` runs long.
fn multiply<S: Simd>(
    simd: S,
    left: &[Run],
    left_across: usize,
    right: &[Run],
    across: usize,
    out: &mut [Run],
) {
    /// Rows that share each load, and whose sums hide each other's latency.
    const TOGETHER: usize = 4;
    let height = out.len() / across;
    apart(
        simd,
        #[inline(always)]
        || {
            for top in (0..height).step_by(TOGETHER) {
                let row = |n: usize| (top + n).min(height - 1);
                for column in 0..across {
                    let mut sums: [Floats<S>; TOGETHER] = [splat(simd, 0.0); TOGETHER];
                    for (run, terms) in right.chunks(WIDTH * across).enumerate() {
                        let of = |n: usize| &left[row(n) * left_across + run].0;
                        let factors = [of(0), of(1), of(2), of(3)];
                        for (lane, term) in (0..WIDTH).zip(terms.chunks_exact(across)) {
                            let term = term[column].load(simd);
                            for (sum, factors) in sums.iter_mut().zip(factors) {
                                *sum += term * factors[lane];
                            }
                        }
                    }
                    for (n, sum) in sums.into_iter().enumerate() {
                        out[row(n) * across + column] = Run::of(sum);
                    }
                }
            }
        },
    );
}
