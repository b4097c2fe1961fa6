//! Viscosity and the diffusion of dye.
//!
//! Both are explicit sweeps, each so short that it only averages neighbours, which bounds them at
//! any step. Usual fluids need one. An implicit solve needs more sweeps than this to converge, at
//! every strength.

use super::{Fluid, boundary::fill_velocity_ghosts, grid::tidy};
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

    pub(super) fn diffuse_dye(&mut self, dt: f32) {
        for share in sweeps(self.config.diffusion * dt) {
            self.grid.costly_rows(
                &mut self.next_dye,
                #[inline(always)]
                |row, out| {
                    let (here, near) = (row.of(&self.dye), row.around(&self.dye));
                    let [x, y] = &self.open.faces;
                    let open = [row.of(x), row.near(x, 1, 0), row.of(y), row.near(y, 0, 1)];
                    for (i, out) in out[..here.len()].iter_mut().enumerate() {
                        *out = from_fn(|k| {
                            let flow =
                                |side: usize| open[side][i] * (near[side][i][k] - here[i][k]);
                            tidy(here[i][k] + share * (flow(0) + flow(1) + (flow(2) + flow(3))))
                        });
                    }
                },
            );
            swap(&mut self.dye, &mut self.next_dye);
        }
    }
}
