//! A frame's primitives, sorted by tile and still in draw order.
//!
//! Each chunk is sorted by itself, on any thread, and a tile later walks the chunks in order. The
//! bins hold copies and not indices: a tile that gathered its particles from the simulation's
//! columns would miss the cache on every one, which takes four times as long.

use super::canvas::Grid;
use super::dot::{Body, Dot, SPARE_DOTS};
use super::record::{Joint, Stretch};
use super::runs::Neighbours;
use super::stage::Stage;
use super::{Chunk, Primitives, Style};
use crate::base::cache_lines::prefetch;
use crate::base::memory::{self, Exhausted};
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::Range;

#[derive(Default)]
pub struct Bins {
    pub(super) grid: Grid,
    pub(super) styles: Vec<Style>,
    pub(super) batches: Vec<Batch>,
    loads: Vec<usize>,
    is_cut_short: bool,
}

/// One chunk, sorted by tile.
#[derive(Default)]
pub(super) struct Batch {
    /// Where each tile's records start, and then where the last tile's end.
    starts: Vec<u32>,
    /// With [`SPARE_DOTS`] after the last tile's.
    pub dots: Vec<Dot>,
    /// Beside `dots`, or just one if they all have it.
    styles: Vec<u32>,
    /// Beside `dots`, or empty if none needs one.
    pub bodies: Vec<Body>,
    joints: Vec<Joint>,
    stretches: Vec<Stretch>,
}

#[derive(Default)]
struct Scratch {
    chunk: Chunk,
    stage: Stage,
    styles: Vec<u32>,
    order: Vec<u32>,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

impl Bins {
    /// Replaces the content with `primitives`, in parallel, reusing the storage. If memory runs
    /// out it is left empty, which [`Self::check`] tells.
    pub fn fill(&mut self, grid: Grid, primitives: &dyn Primitives) {
        self.grid = grid;
        self.styles.clear();
        self.styles.extend_from_slice(primitives.styles());
        self.batches.resize_with(primitives.chunk_count(), Batch::default);
        let styles = &self.styles;
        let batches = self.batches.par_iter_mut().enumerate().with_max_len(1);
        let filled = batches.try_for_each(|(index, batch)| {
            let mut scratch = SCRATCH.take();
            let Scratch { chunk, stage, styles: dot_styles, order } = &mut scratch;
            primitives.fill(index, chunk);
            if chunk.is_cut_short {
                return Err(Exhausted);
            }
            stage.clear();
            dot_styles.clear();
            let one_style = chunk.runs.windows(2).all(|pair| pair[0].style == pair[1].style);
            crate::base::simd::widest(
                #[inline(always)]
                || {
                    for &run in &chunk.runs {
                        stage.add(grid, chunk, run, &styles[run.style as usize].shape)?;
                        let count = if one_style { 1 } else { stage.dots.len() };
                        memory::reserve(dot_styles, count - dot_styles.len())?;
                        dot_styles.resize(count, run.style);
                    }
                    batch.sort(grid, stage, dot_styles, order)
                },
            )?;
            SCRATCH.set(scratch);
            Ok(())
        });
        self.is_cut_short = filled.is_err();
        if self.is_cut_short {
            self.batches.clear();
        }
        self.loads.clear();
        self.loads.resize(grid.tiles(), 0);
        for Batch { starts, .. } in &self.batches {
            for ((load, start), end) in self.loads.iter_mut().zip(starts).zip(&starts[1..]) {
                *load += (end - start) as usize;
            }
        }
    }

    pub fn check(&self) -> Result<(), Exhausted> {
        if self.is_cut_short { Err(Exhausted) } else { Ok(()) }
    }

    /// Whether nothing touches the canvas.
    pub fn is_empty(&self) -> bool {
        self.loads.iter().all(|&load| load == 0)
    }

