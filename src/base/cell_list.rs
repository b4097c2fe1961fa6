//! Finds the points near each point, in 2D or 3D, with no bounds on where they are.
//!
//! Space is cut into rows along x, each as high and as deep as the reach, and the points are sorted
//! by row and then along it. A point's place in that order is its *slot*. All that is near some
//! consecutive slots then lies in one run of slots for each adjoining row. No grid is stored, so
//! empty space costs nothing.
//!
//! Neighbours always come in the order of their slots, which the points alone decide. A sum over
//! them is therefore the same however the work is shared out.

use super::{extent::Extent, radix::Sorter, rounding::nearest_i64};
use rayon::prelude::*;
use std::ops::Range;

/// Cells along x in one reach. Narrow cells keep a run close to what is really in reach.
const SPLIT: u64 = 4;
/// Cells on either side of 0, for x, y and z, so that a key fits 64 bits. Points beyond share the
/// outermost cells, which costs time and loses no neighbour.
const FLAT_CELLS: [f64; 3] = [(1u64 << 31) as f64, (1u64 << 29) as f64, 0.0];
const DEEP_CELLS: [f64; 3] = [(1u64 << 21) as f64, (1u64 << 19) as f64, (1u64 << 19) as f64];
/// Points that are worth a thread's while.
const SHARE: usize = 16_384;

/// Points, sorted so that near ones are found quickly.
#[derive(Clone, Debug, Default)]
pub struct CellList {
    /// The cell of each slot, ascending.
    keys: Vec<u64>,
    sorter: Sorter,
    /// What to add to a key to reach each adjoining row, ascending.
    rows: Vec<i64>,
}

impl CellList {
    /// Sorts points, given as columns of x, y and z. An empty z means that they lie in a plane.
    pub fn new([x, y, z]: [&[f32]; 3], reach: f32) -> Self {
        let mut cells = Self::default();
        cells.sort(x.len(), |i| [x[i], y[i], z.get(i).copied().unwrap_or(0.0)], reach);
        cells
    }

    /// Starts over with `count` other points, in the same memory.
    pub fn sort(&mut self, count: usize, point: impl Fn(usize) -> [f32; 3] + Sync, reach: f32) {
        let shares = (0..count.div_ceil(SHARE)).into_par_iter();
        let Extent { low, high } = shares
            .map(|share| Extent::of((share * SHARE..count.min((share + 1) * SHARE)).map(&point)))
            .reduce(|| Extent::EMPTY, Extent::join);
        // The margin covers a distance that rounds down to the reach.
        let per_pixel = 1.0 / (f64::from(reach.max(f32::MIN_POSITIVE)) * 1.00001);
        let bounds = if low[2] < high[2] { DEEP_CELLS } else { FLAT_CELLS };
        let margins = [SPLIT, 1, 1];
        let scales = margins.map(|margin| per_pixel * margin as f64);
        let cell = |axis: usize, value: f32| {
            let (cell, bound) = (f64::from(value) * scales[axis], bounds[axis]);
            let cell = if cell > -bound { cell } else { -bound };
            nearest_i64(if cell < bound { cell } else { bound })
        };
        let (mut firsts, mut strides, mut stride) = ([0; 3], [0; 3], 1);
        self.rows = vec![0];
        for axis in 0..3 {
            let (first, last) = (cell(axis, low[axis]), cell(axis, high[axis]));
            if axis > 0 && first >= last {
                continue;
            }
            if axis > 0 {
                let (steps, rows) = ([-(stride as i64), 0, stride as i64], &self.rows);
                self.rows =
                    steps.iter().flat_map(|step| rows.iter().map(move |row| row + step)).collect();
            }
            (firsts[axis], strides[axis]) = (first, stride);
            stride *= (last - first).max(0) as u64 + 1 + 2 * margins[axis];
        }
        // Empty cells on both sides keep a search from running over into the next row.
        let part = |axis: usize, value: f32| {
            ((cell(axis, value) - firsts[axis]).max(0) as u64 + margins[axis]) * strides[axis]
        };
        self.keys.resize(count, 0);
        self.keys.par_chunks_mut(SHARE).enumerate().for_each(|(share, keys)| {
            for (key, index) in keys.iter_mut().zip(share * SHARE..) {
                let [x, y, z] = point(index);
                *key = part(0, x) + part(1, y) + part(2, z);
            }
        });
        self.sorter.sort(&mut self.keys);
    }

