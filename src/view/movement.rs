//! How fast particles cross the canvas, grow and turn.
//!
//! A particle has a velocity, but its size and angle and the camera are any functions of time. They
//! are looked at again a moment away, within the same tick, which changes nothing.

use super::{
    Moment,
    lens::{Lens, see},
};
use crate::{
    base::{
        math::{Vec3, clamp, vec3},
        memory::{self, Exhausted},
        time::Time,
    },
    sim::{
        System,
        sample::{Sample, sample_ranges},
        store::Block,
    },
};
use rayon::prelude::*;

/// Short beside a frame, and long beside the rounding of a position.
const MOMENT: Time = Time(Time::PER_SECOND / 1000);
/// The share of its size that a particle is taken to gain or lose in a frame, at most. One that
/// starts from nothing has no finite rate.
const MOST_GROWTH: f32 = 0.5;

/// A moment after a picture's own or, at the end of a tick, before it.
pub struct Soon {
    time: Time,
    lens: Option<Lens>,
    /// One over the seconds to it.
    rate: f32,
}

impl Soon {
    pub fn new(moment: &Moment) -> Self {
        let (now, tick) = (moment.time, &moment.sim.tick);
        let ahead = (tick.span.end - Time(1) - now).min(MOMENT);
        let behind = (now - tick.span.start).min(MOMENT);
        let time = if ahead >= behind { now + ahead } else { now - behind };
        let lens = Lens::new(&moment.view.spec, &tick.clock, time);
        Self { time, lens, rate: 1.0 / (time - now).seconds() as f32 }
    }

    /// How fast the camera's own movement takes a still point across the canvas.
    pub fn pan(&self, lens: &Lens, point: Vec3) -> Vec3 {
        let later = see(self.lens.as_ref(), point);
        if later.scale > 0.0 {
            (later.point - lens.see(point).point).flat() * self.rate
        } else {
            Vec3::ZERO
        }
    }
}

/// On the canvas, and for each second.
#[derive(Clone, Copy)]
pub struct Movement {
    /// In the frame's trace, from 1.
    pub row: u32,
    pub place: Vec3,
    pub velocity: Vec3,
    /// A share of its size.
    pub growth: f32,
    /// In radians.
    pub spin: f32,
    /// Not a rate: the degrees that it leans back.
    pub tilt: f32,
}

/// Of a layer's live particles, in the order of their ids.
pub struct Movements(Vec<(u64, Movement)>);

impl Movements {
    pub(super) fn new(moment: &Moment, soon: &Soon, layer: usize) -> Result<Self, Exhausted> {
        let Moment { sim, time, .. } = *moment;
        let Some(system) = sim.system(layer) else { return Ok(Self(Vec::new())) };
        memory::claim(2 * system.store.rows() * size_of::<(u64, Movement)>())?;
        let blocks = system.store.blocks.par_iter();
        let mut all: Vec<_> =
            blocks.flat_map_iter(|block| living(moment, soon, system, block)).collect();
        let earlier = (0..layer).filter_map(|layer| sim.system(layer));
        let first = 1 + earlier.map(|system| system.store.alive(time)).sum::<usize>() as u32;
        all.iter_mut().zip(first..).for_each(|((_, movement), row)| movement.row = row);
        all.sort_unstable_by_key(|&(id, _)| id);
        Ok(Self(all))
    }

    pub fn of(&self, id: u64) -> Option<&Movement> {
        self.0.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| &self.0[index].1)
    }
}

fn living(moment: &Moment, soon: &Soon, system: &System, block: &Block) -> Vec<(u64, Movement)> {
    let (tick, lens, picture) = (&moment.sim.tick, moment.lens.as_ref(), &system.plan().picture);
    let most = MOST_GROWTH * moment.view.spec.fps as f32;
    let (mut now, mut then, mut all) = (Sample::default(), Sample::default(), Vec::new());
    for rows in sample_ranges(block) {
        now.read(picture, system, block, rows.clone(), moment.time, tick);
        now.take(system, block, rows.clone(), moment.time, tick);
        then.read(picture, system, block, rows, soon.time, tick);
        all.extend(now.living().map(|(i, row)| {
            let (point, [vx, vy, vz]) = (now.point(i), &now.velocity);
            let (seen, own) = (see(lens, point), vec3(vx[i], vy[i], vz[i]));
            let velocity =
                lens.map_or(own.flat(), |lens| lens.velocity(seen, own) + soon.pan(lens, point));
            let size = now.size[i] * seen.scale;
            let later = then.size[i] * see(soon.lens.as_ref(), then.point(i)).scale;
            let growth = if size > 0.0 { (later - size) / size * soon.rate } else { 0.0 };
            let spin = (now.cos[i] * then.sin[i] - now.sin[i] * then.cos[i]) * soon.rate;
            let (growth, tilt) = (clamp(growth, -most, most), now.tilt[i]);
            (block.id(row), Movement { row: 0, place: seen.point, velocity, growth, spin, tilt })
        }));
    }
    all
}
