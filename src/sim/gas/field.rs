//! Three numbers for each cell of a grid, in blocks of sixteen cells along x.
//!
//! A [`Slice`] stores only the blocks between the first and the last cell of a row that hold
//! anything, so time and memory follow the smoke and not the box. A block is sixteen cells on every
//! CPU, so what is skipped does not depend on the width of its vectors.

use crate::base::simd::{Floats, load, splat};
use fearless_simd::prelude::*;
use std::ops::Range;

/// Cells in a block.
pub const WIDTH: usize = 16;

/// Where the centres of a block's cells are, from its left edge.
pub const CENTRES: [f32; WIDTH] =
    [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5, 11.5, 12.5, 13.5, 14.5, 15.5];

/// One number for each cell of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Run(pub [f32; WIDTH]);

/// Smoke, heat and fuel, or a vector's three parts, for sixteen cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Block(pub [[f32; WIDTH]; 3]);

/// A block in registers.
pub type Triple<S> = [Floats<S>; 3];

impl Run {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        load(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(values: Floats<S>) -> Self {
        Self(values.to_array())
    }
}

impl Block {
    pub const ZERO: Self = Self([[0.0; WIDTH]; 3]);

    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, part: usize) -> Floats<S> {
        load(simd, &self.0[part])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Triple<S> {
        [self.part(simd, 0), self.part(simd, 1), self.part(simd, 2)]
    }

    #[inline(always)]
    pub fn of<S: Simd>([a, b, c]: Triple<S>) -> Self {
        Self([a.to_array(), b.to_array(), c.to_array()])
    }
}

#[inline(always)]
pub fn mix<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

/// Makes 0 of what would decay into a denormal, which is slow.
#[inline(always)]
pub fn tidy<S: Simd>(values: Floats<S>) -> Floats<S> {
    values.abs().simd_gt(1e-12).select(values, splat(values.simd, 0.0))
}

/// The greatest of sixteen numbers, none of which is below 0.
#[inline(always)]
pub fn greatest<S: Simd>(values: Floats<S>) -> f32 {
    values.to_array().into_iter().fold(0.0, crate::base::math::larger)
}

/// The size of a grid, and its layout where every block is stored: by z, then y, then x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub cells: [usize; 3],
    /// Blocks in a row.
    pub across: usize,
}

impl Shape {
    pub fn new(cells: [usize; 3]) -> Self {
        Self { cells, across: cells[0].div_ceil(WIDTH) }
    }

    pub fn halved(self) -> Self {
        Self::new(self.cells.map(|count| count / 2))
    }

    /// Blocks at one z.
    #[inline(always)]
    pub fn slice(self) -> usize {
        self.across * self.cells[1]
    }

    pub fn blocks(self) -> usize {
        self.slice() * self.cells[2]
    }

    /// A row of `all`. Past the end of an axis, it is the last.
    #[inline(always)]
    pub fn row<T>(self, all: &[T], y: usize, z: usize) -> &[T] {
        let (y, z) = (y.min(self.cells[1] - 1), z.min(self.cells[2] - 1));
        &all[z * self.slice() + y * self.across..][..self.across]
    }
}

/// Some neighbouring cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u16,
    pub end: u16,
}

impl Span {
    pub const EMPTY: Self = Self { start: u16::MAX, end: 0 };

    #[inline(always)]
    pub fn of(cells: Range<usize>) -> Self {
        Self { start: cells.start as u16, end: cells.end as u16 }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The blocks that hold it.
    #[inline(always)]
    pub fn blocks(self) -> Range<usize> {
        let (start, end) = (usize::from(self.start), usize::from(self.end));
        if self.is_empty() { 0..0 } else { start / WIDTH..end.div_ceil(WIDTH) }
    }
}

/// The stored part of a row. The rest of it is 0.
#[derive(Clone, Copy, Default)]
pub struct Row<'a> {
    /// How many blocks come before these.
    pub first: usize,
    pub blocks: &'a [Block],
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a Block {
        self.blocks.get(index.wrapping_sub(self.first)).unwrap_or(&Block::ZERO)
    }
}

/// The cells at one z.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slice {
    /// What each row holds. The rows after these hold nothing.
    pub spans: Vec<Span>,
    /// Where each row's blocks begin, and then where the last one's end.
    starts: Vec<u32>,
    pub blocks: Vec<Block>,
}

impl Slice {
    /// Zeros, with room for these spans.
    pub fn zeros(spans: Vec<Span>) -> Self {
        let mut starts = vec![0];
        for span in &spans {
            starts.push(starts[starts.len() - 1] + span.blocks().len() as u32);
        }
        Self { blocks: vec![Block::ZERO; starts[spans.len()] as usize], spans, starts }
    }

    /// Empties it, and makes room for `blocks`.
    pub fn clear(&mut self, blocks: usize) {
        self.spans.clear();
        self.starts.clear();
        self.starts.push(0);
        self.blocks.clear();
        self.blocks.reserve(blocks);
    }

    /// Adds the row `y`, which is after all that it has. `blocks` are those that hold `span`.
    #[inline(always)]
    pub fn push(&mut self, y: usize, span: Span, blocks: &[Block]) {
        self.spans.resize(y, Span::EMPTY);
        self.starts.resize(y + 1, self.blocks.len() as u32);
        self.blocks.extend_from_slice(blocks);
        self.spans.push(span);
        self.starts.push(self.blocks.len() as u32);
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> Row<'_> {
        let Some(span) = self.spans.get(y) else { return Row::default() };
        let stored = self.starts[y] as usize..self.starts[y + 1] as usize;
        Row { first: usize::from(span.start) / WIDTH, blocks: &self.blocks[stored] }
    }

    /// The blocks of a row, of those that it stores.
    #[inline(always)]
    pub fn blocks_mut(&mut self, y: usize, blocks: Range<usize>) -> &mut [Block] {
        let skipped = blocks.start - usize::from(self.spans[y].start) / WIDTH;
        &mut self.blocks[self.starts[y] as usize + skipped..][..blocks.len()]
    }
}
