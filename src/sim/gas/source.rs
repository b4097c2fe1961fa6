//! What feeding particles give the gas: the levels in a rough ball round each, and its velocity.

use super::{
    field::{Block, CENTRES, Run, Shape, Slice, Span, Triple, WIDTH, mix},
    noise::Sheet,
    solver::LONGEST,
};
use crate::base::{
    math::{Vec3, clamp},
    simd::{Floats, load, splat, unit},
};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The most that noise adds to a ball's radius or takes from it, as a share.
const ROUGHNESS: f32 = 0.6;
/// The same for its heat and its fuel.
const HOT_BUMPS: f32 = 0.45;
const RICH_BUMPS: f32 = 1.0;
/// A smaller ball is widened to this many cells and weakened, so that it always touches a centre.
const LEAST_RADIUS: f32 = 0.9;
/// Cells over which a ball's edge fades.
const SOFTNESS: f32 = 1.4;

/// A particle at the start of a step. Lengths are the cloud's cells, from the corner of the box.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub position: Vec3,
    pub velocity: Vec3,
    pub radius: f32,
    /// Of smoke, heat and fuel.
    pub levels: [f32; 3],
    /// How fast the gas takes on its velocity, per second.
    pub grip: f32,
    /// Seconds until it dies.
    pub left: f32,
}

/// A source's way through a step, in the cells of one grid.
pub struct Stroke<'a> {
    source: &'a Source,
    from: Vec3,
    by: Vec3,
    radius: f32,
    /// What is left of a ball that was widened.
    strength: f32,
    cells: [Range<usize>; 3],
}

impl Source {
    /// It touches nothing further away than this in any step.
    pub fn reach(&self) -> f32 {
        self.radius * (1.0 + ROUGHNESS) + self.velocity.length() * LONGEST + 2.0 * SOFTNESS
    }

    /// For the cloud, unless it misses the box.
    pub fn fine_stroke(&self, shape: Shape, seconds: f32) -> Option<Stroke<'_>> {
        self.stroke(shape, seconds, 1.0, ROUGHNESS)
    }

    /// For the flow, whose grid is `shape`.
    pub fn coarse_stroke(&self, shape: Shape, seconds: f32) -> Option<Stroke<'_>> {
        self.stroke(shape, seconds, 0.5, 0.0).filter(|_| self.grip > 0.0)
    }

    fn stroke(&self, shape: Shape, seconds: f32, scale: f32, roughness: f32) -> Option<Stroke<'_>> {
        let (from, by) = (self.position * scale, self.velocity * (scale * seconds.min(self.left)));
        let radius = (self.radius * scale).max(LEAST_RADIUS);
        let (share, reach) =
            (self.radius * scale / radius, radius * (1.0 + roughness) + SOFTNESS / 2.0);
        let cells = [0, 1, 2].map(|axis| {
            let (start, end) = (from.to_array()[axis], (from + by).to_array()[axis]);
            let cell = |at: f32| clamp(at + 0.5, 0.0, shape.cells[axis] as f32) as usize;
            cell(start.min(end) - reach)..cell(start.max(end) + reach)
        });
        let is_inside = cells.iter().all(|cells| !cells.is_empty());
        is_inside.then_some(Stroke {
            source: self,
            from,
            by,
            radius,
            strength: share * share,
            cells,
        })
    }
}

impl Stroke<'_> {
    fn blocks(&self) -> Range<usize> {
        Span::of(self.cells[0].clone()).blocks()
    }

    /// A widened ball fills a share of what is left, so that many fine ones act as one large one.
    #[inline(always)]
    fn raise<S: Simd>(&self, level: Floats<S>, to: Floats<S>) -> Floats<S> {
        level + (to - level).max(0.0) * self.strength
    }

    /// From 0 to 1: how far within it the cells of a block are, if its radius is `radius` there.
    #[inline(always)]
    fn cover<S: Simd>(&self, index: usize, y: usize, z: usize, radius: Floats<S>) -> Floats<S> {
        let (Self { from, by, .. }, simd) = (self, radius.simd);
        let x = load(simd, &CENTRES) + ((index * WIDTH) as f32 - from.x);
        let (y, z) = (y as f32 + 0.5 - from.y, z as f32 + 0.5 - from.z);
        let along = unit((x * by.x + (y * by.y + z * by.z)) * (1.0 / (by.dot(*by) + 1e-6)));
        let (x, y, z) = (x - along * by.x, along * by.y - y, along * by.z - z);
        let distance = (x * x + y * y + z * z).sqrt();
        unit((radius - distance) * (1.0 / SOFTNESS) + 0.5)
    }
}

