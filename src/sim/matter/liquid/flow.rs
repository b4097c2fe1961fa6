//! The velocity on the grid's faces, and the pressure that keeps it from squeezing the liquid.
//!
//! The last substep's pressure acts first, and only its change is solved for. That takes fewer
//! rounds, makes rest exact, and lets viscosity see the forces that are really left over.

use super::{
    drops::Drops,
    grid::{CHUNK, Sides, Window, above, clear, get, pair, put},
    multigrid::{Effort, Matrix, Solver},
    solids::Solids,
    surface::{HALF, Surface},
};
use crate::base::{
    cache_lines::Aligned,
    pool::both,
    simd::{Floats, dispatch, interleaved, splat, total},
};
use fearless_simd::{Level, prelude::*};

/// The least share of a cell between a wet centre and the surface.
const THINNEST: f32 = 0.1;
/// Ties each wet cell to the ground, so that a vessel with no air in it has an answer.
const GIVE: f32 = 1e-5;
/// The share of a cell's excess mass that is moved out of it in a substep.
const EVENING: f32 = 0.5;
/// Cells that a particle is moved by that, at most.
const MOST_SHIFT: f32 = 2.0;
/// The solve ends when a round changes velocities by less than this share of their size.
const TOLERANCE: f32 = 0.01;
/// The pressure that is kept for the next substep, at most. Only a sealed pocket has more.
const MOST_PRESSURE: f32 = 200.0;

/// What particles have given the faces of each axis: for each, their momentum and their weight.
pub struct Deposits([Aligned; 2]);

impl Deposits {
    pub fn new(window: Window) -> Self {
        Self([0, 1].map(|_| Aligned::new(2 * window.cells())))
    }

    pub fn fill(&mut self, drops: &Drops, window: Window, simd: Level, is_large: bool) {
        let [across, down] = &mut self.0;
        let deposit = |axis, sums: &mut Aligned| drops.deposit(axis, sums, window, simd);
        both(is_large, &mut || deposit(0, across), &mut || deposit(1, down));
    }

    pub fn clear(&mut self, touched: &[usize]) {
        self.0.iter_mut().for_each(|sums| clear::<{ 2 * CHUNK }>(sums, touched));
    }
}

/// The faces along one axis.
pub struct Faces {
    /// As the particles gave it, and as it is now.
    given: Aligned,
    pub velocity: Aligned,
    /// One over the cells across which the pressure falls; 0 on a face that is shut or in the air.
    pub slope: Aligned,
    /// See [`super::advance::Advance::nodes`].
    pub nodes: Aligned,
}

pub struct Flow {
    window: Window,
    simd: Level,
    pub faces: [Faces; 2],
    /// In a dry cell it is 0, or below 0 while the liquid there is leaving a wall.
    pub pressure: Aligned,
    matrix: Matrix,
    change: Solver,
    /// Moves particles, and not their velocities, from cells that are too full.
    evening: Solver,
    /// The sum of the squares of the velocities.
    pub energy: f32,
}

impl Flow {
    pub fn new(window: Window, simd: Level) -> Self {
        let (field, matrix) = (|| Aligned::new(window.cells()), Matrix::new(window, simd));
        let nodes = || Aligned::new(4 * window.cells());
        let faces = || Faces { given: field(), velocity: field(), slope: field(), nodes: nodes() };
        let (change, evening) = (Solver::new(&matrix), Solver::new(&matrix));
        let faces = [faces(), faces()];
        Self { window, simd, faces, pressure: field(), matrix, change, evening, energy: 0.0 }
    }

    pub fn clear(&mut self, chunks: &[usize]) {
        for faces in &mut self.faces {
            clear::<CHUNK>(&mut faces.slope, chunks);
            clear::<{ 4 * CHUNK }>(&mut faces.nodes, chunks);
        }
    }

