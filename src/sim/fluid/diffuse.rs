//! Viscosity and the diffusion of dye.
//!
//! Both are explicit sweeps, each so short that it only averages neighbours, which bounds them at
//! any step. Usual fluids need one. An implicit solve needs more sweeps than this to converge, at
//! every strength.

use super::{
    Fluid,
    boundary::fill_velocity_ghosts,
    grid::{Grid, peak, tidy},
};
use rayon::prelude::*;
use std::{array::from_fn, mem::swap};

/// The most of each neighbour that a sweep may take. A no-slip wall counts as two neighbours.
const MOST_SHARE: f32 = 0.2;
/// Beyond this, about ten cells of spread in one step, more strength has no more effect.
const MOST_SWEEPS: f32 = 256.0;

/// The share that each sweep takes, for a spread of `amount` square cells.
fn sweeps(amount: f32) -> impl Iterator<Item = f32> {
    let count = (amount / MOST_SHARE).ceil().min(MOST_SWEEPS);
    let share = tidy((amount / count).min(MOST_SHARE));
    std::iter::repeat_n(share, if amount > 0.0 { count as usize } else { 0 })
}

impl Fluid {
    pub(super) fn diffuse_velocity(&mut self, dt: f32) {
        for share in sweeps(self.config.viscosity * dt) {
            for (axis, field) in self.flow.iter_mut().enumerate() {
                fill_velocity_ghosts(self.grid, axis, &self.config.walls, field);
                self.grid.rows(
                    &mut self.next_flow[axis],
                    #[inline(always)]
                    |row, out| {
                        let (here, [a, b, c, d]) = (row.of(field), row.around(field));
                        let open = row.of(&self.open.faces[axis]);
                        for (i, out) in out[..here.len()].iter_mut().enumerate() {
                            let pull = a[i] + b[i] + (c[i] + d[i]) - 4.0 * here[i];
                            *out = tidy(open[i] * (here[i] + share * pull));
                        }
                    },
                );
            }
            swap(&mut self.flow, &mut self.next_flow);
        }
    }

    /// Takes each channel through all its sweeps as a plane of its own, which vectorises and stays
    /// in the cache.
    pub(super) fn diffuse_dye(&mut self, dt: f32) {
        let Self { grid, open, dye, dye_planes, config, .. } = self;
        let (grid, amount) = (*grid, config.diffusion * dt);
        if amount <= 0.0 {
            return;
        }
        let spread = |(channel, [plane, next]): (usize, &mut [Vec<f32>; 2])| {
            plane.clear();
            plane.extend(dye.iter().map(|cell| cell[channel]));
            next.resize(plane.len(), 0.0);
            // A pure colour leaves channels empty.
            if peak(plane) > 0.0 {
                for share in sweeps(amount) {
                    sweep_dye(grid, &open.faces, share, plane, next);
                    swap(plane, next);
                }
            }
        };
        if grid.is_shared() {
            dye_planes.par_iter_mut().enumerate().for_each(spread);
        } else {
            dye_planes.iter_mut().enumerate().for_each(spread);
        }
        for (at, cell) in dye.iter_mut().enumerate() {
            *cell = from_fn(|channel| dye_planes[channel][0][at]);
        }
    }
}

fn sweep_dye(grid: Grid, [x, y]: &[Vec<f32>; 2], share: f32, plane: &[f32], next: &mut [f32]) {
    grid.rows(
        next,
        #[inline(always)]
        |row, out| {
            let (here, near) = (row.of(plane), row.around(plane));
            let open = [row.of(x), row.near(x, 1, 0), row.of(y), row.near(y, 0, 1)];
            for (i, out) in out[..here.len()].iter_mut().enumerate() {
                let flow = |side: usize| open[side][i] * (near[side][i] - here[i]);
                *out = tidy(here[i] + share * (flow(0) + flow(1) + (flow(2) + flow(3))));
            }
        },
    );
}
