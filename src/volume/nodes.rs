//! The nodes of the coarse grid that rays may read, and vectors that are worked out only there.

use super::{
    cloud::{COARSE, Cloud},
    field::{Field, Shape},
};
use crate::base::{
    math::{Vec3, vec3},
    memory::Exhausted,
};
use rayon::prelude::*;
use std::ops::Range;

pub struct Nodes<'c, 'a> {
    cloud: &'c Cloud<'a>,
    /// For each row.
    in_use: Vec<Range<usize>>,
}

/// Gives a vector for a node's index, and for the source's cell there.
pub type AtNode<'a> = dyn Fn(usize, Vec3) -> Vec3 + Sync + 'a;

impl<'c, 'a> Nodes<'c, 'a> {
    pub fn new(cloud: &'c Cloud<'a>) -> Self {
        let coarse = cloud.coarse();
        let mut ends = vec![[usize::MAX, 0]; coarse.height * coarse.depth];
        // A cell's gas shows as far as the cells beside it.
        let round = |first: usize, last: usize| (first - 1) / COARSE..last / COARSE + 2;
        for ([y, z], [first, last]) in cloud.filled_rows() {
            let xs = round(first, last);
            for y in round(y, y) {
                for [start, end] in &mut ends[y * coarse.depth..][round(z, z)] {
                    (*start, *end) = (xs.start.min(*start), xs.end.max(*end));
                }
            }
        }
        Self { cloud, in_use: ends.into_iter().map(|[start, end]| start.min(end)..end).collect() }
    }

    /// The parts of a vector, which is 0 at the other nodes.
    pub fn vectors(&self, at: &AtNode) -> Result<[Field<'a>; 3], Exhausted> {
        let (cloud, shape @ Shape { width, depth, .. }) = (self.cloud, self.cloud.coarse());
        let mut parts = cloud.pool.three(shape)?;
        let [xs, ys, zs] = parts.each_mut().map(|part| part.par_chunks_mut(shape.plane()));
        xs.zip(ys).zip(zs).enumerate().for_each(|(y, ((xs, ys), zs))| {
            [&mut *xs, ys, zs].iter_mut().for_each(|part| part.fill(0.0));
            for z in 0..depth {
                for x in self.in_use[y * depth + z].clone() {
                    let (node, index) = (vec3(x as f32, y as f32, z as f32), z * width + x);
                    let vector = at(shape.row(y, z) + x, cloud.corner() + node * COARSE as f32);
                    [xs[index], ys[index], zs[index]] = vector.to_array();
                }
            }
        });
        Ok(parts)
    }
}
