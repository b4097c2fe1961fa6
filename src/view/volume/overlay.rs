//! A slab's colour, for the rasterizer to lay among its primitives.

use super::DeepSlab;
use crate::{
    raster::{Blend, Grid, Laid, Overlay, SPAN, Span, Spans, TILE_HEIGHT},
    volume::Slab,
};
use std::array::from_fn;

// A strip is one column of a tile's spans.
const _: () = assert!(Slab::ROWS == TILE_HEIGHT);

struct SlabOverlay {
    slab: Slab,
    grid: Grid,
}

impl DeepSlab {
    /// On a frame of this size, over so many chunks.
    pub fn laid(self, [width, height]: [usize; 2], after: usize) -> Laid {
        let overlay = SlabOverlay { slab: self.slab, grid: Grid { width, height } };
        Laid { overlay: Box::new(overlay), blend: Some(Blend::Normal), after }
    }
}

impl Overlay for SlabOverlay {
    fn spans(&self, tile: usize) -> Spans {
        let (column, top) = (self.grid.xs(tile).start / SPAN, self.grid.ys(tile).start);
        let strip = |index| self.slab.strip(column + index, top / TILE_HEIGHT);
        Spans { column, top, rows: from_fn(|index| strip(index).map_or(0, |strip| strip.rows)) }
    }

    fn read(&self, spans: &Spans, lay: &mut dyn FnMut([&[Span]; 4])) {
        let mut channels: [Vec<Span>; 4] = from_fn(|_| Vec::with_capacity(spans.count()));
        for (column, wanted) in (spans.column..).zip(spans.rows) {
            let strip = self.slab.strip(column, spans.top / TILE_HEIGHT);
            let rows = strip.into_iter().flat_map(|strip| strip.each_row(self.slab.channels));
            for (_, row) in rows.filter(|(y, _)| wanted >> y & 1 == 1) {
                channels.iter_mut().zip(row).for_each(|(channel, span)| channel.push(*span));
            }
        }
        lay(channels.each_ref().map(Vec::as_slice));
    }
}
