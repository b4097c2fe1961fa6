//! A frame's primitives, sorted by tile and still in draw order.
//!
//! Each chunk is sorted by itself, on any thread, and a tile later walks the chunks in order. The
//! bins hold copies and not indices: a tile that gathered its particles from the simulation's
//! columns would miss the cache on every one, which takes four times as long.

mod footprint;
pub(super) mod marked;
pub(super) mod packed;
mod patch;
mod shaded;
mod unsorted;

pub use patch::Patch;

use super::canvas::Grid;
use super::record::{Joint, Stretch};
use super::tile::Tile;
use super::{Blend, Canvas, Chunk, Laid, Primitives, Rows, Style};
use crate::base::cache_lines::prefetch;
use crate::base::memory::{self, Exhausted};
use packed::{Extent, Packed, SPARE_RECORDS};
use rayon::prelude::*;
use std::cell::Cell;
use std::ops::Range;
use unsorted::Unsorted;

#[derive(Default)]
pub struct Bins {
    pub(super) grid: Grid,
    pub(super) styles: Vec<Style>,
    pub(super) chunks: Vec<SortedChunk>,
    /// In draw order.
    pub(super) overlays: Vec<Laid>,
    loads: Vec<usize>,
    is_cut_short: bool,
}

/// One chunk, sorted by tile.
#[derive(Default)]
pub(super) struct SortedChunk {
    /// Where each tile's records start, and then where the last tile's end.
    starts: Vec<u32>,
    /// With [`SPARE_RECORDS`] after the last tile's.
    pub packed: Vec<Packed>,
    /// Beside `packed`, or just one if they all have it.
    styles: Vec<u32>,
    /// Beside `packed`, or empty if none needs one.
    pub extents: Vec<Extent>,
    joints: Vec<Joint>,
    stretches: Vec<Stretch>,
    values: Vec<f32>,
}

/// Primitives of one style that follow each other in a tile's bin.
#[derive(Clone, Copy, Default)]
pub struct BinRun<'a> {
    pub count: usize,
    /// At least `count`, rounded up to sixteens.
    pub packed: &'a [Packed],
    /// Beside `packed`, or empty if none needs one.
    pub extents: &'a [Extent],
    pub joints: &'a [Joint],
    pub stretches: &'a [Stretch],
    pub values: &'a [f32],
}

#[derive(Default)]
struct Scratch {
    chunk: Chunk,
    unsorted: Unsorted,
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
        self.drop_overlays();
        self.styles.clear();
        self.styles.extend_from_slice(primitives.styles());
        self.chunks.resize_with(primitives.chunk_count(), SortedChunk::default);
        let styles = &self.styles;
        let chunks = self.chunks.par_iter_mut().enumerate().with_max_len(1);
        let filled = chunks.try_for_each(|(index, sorted)| {
            let mut scratch = SCRATCH.take();
            let Scratch { chunk, unsorted, styles: record_styles, order } = &mut scratch;
            primitives.fill(index, chunk);
            if chunk.is_cut_short {
                return Err(Exhausted);
            }
            unsorted.clear();
            record_styles.clear();
            let one_style = chunk.runs.windows(2).all(|pair| pair[0].style == pair[1].style);
            crate::base::simd::widest(
                #[inline(always)]
                || {
                    for &run in &chunk.runs {
                        unsorted.add(grid, chunk, run, &styles[run.style as usize].shape)?;
                        let count = if one_style { 1 } else { unsorted.packed.len() };
                        memory::reserve(record_styles, count - record_styles.len())?;
                        record_styles.resize(count, run.style);
                    }
                    sorted.sort(grid, unsorted, record_styles, order)
                },
            )?;
            SCRATCH.set(scratch);
            Ok(())
        });
        self.is_cut_short = filled.is_err();
        if self.is_cut_short {
            self.chunks.clear();
        }
        self.loads.clear();
        self.loads.resize(grid.tiles(), 0);
        for SortedChunk { starts, .. } in &self.chunks {
            for ((load, start), end) in self.loads.iter_mut().zip(starts).zip(&starts[1..]) {
                *load += (end - start) as usize;
            }
        }
    }

    /// Adds an overlay, which is not behind any that is there.
    pub fn lay(&mut self, laid: Laid) {
        for (tile, load) in self.loads.iter_mut().enumerate() {
            *load += usize::from(laid.reaches(tile));
        }
        self.overlays.push(laid);
    }

    /// Frees their memory for the next picture's.
    pub fn drop_overlays(&mut self) {
        self.overlays.clear();
    }

    /// Leaves nothing to draw.
    pub fn empty(&mut self) {
        self.drop_overlays();
        self.chunks.clear();
        self.loads.fill(0);
    }

    pub fn change_blends(&mut self, change: impl Fn(Blend) -> Blend) {
        self.styles.iter_mut().for_each(|style| style.blend = change(style.blend));
        self.overlays.iter_mut().for_each(|laid| laid.blend = laid.blend.map(&change));
    }

    /// Draws a whole tile, and lends its pixels to `read`.
    pub fn draw(&self, canvas: &Canvas, tile: usize, read: &mut dyn FnMut(&Rows)) {
        let (level, patch) = (crate::base::simd::level(), self.grid.whole(tile, self.loads[tile]));
        Tile::draw(level, canvas, self, &patch, &mut |tile| read(&|y| tile.row(y)));
    }

    pub fn check(&self) -> Result<(), Exhausted> {
        if self.is_cut_short { Err(Exhausted) } else { Ok(()) }
    }

    /// Whether nothing touches the canvas.
    pub fn is_empty(&self) -> bool {
        self.loads.iter().all(|&load| load == 0)
    }

    /// How many records each tile has.
    pub fn loads(&self) -> &[usize] {
        &self.loads
    }
}

