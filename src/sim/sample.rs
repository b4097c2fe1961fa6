//! What a layer's particles are like at one moment, a few hundred rows at a time.

use super::{
    Tick,
    ballistic::{Flight, State},
    extras,
    motion::wrap,
    store::{Attr, Block, GRAVITY, POSITION, VELOCITY},
    system::System,
};
use crate::{
    base::{
        math::{Vec3, clamp, lerp, sin_cos, vec3},
        time::Time,
    },
    scene::curve::Curve,
};
use std::ops::Range;

/// Rows in a sample: few enough that its columns stay in the L1 cache.
pub const SAMPLE: usize = 256;

pub type Lane = [f32; SAMPLE];

/// Rows of a block at one moment. Only those that are alive hold anything of meaning.
#[repr(C, align(64))]
pub struct Sample {
    /// 1 for a particle that is alive, else 0.
    pub alive: Lane,
    pub age: Lane,
    /// The share of its life that has passed.
    pub progress: Lane,
    pub position: [Lane; 3],
    pub velocity: [Lane; 3],
    pub size: Lane,
    /// sRGB and straight alpha, from 0 to 1.
    pub color: [Lane; 4],
    scratch: [Lane; 4],
    /// Last, so that the lanes begin on cache lines.
    pub rows: Range<usize>,
}

impl Default for Sample {
    fn default() -> Self {
        const ZERO: Lane = [0.0; SAMPLE];
        Self {
            rows: 0..0,
            alive: ZERO,
            age: ZERO,
            progress: ZERO,
            position: [ZERO; 3],
            velocity: [ZERO; 3],
            size: ZERO,
            color: [ZERO; 4],
            scratch: [ZERO; 4],
        }
    }
}

/// The ranges of rows in which a block is sampled.
pub fn sample_ranges(block: &Block) -> impl Iterator<Item = Range<usize>> + use<> {
    let len = block.len;
    (0..len).step_by(SAMPLE).map(move |start| start..len.min(start + SAMPLE))
}

impl Sample {
    /// The index here, and the row in the block, of each particle that is alive.
    pub fn living(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.clone().enumerate().filter(|&(index, _)| self.alive[index] > 0.0)
    }

    pub fn point(&self, index: usize) -> Vec3 {
        let [x, y, z] = &self.position;
        vec3(x[index], y[index], z[index])
    }

    pub fn color_of(&self, index: usize) -> [f32; 4] {
        self.color.each_ref().map(|lane| lane[index])
    }

    /// Reads one of the block's columns for these rows.
    #[inline(always)]
    pub fn read(&self, block: &Block, attr: Attr, out: &mut Lane) {
        block[attr].read(self.rows.start, &mut out[..self.rows.len()]);
    }

    /// Takes these rows' motion and looks.
    #[inline(always)]
    pub fn take(
        &mut self,
        system: &System,
        block: &Block,
        rows: Range<usize>,
        time: Time,
        tick: &Tick,
    ) {
        self.take_motion(system, block, rows, time, tick);
        self.take_looks(system, block);
    }

    /// Takes who is alive, with their ages, positions and velocities.
    #[inline(always)]
    pub fn take_motion(
        &mut self,
        system: &System,
        block: &Block,
        rows: Range<usize>,
        time: Time,
        tick: &Tick,
    ) {
        let (first, len) = (rows.start, rows.len().min(SAMPLE));
        self.rows = rows;
        block.birth.map_into(
            first,
            &mut self.age[..len],
            #[inline(always)]
            |birth| (time - birth).seconds_f32(),
        );
        if time < block.first_death {
            self.alive.fill(1.0);
        } else {
            block.death.map_into(
                first,
                &mut self.alive[..len],
                #[inline(always)]
                |death| f32::from(time < death),
            );
        }
        for i in 0..len {
            self.alive[i] = if self.age[i] < 0.0 { 0.0 } else { self.alive[i] };
            self.age[i] = if self.age[i] < 0.0 { 0.0 } else { self.age[i] };
        }
        if system.motion.is_stepped || system.motion.is_steered {
            for i in (0..len).filter(|&i| self.alive[i] > 0.0) {
                let State { position, velocity } =
                    system.motion.state_at(block, first + i, time, tick);
                for axis in 0..3 {
                    self.position[axis][i] = position.to_array()[axis];
                    self.velocity[axis][i] = velocity.to_array()[axis];
                }
            }
        } else {
            self.fly(block, first, len);
        }
        for (lane, length) in
            self.position.iter_mut().zip(system.motion.wrap).filter(|(_, length)| *length > 0.0)
        {
            lane[..len].iter_mut().for_each(|value| *value = wrap(*value, length));
        }
    }

