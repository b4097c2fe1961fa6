//! Carries a field along a flow: each cell takes the value from where the flow says that it came.
//!
//! This is done one axis at a time, z and then x and then y, by cubic interpolation that is held
//! between its two middle values. A trace goes back two cells at most, so its taps are picked from
//! seven whole vectors and nothing is gathered. A slice needs only the old field, so slices are
//! independent, and all three axes of one pass through a ring of eight rows that stays in the cache.

use super::field::{Block, Row, Slice, Span, Triple};
use crate::base::simd::{Floats, splat};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The most cells that anything moves along an axis in a step.
pub const REACH: usize = 2;

/// Cells on either side of its own that a cell may read.
const TAPS: usize = REACH + 1;
const RING: usize = 8;

/// What moves a slice's rows, and takes them when they have moved. Rows come in order.
pub trait Rows {
    /// How far the cells of these blocks move, in cells.
    fn shifts(&mut self, y: usize, blocks: Range<usize>, out: &mut [Block]);

    fn finish(&mut self, y: usize, blocks: Range<usize>, moved: &mut [Block]);
}

/// One slice's share of a step.
pub struct Advection<'a> {
    pub field: &'a [Slice],
    pub z: usize,
    /// The cells of each row that are worked out.
    pub spans: &'a [Span],
    /// Below the last row is that row again, where otherwise there is nothing.
    pub has_floor: bool,
}

impl Advection<'_> {
    #[inline(never)]
    pub fn run<S: Simd>(&self, simd: S, rows: &mut dyn Rows) {
        simd.vectorize(
            #[inline(always)]
            || self.sweep(simd, rows),
        );
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, rows: &mut dyn Rows) {
        let height = self.spans.len();
        let blocks = |y: usize| self.spans.get(y).map_or(0..0, |span| span.blocks());
        let widest = (0..height).map(|y| blocks(y).len()).max().unwrap_or(0);
        let mut room = vec![Block::ZERO; (2 * RING + 1) * widest];
        let (line, rest) = room.split_at_mut(widest);
        let (ring, shifts) = rest.split_at_mut(RING * widest);
        let slot = |y: usize| y % RING * widest..y % RING * widest + blocks(y).len();
        for y in 0..height + TAPS {
            if !blocks(y).is_empty() {
                let (first, shifts) = (blocks(y).start, &mut shifts[slot(y)]);
                rows.shifts(y, blocks(y), shifts);
                let mut near = [Row::default(); 2 * TAPS + 1];
                for (tap, row) in near.iter_mut().enumerate() {
                    if let Some(slice) = self.field.get((self.z + tap).wrapping_sub(TAPS)) {
                        *row = slice.row(y);
                    }
                }
                let line = &mut line[..shifts.len()];
                across_rows(simd, &near, first, shifts, 2, line);
                along_row(simd, line, shifts, &mut ring[slot(y)]);
            }
            let done = y.wrapping_sub(TAPS);
            if !blocks(done).is_empty() {
                let mut near = [Row::default(); 2 * TAPS + 1];
                for (tap, row) in near.iter_mut().enumerate() {
                    let Some(y) = (done + tap).checked_sub(TAPS) else { continue };
                    let y = if self.has_floor { y.min(height - 1) } else { y };
                    *row = Row { first: blocks(y).start, blocks: &ring[slot(y)] };
                }
                let line = &mut line[..blocks(done).len()];
                across_rows(simd, &near, blocks(done).start, &shifts[slot(done)], 1, line);
                rows.finish(done, blocks(done), line);
            }
        }
    }
}

/// Along y or z, whose neighbours are in the rows `near`.
#[inline(always)]
fn across_rows<S: Simd>(
    simd: S,
    near: &[Row; 2 * TAPS + 1],
    first: usize,
    shifts: &[Block],
    axis: usize,
    out: &mut [Block],
) {
    for (index, (out, shift)) in (first..).zip(out.iter_mut().zip(shifts)) {
        *out = Block::of(trace(
            shift.part(simd, axis),
            #[inline(always)]
            |tap, part| near[tap].get(index).part(simd, part),
        ));
    }
}

#[inline(always)]
fn along_row<S: Simd>(simd: S, line: &[Block], shifts: &[Block], out: &mut [Block]) {
    let row = Row { first: 1, blocks: line };
    for (index, (out, shift)) in out.iter_mut().zip(shifts).enumerate() {
        let (left, own, right) = (row.get(index), row.get(index + 1), row.get(index + 2));
        *out = Block::of(trace(
            shift.part(simd, 0),
            #[inline(always)]
            |tap, part| {
                let (left, own) = (left.part(simd, part), own.part(simd, part));
                match tap {
                    0 => left.slide::<13>(own),
                    1 => left.slide::<14>(own),
                    2 => left.slide::<15>(own),
                    3 => own,
                    4 => own.slide::<1>(right.part(simd, part)),
                    5 => own.slide::<2>(right.part(simd, part)),
                    _ => own.slide::<3>(right.part(simd, part)),
                }
            },
        ));
    }
}

/// The values `shift` cells back along an axis. `read` takes a tap, of which the cell's own is
/// [`TAPS`], and a part.
#[inline(always)]
fn trace<S: Simd>(shift: Floats<S>, read: impl Fn(usize, usize) -> Floats<S>) -> Triple<S> {
    let (is_forward, distance) = (shift.simd_gt(0.0), shift.abs().min(REACH as f32));
    let is_far = distance.simd_gt(1.0);
    let t = is_far.select(distance - 1.0, distance);
    // Lagrange's weights for the points at -1, 1 and 2, each taken as a difference from that at 0.
    let (bow, rest) = (t * (t - 1.0) * (1.0 / 6.0), splat(shift.simd, 2.0) - t);
    let weights = [bow * rest, t * (t + 1.0) * rest * 0.5, bow * (t + 1.0)];
    let mut out = [shift; 3];
    if is_far.any_true() {
        for (part, out) in out.iter_mut().enumerate() {
            let [a, b, c, d] = upstream(is_forward, part, &read);
            let e = is_forward.select(read(0, part), read(6, part));
            let (a, b, c, d) = (
                is_far.select(b, a),
                is_far.select(c, b),
                is_far.select(d, c),
                is_far.select(e, d),
            );
            *out = cubic([a, b, c, d], weights);
        }
    } else {
        for (part, out) in out.iter_mut().enumerate() {
            *out = cubic(upstream(is_forward, part, &read), weights);
        }
    }
    out
}

/// The values from one cell downstream to two upstream.
#[inline(always)]
fn upstream<S: Simd>(
    is_forward: fearless_simd::mask32x16<S>,
    part: usize,
    read: &impl Fn(usize, usize) -> Floats<S>,
) -> [Floats<S>; 4] {
    let (before, after) = (read(2, part), read(4, part));
    [
        is_forward.select(after, before),
        read(3, part),
        is_forward.select(before, after),
        is_forward.select(read(1, part), read(5, part)),
    ]
}

#[inline(always)]
fn cubic<S: Simd>([a, b, c, d]: [Floats<S>; 4], weights: Triple<S>) -> Floats<S> {
    let value = b + ((a - b) * weights[0] + (c - b) * weights[1] + (d - b) * weights[2]);
    value.max(b.min(c)).min(b.max(c))
}