impl SortedChunk {
    /// The rows of `packed` that a tile draws.
    #[inline(always)]
    pub fn bin(&self, tile: usize) -> Range<usize> {
        self.starts[tile] as usize..self.starts[tile + 1] as usize
    }

    /// The style of the first of these rows, and where it gives way to another.
    #[inline(always)]
    pub fn first_style(&self, rows: Range<usize>) -> (u32, usize) {
        if let [only] = self.styles[..] {
            return (only, rows.end);
        }
        let styles = &self.styles[rows.clone()];
        (styles[0], rows.start + styles.iter().take_while(|&&style| style == styles[0]).count())
    }

    #[inline(always)]
    pub fn run(&self, rows: Range<usize>) -> BinRun<'_> {
        BinRun {
            count: rows.len(),
            packed: &self.packed[rows.start..],
            extents: self.extents.get(rows).unwrap_or_default(),
            joints: &self.joints,
            stretches: &self.stretches,
            values: &self.values,
        }
    }

    /// A counting sort. It sorts indices, in cache, so that the records go to memory in sequence.
    #[inline(always)]
    fn sort(
        &mut self,
        grid: Grid,
        unsorted: &mut Unsorted,
        styles: &[u32],
        order: &mut Vec<u32>,
    ) -> Result<(), Exhausted> {
        self.starts.clear();
        memory::reserve(&mut self.starts, grid.tiles() + 1)?;
        self.starts.resize(grid.tiles() + 1, 0);
        let cursors = &mut self.starts[1..];
        fit(&mut self.packed, unsorted.entries.len() + SPARE_RECORDS)?;
        for (entries, packed) in unsorted.entries.chunks(16).zip(self.packed.chunks(16)) {
            // Meanwhile, the memory that is about to be written comes into the cache.
            prefetch(packed);
            entries.iter().for_each(|entry| cursors[entry.tile as usize] += 1);
        }
        let mut sum = 0;
        for cursor in cursors.iter_mut() {
            sum += std::mem::replace(cursor, sum);
        }
        fit(order, unsorted.entries.len())?;
        let order = &mut order[..];
        // Each cursor ends at its tile's end, which is the next tile's start.
        for entry in &unsorted.entries {
            let cursor = &mut cursors[entry.tile as usize];
            order[std::mem::replace(cursor, *cursor + 1) as usize] = entry.record;
        }
        gather(&mut self.packed, &unsorted.packed, order);
        if styles.len() == 1 {
            styles.clone_into(&mut self.styles);
        } else {
            fit(&mut self.styles, order.len())?;
            gather(&mut self.styles, styles, order);
        }
        if unsorted.extents.is_empty() {
            self.extents.clear();
        } else {
            unsorted.extents.resize(unsorted.packed.len(), Extent::default());
            fit(&mut self.extents, order.len())?;
            gather(&mut self.extents, &unsorted.extents, order);
        }
        copy(&mut self.values, &unsorted.values)?;
        copy(&mut self.joints, &unsorted.joints)?;
        copy(&mut self.stretches, &unsorted.stretches)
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