    /// The closed form, a column at a time.
    #[inline(always)]
    fn fly(&mut self, block: &Block, first: usize, len: usize) {
        let [decay, glide, fall, input] = &mut self.scratch;
        block[Attr::Drag].read(first, &mut input[..len]);
        let mut set = |i: usize, flight: Flight| {
            (decay[i], glide[i], fall[i]) = (flight.decay, flight.glide, flight.fall)
        };
        if block[Attr::Drag].uniform() == Some(0.0) {
            for i in 0..len {
                set(i, Flight::free(self.age[i]));
            }
        } else if let (Some(drag), Some(_)) = (block[Attr::Drag].uniform(), block.birth.uniform()) {
            let flight = Flight::new(drag, self.age[0]);
            (0..len).for_each(|i| set(i, flight));
        } else {
            for (i, &drag) in input[..len].iter().enumerate() {
                set(i, Flight::new(drag, self.age[i]));
            }
        }
        for axis in 0..3 {
            let (position, velocity) =
                (&mut self.position[axis][..len], &mut self.velocity[axis][..len]);
            block[POSITION[axis]].read(first, position);
            block[VELOCITY[axis]].read(first, velocity);
            if [VELOCITY, GRAVITY].iter().all(|axes| block[axes[axis]].uniform() == Some(0.0)) {
                continue;
            }
            block[GRAVITY[axis]].read(first, &mut input[..len]);
            for i in 0..len {
                position[i] += velocity[i] * glide[i] + input[i] * fall[i];
                velocity[i] = velocity[i] * decay[i] + input[i] * glide[i];
            }
        }
    }

    #[inline(always)]
    fn take_looks(&mut self, system: &System, block: &Block) {
        let (first, len, draw) = (self.rows.start, self.rows.len().min(SAMPLE), &system.layer.draw);
        let [a, b, ..] = &mut self.scratch;
        let (a, b, age) = (&mut a[..len], &mut b[..len], &self.age[..len]);
        let (progress, size) = (&mut self.progress[..len], &mut self.size[..len]);
        block[Attr::Life].read(first, a);
        for i in 0..len {
            progress[i] = clamp(age[i] / clamp(a[i], 1e-9, f32::MAX), 0.0, 1.0);
        }

        block[Attr::Size].read(first, size);
        if system.layer.grow.is_some() {
            block[Attr::GrowRate].read(first, a);
            block[Attr::GrowTurn].read(first, b);
            for i in 0..len {
                let grown = if age[i] < b[i] { age[i] } else { 2.0 * b[i] - age[i] };
                size[i] = clamp(size[i] + a[i] * grown, 0.0, f32::MAX);
            }
        }
        if draw.size_at_death.is_some() {
            extras::resize(block, first, progress, size);
        }
        if let Some(curve) = &draw.size_over_life {
            follow(curve, |value| *value, progress, a);
            multiply(size, a);
        }

        for (channel, lane) in self.color.iter_mut().enumerate() {
            let lane = &mut lane[..len];
            let level =
                |color: [u8; 4]| (u32::from_le_bytes(color) >> (8 * channel) & 255) as i32 as f32;
            block.color.map_into(
                first,
                lane,
                #[inline(always)]
                |color| level(color) * (1.0 / 255.0),
            );
            if draw.color_at_death.is_some() {
                extras::recolor(block, channel, first, progress, lane);
            }
            if let Some(curve) = &draw.color_over_life {
                follow(curve, |color| color.0[channel], progress, a);
                multiply(lane, a);
            }
        }
        let [red, green, blue, alpha] = &mut self.color;
        if let Some(curve) = &draw.white_over_life {
            follow(curve, |value| *value, progress, a);
            for lane in [red, green, blue] {
                lane.iter_mut()
                    .zip(&*a)
                    .for_each(|(value, &white)| *value = lerp(*value, 1.0, white));
            }
        }

        let alpha = &mut alpha[..len];
        block[Attr::Opacity].read(first, a);
        multiply(alpha, a);
        if let Some(curve) = &draw.opacity_over_life {
            follow(curve, |value| *value, progress, a);
            alpha
                .iter_mut()
                .zip(&*a)
                .for_each(|(alpha, factor)| *alpha = clamp(*alpha * factor, 0.0, 1.0));
        }
        if let Some(twinkle) = &draw.twinkle {
            block[Attr::Twinkle].read(first, a);
            block[Attr::Phase].read(first, b);
            for i in 0..len {
                alpha[i] *= 1.0 - twinkle.depth * (0.5 + 0.5 * sin_cos(b[i] + a[i] * age[i]).0);
            }
        }
    }
}

#[inline(always)]
fn multiply(values: &mut [f32], factors: &[f32]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}

/// A curve at each of `progress`. Every piece is tried on every row, which needs no gather.
#[inline(always)]
fn follow<T>(curve: &Curve<T>, part: impl Fn(&T) -> f32, progress: &[f32], out: &mut [f32]) {
    let stops = &curve.0.stops;
    out.fill(part(&stops[0].value));
    for pair in stops.windows(2) {
        let (from, to) = (part(&pair[0].value), part(&pair[1].value));
        let (start, end) = (pair[0].time as f32, pair[1].time as f32);
        let pace = 1.0 / (end - start).max(1e-9);
        let Some([a, b, c]) = pair[1].ease.cubic() else {
            for (out, &progress) in out.iter_mut().zip(progress).filter(|row| *row.1 >= start) {
                let share = pair[1].ease.apply(clamp((progress - start) * pace, 0.0, 1.0));
                let value = lerp(from, to, if progress < end { share } else { 1.0 });
                *out = clamp(value, curve.0.bounds.0 as f32, curve.0.bounds.1 as f32);
            }
            continue;
        };
        for (out, &progress) in out.iter_mut().zip(progress) {
            let t = clamp((progress - start) * pace, 0.0, 1.0);
            let inside =
                if progress < end { lerp(from, to, t * (a + t * (b + t * c))) } else { to };
            *out = if progress < start { *out } else { inside };
        }
    }
}