    /// How many dots each tile has.
    pub fn loads(&self) -> &[usize] {
        &self.loads
    }
}

impl Batch {
    /// The rows of `dots` that a tile draws.
    #[inline(always)]
    pub fn bin(&self, tile: usize) -> Range<usize> {
        self.starts[tile] as usize..self.starts[tile + 1] as usize
    }

    /// The style of the first of these rows, and where it gives way to another.
    #[inline(always)]
    pub fn run(&self, rows: Range<usize>) -> (u32, usize) {
        if let [only] = self.styles[..] {
            return (only, rows.end);
        }
        let styles = &self.styles[rows.clone()];
        (styles[0], rows.start + styles.iter().take_while(|&&style| style == styles[0]).count())
    }

    #[inline(always)]
    pub fn neighbours(&self, rows: Range<usize>) -> Neighbours<'_> {
        Neighbours {
            count: rows.len(),
            dots: &self.dots[rows.start..],
            bodies: self.bodies.get(rows).unwrap_or_default(),
            joints: &self.joints,
            stretches: &self.stretches,
        }
    }

    /// A counting sort. It sorts indices, in cache, so that the dots go to memory in sequence.
    #[inline(always)]
    fn sort(
        &mut self,
        grid: Grid,
        stage: &mut Stage,
        styles: &[u32],
        order: &mut Vec<u32>,
    ) -> Result<(), Exhausted> {
        self.starts.clear();
        memory::reserve(&mut self.starts, grid.tiles() + 1)?;
        self.starts.resize(grid.tiles() + 1, 0);
        let cursors = &mut self.starts[1..];
        fit(&mut self.dots, stage.entries.len() + SPARE_DOTS)?;
        for (entries, dots) in stage.entries.chunks(16).zip(self.dots.chunks(16)) {
            // Meanwhile, the memory that is about to be written comes into the cache.
            prefetch(dots);
            entries.iter().for_each(|entry| cursors[entry.tile as usize] += 1);
        }
        let mut sum = 0;
        for cursor in cursors.iter_mut() {
            sum += std::mem::replace(cursor, sum);
        }
        fit(order, stage.entries.len())?;
        let order = &mut order[..];
        // Each cursor ends at its tile's end, which is the next tile's start.
        for entry in &stage.entries {
            let cursor = &mut cursors[entry.tile as usize];
            order[std::mem::replace(cursor, *cursor + 1) as usize] = entry.record;
        }
        gather(&mut self.dots, &stage.dots, order);
        if styles.len() == 1 {
            styles.clone_into(&mut self.styles);
        } else {
            fit(&mut self.styles, order.len())?;
            gather(&mut self.styles, styles, order);
        }
        if stage.bodies.is_empty() {
            self.bodies.clear();
        } else {
            stage.bodies.resize(stage.dots.len(), Body::default());
            fit(&mut self.bodies, order.len())?;
            gather(&mut self.bodies, &stage.bodies, order);
        }
        copy(&mut self.joints, &stage.joints)?;
        copy(&mut self.stretches, &stage.stretches)
    }
}

/// Makes room for `len` items in all, and may drop those that there are.
fn make_room<T>(items: &mut Vec<T>, len: usize) -> Result<(), Exhausted> {
    if items.capacity() < len {
        *items = Vec::new();
        // A little room for the next frame, where `Vec` by itself would double.
        memory::reserve(items, len + len / 16)?;
    }
    Ok(())
}

/// Makes `items` this long, with any content.
fn fit<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<(), Exhausted> {
    make_room(items, len).map(|()| items.resize(len, T::default()))
}

fn copy<T: Clone>(items: &mut Vec<T>, from: &[T]) -> Result<(), Exhausted> {
    make_room(items, from.len()).map(|()| from.clone_into(items))
}

fn gather<T: Copy>(sorted: &mut [T], items: &[T], order: &[u32]) {
    sorted.iter_mut().zip(order).for_each(|(item, &index)| *item = items[index as usize]);
}
