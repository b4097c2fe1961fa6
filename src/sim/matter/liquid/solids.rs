//! The walls as the grid sees them, sampled a tile at a time where there is liquid.
//!
//! A face is open for the share of it that is outside every wall, so liquid runs smoothly down a
//! slope. A wall that is thinner than a cell can slip between the corners, so a face is also shut
//! if its two cells cannot see each other.

use super::{
    grid::{CHUNK, ChunkSet, Window},
    wall::{CLEARANCE, Wall, WallSet},
};
use crate::{
    base::{
        cache_lines::Aligned,
        math::{Vec3, clamp, larger, smaller, vec3},
    },
    sim::placed::Surface,
};
use std::array::from_fn;

/// Rows of a tile, which is a chunk wide.
const ROWS: usize = 8;
/// Cells beyond which a distance is not told apart.
pub const FAR: f32 = 4.0;
/// From a tile's centre to anything that can matter to it.
const REACH: f32 = 11.0 + FAR;

pub struct Solids {
    window: Window,
    /// By face: the share of it that is open; the nearest wall's velocity through it; and, if it is
    /// shut, how squarely it lies along that wall.
    pub open: [Aligned; 2],
    pub velocity: [Aligned; 2],
    pub squareness: [Aligned; 2],
    /// By cell: from its centre to the nearest wall, and the same less what that wall may move.
    pub distance: Aligned,
    pub leeway: Aligned,
    /// The mass that it has when it is full, and when the far side of a thin wall is full too.
    pub room: Aligned,
    pub most_mass: Aligned,
    /// By tile: whether it is sampled, from still walls alone.
    is_settled: Vec<bool>,
    /// By tile: the walls that are near it.
    near: Vec<WallSet>,
    marks: ChunkSet,
    tiles: Vec<usize>,
}

