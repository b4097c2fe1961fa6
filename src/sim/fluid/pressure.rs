//! Takes the divergence out of a velocity field: conjugate gradients, guided by multigrid.
//!
//! The pressure itself is never stored. Each round's share of its gradient goes straight into the
//! velocity, since rounding a summed pressure to `f32` would put back more divergence than the
//! solve is allowed to leave.

use super::{
    grid::{Grid, dot, peak, tidy},
    multigrid::{self, Level},
};

/// The share of the largest divergence that may remain.
const TOLERANCE: f32 = 5e-4;
/// Divergence under this share of the top speed is the rounding of the velocity itself.
const ROUNDING: f32 = 2.5e-7;
/// An open box takes about 4 rounds at any size, and a maze of thin walls some tens.
const MOST_ROUNDS: usize = 200;

#[derive(Clone)]
pub struct Projection {
    levels: Vec<Level>,
    direction: Vec<f32>,
    effect: Vec<f32>,
}

impl Projection {
    pub fn new(grid: Grid, faces: [Vec<f32>; 2]) -> Self {
        let levels = multigrid::levels(grid, faces);
        Self { levels, direction: grid.field(), effect: grid.field() }
    }

    /// Projects `velocity`, which is zero on closed faces, and returns the rounds that it took.
    pub fn project(&mut self, velocity: &mut [Vec<f32>; 2]) -> usize {
        let Self { levels, direction, effect } = self;
        let grid = levels[0].laplacian.grid;
        inflow(grid, velocity, &mut levels[0].source);
        let noise = ROUNDING * peak(&velocity[0]).max(peak(&velocity[1]));
        let enough = (TOLERANCE * peak(&levels[0].source)).max(noise).max(1e-8);
        let mut last_fit = f64::INFINITY;
        for round in 0..MOST_ROUNDS {
            if peak(&levels[0].source) <= enough {
                return round;
            }
            multigrid::cycle(levels);
            let Level { laplacian, source, answer, .. } = &mut levels[0];
            let fit = dot(source, answer);
            let carried = (fit / last_fit) as f32;
            last_fit = fit;
            grid.rows(
                direction,
                #[inline(always)]
                |row, out| {
                    for (out, answer) in out.iter_mut().zip(row.of(answer)) {
                        *out = answer + carried * *out;
                    }
                },
            );
            grid.rows(
                effect,
                #[inline(always)]
                |row, out| laplacian.apply(row, direction, out),
            );
            // The best length along the direction, so a round can only take energy away.
            let length = (dot(source, direction) / dot(direction, effect)) as f32;
            if !(length.is_finite() && length > 0.0) {
                direction.fill(0.0);
                return round;
            }
            for (axis, field) in velocity.iter_mut().enumerate() {
                grid.rows(
                    field,
                    #[inline(always)]
                    |row, out| {
                        let (open, here) = (row.of(&laplacian.faces[axis]), row.of(direction));
                        let before = row.near(direction, axis as isize - 1, -(axis as isize));
                        for (i, out) in out[..here.len()].iter_mut().enumerate() {
                            *out = tidy(*out - length * open[i] * (here[i] - before[i]));
                        }
                    },
                );
            }
            inflow(grid, velocity, source);
        }
        MOST_ROUNDS
    }
}

/// What flows into each cell: the negative of the divergence.
pub fn inflow(grid: Grid, [u, v]: &[Vec<f32>; 2], out: &mut [f32]) {
    grid.rows(
        out,
        #[inline(always)]
        |row, out| {
            let (left, right) = (row.of(u), row.near(u, 1, 0));
            let (top, bottom) = (row.of(v), row.near(v, 0, 1));
            for (i, out) in out[..left.len()].iter_mut().enumerate() {
                *out = (left[i] - right[i]) + (top[i] - bottom[i]);
            }
        },
    );
}
