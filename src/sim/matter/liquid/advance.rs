//! What the grid gives back to the particles, and their move through a substep.

use super::{
    drops::{Batch, Drops, Footing, JOB, face_offset},
    grid::{CHUNK, Window},
    solids::{FAR, Solids},
    wall::{CLEARANCE, Starts, Trip, Wall, WallSet},
};
use crate::base::{
    math::vec3,
    simd::{Floats, dispatch, load, load_planes},
};
use fearless_simd::{Level, f32x8, prelude::*, u32x16};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// The drag on liquid that rests on something, as a share of the push that holds it up. It stands
/// for the eddies that are finer than the grid, without which a tank would slosh for minutes.
const SETTLING: f32 = 0.04;
/// The mass of a cell above which its particles are shaken, so that those on one point part,
/// and a lattice that is stretched does not stay in rows.
pub const PACKED: f32 = 1.25;
/// The weight of wet faces from which a particle moves wholly with the liquid. One by a thin wall,
/// whose cell is dry, has no more than this.
const HELD: f32 = 0.25;
/// From a point of a cell to its centre, at most.
const HALF_DIAGONAL: f32 = 0.71;

/// Powers of an odd number with no pattern in its bits.
const FACTORS: [u32; CHUNK] = {
    let (mut factors, mut lane) = ([0x9e37_79b1_u32; CHUNK], 1);
    while lane < CHUNK {
        factors[lane] = factors[lane - 1].wrapping_mul(factors[0]);
        lane += 1;
    }
    factors
};

pub struct Advance<'a> {
    pub window: Window,
    pub simd: Level,
    /// Four floats to a face, each times its weight: the velocity, its change, the move, and 1.
    pub nodes: [&'a [f32]; 2],
    /// Of each cell, if any is [`PACKED`].
    pub mass: Option<&'a [f32]>,
    pub solids: &'a Solids,
    pub walls: &'a [Wall<'a>],
    /// How far a particle's velocity goes over to the grid's, which damps what the grid cannot see.
    pub calming: f32,
    /// As in [`Trip`].
    pub grip: f32,
    /// Differs from one substep to the next.
    pub turn: u32,
}

/// A batch's moves, until walls have had their say.
#[derive(Default)]
struct Moves {
    by: [[f32; CHUNK]; 2],
    freedom: [f32; CHUNK],
}

/// What the grid can tell of a batch's moves, as a bit for each.
struct Screening {
    /// It is short and within the window, so the grid knows the walls that are near it.
    is_known: u64,
    /// It meets none.
    is_clear: u64,
}

