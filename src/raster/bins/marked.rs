//! One chunk's bins, which remember the primitive that each of their rows came from.

use super::{BinRun, SortedChunk, unsorted::Unsorted};
use crate::base::memory::Exhausted;
use crate::raster::{Chunk, Grid, Run, Style};
use std::ops::Range;

pub struct MarkedBins {
    sorted: SortedChunk,
    /// For each row, its primitive's place in the chunk, where a ribbon counts as one.
    sources: Vec<u32>,
}

impl MarkedBins {
    pub fn new(grid: Grid, chunk: &Chunk, styles: &[Style]) -> Result<Self, Exhausted> {
        if chunk.is_cut_short {
            return Err(Exhausted);
        }
        let (mut unsorted, mut record_styles) = (Unsorted::default(), Vec::new());
        let (mut record_sources, mut source) = (Vec::new(), 0);
        for &run in &chunk.runs {
            let shape = &styles[run.style as usize].shape;
            let each = if shape.is_ribbon() { run.end - run.start } else { 1 };
            for start in (run.start..run.end).step_by(each.max(1) as usize) {
                unsorted.add(grid, chunk, Run { start, end: start + each, ..run }, shape)?;
                record_sources.resize(unsorted.packed.len(), source);
                source += 1;
            }
            record_styles.resize(unsorted.packed.len(), run.style);
        }
        let (mut sorted, mut sources) = (SortedChunk::default(), Vec::new());
        sorted.sort(grid, &mut unsorted, &record_styles, &mut sources)?;
        sources.iter_mut().for_each(|record| *record = record_sources[*record as usize]);
        Ok(Self { sorted, sources })
    }

    /// The rows that a tile draws.
    pub fn bin(&self, tile: usize) -> Range<usize> {
        self.sorted.bin(tile)
    }

    pub fn source(&self, row: usize) -> usize {
        self.sources[row] as usize
    }

    /// One row, and the index of its style.
    pub fn primitive(&self, row: usize) -> (BinRun<'_>, usize) {
        (self.sorted.run(row..row + 1), self.sorted.first_style(row..row + 1).0 as usize)
    }
}
