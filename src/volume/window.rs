//! Reads a field where sixteen rays cross one of its slices.
//!
//! Four by four rays that are at most two thirds of a cell apart lie within four by four cells. So
//! they need four short loads and some shuffles, where rays in a row would each gather their own.

use super::field::{Field, Shape};
use crate::base::simd::{Floats, repeat, spread, spread_over_groups};
use fearless_simd::prelude::*;

/// The most cells from one ray to the next.
pub const WIDEST_SPACING: f32 = 0.666;

/// `N` by `N` cells, and what each counts for each ray. A group of four lanes is a row of rays.
#[derive(Clone, Copy)]
pub struct Window<S: Simd, const N: usize> {
    start: usize,
    width: usize,
    plane: usize,
    across: [Floats<S>; N],
    down: [Floats<S>; N],
}

impl<S: Simd, const N: usize> Window<S, N> {
    /// For rays at these columns and rows of the field, none of which is below 0.
    #[inline(always)]
    pub fn new(simd: S, shape: Shape, xs: [f32; 4], ys: [f32; 4]) -> Self {
        let [x, y] = [xs[0] as usize, ys[0] as usize];
        let (xs, ys) = (repeat(simd, xs) - x as f32, spread_over_groups(simd, ys) - y as f32);
        let (mut across, mut down) = ([xs; N], [ys; N]);
        for cell in 0..N {
            across[cell] = (-(xs - cell as f32).abs() + 1.0).max(0.0);
            down[cell] = (-(ys - cell as f32).abs() + 1.0).max(0.0);
        }
        Self { start: shape.row(y, 0) + x, width: shape.width, plane: shape.plane(), across, down }
    }

    #[inline(always)]
    pub fn read_all(&self, fields: &[Field], z: usize, values: &mut [Floats<S>]) {
        for (value, field) in values.iter_mut().zip(fields) {
            *value = self.read(field, z);
        }
    }

    #[inline(always)]
    pub fn read(&self, field: &[f32], z: usize) -> Floats<S> {
        let (simd, start) = (self.across[0].simd, z * self.width + self.start);
        let mut rows = self.across[0];
        for row in 0..N {
            let at = start + row * self.plane;
            let part = repeat(simd, field[at..at + 4].try_into().expect("four")) * self.down[row];
            rows = if row == 0 { part } else { rows + part };
        }
        let near = spread::<0, S>(rows) * self.across[0] + spread::<1, S>(rows) * self.across[1];
        let most = near + spread::<2, S>(rows) * self.across[2];
        if N == 3 { most } else { most + spread::<3, S>(rows) * self.across[N - 1] }
    }
}
