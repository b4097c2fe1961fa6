//! Primitives from back to front, across layers.
//!
//! This alone holds the whole list, and reads it out of order. So it keeps rows and not columns,
//! which makes each one a single miss of the cache, and keeps them small.

use super::writer::close_rows;
use crate::{
    base::{
        cache_lines::prefetch,
        memory::{self, Exhausted},
    },
    raster::{Chunk, RibbonPoint, Run, ShortRgb},
};
use rayon::prelude::*;
use std::ops::Range;

/// Rows that are asked for together, so that their misses overlap.
const ROWS_AHEAD: usize = 32;

struct Row {
    x: f32,
    y: f32,
    width: f32,
    alpha: f32,
    color: ShortRgb,
}

/// The rest of a shape that is not round.
#[derive(Clone, Copy, Default)]
struct Turn {
    height: f32,
    cos: f32,
    sin: f32,
    cell: u32,
}

/// What shows of one chunk, which is of one layer: either rows, or ribbons.
#[derive(Default)]
pub struct Piece {
    /// Of each row or ribbon.
    depths: Vec<f32>,
    style: u32,
    rows: Vec<Row>,
    /// Beside `rows`, or empty if they are round.
    turns: Vec<Turn>,
    ribbons: Vec<Run>,
    points: Vec<RibbonPoint>,
    /// If they are shaded, `stride` for each.
    values: Vec<f32>,
    stride: usize,
    /// It only keeps places in the order, for things that are drawn whole.
    stands_in: bool,
}

impl Piece {
    pub fn stand_ins(depths: impl Iterator<Item = f32>) -> Self {
        Self { depths: depths.collect(), stands_in: true, ..Self::default() }
    }

    pub fn new(chunk: &Chunk, depths: &[f32]) -> Result<Self, Exhausted> {
        if chunk.is_cut_short {
            return Err(Exhausted);
        }
        let each = size_of::<(usize, f32, Row, Turn)>();
        memory::claim(depths.len() * each + size_of_val(&chunk.points[..]))?;
        let shows = |&index: &usize| {
            depths[index].is_finite()
                && chunk
                    .color
                    .iter()
                    .all(|channel| channel.get(index).is_none_or(|level| level.is_finite()))
                && chunk.width.get(index).is_none_or(|&width| width > 0.0)
        };
        let shown: Vec<usize> = (0..depths.len()).filter(shows).collect();
        let mut piece =
            Self { depths: shown.iter().map(|&i| depths[i]).collect(), ..Self::default() };
        if !chunk.values.is_empty() {
            piece.stride = chunk.values.len() / depths.len();
            memory::reserve(&mut piece.values, shown.len() * piece.stride)?;
            let values = |&i: &usize| &chunk.values[i * piece.stride..][..piece.stride];
            piece.values.extend(shown.iter().flat_map(values));
        }
        if !chunk.points.is_empty() {
            piece.ribbons = shown.iter().map(|&i| chunk.runs[i]).collect();
            piece.points = chunk.points.clone();
            return Ok(piece);
        }
        let row = |&i: &usize| {
            let color = chunk.color.each_ref().map(|channel| channel[i]);
            let (x, y, width) = (chunk.x[i], chunk.y[i], chunk.width[i]);
            Row { x, y, width, alpha: color[3], color: ShortRgb::new(color) }
        };
        let turn = |&i: &usize| Turn {
            height: chunk.height[i],
            cos: chunk.cos[i],
            sin: chunk.sin[i],
            cell: chunk.cell[i],
        };
        piece.style = chunk.runs.first().map_or(0, |run| run.style);
        piece.rows = shown.iter().map(row).collect();
        if !chunk.height.is_empty() {
            piece.turns = shown.iter().map(turn).collect();
        }
        Ok(piece)
    }
}

pub struct Sorted {
    pieces: Vec<Piece>,
    /// The number of each piece's first primitive, counted through all pieces.
    starts: Vec<u32>,
    /// Each primitive's [`rank`], above its number. Equal depths so keep the order of layers and births.
    order: Vec<u64>,
}

