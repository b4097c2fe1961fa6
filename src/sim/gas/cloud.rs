//! The smoke, heat and fuel in every cell at one moment.

use super::{
    advect::REACH,
    field::{Block, Row, Shape, Slice, Span},
};
use std::ops::Range;

/// The parts of a cloud's [`Block`].
pub const SMOKE: usize = 0;
pub const HEAT: usize = 1;
pub const FUEL: usize = 2;

/// Cells that hold nothing are exactly 0, and most of them are not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Cloud {
    pub(super) slices: Vec<Slice>,
}

impl Cloud {
    pub(super) fn empty(shape: Shape) -> Self {
        Self { slices: vec![Slice::default(); shape.cells[2]] }
    }

    pub fn is_empty(&self) -> bool {
        self.slices.iter().all(|slice| slice.blocks.is_empty())
    }

    pub fn bytes(&self) -> usize {
        self.slices.iter().map(|slice| slice.blocks.len() * size_of::<Block>()).sum()
    }

    /// The cells along x, y and z that hold anything.
    pub fn bounds(&self) -> Option<[Range<usize>; 3]> {
        let mut bounds = [Span::EMPTY; 3];
        for (z, slice) in self.slices.iter().enumerate() {
            for (y, &span) in slice.spans.iter().enumerate().filter(|(_, span)| !span.is_empty()) {
                let own = [span, Span::of(y..y + 1), Span::of(z..z + 1)];
                bounds = [0, 1, 2].map(|axis| bounds[axis].union(own[axis]));
            }
        }
        (!bounds[0].is_empty()).then(|| bounds.map(|span| span.start.into()..span.end.into()))
    }

    /// Outside the box, a row is empty.
    #[inline(always)]
    pub fn row(&self, y: usize, z: usize) -> Row<'_> {
        self.slices.get(z).map_or(Row::default(), |slice| slice.row(y))
    }

    /// The cells of each row of the slice `z` that anything can have reached after a step.
    pub(super) fn reach(&self, shape: Shape, z: usize) -> Vec<Span> {
        let [width, height, depth] = shape.cells;
        let mut near = vec![Span::EMPTY; height + 2 * REACH];
        for slice in &self.slices[z.saturating_sub(REACH)..(z + REACH + 1).min(depth)] {
            near[REACH..]
                .iter_mut()
                .zip(&slice.spans)
                .for_each(|(all, &one)| *all = all.union(one));
        }
        let widened = near.windows(2 * REACH + 1).map(|rows| {
            match rows.iter().copied().fold(Span::EMPTY, Span::union) {
                span if span.is_empty() => span,
                Span { start, end } => Span {
                    start: start.saturating_sub(REACH as u16),
                    end: (end + REACH as u16).min(width as u16),
                },
            }
        });
        widened.collect()
    }
}