    /// Sets up the equations of the pressure.
    pub fn tie(&mut self, surface: &Surface, solids: &Solids) {
        let (level, wet, steps) = (&*surface.level, &*surface.wet, self.window.steps());
        let tier = self.matrix.begin(&surface.chunks);
        dispatch!(self.simd, simd => {
            for (axis, step) in steps.into_iter().enumerate() {
                let (slopes, ties) = (&mut *self.faces[axis].slope, &mut *tier.ties[axis]);
                for &at in &surface.chunks {
                    let open = get(simd, &solids.open[axis], at);
                    let (before, here) = (get(simd, wet, at - step), get(simd, wet, at));
                    let levels = [get(simd, level, at - step), get(simd, level, at)];
                    let inside = here.simd_gt(0.0).select(levels[1], levels[0]);
                    let outside = here.simd_gt(0.0).select(levels[0], levels[1]).min(HALF);
                    let slope = ((inside - outside) / (inside - HALF).max(1e-9)).min(1.0 / THINNEST);
                    let slope = before * here + (before - here).abs() * slope;
                    put(slopes, at, slope * above(open, 0.0));
                    put(ties, at, open * before * here);
                }
            }
            let slopes = [&*self.faces[0].slope, &*self.faces[1].slope];
            for &at in &surface.chunks {
                let open = Sides::faces(simd, pair(&solids.open), at, steps[1]);
                let to_air = open * Sides::faces(simd, slopes, at, steps[1])
                    - Sides::faces(simd, pair(&tier.ties), at, steps[1]);
                put(&mut tier.ground, at, get(simd, wet, at) * (to_air.sum() + GIVE));
            }
        });
        self.matrix.complete(0.5);
    }

    /// Takes the particles' velocities, and pushes them by the last pressure and the `tension`.
    pub fn take(&mut self, deposits: &Deposits, surface: &Surface, tension: f32) {
        let (wet, pressure, steps) = (&*surface.wet, &*self.pressure, self.window.steps());
        self.energy = dispatch!(self.simd, simd => {
            let mut energy = splat(simd, 0.0);
            for ((faces, sums), step) in self.faces.iter_mut().zip(&deposits.0).zip(steps) {
                for &at in &surface.chunks {
                    let [low, high] = [2 * at, 2 * at + CHUNK];
                    let (low, high) = (near(simd, sums, low, steps[1]), near(simd, sums, high, steps[1]));
                    let (momentum, weight) = low.deinterleave(high);
                    let (given, slope) = (momentum / (weight + 1e-9), get(simd, &faces.slope, at));
                    let mut rise = difference(simd, pressure, wet, at, step);
                    if tension > 0.0 {
                        rise += bulge(simd, surface, slope, at, step) * tension;
                    }
                    put(&mut faces.given, at, given);
                    put(&mut faces.velocity, at, given - slope * rise);
                    energy += given * given * slope.min(1.0);
                }
            }
            total(energy)
        });
    }

    /// Makes the velocity free of divergence, and leaves what the particles read.
    pub fn project(&mut self, surface: &Surface, solids: &Solids, is_large: bool) {
        self.set_goals(surface, solids);
        let Self { matrix, change, evening, .. } = self;
        let least_gain = TOLERANCE * TOLERANCE * self.energy + 1e-10 * surface.wet_cells;
        both(
            is_large,
            &mut || change.solve(matrix, Effort { most_rounds: 30, least_gain }),
            &mut || evening.solve(matrix, Effort { most_rounds: 2, least_gain: 0.0 }),
        );
        let (wet, answers) = (&*surface.wet, [&*change.answer, &*evening.answer]);
        for (axis, faces) in self.faces.iter_mut().enumerate() {
            let step = self.window.steps()[axis];
            let nodes = faces.nodes.as_chunks_mut::<4>().0.as_chunks_mut::<CHUNK>().0;
            dispatch!(self.simd, simd => for &at in &surface.chunks {
                let slope = get(simd, &faces.slope, at);
                let free = get(simd, &faces.velocity, at) - slope * difference(simd, answers[0], wet, at, step);
                let shift = slope * difference(simd, answers[1], wet, at, step);
                let is_open = get(simd, &solids.open[axis], at).simd_gt(0.0);
                let velocity = is_open.select(free, get(simd, &solids.velocity[axis], at));
                let weight = get(simd, wet, at - step).max(get(simd, wet, at))
                    * is_open.select(splat(simd, 1.0), get(simd, &solids.squareness[axis], at));
                let change = velocity - get(simd, &faces.given, at);
                let way = velocity - shift.max(-MOST_SHIFT).min(MOST_SHIFT);
                put(&mut faces.velocity, at, velocity);
                let node = [velocity * weight, change * weight, way * weight, weight];
                interleaved(node, &mut nodes[at / CHUNK]);
            });
        }
        self.keep_pressure(surface, solids);
    }

