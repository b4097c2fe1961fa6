//! The shapes of colliders, each about its own origin.

use crate::{
    base::{
        contour,
        drawing::Silhouette,
        limits,
        math::{Vec3, vec3},
        polygon::{self, Extent, Polygon},
    },
    scene::{
        area::unit,
        context::{Context, Image},
        document::{Checked, Node},
        figure::Outline,
        stencil::{ink_of_image, ink_of_path, ink_of_text},
        text::Text,
    },
};
use std::ops::Range;

/// Pixels by which an outline may stray from the curve that it stands for.
const TOLERANCE: f32 = 0.1;

variants! {
    /// The collider's shape. A particle that is born inside one passes out of it.
    pub enum Shape by "shape" {
        /// An endless wall or floor, through the position.
        Plane(Plane) = "plane",
        /// A solid box.
        Box(Cuboid) = "box",
        /// A solid circle; in 3D, a ball.
        Circle(Ball) = "circle",
        /// A target that takes in whatever passes near it.
        Point(Target) = "point",
        /// A grid of solid squares, whose top-left corner is the position.
        Tiles(TileMap) = "tiles",
        /// A solid with straight sides.
        Polygon(Corners) = "polygon",
        /// What is at least half opaque in an image.
        Image(Cutout) = "image",
        /// The ink of a text, where a drawn text with the same keys has it.
        Text(Inscription) = "text",
        /// What an SVG path covers, with the middle of its box on the position.
        Path(Curved) = "path",
    }
}

table! {
    /// An endless wall.
    pub struct Plane {
        /// The way that the open side faces.
        normal: Vec3 = "[0, -1]",
    }
    check check
}

impl Plane {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { normal: unit(self.normal, node.nearest("normal"))? })
    }
}

table! {
    /// A solid box.
    pub struct Cuboid {
        /// Width and height, and a depth, without which it is endlessly deep.
        size: Vec3 [0, BIG],
    }
}

table! {
    /// A solid circle.
    pub struct Ball {
        /// The diameter.
        size: f32 [0.001, BIG],
    }
}

table! {
    /// A point that stops what comes near.
    pub struct Target {
        /// The width of the stream that it takes in.
        size: f32 [0.001, BIG] = "16",
    }
}

table! {
    /// A grid of solid squares.
    pub struct TileMap {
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

    fn outline(&self) -> Vec<Vec<Vec3>> {
        let runs = self.runs();
        let is_solid = |[x, y]: contour::Cell| {
            let Some(runs) = runs.get(y as usize).filter(|_| x >= 0) else { return false };
            let run = runs.get(runs.partition_point(|run| run.end <= x as u32));
            run.is_some_and(|run| run.start <= x as u32)
        };
        let mut cells = (0..)
            .zip(&runs)
            .flat_map(|(y, runs)| runs.iter().cloned().flatten().map(move |x| [x as i32, y]));
        let mut loops = contour::of_squares(&mut cells, &is_solid);
        loops.iter_mut().flatten().for_each(|corner| *corner = *corner * self.tile_size);
        loops
    }
}

table! {
    /// A polygon.
    pub struct Corners {
        /// The corners in order, either way round, as offsets from the position. The last is joined
        /// to the first, and no two sides may cross.
        points: Vec<[f32; 2]>,
    }
    check check
}

impl Corners {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        let at = node.nearest("points").at;
        if !(3..=limits::CORNERS).contains(&self.points.len()) {
            let most = limits::CORNERS;
            return at.mistake(format!(
                "a polygon needs 3 to {most} `points`, such as [[0, 0], [100, 0], [50, 80]]"
            ));
        }
        if let Some(Vec3 { x, y, .. }) = Polygon::new([self.clockwise()]).crossing() {
            return at.mistake(format!(
                "two sides of this polygon cross at [{x:.0}, {y:.0}]; list the `points` in order \
                 round it"
            ));
        }
        if polygon::winding(&self.clockwise()) < 1e-6 {
            return at.mistake("these `points` enclose nothing; for a thin wall, turn a box");
        }
        Ok(self)
    }

    fn clockwise(&self) -> Vec<Vec3> {
        let mut corners: Vec<_> = self.points.iter().map(|&[x, y]| vec3(x, y, 0.0)).collect();
        if polygon::winding(&corners) < 0.0 {
            corners.reverse();
        }
        corners
    }
}

table! {
    /// The shape of an image.
    pub struct Cutout {
        /// Its pixels whose alpha is at least a half are solid. Of an animation, the first frame's.
        image: Image,
        /// The width that it is scaled to. The default is its own.
        size: Option<f32> [0.001, BIG],
    }
}

table! {
    /// The shape of a text.
    pub struct Inscription {
        /// The width that it is scaled to. The default is its own.
        size: Option<f32> [0.001, BIG],
        ..text: Text,
    }
}

table! {
    /// The shape of a path.
    pub struct Curved {
        /// The width that it is scaled to. The default is its own.
        size: Option<f32> [0.001, BIG],
        ..outline: Outline,
    }
}

impl Shape {
    /// The outline of a shape that is traced from a picture.
    pub(super) fn traced(&self, node: &Node) -> Checked<Option<Vec<Vec<Vec3>>>> {
        let (key, ink, width, size) = match self {
            Self::Image(it) => ("image", ink_of_image(&it.image), it.image.width(), it.size),
            Self::Text(it) => ("text", ink_of_text(&it.text), it.text.whole.width, it.size),
            Self::Path(it) => ("path", ink_of_path(&it.outline), it.outline.figure.width, it.size),
            _ => return Ok(None),
        };
        let at = node.nearest(key).at;
        let Silhouette { pixels, corner: [left, top], step } = ink.or_else(|exhausted| {
            at.mistake(exhausted.error("this collider", "use fewer such colliders").to_string())
        })?;
        let scale = size.map_or(1.0, |size| size / width);
        // A pixel says no more than to about a tenth of itself where its edge is.
        let tolerance = (TOLERANCE / (step * scale)).max(0.1);
        let Some(mut loops) = contour::of_alpha(&pixels, tolerance, limits::OUTLINE) else {
            return at.mistake(format!(
                "this outline is longer than the limit of {} pixels; use a smaller or plainer {key}",
                limits::OUTLINE
            ));
        };
        if loops.is_empty() {
            return at.mistake(format!("this {key} has no opaque pixels for particles to hit"));
        }
        let corner = vec3(left, top, 0.0);
        loops.iter_mut().flatten().for_each(|point| *point = (*point * step + corner) * scale);
        Ok(Some(loops))
    }

    /// The outline in the plane of any other shape that has one.
    pub(super) fn outline(&self) -> Vec<Vec<Vec3>> {
        match self {
            Self::Box(Cuboid { size }) => {
                vec![Extent::of(*size * -0.5).with(Extent::of(*size * 0.5)).corners().into()]
            }
            Self::Circle(Ball { size }) => {
                // A side of a turn / n strays by (π / n)² / 2 of the radius.
                let sides = std::f32::consts::PI * (size / 4.0 / (TOLERANCE / 2.0)).sqrt();
                let sides = (sides as u32).clamp(32, 4096).next_multiple_of(4);
                let corner = |n| Vec3::heading(n as f32 / sides as f32) * (size / 2.0);
                vec![(0..sides).map(corner).collect()]
            }
            Self::Tiles(map) => map.outline(),
            Self::Polygon(corners) => vec![corners.clockwise()],
            _ => Vec::new(),
        }
    }
}