    /// Which point is in each slot.
    pub fn order(&self) -> &[u32] {
        &self.sorter.order
    }

    /// A value for each point, in the order of the slots.
    pub fn sorted<T: Copy>(&self, column: &[T]) -> Vec<T> {
        self.order().iter().map(|&index| column[index as usize]).collect()
    }

    /// Starts looking for neighbours. Each thread needs a search of its own.
    pub fn search(&self) -> Search<'_> {
        Search { cells: self, runs: Default::default() }
    }
}

/// The least and the greatest of `values`, passing over NaN.
pub fn extent(values: &[f32]) -> [f32; 2] {
    // Sixteen at a time, since one running bound would not vectorise.
    let (mut low, mut high) = ([f32::INFINITY; 16], [f32::NEG_INFINITY; 16]);
    let mut widen = |values: &[f32]| {
        for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(values) {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    };
    let (whole, rest) = values.as_chunks::<16>();
    whole.iter().for_each(|values| widen(values));
    widen(rest);
    let low = low.into_iter().fold(f32::INFINITY, |a, b| if b < a { b } else { a });
    [low, high.into_iter().fold(f32::NEG_INFINITY, |a, b| if b > a { b } else { a })]
}

/// Remembers the last runs found, from which the next are a few steps on.
pub struct Search<'a> {
    cells: &'a CellList,
    runs: [Range<usize>; 9],
}

impl Search<'_> {
    /// Ascending, disjoint runs of slots that hold every point within the reach of any of `slots`,
    /// those included, and some that are further. `slots` must not be empty.
    #[inline]
    pub fn near(&mut self, slots: Range<usize>) -> &[Range<usize>] {
        let CellList { keys, rows, .. } = self.cells;
        let (low, high) = (keys[slots.start] - SPLIT, keys[slots.end - 1] + SPLIT + 1);
        let mut taken = 0;
        for (run, &row) in self.runs.iter_mut().zip(rows) {
            let start = seek(keys, run.start, low.saturating_add_signed(row)).max(taken);
            taken = seek(keys, run.end, high.saturating_add_signed(row));
            *run = start..taken;
        }
        &self.runs[..rows.len()]
    }
}

/// The first slot whose key is at least `key`, which is likely to be soon after `hint`.
#[inline]
fn seek(keys: &[u64], hint: usize, key: u64) -> usize {
    const AHEAD: usize = 32;
    if let Some(next) = keys.get(hint..hint + AHEAD)
        && next[AHEAD - 1] >= key
        && (hint == 0 || keys[hint - 1] < key)
    {
        return hint + next.partition_point(|&other| other < key);
    }
    keys.partition_point(|&other| other < key)
}

#[test]
fn the_runs_hold_each_near_point_once() {
    let mut state = 1u64;
    let mut draw = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    };
    for case in 0..48 {
        let (count, side) = ([1, 40, 500][case % 3], [0.0, 30.0, 200.0, 1e9][case / 3 % 4]);
        let (axes, group) = (2 + case / 12 % 2, [1, 16][case / 24]);
        let mut points = [vec![], vec![], vec![]];
        for column in &mut points[..axes] {
            column.extend((0..count).map(|_| draw() * side));
            column.extend([f32::NAN, 3e38, 3e38].iter().take(case % 5));
        }
        let cells = CellList::new([&points[0], &points[1], &points[2]], 10.0);
        let sorted: Vec<_> = points[..axes].iter().map(|column| cells.sorted(column)).collect();
        let (mut search, count) = (cells.search(), cells.order().len());
        for first in (0..count).step_by(group) {
            let slots = first..(first + group).min(count);
            let found: Vec<_> = search.near(slots.clone()).iter().cloned().flatten().collect();
            assert!(found.is_sorted_by(|a, b| a < b));
            for (a, b) in slots.flat_map(|a| (0..count).map(move |b| (a, b))) {
                let square: f32 = sorted.iter().map(|c| (c[a] - c[b]) * (c[a] - c[b])).sum();
                assert!(square.is_nan() || square > 100.0 || found.contains(&b), "case {case}");
            }
        }
    }
}
