//! The pairs of grains that may touch during a round, with what the last round left in each.

use super::{Bodies, Pace, Trace, range};
use crate::base::{
    cell_list::CellList,
    limits,
    math::{Vec3, larger, smaller},
    simd::{Floats, dispatch, splat, unit},
};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Slots whose pairs are listed together.
pub const BATCH: usize = 2048;
/// Diameters a second by which grains that were found in each other are moved apart.
pub const PARTING: f32 = 3.0;
/// A pair is listed if it may come within this share of its diameter, and of its travel, of touching.
const MARGIN: f32 = 0.15;
/// The most pairs that a grain has with those in later slots, and how many of them may be sunk in
/// each other by over a half. Only a crowd of newborn grains has more.
const MOST: [usize; 2] = [40, 6];

/// The grains in the order of their slots, at the start of a round. Columns are padded by a vector.
pub struct Layout {
    cells: CellList,
    pub position: [Vec<f32>; 2],
    pub velocity: [Vec<f32>; 2],
    pub radius: Vec<f32>,
    pub traces: Vec<Trace>,
}

impl Layout {
    pub fn new(bodies: &Bodies, traces: &[Trace], largest: f32, pace: &Pace) -> Self {
        let seconds = pace.seconds();
        let [x, y] = [0, 1].map(|axis| {
            let moves = bodies.position[axis].iter().zip(&bodies.velocity[axis]);
            moves.map(|(at, speed)| at + speed * (seconds / 2.0)).collect::<Vec<_>>()
        });
        // Rows run the short way, which keeps a pair's slots close together.
        let [width, height] = [&x, &y].map(|column| range(column)).map(|[low, high]| high - low);
        let (along, across) = if width > height { (&y, &x) } else { (&x, &y) };
        let travel = smaller(pace.speed * seconds, 2.0 * largest);
        let cells = CellList::new([along, across, &[]], (largest + travel) * (1.0 + MARGIN));
        let sorted = |column: &[f32], scale: f32| {
            let values = cells.order().iter().map(|&body| column[body as usize] * scale);
            values.chain([0.0; 16]).collect()
        };
        Self {
            position: bodies.position.each_ref().map(|column| sorted(column, 1.0)),
            velocity: bodies.velocity.each_ref().map(|column| sorted(column, 1.0)),
            radius: sorted(&bodies.size, 0.5),
            traces: cells.sorted(traces),
            cells,
        }
    }

    /// The body in each slot.
    pub fn order(&self) -> &[u32] {
        self.cells.order()
    }
}

#[derive(Clone, Copy)]
pub struct Pair {
    /// Ascending.
    pub slots: [u32; 2],
    /// From the first to the second.
    pub offset: [f32; 2],
    /// The distance at which they touch. It is less than their radii while they are being parted.
    pub reach: f32,
    /// The first one's share of a change in their relative velocity.
    pub share: f32,
    /// The change that their contact makes in that in one substep.
    pub impulse: [f32; 2],
    /// Its acceleration over its diameter, smoothed over time.
    pub load: f32,
}

/// The pairs whose first slots are in one [`BATCH`], in the order of their slots.
#[derive(Clone, Default)]
pub struct Batch {
    pub pairs: Vec<Pair>,
    /// Where each slot's pairs start, and where the last one's end.
    starts: Vec<u32>,
    /// The greatest difference between a pair's slots.
    pub stride: u32,
    pub greatest_load: f32,
}

#[derive(Clone, Default)]
pub struct Pairs(pub Vec<Batch>);

impl Pairs {
    pub fn find(level: Level, layout: &Layout, old: &Self, pace: &Pace) -> Result<Self, String> {
        let count = layout.order().len();
        let search = Search { layout, old, pace, sunk: AtomicU64::new(0) };
        let batches = (0..count.div_ceil(BATCH)).into_par_iter().map(|batch| {
            let slots = batch * BATCH..count.min((batch + 1) * BATCH);
            dispatch!(level, simd => search.batch(simd, slots))
        });
        batches.collect::<Option<_>>().map(Self).ok_or_else(|| {
            format!(
                "passes the limit of {} grains in one place; give their layer a larger `area`, or \
                 lower its rate or count",
                limits::GRAINS_IN_ONE_PLACE
            )
        })
    }

    pub fn greatest_load(&self) -> f32 {
        self.0.iter().map(|batch| batch.greatest_load).fold(0.0, larger)
    }

    /// The pair of two slots, in either order, with its impulse as that order has it.
    #[inline(always)]
    fn get(&self, [a, b]: [u32; 2]) -> Option<Pair> {
        let (first, second) = (a.min(b) as usize, a.max(b));
        let Batch { pairs, starts, .. } = self.0.get(first / BATCH)?;
        let own = &pairs[starts[first % BATCH] as usize..starts[first % BATCH + 1] as usize];
        let pair = own.iter().find(|pair| pair.slots[1] == second)?;
        Some(Pair { impulse: pair.impulse.map(|part| if a < b { part } else { -part }), ..*pair })
    }
}

struct Search<'a> {
    layout: &'a Layout,
    old: &'a Pairs,
    pace: &'a Pace,
    /// The pairs so far that are sunk in each other, listed or not.
    sunk: AtomicU64,
}