/// Rises as a depth falls.
fn rank(depth: f32) -> u32 {
    let bits = (depth + 0.0).to_bits();
    if depth < 0.0 { bits } else { !bits & !(1 << 31) }
}

impl Sorted {
    pub fn new(mut pieces: Vec<Piece>) -> Result<Self, Exhausted> {
        let mut order = Vec::new();
        memory::reserve(&mut order, pieces.iter().map(|piece| piece.depths.len()).sum())?;
        let mut starts = Vec::with_capacity(pieces.len());
        for piece in &mut pieces {
            starts.push(order.len() as u32);
            let numbered = std::mem::take(&mut piece.depths).into_iter().zip(order.len() as u64..);
            order.extend(numbered.map(|(depth, number)| u64::from(rank(depth)) << 32 | number));
        }
        order.par_sort_unstable();
        Ok(Self { pieces, starts, order })
    }

    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// How many primitives are at `depth` or deeper.
    pub fn behind(&self, depth: f32) -> usize {
        self.order.partition_point(|&key| (key >> 32) as u32 <= rank(depth))
    }

    /// The piece that a key of the order is of, and its index there.
    fn find(&self, key: u64) -> (usize, usize) {
        let piece = self.starts.partition_point(|&start| start <= key as u32) - 1;
        (piece, (key as u32 - self.starts[piece]) as usize)
    }

    /// Each stand-in's place in the order, its piece, and its index there.
    pub fn stand_ins(&self) -> Vec<(usize, usize, usize)> {
        if !self.pieces.iter().any(|piece| piece.stands_in) {
            return Vec::new();
        }
        let all = self.order.iter().map(|&key| self.find(key)).enumerate();
        let all = all.map(|(place, (piece, index))| (place, piece, index));
        all.filter(|&(_, piece, _)| self.pieces[piece].stands_in).collect()
    }

    /// Writes the primitives that have these places in the order.
    pub fn fill(&self, places: Range<usize>, out: &mut Chunk) {
        let find = |&key: &u64| {
            let (piece, index) = self.find(key);
            let piece = &self.pieces[piece];
            prefetch(piece.rows.get(index..=index).unwrap_or_default());
            prefetch(piece.turns.get(index..=index).unwrap_or_default());
            (piece, index)
        };
        let mut found = Vec::with_capacity(ROWS_AHEAD);
        for keys in self.order[places].chunks(ROWS_AHEAD) {
            found.extend(keys.iter().map(find));
            found.drain(..).for_each(|(piece, index)| piece.write(index, out));
        }
    }
}

impl Piece {
    fn write(&self, index: usize, out: &mut Chunk) {
        if self.stride > 0 {
            out.is_cut_short |= memory::reserve(&mut out.values, self.stride).is_err();
            if out.is_cut_short {
                return;
            }
            out.values.extend(&self.values[index * self.stride..][..self.stride]);
        }
        if let Some(&run) = self.ribbons.get(index) {
            if memory::reserve(&mut out.points, (run.end - run.start) as usize).is_err() {
                out.is_cut_short = true;
                return;
            }
            let start = out.points.len() as u32;
            out.points.extend(&self.points[run.start as usize..run.end as usize]);
            return out.runs.push(Run { start, end: out.points.len() as u32, ..run });
        }
        let Row { x, y, width, alpha, color } = self.rows[index];
        let Turn { height, cos, sin, cell } = self.turns.get(index).copied().unwrap_or_default();
        let columns =
            [&mut out.x, &mut out.y, &mut out.width, &mut out.height, &mut out.cos, &mut out.sin];
        for (column, value) in columns.into_iter().zip([x, y, width, height, cos, sin]) {
            column.push(value);
        }
        out.color
            .iter_mut()
            .zip(color.with_alpha(alpha))
            .for_each(|(column, value)| column.push(value));
        out.cell.push(cell);
        close_rows(out, self.style, 1);
    }
}

#[test]
fn ranks_rise_as_depths_fall() {
    let ranks = [f32::MAX, 2.0, 1e-40, 0.0, -1e-40, -1.0, f32::MIN].map(rank);
    assert!(ranks.is_sorted_by(|a, b| a < b));
    assert_eq!(rank(-0.0), rank(0.0));
}
