//! What pushes the fluid: splats, buoyancy and vorticity confinement.

use super::{Fluid, grid::tidy};

/// A round patch that pushes and dyes the fluid, fading smoothly to nothing at its rim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splat {
    /// In cells.
    pub center: [f32; 2],
    /// In cells. Less than one counts as one, so that a splat cannot fall between cells.
    pub radius: f32,
    /// At the centre, in cells a second squared.
    pub acceleration: [f32; 2],
    /// Premultiplied colour and density added a second, at the centre.
    pub dye: [f32; 4],
}

/// Confinement feeds on its own result, so one step may add only this share of a swirl.
const MOST_CONFINEMENT: f32 = 0.25;

impl Fluid {
    pub(super) fn splat(&mut self, splat: &Splat, dt: f32) {
        let (Splat { center, acceleration, dye, .. }, radius) = (*splat, splat.radius.max(1.0));
        let span = |axis: usize| {
            let end = (center[axis] + radius + 1.0) as usize;
            (center[axis] - radius) as usize..end.min(self.config.cells[axis])
        };
        let dose = |x: f32, y: f32| {
            let (x, y) = ((x - center[0]) / radius, (y - center[1]) / radius);
            let inside = (1.0 - (x * x + y * y)).max(0.0);
            inside * inside * dt
        };
        for j in span(1) {
            for i in span(0) {
                let (at, x, y) = (self.grid.at(i, j), i as f32, j as f32);
                for (axis, dose) in [dose(x, y + 0.5), dose(x + 0.5, y)].into_iter().enumerate() {
                    let push = acceleration[axis] * dose * self.open.faces[axis][at];
                    self.flow[axis][at] = tidy(self.flow[axis][at] + push);
                }
                let dose = dose(x + 0.5, y + 0.5) * self.open.cells[at];
                for (held, added) in self.dye[at].iter_mut().zip(dye) {
                    *held = tidy(*held + added * dose);
                }
            }
        }
    }

    pub(super) fn buoy(&mut self, dt: f32) {
        for (axis, field) in self.flow.iter_mut().enumerate() {
            let lift = 0.5 * self.config.buoyancy[axis] * dt;
            if lift == 0.0 {
                continue;
            }
            self.grid.rows(
                field,
                #[inline(always)]
                |row, out| {
                    let (open, here) = (row.of(&self.open.faces[axis]), row.of(&self.dye));
                    let before = row.near(&self.dye, axis as isize - 1, -(axis as isize));
                    for (i, out) in out[..here.len()].iter_mut().enumerate() {
                        *out = tidy(*out + lift * open[i] * (here[i][3] + before[i][3]));
                    }
                },
            );
        }
    }

    /// Spins up each swirl about its own peak, to return what the grid smooths away (Fedkiw, Stam
    /// and Jensen 2001).
    pub(super) fn confine_vorticity(&mut self, dt: f32) {
        let gain = (self.config.vorticity * dt).min(MOST_CONFINEMENT);
        if gain <= 0.0 {
            return;
        }
        self.mirror_flow();
        let [u, v] = &self.flow;
        self.grid.rows(
            &mut self.curl,
            #[inline(always)]
            |row, out| {
                // At a cell's centre, so it is blind to the finest ripples and cannot feed them.
                let ([left, right, ..], [.., above, below]) = (row.around(v), row.around(u));
                let (left_2, right_2) = (row.near(v, -1, 1), row.near(v, 1, 1));
                let (above_2, below_2) = (row.near(u, 1, -1), row.near(u, 1, 1));
                for (i, out) in out[..left.len()].iter_mut().enumerate() {
                    let dv = right[i] - left[i] + (right_2[i] - left_2[i]);
                    let du = below[i] - above[i] + (below_2[i] - above_2[i]);
                    *out = tidy(0.25 * (dv - du));
                }
            },
        );
        for (axis, field) in self.flow.iter_mut().enumerate() {
            // Steps to the face's other cell, and sideways. They differ by a quarter turn on both
            // axes, so one formula serves.
            let ([bi, bj], [si, sj]) = [([-1, 0], [0, 1]), ([0, -1], [-1, 0])][axis];
            self.grid.costly_rows(
                field,
                #[inline(always)]
                |row, out| {
                    let (curl, open) = (&self.curl[..], row.of(&self.open.faces[axis]));
                    let (here, before) = (row.of(curl), row.near(curl, bi, bj));
                    let plus = [row.near(curl, si, sj), row.near(curl, bi + si, bj + sj)];
                    let minus = [row.near(curl, -si, -sj), row.near(curl, bi - si, bj - sj)];
                    for (i, out) in out[..here.len()].iter_mut().enumerate() {
                        let size = |side: [&[f32]; 2]| side[0][i].abs() + side[1][i].abs();
                        let along = here[i].abs() - before[i].abs();
                        let across = 0.25 * (size(plus) - size(minus));
                        let toward = across / ((along * along + across * across).sqrt() + 1e-5);
                        *out = tidy(*out + gain * open[i] * toward * 0.5 * (here[i] + before[i]));
                    }
                },
            );
        }
    }
}