impl Solids {
    pub fn new(window: Window) -> Self {
        let field = || Aligned::new(window.cells());
        Self {
            window,
            open: [field(), field()],
            velocity: [field(), field()],
            squareness: [field(), field()],
            distance: field(),
            leeway: field(),
            room: field(),
            most_mass: field(),
            is_settled: vec![false; window.cells() / (CHUNK * ROWS)],
            near: vec![WallSet::ALL; window.cells() / (CHUNK * ROWS)],
            marks: ChunkSet::new(window.cells() / ROWS),
            tiles: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        self.is_settled.fill(false);
    }

    /// The walls that a particle in the window can meet in a move that is shorter than [`FAR`].
    pub fn walls_near(&self, point: Vec3) -> WallSet {
        self.near
            [point.y as usize / ROWS * (self.window.size[0] / CHUNK) + point.x as usize / CHUNK]
    }

    /// Brings the tiles of these chunks up to date, and all the tiles beside those.
    pub fn sample(&mut self, chunks: &[usize], walls: &[Wall]) {
        let [width, height] = self.window.size;
        for &at in chunks {
            let (band, column) = (at as u32 / (width * ROWS) as u32, at as u32 % width as u32);
            self.marks.add(band as usize * width + column as usize);
        }
        let mut tiles = std::mem::take(&mut self.tiles);
        self.marks.drain(&mut tiles);
        for &tile in &tiles {
            for middle in [tile.wrapping_sub(width), tile, tile + width] {
                let row = [middle.wrapping_sub(CHUNK), middle, middle.wrapping_add(CHUNK)];
                let inside = row.into_iter().filter(|&tile| tile < width * height / ROWS);
                inside.for_each(|tile| self.marks.add(tile));
            }
        }
        self.marks.drain(&mut tiles);
        let has_movers = walls.iter().any(Wall::moves);
        for &tile in &tiles {
            let is_settled = self.is_settled[tile / CHUNK];
            if is_settled && !has_movers {
                continue;
            }
            let corner = [tile % width, tile / width * ROWS];
            let centre = vec3((corner[0] + CHUNK / 2) as f32, (corner[1] + ROWS / 2) as f32, 0.0);
            let is_near = |wall: &Wall| leeway(wall.surface(centre)) < REACH;
            let is_stirred = walls.iter().filter(|wall| wall.moves()).any(is_near);
            if is_stirred || !is_settled {
                let (places, near): (Vec<usize>, Vec<Wall>) =
                    walls.iter().copied().enumerate().filter(|(_, wall)| is_near(wall)).unzip();
                self.near[tile / CHUNK] = WallSet::of(&places);
                self.sample_tile(corner, &Nearby(&near));
                self.is_settled[tile / CHUNK] = !is_stirred;
            }
        }
        self.tiles = tiles;
    }

    fn sample_tile(&mut self, [left, top]: [usize; 2], walls: &Nearby) {
        let point = |x: usize, y: usize| vec3((left + x) as f32, (top + y) as f32, 0.0);
        let corners: [[f32; CHUNK + 1]; ROWS + 1] =
            from_fn(|y| from_fn(|x| walls.nearest(point(x, y)).distance));
        // These begin a cell before the tile.
        let centres: [[(Vec3, Surface); CHUNK + 1]; ROWS + 1] = from_fn(|y| {
            from_fn(|x| point(x, y) - vec3(0.5, 0.5, 0.0)).map(|at| (at, walls.nearest(at)))
        });
        for (y, x) in (0..ROWS).flat_map(|y| (0..CHUNK).map(move |x| (y, x))) {
            let (at, own) = ((top + y) * self.window.size[0] + left + x, centres[y + 1][x + 1]);
            let (centre, near) = own;
            self.distance[at] = near.distance;
            self.leeway[at] = walls.leeway(centre, near);
            let mut most = room(near.distance) + walls.room_beyond(centre, near);
            let around =
                [corners[y][x], corners[y][x + 1], corners[y + 1][x], corners[y + 1][x + 1]];
            if is_in_a_corner(near, around) {
                most = smaller(most, walls.sampled_room(centre));
            }
            (self.room[at], self.most_mass[at]) = (smaller(room(near.distance), most), most);
            let sides = [
                (corners[y + 1][x], centres[y + 1][x], vec3(0.5, 0.0, 0.0)),
                (corners[y][x + 1], centres[y][x + 1], vec3(0.0, 0.5, 0.0)),
            ];
            for (axis, (other_corner, before, back)) in sides.into_iter().enumerate() {
                let mut open = share_outside(corners[y][x], other_corner);
                if open > 0.0 && !walls.can_see(before, own) {
                    open = 0.0;
                }
                let is_cut = open < 1.0 && near.distance > -2.0;
                let wall = if is_cut { walls.nearest(centre - back) } else { near };
                let facing = wall.normal.to_array()[axis];
                self.open[axis][at] = open;
                self.velocity[axis][at] = wall.velocity.to_array()[axis];
                self.squareness[axis][at] = clamp((facing * facing - 0.6) * 3.0, 0.0, 1.0);
            }
        }
    }
}

/// The walls that can matter to one tile.
struct Nearby<'a>(&'a [Wall<'a>]);

impl Nearby<'_> {
    fn nearest(&self, point: Vec3) -> Surface {
        let none = Surface { distance: FAR, normal: Vec3::ZERO, velocity: Vec3::ZERO };
        let surfaces = self.0.iter().map(|wall| wall.surface(point));
        surfaces.fold(none, |best, next| if next.distance < best.distance { next } else { best })
    }

    fn leeway(&self, point: Vec3, nearest: Surface) -> f32 {
        let movers = self.0.iter().filter(|wall| wall.moves());
        movers.map(|wall| leeway(wall.surface(point))).fold(nearest.distance, smaller)
    }

    /// The share of a cell's tent of weights that reaches through the nearest wall.
    fn room_beyond(&self, centre: Vec3, near: Surface) -> f32 {
        if near.distance.abs() >= 1.0 {
            return 0.0;
        }
        let behind = self.nearest(centre - near.normal * (near.distance + 1.0));
        let is_through = behind.distance > 0.0 && behind.normal.dot(near.normal) < -0.5;
        if is_through { room(behind.distance - near.distance - 1.0) } else { 0.0 }
    }

    /// The share of a cell's tent of weights that is outside every wall, from sixteen points.
    fn sampled_room(&self, centre: Vec3) -> f32 {
        const TENT: [(f32, f32); 4] =
            [(-0.75, 0.125), (-0.25, 0.375), (0.25, 0.375), (0.75, 0.125)];
        let mut room = 0.0;
        for (y, down) in TENT {
            for (x, across) in TENT {
                let distance = self.nearest(centre + vec3(x, y, 0.0)).distance;
                room += across * down * clamp(0.5 + 2.0 * distance, 0.0, 1.0);
            }
        }
        room
    }

    /// Whether no wall lies between two cells, each seen from where a particle could be.
    fn can_see(&self, from: (Vec3, Surface), to: (Vec3, Surface)) -> bool {
        if from.1.distance + to.1.distance > 1.01 {
            return true;
        }
        let outside = |(centre, near): (Vec3, Surface)| {
            centre + near.normal * larger(CLEARANCE - near.distance, 0.0)
        };
        let (from, way) = (outside(from), outside(to) - outside(from));
        let (length, mut gone) = (way.length(), 0.0);
        // A point that one wall pushed into another, as in a corner, tells nothing.
        if [from, from + way].iter().any(|&end| self.nearest(end).distance < 0.02) {
            return true;
        }
        while gone < length {
            let distance = self.nearest(from + way * (gone / length)).distance;
            if distance < 0.02 {
                return false;
            }
            gone += distance;
        }
        true
    }
}

fn leeway(surface: Surface) -> f32 {
    surface.distance - 1.5 * surface.velocity.length()
}

/// Whether a cell has less room than its nearest wall alone would leave, by the distances at its
/// corners, row by row. It would seem too empty to be wet, and the liquid would rush at it for ever.
fn is_in_a_corner(near: Surface, corners: [f32; 4]) -> bool {
    let offsets = [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)];
    let is_nearer = |((x, y), distance): ((f32, f32), f32)| {
        distance < near.distance + near.normal.dot(vec3(x, y, 0.0)) - 0.15
    };
    near.distance.abs() < 1.0 && offsets.into_iter().zip(corners).any(is_nearer)
}

/// Of a face whose ends are these distances from a wall. One that lies on the surface is shut.
fn share_outside(first: f32, second: f32) -> f32 {
    let (low, high) = (smaller(first, second) - 1e-3, larger(first, second) - 1e-3);
    let share = if low > 0.0 { 1.0 } else { high / (high - low) };
    if high > 0.0 && share > 0.02 { share } else { 0.0 }
}

/// The share of a cell's tent of weights that is outside a flat wall at this distance.
fn room(distance: f32) -> f32 {
    let beyond = 1.0 - smaller(distance.abs(), 1.0);
    if distance > 0.0 { 1.0 - 0.5 * beyond * beyond } else { 0.5 * beyond * beyond }
}
