//! Sums over each particle's neighbours: how crowded it is, and what it sees of its flock.
//!
//! Sixteen particles that are side by side in the cell list fill a vector, and meet everything near
//! any of them, one at a time. Each lane so adds its neighbours in the list's order, at any width.

use super::{census::WIDEST, member::Member};
use crate::base::{
    cell_list::CellList,
    pool::{both, for_each_chunk},
    simd::{Floats, dispatch, load, splat},
};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

const GROUP: usize = 16;
/// Slots in one thread's share of the work.
const SHARE: usize = 64 * GROUP;
/// A group with too many near it meets an even sample of them, so that a knot of particles costs
/// their number and not its square. These are the meetings of all members, and the bounds for each.
const MEETINGS: usize = 1 << 29;
const MOST_MET: [usize; 2] = [512, 2048];
/// The squared share of the radius within which repulsion stops growing.
const CORE: f32 = 0.0025;

/// Sums that a flock's member gets for each axis: the mean offset to those it sees, their mean
/// velocity less its own, and the way out from among the nearest.
pub const FLOCK_SUMS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// One sum.
    Crowd,
    /// [`FLOCK_SUMS`] vectors, each of `axes` parts.
    Flock { axes: usize },
}

impl Question {
    pub fn width(self) -> usize {
        match self {
            Self::Crowd => 1,
            Self::Flock { axes } => FLOCK_SUMS * axes,
        }
    }
}

#[derive(Default)]
pub struct Neighbours {
    cells: CellList,
    sorted: Vec<Member>,
    /// Each member's slot.
    slots: Vec<u32>,
    /// The sums of each slot in turn.
    sums: Vec<f32>,
    width: usize,
}

impl Neighbours {
    /// No member may see further than `reach`.
    pub fn survey(&mut self, members: &[Member], question: Question, reach: f32, level: Level) {
        self.width = question.width();
        let Self { cells, sorted, slots, sums, width } = self;
        let width = *width;
        cells.sort(members.len(), |index| members[index].position, reach);
        sorted.resize(members.len(), Member::default());
        slots.resize(members.len(), 0);
        sums.resize(members.len() * width + WIDEST, 0.0);
        let sums = &mut sums[..members.len() * width];
        let shares = sorted.par_chunks_mut(4 * SHARE).zip(cells.order().par_chunks(4 * SHARE));
        shares.for_each(|(sorted, order)| {
            sorted.iter_mut().zip(order).for_each(|(out, &index)| *out = members[index as usize]);
        });
        let most = (MEETINGS / members.len().max(1)).clamp(MOST_MET[0], MOST_MET[1]);
        let sum_share = |share: usize, sums: &mut [f32]| {
            let mut search = cells.search();
            for (first, sums) in
                (share * SHARE..).step_by(GROUP).zip(sums.chunks_mut(GROUP * width))
            {
                let own = first..first + sums.len() / width;
                let runs = search.near(own.clone());
                let stride = runs.iter().map(Range::len).sum::<usize>().div_ceil(most).max(1);
                let near = Near { sorted, runs, stride, skip: first / GROUP % stride };
                let own = &sorted[own];
                match question {
                    Question::Crowd => dispatch!(level, simd => crowd(simd, own, near, sums)),
                    Question::Flock { axes: 2 } => {
                        dispatch!(level, simd => flock::<_, 2>(simd, own, near, sums))
                    }
                    Question::Flock { .. } => {
                        dispatch!(level, simd => flock::<_, 3>(simd, own, near, sums))
                    }
                }
            }
        };
        let mut invert = || {
            for (slot, &index) in cells.order().iter().enumerate() {
                slots[index as usize] = slot as u32;
            }
        };
        both(members.len() > SHARE, &mut invert, &mut || {
            for_each_chunk(sums, SHARE * width, &sum_share);
        });
    }

    /// What the last survey found for a member, and whatever follows that: a copy of a fixed length
    /// needs no call, so the misses of many overlap.
    #[inline(always)]
    pub fn sums(&self, member: usize) -> [f32; WIDEST] {
        *self.sums[self.slots[member] as usize * self.width..].first_chunk().expect("padded")
    }
}

