//! Spreads the velocity along one axis through the liquid, and makes walls grip it.
//!
//! The step is implicit, so any viscosity is stable.

use super::{
    flow::Faces,
    grid::{Sides, Window, above, get, pair, put},
    multigrid::{Effort, Matrix, Solver},
    solids::Solids,
};
use crate::base::simd::dispatch;
use fearless_simd::{Level, prelude::*};

pub struct Viscosity {
    window: Window,
    simd: Level,
    axis: usize,
    matrix: Matrix,
    solver: Solver,
}

impl Viscosity {
    pub fn new(window: Window, simd: Level, axis: usize) -> Self {
        let matrix = Matrix::new(window, simd);
        Self { window, simd, axis, solver: Solver::new(&matrix), matrix }
    }

    /// `spread` is in square cells.
    pub fn apply(
        &mut self,
        faces: &mut Faces,
        solids: &Solids,
        chunks: &[usize],
        spread: f32,
        effort: Effort,
    ) {
        let (slope, velocity, steps) = (&*faces.slope, &mut *faces.velocity, self.window.steps());
        let (tier, goal) = (self.matrix.begin(chunks), self.solver.goal());
        let (distance, walls) = (&*solids.distance, &*solids.velocity[self.axis]);
        dispatch!(self.simd, simd => {
            for &at in chunks {
                let own = above(get(simd, slope, at), 0.0) * spread;
                for (ties, step) in tier.ties.iter_mut().zip(steps) {
                    put(ties, at, own * above(get(simd, slope, at - step), 0.0));
                }
            }
            for &at in chunks {
                let (is_wet, own) = (above(get(simd, slope, at), 0.0), get(simd, velocity, at));
                let gap = (get(simd, distance, at) + get(simd, distance, at - steps[self.axis])) * 0.5;
                let grip = (1.0 - above(gap, 1.02)) * spread / gap.max(0.1);
                let ties = Sides::faces(simd, pair(&tier.ties), at, steps[1]);
                let drag = (ties * (Sides::cells(simd, velocity, at, steps[1]) - Sides::all(own))).sum();
                put(&mut tier.ground, at, is_wet * (1.0 + grip));
                put(goal, at, drag + is_wet * grip * (get(simd, walls, at) - own));
            }
        });
        self.matrix.complete(1.0);
        self.solver.solve(&self.matrix, effort);
        let change = &*self.solver.answer;
        dispatch!(self.simd, simd => for &at in chunks {
            let change = get(simd, change, at) * above(get(simd, slope, at), 0.0);
            put(velocity, at, get(simd, velocity, at) + change);
        });
    }
}
