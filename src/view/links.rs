//! Lines between the near particles of a layer.

use super::{Moment, lens::Seen, shading::shade_ribbons, writer::ChunkWriter};
use crate::{
    base::{
        limits,
        math::{Vec3, larger, lerp},
        memory::{self, Exhausted},
        pairs::near_pairs,
    },
    plan::Shading,
    raster::RibbonPoint,
    scene::links::Links,
    sim::{
        System, add_ghosts,
        sample::{Sample, sample_ranges},
        store::Block,
    },
};
use rayon::prelude::*;
use std::ops::Range;

/// Links in one chunk.
const CHUNK: usize = 2048;

/// A particle, as the end of its links.
#[derive(Clone, Copy)]
struct End {
    id: u64,
    position: [f32; 3],
    size: f32,
    color: [f32; 4],
    /// Its block, and where in that block's values its own begin.
    values: [u32; 2],
}

/// One layer's links at one moment.
pub struct Web {
    ends: Vec<End>,
    /// In the order of their later ends' births, and then of the earlier ones'.
    pairs: Vec<[u32; 2]>,
    within: f32,
    /// By block: what a shaded layer's program reads of each end.
    values: Vec<Vec<f32>>,
}

impl Web {
    pub fn new(links: &Links, system: &System, moment: &Moment) -> Result<Self, Exhausted> {
        let seconds = moment.sim.tick.clock.phase(moment.time).seconds();
        let within = links.within.at(moment.view.spec.names().at(seconds));
        let stride = system.plan().shading.as_ref().map_or(0, Shading::value_count);
        memory::claim(system.store.rows() * 3 * (size_of::<End>() + stride * size_of::<f32>()))?;
        let blocks = system.store.blocks.par_iter().enumerate();
        let (ends, values): (Vec<_>, Vec<_>) =
            blocks.map(|(number, block)| ends_in(number as u32, block, system, moment)).unzip();
        let mut ends = ends.concat();
        if moment.lens.is_none() {
            let thickest = ends.iter().map(|end| end.size).fold(0.0, larger);
            let reach = within + 0.5 * thickest + 1.0 / moment.pose.scale;
            add_ghosts(&mut ends, |end| &mut end.position, system.plan().wrap, reach);
        }
        // Each round keeps every second particle, and the same ones from picture to picture.
        for bit in 0..u64::BITS {
            if let Some(pairs) =
                near_pairs(ends.len(), |end| ends[end].position, within, limits::LINKS)
            {
                return Ok(Self { ends, pairs, within, values });
            }
            ends.retain(|end| end.id >> bit & 1 == 0);
        }
        unreachable!("no two particles have one id")
    }

    /// The links of each chunk.
    pub fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        let count = self.pairs.len();
        (0..count).step_by(CHUNK).map(move |first| first..count.min(first + CHUNK))
    }

    pub fn draw(&self, links: Range<usize>, moment: &Moment, style: u32, writer: &mut ChunkWriter) {
        for pair in &self.pairs[links] {
            let [to, from] = pair.map(|end| &self.ends[end as usize]);
            let [start, stop] = [from, to].map(|end| Vec3::from(end.position));
            // The fainter end decides, so that a particle's links fade in and out with it.
            let alpha =
                from.color[3].min(to.color[3]) * (1.0 - (stop - start).length() / self.within);
            let flat =
                [(Seen { point: start, scale: 1.0 }, 0.0), (Seen { point: stop, scale: 1.0 }, 1.0)];
            let seen = moment.lens.as_ref().map_or(Some(flat), |lens| lens.see_line(start, stop));
            let Some(seen) = seen.filter(|_| alpha > 0.0 && start != stop) else { continue };
            let point = |(seen, share): (Seen, f32)| {
                let [r, g, b] =
                    [0, 1, 2].map(|channel| lerp(from.color[channel], to.color[channel], share));
                let width = lerp(from.size, to.size, share) * seen.scale;
                RibbonPoint { x: seen.point.x, y: seen.point.y, width, color: [r, g, b, alpha] }
            };
            let depth = 0.5 * (seen[0].0.point.z + seen[1].0.point.z);
            writer.own(from.id);
            let (run, [block, first]) =
                (writer.chunk.runs.len(), from.values.map(|at| at as usize));
            writer.ribbon(style, depth, seen.into_iter().map(point));
            let own = |value| self.values[block][first + value];
            shade_ribbons(&moment.view.styles[style as usize], run, own, writer);
        }
    }
}

/// With their values, one end's after another's.
fn ends_in(number: u32, block: &Block, system: &System, moment: &Moment) -> (Vec<End>, Vec<f32>) {
    let (mut ends, mut values, mut sample) =
        (Vec::with_capacity(block.len), Vec::new(), Sample::default());
    for rows in sample_ranges(block) {
        sample.read(&system.plan().picture, system, block, rows, moment.time, &moment.sim.tick);
        for (index, row) in sample.living() {
            ends.push(End {
                id: block.id(row),
                position: sample.point(index).to_array(),
                size: sample.size[index],
                color: sample.color_of(index),
                values: [number, values.len() as u32],
            });
            values.extend(sample.values.iter().map(|lane| lane[index]));
        }
    }
    (ends, values)
}
