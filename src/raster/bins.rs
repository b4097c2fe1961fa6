//! A frame's primitives, sorted by tile and still in draw order.
//!
//! Each chunk is sorted by itself, on any thread, and a tile later walks the chunks in order. The
//! bins hold copies and not indices: a tile that gathered its particles from the simulation's
//! columns would miss the cache on every one, which takes four times as long.

use super::canvas::Grid;
use super::record::{Joint, Pose, Record, Stretch};
use super::stage::Stage;
use super::{Canvas, Chunk, Primitives, Style};
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::Range;

#[derive(Default)]
pub struct Bins {
    pub(super) grid: Grid,
    pub(super) styles: Vec<Style>,
    pub(super) batches: Vec<Batch>,
}

/// One chunk, sorted by tile.
#[derive(Default)]
pub(super) struct Batch {
    /// Where each tile's records start, and then where the last tile's end.
    starts: Vec<u32>,
    one_style: bool,
    pub records: Vec<Record>,
    /// Beside `records`, or empty if every shape is round.
    pub poses: Vec<Pose>,
    pub joints: Vec<Joint>,
    pub stretches: Vec<Stretch>,
}

#[derive(Default)]
struct Scratch {
    chunk: Chunk,
    stage: Stage,
    order: Vec<u32>,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

impl Bins {
    /// Replaces the content with `primitives`, in parallel, reusing the storage.
    pub fn fill(&mut self, canvas: &Canvas, primitives: &dyn Primitives) {
        self.grid = canvas.grid();
        self.styles.clear();
        self.styles.extend_from_slice(primitives.styles());
        self.batches.resize_with(primitives.chunk_count(), Batch::default);
        let (grid, styles) = (self.grid, &self.styles);
        self.batches.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, batch)| {
            let mut scratch = SCRATCH.take();
            let Scratch { chunk, stage, order } = &mut scratch;
            primitives.fill(index, chunk);
            stage.clear();
            batch.one_style = chunk.runs.windows(2).all(|pair| pair[0].style == pair[1].style);
            crate::simd::widest(
                #[inline(always)]
                || {
                    for &run in &chunk.runs {
                        stage.add(grid, chunk, run, &styles[run.style as usize].shape);
                    }
                    batch.sort(grid, stage, order);
                },
            );
            SCRATCH.set(scratch);
        });
    }

    /// Whether nothing touches the canvas.
    pub fn is_empty(&self) -> bool {
        self.batches.iter().all(|batch| batch.records.is_empty())
    }

    /// How many records each tile has.
    pub(super) fn loads(&self) -> Vec<usize> {
        let mut loads = vec![0; self.grid.tiles()];
        for batch in &self.batches {
            for (load, ends) in loads.iter_mut().zip(batch.starts.windows(2)) {
                *load += (ends[1] - ends[0]) as usize;
            }
        }
        loads
    }
}

impl Batch {
    /// The rows of `records` that a tile draws.
    #[inline(always)]
    pub fn bin(&self, tile: usize) -> Range<usize> {
        self.starts[tile] as usize..self.starts[tile + 1] as usize
    }

    /// Where the first style in these rows of `records` gives way to another.
    #[inline(always)]
    pub fn end_of_run(&self, rows: Range<usize>) -> usize {
        if self.one_style {
            return rows.end;
        }
        let records = &self.records[rows.clone()];
        rows.start + records.iter().take_while(|record| record.style == records[0].style).count()
    }

    /// A counting sort. It sorts indices, in cache, so that the records go to memory in sequence.
    #[inline(always)]
    fn sort(&mut self, grid: Grid, stage: &mut Stage, order: &mut Vec<u32>) {
        self.starts.clear();
        self.starts.resize(grid.tiles() + 1, 0);
        let cursors = &mut self.starts[1..];
        for entry in &stage.entries {
            cursors[entry.tile as usize] += 1;
        }
        let mut sum = 0;
        for cursor in cursors.iter_mut() {
            sum += std::mem::replace(cursor, sum);
        }
        order.resize(stage.entries.len(), 0);
        // Each cursor ends at its tile's end, which is the next tile's start.
        for entry in &stage.entries {
            let cursor = &mut cursors[entry.tile as usize];
            order[*cursor as usize] = entry.record;
            *cursor += 1;
        }
        gather(&mut self.records, &stage.records, order);
        self.poses.clear();
        if !stage.poses.is_empty() {
            stage.poses.resize(stage.records.len(), Pose::default());
            gather(&mut self.poses, &stage.poses, order);
        }
        self.joints.clone_from(&stage.joints);
        self.stretches.clone_from(&stage.stretches);
    }
}

#[inline(always)]
fn gather<T: Copy>(sorted: &mut Vec<T>, items: &[T], order: &[u32]) {
    sorted.clear();
    if sorted.capacity() < order.len() {
        // A little room for the next frame, where `Vec` by itself would double.
        *sorted = Vec::with_capacity(order.len() + order.len() / 16);
    }
    sorted.extend(order.iter().map(|&index| items[index as usize]));
}
