//! The grid's layout, and the few operations that its kernels are written in.
//!
//! A field is a dense array over a [`Window`], of which only some *chunks*, runs of 16 cells in a
//! row, are in use. The rest stay 0 and cost nothing. A cell's entry in a field of faces is that of
//! its left face for axis 0, and of its top face for axis 1.

use crate::base::simd::{Floats, splat};
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Sub};

/// Cells in a chunk, and particles in a batch.
pub const CHUNK: usize = 16;
/// Cells along each edge of a window that no particle acts in, so that no stencil leaves it.
pub const RIM: usize = 8;

/// The cells that the grid covers, counted from the canvas's corner.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Window {
    pub corner: [i32; 2],
    /// Whole pairs of chunks, as is the corner.
    pub size: [usize; 2],
}

impl Window {
    /// The least that holds the cells from `low` to `high`, with `margin` more on each side.
    pub fn around(low: [f32; 2], high: [f32; 2], margin: f32) -> Self {
        const STEP: f32 = 2.0 * CHUNK as f32;
        let corner = low.map(|low| ((low - margin) / STEP).floor() as i32 * STEP as i32);
        let end = high.map(|high| ((high + margin) / STEP).ceil() as i32 * STEP as i32);
        Self { corner, size: [0, 1].map(|axis| (end[axis] - corner[axis]) as usize) }
    }

    pub fn cells(self) -> usize {
        self.size[0].saturating_mul(self.size[1])
    }

    pub fn holds(self, other: Self) -> bool {
        let end = |window: Self, axis: usize| window.corner[axis] + window.size[axis] as i32;
        (0..2).all(|axis| {
            self.corner[axis] <= other.corner[axis] && end(other, axis) <= end(self, axis)
        })
    }

    /// From a cell to the next along each axis.
    pub fn steps(self) -> [usize; 2] {
        [1, self.size[0]]
    }
}

/// A set of chunks, each known by the index of its first cell.
#[derive(Default)]
pub struct ChunkSet(Vec<u8>);

impl ChunkSet {
    pub fn new(cells: usize) -> Self {
        Self(vec![0; (cells / CHUNK).next_multiple_of(16)])
    }

    /// Adds the chunk that holds this cell.
    #[inline(always)]
    pub fn add(&mut self, cell: usize) {
        self.0[cell / CHUNK] = 1;
    }

    /// Empties the set into `list`, in order.
    pub fn drain(&mut self, list: &mut Vec<usize>) {
        list.clear();
        for (group, flags) in self.0.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let mut bits = u128::from_le_bytes(*flags);
            while bits != 0 {
                list.push((group * 16 + bits.trailing_zeros() as usize / 8) * CHUNK);
                bits &= bits - 1;
                *flags = [0; 16];
            }
        }
    }
}

#[inline(always)]
pub fn get<S: Simd>(simd: S, field: &[f32], at: usize) -> Floats<S> {
    Floats::from_slice(simd, &field[at..at + CHUNK])
}

#[inline(always)]
pub fn put<S: Simd>(field: &mut [f32], at: usize, values: Floats<S>) {
    values.store_slice(&mut field[at..at + CHUNK]);
}

/// 1 where `value` is above `bound`, and else 0.
#[inline(always)]
pub fn above<S: Simd>(value: Floats<S>, bound: f32) -> Floats<S> {
    value.simd_gt(bound).select(splat(value.simd, 1.0), splat(value.simd, 0.0))
}

/// Zeroes these chunks of a field with `N` floats to a chunk.
pub fn clear<const N: usize>(field: &mut [f32], chunks: &[usize]) {
    let field = field.as_chunks_mut::<N>().0;
    chunks.iter().for_each(|&at| field[at / CHUNK] = [0.0; N]);
}

/// A value on each side of a chunk's cells.
#[derive(Clone, Copy)]
pub struct Sides<S: Simd> {
    pub left: Floats<S>,
    pub right: Floats<S>,
    pub top: Floats<S>,
    pub bottom: Floats<S>,
}

impl<S: Simd> Sides<S> {
    /// The neighbouring cells, in a field whose rows are `width` long.
    #[inline(always)]
    pub fn cells(simd: S, field: &[f32], at: usize, width: usize) -> Self {
        Self {
            left: get(simd, field, at - 1),
            right: get(simd, field, at + 1),
            top: get(simd, field, at - width),
            bottom: get(simd, field, at + width),
        }
    }

    #[inline(always)]
    pub fn faces(simd: S, [across, down]: [&[f32]; 2], at: usize, width: usize) -> Self {
        Self {
            left: get(simd, across, at),
            right: get(simd, across, at + 1),
            top: get(simd, down, at),
            bottom: get(simd, down, at + width),
        }
    }

    #[inline(always)]
    pub fn all(value: Floats<S>) -> Self {
        Self { left: value, right: value, top: value, bottom: value }
    }

    #[inline(always)]
    pub fn sum(self) -> Floats<S> {
        (self.left + self.right) + (self.top + self.bottom)
    }

    /// What leaves a cell, if these are the flows through its faces.
    #[inline(always)]
    pub fn outflow(self) -> Floats<S> {
        (self.right - self.left) + (self.bottom - self.top)
    }
}

macro_rules! side_by_side {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Sides<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self {
                    left: self.left.$method(other.left),
                    right: self.right.$method(other.right),
                    top: self.top.$method(other.top),
                    bottom: self.bottom.$method(other.bottom),
                }
            }
        }
    )*};
}
side_by_side!(Add add, Sub sub, Mul mul);

/// Both fields of a pair, as slices.
#[inline(always)]
pub fn pair<T: std::ops::Deref<Target = [f32]>>([first, second]: &[T; 2]) -> [&[f32]; 2] {
    [first, second]
}
