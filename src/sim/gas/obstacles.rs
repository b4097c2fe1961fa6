//! A scene's colliders, as a gas sees them.

use super::solids::{Depth, Obstacles};
use crate::{
    base::{
        math::{Vec3, smaller},
        time::Time,
    },
    scene::{collider::Shape, context::ColliderRef, gas::Grid},
    sim::{Tick, placed::Posed},
};

/// Cells from its surface within which a collider gives the flow its velocity.
const TOUCH: f32 = 2.0;

pub struct Colliders<'a> {
    grid: Grid,
    all: Vec<(Depth, Posed<'a>)>,
    moving: Vec<Posed<'a>>,
}

impl<'a> Colliders<'a> {
    /// As they stand at a moment of `tick`.
    pub fn new(colliders: &[ColliderRef], grid: Grid, tick: &'a Tick, now: Time) -> Self {
        let posed = |collider| tick.collider(collider).at(tick.share(now));
        let depth = |ColliderRef(collider): &ColliderRef| {
            let is_flat = collider.is_polygonal() || matches!(collider.shape, Shape::Tiles(_));
            if is_flat { Depth::Endless } else { Depth::Varying }
        };
        let moving = colliders.iter().filter(|collider| tick.collider(collider).is_moving());
        Self {
            grid,
            all: colliders.iter().map(|collider| (depth(collider), posed(collider))).collect(),
            moving: moving.map(posed).collect(),
        }
    }
}

impl Obstacles for Colliders<'_> {
    fn distance(&self, point: Vec3, depth: Depth) -> f32 {
        let point = self.grid.corner + point * self.grid.cell;
        let distances = self
            .all
            .iter()
            .filter(|(own, _)| *own == depth)
            .map(|(_, posed)| posed.surface(point).distance);
        distances.fold(1e30, |least, distance| smaller(distance, least)) / self.grid.cell
    }

    fn velocity(&self, point: Vec3) -> Vec3 {
        let point = self.grid.corner + point * self.grid.cell;
        let mut surfaces = self.moving.iter().map(|posed| posed.surface(point));
        let touched = surfaces.find(|surface| surface.distance < TOUCH * self.grid.cell);
        touched.map_or(Vec3::ZERO, |surface| surface.velocity * (1.0 / self.grid.cell))
    }
}
