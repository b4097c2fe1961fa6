//! The way of a matter's particles through a tick: straight to where the solver has left them.

use crate::{
    base::{
        ballistic::State,
        math::{Vec3, lerp, vec3},
    },
    plan::Stepping,
    sim::{
        Tick,
        motion::{Motion, OnHit},
        rows::Rows,
        step::Step,
    },
};

/// A particle's state at the end of the tick.
#[derive(Clone, Copy)]
pub struct End {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
}

impl End {
    pub fn at_rest(position: Vec3) -> Self {
        Self { position: [position.x, position.y], velocity: [0.0; 2] }
    }

    /// The state at a `share` of the way here. Matter is flat, so z stays that of `flown`.
    #[inline(always)]
    pub fn approach(self, from: State, flown: State, share: f32) -> State {
        let between = |from: Vec3, [x, y]: [f32; 2], z| match share < 1.0 {
            true => vec3(lerp(from.x, x, share), lerp(from.y, y, share), z),
            false => vec3(x, y, z),
        };
        State {
            position: between(from.position, self.position, flown.position.z),
            velocity: between(from.velocity, self.velocity, flown.velocity.z),
        }
    }
}

impl Motion {
    /// [`Self::fly`] for a layer of matter.
    pub(in crate::sim) fn follow_matter(
        &self,
        stepping: &Stepping,
        rows: Rows,
        tick: &Tick,
        step: &mut Step,
        on_hit: Option<OnHit>,
    ) {
        let end = |index: usize| {
            let (block, row) = rows.at(index);
            block.ahead.get(row).copied().flatten()
        };
        let flies = stepping.counts_hits
            || stepping.axes > 2
            || (0..rows.len()).any(|index| end(index).is_none());
        if flies {
            self.fly(stepping, rows, tick, step, on_hit);
        }
        let leg = &mut step.first;
        for index in 0..rows.len() {
            let Some(end) = end(index) else { continue };
            let flown = if flies { leg.to.get(index) } else { State::default() };
            let share = leg.look[index] / leg.left[index];
            leg.to.set(index, end.approach(leg.from.get(index), flown, share));
        }
    }
}
