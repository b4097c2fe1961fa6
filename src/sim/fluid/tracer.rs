//! The velocity between the grid's values, and the paths of things that float in it.
//!
//! Bilinear interpolation has sources and sinks inside each cell even when the grid has none, and
//! tracers collect in the sinks. Here each component is a quadratic B-spline along its own axis
//! and linear across it (Schroeder et al. 2022). The divergence is then the interpolation of the
//! cells' own, which is zero, and nothing crosses a wall.

use super::Fluid;
use crate::base::math::clamp;

/// A path is followed in pieces of a cell or less, up to this many.
const MOST_PIECES: f32 = 32.0;

impl Fluid {
    /// The velocity at `p`, or at the nearest place in the box.
    pub fn velocity(&self, p: [f32; 2]) -> [f32; 2] {
        let (p, steps) = (self.boxed(p), [1, self.grid.stride]);
        // The nearest grid line on each axis, and how far `p` is past the centre before it.
        let line = p.map(|x| (x + 0.5) as u32);
        let past = [0, 1].map(|k| p[k] + 0.5 - line[k] as f32);
        let at = self.grid.at(line[0] as usize, line[1] as usize);
        [0, 1].map(|axis| {
            let (field, along, across) = (&self.flow[axis], steps[axis], steps[1 - axis]);
            let (t, s) = (past[axis], past[1 - axis]);
            let value = |at: usize| field[at - across] + (field[at] - field[at - across]) * s;
            let (before, after) = (0.5 * (1.0 - t) * (1.0 - t), 0.5 * t * t);
            before * value(at - along)
                + after * value(at + along)
                + (1.0 - before - after) * value(at)
        })
    }

    /// The velocity at the centre of the cell that holds `p`.
    pub fn cell_velocity(&self, p: [f32; 2]) -> [f32; 2] {
        let (grid, [u, v]) = (self.grid, &self.flow);
        let at = grid.at((p[0] as usize).min(grid.w - 1), (p[1] as usize).min(grid.h - 1));
        [0.5 * (u[at] + u[at + 1]), 0.5 * (v[at] + v[at + grid.stride])]
    }

    /// Where a tracer at `p` is after `dt`: in the box, and not in an obstacle unless it began in
    /// one with no near way out.
    pub fn carry(&self, p: [f32; 2], dt: f32) -> [f32; 2] {
        let mut p = self.boxed(p);
        let mut first = self.velocity(p);
        let pieces = ((first[0].abs() + first[1].abs()) * dt.abs() + 1.0).min(MOST_PIECES) as u32;
        let dt = dt / pieces as f32;
        for piece in 0..pieces {
            if piece > 0 {
                first = self.velocity(p);
            }
            // Ralston's third-order rule. Second-order rules slowly empty the eye of a swirl.
            let second = self.velocity([0, 1].map(|k| p[k] + 0.5 * dt * first[k]));
            let third = self.velocity([0, 1].map(|k| p[k] + 0.75 * dt * second[k]));
            let mean = [0, 1].map(|k| (2.0 * first[k] + 3.0 * second[k] + 4.0 * third[k]) / 9.0);
            p = self.freed([0, 1].map(|k| p[k] + dt * mean[k])).unwrap_or(p);
        }
        p
    }

    fn boxed(&self, p: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|k| clamp(p[k], 0.0, self.cells()[k] as f32))
    }

    /// `p`, or a free place close to it.
    fn freed(&self, p: [f32; 2]) -> Option<[f32; 2]> {
        let holder = |p| self.config.obstacles.iter().find(|obstacle| obstacle.holds(p, 0.0));
        let p = self.boxed(p);
        let Some(obstacle) = holder(p) else { return Some(p) };
        Some(self.boxed(obstacle.expel(p))).filter(|&p| holder(p).is_none())
    }
}
