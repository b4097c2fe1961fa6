//! Primitives from back to front, across layers.

use super::sheet::close_rows;
use crate::raster::{Chunk, Run};
use rayon::prelude::*;

/// One row of a chunk, or in a chunk of ribbons one run.
struct Item {
    depth: f32,
    chunk: u32,
    index: u32,
}

pub struct Sorted {
    chunks: Vec<Chunk>,
    order: Vec<Item>,
}

impl Sorted {
    /// Each chunk is of one layer, and comes with the depth of each of its primitives.
    pub fn new(drawn: Vec<(Chunk, Vec<f32>)>) -> Self {
        let mut order = Vec::with_capacity(drawn.iter().map(|(_, depths)| depths.len()).sum());
        let mut chunks = Vec::new();
        for (number, (chunk, depths)) in (0..).zip(drawn) {
            let shows =
                |index: u32| chunk.width.get(index as usize).is_none_or(|&width| width > 0.0);
            let items =
                (0..).zip(depths).filter(|&(index, depth)| shows(index) && depth.is_finite());
            order.extend(items.map(|(index, depth)| Item {
                depth: depth + 0.0,
                chunk: number,
                index,
            }));
            chunks.push(chunk);
        }
        // Equal depths keep the order of layers and births, so there is only one outcome.
        order.par_sort_unstable_by(|a, b| {
            b.depth.total_cmp(&a.depth).then((a.chunk, a.index).cmp(&(b.chunk, b.index)))
        });
        Self { chunks, order }
    }

    pub fn chunk_count(&self) -> usize {
        self.order.len().div_ceil(Chunk::ROWS)
    }

    pub fn fill(&self, index: usize, out: &mut Chunk) {
        for item in self.order.chunks(Chunk::ROWS).nth(index).unwrap_or_default() {
            let (from, row) = (&self.chunks[item.chunk as usize], item.index as usize);
            if !from.points.is_empty() {
                let (run, start) = (from.runs[row], out.points.len() as u32);
                out.points.extend(&from.points[run.start as usize..run.end as usize]);
                out.runs.push(Run { start, end: out.points.len() as u32, ..run });
                continue;
            }
            let columns = [
                (&mut out.x, &from.x),
                (&mut out.y, &from.y),
                (&mut out.width, &from.width),
                (&mut out.height, &from.height),
                (&mut out.cos, &from.cos),
                (&mut out.sin, &from.sin),
            ];
            for (to, column) in columns.into_iter().chain(out.color.iter_mut().zip(&from.color)) {
                to.push(column.get(row).copied().unwrap_or_default());
            }
            out.cell.push(from.cell.get(row).copied().unwrap_or_default());
            close_rows(out, from.runs[0].style, 1);
        }
    }
}
