//! Shapes that particles hit, and what they do then.

use super::{
    area::unit,
    context::{ColliderRef, Context},
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::{Named, Read},
};
use crate::base::{limits, math::Vec3};
use std::{ops::Range, sync::Arc};

variants! {
    /// The collider's shape. A particle that is born inside one passes out of it.
    pub enum Collider by "shape" {
        /// An endless wall or floor.
        Plane(Plane) = "plane",
        /// A solid box.
        Box(Cuboid) = "box",
        /// A solid circle; in 3D, a ball.
        Circle(Ball) = "circle",
        /// A target that takes in whatever passes near it.
        Point(Target) = "point",
        /// A grid of solid squares.
        Tiles(TileMap) = "tiles",
    }
}

table! {
    /// An endless wall.
    pub struct Plane {
        /// Any point on the plane.
        position: Vec3,
        /// The way that the open side faces.
        normal: Vec3 = "[0, -1]",
    }
    check check
}

impl Plane {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { normal: unit(self.normal, node.nearest("normal"))?, ..self })
    }
}

table! {
    /// A solid box.
    pub struct Cuboid {
        /// The centre.
        position: Vec3,
        /// Width and height, and a depth, without which it is endlessly deep.
        size: Vec3 [0, BIG],
    }
}

table! {
    /// A solid circle.
    pub struct Ball {
        /// The centre.
        position: Vec3,
        /// The diameter.
        size: f32 [0.001, BIG],
    }
}

table! {
    /// A point that stops what comes near.
    pub struct Target {
        /// The centre.
        position: Vec3,
        /// The width of the stream that it takes in.
        size: f32 [0.001, BIG] = "16",
    }
}

table! {
    /// A grid of solid squares.
    pub struct TileMap {
        /// The top-left corner.
        position: Vec3 = "[0, 0]",
        /// The side of a tile.
        tile_size: f32 [0.001, BIG] = "16",
        /// The map, a text for each row. A space or a full stop is empty; all else is solid.
        rows: Vec<String>,
    }
    check check
}

impl TileMap {
    fn check(mut self, node: &Node, _: &Context) -> Checked<Self> {
        // A map may also be one text of several lines.
        if let [text] = &self.rows[..] {
            self.rows = text.lines().map(Into::into).collect();
        }
        let tiles: usize = self.rows.iter().map(|row| row.chars().count()).sum();
        if !(1..=limits::TILES).contains(&tiles) {
            return node
                .nearest("rows")
                .at
                .mistake(format!("`rows` must hold 1 to {} tiles", limits::TILES));
        }
        Ok(self)
    }

    pub fn is_solid(tile: char) -> bool {
        !matches!(tile, ' ' | '.')
    }

    /// For each row, its unbroken runs of solid columns.
    pub fn runs(&self) -> Vec<Vec<Range<u32>>> {
        let runs_of = |row: &String| {
            let mut runs: Vec<Range<u32>> = Vec::new();
            for (column, _) in (0..).zip(row.chars()).filter(|&(_, tile)| Self::is_solid(tile)) {
                match runs.last_mut() {
                    Some(run) if run.end == column => run.end += 1,
                    _ => runs.push(column..column + 1),
                }
            }
            runs
        };
        self.rows.iter().map(runs_of).collect()
    }
}

/// The scene's colliders. Reading them makes their names known.
#[derive(Clone, Debug)]
pub struct Colliders;

impl Read for Colliders {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let Named::<Collider>(all) = Read::read(node, bounds, context)?;
        context.colliders =
            Named(all.into_iter().map(|(name, shape)| (name, Arc::new(shape))).collect());
        Ok(Self)
    }

    fn kind(bounds: Bounds) -> Kind {
        Named::<Collider>::kind(bounds)
    }
}

table! {
    /// One rule of a layer's collisions.
    pub struct Collide {
        /// The colliders that the rule is for.
        with: Vec<ColliderRef>,
        /// The share of the particles that the rule is for. The rest go on to the next rule.
        chance: f32 [0, 1] = "1",
        /// How far a particle's centre stays from the surface.
        radius: f32 [0, BIG] = "0",
        ..response: Response,
    }
    check check
}

impl Collide {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.with.is_empty() {
            return node.at.mistake("this rule needs `with`, the name of a collider");
        }
        Ok(self)
    }
}

variants! {
    /// What a particle does when it hits.
    pub enum Response by "response" = "bounce" {
        /// It bounces, slides and comes to rest.
        Bounce(Bounce) = "bounce",
        /// It sticks where it hit.
        Stop = "stop",
        /// It dies.
        Die = "die",
        /// It leaves the surface in a random direction.
        Scatter(Scatter) = "scatter",
    }
}

impl Response {
    /// The share of its speed that a particle usually leaves with.
    pub fn mean_restitution(&self) -> f32 {
        match self {
            Self::Bounce(bounce) => bounce.restitution,
            Self::Scatter(scatter) => scatter.restitution.draw([0.5; 3]),
            Self::Stop | Self::Die => 0.0,
        }
    }
}

table! {
    /// A bounce.
    pub struct Bounce {
        /// The share of its speed into the surface that it leaves with.
        restitution: f32 [0, 1] = "0.5",
        /// Coulomb's coefficient: speed along the surface that is lost for each unit of push
        /// against it.
        friction: f32 [0, 100] = "0",
    }
}

table! {
    /// A bounce in a random direction.
    pub struct Scatter {
        /// The share of its whole speed that it leaves with.
        restitution: super::value::Random<f32> [0, 1] = "0.5",
    }
}
