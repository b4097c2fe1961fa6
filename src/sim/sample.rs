//! What a layer's particles are like at one moment, a few hundred rows at a time.

use super::{
    Tick,
    column::Values,
    lanes::{Lane, Scratch},
    path::Path,
    rows::Rows,
    store::Block,
    system::System,
};
use crate::{
    base::{
        math::{Vec3, vec3},
        simd,
        time::Time,
    },
    formula::{LANES, Lanes},
    plan::{Quantity, Readout},
};
use std::ops::Range;

/// Rows of a block at one moment. Only those that are alive, and only the lanes that the last
/// readout names, hold anything of meaning. Each lane is a [`Quantity`].
#[repr(C, align(64))]
pub struct Sample {
    /// 1 for a particle that is alive, else 0.
    pub alive: Lane,
    pub age: Lane,
    pub progress: Lane,
    pub position: [Lane; 3],
    pub velocity: [Lane; 3],
    pub size: Lane,
    pub color: [Lane; 4],
    pub intensity: Lane,
    pub cos: Lane,
    pub sin: Lane,
    pub aspect: Lane,
    pub squash: Lane,
    pub stretch: Lane,
    pub variant: Lane,
    pub first_frame: Lane,
    pub tilt: Lane,
    pub stroke: Lane,
    /// Last, so that the lanes begin on cache lines.
    pub rows: Range<usize>,
    pub values: Vec<Lane>,
    scratch: Scratch,
}

impl Default for Sample {
    fn default() -> Self {
        const ZERO: Lane = [0.0; LANES];
        Self {
            alive: ZERO,
            age: ZERO,
            progress: ZERO,
            position: [ZERO; 3],
            velocity: [ZERO; 3],
            size: ZERO,
            color: [ZERO; 4],
            intensity: ZERO,
            cos: [1.0; LANES],
            sin: ZERO,
            aspect: ZERO,
            squash: ZERO,
            stretch: ZERO,
            variant: ZERO,
            first_frame: ZERO,
            tilt: ZERO,
            stroke: ZERO,
            rows: 0..0,
            values: Vec::new(),
            scratch: Scratch::default(),
        }
    }
}

/// What every shape is drawn with. A row that is not to be drawn has no size.
pub struct Columns<'a> {
    pub len: usize,
    pub position: [Lanes<'a>; 3],
    pub size: Lanes<'a>,
    pub color: [Lanes<'a>; 4],
}

/// The ranges of rows in which a block is sampled.
pub fn sample_ranges(block: &Block) -> impl Iterator<Item = Range<usize>> + use<> {
    let len = block.len;
    (0..len).step_by(LANES).map(move |start| start..len.min(start + LANES))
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

    /// The path of the particle at `index`. The readout must have had its velocity.
    pub fn path<'a>(
        &'a self,
        system: &'a System,
        block: &'a Block,
        index: usize,
        tick: &'a Tick,
    ) -> Path<'a> {
        let (motion, step) = (&system.motion, &self.scratch.step);
        Path { motion, block, row: self.rows.start + index, tick, step, index }
    }

    /// Takes what a trace shows of these rows.
    pub fn take(
        &mut self,
        system: &System,
        block: &Block,
        rows: Range<usize>,
        time: Time,
        tick: &Tick,
    ) {
        self.read(&system.plan().trace, system, block, rows, time, tick);
    }

    /// Takes who is alive, and what one of the layer's readouts gives.
    pub fn read(
        &mut self,
        readout: &Readout,
        system: &System,
        block: &Block,
        rows: Range<usize>,
        time: Time,
        tick: &Tick,
    ) {
        let (run, len) = (Rows::run(block, rows.start), rows.len());
        self.rows = rows;
        self.find_living(block, time);
        let outputs = system.motion.read(readout, run, Values::Same(time), tick, &mut self.scratch);
        for (index, &quantity) in readout.quantities.iter().enumerate() {
            let lane = match quantity {
                Quantity::Age => &mut self.age,
                Quantity::Progress => &mut self.progress,
                Quantity::Position(axis) => &mut self.position[usize::from(axis)],
                Quantity::Velocity(axis) => &mut self.velocity[usize::from(axis)],
                Quantity::Size => &mut self.size,
                Quantity::Color(channel) | Quantity::Light(channel) => {
                    &mut self.color[usize::from(channel)]
                }
                Quantity::Intensity => &mut self.intensity,
                Quantity::Cos => &mut self.cos,
                Quantity::Sin => &mut self.sin,
                Quantity::Aspect => &mut self.aspect,
                Quantity::Squash => &mut self.squash,
                Quantity::Stretch => &mut self.stretch,
                Quantity::Variant => &mut self.variant,
                Quantity::FirstFrame => &mut self.first_frame,
                Quantity::Tilt => &mut self.tilt,
                Quantity::Stroke => &mut self.stroke,
                Quantity::Value(index) => {
                    self.values.resize(self.values.len().max(index + 1), [0.0; LANES]);
                    &mut self.values[index]
                }
            };
            outputs.get(index).fill(&mut lane[..len]);
        }
    }

    /// What round shapes are drawn with, read where the layer's program leaves it.
    pub fn rounds<'a>(
        &'a mut self,
        system: &'a System,
        block: &'a Block,
        rows: Range<usize>,
        time: Time,
        tick: &'a Tick,
    ) -> Columns<'a> {
        let (run, readout) = (Rows::run(block, rows.start), &system.plan().picture);
        let are_all_alive = block.last_birth <= time && time < block.first_death;
        self.rows = rows;
        if !are_all_alive {
            self.find_living(block, time);
        }
        let outputs = system.motion.read(readout, run, Values::Same(time), tick, &mut self.scratch);
        let get = |wanted| {
            let index = readout.quantities.iter().position(|&quantity| quantity == wanted);
            outputs.get(index.expect("every picture has it"))
        };
        let mut size = get(Quantity::Size);
        if !are_all_alive {
            size.fill(&mut self.size[..run.len()]);
            for (size, &alive) in self.size.iter_mut().zip(&self.alive) {
                *size = if alive > 0.0 { *size } else { 0.0 };
            }
            size = Lanes::Each(&self.size);
        }
        let (position, color) =
            ([0, 1, 2].map(Quantity::Position), [0, 1, 2, 3].map(Quantity::Light));
        Columns { len: run.len(), position: position.map(get), size, color: color.map(get) }
    }

    pub fn columns(&self) -> Columns<'_> {
        Columns {
            len: self.rows.len(),
            position: self.position.each_ref().map(|lane| Lanes::Each(lane)),
            size: Lanes::Each(&self.size),
            color: self.color.each_ref().map(|lane| Lanes::Each(lane)),
        }
    }

    fn find_living(&mut self, block: &Block, time: Time) {
        let (first, len) = (self.rows.start, self.rows.len());
        let deaths = (block.first_death <= time).then(|| block.death.run(first, len));
        let births = (block.last_birth > time).then(|| block.birth.run(first, len));
        simd::widest(
            #[inline(always)]
            || {
                self.alive = [1.0; LANES];
                // It is alive if its birth has come and its death has not.
                for (times, has_come) in [(births, true), (deaths, false)] {
                    match times {
                        Some(Values::Same(all)) if (all <= time) != has_come => {
                            self.alive = [0.0; LANES]
                        }
                        Some(Values::Each(times)) => {
                            for (alive, &then) in self.alive.iter_mut().zip(times) {
                                *alive = if (then <= time) == has_come { *alive } else { 0.0 };
                            }
                        }
                        _ => {}
                    }
                }
            },
        );
    }
}
