//! A volume layer at one moment, as slabs that other layers can be drawn between.

mod batch;
mod card;
mod look;
mod overlay;
mod source;
mod texels;

pub use batch::Batch;

use super::Moment;
use crate::{
    base::{memory::Exhausted, simd},
    scene::layer::Content,
    volume::{Frustum, Lit, Slab, Source, Viewport},
};
use source::GasSource;
use std::ops::Range;

/// A box is cut into about this many slabs along its longest side, at most. A particle is so taken
/// to be within a hundredth of that side from its true depth.
const SLABS: usize = 48;

/// The part of a volume between two depths.
pub struct DeepSlab {
    /// What is deeper than this lies behind it.
    pub depth: f32,
    pub slab: Slab,
    /// The depth of the slice from which its own are counted.
    pub front: f32,
    /// The side of the gas's cells, in the scene's pixels.
    pub cell: f32,
}

/// Whether anything else is drawn within a range of depths.
pub type IsTaken<'a> = dyn Fn(Range<f32>) -> bool + 'a;

/// The slabs of a batch's volumes, from the back. With `has_maps` they hold what passes need.
pub(super) fn slabs(
    moment: &Moment,
    volumes: &[usize],
    is_taken: &IsTaken,
    has_maps: bool,
) -> Result<Vec<DeepSlab>, Exhausted> {
    let is_taken = |depths| volumes.len() > 1 || is_taken(depths);
    let mut all = Vec::new();
    for &layer in volumes {
        all.extend(slabs_of(moment, layer, &is_taken, has_maps)?);
    }
    // A stable sort, so equal depths keep the order of the layers.
    all.sort_by(|a, b| (b.depth + 0.0).total_cmp(&(a.depth + 0.0)));
    Ok(all)
}

fn slabs_of(
    moment: &Moment,
    layer: usize,
    is_taken: &IsTaken,
    has_maps: bool,
) -> Result<Vec<DeepSlab>, Exhausted> {
    let Moment { ref view, sim, time, .. } = *moment;
    let Content::Volume(volume) = &view.spec.layers[layer].content else {
        unreachable!("a batch lists only volumes")
    };
    let grid = view.spec.gases.0[volume.gas.0].grid();
    let Some(gas) = GasSource::new(sim.gas(volume.gas.0), grid, time) else {
        return Ok(Vec::new());
    };
    let (level, pool, (size, scale)) = (simd::level(), &view.fields, moment.volume_frame());
    let frustum;
    // `first` is the depth of the slice whose z is 0.
    let (source, viewport, first): (&dyn Source, _, _) = match &moment.lens {
        None => {
            let [x, y, z] = gas.point(Default::default()).to_array();
            let origin = [x, y].map(|at| at * scale);
            (&gas, Viewport { size, origin, pitch: grid.cell * scale, lean: 0.0 }, z)
        }
        Some(lens) => {
            let eye = gas.eye(lens, scale);
            let Some(seen) = Frustum::new(level, pool, &gas, (eye, size), gas.whole())? else {
                return Ok(Vec::new());
            };
            frustum = seen;
            (&frustum, frustum.viewport, lens.eye().distance)
        }
    };
    let look = look::look(volume, grid, moment);
    let lit = Lit::new(level, pool, source, &look, time.seconds(), has_maps)?;
    let depth = |slice: f32| first + slice * grid.cell;
    // Cuts fall on fixed slices, so that a particle does not flicker as the cloud grows.
    let thickness = grid.cells.into_iter().max().unwrap_or(1).div_ceil(SLABS) as i32;
    let (Range { start, end }, half) = (lit.slices(), 0.5 * thickness as f32);
    let front = start - start.rem_euclid(thickness);
    let is_needed = |&cut: &i32| is_taken(depth(cut as f32 - half)..depth(cut as f32 + half));
    let cuts: Vec<_> = (front..end).step_by(thickness as usize).skip(1).filter(is_needed).collect();
    let slabs = lit.slabs(viewport, &cuts)?.into_iter().zip([front].into_iter().chain(cuts));
    let deep = |(slab, cut): (Slab, i32)| DeepSlab {
        depth: depth(cut as f32 + half),
        slab,
        front: depth(start as f32),
        cell: grid.cell,
    };
    Ok(slabs.filter(|(slab, _)| !slab.is_clear()).map(deep).collect())
}
