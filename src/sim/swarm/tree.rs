//! Bodies in a k-d tree, whose every cell knows its mass and how that is spread.
//!
//! Cuts follow the bodies and not a grid, so one that has run far away costs the others no detail,
//! and bodies on one point need no case of their own. Each cut leaves whole vectors of bodies on one
//! side. Cells are listed parents first, so a walk needs no stack.

use crate::base::{
    extent::Extent,
    math::{Vec3, larger},
    pool::both,
};

/// Bodies in a cell that is not cut.
pub const LEAF: usize = 16;
/// Bodies that walk the tree together. Each such run is one cell.
pub const GROUP: usize = 4 * LEAF;
/// Bodies that are worth a thread's while.
const SHARE: usize = 2048;
/// Neither side of a cut has less than one part in this many, which bounds the depth.
const LOPSIDED: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub position: [f32; 3],
    pub mass: f32,
    /// Its place before the tree was built.
    pub index: u32,
}

impl Body {
    /// A tree holds one sign of mass at a time, since a mixture has no centre.
    #[inline(always)]
    pub fn mass_of(&self, sign: f32) -> f32 {
        larger(self.mass * sign, 0.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Cell {
    /// Of its mass.
    pub centre: [f32; 3],
    pub mass: f32,
    /// The squared distance from the centre to its furthest mass.
    pub reach: f32,
    first: u32,
    count: u32,
    /// The covariance of its mass: xx, yy, zz, xy, xz and yz.
    pub spread: [f32; 6],
}

impl Cell {
    #[inline(always)]
    pub fn bodies<'a>(&self, all: &'a [Body]) -> &'a [Body] {
        &all[self.first as usize..][..self.count as usize]
    }

    /// The cells that it and all within it take up.
    #[inline(always)]
    pub fn span(&self) -> usize {
        cells_for(self.count as usize)
    }

    /// Whether its mass is more than about a quarter as thick as it is wide, whichever way it lies.
    pub fn is_round(&self) -> bool {
        let mean = larger((self.spread[0] + self.spread[1] + self.spread[2]) / 3.0, 1e-12);
        let [xx, yy, zz, xy, xz, yz] = self.spread.map(|part| part / mean);
        xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz) > 0.25
    }

    /// Takes in the spread of a `share` of its mass, about `centre`.
    #[inline(always)]
    fn widen(&mut self, centre: [f32; 3], spread: [f32; 6], share: f32) {
        let Vec3 { x, y, z } = Vec3::from(centre) - self.centre.into();
        for (part, shift) in [x * x, y * y, z * z, x * y, x * z, y * z].into_iter().enumerate() {
            self.spread[part] += (spread[part] + shift) * share;
        }
    }

    /// Becomes the sum of some parts, each a mass, its centre and its spread.
    #[inline(always)]
    fn sum(&mut self, parts: impl Iterator<Item = (f32, [f32; 3], [f32; 6])> + Clone) {
        let parts = parts.filter(|&(mass, ..)| mass > 0.0);
        (self.mass, self.spread) = (parts.clone().map(|(mass, ..)| mass).sum(), [0.0; 6]);
        let Some((_, origin, _)) = parts.clone().next() else { return };
        // From one of them, so that what is all on one point has its centre exactly there.
        let (origin, mut shift, per_mass) = (Vec3::from(origin), Vec3::ZERO, 1.0 / self.mass);
        for (mass, centre, _) in parts.clone() {
            shift += (Vec3::from(centre) - origin) * (mass * per_mass);
        }
        self.centre = (origin + shift).to_array();
        parts.for_each(|(mass, centre, spread)| self.widen(centre, spread, mass * per_mass));
    }
}

#[inline(always)]
fn cells_for(bodies: usize) -> usize {
    2 * bodies.div_ceil(LEAF) - 1
}

#[derive(Default)]
pub struct Tree {
    pub bodies: Vec<Body>,
    pub cells: Vec<Cell>,
}

impl Tree {
    /// Sorts the bodies into cells. There must be some. They may then move a little, at no cost
    /// but time.
    pub fn arrange(&mut self) {
        self.cells.resize(cells_for(self.bodies.len()), Cell::default());
        arrange(&mut self.bodies, &mut self.cells, 0);
    }

    /// Visits the cell numbered `root`, and the halves of each cell for which `opens` says so.
    #[inline(always)]
    pub fn walk<'a>(&'a self, root: usize, mut opens: impl FnMut(usize, &'a Cell) -> bool) {
        let (mut next, end) = (root, root + self.cells[root].span());
        while next < end {
            let cell = &self.cells[next];
            next += if opens(next, cell) { 1 } else { cell.span() };
        }
    }

    /// Gives each cell the mass of one sign that is now in it.
    pub fn weigh(&mut self, sign: f32) {
        weigh(&self.bodies, &mut self.cells, sign);
    }
}

fn arrange(bodies: &mut [Body], cells: &mut [Cell], first: usize) {
    let count = bodies.len();
    (cells[0].first, cells[0].count) = (first as u32, count as u32);
    if count <= LEAF {
        // Which bodies a selection puts on each side is settled, and their order there is not.
        return bodies.sort_unstable_by_key(|body| body.index);
    }
    let extent = Extent::of(bodies.iter().map(|body| body.position));
    let sides = extent.sides();
    let axis = (1..3).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
    let (middle, unit) = (extent.middle()[axis], if count > GROUP { GROUP } else { LEAF });
    let below = match sides[axis] > 0.0 {
        true => bodies.iter().filter(|body| body.position[axis] < middle).count(),
        false => count / 2,
    };
    let (units, least) = (count.div_ceil(unit), count.div_ceil(unit * LOPSIDED));
    let cut = ((below + unit / 2) / unit).clamp(least, units - least) * unit;
    bodies.select_nth_unstable_by_key(cut, |body| rank(body.position[axis], body.index));
    let (left, right) = bodies.split_at_mut(cut);
    let (left_cells, right_cells) = cells[1..].split_at_mut(cells_for(cut));
    both(count > SHARE, &mut || arrange(left, left_cells, first), &mut || {
        arrange(right, right_cells, first + cut)
    });
}

/// Rises with `place`, and then with `index`.
#[inline(always)]
fn rank(place: f32, index: u32) -> u64 {
    let bits = place.to_bits();
    let flip = (bits.cast_signed() >> 31).cast_unsigned() | 1 << 31;
    u64::from(bits ^ flip) << 32 | u64::from(index)
}

fn weigh(all: &[Body], cells: &mut [Cell], sign: f32) {
    let (cell, within) = cells.split_first_mut().expect("a tree has a root");
    let bodies = cell.bodies(all);
    if let Some(span) = within.first().map(Cell::span) {
        let (left, right) = within.split_at_mut(span);
        both(bodies.len() > SHARE, &mut || weigh(all, left, sign), &mut || weigh(all, right, sign));
        cell.sum([left[0], right[0]].iter().map(|half| (half.mass, half.centre, half.spread)));
    } else {
        cell.sum(bodies.iter().map(|body| (body.mass_of(sign), body.position, [0.0; 6])));
    }
    cell.reach = bodies.iter().fold(0.0, |reach, body| {
        let way = Vec3::from(body.position) - cell.centre.into();
        larger(reach, if body.mass * sign > 0.0 { way.dot(way) } else { 0.0 })
    });
}
