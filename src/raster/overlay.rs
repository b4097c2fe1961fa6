//! Pixels from elsewhere that are blended in among a tile's primitives.

use super::tile::{Pixels, blend::covered, row_start};
use super::{Blend, Patch, TILE_HEIGHT, TILE_WIDTH};
use crate::base::simd::{Quad, dispatch, interleaved, load, splat};
use fearless_simd::{Level, prelude::*};
use std::ops::Range;

pub const SPAN: usize = 16;

/// One channel of sixteen pixels side by side, the first at a multiple of sixteen.
pub type Span = [f32; SPAN];

/// Some of a tile's spans. Their order is down each column, from the left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spans {
    /// The tile's first column of spans, and its first row, in the frame.
    pub column: usize,
    pub top: usize,
    /// For each column, a bit for each row.
    pub rows: [u64; TILE_WIDTH / SPAN],
}

/// Spans one below the other.
pub struct SpanRun {
    pub column: usize,
    pub ys: Range<usize>,
    /// How many spans come before it.
    pub first: usize,
}

impl SpanRun {
    /// Its first pixel column, and its rows.
    #[inline(always)]
    pub fn pixels(&self) -> (isize, Range<isize>) {
        ((self.column * SPAN) as isize, self.ys.start as isize..self.ys.end as isize)
    }
}

impl Spans {
    pub fn count(&self) -> usize {
        self.rows.iter().map(|rows| rows.count_ones() as usize).sum()
    }

    /// The pixel columns and rows that hold them all. There must be some.
    pub fn bounds(&self) -> [Range<isize>; 2] {
        let columns =
            self.rows.iter().rfold(0, |columns, &rows| columns << 1 | u64::from(rows != 0));
        let rows = self.rows.iter().fold(0, |all, rows| all | rows);
        let range = |bits: u64, first: usize, each: usize| {
            let [start, end] = [bits.trailing_zeros(), bits.ilog2() + 1];
            ((first + start as usize) * each) as isize..((first + end as usize) * each) as isize
        };
        [range(columns, self.column, SPAN), range(rows, self.top, 1)]
    }

    /// A list, so that a kernel's loop over it is compiled with the kernel.
    #[inline(never)]
    pub fn runs(&self) -> Vec<SpanRun> {
        let (mut runs, mut first) = (Vec::with_capacity(32), 0);
        for (&rows, column) in self.rows.iter().zip(self.column..) {
            for ys in Self::runs_of(rows) {
                runs.push(SpanRun { column, ys: self.top + ys.start..self.top + ys.end, first });
                first += ys.len();
            }
        }
        runs
    }

    /// The stretches of bits that are set.
    pub fn runs_of(mut bits: u64) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = (bits != 0).then(|| bits.trailing_zeros())?;
            let end = start + (bits >> start).trailing_ones();
            bits &= u64::MAX.unbounded_shl(end);
            Some(start as usize..end as usize)
        })
    }
}

/// A picture as large as the frame, which is clear but for some spans.
pub trait Overlay: Send + Sync {
    fn spans(&self, tile: usize) -> Spans;

    /// Lends `lay` these spans' premultiplied red, green, blue and coverage.
    fn read(&self, spans: &Spans, lay: &mut dyn FnMut([&[Span]; 4]));
}

/// An overlay's place among the primitives.
pub struct Laid {
    pub overlay: Box<dyn Overlay>,
    /// With none, its spans take the place of what is there.
    pub blend: Option<Blend>,
    /// How many chunks are drawn before it.
    pub after: usize,
}

impl Laid {
    pub(super) fn reaches(&self, tile: usize) -> bool {
        self.overlay.spans(tile).count() > 0
    }

    #[inline(never)]
    pub(super) fn draw(&self, level: Level, patch: &Patch, pixels: &mut Pixels) {
        let mut spans = self.overlay.spans(patch.tile);
        let wanted = u64::MAX >> (TILE_HEIGHT - patch.ys.len()) << (patch.ys.start % TILE_HEIGHT);
        spans.rows = spans.rows.map(|rows| rows & wanted);
        if spans.count() == 0 {
            return;
        }
        self.overlay.read(&spans, &mut |[red, green, blue, coverage]| {
            dispatch!(level, simd => for run in spans.runs() {
                for (index, y) in (run.first..).zip(run.ys) {
                    let (red, green) = (load(simd, &red[index]), load(simd, &green[index]));
                    let (blue, coverage) = (load(simd, &blue[index]), load(simd, &coverage[index]));
                    let hides = match self.blend {
                        Some(Blend::Add) => splat(simd, 0.0),
                        // Added light has no coverage, and counts all the same.
                        Some(Blend::Count) => red.max(green).max(blue).min(1.0).max(coverage),
                        _ => coverage,
                    };
                    let mut new = [[0.0; 4]; SPAN];
                    interleaved([red, green, blue, hides], &mut new);
                    let start = row_start(y) + (run.column - spans.column) * SPAN;
                    let old: &mut [Quad] = pixels.all[start..][..SPAN].as_flattened_mut().as_chunks_mut().0;
                    for (old, new) in old.iter_mut().zip(new.as_flattened().as_chunks().0) {
                        let new = load(simd, new);
                        let blended = match self.blend {
                            Some(blend) => covered(blend, new, load(simd, old)),
                            None => new,
                        };
                        blended.store_array(old);
                    }
                }
            });
        });
    }
}
