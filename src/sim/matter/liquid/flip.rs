//! Takes a liquid through a tick: chooses its substeps, and the window that its grid covers.

use super::{
    drops::Drops,
    grid::{RIM, Window},
    substep::{Grid, Material, Pressures},
    wall::{Obstacle, Scale, Wall},
};
use crate::{
    base::{
        cell_list::extent,
        limits,
        math::{clamp, exp_neg, larger, smaller, vec3},
        pool::on_pool,
    },
    sim::matter::{Bodies, Spare},
};
use fearless_simd::Level;

/// Cells that the liquid may move in a substep, and that its forces may move it from rest.
const STRIDE: f32 = 3.2;
const FALL: f32 = 0.1;
/// The most surface tension that is stable, in cells and substeps.
const TAUTEST: f32 = 0.15;
/// The rate a second at which motion that is finer than the grid dies down.
const CALMING: f32 = 8.0;
/// The rate a second at which a lone drop slows along a wall.
const GRIP: f32 = 3.0;
/// Cells beyond the canvas in which particles are still a liquid, at least.
const SURROUND: f32 = 256.0;

/// What a liquid is made of, in pixels and seconds.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub spacing: f32,
    pub viscosity: f32,
    pub surface_tension: f32,
    pub canvas: [f32; 2],
}

#[derive(Clone)]
pub struct Flip {
    recipe: Recipe,
    simd: Level,
    window: Window,
    /// In cells and ticks.
    pressures: Pressures,
    work: Spare<Work>,
}

#[derive(Default)]
struct Work {
    drops: Drops,
    grid: Option<Grid>,
    /// The tick that the grid's walls were sampled for, and which of them moved.
    sampled: (i64, Vec<bool>),
}

impl Flip {
    pub fn new(recipe: Recipe, simd: Level) -> Self {
        Self {
            recipe,
            simd,
            window: Window::default(),
            pressures: Vec::new(),
            work: Spare::default(),
        }
    }

    /// Four particles fill a cell.
    fn cell(&self) -> f32 {
        2.0 * self.recipe.spacing
    }

    /// Takes the bodies through tick number `tick`, which is `seconds` long.
    pub fn step(
        &mut self,
        bodies: &mut Bodies,
        obstacles: &[Obstacle],
        tick: i64,
        seconds: f32,
    ) -> Result<(), String> {
        let substeps = self.substeps(bodies, seconds);
        self.move_window(bodies, substeps)?;
        let (cell, seconds, [left, top]) =
            (self.cell(), seconds / substeps as f32, self.window.corner);
        let scale = Scale { corner: vec3(left as f32, top as f32, 0.0) * cell, cell, seconds };
        let material = self.material(seconds);

        let Spare(Work { drops, grid, sampled }) = &mut self.work;
        grid.take_if(|grid| grid.window != self.window);
        let grid = grid.get_or_insert_with(|| Grid::new(self.window, self.simd));
        let moving: Vec<bool> = obstacles.iter().map(|one| one.placed.has_changed()).collect();
        if (sampled.0 + 1, &sampled.1) != (tick, &moving) {
            grid.solids.forget();
        }
        *sampled = (tick, moving);

        let squared = (substeps * substeps) as f32;
        let (movers, still): (Vec<&Obstacle>, Vec<_>) =
            obstacles.iter().partition(|one| one.placed.has_changed());
        on_pool(|| {
            drops.load(bodies, scale);
            grid.recall(&self.pressures, 1.0 / squared);
            for substep in 0..substeps {
                let share = substep as f32 / substeps as f32;
                let walls: Vec<_> =
                    movers.iter().chain(&still).map(|&&one| Wall::new(one, share, scale)).collect();
                let turn = (tick as u32).wrapping_mul(substeps).wrapping_add(substep);
                grid.step(drops, &walls, material, turn);
            }
            grid.remember(&mut self.pressures, squared);
            drops.unload(bodies, scale);
        });
        Ok(())
    }

