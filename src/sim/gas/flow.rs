//! The air's motion, and the projection that leaves it no divergence but the swelling of fire.
//!
//! The motion is kept at the centres of the cells, where its three parts can share one advection.
//! It is averaged onto the faces, where the projection is exact, and those carry everything.

use super::{
    cloud::Cloud,
    field::{Block, Run, Slice, Span, Triple, greatest, tidy},
    setup::Setup,
    solids::Solids,
    source::Source,
    stir::{Push, Pushes, Stir},
    velocity::{Velocity, leftward, rightward},
};
use crate::base::{
    math::larger,
    simd::{dispatch, splat},
};
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::sync::Arc;

/// The share of the last step's pressure that an obstacle braces itself against.
///
/// The projection knows nothing of obstacles, and would push air through them. So their faces start
/// with the opposite of what it did last time, and it leaves them nearly still.
const BRACING: f32 = 0.95;

#[derive(Clone)]
pub struct Flow {
    /// At the centres, without what carries the air.
    motion: Vec<Slice>,
    pub velocity: Arc<Velocity>,
    /// The greatest speed along any axis.
    pub speed: f32,
    stirred: Vec<Block>,
    /// The outflow that each cell is to have.
    pub swelling: Vec<Run>,
    pressure: Vec<Run>,
}

/// What the scene does to the air, besides feeding it.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub pushes: Option<Arc<Pushes>>,
    pub solids: Option<Arc<Solids>>,
}

impl Flow {
    /// For each of its blocks.
    pub const BYTES: usize = 3 * size_of::<Block>() + 2 * size_of::<Run>();

    pub fn still(Setup { coarse, config, .. }: &Setup) -> Self {
        let [width, height, depth] = coarse.cells;
        Self {
            motion: vec![Slice::zeros(vec![Span::of(0..width); height]); depth],
            velocity: Arc::new(Velocity::still(*coarse, config.corner, config.cell)),
            speed: 0.0,
            stirred: vec![Block::ZERO; coarse.blocks()],
            swelling: vec![Run::default(); coarse.blocks()],
            pressure: vec![Run::default(); coarse.blocks()],
        }
    }

    /// Becomes the flow of the `seconds` that follow the scene time `start`.
    pub fn step(
        &mut self,
        setup: &Setup,
        cloud: &Cloud,
        sources: &[Source],
        surroundings: &Surroundings,
        (start, seconds): (f64, f32),
    ) {
        let Self { motion, velocity, speed, stirred, swelling, pressure } = self;
        let pushes = surroundings.pushes.as_ref().map(|pushes| &pushes.blocks[..]);
        Stir { setup, cloud, motion, velocity, sources, pushes, start, seconds }
            .run(stirred, swelling);
        let (velocity, size) = (Arc::make_mut(velocity), setup.coarse.slice());
        let projection =
            Projection { setup, stirred, pushes, solids: surroundings.solids.as_deref() };
        velocity.faces.par_chunks_mut(size).enumerate().for_each(|(z, faces)| {
            dispatch!(setup.level, simd => projection.spread(simd, pressure, z, faces));
        });
        setup.poisson.solve(setup.level, pressure, &|z, out| {
            dispatch!(setup.level, simd => excess(simd, velocity, &swelling[z * size..], z, out));
        });
        let slices = velocity.faces.par_chunks_mut(size).zip(motion).enumerate();
        let speeds = slices.map(|(z, (faces, motion))| {
            dispatch!(setup.level, simd => projection.apply(simd, pressure, z, faces, &mut motion.blocks))
        });
        *speed = speeds.reduce(|| 0.0, larger);
    }
}

/// How much more flows out of each cell at one z than is to.
#[inline(always)]
fn excess<S: Simd>(simd: S, velocity: &Velocity, swelling: &[Run], z: usize, out: &mut [Run]) {
    let across = velocity.shape.across;
    for (y, (out, swelling)) in out.chunks_mut(across).zip(swelling.chunks(across)).enumerate() {
        for (index, (out, swelling)) in out.iter_mut().zip(swelling).enumerate() {
            let [[a, b, c], [d, e, f]] = velocity.sides(simd, index, y, z);
            *out = Run::of((d - a) + (e - b) + (f - c) - swelling.load(simd));
        }
    }
}

