//! Moving a block's stored state on to the end of the tick.

use super::{
    Tick,
    column::Values,
    lanes::{Lane, Scratch},
    motion::Motion,
    path::{Flattener, Path},
    rows::Rows,
    step::Step,
    store::{Block, STUCK},
};
use crate::{
    base::{
        math::{Vec3, clamp, wrap},
        simd,
    },
    formula::LANES,
    plan::{HISTORY, LAPS, Memory, POSITION, Stepping, VELOCITY},
};
use std::ops::Range;

impl Motion {
    pub fn commit(&self, stepping: &Stepping, block: &mut Block, tick: &Tick) {
        let mut scratch = Scratch::default();
        let mut flattener = stepping.memory.map(|memory| (memory, Flattener::default()));
        for first in (0..block.len).step_by(LANES) {
            let (rows, end) = (Rows::run(block, first), Values::Same(tick.span.end));
            let len = rows.len();
            self.step(stepping, rows, end, tick, &mut scratch, None);
            let step = &mut scratch.step;
            if let Some((memory, flattener)) = &mut flattener {
                self.extend_wakes(*memory, block, first..first + len, step, flattener, tick);
            }
            for &(index, body) in &step.struck {
                if body.hits == STUCK {
                    step.carry.set(index, Vec3::ZERO);
                }
                if body.hits == STUCK || stepping.counts_hits {
                    block.hits.set(block.len, first + index, body.hits);
                }
                if body.carrier.is_some() {
                    block.carrier.set(block.len, first + index, body.carrier);
                }
                block.hop.set(block.len, first + index, body.hop);
            }
            if stepping.has_targets {
                let placed = (0..len).filter(|&index| step.is_placed[index] > 0.0);
                placed.for_each(|index| let_go(block, first + index));
            }
            self.store(stepping, block, first, len, step);
            if let Some(Memory { stride, has_history: true }) = stepping.memory {
                extend_history(block, first..first + len, stride, tick);
            }
        }
        block.ahead.clear();
    }

    fn extend_wakes(
        &self,
        memory: Memory,
        block: &mut Block,
        rows: Range<usize>,
        step: &Step,
        flattener: &mut Flattener,
        tick: &Tick,
    ) {
        let mut wakes = std::mem::take(&mut block.wakes);
        let stride = memory.stride as f64 / tick.clock.rate;
        for (index, row) in
            rows.enumerate().filter(|&(_, row)| block.death.get(row) >= tick.span.end)
        {
            let path = Path { motion: self, block, row, tick, step, index };
            wakes.of(row, block.len).extend(&path, stride, flattener);
        }
        block.wakes = wakes;
    }

    #[inline(never)]
    fn store(&self, stepping: &Stepping, block: &mut Block, first: usize, len: usize, step: &Step) {
        simd::widest(
            #[inline(always)]
            || {
                let (len, mut lane): (_, Lane) = (len.min(LANES), [0.0; LANES]);
                let lane = &mut lane[..len];
                for axis in 0..stepping.axes.min(3) {
                    let position = &step.first.to.position.0[axis][..len];
                    for (out, &position) in lane.iter_mut().zip(position) {
                        *out = tamed(position);
                    }
                    if let Some(&length) = self.plan.wrap.get(axis).filter(|&&length| length > 0.0)
                    {
                        lane.iter_mut().for_each(|position| *position = wrap(*position, length));
                        if stepping.counts_laps {
                            count_laps(block, LAPS + axis, first, position, lane);
                        }
                    }
                    block.numbers[POSITION + axis].write(block.len, first, lane);

                    let velocity = &step.first.to.velocity.0[axis][..len];
                    if stepping.has_pace {
                        for ((out, &velocity), &pace) in
                            lane.iter_mut().zip(velocity).zip(&step.pace)
                        {
                            *out = velocity / pace;
                        }
                    } else {
                        lane.copy_from_slice(velocity);
                    }
                    for (velocity, &carry) in lane.iter_mut().zip(&step.carry.0[axis]) {
                        *velocity = tamed(*velocity - carry);
                    }
                    block.numbers[VELOCITY + axis].write(block.len, first, lane);
                }
            },
        );
    }
}

/// Ends whatever contact a row had with a collider.
fn let_go(block: &mut Block, row: usize) {
    if block.hits.get(row) == STUCK {
        block.hits.set(block.len, row, 0);
    }
    block.hop.set(block.len, row, Default::default());
    block.carrier.set(block.len, row, None);
}

#[inline(never)]
fn count_laps(block: &mut Block, column: usize, first: usize, before: &[f32], after: &[f32]) {
    let laps = &mut block.numbers[column].each_mut(block.len)[first..];
    for (laps, (&before, after)) in laps.iter_mut().zip(before.iter().zip(after)) {
        *laps += tamed(before) - after;
    }
}

fn extend_history(block: &mut Block, rows: Range<usize>, stride: i64, tick: &Tick) {
    for row in rows {
        let ticks = tick.index + 1 - tick.clock.tick_of(block.birth.get(row));
        if ticks % stride == 0 && block.death.get(row) >= tick.span.end {
            let mut history = block.history.get(row);
            history[(ticks / stride) as usize % HISTORY] = block.position(row);
            block.history.set(block.len, row, history);
        }
    }
}

/// Keeps a runaway finite, and a value that decays out of the slow denormal range.
#[inline(always)]
pub fn tamed(value: f32) -> f32 {
    if value.abs() > 1e-12 { clamp(value, -1e12, 1e12) } else { 0.0 }
}
