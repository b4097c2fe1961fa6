//! A gas's forces, worked out at the centres of the flow's cells.

use super::{
    field::{Shape, WIDTH},
    stir::{Push, Pushes},
};
use crate::{
    base::{limits, math::clamp, time::Time},
    formula::{LANES, Loaded, Program, Registers, Wide},
    plan::Input,
    scene::gas::Grid,
};
use rayon::prelude::*;
use std::sync::Arc;

/// Brings `pushes` to the time `now`. Forces that do not follow time are worked out once.
pub fn update(forces: &Program<Input>, grid: Grid, now: Time, pushes: &mut Option<Arc<Pushes>>) {
    if pushes.is_some() && !forces.inputs().iter().any(|input| matches!(input, Input::Seconds(_))) {
        return;
    }
    let shape = Shape::new(grid.cells).halved();
    let mut blocks = pushes.take().map_or_else(Vec::new, |old| Arc::unwrap_or_clone(old).blocks);
    blocks.resize(shape.blocks(), Push::default());
    let batches = blocks.par_chunks_mut(LANES / WIDTH).enumerate();
    batches.for_each_init(Registers::default, |registers, (batch, pushes)| {
        let outputs = forces.run(registers, pushes.len() * WIDTH, &mut |&input, out| match input {
            Input::Seconds(part) => Loaded::Same(now.seconds().part(part.into())),
            Input::Position(axis) => {
                for (block, out) in (batch * LANES / WIDTH..).zip(out.chunks_mut(WIDTH)) {
                    locate(grid, shape, block, axis.into(), out);
                }
                Loaded::Written
            }
            // There is no particle to draw for, so a range gives its middle.
            _ => Loaded::Same(0.5),
        });
        let mut spare = [0.0; LANES];
        for output in 0..10 {
            let values = outputs.get(output).spread(&mut spare[..pushes.len() * WIDTH]);
            for (push, values) in pushes.iter_mut().zip(values.chunks(WIDTH)) {
                let (out, scale) = match output / 3 {
                    0 => (&mut push.acceleration.0[output % 3], 1.0 / grid.cell),
                    1 => (&mut push.carry.0[output % 3], 1.0 / grid.cell),
                    2 => (&mut push.pull.0[output % 3], 1.0 / grid.cell),
                    _ => (&mut push.grip.0, 1.0),
                };
                let most = (limits::NUMBER * limits::NUMBER) as f32;
                out.iter_mut()
                    .zip(values)
                    .for_each(|(out, value)| *out = clamp(value * scale, -most, most));
            }
        }
    });
    *pushes = Some(Arc::new(Pushes::new(blocks)));
}

/// One coordinate of the centres of a block's cells, in pixels.
fn locate(grid: Grid, shape: Shape, block: usize, axis: usize, out: &mut [f32]) {
    let first =
        [block % shape.across * WIDTH, block % shape.slice() / shape.across, block / shape.slice()];
    for (lane, out) in out.iter_mut().enumerate() {
        let cell = first[axis] + if axis == 0 { lane } else { 0 };
        *out = grid.corner.to_array()[axis] + (2 * cell + 1) as f32 * grid.cell;
    }
}
