//! The gravity at each body of a tree, after Barnes and Hut.
//!
//! A group of near bodies walks the tree once. It lists the cells that are small and far enough to
//! stand for their bodies, and the bodies of the rest. Most such cells are far from the whole district
//! that the group is in, and a lattice over the district takes their pull for all its groups at once.

use super::{
    lattice::Lattice,
    sources::Sources,
    tree::{Cell, GROUP, Tree},
};
use crate::base::{extent::Extent, math::larger, rounding::nearest};
use fearless_simd::Level;
use rayon::prelude::*;

/// A cell stands for its bodies if its radius is within this share of its distance: from a district,
/// from a group in a flat district, or from one in a round district. The pulls in an even disc cancel
/// the most, and these keep 99 in 100 of them within 0.5%.
const FAR_OPENING: f32 = 0.25;
const FLAT_OPENING: f32 = 0.27;
const ROUND_OPENING: f32 = 0.45;
/// Or within this share of the softening, however near it is.
const BLUR: f32 = 0.15;
/// Up to this many bodies, summing every pair is about as quick.
const FEW: usize = 1024;
/// The most bodies in a district.
const DISTRICT: usize = 512;
/// Half a wrapped canvas away, a pull changes sides. A cell may lie across that line, as a group sees
/// it, if its radius is within this share of the canvas.
const SEAM: f32 = 1.0 / 128.0;

#[derive(Clone, Copy)]
pub struct Law {
    /// Above 0.
    pub softening: f32,
    /// 2 if every z is the same, and else 3.
    pub axes: usize,
    /// The length of each axis that wraps, or 0. There a body pulls by the shorter way.
    pub wrap: [f32; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pull {
    pub acceleration: [f32; 3],
    /// How much that changes over one pixel: the square of the rate at which orbits there turn.
    pub tide: f32,
}

/// Gives the pull on each of the tree's bodies, in their order there.
pub fn pulls(tree: &mut Tree, law: Law, level: Level, out: &mut Vec<Pull>) {
    out.clear();
    out.resize(tree.bodies.len(), Pull::default());
    for sign in [1.0, -1.0] {
        if !tree.bodies.iter().any(|body| body.mass * sign > 0.0) {
            continue;
        }
        if tree.bodies.len() <= FEW {
            let mut all = Sources::new(sign);
            all.add_bodies(&tree.bodies);
            let shares = tree.bodies.par_chunks(4 * GROUP).zip(out.par_chunks_mut(4 * GROUP));
            shares.for_each(|(bodies, out)| all.pull(bodies, law, level, out));
            continue;
        }
        tree.weigh(sign);
        let (tree, mut districts, mut rest) = (&*tree, Vec::new(), &mut out[..]);
        tree.walk(0, |_, cell| {
            let bodies = cell.bodies(&tree.bodies);
            if bodies.len() <= DISTRICT {
                districts.push((cell, rest.split_off_mut(..bodies.len()).expect("one each")));
            }
            bodies.len() > DISTRICT
        });
        districts.into_par_iter().for_each_init(
            || Sources::new(sign),
            |sources, (cell, out)| pull_district(tree, cell, law, level, sources, out),
        );
    }
}

fn pull_district(
    tree: &Tree,
    own: &Cell,
    law: Law,
    level: Level,
    sources: &mut Sources,
    out: &mut [Pull],
) {
    let bodies = own.bodies(&tree.bodies);
    let opening = if own.is_round() { ROUND_OPENING } else { FLAT_OPENING };
    let extent = Extent::of(bodies.iter().map(|body| body.position));
    // A cubic fits the pull of what is at least the longest side away.
    let clearance = extent.sides().into_iter().fold(0.0, larger);
    let (district, mut near) = (Viewpoint::new(&extent, FAR_OPENING, law), Vec::new());
    sources.clear();
    tree.walk(0, |index, cell| {
        let sight = district.sight(cell);
        let is_clear = sight.gap + law.softening * law.softening >= clearance * clearance;
        if cell.mass == 0.0 {
            return false;
        } else if sight.is_small && is_clear && sight.is_on_one_side {
            sources.cells.push(*cell);
        } else if sight.is_small
            || cell.span() == 1
            || sight.gap.sqrt() + cell.reach.sqrt() < clearance
        {
            near.push(index);
        } else {
            return true;
        }
        false
    });
    Lattice::new(&extent, sources, law, level).pull(bodies, law, level, out);
    for (group, out) in bodies.chunks(GROUP).zip(out.chunks_mut(GROUP)) {
        let extent = Extent::of(group.iter().map(|body| body.position));
        let viewpoint = Viewpoint::new(&extent, opening, law);
        sources.clear();
        for &root in &near {
            tree.walk(root, |_, cell| {
                if cell.mass == 0.0 {
                    return false;
                }
                let Sight { is_small, is_on_one_side, .. } = viewpoint.sight(cell);
                if is_small && (is_on_one_side || cell.reach < viewpoint.seam) {
                    sources.cells.push(*cell);
                    return false;
                }
                if cell.span() == 1 {
                    sources.add_bodies(cell.bodies(&tree.bodies));
                }
                true
            });
        }
        sources.pull(group, law, level, out);
    }
}

/// A box of bodies that cells are seen from.
struct Viewpoint {
    middle: [f32; 3],
    half: [f32; 3],
    wrap: [f32; 2],
    /// Squared: the opening, and the radii that [`BLUR`] and [`SEAM`] allow.
    opening: f32,
    blur: f32,
    seam: f32,
}

struct Sight {
    /// The squared distance from the box to the cell's centre.
    gap: f32,
    /// Whether it looks small enough to stand for its bodies.
    is_small: bool,
    /// Whether all of it pulls all of the box the same way round a canvas that wraps.
    is_on_one_side: bool,
}

impl Viewpoint {
    fn new(extent: &Extent, opening: f32, Law { softening, wrap, .. }: Law) -> Self {
        let [opening, blur, seam] = [opening, BLUR * softening, SEAM * larger(wrap[0], wrap[1])]
            .map(|length| length * length);
        Self {
            middle: extent.middle(),
            half: extent.sides().map(|side| 0.5 * side),
            wrap,
            opening,
            blur,
            seam,
        }
    }

    #[inline(always)]
    fn sight(&self, cell: &Cell) -> Sight {
        let (mut gap, mut is_on_one_side) = (0.0, true);
        for axis in 0..3 {
            let mut way = cell.centre[axis] - self.middle[axis];
            if let Some(&length) = self.wrap.get(axis).filter(|&&length| length > 0.0) {
                way -= nearest(way / length) * length;
                let room = 0.5 * length - way.abs() - self.half[axis];
                is_on_one_side &= room > 0.0 && cell.reach < room * room;
            }
            let outside = larger(way.abs() - self.half[axis], 0.0);
            gap += outside * outside;
        }
        Sight { gap, is_small: cell.reach < self.opening * gap + self.blur, is_on_one_side }
    }
}
