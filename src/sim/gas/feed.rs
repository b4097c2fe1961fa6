//! A layer's particles, as the sources of a gas.

use super::{setup::Setup, source::Source};
use crate::{
    base::{
        math::{Vec3, clamp},
        time::Time,
    },
    formula::LANES,
    sim::{System, Tick, column::Values, lanes::Scratch, rows::Rows},
};

/// Adds those that are alive at `now` and near the box, in the order of their rows.
pub fn gather(system: &System, now: Time, tick: &Tick, setup: &Setup, sources: &mut Vec<Source>) {
    let Some(feed) = &system.plan().feed else { return };
    let (config, mut scratch) = (&setup.config, Scratch::default());
    let (scale, sides) = (1.0 / config.cell, config.cells.map(|count| count as f32));
    for block in &system.store.blocks {
        for first in (0..block.len).step_by(LANES) {
            let (rows, when) = (Rows::run(block, first), Values::Same(now));
            let outputs = system.motion.read(feed, rows, when, tick, &mut scratch);
            for index in (0..rows.len()).filter(|index| block.is_alive(first + index, now)) {
                let values = std::array::from_fn(|output| outputs.get(output).get(index));
                let [x, y, z, vx, vy, vz, size, smoke, heat, fuel, grip] = values;
                let held = |speed: f32| clamp(speed * scale, -setup.fastest, setup.fastest);
                let source = Source {
                    position: (Vec3 { x, y, z } - config.corner) * scale,
                    velocity: [vx, vy, vz].map(held).into(),
                    radius: size * 0.5 * scale,
                    levels: [smoke, heat, fuel],
                    grip,
                    left: (block.death.get(first + index) - now)
                        .min(Time(Time::PER_SECOND))
                        .seconds_f32(),
                };
                // A position that is not finite is near nothing.
                let reach = source.reach();
                let mut places = source.position.to_array().into_iter().zip(sides);
                if size > 0.0 && places.all(|(at, side)| (-reach..side + reach).contains(&at)) {
                    sources.push(source);
                }
            }
        }
    }
}