impl Search<'_> {
    /// `None` if the grains are too crowded. That depends on the total alone, and so on no thread.
    #[inline(always)]
    fn batch<S: Simd>(&self, simd: S, slots: std::ops::Range<usize>) -> Option<Batch> {
        /// Slots that share one search.
        const GROUP: usize = 4;
        let crowd = u64::from(limits::GRAINS_IN_ONE_PLACE);
        let most_sunk = crowd * (crowd - 1) / 2;
        let (mut search, mut batch) = (self.layout.cells.search(), Batch::default());
        batch.pairs.reserve(4 * slots.len());
        for first in slots.clone().step_by(GROUP) {
            let (group, mut all_sunk) = (first..slots.end.min(first + GROUP), 0);
            let runs = search.near(group.clone());
            for slot in group {
                let start = batch.pairs.len();
                batch.starts.push(start as u32);
                let mut sunk_listed = 0;
                for run in runs {
                    for from in (run.start.max(slot + 1)..run.end).step_by(16) {
                        let live = (1 << (run.end - from).min(16)) - 1;
                        let [near, sunk] = self.compare(simd, slot, from);
                        all_sunk += (sunk & live).count_ones();
                        let mut near = near & live;
                        while near != 0 && batch.pairs.len() - start < MOST[0] {
                            let lane = near.trailing_zeros() as usize;
                            near &= near - 1;
                            sunk_listed += (sunk >> lane & 1) as usize;
                            if sunk >> lane & 1 == 0 || sunk_listed <= MOST[1] {
                                batch.stride = batch.stride.max((from + lane - slot) as u32);
                                batch.pairs.push(self.pair(slot, from + lane));
                            } else {
                                near &= !sunk;
                            }
                        }
                    }
                }
            }
            let all_sunk = u64::from(all_sunk);
            if all_sunk > 0 && self.sunk.fetch_add(all_sunk, Relaxed) + all_sunk > most_sunk {
                return None;
            }
        }
        batch.starts.push(batch.pairs.len() as u32);
        Some(batch)
    }

    /// A bit for each of sixteen grains that may touch the one in `slot`, whether both go on as they
    /// do or either is stopped dead; and a bit for each that is sunk in it.
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, slot: usize, from: usize) -> [u64; 2] {
        let Layout { position: [x, y], velocity: [vx, vy], radius, .. } = self.layout;
        let (lanes, seconds) = (from..from + 16, self.pace.seconds());
        let offset = [
            Floats::from_slice(simd, &x[lanes.clone()]) - x[slot],
            Floats::from_slice(simd, &y[lanes.clone()]) - y[slot],
        ];
        let theirs = [
            Floats::from_slice(simd, &vx[lanes.clone()]) * seconds,
            Floats::from_slice(simd, &vy[lanes.clone()]) * seconds,
        ];
        let own = [splat(simd, -vx[slot] * seconds), splat(simd, -vy[slot] * seconds)];
        let touch = Floats::from_slice(simd, &radius[lanes]) + radius[slot];
        let travel = (theirs[0].abs() + theirs[1].abs()).max(own[0].abs() + own[1].abs());
        let square = dot(offset, offset);
        let (miss, near) = if travel.simd_gt(touch * (MARGIN / 2.0)).any_true() {
            let both = [theirs[0] + own[0], theirs[1] + own[1]];
            let miss = passing(offset, both).min(passing(offset, theirs)).min(passing(offset, own));
            (miss, touch + (touch + travel.min(touch * 2.0)) * MARGIN)
        } else {
            (square, touch * (1.0 + MARGIN) + travel * 2.0)
        };
        [miss.simd_lt(near * near).to_bitmask(), square.simd_lt(touch * touch * 0.25).to_bitmask()]
    }

    #[inline(always)]
    fn pair(&self, a: usize, b: usize) -> Pair {
        let Layout { position: [x, y], radius, traces, .. } = self.layout;
        let (mut offset, full) = ([x[b] - x[a], y[b] - y[a]], radius[a] + radius[b]);
        let square = offset[0] * offset[0] + offset[1] * offset[1];
        if square < 1e-6 * full * full {
            // Grains on one point have no way apart, so each pair is given one.
            let mixed = (a as u32).wrapping_mul(0x85eb_ca6b) ^ b as u32;
            let way = Vec3::heading((mixed.wrapping_mul(0x9e37_79b9) >> 16) as f32 / 65_536.0);
            offset = [way.x, way.y].map(|part| part * 0.01 * full);
        }
        let masses = [radius[a] * radius[a], radius[b] * radius[b]];
        let (slots, share) = ([a as u32, b as u32], masses[1] / (masses[0] + masses[1]));
        let mut pair = Pair { slots, offset, reach: full, share, impulse: [0.0; 2], load: 0.0 };
        if square < 1.02 * full * full {
            let mut parted = square.sqrt();
            if let Some(old) = self.old.get([traces[a].slot, traces[b].slot]) {
                pair.impulse = old.impulse.map(|part| part * self.pace.stretch);
                (pair.load, parted) = (old.load, larger(parted, old.reach));
            }
            pair.reach = smaller(parted + PARTING * full * self.pace.seconds(), full);
        }
        pair
    }
}

#[inline(always)]
pub fn dot<S: Simd>(a: [Floats<S>; 2], b: [Floats<S>; 2]) -> Floats<S> {
    a[0] * b[0] + a[1] * b[1]
}

/// The square of the least length of `offset` as it moves `by`.
#[inline(always)]
fn passing<S: Simd>(offset: [Floats<S>; 2], by: [Floats<S>; 2]) -> Floats<S> {
    let share = unit(-dot(offset, by) / (dot(by, by) + 1e-12));
    let nearest = [offset[0] + by[0] * share, offset[1] + by[1] * share];
    dot(nearest, nearest)
}