struct Projection<'a> {
    setup: &'a Setup,
    stirred: &'a [Block],
    pushes: Option<&'a [Push]>,
    solids: Option<&'a Solids>,
}

impl Projection<'_> {
    /// Averages the centres onto the faces at one z. `pressure` is the last step's.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, pressure: &[Run], z: usize, faces: &mut [Block]) {
        let shape = self.setup.coarse;
        for (y, faces) in faces.chunks_mut(shape.across).enumerate() {
            let row = |y, z| shape.row(self.stirred, y, z);
            let (own, below, behind) = (row(y, z), row(y + 1, z), row(y, z + 1));
            let down =
                if self.setup.config.has_floor && y + 1 == shape.cells[1] { 0.0 } else { 0.5 };
            for (index, out) in faces.iter_mut().enumerate() {
                let [a, b, c] = own[index].load(simd);
                let mut faces = [
                    (a + rightward(simd, own, index, |block| &block.0[0])) * 0.5,
                    (b + below[index].part(simd, 1)) * down,
                    (c + behind[index].part(simd, 2)) * 0.5,
                ];
                if let Some(solids) = self.solids {
                    let [_, [a, b, c]] = Slopes::new(self.setup, pressure, y, z).at(simd, index);
                    let brace = [a * BRACING, b * BRACING, c * BRACING];
                    faces = solids.on_faces(faces, brace, index, y, z);
                }
                *out = Block::of(faces);
            }
        }
    }

    /// Takes the pressure's slopes from the faces and the centres at one z, and gives the greatest
    /// speed there.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        pressure: &[Run],
        z: usize,
        faces: &mut [Block],
        motion: &mut [Block],
    ) -> f32 {
        let (shape, zero) = (self.setup.coarse, splat(simd, 0.0));
        let rows = faces.chunks_mut(shape.across).zip(motion.chunks_mut(shape.across));
        let mut speed = zero;
        for (y, (faces, motion)) in rows.enumerate() {
            let (slopes, stirred) =
                (Slopes::new(self.setup, pressure, y, z), shape.row(self.stirred, y, z));
            let pushes = self.pushes.map(|all| shape.row(all, y, z));
            for (index, (out, motion)) in faces.iter_mut().zip(motion).enumerate() {
                let [near, far] = slopes.at(simd, index);
                let (mut faces, mut centres) = (out.load(simd), stirred[index].load(simd));
                for axis in 0..3 {
                    faces[axis] -= far[axis];
                    centres[axis] -= (near[axis] + far[axis]) * 0.5;
                }
                if let Some(solids) = self.solids {
                    faces = solids.on_faces(faces, [zero; 3], index, y, z);
                    centres = solids.on_centres(centres, index, y, z);
                }
                let carry = pushes.map_or(&Block::ZERO, |row| &row[index].carry);
                for axis in 0..3 {
                    centres[axis] = tidy(centres[axis] - carry.part(simd, axis));
                    speed = speed.max(faces[axis].abs());
                }
                (*out, *motion) = (Block::of(faces), Block::of(centres));
            }
        }
        greatest(speed)
    }
}

/// The pressure along a row, and along the four beside it.
struct Slopes<'a> {
    own: &'a [Run],
    beside: [&'a [Run]; 4],
}

impl<'a> Slopes<'a> {
    #[inline(always)]
    fn new(setup: &Setup, pressure: &'a [Run], y: usize, z: usize) -> Self {
        let row = |y, z| setup.coarse.row(pressure, y, z);
        let (above, before) = (row(y.saturating_sub(1), z), row(y, z.saturating_sub(1)));
        Self { own: row(y, z), beside: [above, before, row(y + 1, z), row(y, z + 1)] }
    }

    /// Its rise across the left, top and front faces of a block's cells, and across the others.
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, index: usize) -> [Triple<S>; 2] {
        let (own, [above, before, below, behind]) = (self.own[index].load(simd), self.beside);
        let left = leftward(simd, self.own, index, |run| &run.0);
        let right = rightward(simd, self.own, index, |run| &run.0);
        [
            [own - left, own - above[index].load(simd), own - before[index].load(simd)],
            [right - own, below[index].load(simd) - own, behind[index].load(simd) - own],
        ]
    }
}
