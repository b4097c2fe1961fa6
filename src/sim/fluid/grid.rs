//! The layout that every field shares, and the one loop that visits it.
//!
//! Cell (i, j) holds dye at its centre, `u` on its left face and `v` on its top face. A field
//! has a margin of one before and two after on each axis, for the far walls' faces and for
//! ghost values, so that no stencil needs a special case at an edge.

use crate::base::{pool::for_each_chunk, simd};

/// Cells in one parallel task, when a pass is a few sums a cell. Smaller tasks cost more to hand
/// over than they take.
const STENCIL_TASK: usize = 32_768;
/// The same, when a pass looks values up at computed places.
const LOOKUP_TASK: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub w: usize,
    pub h: usize,
    pub stride: usize,
}

/// One row of cells, as a pass sees it.
#[derive(Clone, Copy)]
pub struct Row {
    pub j: usize,
    start: usize,
    grid: Grid,
}

impl Row {
    /// This row of `field`.
    #[inline(always)]
    pub fn of<T>(self, field: &[T]) -> &[T] {
        self.near(field, 0, 0)
    }

    /// This row of `field`, moved by a number of cells on each axis.
    #[inline(always)]
    pub fn near<T>(self, field: &[T], di: isize, dj: isize) -> &[T] {
        &field[self.start.wrapping_add_signed(dj * self.grid.stride as isize + di)..][..self.grid.w]
    }

    /// The left, right, upper and lower neighbours of this row of `field`.
    #[inline(always)]
    pub fn around<T>(self, field: &[T]) -> [&[T]; 4] {
        [
            self.near(field, -1, 0),
            self.near(field, 1, 0),
            self.near(field, 0, -1),
            self.near(field, 0, 1),
        ]
    }
}

impl Grid {
    pub fn new(w: usize, h: usize) -> Self {
        Self { w, h, stride: w + 3 }
    }

    pub fn field<T: Clone + Default>(self) -> Vec<T> {
        vec![T::default(); self.stride * (self.h + 3)]
    }

    #[inline(always)]
    pub fn at(self, i: usize, j: usize) -> usize {
        (j + 1) * self.stride + i + 1
    }

    /// Whether any pass over this grid is shared between threads.
    pub fn is_shared(self) -> bool {
        self.w * self.h >= 2 * LOOKUP_TASK
    }

    /// Fills each row of `out`. Rows are independent, so threads cannot change the result.
    #[inline(always)]
    pub fn rows<T: Send>(self, out: &mut [T], work: impl Fn(Row, &mut [T]) + Sync) {
        self.bands(STENCIL_TASK, out, work);
    }

    /// As [`Self::rows`], for work that is worth sharing sooner.
    #[inline(always)]
    pub fn costly_rows<T: Send>(self, out: &mut [T], work: impl Fn(Row, &mut [T]) + Sync) {
        self.bands(LOOKUP_TASK, out, work);
    }

    fn bands<T: Send>(self, task: usize, out: &mut [T], work: impl Fn(Row, &mut [T]) + Sync) {
        let out = &mut out[self.stride..][..self.stride * self.h];
        let tasks = self.w * self.h / task;
        if tasks < 2 {
            return self.band(0, out, &work);
        }
        let rows = self.h.div_ceil(tasks);
        for_each_chunk(out, rows * self.stride, &|n, band| self.band(n * rows, band, &work));
    }

    #[inline(never)]
    fn band<T>(self, first: usize, band: &mut [T], work: &impl Fn(Row, &mut [T])) {
        simd::widest(
            #[inline(always)]
            || {
                for (j, line) in (first..).zip(band.chunks_exact_mut(self.stride)) {
                    work(Row { j, start: self.at(0, j), grid: self }, &mut line[1..][..self.w]);
                }
            },
        );
    }
}

/// Keeps a value where sums of squares stay normal and finite: denormals would slow a fading
/// fluid a hundredfold. Not-a-number becomes zero.
#[inline(always)]
pub fn tidy(value: f32) -> f32 {
    const LEAST: f32 = 1e-9;
    const MOST: f32 = 1e6;
    if value.abs() > LEAST { value.clamp(-MOST, MOST) } else { 0.0 }
}

/// The sum of products. The 16 partial sums are part of the definition, whatever the vector width.
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    simd::widest(
        #[inline(always)]
        || {
            let mut total = 0.0;
            for (a, b) in a.chunks(4096).zip(b.chunks(4096)) {
                let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
                let mut sums = [0.0f32; 16];
                for (a, b) in a.iter().zip(b) {
                    for k in 0..16 {
                        sums[k] += a[k] * b[k];
                    }
                }
                let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
                total += sums.into_iter().chain(rest).map(f64::from).sum::<f64>();
            }
            total
        },
    )
}

/// The largest magnitude.
pub fn peak(field: &[f32]) -> f32 {
    // Magnitudes order as their bits do, and an integer maximum vectorises.
    f32::from_bits(simd::widest(
        #[inline(always)]
        || field.iter().fold(0, |most, value| most.max(value.abs().to_bits())),
    ))
}
