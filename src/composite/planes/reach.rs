//! The spans of a frame in which a group may have anything.

use super::SPAN;
use crate::raster::{Grid, Spans, TILE_HEIGHT, TILE_WIDTH};
use std::ops::Range;

pub(super) const STRIPS_A_TILE: usize = TILE_WIDTH / SPAN;

/// Beyond this distance, growing one box around everything is quicker, and takes in little more.
const MOST_EXACT_GROWTH: usize = 64;

/// One span's width of a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Strip {
    /// A bit for each row that is in the reach.
    pub rows: u64,
    /// A bit for each pixel column that has anything, so that growth takes in a neighbouring strip
    /// only if it must.
    pub columns: u16,
    /// How many of the tile's spans come before its own.
    pub start: u16,
}

pub struct Reach {
    pub grid: Grid,
    /// In rows from the top, and so tile by tile.
    strips: Vec<Strip>,
    across: usize,
}

/// Pixel columns and rows.
pub(super) type Rect = [Range<isize>; 2];

impl Reach {
    pub(super) fn new(grid: Grid, mut strips: Vec<Strip>) -> Self {
        strips.resize(grid.tiles() * STRIPS_A_TILE, Strip::default());
        for tile in strips.chunks_mut(STRIPS_A_TILE) {
            let mut count = 0;
            for strip in tile {
                strip.start = count;
                count += strip.rows.count_ones() as u16;
            }
        }
        Self { grid, strips, across: grid.columns() * STRIPS_A_TILE }
    }

    pub fn has(&self, tile: usize) -> bool {
        self.strips[tile * STRIPS_A_TILE..][..STRIPS_A_TILE].iter().any(|strip| strip.rows != 0)
    }

    pub fn spans(&self, tile: usize) -> Spans {
        Spans {
            column: self.grid.xs(tile).start / SPAN,
            top: self.grid.ys(tile).start,
            rows: std::array::from_fn(|strip| self.strips[tile * STRIPS_A_TILE + strip].rows),
        }
    }

    /// The strip that a span is in, and its tile.
    #[inline(always)]
    pub(super) fn strip(&self, column: usize, y: usize) -> (Strip, usize) {
        let index = y / TILE_HEIGHT * self.across + column;
        (self.strips[index], index / STRIPS_A_TILE)
    }

    #[inline(always)]
    pub(super) fn holds(&self, column: usize, y: usize) -> bool {
        self.strip(column, y).0.rows >> (y % TILE_HEIGHT) & 1 == 1
    }

    /// With all that is within these distances along the two axes.
    pub fn grown(&self, by: [usize; 2]) -> Self {
        let by = by.map(|by| by.min(self.grid.width.max(self.grid.height)));
        let grow = |rect: Rect| {
            [0, 1].map(|axis| {
                rect[axis].start - by[axis] as isize..rect[axis].end + by[axis] as isize
            })
        };
        if by[0].max(by[1]) <= MOST_EXACT_GROWTH {
            return self.mapped(self.grid, &grow);
        }
        let mut around: Option<Rect> = None;
        self.for_each_rect(&mut |rect| {
            let so_far = around.take().unwrap_or(rect.clone());
            let join = |a: &Range<isize>, b: &Range<isize>| a.start.min(b.start)..a.end.max(b.end);
            around = Some([0, 1].map(|axis| join(&so_far[axis], &rect[axis])));
        });
        let mut grown = Self::new(self.grid, Vec::new());
        around.into_iter().for_each(|rect| grown.add(grow(rect)));
        Self::new(self.grid, grown.strips)
    }

    /// On another grid, with each of its rectangles changed.
    pub(super) fn mapped(&self, grid: Grid, change: &dyn Fn(Rect) -> Rect) -> Self {
        let mut mapped = Self::new(grid, Vec::new());
        self.for_each_rect(&mut |rect| mapped.add(change(rect)));
        Self::new(grid, mapped.strips)
    }

    fn for_each_rect(&self, visit: &mut dyn FnMut(Rect)) {
        for (index, strip) in self.strips.iter().enumerate().filter(|(_, strip)| strip.rows != 0) {
            let (left, top) = (index % self.across * SPAN, index / self.across * TILE_HEIGHT);
            let xs = (left + strip.columns.trailing_zeros() as usize) as isize
                ..(left + SPAN - strip.columns.leading_zeros() as usize) as isize;
            for rows in Spans::runs_of(strip.rows) {
                visit([xs.clone(), (top + rows.start) as isize..(top + rows.end) as isize]);
            }
        }
    }

    fn add(&mut self, [xs, ys]: Rect) {
        let held = |range: Range<isize>, end: usize| {
            range.start.max(0) as usize..end.min(range.end.max(0) as usize)
        };
        let (xs, ys) = (held(xs, self.grid.width), held(ys, self.grid.height));
        if xs.is_empty() || ys.is_empty() {
            return;
        }
        for band in ys.start / TILE_HEIGHT..ys.end.div_ceil(TILE_HEIGHT) {
            let rows = bits(&ys, band * TILE_HEIGHT, TILE_HEIGHT);
            for column in xs.start / SPAN..xs.end.div_ceil(SPAN) {
                let strip = &mut self.strips[band * self.across + column];
                strip.rows |= rows;
                strip.columns |= bits(&xs, column * SPAN, SPAN) as u16;
            }
        }
    }
}

/// A bit for each of `count` places from `first` on that is in `range`, as at least one is.
fn bits(range: &Range<usize>, first: usize, count: usize) -> u64 {
    let (start, end) = (range.start.saturating_sub(first), count.min(range.end - first));
    u64::MAX >> (64 - (end - start)) << start
}