/// The levels that the strokes ask for at one z: in each cell, the greatest of any.
#[inline(always)]
pub fn supply<S: Simd>(simd: S, strokes: &[Stroke], z: usize, noise: Sheet) -> Slice {
    let strokes: Vec<_> = strokes.iter().filter(|stroke| stroke.cells[2].contains(&z)).collect();
    let height = strokes.iter().map(|stroke| stroke.cells[1].end).max().unwrap_or(0);
    let mut spans = vec![Span::EMPTY; height];
    for Stroke { cells: [xs, ys, _], .. } in &strokes {
        spans[ys.clone()].iter_mut().for_each(|span| *span = span.union(Span::of(xs.clone())));
    }
    let lines: Vec<_> = (0..height).map(|y| noise.line(y)).collect();
    let mut supply = Slice::zeros(spans);
    for stroke in strokes {
        let [smoke, heat, fuel] = stroke.source.levels;
        for y in stroke.cells[1].clone() {
            for (index, block) in stroke.blocks().zip(supply.blocks_mut(y, stroke.blocks())) {
                let bump = lines[y].part(simd, index, 0);
                let cover = stroke.cover(index, y, z, (bump * ROUGHNESS + 1.0) * stroke.radius);
                let [a, b, c] = block.load(simd);
                // The bumps are richer too, so they swell and glow, and the dents stay dark.
                *block = Block::of([
                    stroke.raise(a, cover * smoke),
                    stroke.raise(b, cover * heat * (bump * HOT_BUMPS + 1.0)),
                    stroke.raise(c, cover * fuel * (bump * RICH_BUMPS + 1.0)),
                ]);
            }
        }
    }
    supply
}

/// What the sources over a block of the flow do to it.
#[derive(Clone, Copy, Default)]
pub struct Pull {
    /// The sum of their velocities times their grips, and of their grips.
    sum: Block,
    total: Run,
    /// The strongest grip, which is that of them all, so that their number does not matter.
    grip: Run,
}

impl Pull {
    /// Draws `velocity` towards the mean of theirs.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, mut velocity: Triple<S>, seconds: f32) -> Triple<S> {
        let simd = velocity[0].simd;
        let grip = self.grip.load(simd) * seconds;
        let (share, scale) =
            (grip / (grip + 1.0), splat(simd, 1.0) / (self.total.load(simd) + 1e-12));
        for (axis, part) in velocity.iter_mut().enumerate() {
            *part = mix(*part, self.sum.part(simd, axis) * scale, share);
        }
        velocity
    }
}

/// For each block of the flow at one z. It is empty if no stroke is there.
#[inline(always)]
pub fn pulls<S: Simd>(simd: S, strokes: &[Stroke], shape: Shape, z: usize) -> Vec<Pull> {
    let mut pulls = Vec::new();
    for stroke in strokes.iter().filter(|stroke| stroke.cells[2].contains(&z)) {
        pulls.resize(shape.slice(), Pull::default());
        let Source { velocity, grip, .. } = *stroke.source;
        for y in stroke.cells[1].clone() {
            for index in stroke.blocks() {
                let grip = stroke.cover(index, y, z, splat(simd, stroke.radius))
                    * (stroke.strength * grip);
                let pull = &mut pulls[y * shape.across + index];
                let [x, y, z] = pull.sum.load(simd);
                *pull = Pull {
                    sum: Block::of([
                        x + grip * velocity.x,
                        y + grip * velocity.y,
                        z + grip * velocity.z,
                    ]),
                    total: Run::of(pull.total.load(simd) + grip),
                    grip: Run::of(pull.grip.load(simd).max(grip)),
                };
            }
        }
    }
    pulls
}
