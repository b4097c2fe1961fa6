//! The shapes that births are spread over.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::Read,
    setting::{PerBirth, Setting},
    stencil::{ImageArea, PathArea, TextArea},
};
use crate::base::{limits, math::Vec3};

table! {
    /// Where about the position particles are born.
    pub struct Area {
        /// Degrees by which the area and its births' directions lean back about the x axis. At 90
        /// a disc lies on the ground.
        tilt: PerBirth<f32> = "0",
        /// Moves the area away from the position.
        offset: PerBirth<Vec3> = "[0, 0]",
        ..shape: AreaShape,
    }
}

variants! {
    /// The area's shape. Those that have a size are centred on the position.
    pub enum AreaShape by "shape" = "point" {
        /// The position itself.
        Point = "point",
        /// A straight line.
        Line(Line) = "line",
        /// Joined straight lines, covered evenly.
        Polyline(Polyline) = "polyline",
        /// Single points, taken in turn.
        Points(Points) = "points",
        /// A rectangle, or with a depth a box.
        Rect(Rect) = "rect",
        /// A filled circle.
        Disc(Disc) = "disc",
        /// The rim of a circle.
        Ring(Hollow) = "ring",
        /// The centres of a grid's cells, taken in turn, row by row.
        Grid(Grid) = "grid",
        /// A disc that sends particles out in a 3D cone.
        Cone(Cone) = "cone",
        /// A ball that sends particles outward in 3D.
        Sphere(Hollow) = "sphere",
        /// The opaque pixels of an image, whose colours can tint the particles.
        Image(ImageArea) = "image",
        /// The ink of a text.
        Text(TextArea) = "text",
        /// What an SVG path covers.
        Path(PathArea) = "path",
    }
}

table! {
    /// A line of births.
    pub struct Line {
        /// One end, as an offset from the position.
        from: PerBirth<Vec3> = "[0, 0]",
        /// The other end.
        to: PerBirth<Vec3>,
    }
}

table! {
    /// Joined lines of births.
    pub struct Polyline {
        /// The corners, as offsets from the position; or several such lists, which are not joined.
        points: Chains,
    }
}

/// Lists of at least two points each.
#[derive(Clone, Debug)]
pub struct Chains(pub Vec<Vec<Vec3>>);

impl Read for Chains {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let first = node.items().first().and_then(|item| item.items().first());
        let is_nested = first.is_some_and(|first| !context.is_number(first));
        let chains = if is_nested { node.items() } else { std::slice::from_ref(node) };
        let chains = chains.iter().map(|chain| match chain.items() {
            [_, _, ..] => Read::read(chain, bounds, context),
            _ => chain.is_not("at least two points, such as [[0, 0], [100, 0]]"),
        });
        chains.collect::<Checked<_>>().map(Self)
    }

    fn kind(bounds: Bounds) -> Kind {
        let chain = Kind::list(Vec3::kind(bounds));
        Kind::Either(vec![chain.clone(), Kind::list(chain)])
    }
}

table! {
    /// Points of birth.
    pub struct Points {
        /// The places, as offsets from the position.
        points: Vec<Vec3>,
    }
    check check
}

impl Points {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.points.is_empty() {
            return node.at.mistake("this area needs `points`, such as [[0, 0], [100, 0]]");
        }
        Ok(self)
    }
}

table! {
    /// A rectangle of births.
    pub struct Rect {
        /// Width and height, and a depth for a box.
        size: PerBirth<Vec3> [0, BIG],
    }
}

table! {
    /// A disc of births.
    pub struct Disc {
        /// The diameter.
        size: PerBirth<f32> [0, BIG],
    }
}

table! {
    /// A ring or a ball of births.
    pub struct Hollow {
        /// The diameter.
        size: PerBirth<f32> [0, BIG],
        /// How far inward from the rim births reach. A ring's default is 0; a sphere is filled.
        thickness: Option<PerBirth<f32>> [0, BIG],
        /// Makes every radius equally likely, so that births are denser towards the middle.
        even_radius: bool = "false",
    }
}

table! {
    /// A grid of births.
    pub struct Grid {
        /// The width and height of the whole grid.
        size: [f32; 2] [0, BIG],
        /// Columns and rows.
        cells: [u32; 2] [1, limits::SIDE],
    }
}

table! {
    /// A cone of births.
    pub struct Cone {
        /// The diameter of the cone's mouth.
        size: PerBirth<f32> [0, BIG] = "0",
        /// The way that the cone points.
        direction: PerBirth<Vec3> = "[0, -1, 0]",
        /// The most degrees by which a particle leaves that direction.
        spread: PerBirth<f32> [0, 180] = "20",
    }
    check check
}

impl Cone {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        check_direction(&self.direction, node.nearest("direction")).map(|()| self)
    }
}

pub(super) fn check_direction(key: &Setting<Vec3>, node: &Node) -> Checked<()> {
    key.constant().map_or(Ok(()), |direction| unit(direction, node).map(drop))
}

/// `vector` at length 1.
pub(super) fn unit(vector: Vec3, node: &Node) -> Checked<Vec3> {
    match vector.unit_or(Vec3::ZERO) {
        Vec3::ZERO => node.at.mistake("a direction cannot be zero; try [0, -1] for up"),
        unit => Ok(unit),
    }
}