/// What a group meets: every `stride`th slot of some runs, after the first `skip`.
#[derive(Clone, Copy)]
struct Near<'a> {
    sorted: &'a [Member],
    runs: &'a [Range<usize>],
    stride: usize,
    skip: usize,
}

impl Near<'_> {
    #[inline(always)]
    fn each(self, mut meet: impl FnMut(&Member)) {
        let mut next = self.skip;
        for run in self.runs {
            let run = &self.sorted[run.clone()];
            while let Some(other) = run.get(next) {
                meet(other);
                next += self.stride;
            }
            next -= run.len();
        }
    }
}

/// A lane for each of a group. Spare lanes repeat its last.
#[inline(always)]
fn lanes<S: Simd>(simd: S, group: &[Member], part: impl Fn(&Member) -> f32) -> Floats<S> {
    let mut lanes = [part(&group[group.len() - 1]); GROUP];
    for (lane, member) in lanes.iter_mut().zip(group) {
        *lane = part(member);
    }
    load(simd, &lanes)
}

#[inline(always)]
fn crowd<S: Simd>(simd: S, own: &[Member], near: Near, out: &mut [f32]) {
    let x = lanes(simd, own, |member| member.position[0]);
    let y = lanes(simd, own, |member| member.position[1]);
    let z = lanes(simd, own, |member| member.position[2]);
    let (radius, delay) = (own[0].power, lanes(simd, own, |member| member.delay));
    let (per_square, zero, one) = (1.0 / (radius * radius), splat(simd, 0.0), splat(simd, 1.0));
    let mut sum = zero;
    near.each(
        #[inline(always)]
        |other| {
            let (x, y, z) = (x - other.position[0], y - other.position[1], z - other.position[2]);
            let weight = (one - (x * x + y * y + z * z) * per_square).max(0.0);
            sum += delay.simd_ge(other.delay).select(weight, zero);
        },
    );
    // Each has met itself.
    let others = (sum * near.stride as f32 - 1.0).max(0.0);
    out.copy_from_slice(&others.as_slice()[..own.len()]);
}

#[inline(always)]
fn flock<S: Simd, const AXES: usize>(simd: S, own: &[Member], near: Near, out: &mut [f32]) {
    /// Each meets itself, unless a sample leaves it out. This much of it is always there.
    const SELF: f32 = 1.0 / 1024.0;
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let per_radius = one / lanes(simd, own, |member| member.power);
    let per_square = per_radius * per_radius;
    let [mut position, mut offset, mut velocity, mut away] = [[zero; AXES]; 4];
    for axis in 0..AXES {
        position[axis] = lanes(simd, own, |member| member.position[axis]);
        velocity[axis] = lanes(simd, own, |member| member.velocity[axis]) * SELF;
    }
    let mut total = splat(simd, SELF);
    near.each(
        #[inline(always)]
        |other| {
            let mut way = [zero; AXES];
            for axis in 0..AXES {
                way[axis] = splat(simd, other.position[axis]) - position[axis];
            }
            let share = squared(&way) * per_square;
            let weight = (one - share).max(0.0);
            let push = (weight * weight) * (weight * weight) / (share + CORE);
            total += weight;
            for axis in 0..AXES {
                offset[axis] += way[axis] * weight;
                velocity[axis] += weight * other.velocity[axis];
                away[axis] -= way[axis] * push;
            }
        },
    );
    let (mean, per_push) = (one / total, per_radius * near.stride as f32);
    for axis in 0..AXES {
        let own_velocity = lanes(simd, own, |member| member.velocity[axis]);
        let sums =
            [offset[axis] * mean, velocity[axis] * mean - own_velocity, away[axis] * per_push];
        for (sum, lanes) in sums.into_iter().enumerate() {
            for (out, &lane) in out.chunks_exact_mut(FLOCK_SUMS * AXES).zip(lanes.as_slice()) {
                out[sum * AXES + axis] = lane;
            }
        }
    }
}

#[inline(always)]
pub fn squared<S: Simd>(vector: &[Floats<S>]) -> Floats<S> {
    let mut sum = vector[0] * vector[0];
    for &part in &vector[1..] {
        sum += part * part;
    }
    sum
}