    fn set_goals(&mut self, surface: &Surface, solids: &Solids) {
        let (wets, width) = (&*surface.wet, self.window.size[0]);
        let (change, evening) = (self.change.goal(), self.evening.goal());
        dispatch!(self.simd, simd => for &at in &surface.chunks {
            let (wet, open) = (get(simd, wets, at), Sides::faces(simd, pair(&solids.open), at, width));
            put(change, at, -wet * outflow(simd, &self.faces, solids, at, width));
            // A cell at the surface is rightly short of mass.
            let to_air = (open - open * Sides::cells(simd, wets, at, width)).sum();
            let mass = get(simd, &surface.mass, at);
            let excess = mass - mass.max(get(simd, &solids.room, at)).min(get(simd, &solids.most_mass, at));
            let excess = excess.max((above(to_air, 0.0) - 1.0) * 0.5).min(1.0);
            put(evening, at, wet * excess * EVENING * open.sum().min(1.0));
        });
    }

    fn keep_pressure(&mut self, surface: &Surface, solids: &Solids) {
        let (pressure, width) = (&mut *self.pressure, self.window.size[0]);
        dispatch!(self.simd, simd => for &at in &surface.chunks {
            let last = get(simd, pressure, at);
            let new = (last + get(simd, &self.change.answer, at)).max(-MOST_PRESSURE).min(MOST_PRESSURE);
            let is_leaving = last.simd_lt(0.0)
                & get(simd, &surface.level, at).simd_gt(HALF)
                & outflow(simd, &self.faces, solids, at, width).simd_gt(0.0);
            let dry = is_leaving.select(splat(simd, -1e-6), splat(simd, 0.0));
            put(pressure, at, get(simd, &surface.wet, at).simd_gt(0.0).select(new, dry));
        });
    }
}

/// Eight faces' pairs of sums, with a little of their neighbours' for those that no particle reached.
#[inline(always)]
fn near<S: Simd>(simd: S, sums: &[f32], at: usize, width: usize) -> Floats<S> {
    let across = get(simd, sums, at - 2) + get(simd, sums, at + 2);
    let down = get(simd, sums, at - 2 * width) + get(simd, sums, at + 2 * width);
    get(simd, sums, at) + (across + down) * 1e-3
}

/// How much a value rises across each face, if it is 0 in dry cells.
#[inline(always)]
fn difference<S: Simd>(simd: S, field: &[f32], wet: &[f32], at: usize, step: usize) -> Floats<S> {
    let before = get(simd, field, at - step) * get(simd, wet, at - step);
    get(simd, field, at) * get(simd, wet, at) - before
}

/// The curvature where the surface crosses each face: above 0 if it bulges along the axis.
#[inline(always)]
fn bulge<S: Simd>(simd: S, all: &Surface, slope: Floats<S>, at: usize, step: usize) -> Floats<S> {
    let (before, here) = (get(simd, &all.curvature, at - step), get(simd, &all.curvature, at));
    let outward = get(simd, &all.wet, at - step) - get(simd, &all.wet, at);
    let depth = 1.0 / slope.max(1.0);
    let share = outward.simd_gt(0.0).select(depth, 1.0 - depth);
    let lower = get(simd, &all.level, at - step).min(get(simd, &all.level, at));
    (before + (here - before) * share) * outward * (1.0 - above(lower, HALF))
}

/// What leaves each cell in a substep, with what its walls sweep.
#[inline(always)]
fn outflow<S: Simd>(
    simd: S,
    faces: &[Faces; 2],
    solids: &Solids,
    at: usize,
    width: usize,
) -> Floats<S> {
    let liquid = Sides::faces(simd, [&faces[0].velocity, &faces[1].velocity], at, width);
    let walls = Sides::faces(simd, pair(&solids.velocity), at, width);
    (walls + Sides::faces(simd, pair(&solids.open), at, width) * (liquid - walls)).outflow()
}
