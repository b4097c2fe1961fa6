//! The live particles of a matter's layers as one set of columns, and the way back.

use super::End;
use crate::{
    base::math::clamp,
    formula::LANES,
    plan::Stepping,
    scene::collider::Response,
    sim::{
        Tick,
        collide::Hit,
        column::Values,
        lanes::Scratch,
        motion::Motion,
        rows::Rows,
        store::{Block, STUCK, for_each_block},
        system::System,
    },
};
use rayon::prelude::*;

/// An id's bits below those that give its member.
const ID_BITS: u32 = 48;

/// Columns of one length: by layer, and then in birth order. Every number is finite.
#[derive(Clone, Default)]
pub struct Bodies {
    /// A solver finds these two as they are at the start of the tick, and leaves them at its end.
    pub position: [Vec<f32>; 2],
    pub velocity: [Vec<f32>; 2],
    /// The mean over the tick that gravity, drag and forces would give it alone.
    pub acceleration: [Vec<f32>; 2],
    /// The diameter.
    pub size: Vec<f32>,
    /// Ascending, and the same from tick to tick.
    pub id: Vec<u64>,
}

impl Bodies {
    pub fn len(&self) -> usize {
        self.id.len()
    }

    pub fn is_empty(&self) -> bool {
        self.id.is_empty()
    }

    /// Which of the matter's layers a body is of.
    pub fn member(&self, body: usize) -> usize {
        (self.id[body] >> ID_BITS) as usize
    }

    fn numbers(&mut self) -> [&mut Vec<f32>; 7] {
        let Self { position: [x, y], velocity: [vx, vy], acceleration: [ax, ay], size, .. } = self;
        [x, y, vx, vy, ax, ay, size]
    }

    fn clear(&mut self) {
        self.numbers().into_iter().for_each(Vec::clear);
        self.id.clear();
    }

    /// Moves all of `other` to the end.
    fn append(&mut self, other: &mut Self) {
        self.numbers().into_iter().zip(other.numbers()).for_each(|(all, more)| all.append(more));
        self.id.append(&mut other.id);
    }
}

/// What one block adds to the bodies.
#[derive(Default)]
struct Share {
    bodies: Bodies,
    rows: Vec<u16>,
    /// Its place among all the bodies.
    first: usize,
}

#[derive(Default)]
pub struct Gathering {
    bodies: Bodies,
    /// For each member, and each of its blocks.
    shares: Vec<Vec<Share>>,
}

impl Gathering {
    pub fn gather(&mut self, members: &mut [&mut System], tick: &Tick) -> &mut Bodies {
        self.bodies.clear();
        self.shares.resize_with(members.len(), Vec::new);
        for (member, (system, shares)) in members.iter_mut().zip(&mut self.shares).enumerate() {
            let System { motion, store, .. } = &mut **system;
            let Some(stepping) = motion.stepping() else { continue };
            let gatherer = Gatherer { motion, stepping, tick, member };
            shares.resize_with(store.blocks.len(), Share::default);
            let blocks = store.blocks.par_iter_mut().zip(&mut *shares);
            blocks.for_each(|(block, share)| gatherer.take(block, share));
            for share in shares {
                share.first = self.bodies.len();
                self.bodies.append(&mut share.bodies);
            }
        }
        &mut self.bodies
    }

    /// Gives each layer the states that the solver has left.
    pub fn hand_back(&self, members: &mut [&mut System]) {
        let Bodies { position: [x, y], velocity: [vx, vy], .. } = &self.bodies;
        for (system, shares) in members.iter_mut().zip(&self.shares) {
            for_each_block(&mut system.store.blocks, &|index, block| {
                let Some(share) = shares.get(index) else { return };
                for (body, &row) in (share.first..).zip(&share.rows) {
                    let (position, velocity) = ([x[body], y[body]], [vx[body], vy[body]]);
                    block.ahead[usize::from(row)] = Some(End { position, velocity });
                }
            });
        }
    }
}

/// Reads one layer, as it is at the start of a tick.
#[derive(Clone, Copy)]
struct Gatherer<'a> {
    motion: &'a Motion,
    stepping: &'a Stepping,
    tick: &'a Tick,
    member: usize,
}

impl Gatherer<'_> {
    fn take(&self, block: &mut Block, share: &mut Share) {
        let (mut scratch, mut ahead) = (Scratch::default(), std::mem::take(&mut block.ahead));
        let seconds = self.tick.seconds();
        share.rows.clear();
        ahead.resize(block.len, None);
        for first in (0..block.len).step_by(LANES) {
            let rows = Rows::run(block, first);
            self.motion.set_course(self.stepping, rows, self.tick, &mut scratch);
            let is_loose = self.find_loose(rows, &mut scratch);
            let step = &mut scratch.step;
            step.flights.work_out(&step.drag, &step.first.left, rows.len());
            let (mut picked, mut count) = ([0; LANES], 0);
            for (index, row) in (first..first + rows.len()).enumerate() {
                if block.first_death <= self.tick.span.start
                    && block.death.get(row) <= self.tick.span.start
                {
                    ahead[row] = Some(End::at_rest(step.first.from.position.get(index)));
                } else if !is_loose[index] {
                    (picked[count], count) = (index, count + 1);
                }
            }
            let (picked, from) = (&picked[..count], &step.first.from);
            let Bodies { position, velocity, acceleration, size, id } = &mut share.bodies;
            for axis in 0..2 {
                let (speeds, pulls) = (&from.velocity.0[axis], &step.first.acceleration.0[axis]);
                let mean = |index: usize| {
                    let flight = step.flights.get(index);
                    (speeds[index] * (flight.decay - 1.0) + pulls[index] * flight.glide) / seconds
                };
                position[axis].extend(picked.iter().map(|&i| finite(from.position.0[axis][i])));
                velocity[axis].extend(picked.iter().map(|&index| finite(speeds[index])));
                acceleration[axis].extend(picked.iter().map(|&index| finite(mean(index))));
            }
            size.extend(picked.iter().map(|&index| step.size[index]));
            let member = (self.member as u64) << ID_BITS;
            id.extend(picked.iter().map(|&index| member | block.id(first + index)));
            share.rows.extend(picked.iter().map(|&index| (first + index) as u16));
        }
        block.ahead = ahead;
    }

    /// The rows that go their own way in this tick, since they are stuck, or their flight is about
    /// to end or to scatter.
    fn find_loose(&self, rows: Rows, scratch: &mut Scratch) -> [bool; LANES] {
        let (Self { motion, stepping, tick, .. }, mut is_loose) = (*self, [false; LANES]);
        let scatters =
            stepping.collide.iter().any(|rule| matches!(rule.response, Response::Scatter(_)));
        if !(stepping.can_stick || scatters) {
            return is_loose;
        }
        let step = &mut scratch.step;
        step.look_at(rows, Values::Same(tick.span.end), tick);
        let mut on_hit = |index: usize, _: Hit| is_loose[index] |= scatters;
        motion.fly(stepping, rows, tick, step, Some(&mut on_hit));
        step.struck.iter().for_each(|(index, body)| is_loose[*index] |= body.hits == STUCK);
        for (index, is_loose) in is_loose[..rows.len()].iter_mut().enumerate() {
            let (block, row) = rows.at(index);
            *is_loose |= block.hits.get(row) == STUCK;
        }
        is_loose
    }
}

/// What is not a number counts as 0.
#[inline(always)]
fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { clamp(value, -1e12, 1e12) }
}
