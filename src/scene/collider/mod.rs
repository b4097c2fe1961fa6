//! Shapes that particles hit, how they move, and what the particles do then.

mod shape;

pub use shape::{Shape, TileMap};

use super::{
    Computed, SceneTick,
    context::{ColliderRef, Context},
    curve::Animated,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::{Named, Read},
    track::Position,
};
use crate::base::{math::Vec3, polygon::Polygon};
use std::sync::{Arc, OnceLock};

table! {
    /// A collider as it is written.
    pub struct ColliderKeys {
        /// Where its centre is. The default is the canvas centre, or for a polygon or a tile map
        /// the origin. A collider that moves pushes what it meets.
        position: Computed<Position, SceneTick> => "[0, 0]",
        /// Degrees by which it is turned about its position, clockwise.
        rotation: Computed<Animated<f32>, SceneTick> = "0",
        /// Makes the shape a hollow in an endless solid, which keeps particles in.
        container: bool = "false",
        ..shape: Shape,
    }
}

#[derive(Debug)]
pub struct Collider {
    /// Its place among the scene's.
    pub index: usize,
    pub shape: Shape,
    pub position: Computed<Position, SceneTick>,
    pub rotation: Computed<Animated<f32>, SceneTick>,
    pub container: bool,
    polygon: OnceLock<Polygon>,
}

impl Collider {
    /// Its position, if that never changes.
    pub fn steady_position(&self) -> Option<Vec3> {
        let path = &self.position.given()?.path;
        path.steady().map(|_| path.middle(0.0))
    }

    fn steady_rotation(&self) -> Option<f32> {
        self.rotation.given()?.steady().copied()
    }

    pub fn can_move(&self) -> bool {
        self.steady_position().is_none() || self.steady_rotation().is_none()
    }

    pub fn is_upright(&self) -> bool {
        self.steady_rotation() == Some(0.0)
    }

    /// Whether particles meet its [`Self::polygon`], and not a shape with a closed form.
    pub fn is_polygonal(&self) -> bool {
        use Shape::{Box, Circle, Plane, Point, Tiles};
        self.container || !matches!(self.shape, Plane(_) | Box(_) | Circle(_) | Point(_) | Tiles(_))
    }

    /// Its position, if it is a shape with a closed form that stands upright and still.
    pub fn plainly_at(&self) -> Option<Vec3> {
        self.steady_position().filter(|_| self.is_upright() && !self.is_polygonal())
    }

    /// Whether it never sends what is in the plane of z = 0 out of it.
    pub fn is_flat(&self) -> bool {
        let stays_flat = match &self.position {
            Computed::Given(Position { path, .. }) => {
                path.stops.iter().flat_map(|stop| stop.value.extremes()).all(|at| at.z == 0.0)
            }
            Computed::Formula(formula, _) => formula.is_flat(),
        };
        let keeps_its_depth = stays_flat || self.steady_position().is_some();
        match &self.shape {
            Shape::Plane(plane) => plane.normal.z == 0.0 && keeps_its_depth,
            Shape::Circle(_) | Shape::Point(_) => stays_flat,
            _ => keeps_its_depth,
        }
    }

    /// Its outline about its own origin. A tile map's is large and seldom wanted, so it waits.
    pub fn polygon(&self) -> &Polygon {
        self.polygon.get_or_init(|| solid_within(self.shape.outline(), self.container))
    }
}

fn solid_within(mut loops: Vec<Vec<Vec3>>, is_container: bool) -> Polygon {
    loops.iter_mut().filter(|_| is_container).for_each(|corners| corners.reverse());
    Polygon::new(loops)
}

impl Read for Collider {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let ColliderKeys { mut position, rotation, container, shape } =
            Read::read(node, bounds, context)?;
        let fixed = |at| Computed::Given(Position::fixed(at));
        match (node.get("position"), &position) {
            (None, _) if !matches!(shape, Shape::Tiles(_) | Shape::Polygon(_)) => {
                position = fixed(context.canvas * 0.5);
            }
            // One that reads only the scene's random draws is as good as a constant.
            (Some(node), Computed::Formula(formula, _)) if formula.names().is_empty() => {
                position = fixed(context.read_at(&"position", node, bounds)?);
            }
            _ => {}
        }
        let [hollow, turned] = keys!(ColliderKeys: container, rotation);
        match &shape {
            Shape::Plane(_) => node.forbid(&[hollow], "on a plane; turn its `normal` round")?,
            Shape::Point(_) => node.forbid(&[hollow, turned], "on a point")?,
            Shape::Box(solid) if container && solid.size.z > 0.0 => {
                return node.nearest("size").at.mistake(
                    "a container is endlessly deep; give it a width and a height, and close its \
                     ends with two planes",
                );
            }
            _ => {}
        }
        let traced = shape.traced(node)?.map(|loops| solid_within(loops, container));
        let polygon = traced.map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self { index: 0, shape, position, rotation, container, polygon })
    }

    fn kind(bounds: Bounds) -> Kind {
        ColliderKeys::kind(bounds)
    }
}

/// The scene's colliders. Reading them makes their names known.
#[derive(Clone, Debug)]
pub struct Colliders(pub Vec<Arc<Collider>>);

impl Read for Colliders {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let Named::<Collider>(all) = Read::read(node, bounds, context)?;
        let numbered = |(index, (name, collider))| (name, Arc::new(Collider { index, ..collider }));
        context.colliders = Named(all.into_iter().enumerate().map(numbered).collect());
        Ok(Self(context.colliders.0.values().cloned().collect()))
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
        /// The share of its speed into the surface that it leaves with. A liquid's default is 0.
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