impl Advance<'_> {
    pub fn run(&self, drops: &mut Drops) {
        let len = drops.len;
        drops.batches.par_chunks_mut(JOB).enumerate().for_each(|(job, batches)| {
            let mut starts = Starts::new();
            dispatch!(self.simd, simd => for (index, batch) in (job * JOB..).zip(batches) {
                let mut moves = self.follow_grid(simd, batch);
                let start = Footing::new(batch.points(simd), [0.0; 2], self.window);
                if let Some(mass) = self.mass {
                    self.shake(mass, &start, index, &mut moves);
                }
                let real = (1 << (len - index * CHUNK).min(CHUNK)) - 1;
                let Screening { is_known, is_clear } = self.screen(batch, &start, &moves);
                if real & !is_clear != 0 && !self.walls.is_empty() {
                    self.meet_walls(batch, &mut moves, real & !is_clear, is_known, &mut starts);
                }
                for (position, by) in batch.position.iter_mut().zip(&moves.by) {
                    (load(simd, position) + load(simd, by)).store_array(position);
                }
            });
        });
    }

    /// Gives the batch its new velocities.
    #[inline(always)]
    fn follow_grid<S: Simd>(&self, simd: S, batch: &mut Batch) -> Moves {
        let [across, down] = [self.read(simd, batch, 0), self.read(simd, batch, 1)];
        let weight = length(across.pull, down.pull);
        let support = length(across.change, down.change).min(weight);
        let speed = length(across.within, down.within);
        let kept = 1.0 - SETTLING * support / (speed + 0.5 * support.sqrt() + 1e-12);
        let mut moves = Moves::default();
        for (axis, read) in [across, down].iter().enumerate() {
            let (alone, hold) = (read.alone, read.hold);
            (alone + (read.within * kept - alone) * hold).store_array(&mut batch.velocity[axis]);
            let flight = alone - read.pull * 0.5;
            (flight + (read.way - flight) * hold).store_array(&mut moves.by[axis]);
        }
        (1.0 - across.hold.max(down.hold)).store_array(&mut moves.freedom);
        moves
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, batch: &Batch, axis: usize) -> Reading<S> {
        let footing = Footing::new(batch.points(simd), face_offset(axis), self.window);
        let (right, down) = (footing.share[0].to_array(), footing.share[1].to_array());
        let (nodes, width, mut sums) = (self.nodes[axis], self.window.size[0], [[0.0; 4]; CHUNK]);
        for lane in 0..CHUNK {
            let first = 4 * footing.first[lane] as usize;
            let upper = f32x8::from_slice(simd, &nodes[first..first + 8]);
            let lower = f32x8::from_slice(simd, &nodes[first + 4 * width..first + 4 * width + 8]);
            let (left, next) = (upper + (lower - upper) * down[lane]).split();
            (left + (next - left) * right[lane]).store_array(&mut sums[lane]);
        }
        // Faces in the air have no weight, so the others stand in for them.
        let [velocity, change, way, weight] = load_planes(simd, &sums);
        let (each, pull) = (1.0 / weight.max(1e-6), load(simd, &batch.acceleration[axis]));
        let (alone, change) = (load(simd, &batch.velocity[axis]) + pull, change * each);
        let own = alone + change;
        let within = own + (velocity * each - own) * self.calming;
        Reading { pull, alone, change, within, way: way * each, hold: (weight / HELD).min(1.0) }
    }

    #[inline(always)]
    fn shake<S: Simd>(&self, mass: &[f32], start: &Footing<S>, batch: usize, moves: &mut Moves) {
        let (simd, mut masses) = (start.is_inside.simd, [0.0; CHUNK]);
        for (own, &cell) in masses.iter_mut().zip(&start.first) {
            *own = mass[cell as usize];
        }
        let reach = ((load(simd, &masses) - PACKED) * 0.6).max(0.0).min(0.5);
        if reach.simd_gt(0.0).any_true() {
            let seed = (batch as u64) << 32 | u64::from(self.turn);
            // Each lane takes the top bits of its own odd multiple of one hash.
            let hash = xxh3_64(&seed.to_le_bytes());
            let factors = u32x16::load_array_ref(simd, &FACTORS);
            for (by, half) in moves.by.iter_mut().zip([hash as u32, (hash >> 32) as u32]) {
                let draw: Floats<S> = ((factors * half) >> 9 | 2f32.to_bits()).bitcast();
                (load(simd, by) + (draw - 3.0) * reach).store_array(by);
            }
        }
    }

    #[inline(always)]
    fn screen<S: Simd>(&self, batch: &Batch, start: &Footing<S>, moves: &Moves) -> Screening {
        let (simd, leeway) = (start.is_inside.simd, &*self.solids.leeway);
        let ([x, y], [across, down]) = (batch.points(simd), &moves.by);
        let (across, down) = (load(simd, across), load(simd, down));
        let end = Footing::new([x + across, y + down], [0.0; 2], self.window);
        let mut leeways = [[0.0; CHUNK]; 2];
        for lane in 0..CHUNK {
            leeways[0][lane] = leeway[start.first[lane] as usize];
            leeways[1][lane] = leeway[end.first[lane] as usize];
        }
        let (before, after) = (load(simd, &leeways[0]), load(simd, &leeways[1]));
        let way = length(across, down);
        let is_known = (start.is_inside * end.is_inside).simd_gt(0.0) & way.simd_lt(FAR);
        let is_clear = is_known
            & after.simd_gt(HALF_DIAGONAL + CLEARANCE)
            & (before + after - 2.0 * HALF_DIAGONAL).simd_gt(way);
        Screening { is_known: is_known.to_bitmask(), is_clear: is_clear.to_bitmask() }
    }

    #[inline(never)]
    fn meet_walls(
        &self,
        batch: &mut Batch,
        moves: &mut Moves,
        mut lanes: u64,
        is_known: u64,
        starts: &mut Starts,
    ) {
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % CHUNK;
            lanes &= lanes - 1;
            let of = |[x, y]: &[[f32; CHUNK]; 2]| vec3(x[lane], y[lane], 0.0);
            let mut trip = Trip {
                from: of(&batch.position),
                by: of(&moves.by),
                velocity: of(&batch.velocity),
                freedom: moves.freedom[lane],
                rest_speed: 4.0 * of(&batch.acceleration).length(),
                grip: self.grip,
            };
            let is_known = is_known >> lane & 1 == 1;
            let near = if is_known { self.solids.walls_near(trip.from) } else { WallSet::ALL };
            near.confine(self.walls, &mut trip, starts);
            (moves.by[0][lane], moves.by[1][lane]) = (trip.by.x, trip.by.y);
            (batch.velocity[0][lane], batch.velocity[1][lane]) = (trip.velocity.x, trip.velocity.y);
        }
    }
}

/// One axis of a batch, beside what the grid says of it.
#[derive(Clone, Copy)]
struct Reading<S: Simd> {
    pull: Floats<S>,
    /// Its velocity if it were alone, and if it were well within the liquid.
    alone: Floats<S>,
    within: Floats<S>,
    /// What pressure and viscosity add.
    change: Floats<S>,
    way: Floats<S>,
    /// How far it is part of the liquid, from 0 to 1.
    hold: Floats<S>,
}

#[inline(always)]
fn length<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    (x * x + y * y).sqrt()
}
