//! One tile's pixels, as floats, and the walk through its bin that draws them.

pub(super) mod alone;
pub(super) mod blend;
pub(super) mod painter;

use super::bins::BinRun;
use super::bins::packed::{Packed, SPARE_RECORDS};
use super::canvas::{TILE_HEIGHT, TILE_WIDTH};
use super::shapes;
use super::{Bins, Canvas, Patch};
use crate::base::cache_lines::prefetch;
use crate::base::simd::{Quad, dispatch};
use fearless_simd::{Level, Simd};
use painter::Painter;
use std::cell::Cell;
use std::ops::Range;

/// Spare pixels on every side, which take what a block spills over the edge, so that no kernel
/// needs a mask or a scalar tail. They are never read out.
pub(super) const GUARD: usize = 4;
/// Pixels from one row to the next.
pub(super) const STRIDE: usize = TILE_WIDTH + 2 * GUARD;
const PIXELS: usize = STRIDE * (TILE_HEIGHT + 2 * GUARD);

pub(super) const SPARE_VECTORS: usize = 16;
/// A bin is many short pieces, too short for the CPU to fetch ahead by itself. While one is drawn,
/// the start of the piece this many further on is asked for.
const PIECES_AHEAD: usize = 8;
const RECORDS_AHEAD: usize = 64;
/// Short runs of one style are joined up to about this length, so that the kernels' vectors are full.
const QUEUE: usize = 256;

/// Premultiplied red, green, blue and coverage, in rows that start on cache lines.
#[repr(align(64))]
#[repr(C)]
pub(super) struct Pixels {
    pub all: [[f32; 4]; PIXELS],
    /// Room for a kernel to keep vectors between its passes.
    pub spare: [Quad; SPARE_VECTORS],
}

impl Pixels {
    pub fn clear() -> Box<Self> {
        Box::new(Self { all: [[0.0; 4]; PIXELS], spare: Default::default() })
    }
}

pub struct Tile {
    pixels: Box<Pixels>,
    scratch: shapes::Scratch,
    queue: Vec<Packed>,
}

thread_local! {
    static SPARE: Cell<Option<Tile>> = const { Cell::new(None) };
}

impl Tile {
    /// Draws a patch in this thread's tile, and lends that to `read`.
    pub fn draw(
        level: Level,
        canvas: &Canvas,
        bins: &Bins,
        patch: &Patch,
        read: &mut dyn FnMut(&Self),
    ) {
        let mut tile = Self::spare();
        let (mut first, mut canvas) = (0, Some(canvas));
        for laid in bins.overlays.iter().map(Some).chain([None]) {
            let chunks = first..laid.map_or(bins.chunks.len(), |laid| laid.after);
            let backdrop = canvas.take();
            first = chunks.end;
            dispatch!(level, simd => tile.paint(simd, backdrop, bins, chunks.clone(), patch));
            if let Some(laid) = laid {
                laid.draw(level, patch, &mut tile.pixels);
            }
        }
        read(&tile);
        SPARE.set(Some(tile));
    }

    fn spare() -> Self {
        SPARE.take().unwrap_or_else(|| Self {
            pixels: Pixels::clear(),
            scratch: shapes::Scratch::default(),
            queue: Vec::new(),
        })
    }

    /// The patch's part of frame row `y`, with stale pixels after it up to a tile's full width.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[[f32; 4]] {
        &self.pixels.all[row_start(y)..][..TILE_WIDTH]
    }

    /// Draws some of the chunks on a canvas's backdrop, or else on what is there.
    #[inline(always)]
    fn paint<S: Simd>(
        &mut self,
        simd: S,
        canvas: Option<&Canvas>,
        bins: &Bins,
        chunks: Range<usize>,
        patch: &Patch,
    ) {
        if let Some(canvas) = canvas {
            for y in patch.ys.clone() {
                canvas.clear(
                    patch.xs.start,
                    y,
                    &mut self.pixels.all[row_start(y)..][..patch.xs.len()],
                );
            }
        }
        let chunks = &bins.chunks[chunks];
        let mut painter = Painter::new(simd, &mut self.pixels, patch);
        let mut draw = |run: BinRun, style: u32| {
            shapes::draw(&mut painter, &mut self.scratch, run, &bins.styles[style as usize]);
        };
        let (queue, mut queued_style) = (&mut self.queue, 0);
        for (index, sorted) in chunks.iter().enumerate() {
            if let Some(later) = chunks.get(index + PIECES_AHEAD) {
                let rows = later.bin(patch.tile);
                let rows = rows.start..rows.end.min(rows.start + RECORDS_AHEAD);
                prefetch(&later.packed[rows.start..rows.end + 3]);
                prefetch(later.extents.get(rows).unwrap_or_default());
            }
            let mut rows = sorted.bin(patch.tile);
            while !rows.is_empty() {
                let (style, end) = sorted.first_style(rows.clone());
                let run = sorted.run(rows.start..end);
                let waits = run.extents.is_empty() && run.count < QUEUE;
                if !waits || style != queued_style || queue.len() >= QUEUE {
                    drain(queue, |run| draw(run, queued_style));
                }
                if waits {
                    queue.extend_from_slice(&run.packed[..run.count]);
                    queued_style = style;
                } else {
                    draw(run, style);
                }
                rows.start = end;
            }
        }
        drain(queue, |run| draw(run, queued_style));
    }
}

#[inline(always)]
pub(super) fn row_start(y: usize) -> usize {
    (y % TILE_HEIGHT + GUARD) * STRIDE + GUARD
}

#[inline(always)]
fn drain(queue: &mut Vec<Packed>, draw: impl FnOnce(BinRun)) {
    let count = queue.len();
    if count > 0 {
        queue.extend([Packed::default(); SPARE_RECORDS]);
        draw(BinRun { count, packed: queue, ..BinRun::default() });
        queue.clear();
    }
}
