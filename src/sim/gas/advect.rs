//! Carries a field along a flow: each cell takes the value from where the flow says that it came.
//!
//! This is done one axis at a time, z and then x and then y, by cubic interpolation that is held
//! between its two middle values. A trace goes back two cells at most, so its taps are picked from
//! seven whole vectors and nothing is gathered. A slice needs only the old field, so slices are
//! independent, and all three axes of one pass through a ring of eight rows that stays in the cache.

use super::field::{Block, Run, Slice, Span, Triple, WIDTH};
use crate::base::simd::{Floats, splat};
use fearless_simd::prelude::*;
use std::{array::from_fn, ops::Range};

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
        let Some(top) = self.spans.iter().position(|span| !span.is_empty()) else { return };
        let bottom = self.spans.iter().rposition(|span| !span.is_empty()).unwrap_or(top);
        let across = self.spans.iter().copied().fold(Span::EMPTY, Span::union).blocks().end;
        let blocks = |y: usize| self.spans.get(y).map_or(0..0, |span| span.blocks());
        let nothing = Slice::default();
        let near: [&Slice; 2 * TAPS + 1] =
            from_fn(|tap| self.field.get((self.z + tap).wrapping_sub(TAPS)).unwrap_or(&nothing));
        let mut ring = vec![Column::ZERO; across];
        // With a block of zeros at either end.
        let mut line = vec![Block::ZERO; across + 2];
        let mut shifts = vec![Block::ZERO; across];
        for y in top..=bottom + TAPS {
            let (own, slot) = (blocks(y), y % RING);
            if self.has_floor && y >= self.spans.len() {
                ring.iter_mut().for_each(|column| column.rows[slot] = column.rows[(y - 1) % RING]);
            } else {
                for stale in blocks(y.wrapping_sub(RING)).filter(|index| !own.contains(index)) {
                    ring[stale].rows[slot] = Block::ZERO;
                }
            }
            if !own.is_empty() {
                let (shifts, line) = (&mut shifts[..own.len()], &mut line[..own.len() + 2]);
                rows.shifts(y, own.clone(), shifts);
                along_z(simd, &near, y, own.start, shifts, &mut line[1..]);
                line[own.len() + 1] = Block::ZERO;
                along_x(simd, line, shifts, &mut ring[own], slot);
            }
            let done = y.wrapping_sub(TAPS);
            if !blocks(done).is_empty() {
                let line = &mut line[1..][..blocks(done).len()];
                along_y(simd, &ring[blocks(done)], done, line);
                rows.finish(done, blocks(done), line);
            }
        }
    }
}

/// One block of each of the last rows, as z and x have left it, and how far it has yet to go along y.
#[derive(Clone, Copy)]
struct Column {
    rows: [Block; RING],
    shifts: [Run; RING],
}

impl Column {
    const ZERO: Self = Self { rows: [Block::ZERO; RING], shifts: [Run([0.0; WIDTH]); RING] };
}

#[inline(always)]
fn along_z<S: Simd>(
    simd: S,
    near: &[&Slice; 2 * TAPS + 1],
    y: usize,
    first: usize,
    shifts: &[Block],
    out: &mut [Block],
) {
    // The outermost two are seldom read.
    let rows = [near[1].row(y), near[2].row(y), near[3].row(y), near[4].row(y), near[5].row(y)];
    for (index, (out, shift)) in (first..).zip(out.iter_mut().zip(shifts)) {
        *out = Block::of(trace(
            shift.part(simd, 2),
            #[inline(always)]
            |tap, part| {
                let row = if tap % (2 * TAPS) == 0 { near[tap].row(y) } else { rows[tap - 1] };
                row.get(index).part(simd, part)
            },
        ));
    }
}

#[inline(always)]
fn along_y<S: Simd>(simd: S, ring: &[Column], y: usize, out: &mut [Block]) {
    for (out, column) in out.iter_mut().zip(ring) {
        *out = Block::of(trace(
            column.shifts[y % RING].load(simd),
            #[inline(always)]
            |tap, part| column.rows[(y + tap + RING - TAPS) % RING].part(simd, part),
        ));
    }
}

#[inline(always)]
fn along_x<S: Simd>(simd: S, line: &[Block], shifts: &[Block], ring: &mut [Column], slot: usize) {
    for ((column, shift), near) in ring.iter_mut().zip(shifts).zip(line.windows(3)) {
        let (left, own, right) = (&near[0], &near[1], &near[2]);
        column.shifts[slot] = Run(shift.0[1]);
        column.rows[slot] = Block::of(trace(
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
