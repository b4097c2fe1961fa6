//! The shapes that births are spread over.

use super::{
    context::{Context, Image},
    document::{Checked, Node},
    kind::BIG,
};
use crate::{limits, math::Vec3};

table! {
    /// Where about the position particles are born.
    pub struct Area {
        /// Degrees by which the area and its births' directions lean back about the x axis. At 90
        /// a disc lies on the ground.
        tilt: f32 = "0",
        ..shape: AreaShape,
    }
}

variants! {
    /// The area's shape. All but a line are centred on the position.
    pub enum AreaShape by "shape" = "point" {
        /// The position itself.
        Point = "point",
        /// A straight line.
        Line(Line) = "line",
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
        /// The opaque pixels of an image, whose colours tint the particles.
        Image(Stencil) = "image",
    }
}

table! {
    /// A line of births.
    pub struct Line {
        /// One end, as an offset from the position.
        from: Vec3 = "[0, 0]",
        /// The other end.
        to: Vec3,
    }
}

table! {
    /// A rectangle of births.
    pub struct Rect {
        /// Width and height, and a depth for a box.
        size: Vec3 [0, BIG],
    }
}

table! {
    /// A disc of births.
    pub struct Disc {
        /// The diameter.
        size: f32 [0, BIG],
    }
}

table! {
    /// A ring or a ball of births.
    pub struct Hollow {
        /// The diameter.
        size: f32 [0, BIG],
        /// How far inward from the rim births reach. A ring's default is 0; a sphere is filled.
        thickness: Option<f32> [0, BIG],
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
        size: f32 [0, BIG] = "0",
        /// The way that the cone points.
        direction: Vec3 = "[0, -1, 0]",
        /// The most degrees by which a particle leaves that direction.
        spread: f32 [0, 180] = "20",
    }
    check check
}

impl Cone {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { direction: unit(self.direction, node.nearest("direction"))?, ..self })
    }
}

/// `vector` at length 1.
pub(super) fn unit(vector: Vec3, node: &Node) -> Checked<Vec3> {
    match vector.unit_or(Vec3::ZERO) {
        Vec3::ZERO => node.at.mistake("a direction cannot be zero; try [0, -1] for up"),
        unit => Ok(unit),
    }
}

table! {
    /// An image's opaque pixels.
    pub struct Stencil {
        /// Births fall on pixels whose alpha is at least a half.
        image: Image,
        /// The width that the image is scaled to. The default is its own.
        size: Option<f32> [0, BIG],
    }
    check check
}

impl Stencil {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.opaque_pixels().next().is_none() {
            return node
                .nearest("image")
                .at
                .mistake("this image has no opaque pixels for particles to be born on");
        }
        Ok(self)
    }

    pub fn opaque_pixels(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(self.image.0.pixels())
            .filter(|(_, pixel)| pixel[3] >= 128)
            .map(|(index, _)| index)
    }
}
