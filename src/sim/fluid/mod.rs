//! A 2D incompressible fluid that carries coloured dye: Stam's stable fluids on a staggered grid.
//!
//! Takes a [`Config`] and, at each step, [`Splat`]s. Gives velocities, tracers' paths and dye.
//! Lengths are cells and times are seconds; the box is `[0, w] × [0, h]`, and y grows downward.
//! It knows nothing of scenes, particles or pixels: a [`Domain`] places it on the canvas.

mod advect;
mod boundary;
mod diffuse;
mod domain;
mod forces;
mod grid;
mod multigrid;
mod pressure;
#[cfg(test)]
mod tests;
mod tracer;

pub use boundary::{Obstacle, Wall};
pub use domain::Domain;
pub use forces::Splat;

use crate::base::pool::on_pool;
use advect::{Advection, Site};
use boundary::Openings;
use grid::{Grid, tidy};
use pressure::Projection;
use std::mem::swap;

/// What a fluid is made of, and what holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// Across and down.
    pub cells: [usize; 2],
    /// Square cells a second.
    pub viscosity: f32,
    /// Of the dye, in square cells a second.
    pub diffusion: f32,
    /// The rate of exponential slowing, a second.
    pub velocity_decay: f32,
    /// The rate of exponential fading, a second.
    pub dye_decay: f32,
    /// Acceleration for each unit of dye density.
    pub buoyancy: [f32; 2],
    /// The strength of vorticity confinement, a second.
    pub vorticity: f32,
    /// Left, right, top and bottom.
    pub walls: [Wall; 4],
    /// Solids inside the box.
    pub obstacles: Vec<Obstacle>,
}

/// A fluid's state, with all the room that a step needs.
#[derive(Clone)]
pub struct Fluid {
    config: Config,
    grid: Grid,
    open: Openings,
    projection: Projection,
    /// The velocity through each cell's left face, and through its top face.
    flow: [Vec<f32>; 2],
    next_flow: [Vec<f32>; 2],
    blurred_flow: [Vec<f32>; 2],
    curl: Vec<f32>,
    dye: Vec<[f32; 4]>,
    next_dye: Vec<[f32; 4]>,
    blurred_dye: Vec<[f32; 4]>,
    /// Two buffers for each channel of dye that diffuses.
    dye_planes: [[Vec<f32>; 2]; 4],
    /// Until some dye is added, none has to be moved.
    dyed: bool,
}

impl Fluid {
    /// Clear fluid at rest.
    pub fn new(config: &Config) -> Self {
        let config = Config { cells: config.cells.map(|n| n.max(1)), ..config.clone() };
        let grid = Grid::new(config.cells[0], config.cells[1]);
        let open = Openings::new(grid, &config.obstacles);
        Self {
            projection: Projection::new(grid, open.faces.clone()),
            flow: [grid.field(), grid.field()],
            next_flow: [grid.field(), grid.field()],
            blurred_flow: [grid.field(), grid.field()],
            curl: grid.field(),
            dye: grid.field(),
            next_dye: grid.field(),
            blurred_dye: grid.field(),
            dye_planes: Default::default(),
            dyed: false,
            config,
            grid,
            open,
        }
    }

    /// Cells across and down.
    pub fn cells(&self) -> [usize; 2] {
        self.config.cells
    }

    /// Each cell's premultiplied colour and density, in rows from the top.
    pub fn dye(&self) -> Vec<[f32; 4]> {
        let rows = (0..self.grid.h).map(|j| &self.dye[self.grid.at(0, j)..][..self.grid.w]);
        rows.collect::<Vec<_>>().concat()
    }

    /// Moves on by `dt`, with `splats` at work throughout.
    pub fn step(&mut self, dt: f32, splats: &[Splat]) {
        if self.grid.is_shared() {
            on_pool(|| self.advance(dt, splats));
        } else {
            self.advance(dt, splats);
        }
    }

    fn advance(&mut self, dt: f32, splats: &[Splat]) {
        self.advect_flow(dt);
        self.confine_vorticity(dt);
        for splat in splats {
            self.dyed |= splat.dye != [0.0; 4];
            self.splat(splat, dt);
        }
        self.buoy(dt);
        self.diffuse_velocity(dt);
        self.projection.project(&mut self.flow);
        self.mirror_flow();
        if self.dyed {
            self.advect_dye(dt);
            self.diffuse_dye(dt);
        }
    }

    fn advect_flow(&mut self, dt: f32) {
        let (grid, velocity) = (self.grid, &self.flow);
        let keep = kept(self.config.velocity_decay, dt);
        for (axis, site) in [Site::LeftFace, Site::TopFace].into_iter().enumerate() {
            Advection { grid, velocity, site, open: &self.open.faces[axis], dt, keep }.carry::<1>(
                velocity[axis].as_chunks().0,
                self.blurred_flow[axis].as_chunks_mut().0,
                self.next_flow[axis].as_chunks_mut().0,
            );
        }
        swap(&mut self.flow, &mut self.next_flow);
    }

    fn advect_dye(&mut self, dt: f32) {
        let (grid, velocity, open) = (self.grid, &self.flow, &self.open.cells);
        let keep = kept(self.config.dye_decay, dt);
        Advection { grid, velocity, site: Site::Center, open, dt, keep }.carry(
            &self.dye,
            &mut self.blurred_dye,
            &mut self.next_dye,
        );
        swap(&mut self.dye, &mut self.next_dye);
    }

    /// Makes the flow just outside the box a mirror image, which has no divergence either.
    fn mirror_flow(&mut self) {
        for (axis, field) in self.flow.iter_mut().enumerate() {
            boundary::fill_velocity_ghosts(self.grid, axis, &[Wall::Slip; 4], field);
        }
    }
}

/// The share that is left after decaying at `rate` for `dt`.
fn kept(rate: f32, dt: f32) -> f32 {
    tidy(libm::expf(-rate * dt))
}