    fn material(&self, seconds: f32) -> Material {
        let cell = self.cell();
        let viscosity =
            smaller(self.recipe.viscosity * seconds / (cell * cell), limits::LIQUID_SPREAD);
        let tension = self.recipe.surface_tension * seconds * seconds / (cell * cell * cell);
        Material {
            viscosity,
            tension: smaller(tension, TAUTEST),
            calming: 1.0 - exp_neg(CALMING * seconds + viscosity),
            grip: 1.0 - exp_neg(GRIP * seconds + 8.0 * viscosity),
        }
    }

    /// The least and the greatest corner, in pixels, of where particles are a liquid.
    fn bounds(&self) -> [[f32; 2]; 2] {
        let canvas = self.recipe.canvas;
        let margin = larger(larger(canvas[0], canvas[1]) / 2.0, SURROUND * self.cell());
        [[-margin; 2], canvas.map(|side| side + margin)]
    }

    /// Enough for all but the fastest few, which are mostly spray and need none.
    fn substeps(&self, bodies: &Bodies, seconds: f32) -> u32 {
        let Bodies { position: [x, y], velocity: [vx, vy], acceleration: [ax, ay], .. } = bodies;
        let (cell, [low, high]) = (self.cell(), self.bounds());
        let per_speed = seconds / (cell * STRIDE);
        let per_pull = seconds * seconds / (cell * FALL);
        // A few thousand tell as much as all would. An odd stride does not fall in with a lattice.
        let sample = (0..bodies.len()).step_by((bodies.len() / 2048) | 1);
        let mut squares: Vec<f32> = sample
            .filter(|&i| (low[0]..high[0]).contains(&x[i]) && (low[1]..high[1]).contains(&y[i]))
            .map(|i| {
                let for_speed = (vx[i] * vx[i] + vy[i] * vy[i]) * per_speed * per_speed;
                larger(for_speed, (ax[i] * ax[i] + ay[i] * ay[i]).sqrt() * per_pull)
            })
            .collect();
        squares.push(0.0);
        let rank = (squares.len() - 1) - squares.len() / 50;
        let (_, &mut square, _) = squares.select_nth_unstable_by(rank, f32::total_cmp);
        let tension = self.recipe.surface_tension * seconds * seconds / (cell * cell * cell);
        let most = (limits::LIQUID_RATE * seconds).ceil();
        clamp(larger(square, tension / TAUTEST).sqrt().ceil(), 1.0, most) as u32
    }

    /// A new window means new fields, so it is made with room to spare and kept while it serves.
    fn move_window(&mut self, bodies: &Bodies, substeps: u32) -> Result<(), String> {
        let (cell, [least, most]) = (self.cell(), self.bounds());
        let extents = bodies.position.each_ref().map(|column| extent(column));
        let around = |margin: f32| {
            let end = |end: usize, by: f32| {
                [0, 1].map(|axis| clamp(extents[axis][end] + by, least[axis], most[axis]) / cell)
            };
            Window::around(end(0, -margin * cell), end(1, margin * cell), RIM as f32)
        };
        let travel = smaller((STRIDE + 1.0) * substeps as f32, 64.0);
        let needed = around(travel);
        if needed.cells() > limits::LIQUID_CELLS {
            let [width, height] = needed.size.map(|cells| 2 * cells);
            return Err(format!(
                "is spread over {width} by {height} spacings, and the limit on their product is {}; \
                 raise its `spacing`",
                4 * limits::LIQUID_CELLS
            ));
        }
        let roomy = around(travel + 16.0 + needed.size[0].max(needed.size[1]) as f32 / 4.0);
        if !self.window.holds(needed) || self.window.cells() > 4 * roomy.cells() {
            self.window = if roomy.cells() <= limits::LIQUID_CELLS { roomy } else { needed };
        }
        Ok(())
    }
}
