//! A liquid, by the fluid-implicit-particle method (FLIP).
//!
//! Particles carry the velocity. In each substep they give it to a staggered grid, whose pressure
//! takes out all that would squeeze the liquid, and they take the change back. A second, rough
//! solve moves them out of cells that are too full, which keeps the volume. Spray that is too thin
//! to fill a cell flies freely. There are no lists of neighbours, so no crowd is slow.
//!
//! `flip` runs a tick and `substep` a part of one. `drops` and `advance` are the ways to the grid
//! and back; `surface`, `flow` and `viscosity` work on it; `wall` and `solids` are the colliders.
//!
//! Each sum over particles is made by one thread in their order, and each sum over cells in
//! sixteen lanes, so threads and vector widths change nothing.

mod advance;
mod drops;
mod flip;
mod flow;
mod grid;
mod multigrid;
mod solids;
mod substep;
mod surface;
#[cfg(test)]
mod tests;
mod viscosity;
mod wall;

use super::{Bodies, Surroundings};
use crate::{
    base::{math::Vec3, simd},
    scene::{collider::Response, matter::liquid as keys},
};
use fearless_simd::Level;
use flip::{Flip, Recipe};
use wall::Obstacle;

#[derive(Clone)]
pub struct Liquid {
    flip: Flip,
    radius: f32,
}

impl Liquid {
    pub fn new(keys: &keys::Liquid, canvas: Vec3) -> Self {
        Self::at_level(keys, canvas, simd::level())
    }

    fn at_level(keys: &keys::Liquid, canvas: Vec3, simd: Level) -> Self {
        let &keys::Liquid { spacing, viscosity, surface_tension } = keys;
        let recipe = Recipe { spacing, viscosity, surface_tension, canvas: [canvas.x, canvas.y] };
        Self { flip: Flip::new(recipe, simd), radius: spacing / 2.0 }
    }

    pub fn step(&mut self, bodies: &mut Bodies, around: &Surroundings) -> Result<(), String> {
        // The layers share one grid, so a collider that holds one of them holds them all.
        let mut obstacles: Vec<Obstacle> = Vec::new();
        for rule in (0..around.members.len()).flat_map(|member| around.rules(member)) {
            for placed in rule.with.iter().map(|collider| around.tick.collider(collider)) {
                if obstacles.iter().all(|known| !std::ptr::eq(known.placed, placed)) {
                    obstacles.push(Obstacle {
                        placed,
                        margin: (rule.radius - self.radius).max(0.0),
                        restitution: rule.response.mean_restitution(),
                        friction: match &rule.response {
                            Response::Bounce(bounce) => bounce.friction,
                            _ => 0.0,
                        },
                    });
                }
            }
        }
        self.flip.step(bodies, &obstacles, around.tick.index, around.tick.seconds())
    }
}
