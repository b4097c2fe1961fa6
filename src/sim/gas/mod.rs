//! Fire and smoke: Stam's stable fluids in 3D, with fuel that burns into heat and smoke, and swells.
//!
//! Takes a gas's plan and the particles that feed it. Gives the [`Cloud`] of smoke, heat and fuel at
//! any moment, and the air's [`Velocity`]. It knows nothing of light or pixels.
//!
//! What is seen is the cloud, so that has the full resolution, and is stored only where it is not 0.
//! The flow is smoother, and has an eighth as many cells and about half as many steps. `solver` holds
//! the two: `burn` steps the cloud, and `stir` and `flow` the air. Those work in cells. `feed`, `air`
//! and `obstacles` bring the scene's particles, forces and colliders to them.

mod advect;
mod air;
mod burn;
mod cloud;
mod feed;
mod field;
mod flow;
mod noise;
mod obstacles;
mod pressure;
mod setup;
mod solids;
mod solver;
mod source;
mod stir;
#[cfg(test)]
mod tests;
mod velocity;

pub use cloud::{Cloud, HEAT, SMOKE};
pub use velocity::Velocity;

use super::{GoOn, System, Tick};
use crate::{
    Result,
    base::{memory, pool::on_pool, simd, time::Time},
    plan::GasPlan,
    scene::{Spec, gas::Grid},
};
use field::Shape;
use obstacles::Colliders;
use setup::Config;
use solids::Solids;
use solver::Solver;
use std::sync::Arc;

/// A scene's gas: the solver, placed on the canvas. It is at rest until time 0.
#[derive(Clone)]
pub struct Gas {
    plan: Arc<GasPlan>,
    grid: Grid,
    solver: Solver,
    /// The end of the last step in which anything could be seen.
    pub last_seen: Time,
}

impl Gas {
    pub fn new(plan: Arc<GasPlan>) -> Self {
        let (keys, grid) = (&plan.keys, plan.keys.grid());
        let config = Config {
            cells: grid.cells,
            corner: grid.corner,
            cell: grid.cell,
            has_floor: keys.floor,
            seed: plan.seed,
            burn: keys.burn_time,
            soot: keys.soot,
            expansion: keys.expansion,
            cooling: keys.cooling,
            turbulence: keys.turbulence,
            swirl: keys.turbulence_size / grid.cell,
            fade: keys.fade,
            drag: keys.drag,
            buoyancy: keys.buoyancy * (1.0 / grid.cell),
        };
        Self { solver: Solver::new(config, simd::level()), plan, grid, last_seen: Time::ZERO }
    }

    /// Takes the forces of a gas that is otherwise the same.
    pub(super) fn follow(&mut self, plan: Arc<GasPlan>) {
        self.plan = plan;
    }

    /// Runs on to the step that holds `time`, which is a moment of `tick`.
    pub(super) fn advance(
        &mut self,
        time: Time,
        systems: &[Option<Box<System>>],
        tick: &Tick,
        go_on: GoOn,
    ) -> Result<()> {
        while self.solver.span.end <= time {
            go_on()?;
            on_pool(|| self.step(systems, tick));
        }
        Ok(())
    }

    fn step(&mut self, systems: &[Option<Box<System>>], tick: &Tick) {
        let Self { plan, grid, solver, .. } = self;
        let now = solver.span.end;
        let mut sources = Vec::new();
        for system in plan.feeders.iter().filter_map(|&layer| systems[layer].as_deref()) {
            feed::gather(system, now, tick, &solver.setup, &mut sources);
        }
        solver.end_step();
        if solver.is_flow_due() {
            if let Some(forces) = &plan.forces {
                air::update(forces, *grid, now, &mut solver.surroundings.pushes);
            }
            let (obstacles, is_first) =
                (&plan.keys.obstacles, solver.surroundings.solids.is_none());
            let is_stale = obstacles.iter().any(|obstacle| is_first || obstacle.0.can_move());
            let is_moving = obstacles.iter().any(|obstacle| tick.collider(obstacle).is_moving());
            if is_stale && (is_moving || !solver.is_at_rest(&sources)) {
                let colliders = Colliders::new(obstacles, *grid, tick, now);
                solver.surroundings.solids = Some(Arc::new(Solids::new(&solver.setup, &colliders)));
            }
        }
        solver.begin_step(sources);
        if solver.is_seen() {
            self.last_seen = solver.span.end;
        }
    }

    /// Whether it has nothing left to show, unless it is fed again.
    pub(super) fn has_cleared(&self) -> bool {
        self.last_seen < self.solver.span.end
    }

    /// At a moment of its current step, which is the one that the simulation was last brought to.
    pub fn cloud(&self, time: Time) -> Cloud {
        self.solver.cloud_at(time)
    }

    pub fn velocity(&self) -> Arc<Velocity> {
        self.solver.flow.velocity.clone()
    }

    /// Its velocity, if any particles need it.
    pub(super) fn current(&self) -> Option<Arc<Velocity>> {
        self.plan.carries.then(|| self.velocity())
    }

    /// The memory of a copy.
    pub fn bytes(&self) -> usize {
        self.solver.bytes()
    }
}

/// Refuses a scene whose gases could not all be held if they were full.
pub fn check_room(spec: &Spec) -> Result<()> {
    let mut bytes = 0_usize;
    for (name, gas) in &spec.gases.0 {
        let cells @ [width, height, depth] = gas.grid().cells;
        let (has_forces, has_obstacles) = (!gas.forces.is_empty(), !gas.obstacles.is_empty());
        bytes =
            bytes.saturating_add(Solver::most_bytes(Shape::new(cells), has_forces, has_obstacles));
        memory::claim(bytes).map_err(|exhausted| {
            let megabytes = bytes >> 20;
            let what =
                format!("gas `{name}`, with {width}x{height}x{depth} cells in {megabytes} MB,");
            exhausted.error(&what, "lower its `cells`, or make its box less deep")
        })?;
    }
    Ok(())
}
